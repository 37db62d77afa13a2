#' Non-negative matrix factorisation
#'
#' Writes each row as a sum of a few parts, with no negative amount of any: `w %*% h`
#' approximates `x` in least squares. It suits counts and amounts, and never centres
#' or scales.
#'
#' It starts from the singular vectors and draws no random numbers. Each row of `h`
#' has unit length, so multiplying `x` by a number only multiplies `w`. Parts come
#' largest first, and one that the data does not need is all zero.
#'
#' @inheritParams fit_pca
#' @param rank A whole number of parts, at most the number of rows and of columns.
#' @param max_iter A whole number: the most iterations. A fit that reaches it warns.
#' @param tol A number: stop once iterations lower the squared error by less than
#'   this share of it.
#' @return A list of class `occam_nmf`: the matrices `w` and `h`, and `loss`, the root
#'   mean squared error. It has methods to [predict][predict.occam_nmf] and
#'   [plot][plot.occam_nmf], and [component_loadings()] lists each part's columns.
#' @references Ang and Gillis (2019), Accelerating nonnegative matrix factorization
#'   algorithms using extrapolation.
#' @examples
#' fit <- fit_nmf(VADeaths, rank = 2)
#' fit
#' fit$w %*% fit$h
#' @export
fit_nmf <- function(x, rank, max_iter = 2000, tol = 1e-5, ...) {
  check_dots(...)
  training <- unsupervised_data(x, allow_missing = FALSE, sparse = TRUE)
  local_row_numbers(training$empty)
  data <- training$data
  check_expandable(data)
  request <- list(
    rank = check_count(rank, "rank"),
    max_iter = check_count(max_iter, "max_iter"),
    tol = check_number(tol, "tol", 0, 1)
  )
  encoder <- learn_encoder(data, NULL, "none", center = FALSE)
  check_not_negative(data, "x", "NMF", encoder$low)
  width <- length(encoder$scale)
  if (rank > min(data$rows, width)) {
    stop_occam(
      "{.arg rank} is {rank}, but {.arg x} has {data$rows} row{?s} and {width} feature{?s}.",
      i = "Ask for at most {min(data$rows, width)}."
    )
  }
  if (max(encoder$high) == 0) {
    stop_occam("{.arg x} is all zeros, so it has no parts.")
  }
  check_memory(8 * rank * (data$rows + width), "This factorisation", "Ask for a lower `rank`.")
  # C sees the same numbers whatever the units.
  unit <- max(encoder$high)
  if (unit < 1e-300) {
    check_magnitude(encoder$high, data, "Change its units.")
  }
  encoder$scale[] <- unit
  request$total <- sum((encoder$spread / unit)^2) * max(data$rows - 1, 1)
  result <- .Call(C_nmf, encode(encoder, data), request, job())
  if (!result$converged) {
    warn_occam(
      "NMF did not converge in {max_iter} iteration{?s}.",
      i = "Raise {.arg max_iter}, or lower {.arg rank}."
    )
  }
  with_empty_rows(new_nmf(result, encoder, data, request$total), training$empty, "w")
}

new_nmf <- function(result, encoder, data, total) {
  unit <- encoder$scale[1]
  shares <- colSums(crossprod(result$w) * crossprod(result$h)) / total
  order <- order(-shares)
  parts <- component_names(length(order), "NMF")
  h <- t(result$h[, order, drop = FALSE]) * (shares[order] > 0)
  fields <- list(
    w = name_matrix(result$w[, order, drop = FALSE] * unit, data$row_names, parts),
    h = name_matrix(h, parts, encoder$features),
    loss = unit * sqrt(max(total - result$explained, 0) / data$rows / ncol(h))
  )
  new_fit(
    fields,
    "occam_nmf",
    encoder = encoder,
    shares = shares[order],
    mean_square = unit^2 * total / data$rows,
    iterations = as.integer(result$iter)
  )
}

#' The parts in new rows
#'
#' Finds each row's best non-negative amounts of the fitted parts.
#'
#' @param object,x A result of [fit_nmf()].
#' @inheritParams predict.occam_pca
#' @param type A string: `"scores"` for the amounts, as in `w`, or
#'   `"reconstruction"` for those times `h`.
#' @param matrix A string: `"h"` or `"w"`.
#' @param data The training data frame, to put beside the amounts, or `NULL`.
#' @return `predict()` gives a matrix with a row for each row of `newdata`. `tidy()`
#'   gives a tibble with a row for each entry of `matrix`, `glance()` one row, and
#'   `augment()` the data with the amounts added.
#' @examples
#' fit <- fit_nmf(VADeaths[-1, ], rank = 2)
#' predict(fit, VADeaths[1, , drop = FALSE])
#' tidy(fit)
#' @export
predict.occam_nmf <- function(object, newdata = NULL, type = c("scores", "reconstruction"), ...) {
  check_dots(...)
  type <- check_choice(type, c("scores", "reconstruction"), "type")
  encoder <- state_of(object)$encoder
  w <- object$w
  if (is.null(newdata)) {
    check_has_rows(object)
  } else {
    data <- match_table(encoder, newdata, sparse = TRUE)
    check_not_negative(data, "newdata", "NMF")
    amounts <- function(rows) .Call(C_nmf_rows, encode(encoder, rows), t(object$h), job())
    w <- name_matrix(on_usable_rows(data, amounts) * encoder$scale[1], data$row_names, colnames(w))
  }
  if (type == "scores") {
    return(w)
  }
  encoder$scale[] <- 1
  reconstruct(encoder, t(object$h), w)
}

#' @rdname predict.occam_nmf
#' @export
tidy.occam_nmf <- function(x, matrix = c("h", "w"), ...) {
  check_dots(...)
  if (check_choice(matrix, c("h", "w"), "matrix") == "w") {
    long_matrix(predict(x), "row", "component")
  } else {
    long_matrix(t(x$h), "column", "component")
  }
}

#' @rdname predict.occam_nmf
#' @export
glance.occam_nmf <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = row_count(x, "w"),
    rank = ncol(x$w),
    loss = x$loss,
    explained = sum(state$shares),
    iter = state$iterations
  ))
}

#' @rdname predict.occam_nmf
#' @export
augment.occam_nmf <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_scores(predict(x, newdata), newdata %||% data)
}

#' @export
report_of.occam_nmf <- function(x, brief) {
  state <- state_of(x)
  new_report(
    description = say(
      "Non-negative factorisation of {describe_table(state$encoder, row_count(x, 'w'), FALSE)}, into
      {ncol(x$w)} part{?s}. They explain {format_share(sum(state$shares))} of the sum of squares,
      and the root mean squared error is {format_numbers(x$loss)}."
    ),
    parts = component_table(x, brief)
  )
}

#' Plots of NMF and LSI
#'
#' `plot()` shades the largest entries of each component: an NMF's parts, or an LSI's
#' terms. `biplot()` draws the rows on two components, with the columns as arrows.
#'
#' @param x A result of [fit_nmf()] or [fit_lsi()].
#' @param choices Whole numbers: the components to draw. `plot()` takes up to the
#'   first 12 by default, and `biplot()` the first two.
#' @inheritParams plot.occam_pca
#' @return What was drawn, invisibly: a data frame of loadings, or for `biplot()` a
#'   list of the data frames `scores` and `loadings`.
#' @examples
#' fit <- fit_nmf(USJudgeRatings, rank = 3)
#' plot(fit)
#' biplot(fit)
#' @export
plot.occam_nmf <- function(x, choices = NULL, ...) {
  show_figure(loading_grid(t(x$h), choices, "Parts of the factorisation"), ...)
}

#' @rdname plot.occam_nmf
#' @export
biplot.occam_nmf <- function(x, choices = 1:2, color = NULL, arrows = 10, ...) {
  show_view(component_view(x, choices, arrows, predict), "Amounts and parts", ..., color = color)
}
