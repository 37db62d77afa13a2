# What a fit refuses in a table as a whole.

# Beyond this, even the difference of two numbers may overflow.
largest_number <- 1e300

# How many NA each column has. One with a number beyond the largest gets NA.
gap_counts <- function(data) {
  if (isS4(data$values)) {
    entries <- data$values@x
    usable <- isTRUE(max(abs(.Call(C_finite_range, entries, job()))) <= largest_number)
    count <- function(cells) tabulate(findInterval(cells - 1, data$values@p), length(data$sizes))
    huge <- count(if (!usable) which(abs(entries) > largest_number))
    return(replace(count(if (!usable) which(is.na(entries))), huge > 0, NA))
  }
  data$sizes[] <- 0L # codes are scanned as numbers
  .Call(C_gaps, data[c("values", "sizes", "rows")], job())
}

# The columns that hold NA, or a number beyond the largest.
columns_with_gaps <- function(data) {
  which(!gap_counts(data) %in% 0L)
}

# `titles` are what the message calls each column, if not by its name and `arg`, and `fix` is its
# advice on a gap. Gives the count of gaps in each column.
check_complete <- function(data, arg, allow_missing = FALSE, titles = NULL, fix = NULL) {
  counts <- gap_counts(data)
  j <- match(TRUE, is.na(counts) | (counts > 0 & !allow_missing))
  if (!is.na(j)) {
    values <- table_column(data, j)
    bad <- which(abs(values) > largest_number | (!allow_missing & is.na(values)))
    title <- titles[j] %||% say("Column {column_label(data, j)} of `{arg}`")
    value <- if (data$sizes[j]) "NA or blank" else format(values[bad[1]])
    more <- if (length(bad) > 1) say(", and in {length(bad) - 1} more") else ""
    stop_occam(
      "{title} is {value} in row {given_row(bad[1])}{more}.",
      i = if (!is.na(values[bad[1]])) {
        "That is too large to compute with. Correct it, or make it NA if it marks a missing value."
      } else if (!is.null(fix)) {
        fix
      } else if (length(bad) == data$rows) {
        "Leave the column out."
      } else {
        "Fill those values in, as {.fn feat_impute} does, or remove their rows."
      }
    )
  }
  invisible(counts)
}

stop_empty_column <- function(name) {
  stop_occam("Column {.field {name}} has no observed value.", i = "Leave it out.")
}

check_not_square <- function(data) {
  size <- data$rows
  if (size < 3 || size != length(data$sizes) || any(data$sizes > 0) || isS4(data$values)) {
    return(invisible())
  }
  cell <- function(i, j) as.double(table_column(data, j)[i])
  if (!isTRUE(all.equal(cell(size, 1), cell(1, size)))) {
    return(invisible())
  }
  square <- feature_matrix(NULL, data)
  diagonal <- diag(square)
  marked <- isTRUE(all(diagonal == 0) || all(abs(diagonal - 1) < 1e-12)) ||
    (!is.null(data$names) && identical(data$names, data$row_names))
  if (marked && isSymmetric(unname(square))) {
    stop_occam(
      "{.arg x} is a symmetric matrix, not a table of rows.",
      i = "If it holds distances, pass {.code as.dist(x)}.",
      i = "If it holds covariances or correlations, use
           {.code fit_pca(covariance = x)}."
    )
  }
}

# write.csv() saves row numbers, and read.csv() makes a column of them.
check_no_row_numbers <- function(data) {
  numbered <- data$rows > 20 &&
    isTRUE(data$names[1] %in% c("X", "...1")) &&
    !"Y" %in% data$names &&
    length(data$sizes) > 1 &&
    data$sizes[1] == 0 &&
    isTRUE(all(table_column(data, 1) == seq_len(data$rows)))
  if (numbered) {
    stop_occam(
      "Column {.field {data$names[1]}} holds the row numbers of a saved file.",
      i = "Read the file with {.code row.names = 1}, or rename the column if
           it is a feature."
    )
  }
}

# Sums of its squares would overflow or vanish.
is_beyond_squaring <- function(size) {
  size > 1e140 || (size > 0 && size < 1e-140)
}

check_magnitude <- function(ranges, data, fix = "Change its units, or standardise it.") {
  widest <- max(ranges)
  if (is_beyond_squaring(widest)) {
    stop_occam(
      "Column {.field {column_label(data, feature_columns(data)[
       which.max(ranges)])}} has a range of {format(widest, digits = 2)}, whose
       square is beyond the reach of double precision.",
      i = fix
    )
  }
}
