# A view is rows on two axes, with arrows for their columns: a biplot, or a plot of clusters.

# The default, the first two, also serves a fit with only one.
check_components <- function(choices, rank) {
  if (identical(choices, 1:2)) {
    return(seq_len(min(rank, 2)))
  }
  if (!is.numeric(choices) || !length(choices) || !all(choices %in% seq_len(rank))) {
    stop_argument(choices, "choices", paste("component numbers from 1 to", rank))
  }
  choices
}

# What a biplot draws: `scores` and `loadings`, with `x`, `y` and `label`, and
# the titles of the `axes`. With one component there is no `y`.
new_view <- function(scores, loadings, axes, choices, arrows) {
  choices <- check_components(choices, length(axes))
  if (length(choices) > 2) {
    stop_occam("{.arg choices} must name two components.")
  }
  coordinates <- function(values, labels) {
    values <- values %||% matrix(0, 0, length(axes))
    new_frame(
      x = values[, choices[1]],
      y = if (length(choices) == 2) values[, choices[2]],
      label = labels
    )
  }
  loadings <- coordinates(loadings, if (!is.null(loadings)) row_labels(loadings))
  lengths <- loadings$x^2 + (loadings$y %||% 0)^2
  longest <- utils::head(order(-lengths), check_count(arrows, "arrows", 0))
  # Short arrows crowd the middle, unless there are few in all.
  short <- max(lengths, 0) * if (length(lengths) > 8) 0.06 else 1e-3
  list(
    scores = coordinates(scores, rownames(scores)),
    loadings = loadings[longest[lengths[longest] > short], , drop = FALSE],
    axes = axes[choices],
    equal = TRUE
  )
}

# Ends a method that draws a view. The view's own `clusters`, if it has them, are numbered at their
# means. ?plot.occam_pca describes the arguments. The view leaves out the `empty` rows.
show_view <- function(view, title, ..., color = NULL, frame = FALSE, label = NULL) {
  view$scores$group <- as_groups(without_empty(color, view$empty), nrow(view$scores)) %||%
    view$clusters
  if (!isFALSE(frame)) {
    frame <- check_choice(if (isTRUE(frame)) "convex" else frame, c("convex", "norm"), "frame")
  }
  figure <- if (length(view$axes) == 1) histogram_view else plane_view
  groups <- view$scores$group
  key_title <- if (is.null(color) && !is.null(groups)) {
    "Cluster"
  } else {
    view$key_title %||% if (length(groups)) " "
  }
  show_figure(
    figure(
      view,
      frame,
      label,
      title = title,
      key_title = key_title,
      legend = nlevels(groups) <= 12
    ),
    ...
  )
}

histogram_view <- function(view, frame, label, ...) {
  values <- view$scores$x
  groups <- view$scores$group
  if (length(values) == 0) {
    stop_occam("There are no scores to draw.")
  }
  check_plottable(scatter_limits(values))
  breaks <- histogram_breaks(values)
  k <- max(nlevels(groups), 1)
  cells <- as.integer(groups %||% 1L) + k * (findInterval(values, breaks, all.inside = TRUE) - 1L)
  counts <- matrix(tabulate(cells, k * (length(breaks) - 1)), k)
  marks <- histogram_marks(breaks, counts, if (length(groups)) group_keys(groups))
  new_figure(view[c("scores", "loadings")], marks, x = view$axes, y = "Rows", ...)
}

plane_view <- function(view, frame, label, ...) {
  scores <- view$scores
  groups <- scores$group
  varies <- any(scores$x != scores$x[1] | scores$y != scores$y[1])
  seen <- lapply(
    scores[c("x", "y")],
    if (varies) scatter_limits else function(values) range(values, -1, 1)
  )
  # Arrows start at the origin, and the longest reaches about as far as the rows do.
  reach <- max(sqrt(view$loadings$x^2 + view$loadings$y^2), 0)
  stretch <- if (nrow(scores)) {
    0.4 * max(vapply(seen, function(ends) diff(range(0, ends)), 0)) / reach
  } else {
    1
  }
  tips <- lapply(view$loadings[c("x", "y")], `*`, stretch)
  outlines <- if (!isFALSE(frame)) outline_marks(scores$x, scores$y, groups, frame)
  limits <- lapply(c(x = "x", y = "y"), function(side) {
    range(
      seen[[side]],
      if (reach > 0) c(0, 1.2 * tips[[side]]),
      if (nrow(scores) <= max_points) unlist(lapply(outlines, `[[`, side))
    )
  })
  if (view$equal) {
    # Neither side is so much the shorter that the panel becomes a strip.
    least <- c(0.9 * diff(limits$y), 0.6 * diff(limits$x))
    limits <- Map(
      function(ends, least) range(ends, mean(ends) + c(-0.5, 0.5) * least),
      limits,
      least
    )
  }
  axes <- Map(view$axes, limits, f = function(title, ends) {
    ticks <- round_breaks(ends / if (reach > 0) stretch else 1)
    second <- if (reach > 0) {
      list(
        title = view$arrow_title %||% "Loading",
        origin = 0,
        unit = stretch,
        breaks = ticks[abs(ticks) <= max(1, 1.2 * reach)]
      )
    }
    new_axis(title, limits = ends, second = second)
  })
  named <- check_flag(label %||% (nrow(scores) <= max_labels && !is.null(scores$label)), "label")
  if (named && nrow(scores) > 5 * max_labels) {
    stop_occam("{nrow(scores)} rows are too many to {.arg label}: the limit is {5 * max_labels}.")
  }
  new_figure(
    view[c("scores", "loadings")],
    row_marks(scores$x, scores$y, groups, seen, if (reach > 0) 0.8 else 1),
    outlines,
    mark("arrow", x = 0, y = 0, xend = tips$x, yend = tips$y, color = ink$text, size = 0.9),
    if (!is.null(view$clusters)) center_marks(scores$x, scores$y, view$clusters, view$weights),
    if (is.null(view$clusters) && nlevels(groups) > 12) center_marks(scores$x, scores$y, groups),
    if (reach > 0) {
      mark(
        "label",
        x = tips$x,
        y = tips$y,
        label = short_names(view$loadings$label),
        angle = atan2(tips$y, tips$x),
        color = ink$text,
        bold = TRUE
      )
    },
    if (named) {
      mark(
        "label",
        x = scores$x,
        y = scores$y,
        label = short_names(scores$label %||% seq_len(nrow(scores))),
        angle = pi / 2,
        color = ink$faint,
        size = 0.8
      )
    },
    x = axes[[1]],
    y = axes[[2]],
    equal = view$equal,
    note = density_note(scores$x, scores$y, seen),
    ...
  )
}
