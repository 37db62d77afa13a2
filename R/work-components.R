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
#' @param variances A numeric vector of eigenvalues, in place of `x`: all of them, or with `total`
#'   the leading ones.
#' @param total A number: the total variance. For standardised data it is the number of variables.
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
#' work_pca(variances = c(2.4, 1.1), total = 5)
#' work_scores(c(7, 3), c(0.6, NA), center = c(5, 4))
#' work_svd(rbind(c(3, 1), c(1, 3)), rank = 1)
#' @export
work_pca <- function(
  x = NULL,
  scale = FALSE,
  covariance = NULL,
  variances = NULL,
  total = NULL,
  ...
) {
  check_dots(...)
  check_flag(scale, "scale")
  if (is.null(x) + is.null(covariance) + is.null(variances) != 2) {
    stop_occam("Give just one of {.arg x}, {.arg covariance} and {.arg variances}.")
  }
  if (!is.null(variances)) {
    return(work_variances(variances, total))
  }
  if (!is.null(total)) {
    stop_occam(
      "{.arg total} goes only with {.arg variances}.",
      i = "Data or a covariance matrix gives its own total."
    )
  }
  if (is.null(x)) {
    covariance <- work_covariance(covariance, "fit_pca")
    if (scale) {
      check_spread(diag(covariance), colnames(covariance))
      given <- covariance
      covariance <- stats::cov2cor(covariance)
    }
    opening <- list(
      say(
        "Start from the {if (scale) 'correlation' else 'covariance'} matrix {math('S')}.",
        if (scale) "Each entry is a covariance over the root of the product of the two variances."
      ),
      entries = if (scale) {
        entry_table(covariance, function(i, j) {
          paste0(term(given[i, j]), " / sqrt(", products_of(given[i, i], given[j, j]), ")")
        })
      }
    )
  } else {
    centred <- standardizing(work_points(x, "fit_pca"), TRUE, scale)
    z <- centred$z
    covariance <- clean_product(t(z), z) / (nrow(z) - 1)
    products <- say(
      "Each entry of {math('S')} adds the products of two such columns, and divides by
       {math('n - 1')}. Some textbooks divide by {math('n')}, which changes neither the loadings nor
       the shares."
    )
    entries <- entry_table(covariance, function(i, j) {
      paste0("(", column_products(z, i, j), ") / ", nrow(z) - 1)
    })
    opening <- c(centred$steps, list(products, entries = entries))
  }
  rownames(covariance) <- colnames(covariance)
  fit <- fit_pca(covariance = covariance, scale = FALSE)
  steps <- c(
    opening,
    list(covariance = structure(matrix_table(covariance, " "), caption = "The matrix S")),
    eigen_steps(covariance, fit),
    share_steps(fit$sdev^2)
  )
  tied <- any(near(fit$sdev[-1], fit$sdev[-length(fit$sdev)]))
  if (tied) {
    steps <- c(steps, "Two eigenvalues tie, so any rotation of their loadings serves as well.")
  }
  if (is.null(x)) {
    return(new_working(component_variance(fit), steps, list(scree_scene(fit$sdev^2)), tied))
  }
  roots <- sprintf("sqrt(%d x %s)", nrow(z) - 1, shown_number(fit$sdev^2))
  singular <- say(
    "The singular values of the centred table are {math('sqrt((n - 1) lambda)')}:
    {sum_equals(roots, sqrt(nrow(z) - 1) * fit$sdev)}."
  )
  scored <- scoring(z, fit$rotation)
  shown <- scored$scene %||% scree_scene(fit$sdev^2)
  new_working(component_variance(fit), c(steps, singular, scored$steps), list(shown), tied)
}

scree_scene <- function(variances, chosen = NULL) {
  size_scene("Scree plot", seq_along(variances), variances, c("Component", "Variance"), chosen)
}

work_variances <- function(variances, total) {
  variances <- sort(work_points(variances, "fit_pca", "variances"), decreasing = TRUE)
  if (min(variances) < 0 || max(variances) == 0) {
    stop_occam("{.arg variances} cannot be negative, or all 0.")
  }
  if (!is.null(total)) {
    total <- check_number(total, "total", 0, 1e100)
    if (total < sum(variances) && !near(total, sum(variances))) {
      stop_occam(
        "{.arg total} is {shown_number(total)}, but {.arg variances} alone add up to
         {shown_number(sum(variances))}."
      )
    }
  }
  new_working(
    variance_table(variances, total),
    share_steps(variances, total),
    list(scree_scene(variances))
  )
}

# The entries of a symmetric matrix `s` on and above its diagonal, each with `sum_at(i, j)`.
entry_table <- function(s, sum_at) {
  at <- which(lower.tri(s, diag = TRUE), arr.ind = TRUE)
  new_frame(
    first = colnames(s)[at[, 2]],
    second = colnames(s)[at[, 1]],
    working = math(mapply(sum_at, at[, 2], at[, 1])),
    entry = s[at]
  )
}

# Four terms fit on a line, where the numbers are not whole.
column_products <- function(x, i, j) {
  most <- if (all(x == round(x))) 6 else 4
  if (i == j) sum_of(squares_of(x[, i]), most) else products_of(x[, i], x[, j], most)
}

eigen_steps <- function(covariance, fit) {
  values <- c(fit$sdev^2, numeric(nrow(covariance) - length(fit$sdev)))
  rlang::list2(
    say(
      "The components' variances are the eigenvalues of {math('S')}, and their loadings are its
       eigenvectors."
    ),
    !!!eigen_solution(covariance, values, fit$rotation, "S"),
    loadings = matrix_table(fit$rotation, "variable")
  )
}

# A `total` is given when the `variances` are only the leading ones.
share_steps <- function(variances, total = NULL) {
  shares <- variance_table(variances, total)
  whole <- shown_number(total %||% sum(variances))
  added <- sum_of(shown_number(variances), 10)
  rest <- without_dust(total - sum(variances), total)
  words <- say(
    if (is.null(total)) {
      "The total variance is {sum_equals(added, whole)}."
    } else {
      "The total variance is given as {whole}, so the other components have
       {sum_equals(paste0(whole, ' - (', added, ')'), rest)}."
    },
    "Components are uncorrelated, so each explains its own variance over the total:
     {sum_equals(paste(shown_number(variances), '/', whole), shares$share)}. The cumulative share
     adds these in turn."
  )
  list(words, shares = shares)
}

scoring <- function(z, loadings) {
  scores <- without_dust(z %*% loadings, rowSums(abs(z)))
  at <- pairs_across(seq_len(ncol(loadings)), seq_len(nrow(z)))
  sums <- new_frame(
    component = colnames(loadings)[at[, 1]],
    row = rownames(z)[at[, 2]],
    working = math(apply(at, 1, function(cell) products_of(loadings[, cell[1]], z[cell[2], ], 4))),
    score = c(scores)
  )
  later <- at[, 1] > 1
  list(
    scores = scores,
    steps = list(
      c(
        "A score adds each loading times the row's value.",
        "It is the row's place along the component.",
        if (any(later)) "The sums for PC1 stand beside the scores, after those for the others."
      ),
      later_scores = if (any(later)) sums[later, ],
      scores = matrix_table(scores, "row", "working for PC1" = sums$working[!later])
    ),
    scene = projection_scene("Rows, projected on the first component", z, loadings[, 1])
  )
}

# The `points` in the plane, each with the line to its nearest place along a unit `direction`.
projection_scene <- function(title, points, direction) {
  if (ncol(points) == 2) {
    scores <- c(points %*% direction)
    axis <- scene_part("guide", outer(grDevices::extendrange(c(scores, 0)), direction))
    lines <- scene_part("line", points, end = outer(scores, direction))
    scene(title, points, 1L, axis, lines, note = "The dashed line is the first direction.")
  }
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
      root <- paste0("sqrt(1 - ", shown_number(squares), ")")
      words <- say(
        "The squares of the loadings add up to 1.",
        if (!all(gap)) {
          "Those given have {sum_equals(sum_of(squares_of(loadings[!gap, j])), squares)}."
        },
        "So the missing one is {sum_equals(root, sqrt(1 - squares))}. Its negative would fit too, so
         check the question."
      )
      solved <- c(solved, words)
    }
  }
  centred <- standardizing(points, center, scale)
  scored <- scoring(centred$z, loadings)
  new_working(
    if (ncol(loadings) == 1) as.vector(scored$scores) else scored$scores,
    c(list(solved, loadings = matrix_table(loadings, "variable")), centred$steps, scored$steps),
    list(scored$scene)
  )
}
