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
  for (name in setdiff(names, names(data))) {
    value <- get0(name, env)
    if (is.null(value) || is.function(value) || NROW(value) == nrow(data)) {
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

evaluate_in <- function(expression, data, env) {
  tryCatch(eval(expression, data, env), error = function(error) {
    stop_occam("{.code {deparse1(expression)}} could not be computed: {conditionMessage(error)}")
  })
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
      "{.field {intersect(reserved, labels)}} holds weights or groups, and cannot be a feature too."
    )
  }
  terms
}

formula_data <- function(formula, data, weights, allow_missing) {
  check_formula(formula)
  data <- as_frame(data)
  env <- environment(formula)
  reserved <- if (is_column_name(weights)) weights
  if (!is.null(reserved)) {
    weights <- named_column(data, reserved, "weights")
  }
  response <- formula[[2]]
  y <- evaluate_in(response, data[used_columns(response, data, env)], env)
  design <- NULL
  # terms() cannot cope with thousands of columns.
  features <- if (identical(formula[[3]], quote(.))) {
    without_columns(data, c(reserved, all.vars(response)))
  } else {
    terms <- formula_terms(formula, data, reserved)
    if (!is.null(attr(terms, "offset"))) {
      stop_occam("This fit takes no offset.", i = "Use {.arg weights} for exposure.")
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
    if (is.null(design)) columns else design_features(design, design$inputs)
  }
  training <- training_data(features, weights, allow_missing)
  training$exposure$name <- reserved
  outcome <- deparse1(response)
  c(
    training,
    list(
      y = as_outcome(y, outcome, nrow(data)),
      outcome = outcome,
      response = response,
      design = design
    )
  )
}

# What it takes to compute terms such as poly(age, 2) or a:b again on new rows.
learn_design <- function(labels, columns, env) {
  inputs <- as_table(columns, "data")
  check_complete(inputs, "data")
  frame <- evaluate_in(
    quote(model.frame(terms, inputs, na.action = na.pass)),
    list(terms = stats::reformulate(labels, env = env), inputs = table_frame(inputs)),
    asNamespace("stats")
  )
  terms <- attr(frame, "terms")
  list(terms = terms, inputs = inputs, levels = stats::.getXlevels(terms, frame))
}

# Main effects stay columns, so that factors are still factors.
design_features <- function(design, inputs) {
  frame <- design_frame(design, inputs)
  order <- attr(design$terms, "order")
  main <- row(attr(design$terms, "factors"))[, order == 1, drop = FALSE][
    attr(design$terms, "factors")[, order == 1] > 0
  ]
  columns <- unlist(
    lapply(main, function(j) {
      values <- frame[[j]]
      if (NCOL(values) == 1) {
        frame[j]
      } else {
        matrix_columns(unclass(values), paste0(names(frame)[j], seq_len(ncol(values))))
      }
    }),
    recursive = FALSE
  )
  if (any(order > 1)) {
    all <- stats::model.matrix(design$terms, frame)
    columns <- c(
      columns,
      matrix_columns(all[, attr(all, "assign") %in% which(order > 1), drop = FALSE])
    )
  }
  structure(columns, row.names = .row_names_info(frame, 0L), class = "data.frame")
}

design_frame <- function(design, inputs) {
  # poly() of several columns fails on a single row, and most functions on none.
  padded <- inputs$rows < 2
  rows <- if (padded) {
    stack_frames(table_frame(inputs), table_frame(design$inputs)[1:2, , drop = FALSE])
  } else {
    table_frame(inputs)
  }
  frame <- stats::model.frame(design$terms, rows, na.action = stats::na.pass)
  for (name in names(design$levels)) {
    known <- factor(frame[[name]], design$levels[[name]])
    unseen <- unique(frame[[name]][is.na(known) & !is.na(frame[[name]])])
    if (length(unseen)) {
      warn_unseen("newdata", paste(dQuote(unseen, FALSE), "in", name))
    }
    frame[[name]] <- known
  }
  if (padded) frame[seq_len(inputs$rows), , drop = FALSE] else frame
}

stack_frames <- function(a, b) {
  rbind(a, b, make.row.names = FALSE)
}

# New rows as the features that the fit's encoder knows.
design_rows <- function(design, newdata) {
  if (is.null(design)) {
    return(newdata)
  }
  inputs <- match_table(design$inputs, newdata)
  features <- design_features(design, inputs)
  if (is.null(inputs$row_names)) {
    rownames(features) <- NULL
  } else if (inputs$rows == 1) {
    rownames(features) <- inputs$row_names
  }
  features
}
