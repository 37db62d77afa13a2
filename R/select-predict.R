#' Use a selection
#'
#' `formula()` gives the selected terms, with any offsets, to fit as you wish. The results
#' of [select_stepwise()], [select_exhaustive()] and [select_lasso()] are also fitted GLMs.
#' `coef()`, `predict()`, `fitted()`, `residuals()`, `weights()`, `vcov()`, `sigma()`, `family()`,
#' `nobs()`, `df.residual()`, `deviance()`, `AIC()` and `BIC()` give what they do for `glm()`.
#'
#' `confint()` gives Wald intervals, from Student's t where the dispersion is estimated. Like
#' `vcov()`, it takes the model as given, and makes no allowance for the search.
#'
#' @param object,x A selection.
#' @inheritParams predict.occam_pca
#' @param type A string. For `predict()`: `"response"`, for the outcome's mean, or `"link"`. For
#'   `residuals()`: `"deviance"`, `"pearson"`, `"working"` or `"response"`.
#' @param size A whole number: give the best model of this many terms on the path. By default the
#'   selected one.
#' @param parm A vector of the coefficients' names or positions. By default all.
#' @param level A number from 0 to 1: the intervals' confidence.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `predict()` gives a numeric vector. `plot()` draws the criterion against the number
#'   of terms, and `tidy()` gives the path, as a tibble.
#' @examples
#' selection <- select_stepwise(mpg ~ ., mtcars, criterion = "bic")
#' coef(selection)
#' predict(selection, mtcars[1:3, ])
#' BIC(selection)
#' coef(select_exhaustive(mpg ~ ., mtcars), size = 2)
#' @export
predict.occam_model_selection <- function(
  object,
  newdata = NULL,
  type = c("response", "link"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "link"), "type")
  state <- state_of(object)
  if (is_lazy(newdata)) {
    return(lazy_fitted(state, newdata, type))
  }
  design <- state$design
  frame <- if (is.null(newdata)) {
    check_has_rows(object)
    state$frame
  } else {
    new_inputs(state, newdata)
  }
  rows <- nrow(frame)
  # Most functions fail on no rows.
  if (rows == 0) {
    return(numeric())
  }
  names <- if (.row_names_info(frame) > 0) rownames(frame)
  frame <- padded_frame(frame)
  table <- c(design_table(design, frame, state$model$terms), state$model[c("center", "scale")])
  eta <- on_complete_rows(table, function(complete) {
    .Call(C_project, complete, matrix(state$model$coefficients), job())
  })
  eta <- stats::setNames(eta[, 1] + design_offset(design, frame), names)[seq_len(rows)]
  known <- !is.na(eta)
  if (type == "response" && any(known)) {
    eta[known] <- state$family$linkinv(eta[known])
  }
  eta
}

# The columns of `newdata` that the selected terms use.
new_inputs <- function(state, newdata) {
  design <- state$design
  coding <- design$coding[, state$model$terms, drop = FALSE]
  dependent <- setdiff(design$dependent, rownames(coding)[rowSums(coding) == 0])
  if (length(dependent)) {
    stop_dependent(dependent[1])
  }
  used <- design$inputs$names %in% all.vars(state$formula[[3]])
  if (!any(used)) {
    return(as_frame(newdata, "newdata")[0])
  }
  input_frame(match_table(lapply(design$inputs, `[`, used), newdata), design$templates, newdata)
}

#' @rdname predict.occam_model_selection
#' @export
formula.occam_selection <- function(x, ...) {
  check_dots(...)
  formula <- state_of(x)$formula
  # As in a formula of the caller's own, glm() then finds its `weights` and `subset` there.
  scope <- environment(formula)
  caller <- parent.frame()
  environment(formula) <- if (length(scope)) rlang::env_clone(scope, caller) else caller
  formula
}

#' @rdname predict.occam_model_selection
#' @export
coef.occam_model_selection <- function(object, size = NULL, ...) {
  check_dots(...)
  if (is.null(size)) {
    return(object$coefficients)
  }
  state <- state_of(object)
  rows <- which(object$path$size == check_count(size, "size", 0))
  if (length(rows) == 0) {
    stop_occam(
      "The path has no model of {size} term{?s}.",
      i = "Its sizes are {sort(unique(object$path$size))}."
    )
  }
  values <- object$path[[state$criterion]][rows]
  newer_field(state, "path_coefficients")[[rows[which.min(values)]]]
}

#' @export
coef.occam_filter <- function(object, ...) {
  stop_occam("A filter fits no model.", i = "Fit one to {.code formula(selection)}.")
}

#' @export
fitted.occam_filter <- coef.occam_filter

#' @export
residuals.occam_filter <- coef.occam_filter

#' @export
fitted.occam_model_selection <- function(object, ...) {
  check_dots(...)
  predict(object)
}

#' @rdname predict.occam_model_selection
#' @export
residuals.occam_model_selection <- function(
  object,
  type = c("deviance", "pearson", "working", "response"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("deviance", "pearson", "working", "response"), "type")
  state <- state_of(object)
  family <- state$family
  eta <- predict(object, type = "link")
  mu <- family$linkinv(eta)
  gaps <- state$y - mu
  switch(
    type,
    deviance = sign(gaps) * sqrt(pmax(family$dev.resids(state$y, mu, state$weights), 0)),
    pearson = gaps * sqrt(state$weights / family$variance(mu)),
    working = gaps / family$mu.eta(eta),
    response = gaps
  )
}

#' @export
weights.occam_model_selection <- function(object, ...) {
  check_dots(...)
  check_has_rows(object)
  state_of(object)$weights
}

#' @export
family.occam_model_selection <- function(object, ...) {
  check_dots(...)
  state_of(object)$family
}

#' @export
nobs.occam_model_selection <- function(object, ...) {
  check_dots(...)
  state_of(object)$observed
}

#' @export
df.residual.occam_model_selection <- function(object, ...) {
  check_dots(...)
  stats::nobs(object) - sum(!is.na(object$coefficients))
}

#' @export
sigma.occam_model_selection <- function(object, ...) {
  check_dots(...)
  sqrt(deviance(object) / stats::df.residual(object))
}

# Whether the dispersion is estimated, as summary.glm() has it.
has_dispersion <- function(family) {
  !family$family %in% c("poisson", "binomial") && !startsWith(family$family, "Negative Binomial")
}

#' @export
vcov.occam_model_selection <- function(object, ...) {
  check_dots(...)
  state <- state_of(object)
  names <- names(object$coefficients)
  known <- !is.na(object$coefficients)
  covariance <- matrix(NA_real_, length(names), length(names), dimnames = list(names, names))
  covariance[known, known] <- newer_field(state, "covariance")
  covariance * if (has_dispersion(state$family)) state$pearson / stats::df.residual(object) else 1
}

#' @rdname predict.occam_model_selection
#' @export
confint.occam_model_selection <- function(object, parm = TRUE, level = 0.95, ...) {
  check_dots(...)
  tails <- (1 + c(-1, 1) * check_number(level, "level", 0, 1)) / 2
  freedom <- if (has_dispersion(state_of(object)$family)) stats::df.residual(object) else Inf
  limits <- object$coefficients + sqrt(diag(stats::vcov(object))) %o% stats::qt(tails, freedom)
  colnames(limits) <- paste(format(100 * tails, trim = TRUE, digits = 3), "%")
  tryCatch(limits[parm, , drop = FALSE], error = function(error) {
    stop_argument(parm, "parm", "the names or positions of coefficients")
  })
}

#' @export
logLik.occam_model_selection <- function(object, ...) {
  check_dots(...)
  state <- state_of(object)
  structure(-state$badness / 2, df = state$parameters, nobs = state$nobs, class = "logLik")
}

#' @export
deviance.occam_model_selection <- function(object, ...) {
  check_dots(...)
  state_of(object)$deviance
}
