# A working's picture: a panel for each of its steps.

# One panel of plot(): `points` labelled by their row names, and in `...` its other scene_part()s.
# `keys` name the groups, and the axes are `equal` where distances matter. NULL unless the points
# are on a line or in the plane.
scene <- function(title, points, groups = 1L, ..., keys = NULL, note = NULL, equal = TRUE) {
  if (is.null(points) || ncol(points) > 2) {
    return(NULL)
  }
  labels <- rownames(points) %||% ""
  parts <- vctrs::vec_rbind(scene_part("point", points, groups, label = labels), ...)
  structure(
    new_frame(step = rep(title, nrow(parts)), !!!parts),
    axes = colnames(points),
    keys = keys,
    note = note,
    equal = equal && ncol(points) == 2
  )
}

# Each row of `at` is a place, with any `end`. The kinds are those of `scene_styles`.
scene_part <- function(kind, at, group = NA_integer_, end = at, label = "") {
  # On a line, centres and queries stand above the rows, so that what joins them can be seen.
  height <- function(places, raised) if (ncol(places) == 2) places[, 2] else as.double(raised)
  raised <- !kind %in% c("point", "line", "ring")
  columns <- list(
    kind = kind,
    x = at[, 1],
    y = height(at, raised),
    xend = end[, 1],
    yend = height(end, raised || kind == "line"),
    group = as.integer(group),
    label = label
  )
  new_frame(!!!lapply(columns, rep_len, nrow(at)))
}

# Lines from each of the `points` to the centre of its cluster.
center_lines <- function(points, codes, centers) {
  scene_part("line", points, end = centers[codes, , drop = FALSE])
}

# Lines between `pairs` of the `points`. On a line they would hide each other.
pair_lines <- function(points, pairs) {
  if (ncol(points) == 2) center_lines(points[pairs[, 1], , drop = FALSE], pairs[, 2], points)
}

# Arrows for the rows of `from` that are elsewhere in `to`.
move_arrows <- function(from, to) {
  moving <- which(rowSums(!near(from, to)) > 0)
  scene_part("move", from[moving, , drop = FALSE], moving, to[moving, , drop = FALSE])
}

# A `value` for each `size`, with a ring at any that is `chosen`.
size_scene <- function(title, size, value, axes, chosen = NULL) {
  points <- name_matrix(cbind(size, value), NULL, axes)
  scene(
    title,
    points,
    1L,
    scene_part("curve", points, 1L),
    scene_part("ring", points[size %in% chosen, , drop = FALSE]),
    note = if (length(chosen)) "A ring marks the choice.",
    equal = FALSE
  )
}

# How each kind of part is drawn, from the back to the front.
scene_styles <- list(
  guide = list("line", dashed = TRUE, size = 0.8),
  cut = list("rule", dashed = TRUE),
  line = list("segment", size = 0.7, color = "grey60"),
  curve = list("line"),
  point = list("point", size = 1.2),
  mark = list("point", shape = 4, size = 1.7),
  ring = list("point", shape = 1, size = 2.6),
  move = list("arrow", size = 1.4),
  query = list("point", shape = 18, size = 2)
)

#' @rdname workings
#' @export
plot.occam_working <- function(x, ...) {
  state <- state_of(x)
  if (length(state[["cut"]])) {
    return(plot(x$answer, k = state$cut$k, h = state$cut$h, ...))
  }
  if (inherits(x$answer, "hclust") && !length(state$scenes) %in% 1:9) {
    return(plot(x$answer, ...))
  }
  if (length(state$scenes) == 0) {
    stop_occam(
      "This working has no picture.",
      i = "Most workings on points with one or two coordinates have one."
    )
  }
  show_figure(scenes_figure(state$scenes), ...)
}

scenes_figure <- function(scenes) {
  all <- vctrs::vec_rbind(!!!scenes)
  about <- attributes(scenes[[1]])
  colors <- group_colors(max(all$group, na.rm = TRUE))
  panels <- if (length(scenes) > 1) all$step
  marks <- Map(names(scene_styles), scene_styles, f = function(kind, style) {
    at <- which(all$kind == kind)
    rows <- all[at, ]
    columns <- list(
      x = rows$x,
      y = if (kind != "cut") rows$y,
      xend = if (kind != "cut") rows$xend,
      yend = if (kind != "cut") rows$yend,
      group = pmax(rows$group, 0L, na.rm = TRUE),
      color = ifelse(is.na(rows$group), ink$text, colors[rows$group]),
      key = if (kind == "point" && length(about$keys)) factor(about$keys, about$keys)[rows$group],
      panel = panels[at]
    )
    do.call(mark, c(style, columns[!names(columns) %in% names(style)]))
  })
  named <- which(nzchar(all$label))
  labels <- mark(
    "label",
    x = all$x[named],
    y = all$y[named],
    label = shorten(all$label[named], 14),
    color = ink$text,
    panel = panels[named],
    angle = pi / 2
  )
  # What 0.1.0 saved was all in the plane.
  equal <- about$equal %||% TRUE
  limits <- function(values) grDevices::extendrange(values, f = 0.1)
  across <- if (!equal && all(all$x == round(all$x))) whole_axis else new_axis
  upright <- all$kind != "cut"
  heights <- limits(c(all$y[upright], all$yend[upright]))
  new_figure(
    all,
    mark("blank", x = all$x, y = all$y[1], panel = panels),
    unname(marks),
    labels,
    title = if (length(scenes) > 1) "The working, step by step" else all$step[1],
    x = across(about$axes[1], limits = limits(c(all$x, all$xend))),
    y = if (length(about$axes) == 2) {
      new_axis(about$axes[2], limits = heights)
    } else {
      no_axis(limits = c(-0.7, 1.7))
    },
    note = about$note,
    equal = equal
  )
}
