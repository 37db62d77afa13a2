# Nearest neighbours in a space, listed or summed over.

# With no `queries`, each row of `data` is one.
list_neighbors <- function(space, data, queries, k, arg) {
  targets <- locate(space, data, "x")
  copies <- frequent_copies(data)
  if (!is.null(copies)) {
    targets <- table_rows(targets, which(!duplicated(copies)))
  }
  asked <- if (!is.null(queries)) locate(space, queries, arg)
  .Call(C_neighbors, targets, copies, asked, measure_of(space, data, queries %||% data), k, job())
}

check_neighbors <- function(k, available) {
  if (k > available) {
    stop_occam(
      "{.arg k} is {k}, but only {available} row{?s} can be neighbours.",
      i = "Ask for at most {available}."
    )
  }
}

# row_groups(), if a sample shows copies. Those too rare to show cost little.
frequent_copies <- function(data) {
  sample <- table_rows(data, spread_rows(data$rows, max(500, 8 * sqrt(data$rows))))
  if (distinct_rows(sample) < sample$rows) row_groups(data)
}

# Merging equal rows takes a pass over them, which pays only with this many queries.
merge_targets_from <- 16
merge_queries_from <- 1000

# For each query, sums the columns of `values` over its nearest targets: see
# count_votes() in src/neighbors/nearest.h. `k` increases.
sum_neighbors <- function(space, targets, values, queries, k, powers) {
  counts <- rep(1, targets$rows)
  copies <- if (queries$rows > merge_targets_from) frequent_copies(targets)
  if (!is.null(copies)) {
    targets <- table_rows(targets, which(!duplicated(copies)))
    counts <- as.double(tabulate(copies))
    values <- rowsum(values, copies)
  }
  repeats <- if (queries$rows > merge_queries_from) frequent_copies(queries)
  asked <- if (is.null(repeats)) queries else table_rows(queries, which(!duplicated(repeats)))
  if (!is.null(repeats)) {
    locate(space, queries)
  }
  request <- list(counts = counts, values = t(values), k = k, powers = powers)
  sums <- .Call(
    C_votes,
    locate(space, targets),
    locate(space, asked),
    measure_of(space, targets, asked),
    request,
    job()
  )
  if (is.null(repeats)) sums else sums[repeats, , drop = FALSE]
}

# Each new row's nearest target, the first among equals.
nearest_row <- function(space, data, targets) {
  on_measurable_rows(space, data, function(rows) {
    list_neighbors(space, targets, rows, 1L, "newdata")$index[, 1]
  })
}
