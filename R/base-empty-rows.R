# Rows that are missing in every column, as a spreadsheet leaves them. A fit is made without them,
# and its results by row get NA in their places. `empty` is NULL if there are none, or else has the
# numbers of the rows that were `kept`, the count of all the `rows`, and their `names`.

# A table or a vector with an entry for each row, less the empty ones. Anything else stays as it is.
without_empty <- function(values, empty) {
  if (
    is.null(empty) || !(is.atomic(values) || is.data.frame(values)) || NROW(values) != empty$rows
  ) {
    return(values)
  }
  vctrs::vec_slice(values, empty$kept)
}

with_empty <- function(values, empty) {
  if (is.null(empty) || is.null(values)) {
    return(values)
  }
  places <- match(seq_len(empty$rows), empty$kept)
  named <- !is.null(vctrs::vec_names(values))
  values <- vctrs::vec_slice(vctrs::vec_set_names(values, NULL), places)
  vctrs::vec_set_names(values, if (named) empty$names)
}

# The fit as its user gets it. `fields` have an entry for each row, and `indices` hold row numbers.
with_empty_rows <- function(fit, empty, fields = NULL, indices = NULL) {
  if (is.null(empty)) {
    return(fit)
  }
  fields <- intersect(fields, names(fit))
  fit[fields] <- lapply(.subset(fit, fields), with_empty, empty)
  fit[indices] <- lapply(.subset(fit, indices), function(rows) {
    replace(rows, TRUE, empty$kept[rows])
  })
  fit$occam$empty <- c(empty, list(fields = fields, indices = indices))
  fit$occam$gaps$empty <- empty_count(empty)
  fit
}

# The fit to the table that never had them, whose fields line up with the rows in its state.
without_empty_rows <- function(fit) {
  empty <- empty_rows_of(fit)
  if (is.null(empty)) {
    return(fit)
  }
  fit[empty$fields] <- lapply(.subset(fit, empty$fields), without_empty, empty)
  fit[empty$indices] <- lapply(.subset(fit, empty$indices), function(rows) {
    replace(rows, TRUE, match(rows, empty$kept))
  })
  fit$occam$empty <- NULL
  fit
}

empty_rows_of <- function(fit) {
  state <- if (is.list(fit)) .subset2(fit, "occam")
  if (is.list(state)) state[["empty"]]
}

empty_count <- function(empty) {
  if (!is.null(empty)) empty$rows - length(empty$kept)
}

# The numbers of the rows that were kept, as labels, unless the empty rows all came after them.
moved_rows <- function(empty) {
  if (isTRUE(max(empty$kept, 0) > length(empty$kept))) as.character(empty$kept)
}

# A prediction from the fit's own rows has the empty ones back.
in_given_rows <- function(predicted, fit, newdata) {
  if (is.null(newdata)) with_empty(predicted, empty_rows_of(fit)) else predicted
}

# Until its caller returns, messages number the rows as the user's table does.
local_row_numbers <- function(empty, frame = parent.frame()) {
  if (!is.null(empty)) {
    rlang::local_bindings(kept = given_row(empty$kept), .env = row_numbers, .frame = frame)
  }
}

row_numbers <- list2env(list(kept = NULL), parent = emptyenv())

given_row <- function(row) {
  if (is.null(row_numbers$kept)) row else row_numbers$kept[row]
}
