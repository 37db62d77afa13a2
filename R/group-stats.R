# Groups of rows, and the statistics of each.

# Each row's group, as `labels`, and the groups' `keys`, in increasing order.
key_groups <- function(keys) {
  keys <- lapply(keys, with_gaps)
  number <- function(values, name = "") {
    values <- plain_values(values)
    if (is.double(values) && anyNA(values)) {
      values[is.na(values)] <- NA # NaN too
    }
    found <- if (typeof(values) %in% c("integer", "logical")) .Call(C_number_keys, values)
    if (!is.null(found)) {
      return(found)
    }
    found <- .Call(C_number_keys, distinct_labels(unclass(values), name)$codes)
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
  found <- .Call(C_summaries, table, groups, list(stats = stats, columns = which), weights, job())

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
    table <- if (stat == "share") {
      ratio_or_na(table, rowSums(table))
    } else {
      matrix(as_row_counts(table), count)
    }
    out <- c(out, matrix_columns(table, paste0(stat, "_", found$levels)[seq_len(size)]))
  }
  out
}
