#' Clusters on their principal components
#'
#' Draws the rows on the first components of the data, as the fit scaled and
#' weighted it, coloured by cluster and with each cluster's number at its mean.
#' `biplot()` adds the loadings. Two numeric columns are drawn as they are, and one as a histogram.
#' With no data to draw, `plot()` of a k-medoids fit shows its silhouettes.
#'
#' @param x A result of [fit_kmeans()] or [fit_pam()].
#' @param data For a fit made from a `dist`, a data frame of its rows.
#' @inheritParams plot.occam_pca
#' @return A list of the data frames `scores` and `loadings`, invisibly.
#' @seealso [plot.occam_hclust()], [scree()]
#' @examples
#' fit <- fit_kmeans(iris[1:4], k = 3)
#' plot(fit)
#' biplot(fit)
#' @export
plot.occam_kmeans <- function(x, choices = 1:2, ...) {
  biplot(x, choices, arrows = 0, ...)
}

#' @rdname plot.occam_kmeans
#' @export
biplot.occam_kmeans <- function(x, choices = 1:2, arrows = 10, ...) {
  shown <- plotted_fit(x)
  state <- state_of(shown)
  view <- cluster_view(state, state$encoder$scaling, predict(shown), choices, arrows)
  view$empty <- empty_rows_of(x)
  show_view(view, say("k-means: {length(x$size)} cluster{?s}"), ...)
}

#' @rdname plot.occam_kmeans
#' @export
plot.occam_pam <- function(x, choices = 1:2, data = NULL, ...) {
  check_has_rows(x)
  if (is.null(state_of(x)$data) && is.null(data)) {
    return(plot(cluster_silhouette(x), ...))
  }
  biplot(x, choices, arrows = 0, data = data, ...)
}

#' @rdname plot.occam_kmeans
#' @export
biplot.occam_pam <- function(x, choices = 1:2, arrows = 10, data = NULL, ...) {
  clusters <- predict(plotted_fit(x))
  view <- pairwise_view(state_of(x), data, clusters, choices, arrows)
  show_view(view, say("k-medoids: {length(x$id.med)} cluster{?s}"), ...)
}

# `training` has `data` and `weights`.
cluster_view <- function(training, scaling, clusters, choices, arrows) {
  training <- list(data = fill_factors(training$data), weights = training$weights)
  data <- training$data
  scales <- learn_encoder(weighted_part(training)$data, NULL, "none")$scale
  # One or two numbers are best shown as they are.
  as_given <- if (identical(data$sizes, c(0L, 0L)) && all(scales < Inf)) {
    1:2
  } else if (length(scales) == 1 || all(scales == Inf)) {
    1
  }
  view <- if (length(as_given)) {
    data <- fill_gaps(data)
    values <- do.call(cbind, lapply(as_given, function(j) as.double(table_column(data, j))))
    own <- new_view(
      name_matrix(values, data$row_names, NULL),
      NULL,
      column_label(data, as_given),
      choices,
      0
    )
    replace(own, "equal", scaling == "none")
  } else {
    rank <- max(check_components(choices, length(feature_columns(data))))
    component_view(table_pca(training, rank_rule(rank), TRUE, scaling), choices, arrows)
  }
  view$clusters <- unname(clusters)
  view$weights <- training$weights
  view
}

# The same for a fit that has a `space`, or was made from a `dist`.
pairwise_view <- function(state, data, clusters, choices, arrows) {
  if (!is.null(data)) {
    state$data <- with_gaps_taken(as_table(without_empty(data, state$empty), "data", ranks = TRUE))
  }
  if (!identical(state$data$rows, length(clusters))) {
    stop_occam(
      "This fit needs {.arg data}: a table of its {length(clusters)} rows.",
      i = "A fit made from distances has no columns of its own to draw."
    )
  }
  check_expandable(state$data)
  as_given <- !is.null(state$space) && is.null(state$space$gower)
  scaling <- if (as_given) state$space$encoder$scaling else "numbers"
  c(cluster_view(state, scaling, clusters, choices, arrows), list(empty = state$empty))
}
