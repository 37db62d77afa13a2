# Numbers stay numbers, and mean regression. Anything else is a factor of the
# classes that occur.
as_outcome <- function(y, name, rows) {
  data <- read_columns(y, name)
  if (length(data$kinds) != 1) {
    stop_occam("The outcome {.field {name}} must be one column.")
  }
  if (data$rows != rows) {
    stop_occam(
      "The outcome {.field {name}} has {data$rows} value{?s} for {rows} row{?s}.",
      i = "Give one for each row."
    )
  }
  data$names <- name
  data <- checked_table(data, name)
  check_complete(
    data,
    titles = paste("The outcome", name),
    fix = "Fit without those rows: an outcome that was filled in would be a guess to learn from."
  )
  values <- as.vector(table_column(data, 1))
  if (data$kinds == "logical") {
    return(factor(values))
  }
  if (data$sizes == 0) {
    check_magnitude(max(values, -min(values)), data, "Change its units.")
    as.double(values)
  } else {
    coded_factor(values, as.character(data$levels[[1]]))
  }
}

# The outcome as a matrix: numbers, the event of two classes, or an indicator for each of more.
outcome_matrix <- function(y) {
  if (!is.factor(y)) {
    return(matrix(y))
  }
  if (nlevels(y) <= 2) {
    matrix(as.integer(y) - 1)
  } else {
    name_matrix(class_indicators(y), NULL, paste0("_", levels(y)))
  }
}

outcome_totals <- function(y, weights) {
  if (is.null(weights)) outcome_matrix(y) else outcome_matrix(y) * weights
}

# The outcome as a factor of the classes that have weight, and the rows that do.
class_training <- function(training) {
  y <- training$y
  if (!is.factor(y)) {
    if (length(unique(y)) != 2) {
      stop_occam(
        "The outcome {.field {training$outcome}} is numeric, and this fit needs classes.",
        i = "Use {.fn factor} if its values are classes, or else a regression."
      )
    }
    training$y <- y <- factor(y)
  }
  fitted <- weighted_part(training)
  fitted$y <- if (is.null(fitted$rows)) y else droplevels(y[fitted$rows])
  check_classes(levels(fitted$y), training$outcome)
  c(training, list(fitted = fitted))
}

check_classes <- function(classes, outcome) {
  if (length(classes) < 2) {
    stop_occam(
      "The outcome {.field {outcome}} has only one class, {.val {classes}}.",
      i = "A classifier needs rows of at least two."
    )
  }
}
