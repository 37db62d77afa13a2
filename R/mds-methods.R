mds_title <- function(fit) {
  titles <- c(
    stress = "Stress",
    classical = "Classical",
    sammon = "Sammon",
    nonmetric = "Non-metric"
  )
  paste(titles[[state_of(fit)$method]], "scaling")
}

stress_text <- function(fit) {
  name <- if (state_of(fit)$method == "sammon") "Sammon's stress" else "Kruskal's stress-1"
  say("{name} is {format_fixed(fit$stress, 4)}")
}

describe_mds <- function(fit) {
  fit <- without_empty_rows(fit)
  state <- state_of(fit)
  values <- state$eigenvalues
  rank <- ncol(fit$points)
  used <- sum(apply(abs(fit$points), 2, max) > 1e-10 * max(abs(fit$points)))
  c(
    describe_pairwise(say("{mds_title(fit)} in {rank} dimension{?s}"), state, nrow(fit$points)),
    say(
      "{stress_text(fit)}.",
      if (used < rank) "The rows need only {used} dimension{?s}.",
      if (min(values) < -1e-9 * values[1]) {
        "There are negative eigenvalues, down to {format_share(min(values) / values[1])} of the
         largest, so no map in any number of dimensions has exactly these distances."
      }
    )
  )
}

point_rows <- function(fit) {
  labels <- rownames(fit$points) %||% seq_len(nrow(fit$points))
  frame_of(c(list(row = labels), matrix_columns(fit$points)))
}

#' @export
report_of.occam_mds <- function(x, brief) {
  if (brief) {
    rows <- utils::head(point_rows(x))
    rows$row <- shorten(rows$row)
    hidden <- nrow(x$points) - nrow(rows)
    note <- say(if (hidden) "$points has {hidden} more.")
    return(new_report(
      describe_mds(x),
      captioned(structure(screen_table(rows, brief), note = note), "The first points of the map", 1)
    ))
  }
  variance <- apply(x$points, 2, stats::var, na.rm = TRUE)
  shares <- format_share(variance_table(variance)$share)
  new_report(
    description = describe_mds(x),
    axes = captioned(
      new_frame(axis = names(variance), sd = sqrt(variance), share = shares),
      "The spread along each axis"
    )
  )
}

#' A map as tidy tables
#'
#' @param x A result of [fit_mds()].
#' @inheritParams tidy.occam_pca
#' @return A tibble. `tidy()` has each row's coordinates, `glance()` has one row, and
#'   `augment()` adds the coordinates to the data.
#' @examples
#' map <- fit_mds(USArrests)
#' head(tidy(map))
#' glance(map)
#' head(augment(map, USArrests))
#' @export
tidy.occam_mds <- function(x, ...) {
  check_dots(...)
  as_tidy(point_rows(x))
}

#' @rdname tidy.occam_mds
#' @export
glance.occam_mds <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    nobs = row_count(x, "points"),
    rank = ncol(x$points),
    method = state_of(x)$method,
    stress = x$stress
  ))
}

#' @rdname tidy.occam_mds
#' @export
augment.occam_mds <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_scores(predict(x, newdata), newdata %||% data)
}

#' Plots of a map
#'
#' `plot()` draws the map, or a Shepard plot of map distances against the given ones,
#' for the pairs of up to 100 rows. `biplot()` adds each column's correlations with
#' the axes, as arrows.
#'
#' @param x A result of [fit_mds()].
#' @param type A string: `"map"` or `"shepard"`.
#' @inheritParams plot.occam_pca
#' @return What was drawn, invisibly: for a map, a list of the data frames `scores`
#'   and `loadings`; for a Shepard plot, a data frame of `given`, `map` and `target`.
#' @examples
#' map <- fit_mds(USArrests, method = "nonmetric")
#' plot(map, color = state.region)
#' plot(map, type = "shepard")
#' biplot(map)
#' @export
plot.occam_mds <- function(x, type = c("map", "shepard"), choices = 1:2, color = NULL, ...) {
  if (check_choice(type, c("map", "shepard"), "type") == "map") {
    return(biplot(x, choices, color, arrows = 0, ...))
  }
  pairs <- state_of(x)$pairs
  figure <- new_figure(
    pairs,
    mark("blank", x = 0, y = 0),
    mark(
      "point",
      x = pairs$given,
      y = pairs$map,
      color = tint(ink$main, 0.6),
      size = if (nrow(pairs) > 300) 0.4 else 0.8,
      key = "A pair of rows"
    ),
    mark(
      "line",
      x = pairs$given,
      y = pairs$target,
      color = ink$accent,
      size = 1.3,
      key = "A perfect fit"
    ),
    title = paste("Shepard plot:", stress_text(x)),
    x = "Given distance",
    y = "Distance on the map"
  )
  show_figure(figure, ...)
}

#' @rdname plot.occam_mds
#' @export
biplot.occam_mds <- function(x, choices = 1:2, color = NULL, arrows = 10, ...) {
  empty <- empty_rows_of(x)
  x <- without_empty_rows(x)
  data <- state_of(x)$data
  correlations <- if (!is.null(data) && check_count(arrows, "arrows", 0) > 0) {
    check_expandable(data)
    rows <- spread_rows(data$rows, 10000)
    features <- feature_matrix(NULL, fill_gaps(table_rows(data, rows)))
    # A constant column has no correlation, and gets no arrow.
    found <- suppressWarnings(stats::cor(features, x$points[rows, , drop = FALSE]))
    replace(found, is.na(found), 0)
  }
  view <- new_view(x$points, correlations, colnames(x$points), choices, arrows)
  view[c("arrow_title", "empty")] <- list("Correlation", empty)
  show_view(view, mds_title(x), ..., color = color)
}
