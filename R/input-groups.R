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
  request <- list(stats = stats, columns = which)
  matrix_columns(
    .Call(C_summaries, table, code_table(labels, count), request, weights, job()),
    NULL
  )
}
