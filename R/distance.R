#' Distances between rows
#'
#' Measures every pair of rows in `x`, or every row of `x` against every row of
#' `y`. Numbers are taken as given: nothing is standardised.
#'
#' @section Metrics:
#' | `metric` | Distance between rows `a` and `b` |
#' |---|---|
#' | `"euclidean"` | `sqrt(sum((a - b)^2))`, with the rounding of [stats::dist()] |
#' | `"manhattan"` | `sum(abs(a - b))` |
#' | `"maximum"` | `max(abs(a - b))` |
#' | `"minkowski"` | `sum(abs(a - b)^p)^(1 / p)` |
#' | `"cosine"` | 1 less the cosine of their angle. A row of zeros is refused |
#' | `"correlation"` | `1 - cor(a, b)`. A constant row is refused |
#' | `"braycurtis"` | `sum(abs(a - b)) / sum(a + b)`, or 0 for 0 / 0. Negatives are refused |
#' | `"gower"` | the mean over columns of a difference from 0 to 1 |
#'
#' A pair is measured over the columns that both rows have. As in [stats::dist()], the Euclidean,
#' Manhattan and Minkowski sums are then scaled up to all the features. A pair with no column in
#' common is `NA` apart.
#'
#' An ordered factor counts as its ranks. Any other counts as its indicators, with one for
#' `"(missing)"`, except under Gower's distance, which
#' follows [cluster::daisy()]. There a number's difference is divided by its
#' range, an ordered factor counts as its ranks, and any other factor differs
#' by 0 or 1. A pair leaves out a column that is `NA` in either row, or logical
#' and `FALSE` in both. A logical
#' column that is all `TRUE` counts as agreement, where `daisy()` leaves it out.
#'
#' With `y`, the ranges are those of `y`, so `distance_matrix(new, old)` gives a
#' new row the same distances in any batch. If `y` is one row, they are those of `x`.
#'
#' @param x A data frame, matrix or vector. See [occam] for the rules.
#' @param y `NULL`, or more rows with the columns of `x`.
#' @param metric A string: one of the metrics below.
#' @param p A positive number: the power of the Minkowski distance.
#' @param ... Must be empty.
#' @return A `dist`, or with `y` a matrix with a row for each row of `x` and a
#'   column for each row of `y`.
#' @concept dissimilarity
#' @concept Gower
#' @concept Euclidean and Manhattan distance
#' @examples
#' distance_matrix(USArrests[1:4, ])
#' distance_matrix(iris[c(1, 51), ], iris[c(2, 101, 150), ], metric = "gower")
#' @export
distance_matrix <- function(x, y = NULL, metric = "euclidean", p = 2, ...) {
  check_dots(...)
  metric <- check_metric(metric, p)
  data <- measured_table(x, metric)
  if (!is.null(y)) {
    return(cross_distances(data, y, metric))
  }
  check_memory(
    data$rows * (data$rows - 1) / 2,
    paste("A distance matrix of", format_count(data$rows), "rows"),
    "Take a sample, or measure a few rows at a time against the rest with `y`."
  )
  data <- with_shared_missing(list(data), metric)[[1]]
  space <- learn_space(data, metric)
  measure <- measure_of(space, data)
  distances <- .Call(C_distances, locate(space, data, "x"), measure, job())

  # structure() would copy the triangle.
  attributes(distances) <- list(
    Size = data$rows,
    Labels = data$row_names,
    Diag = FALSE,
    Upper = FALSE,
    method = metric$name,
    p = if (metric$name == "minkowski") p,
    call = match.call(),
    class = "dist"
  )
  distances
}

measured_table <- function(x, metric) {
  data <- as_table(x, ranks = metric$name != "gower")
  with_gaps_taken(data, check_complete(data, "x", allow_missing = TRUE))
}

# Some `tables` with the same columns, in which what is missing from a factor is the same level. An
# empty row stays empty.
with_shared_missing <- function(tables, metric) {
  if (metric$name == "gower" || all(lengths(lapply(tables, open_gaps)) == 0)) {
    return(tables)
  }
  empty <- lapply(tables, function(data) observed_cells(data) == 0)
  gapped <- Map(tables, empty, f = function(data, empty) which(gap_counts(data) > sum(empty)))
  Map(with_missing_levels, tables, list(unique(unlist(gapped))), empty)
}

# The tables `x` and `y`, and the `space` of them both. Gower's ranges are those of the `reference`,
# so that a row's distances do not depend on what is measured with it.
joint_space <- function(data, y, metric, arg, reference = "x") {
  both <- share_levels(data, y, arg)
  both$y <- with_gaps_taken(both$y, check_complete(both$y, arg, allow_missing = TRUE))
  both <- with_shared_missing(both, metric)
  # One row has no range.
  if (both[[reference]]$rows == 1) {
    reference <- setdiff(c("x", "y"), reference)
  }
  rows <- if (metric$name == "gower" && both[[reference]]$rows > 0) {
    both[[reference]]
  } else {
    stack_tables(both$x, both$y)
  }
  c(both, list(space = learn_space(rows, metric)))
}

cross_distances <- function(data, y, metric) {
  both <- joint_space(data, y, metric, "y", reference = "y")
  check_memory(
    as.double(data$rows) * both$y$rows,
    "This matrix of distances",
    "Measure a few rows of `x` at a time."
  )
  space <- both$space
  distances <- .Call(
    C_cross_distances,
    locate(space, both$x, "x"),
    locate(space, both$y, "y"),
    measure_of(space, both$x, both$y),
    job()
  )

  name_matrix(distances, data$row_names, both$y$row_names)
}

# `data` and `y` as tables with the levels of both.
share_levels <- function(data, y, arg) {
  other <- read_columns(y, arg)
  other <- table_columns(other, match_columns(data, other, arg))
  for (j in which(data$sizes > 0 & is_categorical(other$kinds))) {
    if (all(is.na(other$values[[j]]))) {
      next
    }
    known <- data$levels[[j]]
    found <- learn_levels(other$values[[j]], column_label(data, j))$levels
    new <- match_codes(as.vector(found), column_label(data, j), known, unseen = 0L) == 0
    levels <- c(known, found[new])
    if (data$kinds[j] == "ordered") {
      ranks <- attr(found, "ranks") %||% rep(NA, length(found))
      attr(levels, "ranks") <- c(attr(known, "ranks"), ranks[new])
    }
    data$levels[[j]] <- levels
  }
  data$sizes <- lengths(data$levels)
  list(x = data, y = match_table(data, y, arg))
}

stack_tables <- function(a, b) {
  a$values <- if (is.matrix(a$values) && is.matrix(b$values)) {
    rbind(unclass(a$values), unclass(b$values))
  } else {
    Map(function(u, v) c(unclass(u), unclass(v)), column_list(a), column_list(b))
  }
  a$rows <- a$rows + b$rows
  a["row_names"] <- list(NULL)
  a
}
