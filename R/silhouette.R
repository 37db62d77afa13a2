# Where silhouettes are a by-product, they come from at most this many rows.
silhouette_sample <- 10000

#' Silhouettes
#'
#' Tells how well each row sits in its cluster. With `a` its mean distance to the
#' other rows of its cluster, and `b` the least mean distance to another cluster,
#' its width is `(b - a) / max(a, b)`. A mean width above 0.5 shows clear clusters,
#' and a row with a negative width is nearer to its neighbour.
#'
#' A row alone in its cluster has width 0, and so has every row when there is only
#' one cluster. Means are weighted by the fit's weights. No distances are stored,
#' but the time grows with the square of the rows: past 100,000 or so, use `sample`.
#'
#' @param x A result of [fit_kmeans()], [fit_pam()] or [fit_hclust()], whose
#'   metric, scaling and weights then apply. Or data or a `dist`, taken as given.
#' @param labels With data or a `dist`: a vector with each row's cluster, or a fit.
#' @param k,h For a tree: a whole number of clusters, or a height, at which to cut.
#' @param metric,p,weights With data: as in [fit_hclust()]. `weights` also goes with
#'   a `dist`.
#' @param sample A whole number: measure every row against only about this many,
#'   taken from all clusters. `NULL` measures against all.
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
    clusters <- clusters_of(x, k, h)
    state <- state_of(x)
    if (length(state$measured) == length(clusters) && is.null(sample)) {
      return(new_silhouette(state$widths, clusters, state$weights, match.call()))
    }
    source <- source_of(x, "cluster_silhouette(distances, labels = fit)")
  } else {
    source <- distance_source(x, metric, p, FALSE, weights, !missing(metric))
    clusters <- as_labels(labels, "labels", source$rows, k, h)
    names(clusters) <- source$row_names
  }
  against <- source
  if (!is.null(sample)) {
    against$weights <- sampled_weights(clusters, source$weights, check_count(sample, "sample"))
  }
  gaps <- cluster_gaps(against, as.integer(clusters), nlevels(clusters))
  new_silhouette(gaps, clusters, source$weights, match.call(), sample)
}

# Zero outside a sample that has at least 50 rows of each cluster, or all of them.
sampled_weights <- function(clusters, weights, size) {
  weights <- weights %||% rep(1, length(clusters))
  chosen <- lapply(split(which(weights > 0), clusters[weights > 0]), function(rows) {
    rows[spread_rows(length(rows), max(50, round(size * (length(rows) / length(clusters)))))]
  })
  replace(weights, -unlist(chosen), 0)
}

# What C_cluster_gaps measures, with each cluster's `mass` and each row's `width`.
cluster_gaps <- function(source, labels, k) {
  weights <- source$weights
  gaps <- .Call(
    C_cluster_gaps,
    source_cells(source),
    source_measure(source),
    labels,
    k,
    weights,
    job()
  )
  if (anyNA(gaps$own) || anyNA(gaps$other)) {
    stop_unmeasurable()
  }
  gaps$mass <- cluster_sums(labels, k, weights)
  counted <- if (is.null(weights)) TRUE else weights > 0
  alone <- tabulate(labels[counted], k)[labels] - counted == 0
  own <- gaps$own / (gaps$mass[labels] - weights %||% 1)
  width <- (gaps$other - own) / pmax.int(own, gaps$other)
  gaps$width <- replace(width, alone | is.na(width), 0)
  gaps
}

mean_widths <- function(widths, labels, weights) {
  mass <- cluster_sums(labels, max(labels), weights)
  sums <- cluster_sums(labels, max(labels), widths * weights %||% 1)
  list(clusters = sums / mass, overall = sum(sums) / sum(mass))
}

new_silhouette <- function(gaps, clusters, weights, call, sample = NULL) {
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
    widths,
    Ordered = FALSE,
    call = call,
    occam = list(
      version = format_version,
      levels = levels,
      codes = codes,
      weights = weights,
      sample = sample
    ),
    class = c("occam_silhouette", "silhouette")
  )
}

silhouette_parts <- function(x) {
  state <- attr(x, "occam")
  labels <- match(x[, "cluster"], state$codes)
  widths <- as.vector(x[, "sil_width"])
  # cluster::sortSilhouette() keeps the class, and says how it moved the rows.
  weights <- state$weights[attr(x, "iOrd") %||% TRUE]
  c(
    list(
      labels = labels,
      widths = widths,
      weights = weights,
      levels = state$levels,
      sample = state$sample
    ),
    mean_widths(widths, labels, weights)
  )
}

format_width <- function(width) {
  formatC(width, digits = 2, format = "f")
}

# Kaufman and Rousseeuw's reading of a mean width.
width_verdict <- function(width) {
  c("no clear clusters", "weak clusters", "clear clusters", "strong clusters")[
    findInterval(width, c(0.25, 0.5, 0.7), left.open = TRUE) + 1
  ]
}

#' @export
print.occam_silhouette <- function(x, ...) {
  parts <- silhouette_parts(x)
  k <- length(parts$levels)
  clusters <- new_frame(
    cluster = shorten(parts$levels),
    rows = tabulate(parts$labels, k),
    "mean width" = parts$clusters,
    negative = tabulate(parts$labels[parts$widths < 0], k)
  )
  description <- c(
    paste0("Silhouettes of ", count_of(nrow(x), "row"), " in ", count_of(k, "cluster"), "."),
    if (!is.null(parts$sample)) {
      paste("Each is measured against a sample of about", format_count(parts$sample), "rows.")
    },
    paste0(
      "The mean width is ",
      format_width(parts$overall),
      ": ",
      width_verdict(parts$overall),
      "."
    )
  )
  screen <- screen_table(clusters, 15, "cluster")
  print_report(x, description, screen$table, screen$note)
}

#' @export
summary.occam_silhouette <- function(object, ...) {
  check_dots(...)
  parts <- silhouette_parts(object)
  sizes <- table(cl = factor(parts$labels, seq_along(parts$levels), parts$levels))
  structure(
    list(
      si.summary = summary(parts$widths),
      clus.avg.widths = array(parts$clusters, length(sizes), list(parts$levels)),
      clus.sizes = sizes,
      avg.width = parts$overall,
      call = attr(object, "call"),
      codes = NULL,
      Ordered = attr(object, "Ordered")
    ),
    class = c("summary.occam_silhouette", "summary.silhouette")
  )
}

#' @export
print.summary.occam_silhouette <- function(x, ...) {
  print(silhouette_report(x))
  invisible(x)
}

silhouette_report <- function(x) {
  new_report(
    paste0(
      "Silhouettes of ",
      count_of(sum(x$clus.sizes), "row"),
      ", with mean width ",
      format_width(x$avg.width),
      "."
    ),
    new_frame(
      cluster = names(x$clus.sizes),
      rows = as.vector(x$clus.sizes),
      "mean width" = as.vector(x$clus.avg.widths)
    )
  )
}

#' @export
tidy.occam_silhouette <- function(x, ...) {
  check_dots(...)
  state <- attr(x, "occam")
  as_tidy(new_frame(
    row = rownames(x) %||% seq_len(nrow(x)),
    cluster = factor(x[, "cluster"], state$codes, state$levels),
    neighbor = factor(x[, "neighbor"], state$codes, state$levels),
    sil_width = x[, "sil_width"]
  ))
}

#' @export
glance.occam_silhouette <- function(x, ...) {
  check_dots(...)
  parts <- silhouette_parts(x)
  as_tidy(list(
    nobs = nrow(x),
    k = length(parts$levels),
    avg.width = parts$overall,
    negative = sum(parts$widths < 0)
  ))
}

#' @export
augment.occam_silhouette <- function(x, data = NULL, ...) {
  check_dots(...)
  rows <- tidy(x)
  augmented(
    data,
    list(.cluster = rows$cluster, .neighbor = rows$neighbor, .sil_width = rows$sil_width),
    rownames(x)
  )
}

#' @export
plot.occam_silhouette <- function(x, ...) {
  settings <- plot_settings(...)
  parts <- silhouette_parts(x)
  bars <- silhouette_bars(parts)
  k <- length(parts$levels)
  middles <- (tapply(bars$top, bars$cluster, max) + tapply(bars$bottom, bars$cluster, min)) / 2
  names(middles) <- paste0(shorten(parts$levels, 14), " (", format_width(parts$clusters), ")")
  local_par(list(mar = c(5, 2.5 + lines_for(names(middles)), 4, 1)))
  open_plot(
    settings,
    xlim = c(min(0, bars$width), 1),
    ylim = range(bars$top, bars$bottom),
    y_axis = c(middles),
    main = "Silhouettes",
    xlab = "Width",
    title_line = 2.2
  )
  graphics::title(
    ylab = "Cluster (mean width)",
    line = graphics::par("mar")[2] - 1.2,
    col.lab = ink$text
  )
  fill <- ifelse(bars$width < 0, "black", group_colors(k)[bars$cluster])
  graphics::rect(0, bars$bottom, bars$width, bars$top, col = fill, border = fill, lwd = 0.3)
  graphics::abline(v = c(0.5, parts$overall), lty = 2:1, col = ink$text)
  top_legend(
    c(
      paste("Mean:", format_width(parts$overall)),
      "0.5",
      paste("Negative:", format_count(sum(parts$widths < 0)))
    ),
    lty = c(1, 2, 0),
    pch = c(NA, NA, 15),
    col = c(ink$text, ink$text, "black")
  )
  invisible(bars)
}

# Widest first in each cluster. In large data a bar stands for a run of rows.
silhouette_bars <- function(parts) {
  rows <- length(parts$widths)
  order <- order(parts$labels, -parts$widths)
  labels <- parts$labels[order]
  last <- sort(union(round(seq(1, rows, length.out = min(rows, 1000))), cumsum(tabulate(labels))))
  gap <- 0.25 * rows / max(labels, 10) * labels[last]
  new_frame(
    cluster = labels[last],
    width = parts$widths[order[last]],
    top = -c(0, last[-length(last)]) - gap,
    bottom = -last - gap
  )
}
