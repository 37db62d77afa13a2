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
#' @export
feat_rate <- function(plan, cols, per, ...) {
  check_dots(...)
  add_step(plan, "rate", rlang::enquo(cols), per = rlang::enquo(per))
}

kind_rate <- each_column(
  learn = function(values, name, step, context) {
    per <- one_column(step$per, context, "per")
    read_numbers(values, name)
    read_numbers(context$all[[per]], per)
    list(uses = per, kinds = c(number_kind(values), number_kind(context$all[[per]])))
  },
  apply = function(values, name, state, all) {
    per <- read_numbers(all[[state$uses]], state$uses, state$kinds[2])
    check_positive(per, state$uses, "a rate", "Remove those rows.")
    read_numbers(values, name, state$kinds[1]) / per
  },
  words = function(state) paste("per", state$uses),
  table = function(state) new_frame(per = state$uses)
)

#' @rdname feat_rate
#' @export
feat_age <- function(plan, cols, at, ...) {
  check_dots(...)
  add_step(plan, "age", rlang::enquo(cols), at = rlang::enquo(at))
}

read_dates <- function(values, name, allow_missing) {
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
  as.POSIXlt(.Date(read_numbers(.Date(as.double(values)), name, allow_missing = allow_missing)))
}

kind_age <- each_column(
  learn = function(values, name, step, context) {
    read_dates(values, name, FALSE)
    if (rlang::quo_is_missing(step$at)) {
      stop_occam("{.arg at} is missing: give a date, or a column of them.")
    }
    given <- rlang::quo_get_expr(step$at)
    column <- (is.name(given) || is_column_name(given)) &&
      as.character(given) %in% names(context$all)
    at <- if (column) as.character(given) else evaluate_in(given, NULL, rlang::quo_get_env(step$at))
    if (column) {
      read_dates(context$all[[at]], at, FALSE)
    }
    if (!column && (!inherits(at, "Date") || length(at) != 1 || is.na(at))) {
      stop_argument(at, "at", "a Date, or a column of the plan")
    }
    if (column) list(uses = at) else list(at = at)
  },
  apply = function(values, name, state, all) {
    from <- read_dates(values, name, TRUE)
    to <- read_dates(state[["at"]] %||% all[[state$uses]], state$uses %||% "at", TRUE)
    to$year - from$year - (32L * to$mon + to$mday < 32L * from$mon + from$mday)
  },
  words = function(state) paste("completed years at", state$uses %||% format(state[["at"]])),
  table = function(state) new_frame(at = state$uses %||% format(state[["at"]]))
)

#' @rdname feat_rate
#' @export
feat_change <- function(plan, cols, by, order, ...) {
  check_dots(...)
  add_step(plan, "change", rlang::enquo(cols), by = rlang::enquo(by), order = rlang::enquo(order))
}

check_one_per_time <- function(rows, names) {
  repeated <- which(
    duplicated(vctrs::vec_group_id(rows[c("entity", "time")])) &
      !is.na(rows$entity) &
      !is.na(rows$time)
  )
  if (length(repeated)) {
    stop_occam(
      "Row {repeated[1]} has the {.field {names[1]}} and {.field {names[2]}} of an earlier one,
       so their order is not known."
    )
  }
}

kind_change <- each_column(
  learn = function(values, name, step, context) {
    uses <- c(one_column(step$by, context, "by"), one_column(step$order, context, "order"))
    entities <- read_levels(context$all[[uses[1]]], uses[1])
    history <- new_frame(
      entity = entities$levels[entities$codes],
      time = read_numbers(context$all[[uses[2]]], uses[2]),
      value = read_numbers(values, name)
    )
    list(
      uses = uses,
      history = history,
      kinds = c(number_kind(values), number_kind(context$all[[uses[2]]]))
    )
  },
  apply = function(values, name, state, all) {
    entities <- respelled_labels(all[[state$uses[1]]], state$uses[1], unique(state$history$entity))
    new <- new_frame(
      entity = entities$labels[entities$codes],
      time = read_numbers(all[[state$uses[2]]], state$uses[2], state$kinds[2]),
      value = read_numbers(values, name, state$kinds[1])
    )
    check_one_per_time(new, state$uses)
    rows <- vctrs::vec_rbind(
      new,
      vctrs::vec_slice(state$history, !vctrs::vec_in(state$history[1:2], new[1:2]))
    )
    order <- order(rows$entity, rows$time, na.last = NA, method = "radix")
    follows <- which(rows$entity[order[-1]] == rows$entity[order[-length(order)]])
    change <- rep(NA_real_, nrow(rows))
    change[order[follows + 1]] <- rows$value[order[follows + 1]] - rows$value[order[follows]]
    change[seq_len(nrow(new))]
  },
  words = function(state) {
    paste("its change since the previous", state$uses[2], "of the same", state$uses[1])
  },
  table = function(state) new_frame(by = state$uses[1], order = state$uses[2])
)
kind_change$holds_rows <- function(state) TRUE

#' @rdname feat_rate
#' @export
feat_text_pair <- function(plan, cols, embeddings = NULL, ...) {
  check_dots(...)
  add_step(plan, "text_pair", rlang::enquo(cols), embeddings = as_embeddings(embeddings))
}

kind_text_pair <- list(
  learn = function(columns, step, context) {
    if (length(columns) != 2) {
      stop_occam("{.fn feat_text_pair} needs 2 columns, and got {length(columns)}.")
    }
    slots <- term_slots(unlist(Map(as_text, columns, names(columns)), use.names = FALSE))
    list(
      columns = names(columns),
      embeddings = step$embeddings,
      frequencies = list(terms = slots$terms, found = diff(slots$p), documents = 2 * context$rows)
    )
  },
  apply = function(columns, state, all) {
    as.list(compare_texts(
      columns[[1]],
      columns[[2]],
      text_measures[c(TRUE, TRUE, TRUE, !is.null(state$embeddings))],
      state$embeddings,
      state$frequencies
    ))
  },
  words = function(state) {
    paste0(
      state$columns[1],
      " and ",
      state$columns[2],
      ": compared, with ",
      count_of(length(state$frequencies$terms), "known word"),
      "."
    )
  },
  table = function(state) {
    new_frame(term = state$frequencies$terms, documents = state$frequencies$found)
  }
)
