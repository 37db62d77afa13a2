# Rows in the plane.

# Past this many rows, points would cover each other, and their density takes their place.
max_points <- 5000

# More names than this cannot be read in one panel.
max_labels <- 60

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

group_keys <- function(groups) {
  keys <- make.unique(short_names(ifelse(is.na(levels(groups)), "NA", levels(groups))))
  factor(keys, keys)
}

# `limits` has the range of `x` and of `y` that will be shown.
row_marks <- function(
  x,
  y,
  groups = NULL,
  limits = lapply(list(x, y), scatter_limits),
  strength = 1,
  panel = NULL
) {
  colors <- if (is.null(groups)) ink$main else group_colors(nlevels(groups))
  group <- if (is.null(groups)) rep(1L, length(x)) else as.integer(groups)
  keys <- if (!is.null(groups)) group_keys(groups)
  if (length(x) > max_points) {
    return(list(
      density_marks(x, y, group, colors, limits, panel),
      if (length(keys)) key_mark(keys, colors)
    ))
  }
  # The rare groups go on top.
  rows <- order(-tabulate(group)[group])
  group <- group[rows]
  mark(
    "point",
    x = x[rows],
    y = y[rows],
    color = tint(colors, strength)[group],
    key = keys[group],
    panel = panel,
    shape = c(16, 17, 15, 18)[(group - 1) %/% 8 %% 4 + 1],
    size = min(1, max(0.35, (200 / length(x))^0.3))
  )
}

# Each cell takes the colour of its largest group, darker with more rows.
density_marks <- function(x, y, group, colors, limits, panel, cells = 110) {
  low <- vapply(limits, min, 0)
  step <- pmax(vapply(limits, max, 0) - low, 1e-300) / (cells - 1)
  across <- round((x - low[1]) / step[1])
  up <- round((y - low[2]) / step[2])
  shown <- which(across >= 0 & across < cells & up >= 0 & up < cells)
  cell <- (across + cells * up)[shown]
  pairs <- vctrs::vec_count(cell + cells^2 * (group[shown] - 1))$key
  pairs <- pairs[!duplicated(pairs %% cells^2)]
  index <- pairs %% cells^2
  counts <- tabulate(cell + 1, cells^2)[index + 1]
  left <- low[1] + step[1] * (index %% cells - 0.5)
  bottom <- low[2] + step[2] * (index %/% cells - 0.5)
  fill <- tint(colors[pairs %/% cells^2 + 1], 0.22 + 0.78 * log(counts) / log(max(counts, 2)))
  mark(
    "rect",
    x = left,
    xend = left + step[1],
    y = bottom,
    yend = bottom + step[2],
    color = fill,
    panel = panel
  )
}

density_note <- function(x, y, limits) {
  if (length(x) > max_points) {
    outside <- sum(
      x < min(limits[[1]]) | x > max(limits[[1]]) | y < min(limits[[2]]) | y > max(limits[[2]])
    )
    say(
      "{length(x)} rows, darker where there are more.",
      if (outside) "{outside} far one{?s} {?is/are} not shown."
    )
  }
}

# Each group's name at its mean.
center_marks <- function(x, y, groups, weights = NULL) {
  k <- nlevels(groups)
  sums <- function(values) group_sums(as.integer(groups), k, values * weights %||% 1)
  mass <- group_sums(as.integer(groups), k, weights)
  if (k <= max_labels) {
    mark(
      "label",
      x = sums(x) / mass,
      y = sums(y) / mass,
      label = levels(group_keys(groups)),
      color = ink$text,
      border = group_colors(k),
      bold = TRUE
    )
  }
}

# Around each group: its "convex" hull, or the ellipse that holds 95% of a "norm"al with its
# moments.
outline_marks <- function(x, y, groups, shape) {
  groups <- groups %||% factor(integer(length(x)))
  Map(split(seq_along(x), groups), group_colors(nlevels(groups)), f = function(rows, color) {
    at <- cbind(x[rows], y[rows])
    if (length(rows) < 3) {
      return(NULL)
    }
    if (shape == "convex") {
      hull <- grDevices::chull(at)
      edge <- at[c(hull, hull[1]), , drop = FALSE]
    } else {
      axes <- eigen(stats::cov(at), TRUE)
      turn <- seq(0, 2 * pi, length.out = 61)
      edge <- t(
        colMeans(at) +
          axes$vectors %*%
            (sqrt(stats::qchisq(0.95, 2) * pmax(axes$values, 0)) * rbind(cos(turn), sin(turn)))
      )
    }
    mark("line", x = edge[, 1], y = edge[, 2], color = color, size = 0.7)
  })
}
