#' The variance and loadings of components
#'
#' `component_variance()` tells how much each component explains, and
#' `component_loadings()` what it is made of.
#'
#' @param fit A result of [fit_pca()] or [stats::prcomp()].
#' @param ... Must be empty.
#' @return `component_variance()`: a data frame with a row for each component
#'   that the fit kept, and the columns `component`, `variance`, `share` and
#'   `cumulative`. Shares are of the total variance.
#'
#'   `component_loadings()`: a data frame of `component`, `variable` and
#'   `loading`, with the largest loadings of each component first.
#' @examples
#' pca <- fit_pca(USArrests, rank = 2)
#' component_variance(pca)
#' component_loadings(pca)
#' @export
component_variance <- function(fit, ...) {
  check_dots(...)
  check_class(fit, "prcomp", "fit_pca()")
  spectrum_of(fit)[seq_len(ncol(fit$rotation)), ]
}

# Every component whose variance is known, kept or not.
spectrum_of <- function(fit) {
  variance <- fit$sdev^2
  ours <- inherits(fit, "occam_pca")
  variance_table(variance, if (ours) state_of(fit)$total_variance)
}

variance_table <- function(variance, total = NULL) {
  share <- variance / (total %||% sum(variance))
  new_frame(
    component = seq_along(variance),
    variance = variance,
    share = share,
    cumulative = cumsum(share)
  )
}

#' @rdname component_variance
#' @export
component_loadings <- function(fit, ...) {
  check_dots(...)
  check_class(fit, "prcomp", "fit_pca()")
  loadings <- fit$rotation
  order <- order(col(loadings), -abs(loadings))
  new_frame(
    component = col(loadings)[order],
    variable = loading_names(loadings)[row(loadings)[order]],
    loading = loadings[order]
  )
}

loading_names <- function(loadings) {
  rownames(loadings) %||% paste0("V", seq_len(nrow(loadings)))
}

# "+0.58 Assault, +0.54 Rape", as many as fit in `width`.
leading_terms <- function(loadings, names, width) {
  top <- utils::head(order(-abs(loadings)), 6)
  top <- top[abs(loadings[top]) >= 0.2 * abs(loadings[top[1]])]
  terms <- paste(sprintf("%+.2f", loadings[top]), shorten(names[top], 20))
  fitting <- cumsum(nchar(terms, "width") + 2) <= width + 2
  toString(terms[c(TRUE, fitting[-1])])
}

describe_pca <- function(fit) {
  state <- state_of(fit)
  kept <- component_variance(fit)
  from <- if (is.na(state$rows)) {
    paste("a covariance matrix of", count_of(nrow(fit$rotation), "column"))
  } else {
    describe_table(state$encoder, state$rows, state$weighted)
  }
  c(
    paste0("Principal components of ", from, "."),
    describe_scaling(state$encoder),
    if (isFALSE(fit$center) && !is.na(state$rows)) "Means are not subtracted.",
    paste0(
      count_of(nrow(kept), "component"),
      if (nrow(kept) == 1) " holds " else " hold ",
      format_share(sum(kept$share)),
      " of the variance."
    )
  )
}

component_rows <- function(fit, shown = ncol(fit$rotation)) {
  kept <- utils::head(component_variance(fit), shown)
  terms <- apply(
    fit$rotation[, kept$component, drop = FALSE],
    2,
    leading_terms,
    loading_names(fit$rotation),
    getOption("width") - 38
  )
  new_frame(
    " " = component_names(nrow(kept)),
    variance = kept$variance,
    share = format_share(kept$share),
    cumulative = format_share(kept$cumulative),
    "largest loadings" = format(terms)
  )
}

#' @export
print.occam_pca <- function(x, ...) {
  hidden <- ncol(x$rotation) - 10
  print_report(
    x,
    describe_pca(x),
    component_rows(x, 10),
    if (hidden > 0) paste("summary() shows", hidden, "more.")
  )
}

#' @export
summary.occam_pca <- function(object, ...) {
  check_dots(...)
  spectrum <- spectrum_of(object)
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
print.summary.occam_pca <- function(x, ...) {
  fit <- structure(x, class = c("occam_pca", "prcomp"))
  print_report(x, describe_pca(fit), component_rows(fit))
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

long_matrix <- function(x, row, column) {
  columns <- list(
    rep(rownames(x) %||% seq_len(nrow(x)), each = ncol(x)),
    rep(as.double(seq_len(ncol(x))), nrow(x)),
    as.vector(t(x))
  )
  as_tidy(stats::setNames(columns, c(row, column, "value")))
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

augment_scores <- function(scores, data) {
  added <- matrix_columns(scores, paste0(".fitted", colnames(scores)))
  augmented(data, added, rownames(scores) %||% as.character(seq_len(nrow(scores))))
}
