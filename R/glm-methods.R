#' Use a fitted GLM
#'
#' A result of [fit_glm()], or of a selection of a GLM's terms, has the methods of [stats::glm()],
#' with the same numbers: `coef()`, `predict()`, `fitted()`, `residuals()`, `weights()`, `vcov()`,
#' `confint()`, `summary()`, `drop1()`, `sigma()`, `family()`, `formula()`, `nobs()`,
#' `df.residual()`, `deviance()`, `logLik()`, `AIC()` and `BIC()`. But `predict()` gives the
#' outcome's mean unless you ask for the link, and `sigma()` is the root of the dispersion, as in
#' recent versions of R.
#'
#' @param object,x A result of [fit_glm()], [select_stepwise()], [select_exhaustive()] or
#'   [select_lasso()].
#' @inheritParams predict.occam_pca
#' @param type A string. For `predict()`: `"response"` or `"link"`. For `residuals()`: `"deviance"`,
#'   `"pearson"`, `"working"` or `"response"`.
#' @param exposure A number, a numeric vector or the name of a column: the new rows' exposure. By
#'   default the column that the fit used. Give 1 for the rate.
#' @param parm A vector of the coefficients' names or positions. By default all.
#' @param level A number from 0 to 1: the intervals' confidence.
#' @param method A string: `"profile"` for the intervals of the profile likelihood, or `"wald"` for
#'   those of [stats::confint.default()], which take no time.
#' @param scope A formula or a character vector: the terms to try dropping. By default those that no
#'   other contains.
#' @param test A string: `"none"`, `"LRT"` (or `"Chisq"`) or `"F"`.
#' @param k A number: the AIC's penalty for each coefficient.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `predict()` gives a numeric vector. `tidy()` gives a tibble of the coefficients, with
#'   their standard errors and tests. `plot()` compares the outcome with the fit, in tenths of the
#'   risk.
#' @examples
#' fit <- fit_glm(claim_count ~ log(power) + fuel, policies, poisson, exposure = "exposure")
#' summary(fit)
#' exp(confint(fit))
#' predict(fit, policies[1:3, ], exposure = 1)
#' plot(fit)
#' @export
predict.occam_glm <- function(
  object,
  newdata = NULL,
  type = c("response", "link"),
  exposure = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "link"), "type")
  if (is.null(newdata)) {
    exposure <- without_empty(exposure, empty_rows_of(object))
  }
  if (is.null(newdata)) {
    check_has_rows(object)
  }
  in_given_rows(predict_glm(newdata, state_of(object), type, exposure), object, newdata)
}

predict_glm <- function(newdata, state, type, exposure) {
  UseMethod("predict_glm")
}

#' @export
predict_glm.default <- function(newdata, state, type, exposure) {
  frame <- if (is.null(newdata)) state$frame else model_frame(state, newdata)
  exposure <- new_exposure(state, newdata, exposure, nrow(frame))
  eta <- linear_predictor(state, frame)
  as_offset <- !is.null(exposure) && takes_offset(state$family)
  if (as_offset) {
    eta <- eta + log(exposure)
  }
  known <- !is.na(eta)
  if (type == "link" || !any(known)) {
    return(eta)
  }
  eta[known] <- state$family$linkinv(eta[known])
  if (is.null(exposure)) eta else eta * if (as_offset) exposure > 0 else exposure
}

# A discovery has a design of its own, and with it its own methods for these three, and for
# with_predictor().

# The columns of `newdata` that the model uses.
model_frame <- function(state, newdata) {
  UseMethod("model_frame", state$design)
}

#' @export
model_frame.default <- function(state, newdata) {
  design_frame(state$design, newdata, state$model$terms)
}

# The model's matrix but for its intercept, as a list of columns.
model_features <- function(state, frame) {
  UseMethod("model_features", state$design)
}

#' @export
model_features.default <- function(state, frame) {
  table <- design_table(state$design, padded_frame(frame), state$model$terms)
  x <- on_usable_rows(table, function(rows) .Call(C_features, rows, job()))
  matrix_columns(x[seq_len(nrow(frame)), is_term(table$term), drop = FALSE], NULL)
}

# With the formula's offsets, and without the exposure.
linear_predictor <- function(state, frame) {
  UseMethod("linear_predictor", state$design)
}

#' @export
linear_predictor.default <- function(state, frame) {
  rows <- nrow(frame)
  # Most functions fail on no rows.
  if (rows == 0) {
    return(numeric())
  }
  names <- if (.row_names_info(frame) > 0) rownames(frame)
  frame <- padded_frame(frame)
  table <- c(
    design_table(state$design, frame, state$model$terms),
    state$model[c("center", "scale")]
  )
  eta <- on_usable_rows(table, function(complete) {
    .Call(C_project, complete, matrix(state$model$coefficients), job())
  })
  stats::setNames((eta[, 1] + design_offset(state$design, frame))[seq_len(rows)], names)
}

new_exposure <- function(state, newdata, exposure, rows) {
  if (is.null(state$exposure)) {
    if (!is.null(exposure)) {
      stop_occam("This model was fitted with no {.arg exposure}.")
    }
    return(NULL)
  }
  if (is.null(newdata) && is.null(exposure)) {
    return(state$exposure$values)
  }
  exposure <- exposure %||%
    state$exposure$name %||%
    stop_occam("The fit's exposure was a vector, so give the new rows' as {.arg exposure}.")
  exposure <- column_or_values(newdata, exposure, "exposure")
  # Only a fit that was given a time knows that its own numbers are years.
  values <- read_numbers(
    if (isTRUE(state$exposure$timed)) in_years(exposure) else exposure,
    "exposure",
    "number"
  )
  if (!length(values) %in% c(1, rows) || any(values < 0, na.rm = TRUE)) {
    stop_argument(exposure, "exposure", paste("1 or", rows, "numbers, none of them negative"))
  }
  values
}

#' @export
formula.occam_glm <- function(x, ...) {
  check_dots(...)
  formula_for(state_of(x)$formula, parent.frame())
}

# As in a formula of the `caller`'s own, glm() then finds its `weights` and `subset` there.
formula_for <- function(formula, caller) {
  scope <- environment(formula)
  environment(formula) <- if (length(scope)) rlang::env_clone(scope, caller) else caller
  formula
}

#' @export
coef.occam_glm <- function(object, ...) {
  check_dots(...)
  object$coefficients
}

#' @export
fitted.occam_glm <- function(object, ...) {
  check_dots(...)
  predict(object)
}

# The training rows as the family fitted them, with their `eta` and their mean `mu`.
fitted_rows <- function(fit) {
  check_has_rows(fit)
  state <- state_of(fit)
  rows <- list(y = state$y, weights = state$weights, offset = linear_predictor(state, state$frame))
  rows$trials <- state$trials
  rows <- exposed_rows(rows, state$exposure$values, state$family)
  c(rows, list(eta = rows$offset, mu = state$family$linkinv(rows$offset)))
}

#' @rdname predict.occam_glm
#' @export
residuals.occam_glm <- function(
  object,
  type = c("deviance", "pearson", "working", "response"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("deviance", "pearson", "working", "response"), "type")
  family <- state_of(object)$family
  rows <- fitted_rows(object)
  gaps <- rows$y - rows$mu
  residuals <- switch(
    type,
    deviance = sign(gaps) * sqrt(pmax(family$dev.resids(rows$y, rows$mu, rows$weights), 0)),
    pearson = gaps * sqrt(rows$weights / family$variance(rows$mu)),
    working = gaps / family$mu.eta(rows$eta),
    response = state_of(object)$y - predict(without_empty_rows(object))
  )
  with_empty(residuals, empty_rows_of(object))
}

#' @export
weights.occam_glm <- function(object, ...) {
  check_dots(...)
  check_has_rows(object)
  with_empty(state_of(object)$weights, empty_rows_of(object))
}

#' @export
family.occam_glm <- function(object, ...) {
  check_dots(...)
  state_of(object)$family
}

#' @export
nobs.occam_glm <- function(object, ...) {
  check_dots(...)
  state_of(object)$observed
}

#' @export
df.residual.occam_glm <- function(object, ...) {
  check_dots(...)
  stats::nobs(object) - sum(!is.na(object$coefficients))
}

#' @export
sigma.occam_glm <- function(object, ...) {
  check_dots(...)
  sqrt(dispersion_of(object))
}

#' @export
logLik.occam_glm <- function(object, ...) {
  check_dots(...)
  state <- state_of(object)
  neg2_loglik <- state$neg2_loglik
  if (is.null(neg2_loglik)) {
    rows <- fitted_rows(object)
    rows <- lapply(rows, `[`, rows$weights > 0)
    neg2_loglik <- family_neg2_loglik(state$family, rows, rows$mu, state$deviance)
  }
  structure(-neg2_loglik / 2, df = state$parameters, nobs = state$nobs, class = "logLik")
}

#' @export
deviance.occam_glm <- function(object, ...) {
  check_dots(...)
  state_of(object)$deviance
}

#' @export
augment.occam_glm <- function(x, data = NULL, newdata = NULL, exposure = NULL, ...) {
  check_dots(...)
  fitted <- predict(x, newdata, exposure = exposure)
  data <- newdata %||% data %||% with_empty(state_of(x)$frame, empty_rows_of(x))
  augmented(data, list(.fitted = fitted), names(fitted))
}

#' @rdname predict.occam_glm
#' @export
plot.occam_glm <- function(x, ...) {
  state <- state_of(x)
  predicted <- predict(without_empty_rows(x))
  plot(
    score_predictions(state$y, predicted, state$weights, exposure = state$exposure$values),
    "lift",
    ...
  )
}
