# A problem is all that it takes to fit any subset of some terms: fit_glm() fits one such model, and
# a selection many. glm-rows.R makes one from rows in memory, and glm-database.R from a database.

# `products` are the features and their cross-products, as row_products() describes them.
# `labels` are the terms, and `margins` say which need which: see term_margins().
# `rows` has the `y`, `weights` and `offset` of the rows with weight. A linear model needs none.
# `nobs` is the count of rows that BIC uses.
# `training` is what a fit keeps of its formula and rows: see new_glm().
new_problem <- function(
  products,
  family,
  labels,
  margins = NULL,
  rows = NULL,
  nobs = products$observed,
  training = NULL
) {
  problem <- list(
    labels = labels,
    margins = margins,
    # By feature: its term, 0 for the intercept, and NA for one with no coefficient.
    term = products$table$term,
    intercept = !is.na(products$table$term[1]),
    table = products$table,
    gram = products$gram,
    observed = products$observed,
    log_weights = products$log_weights,
    nobs = nobs,
    linear = is_linear(family),
    training = training
  )
  problem <- with_family(c(problem, rows), family)
  problem$start <- null_coefficients(problem)
  with_basis(problem, products$extend)
}

# The model's terms that none of its others needs.
droppable_terms <- function(problem, model) {
  margins <- problem$margins
  which(model & if (is.null(margins)) TRUE else rowSums(margins[, model, drop = FALSE]) == 0)
}

# The other terms that need none but the model's.
addable_terms <- function(problem, model) {
  margins <- problem$margins
  which(!model & if (is.null(margins)) TRUE else colSums(margins[!model, , drop = FALSE]) == 0)
}

# By feature: whether it has a coefficient in the model.
in_model <- function(problem, model) {
  problem$term %in% c(0L, which(model))
}

# By feature: whether it has a coefficient, and is not the intercept.
is_term <- function(term) {
  !is.na(term) & term > 0
}

# The labels of the terms that some `features`, a logical vector, belong to.
feature_terms <- function(problem, features) {
  unique(problem$labels[problem$term[features & is_term(problem$term)]])
}

# Those of a constant mean, or as near to that as a model with no intercept can come.
null_coefficients <- function(problem) {
  start <- numeric(length(problem$term))
  if (problem$linear) {
    return(start)
  }
  if (problem$intercept) {
    return(replace(start, 1, null_intercept(problem)))
  }
  gram <- problem$gram
  listed <- which(!is.na(problem$term))
  own <- listed[independent_columns(gram[listed, listed, drop = FALSE])]
  if (length(own) == 0) {
    stop_occam("Every term is zero, and there is no intercept, so there is nothing to fit.")
  }
  replace(start, own, solve(gram[own, own], gram[own, 1] * null_intercept(problem), tol = 0))
}

# Whether the null coefficients are the fit of the intercept alone. With an offset, only Poisson's
# has a formula.
starts_at_null_fit <- function(problem) {
  poisson <- identical(c(problem$variance, problem$link), c("poisson", "log"))
  problem$intercept && !problem$linear && (poisson || all(problem$offset == 0))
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
