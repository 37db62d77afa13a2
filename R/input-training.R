# The rows that a fit learns from: checked, with their weights and any outcome.

# The features and weights of a fit.
training_data <- function(x, weights = NULL, allow_missing = FALSE, sparse = FALSE) {
  if (missing(x)) {
    stop_occam("{.arg x} is missing: give a table.")
  }
  name <- NULL
  if (is_column_name(weights)) {
    name <- weights
    weights <- named_column(x, name, "weights")
    x <- without_columns(x, name)
  }
  data <- as_table(x, "x", sparse)
  check_not_square(data)
  check_no_row_numbers(data)
  check_complete(data, "x", allow_missing)
  list(
    data = data,
    weights = relative_weights(weights, data$rows),
    exposure = exposure_of(weights, name, data$rows)
  )
}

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

formula_data <- function(formula, data, weights, allow_missing, exposure = NULL) {
  check_formula(formula)
  data <- as_frame(data)
  name <- column_names_among(weights)
  if (!is.null(name)) {
    weights <- named_column(data, name, "weights")
  }
  response <- learn_response(formula, data)
  read <- read_formula(formula, data, c(name, column_names_among(exposure)))
  if (length(read$offsets)) {
    stop_occam(
      "This fit takes no offset.",
      i = "Give it as {.arg exposure} if there is one, or as {.arg weights} of the rate."
    )
  }
  learned <- if (!read$plain) {
    learn_blueprint(selected_formula(formula, read$labels), data, as_features = TRUE)
  }
  features <- if (read$plain) {
    frame_columns(data, read$columns)
  } else {
    design_features(learned$design, learned$frame)
  }
  training <- training_data(features, weights, allow_missing)
  training$exposure$name <- name
  y <- as_outcome(response$values, response$name, nrow(data))
  c(
    training,
    list(y = y, outcome = response$name, response = response$code, design = learned$design)
  )
}
