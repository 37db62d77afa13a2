#' Work through a confusion table, ROC curve, lift and Gini
#'
#' For two classes: the confusion table and its rates, each point of the ROC curve, the area under
#' it, the lift of the rows with the highest probabilities, and the Gini, which is `2 AUC - 1`. For
#' amounts: the lift, each point of the Lorenz curve, and the Gini, which is 1 less twice the area
#' under that. Rows with equal predictions are taken together.
#'
#' @param truth A vector of two classes, of which the second is the event; or of 0 and 1; or of
#'   amounts that are not negative.
#' @param estimate A numeric vector: the event's probability, or the predicted amount.
#' @param cutoff For classes, a number: predict the event where its probability is above this. By
#'   default 0.5.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the result of [score_predictions()], and its last
#'   table has the measures. `plot()` draws the ROC or Lorenz curve.
#' @examples
#' work_lift(c(1, 1, 0, 1, 0, 0), c(0.9, 0.8, 0.7, 0.4, 0.3, 0.1))
#' work_lift(c(0, 20, 10, 70), c(10, 15, 25, 50))
#' @export
work_lift <- function(truth, estimate, cutoff = NULL, ...) {
  check_dots(...)
  check_given(truth, "truth", "what happened")
  estimate <- work_series(estimate, "score_predictions", "estimate")
  truth <- as_outcome(truth, "truth", length(estimate))
  if (!is.factor(truth) && (all(truth %in% 0:1) || !is.null(cutoff))) {
    truth <- factor(truth)
  }
  if (!is.factor(truth)) {
    return(lorenz_working(work_series(truth, "score_predictions", "truth"), estimate))
  }
  if (nlevels(truth) != 2) {
    stop_occam("A ROC curve needs two classes in {.arg truth}, which has {nlevels(truth)}.")
  }
  answer <- score_predictions(truth, estimate, cutoff = cutoff)
  event <- as.integer(truth) == 2
  running <- score_steps(estimate, event, rep(1, length(event)))
  curve <- roc_curve(running, FALSE)
  scores <- sort(unique(estimate), decreasing = TRUE)
  events <- running$outcome[-1]
  others <- running$weight[-1] - events
  fractions <- function(counts) sum_equals(paste(counts, "/", max(counts)), counts / max(counts))
  area <- trapezium_steps(curve[[1]], curve[[2]])
  gini <- without_dust(2 * answer$auc - 1, 1)
  steps <- c(
    confusion_steps(answer$confusion, cutoff %||% 0.5),
    list(
      say(
        "For the ROC curve, start at (0, 0) and lower the cutoff past each probability in turn. The
         true positive rate is the share of the {sum(event)} event{?s} passed so far. The false
         positive rate is the share of the {sum(!event)} other row{?s}."
      ),
      curve = new_frame(
        `at least` = scores,
        events = events,
        others = others,
        `false positive rate` = fractions(others),
        `true positive rate` = fractions(events)
      )
    ),
    area,
    lift_steps(running, scores, "rate of events"),
    list(
      say("The AUC is the area under the ROC curve, and the Gini is {math('2 x AUC - 1')}."),
      measures = new_frame(
        measure = c("AUC", "Gini"),
        working = math(c(trapezium_sum(area), paste("2 x", shown_number(answer$auc), "- 1"))),
        value = c(answer$auc, gini)
      )
    )
  )
  axes <- c("False positive rate", "True positive rate")
  new_working(answer, steps, list(curve_scene("ROC curve", curve, scores, axes)))
}

confusion_steps <- function(confusion, cutoff) {
  classes <- colnames(confusion)
  counts <- stats::setNames(c(confusion), c("TN", "FP", "FN", "TP"))
  rate <- function(measure, above, below) {
    new_frame(
      measure = measure,
      formula = math(paste(bracketed_sum(above), "/", bracketed_sum(below))),
      working = math(paste(bracketed_sum(counts[above]), "/", bracketed_sum(counts[below]))),
      value = ratio_or_na(sum(counts[above]), sum(counts[below]))
    )
  }
  table <- name_matrix(matrix(counts, 2), classes, paste("truly", classes))
  list(
    say(
      "The event is {classes[2]}. Predict it where its probability is above {shown_number(cutoff)},
       and count the rows of each kind."
    ),
    confusion = matrix_table(table, "predicted"),
    say(
      "The true positives are TP = {counts[['TP']]}, the false positives FP = {counts[['FP']]}, the
       true negatives TN = {counts[['TN']]}, and the false negatives FN = {counts[['FN']]}."
    ),
    rates = vctrs::vec_rbind(
      rate("accuracy", c("TP", "TN"), c("TP", "FP", "TN", "FN")),
      rate("sensitivity", "TP", c("TP", "FN")),
      rate("specificity", "TN", c("TN", "FP")),
      if (counts[["TP"]] + counts[["FP"]] > 0) rate("precision", "TP", c("TP", "FP"))
    )
  )
}

trapezium_steps <- function(x, y) {
  i <- which(diff(x) > 0)
  width <- paste0("(", shown_number(x[i + 1]), " - ", shown_number(x[i]), ")")
  heights <- paste0("(", shown_number(y[i]), " + ", shown_number(y[i + 1]), ") / 2")
  list(
    "Each move to the right adds an area under the curve: its width times its mean height.",
    areas = new_frame(
      working = math(paste(width, "x", heights)),
      area = diff(x)[i] * (y[i] + y[i + 1]) / 2
    )
  )
}

trapezium_sum <- function(steps) {
  sum_of(shown_number(steps$areas$area))
}

# `running` is from score_steps(), and `scores` are the distinct predictions, highest first.
lift_steps <- function(running, scores, what) {
  rows <- running$weight[-1]
  totals <- running$outcome[-1]
  overall <- max(totals) / max(rows)
  list(
    say(
      "The lift is the {what} in the rows with the highest predictions, over that in all the rows,
       which is {sum_equals(paste(shown_number(max(totals)), '/', max(rows)), overall)}."
    ),
    lift = new_frame(
      `at least` = scores,
      rows = rows,
      total = totals,
      mean = sum_equals(paste(shown_number(totals), "/", rows), totals / rows),
      working = math(paste(shown_number(totals / rows), "/", shown_number(overall))),
      lift = totals / rows / overall
    )
  )
}

curve_scene <- function(title, curve, scores, axes) {
  points <- name_matrix(cbind(curve[[1]], curve[[2]]), c("", shown_number(scores)), axes)
  scene(
    title,
    points,
    1L,
    scene_part("guide", cbind(0:1, 0:1)),
    scene_part("curve", points, 1L),
    note = "Each label is a prediction. The diagonal is what chance would give.",
    equal = FALSE
  )
}

lorenz_working <- function(truth, estimate) {
  if (min(truth) < 0) {
    stop_occam("A Lorenz curve needs amounts in {.arg truth} that are not negative.")
  }
  answer <- score_predictions(truth, estimate)
  ones <- rep(1, length(truth))
  rising <- score_steps(-estimate, truth, ones)
  scores <- sort(unique(estimate))
  curve <- list(rising$weight / length(truth), rising$outcome / sum(truth))
  shares <- function(sums) {
    sum_equals(paste(shown_number(sums[-1]), "/", shown_number(max(sums))), sums[-1] / max(sums))
  }
  area <- trapezium_steps(curve[[1]], curve[[2]])
  under <- sum(area$areas$area)
  steps <- c(
    list(
      say(
        "The amounts add up to {sum_equals(sum_of(shown_number(truth)), sum(truth))}. For the Lorenz
         curve, start at (0, 0) and take the rows from the lowest prediction up. Each point has the
         shares of the rows and of the amounts so far."
      ),
      curve = new_frame(
        prediction = scores,
        amount = diff(rising$outcome),
        `share of rows` = shares(rising$weight),
        `share of amounts` = shares(rising$outcome)
      )
    ),
    area,
    lift_steps(score_steps(estimate, truth, ones), rev(scores), "mean amount"),
    list(
      "The Gini is twice the area between the diagonal and the curve: 1 less twice that under it.",
      measures = new_frame(
        measure = c("area", "Gini"),
        working = math(c(trapezium_sum(area), paste("1 - 2 x", shown_number(under)))),
        value = c(under, without_dust(answer$gini, 1))
      )
    )
  )
  axes <- c("Share of rows", "Share of amounts")
  new_working(answer, steps, list(curve_scene("Lorenz curve", curve, scores, axes)))
}
