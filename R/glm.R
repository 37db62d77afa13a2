# A GLM: glm-rows.R makes a problem of the formula, glm-engine.R fits it, and new_glm() keeps the
# result.

#' Generalised linear models
#'
#' Fits the model that [stats::glm()] does, with the same numbers. Factors are never expanded into
#' indicators, so a portfolio of a million policies takes a fraction of a second.
#'
#' @section Exposure:
#' With `exposure`, the outcome is a total, such as a policy's claims, and its risk is the rate.
#' Under a log, logit or cloglog link, the logarithm of the exposure is an offset. Under any other
#' link the model is fitted to the rate, weighted by the exposure. Predictions are totals either
#' way. A row with no exposure is not fitted, and its outcome must be zero.
#'
#' @section Families:
#' Any family object will do. R's own, the quasi families, the Tweedie families of statmod and mgcv
#' and MASS's negative binomial are computed in C, and others through their R functions.
#'
#' Two names estimate their own shape by maximum likelihood, with a log link. `"negbin"` is for
#' counts that vary more than Poisson's, as in `MASS::glm.nb()`. `"tweedie"` is for amounts that are
#' often zero, with a power from 1.05 to 1.95. `family(fit)` has the estimate.
#'
#' A free dispersion is Pearson's. A Poisson or binomial fit prints that too: well above 1, it says
#' that the standard errors are too small, and that a quasi family would allow for it.
#'
#' @param formula A formula, with any offsets.
#' @param data A data frame: see [occam] for the rules. Or a table in a database: see
#'   `vignette("databases")`.
#' @param family A GLM family, as for [stats::glm()], or the string `"negbin"` or `"tweedie"`.
#' @param weights A numeric vector or the name of a column, used as `glm()` uses them.
#' @param exposure A numeric vector or the name of a column, which is then not a feature.
#' @param ... Must be empty.
#' @return A list of class `occam_glm`, with the `coefficients` and [glm's
#'   methods][predict.occam_glm].
#' @concept generalized linear model
#' @concept offset
#' @concept Tweedie and negative binomial
#' @examples
#' fit <- fit_glm(claim_count ~ log(power) + region, policies, poisson, exposure = "exposure")
#' fit
#' predict(fit, policies[1:3, ])
#' drop1(fit, test = "LRT")
#' @export
fit_glm <- function(
  formula,
  data,
  family = stats::gaussian(),
  weights = NULL,
  exposure = NULL,
  ...
) {
  check_dots(...)
  if (is_lazy(data) && !has_cross_products(formula, as_family(family), exposure)) {
    return(fit_glm_cells(formula, data, as_family(family), weights, exposure))
  }
  problem <- glm_problem(formula, data, family, weights, exposure)
  if (all(is.na(problem$term))) {
    stop_occam("The formula has neither a term nor an intercept.")
  }
  new_glm(problem, rep(TRUE, length(problem$labels)), problem$start)
}

new_glm <- function(problem, model, near) {
  problem <- with_shape(problem, model)
  fit <- fit_models(problem, model, near, precise = TRUE, inverts = TRUE)
  check_in_range(fit$deviance, problem$family)
  warn_unsettled(problem, fit)
  training <- problem$training
  table <- problem$table
  features <- seq_along(problem$term)
  coefficients <- fit$coefficients[, 1]
  coefficients[1] <- coefficients[1] + outcome_center(problem)
  held <- c(TRUE, model)[table$owner + 1]
  glm <- new_fit(
    list(coefficients = original_coefficients(problem, model, fit)),
    "occam_glm",
    !!!training[intersect(
      c("response", "design", "frame", "y", "weights", "weight_name", "trials", "exposure"),
      names(training)
    )],
    formula = portable_formula(model_formula(problem, model), training$columns),
    family = portable_family(problem$family),
    model = list(
      terms = which(model),
      coefficients = coefficients[held],
      center = table$center[features][held],
      scale = table$scale[features][held]
    ),
    covariance = unscaled_covariance(problem, model, fit),
    single_trials = is_binomial(problem$family) && all(problem$y == 0 | problem$y == 1),
    observed = problem$observed,
    pearson = fit$pearson,
    deviance = fit$deviance,
    null_deviance = null_deviance(problem, fit),
    neg2_loglik = if (problem$linear) likelihood_criterion(problem)$neg2_loglik(fit$deviance),
    parameters = fit$rank + traits_of(problem$family)$extra,
    nobs = problem$nobs,
    aliased = feature_terms(problem, features %in% problem$aliased),
    unkept = training$unkept
  )
  with_empty_rows(glm, training$empty)
}

# A standardised coefficient that still moves this much once the deviance has settled has no limit.
drifting_step <- 0.01

warn_unsettled <- function(problem, fit) {
  drifting <- feature_terms(problem, abs(fit$steps[, 1]) > drifting_step & !is.na(fit$steps[, 1]))
  if (length(drifting)) {
    warn_occam(
      "There is separation in {.field {drifting}}: the outcome can be fitted exactly in some
       rows, so some coefficients have no finite value.",
      i = "Merge rare levels, and check that no feature gives away the outcome.",
      class = "occam_unsettled"
    )
  } else if (!fit$converged) {
    warn_occam(
      "The fit of the model did not converge.",
      i = "Try the family's usual link, or look for outliers.",
      class = "occam_unsettled"
    )
  }
}

# A formula that glm() can fit as it is, so a named exposure is among its offsets.
model_formula <- function(problem, model) {
  training <- problem$training
  name <- if (takes_offset(problem$family)) training$exposure$name
  offsets <- c(training$offsets, lapply(name, function(name) call("log", as.name(name))))
  formula <- selected_formula(training$formula, problem$labels[model], offsets)
  if (!problem$intercept) {
    formula[[3]] <- call("-", formula[[3]], 1)
  }
  formula
}

null_deviance <- function(problem, fit) {
  if (starts_at_null_fit(problem)) {
    return(fit$start_deviance + (problem$within_cells %||% 0))
  }
  if (problem$intercept) {
    return(fit_models(problem, logical(length(problem$labels)))$deviance)
  }
  family <- problem$family
  suppressWarnings(sum(family$dev.resids(
    problem$y,
    family$linkinv(problem$offset),
    problem$weights
  )))
}

# The covariance of the coefficients that are not aliased, for a dispersion of 1.
unscaled_covariance <- function(problem, model, fit) {
  kept <- which(in_model(problem, model) & !is.na(fit$steps[, 1]))
  to_original <- function(rows) {
    rows <- rows / problem$table$scale[kept]
    rows[1, ] <- rows[1, ] - problem$table$center[kept] %*% rows
    rows
  }
  to_original(t(to_original(fit$inverse)))
}

is_glm <- function(fit) {
  inherits(fit, c("occam_glm", "occam_model_selection"))
}
