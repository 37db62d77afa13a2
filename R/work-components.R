#' Work through components, scores and the SVD
#'
#' * `work_pca()` goes from data, a covariance matrix or the eigenvalues to the shares of variance.
#'   Variances divide by `n - 1`, as in [stats::prcomp()].
#' * `work_scores()` multiplies rows by given loadings.
#' * `work_svd()` factors a matrix as it is, with no centring, and rebuilds it at a lower rank.
#'
#' @param x A numeric matrix or data frame. For `work_scores()` a vector is one row.
#' @param scale,center `TRUE` or `FALSE`. For `work_scores()`, also a number for each column.
#' @param covariance A covariance or correlation matrix, in place of `x`.
#' @param variances A numeric vector of all the eigenvalues, in place of `x`.
#' @param loadings A numeric vector, or a matrix with a column for each component. One `NA` in a
#'   component is solved from unit length, as the positive root. Otherwise its squares must add up
#'   to within 0.03 of 1.
#' @param rank A whole number: how many singular values to keep, or `NULL` for all.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is as from [component_variance()]; the scores; or as
#'   from `svd(x, rank, rank)`.
#' @concept eigenvalues and eigenvectors
#' @concept proportion of variance explained
#' @examples
#' work_pca(cbind(c(1, 3, 4, 8), c(2, 2, 6, 6)))
#' work_pca(variances = c(2.4, 1.1, 0.5))
#' work_scores(c(7, 3), c(0.6, NA), center = c(5, 4))
#' work_svd(rbind(c(3, 1), c(1, 3)), rank = 1)
#' @export
work_pca <- function(x = NULL, scale = FALSE, covariance = NULL, variances = NULL, ...) {
  check_dots(...)
  check_flag(scale, "scale")
  if (is.null(x) + is.null(covariance) + is.null(variances) != 2) {
    stop_occam("Give just one of {.arg x}, {.arg covariance} and {.arg variances}.")
  }
  if (!is.null(variances)) {
    variances <- sort(work_points(variances, "fit_pca", "variances"), decreasing = TRUE)
    if (min(variances) < 0 || max(variances) == 0) {
      stop_occam("{.arg variances} cannot be negative, or all 0.")
    }
    return(new_working(variance_table(variances), share_steps(variances)))
  }
  if (is.null(x)) {
    covariance <- work_covariance(covariance, "fit_pca")
    if (scale) {
      check_spread(diag(covariance), colnames(covariance))
      covariance <- stats::cov2cor(covariance)
    }
    opening <- list(say("Start from the {if (scale) 'correlation' else 'covariance'} matrix S."))
  } else {
    centred <- standardizing(work_points(x, "fit_pca"), TRUE, scale)
    z <- centred$z
    covariance <- crossprod(z) / (nrow(z) - 1)
    products <- say(
      "Each entry of S adds the products of two such columns, and divides by n - 1. The first is
       ({sum_of(squares_of(z[, 1]))}) / {nrow(z) - 1} = {shown_number(covariance[1])}. Some
       textbooks divide by n, which changes neither the loadings nor the shares."
    )
    opening <- c(centred$steps, products)
  }
  rownames(covariance) <- colnames(covariance)
  fit <- fit_pca(covariance = covariance, scale = FALSE)
  steps <- c(
    opening,
    list(covariance = matrix_table(covariance, " ")),
    eigen_steps(covariance, fit),
    share_steps(fit$sdev^2)
  )
  tied <- any(near(fit$sdev[-1], fit$sdev[-length(fit$sdev)]))
  if (tied) {
    steps <- c(steps, "Two eigenvalues tie, so any rotation of their loadings serves as well.")
  }
  if (is.null(x)) {
    return(new_working(component_variance(fit), steps, tied = tied))
  }
  singular <- say(
    "The singular values of the centred table are sqrt((n - 1) x eigenvalue):
    {toString(shown_number(sqrt(nrow(z) - 1) * fit$sdev))}."
  )
  scored <- scoring(z, fit$rotation)
  new_working(component_variance(fit), c(steps, singular, scored$steps), scored$scenes, tied)
}

check_spread <- function(spread, names) {
  if (any(spread <= 0)) {
    stop_occam(
      "{.field {names[spread <= 0]}} cannot be scaled: a standard deviation must be positive."
    )
  }
}

# `z`, the rows less their centres and over their scales, and the `steps` that show it.
standardizing <- function(points, center, scale) {
  if (nrow(points) < 2 && (isTRUE(center) || isTRUE(scale))) {
    stop_occam("One row has no mean or deviation to go by.", i = "Give more rows, or the means.")
  }
  setting <- function(value, arg, own, none) {
    if (is.logical(value)) {
      return(if (check_flag(value, arg)) own else rep(none, ncol(points)))
    }
    work_points(value, "fit_pca", arg, colnames(points), 1)[1, ]
  }
  means <- setting(center, "center", colMeans(points), 0)
  deviations <- setting(scale, "scale", apply(points, 2, stats::sd), 1)
  check_spread(deviations, colnames(points))
  z <- t((t(points) - means) / deviations)
  words <- say(
    "Take {tuple(means)} from each row{if (isTRUE(center)) ', to centre the columns'}.",
    if (!isFALSE(scale)) "Divide by the standard deviations {tuple(deviations)}.",
    if (isTRUE(scale)) "These use n - 1, as sd() does; some textbooks use n."
  )
  list(z = z, steps = list(words, centred = matrix_table(z)))
}

eigen_steps <- function(covariance, fit) {
  words <- say(
    "The components' variances are the eigenvalues L of S, which solve det(S - L I) = 0.",
    if (nrow(covariance) == 2) {
      "Here that is L^2 - {shown_number(sum(diag(covariance)))} L + {shown_number(det(covariance))}
       = 0."
    },
    "Those above 0 are {toString(shown_number(fit$sdev^2))}. The loadings v solve S v = L v, with
     squares that add up to 1. Their sign is free: reversing a whole column gives the same
     component."
  )
  list(words, loadings = matrix_table(fit$rotation, "variable"))
}

share_steps <- function(variances) {
  total <- shown_number(sum(variances))
  words <- say(
    "The total variance is {sum_of(shown_number(variances))} = {total}. Components are uncorrelated,
     so each explains its own variance over the total: the first {shown_number(variances[1])} /
     {total} = {shown_number(variances[1] / sum(variances))}."
  )
  list(words, shares = variance_table(variances))
}

scoring <- function(z, loadings) {
  scores <- z %*% loadings
  products <- apply(z, 1, function(row) sum_of(paste(term(loadings[, 1]), "x", term(row)), 4))
  list(
    scores = scores,
    steps = list(
      "A score adds each loading times the row's value. It is the row's place along the component.",
      scores = matrix_table(scores, "row", "working for PC1" = products)
    ),
    scenes = list(scene(
      "Rows, projected on the first component",
      z,
      1L,
      NULL,
      rbind(z, min(scores[, 1], 0) * loadings[, 1]),
      outer(c(scores[, 1], max(scores[, 1], 0)), loadings[, 1])[
        c(seq_len(nrow(z)), nrow(z) + 1),
        ,
        drop = FALSE
      ]
    ))
  )
}

#' @rdname work_pca
#' @export
work_scores <- function(x, loadings, center = TRUE, scale = FALSE, ...) {
  check_dots(...)
  if (missing(loadings) || !is.numeric(loadings) || any(is.infinite(loadings))) {
    stop_occam("{.arg loadings} must be numbers, with at most one NA in each component.")
  }
  loadings <- as.matrix(loadings)
  columns <- if (!missing(x)) colnames(x) %||% if (nrow(loadings) > 1) names(x)
  points <- work_points(x, "fit_pca", "x", columns %||% paste0("x", seq_len(nrow(loadings))))
  loadings <- t(in_columns(t(loadings), colnames(points), "loadings"))
  colnames(loadings) <- component_names(ncol(loadings))
  solved <- character()
  for (j in seq_len(ncol(loadings))) {
    gap <- is.na(loadings[, j])
    squares <- sum(loadings[!gap, j]^2)
    if (sum(gap) > 1) {
      stop_occam("Unit length settles only one NA, and component {j} has {sum(gap)}.")
    }
    if (if (any(gap)) squares > 1 else abs(squares - 1) > 0.03) {
      stop_occam(
        "The squares of a component's loadings add up to 1, but those of component {j} give
         {shown_number(squares)}."
      )
    }
    if (any(gap)) {
      loadings[gap, j] <- sqrt(1 - squares)
      solved[length(solved) + 1] <- say(
        "The squares of the loadings add up to 1, so the missing one is sqrt(1 -
         {shown_number(squares)}) = {shown_number(sqrt(1 - squares))}. Its negative would fit too,
         so check the question."
      )
    }
  }
  centred <- standardizing(points, center, scale)
  scored <- scoring(centred$z, loadings)
  new_working(
    if (ncol(loadings) == 1) as.vector(scored$scores) else scored$scores,
    c(list(solved, loadings = matrix_table(loadings, "variable")), centred$steps, scored$steps),
    scored$scenes
  )
}

#' @rdname work_pca
#' @export
work_svd <- function(x, rank = NULL, ...) {
  check_dots(...)
  x <- work_points(x, "fit_pca")
  rank <- check_count(rank %||% min(dim(x)), "rank")
  if (rank > min(dim(x))) {
    stop_occam("{.arg rank} can be at most {min(dim(x))}, the shorter side of {.arg x}.")
  }
  parts <- svd(x, rank, rank)
  kept <- seq_len(rank)
  product <- name_matrix(parts$u %*% (parts$d[kept] * t(parts$v)), rownames(x), colnames(x))
  tied <- any(near(parts$d[-1], parts$d[-length(parts$d)]))
  terms <- sprintf("%s u%d v%2$d'", shown_number(parts$d[kept]), kept)
  steps <- list(
    "In X = U D V', V holds the eigenvectors of X'X, and D the roots of its eigenvalues.",
    cross_product = matrix_table(crossprod(x), " "),
    values = new_frame(
      component = seq_along(parts$d),
      eigenvalue = parts$d^2,
      singular_value = parts$d
    ),
    v = matrix_table(name_matrix(parts$v, colnames(x), paste0("v", kept)), " "),
    c(
      "Each column of U is X v / d. Reversing the signs of both u and v changes nothing.",
      if (tied) "Two singular values tie, so any rotation of their vectors serves as well."
    ),
    u = matrix_table(name_matrix(parts$u, rownames(x), paste0("u", kept))),
    say(
      "The nearest matrix of rank {rank} is {sum_of(terms)}. Its squared error is the sum of the
      eigenvalues left out, {shown_number(sum(parts$d[-kept]^2))}."
    ),
    product = matrix_table(product)
  )
  new_working(
    parts,
    c(steps, if (nrow(x) == ncol(x)) square_steps(x)),
    list(scene(paste("Rows, and their approximation of rank", rank), x, 1L, NULL, x, product)),
    tied
  )
}

square_steps <- function(x) {
  found <- eigen(unname(x))
  if (is.complex(found$values)) {
    return(list(say("X's own eigenvalues are complex: {toString(signif(found$values, 5))}.")))
  }
  vectors <- name_matrix(t(found$vectors), shown_number(found$values), colnames(x))
  list(
    c(
      "X is square, so it has eigenvectors of its own, which solve X q = L q.",
      if (isSymmetric(unname(x))) "As X is symmetric, the singular values are the sizes of these L."
    ),
    eigenvectors = matrix_table(vectors, "eigenvalue")
  )
}
