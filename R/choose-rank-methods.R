describe_rank <- function(x) {
  state <- attr(x, "occam")
  chosen <- x[x$chosen, ]
  names <- c(
    variance = say("{format_share(state$variance, 0)} rule"),
    elbow = "elbow",
    parallel = "parallel analysis"
  )
  rule <- say(switch(
    state$rule,
    parallel = "Parallel analysis",
    cv = "Cross-validation ({state$family} deviance)",
    "The {names[[state$rule]]}"
  ))
  others <- state$answers[names(state$answers) != state$rule]
  say(
    if (nrow(chosen) == 0) {
      "{rule} finds no component with more variance than noise has."
    } else {
      "{rule} chooses {chosen$rank} component{?s}, with {format_share(chosen$cumulative)} of the
       variance."
    },
    if (length(others)) "By other rules: {toString(paste(names[names(others)], others))}.",
    if (state$rule == "variance" && chosen$cumulative < state$variance - 1e-12) {
      "That is short of the share: raise max_rank."
    }
  )
}

rank_rows <- function(x) {
  new_frame(
    rank = x$rank,
    variance = x$variance,
    share = format_share(x$share),
    cumulative = format_share(x$cumulative),
    noise = x[["noise"]],
    deviance = if (!is.null(x[["mean"]])) format_numbers(x$mean, 5),
    se = x[["se"]],
    " " = ifelse(x$chosen, "<- chosen", "")
  )
}

#' @export
report_of.occam_choose_rank <- function(x, brief) {
  ranks <- nearest_rows(rank_rows(x), brief, abs(x$rank - sum(which(x$chosen))), 15)
  new_report(description = describe_rank(x), ranks = ranks)
}

#' @export
glance.occam_choose_rank <- function(x, ...) {
  check_dots(...)
  chosen <- x[c(which(x$chosen), NA)[1], names(x) != "chosen"]
  as_tidy(replace(chosen, "rank", sum(which(x$chosen))))
}

#' @export
plot.occam_choose_rank <- function(x, ...) {
  state <- attr(x, "occam")
  settings <- plot_settings(...)
  curve <- function(y, ...) {
    draw_curve(x$rank, y, x$chosen, "Chosen", settings, xlab = "Components", ...)
  }
  if (state$rule == "cv") {
    shown <- x[is.finite(x$mean + x$se) & x$mean <= 5 * min(x$mean), ]
    settings$ylim <- settings$ylim %||%
      range(shown$mean - shown$se, shown$mean + shown$se, x$mean[x$chosen])
    curve(
      x$mean,
      main = "Cross-validation",
      ylab = "Mean held-out deviance, with one standard error"
    )
    graphics::segments(x$rank, x$mean - x$se, x$rank, x$mean + x$se, col = ink$main)
  } else if (state$rule == "parallel") {
    settings$ylim <- settings$ylim %||% range(0, x$variance, x$noise)
    curve(x$variance, main = "Parallel analysis", ylab = "Variance; dashed, the most in noise")
    graphics::lines(x$rank, x$noise, lty = 2, col = ink$text)
  } else if (state$rule == "elbow") {
    curve(
      x$share,
      main = "Variance by component",
      ylab = "Share of variance",
      y_axis = percent_ticks
    )
  } else {
    curve(x$cumulative, main = "Variance kept", ylab = "Cumulative share", y_axis = percent_ticks)
    graphics::abline(h = state$variance, lty = 2, col = ink$faint)
  }
  invisible(tidy(x))
}
