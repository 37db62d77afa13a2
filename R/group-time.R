# Summaries as of a date. A query is a group and a date, and its rows are those of the group in a
# window before that date.

# `request` has the `by`, `cols`, `pivot`, `weights`, `bins` and `time`. `summarize(rows, groups)`
# gives the summaries for one window.
summarize_as_of <- function(table, request, at, window, summarize) {
  window <- check_window(window)
  if (!is.null(request$bins) && (length(dim(at)) || any(is.finite(window)))) {
    stop_occam("{.arg bins} goes with one date as {.arg at}, and no {.arg window}.")
  }
  example <- table$first[[request$time]]
  queries <- if (length(dim(at))) {
    table_queries(at, request, example)
  } else {
    one_query(at, example, table)
  }
  in_window <- windowed_rows(table, request, queries)
  parts <- lapply(window, function(days) {
    found <- in_window(days)
    summaries <- summarize(found$rows, found$groups)
    keys <- seq_along(found$groups$keys)
    suffix <- if (is.finite(days)) sprintf("_%.15gd", days)
    list(
      keys = summaries[keys],
      own = stats::setNames(as.list(summaries[-keys]), paste0(names(summaries)[-keys], suffix)),
      places = found$places
    )
  })
  keys <- queries$shown %||% parts[[1]]$keys
  own <- do.call(c, lapply(parts, function(part) lapply(part$own, `[`, part$places %||% TRUE)))
  frame_of(c(keys, stats::setNames(own, unique_names(names(own), keys))))
}

check_window <- function(window) {
  days <- if (inherits(window, "difftime")) as.double(window, units = "days") else window %||% Inf
  if (!is.numeric(days) || length(days) == 0 || !isTRUE(all(days > 0))) {
    stop_argument(window, "window", "some numbers of days, each above 0")
  }
  unique(as.double(days))
}

# The `days` of the queries. With no `keys`, each group that has begun by then is one.
one_query <- function(at, example, table) {
  # SQLite holds dates as numbers.
  numbers <- is.numeric(example) && !inherits(table, "database_query")
  if (length(at) != 1 || !is.atomic(at) || is.na(at) || (numbers && !is.numeric(at))) {
    stop_argument(at, "at", "one time, of the kind that `time` holds, or a table of keys and dates")
  }
  list(days = days_like(at, "at", example))
}

# The same with their `keys`, the columns that are `shown` in the result, and any `lazy` table that
# they came from.
table_queries <- function(at, request, example) {
  table <- as_any_table(at, "at")
  names <- names(table$first)
  others <- setdiff(names, request$by)
  dated <- Filter(function(name) inherits(table$first[[name]], c("Date", "POSIXct")), others)
  date <- Find(
    function(found) length(found) == 1,
    list(intersect(others, request$time), others, dated)
  )
  if (is.null(date) || !all(request$by %in% names)) {
    stop_occam(
      "{.arg at} must have {.field {request$by}}, and one column of dates.",
      i = "Leave out its other columns."
    )
  }
  wanted <- c(request$by, date)
  shown <- if (is_lazy(at)) {
    stats::setNames(run_select(table, table$sql[wanted]), wanted)
  } else {
    table$first[wanted]
  }
  check_columns(.subset(shown, request$by), "at")
  if (nrow(shown) == 0 || anyNA(shown[request$by])) {
    stop_occam("{.arg at} must have some rows, and a key in each.")
  }
  list(
    keys = .subset(shown, request$by),
    days = days_like(shown[[date]], date, example),
    shown = .subset(shown, TRUE),
    lazy = if (is_lazy(at)) list(query = table, date = date)
  )
}

# Both tables' keys in one type.
common_keys <- function(own, asked) {
  Map(own, asked, names(own), f = function(a, b, name) {
    tryCatch(vctrs::vec_c(with_gaps(a), with_gaps(b)), error = function(error) {
      stop_occam("{.field {name}} is of one type in {.arg data}, and of another in {.arg at}.")
    })
  })
}

# A function from a window's length to its `rows`, as grouped_rows() gives them, their `groups`, as
# key_groups() does, and the `places` of the queries among those groups if they differ.
windowed_rows <- function(table, request, queries) {
  UseMethod("windowed_rows")
}

#' @export
windowed_rows.default <- function(table, request, queries) {
  data <- table$first
  times <- days_like(data[[request$time]], request$time, data[[request$time]])
  weights <- if (!is.null(request$weights)) {
    check_weights(row_values(request$weights, data, "weights"), nrow(data))
  }
  data <- data[unique(c(request$by, request$cols, request$pivot))]
  # Later rows must not even lend a group, a level or a cut.
  if (max(times) >= max(queries$days) && (is.null(queries$keys) || length(request$pivot))) {
    past <- which(times < max(queries$days))
    check_has_past(length(past))
    data <- vctrs::vec_slice(data, past)
    times <- times[past]
    weights <- weights[past]
  }
  keys <- binned_keys(.subset(data, request$by), request$bins, weights)
  groups <- key_groups(if (is.null(queries$keys)) keys else common_keys(keys, queries$keys))
  count <- length(groups$keys[[1]])
  asked <- if (is.null(queries$keys)) {
    seq_len(count)
  } else {
    groups$labels[nrow(data) + seq_along(queries$days)]
  }
  labels <- groups$labels[seq_len(nrow(data))]
  pivot <- key_groups(if (length(request$pivot)) .subset(data, request$pivot) else list(1L))
  width <- length(pivot$keys[[1]])
  if (width > 1) {
    check_memory(
      3 * as.double(count + length(asked)) * width,
      "This summary",
      "Use a pivot with fewer levels."
    )
    labels <- labels + count * (pivot$labels - 1L)
  }
  cells <- asked + count * rep(seq_len(width) - 1L, each = length(asked))
  line <- .Call(C_order_in_time, code_table(labels, count * width), times, job())
  position <- function(days) .Call(C_find_times, line, cells, rep_len(days, length(cells)))
  ends <- position(queries$days)
  sorted <- lapply(.subset(data, request$cols), function(values) unname(values)[line$order])
  function(days) {
    rows <- span_rows(sorted, weights[line$order], position(queries$days - days), ends)
    rows$pivot <- if (length(request$pivot)) lapply(pivot$keys, rep, each = length(asked))
    keys <- if (is.null(queries$keys)) groups$keys else list(query = seq_along(asked))
    list(rows = rows, groups = list(labels = rep(seq_along(asked), width), keys = keys))
  }
}

check_has_past <- function(rows) {
  if (rows == 0) {
    stop_occam("No row of {.arg data} comes before {.arg at}.")
  }
}

# As grouped_rows(), for spans of some `columns` that are in order of time. Only medians and levels
# need each span's rows to be listed.
span_rows <- function(columns, weights, firsts, ends) {
  listed <- function(method, names, labels, ...) {
    check_memory(
      4 * sum(as.double(ends - firsts)),
      "This summary",
      "Use shorter windows, or only n, sum, mean, sd, min and max."
    )
    rows <- sequence(ends - firsts, firsts + 1L)
    found <- rows_in_memory(lapply(columns[names], `[`, rows), weights[rows])
    found[[method]](names, rep(labels, ends - firsts), ...)
  }
  list(
    numbers = function(names, labels, count, stats) {
      all <- rep(stats, length(names))
      quick <- all != "median"
      table <- list(
        values = unname(lapply(columns[names], plain_values)),
        sizes = integer(length(names)),
        rows = length(columns[[1]])
      )
      request <- list(
        stats = all[quick],
        columns = rep(seq_along(names), each = length(stats))[quick]
      )
      spans <- list(firsts = firsts[order(labels)], ends = ends[order(labels)])
      found <- vector("list", length(all))
      found[quick] <- matrix_columns(
        .Call(C_span_summaries, table, spans, request, weights, job()),
        NULL
      )
      replace(found, !quick, if (!all(quick)) listed("numbers", names, labels, count, "median"))
    },
    levels = function(...) listed("levels", ...),
    picks = function(...) listed("picks", ...)
  )
}

#' @export
windowed_rows.database_query <- function(table, request, queries) {
  table <- with_columns(table, read_sql_days(table, request$time))
  time <- table$added
  if (nrow(run_select(table, time, paste(time, "IS NULL"), limit = 1))) {
    stop_null(request$time, "NULL")
  }
  grouped <- function(query, by) {
    grouped_rows(query, replace(request, "by", list(by)))
  }
  if (is.null(queries$keys)) {
    table <- with_filter(table, translate(table, ~ time < queries$days))
    all <- grouped(table, request$by)
    check_has_past(length(all$keys[[1]]))
    wanted <- frame_of(key_groups(all$keys)$keys)
    at <- sql_numbers(table, queries$days)
    by <- request$by
  } else {
    table <- joined_queries(table, time, request$by, queries)
    at <- table$added
    by <- c(request$by, unique_names("at", table$first))
    table$sql[by[length(by)]] <- at
    table$first[[by[length(by)]]] <- numeric(nrow(table$first))
    asked <- frame_of(stats::setNames(c(queries$keys, list(queries$days)), by))
    wanted <- vctrs::vec_unique(asked)
  }
  function(days) {
    rows <- grouped(
      if (is.finite(days)) with_filter(table, translate(table, ~ time >= at - days)) else table,
      by
    )
    both <- key_groups(common_keys(as.list(wanted), rows$keys))$labels
    labels <- match(both[-seq_len(nrow(wanted))], both[seq_len(nrow(wanted))])
    if (anyNA(labels)) {
      stop_unsteady()
    }
    places <- if (!is.null(queries$keys)) vctrs::vec_match(asked, wanted)
    list(rows = rows, groups = list(labels = labels, keys = as.list(wanted)), places = places)
  }
}

# Each row, once for each query of its group that it comes before, with that query's days added.
joined_queries <- function(table, time, by, queries) {
  names <- aliases_for(table, c(by, "days"))
  asked <- if (is.null(queries$lazy)) {
    keys <- lapply(queries$keys, function(values) {
      sql_values(table, values) %||% sql_values(table, as.double(values))
    })
    sql_rows(cbind(do.call(cbind, keys), sql_numbers(table, queries$days)), names)
  } else {
    own <- queries$lazy$query
    select_text(
      own,
      paste(c(sql_join_keys(own, by), read_sql_days(own, queries$lazy$date)), "AS", names)
    )
  }
  tests <- c(
    paste(sql_join_keys(table, by), "=", names[seq_along(by)]),
    paste(time, "<", names[length(names)])
  )
  table <- with_stage(
    table,
    sprintf(
      "SELECT * FROM %s JOIN (SELECT DISTINCT * FROM (%s) AS d) AS a ON %s",
      last_stage(table),
      asked,
      paste(tests, collapse = " AND ")
    )
  )
  table$aliases <- table$aliases + length(names)
  replace(table, "added", names[length(names)])
}

sql_join_keys <- function(query, names) {
  text <- is_categorical(vapply(names, database_kind, "", query))
  ifelse(text, sql_cast(query, query$sql[names], "text"), read_sql_numbers(query, names))
}
