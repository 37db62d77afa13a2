# One record for each GLM family. Bins, credibility, filters, scores, GLMs and validation all ask
# traits_of() for it, and nothing else reads a family's name. To add a family, add an entry to
# `families`. One without an entry is still fitted, through its own R functions.

# The links that C has.
glm_links <- c("identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt")

supports <- list(
  any = list(outside = function(y) FALSE),
  share = list(words = "from 0 to 1", outside = function(y) y < 0 | y > 1),
  count = list(words = "0 or more", outside = function(y) y < 0),
  positive = list(words = "above 0", outside = function(y) y <= 0)
)

#   variance     its name in src/r/glm.c, or NA for the family's own R functions
#   support      one of `supports`; `whole` if it takes only whole numbers
#   fixed        whether its dispersion is 1
#   profile      minus twice the log-likelihood but for a constant, as a function of the deviance
#                and the rows' mass; NULL if the deviance does not give it
#   extra        how many parameters that likelihood estimates besides the coefficients
#   shape        the variance's power, or the negative binomial's theta
family_record <- function(
  variance,
  support,
  fixed = FALSE,
  profile = NULL,
  extra = 0,
  whole = FALSE,
  shape = NULL
) {
  list(
    variance = variance,
    support = supports[[support]],
    whole = whole,
    fixed = fixed,
    profile = if (fixed) function(deviance, mass) deviance else profile,
    extra = extra,
    shape = shape
  )
}

normal_profile <- function(deviance, mass) {
  mass * log(deviance)
}

gamma_profile <- function(deviance, mass) {
  2 * mass * (lgamma(mass / deviance) - mass / deviance * (log(mass / deviance) - 1))
}

# By the name that a family object gives itself: a function from that object to its record.
families <- list(
  gaussian = function(family) family_record("constant", "any", profile = normal_profile, extra = 1),
  binomial = function(family) family_record("binomial", "share", fixed = TRUE),
  poisson = function(family) family_record("poisson", "count", fixed = TRUE, whole = TRUE),
  Gamma = function(family) family_record("gamma", "positive", profile = gamma_profile, extra = 1),
  inverse.gaussian = function(family) {
    family_record("power", "positive", profile = normal_profile, extra = 1, shape = 3)
  },
  "Negative Binomial" = function(family) {
    # MASS does not keep theta, but its variance at a large mean gives it back.
    theta <- family$theta %||% (1e6^2 / (family$variance(1e6) - 1e6))
    family_record("negative binomial", "count", fixed = TRUE, shape = theta)
  },
  quasibinomial = function(family) family_record("binomial", "share"),
  quasipoisson = function(family) power_record(family),
  Tweedie = function(family) power_record(family),
  quasi = function(family) {
    if (identical(family$varfun, "mu(1-mu)")) families$quasibinomial() else power_record(family)
  }
)

# The family's record, with its `name` and `link`.
traits_of <- function(family) {
  entry <- families[[sub("\\(.*", "", family$family)]]
  record <- if (is.null(entry)) family_record(NA, "any") else entry(family)
  record$extra <- family$extra %||% record$extra
  link <- c("mu^0" = "log", "mu^1" = "identity", "mu^-1" = "inverse")[family$link]
  c(record, list(name = family$family, link = if (is.na(link)) family$link else link[[1]]))
}

# For a family whose variance may be a power of the mean.
power_record <- function(family) {
  powers <- log2(family$variance(c(2, 8))) / c(1, 3)
  if (!isTRUE(abs(powers[1] - powers[2]) < 1e-9)) {
    return(family_record(NA, "any"))
  }
  power <- round(powers[1], 12)
  variance <- c("constant", "poisson", "gamma")[match(power, 0:2)]
  support <- c("any", "count", "positive")[1 + (power > 0) + (power >= 2)]
  family_record(if (is.na(variance) && power > 1) "power" else variance, support, shape = power)
}

as_family <- function(family) {
  if (is_column_name(family)) {
    family <- shape_estimators[[family]]$start %||%
      get0(family, asNamespace("stats"), mode = "function") %||%
      family
  }
  if (is.function(family)) {
    family <- family()
  }
  if (!inherits(family, "family") || inherits(family, "extended.family")) {
    stop_argument(family, "family", 'a GLM family such as poisson(), or "negbin" or "tweedie"')
  }
  family
}

is_gaussian <- function(family) {
  family$family == "gaussian"
}

is_linear <- function(family) {
  is_gaussian(family) && family$link == "identity"
}

is_binomial <- function(family) {
  identical(traits_of(family)$variance, "binomial")
}

# A Gaussian model's is free too, but its likelihood already allows for that.
has_free_dispersion <- function(family) {
  !traits_of(family)$fixed && !is_gaussian(family)
}

# Under these links the logarithm of an exposure is an offset. Under the others it weights a rate.
takes_offset <- function(family) {
  traits_of(family)$link %in% c("log", "logit", "cloglog")
}

# The rows as the family fits them: with the exposure in the `offset`, or as rates.
exposed_rows <- function(rows, exposure, family) {
  if (is.null(exposure)) {
    return(rows)
  }
  idle <- if (min(exposure) == 0) which(exposure == 0)
  units <- if (length(idle)) replace(exposure, idle, 1) else exposure
  if (takes_offset(family)) {
    rows$offset <- rows$offset + log(units)
    rows$weights[idle] <- 0
    return(rows)
  }
  rows$y <- rows$y / units
  rows$weights <- rows$weights * exposure
  rows$units <- units
  if (is_binomial(family)) {
    glm_response(rows$y, family, "per unit of exposure")
  }
  rows
}

# Whether standard errors use Pearson's dispersion. summary.glm() does so for MASS's negative
# binomial too, and glm.nb() does not.
estimates_dispersion <- function(family) {
  traits <- traits_of(family)
  !traits$fixed || (traits$variance == "negative binomial" && is.null(family$estimator))
}

# The outcome as the numbers that `family` takes. The second class is the event.
glm_response <- function(y, family, name) {
  traits <- traits_of(family)
  if (is.factor(y)) {
    if (!is_binomial(family) || nlevels(y) != 2) {
      stop_occam(
        "The outcome {.field {name}} has {nlevels(y)} class{?es}, which the {traits$name}
         family cannot fit.",
        i = "Two classes take {.code binomial()}; the other families take numbers."
      )
    }
    return(as.integer(y) - 1)
  }
  row <- which(traits$support$outside(y))[1]
  if (!is.na(row)) {
    stop_occam(
      "The outcome {.field {name}} is {y[row]} in row {given_row(row)}, and the {traits$name} family
       needs values {traits$support$words}.",
      i = if (y[row] == 0) 'For amounts that may be zero, use {.code family = "tweedie"}.'
    )
  }
  row <- if (traits$whole) which(abs(y - floor(y + 0.5)) > 1e-7)[1] else NA
  if (!is.na(row)) {
    stop_occam(
      "The outcome {.field {name}} is not a whole count in row {given_row(row)}.",
      i = "If it is a rate, model the count, with its {.arg exposure} as the offset. Otherwise use
           {.fn quasipoisson}."
    )
  }
  y
}

# The weighted deviance of each row, for predicted totals. A family without an offset compares
# rates.
row_deviances <- function(family, y, mu, weights, exposure = NULL) {
  if (is.null(exposure) || takes_offset(family)) {
    return(family$dev.resids(y, mu, weights))
  }
  units <- replace(exposure, exposure == 0, 1)
  family$dev.resids(y / units, mu / units, weights * exposure)
}

# A family's functions hold the frame that made them, and through its arguments the caller's.
portable_family <- function(family) {
  if (!is.null(family$estimator)) {
    return(family)
  }
  maker <- get0(family$family, asNamespace("stats"), mode = "function", inherits = FALSE)
  remade <- if (family$link %in% glm_links && family$family != "quasi" && !is.null(maker)) {
    eval(as.call(list(maker, link = family$link)), baseenv())
  }
  same <- identical(remade, family, ignore.environment = TRUE)
  if (same) remade else self_contained(family)
}
