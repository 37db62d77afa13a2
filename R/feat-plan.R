#' Plan, fit and apply features
#'
#' A plan lists steps, and holds no data. `fit_features()` learns each step in turn from
#' training rows. `fitted()` gives those rows' features, and `predict()` those of new rows,
#' from stored state alone: it never reads the outcome.
#'
#' Use `fitted()`, not `predict()`, for the rows that a model will be trained on. There, mean
#' encodings and neighbour features are out of fold, so no row's value has seen its own
#' outcome. Supervised bins, lumps, reductions and selections learn from all the training
#' rows; judge them with [cross_validate()], which fits the whole plan again in each fold.
#' Mean-encoding a column that has already seen the outcome would leak it, and is refused.
#'
#' A step replaces its input columns, and one that maps a column to a column keeps the name. The
#' outcome and the exposure pass through. Steps refuse `NA` in training rows, so impute first; in
#' new rows it gives `NA`.
#'
#' @section Steps:
#' * Numbers: [feat_impute()], [feat_scale()], [feat_log()], [feat_percentile()],
#'   [feat_cap()], [feat_bin()].
#' * Derived columns: [feat_rate()], [feat_age()], [feat_change()], [feat_mutate()],
#'   [feat_text_pair()].
#' * Levels: [feat_lump()], [feat_onehot()], [feat_combine()], [feat_lookup()].
#' * From the outcome: [feat_target()], [feat_neighbors()].
#' * From other fits: [feat_reduce()], [feat_cluster()], [feat_select()].
#'
#' @param formula A formula: the outcome, if any, and the columns to start from, such as `y
#'   ~ . - id`.
#' @param exposure The name of a column, or a numeric vector. Every step weights by it, and those
#'   that read the outcome work on the rate `sum(y) / sum(exposure)`.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param group The name of a column, or a vector, whose equal values share a fold.
#' @param plan A plan.
#' @param data A data frame of training rows.
#' @param object,x A result of `fit_features()`.
#' @param newdata A data frame of new rows, or `NULL` for `fitted()`.
#' @param step A whole number: the step to describe or draw. By default `tidy()` describes all,
#'   and `plot()` draws the last.
#' @param column A string: the step's column to draw. By default its first.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `fitted()` and `predict()` give a data frame. `tidy()` gives a tibble of what the steps
#'   learned, such as cut points, level maps and credibility weights. `plot()` draws the outcome's
#'   rate and the exposure by bin or level, or a number's distribution before and after.
#' @examples
#' plan <- feat_plan(claim_count ~ birth_date + postcode + power, exposure = "exposure") |>
#'   feat_age(birth_date, at = as.Date("2025-01-01")) |>
#'   feat_bin(birth_date, method = "supervised") |>
#'   feat_target(postcode) |>
#'   feat_log(power)
#' features <- fit_features(plan, policies[1:1500, ])
#' features
#' head(predict(features, policies[1501:2000, ]))
#' plot(features, step = 2)
#' @export
feat_plan <- function(formula, exposure = NULL, folds = 5, group = NULL, ...) {
  check_dots(...)
  if (missing(formula) || !inherits(formula, "formula")) {
    stop_occam("{.arg formula} must be a formula, such as {.code y ~ .}.")
  }
  if (length(folds) == 1) {
    check_count(folds, "folds", 2)
  }
  # Its environment could hold data, and only a computed outcome needs it.
  if (length(formula) == 2 || is.name(formula[[2]])) {
    environment(formula) <- asNamespace("stats")
  }
  new_fit(
    list(formula = formula, exposure = exposure, folds = folds, group = group, steps = list()),
    "occam_plan"
  )
}

plan_inputs <- function(plan, data, reserved) {
  formula <- plan$formula
  right <- formula[[length(formula)]]
  outcome <- if (length(formula) == 3) used_columns(formula[[2]], data, environment(formula))
  if (identical(right, quote(.))) {
    return(setdiff(names(data), c(outcome, reserved)))
  }
  if (length(formula) == 2) {
    formula <- stats::as.formula(call("~", 1, right), baseenv())
  }
  terms <- formula_terms(formula, data, reserved)
  labels <- str2expression(attr(terms, "term.labels"))
  if (!all(vapply(labels, is.name, TRUE)) || !is.null(attr(terms, "offset"))) {
    stop_occam(
      "A plan's formula only chooses columns.",
      i = "Compute others with steps such as {.fn feat_log} or {.fn feat_mutate}, and give {.arg
           exposure} for an offset."
    )
  }
  intersect(names(data), as.character(labels))
}

# What the steps may know besides their columns. The folds are drawn when first used.
plan_context <- function(plan, data) {
  formula <- plan$formula
  context <- new.env()
  context$rows <- nrow(data)
  if (length(formula) == 3) {
    context$outcome <- deparse1(formula[[2]])
    context$y <- as_outcome(
      evaluate_in(formula[[2]], data, environment(formula)),
      context$outcome,
      nrow(data)
    )
  }
  exposure <- row_values(plan$exposure, data, "exposure")
  context$exposure <- if (!is.null(exposure)) check_weights(exposure, nrow(data), "exposure")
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
  exposure <- if (is_column_name(plan$exposure)) plan$exposure
  reserved <- c(exposure, if (is_column_name(plan$group)) plan$group)
  inputs <- plan_inputs(plan, data, reserved)
  outcome <- if (length(plan$formula) == 3) intersect(all.vars(plan$formula[[2]]), names(data))
  context <- plan_context(plan, data)
  context$beside <- .subset(data, reserved)
  context$outcome_columns <- outcome
  columns <- .subset(data, inputs)
  steps <- vector("list", length(plan$steps))
  seen <- character()
  for (i in seq_along(steps)) {
    steps[[i]] <- learn_step(plan$steps[[i]], columns, seen, context)
    columns <- merge_outputs(columns, steps[[i]], steps[[i]]$after)
    seen <- setdiff(seen, if (!isTRUE(kind_of(steps[[i]])$keeps)) steps[[i]]$inputs)
    seen <- union(seen, steps[[i]]$tainted)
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
    passed = c(outcome, exposure),
    order = names(data),
    y = context$y,
    exposure = context$exposure,
    outcome = context$outcome,
    features = names(columns)
  )
  new_fit(
    list(plan = plan[c("formula", "exposure")]),
    "occam_features",
    !!!state,
    training = plan_frame(columns, data, state)
  )
}

learn_step <- function(step, columns, seen, context) {
  kind <- kind_of(step)
  context$all <- c(columns, context$beside)
  barred <- intersect(all.vars(step$cols), context$outcome_columns)
  if (length(barred)) {
    stop_leak(barred)
  }
  inputs <- if (is.null(step$cols)) {
    names(columns)
  } else {
    select_columns(step$cols, if (isTRUE(kind$takes_keys)) context$all else columns)
  }
  if (length(inputs) == 0 && !is.null(step$cols)) {
    return(list(
      kind = "none",
      inputs = inputs,
      outputs = inputs,
      state = list(of = step$kind),
      after = list()
    ))
  }
  if (!is.null(kind$hold_out) && any(inputs %in% seen)) {
    stop_occam(
      "{.field {intersect(inputs, seen)}} already saw the outcome in an earlier step, so {.fn
       {paste0('feat_', step$kind)}} would leak it.",
      i = "Use the column as it was before that step, or keep only one of the two."
    )
  }
  if ((isTRUE(step$supervised) || !is.null(kind$hold_out)) && is.null(context$y)) {
    stop_occam(
      "{.fn {paste0('feat_', step$kind)}} needs an outcome.",
      i = "Put one on the left of the plan's formula."
    )
  }
  before <- context$all[inputs]
  state <- kind$learn(before, step, context)
  after <- if (is.null(kind$hold_out)) {
    kind$apply(before, state, context$all)
  } else {
    kind$hold_out(before, state, context)
  }
  learned <- list(
    kind = step$kind,
    inputs = inputs,
    state = state,
    before = if (!is.null(step$cols)) before
  )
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
  c(
    learned,
    list(
      outputs = names(after),
      after = after,
      tainted = tainted_outputs(learned, names(after), seen, !is.null(kind$hold_out))
    )
  )
}

stop_leak <- function(name) {
  stop_occam("{.field {name}} is the outcome, so no feature may be computed from it.")
}

# The outputs that have seen the outcome.
tainted_outputs <- function(step, outputs, seen, holds_out) {
  if (holds_out || isTRUE(step$state$supervised) || any(step$state$uses %in% seen)) {
    return(outputs)
  }
  if (step$kind %in% c("select", "mutate")) {
    return(intersect(outputs, seen))
  }
  sources <- intersect(step$inputs, seen)
  if (is.null(step$state$each)) {
    return(if (length(sources)) outputs)
  }
  Filter(
    function(output) any(output == sources | startsWith(output, paste0(sources, "_"))),
    outputs
  )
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
  state_of(object)$training
}

#' @rdname feat_plan
#' @export
predict.occam_features <- function(object, newdata = NULL, ...) {
  check_dots(...)
  state <- state_of(object)
  if (is.null(newdata)) {
    return(state$training)
  }
  newdata <- as_frame(newdata, "newdata")
  absent <- setdiff(state$needed, names(newdata))
  if (length(absent)) {
    stop_occam("{.arg newdata} lacks the column{?s} {.field {absent}}.")
  }
  columns <- .subset(newdata, state$inputs)
  beside <- .subset(newdata, setdiff(state$needed, state$inputs))
  for (step in state$steps) {
    all <- c(columns, beside)
    outputs <- kind_of(step)$apply(all[step$inputs], step$state, all)
    columns <- merge_outputs(columns, step, stats::setNames(outputs, step$outputs))
  }
  plan_frame(columns, newdata, state)
}

# A step whose selection matched no column.
kind_none <- list(
  apply = function(columns, state, all) list(),
  words = function(state) paste0("feat_", state$of, "() matched no column."),
  table = function(state) new_frame(column = character())
)

#' @export
formula.occam_plan <- function(x, ...) {
  x$formula
}
