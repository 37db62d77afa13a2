# How steps read their columns.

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

number_kind <- function(values) {
  column_kind(values, NROW(values))
}

# A training column as `codes` and `levels`.
read_levels <- function(values, name, allow_missing = FALSE, found = read_labels(values, name)) {
  labels <- replace(found$labels, !occurring(found), NA)
  check_spellings(found$spellings, labels, name)
  ordered <- if (is.factor(values)) labels else labels[sorting_order(found$raw)]
  levels <- unique(ordered[!is.na(ordered)])
  codes <- recode(found$codes, match(labels, levels))
  if (!allow_missing) {
    check_complete(
      new_table(list(codes), name, "factor", list(c(levels, "")), length(codes), NULL),
      "data"
    )
  }
  list(codes = codes, levels = levels)
}


# The one other column that an argument such as `per` names.
one_column <- function(selection, context, arg) {
  if (rlang::quo_is_missing(selection)) {
    stop_occam("{.arg {arg}} is missing: name a column.")
  }
  barred <- intersect(
    c(all.vars(selection), rlang::quo_get_expr(selection)),
    context$outcome_columns
  )
  if (length(barred)) {
    stop_leak(barred[[1]])
  }
  name <- select_columns(selection, context$all, arg)
  if (length(name) != 1) {
    stop_occam("{.arg {arg}} must name one column, and names {length(name)}.")
  }
  name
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

mass_or_ones <- function(context) {
  context$mass %||% rep(1, context$rows)
}

# The sums of each column of `values` by level.
level_sums <- function(codes, count, values) {
  columns <- if (NCOL(values) == 1) list(values) else matrix_columns(values)
  matrix(vapply(columns, cluster_sums, numeric(count), labels = codes, k = count), count)
}

# With equal weights, these are quantile()'s own.
weighted_quantiles <- function(values, weights, shares) {
  kept <- if (!is.null(weights)) weights > 0
  if (is.null(weights) || min(weights[kept]) == max(weights)) {
    return(stats::quantile(values[kept %||% TRUE], shares, names = FALSE))
  }
  values <- values[kept]
  order <- order(values)
  passed <- cumsum(weights[kept][order])
  values[order][pmin(
    findInterval(shares * passed[length(passed)], passed, left.open = TRUE) + 1,
    length(values)
  )]
}

format_value <- function(value) {
  format(value, digits = 4, big.mark = ",", trim = TRUE)
}
