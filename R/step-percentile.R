#' @rdname feat_impute
#' @include feat-kind.R
#' @export
feat_percentile <- function(plan, cols, ...) {
  check_dots(...)
  add_step(plan, "percentile", rlang::enquo(cols))
}

define_number_kind(
  "percentile",
  feat_percentile,
  learn = function(values, step, context) {
    order <- order(values)
    values <- values[order]
    last <- c(which(values[-1] != values[-length(values)]), length(values))
    passed <- if (is.null(context$mass)) last else cumsum(context$mass[order])[last]
    list(values = as.double(values[last]), below = 100 * c(0, passed) / passed[length(passed)])
  },
  apply = function(values, state, name) {
    state$below[findInterval(values, state$values, left.open = TRUE) + 1]
  },
  words = function(state) {
    say("its percentile among {length(state$values)} distinct training value{?s}")
  },
  table = function(state) {
    shown <- even_positions(length(state$values), 101)
    new_frame(value = state$values[shown], percentile = state$below[shown])
  },
  sql = function(query, x, state) {
    if (length(state$values) <= max_bins) {
      cuts <- sql_edges(state$values, is_computed(query, x))
      sql_bins(query, x, cuts, sql_numbers(query, state$below))
    }
  }
)
