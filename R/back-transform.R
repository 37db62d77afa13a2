#' Predictions of a log-outcome model, in original units
#'
#' `exp()` of such a model's prediction is the outcome's median, or near it. For a skewed amount
#' that falls far short of the mean, and so of the total.
#'
#' * `"smearing"` multiplies by the mean of `exp()` of the residuals (Duan 1983). It is
#'   unbiased when their spread is the same throughout, whatever their distribution.
#' * `"lognormal"` multiplies by `exp(sigma^2 / 2)`, which also needs them to be normal.
#' * `"naive"` is `exp()` alone.
#'
#' @param model A result of [stats::lm()], a Gaussian [stats::glm()] or a Gaussian selection, whose
#'   outcome is written with `log()`, `log1p()`, `log2()` or `log10()`. A constant that is added or
#'   subtracted, as in `log(y + shift)`, is undone too.
#' @param newdata A data frame of rows to predict, or `NULL` for the training rows.
#' @param method A string: one of the methods below.
#' @param ... Must be empty.
#' @return A numeric vector.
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
  if (missing(model) || !inherits(model, c("lm", "occam_model_selection"))) {
    stop_occam(
      "{.arg model} must be a result of {.fn lm}, {.fn glm} or a {.code select_*()} function."
    )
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
      "{.arg model} is a {parts$family$family} GLM, which needs no correction.",
      i = 'Use {.code predict(model, type = "response")}.'
    )
  }
  log <- read_logarithm(outcome_of(model))
  weights <- parts$weights %||% rep(1, length(parts$residuals))
  residuals <- parts$residuals[weights > 0] * log$stretch
  weights <- weights[weights > 0]
  correction <- switch(
    method,
    smearing = stats::weighted.mean(exp(residuals), weights),
    lognormal = exp(
      sum(weights / mean(weights) * residuals^2) / (length(weights) - parts$rank) / 2
    ),
    naive = 1
  )
  call <- if (is.null(newdata)) quote(predict(model)) else quote(predict(model, newdata))
  exp(log$stretch * evaluate_in(call, NULL, environment())) * correction - log$shift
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
