#' Steps that derive one column from others
#'
#' * `feat_rate()` divides by another column, which must be positive, and stays.
#' * `feat_age()` turns dates into completed years at another date. It also reads text
#'   such as `"2024-12-31"`.
#' * `feat_change()` subtracts the value in the same entity's previous row, and gives `NA` where
#'   there is none. A new row's previous one may be among the training rows.
#' * `feat_mutate()` adds columns from expressions. The plan keeps the constants and functions that
#'   they name, and in `x - mean(x)` the training rows' mean. An expression that still depends on
#'   other rows, such as `rank(x)`, is refused.
#' * `feat_text_pair()` replaces two columns of text by [text_compare()] of them, with document
#'   frequencies from the training rows.
#'
#' @inheritParams feat_impute
#' @param per The column to divide by, such as the exposure.
#' @param at A `Date`, or a column of them.
#' @param by,order The column that identifies an entity, and the one that orders its rows.
#' @param embeddings As in [text_compare()].
#' @param ... For `feat_mutate()`, named expressions. Otherwise empty.
#' @return The plan, with the step added.
#' @examples
#' feat_plan(~ birth_date + start_date + value + power) |>
#'   feat_age(birth_date, at = start_date) |>
#'   feat_mutate(value_per_kw = value / power) |>
#'   fit_features(policies) |>
#'   fitted() |>
#'   head()
#' @order 1
#' @include feat-kind.R
#' @export
feat_rate <- function(plan, cols, per, ...) {
  check_dots(...)
  add_step(plan, "rate", rlang::enquo(cols), per = rlang::enquo(per))
}

define_column_kind(
  "rate",
  feat_rate,
  uses = function(state) state$uses,
  learn = function(values, name, step, context) {
    per <- one_column(step$per, context, "per")
    read_numbers(values, name)
    read_numbers(context$all[[per]], per)
    list(uses = per, kinds = c(kind_of_column(values), kind_of_column(context$all[[per]])))
  },
  apply = function(values, name, state, all) {
    per <- read_numbers(all[[state$uses]], state$uses, state$kinds[2])
    check_positive(per, state$uses, "a rate", "Remove those rows.")
    read_numbers(values, name, state$kinds[1]) / per
  },
  words = function(state) paste("per", state$uses),
  table = function(state) new_frame(per = state$uses),
  sql = function(query, name, state, apply) {
    x <- match_sql_numbers(query, name, state$kinds[1])
    per <- match_sql_numbers(query, state$uses, state$kinds[2])
    translate(query, ~ if (per > 0) x / per)
  }
)
