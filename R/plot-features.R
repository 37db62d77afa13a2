#' @rdname feat_plan
#' @export
plot.occam_features <- function(x, step = NULL, column = NULL, ...) {
  state <- state_of(x)
  numbers <- Filter(function(i) length(state$steps[[i]]$after) > 0, step_numbers(state$steps, step))
  if (length(numbers) == 0) {
    stop_occam("There is no step with a column to draw.")
  }
  own <- state$steps[[max(numbers)]]
  column <- check_choice(
    column %||% own$outputs[1],
    union(own$outputs, names(own$before)),
    "column"
  )
  before <- own$before[[column]]
  after <- own$after[[column]]
  if (is.null(own$state$each)) {
    before <- NULL
  }
  if (own$kind == "onehot") {
    column <- if (is.null(before)) own$inputs[1] else column
    after <- factor(own$before[[column]])
  }
  title <- paste0(shorten(column), ", after feat_", own$kind, "()")
  settings <- plot_settings(...)
  if (own$kind == "target" && length(own$state$each[[1]]$fits) == 1) {
    return(draw_credibility(own$state$each[[column]], state, settings, main = title))
  }
  after <- after %||% own$before[[column]]
  if (!is_plain_vector(after) || all(is.na(after) | is.infinite(after))) {
    stop_occam("Column {.field {column}} has no numbers or levels to draw.")
  }
  if (!is.numeric(unclass(after)) || is.factor(after)) {
    return(draw_levels(factor(after), state, settings, main = title))
  }
  panels <- Filter(
    function(values) is.numeric(unclass(values)) && any(is.finite(values)),
    list(before = before, after = after)
  )
  if (length(panels) == 2) {
    local_par(list(mfrow = 1:2))
  }
  for (side in names(panels)) {
    values <- as.double(panels[[side]])
    draw_histogram(
      values[is.finite(values)],
      NULL,
      settings,
      main = if (side == "after") title else "Before",
      xlab = column
    )
  }
  invisible(do.call(new_frame, panels))
}

draw_levels <- function(levels, state, settings, ...) {
  known <- !is.na(levels)
  sums <- function(values) cluster_sums(levels[known], nlevels(levels), values[known])
  rows <- new_frame(
    level = levels(levels),
    exposure = sums(state$exposure %||% rep(1, length(levels)))
  )
  if (!is.null(state$y) && nlevels(state$y) <= 2) {
    rows$rate <- ratio_or_na(sums(outcome_matrix(state$y)), rows$exposure)
  }
  draw_rates(rows, state, settings, ...)
}

draw_credibility <- function(encoding, state, settings, ...) {
  fit <- encoding$fits[[1]]
  rows <- new_frame(
    level = encoding$levels,
    exposure = encoding$mass,
    rate = fit$own,
    value = utils::head(fit$rates, -1)
  )
  draw_rates(rows[order(rows$value), ], state, settings, ...)
}

# Exposure, under the outcome's `rate` and any encoded `value`, for the 30 heaviest levels.
draw_rates <- function(rows, state, settings, ...) {
  shown <- rows[sort(utils::head(order(-rows$exposure), 30)), ]
  at <- seq_len(nrow(shown))
  labels <- shorten(shown$level, 18)
  upright <- sum(graphics::strwidth(labels, "inches", cex = 0.8)) * 1.4 >
    graphics::par("fin")[1] - 1.6
  local_par(list(mar = c(if (upright) 2 + lines_for(labels) else 3.5, 4, 4, 4)))
  unit <- if (is.null(state$exposure)) "Rows" else "Exposure"
  reach <- range(0, shown$rate %||% shown$exposure, shown$value, finite = TRUE)
  outcome <- paste(
    shorten(state$outcome),
    if (is.null(state$exposure)) "per row" else "per unit of exposure"
  )
  open_plot(
    settings,
    xlim = range(at) + c(-0.5, 0.5),
    ylim = reach,
    x_axis = FALSE,
    title_line = 2.2,
    ylab = if (is.null(shown$rate)) unit else outcome,
    ...
  )
  graphics::axis(
    1,
    at,
    labels,
    lwd = 0,
    las = if (upright) 2 else 1,
    cex.axis = 0.8,
    col.axis = ink$faint,
    mgp = c(3, 0.3, 0),
    gap.axis = 0
  )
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
  graphics::axis(
    4,
    reach[1] + stretch * ticks,
    format_ticks(ticks),
    lwd = 0,
    las = 1,
    cex.axis = 0.85,
    col.axis = ink$faint,
    mgp = c(3, 0.4, 0)
  )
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
  heaviest <- if (nrow(shown) < nrow(rows)) paste0(" (30 of ", format_count(nrow(rows)), " levels)")
  top_legend(
    c(paste0(unit, heaviest), "Observed", "With credibility")[keys],
    pch = (15:17)[keys],
    col = c("grey80", ink$main, ink$accent)[keys]
  )
  invisible(rows)
}
