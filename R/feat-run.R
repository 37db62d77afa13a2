# Fitting a plan, and applying it to new rows.

plan_inputs <- function(plan, data, reserved) {
  formula <- plan$formula
  if (length(formula) == 2) {
    formula <- stats::as.formula(call("~", 1, formula[[2]]), baseenv())
  }
  read <- read_formula(formula, data, reserved)
  if (!read$plain) {
    stop_occam(
      "A plan's formula only chooses columns.",
      i = "Compute others with steps such as {.fn feat_log} or {.fn feat_mutate}, and give {.arg
           exposure} for an offset."
    )
  }
  intersect(names(data), read$columns)
}

# What the steps may know besides their columns. A row's `mass` is its weight times its exposure.
# The folds are drawn when first used.
plan_context <- function(plan, data) {
  formula <- plan$formula
  context <- new.env()
  context$rows <- nrow(data)
  if (length(formula) == 3) {
    context$outcome <- deparse1(formula[[2]])
    context$y <- formula_outcome(formula, data)
  }
  for (arg in c("exposure", "weights")) {
    given <- row_values(plan[[arg]], data, arg)
    context[[arg]] <- if (!is.null(given)) check_weights(given, nrow(data), arg)
  }
  context$mass <- if (is.null(context$weights)) {
    context$exposure
  } else {
    check_weights(context$weights * context$exposure %||% 1, nrow(data))
  }
  group <- row_values(plan$group, data, "group")
  delayedAssign("folds", as_folds(plan$folds, data, NULL, group), assign.env = context)
  context
}

#' @rdname feat_plan
#' @export
fit_features <- function(plan, data, ...) {
  check_dots(...)
  check_plan(plan)
  data <- as_frame(data)
  if (nrow(data) == 0) {
    stop_occam("{.arg data} has no rows.")
  }
  passed <- unlist(Filter(is_column_name, list(plan$exposure, plan$weights)))
  reserved <- c(passed, if (is_column_name(plan$group)) plan$group)
  inputs <- plan_inputs(plan, data, reserved)
  outcome <- if (length(plan$formula) == 3) intersect(all.vars(plan$formula[[2]]), names(data))
  context <- plan_context(plan, data)
  context$beside <- .subset(data, reserved)
  context$outcome_columns <- outcome
  columns <- .subset(data, inputs)
  steps <- vector("list", length(plan$steps))
  seen <- character()
  for (i in seq_along(steps)) {
    learned <- learn_step(plan$steps[[i]], columns, seen, context)
    steps[[i]] <- learned$step
    columns <- merge_outputs(columns, steps[[i]], learned$after)
    seen <- setdiff(intersect(seen, names(columns)), steps[[i]]$outputs)
    seen <- union(seen, learned$tainted)
  }
  for (name in intersect(names(columns), inputs)) {
    if (is.character(columns[[name]]) && !all(is.na(columns[[name]]))) {
      learn_levels(columns[[name]], name)
    }
  }
  used <- unlist(lapply(steps, function(step) c(step$inputs, step$state$uses)))
  state <- list(
    steps = steps,
    inputs = inputs,
    needed = c(inputs, intersect(reserved, used)),
    passed = c(outcome, passed),
    order = names(data),
    rows = nrow(data),
    exposed = !is.null(context$exposure),
    outcome = context$outcome,
    features = names(columns)
  )
  if (any(vapply(steps, holds_out, TRUE))) {
    state$fingerprint <- fingerprint(data, c(inputs, outcome))
  }
  formula <- plan$formula
  environment(formula) <- baseenv()
  new_fit(
    list(
      plan = list(formula = formula, exposure = if (is_column_name(plan$exposure)) plan$exposure)
    ),
    "occam_features",
    !!!state,
    training = plan_frame(columns, data, state)
  )
}

# Enough of a table to know it again, and too little to give any of it away.
fingerprint <- function(data, names) {
  rows <- spread_rows(nrow(data), 500)
  values <- lapply(.subset(data, names), function(values) {
    if (is.atomic(values)) as.vector(values[rows])
  })
  list(names = names, hash = rlang::hash(list(nrow(data), values)))
}

# The `step` as it is kept, its output columns `after`, and which of those are `tainted`.
learn_step <- function(step, columns, seen, context) {
  kind <- kind_of(step)
  context$all <- c(columns, context$beside)
  barred <- intersect(c(all.vars(step$cols), all.vars(step$given)), context$outcome_columns)
  if (length(barred)) {
    stop_leak(barred)
  }
  inputs <- if (is.null(step$cols)) {
    names(columns)
  } else {
    select_columns(step$cols, if (isTRUE(kind$takes_keys)) context$all else columns)
  }
  if (length(inputs) == 0 && !is.null(step$cols)) {
    idle <- list(kind = "none", inputs = inputs, outputs = inputs, state = list(of = step$kind))
    return(list(step = idle, after = list()))
  }
  if (isTRUE(kind$encodes) && any(inputs %in% seen)) {
    stop_occam(
      "{.field {intersect(inputs, seen)}} already saw the outcome in an earlier step, so {.fn
       {paste0('feat_', step$kind)}} would leak it.",
      i = "Use the column as it was before that step, or keep only one of the two."
    )
  }
  if ((isTRUE(step$supervised) || isTRUE(kind$encodes)) && is.null(context$y)) {
    stop_occam(
      "{.fn {paste0('feat_', step$kind)}} needs an outcome.",
      i = "Put one on the left of the plan's formula."
    )
  }
  before <- context$all[inputs]
  state <- kind$learn(before, step, context)
  learned <- list(kind = step$kind, inputs = inputs, state = state)
  after <- if (holds_out(learned)) {
    kind$hold_out(before, state, context)
  } else {
    kind$apply(before, state, context$all)
  }
  learned$outputs <- names(after)
  staying <- setdiff(names(context$all), if (!isTRUE(kind$keeps)) intersect(inputs, names(columns)))
  clash <- c(
    names(after)[duplicated(names(after))],
    intersect(
      names(after),
      c(if (step$kind != "mutate") staying, names(context$beside), context$outcome_columns)
    )
  )
  if (length(clash)) {
    stop_occam(
      "{.fn {paste0('feat_', step$kind)}} would make a second column named {.field {clash[1]}}.",
      i = "Rename the first, or give the step another name."
    )
  }
  learned$figures <- step_figures(learned, if (!is.null(step$cols)) before, after, context)
  list(
    step = learned,
    after = after,
    tainted = tainted_outputs(learned, attr(after, "sources"), seen)
  )
}

holds_out <- function(step) {
  kind <- kind_of(step)
  isTRUE(kind$encodes) || (!is.null(kind$hold_out) && isTRUE(step$state$supervised))
}

stop_leak <- function(name) {
  stop_occam("{.field {name}} is the outcome, so no feature may be computed from it.")
}

# The outputs that have seen the outcome.
tainted_outputs <- function(step, sources, seen) {
  if (holds_out(step) || isTRUE(step$state$supervised) || any(step$state$uses %in% seen)) {
    return(step$outputs)
  }
  if (step$kind == "mutate") {
    return(NULL)
  }
  step$outputs[if (is.null(sources)) any(step$inputs %in% seen) else sources %in% seen]
}

merge_outputs <- function(columns, step, outputs) {
  columns[names(outputs)] <- outputs
  columns[
    !names(columns) %in% setdiff(if (!isTRUE(kind_of(step)$keeps)) step$inputs, names(outputs))
  ]
}

# The features and what passes through, in the order of the training data.
plan_frame <- function(columns, data, state) {
  columns <- c(columns, .subset(data, intersect(state$passed, names(data))))
  columns <- columns[order(match(names(columns), state$order))]
  class <- if (inherits(data, "tbl_df")) c("tbl_df", "tbl")
  structure(columns, row.names = .row_names_info(data, 0L), class = c(class, "data.frame"))
}

#' @rdname feat_plan
#' @export
fitted.occam_features <- function(object, ...) {
  check_dots(...)
  check_has_rows(object)
  state_of(object)$training
}

#' @rdname feat_plan
#' @export
predict.occam_features <- function(object, newdata = NULL, ...) {
  check_dots(...)
  state <- state_of(object)
  if (is.null(newdata)) {
    return(fitted(object))
  }
  newdata <- as_frame(newdata, "newdata")
  absent <- setdiff(state$needed, names(newdata))
  if (length(absent)) {
    stop_occam("{.arg newdata} lacks the column{?s} {.field {absent}}.")
  }
  warn_training_rows(state$fingerprint, newdata)
  columns <- .subset(newdata, state$inputs)
  beside <- .subset(newdata, setdiff(state$needed, state$inputs))
  for (step in state$steps) {
    all <- c(columns, beside)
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

# A step whose selection matched no column.
kind_none <- list(
  apply = function(columns, state, all) list(),
  words = function(state) paste0("feat_", state$of, "() matched no column."),
  table = function(state) new_frame(column = character())
)
