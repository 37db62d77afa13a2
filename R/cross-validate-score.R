# Scoring a fold.

default_measure <- function(truth, predictions) {
  families <- lapply(predictions, `[[`, "family")
  kinds <- vapply(Filter(length, families), function(family) paste(traits_of(family)$variance), "")
  if (length(kinds) == length(families) && all(kinds == kinds[1])) {
    return("deviance")
  }
  estimates <- lapply(predictions, `[[`, "estimate")
  if (!is.factor(truth) && all(vapply(estimates, NCOL, 0L) == 1) && !is.factor(estimates[[1]])) {
    return("rmse")
  }
  if (all(vapply(estimates, is.numeric, TRUE))) "log_loss" else "error"
}

score_fold <- function(truth, predicted, weights, exposure, known) {
  measure <- known$measure
  estimate <- predicted$estimate
  if (anyNA(estimate)) {
    stop_occam(
      "The model predicted NA for some rows.",
      i = "Fill in or remove the missing values in {.arg data} first."
    )
  }
  if (is.function(measure)) {
    more <- if ("exposure" %in% names(formals(measure))) list(exposure = exposure)
    return(check_number(
      rlang::exec(measure, truth, estimate, weights, !!!more),
      "measure()",
      -Inf,
      Inf
    ))
  }
  if (measure == "deviance") {
    if (is.null(predicted$family) || is.null(known$family)) {
      stop_occam('{.code measure = "deviance"} needs every model to be a GLM.')
    }
    y <- if (is.factor(truth)) as.double(as.integer(truth) > 1) else truth
    return(sum(row_deviances(known$family, y, estimate, weights, exposure)) / sum(weights))
  }
  if (measure == "log_loss" && !is.null(predicted$smoothed)) {
    known$smoothed <- TRUE
    estimate <- predicted$smoothed
  }
  if (measure == "error" && !is.null(predicted$prior)) {
    estimate <- choose_class(estimate, prior = predicted$prior)
  }
  named_score(truth, estimate, weights, if (measure %in% c("gini", "auc")) exposure, measure)
}

named_score <- function(truth, estimate, weights, exposure, measure) {
  for_classes <- measure %in% c("error", "auc", "log_loss")
  if (for_classes && !is.factor(truth) && all(truth %in% 0:1)) {
    truth <- factor(truth, 0:1)
  }
  scores <- score_predictions(truth, estimate, weights, exposure = exposure)
  value <- switch(measure, error = 1 - scores$accuracy, mse = scores$rmse^2, scores[[measure]])
  if (length(value) == 0) {
    stop_occam(
      "The measure {.val {measure}} is for {if (for_classes) 'classes' else 'numbers'}, and the
       outcome is not."
    )
  }
  if (is.na(value)) {
    stop_occam(
      "The measure {.val {measure}} is not defined in some fold.",
      i = "It needs probabilities, or more than one kind of outcome: try fewer folds."
    )
  }
  value
}
