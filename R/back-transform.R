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
#'   outcome is written as `log(y)`, `log(y + c)`, `log1p(y)`, `log2(y)` or `log10(y)`.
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
      residuals = state$y - predict(model)[state$fitted],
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
  log <- read_logarithm(stats::formula(model))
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
read_logarithm <- function(formula) {
  outcome <- formula[[2]]
  if (!rlang::is_call(outcome, c("log", "log1p", "log2", "log10"))) {
    stop_occam(
      "The outcome, {.code {deparse1(outcome)}}, is not written as a logarithm.",
      i = "Fit the model with a formula such as {.code log(y) ~ x}."
    )
  }
  name <- rlang::call_name(outcome)
  base <- switch(
    name,
    log2 = 2,
    log10 = 10,
    if (length(outcome) > 2) eval(outcome[[3]], environment(formula)) else exp(1)
  )
  inner <- outcome[[2]]
  constant <- if (rlang::is_call(inner, "+")) Filter(is.numeric, as.list(inner)[-1])
  list(stretch = log(base), shift = (name == "log1p") + sum(unlist(constant)))
}
