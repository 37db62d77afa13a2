#' Regression on principal components, and partial least squares
#'
#' Both regress a numeric outcome on a few linear combinations of the features. `fit_pcr()` takes
#' those that vary most. `fit_pls()` takes those that covary most with what is left of the outcome,
#' and so usually needs fewer. With every component, both are least squares.
#'
#' Unless it is given, the rank is the least whose held-out squared error is within one standard
#' error of the best, by their differences in each fold. That can be 0, which predicts the mean.
#' Each fold is predicted from all the others, with their own means, scales and components.
#' `fit_pls()` tries up to 100 components, and `fit_pcr()` all.
#'
#' A factor becomes an indicator for each level but its first, and `scale` standardises these too.
#' The fits then equal those of `pcr()` and `plsr()` in the pls package. Unlike least squares, they
#' depend on which level is first.
#'
#' @inheritParams fit_lda
#' @param rank A whole number of components, from 0. For a fit, `NULL` chooses it by
#'   cross-validation. For a method, `NULL` is the fit's own.
#' @param scale `TRUE` to standardise the features, or `FALSE` only to centre them.
#' @param folds A whole number of random folds, which follow [set.seed()], or a vector with each
#'   row's fold. It is not used if `rank` is given.
#' @param object A result of `fit_pcr()` or `fit_pls()`.
#' @param type A string: `"response"`, or `"scores"` for the components.
#' @return A list of class `occam_pcr`, and for `fit_pls()` first `occam_pls`:
#' * `rank`: the number of components.
#' * `coefficients`: the intercept and slopes, in original units. `coef()` gives those of any rank.
#' * `directions`: a matrix that turns the centred and scaled features into the components.
#' * `path`: a data frame with a row for each `rank`. It has the shares of variance that are
#'   explained, `x_explained` and `y_explained`, and which is `chosen`. After cross-validation it
#'   has the held-out `mse`, and the standard error `se_behind` of its difference from the best.
#'
#' `plot()` draws the held-out error against the rank, or if that was given, the variance
#' explained. `tidy()` has a row for each coefficient, `glance()` has one row, and `augment()` adds
#' `.fitted` to the data.
#' @references James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning,
#'   section 6.3. Dayal and MacGregor (1997), Improved PLS algorithms.
#' @concept PCR and PLS
#' @examples
#' set.seed(1)
#' fit <- fit_pcr(mpg ~ ., mtcars)
#' fit
#' plot(fit)
#' coef(fit, rank = 3)
#' predict(fit_pls(mpg ~ ., mtcars, rank = 2), mtcars[1:3, ])
#' @export
fit_pcr <- function(x, y, ..., rank = NULL, scale = TRUE, folds = 10, weights = NULL) {
  regress_on_components(supervised_data(x, y, ..., weights = weights), FALSE, rank, scale, folds)
}

#' @rdname fit_pcr
#' @export
fit_pls <- function(x, y, ..., rank = NULL, scale = TRUE, folds = 10, weights = NULL) {
  regress_on_components(supervised_data(x, y, ..., weights = weights), TRUE, rank, scale, folds)
}

regress_on_components <- function(training, partial, rank, scale, folds) {
  force(training)
  rank <- if (!is.null(rank)) check_count(rank, "rank", 0)
  problem <- pcr_problem(training, partial, check_flag(scale, "scale"))
  found <- component_path(whole_spectrum(problem), partial, max(rank, max_pls_rank))
  most <- length(found$slopes)
  check_component_rank(rank, most)
  path <- new_frame(
    rank = 0:most,
    x_explained = pmin(cumsum(c(0, found$shares)), 1),
    y_explained = pmin(cumsum(c(0, found$slopes^2 * found$squares)) / problem$y_squares, 1)
  )
  held_out <- NULL
  if (is.null(rank)) {
    held_out <- rank_losses(problem, pcr_folds(folds, training, problem), most)
    behind <- paired_with_best(held_out$losses, held_out$mass)
    rank <- which(behind$close)[1] - 1L
    unit <- problem$outcome$scale
    path$mse <- fold_summary(held_out$losses, held_out$mass)$mean * unit * unit
    path$se_behind <- behind$se * unit * unit
  }
  path$chosen <- path$rank == rank
  keep_rows(training, new_pcr(training, problem, found, path, length(held_out$mass)))
}

check_component_rank <- function(rank, most) {
  if (isTRUE(rank > most)) {
    stop_occam(
      "{.arg rank} is {rank}, but there {cli::qty(most)}{?is/are} only {most} component{?s}.",
      i = "Ask for at most {most}."
    )
  }
}

# The rows with weight: their `data`, `weights` and standardised `y`, and the encoders of both.
pcr_problem <- function(training, partial, scaled) {
  if (is.factor(training$y)) {
    stop_occam(
      "The outcome {.field {training$outcome}} has classes, and components are fitted to numbers.",
      i = "For classes, use {.fn fit_lda}."
    )
  }
  check_expandable(training$data)
  fitted <- weighted_part(training)
  y <- as_table(training$y[fitted$rows %||% TRUE])
  outcome <- learn_encoder(y, fitted$weights, "all")
  if (outcome$scale == Inf) {
    stop_occam("The outcome {.field {training$outcome}} is constant, so no component explains it.")
  }
  encoder <- pcr_encoder(fitted$data, fitted$weights, scaled)
  if (all(encoder$scale == Inf)) {
    stop_occam("Every feature is constant, so there are no components.")
  }
  y <- as.vector(feature_matrix(outcome, y))
  problem <- list(
    data = fitted$data,
    weights = fitted$weights,
    rows = fitted$rows,
    y = y,
    y_squares = sum(y^2 * fitted$weights %||% 1),
    encoder = encoder,
    outcome = outcome,
    partial = partial,
    scaled = scaled
  )
  width <- length(encoder$scale)
  check_memory(
    10 * width * min(width, length(y)),
    "This regression on components",
    "Use fewer columns or levels."
  )
  # With more features than rows, the cross-products would be larger than the table.
  if (width <= length(y)) {
    problem$products <- pcr_products(problem)
  }
  problem
}

# A first level counts as a constant. Unscaled features share one `unit`, so that their squares
# stay in range.
pcr_encoder <- function(data, weights, scaled) {
  encoder <- learn_encoder(data, weights, "all")
  encoder$listed <- duplicated(feature_columns(data)) | !is_indicator(data)
  encoder$scale[!encoder$listed] <- Inf
  varying <- is.finite(encoder$scale)
  encoder$unit <- 1
  if (!scaled && any(varying)) {
    encoder$scale[varying] <- encoder$unit <- max(encoder$scale[varying])
  }
  encoder
}

# The fold of each row with weight.
pcr_folds <- function(folds, training, problem) {
  rows <- length(problem$y)
  if (length(folds) == 1) {
    return(split_folds(new_frame(row = seq_len(rows)), min(check_count(folds, "folds", 2), rows)))
  }
  all <- new_frame(row = seq_len(training$data$rows))
  folds <- as_folds(without_empty(folds, training$empty), all)[problem$rows %||% TRUE]
  if (all(folds == folds[1])) {
    stop_occam("All the rows with weight are in one of the {.arg folds}, so none can be held out.")
  }
  folds
}

new_pcr <- function(training, problem, found, path, folds) {
  encoder <- problem$encoder
  names <- component_names(length(found$slopes), if (problem$partial) "PLS" else "PC")
  rank <- path$rank[path$chosen]
  directions <- name_matrix(found$directions, feature_labels(encoder), names)
  fit <- new_fit(
    list(
      rank = rank,
      coefficients = NULL,
      directions = directions[encoder$listed, seq_len(rank), drop = FALSE],
      path = path
    ),
    c(if (problem$partial) "occam_pls", "occam_pcr"),
    !!!supervised_state(training),
    encoder = encoder,
    directions = directions,
    slopes = found$slopes * problem$outcome$scale,
    center = problem$outcome$center,
    variance = found$total / encoder$freedom * encoder$unit^2,
    scaled = problem$scaled,
    folds = folds
  )
  fit$coefficients <- coef.occam_pcr(fit)
  fit
}
