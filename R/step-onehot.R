#' Steps on levels
#'
#' These read any column as levels, an integer postcode too. If the training rows had missing
#' values, the first two give them the level `"(missing)"`.
#'
#' * `feat_onehot()` makes an indicator `<col>_<level>` for each level.
#' * `feat_combine()` makes one factor from several columns. A new combination is a new level,
#'   which a later [feat_lump()] or [feat_target()] can take.
#' * `feat_lookup()` replaces key columns by the other columns of a table, such as numbers that
#'   describe each postcode, or a [group_summary()]. A summary of the outcome would leak it: use
#'   [feat_target()]. A [group_summary()] of it over just the training rows is recognised and
#'   refused. One over other rows too cannot be.
#'
#' @inheritParams feat_impute
#' @param drop_base `TRUE` leaves out the indicator of the level with the most exposure.
#' @param name A string: the new column's name. By default the old ones, joined by `_`.
#' @param table A data frame with the key columns, and at most one row for each key.
#' @param fill A number for keys that the table lacks, such as 0 for counts. By default they give
#'   `NA` and a warning.
#' @return The plan, with the step added.
#' @concept binarization (binarisation)
#' @concept dummy variables
#' @concept one-hot encoding
#' @concept interaction
#' @examples
#' regions <- data.frame(region = c("city", "suburb", "country"), density = c(5200, 900, 40))
#' feat_plan(~ region + fuel + cover) |>
#'   feat_lookup(region, regions) |>
#'   feat_combine(c(fuel, cover), name = "product") |>
#'   feat_onehot(product, drop_base = TRUE) |>
#'   fit_features(policies)
#' @order 1
#' @include feat-kind.R feat-database.R feat-figures.R
#' @export
feat_onehot <- function(plan, cols, drop_base = FALSE, ...) {
  check_dots(...)
  add_step(plan, "onehot", rlang::enquo(cols), drop_base = check_flag(drop_base, "drop_base"))
}

define_column_kind(
  "onehot",
  feat_onehot,
  figure = input_figures,
  learn = function(values, name, step, context) {
    text <- read_labels(values, name)
    if (is.character(values) || is.factor(values)) {
      # Digits as text are categories here, as they are in a factor.
      check_not_numbers(replace(text$labels, !occurring(text), NA), text$codes, name, TRUE, values)
    }
    found <- step_levels(values, name, text)
    check_expandable(code_table(found$codes, length(found$levels), name))
    check_memory(
      context$rows * length(found$levels) / 2,
      "These indicators",
      "Lump the rare levels first."
    )
    base <- if (step$drop_base) {
      which.max(group_sums(found$codes, length(found$levels), context$mass))
    } else {
      0L
    }
    list(levels = found$levels, missing = found$missing, base = base)
  },
  apply = function(values, name, state, all) {
    codes <- step_codes(values, name, state)
    kept <- setdiff(seq_along(state$levels), state$base)
    stats::setNames(.Call(C_indicators, codes, kept, job()), paste0("_", state$levels)[kept])
  },
  words = function(state) {
    count <- length(state$levels) - (state$base > 0)
    say(
      if (state$base) {
        "{count} indicator{?s}, against {state$levels[state$base]}"
      } else {
        "{count} indicator{?s}"
      }
    )
  },
  table = function(state) {
    new_frame(level = state$levels, base = seq_along(state$levels) == state$base)
  },
  sql = sql_by_level
)
