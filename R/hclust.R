# In the order of `linkage` in src/cluster/tree.h.
linkages <- c("single", "complete", "average", "centroid", "ward", "mcquitty", "median")

# Up to this many rows, a tree takes base R's very steps, and so rounds as it
# does. Larger ones start from their distinct rows.
small_tree <- 1000

#' Hierarchical clustering
#'
#' Builds a tree by merging the two closest clusters until one is left.
#'
#' @section Linkages:
#' | `linkage` | Distance between two clusters |
#' |---|---|
#' | `"single"` | that of their closest rows |
#' | `"complete"` | that of their farthest rows |
#' | `"average"` | the mean over pairs of rows |
#' | `"centroid"` | the distance between their means |
#' | `"ward"` | the root of twice the rise in the sum of squares, as `"ward.D2"` |
#' | `"mcquitty"` | the mean of the distances from the two parts of a cluster |
#' | `"median"` | as `"centroid"`, with a centre halfway between its two parts |
#'
#' Centroid and median heights are true distances, the
#' `sqrt(hclust(d^2)$height)` of base R. A merge can be lower than the one
#' before it. Such inversions are kept, reported and drawn.
#'
#' A cluster is named by its lowest row, and among equal distances the pair that
#' sorts first merges first. This gives the trees of [stats::hclust()].
#'
#' With weights, the tree starts from clusters of those masses. A row of weight
#' zero joins its nearest row at height 0.
#'
#' @inheritParams fit_pca
#' @param x A data frame, matrix or vector, or a `dist`. See [occam] for the
#'   rules.
#' @param linkage A string: one of the linkages below.
#' @param metric A string: one of the metrics of [distance_matrix()].
#' @param scale `TRUE` standardises numbers, `"all"` indicators too, and `FALSE`
#'   nothing. It does not apply to a `dist`, or to the Gower, Bray-Curtis, cosine
#'   and correlation distances.
#' @param p A positive number: the power of the Minkowski distance.
#' @return An [`hclust`][stats::hclust] object of class `occam_hclust`. It has
#'   methods to [cut and predict][predict.occam_hclust], [plot][plot.occam_hclust]
#'   and [tidy][tidy.occam_hclust].
#' @examples
#' tree <- fit_hclust(USArrests, linkage = "ward")
#' tree
#' plot(tree, k = 4)
#' fit_hclust(eurodist, linkage = "average")
#' @export
fit_hclust <- function(
  x,
  linkage = "complete",
  metric = "euclidean",
  scale = TRUE,
  weights = NULL,
  p = 2,
  ...
) {
  check_dots(...)
  linkage <- check_choice(linkage, linkages, "linkage")
  source <- distance_source(x, metric, p, scale, weights, !missing(metric))
  new_hclust(source, linkage, match.call())
}

new_hclust <- function(source, linkage, call) {
  if (source$rows < 2) {
    stop_occam("A tree needs at least 2 rows, and {.arg x} has {source$rows}.")
  }
  steps <- link_rows(source, linkage)
  tree <- .Call(C_describe_tree, steps$low, steps$high)
  dim(tree$merge) <- c(source$rows - 1L, 2L)
  # Only rounding could make the other linkages fall.
  monotone <- !linkage %in% c("centroid", "median")
  fields <- list(
    merge = tree$merge,
    height = if (monotone) cummax(steps$height) else steps$height,
    order = tree$order,
    labels = source$row_names,
    method = if (linkage == "ward") "ward.D2" else linkage,
    call = call,
    dist.method = source$method
  )
  new_fit(
    fields,
    c("occam_hclust", "hclust"),
    linkage = linkage,
    space = source$space,
    data = source$data,
    weights = source$weights
  )
}

# The merges, between clusters named by their lowest row.
link_rows <- function(source, linkage) {
  if (source$rows <= small_tree && is.null(source$weights)) {
    return(link_distinct(source, linkage))
  }
  leaders <- leading_rows(source, collapse = source$rows > small_tree)
  # Groups are numbered, and named, by their lowest row.
  groups <- match(leaders, unique(leaders))
  names <- which(!duplicated(groups))
  if (length(names) == source$rows) {
    return(link_distinct(source, linkage))
  }
  distinct <- source_rows(source, leaders[names])
  distinct$weights <- as.double(cluster_sums(groups, length(names), source$weights))
  steps <- link_distinct(distinct, linkage)
  followers <- seq_len(source$rows)[-names]
  followers <- followers[order(groups[followers])]
  list(
    low = names[c(groups[followers], steps$low)],
    high = c(followers, names[steps$high]),
    height = c(numeric(length(followers)), steps$height)
  )
}

link_distinct <- function(source, linkage) {
  check_memory(
    source$rows * (source$rows - 1) / 2,
    paste("This tree of", format_count(source$rows), "distinct rows"),
    "Build it on a sample, and assign the other rows with predict()."
  )
  steps <- .Call(
    C_link,
    source_cells(source),
    source_measure(source),
    match(linkage, linkages) - 1L,
    source$weights,
    job()
  )
  steps %||% stop_unmeasurable()
}
