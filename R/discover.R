# Discovering features. discover-design.R reads the columns, discover-validation.R runs the search
# of discover-search.R on folds and then on all the rows, and new_discovery() keeps the result as a
# GLM.

# With the intercept, this makes 100 coefficients.
usual_most_features <- 99

#' Discover the features of a GLM
#'
#' Builds a GLM from raw columns. It proposes features, judges them all together, and keeps those
#' that pay for themselves on rows that it held out. On noise it keeps none.
#'
#' A feature runs from 0 to 1. It is one of these shapes on a column, or a product of them:
#' * a band of a number, such as `age` up to 25;
#' * a slope on a number or its logarithm, which is flat beyond its two ends;
#' * a group of a factor's levels;
#' * whether a number is missing.
#'
#' An ordered factor counts as its ranks, and an identifier is left out. A factor of over 100 levels
#' may also get one feature with a value for each level: that level's effect, shrunk by its
#' credibility. Those values are fitted too, and are not among the coefficients.
#'
#' @section The search:
#' Each round finds the best shapes on every column, alone and times the shapes so far. A candidate
#' enters if its score test, given the other features, passes a threshold. The threshold is higher
#' for a shape that was the best of more choices, and it falls from round to round. Each coefficient
#' is shrunk by how narrowly it passed, so a `glm()` on the same features gives larger ones.
#'
#' The rounds run on five folds, or on a large table on enough of them to hold out 30,000 rows. The
#' threshold that does best there is then used on all the rows. This follows [set.seed()].
#'
#' Tests allow for the dispersion. Where that is free and the outcome is skewed, the search holds
#' back the largest 2% of the amounts, and the last fit uses them in full. With over 24 columns,
#' each round tries products on those that have mattered so far, and on pairs that pass a screen.
#'
#' @section New rows:
#' A slope stops at the training range, and short of a long tail unless the rows there support it.
#' A missing number counts as the training median, and as missing. A new level belongs to no group
#' that a feature lists, and nor does a missing one, unless the training rows had some.
#'
#' @inheritParams fit_glm
#' @param formula A formula such as `y ~ .`, with the columns joined by `+`. It may have offsets.
#' @param data A data frame. Its features may have missing values.
#' @param degree A whole number from 1 to 3: the most columns in one feature.
#' @param shapes Strings: `"step"` allows bands of a number, and `"slope"` slopes.
#' @param monotone A named vector of 1 and -1, or `NULL`. The prediction can only rise with a column
#'   that has 1, and only fall with one that has -1, whatever the other columns are.
#' @param max_features A whole number, up to 500: the most features. By default 99.
#' @param group A vector, or the name of a column, such as a customer's number. Rows of one group
#'   are held out together.
#' @return A [fit_glm()] fit of class `occam_discovery`, with methods to
#'   [predict][predict.occam_discovery] and [plot][plot.occam_discovery]:
#' * `features`: a data frame with each `feature`'s name, its `words`, its `columns`, its
#'   `coefficient`, and its `gain`. That is its part in the fall in deviance, when the features are
#'   added best first. `tidy()` gives the same.
#' * `credibility`: for each such factor, a data frame of each `level` and its `effect`.
#' * `held_out`: the mean held-out deviance of the `constant`, of a `plain` GLM of the columns as
#'   they are, and of the `discovered` one. The plain GLM is `NA` if it would have over 600
#'   coefficients, or over half as many as there are rows.
#'
#' Tests and intervals are not valid after a search, so `summary()` shows none, and `confint()` and
#' `drop1()` are refused. For those, fit a GLM to the features of other rows.
#' @seealso `vignette("discovery")`, [feat_discover()] and [rank_interactions()].
#' @concept feature engineering
#' @concept interaction
#' @concept automatic GLM
#' @examples
#' set.seed(1)
#' found <- discover_features(
#'   claim_count ~ power + value + fuel + cover + region + long + lat,
#'   policies,
#'   family = poisson,
#'   exposure = "exposure"
#' )
#' found
#' plot(found)
#' head(predict(found, policies, type = "features"))
#' @export
discover_features <- function(
  formula,
  data,
  family = stats::gaussian(),
  exposure = NULL,
  weights = NULL,
  degree = 2,
  shapes = c("step", "slope"),
  monotone = NULL,
  max_features = NULL,
  group = NULL,
  ...
) {
  check_dots(...)
  check_formula(formula)
  check_search(degree, shapes, max_features)
  family <- as_family(family)
  data <- as_frame(data)
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  data <- without_empty(data, empty)
  inputs <- discovery_inputs(formula, data, column_names_among(weights, exposure, group))
  training <- outcome_rows(
    formula,
    data,
    family,
    without_empty(weights, empty),
    without_empty(exposure, empty),
    inputs$offsets
  )
  group <- row_values(without_empty(group, empty), data, "group")
  problem <- discovery_problem(
    inputs,
    training,
    discovery_offset(inputs$design, data),
    family,
    shapes,
    monotone
  )
  problem[c("degree", "most")] <- list(degree, max_features %||% usual_most_features)

  tamed <- with_tamed_outcome(problem)
  path <- validated_path(tamed, validation_split(problem, group))
  search <- last_fit(final_search(tamed, path), problem)
  fit <- new_discovery(
    search,
    inputs,
    training,
    formula,
    data,
    held_out_record(search$problem, path)
  )
  with_empty_rows(fit, empty)
}

check_search <- function(degree, shapes, max_features) {
  if (!is_number(degree) || !degree %in% 1:3) {
    stop_argument(degree, "degree", "1, 2 or 3")
  }
  if (!is.character(shapes) || length(shapes) == 0 || !all(shapes %in% c("step", "slope"))) {
    stop_argument(shapes, "shapes", '"step", "slope" or both')
  }
  if (!is.null(max_features) && check_count(max_features, "max_features", 0) > 500) {
    stop_argument(max_features, "max_features", "at most 500")
  }
}


# The search's features, fitted to the outcome as it is, and with the family's own shape if it has
# one.
last_fit <- function(search, problem) {
  estimator <- shape_estimator(problem$family)
  for (turn in seq_len(1 + !is.null(estimator))) {
    if (turn > 1) {
      problem <- with_family(
        problem,
        estimator$refit(problem$y, problem$family$linkinv(search$working$eta), problem$weights)
      )
    }
    before <- search_dispersion(search)
    search <- new_search(problem, search$model)
    search$model$ridge <- search$model$ridge * (search_dispersion(search) / before)
    search <- settled(search, if (search$rows > settling_rows) 1e-3 else 1e-10)
  }
  search
}

new_discovery <- function(search, inputs, training, formula, data, held_out) {
  problem <- search$problem
  null <- settled(new_search(problem, constant_model(problem$intercept)), 1e-6)$working$deviance
  gram <- feature_moments(search, search$model)$gram
  gains <- sequential_gains(gram, search$model$coefficient, null - search$working$deviance)
  design <- finished_design(inputs$design, inputs$table, problem$table, search$model)
  order <- c(1L, 1L + listing_order(design, gains))
  design$set[c("parts", "coefficient")] <- list(
    design$set$parts[order, , drop = FALSE],
    design$set$coefficient[order]
  )
  features <- feature_rows(design, gains[order[-1] - 1L])
  family <- problem$family
  fitted <- problem$weights > 0
  means <- family$linkinv(search$working$eta[fitted])
  name <- if (takes_offset(family)) training$exposure$name
  offsets <- c(inputs$offsets, lapply(name, function(name) call("log", as.name(name))))
  fields <- list(
    coefficients = stats::setNames(design$set$coefficient, c("(Intercept)", features$feature)),
    features = features,
    held_out = held_out$deviance,
    credibility = credibility_tables(design)
  )
  new_fit(
    fields,
    c("occam_discovery", "occam_glm"),
    !!!training,
    design = design,
    frame = model_frame(list(design = design), data),
    feature_names = features$feature,
    formula = portable_formula(
      selected_formula(formula, quoted_names(features$feature), offsets),
      c(names(data), features$feature)
    ),
    family = portable_family(family),
    covariance = solve_ridged(gram, search$model$ridge, diag(nrow(gram)))[
      order,
      order,
      drop = FALSE
    ],
    single_trials = is_binomial(family) && all(problem$y == 0 | problem$y == 1),
    observed = search$rows,
    pearson = sum(problem$weights[fitted] * (problem$y[fitted] - means)^2 / family$variance(means)),
    deviance = search$working$deviance,
    null_deviance = null,
    parameters = length(order) + traits_of(family)$extra,
    nobs = if (is_linear(family)) search$rows else nrow(data),
    validation = held_out[c("rows", "rounds")],
    searched = inputs$table$names,
    identifiers = inputs$identifiers,
    gaps = gap_record(inputs$table)
  )
}

# Each feature's part of the `total` fall in deviance, when they are added best first.
sequential_gains <- function(gram, coefficients, total) {
  whole <- diag(gram)
  gram <- gram - tcrossprod(gram[, 1]) / gram[1, 1]
  products <- drop(gram %*% replace(coefficients, 1, 0))
  gains <- numeric(length(coefficients))
  for (step in seq_along(gains)[-1]) {
    worth <- ifelse(diag(gram) > 1e-10 * whole, products^2 / diag(gram), 0)
    best <- which.max(worth)
    if (worth[best] == 0) {
      break
    }
    gains[best] <- worth[best]
    products <- products - gram[, best] * (products[best] / gram[best, best])
    gram <- gram - tcrossprod(gram[, best]) / gram[best, best]
  }
  gains[-1] * (max(total, 0) / max(sum(gains), 1e-300))
}
