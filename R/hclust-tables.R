describe_hclust <- function(tree) {
  state <- state_of(tree)
  inverted <- length(inversions(tree))
  c(
    describe_pairwise(say("{tree_title(tree)}: a tree"), state, length(tree$order)),
    say(
      if (state$linkage == "divisive") {
        "The divisive coefficient is {format_numbers(stats::coef(tree))}."
      },
      if (inverted) "It has {inverted} inversion{?s} (a merge lower than the one before it)."
    )
  )
}

tree_title <- function(tree) {
  linkage <- state_of(tree)$linkage
  switch(
    linkage,
    divisive = "Divisive clustering",
    mcquitty = "McQuitty linkage",
    paste(tools::toTitleCase(linkage), "linkage")
  )
}

#' @rdname tidy.occam_hclust
#' @export
coef.occam_hclust <- function(object, ...) {
  check_dots(...)
  joined <- object$height[row(object$merge)[object$merge < 0]]
  if (max(object$height) > 0) mean(1 - joined / max(object$height)) else 0
}

# The cuts into 2 to `most` clusters.
top_cuts <- function(tree, most) {
  rows <- length(tree$order)
  k <- seq(2L, min(most, rows))
  sizes <- vapply(
    k,
    function(k) {
      sizes <- format_count(sort(tabulate(cut_tree(tree, k)), decreasing = TRUE))
      shorten(paste(sizes, collapse = " "), getOption("width") - 34)
    },
    ""
  )
  heights <- c(0, tree$height)
  new_frame(
    clusters = k,
    "cut from" = heights[rows - k + 1],
    to = heights[rows - k + 2],
    "rows in each" = format(sizes)
  )
}

cut_summary <- function(tree, k, h) {
  state <- state_of(tree)
  labels <- cut_tree(tree, cut_size(tree, k, h))
  means <- if (!is.null(state$data)) cluster_means(state$data, labels, max(labels), state$weights)
  list(labels = labels, sizes = tabulate(labels), means = means)
}

#' @export
report_of.occam_hclust <- function(x, brief) {
  new_report(
    description = describe_hclust(x),
    cuts = captioned(
      top_cuts(x, if (brief) 8 else 20),
      "The heights at which each number of clusters holds"
    )
  )
}

#' @rdname tidy.occam_hclust
#' @param object A result of [fit_hclust()].
#' @export
summary.occam_hclust <- function(object, k = NULL, h = NULL, ...) {
  check_dots(...)
  if (is.null(k) && is.null(h)) {
    return(whole_report(object, brief = FALSE))
  }
  check_has_rows(object)
  cut <- cut_summary(object, k, h)
  mass <- cluster_mass(object, cut$labels, length(cut$sizes))
  clusters <- cluster_rows(cut$sizes, mass, cut$means, state_of(object)$space$encoder)
  new_report(
    description = describe_hclust(object),
    clusters = captioned(clusters, "Each cluster's size and means", 3)
  )
}

#' A tree as tables
#'
#' Without `k` or `h`, `summary()` lists the top cuts and `tidy()` the merges.
#' With one of them, both describe the clusters of that cut.
#'
#' `coef()` is the divisive, or agglomerative, coefficient: the mean over rows of
#' 1 less the height at which the row joins, as a share of the tree's height.
#'
#' @param x A result of [fit_hclust()].
#' @inheritParams predict.occam_hclust
#' @inheritParams tidy.occam_kmeans
#' @return `tidy()` gives a tibble with a row for each merge (`step`, `left` and
#'   `right` as in `x$merge`, `height`, `size`), or for each cluster (its mean in
#'   original units, `size`, `cluster`). `glance()` gives one row, and
#'   `augment()` adds `.cluster` to the data.
#' @examples
#' tree <- fit_hclust(USArrests)
#' summary(tree, k = 4)
#' tail(tidy(tree))
#' glance(tree)
#' head(augment(tree, k = 4))
#' @export
tidy.occam_hclust <- function(x, k = NULL, h = NULL, ...) {
  check_dots(...)
  if (is.null(k) && is.null(h)) {
    return(as_tidy(list(
      step = seq_along(x$height),
      left = x$merge[, 1],
      right = x$merge[, 2],
      height = x$height,
      size = tree_layout(x)$size
    )))
  }
  cut <- cut_summary(x, k, h)
  tidy_clusters(cut$means, feature_labels(state_of(x)$space$encoder), size = cut$sizes)
}

#' @rdname tidy.occam_hclust
#' @export
glance.occam_hclust <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    nobs = length(x$order),
    linkage = state_of(x)$linkage,
    metric = x$dist.method %||% NA_character_,
    max_height = max(x$height),
    inversions = length(inversions(x)),
    coefficient = stats::coef(x)
  ))
}

#' @rdname tidy.occam_hclust
#' @export
augment.occam_hclust <- function(x, data = NULL, newdata = NULL, k = NULL, h = NULL, ...) {
  check_dots(...)
  augment_clusters(x, data, newdata, k = k, h = h)
}
