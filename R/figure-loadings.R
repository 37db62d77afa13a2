# Figures of a matrix of loadings, with a column for each component.

# Bars for the largest loadings of each chosen component. `axes` names the components.
loading_bars <- function(loadings, choices, axes) {
  choices <- check_components(choices, ncol(loadings))
  chosen <- loadings[, choices, drop = FALSE]
  top <- utils::head(order(-apply(abs(chosen), 1, max)), 20)
  top <- top[order(chosen[top, 1])]
  bars <- loading_rows(loadings, top, choices)
  series <- rep(seq_along(choices), each = length(top))
  slot <- 0.8 / length(choices)
  new_figure(
    bars,
    bar_marks(
      seq_along(top) + 0.4 - slot * (series - 0.5),
      bars$loading,
      across = TRUE,
      half = slot / 2,
      color = group_colors(length(choices))[series],
      key = axes[choices][series]
    ),
    title = "Largest loadings",
    x = "Loading",
    y = named_axis(row_labels(loadings)[top]),
    note = part_note(length(top), nrow(loadings), "features")
  )
}

loading_rows <- function(loadings, rows, choices) {
  new_frame(
    component = rep(choices, each = length(rows)),
    variable = rep(row_labels(loadings)[rows], length(choices)),
    loading = as.vector(loadings[rows, choices])
  )
}

# Loadings in the order of the columns. If each name holds a number and those rise, as ages and
# terms do, the numbers are the axis.
loading_curves <- function(loadings, choices, axes) {
  choices <- check_components(choices, ncol(loadings))
  names <- row_labels(loadings)
  pattern <- "^(\\D*)(\\d+[.]?\\d*)(\\D*)$"
  at <- if (all(grepl(pattern, names))) as.double(sub(pattern, "\\2", names))
  numbered <- length(at) > 0 && !is.unsorted(at, strictly = TRUE)
  curves <- loading_rows(loadings, seq_along(names), choices)
  curves$position <- if (numbered) at else seq_along(names)
  series <- match(curves$component, choices)
  along <- function(type) {
    mark(
      type,
      x = curves$position,
      y = curves$loading,
      group = series,
      color = group_colors(length(choices))[series],
      key = axes[curves$component]
    )
  }
  shown <- even_positions(length(names), 40)
  stem <- gsub("^[X_. ]+|[_. ]+$", "", sub(pattern, "\\1\\3", names[1]))
  new_figure(
    curves,
    guide_rule(y = 0),
    along("line"),
    if (length(names) <= 40) along("point"),
    title = "Loadings, in the order of the columns",
    x = if (numbered) {
      new_axis(if (nzchar(stem)) stem else "Column")
    } else {
      named_axis(names[shown], shown, across = TRUE, width = 18)
    },
    y = "Loading"
  )
}

# Each chosen component's largest loadings, grouped by the component that they mark most.
loading_grid <- function(loadings, choices, title) {
  choices <- check_components(
    choices %||% as.double(seq_len(min(ncol(loadings), 12))),
    ncol(loadings)
  )
  rownames(loadings) <- row_labels(loadings)
  chosen <- loadings[, choices, drop = FALSE]
  relative <- t(t(chosen) / pmax(apply(abs(chosen), 2, max), 1e-300))
  each <- if (nrow(chosen) <= 24) nrow(chosen) else max(2, 24 %/% length(choices))
  top <- unique(as.vector(apply(-abs(relative), 2, function(values) order(values)[seq_len(each)])))
  strength <- abs(relative[top, , drop = FALSE])
  top <- top[order(max.col(strength, "first"), -apply(strength, 1, max))]
  grid_figure(
    loading_rows(loadings, top, choices),
    relative[top, , drop = FALSE],
    format_fixed(round(chosen[top, ], 2) + 0, 2),
    title = title,
    x = "Component",
    key = if (min(chosen[top, ]) < 0) c("Negative", "Positive"),
    note = part_note(length(top), nrow(loadings), "columns")
  )
}
