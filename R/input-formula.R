# The input of a supervised fit, from a formula and data or from `x` and `y`.
#   data, weights, exposure   as training_data() gives them
#   y, outcome                the outcome, and its name
#   design                    how to make the features, if they are not just columns
supervised_data <- function(x, y, data, formula, ..., weights = NULL, allow_missing = FALSE) {
  if (...length()) {
    unknown <- sub("^$", "(unnamed)", rlang::names2(rlang::enexprs(...)))
    stop_occam(
      "Unknown argument{?s} {.arg {unknown}}.",
      i = "Give a formula and {.arg data}, or {.arg x} and {.arg y}; then name the others."
    )
  }
  if (!missing(formula)) {
    if (!missing(x)) {
      data <- x
    }
    x <- formula
  }
  if (missing(x)) {
    stop_occam("Give a formula and {.arg data}, or {.arg x} and {.arg y}.")
  }
  if (inherits(x, "formula")) {
    if (missing(data) == missing(y)) {
      stop_occam("A formula needs {.arg data}, and no {.arg y}.")
    }
    return(formula_data(x, if (missing(data)) y else data, weights, allow_missing))
  }
  if (missing(y) || !missing(data)) {
    stop_occam("A table {.arg x} needs an outcome {.arg y}, and no {.arg data}.")
  }
  outcome <- "y"
  if (is_column_name(y)) {
    outcome <- y
    y <- named_column(x, outcome, "y")
    x <- without_columns(x, outcome)
  }
  training <- training_data(x, weights, allow_missing)
  c(
    training,
    list(
      y = as_outcome(y, outcome, training$data$rows),
      outcome = outcome,
      response = as.name(outcome)
    )
  )
}

as_frame <- function(data, arg = "data") {
  if (missing(data)) {
    stop_occam("{.arg {arg}} is missing: give a data frame.")
  }
  if (is.matrix(data) && !is.null(colnames(data))) {
    data <- as.data.frame(data)
  }
  if (!is.data.frame(data)) {
    stop_argument(data, arg, "a data frame")
  }
  names <- usable_names(names(data))
  check_names(names, arg)
  if (!identical(names, names(data))) {
    names(data) <- names
  }
  data
}

check_formula <- function(formula) {
  if (missing(formula)) {
    stop_occam("{.arg formula} is missing: give one such as {.code y ~ .}.")
  }
  if (!inherits(formula, "formula") || length(formula) != 3) {
    stop_argument(formula, "formula", "a formula with an outcome, such as y ~ .")
  }
}

# The variables of `expression` that are columns. Another may only be a constant.
used_columns <- function(expression, data, env) {
  names <- setdiff(all.vars(expression), ".")
  others <- setdiff(names, names(data))
  if (length(others)) {
    # Neither the field of a list nor the argument of a function is a variable.
    code <- if (is.expression(expression)) as.call(c(quote(list), expression)) else expression
    others <- intersect(others, free_names(code)$variables)
  }
  for (name in others) {
    value <- get0(name, env)
    if (
      is.null(value) ||
        (is.function(value) && !is_argument(name, code)) ||
        NROW(value) == nrow(data)
    ) {
      stop_occam(
        "The formula uses {.field {name}}, which is not a column of {.arg data}.",
        i = "Its columns are {.field {shorten(utils::head(names(data), 8), 40)}}.",
        i = "If they look wrong, read the file again with its own {.arg sep}, and {.arg skip}
             any title."
      )
    }
  }
  intersect(names, names(data))
}

# Whether a name is only ever a later argument of a call, as a function is in C(area, contr.sum).
is_argument <- function(name, code) {
  if (!is.call(code)) {
    return(!identical(code, as.name(name)))
  }
  parts <- as.list(code)[-1]
  operator <- rlang::is_call(code, c(elementwise, "~", ":", "list"))
  all(vapply(parts[operator | seq_along(parts) == 1], is_argument, TRUE, name = name))
}

# The formula's terms. A dot leaves out the outcome and the `reserved` columns.
formula_terms <- function(formula, data, reserved = NULL) {
  used_columns(formula, data, environment(formula))
  others <- setdiff(names(data), c(reserved, all.vars(formula[[2]])))
  if (length(others) == 0 && "." %in% all.vars(formula)) {
    stop_occam("{.arg data} has no column but the outcome.")
  }
  terms <- stats::terms(
    formula,
    data = without_columns(data, setdiff(names(data), others)),
    simplify = TRUE
  )
  labels <- attr(terms, "term.labels")
  leaked <- intersect(all.vars(formula[[2]]), all.vars(str2expression(labels)))
  if (is.name(formula[[2]]) && length(leaked)) {
    stop_occam(
      "The outcome {.field {leaked}} is among the features.",
      i = "Take it off the right side."
    )
  }
  if (any(reserved %in% labels)) {
    stop_occam(
      "{.field {intersect(reserved, labels)}} holds weights, exposure or groups, and cannot be a
       feature too."
    )
  }
  terms
}

formula_data <- function(formula, data, weights, allow_missing, exposure = NULL) {
  check_formula(formula)
  data <- as_frame(data)
  env <- environment(formula)
  name <- if (is_column_name(weights)) weights
  if (!is.null(name)) {
    weights <- named_column(data, name, "weights")
  }
  reserved <- c(name, if (is_column_name(exposure)) exposure)
  response <- formula[[2]]
  learned <- learn_calls(list(response), data[used_columns(response, data, env)], env)
  design <- NULL
  # terms() cannot cope with thousands of columns.
  features <- if (identical(formula[[3]], quote(.))) {
    without_columns(data, c(reserved, all.vars(response)))
  } else {
    terms <- formula_terms(formula, data, reserved)
    if (!is.null(attr(terms, "offset"))) {
      stop_occam(
        "This fit takes no offset.",
        i = "Give it as {.arg exposure} if there is one, or as {.arg weights} of the rate."
      )
    }
    labels <- str2expression(attr(terms, "term.labels"))
    columns <- without_columns(data, setdiff(names(data), all.vars(labels)))[used_columns(
      labels,
      data,
      env
    )]
    if (!all(vapply(labels, is.name, TRUE))) {
      design <- learn_design(attr(terms, "term.labels"), columns, env)
    }
    if (is.null(design)) columns else design_features(design, design$inputs, columns)
  }
  training <- training_data(features, weights, allow_missing)
  training$exposure$name <- name
  outcome <- deparse1(response)
  c(
    training,
    list(
      y = as_outcome(learned$values[[1]], outcome, nrow(data)),
      outcome = outcome,
      response = rlang::new_quosure(learned$calls[[1]], learned$env),
      design = design
    )
  )
}

selected_formula <- function(formula, labels, offsets = NULL) {
  terms <- c(lapply(labels, str2lang), lapply(offsets, function(offset) call("offset", offset)))
  formula[[3]] <- if (length(terms)) Reduce(function(a, b) call("+", a, b), terms) else 1
  formula
}

# The formula with only what it takes from its environment.
portable_formula <- function(formula, columns) {
  operators <- c("~", "+", ":", "offset", "log")
  environment(formula) <- if (all(all.names(formula) %in% c(columns, operators))) {
    new.env(parent = baseenv())
  } else {
    code <- rlang::new_quosure(as.call(c(quote(list), as.list(formula)[-1])), environment(formula))
    scope_of(rlang::quo_get_expr(portable_quosure(code, columns)), environment(formula), columns)
  }
  formula
}
