draw_colored <- function(view, color, title, ...) {
  view$scores$group <- as_groups(color, nrow(view$scores))
  draw_view(view, title, FALSE, ...)
}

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
  as_frame <- function(values, labels) {
    values <- values %||% matrix(0, 0, length(axes))
    new_frame(
      x = values[, choices[1]],
      y = if (length(choices) == 2) values[, choices[2]],
      label = labels
    )
  }
  loadings <- as_frame(loadings, if (!is.null(loadings)) row_labels(loadings))
  lengths <- loadings$x^2 + (loadings$y %||% 0)^2
  longest <- utils::head(order(-lengths), check_count(arrows, "arrows", 0))
  # Short arrows crowd the middle, unless there are few in all.
  short <- max(lengths, 0) * if (length(lengths) > 8) 0.06 else 1e-3
  list(
    scores = as_frame(scores, rownames(scores)),
    loadings = loadings[longest[lengths[longest] > short], , drop = FALSE],
    axes = axes[choices]
  )
}

# With `clusters`, the groups are numbered at their centres.
draw_view <- function(view, title, clusters, ...) {
  settings <- plot_settings(...)
  groups <- view$scores$group
  keyed <- !is.null(groups) && nlevels(groups) <= 8
  arrows <- nrow(view$loadings) > 0 && length(view$axes) == 2
  key <- shorten(ifelse(is.na(levels(groups)), "NA", levels(groups)))
  key_title <- if (clusters) "Cluster"
  right <- 1 + 2 * arrows + if (keyed) 1.5 + lines_for(c(key, key_title)) else 0
  local_par(list(mar = c(5, 4, 2.5 + 1.8 * arrows, right)))
  if (length(view$axes) == 1) {
    if (nrow(view$scores) == 0) {
      stop_occam("There are no scores to draw.")
    }
    draw_histogram(view$scores$x, groups, settings, main = title, xlab = view$axes)
  } else {
    draw_plane(view, settings, title, marked = !is.null(groups) && (clusters || !keyed))
  }
  if (keyed) {
    side_legend(key, group_colors(nlevels(groups)), key_title, 0.3 + 2.2 * arrows)
  }
  invisible(view[c("scores", "loadings")])
}

draw_plane <- function(view, settings, title, marked) {
  scores <- view$scores
  loadings <- view$loadings
  limits <- if (any(scores$x != scores$x[1] | scores$y != scores$y[1])) {
    lapply(scores[c("x", "y")], scatter_limits)
  } else if (nrow(scores)) {
    lapply(scores[c("x", "y")], range, -1, 1)
  } else {
    list(x = c(-1, 1), y = c(-1, 1))
  }
  reach <- max(sqrt(loadings$x^2 + loadings$y^2), 0)
  # Arrows start at the origin, so it is in view.
  span <- max(vapply(limits, function(ends) diff(range(0, ends)), 0))
  stretch <- if (nrow(scores)) 0.4 * span / reach else 1
  tips <- list(x = loadings$x * stretch, y = loadings$y * stretch)
  limits <- Map(function(a, b) range(a, 1.2 * b), limits, tips)
  open_plot(
    settings,
    xlim = limits$x,
    ylim = limits$y,
    asp = 1,
    main = title,
    xlab = view$axes[1],
    ylab = view$axes[2],
    title_line = 1 + 1.8 * (reach > 0)
  )
  taken <- draw_rows(scores$x, scores$y, scores$group, if (reach > 0) 0.75 else 1)
  if (reach > 0) {
    draw_arrows(tips, stretch, view$arrow_title %||% "Loading")
  }
  if (marked) {
    taken <- rbind(taken, mark_groups(scores, view$weights))
  }
  taken <- place_labels(
    tips$x,
    tips$y,
    shorten(loadings$label),
    taken,
    atan2(tips$y, tips$x),
    font = 2
  )
  if (nrow(scores) <= 60 && !is.null(scores$label)) {
    place_labels(
      scores$x,
      scores$y,
      shorten(scores$label),
      taken,
      reach = 0.2,
      cex = 0.62,
      col = ink$faint
    )
  }
}

draw_arrows <- function(tips, stretch, title) {
  graphics::arrows(0, 0, tips$x, tips$y, length = 0.07, lwd = 1.4, col = ink$text)
  usr <- graphics::par("usr")
  for (side in 3:4) {
    ticks <- pretty(usr[if (side == 3) 1:2 else 3:4] / stretch)
    ticks <- ticks[abs(ticks) <= max(1, 1.2 * abs(unlist(tips)) / stretch)]
    style_axis(
      side,
      ticks * stretch,
      format_ticks(ticks),
      1,
      0.35,
      0.75,
      ink$text,
      lwd.ticks = 1,
      tcl = -0.2
    )
  }
  graphics::mtext(title, 3, 1.3, cex = 0.75 * graphics::par("cex"), col = ink$text)
}

mark_groups <- function(scores, weights) {
  k <- nlevels(scores$group)
  if (k > 40) {
    return(no_boxes)
  }
  group <- as.integer(scores$group)
  mass <- group_sums(group, k, weights)
  x <- group_sums(group, k, scores$x * (weights %||% 1)) / mass
  y <- group_sums(group, k, scores$y * (weights %||% 1)) / mass
  labels <- shorten(levels(scores$group))
  shown <- mass > 0
  if (all(nchar(labels) <= 2, na.rm = TRUE)) {
    return(place_markers(x[shown], y[shown], labels[shown], group_colors(k)[shown]))
  }
  place_labels(x[shown], y[shown], labels[shown], col = group_colors(k)[shown], font = 2)
}

# Bars for the largest loadings of each chosen component.
draw_loadings <- function(loadings, choices, axes, ...) {
  settings <- plot_settings(...)
  choices <- check_components(choices, ncol(loadings))
  chosen <- loadings[, choices, drop = FALSE]
  top <- utils::head(order(-apply(abs(chosen), 1, max)), 20)
  top <- top[order(chosen[top, 1])]
  bars <- new_frame(
    component = rep(choices, each = length(top)),
    variable = rep(row_labels(loadings)[top], length(choices)),
    loading = as.vector(chosen[top, ])
  )
  rows <- stats::setNames(seq_along(top), shorten(row_labels(loadings)[top]))
  open_rows(
    settings,
    rows,
    xlim = range(0, bars$loading),
    main = "Largest loadings",
    xlab = "Loading"
  )
  slot <- 0.8 / length(choices)
  series <- rep(seq_along(choices), each = length(top))
  upper <- rows + 0.4 - slot * (series - 1)
  colors <- group_colors(length(choices))
  graphics::rect(0, upper - slot, bars$loading, upper, col = colors[series], border = NA)
  top_legend(axes[choices], col = colors, pch = 15)
  invisible(bars)
}
