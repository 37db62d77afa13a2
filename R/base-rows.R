# Fits that do not have their training rows: those made in a database, and those that dropped them.
# Their state's `unkept` has the `reason`, the count of `rows`, whether they were `weighted`, each
# cluster's `mass`, and in a database the fit to a `sample`, for plots.

# Leaves out some `fields`, and some `parts` of the state.
without_parts <- function(fit, rows, fields = NULL, parts = NULL) {
  fit[fields] <- NULL
  fit$occam[parts] <- NULL
  fit$occam$unkept$rows <- rows
  fit
}

# NULL for a fit that has its rows, or is not ours.
unkept_rows <- function(fit) {
  if (is.list(fit) && !is.null(.subset2(fit, "occam"))) state_of(fit)$unkept
}

# The training rows, of which a fit has a matrix in `field` unless it dropped them.
row_count <- function(fit, field) {
  unkept_rows(fit)$rows %||% (nrow(fit[[field]]) - sum(empty_count(empty_rows_of(fit))))
}

# The fit whose rows a plot shows.
plotted_fit <- function(fit) {
  sample <- unkept_rows(fit)$sample
  if (is.null(sample)) {
    check_has_rows(fit)
  }
  sample %||% without_empty_rows(fit)
}

check_has_rows <- function(fit) {
  reason <- unkept_rows(fit)$reason
  if (identical(reason, "database")) {
    stop_occam(
      "This fit was made in a database, so it has no rows of its own.",
      i = "Give the table, or some of its rows, to {.code predict(fit, newdata)}."
    )
  }
  if (!is.null(reason)) {
    stop_occam(
      "This needs the training rows, which {.fn drop_training} took out of the fit.",
      i = "Use the fit as it was before."
    )
  }
}
