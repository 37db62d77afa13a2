#' @rdname feat_plan
#' @order 4
#' @export
plot.occam_features <- function(x, step = NULL, column = NULL, ...) {
  state <- state_of(x)
  drawn <- Filter(function(i) length(state$steps[[i]]$outputs) > 0, step_numbers(state$steps, step))
  if (length(drawn) == 0) {
    stop_occam("There is no step with a column to draw.")
  }
  own <- state$steps[[max(drawn)]]
  column <- check_choice(
    column %||% own$outputs[1],
    union(own$outputs, names(own$figures)),
    "column"
  )
  if (!column %in% names(own$figures)) {
    column <- own$inputs[1]
  }
  title <- say("{shorten(column)}, after {kind_of(own)$title}()")

  panels <- Filter(length, own$figures[[column]])
  if (length(panels) == 0) {
    stop_occam("Column {.field {column}} has no numbers or levels to draw.")
  }
  figure <- if (!is.null(panels$map)) {
    # From blue for the lowest rate to red for the highest.
    count <- nlevels(panels$map$regions)
    ramp <- grDevices::colorRampPalette(group_colors(9)[c(7, 1, 5, 3, 8, 2, 6, 9)])
    colors <- ramp(max(count, 2))[seq_len(count)]
    map_figure(panels$map, panels$map$regions, title, "Territory", colors)
  } else if (is.null(panels$levels)) {
    histogram_figure(panels, title, column)
  } else {
    rate_figure(panels$levels, state, title)
  }
  show_figure(figure, ...)
}

histogram_figure <- function(panels, title, column) {
  marks <- Map(panels, names(panels), f = function(panel, stage) {
    histogram_marks(
      panel$breaks,
      rbind(panel$counts),
      panel = if (length(panels) > 1) sentence_case(stage)
    )
  })
  bars <- lapply(marks, function(bars) new_frame(from = bars$x, to = bars$xend, rows = bars$yend))
  data <- vctrs::vec_rbind(!!!bars, .names_to = "stage")
  new_figure(
    data,
    marks,
    title = title,
    x = shorten(column, 60),
    y = "Rows",
    free = if (length(panels) > 1) "xy" else ""
  )
}

# Exposure, under the outcome's `rate` and any encoded `value`.
rate_figure <- function(rows, state, title) {
  ordered <- isTRUE(attr(rows, "ordered"))
  unit <- if (state$exposed) "Exposure" else "Rows"
  marks <- function(at, shown) {
    rates <- function(values, ...) {
      if (length(values)) lapply(c(if (ordered) "line", "point"), mark, x = at, y = values, ...)
    }
    list(
      rates(shown$rate, key = "Observed"),
      rates(shown$value, key = "With credibility", color = ink$accent, shape = 17)
    )
  }
  y <- say("{shorten(state$outcome)} per {if (state$exposed) 'unit of exposure' else 'row'}")
  exposure_figure(rows, rows, ordered, title, y, unit, if (!is.null(rows$rate)) marks)
}
