# What an exam question gives, read and checked in a student's terms.

check_readable <- function(size, most, what, instead) {
  if (size > most) {
    stop_occam(
      "The working for {format_count(size)} {what} would be too long to read: the limit is {most}.",
      i = "Use {.fn {instead}} for data of this size."
    )
  }
}

# A matrix of numbers with names for its rows and columns. A vector is one column, or
# one row where rows are known to have several `columns`.
work_points <- function(x, instead, arg = "x", columns = NULL, most = 50) {
  if (missing(x)) {
    stop_occam("{.arg {arg}} is missing.")
  }
  if (length(columns) > 1 && is.numeric(x) && is.null(dim(x))) {
    x <- t(x)
  }
  empty <- find_empty_rows(x)
  local_row_numbers(empty)
  x <- without_empty(x, empty)
  check_readable(NROW(x), most, "rows", instead)
  check_readable(NCOL(x), 10, "columns", instead)
  data <- as_table(x, arg)
  if (any(data$sizes > 0)) {
    stop_occam(
      "{.arg {arg}} must hold numbers only: {.field {column_label(data)[data$sizes > 0]}}."
    )
  }
  check_complete(data, arg)
  points <- do.call(cbind, lapply(column_list(data), as.double))
  if (max(abs(points)) > 1e100) {
    stop_occam("{.arg {arg}} has numbers too large to square.", i = "Use larger units.")
  }
  dimnames(points) <- list(
    make.unique(printable(data$row_names %||% seq_len(data$rows), arg)),
    data$names %||% paste0("x", seq_len(ncol(points)))
  )
  if (is.null(columns)) points else in_columns(points, columns, arg)
}

# One column of numbers, as a plain vector. A gap is refused, since dropping it would put the
# vector out of step with its partner, the `other`, which has this many `rows`.
work_series <- function(x, instead, arg = "x", rows = NULL, other = "x") {
  check_given(x, arg, "a vector of numbers")
  points <- work_points(x, instead, arg)
  if (ncol(points) > 1 || nrow(points) < NROW(x)) {
    stop_occam("{.arg {arg}} must be one vector of numbers, with no NA.")
  }
  if (nrow(points) != rows %||% nrow(points)) {
    stop_occam("{.arg {arg}} has {nrow(points)} number{?s}, and {.arg {other}} has {rows}.")
  }
  as.vector(points)
}

# By name where the names are the same, and otherwise in the order given.
in_columns <- function(points, columns, arg) {
  if (ncol(points) != length(columns)) {
    stop_occam(
      "{.arg {arg}} needs {length(columns)} number{?s} in each row, and has {ncol(points)}."
    )
  }
  if (setequal(colnames(points), columns)) {
    points <- points[, columns, drop = FALSE]
  }
  `colnames<-`(points, columns)
}

# `x` as a full matrix if it is distances, and otherwise NULL. One triangle is enough.
typed_distances <- function(x) {
  typed <- is.matrix(x) || inherits(x, "dist") || identical(rownames(x), colnames(x))
  d <- as.matrix(x)
  if (!is.numeric(d) || nrow(d) != ncol(d) || !all(diag(d) %in% c(0, NA))) {
    return(NULL)
  }
  diag(d) <- 0
  d[is.na(d)] <- t(d)[is.na(d)]
  if (typed && nrow(d) > 2) {
    if (all(d[upper.tri(d)] %in% 0) || all(d[lower.tri(d)] %in% 0)) {
      d <- d + t(d)
    }
    check_symmetric(d, "x", "Correct that distance. If the rows are points, use a data frame.")
  }
  if (nrow(d) > 1 && isSymmetric(unname(d))) d
}

# The `distances` between rows, and the `points` if those were given.
work_space <- function(x, instead, most = 50) {
  check_given(x, "x", "points, or the distances between them")
  check_readable(attr(x, "Size") %||% NROW(x), most, "rows", instead)
  d <- if (inherits(x, "dist") || length(dim(x)) == 2) typed_distances(x)
  if (is.null(d)) {
    points <- work_points(x, instead)
    return(list(points = points, distances = work_distances(points, points)))
  }
  if (!all(is.finite(d) & d >= 0)) {
    stop_occam("Every distance in {.arg x} must be a number that is not negative.")
  }
  names <- make.unique(as.character(rownames(d) %||% colnames(d) %||% seq_len(nrow(d))))
  list(distances = name_matrix(d, names, names))
}

work_distances <- function(a, b, metric = "euclidean") {
  name_matrix(distance_matrix(unname(a), unname(b), metric), rownames(a), rownames(b))
}

# `codes` index the `values`, which keep the type that the user gave.
work_labels <- function(labels, rows, arg = "labels") {
  if (missing(labels) || !is_plain_vector(labels) || anyNA(labels)) {
    stop_occam("{.arg {arg}} must be a vector with a label for each row, and no NA.")
  }
  if (length(labels) != rows) {
    stop_occam("{.arg {arg}} has {length(labels)} label{?s}, but there are {rows} rows.")
  }
  values <- labels[!duplicated(value_groups(labels, arg))]
  values <- unname(values[sorting_order(values)])
  list(codes = match(labels, values), values = values, names = printable(values, arg))
}

# A working prints its labels within sentences.
printable <- function(labels, arg) {
  labels <- as.character(labels)
  if (!all(utf8::utf8_valid(labels), na.rm = TRUE)) {
    stop_encoding(say("`{arg}`"))
  }
  labels
}

work_covariance <- function(covariance, instead, size = NROW(covariance), invertible = FALSE) {
  covariance <- work_points(covariance, instead, "covariance")
  if (any(dim(covariance) != size)) {
    stop_occam("{.arg covariance} must have {size} row{?s}, and as many columns.")
  }
  check_symmetric(covariance, "covariance")
  values <- eigen(covariance, symmetric = TRUE, only.values = TRUE)$values
  if (values[size] <= values[1] * if (invertible) 1e-12 else -1e-9) {
    stop_occam(
      "{.arg covariance} gives some direction a variance of {shown_number(values[size])}.",
      i = "Variances are positive, and a covariance is less than the product of the two deviations."
    )
  }
  covariance
}

named_rows <- function(rows, names, arg) {
  found <- if (!missing(rows) && is.atomic(rows)) {
    match(rows, if (is.numeric(rows)) seq_along(names) else names)
  }
  if (length(found) == 0 || anyNA(found) || anyDuplicated(found)) {
    stop_occam("{.arg {arg}} must give different rows, by name or by number up to {length(names)}.")
  }
  found
}
