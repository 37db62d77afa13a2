#' @rdname feat_rate
#' @include feat-kind.R
#' @export
feat_age <- function(plan, cols, at, ...) {
  check_dots(...)
  add_step(plan, "age", rlang::enquo(cols), at = rlang::enquo(at))
}

read_dates <- function(values, name) {
  if (inherits(values, "POSIXt")) {
    values <- as.Date(format(values, "%Y-%m-%d"))
  }
  if (is.character(values) || is.factor(values)) {
    # Only this spelling has one reading.
    found <- read_labels(values, name)
    dates <- as.Date(found$labels, "%Y-%m-%d")
    if (identical(format(dates), found$labels) && all(dates > "1000-01-01", na.rm = TRUE)) {
      values <- dates[found$codes]
    }
  }
  if (!inherits(values, "Date") && !all(is.na(values))) {
    if (is.character(values) || is.factor(values)) {
      learn_levels(values, name)
    }
    stop_occam(
      "Column {.field {name}} must hold dates.",
      i = "Convert it with {.code as.Date(x, format = )}."
    )
  }
  as.POSIXlt(.Date(read_numbers(.Date(as.double(values)), name)))
}

define_column_kind(
  "age",
  feat_age,
  uses = function(state) state$uses,
  learn = function(values, name, step, context) {
    read_dates(values, name)
    if (rlang::quo_is_missing(step$at)) {
      stop_occam("{.arg at} is missing: give a date, or a column of them.")
    }
    given <- rlang::quo_get_expr(step$at)
    column <- (is.name(given) || is_column_name(given)) &&
      as.character(given) %in% names(context$all)
    at <- if (column) as.character(given) else evaluate_in(given, NULL, rlang::quo_get_env(step$at))
    if (column) {
      read_dates(context$all[[at]], at)
    }
    if (!column && (!inherits(at, "Date") || length(at) != 1 || is.na(at))) {
      stop_argument(at, "at", "a Date, or a column of the plan")
    }
    if (column) list(uses = at) else list(at = at)
  },
  apply = function(values, name, state, all) {
    from <- read_dates(values, name)
    to <- read_dates(state[["at"]] %||% all[[state$uses]], state$uses %||% "at")
    to$year - from$year - (32L * to$mon + to$mday < 32L * from$mon + from$mday)
  },
  words = function(state) paste("completed years at", state$uses %||% format(state[["at"]])),
  table = function(state) new_frame(at = state$uses %||% format(state[["at"]]))
)
