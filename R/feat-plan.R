#' Plan, fit and apply features
#'
#' A plan lists steps. It holds no data, and of the workspace only the constants and functions
#' that its steps name. `fit_features()` learns each step in turn from
#' training rows. `fitted()` gives those rows' features, and `predict()` those of new rows,
#' from stored state alone: it never reads the outcome.
#'
#' Use `fitted()`, not `predict()`, for the rows that a model will be trained on. There, mean
#' encodings, neighbour features and supervised scores are out of fold, so no row's value has seen
#' its own outcome. `predict()` warns if it is given the training table of such a plan, outcome and
#' all. Supervised bins, groups and selections keep only what stands out from noise. To judge a
#' whole plan, use [cross_validate()], which fits it again in each fold.
#' Mean-encoding a column that has already seen the outcome would leak it, and is refused.
#'
#' A step replaces its input columns, and one that maps a column to a column keeps the name. The
#' outcome, the exposure and the weights pass through. So does a column that no step touches, but
#' `predict()` checks it: a new level there becomes `NA`, with a warning that names it. For gaps,
#' see "Missing values" in [occam].
#'
#' @section Steps:
#' * Numbers: [feat_impute()], [feat_scale()], [feat_log()], [feat_percentile()],
#'   [feat_cap()], [feat_bin()].
#' * Derived columns: [feat_rate()], [feat_age()], [feat_change()], [feat_mutate()],
#'   [feat_text_pair()].
#' * Levels: [feat_lump()], [feat_onehot()], [feat_combine()], [feat_lookup()].
#' * From the outcome: [feat_target()], [feat_neighbors()], [feat_territory()], [feat_discover()].
#' * From other fits: [feat_reduce()], [feat_cluster()], [feat_select()].
#'
#' @param formula A formula: the outcome, if any, and the columns to start from, such as `y
#'   ~ . - id`.
#' @param exposure The name of a column, or a numeric vector. Every step weights by it, and those
#'   that read the outcome work on the rate `sum(y) / sum(exposure)`.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param group The name of a column, or a vector, whose equal values share a fold.
#' @param weights The name of a column, or a numeric vector, of case weights. Every step weights by
#'   them, and a rate is then `sum(weights * y) / sum(weights * exposure)`.
#' @param plan A plan.
#' @param data A data frame of training rows.
#' @param object,x A result of `fit_features()`.
#' @param newdata A data frame of new rows, or `NULL` for `fitted()`. It may lack a column that
#'   leads to no feature.
#' @param step A whole number: the step to describe or draw. By default `tidy()` describes all,
#'   and `plot()` draws the last.
#' @param column A string: the step's column to draw. By default its first.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `fitted()` and `predict()` give a data frame. `tidy()` gives a tibble of what the steps
#'   learned, such as cut points, level maps and credibility weights. `plot()` draws the outcome's
#'   rate and the exposure by bin or level, or a number's distribution before and after, which
#'   past 10,000 rows is estimated from that many.
#' @examples
#' plan <- feat_plan(claim_count ~ birth_date + postcode + power, exposure = "exposure") |>
#'   feat_age(birth_date, at = as.Date("2025-01-01")) |>
#'   feat_bin(birth_date, method = "supervised") |>
#'   feat_target(postcode) |>
#'   feat_log(power)
#' features <- fit_features(plan, policies[1:1500, ])
#' features
#' head(predict(features, policies[1501:2000, ]))
#' plot(features, step = 2)
#' @order 1
#' @export
feat_plan <- function(formula, exposure = NULL, folds = 5, group = NULL, weights = NULL, ...) {
  check_dots(...)
  if (missing(formula) || !inherits(formula, "formula")) {
    stop_occam("{.arg formula} must be a formula, such as {.code y ~ .}.")
  }
  if (length(folds) == 1) {
    check_count(folds, "folds", 2)
  }
  # Only a computed outcome needs anything of its environment.
  scope <- if (length(formula) == 2 || is.name(formula[[2]])) {
    asNamespace("stats")
  } else {
    outcome <- rlang::new_quosure(formula[[2]], environment(formula))
    outcome <- portable_quosure(outcome, all.vars(formula[[3]]))
    formula[[2]] <- rlang::quo_get_expr(outcome)
    rlang::quo_get_env(outcome)
  }
  environment(formula) <- scope
  fields <- list(formula = formula, exposure = exposure, folds = folds, group = group)
  new_fit(c(fields, list(weights = weights, steps = list())), "occam_plan")
}

#' @export
formula.occam_plan <- function(x, ...) {
  check_dots(...)
  x$formula
}

is_plan <- function(x) {
  inherits(x, "occam_plan")
}
