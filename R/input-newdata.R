# New rows as a table with the training columns and codes. An unseen level is NA,
# or with `keep_unseen` the code after the last, unless its factor is ordered.
match_table <- function(
  encoder,
  newdata,
  arg = "newdata",
  keep_unseen = FALSE,
  sparse = FALSE,
  takes_gaps = FALSE
) {
  data <- read_columns(newdata, arg, sparse)
  data <- table_columns(data, match_columns(encoder, data, arg))
  data["names"] <- list(encoder$names)
  check_kinds(data, arg)
  coded <- encoder$sizes > 0 | encoder$kinds == "rank"
  if (any(coded)) {
    data$values <- column_list(data)
  }
  for (j in which(coded | data$kinds != encoder$kinds)) {
    if (!coded[j]) {
      data <- match_number(data, j, encoder$kinds[j], arg)
      next
    }
    data$values[[j]] <- match_codes(
      data$values[[j]],
      column_label(data, j),
      column_levels(encoder, j),
      if (keep_unseen && encoder$kinds[j] == "factor") encoder$sizes[j] + 1L,
      arg,
      missing = if (takes_gaps) missing_code(encoder, j)
    )
  }
  data[c("kinds", "levels", "sizes")] <- encoder[c("kinds", "levels", "sizes")]
  replace(data, "takes_gaps", takes_gaps && !isS4(data$values))
}

column_levels <- function(encoder, j) {
  attr(encoder$levels[[j]], "ranked") %||% encoder$levels[[j]]
}

# By column that has levels, those.
shape_levels <- function(shape) {
  levels <- lapply(seq_along(shape$names), function(j) as.vector(column_levels(shape, j)))
  Filter(length, stats::setNames(levels, shape$names))
}

# The level that stood for this column's gaps in training, or NULL.
missing_code <- function(encoder, j) {
  if (isTRUE(encoder$gaps[j] > 0)) match(missing_level, encoder$levels[[j]])
}

# What match_table() needs to know of columns that are all numbers.
numeric_columns <- function(count, names) {
  list(
    names = names,
    kinds = rep("number", count),
    sizes = integer(count),
    levels = vector("list", count)
  )
}

match_columns <- function(encoder, data, arg) {
  wanted <- length(encoder$kinds)
  if (is.null(encoder$names) || (wanted == 1 && is.null(data$names))) {
    if (length(data$kinds) != wanted) {
      stop_occam(
        "{.arg {arg}} has {length(data$kinds)} column{?s}, and the fit has
         {wanted}.",
        i = "Columns without names are matched by position. For one row of a
             matrix, use {.code x[i, , drop = FALSE]}."
      )
    }
    return(seq_len(wanted))
  }
  positions <- match(encoder$names, data$names)
  if (anyNA(positions)) {
    stop_occam(
      "{.arg {arg}} lacks the column{?s}
       {.field {utils::head(encoder$names[is.na(positions)], 10)}}.",
      i = "Give a data frame or a matrix with the names of the training data."
    )
  }
  check_names(data$names[data$names %in% encoder$names], arg)
  positions
}

check_has_columns <- function(newdata, names) {
  wanted <- list(names = as.character(names), kinds = names)
  match_columns(wanted, list(names = as.character(names(newdata))), "newdata")
}

is_same_kind <- function(found, kind) {
  both <- c(found, kind)
  # A plain number is taken to be in the other's units.
  found == kind || (any(both == "number") && all(both == "logical" | startsWith(both, "number")))
}

check_same_kind <- function(found, kind, name, arg) {
  if (!is_same_kind(found, kind)) {
    stop_occam(
      "Column {.field {name}} of {.arg {arg}} is of type
       {if (is_categorical(found)) 'text' else found}, and was of type {kind} in the
       training data.",
      i = "Convert it in the same way."
    )
  }
}

# A column with nothing but NA suits any kind.
match_number <- function(data, j, kind, arg) {
  if (is_same_kind(data$kinds[j], kind)) {
    return(data)
  }
  if (!all(is.na(table_column(data, j)))) {
    check_same_kind(data$kinds[j], kind, column_label(data, j), arg)
  }
  data$values <- column_list(data)
  data$values[[j]] <- rep(NA_real_, data$rows)
  data
}
