#' Plots of a tree
#'
#' `plot()` draws the dendrogram, and with `k` or `h` its cut, with each cluster
#' in a colour. In a large tree, a wedge stands for each small branch. A dot
#' marks an inversion. `biplot()` draws a cut's clusters on the principal
#' components of the data.
#'
#' @param x A result of [fit_hclust()].
#' @param k,h A whole number of clusters, or a height, at which to cut.
#'   Without either, `biplot()` cuts at the elbow of [scree()].
#' @param labels A character vector with a label for each row, or `FALSE` for
#'   none. They are left out when there is no fits to read them.
#' @param hang A number: the share of the tree's height by which leaves hang
#'   below their merge. If negative, they reach down to zero.
#' @param data For a tree made from a `dist`, a data frame of its rows.
#' @inheritParams plot.occam_pca
#' @return What was drawn, invisibly. For `plot()`, a data frame with a row for
#'   each branch: its position `x` and `height`, those of its parent, its count
#'   of rows `size`, and its `cluster`.
#' @examples
#' tree <- fit_hclust(USArrests, linkage = "ward")
#' plot(tree, k = 4)
#' biplot(tree, k = 4)
#' @export
plot.occam_hclust <- function(x, k = NULL, h = NULL, labels = NULL, hang = -1, ...) {
  settings <- plot_settings(...)
  rows <- length(x$order)
  k <- if (is.null(k) && is.null(h)) 1L else cut_size(x, k, h)
  cut <- cut_tree(x, k)
  branches <- tree_branches(x, cut, k, check_number(hang, "hang", -Inf, Inf))
  labels <- leaf_labels(x, labels)
  top <- max(x$height, h)
  if (top == 0) {
    top <- 1
  }
  # Labels stand inside the plot, so that rect.hclust() can still draw on it.
  cex <- min(0.8, 1.15 * graphics::par("pin")[1] / rows / graphics::par("csi"))
  if (cex < 0.3) {
    labels <- NULL
  }
  below <- if (length(labels)) max(graphics::strwidth(labels, "inches", cex = cex)) + 0.05 else 0
  below <- min(below / graphics::par("pin")[2], 0.4)
  low <- min(branches$height, 0)
  ticks <- pretty(c(0, top))
  open_plot(
    settings,
    xlim = c(0.5, rows + 0.5),
    ylim = c(low - (top - low) * below / (1 - below), top),
    x_axis = FALSE,
    y_axis = ticks[ticks <= top * 1.04],
    ylab = "Height",
    main = say(if (k > 1) "{tree_title(x)}: {k} clusters" else "{tree_title(x)}"),
    sub = if (rows > max_leaves) {
      paste(format_count(rows), "rows; each wedge is a branch too fine to draw")
    }
  )
  colors <- if (k > 1) group_colors(k) else ink$text
  draw_branches(
    branches,
    c(colors, ink$text)[replace(branches$cluster, is.na(branches$cluster), k + 1)]
  )
  if (length(labels)) {
    leaves <- branches[branches$size == 1, ]
    graphics::text(
      leaves$x,
      leaves$height - graphics::yinch(0.04),
      labels[x$order[leaves$x]],
      srt = 90,
      adj = 1,
      cex = cex,
      col = ink$text,
      xpd = NA
    )
  }
  if (k > 1) {
    draw_cut(x, cut, k, h)
  }
  invisible(branches)
}

# More leaves than this are closer together than a line is wide.
max_leaves <- 500

leaf_labels <- function(tree, labels) {
  rows <- length(tree$order)
  if (isFALSE(labels) || rows > max_leaves) {
    return(NULL)
  }
  if (is.null(labels) || isTRUE(labels)) {
    labels <- tree$labels %||% seq_len(rows)
  }
  if (length(labels) != rows) {
    stop_argument(labels, "labels", paste("FALSE or", rows, "labels"))
  }
  shorten(labels)
}

# A row for each child of a merge that is drawn. A `wedge` is not drawn further.
tree_branches <- function(tree, cut, k, hang) {
  layout <- tree_layout(tree)
  rows <- length(cut)
  steps <- seq_len(rows - 1)
  # A merge is drawn if it, or one above it in the cut, is wide enough to see.
  drawn <- rows <= max_leaves |
    steps > rows - max(k, 30) |
    layout$size > max(rows / 200, sort(layout$size, TRUE)[min(2000, rows - 1)])
  parent <- rep(steps[drawn], 2)
  child <- as.vector(tree$merge[drawn, ])
  leaf <- child < 0
  step <- pmax(child, 1L)
  first <- ifelse(leaf, order(tree$order)[abs(child)], layout$first[step])
  tips <- if (hang < 0) 0 else tree$height[parent] - hang * max(tree$height)
  new_frame(
    x = ifelse(leaf, first, layout$middle[step]),
    height = ifelse(leaf, tips, tree$height[step]),
    parent_x = layout$middle[parent],
    parent_height = tree$height[parent],
    first = first,
    size = ifelse(leaf, 1L, layout$size[step]),
    wedge = !leaf & !drawn[step],
    cluster = ifelse(child > rows - k, NA, cut[tree$order[first]]),
    above_cut = parent > rows - k
  )
}

draw_branches <- function(branches, colors) {
  wedges <- branches[branches$wedge, ]
  graphics::polygon(
    rbind(wedges$first, wedges$x, wedges$first + wedges$size - 1, rep(NA, nrow(wedges))),
    rbind(0 * wedges$x, wedges$height, 0 * wedges$x, rep(NA, nrow(wedges))),
    col = colors[branches$wedge],
    border = colors[branches$wedge],
    lwd = 0.5
  )
  width <- if (nrow(branches) > 300) 0.7 else 1.3
  graphics::segments(
    branches$x,
    branches$height,
    branches$x,
    branches$parent_height,
    col = colors,
    lwd = width
  )
  graphics::segments(
    branches$x,
    branches$parent_height,
    branches$parent_x,
    branches$parent_height,
    col = ifelse(branches$above_cut, ink$text, colors),
    lwd = width
  )
  inverted <- branches[branches$height > branches$parent_height * (1 + 1e-12), ]
  if (nrow(inverted)) {
    graphics::points(
      inverted$parent_x,
      inverted$parent_height,
      pch = 16,
      cex = 0.7,
      col = ink$accent
    )
    graphics::legend("topright", "Inversion", pch = 16, col = ink$accent, bty = "n", cex = 0.8)
  }
}

draw_cut <- function(tree, cut, k, h) {
  rows <- length(cut)
  heights <- c(0, tree$height)
  bounds <- c(max(heights[seq_len(rows - k + 1)]), min(heights[seq(rows - k + 2, rows)]))
  h <- h %||% mean(bounds)
  if (bounds[1] <= bounds[2]) {
    graphics::abline(h = h, lty = 2, col = ink$faint)
  }
  if (k > 20) {
    return(invisible())
  }
  # The clusters' numbers and sizes, below their leaves.
  sizes <- tabulate(cut, k)
  middles <- first_rows(cut[tree$order], k) + (sizes - 1) / 2
  bottom <- graphics::par("usr")[3] - graphics::yinch(0.8 * graphics::par("csi"))
  local_par(list(xpd = NA))
  taken <- place_markers(middles, rep(bottom, k), seq_len(k), group_colors(k))
  counts <- format_count(sizes)
  fits <- graphics::strwidth(counts, cex = 0.7) < sizes & nrow(taken) == k
  graphics::text(
    middles,
    bottom - graphics::yinch(1.1 * graphics::par("csi")),
    ifelse(fits, counts, ""),
    cex = 0.7,
    col = ink$faint
  )
}

#' @rdname plot.occam_hclust
#' @export
biplot.occam_hclust <- function(
  x,
  k = NULL,
  h = NULL,
  data = NULL,
  choices = 1:2,
  arrows = 10,
  ...
) {
  if (is.null(k) && is.null(h)) {
    heights <- utils::head(rev(x$height), 20)
    k <- which(elbow_of(seq_along(heights), heights))
  }
  clusters <- predict(x, k = k, h = h)
  view <- pairwise_view(state_of(x), data, clusters, choices, arrows)
  draw_view(view, say("{tree_title(x)}: {nlevels(clusters)} cluster{?s}"), TRUE, ...)
}
