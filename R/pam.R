# k-medoids. pam-search.R finds them, and new_pam() describes their clusters.

#' k-medoids clustering
#'
#' Chooses the `k` rows, the medoids, with the least weighted sum of distances
#' from each row to its nearest one. Any metric will do, and `"gower"` suits mixed
#' types.
#'
#' The search starts as [cluster::pam()] does, with a greedy choice and then the
#' best swap until none helps. It then goes on, shaking the medoids and
#' descending again, for longer on small problems. It draws no random numbers.
#'
#' A row with gaps is near others by chance. So a medoid has at least half of its cells, where such
#' rows exist. In a cluster of 30 rows or more, it has nine tenths as many as the fuller rows there.
#'
#' When the distances between distinct rows would not fit in `occam.max_bytes`
#' (past 46,341 rows by default), it searches samples instead, improves the best
#' medoids on all rows, assigns every row, and prints that it did. The samples are drawn by
#' weight and by distance, so they miss no heavy row and no small, far cluster. Past that many
#' rows, `silinfo`, `isolation` and each cluster's diameter and separation come
#' from a sample of 10,000.
#'
#' @inheritParams fit_hclust
#' @param k A whole number of clusters, at most the number of distinct rows.
#' @return A [`pam`][cluster::pam.object] object of class `occam_pam`, with
#'   clusters numbered by first appearance. Its `medoids` are in scaled units, and
#'   so is `data`, which is left out past five million numbers. It has methods to
#'   [predict][predict.occam_pam], [plot][plot.occam_pam] and [tidy][tidy.occam_pam].
#' @references Kaufman and Rousseeuw (1990), Finding Groups in Data. Schubert and
#'   Rousseeuw (2021), Fast and eager k-medoids clustering.
#' @concept k-medoids
#' @concept partitioning around medoids
#' @examples
#' fit_pam(iris, k = 3, metric = "gower")
#' fit_pam(eurodist, k = 4)
#' @export
fit_pam <- function(x, k, metric = "euclidean", scale = TRUE, weights = NULL, p = 2, ...) {
  check_dots(...)
  pairwise <- as_pairwise(x, metric, p, scale, weights, !missing(metric))
  fit <- solve_pam(pairwise, pam_rows(pairwise), check_count(k, "k"))
  new_pam(fit, pairwise, match.call())
}

# The rows that can be medoids.
pam_rows <- function(pairwise) {
  distinct_pairwise(pairwise, pairwise$rows > small_tree)
}

new_pam <- function(fit, pairwise, call) {
  k <- length(fit$medoids)
  rows <- seq_len(pairwise$rows)
  measured <- pairwise
  if (is.null(pairwise$dist) && pairwise$rows > max_pairwise_rows()) {
    weights <- sampled_weights(fit$labels, pairwise$weights, silhouette_sample)
    rows <- sort(union(which(weights > 0), fit$medoids))
    measured <- pairwise_sample(pairwise, list(rows = rows, weights = weights[rows]))
  }
  gaps <- cluster_gaps(measured, fit$labels[rows], k)
  diameter <- cluster_extremes(gaps$farthest, fit$labels[rows], max)
  separation <- if (k > 1) cluster_extremes(gaps$nearest, fit$labels[rows], min) else 0
  apart <- group_sums(fit$labels[rows], k, gaps$farthest >= gaps$nearest) == 0
  isolation <- ifelse(diameter < separation, 3L, 1L + apart)
  isolation[k == 1 | tabulate(fit$labels, k) == 1] <- 1L
  weighted <- fit$distances * pairwise$weights %||% 1
  fields <- list(
    medoids = medoid_field(pairwise, fit$medoids),
    id.med = fit$medoids,
    clustering = stats::setNames(fit$labels, pairwise$row_names),
    objective = c(build = fit$built, swap = fit$mean_distance),
    isolation = coded_factor(isolation, c("no", "L", "L*"), seq_len(k)),
    clusinfo = cbind(
      size = tabulate(fit$labels, k),
      max_diss = cluster_extremes(fit$distances, fit$labels, max),
      av_diss = group_sums(fit$labels, k, weighted) / group_sums(fit$labels, k, pairwise$weights),
      diameter = diameter,
      separation = separation
    ),
    silinfo = if (k > 1) silhouette_field(gaps, fit$labels[rows], measured, rows),
    diss = NULL,
    call = call
  )
  if (
    !is.null(pairwise$data) &&
      as.double(pairwise$rows) * length(pairwise$space$encoder$scale) <= 5e6
  ) {
    fields$data <- feature_matrix(pairwise$space$encoder, pairwise$data)
  }
  fit <- new_fit(
    fields,
    c("occam_pam", "pam", "partition"),
    space = pairwise$space,
    data = pairwise$data,
    weights = pairwise$weights,
    exposure = pairwise$exposure,
    sampled = fit$sampled,
    measured = rows,
    widths = gaps[c("neighbor", "width")],
    gaps = pairwise$gaps
  )
  with_empty_rows(fit, pairwise$empty, c("clustering", "data"), "id.med")
}

cluster_extremes <- function(values, labels, extreme) {
  vapply(
    split.default(values, as_cluster_factor(labels, max(labels))),
    extreme,
    0,
    USE.NAMES = FALSE
  )
}

medoid_field <- function(pairwise, medoids) {
  if (is.null(pairwise$data)) {
    return(pairwise$row_names[medoids] %||% medoids)
  }
  feature_matrix(pairwise$space$encoder, table_rows(pairwise$data, medoids))
}

silhouette_field <- function(gaps, labels, pairwise, rows) {
  widths <- cbind(cluster = labels, neighbor = gaps$neighbor, sil_width = gaps$width)
  rownames(widths) <- pairwise$row_names %||% pairwise$empty$kept[rows] %||% rows
  means <- mean_widths(gaps$width, labels, pairwise$weights)
  list(
    widths = widths[order(labels, -gaps$width), , drop = FALSE],
    clus.avg.widths = means$clusters,
    avg.width = means$overall
  )
}

#' Clusters, medoids and distances for rows
#'
#' Assigns each row to its nearest medoid, under the fit's own metric and scaling.
#'
#' @param object A result of [fit_pam()].
#' @param newdata A data frame or matrix with the training columns, or `NULL` for
#'   the training rows. For a fit made from a `dist`, a matrix of distances to the
#'   training rows.
#' @inheritParams predict.occam_kmeans
#' @return For `"cluster"`, a factor. For `"center"`, a matrix with each row's
#'   medoid in original units. For `"distance"`, a matrix of distances to every
#'   medoid.
#' @examples
#' fit <- fit_pam(USArrests[-(1:2), ], k = 3)
#' predict(fit, USArrests[1:2, ])
#' predict(fit, USArrests[1:2, ], type = "distance")
#' @export
predict.occam_pam <- function(
  object,
  newdata = NULL,
  type = c("cluster", "center", "distance"),
  missing = c("na", "observed"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, cluster_types, "type")
  in_given_rows(predict_pam(without_empty_rows(object), newdata, type, missing), object, newdata)
}

predict_pam <- function(object, newdata, type, missing) {
  state <- state_of(object)
  k <- length(object$id.med)
  if (is.null(newdata) || is.null(state$data)) {
    check_has_rows(object)
  }
  if (is.null(newdata) && type == "cluster") {
    return(as_cluster_factor(object$clustering, k, names(object$clustering)))
  }
  # A tie goes to the medoid in the lowest row, as it did in the fit.
  order <- order(object$id.med)
  if (is.null(state$data)) {
    if (is.null(newdata) || type == "center") {
      stop_no_centers(type)
    }
    distances <- as_new_distances(newdata, length(object$clustering), names(object$clustering))
    distances <- name_matrix(
      distances[, object$id.med, drop = FALSE],
      rownames(distances),
      seq_len(k)
    )
    nearest <- order[max.col(-distances[, order, drop = FALSE], "first")]
    return(
      if (type == "distance") distances else as_cluster_factor(nearest, k, rownames(distances))
    )
  }
  data <- if (is.null(newdata)) state$data else match_space(state$space, newdata, missing)
  medoids <- medoid_table(object)
  if (type == "distance") {
    return(distances_to_centers(state$space, data, medoids))
  }
  labels <- if (is.null(newdata)) {
    object$clustering
  } else {
    order[nearest_row(state$space, data, table_rows(medoids, order))]
  }
  cluster_answer(labels, k, data$row_names, type, original_medoids(object))
}

original_medoids <- function(fit) {
  if (!is.null(state_of(fit)$data)) feature_matrix(NULL, medoid_table(fit))
}

# A fit that has dropped its rows has only these.
medoid_table <- function(fit) {
  state <- state_of(fit)
  if (is.null(state$unkept)) table_rows(state$data, without_empty_rows(fit)$id.med) else state$data
}
