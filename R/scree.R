#' Scree plots
#'
#' Shows what each further component or cluster adds, and marks the elbow, where the gains drop
#' off: the point whose fall in the logarithm of the loss is largest beside the next two. In a tree,
#' it is the largest ratio of one merge's height to the next.
#'
#' * For PCA, LSI, NMF or LDA: each component's share, and the running total. For a
#'   map: the same for the classical scaling that it starts from.
#' * For a tree: the heights of its last merges.
#' * For k-means and k-medoids: the loss, from fitting the same data again with
#'   fewer and more clusters. [choose_k()] gives more.
#'
#' @param x A result of [fit_pca()], [stats::prcomp()], [fit_lsi()], [fit_nmf()],
#'   [fit_mds()], [fit_lda()], [fit_hclust()], [fit_kmeans()] or [fit_pam()].
#' @param n A whole number: the most points to draw.
#' @inheritParams plot.occam_pca
#' @return A data frame of the curve, with a logical column `elbow`, invisibly.
#' @concept elbow
#' @concept eigenvalues
#' @examples
#' scree(fit_pca(mtcars))
#' scree(fit_hclust(USArrests, "ward"))
#' scree(fit_kmeans(USArrests, k = 4))
#' @export
scree <- function(x, ...) {
  UseMethod("scree")
}

#' @export
scree.default <- function(x, ...) {
  stop_argument(x, "x", "a fit, such as the result of fit_pca()")
}

#' @rdname scree
#' @export
scree.prcomp <- function(x, n = 30, ...) {
  show_figure(
    scree_figure(components_of(x)$spectrum, n, "Variance by component", "Share of variance"),
    ...
  )
}

#' @rdname scree
#' @export
scree.occam_lsi <- function(x, n = 30, ...) {
  show_figure(
    scree_figure(components_of(x)$spectrum, n, "Sum of squares by component", "Share of the total"),
    ...
  )
}

#' @rdname scree
#' @export
scree.occam_nmf <- scree.occam_lsi

#' @rdname scree
#' @export
scree.occam_lda <- function(x, n = 30, ...) {
  axis <- "Share of the variance between classes"
  show_figure(scree_figure(components_of(x)$spectrum, n, "Separation by discriminant", axis), ...)
}

#' @rdname scree
#' @export
scree.occam_mds <- function(x, n = 30, ...) {
  values <- state_of(x)$eigenvalues
  positive <- values[values > 1e-12 * values[1] | seq_along(values) == 1]
  # The total is net of the negative eigenvalues, of which a large map knows only the lowest.
  total <- max(state_of(x)$total - sum(values[values < 0]), sum(positive))
  axis <- "Share of the positive eigenvalues"
  show_figure(
    scree_figure(variance_table(positive, total), n, "Eigenvalues of classical scaling", axis),
    ...
  )
}

#' @export
scree.occam_choose_rank <- function(x, ...) {
  plot(x, ...)
}

#' @rdname scree
#' @export
scree.hclust <- function(x, n = 20, ...) {
  heights <- utils::head(rev(x$height), check_count(n, "n"))
  curve <- new_frame(k = seq_along(heights), height = heights)
  curve$elbow <- curve$k ==
    c(which.max(ratio_or_na(c(NA, heights[-length(heights)]), heights)), 1)[1]
  marks <- curve_marks(curve$k, heights, curve$elbow, say("Elbow: {which(curve$elbow)}"))
  show_figure(
    new_figure(
      curve,
      marks,
      title = "The last merges",
      x = whole_axis("Clusters left"),
      y = "Height of the merge"
    ),
    ...
  )
}

#' @rdname scree
#' @export
scree.occam_kmeans <- function(x, n = 10, ...) {
  check_not_regions(x)
  x <- plotted_fit(x)
  state <- state_of(x)
  problem <- kmeans_problem(state[c("data", "weights")], state$encoder$scaling)
  k <- sizes_around(length(x$size), n, problem$fitted$data)
  request <- kmeans_request(tol = 1e-5)
  request$seed <- state$seed
  # A fit in a database is refitted on a sample, whose sums are brought to the whole table's scale.
  within <- unlist(kmeans_path(problem, k, request, function(fit) {
    sum(fit$withinss) * if (fit$totss > 0) x$totss / fit$totss else 1
  }))
  curve <- new_frame(k = k, tot_withinss = replace(within, k == length(x$size), x$tot.withinss))
  show_figure(refit_figure(curve, length(x$size), "Sum of squares within clusters"), ...)
}

#' @rdname scree
#' @export
scree.occam_pam <- function(x, n = 10, ...) {
  pairwise <- pairwise_of(x, "choose_k(distances, method = \"pam\")")
  k <- sizes_around(length(x$id.med), n, weighted_part(pairwise)$data)
  means <- unlist(pam_path(pairwise, k, function(fit) fit$mean_distance))
  curve <- new_frame(
    k = k,
    mean_distance = replace(means, k == length(x$id.med), x$objective[["swap"]])
  )
  show_figure(refit_figure(curve, length(x$id.med), "Distance to the medoid"), ...)
}

# Up to `n` numbers of clusters, from 1 to beyond `own`.
sizes_around <- function(own, n, data) {
  n <- check_count(n, "n")
  k <- as.integer(round(seq(1, if (own < n) n else 1.5 * own, length.out = n)))
  sort(union(k[k <= distinct_rows(data)], own))
}

#' @export
scree.occam_choose_k <- function(x, ...) {
  plot(x, ...)
}

# `spectrum` is as variance_table() makes it.
scree_figure <- function(spectrum, n, title, axis) {
  spectrum$elbow <- spectrum_elbow(spectrum$share)
  shown <- utils::head(spectrum, check_count(n, "n"))
  elbow <- spectrum[spectrum$elbow, ]
  keys <- c("Each", say("Elbow: {elbow$component} ({format_share(elbow$cumulative, 0)} in all)"))
  new_figure(
    spectrum,
    bar_marks(
      shown$component,
      shown$share,
      color = c(ink$main, ink$accent)[1 + shown$elbow],
      key = factor(keys, keys)[1 + shown$elbow]
    ),
    joined_marks(
      x = shown$component,
      y = shown$cumulative,
      color = ink$text,
      key = "Cumulative",
      size = 0.8
    ),
    title = title,
    x = whole_axis("Component"),
    y = percent_axis(axis),
    note = part_note(nrow(shown), nrow(spectrum), "components", "first")
  )
}

# `curve` has `k` and a loss.
refit_figure <- function(curve, own, title) {
  share <- curve[[2]] / if (curve[1, 2] > 0) curve[1, 2] else 1
  curve$elbow <- elbow_of(curve$k, share)
  new_figure(
    curve,
    curve_marks(curve$k, share, curve$elbow, say("Elbow: {curve$k[curve$elbow]}")),
    mark(
      "point",
      x = own,
      y = share[curve$k == own],
      color = ink$text,
      size = 2.6,
      shape = 1,
      key = say("This fit: {own}")
    ),
    title = title,
    x = whole_axis("Clusters"),
    y = percent_axis("Share of that with one cluster")
  )
}
