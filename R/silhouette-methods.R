silhouette_parts <- function(x) {
  state <- attr(x, "occam")
  kept <- !is.na(x[, "cluster"])
  labels <- match(x[kept, "cluster"], state$codes)
  widths <- as.vector(x[kept, "sil_width"])
  # cluster::sortSilhouette() keeps the class, and says how it moved the rows.
  weights <- state$weights[attr(x, "iOrd") %||% TRUE][kept]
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

# Kaufman and Rousseeuw's reading of a mean width.
width_verdict <- function(width) {
  c("no clear clusters", "weak clusters", "clear clusters", "strong clusters")[
    findInterval(width, c(0.25, 0.5, 0.7), left.open = TRUE) + 1
  ]
}

#' @export
report_of.occam_silhouette <- function(x, brief) {
  parts <- silhouette_parts(x)
  k <- length(parts$levels)
  clusters <- new_frame(
    cluster = shorten(parts$levels),
    rows = tabulate(parts$labels, k),
    "mean width" = parts$clusters,
    negative = tabulate(parts$labels[parts$widths < 0], k)
  )
  description <- say(
    "Silhouettes of {length(parts$labels)} row{?s} in {k} cluster{?s}.",
    if (!is.null(parts$sample)) "Each is measured against a sample of about {parts$sample} rows.",
    "The mean width is {format_width(parts$overall)}: {width_verdict(parts$overall)}."
  )
  new_report(
    description,
    captioned(screen_table(clusters, brief, 15, "cluster"), "Silhouette widths in each cluster")
  )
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
report_of.summary.occam_silhouette <- function(x, brief) {
  new_report(
    say("Silhouettes of {sum(x$clus.sizes)} row{?s}, with mean width {format_width(x$avg.width)}."),
    captioned(
      new_frame(
        cluster = names(x$clus.sizes),
        rows = as.vector(x$clus.sizes),
        "mean width" = as.vector(x$clus.avg.widths)
      ),
      "Silhouette widths in each cluster"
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
    nobs = length(parts$labels),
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
  parts <- silhouette_parts(x)
  bars <- silhouette_bars(parts)
  middles <- (tapply(bars$top, bars$cluster, max) + tapply(bars$bottom, bars$cluster, min)) / 2
  names <- sprintf("%s (%s)", short_names(parts$levels, 18), format_width(parts$clusters))
  negative <- sum(parts$widths < 0)
  figure <- new_figure(
    bars,
    mark(
      "rect",
      x = 0,
      xend = bars$width,
      y = bars$bottom,
      yend = bars$top,
      color = ifelse(bars$width < 0, "black", group_colors(length(names))[bars$cluster])
    ),
    mark(
      "rule",
      x = parts$overall,
      color = ink$text,
      size = 0.7,
      key = say("Mean: {format_width(parts$overall)}")
    ),
    guide_rule(x = clear_silhouette[["space"]], key = "Clear clusters"),
    if (negative) key_mark(say("Nearer to another cluster: {negative} row{?s}"), "black"),
    title = "Silhouettes",
    x = new_axis("Width", limits = c(min(0, bars$width), 1)),
    y = named_axis(names, as.vector(middles), "Cluster (mean width)")
  )
  show_figure(figure, ...)
}

# Widest first in each cluster. In large data a bar stands for a run of rows.
silhouette_bars <- function(parts) {
  rows <- length(parts$widths)
  order <- order(parts$labels, -parts$widths)
  labels <- parts$labels[order]
  last <- sort(union(even_positions(rows, 1000), cumsum(tabulate(labels))))
  gap <- 0.25 * rows / max(labels, 10) * labels[last]
  new_frame(
    cluster = labels[last],
    width = parts$widths[order[last]],
    top = -c(0, last[-length(last)]) - gap,
    bottom = -last - gap
  )
}
