# How steps read their columns.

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

mass_or_ones <- function(context) {
  context$mass %||% rep(1, context$rows)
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
