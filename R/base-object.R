# Results. A fit has its base class's fields, and keeps all else in `$occam`, which state_of()
# reads.

# Raise this when `$occam` changes shape, and migrate older fits in R/migration.R.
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

# The same, unchecked, for a fit or a result that is a data frame. NULL if it is not ours.
state_of_any <- function(x) {
  attr(x, "occam") %||% if (is.list(x)) .subset2(x, "occam")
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
  frame_of(lapply(Filter(Negate(is.null), rlang::list2(...)), unname))
}

# The tidiers return tibbles, as broom's do. Making one loads that package, whose methods it needs.
as_tidy <- function(columns) {
  tibble::new_tibble(frame_of(.subset(columns, TRUE)))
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
unique_names <- function(names, own) {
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

# For roxygen: registers one `method` of a `generic` for each class that matches `classes` and has a
# method of the `marker` generic, unless it has one of its own.
shared_methods <- function(generic, method, marker, classes = "occam_") {
  defined <- ls(parent.env(environment()))
  classes <- substring(
    grep(sprintf("^%s[.](%s)", marker, classes), defined, value = TRUE, perl = TRUE),
    nchar(marker) + 2
  )
  classes <- classes[!paste0(sub(".*::", "", generic), ".", classes) %in% defined]
  sprintf("S3method(%s, %s, %s)", generic, classes, method)
}

# Something that earlier versions did not compute.
newer_field <- function(state, name) {
  state[[name]] %||%
    stop_occam(
      "This fit was saved by an earlier version of occam, which did not keep that.",
      i = "Fit it again."
    )
}

# For roxygen: registers the `method` of each of some `generics`, with `%s` as its name, for
# `classes`.
methods_for <- function(generics, classes, method) {
  generics <- rep(generics, each = length(classes))
  sprintf("S3method(%s, occam_%s, %s)", generics, classes, sprintf(method, generics))
}
