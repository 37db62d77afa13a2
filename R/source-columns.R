# A query's named columns, read as R reads those of a table in memory. Each function gives SQL.

# As doubles, with NULL for what is not a number.
read_sql_numbers <- function(query, names) {
  casts <- query$dialect$casts
  kinds <- vapply(query$first[names], kind_of_column, "")
  sprintf(casts[match(kinds, names(casts), match("other", names(casts)))], query$sql[names])
}

without_nan <- function(query, numbers) {
  if (is.null(query$dialect$nan)) {
    numbers
  } else {
    translate(query, ~ NULLIF(numbers, query$dialect$nan))
  }
}

only_finite <- function(query, numbers) {
  translate(query, ~ if (abs(numbers) <= largest_number) numbers)
}

# For new rows, in a column that was of this `kind` in training.
match_sql_numbers <- function(query, name, kind) {
  check_same_kind(database_kind(name, query), kind, name, "newdata")
  only_finite(query, read_sql_numbers(query, name))
}

# As days since 1970. Text must be written as 2024-12-31, and SQLite may hold a date as that number.
read_sql_days <- function(query, name) {
  kind <- database_kind(name, query)
  if (kind == "factor") {
    read_dates(query$first[[name]], name)
    return(sprintf(query$dialect$casts[["date"]], sprintf(query$dialect$date, query$sql[[name]])))
  }
  if (!kind %in% c("date", "date-time") && query$dialect$typed) {
    read_dates(1, name)
  }
  numbers <- only_finite(query, read_sql_numbers(query, name))
  if (kind == "date-time") translate(query, ~ numbers / 86400) else numbers
}

# As values to group by, in their own type.
read_sql_keys <- function(query, names) {
  keys <- unname(query$sql[names])
  nan <- query$dialect$nan
  real <- vapply(query$first[names], function(values) is.double(values) && !is.object(values), TRUE)
  if (is.null(nan) || !any(real)) {
    return(keys)
  }
  numbers <- sql_cast(query, keys, "double")
  ifelse(real, translate(query, ~ if (numbers != nan) keys), keys)
}

read_sql_weight <- function(query, weights) {
  if (is.null(weights)) {
    return(sql_numbers(query, 1))
  }
  if (!is_column_name(weights)) {
    stop_argument(weights, "weights", "the name of a column, for a table in a database")
  }
  if (!kind_of_column(named_column(query$first, weights, "weights")) %in% c("number", "logical")) {
    stop_occam("{.arg weights} must name a column of numbers.")
  }
  read_sql_numbers(query, weights)
}

database_kind <- function(name, query) {
  kind <- kind_of_column(query$first[[name]])
  if (!kind %in% c("number", "logical", "factor", "date", "date-time")) {
    stop_occam(
      "In a database, column {.field {name}} must hold numbers, dates or text.",
      i = "Convert it with {.fn dplyr::mutate}, or leave it out."
    )
  }
  kind
}

# The column's distinct values, in R. Past `most`, the rest are left out.
distinct_values <- function(query, name, most = NULL) {
  query <- with_columns(query, read_sql_keys(query, name), keep = FALSE)
  values <- run_select(query, query$added, by = query$added, limit = most %||% (max_levels + 2))[[
    1
  ]]
  if (may_be_rounded(values)) {
    stop_occam(
      "Column {.field {name}} has codes too long for R's numbers to tell apart.",
      i = "Make it text, with {.fn dplyr::mutate} and {.fn as.character}."
    )
  }
  if (is.null(most) && sum(!is.na(values)) > max_levels) {
    stop_occam(
      "Column {.field {name}} has over {format_count(max_levels)} levels.",
      i = "Merge the rare ones, or leave it out if it is an identifier."
    )
  }
  values
}

# R holds a 64-bit integer as a double, which rounds those past 2^53.
may_be_rounded <- function(values) {
  is.double(values) && any(is.finite(values) & abs(values) >= 2^53)
}

# The code of each of the column's `values`, and NULL for any other.
sql_codes <- function(query, name, values, codes) {
  known <- !is.na(codes)
  if (is_categorical(kind_of_column(values))) {
    sql_case(query, query$sql[[name]], sql_text(query, values[known]), codes[known])
  } else {
    sql_case(query, read_sql_numbers(query, name), sql_numbers(query, values[known]), codes[known])
  }
}

stop_null <- function(name, what) {
  stop_occam(
    "Column {.field {name}} of {.arg x} is {what} in some rows.",
    i = "Fill those values in, or remove their rows with {.fn dplyr::filter}.",
    class = "occam_null"
  )
}
