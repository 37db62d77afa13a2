# The measures that are single numbers.
single_measures <- function(x) {
  measures <- unclass(x)[setdiff(names(x), c("confusion", "occam"))]
  measures[lengths(measures) == 1]
}

confusion_rows <- function(x) {
  counts <- unclass(x$confusion)
  if (all(counts == round(counts))) {
    storage.mode(counts) <- "integer"
  }
  frame_of(c(list("predicted, by truth" = shorten(rownames(counts))), matrix_columns(counts)))
}

#' @export
report_of.occam_scores <- function(x, brief) {
  state <- state_of(x)
  classes <- colnames(x$confusion)
  new_report(
    description = say(
      "Predictions for {state$rows} row{?s}.",
      if (length(classes) == 2) "The event is {shorten(classes[2])}.",
      if (isTRUE(state$exposed)) "Rows are ranked by rate, and count by their exposure.",
      if (isTRUE(state$zeros > 0)) "The true class had no probability in {state$zeros} row{?s}."
    ),
    measures = captioned(
      frame_of(Filter(Negate(is.na), single_measures(x))),
      "Measures of the predictions"
    ),
    confusion = if (length(classes)) {
      captioned(
        screen_table(confusion_rows(x), brief, 12),
        "Predicted classes, down the side, against true ones",
        1
      )
    },
    classes = if (length(classes) > 2 && !brief) {
      captioned(
        new_frame(class = classes, sensitivity = x$sensitivity, specificity = x$specificity),
        "Measures for each class"
      )
    },
    lift = if (!brief) captioned(state$lift, "Mean prediction and outcome in each tenth")
  )
}

#' @export
tidy.occam_scores <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    measure = names(single_measures(x)),
    value = unlist(single_measures(x), use.names = FALSE)
  ))
}

#' @export
glance.occam_scores <- function(x, ...) {
  check_dots(...)
  as_tidy(single_measures(x))
}

#' @rdname score_predictions
#' @export
plot.occam_scores <- function(x, type = NULL, ...) {
  state <- state_of(x)
  types <- names(Filter(
    length,
    c(state[c("roc", "lift", "lorenz")], list(confusion = x$confusion))
  ))
  unit <- if (isTRUE(state$exposed)) "exposure" else "rows"
  counts <- unclass(x$confusion)
  figure <- switch(
    check_choice(type %||% types, types, "type"),
    roc = share_figure(
      state$roc,
      say("ROC curve: AUC {format_fixed(x$auc, 3)}"),
      "False positives (1 - specificity)",
      "True positives (sensitivity)"
    ),
    lorenz = share_figure(
      list(state$lorenz),
      say("Lorenz curve: Gini {format_fixed(x$gini, 3)}"),
      say("Share of the {unit}, lowest predictions first"),
      "Share of the outcome"
    ),
    lift = lift_figure(state$lift, unit),
    confusion = grid_figure(
      as.data.frame(x$confusion),
      -t(t(counts) / pmax(colSums(counts), 1e-300)),
      format_count(round(counts)),
      title = say("Accuracy {format_share(x$accuracy)}"),
      x = "Truth",
      y = "Predicted"
    )
  )
  show_figure(figure, ...)
}

# Curves from (0, 0) to (1, 1), beside the diagonal of chance.
share_figure <- function(curves, title, x, y) {
  all <- vctrs::vec_rbind(!!!unname(curves))
  curve <- rep(seq_along(curves), vapply(curves, nrow, 0L))
  keys <- if (length(curves) > 1) group_keys(factor(names(curves), names(curves)))
  new_figure(
    if (length(curves) == 1) curves[[1]] else vctrs::vec_rbind(!!!curves, .names_to = "class"),
    mark("line", x = 0:1, y = 0:1, color = ink$faint, size = 0.7, dashed = TRUE),
    mark(
      "line",
      x = all[[1]],
      y = all[[2]],
      group = curve,
      color = group_colors(length(curves))[curve],
      size = 1.3,
      key = keys[curve]
    ),
    title = title,
    x = percent_axis(x),
    y = percent_axis(y),
    key_title = if (length(keys)) "Class",
    legend = length(keys) <= 12
  )
}

lift_figure <- function(lift, unit) {
  new_figure(
    lift,
    bar_marks(lift$tenth, lift$actual, color = tint(ink$main, 0.7), key = "Actual"),
    joined_marks(
      x = lift$tenth,
      y = lift$predicted,
      color = ink$accent,
      key = "Predicted",
      size = 1.2
    ),
    guide_rule(y = mean(lift$actual), key = "Overall"),
    title = "Lift",
    x = whole_axis(say("Tenth of the {unit}, lowest predictions first")),
    y = if (unit == "exposure") "Outcome per unit of exposure" else "Mean outcome"
  )
}
