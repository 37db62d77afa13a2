# Small helpers on vectors and matrices.

# The sum of `values` in each cluster, or without them its count of rows. NA is in none.
group_sums <- function(labels, k, values = NULL) {
  if (is.null(values)) {
    return(tabulate(labels, k))
  }
  .Call(C_group_sums, if (is.double(labels)) as.integer(labels) else labels, k, as.double(values))
}

# sum() adds in extended precision, which on a long vector is ten times as slow.
total_of <- function(values) {
  .Call(C_total, as.double(values), job())
}

# The sums of each column of `values` by level.
level_sums <- function(codes, count, values) {
  columns <- if (NCOL(values) == 1) list(values) else matrix_columns(values)
  matrix(vapply(columns, group_sums, numeric(count), labels = codes, k = count), count)
}

first_rows <- function(labels, k) {
  match(seq_len(k), labels)
}

ratio_or_na <- function(above, below) {
  replace(above / below, below <= 0, NA)
}

# Up to `most` evenly spaced positions from 1 to `count`.
even_positions <- function(count, most) {
  unique(round(seq(1, count, length.out = min(count, most))))
}

# The row numbers, in runs of at most `size`.
row_blocks <- function(rows, size) {
  size <- max(1, floor(size))
  lapply(seq_len(ceiling(rows / size)), function(block) {
    seq((block - 1) * size + 1, min(block * size, rows))
  })
}

name_matrix <- function(x, rows, columns) {
  if (!is.null(rows) || !is.null(columns)) {
    dimnames(x) <- list(rows, columns)
  }
  x
}

matrix_columns <- function(x, names = colnames(x)) {
  stats::setNames(lapply(seq_len(ncol(x)), function(j) unname(x[, j])), names)
}

coded_factor <- function(codes, levels, names = NULL, ordered = FALSE) {
  class <- c(if (ordered) "ordered", "factor")
  `attributes<-`(as.integer(codes), list(names = names, levels = levels, class = class))
}

# `recoding[codes]`, without a copy where that changes nothing.
recode <- function(codes, recoding) {
  if (identical(recoding, seq_along(recoding))) codes else recoding[codes]
}

# The same in every locale. A radix sort refuses text of unmarked encoding, as read.csv() gives it.
sorting_order <- function(values) {
  order(if (is.character(values)) enc2utf8(values) else values, method = "radix")
}

# A column for each class, with a row's weight in its own.
class_indicators <- function(y, weights = 1) {
  indicators <- matrix(0, length(y), nlevels(y))
  indicators[seq_along(y) + length(y) * (unclass(y) - 1)] <- weights
  indicators
}

axis_signs <- function(points) {
  apply(points, 2, function(axis) {
    if (axis[abs(axis) >= (1 - 1e-6) * max(abs(axis))][1] < 0) -1 else 1
  })
}

# What is left of a feature's variance, once it counts as none.
null_variance <- 1e-11

# The columns that earlier ones do not determine.
independent_columns <- function(gram) {
  which(diag(.Call(C_cholesky, gram, null_variance, job())) > 0)
}

as_row_counts <- function(counts) {
  if (max(counts, 0) <= .Machine$integer.max) as.integer(counts) else counts
}

row_labels <- function(loadings) {
  rownames(loadings) %||% paste0("V", seq_len(nrow(loadings)))
}
