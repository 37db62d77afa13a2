# The rows that a fit learns from: checked, with their weights and any outcome.

# The features and weights of a fit.
training_data <- function(x, weights = NULL, allow_missing = FALSE, sparse = FALSE, ranks = FALSE) {
  check_given(x, "x", "a table")
  name <- column_names_among(weights)
  weights <- column_or_values(x, weights, "weights")
  data <- as_table(without_columns(x, name), "x", sparse, ranks)
  check_not_square(data)
  list(
    data = observed_table(data, "x", allow_missing && !isS4(data$values)),
    weights = relative_weights(weights, data$rows),
    exposure = exposure_of(weights, name, data$rows)
  )
}

# A table to learn from, in which each column has some value.
observed_table <- function(data, arg, allow_missing) {
  check_no_row_numbers(data)
  counts <- check_complete(data, arg, allow_missing)
  if (any(counts == data$rows)) {
    stop_empty_column(column_label(data, which.max(counts)))
  }
  with_gaps_taken(data, counts)
}

# The same for a fit with no outcome, with its `empty` rows. Gower's distance has its own ways with
# the gaps and the order of a factor.
unsupervised_data <- function(
  x,
  weights = NULL,
  allow_missing = TRUE,
  sparse = FALSE,
  gower = FALSE
) {
  check_given(x, "x", "a table")
  name <- column_names_among(weights)
  empty <- find_empty_rows(if (is.data.frame(x) || is.matrix(x)) without_columns(x, name) else x)
  local_row_numbers(empty)
  training <- training_data(
    without_empty(x, empty),
    without_empty(weights, empty),
    allow_missing,
    sparse,
    ranks = !gower
  )
  if (!gower) {
    training$data <- with_missing_levels(training$data)
  }
  c(training, list(empty = empty))
}

# The input of a supervised fit, from a formula and data or from `x` and `y`.
#   data, weights, exposure   as training_data() gives them
#   y, outcome                the outcome, and its name
#   empty                     the rows that were left out
#   design                    how to make the features, if they are not just columns
supervised_data <- function(x, y, data, formula, ..., weights = NULL, allow_missing = FALSE) {
  fix <- "Give a formula and `data`, or `x` and `y`; then name the others."
  check_known(if (...length()) rlang::names2(rlang::enexprs(...)), NULL, fix)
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
  name <- column_names_among(y)
  y <- column_or_values(x, y, "y")
  empty <- find_empty_rows(x, y)
  local_row_numbers(empty)
  x <- without_empty(without_columns(x, name), empty)
  training <- training_data(x, without_empty(weights, empty), allow_missing)
  outcome <- name %||% "y"
  c(
    training,
    list(
      y = as_outcome(without_empty(y, empty), outcome, training$data$rows),
      empty = empty,
      outcome = outcome,
      response = as.name(outcome)
    )
  )
}

formula_data <- function(formula, data, weights, allow_missing, exposure = NULL) {
  check_formula(formula)
  data <- as_frame(data)
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  data <- without_empty(data, empty)
  name <- column_names_among(weights)
  weights <- column_or_values(data, without_empty(weights, empty), "weights")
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
    list(
      y = y,
      outcome = response$name,
      response = response$code,
      design = learned$design,
      empty = empty
    )
  )
}
