# Small random data for stems, and the sums that their slips share.

# Unlike sample(), never reads a single number as a range.
pick <- function(values, size = 1, replace = FALSE) {
  values[sample.int(length(values), size, replace)]
}

# The first five letters are the choices.
point_names <- LETTERS[16:26]

# Points with small whole coordinates, of which no two share one.
draw_points <- function(rows, columns = 2, values = 0:9) {
  x <- vapply(seq_len(columns), function(column) pick(values, rows), numeric(rows))
  name_matrix(matrix(x, rows), point_names[seq_len(rows)], paste0("x", seq_len(columns)))
}

# Whole numbers whose mean is whole too, so that their deviations are easy to square.
draw_series <- function(size, values) {
  repeat {
    x <- pick(values, size)
    if (sum(x) %% size == 0) {
      return(x)
    }
  }
}

# None is over twice another, so they obey the triangle inequality.
draw_distances <- function(rows) {
  names <- point_names[seq_len(rows)]
  d <- name_matrix(matrix(0, rows, rows), names, names)
  d[lower.tri(d)] <- pick(20:40, choose(rows, 2))
  d + t(d)
}

# Two clusters, as near in size as they can be.
draw_clusters <- function(rows) {
  sample(rep_len(1:2, rows))
}

# Falling eigenvalues, to one decimal.
draw_variances <- function(size) {
  sort(pick(2:70, size), decreasing = TRUE) / 10
}

point_table <- function(x, ...) {
  matrix_table(x, "point", ...)
}

# Each row's distance from one `place`. A `power` of 1 is Manhattan's, and 2 is Euclid's.
distances_to <- function(x, place, power = 2) {
  colSums(abs(t(x) - place)^power)^(1 / power)
}

centers_of <- function(x, labels) {
  apply(x, 2, tapply, labels, mean)
}

# The label of the nearest of some `centers` to each row.
nearest_center <- function(x, centers, power = 2) {
  apply(x, 1, function(row) which.min(distances_to(centers, row, power)))
}

squares_about_mean <- function(x) {
  sum(scale(x, scale = FALSE)^2)
}

# Slips that one reason explains: each of the `values` is named by its own of the `reasons`.
slips_for <- function(values, reasons) {
  stats::setNames(as.list(values), reasons)
}
