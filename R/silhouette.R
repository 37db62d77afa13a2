# Where silhouettes are a by-product, they come from at most this many rows.
silhouette_sample <- 10000

# All pairs of more rows than this would take minutes.
max_exact_silhouettes <- 100000

#' Silhouettes
#'
#' Tells how well each row sits in its cluster. With `a` its mean distance to the
#' other rows of its cluster, and `b` the least mean distance to another cluster,
#' its width is `(b - a) / max(a, b)`. A mean width above 0.5 shows clear clusters,
#' and a row with a negative width is nearer to its neighbour.
#'
#' A row alone in its cluster has width 0, and so has every row when there is only
#' one cluster. Means are weighted by the fit's weights. No distances are stored,
#' but the time grows with the square of the rows. So past 100,000 rows, each is measured
#' against a sample of 10,000, and the print says so.
#'
#' @param x A result of [fit_kmeans()], [fit_pam()] or [fit_hclust()], whose
#'   metric, scaling and weights then apply. Or data or a `dist`, taken as given.
#' @param labels With data or a `dist`: a vector with each row's cluster, or a fit.
#' @param k,h For a tree: a whole number of clusters, or a height, at which to cut.
#' @param metric,p,weights With data: as in [fit_hclust()]. `weights` also goes with
#'   a `dist`.
#' @param sample A whole number: measure every row against only about this many,
#'   taken from all clusters. `Inf` measures against all, and `NULL` chooses by the size.
#' @param ... Must be empty.
#' @return A [`silhouette`][cluster::silhouette] matrix of class `occam_silhouette`,
#'   in row order, with the columns `cluster`, `neighbor` and `sil_width`. `tidy()`
#'   gives the same as a tibble, and `glance()` its mean.
#' @examples
#' widths <- cluster_silhouette(fit_kmeans(iris[1:4], k = 3))
#' widths
#' plot(widths)
#' cluster_silhouette(iris[1:4], labels = iris$Species)
#' @export
cluster_silhouette <- function(
  x,
  labels = NULL,
  k = NULL,
  h = NULL,
  metric = "euclidean",
  p = 2,
  weights = NULL,
  sample = NULL,
  ...
) {
  check_dots(...)
  if (!missing(x) && is_clustering(x)) {
    if (!is.null(labels) || !missing(metric) || !is.null(weights)) {
      stop_occam("A fit brings its own {.arg labels}, {.arg metric} and {.arg weights}.")
    }
    clusters <- clusters_of(without_empty_rows(x), k, h)
    state <- state_of(x)
    if (length(state$measured) == length(clusters) && is.null(sample)) {
      return(new_silhouette(state$widths, clusters, state, match.call()))
    }
    pairwise <- pairwise_of(x, "cluster_silhouette(distances, labels = fit)")
    pairwise$empty <- state$empty
  } else {
    pairwise <- as_pairwise(x, metric, p, FALSE, weights, !missing(metric))
    clusters <- as_labels(labels, "labels", pairwise$rows, k, h, pairwise$empty)
    names(clusters) <- pairwise$row_names
  }
  sample <- silhouette_sample_size(sample, pairwise$rows)
  against <- pairwise
  if (!is.null(sample)) {
    against$weights <- sampled_weights(clusters, pairwise$weights, sample)
  }
  gaps <- cluster_gaps(against, as.integer(clusters), nlevels(clusters))
  new_silhouette(gaps, clusters, pairwise, match.call(), sample)
}

# NULL for all the rows.
silhouette_sample_size <- function(sample, rows) {
  if (is.null(sample)) {
    return(if (rows > max_exact_silhouettes) silhouette_sample)
  }
  if (!identical(sample, Inf)) check_count(sample, "sample")
}

# The weights of a sample that has at least 50 rows of each cluster, or all of them. Zero outside
# it.
sampled_weights <- function(clusters, weights, size) {
  weights <- weights %||% rep(1, length(clusters))
  mass <- sum(weights)
  for (rows in split(seq_along(weights), clusters)) {
    sample <- spread_sample(weights[rows], max(50, round(size * (sum(weights[rows]) / mass))))
    weights[rows] <- replace(numeric(length(rows)), sample$rows, sample$weights)
  }
  weights
}

# What C_cluster_gaps measures, with each cluster's `mass` and each row's `width`.
cluster_gaps <- function(pairwise, labels, k) {
  weights <- pairwise$weights
  gaps <- .Call(
    C_cluster_gaps,
    pairwise_cells(pairwise),
    pairwise_measure(pairwise),
    labels,
    k,
    weights,
    job()
  )
  if (anyNA(gaps$own) || anyNA(gaps$other)) {
    stop_unmeasurable()
  }
  gaps$mass <- group_sums(labels, k, weights)
  counted <- if (is.null(weights)) TRUE else weights > 0
  alone <- tabulate(labels[counted], k)[labels] - counted == 0
  own <- gaps$own / (gaps$mass[labels] - weights %||% 1)
  width <- (gaps$other - own) / pmax.int(own, gaps$other)
  gaps$width <- replace(width, alone | is.na(width), 0)
  gaps
}

mean_widths <- function(widths, labels, weights) {
  mass <- group_sums(labels, max(labels), weights)
  sums <- group_sums(labels, max(labels), widths * weights %||% 1)
  list(clusters = sums / mass, overall = sum(sums) / sum(mass))
}

# `rows` has their `weights`, `gaps` and which were `empty`.
new_silhouette <- function(gaps, clusters, rows, call, sample = NULL) {
  # Labels that are whole numbers stay as they are, as in package cluster.
  levels <- levels(clusters)
  codes <- if (all(grepl("^-?[0-9]{1,9}$", levels))) as.double(levels) else seq_along(levels)
  if (anyDuplicated(codes)) {
    codes <- seq_along(levels)
  }
  widths <- cbind(
    cluster = codes[clusters],
    neighbor = codes[gaps$neighbor],
    sil_width = gaps$width
  )
  rownames(widths) <- names(clusters)
  structure(
    with_empty(widths, rows$empty),
    Ordered = FALSE,
    call = call,
    occam = list(
      version = format_version,
      levels = levels,
      codes = codes,
      weights = with_empty(rows$weights, rows$empty),
      sample = sample,
      gaps = rows$gaps
    ),
    class = c("occam_silhouette", "silhouette")
  )
}
