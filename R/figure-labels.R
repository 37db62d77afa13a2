# Labels that do not overlap. Only a renderer knows how large its panel is, so it calls this as it
# draws, in inches from the panel's lower left corner.

# The "label" marks of a panel as one table, after the points that they should not cover. A label
# may be `bold`, have a `border`, and prefer an `angle` from its place. With none, it sits on that
# place.
panel_labels <- function(marks) {
  of_type <- function(type) {
    vctrs::vec_rbind(!!!Filter(function(mark) attr(mark, "type") == type, marks))
  }
  labels <- of_type("label")
  if (nrow(labels) == 0) {
    return(NULL)
  }
  points <- of_type("point")
  points <- if (nrow(points) %in% 1:300) {
    cbind(points[intersect(c("x", "y", "panel"), names(points))], label = "")
  }
  all <- vctrs::vec_rbind(
    points,
    labels[names(labels) != "key"],
    new_frame(bold = NA, border = NA_character_, angle = NA_real_)[0, ]
  )
  all$bold <- all$bold %in% TRUE
  all[is.finite(all$x + all$y) & !is.na(all$label), ]
}

# Each label with the centre `at_x`, `at_y` of its box, the box's `width` and `height`, and the end
# `edge_x`, `edge_y` of a line from its place. `measure(label, bold)` gives widths at size 1. If
# they do not all fit, they shrink.
place_labels <- function(labels, panel, measure) {
  point <- !nzchar(labels$label)
  taken <- cbind(labels$x, labels$y, 0.06, 0.06)[point, , drop = FALSE]
  labels <- labels[
    !point & labels$x >= 0 & labels$x <= panel[1] & labels$y >= 0 & labels$y <= panel[2],
  ]
  widths <- measure(labels$label, labels$bold) * labels$size
  padding <- ifelse(is.na(labels$border), 0.02, 0.08)
  for (shrink in c(1, 0.88, 0.76)) {
    labels$width <- widths * shrink + padding
    labels$height <- font_sizes[["text"]] / 72 * labels$size * shrink + padding * 0.75
    boxes <- free_boxes(labels, taken, panel)
    if (!attr(boxes, "crowded")) break
  }
  labels[c("at_x", "at_y", "size")] <- list(boxes[, 1], boxes[, 2], labels$size * shrink)
  labels$edge_x <- pmin(
    pmax(labels$x, labels$at_x - labels$width / 2),
    labels$at_x + labels$width / 2
  )
  labels$edge_y <- pmin(
    pmax(labels$y, labels$at_y - labels$height / 2),
    labels$at_y + labels$height / 2
  )
  labels$leader <- sqrt((labels$edge_x - labels$x)^2 + (labels$edge_y - labels$y)^2) > 0.07
  labels
}

# A box is a row of its centre, width and height. Each label in turn takes the nearest free place
# around its own, or else the one that covers least.
free_boxes <- function(labels, taken, panel) {
  turns <- c(0, rbind(1:7, -(1:7)), 8) * pi / 8
  gaps <- rep(seq(0.04, 1, by = 0.08), each = length(turns))
  points <- nrow(taken)
  crowded <- FALSE
  for (i in seq_len(nrow(labels))) {
    size <- c(labels$width[i], labels$height[i])
    centred <- is.na(labels$angle[i])
    direction <- turns + if (centred) pi / 2 else labels$angle[i]
    offset <- function(part, extent) {
      c(if (centred) 0, part * gaps + pmin(1, pmax(-1, 2 * part)) * extent / 2)
    }
    x <- labels$x[i] + offset(cos(direction), size[1])
    y <- labels$y[i] + offset(sin(direction), size[2])
    shared <- function(at, j) {
      pmax(
        outer(at + size[j] / 2, taken[, j] + taken[, j + 2] / 2, pmin) -
          outer(at - size[j] / 2, taken[, j] - taken[, j + 2] / 2, pmax),
        0
      )
    }
    outside <- pmax(
      size[1] / 2 - x,
      x + size[1] / 2 - panel[1],
      size[2] / 2 - y,
      y + size[2] / 2 - panel[2],
      0
    )
    # A label that marks its own place may cover points.
    covered <- drop((shared(x, 1) * shared(y, 2)) %*% (!centred | seq_len(nrow(taken)) > points)) +
      outside
    best <- which.min(covered)
    crowded <- crowded || covered[best] > 0
    taken <- rbind(taken, c(x[best], y[best], size))
  }
  structure(utils::tail(taken, nrow(labels)), crowded = crowded)
}
