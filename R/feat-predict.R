# Applying a fitted plan to new rows.

#' @rdname feat_plan
#' @order 3
#' @export
fitted.occam_features <- function(object, ...) {
  check_dots(...)
  check_has_rows(object)
  state_of(object)$training
}

#' @rdname feat_plan
#' @order 3
#' @export
predict.occam_features <- function(object, newdata = NULL, ...) {
  check_dots(...)
  state <- state_of(object)
  if (is.null(newdata)) {
    return(fitted(object))
  }
  table <- as_any_table(newdata, "newdata")
  absent <- setdiff(state$needed, names(table$first))
  if (length(absent)) {
    stop_occam("{.arg newdata} lacks the column{?s} {.field {absent}}.")
  }
  apply_plan(table, state)
}

apply_plan <- function(table, state) {
  UseMethod("apply_plan")
}

#' @export
apply_plan.default <- function(table, state) {
  newdata <- table$first
  warn_training_rows(state$fingerprint, newdata)
  columns <- .subset(newdata, state$inputs)
  reserved <- .subset(newdata, setdiff(state$needed, state$inputs))
  for (step in state$steps) {
    all <- c(columns, reserved)
    outputs <- kind_of(step)$apply(all[step$inputs], step$state, all)
    columns <- merge_outputs(columns, step, stats::setNames(outputs, step$outputs))
  }
  plan_frame(columns, newdata, state)
}

warn_training_rows <- function(known, newdata) {
  comparable <- !is.null(known) && all(known$names %in% names(newdata))
  if (comparable && identical(fingerprint(newdata, known$names), known)) {
    warn_occam(
      "{.arg newdata} is the table that this plan was fitted to, so each row's features have seen
       its own outcome.",
      i = "To train a model, use {.fn fitted}, whose values are out of fold.",
      class = "occam_training_rows"
    )
  }
}
