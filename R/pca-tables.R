#' The variance and loadings of components
#'
#' `component_variance()` tells how much each component explains, and
#' `component_loadings()` what it is made of.
#'
#' @param fit A result of [fit_pca()], [stats::prcomp()], [fit_lda()], [fit_ppr()], [fit_lsi()]
#'   or [fit_nmf()]. For the last two, the variance is the mean square about zero.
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
  components <- components_of(fit)
  components$spectrum[seq_len(ncol(components$loadings)), ]
}

# The `loadings`, and the `spectrum` of every component whose variance is known,
# kept or not.
components_of <- function(fit) {
  UseMethod("components_of")
}

#' @export
components_of.default <- function(fit) {
  stop_argument(fit, "fit", "a fit with components, such as that of fit_pca()")
}

#' @export
components_of.prcomp <- function(fit) {
  total <- if (inherits(fit, "occam_pca")) state_of(fit)$total_variance
  list(loadings = fit$rotation, spectrum = variance_table(fit$sdev^2, total))
}

#' @export
components_of.occam_lsi <- function(fit) {
  rows <- row_count(fit, "documents")
  list(loadings = fit$terms, spectrum = variance_table(fit$d^2 / rows, state_of(fit)$total / rows))
}

# Parts overlap, so each is credited with its product with the whole fit. These add
# up to what the fit explains.
#' @export
components_of.occam_nmf <- function(fit) {
  state <- state_of(fit)
  spectrum <- variance_table(state$shares, 1)
  spectrum$variance <- ifelse(state$shares > 0, state$shares * state$mean_square, 0)
  list(loadings = t(fit$h), spectrum = spectrum)
}

# Loadings are per standard deviation within classes, so that they can be compared.
#' @export
components_of.occam_lda <- function(fit) {
  loadings <- state_of(fit)$standardized
  dimnames(loadings) <- dimnames(fit$scaling)
  list(loadings = loadings, spectrum = variance_table(fit$svd^2))
}

#' @export
components_of.occam_ppr <- function(fit) {
  list(
    loadings = fit$directions,
    spectrum = variance_table(state_of(fit)$variances * state_of(fit)$scale^2)
  )
}

variance_table <- function(variance, total = NULL) {
  total <- total %||% sum(variance)
  share <- if (total > 0) variance / total else variance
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
  loadings <- components_of(fit)$loadings
  order <- order(col(loadings), -signif(abs(loadings), 8))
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
  top <- utils::head(order(-signif(abs(loadings), 8)), 6)
  top <- top[abs(loadings[top]) >= 0.2 * abs(loadings[top[1]])]
  fitting_terms(paste(sprintf("%+.2f", loadings[top]), shorten(names[top], 20)), width)
}

fitting_terms <- function(terms, width) {
  fitting <- cumsum(nchar(terms, "width") + 2) <= width + 2
  toString(terms[c(TRUE, fitting[-1])])
}

describe_pca <- function(fit) {
  state <- state_of(fit)
  kept <- component_variance(fit)
  from <- if (is.na(state$rows)) {
    paste("a covariance matrix of", count_of(nrow(fit$rotation), "column"))
  } else {
    describe_rows(state, rows = state$rows)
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

# `terms` words a component's loadings within a width.
component_rows <- function(fit, shown = Inf, terms = leading_terms, title = "largest loadings") {
  components <- components_of(fit)
  loadings <- components$loadings
  kept <- utils::head(components$spectrum, min(shown, ncol(loadings)))
  words <- apply(
    loadings[, kept$component, drop = FALSE],
    2,
    terms,
    loading_names(loadings),
    getOption("width") - 38
  )
  rows <- new_frame(
    " " = colnames(loadings)[kept$component],
    variance = kept$variance,
    share = format_share(kept$share),
    cumulative = format_share(kept$cumulative)
  )
  rows[[title]] <- format(unname(words))
  rows
}

print_components <- function(fit, description, ...) {
  hidden <- ncol(components_of(fit)$loadings) - 10
  print_report(fit, description, component_rows(fit, 10, ...), more_note(hidden))
}

#' @export
print.occam_pca <- function(x, ...) {
  print_components(x, describe_pca(x))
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
print.summary.occam_pca <- function(x, ...) {
  print(pca_report(x))
  invisible(x)
}

pca_report <- function(summary) {
  fit <- structure(summary, class = c("occam_pca", "prcomp"))
  new_report(describe_pca(fit), component_rows(fit))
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
