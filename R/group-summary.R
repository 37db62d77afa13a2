number_stats <- c("n", "sum", "mean", "sd", "min", "max", "median")

#' Summarise transactions by group
#'
#' Makes one row for each group, such as a policy from its claims. [feat_lookup()] joins the result.
#'
#' `NA` is a group of its own, and comes last. Missing values are left out of each statistic.
#'
#' @param data A data frame, or a table in a database: see `vignette("databases")`.
#' @param by,cols The columns to group by and to summarise, as in [tidyselect::language]. By default
#'   `cols` is every other column that `stats` suits.
#' @param stats A character vector. For numbers: `"n"`, `"sum"`, `"mean"`, `"sd"`, `"min"`, `"max"`,
#'   `"median"` and `"mode"`. For factors and text: `"n"`, `"mode"`, and each level's
#'   `"count"` and `"share"`. Each column gets those that suit it. Among equally common
#'   values the mode is the lowest.
#' @param weights A numeric vector or the name of a column. They weight the mean, deviation, median,
#'   mode and shares. So the mean of `claims / exposure`, weighted by exposure, is the ratio
#'   of sums.
#' @param bins For a numeric column of `by`: a whole number of bins of equal weight, or the cuts.
#' @param pivot A column, as in `by`, over whose levels to spread the result.
#' @param ... Must be empty.
#' @return A data frame in the order of the groups, with the columns of `by` and then
#'   `<col>_<stat>`. Levels, and then those of `pivot`, are added to the end of a name.
#' @examples
#' head(group_summary(claims, policy_id, c(amount, cause), c("n", "sum", "mode")))
#' group_summary(policies, power, claim_count, "mean", bins = 4, pivot = fuel)
#' @export
group_summary <- function(
  data,
  by,
  cols,
  stats = "mean",
  weights = NULL,
  bins = NULL,
  pivot = NULL,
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
  check_columns(columns[by], "data")
  stats <- unique(vapply(
    stats,
    check_choice,
    "",
    c(number_stats, "mode", "count", "share"),
    "stats",
    USE.NAMES = FALSE
  ))
  reserved <- c(by, pivot, if (is_column_name(weights)) weights)
  chosen <- !missing(cols)
  cols <- setdiff(
    if (chosen) select_columns(rlang::enquo(cols), columns) else names(columns),
    if (!chosen) reserved
  )
  rows <- grouped_rows(table, by, cols, pivot, weights, bins)
  summarize_by(rows, columns[cols], stats, chosen)
}

# What summarize_by() needs of a table.
#   rows      the length of the columns whose types are shown
#   keys      the columns to group by
#   pivot     a list of one column, or none
#   numbers   a function that gives the `stats` of each column in `names`, for each of `count`
#             cells, from the cell that `labels` gives to each row of the keys
#   levels    the same for one column, by level
grouped_rows <- function(table, by, cols, pivot, weights, bins) {
  UseMethod("grouped_rows")
}

#' @export
grouped_rows.default <- function(table, by, cols, pivot, weights, bins) {
  data <- table$first
  if (!is.null(weights)) {
    weights <- check_weights(row_values(weights, data, "weights"), nrow(data))
  }
  keys <- .subset(data, by)
  if (!is.null(bins)) {
    name <- binned_column(keys)
    values <- read_numbers(keys[[name]], name)
    cuts <- bin_cuts(bins, values, weights)
    keys[[name]] <- coded_factor(
      bin_codes(values, cuts),
      bin_labels(cuts, kind_of_column(keys[[name]]))
    )
  }
  list(
    rows = nrow(data),
    keys = keys,
    pivot = .subset(data, pivot),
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
    }
  )
}

summarize_by <- function(rows, columns, stats, chosen) {
  groups <- key_groups(rows$keys)
  pivot <- rows$pivot
  count <- length(groups$keys[[1]])
  labels <- groups$labels
  spread <- if (length(pivot)) read_levels(pivot[[1]], names(pivot))
  if (anyNA(spread$codes)) {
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
