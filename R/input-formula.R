# Reading and writing formulas. Every function that takes one reads it here; input-blueprint.R then
# learns what it takes to compute its terms again.

check_formula <- function(formula) {
  check_given(formula, "formula", "one such as `y ~ .`")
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

# What a formula says, before any row is read: the parts of term_parts(), the `columns` that its
# terms use, and whether it is `plain`, with each term a column and no offset.
read_formula <- function(formula, data, reserved = NULL) {
  # terms() cannot cope with thousands of columns.
  if (identical(formula[[3]], quote(.))) {
    return(list(columns = setdiff(names(data), c(reserved, all.vars(formula[[2]]))), plain = TRUE))
  }
  parts <- term_parts(formula_terms(formula, data, reserved))
  terms <- str2expression(parts$labels)
  parts$columns <- used_columns(terms, data, environment(formula))
  parts$plain <- all(vapply(terms, is.name, TRUE)) && length(parts$offsets) == 0
  parts
}

# A terms object as its term `labels`, the `calls` of the variables in those, its `offsets` and its
# `intercept`. `coding` is variables by terms: 1 where a factor takes contrasts, and 2 where it
# takes all its levels. `mentioned` has every call on the right, even one that a minus sign takes
# out.
term_parts <- function(terms) {
  labels <- attr(terms, "term.labels")
  calls <- as.list(attr(terms, "variables"))[-1]
  coding <- if (length(labels)) attr(terms, "factors") else matrix(0L, length(calls), 0)
  used <- rowSums(coding) > 0
  list(
    labels = labels,
    calls = stats::setNames(calls[used], rownames(coding)[used]),
    coding = coding[used, , drop = FALSE],
    offsets = lapply(calls[attr(terms, "offset")], `[[`, 2),
    intercept = attr(terms, "intercept") == 1,
    mentioned = calls[seq_along(calls) != attr(terms, "response")]
  )
}

# As term_parts() gives for a dot, but with no `coding`, which grows as the columns squared. NULL
# unless the formula is a dot alone and the table is wide.
wide_dot_parts <- function(formula, data, reserved) {
  wide <- length(data) > nrow(data) && !anyDuplicated(c("", names(data)))
  if (!wide || !identical(formula[[3]], quote(.))) {
    return(NULL)
  }
  columns <- read_formula(formula, data, reserved)$columns
  labels <- quoted_names(columns)
  calls <- stats::setNames(lapply(columns, as.name), labels)
  if (length(columns)) {
    list(labels = labels, calls = calls, coding = NULL, offsets = list(), intercept = TRUE)
  }
}

# The outcome's `name`, its `values`, and the `code` that gives it for new rows.
learn_response <- function(formula, data) {
  env <- environment(formula)
  used_columns(formula[[2]], data, env)
  learned <- learn_calls(list(formula[[2]]), data, env)
  code <- rlang::new_quosure(learned$calls[[1]], learned$env)
  list(name = deparse1(formula[[2]]), values = learned$values[[1]], code = code)
}

# For a caller that never needs the outcome of new rows.
formula_outcome <- function(formula, data) {
  env <- environment(formula)
  used_columns(formula[[2]], data, env)
  as_outcome(evaluate_in(formula[[2]], data, env), deparse1(formula[[2]]), nrow(data))
}

# Column names as term labels.
quoted_names <- function(names) {
  names <- as.character(names)
  odd <- names != make.names(names)
  names[odd] <- vapply(names[odd], function(name) deparse1(as.name(name), backtick = TRUE), "")
  unname(names)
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
