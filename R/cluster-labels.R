# A clustering, or labels that stand for one, as an argument.

is_clustering <- function(x) {
  inherits(x, c("occam_kmeans", "occam_pam", "occam_hclust"))
}

# For what fits k-means again, which would pass over the map.
check_not_regions <- function(fit) {
  if (inherits(fit, "occam_regions")) {
    stop_occam(
      "This refits the clusters with no map, so it says nothing of connected regions.",
      i = "Compare {.fn fit_regions} at other {.arg k} or seeds, with {.fn cluster_agreement}."
    )
  }
}

clusters_of <- function(fit, k = NULL, h = NULL) {
  if (inherits(fit, "occam_hclust")) {
    return(predict(fit, k = k, h = h))
  }
  if (!is.null(k) || !is.null(h)) {
    stop_occam("{.arg k} and {.arg h} apply only to a tree.")
  }
  predict(fit)
}

# As a factor with no unused level, for the `rows` that are not `empty`.
as_labels <- function(labels, arg, rows = NULL, k = NULL, h = NULL, empty = NULL) {
  check_given(labels, arg, "a cluster for each row")
  if (is_clustering(labels) || !is.null(k %||% h)) {
    labels <- clusters_of(labels, k, h)
  }
  if (inherits(labels, c("kmeans", "partition"))) {
    labels <- labels[["clustering"]] %||% labels[["cluster"]]
  }
  if (!is_plain_vector(labels) || length(labels) == 0 || NCOL(labels) > 1) {
    stop_argument(labels, arg, "a vector with a cluster for each row, or a fit")
  }
  labels <- without_empty(labels, empty)
  local_row_numbers(empty)
  if (!is.null(rows) && length(labels) != rows) {
    stop_occam(
      "{.arg {arg}} has {length(labels)} label{?s} for {rows} row{?s}.",
      i = "Give one for each row."
    )
  }
  labels <- plain_column(labels, arg, arg)
  if (anyNA(labels)) {
    stop_occam(
      "{.arg {arg}} is NA in row {given_row(which(is.na(labels))[1])}.",
      i = "Give every row a cluster."
    )
  }
  found <- distinct_labels(labels, arg)
  if (is.character(labels)) {
    clean_labels(found$labels, arg)
  }
  used <- occurring(found)
  distinct <- factor(labels[match(which(used), found$codes)])
  codes <- replace(integer(length(used)), used, as.integer(distinct))
  coded_factor(codes[found$codes], levels(distinct), names(labels))
}

euclidean_space <- function(encoder) {
  list(metric = check_metric("euclidean"), encoder = encoder)
}

# The distances that a fit was made on. `instead` is what to call for a `dist`.
pairwise_of <- function(fit, instead) {
  check_has_rows(fit)
  state <- state_of(fit)
  if (is.null(state$data)) {
    stop_occam(
      "This fit was made from distances, and did not keep them.",
      i = "Use {.code {instead}}."
    )
  }
  table_pairwise(state, state$space %||% euclidean_space(state$encoder))
}
