#' @rdname feat_rate
#' @include feat-kind.R
#' @export
feat_age <- function(plan, cols, at, ...) {
  check_dots(...)
  add_step(plan, "age", rlang::enquo(cols), at = rlang::enquo(at))
}

define_column_kind(
  "age",
  feat_age,
  uses = function(state) state$uses,
  reads = function(step) NULL,
  meaning = "years since %s",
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
  table = function(state) new_frame(at = state$uses %||% format(state[["at"]])),
  sql = function(query, name, state, apply) {
    at <- if (is.null(state$uses)) {
      sql_numbers(query, state[["at"]])
    } else {
      read_sql_days(query, state$uses)
    }
    days <- c(read_sql_days(query, name), at)
    dates <- sql_cast(
      query,
      sprintf(query$dialect$calendar, translate(query, ~ floor(days))),
      "double"
    )
    sql_cast(query, translate(query, ~ floor((dates[2] - dates[1]) / 10000)), "double")
  }
)
