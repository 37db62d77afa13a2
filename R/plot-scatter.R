# Rows in the plane. Past this many, density takes the place of points.
max_points <- 5000

# `color` as a factor of at most `rows` entries, or NULL.
as_groups <- function(color, rows) {
  if (is.null(color)) {
    return(NULL)
  }
  if (!is.atomic(color) || length(color) != rows) {
    stop_argument(color, "color", paste("a vector with a group for each of the", rows, "rows"))
  }
  if (is.numeric(color) && length(unique(color)) > 12) {
    breaks <- unique(stats::quantile(color, 0:5 / 5, na.rm = TRUE, names = FALSE))
    if (length(breaks) > 2) {
      return(cut(color, breaks, include.lowest = TRUE))
    }
    return(cut(color, 5))
  }
  droplevels(as.factor(color), exclude = NULL)
}

# On large data, a few remote rows should not squeeze the rest into a corner.
scatter_limits <- function(values) {
  all <- range(values)
  if (length(values) <= max_points) {
    return(all)
  }
  most <- stats::quantile(values, c(0.001, 0.999), names = FALSE)
  if (most[1] == most[2]) {
    return(all)
  }
  most <- most + c(-0.15, 0.15) * diff(most)
  c(max(all[1], most[1]), min(all[2], most[2]))
}

# Returns the boxes of the points, when there are few enough to label around.
draw_rows <- function(x, y, groups, strength = 1) {
  colors <- if (is.null(groups)) ink$main else group_colors(nlevels(groups))
  group <- if (is.null(groups)) rep(1L, length(x)) else as.integer(groups)
  if (length(x) > max_points) {
    draw_density(x, y, group, colors)
    return(no_boxes)
  }
  shapes <- c(16, 17, 15, 18)[(group - 1) %/% 8 %% 4 + 1]
  size <- min(1, max(0.35, (200 / length(x))^0.3))
  graphics::points(x, y, pch = shapes, cex = size, col = tint(colors, strength)[group])
  if (length(x) > 200) {
    return(no_boxes)
  }
  at <- in_inches(x, y)
  boxes_around(at[, 1], at[, 2], 0.05, 0.05)
}

# Each cell takes the colour of its largest group, darker with more rows.
draw_density <- function(x, y, group, colors) {
  usr <- graphics::par("usr")
  cells <- pmin(pmax(round(graphics::par("pin") * 26), 20), 250)
  step <- c(usr[2] - usr[1], usr[4] - usr[3]) / cells
  across <- floor((x - usr[1]) / step[1])
  up <- floor((y - usr[3]) / step[2])
  shown <- which(across >= 0 & across < cells[1] & up >= 0 & up < cells[2])
  cell <- (across + cells[1] * up)[shown] + 1
  pairs <- vctrs::vec_count(cell + prod(cells) * (group[shown] - 1))
  pairs <- pairs[!duplicated((pairs$key - 1) %% prod(cells)), ]
  index <- (pairs$key - 1) %% prod(cells)
  counts <- tabulate(cell, prod(cells))[index + 1]
  left <- usr[1] + step[1] * index %% cells[1]
  bottom <- usr[3] + step[2] * index %/% cells[1]
  fill <- tint(
    colors[(pairs$key - 1) %/% prod(cells) + 1],
    0.22 + 0.78 * log(counts) / log(max(counts, 2))
  )
  graphics::rect(
    left,
    bottom,
    left + step[1],
    bottom + step[2],
    col = fill,
    border = fill,
    lwd = 0.3
  )
  outside <- length(x) - length(shown)
  graphics::mtext(
    paste(
      say(
        "{length(x)} rows, darker where there are more",
        if (outside) "{outside} lie beyond the axes"
      ),
      collapse = "; "
    ),
    side = 1,
    line = 3.8,
    adj = 0,
    cex = 0.7 * graphics::par("cex"),
    col = ink$faint
  )
}

# For rows with a single coordinate.
draw_histogram <- function(values, groups, settings, ...) {
  check_plottable(scatter_limits(values))
  breaks <- histogram_breaks(values)
  bin <- findInterval(values, breaks, all.inside = TRUE)
  k <- max(nlevels(groups), 1)
  group <- if (is.null(groups)) 1L else as.integer(groups)
  counts <- matrix(tabulate(group + k * (bin - 1L), k * (length(breaks) - 1)), k)
  draw_counts(breaks, counts, settings, ...)
}

histogram_breaks <- function(values) {
  breaks <- pretty(scatter_limits(values), min(60, max(10, 2 * sqrt(length(values)))))
  if (length(breaks) == 1) breaks + c(-0.5, 0.5) else breaks
}

# `counts` has a row for each group.
draw_counts <- function(breaks, counts, settings, ...) {
  tops <- matrix(apply(counts, 2, cumsum), nrow(counts))
  open_plot(settings, xlim = range(breaks), ylim = c(0, max(tops)), ylab = "Rows", ...)
  graphics::rect(
    breaks[col(tops)],
    tops - counts,
    breaks[col(tops) + 1],
    tops,
    col = group_colors(nrow(counts))[row(tops)],
    border = NA
  )
}
