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
  new_report(
    description = describe_rank(x),
    ranks = captioned(ranks, "What each further component adds")
  )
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
  curve <- function(y, ..., title, axis) {
    marks <- curve_marks(x$rank, y, x$chosen, zero = state$rule != "cv")
    new_figure(tidy(x), ..., marks, title = title, x = whole_axis("Components"), y = axis)
  }
  figure <- switch(
    state$rule,
    cv = {
      # One rank that fails badly would flatten the rest.
      shown <- x[is.finite(x$mean + x$se) & x$mean <= 5 * min(x$mean), ]
      limits <- range(shown$mean - shown$se, shown$mean + shown$se, x$mean[x$chosen])
      axis <- new_axis("Held-out deviance, with one standard error", limits = limits)
      curve(x$mean, error_marks(x$rank, x$mean, x$se), title = "Cross-validation", axis = axis)
    },
    parallel = {
      noise <- mark(
        "line",
        x = x$rank,
        y = x$noise,
        color = ink$text,
        dashed = TRUE,
        key = "The most in shuffled columns"
      )
      curve(x$variance, noise, title = "Parallel analysis", axis = "Variance")
    },
    elbow = curve(
      x$share,
      title = "Variance by component",
      axis = percent_axis("Share of variance")
    ),
    variance = curve(
      x$cumulative,
      guide_rule(y = state$variance, key = "The share asked for"),
      title = "Variance kept",
      axis = percent_axis("Cumulative share")
    )
  )
  show_figure(figure, ...)
}
