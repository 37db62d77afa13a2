read_numbers <- function(...) {
  as.double(checked_numbers(...))
}

# Doubles or integers, uncopied. Training rows are complete; `kind` is that of the training column.
checked_numbers <- function(values, name, kind = NULL, allow_missing = !is.null(kind)) {
  data <- raw_table(list(values), name, NROW(values), NULL)
  arg <- if (is.null(kind)) "data" else "newdata"
  check_kinds(data, arg)
  if (!is.null(kind)) {
    data <- match_number(data, 1, kind, arg)
  } else if (is_categorical(data$kinds)) {
    learn_levels(values, name)
    stop_occam("Column {.field {name}} is text or a factor, and this step needs numbers.")
  }
  check_complete(data, arg, allow_missing)
  as.vector(table_column(data, 1), if (data$kinds == "logical") "double" else "any")
}

check_positive <- function(values, name, purpose, fix) {
  if (min(values, Inf, na.rm = TRUE) <= 0) {
    stop_occam(
      "Column {.field {name}} is zero or negative in row {which(values <= 0)[1]}, which
       {purpose} cannot take.",
      i = fix
    )
  }
}
