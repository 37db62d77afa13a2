# Marks and figures that several results share.

# A line through points, with the `chosen` ones marked.
curve_marks <- function(
  x,
  y,
  chosen,
  label = say("Chosen: {x[chosen]}"),
  panel = NULL,
  zero = TRUE
) {
  list(
    if (zero) mark("blank", x = x[1], y = 0, panel = panel),
    joined_marks(x = x, y = y, panel = panel),
    if (any(chosen)) chosen_mark(x[chosen], y[chosen], label, panel)
  )
}

joined_marks <- function(...) {
  list(mark("line", ...), mark("point", ...))
}

chosen_mark <- function(x, y, key, panel = NULL) {
  mark("point", x = x, y = y, panel = panel, color = ink$accent, size = 1.7, key = key)
}

error_marks <- function(x, y, error, ...) {
  mark("segment", x = x, xend = x, y = y - error, yend = y + error, size = 0.7, ...)
}

# Upright bars, or with `across`, bars that lie along the x axis.
bar_marks <- function(at, values, ..., across = FALSE, half = 0.38, from = 0) {
  if (across) {
    mark("rect", x = from, xend = values, y = at - half, yend = at + half, ...)
  } else {
    mark("rect", x = at - half, xend = at + half, y = from, yend = values, ...)
  }
}

guide_rule <- function(...) {
  mark("rule", ..., color = ink$faint, size = 0.7, dashed = TRUE)
}

# A shaded table. `shade` runs from -1, blue, to 1, orange, and has the row and column labels. `key`
# names those two ends.
grid_figure <- function(data, shade, text, ..., x, y = NULL, key = NULL) {
  across <- as.vector(col(shade))
  down <- -as.vector(row(shade))
  strength <- pmin(abs(as.vector(shade)), 1)
  fill <- tint(ifelse(as.vector(shade) < 0, ink$main, ink$accent), 0.85 * strength)
  # About this many letters fit across the table, and lines down it.
  size <- min(1, 62 / ncol(shade) / (max(nchar(text), na.rm = TRUE) + 1), 24 / nrow(shade))
  new_figure(
    data,
    mark(
      "rect",
      x = across - 0.5,
      xend = across + 0.5,
      y = down - 0.5,
      yend = down + 0.5,
      color = fill,
      border = ink$grid
    ),
    if (size >= 0.5) {
      mark(
        "text",
        x = across,
        y = down,
        label = as.vector(text),
        size = size,
        color = ifelse(strength > 0.75, "white", ink$text)
      )
    },
    if (length(key)) key_mark(key, tint(c(ink$main, ink$accent), 0.7)),
    x = named_axis(colnames(shade), title = x, across = TRUE, width = 20, tight = TRUE),
    y = named_axis(rownames(shade), -seq_len(nrow(shade)), y, tight = TRUE),
    ...
  )
}

# Bars of each level's exposure, in that `unit`, under any `marks(at, shown)`. `rows` has each
# `level` and its `exposure`. Levels that are `ordered` are all shown, and of others the heaviest.
exposure_figure <- function(data, rows, ordered, title, y, unit, marks) {
  shown <- rows[sort(utils::head(order(-rows$exposure), if (ordered) Inf else 40)), ]
  named <- seq(1, nrow(shown), if (ordered) ceiling(nrow(shown) / 20) else 1)
  at <- seq_len(nrow(shown))
  figure <- function(..., y) {
    new_figure(
      data,
      ...,
      title = title,
      x = named_axis(shown$level[named], named, across = TRUE, width = 24),
      y = y,
      note = part_note(nrow(shown), nrow(rows), "levels")
    )
  }
  if (is.null(marks)) {
    return(figure(bar_marks(at, shown$exposure), y = unit))
  }
  marks <- figure(marks(at, shown), y = y)$marks
  reach <- range(0, unlist(lapply(marks, function(mark) c(mark$y, mark$yend))), finite = TRUE)
  stretch <- 0.3 * (if (diff(reach) > 0) diff(reach) else 1) / max(shown$exposure)
  second <- list(
    title = unit,
    origin = reach[1],
    unit = stretch,
    breaks = round_breaks(c(0, max(shown$exposure)))
  )
  bars <- bar_marks(
    at,
    reach[1] + stretch * shown$exposure,
    from = reach[1],
    color = "grey80",
    key = unit
  )
  figure(bars, marks, y = new_axis(y, second = second))
}

# `counts` has a row for each of the `groups`, which are stacked.
histogram_marks <- function(breaks, counts, groups = NULL, panel = NULL) {
  tops <- matrix(apply(counts, 2, cumsum), nrow(counts))
  mark(
    "rect",
    x = breaks[col(tops)],
    xend = breaks[col(tops) + 1],
    y = c(tops - counts),
    yend = c(tops),
    color = group_colors(nrow(counts))[row(tops)],
    key = groups[row(tops)],
    panel = panel
  )
}

histogram_breaks <- function(values) {
  breaks <- pretty(scatter_limits(values), min(60, max(10, 2 * sqrt(length(values)))))
  if (length(breaks) == 1) breaks + c(-0.5, 0.5) else breaks
}

# The note on a figure that shows only some of its things.
part_note <- function(shown, all, noun, which = "largest") {
  say(if (shown < all) "Only the {which} {shown} of {all} {noun} are shown.")
}
