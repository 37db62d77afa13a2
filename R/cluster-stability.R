#' How stable are the clusters?
#'
#' Draws the rows again with replacement, fits them in the same way, and finds each cluster's most
#' alike one in the new fit, as `fpc::clusterboot()` does. Their agreement is Jaccard's: the weight
#' of the rows in both, over that of the rows in either.
#'
#' A mean above 0.85 is a stable cluster, and one below 0.6 is not to be trusted. Stable need not
#' mean separate: an even spread is often cut in the same places. [choose_k()] tests for that.
#'
#' Each draw has at most 10,000 rows for k-means, and 2,000 otherwise. It follows [set.seed()].
#'
#' @param fit A result of [fit_kmeans()], [fit_pam()] or [fit_hclust()], fitted to data.
#' @param times A whole number of draws.
#' @inheritParams predict.occam_hclust
#' @return A data frame of class `occam_stability`, with a row for each `cluster`: its `rows`, its
#'   mean `jaccard`, and the share of the draws in which it `dissolved`, with an agreement of 0.5 or
#'   less.
#' @examples
#' set.seed(1)
#' stability <- cluster_stability(fit_kmeans(iris[1:4], 4), times = 20)
#' stability
#' plot(stability)
#' @export
cluster_stability <- function(fit, times = 50, k = NULL, h = NULL, ...) {
  check_dots(...)
  if (missing(fit) || !is_clustering(fit)) {
    stop_occam(
      "{.arg fit} must be a result of {.fn fit_kmeans}, {.fn fit_pam} or {.fn fit_hclust}."
    )
  }
  check_not_regions(fit)
  times <- check_count(times, "times")
  pairwise <- pairwise_of(fit, "a fit to the data")
  clusters <- clusters_of(without_empty_rows(fit), k, h)
  count <- nlevels(clusters)
  fitted <- which((pairwise$weights %||% rep(1, pairwise$rows)) > 0)
  size <- min(length(fitted), max(20 * count, if (inherits(fit, "kmeans")) 10000 else 2000))
  agreements <- map_steps(seq_len(times), "Draw", function(turn) {
    rows <- sort(unique(fitted[sample.int(length(fitted), size, TRUE)]))
    drawn <- pairwise_rows(pairwise, rows)
    labels <- refitted_labels(fit, drawn, min(count, distinct_rows(drawn$data)))
    cells <- as.integer(clusters)[rows] + count * (labels - 1L)
    both <- matrix(group_sums(cells, count * max(labels), drawn$weights), count)
    either <- outer(rowSums(both), colSums(both), "+") - both
    replace(apply(both / pmax(either, 1e-300), 1, max), rowSums(both) == 0, NA)
  })
  agreements <- do.call(cbind, agreements)
  means <- function(values) ratio_or_na(rowSums(values, na.rm = TRUE), rowSums(!is.na(values)))
  stability <- new_frame(
    cluster = as_cluster_factor(seq_len(count), count),
    rows = tabulate(clusters, count),
    jaccard = means(agreements),
    dissolved = means(agreements <= 0.5)
  )
  new_result_frame(stability, "occam_stability", times = times)
}

# The fit's method on other rows, in its own space.
refitted_labels <- function(fit, pairwise, k) {
  if (k == 1) {
    return(rep(1L, pairwise$rows))
  }
  if (inherits(fit, "occam_pam")) {
    return(solve_pam(pairwise, pam_rows(pairwise), k)$labels)
  }
  if (inherits(fit, "occam_hclust")) {
    return(cut_tree(new_hclust(pairwise, state_of(fit)$linkage, NULL), k))
  }
  encoder <- pairwise$space$encoder
  problem <- list(
    fitted = pairwise,
    encoder = encoder,
    turned = turned_rows(encoder, pairwise$data)
  )
  solve_kmeans(problem, with_start(kmeans_request(starts = 5), problem, k, NULL))$cluster
}

# Hennig (2007) reads a mean agreement by these two marks.
stable_jaccard <- c(doubtful = 0.6, stable = 0.85)

# 1 for unstable, 2 for doubtful and 3 for stable.
stability_grades <- function(x) {
  findInterval(x$jaccard, stable_jaccard, left.open = TRUE) + 1
}

#' @export
report_of.occam_stability <- function(x, brief) {
  clusters <- new_frame(
    cluster = x$cluster,
    rows = x$rows,
    jaccard = x$jaccard,
    dissolved = format_share(x$dissolved, 0),
    " " = format(c("unstable", "doubtful", "stable")[stability_grades(x)])
  )
  stable <- sum(x$jaccard > stable_jaccard[["stable"]], na.rm = TRUE)
  new_report(
    description = say(
      "Each cluster's mean agreement with its like in {attr(x, 'occam')$times} new draw{?s} of
      the rows. {stable} of {nrow(x)} are stable."
    ),
    clusters = captioned(screen_table(clusters, brief, 15, "cluster"), "Stability of each cluster")
  )
}

#' @export
glance.occam_stability <- function(x, ...) {
  check_dots(...)
  known <- x$jaccard[!is.na(x$jaccard)]
  as_tidy(list(clusters = nrow(x), mean_jaccard = mean(known), least_jaccard = min(known)))
}

#' @export
plot.occam_stability <- function(x, ...) {
  grade <- 4 - stability_grades(x)
  known <- !is.na(grade)
  grades <- c("Stable", "Doubtful", "Unstable")
  figure <- new_figure(
    tidy(x),
    bar_marks(
      which(known),
      x$jaccard[known],
      color = c(ink$main, "grey70", ink$accent)[grade[known]],
      key = factor(grades, grades)[grade[known]]
    ),
    guide_rule(y = stable_jaccard),
    title = "Stability under resampling",
    x = named_axis(x$cluster, title = "Cluster", across = TRUE),
    y = new_axis("Mean Jaccard agreement", limits = 0:1)
  )
  show_figure(figure, ...)
}
