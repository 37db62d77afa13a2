# In the order of `statistic` in src/feature/summaries.h.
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
  source <- if (is_lazy(data)) lazy_source(data)
  data <- source$first %||% as_frame(data)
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
  rows <- if (is.null(source)) {
    grouped_rows(data, by, pivot, weights, bins)
  } else {
    lazy_grouped_rows(source, by, pivot, weights, bins)
  }
  summarize_by(rows, columns[cols], stats, chosen)
}

# What summarize_by() needs of a table.
#   rows      the length of the columns whose types are shown
#   keys      the columns to group by
#   pivot     a list of one column, or none
#   numbers   a function that gives the `stats` of each column in `names`, for each of `count`
#             cells, from the cell that `labels` gives to each row of the keys
#   levels    the same for one column, by level
grouped_rows <- function(data, by, pivot, weights, bins) {
  if (!is.null(weights)) {
    weights <- check_weights(row_values(weights, data, "weights"), nrow(data))
  }
  keys <- .subset(data, by)
  if (!is.null(bins)) {
    name <- binned_column(keys)
    values <- read_numbers(keys[[name]], name, allow_missing = TRUE)
    cuts <- bin_cuts(bins, values, weights)
    keys[[name]] <- coded_factor(
      bin_codes(values, cuts),
      bin_labels(cuts, number_kind(keys[[name]]))
    )
  }
  list(
    rows = nrow(data),
    keys = keys,
    pivot = .subset(data, pivot),
    numbers = function(names, labels, count, stats) {
      which <- rep(seq_along(names), each = length(stats))
      summarize_numbers(
        .subset(data, names),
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
  spread <- if (length(pivot)) read_levels(pivot[[1]], names(pivot), allow_missing = TRUE)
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
  frame_of(c(groups$keys, stats::setNames(summaries, names_beside(names(summaries), groups$keys))))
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
  equal_weight_cuts(values[known], weights[known], min(check_count(bins, "bins"), 1000L))
}

# Each row's group, as `labels`, and the groups' `keys`, in increasing order.
key_groups <- function(keys) {
  number <- function(values, name = "") {
    found <- if (typeof(values) %in% c("integer", "logical")) .Call(C_number_keys, values)
    if (!is.null(found)) {
      return(found)
    }
    found <- .Call(C_number_keys, value_groups(values, name))
    order <- sorting_order(values[found$examples])
    list(labels = order(order)[found$labels], examples = found$examples[order])
  }
  groups <- Reduce(x = Map(number, keys, rlang::names2(keys)), function(a, b) {
    size <- length(b$examples)
    number(
      (a$labels - 1L) *
        (if (as.double(size) * length(a$examples) < 2^31) size else as.double(size)) +
        b$labels
    )
  })
  list(
    labels = groups$labels,
    keys = lapply(keys, function(values) unname(values[groups$examples]))
  )
}

# A list with a vector for each of `stats`, which applies to the matching one of `which`.
summarize_numbers <- function(
  columns,
  labels,
  count,
  stats,
  weights,
  which = rep(1L, length(stats))
) {
  table <- list(values = unname(columns), sizes = integer(length(columns)), rows = length(labels))
  groups <- list(values = list(labels), sizes = as.integer(count), rows = length(labels))
  found <- .Call(
    C_summaries,
    table,
    groups,
    list(stats = match(stats, number_stats) - 1L, columns = which),
    weights,
    job()
  )
  if (anyNA(found)) {
    found[is.nan(found)] <- NA
  }
  matrix_columns(found, NULL)
}

summarize_columns <- function(rows, columns, labels, count, stats, chosen) {
  data <- raw_table(unname(columns), names(columns), rows$rows, NULL)
  check_kinds(data, "data")
  text <- is_categorical(data$kinds)
  for_numbers <- intersect(stats, number_stats)
  for_text <- intersect(stats, c("n", "mode", "count", "share"))
  idle <- if (length(for_text)) integer() else which(text)
  if (chosen && length(idle)) {
    read_numbers(columns[[idle[1]]], names(columns)[idle[1]])
  }
  numbers <- if (length(for_numbers) && !all(text)) {
    rows$numbers(names(columns)[!text], labels, count, for_numbers)
  }
  summaries <- lapply(seq_along(columns), function(j) {
    values <- columns[[j]]
    # Counts and shares go to numbers only when there is no other column for them.
    by_level <- if (text[j] || !any(text)) for_text else intersect(stats, "mode")
    by_level <- setdiff(by_level, if (!text[j]) "n")
    own <- if (length(by_level)) rows$levels(names(columns)[j], labels, count, by_level) else list()
    if (!text[j]) {
      found <- stats::setNames(
        numbers[(sum(!text[seq_len(j)]) - 1) * length(for_numbers) + seq_along(for_numbers)],
        for_numbers
      )
      for (stat in intersect(for_numbers, c("mean", "min", "max", "median"))) {
        if (data$kinds[j] %in% c("date", "date-time")) {
          found[[stat]] <- vctrs::vec_restore(found[[stat]], values)
        }
      }
      if ("n" %in% for_numbers) {
        found$n <- as_row_counts(found$n)
      }
      own <- c(found, own)
    }
    own <- own[order(match(sub("_.*", "", names(own)), stats))]
    stats::setNames(own, paste(names(columns)[j], names(own), sep = "_")[seq_along(own)])
  })
  if (sum(lengths(summaries)) == 0) {
    stop_occam("None of {.val {stats}} suits any of the columns.")
  }
  do.call(c, summaries)
}

# Each value may stand for several `copies`, whose weights it then sums.
summarize_levels <- function(values, name, labels, count, stats, weights, copies = NULL) {
  found <- read_levels(values, name, allow_missing = TRUE)
  known <- which(!is.na(found$codes))
  size <- length(found$levels)
  out <- list()
  if ("n" %in% stats) {
    out$n <- as_row_counts(cluster_sums(labels[known], count, copies[known]))
  }
  if ("mode" %in% stats) {
    best <- rep(NA_integer_, count)
    if (length(known)) {
      cells <- key_groups(list(labels[known], found$codes[known]))
      order <- order(
        cells$keys[[1]],
        -cluster_sums(cells$labels, length(cells$keys[[1]]), weights[known])
      )
      order <- order[!duplicated(cells$keys[[1]][order])]
      best[cells$keys[[1]][order]] <- cells$keys[[2]][order]
    }
    out$mode <- unname(values[match(best, found$codes, incomparables = NA)])
  }
  for (stat in intersect(stats, c("count", "share"))) {
    check_expandable(new_table(
      list(found$codes),
      name,
      "factor",
      list(found$levels),
      length(values),
      NULL
    ))
    check_memory(
      2 * as.double(count) * size,
      "These counts of levels",
      "Lump the rare levels first."
    )
    table <- matrix(
      cluster_sums(
        labels[known] + count * (found$codes[known] - 1L),
        count * size,
        if (stat == "share") weights[known] else copies[known]
      ),
      count
    )
    if (stat == "share") {
      table <- table / replace(rowSums(table), rowSums(table) == 0, NA)
    } else if (is.double(table)) {
      table <- matrix(as_row_counts(table), count)
    }
    out <- c(out, matrix_columns(table, paste0(stat, "_", found$levels)[seq_len(size)]))
  }
  out
}
