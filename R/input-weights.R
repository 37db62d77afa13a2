named_column <- function(x, name, arg) {
  check_in_memory(x, "x")
  names <- if (length(dim(x)) == 2) colnames(x)
  if (!name %in% names) {
    stop_occam(
      "{.arg {arg}} names a column, {.field {name}}, that the data does not
       have.",
      i = "Its columns are {.field {shorten(utils::head(names, 8), 40)}}. Name one, or give a
           value for each row."
    )
  }
  check_names(names[names %in% name], "x")
  if (is.data.frame(x)) .subset2(x, name) else x[, name]
}

# The values themselves, or those of the column that they name.
column_or_values <- function(x, values, arg) {
  if (is_column_name(values)) named_column(x, values, arg) else values
}

without_columns <- function(x, names) {
  if (is.null(names)) {
    return(x)
  }
  kept <- !colnames(x) %in% names
  if (is.data.frame(x)) frame_columns(x, kept) else x[, kept, drop = FALSE]
}

frame_columns <- function(frame, columns) {
  structure(.subset(frame, columns), row.names = .row_names_info(frame, 0L), class = "data.frame")
}

# Those of some arguments that name a column, and are not a vector of values.
column_names_among <- function(...) {
  names <- NULL
  for (given in list(...)) {
    if (is_column_name(given)) names <- c(names, given)
  }
  names
}

# A time counts in years, whatever its own units, so that rates are annual.
in_years <- function(values) {
  if (inherits(values, "difftime")) as.double(values, units = "days") / 365.25 else values
}

check_weights <- function(weights, rows, arg = "weights") {
  weights <- in_years(with_gaps(weights))
  plain <- is.numeric(weights) || is.logical(weights)
  if (is.character(weights) || is.factor(weights)) {
    check_not_numbers(as.character(weights), seq_along(weights), arg, FALSE)
  }
  if (!plain || inherits(weights, "integer64")) {
    stop_argument(weights, arg, "plain numbers or the name of a numeric column")
  }
  if (!length(weights) %in% c(1, rows)) {
    stop_occam(
      "{.arg {arg}} has {length(weights)} value{?s} for {rows} row{?s}.",
      i = "Give one for each row."
    )
  }
  weights <- as.double(plain_values(weights) %||% stop_argument(weights, arg, "plain numbers"))
  range <- .Call(C_finite_range, weights, job())
  if (!isTRUE(range[1] >= 0)) {
    row <- which(!is.finite(weights) | weights < 0)[1]
    stop_occam(
      "{.arg {arg}} is {weights[row]} in row {given_row(row)}.",
      i = if (is.na(weights[row])) {
        "Give that row its own, or 0 to leave it out of the fit."
      } else {
        "Weights must be finite, and not negative."
      }
    )
  }
  if (range[2] == 0) {
    stop_occam("{.arg {arg}} are all zero.", i = "Some row must have weight.")
  }
  if (range[2] > 1e50 || range[2] < 1e-50) {
    stop_occam(
      "The largest of {.arg {arg}} is {format(range[2], digits = 2)}, in row
       {given_row(which.max(weights))}.",
      i = "Change their units, so that it lies between 1e-50 and 1e50."
    )
  }
  if (length(weights) == rows) weights else rep(weights, rows)
}

# NULL when they are all equal.
relative_weights <- function(weights, rows) {
  if (is.null(weights)) {
    return(NULL)
  }
  weights <- check_weights(weights, rows)
  largest <- max(weights)
  if (min(weights) == largest) {
    return(NULL)
  }
  weights <- weights / largest
  weights * (sum(weights > 0) / sum(weights))
}

# The part of a training set that has weight, and its row numbers if it is not
# the whole.
weighted_part <- function(training) {
  if (is.null(training$weights) || min(training$weights) > 0) {
    return(training)
  }
  rows <- which(training$weights > 0)
  list(data = table_rows(training$data, rows), weights = training$weights[rows], rows = rows)
}

# What rescaling loses of checked weights: their column and their total.
exposure_of <- function(weights, name, rows) {
  if (!is.null(weights)) list(name = name, total = mean(as.double(in_years(weights))) * rows)
}

# A fit's weights in their own units, or ones.
raw_weights <- function(state, rows = state$data$rows) {
  weights <- state$weights %||% rep(1, rows)
  weights * (state$exposure$total %||% length(weights)) / sum(weights)
}

# The `values` of an exposure, and its column's `name`. `y` is the outcome, if it is to be checked.
read_exposure <- function(exposure, data, y = NULL, outcome = NULL) {
  if (is.null(exposure)) {
    return(NULL)
  }
  given <- row_values(exposure, data, "exposure")
  values <- check_weights(given, nrow(data), "exposure")
  check_exposed(y, values, outcome)
  read <- list(name = if (is_column_name(exposure)) exposure, values = values)
  c(read, if (inherits(given, "difftime")) list(timed = TRUE))
}

check_exposed <- function(y, exposure, outcome) {
  if (is.null(y) || min(exposure) > 0) {
    return(invisible())
  }
  row <- which(exposure == 0 & as.double(y) != is.factor(y))[1]
  if (!is.na(row)) {
    stop_occam(
      "Row {given_row(row)} has no exposure, but its outcome {.field {outcome}} is
       {as.character(y[row])}.",
      i = "Correct its exposure, or remove the row."
    )
  }
}

# A vector with a value for each row, or the name of such a column.
row_values <- function(values, data, arg) {
  values <- column_or_values(data, values, arg)
  if (!is.null(values) && (!is.atomic(values) || length(values) != nrow(data))) {
    stop_argument(values, arg, paste("the name of a column, or a vector of", nrow(data), "values"))
  }
  values <- plain_values(values) %||% values
  if (anyNA(values)) {
    stop_occam(
      "{.arg {arg}} is NA in row {given_row(which(is.na(values))[1])}.",
      i = "Give every row a value, or remove the rows that have none."
    )
  }
  values
}
