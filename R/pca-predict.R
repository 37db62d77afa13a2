# Scores of new rows, and rows rebuilt from scores.

#' Scores and reconstructions
#'
#' Applies a PCA's own centring, scaling and loadings to rows.
#'
#' @param object A result of [fit_pca()].
#' @param newdata A data frame or matrix with the training columns, or `NULL`
#'   for the training rows.
#' @param type A string. `"scores"` gives the components, and `"reconstruction"`
#'   the rows as those components approximate them, in original units. There a missing cell has
#'   its expected value, whatever the rank, so with every component this completes the table.
#' @param scores A matrix or data frame of scores, or a vector of them for one row, from which to
#'   rebuild rows in original units. Its columns are the components that they name, or else the
#'   first few, and the others count as 0. Use it to shock a yield curve, or to project mortality.
#' @param missing A string. With `"na"`, a row of `newdata` that has a missing cell gets `NA`. With
#'   `"observed"`, its other cells are used. That is the default if the training data had missing
#'   cells, and under Gower's distance.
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
  missing = c("na", "observed"),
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
  state <- state_of(object)
  components <- list(
    encoder = encoder,
    loadings = object$rotation,
    variances = object$sdev^2,
    total = state$total_variance,
    gap_model = state$gap_model
  )
  scores <- if (is.null(newdata)) training_scores(object) else project(components, newdata, missing)
  if (type == "scores") {
    return(scores)
  }
  rows <- reconstruct(encoder, object$rotation, scores)
  if (is.null(newdata)) {
    return(with_empty(
      with_expected_gaps(without_empty(rows, state$empty), components, state$data),
      state$empty
    ))
  }
  if (!takes_gaps(missing, !is.null(encoder$gaps))) {
    return(rows)
  }
  data <- expecting_unseen(match_table(encoder, newdata, sparse = TRUE, takes_gaps = TRUE))
  with_expected_gaps(rows, components, data)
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

# `components` has the `encoder`, the `loadings`, their `variances`, the `total` variance, and the
# `gap_model` if they were fitted with gaps.
project <- function(components, newdata, missing) {
  encoder <- components$encoder
  check_has_means(encoder)
  complete <- function(data) complete_table(gap_model_of(components), data)
  linear_scores(
    newdata,
    encoder,
    components$loadings,
    if (takes_gaps(missing, !is.null(encoder$gaps))) complete
  )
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
  rows <- on_usable_rows(data, function(rows) .Call(C_project, rows, rbind(steps, origin), job()))
  name_matrix(rows, rownames(scores), encoder$features)
}
