# Labels that do not overlap. A box is a row of left, right, bottom and top, in
# inches. Each function takes the boxes already taken, and returns them with
# its own.

no_boxes <- matrix(numeric(), 0, 4)

boxes_around <- function(x, y, width, height) {
  cbind(x - width / 2, x + width / 2, y - height / 2, y + height / 2)
}

overlaps <- function(box, taken) {
  any(box[1] < taken[, 2] & box[2] > taken[, 1] & box[3] < taken[, 4] & box[4] > taken[, 3])
}

in_inches <- function(x, y) {
  cbind(graphics::grconvertX(x, "user", "inches"), graphics::grconvertY(y, "user", "inches"))
}

# Puts each label, in order, at the first free place around its point, starting
# from the direction `angle`. One that finds none within `reach` is left out.
place_labels <- function(
  x,
  y,
  labels,
  taken = no_boxes,
  angle = pi / 2,
  reach = 0.6,
  cex = 0.8,
  col = ink$text,
  font = 1
) {
  anchors <- in_inches(x, y)
  usr <- graphics::par("usr")
  region <- in_inches(usr[1:2], usr[3:4])
  turns <- c(0, rbind(1:5, -(1:5)), 6) * pi / 6
  gaps <- rep(seq(0.04, reach, by = 0.08), each = length(turns))
  widths <- graphics::strwidth(labels, "inches", cex = cex, font = font) + 0.05
  height <- 1.6 * graphics::strheight("M", "inches", cex = cex)
  for (i in seq_along(labels)) {
    direction <- rep_len(angle, length(labels))[i] + turns
    across <- cos(direction) * gaps + pmin(1, pmax(-1, 2 * cos(direction))) * widths[i] / 2
    up <- sin(direction) * gaps + pmin(1, pmax(-1, 2 * sin(direction))) * height / 2
    boxes <- boxes_around(anchors[i, 1] + across, anchors[i, 2] + up, widths[i], height)
    inside <- boxes[, 1] >= region[1, 1] &
      boxes[, 2] <= region[2, 1] &
      boxes[, 3] >= region[1, 2] &
      boxes[, 4] <= region[2, 2]
    free <- Find(function(j) !overlaps(boxes[j, ], taken), which(inside))
    if (is.null(free)) {
      next
    }
    draw_label(
      anchors[i, ],
      boxes[free, ],
      labels[i],
      gaps[free] > 0.1,
      cex = cex,
      col = rep_len(col, length(labels))[i],
      font = font
    )
    taken <- rbind(taken, boxes[free, ])
  }
  invisible(taken)
}

draw_label <- function(anchor, box, label, leader, col, ...) {
  edge <- pmin(pmax(anchor, box[c(1, 3)]), box[c(2, 4)])
  x <- graphics::grconvertX(c(anchor[1], edge[1], mean(box[1:2])), "inches")
  y <- graphics::grconvertY(c(anchor[2], edge[2], mean(box[3:4])), "inches")
  if (leader) {
    graphics::segments(x[1], y[1], x[2], y[2], col = col, lwd = 0.5, lty = 3)
  }
  # A white rim keeps the text readable over a dense cloud.
  rim <- seq_len(8) * pi / 4
  graphics::text(
    x[3] + graphics::xinch(0.012) * cos(rim),
    y[3] + graphics::yinch(0.012) * sin(rim),
    label,
    col = "white",
    ...
  )
  graphics::text(x[3], y[3], label, col = col, ...)
}

# Numbered discs at the points, moved aside where two would cover each other.
place_markers <- function(x, y, labels, colors, taken = no_boxes) {
  size <- 1.15 * graphics::par("csi")
  anchors <- in_inches(x, y)
  spiral <- 0:60
  for (i in seq_along(labels)) {
    boxes <- boxes_around(
      anchors[i, 1] + 0.3 * size * sqrt(spiral) * cos(2.4 * spiral),
      anchors[i, 2] + 0.3 * size * sqrt(spiral) * sin(2.4 * spiral),
      size,
      size
    )
    free <- Find(function(j) !overlaps(boxes[j, ], taken), spiral + 1)
    if (is.null(free)) {
      next
    }
    at_x <- graphics::grconvertX(mean(boxes[free, 1:2]), "inches")
    at_y <- graphics::grconvertY(mean(boxes[free, 3:4]), "inches")
    graphics::segments(x[i], y[i], at_x, at_y, col = ink$text)
    graphics::points(at_x, at_y, pch = 21, cex = 2.7, lwd = 2, col = colors[i], bg = "white")
    graphics::text(at_x, at_y, labels[i], cex = 0.75, font = 2, col = ink$text)
    taken <- rbind(taken, boxes[free, ])
  }
  invisible(taken)
}
