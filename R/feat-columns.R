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

check_name <- function(name, arg = "name") {
  if (!is.null(name) && (!is_column_name(name) || is.na(name) || !nzchar(name))) {
    stop_argument(name, arg, "a string")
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

# The context of the rows that are `observed` in a column.
observed_context <- function(context, observed, name) {
  if (!any(mass_or_ones(context)[observed] > 0)) {
    stop_empty_column(name)
  }
  part <- list2env(list(rows = sum(observed), outcome = context$outcome))
  for (field in c("y", "exposure", "weights", "mass")) {
    part[[field]] <- context[[field]][observed]
  }
  delayedAssign("all", lapply(context$all, vctrs::vec_slice, observed), assign.env = part)
  part
}

# A training column as `codes` and `levels`. Its gaps, if it has any, are the level numbered
# `missing`.
step_levels <- function(values, name, found = read_labels(values, name)) {
  found <- read_levels(values, name, found)
  if (length(found$levels) == 0) {
    stop_empty_column(name)
  }
  if (anyNA(found$codes)) {
    found$levels <- union(found$levels, missing_level)
    found$missing <- match(missing_level, found$levels)
    found$codes[is.na(found$codes)] <- found$missing
  }
  found
}

# New values as codes of such a `state`.
step_codes <- function(values, name, state, unseen = NULL) {
  match_codes(values, name, state$levels, unseen, missing = state[["missing"]])
}
