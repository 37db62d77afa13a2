# Raise this when `$occam` changes shape, and migrate older fits in R/object-migration.R.
format_version <- 2L

new_fit <- function(fields, class, ...) {
  fields$occam <- rlang::list2(version = format_version, ...)
  class(fields) <- class
  fields
}

state_of <- function(fit) {
  state <- .subset2(fit, "occam")
  if (!is.list(state) || !is_number(state$version)) {
    stop_mismatch("occam")
  }
  if (state$version > format_version) {
    stop_occam(
      "This fit was saved by a newer version of occam.",
      i = "Update the package to use it."
    )
  }
  if (state$version < format_version) migrate(fit, state) else state
}

# The state that an earlier version saved, in the present format. R/migration.R does it: that file
# needs every layer, so this one reaches it by dispatch.
migrate <- function(fit, state) {
  UseMethod("migrate")
}

# vctrs trusts a data frame's columns to be of one length, and a damaged fit's may not be.
frame_of <- function(columns = list(), n = NULL, ...) {
  sizes <- c(n, vctrs::list_sizes(.subset(columns, seq_along(columns))))
  if (any(sizes != sizes[1])) {
    stop_mismatch(names(columns)[which.max(sizes != sizes[1]) - length(n)] %||% "values")
  }
  vctrs::new_data_frame(columns, n, ...)
}

new_frame <- function(...) {
  columns <- Filter(Negate(is.null), list(...))
  frame_of(lapply(columns, unname))
}

# The tidiers return tibbles, as broom's do, without needing the package.
as_tidy <- function(columns) {
  frame_of(.subset(columns, TRUE), class = c("tbl_df", "tbl"))
}

matrix_columns <- function(x, names = colnames(x)) {
  stats::setNames(lapply(seq_len(ncol(x)), function(j) unname(x[, j])), names)
}

# The result of augment(): `data`, with its row names as a column, and `added`.
augmented <- function(data, added, row_names = NULL) {
  rows <- length(added[[1]])
  if (!is.null(data) && NROW(data) != rows) {
    stop_occam(
      "{.arg data} has {NROW(data)} row{?s}, and the fit has {rows}.",
      i = "Pass other rows as {.arg newdata}."
    )
  }
  if (!is.null(data) && !is.data.frame(data)) {
    data <- data.frame(data)
  }
  named <- !is.null(data) && .row_names_info(data) > 0
  if (named) {
    row_names <- rownames(data)
  }
  columns <- c(
    if (!is.null(row_names)) list(.rownames = row_names),
    as.list(data)[!names(data) %in% c(names(added), ".rownames")],
    added
  )
  as_tidy(columns)
}

# The user's column `names`, changed where they would repeat those of `own`.
names_beside <- function(names, own) {
  make.unique(c(names(own), names))[length(names(own)) + seq_along(names)]
}

# A result that is a data frame. Any part of it is a plain one.
new_result_frame <- function(frame, class, ...) {
  structure(
    frame,
    occam = rlang::list2(version = format_version, ...),
    class = c(class, "occam_frame", "data.frame")
  )
}

plain_frame <- function(x) {
  structure(x, occam = NULL, class = "data.frame")
}

#' @export
`[.occam_frame` <- function(x, ...) {
  plain_frame(x)[...]
}

#' @export
tidy.occam_frame <- function(x, ...) {
  check_dots(...)
  as_tidy(x)
}

as_row_counts <- function(counts) {
  if (max(counts, 0) <= .Machine$integer.max) as.integer(counts) else counts
}
