#' Work through z-scores, bins and a correlation
#'
#' * `work_scale()` finds the mean and the standard deviation, which divides by `n - 1`, and then
#'   each z-score and percentile. A percentile is the percentage of the values that are lower, as in
#'   [feat_percentile()].
#' * `work_bins()` cuts numbers into bins, each of which includes its upper end. Cuts of equal
#'   weight or width are those of [feat_bin()]. Supervised cuts leave the least sum of squares of
#'   `y` in exactly `bins` bins, where `feat_bin()` also tests whether each cut is real.
#' * `work_correlation()` finds Pearson's correlation from its three sums.
#'
#' @param x A numeric vector.
#' @param y A numeric vector as long as `x`. For `work_bins()` it is the outcome, which only
#'   supervised bins take.
#' @param bins A whole number of bins, from 2 to 10.
#' @param method A string: `"weight"` for equal numbers of rows, `"width"`, or `"supervised"`.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the z-scores, the cuts, or the correlation.
#' @examples
#' age <- c(18, 22, 25, 31, 40, 62)
#' claims <- c(9, 8, 7, 3, 2, 4)
#' work_scale(age)
#' work_bins(age, 3, "width")
#' work_bins(age, 2, "supervised", claims)
#' work_correlation(age, claims)
#' @export
work_scale <- function(x, ...) {
  check_dots(...)
  x <- work_series(x, "feat_scale")
  n <- length(x)
  gaps <- series_deviations(x, "x")
  squares <- sum(gaps^2)
  deviation <- sqrt(squares / (n - 1))
  lower <- rank(x, ties.method = "min") - 1
  spread <- paste0("s = sqrt(", shown_number(squares), " / (", n, " - 1))")
  steps <- list(
    say(
      "The mean is {sum_equals(mean_of(x), clean_mean(x))}. Take it from each value, and square."
    ),
    deviations = new_frame(
      value = x,
      working = math(gaps_of(x, clean_mean(x))),
      deviation = gaps,
      square = gaps^2
    ),
    say(
      "The squares add up to {sum_equals(sum_of(shown_number(gaps^2)), squares)}. Their sum over
       {math('n - 1')} is the variance, so the standard deviation is
       {sum_equals(spread, deviation)}."
    ),
    say(
      "A z-score is the deviation over {math('s')}. A percentile is the percentage of the {n} values
       that are lower, so the least value has 0, and equal values share one."
    ),
    scores = new_frame(
      value = x,
      `working for z` = math(paste(shown_number(gaps), "/", shown_number(deviation))),
      z = gaps / deviation,
      `working for percentile` = math(paste("100 x", lower, "/", n)),
      percentile = 100 * lower / n
    )
  )
  points <- name_matrix(cbind(gaps / deviation), shown_number(x), "z-score")
  shown <- scene(
    "Each value at its z-score",
    points,
    1L,
    scene_part("cut", cbind(0)),
    note = "The dashed line is the mean."
  )
  new_working(gaps / deviation, steps, list(shown))
}

series_deviations <- function(values, arg) {
  gaps <- clean_difference(values, mean(values))
  if (sum(gaps^2) < 1e-300) {
    stop_occam("{.arg {arg}} does not vary, so there is no spread to divide by.")
  }
  gaps
}

#' @rdname work_scale
#' @export
work_correlation <- function(x, y, ...) {
  check_dots(...)
  x <- work_series(x, "score_features")
  y <- work_series(y, "score_features", "y", length(x))
  dx <- series_deviations(x, "x")
  dy <- series_deviations(y, "y")
  terms <- list(Sxx = dx^2, Syy = dy^2, Sxy = dx * dy)
  sums <- vapply(terms, clean_sum, 0)
  r <- max(-1, min(1, sums[[3]] / sqrt(sums[[1]]) / sqrt(sums[[2]])))
  shown <- vapply(sums, shown_number, "")
  ratio <- paste0("r = Sxy / sqrt(Sxx x Syy) = ", shown[3], " / sqrt(", shown[1], " x ", shown[2])
  steps <- list(
    say(
      "The mean of x is {sum_equals(mean_of(x), clean_mean(x))}, and that of y is
       {sum_equals(mean_of(y), clean_mean(y))}. Take each value less its mean, as dx and dy."
    ),
    deviations = new_frame(
      x = x,
      y = y,
      dx = dx,
      dy = dy,
      !!!stats::setNames(terms, math(c("dx^2", "dy^2", "dx x dy")))
    ),
    "Add up the last three columns.",
    sums = new_frame(
      sum = names(terms),
      working = math(vapply(terms, function(values) sum_of(term(values)), "")),
      value = sums
    ),
    say(
      "The correlation is {sum_equals(paste0(ratio, ')'), r)}. A straight line in x explains
       {sum_equals(paste('r^2 =', squares_of(r)), r^2)} of the variance of y."
    )
  )
  points <- name_matrix(cbind(x, y), as.character(seq_along(x)), c("x", "y"))
  ends <- range(x)
  shown <- scene(
    "The rows, and the line of least squares",
    points,
    1L,
    scene_part("guide", cbind(ends, mean(y) + (ends - mean(x)) * sums[[3]] / sums[[1]])),
    scene_part("mark", t(colMeans(points))),
    note = "A cross marks the means.",
    equal = FALSE
  )
  new_working(r, steps, list(shown))
}
