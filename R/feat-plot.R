#' @rdname feat_plan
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
  settings <- plot_settings(...)
  panels <- Filter(length, own$figures[[column]])
  if (length(panels) == 0) {
    stop_occam("Column {.field {column}} has no numbers or levels to draw.")
  }
  if (!is.null(panels$levels)) {
    return(draw_rates(panels$levels, state, settings, main = title))
  }
  if (length(panels) == 2) {
    local_par(list(mfrow = 1:2))
  }
  bars <- Map(panels, names(panels), f = function(panel, stage) {
    main <- if (stage == "after") title else "Before"
    draw_counts(panel$breaks, rbind(panel$counts), settings, main = main, xlab = column)
    new_frame(from = utils::head(panel$breaks, -1), to = panel$breaks[-1], rows = panel$counts)
  })
  invisible(vctrs::vec_rbind(!!!bars, .names_to = "stage"))
}

# Exposure, under the outcome's `rate` and any encoded `value`, for the 30 heaviest levels.
draw_rates <- function(rows, state, settings, ...) {
  shown <- rows[sort(utils::head(order(-rows$exposure), 30)), ]
  at <- seq_len(nrow(shown))
  labels <- shorten(shown$level, 18)
  upright <- sum(graphics::strwidth(labels, "inches", cex = 0.8)) * 1.4 >
    graphics::par("fin")[1] - 1.6
  local_par(list(mar = c(if (upright) 2 + lines_for(labels) else 3.5, 4, 4, 4)))
  unit <- if (state$exposed) "Exposure" else "Rows"
  reach <- range(0, shown$rate %||% shown$exposure, shown$value, finite = TRUE)
  outcome <- paste(shorten(state$outcome), if (state$exposed) "per unit of exposure" else "per row")
  open_plot(
    settings,
    xlim = range(at) + c(-0.5, 0.5),
    ylim = reach,
    x_axis = FALSE,
    title_line = 2.2,
    ylab = if (is.null(shown$rate)) unit else outcome,
    ...
  )
  style_axis(1, at, labels, if (upright) 2 else 1, 0.3, 0.8, gap.axis = 0)
  stretch <- if (is.null(shown$rate)) 1 else 0.45 * diff(reach) / max(shown$exposure)
  graphics::rect(
    at - 0.4,
    reach[1],
    at + 0.4,
    reach[1] + stretch * shown$exposure,
    col = "grey80",
    border = NA
  )
  if (is.null(shown$rate)) {
    return(invisible(rows))
  }
  ticks <- pretty(c(0, shown$exposure), 3)
  style_axis(4, reach[1] + stretch * ticks, format_ticks(ticks), gap = 0.4)
  graphics::mtext(unit, 4, 2.7, adj = 0.15, col = ink$text, cex = graphics::par("cex"))
  graphics::lines(
    at,
    shown$rate,
    type = if (is.null(shown$value)) "o" else "p",
    pch = 16,
    lwd = 1.5,
    col = ink$main
  )
  if (!is.null(shown$value)) {
    graphics::lines(at, shown$value, type = "o", pch = 17, lwd = 1.5, col = ink$accent)
  }
  keys <- seq_len(2 + !is.null(shown$value))
  heaviest <- if (nrow(shown) < nrow(rows)) say(" ({nrow(shown)} of {nrow(rows)} levels)")
  top_legend(
    c(paste0(unit, heaviest), "Observed", "With credibility")[keys],
    pch = (15:17)[keys],
    col = c("grey80", ink$main, ink$accent)[keys]
  )
  invisible(rows)
}
