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
  state <- checking_plan(object)
  if (is.null(newdata)) {
    return(fitted(object))
  }
  table <- as_any_table(newdata, "newdata")
  apply_plan(table, plan_for(table, state))
}

# The state, with the check on its untouched columns as a last step.
checking_plan <- function(features) {
  state <- state_of(features)
  replace(
    state,
    "steps",
    list(c(state$steps, if (!is.null(state$untouched)) list(state$untouched)))
  )
}

# As much of the plan as the `table` needs and has the columns for.
plan_for <- function(table, state) {
  if (!all(state$needed %in% names(table$first))) {
    state <- live_plan(state)
  }
  absent <- setdiff(state$needed, names(table$first))
  if (length(absent)) {
    stop_occam("{.arg newdata} lacks the column{?s} {.field {absent}}.")
  }
  state
}

# The plan without the work that leads to no feature, as for columns that a selection dropped.
live_plan <- function(state) {
  live <- state$features
  steps <- list()
  for (step in rev(state$steps)) {
    wanted <- step$outputs %in% live
    if (!any(wanted)) {
      next
    }
    kind <- kind_of(step)
    if (!is.null(step$sources)) {
      step$inputs <- unique(step$sources[wanted])
      own <- step$sources %in% step$inputs
      step[c("outputs", "sources")] <- list(step$outputs[own], step$sources[own])
      step$state <- kind$narrow(step$state, step$inputs)
    }
    live <- c(setdiff(live, step$outputs), step$inputs, kind$uses(step$state))
    steps <- c(list(step), steps)
  }
  replace(state, c("steps", "needed"), list(steps, intersect(state$needed, live)))
}

apply_plan <- function(table, state) {
  UseMethod("apply_plan")
}

#' @export
apply_plan.default <- function(table, state) {
  newdata <- table$first
  warn_training_rows(state$fingerprint, newdata)
  plan_frame(apply_steps(newdata, state)[state$features], newdata, state)
}

# With `only_filled`, a step that does not fill gaps gives NA where it has nothing to start from.
apply_steps <- function(newdata, state, only_filled = FALSE) {
  columns <- .subset(newdata, intersect(state$inputs, state$needed))
  reserved <- .subset(newdata, setdiff(state$needed, state$inputs))
  for (step in state$steps) {
    kind <- kind_of(step)
    all <- c(columns, reserved)
    outputs <- kind$apply(all[step$inputs], step$state, all)
    if (only_filled && !kind$fills) {
      blank <- vapply(all[step$inputs], function(values) all(is_blank(values)), TRUE)
      lost <- if (is.null(step$sources)) all(blank) && length(blank) else blank[step$sources]
      outputs[lost] <- lapply(outputs[lost], vctrs::vec_init)
    }
    columns <- merge_outputs(columns, step, stats::setNames(outputs, step$outputs))
  }
  columns
}

is_training_table <- function(known, data) {
  !is.null(known) &&
    all(known$names %in% names(data)) &&
    identical(fingerprint(data, known$names), known)
}

warn_training_rows <- function(known, newdata) {
  if (is_training_table(known, newdata)) {
    warn_occam(
      "{.arg newdata} is the table that this plan was fitted to, so each row's features have seen
       its own outcome.",
      i = "To train a model, use {.fn fitted}, whose values are out of fold.",
      class = "occam_training_rows"
    )
  }
}
