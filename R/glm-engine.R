# Fitting the models of a problem, in src/model/glm.c. A model is a logical vector, by term. C works
# on standardised features, and the coefficients come back to the user's units here.

# The problem with its family in the form that C reads. For one that C lacks, `working` does its
# part.
with_family <- function(problem, family) {
  traits <- traits_of(family)
  rows <- problem[c("y", "weights")]
  problem[c("family", "variance", "link")] <- list(family, traits$variance, traits$link)
  problem$shape <- traits$shape %||% 0
  problem$working <- if (is.na(traits$variance) || !traits$link %in% glm_links) {
    function(eta) working_values(family, rows$y, rows$weights, eta)
  }
  problem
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

# `models` has a logical column for each.
fit_models <- function(problem, models, near = problem$start, precise = FALSE, inverts = FALSE) {
  if (is.null(problem$gram)) {
    return(fit_narrowed(problem, as.matrix(models), near, precise, inverts))
  }
  request <- list(precise = precise, inverts = inverts)
  fits <- .Call(C_fit_models, problem, as.matrix(models), near, request, job())
  fits$deviance <- fits$deviance + (problem$within_cells %||% 0)
  fits
}

# A column of means for each of the `fits`.
fitted_means <- function(problem, fits) {
  eta <- .Call(C_project, problem$table, fits$coefficients, job()) + problem$offset
  array(problem$family$linkinv(eta), dim(eta))
}

# For "negbin" and "tweedie": the problem with the shape that is most likely under this model. The
# means and the shape are fitted in turn, and seldom need more than five turns.
with_shape <- function(problem, model) {
  estimator <- shape_estimator(problem$family)
  near <- problem$start
  report <- progress_reporter(environment())
  for (turn in seq_len(25 * !is.null(estimator))) {
    report("Estimating the shape", 1 - 1 / turn)
    fit <- fit_models(problem, model, near, precise = TRUE)
    near <- fit$coefficients[, 1]
    before <- problem$shape
    means <- fitted_means(problem, fit)[, 1]
    problem <- with_family(problem, estimator$refit(problem$y, means, problem$weights))
    if (abs(log(problem$shape / before)) < estimator$tolerance) {
      break
    }
  }
  problem
}

# A model's coefficients as glm() gives them, from a column of what fit_models() found.
original_coefficients <- function(problem, model, fits, i = 1) {
  table <- problem$table
  features <- seq_along(problem$term)
  original <- fits$coefficients[, i] / table$scale[features]
  original[1] <- original[1] + outcome_center(problem) - sum(original * table$center[features])
  original <- stats::setNames(replace(original, is.na(fits$steps[, i]), NA), table$features)
  original[in_model(problem, model)]
}

outcome_center <- function(problem) {
  if (problem$linear) utils::tail(problem$table$center, 1) else 0
}

# At a linear predictor: each row's `scores` and working `weights`, and the sums of the `deviance`,
# the scores' `squares` and the weights, their `mass`.
row_scores <- function(problem, eta) {
  if (is.null(problem$working)) {
    return(.Call(C_working, problem, eta, job()))
  }
  found <- problem$working(eta)
  weights <- found$roots^2
  c(
    found[c("scores", "deviance")],
    list(weights = weights, squares = sum(found$scores^2), mass = sum(weights))
  )
}

check_model_size <- function(features) {
  check_memory(6 * features^2, "This model", "Use fewer terms, or merge levels.")
}

weighted_gram <- function(table, weights) {
  .Call(C_cross, table, NULL, if (any(weights != 1)) weights, job())
}

# A problem with more features than rows may have no `gram`. This gives what fit_models() needs for
# some of its `terms`, in order, with the `features` that they have in the whole problem.
narrowed_problem <- function(problem, terms) {
  table <- problem$table
  features <- which(table$owner %in% c(0L, terms))
  check_model_size(length(features))
  kept <- c(features, if (problem$linear) length(table$center))
  columns <- unique(feature_columns(table)[kept])
  problem$table <- list(
    values = table$values[columns],
    sizes = table$sizes[columns],
    rows = table$rows,
    center = table$center[kept],
    scale = table$scale[kept]
  )
  problem$gram <- weighted_gram(problem$table, problem$weights)
  problem$labels <- problem$labels[terms]
  problem$term <- match(problem$term[features], c(0L, terms)) - 1L
  problem$start <- problem$start[features]
  problem$features <- features
  problem
}

fit_narrowed <- function(problem, models, near, ...) {
  terms <- which(rowSums(models) > 0 | seq_len(nrow(models)) %in% problem$term[near != 0])
  own <- narrowed_problem(problem, terms)
  fits <- fit_models(own, models[terms, , drop = FALSE], near[own$features], ...)
  for (name in c("coefficients", "steps")) {
    whole <- matrix(0, length(near), ncol(models))
    whole[own$features, ] <- fits[[name]]
    fits[[name]] <- whole
  }
  fits
}
