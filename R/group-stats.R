# Groups of rows, and the statistics of each.

summarize_columns <- function(rows, columns, labels, count, stats, chosen) {
  data <- raw_table(unname(columns), names(columns), NROW(columns[1][[1]]), NULL)
  check_kinds(data, "data")
  text <- is_categorical(data$kinds)
  for_numbers <- intersect(stats, number_stats)
  for_text <- intersect(stats, c("n", "mode", "count", "share"))
  picked <- intersect(stats, picked_stats)
  idle <- if (length(c(for_text, picked))) integer() else which(text)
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
        as.list(numbers)[
          (sum(!text[seq_len(j)]) - 1) * length(for_numbers) + seq_along(for_numbers)
        ],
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
    own[picked] <- lapply(picked, function(stat) rows$picks(names(columns)[j], labels, count, stat))
    own <- own[order(match(sub("^(count|share)_.*", "\\1", names(own)), stats))]
    stats::setNames(own, paste(names(columns)[j], names(own), sep = "_")[seq_along(own)])
  })
  if (sum(lengths(summaries)) == 0) {
    stop_occam("None of {.val {stats}} suits any of the columns.")
  }
  do.call(c, summaries)
}

# Each value may stand for several `copies`, whose weights it then sums.
summarize_levels <- function(values, name, labels, count, stats, weights, copies = NULL) {
  found <- read_levels(values, name)
  known <- which(!is.na(found$codes))
  size <- length(found$levels)
  out <- list()
  if ("n" %in% stats) {
    out$n <- as_row_counts(group_sums(labels[known], count, copies[known]))
  }
  if ("mode" %in% stats) {
    best <- rep(NA_integer_, count)
    if (length(known)) {
      cells <- key_groups(list(labels[known], found$codes[known]))
      order <- order(
        cells$keys[[1]],
        -group_sums(cells$labels, length(cells$keys[[1]]), weights[known])
      )
      order <- order[!duplicated(cells$keys[[1]][order])]
      best[cells$keys[[1]][order]] <- cells$keys[[2]][order]
    }
    out$mode <- unname(values[match(best, found$codes, incomparables = NA)])
  }
  for (stat in intersect(stats, c("count", "share"))) {
    check_expandable(code_table(found$codes, size, name))
    check_memory(
      2 * as.double(count) * size,
      "These counts of levels",
      "Lump the rare levels first."
    )
    table <- matrix(
      group_sums(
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

# Each group's first or last value, by any `times`, or its count of distinct ones.
pick_values <- function(values, name, labels, count, stat, times) {
  codes <- if (is_categorical(kind_of_column(values))) {
    read_levels(values, name)$codes
  } else {
    plain_values(values)
  }
  known <- which(!is.na(codes))
  if (stat == "n_distinct") {
    pairs <- new_frame(label = labels[known], code = as.vector(codes[known]))
    return(tabulate(pairs$label[vctrs::vec_unique_loc(pairs)], count))
  }
  known <- if (is.null(times)) known else known[order(times[known], method = "radix")]
  known <- if (stat == "first") rev(known) else known
  # Of several assignments to one place, the last holds.
  unname(values[replace(rep(NA_integer_, count), labels[known], known)])
}
