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
#' @param x A data frame, matrix or vector, or a sparse matrix of package Matrix.
#'   See [occam] for the rules.
#' @param rank A whole number: the most components to keep. `NULL` keeps all.
#' @param center `TRUE` or `FALSE`: whether to subtract the column means. With
#'   `covariance`, give the means as a numeric vector to score new rows.
#' @param scale `TRUE` standardises numbers, `"all"` indicators too, and `FALSE`
#'   nothing.
#' @param weights A numeric vector with a weight for each row, such as exposure,
#'   or the name of a column that holds them.
#' @param variance A number above 0 and up to 1: keep the fewest components that
#'   reach this share of the variance.
#' @param covariance A covariance or correlation matrix, in place of `x`.
#' @param ... Must be empty.
#' @return A [`prcomp`][stats::prcomp] object of class `occam_pca`. It has
#'   methods to [predict][predict.occam_pca], [plot][plot.occam_pca] and
#'   [tidy][tidy.occam_pca].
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

# The `rank` to ask the solver for, and `count`: a function from the components'
# shares of variance to the number to keep.
rank_rule <- function(rank, variance = NULL) {
  if (!is.null(rank) && !is.null(variance)) {
    stop_occam("Give {.arg rank} or {.arg variance}, not both.")
  }
  if (is.null(variance)) {
    limit <- if (is.null(rank)) Inf else check_count(rank, "rank")
    return(list(rank = limit, count = function(shares) min(limit, length(shares))))
  }
  if (!is_number(variance) || variance <= 0 || variance > 1) {
    stop_argument(variance, "variance", "a share above 0 and up to 1")
  }
  count <- function(shares) min(sum(cumsum(shares) < variance - 1e-12) + 1, length(shares))
  if (variance == 1) rank_rule(NULL) else list(rank = 16, variance = variance, count = count)
}

# The leading singular values `d`, right vectors `rotation` and scores `x`.
# `total` is the sum of squares.
leading_svd <- function(encoded, weights, keep, max_rank, total) {
  sides <- as.double(c(encoded$rows, length(feature_columns(encoded))))
  for (rank in pmin.int(keep$rank * 4^(0:15), max_rank)) {
    check_memory(
      3 * min(sides) * min(sides, 3 * rank + 100) + sum(sides) * rank,
      "This decomposition",
      "Ask for fewer components with `rank`, or use fewer columns."
    )
    result <- solve_svd(encoded, weights, rank, max_rank, keep, total)
    exhausted <- result$complete || rank == max_rank || length(result$d) < rank
    if (exhausted || sum(result$d^2) / total >= keep$variance %||% 0) {
      break
    }
  }
  if (!result$converged) {
    warn_occam("The components did not converge fully: many have nearly the same variance.")
  }
  result
}

# The callbacks hold on to this frame. If it named the result, naming the scores would copy them.
solve_svd <- function(encoded, weights, rank, max_rank, keep, total) {
  request <- list(rank = rank, max_rank = max_rank, keep = function(d) keep$count(d^2 / total))
  .Call(C_svd, encoded, weights, request, job())
}

table_pca <- function(source, keep, center, scaling) {
  source <- measure_source(source, scaling, center, cross = TRUE)
  if (source$observed < 2) {
    stop_occam("A PCA needs at least 2 rows with weight, and {.arg x} has 1.")
  }
  encoder <- source$encoder
  total <- sum(encoder$spread^2)
  most <- max_rank(encoder, source$observed, center)
  rows <- source_sample(source, plot_sample)
  if (is.null(source$scatter)) {
    encoded <- encode(encoder, rows$fitted$data)
    result <- leading_svd(encoded, rows$fitted$weights, keep, most, total * encoder$freedom)
    result$sdev <- result$d / sqrt(encoder$freedom)
  } else {
    scatter <- source$scatter + if (center) 0 else source$observed * tcrossprod(encoder$mean)
    result <- covariance_components(
      scaled_scatter(scatter, encoder$scale) / encoder$freedom,
      keep,
      most
    )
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
    data = rows$data,
    weights = rows$weights
  )
  keep_rows(source, fit, "x")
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

#' Scores and reconstructions
#'
#' Applies a PCA's own centring, scaling and loadings to rows.
#'
#' @param object A result of [fit_pca()].
#' @param newdata A data frame or matrix with the training columns, or `NULL`
#'   for the training rows.
#' @param type A string. `"scores"` gives the components, and `"reconstruction"`
#'   the rows as those components approximate them, in original units.
#' @param scores A matrix or data frame of scores, or a vector of them for one row, from which to
#'   rebuild rows in original units. Its columns are the components that they name, or else the
#'   first few, and the others count as 0. Use it to shock a yield curve, or to project mortality.
#' @param ... Must be empty.
#' @return A matrix with a row for each row of `newdata`, or of `scores`.
#' @examples
#' pca <- fit_pca(USArrests[-1, ], rank = 2)
#' predict(pca, USArrests[1, ])
#' predict(pca, USArrests[1, ], type = "reconstruction")
#'
#' # The mean row, moved by two standard deviations of the first component.
#' predict(pca, scores = c(PC1 = 2 * pca$sdev[1]))
#' @export
predict.occam_pca <- function(
  object,
  newdata = NULL,
  type = c("scores", "reconstruction"),
  scores = NULL,
  ...
) {
  check_dots(...)
  encoder <- state_of(object)$encoder
  if (!is.null(scores)) {
    if (!is.null(newdata) || identical(type, "scores")) {
      stop_occam(
        "{.arg scores} rebuilds rows, so it takes neither {.arg newdata} nor
         {.code type = \"scores\"}."
      )
    }
    check_has_means(encoder)
    scores <- given_scores(scores, colnames(object$rotation))
    return(reconstruct(encoder, object$rotation[, colnames(scores), drop = FALSE], scores))
  }
  type <- check_choice(type, c("scores", "reconstruction"), "type")
  check_type_for(newdata, type, "scores")
  scores <- if (is.null(newdata)) {
    training_scores(object)
  } else {
    project(encoder, object$rotation, newdata)
  }
  if (type == "scores") scores else reconstruct(encoder, object$rotation, scores)
}

# A matrix with a column for some of the `components`: those that it names, or else the first.
given_scores <- function(scores, components) {
  data <- as_table(if (is.numeric(scores) && is.null(dim(scores))) t(scores) else scores, "scores")
  names <- data$names %||% components[seq_along(data$sizes)]
  if (!all(names %in% components) || any(data$sizes > 0)) {
    stop_occam(
      "{.arg scores} must be numbers for some of the fit's {length(components)} component{?s}.",
      i = "Name them as {.field {utils::head(components, 3)}}, or give the first few without names."
    )
  }
  check_complete(data, "scores")
  name_matrix(feature_matrix(NULL, data), data$row_names, names)
}

training_scores <- function(fit) {
  check_has_rows(fit)
  .subset2(fit, "x") %||%
    stop_occam(
      "This PCA was made from a covariance matrix, so it has no rows of its own.",
      i = "Score some with {.code predict(fit, newdata)}."
    )
}

check_has_means <- function(encoder) {
  if (anyNA(encoder$center)) {
    stop_occam(
      "This PCA was made from a covariance matrix, and does not know the means.",
      i = "Fit it with {.code center = means}, or with {.code center = FALSE}
           if new rows are already centred."
    )
  }
}

project <- function(encoder, loadings, newdata) {
  check_has_means(encoder)
  linear_scores(newdata, encoder, loadings)
}

reconstruct <- function(encoder, loadings, scores) {
  check_memory(
    as.double(nrow(scores)) * nrow(loadings),
    "Reconstructing these rows",
    "Reconstruct a part of them at a time."
  )
  origin <- decode(encoder, matrix(0, 1, nrow(loadings)))
  steps <- t(loadings * replace(encoder$scale, encoder$scale == Inf, 0))
  data <- read_columns(cbind(scores, rep(1, nrow(scores))), "newdata")
  rows <- .Call(C_project, data, rbind(steps, origin), job())
  name_matrix(rows, rownames(scores), encoder$features)
}
