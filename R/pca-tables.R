#' @export
report_of.occam_pca <- function(x, brief) {
  state <- state_of(x)
  kept <- component_variance(x)
  description <- say(
    if (is.na(state$rows)) {
      "Principal components of a covariance matrix of {nrow(x$rotation)} column{?s}."
    } else {
      "Principal components of {describe_rows(state, rows = state$rows)}."
    },
    "{describe_scaling(state$encoder)}",
    if (isFALSE(x$center) && !is.na(state$rows)) "Means are not subtracted.",
    "{nrow(kept)} component{?s} hold{?s/} {format_share(sum(kept$share))} of the variance."
  )
  new_report(description, component_table(x, brief))
}

#' @export
summary.occam_pca <- function(object, ...) {
  check_dots(...)
  spectrum <- components_of(object)$spectrum
  object$importance <- rbind(
    "Standard deviation" = object$sdev,
    "Proportion of Variance" = round(spectrum$share, 5),
    "Cumulative Proportion" = round(spectrum$cumulative, 5)
  )
  colnames(object$importance) <- component_names(nrow(spectrum))
  class(object) <- c("summary.occam_pca", "summary.prcomp")
  object
}

#' @export
report_of.summary.occam_pca <- function(x, brief) {
  report_of(structure(x, class = c("occam_pca", "prcomp")), brief = FALSE)
}

#' A PCA as tidy tables
#'
#' `tidy()` and `augment()` give what broom gives for a `prcomp` object.
#'
#' @param x A result of [fit_pca()].
#' @param matrix A string: `"scores"` (or `"u"`, `"x"`, `"samples"`),
#'   `"loadings"` (`"v"`, `"rotation"`, `"variables"`) or `"eigenvalues"` (`"d"`,
#'   `"pcs"`).
#' @param data The training data frame, to put beside the scores, or `NULL`.
#' @param newdata A data frame of other rows to score, or `NULL`.
#' @param ... Must be empty.
#' @return A tibble. `tidy()` has a row for each score, loading or component,
#'   `glance()` has one row, and `augment()` one for each row of the data.
#' @examples
#' pca <- fit_pca(USArrests, rank = 2)
#' tidy(pca, "loadings")
#' glance(pca)
#' head(augment(pca, USArrests))
#' @export
tidy.occam_pca <- function(x, matrix = "u", ...) {
  check_dots(...)
  parts <- c(
    u = 1,
    x = 1,
    samples = 1,
    scores = 1,
    v = 2,
    rotation = 2,
    variables = 2,
    loadings = 2,
    d = 3,
    pcs = 3,
    eigenvalues = 3
  )
  part <- parts[[check_choice(matrix, names(parts), "matrix")]]
  if (part == 1) {
    return(long_matrix(training_scores(x), "row", "PC"))
  }
  if (part == 2) {
    return(long_matrix(x$rotation, "column", "PC"))
  }
  importance <- unname(summary(x)$importance)
  as_tidy(list(
    PC = as.double(seq_along(x$sdev)),
    std.dev = importance[1, ],
    percent = importance[2, ],
    cumulative = importance[3, ]
  ))
}

#' @rdname tidy.occam_pca
#' @export
glance.occam_pca <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = state$rows,
    features = nrow(x$rotation),
    rank = ncol(x$rotation),
    total_variance = state$total_variance,
    explained = sum(component_variance(x)$share)
  ))
}

#' @rdname tidy.occam_pca
#' @export
augment.occam_pca <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_scores(predict(x, newdata), newdata %||% data)
}
