# Fitting a plan. Each step learns from the columns that the steps before it left, and the driver
# tracks which columns have seen the outcome, so that no later step averages it over them again.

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

# What the steps may know besides their columns: the count of `rows`, the outcome `y` and its name
# `outcome`, the `exposure`, the `weights`, their product `mass`, the `group`, and the `folds`,
# which are drawn when first used. The driver adds `all` the columns at that point, and their
# `meanings`.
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
  group <- context$group <- row_values(plan$group, data, "group")
  delayedAssign("folds", as_folds(plan$folds, data, NULL, group), assign.env = context)
  context
}

#' @rdname feat_plan
#' @order 2
#' @export
fit_features <- function(plan, data, ...) {
  check_dots(...)
  check_plan(plan)
  data <- as_frame(data)
  if (nrow(data) == 0) {
    stop_occam("{.arg data} has no rows.")
  }
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  given <- data
  data <- without_empty(data, empty)
  plan <- plan_without(plan, empty)
  passed <- column_names_among(plan$exposure, plan$weights)
  reserved <- c(passed, column_names_among(plan$group))
  inputs <- plan_inputs(plan, data, reserved)
  outcome <- if (length(plan$formula) == 3) intersect(all.vars(plan$formula[[2]]), names(data))
  context <- plan_context(plan, data)
  context$reserved <- .subset(data, reserved)
  context$outcome_columns <- outcome
  columns <- .subset(data, inputs)
  steps <- vector("list", length(plan$steps))
  supervised <- character() # the columns that have seen the outcome
  held_out <- FALSE
  report <- progress_reporter(environment())
  for (i in seq_along(steps)) {
    report(paste("Step", i, "of", length(steps)), (i - 1) / length(steps))
    learned <- learn_step(plan$steps[[i]], columns, supervised, context)
    steps[[i]] <- learned$step
    columns <- merge_outputs(columns, steps[[i]], learned$after)
    supervised <- union(
      setdiff(intersect(supervised, names(columns)), steps[[i]]$outputs),
      learned$supervised
    )
    held_out <- held_out || isTRUE(learned$held_out)
  }
  for (name in intersect(names(columns), inputs)) {
    if (is.character(columns[[name]]) && !all(is.na(columns[[name]]))) {
      learn_levels(columns[[name]], name)
    }
  }
  used <- unlist(lapply(steps, function(step) c(step$inputs, kind_of(step)$uses(step$state))))
  state <- list(
    steps = steps,
    inputs = inputs,
    needed = c(inputs, intersect(reserved, used)),
    passed = c(outcome, passed),
    order = names(data),
    rows = nrow(data),
    exposed = !is.null(context$exposure),
    outcome = context$outcome,
    features = names(columns),
    supervised = length(supervised) > 0
  )
  state$timed <- Filter(function(name) inherits(data[[name]], "difftime"), passed)
  if (held_out) {
    state$fingerprint <- fingerprint(given, c(inputs, outcome))
  }
  state$profile <- table_profile(.subset(data, inputs))
  state$untouched <- untouched_step(state, columns)
  state$gaps <- plan_gaps(.subset(data, inputs), empty)
  formula <- plan$formula
  environment(formula) <- baseenv()
  new_fit(
    list(
      plan = list(formula = formula, exposure = if (is_column_name(plan$exposure)) plan$exposure)
    ),
    "occam_features",
    !!!state,
    training = plan_frame(with_empty_features(columns, given, empty, state), given, state)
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

# The step that checks the features which came through as they were: see step-known.R.
untouched_step <- function(state, columns) {
  changing <- Filter(function(step) kind_of(step)$takes != "all", state$steps)
  touched <- lapply(changing, function(step) c(step$outputs, kind_of(step)$uses(step$state)))
  names <- setdiff(intersect(state$inputs, names(columns)), unlist(touched))
  each <- Map(columns[names], state$profile[names], f = function(values, profile) {
    if (!is_categorical(profile$kind)) {
      return(list(kind = profile$kind))
    }
    kind <- if (is.factor(values)) profile$kind else "text"
    # An identifier's levels are not kept, and it passes as it is.
    if (length(profile$levels)) {
      c(profile[c("levels", "spellings")], list(kind = kind, declared = levels(values)))
    }
  })
  each <- Filter(function(own) length(own) && !startsWith(own$kind, "!"), each)
  names <- names(each)
  if (length(each)) {
    list(
      kind = "known",
      inputs = names,
      outputs = names,
      sources = names,
      state = list(each = each)
    )
  }
}

# The `step` as it is kept, its output columns `after`, and which of those have seen the outcome.
learn_step <- function(step, columns, supervised, context) {
  kind <- kind_of(step)
  context$all <- c(columns, context$reserved)
  inputs <- step_inputs(step, columns, context)
  if (length(inputs) == 0 && !is.null(step$cols)) {
    return(list(step = idle_step(step), after = list()))
  }
  supervision <- supervision_of(step)
  if (supervision == "average" && any(inputs %in% supervised)) {
    stop_occam(
      "{.field {intersect(inputs, supervised)}} already saw the outcome in an earlier step, so {.fn
       {kind$title}} would leak it.",
      i = "Use the column as it was before that step, or keep only one of the two."
    )
  }
  if (supervision != "none" && is.null(context$y)) {
    stop_occam(
      "{.fn {kind$title}} needs an outcome.",
      i = "Put one on the left of the plan's formula."
    )
  }
  before <- context$all[inputs]
  state <- kind$learn(before, step, context)
  after <- if (supervision %in% out_of_fold) {
    kind$hold_out(before, state, context)
  } else {
    kind$apply(before, state, context$all)
  }
  learned <- list(kind = step$kind, inputs = inputs, outputs = names(after), state = state)
  learned$sources <- attr(after, "sources")
  check_outputs(learned, names(columns), context)
  context$meanings <- c(
    context$meanings,
    if (!is.null(kind$meaning)) {
      stats::setNames(sprintf(kind$meaning, learned$outputs), learned$outputs)
    }
  )
  learned$figures <- kind$figure(learned, before, after, context)
  sources <- if (!is.null(kind$narrow)) {
    learned$sources %in% supervised
  } else {
    any(inputs %in% supervised)
  }
  saw <- sources | supervision != "none" | any(kind$uses(state) %in% supervised)
  list(
    step = learned,
    after = after,
    supervised = learned$outputs[saw],
    held_out = supervision %in% out_of_fold
  )
}

step_inputs <- function(step, columns, context) {
  check_no_outcome(c(all.vars(step$cols), all.vars(step$given)), context)
  if (!is.null(kind_of(step)$inputs)) {
    return(kind_of(step)$inputs(step, columns, context))
  }
  switch(
    kind_of(step)$takes,
    columns = select_columns(step$cols, columns),
    keys = select_columns(step$cols, context$all),
    all = names(columns),
    none = character()
  )
}

check_outputs <- function(step, columns, context) {
  kind <- kind_of(step)
  staying <- if (kind$takes != "none") setdiff(columns, if (!kind$keeps) step$inputs)
  taken <- c(staying, names(context$reserved), context$outcome_columns)
  clash <- step$outputs[duplicated(step$outputs) | step$outputs %in% taken]
  if (length(clash)) {
    stop_occam(
      "{.fn {kind$title}} would make a second column named {.field {clash[1]}}.",
      i = "Rename the first, or give the step another name."
    )
  }
}

merge_outputs <- function(columns, step, outputs) {
  columns[names(outputs)] <- outputs
  columns[!names(columns) %in% setdiff(if (!kind_of(step)$keeps) step$inputs, names(outputs))]
}

# The features and what passes through, in the order of the training data.
plan_frame <- function(columns, data, state) {
  passed <- .subset(data, intersect(state$passed, names(data)))
  timed <- intersect(state$timed, names(passed))
  columns <- c(columns, replace(passed, timed, lapply(passed[timed], in_years)))
  columns <- columns[order(match(names(columns), state$order))]
  class <- if (inherits(data, "tbl_df")) c("tbl_df", "tbl")
  structure(columns, row.names = .row_names_info(data, 0L), class = c(class, "data.frame"))
}
