# The rows and the formula that a model gets in one fold.

# What a model gets of one fold: a `formula`, the `train` and `test` rows, how many of
# those had an `unseen` level, the formula's `size`, and the name of any `exposure`.
prepare_fold <- function(recipe, train, test, reserved, exposure) {
  if (is_plan(recipe)) {
    return(prepare_plan_fold(recipe, train, test, reserved))
  }
  units <- .subset(train, exposure)
  train <- without_columns(train, setdiff(c(reserved, exposure), all.vars(recipe)))
  read <- read_formula(recipe, train)
  variables <- read$mentioned
  used <- union(read$columns, intersect(all.vars(as.expression(variables)), names(train)))
  as_factors <- Filter(
    function(variable) rlang::is_call(variable, c("factor", "as.factor", "ordered")),
    variables
  )
  unseen <- logical(nrow(test))
  for (name in used) {
    if (
      !is.factor(train[[name]]) &&
        !is.character(train[[name]]) &&
        !name %in% all.vars(as.expression(as_factors))
    ) {
      next
    }
    new <- !test[[name]] %in% unique(train[[name]]) & !is.na(test[[name]])
    if (any(new)) {
      test[[name]][new] <- by_frequency(train[[name]], name)[1]
    }
    unseen <- unseen | new
  }
  formula <- frozen_formula(recipe, variables, train)
  # The formula's own offset already gives the exposure.
  if (length(units) && identical(offset_exposure(recipe[[3]], exposure), exposure)) {
    exposure <- NULL
  }
  if (!is.null(exposure) && "." %in% all.vars(formula[[3]])) {
    formula[[3]] <- stats::formula(formula_terms(formula, train))[[3]]
  }
  train[exposure] <- units[exposure]
  list(
    formula = formula,
    train = train,
    test = test,
    unseen = sum(unseen),
    size = length(read$labels %||% used),
    exposure = exposure
  )
}

# Most models would compute a term such as x - mean(x) from the held-out rows' own mean.
frozen_formula <- function(formula, variables, train) {
  env <- environment(formula)
  for (call in Filter(function(call) !is_elementwise(call, names(train), env), variables)) {
    used <- .subset(train, intersect(all.vars(call), names(train)))
    # Anything else is the model's own notation, such as s(x).
    values <- try_call(call, used, env)
    if (
      !is.atomic(values) ||
        NROW(values) != nrow(train) ||
        is_standard_term(call, names(train), env, values)
    ) {
      next
    }
    learned <- learn_calls(list(call), used, env)
    if (learned$dependent) {
      stop_dependent(deparse1(call))
    }
    if (!identical(learned$calls[[1]], freeze_call(call, used, env, FALSE))) {
      formula[[3]] <- replace_call(formula[[3]], call, learned$calls[[1]])
    }
  }
  formula
}

replace_call <- function(code, old, new) {
  if (identical(code, old)) {
    new
  } else if (is.call(code)) {
    map_parts(code, replace_call, old, new)
  } else {
    code
  }
}

# The distinct values, the most common first.
by_frequency <- function(values, name) {
  groups <- value_groups(values, name)
  values[match(order(-tabulate(groups)), groups)]
}
