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
  check_complete(data, titles = paste("The outcome", name))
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
