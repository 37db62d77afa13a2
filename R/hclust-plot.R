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
#'   none. Past 150 rows they are left out.
#' @param hang A number: the share of the tree's height by which leaves hang
#'   below their merge. If negative, they reach down to zero.
#' @param data For a tree made from a `dist`, a data frame of its rows.
#' @inheritParams plot.occam_pca
#' @return What was drawn, invisibly. For `plot()`, a data frame with a row for
#'   each branch: its position `x` and `height`, those of its parent, its count
#'   of rows `size`, and its `cluster`.
#' @concept dendrogram
#' @examples
#' tree <- fit_hclust(USArrests, linkage = "ward")
#' plot(tree, k = 4)
#' biplot(tree, k = 4)
#' @export
plot.occam_hclust <- function(x, k = NULL, h = NULL, labels = NULL, hang = -1, ...) {
  rows <- length(x$order)
  k <- if (is.null(k) && is.null(h)) 1L else cut_size(x, k, h)
  cut <- cut_tree(x, k)
  branches <- tree_branches(x, cut, k, check_number(hang, "hang", -Inf, Inf))
  labels <- leaf_labels(x, without_empty(labels, empty_rows_of(x)))
  figure <- new_figure(
    branches,
    mark("blank", x = c(0.5, rows + 0.5), y = 0),
    branch_marks(branches, k),
    if (k > 1) cut_marks(x, cut, branches, h),
    title = say(if (k > 1) "{tree_title(x)}: {k} clusters" else "{tree_title(x)}"),
    x = named_axis(labels[x$order], across = TRUE, width = 22),
    y = "Height",
    note = say(
      if (rows > max_leaves) "{rows} rows. Each wedge is a branch too fine to draw.",
      if (k %in% 2:max_labels) "A box has a cluster's number and its count of rows."
    )
  )
  show_figure(figure, ...)
}

# More leaves than this are closer together than a line is wide.
max_leaves <- 500

# More names than this would be too small to read.
max_leaf_labels <- 150

leaf_labels <- function(tree, labels) {
  rows <- length(tree$order)
  if (is.null(labels) || isTRUE(labels)) {
    labels <- tree$labels %||% seq_len(rows)
  }
  if (!isFALSE(labels) && length(labels) != rows) {
    stop_argument(labels, "labels", paste("FALSE or", rows, "labels"))
  }
  if (!isFALSE(labels) && rows <= max_leaf_labels) labels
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

branch_marks <- function(branches, k) {
  colors <- c(if (k > 1) group_colors(k) else ink$text, ink$text)[replace(
    branches$cluster,
    is.na(branches$cluster),
    k + 1
  )]
  wedges <- branches[branches$wedge, ]
  inverted <- branches[branches$height > branches$parent_height * (1 + 1e-12), ]
  size <- if (nrow(branches) > 300) 0.5 else 0.9
  branch <- function(...) {
    mark("segment", x = branches$x, yend = branches$parent_height, size = size, ...)
  }
  list(
    mark(
      "area",
      x = c(rbind(wedges$first, wedges$x, wedges$first + wedges$size - 1)),
      y = c(outer(c(0, 1, 0), wedges$height)),
      group = rep(seq_len(nrow(wedges)), each = 3),
      color = rep(colors[branches$wedge], each = 3)
    ),
    branch(y = branches$height, xend = branches$x, color = colors),
    branch(
      y = branches$parent_height,
      xend = branches$parent_x,
      color = ifelse(branches$above_cut, ink$text, colors)
    ),
    mark(
      "point",
      x = inverted$parent_x,
      y = inverted$parent_height,
      color = ink$accent,
      size = 0.8,
      key = "Inversion"
    )
  )
}

# The line of the cut, unless an inversion leaves no height for one, and a box on each cluster's
# stem.
cut_marks <- function(tree, cut, branches, h) {
  sizes <- tabulate(cut)
  below <- seq_len(length(cut) - length(sizes) + 1)
  heights <- c(0, tree$height)
  bounds <- c(max(heights[below]), min(heights[-below]))
  h <- h %||% mean(bounds)
  stems <- branches[branches$above_cut & !is.na(branches$cluster), ]
  labels <- sprintf("%d: %s", stems$cluster, format_count(sizes[stems$cluster]))
  list(
    if (bounds[1] <= bounds[2]) guide_rule(y = h),
    if (length(sizes) <= max_labels) {
      mark(
        "label",
        x = stems$x,
        y = h,
        label = labels,
        color = ink$text,
        border = group_colors(length(sizes))[stems$cluster],
        bold = TRUE,
        size = 0.9
      )
    }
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
  clusters <- predict(without_empty_rows(x), k = k, h = h)
  view <- pairwise_view(state_of(x), data, clusters, choices, arrows)
  show_view(view, say("{tree_title(x)}: {nlevels(clusters)} cluster{?s}"), ...)
}
