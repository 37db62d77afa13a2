# A figure says what to draw, and draws nothing. Each plot method builds one and ends with
# show_figure(). figure-base.R renders it with base graphics, and figure-ggplot.R with ggplot2.

# `...` are marks, or lists of them, from the back to the front. `data` is what plot() returns.
#   x, y       axes
#   note       a line under the figure
#   key_title  the legend's. With one, the legend stands at the side; `legend = FALSE` hides it
#   equal      TRUE if a unit is as long on both axes
#   free       which axes differ among the panels that the marks name: "", "y" or "xy"
new_figure <- function(
  data,
  ...,
  title,
  x,
  y,
  note = NULL,
  key_title = NULL,
  legend = TRUE,
  equal = FALSE,
  free = ""
) {
  flatten <- function(parts) {
    if (is.data.frame(parts)) list(parts) else do.call(c, lapply(parts, flatten))
  }
  marks <- Filter(nrow, flatten(list(...)))
  as_axis <- function(axis) if (is.list(axis)) axis else new_axis(axis)
  keys <- legend_keys(marks)
  list(
    data = data,
    marks = marks,
    title = title,
    note = if (length(note)) paste(note, collapse = " "),
    x = as_axis(x),
    y = as_axis(y),
    keys = keys,
    key_title = key_title,
    # More letters than this do not fit in a line above the plot.
    legend = if (!legend || nrow(keys) == 0) {
      "none"
    } else if (length(key_title) || sum(nchar(keys$key) + 6) > 85) {
      "side"
    } else {
      "top"
    },
    panels = unique(unlist(lapply(marks, `[[`, "panel"))),
    equal = equal,
    free = free
  )
}

# A data frame with a row for each thing to draw, and these columns besides `x` and `y`:
#   "point"                       `shape`, as pch numbers it
#   "line", "area"                `group`; a line has `dashed`
#   "segment", "arrow", "rect"    `xend`, `yend`; a rect may have a `border`
#   "rule"                        a line across the panel: only one of `x` and `y`; `dashed`
#   "text"                        `label`, `hjust`
#   "label"                       text that moves aside to be read: see figure-labels.R
#   "blank"                       nothing, but the axes reach it
# Rows with a `key` have an entry in the legend, and those with a `panel` are drawn only there.
mark <- function(type, ..., color = ink$main, size = 1, key = NULL) {
  defaults <- list(x = NA_real_, y = NA_real_, shape = 16, group = 1L, dashed = FALSE, hjust = 0.5)
  columns <- Filter(Negate(is.null), list(..., color = color, size = size, key = key))
  columns <- c(columns, defaults[!names(defaults) %in% names(columns)])
  rows <- if (all(lengths(columns) > 0)) max(lengths(columns)) else 0
  structure(
    frame_of(lapply(columns, function(values) rep(unname(values), length.out = rows))),
    type = type
  )
}

# An entry in the legend, for marks whose colours vary too much to have a key.
key_mark <- function(key, color) {
  mark("rect", xend = NA_real_, yend = NA_real_, key = key, color = color)
}

# A row for each key: its `color`, the `shape` of its point, and the `linetype` of its line.
legend_keys <- function(marks) {
  keys <- lapply(Filter(function(mark) !is.null(mark$key), marks), function(mark) {
    type <- attr(mark, "type")
    first <- which(!duplicated(mark$key))
    first <- if (is.factor(mark$key)) first[order(mark$key[first])] else first
    line <- type %in% c("line", "rule", "segment")
    new_frame(
      key = as.character(mark$key[first]),
      color = mark$color[first],
      shape = if (type == "point") mark$shape[first] else rep(if (line) NA else 15, length(first)),
      linetype = line * (1 + mark$dashed[first])
    )
  })
  none <- new_frame(key = character(), color = character(), shape = numeric(), linetype = numeric())
  keys <- vctrs::vec_rbind(none, !!!keys)
  # A line through points is one entry.
  keys$linetype <- stats::ave(keys$linetype, keys$key, FUN = max)
  shaped <- keys[!is.na(keys$shape), ]
  keys$shape <- shaped$shape[match(keys$key, shaped$key)]
  keys[!duplicated(keys$key), ]
}

# `limits` fixes the range, which is otherwise that of the marks. A `tight` axis adds no margin to
# it. `breaks` is a function of the range, and `format` one of those ticks. A `second` axis,
# opposite, has a `title` and `breaks`, and its value v lies at `origin + v * unit`.
new_axis <- function(
  title = NULL,
  format = format_ticks,
  breaks = round_breaks,
  limits = NULL,
  grid = TRUE,
  tight = FALSE,
  second = NULL,
  size = 1,
  upright = FALSE
) {
  as.list(environment())
}

# An axis with a name at each of `at`. Every name is shown, so many stand upright, and shrink.
named_axis <- function(
  names,
  at = seq_along(names),
  title = NULL,
  across = FALSE,
  width = 28,
  ...
) {
  names <- short_names(names, width)
  widest <- max(nchar(unlist(strsplit(names, "\n", fixed = TRUE)), "width", keepNA = FALSE), 0)
  new_axis(
    title,
    format = function(ticks) names[match(ticks, at)],
    breaks = function(limits) at,
    grid = FALSE,
    size = min(1, (if (across) 48 else 28) / length(names)),
    upright = across && length(names) * (widest + 2) > 80,
    ...
  )
}

no_axis <- function(title = NULL, ...) {
  named_axis(character(), title = title, ...)
}

# The range of the `side`, "x" or "y", in one panel or all, with its margin.
axis_range <- function(figure, side, panel = NULL) {
  own <- grepl(side, figure$free, fixed = TRUE)
  ends <- figure[[side]]$limits %||%
    unlist(lapply(figure$marks, function(mark) {
      mark <- mark_in(mark, if (own) panel)
      values <- c(mark[[side]], mark[[paste0(side, "end")]])
      if (any(is.finite(values))) range(values, finite = TRUE)
    }))
  check_plottable(ends)
  ends <- if (is.null(figure[[side]]$limits)) range(ends) else ends
  if (ends[1] == ends[2]) {
    ends <- ends + c(-1, 1) * max(0.5, abs(ends[1]) / 10)
  }
  ends + c(-1, 1) * diff(ends) * if (figure[[side]]$tight) 0 else 0.04
}

mark_in <- function(mark, panel) {
  if (is.null(panel) || is.null(mark$panel)) mark else vctrs::vec_slice(mark, mark$panel == panel)
}

# Rows and columns of panels.
panel_grid <- function(count) {
  columns <- if (count <= 3) count else ceiling(sqrt(count))
  c(ceiling(count / columns), columns)
}
