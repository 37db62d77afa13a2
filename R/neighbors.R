#' Nearest neighbours
#'
#' Finds each row's `k` nearest rows, exactly, under any metric of
#' [distance_matrix()]. Numbers are taken as given. It picks a tree or a scan by
#' itself, and both give the distances of `distance_matrix(query, x)`. So Gower's
#' ranges are those of `x`.
#'
#' @inheritParams distance_matrix
#' @param query `NULL`, or the rows to find neighbours for, with the columns of `x`.
#'   Without it the rows of `x` are the queries, and none is its own neighbour.
#' @param k A whole number of neighbours.
#' @return A list of class `occam_neighbors`, with two matrices that have a row for
#'   each query: `index`, the neighbours' rows in `x`, and `distance`. The nearest
#'   comes first, and ties go by row number. Both are `NA` where Gower's distance
#'   leaves too few rows to compare. `tidy()` gives a row for each pair, and `plot()`
#'   shows the distances to the `k`-th neighbour, in which outliers stand out.
#' @examples
#' near <- distance_neighbors(scale(USArrests), k = 3)
#' near
#' plot(near)
#' @export
distance_neighbors <- function(x, query = NULL, k = 5, metric = "euclidean", p = 2, ...) {
  check_dots(...)
  metric <- check_metric(metric, p)
  k <- check_count(k, "k")
  data <- as_table(x)
  check_complete(data, "x", metric$name == "gower")
  check_neighbors(k, data$rows - is.null(query))
  both <- if (is.null(query)) {
    list(x = data, space = learn_space(data, metric))
  } else {
    joint_space(data, query, metric, "query")
  }
  asking <- both$y %||% data
  check_memory(
    1.5 * k * asking$rows,
    "This list of neighbours",
    "Ask for fewer, or pass a part of the rows as `query`."
  )
  found <- list_neighbors(both$space, both$x, both$y, k, "query")

  if (!is.null(asking$row_names)) {
    rownames(found$index) <- rownames(found$distance) <- asking$row_names
  }
  new_fit(found, "occam_neighbors", labels = data$row_names, metric = metric$name)
}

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

# For each query, sums the columns of `values` over its nearest targets: see
# count_votes() in src/neighbors/nearest.h. `k` increases.
sum_neighbors <- function(space, targets, values, queries, k, powers) {
  counts <- rep(1, targets$rows)
  copies <- if (queries$rows > 16) frequent_copies(targets)
  if (!is.null(copies)) {
    targets <- table_rows(targets, which(!duplicated(copies)))
    counts <- as.double(tabulate(copies))
    values <- rowsum(values, copies)
  }
  repeats <- if (queries$rows > 1000) frequent_copies(queries)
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

describe_neighbors <- function(x) {
  paste0(
    "The ",
    count_of(ncol(x$index), "nearest neighbour"),
    " of ",
    count_of(nrow(x$index), "row"),
    ", by ",
    state_of(x)$metric,
    " distance."
  )
}

#' @export
print.occam_neighbors <- function(x, ...) {
  rows <- seq_len(min(6, nrow(x$index)))
  index <- x$index[rows, seq_len(min(5, ncol(x$index))), drop = FALSE]
  labels <- matrix(shorten(state_of(x)$labels[index] %||% index, 14), length(rows))
  nearest <- c(
    list(row = shorten(rownames(index) %||% rows, 14)),
    matrix_columns(labels, seq_len(ncol(index)))
  )
  print_report(
    x,
    describe_neighbors(x),
    screen_table(frame_of(nearest))$table,
    "$index and $distance have them all."
  )
}

#' @export
summary.occam_neighbors <- function(object, ...) {
  check_dots(...)
  ranks <- even_positions(ncol(object$index), 10)
  spread <- apply(
    object$distance[, ranks, drop = FALSE],
    2,
    stats::quantile,
    c(0, 0.5, 1),
    na.rm = TRUE
  )
  new_report(
    description = describe_neighbors(object),
    distances = new_frame(
      neighbour = as.integer(ranks),
      least = spread[1, ],
      median = spread[2, ],
      greatest = spread[3, ]
    )
  )
}

#' @export
tidy.occam_neighbors <- function(x, ...) {
  check_dots(...)
  pairs <- long_matrix(x$distance, "row", "rank")
  as_tidy(list(
    row = pairs$row,
    rank = as.integer(pairs$rank),
    neighbor = as.vector(t(x$index)),
    distance = pairs$value
  ))
}

#' @export
plot.occam_neighbors <- function(x, ...) {
  settings <- plot_settings(...)
  farthest <- sort(x$distance[, ncol(x$distance)])
  if (length(farthest) == 0) {
    stop_occam("There are no distances to draw.")
  }
  ranks <- even_positions(length(farthest), 2000)
  curve <- new_frame(share = ranks / length(farthest), distance = farthest[ranks])
  open_plot(
    settings,
    xlim = 0:1,
    ylim = range(0, curve$distance),
    x_axis = percent_ticks,
    main = paste("Distance to neighbour", ncol(x$distance)),
    xlab = "Rows, nearest first",
    ylab = "Distance"
  )
  graphics::lines(curve, col = ink$main, lwd = 2)
  invisible(curve)
}
