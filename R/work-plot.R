# A working's picture: a panel for each of its steps.

# One panel of plot(): labelled `points`, any `marks` such as centres, and lines `from` some
# places `to` others. A `query` is a point to predict, `moves` are where the marks go next, and
# `keys` name the groups. NULL unless the points are in the plane.
scene <- function(
  title,
  points,
  groups = 1L,
  marks = NULL,
  from = NULL,
  to = NULL,
  query = NULL,
  moves = NULL,
  keys = NULL
) {
  if (NCOL(points) != 2) {
    return(NULL)
  }
  part <- function(kind, at, group, label = "", end = at) {
    columns <- list(
      step = title,
      kind = kind,
      x = at[, 1],
      y = at[, 2],
      xend = end[, 1],
      yend = end[, 2],
      group = group,
      label = label
    )
    if (NROW(at)) do.call(new_frame, lapply(columns, rep_len, nrow(at)))
  }
  moving <- if (!is.null(moves)) which(rowSums(!near(marks, moves)) > 0)
  structure(
    vctrs::vec_rbind(
      if (!is.null(from)) part("line", from, NA_integer_, end = to),
      part("point", points, groups, rownames(points)),
      if (!is.null(marks)) part("mark", marks, seq_len(nrow(marks))),
      if (length(moving)) {
        part("move", marks[moving, , drop = FALSE], moving, end = moves[moving, , drop = FALSE])
      },
      if (!is.null(query)) part("query", query, NA_integer_, "query")
    ),
    axes = colnames(points),
    keys = keys
  )
}

#' @rdname workings
#' @export
plot.occam_working <- function(x, ...) {
  scenes <- state_of(x)$scenes
  cut <- state_of(x)[["cut"]]
  if (length(cut)) {
    return(plot(x$answer, k = cut$k, h = cut$h, ...))
  }
  if (inherits(x$answer, "hclust") && !length(scenes) %in% 1:9) {
    return(plot(x$answer, ...))
  }
  if (length(scenes) == 0) {
    stop_occam("Only a working on points with two coordinates can be drawn.")
  }
  all <- vctrs::vec_rbind(!!!scenes)
  colors <- group_colors(max(all$group, na.rm = TRUE))
  part <- function(kind, type, ...) {
    rows <- all[all$kind %in% kind, ]
    color <- if (identical(kind, "line")) {
      "grey60"
    } else if (type == "label" || identical(kind, "query")) {
      ink$text
    } else {
      colors[rows$group]
    }
    mark(
      type,
      x = rows$x,
      y = rows$y,
      xend = rows$xend,
      yend = rows$yend,
      label = shorten(rows$label, 12),
      color = color,
      key = if (type == "point" && identical(kind, "point")) attr(scenes[[1]], "keys")[rows$group],
      panel = if (length(scenes) > 1) rows$step,
      ...
    )
  }
  axes <- Map(
    attr(scenes[[1]], "axes"),
    list(c(all$x, all$xend), c(all$y, all$yend)),
    f = function(title, values) {
      new_axis(title, limits = grDevices::extendrange(values, f = 0.1))
    }
  )
  figure <- new_figure(
    all,
    part("point", "blank"),
    part("line", "segment", size = 0.7),
    part("point", "point", size = 1.2),
    part("mark", "point", shape = 4, size = 1.7),
    part("move", "arrow", size = 1.4),
    part("query", "point", shape = 18, size = 2),
    part(c("point", "query"), "label", angle = pi / 2),
    title = if (length(scenes) > 1) "The working, step by step" else all$step[1],
    x = axes[[1]],
    y = axes[[2]],
    note = c(
      if (any(all$kind == "mark")) "A cross marks a centre.",
      if (any(all$kind == "move")) "An arrow is its move to the new mean.",
      if (any(all$kind == "query")) "Lines join the query to the neighbours that count."
    ),
    equal = TRUE
  )
  show_figure(figure, ...)
}
