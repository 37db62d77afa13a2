# LDA and QDA. Both start from each class's moments, and end as a model that C scores rows with.

#' Linear and quadratic discriminant analysis
#'
#' Models each class as a normal distribution, and predicts by Bayes's rule. LDA gives
#' all classes one covariance matrix, so its boundaries are straight, and its scores
#' are a reduction. QDA gives each class its own.
#'
#' The classes do not depend on the columns' units. A factor loses the indicator of
#' its most common level. Columns that are constant, or repeat others, do no harm.
#'
#' A feature that does not vary within classes (for QDA, within some class) is refused
#' by name, as are too few rows for the features. `shrinkage` mends both: it moves each
#' covariance matrix that share of the way to the diagonal of the pooled one.
#'
#' LDA's `scaling` is per unit of each column, as in MASS. The loadings that `print()`, `biplot()`
#' and [component_loadings()] show are those times the column's standard deviation within classes,
#' so that their sizes can be compared.
#'
#' @inheritParams fit_knn
#' @param prior A numeric vector of probabilities, in the order of the classes or named
#'   by them. By default the classes' shares of the weight.
#' @param shrinkage A number from 0 to 1.
#' @param weights A numeric vector with a weight for each row, or the name of a column.
#' @param object A result of `fit_lda()` or `fit_qda()`.
#' @param type A string: `"class"`, `"prob"`, or for LDA `"scores"`.
#' @return A list of class `occam_lda` or `occam_qda`, with the fields of
#'   [MASS::lda()] and [MASS::qda()]: `prior`, `counts`, `means`, `scaling`, `lev`, `N`, and
#'   `svd` or `ldet`. It [plots][plot.occam_knn] and [tidies][tidy.occam_lda].
#'   `predict()` gives a factor, or a matrix with a column for each class or score.
#' @seealso `vignette("databases")`, for a table in a database.
#' @examples
#' fit <- fit_lda(Species ~ ., iris)
#' fit
#' biplot(fit)
#' predict(fit_qda(iris[1:4], iris$Species), iris[c(71, 134), ], type = "prob")
#' @export
fit_lda <- function(x, y, ..., prior = NULL, shrinkage = 0, weights = NULL) {
  moments <- discriminant_moments(
    as_class_source(x, y, ..., weights = weights),
    pooled = TRUE,
    prior,
    shrinkage
  )
  whiten <- pooled_whitening(moments)
  prior <- moments$prior
  center <- colSums(moments$means * prior)
  offsets <- t(t(moments$means) - center)
  spread <- whiten(offsets) * sqrt(sum(moments$counts) * prior / (length(prior) - 1))
  between <- svd(spread, nu = 0)
  kept <- seq_len(max(1, min(sum(between$d > 1e-9 * between$d[1]), length(prior) - 1)))
  scaling <- t(whiten(t(between$v[, kept, drop = FALSE]), back = TRUE))
  scaling <- t(t(scaling) * axis_signs(scaling / moments$scale))
  # Posteriors need every direction in which the means differ, whatever their priors.
  slopes <- t(whiten(whiten(offsets), back = TRUE))
  constants <- log(prior) - colSums(slopes * t(offsets + 2 * rep(center, each = length(prior)))) / 2
  new_discriminant(
    moments,
    "occam_lda",
    list(
      scaling = name_matrix(
        scaling / moments$scale,
        moments$names,
        component_names(length(kept), "LD")
      ),
      svd = between$d[kept]
    ),
    model = list(rank = 1L, transforms = all_features(slopes, moments), constants = constants),
    scores = list(map = all_features(scaling, moments), center = drop(center %*% scaling)),
    standardized = scaling * moments$within
  )
}

#' @rdname fit_lda
#' @export
fit_qda <- function(x, y, ..., prior = NULL, shrinkage = 0, weights = NULL) {
  moments <- discriminant_moments(
    as_class_source(x, y, ..., weights = weights),
    pooled = FALSE,
    prior,
    shrinkage
  )
  classes <- seq_along(moments$prior)
  size <- length(moments$scale)
  between <- t(t(moments$means) - colMeans(moments$means))
  total <- moments$pooled + crossprod(between)
  own <- if (moments$shrinkage > 0) which(diag(total) > 0) else independent_columns(total)
  inverses <- lapply(classes, function(class) {
    inverse <- matrix(0, size, length(own))
    inverse[own, ] <- backsolve(class_factor(moments, class, own), diag(length(own)))
    inverse
  })
  log_det <- vapply(
    inverses,
    function(inverse) -2 * sum(log(diag(inverse[own, , drop = FALSE]))),
    0
  )
  scaling <- array(
    unlist(inverses) / moments$scale,
    c(size, length(own), length(classes)),
    list(moments$names, seq_along(own), names(moments$prior))
  )
  new_discriminant(
    moments,
    "occam_qda",
    list(scaling = scaling, ldet = log_det + 2 * sum(log(moments$scale[own]))),
    model = list(
      rank = length(own),
      transforms = all_features(do.call(cbind, inverses), moments),
      offsets = unlist(lapply(classes, function(class) {
        moments$means[class, ] %*% inverses[[class]]
      })),
      constants = log(moments$prior) - log_det / 2
    )
  )
}

# A function that takes rows to coordinates in which the pooled covariance is the
# identity. Its transpose takes directions `back`.
pooled_whitening <- function(moments) {
  within <- moments$within
  shrinkage <- moments$shrinkage
  spectrum <- if (is.null(moments$pooled)) {
    residuals <- svd(t(t(moments$residuals) / within), nu = 0)
    list(values = residuals$d^2, vectors = residuals$v)
  } else {
    .Call(C_eigen, scaled_scatter(moments$pooled, within), job())
  }
  real <- spectrum$values > null_variance
  vectors <- spectrum$vectors[, real, drop = FALSE]
  if (shrinkage == 0) {
    check_separation(t(t(moments$means) / within), vectors, moments)
  }
  rest <- if (shrinkage > 0) 1 / sqrt(shrinkage) else 0
  stretch <- 1 / sqrt((1 - shrinkage) * spectrum$values[real] + shrinkage) - rest
  function(rows, back = FALSE) {
    if (!back) {
      rows <- t(t(rows) / within)
    }
    rows <- rest * rows + rows %*% vectors %*% (stretch * t(vectors))
    if (back) t(t(rows) / within) else rows
  }
}

# The class means must differ only in directions in which the rows vary.
check_separation <- function(means, vectors, moments) {
  means <- t(t(means) - colMeans(means))
  outside <- colSums((means - means %*% vectors %*% t(vectors))^2)
  if (sum(outside) <= 1e-7 * max(1, 1e-6 * sum(means^2))) {
    return(invisible())
  }
  rows <- sum(moments$counts)
  stop_occam(
    if (rows - length(moments$counts) < ncol(means)) {
      "There are {ncol(means)} features, too many for {rows} rows."
    } else {
      "{.field {moments$labels[outside > 0.05 * max(outside)]}} {?does/do} not vary within
       classes, alone or together, and so {?separates/separate} them perfectly."
    },
    i = "Give {.arg shrinkage} above 0, or use fewer columns. Check that none gives away the
         outcome."
  )
}

# The Cholesky factor of one class's covariance matrix.
class_factor <- function(moments, class, own) {
  shrinkage <- moments$shrinkage
  covariance <- matrix(moments$scatter[own, own, class], length(own)) /
    max(moments$freedom[class], 1e-300)
  target <- moments$within[own]^2
  factor <- .Call(
    C_cholesky,
    (1 - shrinkage) * covariance + diag(shrinkage * target, length(own)),
    null_variance,
    job()
  )
  flat <- own[diag(factor)^2 <= null_variance^2 * target][1]
  if (is.na(flat)) {
    return(factor)
  }
  name <- names(moments$counts)[class]
  rows <- moments$counts[[class]]
  stop_occam(
    if (rows <= length(own)) {
      "Class {.val {name}} has {rows} row{?s}, too few for {length(own)} feature{?s}."
    } else {
      "{.field {moments$labels[flat]}} is constant within class {.val {name}}, or fixed by the
       other features there."
    },
    i = "Give {.arg shrinkage} above 0, leave out columns, or use {.fn fit_lda}."
  )
}

new_discriminant <- function(moments, class, own, ...) {
  classes <- names(moments$prior)
  fields <- c(
    list(
      prior = moments$prior,
      counts = moments$counts,
      means = name_matrix(moments$original_means, classes, moments$names)
    ),
    own,
    list(lev = classes, N = sum(moments$counts))
  )
  fit <- new_fit(
    fields,
    class,
    !!!supervised_state(source_sample(moments$source, plot_sample)),
    encoder = moments$encoder,
    shrinkage = moments$shrinkage,
    ...
  )
  keep_rows(moments$source, fit)
}

#' @rdname fit_lda
#' @export
predict.occam_lda <- function(
  object,
  newdata = NULL,
  type = c("class", "prob", "scores"),
  cutoff = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("class", "prob", "scores"), "type")
  in_given_rows(predict_discriminant(newdata, object, type, cutoff), object, newdata)
}

#' @rdname fit_lda
#' @export
predict.occam_qda <- function(
  object,
  newdata = NULL,
  type = c("class", "prob"),
  cutoff = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("class", "prob"), "type")
  in_given_rows(predict_discriminant(newdata, object, type, cutoff), object, newdata)
}

predict_discriminant <- function(newdata, fit, type, cutoff) {
  check_cutoff_type(cutoff, type)
  UseMethod("predict_discriminant")
}

#' @export
predict_discriminant.default <- function(newdata, fit, type, cutoff) {
  state <- state_of(fit)
  data <- supervised_rows(state, newdata)
  check_distances_fit(data$rows, length(fit$lev))
  if (type == "scores") {
    map <- name_matrix(state$scores$map, NULL, colnames(fit$scaling))
    return(project_table(state$encoder, map, data) - rep(state$scores$center, each = data$rows))
  }
  prob <- on_usable_rows(data, function(rows) {
    .Call(C_posteriors, encode(state$encoder, rows), state$model, job())
  })
  dimnames(prob) <- list(data$row_names, fit$lev)
  if (type == "prob") prob else choose_class(prob, cutoff)
}
