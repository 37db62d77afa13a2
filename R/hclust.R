# Trees. Equal rows are merged, tree_route() picks the algorithm in src/trees, and the merges become
# an hclust object. hclust-cut.R cuts it.

linkages <- c("single", "complete", "average", "centroid", "ward", "mcquitty", "median", "divisive")
reducible <- c("complete", "average", "mcquitty")
# Up to this many rows, a tree takes base R's very steps, and so rounds as it
# does. Larger ones start from their distinct rows.
small_tree <- 1000
# In more columns than this, the centres of clusters say little about which are nearest.
bounded_columns <- 10
# Bounds or not, every pair of rows is measured once. This many take some minutes.
bounded_rows <- function(metric) if (metric == "minkowski") 2e5 else 1e6

#' Hierarchical clustering
#'
#' Builds a tree by merging the two closest clusters until one is left, or
#' with `linkage = "divisive"` by splitting the widest until all are single rows.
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
#' | `"divisive"` | the tree of [cluster::diana()]; a height is the diameter of the cluster split |
#'
#' Centroid and median heights are true distances, the
#' `sqrt(hclust(d^2)$height)` of base R. A merge can be lower than the one
#' before it. Such inversions are kept, reported and drawn.
#'
#' A cluster is named by its lowest row, and among equal distances the pair that
#' sorts first merges first. This gives the trees of [stats::hclust()], but for
#' single linkage under ties. That has the same heights, and the same clusters at any
#' height; merges of equal height may come in another order, and so may a cut by `k`
#' that falls among them.
#'
#' With weights, the tree starts from clusters of those masses. A row of weight
#' zero joins its nearest row at height 0. An empty row is not in the tree, and
#' `predict()` gives it `NA`.
#'
#' @section Size:
#' From data, single and divisive trees take memory in proportion to the rows, and
#' so do Ward, centroid and median trees under the Euclidean metric.
#'
#' Complete, average and McQuitty trees of up to 10 numeric columns store only the distances
#' between their last few thousand clusters, and take up to a million distinct rows (200,000 under
#' Minkowski's distance). They are exact, and their time grows with the square of the rows. This
#' needs a metric other than Bray-Curtis or Minkowski with `p < 1`, and rows that are not mostly
#' equally far apart.
#'
#' Other trees, those from a `dist` or with missing cells, and Gower's distance with logical columns
#' may store every distance: `occam.max_bytes` allows 46,341 distinct rows by default.
#'
#' @inheritParams fit_pca
#' @param x A data frame, matrix or vector, or a `dist`. See [occam] for the
#'   rules.
#' @param linkage A string: one of the linkages below.
#' @param metric A string: one of the metrics of [distance_matrix()].
#' @param scale `TRUE` standardises numbers, `"all"` indicators too, and `FALSE`
#'   nothing. `"balanced"` weights levels as FAMD does. It does not apply to a `dist`, or to the
#'   Gower, Bray-Curtis, cosine and correlation distances.
#' @param p A positive number: the power of the Minkowski distance.
#' @return An [`hclust`][stats::hclust] object of class `occam_hclust`. It has
#'   methods to [cut and predict][predict.occam_hclust], [plot][plot.occam_hclust]
#'   and [tidy][tidy.occam_hclust].
#' @concept dendrogram
#' @concept hierarchical clustering
#' @concept agglomerative and divisive linkage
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
  pairwise <- as_pairwise(x, metric, p, scale, weights, !missing(metric))
  new_hclust(pairwise, linkage, match.call())
}

new_hclust <- function(pairwise, linkage, call) {
  if (pairwise$rows < 2) {
    stop_occam("A tree needs at least 2 rows, and {.arg x} has {pairwise$rows}.")
  }
  steps <- link_rows(pairwise, linkage)
  tree <- .Call(C_describe_tree, steps$low, steps$high)
  dim(tree$merge) <- c(pairwise$rows - 1L, 2L)
  # Only rounding could make the other linkages fall.
  monotone <- !linkage %in% c("centroid", "median")
  fields <- list(
    merge = tree$merge,
    height = if (monotone) cummax(steps$height) else steps$height,
    order = tree$order,
    labels = pairwise$row_names %||% moved_rows(pairwise$empty),
    method = if (linkage == "ward") "ward.D2" else linkage,
    call = call,
    dist.method = pairwise$method
  )
  tree <- new_fit(
    fields,
    c("occam_hclust", "hclust"),
    linkage = linkage,
    space = pairwise$space,
    data = pairwise$data,
    weights = pairwise$weights,
    exposure = pairwise$exposure,
    gaps = pairwise$gaps
  )
  with_empty_rows(tree, pairwise$empty)
}

# The merges, between clusters named by their lowest row.
link_rows <- function(pairwise, linkage) {
  # A divisive tree treats equal rows one by one.
  distinct <- distinct_pairwise(pairwise, pairwise$rows > small_tree && linkage != "divisive")
  if (distinct$rows == pairwise$rows) {
    return(link_distinct(pairwise, linkage))
  }
  groups <- distinct$groups
  unfitted <- which(is.na(groups))
  if (length(unfitted)) {
    groups[unfitted] <- nearest_listed(pairwise, distinct$index)$index[unfitted]
  }
  # A row of weight zero may now be its group's lowest, and so its name.
  names <- which(!duplicated(groups))
  if (is.unsorted(groups[names])) {
    distinct <- pairwise_rows(distinct, groups[names])
  }
  groups <- match(groups, groups[names])
  steps <- link_distinct(distinct, linkage)
  followers <- seq_len(pairwise$rows)[-names]
  followers <- followers[order(groups[followers])]
  list(
    low = names[c(groups[followers], steps$low)],
    high = c(followers, names[steps$high]),
    height = c(numeric(length(followers)), steps$height)
  )
}

tree_route <- function(pairwise, linkage, measure) {
  if (linkage == "divisive") {
    return("divisive")
  }
  # Only a stored distance shows whether it is missing.
  if (pairwise$rows <= small_tree || !is_plain_measure(measure)) {
    return("stored")
  }
  switch(
    linkage,
    single = "spanning",
    complete = ,
    average = ,
    mcquitty = "rounds",
    if (pairwise$space$metric$form == "euclidean") "centers" else "stored"
  )
}

link_distinct <- function(pairwise, linkage) {
  measure <- pairwise_measure(pairwise)
  route <- tree_route(pairwise, linkage, measure)
  if (route == "centers") {
    measure$centers <- TRUE
    pairwise$space$encoder <- center_roundly(pairwise$space$encoder)
  }
  rows <- pairwise$rows
  # Only a refusal needs these words, and a small tree takes little longer than they do.
  delayedAssign("task", paste("This tree of", format_count(rows), "distinct rows"))
  fix <- "Use Ward or single linkage on the data, or build it on a sample and predict() the rest."
  obstacle <- if (linkage %in% reducible) bounds_obstacle(pairwise, measure)
  bounded <- route == "rounds" && is.null(obstacle)
  linear <- rows * (4 * length(pairwise$data$sizes) + 24)
  triangle <- rows * (rows - 1) / 2
  needed <- switch(
    route,
    stored = ,
    # Bounds leave a triangle of clusters, which have up to 64 rows on average.
    rounds = if (bounded) linear + triangle / 64^2 else triangle,
    centers = rows * (length(pairwise$space$encoder$scale) + 16),
    rows * (length(pairwise$data$sizes) + 24)
  )
  check_memory(needed, task, paste(c(obstacle, fix), collapse = " "))
  room <- if (bounded) min(rows, triangle_room(linear)) else 0
  cells <- pairwise_cells(pairwise)
  steps <- .Call(C_link, cells, measure, linkage, route, pairwise$weights, room, job())
  if (is.null(steps) && bounded) {
    cause <- "Too many of its rows are about equally far apart, so every distance is stored."
    check_memory(triangle, task, paste(cause, fix))
  }
  steps %||% stop_unmeasurable()
}

# How many clusters may be stored, once `spare` numbers are set aside.
triangle_room <- function(spare) floor(sqrt(2 * (max_bytes() / 8 - spare)))

# Why src/trees/pairing.c cannot serve these rows, or NULL if it can.
bounds_obstacle <- function(pairwise, measure) {
  cause <- if (is.null(measure)) {
    "from a dist"
  } else if (measure$missing) {
    "with missing cells"
  } else if (measure$flags > 0 || any(pairwise$data$sizes > 0)) {
    "with categorical columns"
  } else if (length(pairwise$data$sizes) > bounded_columns) {
    paste("with over", bounded_columns, "columns")
  } else if (
    measure$metric == "braycurtis" || (measure$metric == "minkowski" && measure$power < 1)
  ) {
    "under this metric"
  } else if (pairwise$rows > bounded_rows(measure$metric)) {
    paste("past", format_count(bounded_rows(measure$metric)), "rows")
  }
  if (!is.null(cause)) paste0("Every distance is stored ", cause, ".")
}
