# One column of numbers, as steps and summaries read it.

read_numbers <- function(...) {
  as.double(checked_numbers(...))
}

# Doubles or integers, uncopied. For new rows, `kind` is that of the training column.
checked_numbers <- function(values, name, kind = NULL) {
  data <- raw_table(list(values), name, NROW(values), NULL)
  arg <- if (is.null(kind)) "data" else "newdata"
  check_kinds(data, arg)
  if (!is.null(kind)) {
    data <- match_number(data, 1, kind, arg)
  } else if (is_categorical(data$kinds)) {
    learn_levels(values, name)
    stop_occam("Column {.field {name}} is text or a factor, and this step needs numbers.")
  }
  check_complete(data, arg, allow_missing = TRUE)
  as.vector(table_column(data, 1), if (data$kinds == "logical") "double" else "any")
}

check_positive <- function(values, name, purpose, fix) {
  if (min(values, Inf, na.rm = TRUE) <= 0) {
    stop_occam(
      "Column {.field {name}} is zero or negative in row {given_row(which(values <= 0)[1])}, which
       {purpose} cannot take.",
      i = fix
    )
  }
}

kind_of_column <- function(values) {
  column_kind(values, NROW(values))
}

check_not_negative <- function(data, arg, method, low = .Call(C_moments, data, NULL, job())$low) {
  j <- feature_columns(data)[low < 0][1]
  if (!is.na(j)) {
    row <- which(table_column(data, j) < 0)[1]
    stop_occam(
      "Column {.field {column_label(data, j)}} of {.arg {arg}} is negative in
       row {given_row(row)}.",
      i = "{method} is for counts and amounts. Shift the column, or leave it
           out."
    )
  }
}

check_symmetric <- function(x, arg, fix = "Correct the one that is wrong.") {
  reach <- pmax(abs(x), tcrossprod(sqrt(abs(diag(x)))))
  cells <- which(abs(x - t(x)) > 1e-8 * reach, arr.ind = TRUE)
  if (nrow(cells)) {
    i <- cells[1, 1]
    j <- cells[1, 2]
    stop_occam(
      "{.arg {arg}} is not symmetric: row {i}, column {j} is {x[i, j]}, but row
       {j}, column {i} is {x[j, i]}.",
      i = fix
    )
  }
}

read_dates <- function(values, name) {
  if (inherits(values, "POSIXt")) {
    values <- as.Date(format(values, "%Y-%m-%d"))
  }
  if (is.character(values) || is.factor(values)) {
    # Only this spelling has one reading.
    found <- read_labels(values, name)
    dates <- as.Date(found$labels, "%Y-%m-%d")
    if (identical(format(dates), found$labels) && all(dates > "1000-01-01", na.rm = TRUE)) {
      values <- dates[found$codes]
    }
  }
  if (!inherits(values, "Date") && !all(is.na(values))) {
    if (is.character(values) || is.factor(values)) {
      learn_levels(values, name)
    }
    stop_occam(
      "Column {.field {name}} must hold dates.",
      i = "Convert it with {.code as.Date(x, format = )}."
    )
  }
  as.POSIXlt(.Date(read_numbers(.Date(as.double(values)), name)))
}

# Times as days, so that they compare with those of the `example`. A date is its first moment there.
days_like <- function(values, name, example) {
  if (is.numeric(values) && !is.numeric(example)) {
    read_dates(1, name)
  }
  days <- if (!inherits(example, "POSIXct")) {
    if (is.numeric(values) || inherits(values, "Date")) {
      values
    } else {
      as.Date(read_dates(values, name))
    }
  } else if (inherits(values, "POSIXct")) {
    as.double(values) / 86400
  } else {
    zone <- attr(example, "tzone")[1] %||% ""
    as.double(as.POSIXct(format(read_dates(values, name), "%Y-%m-%d"), zone)) / 86400
  }
  days <- read_numbers(unclass(days), name)
  if (anyNA(days)) {
    stop_occam(
      "{.field {name}} is missing in row {given_row(which(is.na(days))[1])}, so its place in time is
       not known.",
      i = "Give every row its date, or remove those that have none."
    )
  }
  days
}
