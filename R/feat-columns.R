# How steps read their columns.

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


check_no_outcome <- function(names, context) {
  barred <- intersect(names, context$outcome_columns)
  if (length(barred)) {
    stop_occam("{.field {unlist(barred)}} is the outcome, so no feature may be computed from it.")
  }
}

# The one other column that an argument such as `per` names.
one_column <- function(selection, context, arg) {
  if (rlang::quo_is_missing(selection)) {
    stop_occam("{.arg {arg}} is missing: name a column.")
  }
  check_no_outcome(c(all.vars(selection), rlang::quo_get_expr(selection)), context)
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

format_value <- function(value) {
  format(value, digits = 4, big.mark = ",", trim = TRUE)
}

check_name <- function(name) {
  if (!is.null(name) && (!is_column_name(name) || is.na(name) || !nzchar(name))) {
    stop_argument(name, "name", "a string")
  }
  name
}

# The combinations that occur, as a data frame of text `keys`, and each row's place among them.
# Those that are among the `known` keys are spelled alike.
label_cells <- function(columns, known = NULL) {
  found <- Map(columns, names(columns), f = function(values, name) {
    respelled_labels(values, name, unique(known[[name]]))
  })
  cells <- key_groups(lapply(found, function(one) as.vector(one$codes)))
  cells$keys <- frame_of(Map(function(one, codes) one$labels[codes], found, cells$keys))
  cells
}

joined_levels <- function(keys) {
  make.unique(do.call(paste, c(unname(as.list(keys)), sep = "_")))
}
