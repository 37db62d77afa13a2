class_rows <- function(fit) {
  own <- list(
    class = shorten(fit$lev, 16),
    rows = unname(fit$counts),
    prior = format_share(unname(fit$prior))
  )
  frame_of(c(own, matrix_columns(fit$means, row_labels(t(fit$means)))))
}

#' @export
report_of.occam_lda <- function(x, brief) {
  state <- state_of(x)
  linear <- inherits(x, "occam_lda")
  new_report(
    description = c(
      describe_supervised(if (linear) "Linear discriminants" else "Quadratic discriminants", state),
      say(
        if (state$shrinkage > 0) "The shrinkage is {state$shrinkage}.",
        if (linear) {
          "The first table has each class's means."
        } else {
          "The table has each class's means."
        },
        if (linear) {
          "Loadings are per standard deviation within classes, so they differ from $scaling, which
           is per unit."
        }
      )
    ),
    classes = captioned(screen_table(class_rows(x), brief, 8), "Each class's prior and means", 3),
    discriminants = if (linear) component_rows(x, if (brief) 4 else Inf)
  )
}

#' @export
report_of.occam_qda <- report_of.occam_lda

#' A classifier or regression as tidy tables
#'
#' These work on the results of [fit_lda()], [fit_qda()], [fit_knn()] and [fit_ppr()], and
#' `augment()` on those of [fit_pcr()] and [fit_pls()].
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
  as_tidy(c(own, matrix_columns(x$means, unique_names(row_labels(t(x$means)), own))))
}

#' @rdname tidy.occam_lda
#' @export
#' @evalNamespace methods_for(c("tidy", "glance"), "qda", "%s.occam_lda")
glance.occam_lda <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    nobs = x$N,
    classes = length(x$lev),
    features = ncol(x$means),
    shrinkage = state_of(x)$shrinkage
  ))
}

#' @rdname tidy.occam_lda
#' @export
#' @evalNamespace methods_for("augment", c("qda", "knn", "ppr", "pcr"), "%s.occam_lda")
augment.occam_lda <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  state <- state_of(x)
  fitted <- predict(x, newdata)
  added <- if (is.factor(fitted)) {
    prob <- predict(x, newdata, "prob")
    c(list(.class = fitted), matrix_columns(prob, paste0(".prob_", colnames(prob))))
  } else {
    list(.fitted = fitted)
  }
  data <- newdata %||%
    data %||%
    with_empty(table_frame(state$design$inputs %||% state$data), state$empty)
  augmented(data, added, names(fitted))
}
