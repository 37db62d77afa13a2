# Only what a plan was told.
plan_rows <- function(x) {
  columns <- vapply(
    x$steps,
    function(step) {
      if (is.null(step$cols)) toString(names(step$expressions)) else rlang::as_label(step$cols)
    },
    ""
  )
  new_frame(
    step = seq_along(x$steps),
    kind = vapply(x$steps, function(step) paste0("feat_", step$kind), ""),
    columns = columns
  )
}

describe_plan <- function(plan) {
  paste0(
    shorten(deparse1(plan$formula), 60),
    if (is_column_name(plan$exposure)) paste0(", with exposure ", plan$exposure)
  )
}

#' @export
print.occam_plan <- function(x, ...) {
  screen <- if (length(x$steps)) screen_table(plan_rows(x), 18, "step")
  print_report(
    x,
    paste0("A plan for ", describe_plan(x), ". Fit it with fit_features()."),
    screen$table,
    screen$note
  )
}

#' @export
summary.occam_plan <- function(object, ...) {
  check_dots(...)
  new_report(
    description = paste0("A plan for ", describe_plan(object), "."),
    steps = plan_rows(object)
  )
}

#' @export
tidy.occam_plan <- function(x, ...) {
  check_dots(...)
  as_tidy(plan_rows(x))
}

describe_features <- function(x) {
  state <- state_of(x)
  paste0(
    count_of(length(state$features), "feature"),
    " for ",
    describe_plan(x$plan),
    ", learned from ",
    count_of(nrow(state$training), "row"),
    "."
  )
}

step_words <- function(x) {
  words <- lapply(state_of(x)$steps, function(step) kind_of(step)$words(step$state))
  paste0(rep(seq_along(words), lengths(words)), rep(". ", sum(lengths(words))), unlist(words))
}

#' @export
print.occam_features <- function(x, ...) {
  print_report(x, describe_features(x))
  lines <- strwrap(
    shorten(step_words(x), 2 * getOption("width") - 20),
    getOption("width"),
    exdent = 3
  )
  if (length(lines) > 19) {
    lines <- c(lines[1:18], "summary() shows the rest.")
  }
  if (length(lines)) {
    cat("", lines, sep = "\n")
  }
  invisible(x)
}

#' @export
summary.occam_features <- function(object, ...) {
  check_dots(...)
  do.call(
    new_report,
    c(
      describe_features(object),
      as.list(step_words(object)),
      paste0("The features are ", toString(state_of(object)$features), ".")
    )
  )
}

step_numbers <- function(steps, step) {
  if (!is.null(step) && check_count(step, "step") > length(steps)) {
    stop_occam("{.arg step} is {step}, but the plan has {length(steps)}.")
  }
  step %||% seq_along(steps)
}

#' @rdname feat_plan
#' @export
tidy.occam_features <- function(x, step = NULL, ...) {
  check_dots(...)
  steps <- state_of(x)$steps
  tables <- lapply(step_numbers(steps, step), function(i) {
    vctrs::vec_cbind(
      step = as.integer(i),
      kind = steps[[i]]$kind,
      kind_of(steps[[i]])$table(steps[[i]]$state)
    )
  })
  as_tidy(vctrs::vec_rbind(!!!tables))
}

#' @export
glance.occam_features <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = nrow(state$training),
    steps = length(state$steps),
    inputs = length(state$inputs),
    features = length(state$features)
  ))
}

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
  if (!is_plain_vector(after) || all(is.na(after))) {
    stop_occam("Column {.field {column}} has no numbers or levels to draw.")
  }
  if (!is.numeric(unclass(after)) || is.factor(after)) {
    return(draw_levels(factor(after), state, settings, main = title))
  }
  panels <- Filter(
    function(values) is.numeric(unclass(values)) && !all(is.na(values)),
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
