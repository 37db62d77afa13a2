# Principal components: from rows here, and from a covariance matrix in pca-covariance.R.

#' Principal component analysis
#'
#' Finds the uncorrelated directions of greatest variance, in tall or wide data.
#'
#' Components without variance are left out, so there are at most
#' `min(n - 1, p)`. Small ones are as accurate as those of [svd()]. In each
#' component the largest loading is positive.
#'
#' With `rank` or `variance`, `sdev` still lists every component whenever that is
#' cheap. On large data an iterative solver finds only those wanted, each to a
#' relative residual of 1e-9. occam's and broom's shares are of the total variance
#' either way, but factoextra reads `sdev` alone, and is right only when it is whole.
#'
#' From a `covariance` or a database, columns may differ in scale by any factor, but a
#' component that is under about 1e-7 of its own columns' deviations is lost to rounding.
#'
#' A sparse matrix is centred and scaled without being made dense. Give it a `rank`.
#'
#' @section Missing cells:
#' A low-rank model is fitted to the observed cells, and gives each gap an expected value and a
#' variance. The components are those of the covariance that the complete table is then expected to
#' have, and `center` and `scale` are its expected means and deviations. The scores are those of the
#' completed rows, so they vary a little less than `sdev` says.
#'
#' The model shrinks its own loadings and drops the factors that the data does not support, so it
#' needs no `rank`. It has at most 30 factors, or `rank` of them up to 100. On a large table, a
#' lower `rank` also limits them, for speed. With over 500 features, or no more rows than features,
#' the components are simply those of the completed table, and their shares add up to less than
#' 100%.
#'
#' @param x A data frame, matrix or vector, or a sparse matrix of package Matrix.
#'   See [occam] for the rules.
#' @param rank A whole number: the most components to keep. `NULL` keeps all.
#' @param center `TRUE` or `FALSE`: whether to subtract the column means. With
#'   `covariance`, give the means as a numeric vector to score new rows.
#' @param scale `TRUE` standardises numbers, `"all"` indicators too, and `FALSE`
#'   nothing. `"balanced"` weights levels as FAMD and MCA do.
#' @param weights A numeric vector with a weight for each row, such as exposure,
#'   or the name of a column that holds them.
#' @param variance A number above 0 and up to 1: keep the fewest components that
#'   reach this share of the variance.
#' @param covariance A covariance or correlation matrix, in place of `x`.
#' @param ... Must be empty.
#' @return A [`prcomp`][stats::prcomp] object of class `occam_pca`. It has
#'   methods to [predict][predict.occam_pca], [plot][plot.occam_pca] and
#'   [tidy][tidy.occam_pca].
#' @references Josse and Husson (2012), Handling missing values in exploratory multivariate data
#'   analysis methods. Ilin and Raiko (2010), Practical approaches to principal component analysis
#'   in the presence of missing values.
#' @concept matrix completion
#' @concept multiple correspondence analysis (MCA) and FAMD
#' @seealso [component_variance()], [scree()], and `vignette("databases")` for a database.
#' @concept principal components
#' @concept eigenvalues and eigenvectors
#' @concept singular value decomposition (SVD)
#' @concept loadings
#' @concept dimension reduction
#' @examples
#' pca <- fit_pca(USArrests)
#' pca
#' fit_pca(iris, variance = 0.9)
#' fit_pca(airquality[1:4])
#' fit_pca(covariance = cov(USArrests), center = colMeans(USArrests))
#' @export
fit_pca <- function(
  x,
  rank = NULL,
  center = TRUE,
  scale = TRUE,
  weights = NULL,
  variance = NULL,
  covariance = NULL,
  ...
) {
  check_dots(...)
  scaling <- check_scale(scale)
  keep <- rank_rule(rank, variance)
  if (!is.null(covariance)) {
    if (!missing(x) || !is.null(weights)) {
      stop_occam("Give {.arg covariance} alone, without data or weights.")
    }
    return(covariance_pca(covariance, keep, center, scaling))
  }
  table_pca(as_source(x, weights, sparse = TRUE), keep, check_flag(center, "center"), scaling)
}

table_pca <- function(source, keep, center, scaling) {
  source <- measure_source(source, scaling, center, cross = TRUE)
  if (source$observed < 2) {
    stop_occam("A PCA needs at least 2 rows with weight, and {.arg x} has 1.")
  }
  given <- source
  if (length(open_gaps(source$data))) {
    source <- completed_source(source, keep$rank, center)
  }
  encoder <- source$encoder
  total <- sum(encoder$spread^2)
  most <- max_rank(encoder, source$observed, center)
  rows <- source_sample(source, plot_sample)
  if (is.null(source$covariance)) {
    encoded <- encode(encoder, rows$fitted$data)
    result <- leading_svd(encoded, rows$fitted$weights, keep, most, total * encoder$freedom)
    result$sdev <- result$d / sqrt(encoder$freedom)
  } else {
    result <- covariance_components(source$covariance, keep, most)
  }
  if (NROW(result$x) < rows$data$rows || is.null(result$x)) {
    result$x <- .Call(C_project, encode(encoder, rows$data), result$rotation, job())
  }
  components <- component_names(ncol(result$x))
  dimnames(result$x) <- list(rows$data$row_names, components)
  dimnames(result$rotation) <- list(encoder$features, components)
  fit <- new_pca(
    result,
    encoder,
    center,
    total_variance = total,
    rows = source$count,
    data = given$data %||% rows$data,
    weights = rows$weights,
    gap_model = source$gap_model
  )
  keep_rows(given, fit, "x")
}

# Centring costs a row, and one level of each factor.
max_rank <- function(encoder, rows, center) {
  varying <- feature_columns(encoder)[is.finite(encoder$scale)]
  if (length(varying) == 0) {
    stop_occam("Every column of {.arg x} is constant, so there is no variance.")
  }
  factors <- sum(encoder$sizes[unique(varying)] > 0)
  min(rows - center, length(varying) - center * factors)
}

new_pca <- function(result, encoder, centered, ...) {
  scale <- replace(encoder$scale, encoder$scale == Inf, 1)
  center <- encoder$center
  names(scale) <- names(center) <- encoder$features
  fields <- list(
    sdev = result$sdev,
    rotation = result$rotation,
    center = if (centered) center else FALSE,
    scale = if (encoder$scaling == "none") FALSE else scale
  )
  fields$x <- result$x
  new_fit(fields, c("occam_pca", "prcomp"), encoder = encoder, ...)
}
