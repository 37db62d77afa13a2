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
  check_given(x, "x", "a table")
  empty <- find_empty_rows(x)

  data <- measured_table(x, metric)
  if (!is.null(empty)) {
    data <- table_rows(data, empty$kept)
    data <- with_gaps_taken(data[names(data) != "gaps"])
  }
  check_neighbors(k, data$rows - is.null(query))
  both <- if (is.null(query)) {
    own <- with_shared_missing(list(data), metric)[[1]]
    list(x = own, space = learn_space(own, metric))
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
  if (!is.null(empty)) {
    found$index[] <- empty$kept[found$index]
  }
  new_fit(
    if (is.null(query)) lapply(found, with_empty, empty) else found,
    "occam_neighbors",
    labels = empty$names %||% data$row_names,
    metric = metric$name,
    gaps = gap_record(data, empty)
  )
}

#' @export
report_of.occam_neighbors <- function(x, brief) {
  description <- say(
    "The {ncol(x$index)} nearest neighbour{?s} of {nrow(x$index)} row{?s}, by
    {state_of(x)$metric} distance."
  )
  if (brief) {
    rows <- seq_len(min(6, nrow(x$index)))
    index <- x$index[rows, seq_len(min(5, ncol(x$index))), drop = FALSE]
    labels <- matrix(shorten(state_of(x)$labels[index] %||% index, 14), length(rows))
    nearest <- new_frame(
      row = shorten(rownames(index) %||% rows, 14),
      !!!matrix_columns(labels, seq_len(ncol(index)))
    )
    return(new_report(
      description,
      structure(
        captioned(screen_table(nearest, brief), "The nearest neighbours of the first rows", 1),
        note = "$index and $distance have them all."
      )
    ))
  }
  ranks <- even_positions(ncol(x$index), 10)
  spread <- apply(x$distance[, ranks, drop = FALSE], 2, stats::quantile, c(0, 0.5, 1), na.rm = TRUE)
  distances <- new_frame(
    neighbour = as.integer(ranks),
    least = spread[1, ],
    median = spread[2, ],
    greatest = spread[3, ]
  )
  new_report(
    description = description,
    distances = captioned(distances, "Distances to each neighbour")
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
  farthest <- sort(x$distance[, ncol(x$distance)])
  if (length(farthest) == 0) {
    stop_occam("There are no distances to draw.")
  }
  ranks <- even_positions(length(farthest), 2000)
  curve <- new_frame(share = ranks / length(farthest), distance = farthest[ranks])
  figure <- new_figure(
    curve,
    mark("blank", x = 0, y = 0),
    mark("line", x = curve$share, y = curve$distance, size = 1.3),
    title = say("Distance to neighbour {ncol(x$distance)}"),
    x = percent_axis("Rows, nearest first"),
    y = "Distance"
  )
  show_figure(figure, ...)
}
