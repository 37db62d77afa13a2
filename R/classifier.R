# What the classifiers share.

# The outcome as a factor of the classes that have weight, and the rows that do.
class_training <- function(training) {
  y <- training$y
  if (!is.factor(y)) {
    if (length(unique(y)) != 2) {
      stop_occam(
        "The outcome {.field {training$outcome}} is numeric, and this fit needs classes.",
        i = "Use {.fn factor} if its values are classes, or else a regression."
      )
    }
    training$y <- y <- factor(y)
  }
  fitted <- weighted_part(training)
  fitted$y <- if (is.null(fitted$rows)) y else droplevels(y[fitted$rows])
  check_classes(levels(fitted$y), training$outcome)
  c(training, list(fitted = fitted))
}

check_classes <- function(classes, outcome) {
  if (length(classes) < 2) {
    stop_occam(
      "The outcome {.field {outcome}} has only one class, {.val {classes}}.",
      i = "A classifier needs rows of at least two."
    )
  }
}

# A column for each class, with a row's weight in its own.
class_indicators <- function(y, weights = 1) {
  indicators <- matrix(0, length(y), nlevels(y))
  indicators[seq_along(y) + length(y) * (unclass(y) - 1)] <- weights
  indicators
}

supervised_state <- function(training) {
  training[c("data", "weights", "y", "outcome", "design")]
}

# The training rows, or new ones, as a table of the fit's features.
supervised_rows <- function(state, newdata) {
  if (is.null(newdata)) {
    check_has_rows(list(occam = state))
    return(state$data)
  }
  features <- design_rows(state$design, newdata, state$data)
  if (is.null(state$space)) {
    match_table(state$encoder, features)
  } else {
    match_space(state$space, features)
  }
}

# The most probable class, and among ties the one with the greatest `prior`. With a
# `cutoff`, the second class wherever its probability is above that.
choose_class <- function(prob, cutoff = NULL, prior = NULL) {
  if (!is.null(cutoff)) {
    chosen <- 1L + (prob[, 2] > check_cutoff(cutoff, ncol(prob)))
  } else if (is.null(prior)) {
    chosen <- max.col(prob, "first")
  } else {
    order <- order(-prior)
    chosen <- order[max.col(round(prob[, order, drop = FALSE], 12), "first")]
  }
  coded_factor(chosen, colnames(prob), rownames(prob))
}

check_cutoff <- function(cutoff, classes) {
  if (classes != 2) {
    stop_occam("{.arg cutoff} needs two classes, and there are {classes}.")
  }
  check_number(cutoff, "cutoff", 0, 1)
}

check_cutoff_type <- function(cutoff, type) {
  if (!is.null(cutoff) && type != "class") {
    stop_occam('{.arg cutoff} goes with {.code type = "class"}.')
  }
}

augment_predictions <- function(fit, data, newdata) {
  state <- state_of(fit)
  fitted <- predict(fit, newdata)
  added <- if (is.factor(fitted)) {
    prob <- predict(fit, newdata, "prob")
    c(list(.class = fitted), matrix_columns(prob, paste0(".prob_", colnames(prob))))
  } else {
    list(.fitted = fitted)
  }
  augmented(
    newdata %||% data %||% table_frame(state$design$inputs %||% state$data),
    added,
    names(fitted)
  )
}

describe_supervised <- function(what, state) {
  paste0(
    what,
    " for ",
    shorten(state$outcome, 30),
    ", from ",
    describe_rows(state, state$data %||% state$encoder),
    "."
  )
}

#' @export
fitted.occam_knn <- function(object, ...) {
  check_dots(...)
  predict(object)
}

#' @export
fitted.occam_lda <- fitted.occam_knn

#' @export
fitted.occam_qda <- fitted.occam_knn

#' @export
fitted.occam_ppr <- fitted.occam_knn

#' @export
residuals.occam_knn <- function(object, ...) {
  check_dots(...)
  predicted <- predict(object)
  if (is.factor(predicted)) {
    stop_occam("Classes have no residuals.", i = "Use {.fn score_predictions}.")
  }
  state_of(object)$y - predicted
}

#' @export
residuals.occam_lda <- residuals.occam_knn

#' @export
residuals.occam_qda <- residuals.occam_knn

#' @export
residuals.occam_ppr <- residuals.occam_knn

#' @export
coef.occam_lda <- function(object, ...) {
  check_dots(...)
  object$scaling
}
