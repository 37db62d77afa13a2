# The families whose shape a fit can estimate, by the name that users give them. Each has a family
# to `start` from, a function to `refit` it given the means, and the relative change in the shape
# that counts as none. A family object names its `estimator` here if a fit should estimate its
# shape.
shape_estimators <- list(
  negbin = list(
    start = function() negative_binomial(1, "negbin"),
    refit = function(...) negative_binomial(likeliest_theta(...), "negbin"),
    tolerance = 1e-6
  ),
  tweedie = list(
    start = function() tweedie(1.5, "tweedie"),
    refit = function(...) tweedie(likeliest_power(...), "tweedie"),
    tolerance = 1e-3
  )
)

shape_estimator <- function(family) {
  if (!is.null(family$estimator)) shape_estimators[[family$estimator]]
}

log_family <- function(name, estimator, ...) {
  link <- stats::make.link("log")
  fields <- list(
    family = name,
    link = "log",
    validmu = function(mu) all(mu > 0),
    estimator = estimator
  )
  structure(
    c(fields, link[c("linkfun", "linkinv", "mu.eta", "valideta")], list(...)),
    class = "family"
  )
}

negative_binomial <- function(theta, estimator = NULL) {
  force(theta)
  log_family(
    paste0("Negative Binomial(", signif(theta, 4), ")"),
    estimator,
    theta = theta,
    extra = 1,
    variance = function(mu) mu + mu^2 / theta,
    dev.resids = function(y, mu, wt) {
      2 * wt * (y * log(pmax(y, 1e-300) / mu) - (y + theta) * log1p((y - mu) / (mu + theta)))
    },
    aic = function(y, n, mu, wt, dev) {
      ways <- lgamma(y + theta) - lgamma(theta) - lgamma(y + 1)
      2 - 2 * sum(wt * (ways + y * log(mu / (mu + theta)) - theta * log1p(mu / theta)))
    },
    initialize = quote({
      n <- rep(1, nobs)
      mustart <- y + 0.1
    })
  )
}

tweedie <- function(power, estimator = NULL) {
  rest <- 2 - power
  log_family(
    paste0("Tweedie(", signif(power, 3), ")"),
    estimator,
    extra = 2,
    variance = function(mu) mu^power,
    dev.resids = function(y, mu, wt) {
      2 * wt * mu^rest * (((y / mu)^rest - 1) / rest - y / mu + 1) / (rest - 1)
    },
    aic = function(y, n, mu, wt, dev) 4 + 2 * tweedie_profile(y, mu, wt, power),
    initialize = quote({
      n <- rep(1, nobs)
      mustart <- y + 0.1 * (y == 0)
    })
  )
}

# Nearer to 1 or 2, the likelihood has many peaks, or none.
likeliest_power <- function(y, mu, weights) {
  profile <- function(power) tweedie_profile(y, mu, weights, power)
  stats::optimize(profile, c(1.05, 1.95), tol = 2e-4)$minimum
}

# Past this, the counts are Poisson's.
largest_theta <- 1e6

likeliest_theta <- function(y, mu, weights) {
  counts <- key_groups(list(y))
  mass <- group_sums(counts$labels, length(counts$keys[[1]]), weights)
  score <- function(log_theta) {
    theta <- exp(log_theta)
    ways <- sum(mass * (digamma(counts$keys[[1]] + theta) - digamma(theta)))
    theta * (ways + sum(weights * ((mu - y) / (mu + theta) - log1p(mu / theta))))
  }
  ends <- log(c(1e-6, largest_theta))
  scores <- c(score(ends[1]), score(ends[2]))
  if (scores[1] <= 0 || scores[2] >= 0) {
    return(exp(ends[1 + (scores[1] > 0)]))
  }
  exp(stats::uniroot(score, ends, f.lower = scores[1], f.upper = scores[2], tol = 1e-9)$root)
}

# Minus the log-likelihood, at its best dispersion.
tweedie_profile <- function(y, mu, weights, power) {
  paid <- y > 0 & weights > 0
  amounts <- y[paid]
  precisions <- weights[paid]
  sizes <- weights * mu^(2 - power)
  kernel <- sum((sizes * y / mu)[paid]) / (1 - power) - sum(sizes) / (2 - power)
  neg2_loglik <- function(log_dispersion) {
    dispersion <- exp(log_dispersion)
    series <- .Call(C_tweedie_series, amounts, precisions, dispersion, power)
    if (is.finite(series - kernel / dispersion)) -kernel / dispersion - series else 1e300
  }
  # By the saddlepoint, the deviance per amount is near the dispersion.
  deviance <- 2 * (sum(precisions * amounts^(2 - power)) / ((1 - power) * (2 - power)) - kernel)
  guess <- log(max(deviance / sum(paid), 1e-8 * mean(sizes)))
  stats::optimize(neg2_loglik, guess + c(-5, 2), tol = 1e-4)$objective
}
