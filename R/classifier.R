# What the classifiers share.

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

describe_supervised <- function(what, state) {
  say(
    "{what} for {shorten(state$outcome, 30)}, from
     {describe_rows(state, state$data %||% state$encoder)}."
  )
}

#' @export
#' @evalNamespace methods_for(c("fitted", "residuals"), c("lda", "qda", "ppr", "pcr"),
#'   "%s.occam_knn"
#' )
fitted.occam_knn <- function(object, ...) {
  check_dots(...)
  predict(object)
}

#' @export
residuals.occam_knn <- function(object, ...) {
  check_dots(...)
  predicted <- predict(object)
  if (is.factor(predicted)) {
    stop_occam("Classes have no residuals.", i = "Use {.fn score_predictions}.")
  }
  with_empty(state_of(object)$y, empty_rows_of(object)) - predicted
}

#' @export
coef.occam_lda <- function(object, ...) {
  check_dots(...)
  object$scaling
}
