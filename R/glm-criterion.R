# How a search scores a model. A problem's `criterion` has:
#   neg2_loglik(deviance)        minus twice the log-likelihood, to which AIC and BIC add a penalty
#   deviance_at(deviance, rise)  the deviance at which that is higher by `rise`
#   extra                        how many parameters it estimates besides the coefficients
#   needs_means                  TRUE if the exact likelihood needs the fitted means too
#   dispersion                   Pearson's, if the criterion uses it

# The problem with its criterion. One dispersion, or one shape, serves a whole search: that of the
# model which BIC chooses under the full model's. `choose(problem)` gives that model.
with_criterion <- function(problem, dispersion, choose) {
  dispersion <- check_choice(dispersion, c("pearson", "likelihood"), "dispersion")
  by_pearson <- has_free_dispersion(problem$family) && dispersion == "pearson"
  under <- function(model) {
    problem <- with_shape(problem, model)
    problem$criterion <- if (by_pearson) {
      pearson_criterion(problem, model)
    } else {
      likelihood_criterion(problem)
    }
    problem
  }
  if (!by_pearson && is.null(problem$family$estimator)) {
    return(under(NULL))
  }
  # A model with nearly a column for each row says nothing of the dispersion.
  has_residuals <- sum(!is.na(problem$term)) <= problem$observed - 3
  under(choose(under(rep(has_residuals, length(problem$labels)))))
}

pearson_criterion <- function(problem, model) {
  fit <- fit_models(problem, model, precise = TRUE)
  check_in_range(fit$deviance, problem$family)
  null <- fit_models(problem, model & FALSE)$pearson / problem$observed
  dispersion <- max(fit$pearson / max(problem$observed - fit$rank, 1), 1e-12 * null)
  list(
    neg2_loglik = function(deviance) deviance / dispersion,
    deviance_at = function(deviance, rise) deviance + rise * dispersion,
    extra = 0,
    needs_means = FALSE,
    dispersion = dispersion
  )
}

likelihood_criterion <- function(problem) {
  family <- problem$family
  if (problem$linear) {
    return(gaussian_criterion(problem$observed, problem$log_weights))
  }
  traits <- traits_of(family)
  if (is.null(traits$profile)) {
    stop_occam(
      "The {traits$name} family has no likelihood that its deviance gives.",
      i = 'Use {.code dispersion = "pearson"}.'
    )
  }
  weights <- problem$weights
  mass <- if (is_gaussian(family)) length(weights) else sum(weights)
  shape <- function(deviance) traits$profile(deviance, mass)
  deviance_at <- function(deviance, rise) {
    # In logarithms, a profile's slope is between one and two times the mass.
    found <- deviance * exp(rise / mass / 2)
    for (step in 1:45) {
      found <- pmin(found * exp((shape(deviance) + rise - shape(found)) / mass / 2), 1e300)
    }
    found
  }
  null_mean <- family$linkinv(problem$offset + problem$start[1])
  deviance <- sum(family$dev.resids(problem$y, null_mean, weights))
  check_in_range(deviance, family)
  constant <- family_neg2_loglik(family, problem, null_mean, deviance) - shape(deviance)
  if (!is.finite(constant)) {
    stop_occam("The {traits$name} family has no likelihood here, so there is no AIC.")
  }
  events <- c(weights, weights * problem$y)
  list(
    neg2_loglik = function(deviance) shape(deviance) + constant,
    deviance_at = if (traits$fixed) `+` else deviance_at,
    extra = traits$extra,
    # binomial() rounds its weights, so its AIC then needs the means themselves.
    needs_means = is_binomial(family) && max(abs(events - round(events))) > 1e-7
  )
}

check_in_range <- function(deviance, family) {
  if (!is.finite(deviance)) {
    stop_occam(
      "With these offsets, the {family$link} link gives means out of range.",
      i = "Try the log link."
    )
  }
}

# Minus twice the log-likelihood of the `rows`, or NA if the family has none. Poisson's is that of
# the counts, also where it was fitted to their rates.
family_neg2_loglik <- function(family, rows, mu, deviance) {
  traits <- traits_of(family)
  units <- (if (traits$whole) rows$units) %||% 1
  y <- if (traits$whole) round(rows$y * units) else rows$y
  trials <- rows$trials %||% rep(1, length(y))
  family$aic(y, trials, mu * units, rows$weights / units, deviance) - 2 * traits$extra
}

# That of a linear model needs no pass over the rows.
gaussian_criterion <- function(rows, log_weights) {
  list(
    neg2_loglik = function(deviance) rows * (log(2 * pi * deviance / rows) + 1) - log_weights,
    deviance_at = function(deviance, rise) deviance * exp(rise / rows),
    extra = 1,
    needs_means = FALSE
  )
}

# As fit_models(), with each one's `neg2_loglik`.
score_models <- function(problem, models, near = problem$start, precise = FALSE) {
  fits <- fit_models(problem, models, near, precise)
  fits$neg2_loglik <- if (problem$criterion$needs_means && precise) {
    apply(
      fitted_means(problem, fits),
      2,
      family_neg2_loglik,
      family = problem$family,
      rows = problem,
      deviance = 0
    )
  } else {
    problem$criterion$neg2_loglik(fits$deviance)
  }
  fits
}

# A function: what the criterion adds in going `from` one count of coefficients `to` another.
criterion_penalty <- function(problem, criterion) {
  rows <- problem$nobs
  if (criterion == "adjr2") {
    return(function(from, to) rows * log(pmax(rows - from, 1e-9) / pmax(rows - to, 1e-9)))
  }
  each <- if (criterion == "bic") log(rows) else 2
  function(from, to) each * (to - from)
}
