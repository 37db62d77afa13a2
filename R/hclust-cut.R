#' Cut a tree, and assign rows to its clusters
#'
#' Cuts at `k` clusters or at height `h`, and numbers the clusters as
#' [stats::cutree()] does. A new row joins its nearest training row, of those that have at least
#' half of their cells.
#'
#' @param object A result of [fit_hclust()].
#' @param newdata A data frame or matrix with the training columns, or `NULL`
#'   for the training rows. For a tree made from a `dist`, a matrix of distances
#'   to the training rows.
#' @param type A string: `"cluster"`, `"center"` or `"distance"`. The last two
#'   need a tree made from data.
#' @param k A whole number of clusters.
#' @param h A number: the height of the cut, in place of `k`. It may not pass
#'   through an inversion.
#' @inheritParams predict.occam_pca
#' @param ... Must be empty.
#' @return For `"cluster"`, a factor. For `"center"`, a matrix with the mean of
#'   each row's cluster, in original units. For `"distance"`, a matrix of
#'   distances to every such mean under the tree's metric. Gower's distance
#'   takes a cluster's most common level in place of a mean.
#' @examples
#' tree <- fit_hclust(USArrests[-(1:2), ])
#' table(predict(tree, h = 4))
#' predict(tree, USArrests[1:2, ], k = 3)
#' @export
predict.occam_hclust <- function(
  object,
  newdata = NULL,
  type = c("cluster", "center", "distance"),
  k = NULL,
  h = NULL,
  missing = c("na", "observed"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, cluster_types, "type")
  state <- state_of(object)
  k <- cut_size(object, k, h)
  cut <- cut_tree(object, k)
  if (!is.null(state$space) && (!is.null(newdata) || type != "cluster")) {
    check_has_rows(object)
  }
  if (is.null(state$data)) {
    return(predict_from_distances(object, cut, k, newdata, type))
  }
  data <- if (is.null(newdata)) state$data else match_space(state$space, newdata, missing)
  if (type == "distance") {
    return(in_given_rows(distances_to_means(state, cut, k, data), object, newdata))
  }
  labels <- cut
  if (!is.null(newdata)) {
    fitted <- weighted_part(state)
    labels <- cut[fitted$rows %||% TRUE]
    sparse <- sparse_rows(fitted$data)
    if (!all(sparse)) {
      fitted$data <- table_rows(fitted$data, which(!sparse))
      labels <- labels[!sparse]
    }
    labels <- labels[nearest_row(state$space, data, fitted$data)]
  }
  answer <- cluster_answer(
    labels,
    k,
    data$row_names,
    type,
    cluster_means(state$data, cut, k, state$weights)
  )
  in_given_rows(answer, object, newdata)
}

predict_from_distances <- function(tree, cut, k, newdata, type) {
  if (type != "cluster") {
    stop_no_centers(type)
  }
  if (is.null(newdata)) {
    return(as_cluster_factor(cut, k, tree$labels))
  }
  distances <- as_new_distances(newdata, length(cut), tree$labels)
  distances[, state_of(tree)$weights == 0] <- Inf
  as_cluster_factor(cut[max.col(-distances, "first")], k, rownames(distances))
}

distances_to_means <- function(state, cut, k, data) {
  means <- cluster_means(state$data, cut, k, state$weights)
  centers <- if (is.null(state$space$gower)) {
    with_gaps_taken(read_columns(means, "x"))
  } else {
    typical_rows(means, state$data)
  }
  distances_to_centers(state$space, data, centers)
}

# Cluster means as a table like `data`, with each factor at its most common level.
typical_rows <- function(means, data) {
  features <- split(seq_len(ncol(means)), feature_columns(data))
  data$values <- unname(Map(
    function(j, size) {
      if (size == 0) means[, j] else max.col(means[, j, drop = FALSE], "first")
    },
    features,
    data$sizes
  ))
  data$rows <- nrow(means)
  data
}

cut_size <- function(tree, k, h) {
  if (is.null(k) == is.null(h)) {
    stop_occam(
      "Give one of {.arg k}, the number of clusters, and {.arg h}, a height.",
      i = "{.fn scree} shows where the tree's heights jump."
    )
  }
  rows <- length(tree$order)
  if (is.null(h)) {
    k <- check_count(k, "k")
    if (k > rows) {
      stop_occam("{.arg k} is {k}, but the tree has {rows} rows.")
    }
    return(k)
  }
  above <- tree$height > check_number(h, "h", 0, Inf)
  if (is.unsorted(above)) {
    stop_occam(
      "{.arg h} = {h} passes through an inversion, where a merge is lower than
       the one before it.",
      i = "Cut with {.arg k}, or at another height."
    )
  }
  sum(above) + 1L
}

# Numbered by first appearance. stats::cutree() takes quadratic time.
cut_tree <- function(tree, k) {
  .Call(C_cut_tree, tree$merge, k)
}

# For each merge: its leaves' first position in `order`, their count, and
# where a dendrogram draws it.
tree_layout <- function(tree) {
  .Call(C_tree_layout, tree$merge)
}

inversions <- function(tree) {
  which(diff(tree$height) < -1e-12 * tree$height[-1]) + 1L
}
