# What the C engine needs to fit any subset of a formula's terms.

glm_problem <- function(formula, data, family, weights, exposure = NULL) {
  check_formula(formula)
  family <- as_family(family)
  if (is_lazy(data)) {
    return(lazy_problem(formula, data, family, weights, exposure))
  }
  data <- as_frame(data)
  learned <- learn_terms(formula, data, unlist(Filter(is_column_name, list(weights, exposure))))
  response <- learn_calls(list(formula[[2]]), data, environment(formula))
  source <- c(
    learned,
    glm_rows(response$values[[1]], deparse1(formula[[2]]), data, family, weights),
    list(
      formula = formula,
      columns = names(data),
      response = rlang::new_quosure(response$calls[[1]], response$env)
    )
  )
  source$exposure <- read_exposure(exposure, data, source$y, deparse1(formula[[2]]))
  if (any(source$exposure$name %in% all.vars(as.expression(learned$offsets)))) {
    stop_occam(
      "{.field {exposure}} is both the {.arg exposure} and in an offset, and would count twice.",
      i = "Give only one of them."
    )
  }
  problem_of_source(source, family)
}

# The outcome `y`, its `weights` as glm() takes them, and a binomial's `trials`.
glm_rows <- function(y, name, data, family, weights) {
  weights <- check_weights(row_values(weights, data, "weights") %||% 1, nrow(data))
  trials <- NULL
  if (is_binomial(family) && NCOL(y) == 2) {
    trials <- as_outcome(rowSums(y), name, nrow(data))
    y <- ifelse(trials == 0, 0, y[, 1] / trials)
  }
  if (is.logical(y)) {
    y <- y + 0
  }
  y <- glm_response(as_outcome(y, name, nrow(data)), family, name)
  list(y = y, weights = if (is.null(trials)) weights else weights * trials, trials = trials)
}

# The rows as the family fits them: with the exposure in the `offset`, or as rates.
exposed_rows <- function(rows, exposure, family) {
  if (is.null(exposure)) {
    return(rows)
  }
  units <- replace(exposure, exposure == 0, 1)
  if (takes_offset(family)) {
    rows$offset <- rows$offset + log(units)
    rows$weights <- rows$weights * (exposure > 0)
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

# `source` has the `design`, `frame`, `y`, `weights`, `trials` and `exposure`, as a fit's state
# does.
problem_of_source <- function(
  source,
  family,
  chosen = seq_along(source$design$labels),
  centred = TRUE
) {
  design <- source$design
  rows <- list(y = source$y, weights = source$weights, offset = design_offset(design, source$frame))
  rows$trials <- source$trials
  check_complete(as_table(rows$offset), what = "The offset")
  rows <- exposed_rows(rows, source$exposure$values, family)
  table <- design_table(design, source$frame, chosen)
  check_complete(table, what = "The term {.field {data$names[j]}}")
  check_expandable(table)
  fitted <- which(rows$weights > 0)
  if (length(fitted) == 0) {
    stop_occam("No row has both weight and exposure.")
  }
  if (length(fitted) < table$rows) {
    rows <- lapply(rows, `[`, fitted)
    table <- table_rows(table, fitted)
  }
  check_memory(6 * length(table$features)^2, "This model", "Use fewer terms, or merge levels.")
  problem <- c(rows, term_problem(source, table, family, length(fitted)))
  problem$centred <- centred && problem$term_of[1] == -1
  problem[c("fitted", "nobs")] <- list(
    fitted,
    if (problem$linear) length(fitted) else length(source$y)
  )
  problem <- c(problem, glm_moments(table, problem))
  with_family(with_basis(problem, function(mixes) extend_table(problem, mixes)), family)
}

# The part of a problem that describes its terms. `observed` counts the rows with weight.
term_problem <- function(source, table, family, observed) {
  list(
    source = source,
    labels = source$design$labels,
    family = family,
    linear = is_linear(family),
    observed = observed,
    term_of = table$term_of,
    margins = term_margins(source$design)
  )
}

# Numbers are standardised, so that no offset or unit upsets the cross-products.
glm_moments <- function(table, problem) {
  linear <- problem$linear
  if (linear) {
    table$values <- c(table$values, list(problem$y - problem$offset))
    table$sizes <- c(table$sizes, 0L)
  }
  weights <- relative_weights(problem$weights, table$rows)
  encoder <- learn_encoder(table[c("values", "sizes", "rows")], weights, "numbers")
  plain <- is_indicator(table) | seq_along(encoder$scale) == 1
  table$center <- replace(encoder$center, plain, 0)
  table$scale <- replace(encoder$scale, plain, 1)
  # With no intercept, nothing would take up a shift.
  if (isFALSE(problem$centred)) {
    table$scale <- ifelse(
      is.finite(table$scale),
      table$scale,
      replace(abs(table$center), table$center == 0, 1)
    )
    table$center[] <- 0
  }
  last <- length(table$scale)
  if (linear && table$scale[last] == Inf) {
    stop_occam("The outcome is constant, so there is nothing to explain.")
  }
  if (linear) {
    table$scale[last] <- 1
  }
  gram <- weighted_gram(table, problem$weights)
  list(table = table, gram = gram, start = null_coefficients(problem, gram))
}

# Those of a constant mean, or as near to that as a model with no intercept can come.
null_coefficients <- function(problem, gram) {
  start <- numeric(length(problem$term_of))
  if (problem$linear) {
    return(start)
  }
  if (problem$term_of[1] == -1) {
    return(replace(start, 1, null_intercept(problem)))
  }
  listed <- which(problem$term_of > -2)
  own <- listed[independent_columns(gram[listed, listed, drop = FALSE])]
  if (length(own) == 0) {
    stop_occam("Every term is zero, and there is no intercept, so there is nothing to fit.")
  }
  replace(start, own, solve(gram[own, own], gram[own, 1] * null_intercept(problem), tol = 0))
}

null_intercept <- function(problem) {
  family <- problem$family
  average <- function(values) drop(crossprod(values, problem$weights)) / sum(problem$weights)
  level <- suppressWarnings(family$linkfun(average(problem$y)))
  if (!is.finite(level) || (is_binomial(family) && all(problem$y == problem$y[1]))) {
    stop_occam("The outcome is constant, or its mean is out of the {family$link} link's range.")
  }
  shift <- if (traits_of(family)$link == "log") {
    log(average(exp(problem$offset)))
  } else {
    average(problem$offset)
  }
  level - shift
}

# The family as C knows it. For one that C lacks, `working` does its part.
with_family <- function(problem, family) {
  traits <- traits_of(family)
  codes <- c(match(traits$variance, glm_variances), match(traits$link, glm_links)) - 1L
  rows <- problem[c("y", "weights")]
  problem[c("family", "variance_code", "link_code", "shape")] <- list(
    family,
    codes[1],
    codes[2],
    traits$shape %||% 0
  )
  problem$working <- if (anyNA(codes)) {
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
  request <- list(precise = precise, inverts = inverts)
  .Call(C_fit_models, problem, as.matrix(models), near, request, job())
}

# A column of means for each of the `fits`.
fitted_means <- function(problem, fits) {
  eta <- .Call(C_project, problem$table, fits$coefficients, job()) + problem$offset
  array(problem$family$linkinv(eta), dim(eta))
}

# For "negbin" and "tweedie": the problem with the shape that is most likely under this model.
with_shape <- function(problem, model) {
  near <- problem$start
  for (round in seq_len(25 * isTRUE(problem$family$estimates))) {
    fit <- fit_models(problem, model, near, precise = TRUE)
    near <- fit$coefficients[, 1]
    before <- problem$shape
    means <- fitted_means(problem, fit)[, 1]
    problem <- with_family(
      problem,
      likeliest_shape(problem$family, problem$y, means, problem$weights)
    )
    if (abs(log(problem$shape / before)) < if (is.null(problem$family$theta)) 1e-3 else 1e-6) {
      break
    }
  }
  problem
}

feature_terms <- function(problem, features) {
  unique(problem$labels[problem$term_of[features & problem$term_of >= 0] + 1])
}

# A model's coefficients as glm() gives them, from a column of what fit_models() found.
original_coefficients <- function(problem, model, fits, i = 1) {
  table <- problem$table
  features <- seq_along(problem$term_of)
  original <- fits$coefficients[, i] / table$scale[features]
  original[1] <- original[1] + outcome_center(problem) - sum(original * table$center[features])
  original <- stats::setNames(replace(original, is.na(fits$steps[, i]), NA), table$features)
  original[problem$term_of %in% c(-1, which(model) - 1)]
}

outcome_center <- function(problem) {
  if (problem$linear) utils::tail(problem$table$center, 1) else 0
}
