# A figure in base graphics. All of it lies in the current figure region, so par(mfrow =) works.

draw_figure <- function(figure) {
  panels <- figure$panels %||% list(NULL)
  ranges <- lapply(panels, function(panel) {
    lapply(c(x = "x", y = "y"), axis_range, figure = figure, panel = panel)
  })
  before <- graphics::par("mar")
  on.exit(restore_margins(before))
  graphics::par(mai = numeric(4))
  graphics::plot.new()
  whole <- graphics::par("fin")
  space <- figure_space(figure, ranges, whole)
  draw_titles(figure, space, whole)
  grid <- panel_grid(length(panels))
  cell <- (whole - space$outer[2:1] - space$outer[4:3]) / grid[2:1]
  for (i in seq_along(panels)) {
    place <- c((i - 1) %% grid[2], grid[1] - 1 - (i - 1) %/% grid[2])
    low <- space$outer[2:1] + place * cell + space$inner[2:1]
    size <- pmax(cell - space$inner[2:1] - space$inner[4:3], 0.02 * cell, 1e-3)
    low <- pmax(pmin(low, whole - size), 0)
    graphics::par(mai = pmax(c(low[2:1], (whole - low - size)[2:1]), 0), new = TRUE)
    draw_panel(figure, panels[[i]], ranges[[i]])
  }
  invisible(figure$data)
}

# The margins go back to what they were, and the coordinates move with them, so that lines() and
# rect.hclust() still draw in the right place.
restore_margins <- function(margins) {
  plot <- graphics::par("plt")
  usr <- graphics::par("usr")
  graphics::par(mar = margins)
  now <- graphics::par("plt")
  ends <- c(1, 1, 3, 3)
  usr <- usr[ends] +
    (now - plot[ends]) * (usr[ends + 1] - usr[ends]) / (plot[ends + 1] - plot[ends])
  if (all(is.finite(usr) & now[ends] < now[ends + 1])) {
    graphics::par(usr = usr)
  }
}

font_cex <- function(part, size = 1) {
  size * font_sizes[[part]] / graphics::par("ps")
}

text_width <- function(text, part = "text", size = 1, ...) {
  graphics::strwidth(text, "inches", cex = font_cex(part, size), ...)
}

line_height <- function(part) {
  1.4 * font_sizes[[part]] / 72 * graphics::par("cex")
}

# In inches, from the bottom round to the right: the `outer` margins of all the panels together, for
# titles and the legend, and the `inner` ones of each, for its ticks.
figure_space <- function(figure, ranges, whole) {
  ticks <- function(axis, side) {
    unlist(lapply(ranges, function(range) axis$format(axis$breaks(range[[side]]))))
  }
  widest <- function(text, size = 1) min(max(text_width(text, size = size), 0), 0.45 * min(whole))
  if_any <- function(part, inches) if (length(part)) inches else 0
  across <- ticks(figure$x, "x")
  lines <- max(lengths(strsplit(across, "\n", fixed = TRUE)), 0)
  title <- line_height("axis_title") + 0.04
  second <- figure$y$second
  list(
    outer = 0.08 +
      c(
        if_any(figure$x$title, title) + if_any(figure$note, line_height("note")),
        if_any(figure$y$title, title),
        line_height("title") +
          0.04 +
          (figure$legend == "top") * 1.3 * line_height("text") +
          if_any(figure$x$second, title),
        if_any(second, title) +
          (figure$legend == "side") * (0.4 + widest(c(figure$keys$key, figure$key_title)))
      ),
    inner = 0.07 +
      c(
        if (figure$x$upright) widest(across, figure$x$size) else lines * line_height("text"),
        widest(ticks(figure$y, "y"), figure$y$size),
        if_any(c(figure$panels, figure$x$second), line_height("text")),
        if_any(second, widest(format_ticks(second$breaks)))
      )
  )
}

draw_titles <- function(figure, space, whole) {
  graphics::plot.window(c(0, whole[1]), c(0, whole[2]), xaxs = "i", yaxs = "i")
  write <- function(
    x,
    y,
    text,
    part,
    adj = c(0.5, 0.5),
    color = ink$text,
    room = whole[1] - 0.2,
    ...
  ) {
    if (length(text)) {
      shrink <- min(1, room / text_width(text, part, ...))
      graphics::text(x, y, text, adj, cex = font_cex(part, shrink), col = color, xpd = NA, ...)
    }
  }
  margins <- space$outer + space$inner
  middle <- (margins[2:1] + whole - margins[4:3]) / 2
  half <- line_height("axis_title") / 2
  top <- whole[2] - 0.1
  write(0.1, top, figure$title, "title", c(0, 1), font = 2)
  write(0.1, 0.1, figure$note, "note", c(0, 0), ink$faint)
  write(middle[1], space$outer[1] - half, figure$x$title, "axis_title")
  write(middle[1], whole[2] - space$outer[3] + half, figure$x$second$title, "axis_title")
  write(0.08 + half, middle[2], figure$y$title, "axis_title", room = whole[2] - 0.4, srt = 90)
  write(whole[1] - space$outer[4] + half, middle[2], figure$y$second$title, "axis_title", srt = -90)
  if (figure$legend == "top") {
    widths <- text_width(figure$keys$key) + 0.5
    shrink <- min(1, (whole[1] - 0.1) / sum(widths))
    y <- top - line_height("title") - 0.6 * line_height("text")
    draw_keys(figure$keys, 0.1 + shrink * (cumsum(widths) - widths), y, shrink)
  } else if (figure$legend == "side") {
    step <- min(1.2 * line_height("text"), (whole[2] - 0.8) / (nrow(figure$keys) + 1))
    x <- whole[1] - space$outer[4] + 0.04 + if (length(figure$y$second)) 2 * half + 0.04 else 0
    y <- middle[2] + step * (nrow(figure$keys) / 2 - 0:nrow(figure$keys))
    write(x, y[1], figure$key_title, "text", c(0, 0.5))
    draw_keys(figure$keys, x, y[-1], 1)
  }
}

draw_keys <- function(keys, x, y, size) {
  x <- rep_len(x, nrow(keys))
  y <- rep_len(y, nrow(keys))
  graphics::segments(x, y, x + 0.24 * size, y, col = keys$color, lty = keys$linetype, lwd = 1.5)
  graphics::points(x + 0.12 * size, y, pch = keys$shape, col = keys$color, cex = 1.2)
  graphics::text(
    x + 0.3 * size,
    y,
    keys$key,
    adj = c(0, 0.5),
    cex = font_cex("text", size),
    col = ink$text
  )
}

draw_panel <- function(figure, panel, range) {
  graphics::plot.new()
  graphics::plot.window(range$x, range$y, xaxs = "i", yaxs = "i", asp = if (figure$equal) 1 else NA)
  draw_axis(figure$x, 1)
  draw_axis(figure$y, 2)
  if (!is.null(panel)) {
    shrink <- min(1, graphics::par("pin")[1] / text_width(panel, font = 2))
    graphics::mtext(
      panel,
      3,
      0.2,
      cex = font_cex("text", shrink) * graphics::par("cex"),
      font = 2,
      col = ink$text
    )
  }
  marks <- Filter(nrow, lapply(figure$marks, mark_in, panel))
  for (mark in marks) {
    draw_mark(mark)
  }
  draw_labels(panel_labels(marks))
}

draw_axis <- function(axis, side) {
  at <- axis$breaks(graphics::par("usr")[2 * side - 1:0])
  if (axis$grid) {
    graphics::abline(v = if (side == 1) at, h = if (side == 2) at, col = ink$grid)
  }
  # axis() would leave out a label that it finds too near another.
  write <- function(side, at, labels, size = 1, upright = FALSE) {
    flat <- side == 1 && !upright
    if (length(at)) {
      graphics::mtext(
        labels,
        side,
        if (flat) -0.3 else 0.25,
        at = at,
        las = if (upright) 2 else 1,
        padj = if (flat) 1 else NA,
        cex = font_cex("text", size) * graphics::par("cex"),
        col = ink$faint
      )
    }
  }
  room <- graphics::par("pin")[side] / length(at) / (0.8 * line_height("text"))
  write(
    side,
    at,
    axis$format(at),
    if (side == 2 || axis$upright) min(axis$size, room) else axis$size,
    axis$upright
  )
  if (!is.null(axis$second)) {
    ticks <- axis$second$breaks
    write(side + 2, axis$second$origin + ticks * axis$second$unit, format_ticks(ticks))
  }
}

draw_mark <- function(mark) {
  width <- 1.5 * mark$size
  switch(
    attr(mark, "type"),
    point = graphics::points(
      mark$x,
      mark$y,
      pch = mark$shape,
      cex = mark$size,
      col = mark$color,
      lwd = 1.3
    ),
    line = for (rows in split(seq_len(nrow(mark)), mark$group)) {
      first <- rows[1]
      graphics::lines(
        mark$x[rows],
        mark$y[rows],
        col = mark$color[first],
        lwd = width[first],
        lty = 1 + mark$dashed[first]
      )
    },
    area = for (rows in split(seq_len(nrow(mark)), mark$group)) {
      graphics::polygon(
        mark$x[rows],
        mark$y[rows],
        col = mark$color[rows[1]],
        border = mark$color[rows[1]],
        lwd = 0.5
      )
    },
    segment = graphics::segments(
      mark$x,
      mark$y,
      mark$xend,
      mark$yend,
      col = mark$color,
      lwd = width
    ),
    # One too short to have a direction gets no head, and needs no warning.
    arrow = suppressWarnings(graphics::arrows(
      mark$x,
      mark$y,
      mark$xend,
      mark$yend,
      0.07,
      col = mark$color,
      lwd = width
    )),
    rect = graphics::rect(
      mark$x,
      mark$y,
      mark$xend,
      mark$yend,
      col = mark$color,
      border = mark$border %||% if (is.null(mark$key)) mark$color else NA,
      lwd = 0.4
    ),
    rule = graphics::abline(
      v = mark$x,
      h = mark$y,
      col = mark$color,
      lwd = width,
      lty = 1 + mark$dashed
    ),
    text = graphics::text(
      mark$x,
      mark$y,
      mark$label,
      adj = c(mark$hjust[1], 0.5),
      cex = font_cex("text", mark$size),
      col = mark$color
    )
  )
}

draw_labels <- function(labels) {
  if (is.null(labels)) {
    return()
  }
  usr <- graphics::par("usr")
  panel <- graphics::par("pin")
  labels$x <- (labels$x - usr[1]) / (usr[2] - usr[1]) * panel[1]
  labels$y <- (labels$y - usr[3]) / (usr[4] - usr[3]) * panel[2]
  local_par(list(usr = c(0, panel[1], 0, panel[2])))
  labels$size <- labels$size * graphics::par("cex")
  cex <- font_cex("text") / graphics::par("cex")
  labels <- place_labels(labels, panel, function(text, bold) {
    ifelse(bold, graphics::strwidth(text, cex = cex, font = 2), graphics::strwidth(text, cex = cex))
  })
  led <- labels[labels$leader, ]
  graphics::segments(led$x, led$y, led$edge_x, led$edge_y, col = ink$faint, lwd = 0.5)
  box <- labels[labels$bold, ]
  graphics::rect(
    box$at_x - box$width / 2,
    box$at_y - box$height / 2,
    box$at_x + box$width / 2,
    box$at_y + box$height / 2,
    col = "white",
    border = box$border,
    lwd = 1.5
  )
  if (nrow(labels)) {
    graphics::text(
      labels$at_x,
      labels$at_y,
      labels$label,
      adj = c(0.5, 0.4),
      cex = cex * labels$size,
      col = labels$color,
      font = 1 + labels$bold
    )
  }
}

figure_settings <- c("main", "sub", "xlab", "ylab", "xlim", "ylim")

# Takes a plot method's `...`. autoplot() passes its own `.render` through them.
show_figure <- function(figure, ..., .render = draw_figure) {
  given <- list(...)
  names <- rlang::names2(given)
  fix <- "A plot takes `main`, `sub`, `xlab`, `ylab`, `xlim`, and `ylim`"
  parameters <- if (identical(.render, draw_figure) && length(given)) {
    names(graphics::par(no.readonly = TRUE))
  }
  check_known(names, c(figure_settings, parameters), say("{fix}, and the parameters of `par()`."))
  figure$title <- given[["main"]] %||% figure$title
  figure$note <- given[["sub"]] %||% figure$note
  for (side in c("x", "y")) {
    figure[[side]]$title <- given[[paste0(side, "lab")]] %||% figure[[side]]$title
    figure[[side]]$limits <- given[[paste0(side, "lim")]] %||% figure[[side]]$limits
  }
  local_par(given[!names %in% figure_settings])
  .render(figure)
}
