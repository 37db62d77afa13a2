# What the fits with components share: PCA, LSI, NMF, LDA and projection pursuit.

#' The variance and loadings of components
#'
#' `component_variance()` tells how much each component explains, and
#' `component_loadings()` what it is made of.
#'
#' @param fit A result of [fit_pca()], [stats::prcomp()], [fit_lda()], [fit_ppr()], [fit_pcr()],
#'   [fit_pls()], [fit_lsi()] or [fit_nmf()]. For the last two, the variance is the mean square
#'   about zero.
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
    variable = row_labels(loadings)[row(loadings)[order]],
    loading = loadings[order]
  )
}

component_names <- function(rank, prefix = "PC") {
  paste0(prefix, seq_len(rank))
}

# "+0.58 Assault, +0.54 Rape", as many as fit in `width`.
leading_terms <- function(loadings, names, width) {
  top <- utils::head(order(-signif(abs(loadings), 8)), 6)
  top <- top[abs(loadings[top]) >= 0.2 * abs(loadings[top[1]])]
  fitting_terms(paste(sprintf("%+.2f", loadings[top]), short_names(names[top], 20)), width)
}

fitting_terms <- function(terms, width) {
  fitting <- cumsum(nchar(terms, "width") + 2) <= width + 2
  toString(terms[c(TRUE, fitting[-1])])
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
    row_labels(loadings),
    getOption("width") - 38
  )
  rows <- new_frame(
    " " = colnames(loadings)[kept$component],
    variance = kept$variance,
    share = format_share(kept$share),
    cumulative = format_share(kept$cumulative)
  )
  rows[[title]] <- format(unname(words))
  captioned(rows, "What each component explains, and what it is made of")
}

component_table <- function(fit, brief, ...) {
  shown <- if (brief) 10 else Inf
  structure(
    component_rows(fit, shown, ...),
    note = more_note(ncol(components_of(fit)$loadings) - shown)
  )
}

long_matrix <- function(x, row, column) {
  columns <- list(
    rep(rownames(x) %||% seq_len(nrow(x)), each = ncol(x)),
    rep(as.double(seq_len(ncol(x))), nrow(x)),
    as.vector(t(x))
  )
  as_tidy(stats::setNames(columns, c(row, column, "value")))
}

augment_scores <- function(scores, data) {
  added <- matrix_columns(scores, paste0(".fitted", colnames(scores)))
  augmented(data, added, rownames(scores) %||% as.character(seq_len(nrow(scores))))
}
