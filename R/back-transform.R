#' Predictions of a log-outcome model, in original units
#'
#' `exp()` of such a model's prediction is the outcome's median, or near it. For a skewed amount
#' that falls far short of the mean, and so of the total.
#'
#' * `"smearing"` multiplies by the mean of `exp()` of the residuals (Duan 1983). It is
#'   unbiased whatever their distribution.
#' * `"lognormal"` multiplies by `exp(sigma^2 / 2)`, which also needs them to be normal.
#' * `"naive"` is `exp()` alone.
#'
#' Where the residuals' spread depends on the model's terms, by Koenker's test at the 1% level, so
#' does the correction: it is a log-linear model in those terms, held within its training range.
#'
#' @param model A result of [stats::lm()], a Gaussian [stats::glm()] or a Gaussian [fit_glm()] or
#'   selection, whose outcome is written with `log()`, `log1p()`, `log2()` or `log10()`. A constant
#'   that is added or subtracted, as in `log(y + shift)`, is undone too.
#' @param newdata A data frame of rows to predict, or `NULL` for the training rows.
#' @param method A string: one of the methods below.
#' @param ... Must be empty.
#' @return A numeric vector.
#' @concept smearing
#' @concept retransformation bias
#' @examples
#' model <- lm(log(amount) ~ cause, claims)
#' sum(back_transform(model)) / sum(claims$amount)
#' sum(back_transform(model, method = "naive")) / sum(claims$amount)
#' @export
back_transform <- function(
  model,
  newdata = NULL,
  method = c("smearing", "lognormal", "naive"),
  ...
) {
  check_dots(...)
  method <- check_choice(method, c("smearing", "lognormal", "naive"), "method")
  if (missing(model) || !(inherits(model, "lm") || is_glm(model))) {
    stop_occam(
      "{.arg model} must be a result of {.fn lm}, {.fn glm}, {.fn fit_glm} or a
       {.code select_*()} function."
    )
  }
  if (!is.null(empty_rows_of(model))) {
    return(in_given_rows(
      back_transform(without_empty_rows(model), newdata, method),
      model,
      newdata
    ))
  }
  parts <- if (inherits(model, "lm")) {
    list(
      family = stats::family(model),
      residuals = model$residuals,
      weights = model[["prior.weights"]] %||% model[["weights"]],
      rank = model$rank
    )
  } else {
    state <- state_of(model)
    list(
      family = state$family,
      residuals = stats::residuals(model, "response"),
      weights = state$weights,
      rank = state$parameters - 1
    )
  }
  if (!is_linear(parts$family)) {
    stop_occam(
      "{.arg model} is a {traits_of(parts$family)$name} GLM, which needs no correction.",
      i = 'Use {.code predict(model, type = "response")}.'
    )
  }
  log <- read_logarithm(outcome_of(model))
  if (is_glm(model) && !is.null(state_of(model)$exposure)) {
    stop_occam("{.arg model} has an exposure, so its outcome is no logarithm of an amount.")
  }
  call <- if (is.null(newdata)) quote(predict(model)) else quote(predict(model, newdata))
  medians <- exp(log$stretch * evaluate_in(call, NULL, environment()))
  if (method == "naive") {
    return(medians - log$shift)
  }
  weights <- parts$weights %||% rep(1, length(parts$residuals))
  residuals <- ifelse(weights > 0, parts$residuals * log$stretch, 0)
  rows <- sum(weights > 0)
  spreads <- if (method == "smearing") exp(residuals) else residuals^2 * rows / (rows - parts$rank)
  means <- mean_spreads(model, spreads, residuals, weights, newdata)
  medians * (if (method == "smearing") means else exp(means / 2)) - log$shift
}

# How often a constant spread may be taken to vary with the terms.
false_spread_rate <- 0.01

# The mean of the `spreads` for each row of `newdata`, or one for all if the terms do not tell.
mean_spreads <- function(model, spreads, residuals, weights, newdata) {
  columns <- model_columns(model)
  squares <- frame_of(c(columns, list(spread = residuals^2)))
  if (length(columns) == 0 || stats::sd(squares$spread[weights > 0]) %in% c(0, NA)) {
    return(stats::weighted.mean(spreads, weights))
  }
  test <- state_of(fit_glm(spread ~ ., squares, weights = weights))
  explained <- (1 - test$deviance / test$null_deviance) * sum(weights)^2 / sum(weights^2)
  if (
    stats::pchisq(explained, test$parameters - 2, lower.tail = FALSE) > false_spread_rate ||
      test$parameters == 2
  ) {
    return(stats::weighted.mean(spreads, weights))
  }
  squares$spread <- spreads
  fit <- suppressWarnings(
    fit_glm(spread ~ ., squares, stats::quasipoisson(), weights),
    classes = "occam_unsettled"
  )
  means <- unname(predict(fit))
  if (is.null(newdata)) {
    return(if (inherits(model, "lm")) stats::napredict(model$na.action, means) else means)
  }
  ends <- range(means[weights > 0])
  pmin(pmax(unname(predict(fit, frame_of(model_columns(model, newdata)))), ends[1]), ends[2])
}

# The model's matrix but for its intercept, as a list of columns.
model_columns <- function(model, newdata = NULL) {
  if (is_glm(model)) {
    state <- state_of(model)
    features <- model_features(
      state,
      if (is.null(newdata)) state$frame else model_frame(state, newdata)
    )
    return(stats::setNames(features, sprintf("x%d", seq_along(features))))
  }
  terms <- stats::delete.response(stats::terms(model))
  x <- if (is.null(newdata)) {
    stats::model.matrix(model)
  } else {
    frame <- stats::model.frame(terms, newdata, na.action = stats::na.pass, xlev = model$xlevels)
    stats::model.matrix(terms, frame, model$contrasts)
  }
  x <- x[, attr(x, "assign") > 0, drop = FALSE]
  matrix_columns(x, sprintf("x%d", seq_len(ncol(x))))
}

# The outcome is log(y + shift) / stretch.
read_logarithm <- function(outcome) {
  code <- outcome$code
  if (!rlang::is_call(code, c("log", "log1p", "log2", "log10"))) {
    stop_occam(
      "The outcome, {.code {deparse1(code)}}, is not written as a logarithm.",
      i = "Fit the model with a formula such as {.code log(y) ~ x}."
    )
  }
  name <- rlang::call_name(code)
  parts <- as.list(match.call(function(x, base) NULL, code))
  base <- switch(name, log2 = 2, log10 = 10, outcome$constant(parts$base %||% exp(1)))
  list(stretch = log(base), shift = (name == "log1p") + shift_in(parts$x, outcome$constant))
}

# The sum of the constants that an expression adds.
shift_in <- function(code, constant) {
  if (!rlang::is_call(code, c("+", "-", "(", "I"))) {
    return(constant(code) %||% 0)
  }
  shifts <- vapply(as.list(code)[-1], shift_in, 0, constant)
  sum(shifts) - if (rlang::is_call(code, "-")) 2 * shifts[length(shifts)] else 0
}

# The `code` of a model's outcome, and a function that gives the value of a part of it if that is
# a `constant`. A selection froze its own. Those of lm() are in the workspace, and may have changed.
outcome_of <- function(model) {
  formula <- stats::formula(model)
  code <- formula[[2]]
  env <- environment(formula)
  data <- NULL
  if (inherits(model, "lm")) {
    data <- model[["data"]] %||% try_call(model$call$data, NULL, env)
    data <- if (is.data.frame(data)) data
  } else if (!is.null(response <- state_of(model)$response)) {
    code <- rlang::quo_get_expr(response)
    env <- rlang::quo_get_env(response)
  }
  constant <- function(part) {
    value <- try_call(part, data, env)
    if (!is_number(value)) {
      return(NULL)
    }
    if (is.language(part) && inherits(model, "lm")) {
      check_same_outcome(model, try_call(code, data, env), data, part)
    }
    as.vector(value)
  }
  list(code = code, constant = constant)
}

check_same_outcome <- function(model, now, data, part) {
  then <- model$fitted.values + model$residuals
  rows <- match(names(then), rownames(data) %||% names(now) %||% seq_along(now))
  if (!isTRUE(all.equal(as.vector(now)[rows], as.vector(then)))) {
    stop_occam(
      "{.code {deparse1(part)}} or the data may have changed since the model was fitted.",
      i = "Fit it again, or write the number itself in its formula."
    )
  }
}
