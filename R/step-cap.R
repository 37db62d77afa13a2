#' @rdname feat_impute
#' @include feat-kind.R
#' @export
feat_cap <- function(plan, cols, quantiles = c(0.01, 0.99), ...) {
  check_dots(...)
  if (
    !is.numeric(quantiles) ||
      length(quantiles) != 2 ||
      anyNA(quantiles) ||
      is.unsorted(c(0, quantiles, 1))
  ) {
    stop_argument(quantiles, "quantiles", "two increasing numbers from 0 to 1")
  }
  add_step(plan, "cap", rlang::enquo(cols), quantiles = quantiles)
}

define_number_kind(
  "cap",
  feat_cap,
  learn = function(values, step, context) {
    limits <- as.double(weighted_quantiles(values, context$mass, step$quantiles))
    rest <- if (limits[1] == limits[2]) values != limits[1] & mass_or_ones(context) > 0
    # One value has nearly all the rows, and caps at that value would erase the column.
    if (any(rest) && step$quantiles[1] < step$quantiles[2]) {
      limits <- range(limits, weighted_quantiles(values[rest], context$mass[rest], step$quantiles))
    }
    list(limits = limits)
  },
  apply = function(values, state, name) {
    pmin.int(pmax.int(values, state$limits[1]), state$limits[2])
  },
  words = function(state) {
    say("held between {format_value(state$limits[1])} and {format_value(state$limits[2])}")
  },
  table = function(state) new_frame(lower = state$limits[1], upper = state$limits[2]),
  sql = function(query, x, state) {
    ends <- state$limits
    translate(query, ~ case_when(x < ends[1] ~ ends[1], x > ends[2] ~ ends[2], TRUE ~ x))
  }
)
