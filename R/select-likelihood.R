# What a GLM family tells the searches.

# `badness` is minus twice the log-likelihood, as a function of the deviance.
# `deviance_at` is where it is higher by `rise`, and `extra` counts an estimated dispersion.
glm_likelihood <- function(problem) {
  family <- problem$family
  y <- problem$y
  weights <- problem$weights
  if (problem$linear) {
    return(gaussian_likelihood(length(y), sum(log(weights))))
  }
  mass <- if (family$family == "gaussian") length(y) else sum(weights)
  shape <- switch(
    family$family,
    gaussian = ,
    inverse.gaussian = function(deviance) mass * log(deviance),
    Gamma = function(deviance) {
      2 * mass * (lgamma(mass / deviance) - mass / deviance * (log(mass / deviance) - 1))
    },
    identity
  )
  deviance_at <- switch(
    family$family,
    gaussian = ,
    inverse.gaussian = function(deviance, rise) deviance * exp(rise / mass),
    Gamma = function(deviance, rise) {
      # In logarithms its slope is between one and two times the mass.
      found <- deviance * exp(rise / mass / 2)
      for (step in 1:45) {
        found <- pmin(found * exp((shape(deviance) + rise - shape(found)) / mass / 2), 1e300)
      }
      found
    },
    `+`
  )
  extra <- family$family %in% c("gaussian", "inverse.gaussian", "Gamma")
  null_mean <- family$linkinv(problem$offset + problem$start[1])
  deviance <- sum(family$dev.resids(y, null_mean, weights))
  if (!is.finite(deviance)) {
    stop_occam(
      "With these offsets, the {family$link} link gives means out of range.",
      i = "Try the log link."
    )
  }
  constant <- family$aic(y, problem$trials, null_mean, weights, deviance) -
    2 * extra -
    shape(deviance)
  if (!is.finite(constant)) {
    stop_occam(
      "The {family$family} family has no likelihood here, so there is no AIC.",
      i = "Use a family that has one, such as {.fn poisson} for {.fn quasipoisson}."
    )
  }
  list(
    badness = function(deviance) shape(deviance) + constant,
    deviance_at = deviance_at,
    extra = extra,
    # binomial() rounds its weights, so its AIC then needs the means themselves.
    rounds = family$family == "binomial" &&
      max(abs(c(weights, weights * y) - round(c(weights, weights * y)))) > 1e-7
  )
}

# That of a linear model needs no pass over the rows.
gaussian_likelihood <- function(rows, log_weights) {
  list(
    badness = function(deviance) rows * (log(2 * pi * deviance / rows) + 1) - log_weights,
    deviance_at = function(deviance, rise) deviance * exp(rise / rows),
    extra = TRUE,
    rounds = FALSE
  )
}

# The family as C knows it. For one that C lacks, `working` does its part.
glm_routines <- function(problem) {
  family <- problem$family
  codes <- c(match(family$family, glm_families), match(family$link, glm_links)) - 1L
  list(
    family_code = codes[1],
    link_code = codes[2],
    working = if (anyNA(codes)) {
      function(eta) working_values(family, problem$y, problem$weights, eta)
    }
  )
}

working_values <- function(family, y, weights, eta) {
  valid <- function(test, values) is.null(test) || test(values)
  mu <- if (valid(family$valideta, eta)) family$linkinv(eta)
  if (is.null(mu) || !valid(family$validmu, mu)) {
    return(list(scores = eta, roots = eta, deviance = NaN, pearson = NaN))
  }
  precision <- weights / family$variance(mu)
  slope <- family$mu.eta(eta)
  list(
    scores = precision * (y - mu) * slope,
    roots = sqrt(precision) * abs(slope),
    deviance = sum(family$dev.resids(y, mu, weights)),
    pearson = sum(precision * (y - mu)^2)
  )
}
