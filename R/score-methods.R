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
    measures = frame_of(Filter(Negate(is.na), single_measures(x))),
    confusion = if (length(classes)) screen_table(confusion_rows(x), brief, 12),
    classes = if (length(classes) > 2 && !brief) {
      new_frame(class = classes, sensitivity = x$sensitivity, specificity = x$specificity)
    },
    lift = if (!brief) state$lift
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
  settings <- plot_settings(...)
  switch(
    check_choice(type %||% types, types, "type"),
    roc = draw_shares(
      state$roc,
      settings,
      main = paste("ROC curve: AUC", format_fixed(x$auc, 3)),
      xlab = "False positives (1 - specificity)",
      ylab = "True positives (sensitivity)"
    ),
    lorenz = draw_shares(
      list(state$lorenz),
      settings,
      main = paste("Lorenz curve: Gini", format_fixed(x$gini, 3)),
      xlab = if (isTRUE(state$exposed)) {
        "Exposure, lowest rates first"
      } else {
        "Weight, lowest predictions first"
      },
      ylab = "Share of the outcome"
    ),
    lift = draw_lift(state$lift, settings),
    confusion = {
      counts <- unclass(x$confusion)
      draw_grid(
        -t(t(counts) / pmax(colSums(counts), 1e-300)),
        format_count(round(counts)),
        settings,
        main = paste("Accuracy", format_share(x$accuracy)),
        xlab = "Truth",
        ylab = "Predicted"
      )
      invisible(as.data.frame(x$confusion))
    }
  )
}

# Curves from (0, 0) to (1, 1), beside the diagonal of chance.
draw_shares <- function(curves, settings, ...) {
  open_plot(settings, xlim = 0:1, ylim = 0:1, x_axis = percent_ticks, y_axis = percent_ticks, ...)
  graphics::segments(0, 0, 1, 1, lty = 2, col = ink$faint)
  colors <- group_colors(length(curves))
  for (i in seq_along(curves)) {
    graphics::lines(curves[[i]], col = colors[i], lwd = 2)
  }
  if (length(curves) %in% 2:8) {
    graphics::legend(
      "bottomright",
      shorten(names(curves)),
      col = colors,
      lwd = 2,
      bty = "n",
      cex = 0.85
    )
  }
  invisible(
    if (length(curves) == 1) curves[[1]] else vctrs::vec_rbind(!!!curves, .names_to = "class")
  )
}

draw_lift <- function(lift, settings) {
  open_plot(
    settings,
    xlim = c(0.5, 10.5),
    ylim = range(0, lift$predicted, lift$actual),
    x_axis = 1:10,
    title_line = 2.2,
    main = "Lift",
    xlab = "Tenth of the weight, lowest predictions first",
    ylab = "Mean outcome"
  )
  graphics::rect(
    lift$tenth - 0.38,
    0,
    lift$tenth + 0.38,
    lift$actual,
    col = tint(ink$main, 0.7),
    border = NA
  )
  graphics::lines(lift$tenth, lift$predicted, type = "o", pch = 16, lwd = 2, col = ink$accent)
  graphics::abline(h = mean(lift$actual), lty = 2, col = ink$faint)
  top_legend(
    c("Actual", "Predicted", "Overall"),
    pch = c(15, 16, NA),
    lty = c(0, 1, 2),
    col = c(tint(ink$main, 0.7), ink$accent, ink$faint)
  )
  invisible(lift)
}
