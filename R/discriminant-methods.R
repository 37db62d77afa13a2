describe_discriminant <- function(fit) {
  state <- state_of(fit)
  c(
    describe_supervised(
      if (inherits(fit, "occam_lda")) "Linear discriminants" else "Quadratic discriminants",
      state
    ),
    if (state$shrinkage > 0) paste0("The shrinkage is ", state$shrinkage, "."),
    "The table has each class's means."
  )
}

class_rows <- function(fit) {
  own <- list(
    class = shorten(fit$lev, 16),
    rows = unname(fit$counts),
    prior = format_share(unname(fit$prior))
  )
  frame_of(c(own, matrix_columns(fit$means, loading_names(t(fit$means)))))
}

#' @export
print.occam_lda <- function(x, ...) {
  screen <- screen_table(class_rows(x), 8)
  print_report(
    x,
    describe_discriminant(x),
    screen$table,
    screen$note,
    if (inherits(x, "occam_lda")) component_rows(x, 4)
  )
}

#' @export
print.occam_qda <- print.occam_lda

#' @export
summary.occam_lda <- function(object, ...) {
  check_dots(...)
  new_report(
    description = describe_discriminant(object),
    classes = class_rows(object),
    discriminants = if (inherits(object, "occam_lda")) component_rows(object)
  )
}

#' @export
summary.occam_qda <- summary.occam_lda

#' A classifier or regression as tidy tables
#'
#' These work on the results of [fit_lda()], [fit_qda()], [fit_knn()] and [fit_ppr()].
#'
#' @param x A fit.
#' @param data The training data frame, or `NULL` for the columns of the fit.
#' @param newdata A data frame of other rows to predict, or `NULL`.
#' @param ... Must be empty.
#' @return A tibble. `tidy()` has a row for each class, or for projection pursuit each
#'   loading. `glance()` has one row. `augment()` adds `.class` and a `.prob_` column for
#'   each class to the data, or for a regression `.fitted`.
#' @examples
#' fit <- fit_lda(Species ~ ., iris)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit, iris))
#' @export
tidy.occam_lda <- function(x, ...) {
  check_dots(...)
  own <- list(class = factor(x$lev, x$lev), count = unname(x$counts), prior = unname(x$prior))
  as_tidy(c(own, matrix_columns(x$means, names_beside(loading_names(t(x$means)), own))))
}

#' @export
tidy.occam_qda <- tidy.occam_lda

#' @rdname tidy.occam_lda
#' @export
glance.occam_lda <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    nobs = x$N,
    classes = length(x$lev),
    features = ncol(x$means),
    shrinkage = state_of(x)$shrinkage
  ))
}

#' @export
glance.occam_qda <- glance.occam_lda

#' @rdname tidy.occam_lda
#' @export
augment.occam_lda <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_predictions(x, data, newdata)
}

#' @export
augment.occam_qda <- augment.occam_lda
