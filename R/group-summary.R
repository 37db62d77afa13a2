number_stats <- c("n", "sum", "mean", "sd", "min", "max", "median")
picked_stats <- c("first", "last", "n_distinct")

#' Summarise transactions by group
#'
#' Makes one row for each group, such as a policy from its claims. [feat_lookup()] joins the result.
#'
#' `NA` is a group of its own, and comes last. Missing values are left out of each statistic.
#'
#' @section As of a date:
#' With `at`, only rows strictly before that date count, so a feature knows nothing of the future. A
#' window of 30 has the rows from 30 days before, and its names end in `_30d`.
#'
#' With one date, the result has the groups that had a row by then. With a table, it has a row for
#' each of that table's, in the same order. A group with no row in a window has a count and a sum of
#' 0, and `NA` for the rest.
#'
#' `"first"` and `"last"` go by `time`, or without it by the order of the rows. That order also
#' settles equal times. A database has no such order, so there the values settle them.
#'
#' @param data A data frame, or a table in a database: see `vignette("databases")`.
#' @param by,cols The columns to group by and to summarise, as in [tidyselect::language]. By default
#'   `cols` is every other column that `stats` suits.
#' @param stats A character vector. For numbers: `"n"`, `"sum"`, `"mean"`, `"sd"`, `"min"`, `"max"`,
#'   `"median"` and `"mode"`. For factors and text: `"n"`, `"mode"`, and each level's
#'   `"count"` and `"share"`. For any column: `"first"`, `"last"` and `"n_distinct"`. Each column
#'   gets those that suit it. Among equally common values the mode is the lowest.
#' @param weights A numeric vector or the name of a column. They weight the mean, deviation, median,
#'   mode and shares. So the mean of `claims / exposure`, weighted by exposure, is the ratio
#'   of sums.
#' @param bins For a numeric column of `by`: a whole number of bins of equal weight, or the cuts.
#' @param pivot A column, as in `by`, over whose levels to spread the result.
#' @param time The column that says when each row happened, as in `by`: dates, times or numbers.
#' @param at One date; or a table with the columns of `by` and a column of dates, such as each
#'   policy's renewals.
#' @param window A numeric vector of lengths in days. `Inf` is all the past.
#' @param ... Must be empty.
#' @return A data frame in the order of the groups, with the columns of `by` and then
#'   `<col>_<stat>`. Levels, and then those of `pivot`, are added to the end of a name.
#' @examples
#' head(group_summary(claims, policy_id, c(amount, cause), c("n", "sum", "mode")))
#' group_summary(policies, power, claim_count, "mean", bins = 4, pivot = fuel)
#' at <- as.Date("2025-01-01")
#' head(group_summary(claims, policy_id, amount, "sum", time = date, at = at, window = c(90, Inf)))
#' @export
group_summary <- function(
  data,
  by,
  cols,
  stats = "mean",
  weights = NULL,
  bins = NULL,
  pivot = NULL,
  time = NULL,
  at = NULL,
  window = NULL,
  ...
) {
  check_dots(...)
  table <- as_any_table(data)
  empty <- if (!is_lazy(data)) find_empty_rows(table$first)
  local_row_numbers(empty)
  weights <- without_empty(weights, empty)
  data <- table$first <- without_empty(table$first, empty)
  if (nrow(data) == 0) {
    stop_occam("{.arg data} has no rows.")
  }
  columns <- .subset(data, TRUE)
  if (missing(by)) {
    stop_occam("{.arg by} is missing: choose the columns to group by.")
  }
  by <- select_columns(rlang::enquo(by), columns, "by")
  pivot <- select_columns(rlang::enquo(pivot), columns, "pivot")
  if (length(by) == 0 || length(pivot) > 1) {
    stop_occam("{.arg by} needs a column, and {.arg pivot} takes at most one.")
  }
  time <- select_columns(rlang::enquo(time), columns, "time")
  check_timing(time, at, window)
  check_columns(columns[by], "data")
  stats <- unique(vapply(
    stats,
    check_choice,
    "",
    c(number_stats, picked_stats, "mode", "count", "share"),
    "stats",
    USE.NAMES = FALSE
  ))
  reserved <- c(by, pivot, time, if (is_column_name(weights)) weights)
  chosen <- !missing(cols)
  cols <- setdiff(
    if (chosen) select_columns(rlang::enquo(cols), columns) else names(columns),
    if (!chosen) reserved
  )
  request <- list(by = by, cols = cols, pivot = pivot, weights = weights, bins = bins, time = time)
  summarize <- function(rows, groups = key_groups(rows$keys)) {
    summarize_by(rows, groups, columns[cols], stats, chosen)
  }
  if (is.null(at)) {
    summarize(grouped_rows(table, request))
  } else {
    summarize_as_of(table, request, at, window, summarize)
  }
}

check_timing <- function(time, at, window) {
  if (
    length(time) > 1 || (length(time) == 0 && !is.null(at)) || (is.null(at) && !is.null(window))
  ) {
    stop_occam("{.arg time} takes one column. {.arg at} needs it, and {.arg window} needs both.")
  }
}

# What summarize_by() needs of a table, for a `request` of the user's arguments.
#   keys      the columns to group by
#   pivot     a list of one column, or none
#   numbers   a function that gives the `stats` of each column in `names`, for each of `count`
#             cells, from the cell that `labels` gives to each row of the keys
#   levels    the same for one column, by level
#   picks     the same for one column, and one of `picked_stats`
grouped_rows <- function(table, request) {
  UseMethod("grouped_rows")
}

#' @export
grouped_rows.default <- function(table, request) {
  data <- table$first
  weights <- if (!is.null(request$weights)) {
    check_weights(row_values(request$weights, data, "weights"), nrow(data))
  }
  times <- if (length(request$time)) {
    days_like(data[[request$time]], request$time, data[[request$time]])
  }
  c(
    list(
      keys = binned_keys(.subset(data, request$by), request$bins, weights),
      pivot = .subset(data, request$pivot)
    ),
    rows_in_memory(data, weights, times)
  )
}

rows_in_memory <- function(data, weights, times = NULL) {
  list(
    numbers = function(names, labels, count, stats) {
      which <- rep(seq_along(names), each = length(stats))
      summarize_numbers(
        lapply(.subset(data, names), plain_values),
        labels,
        count,
        rep(stats, length(names)),
        weights,
        which
      )
    },
    levels = function(name, labels, count, stats) {
      summarize_levels(.subset2(data, name), name, labels, count, stats, weights)
    },
    picks = function(name, labels, count, stat) {
      pick_values(.subset2(data, name), name, labels, count, stat, times)
    }
  )
}

binned_keys <- function(keys, bins, weights) {
  if (!is.null(bins)) {
    name <- binned_column(keys)
    values <- read_numbers(keys[[name]], name)
    cuts <- bin_cuts(bins, values, weights)
    keys[[name]] <- coded_factor(
      bin_codes(values, cuts),
      bin_labels(cuts, kind_of_column(keys[[name]]))
    )
  }
  keys
}

summarize_by <- function(rows, groups, columns, stats, chosen) {
  pivot <- rows$pivot
  count <- length(groups$keys[[1]])
  labels <- groups$labels
  spread <- if (length(pivot)) read_levels(pivot[[1]], names(pivot))
  if (anyNA(spread$codes) || (length(pivot) && length(labels) == 0)) {
    spread$levels <- c(spread$levels, "NA")
    spread$codes[is.na(spread$codes)] <- length(spread$levels)
  }
  width <- max(length(spread$levels), 1L)
  if (length(pivot)) {
    labels <- labels + count * (spread$codes - 1L)
  }
  summaries <- summarize_columns(rows, columns, labels, count * width, stats, chosen)
  if (length(pivot)) {
    parts <- lapply(summaries, function(values) {
      stats::setNames(vctrs::vec_chop(values, row_blocks(count * width, count)), spread$levels)
    })
    summaries <- stats::setNames(
      do.call(c, unname(parts)),
      paste(rep(names(parts), each = width), spread$levels, sep = "_")
    )
  }
  frame_of(c(groups$keys, stats::setNames(summaries, unique_names(names(summaries), groups$keys))))
}

binned_column <- function(keys) {
  numeric <- vapply(keys, function(values) is.numeric(values) || inherits(values, "Date"), TRUE)
  if (sum(numeric) != 1) {
    stop_occam("{.arg bins} needs exactly one numeric column in {.arg by}.")
  }
  names(keys)[numeric]
}

bin_cuts <- function(bins, values, weights) {
  if (length(bins) != 1) {
    return(sort(unique(read_numbers(bins[is.finite(bins)], "bins"))))
  }
  known <- !is.na(values)
  equal_weight_cuts(values[known], weights[known], min(check_count(bins, "bins"), max_bins))
}
