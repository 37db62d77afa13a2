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
      "The mean is {sum_equals(mean_of(x), series_mean(x))}. Take it from each value, and square."
    ),
    deviations = new_frame(
      value = x,
      working = math(paste(shown_number(x), "-", term(series_mean(x)))),
      deviation = gaps,
      square = gaps^2
    ),
    say(
      "The squares add up to {sum_equals(sum_of(shown_number(gaps^2)), squares)}. Their sum over
       {math('n - 1')} is the variance, so the standard deviation is
       {sum_equals(spread, deviation)}."
    ),
    say(
      "A z-score is the deviation over s. A percentile is the percentage of the {n} values that are
       lower, so the least value has 0, and equal values share one."
    ),
    scores = new_frame(
      value = x,
      `working for z` = math(paste(shown_number(gaps), "/", shown_number(deviation))),
      z = gaps / deviation,
      `working for percentile` = math(paste("100 x", lower, "/", n)),
      percentile = 100 * lower / n
    )
  )
  new_working(gaps / deviation, steps)
}

series_mean <- function(values) {
  without_dust(mean(values), max(abs(values)))
}

# One column of numbers, as a plain vector. A gap is refused, since dropping it would put the
# vector out of step with its partner, the `other`, which has this many `rows`.
work_series <- function(x, instead, arg = "x", rows = NULL, other = "x") {
  check_given(x, arg, "a vector of numbers")
  points <- work_points(x, instead, arg)
  if (ncol(points) > 1 || nrow(points) < NROW(x)) {
    stop_occam("{.arg {arg}} must be one vector of numbers, with no NA.")
  }
  if (nrow(points) != rows %||% nrow(points)) {
    stop_occam("{.arg {arg}} has {nrow(points)} number{?s}, and {.arg {other}} has {rows}.")
  }
  as.vector(points)
}

series_deviations <- function(values, arg) {
  gaps <- values - mean(values)
  if (sum(gaps^2) < 1e-300) {
    stop_occam("{.arg {arg}} does not vary, so there is no spread to divide by.")
  }
  gaps
}

#' @rdname work_scale
#' @export
work_bins <- function(x, bins = 2, method = c("weight", "width", "supervised"), y = NULL, ...) {
  check_dots(...)
  x <- work_series(x, "feat_bin")
  bins <- check_count(bins, "bins", 2)
  check_readable(bins, 10, "bins", "feat_bin")
  method <- check_choice(method, c("weight", "width", "supervised"), "method")
  if (is.null(y) == (method == "supervised")) {
    stop_occam('{.arg y} and {.code method = "supervised"} go together: give both, or neither.')
  }
  distinct <- length(unique(x))
  if (distinct < if (method == "supervised") bins else 2) {
    stop_occam("{.arg x} has {distinct} distinct value{?s}, which cannot fill {bins} bins.")
  }
  found <- switch(
    method,
    weight = weight_bin_steps(sort(x), bins),
    width = width_bin_steps(x, bins),
    supervised = best_bin_steps(x, work_series(y, "feat_bin", "y", length(x)), bins)
  )
  labels <- bin_labels(found$cuts)
  members <- split(sort(x), factor(bin_codes(sort(x), found$cuts), seq_along(labels)))
  listed <- function(values) gsub(" + ", ", ", sum_of(shown_number(values)), fixed = TRUE)
  ending <- list(
    say(
      "So cut at {toString(shown_number(found$cuts))}. Each bin includes its upper end, and the
       outer ones are open, to take new values."
    ),
    bins = new_frame(bin = labels, rows = lengths(members), values = vapply(members, listed, ""))
  )
  new_working(found$cuts, c(found$steps, ending), tied = isTRUE(found$tied))
}

weight_bin_steps <- function(sorted, bins) {
  n <- length(sorted)
  cuts <- equal_weight_cuts(sorted, NULL, bins)
  shares <- seq_len(bins - 1) * n / bins
  places <- ceiling(shares)
  steps <- list(
    say(
      "In order, the values are {toString(shown_number(sorted))}. Each bin should hold
       {sum_equals(paste(n, '/', bins), n / bins)} of them. A cut is the first value at which the
       count reaches a multiple of that."
    ),
    cuts = new_frame(
      cut = seq_along(places),
      working = sum_equals(paste(seq_along(places), "x", n, "/", bins), shares),
      position = places,
      value = sorted[places]
    ),
    if (length(unique(sorted)) <= bins) {
      "But there are no more distinct values than bins, so each value gets a bin of its own."
    } else if (!identical(cuts, sorted[places])) {
      c(
        "Equal values stay together. So a repeated cut counts once, and a cut at the largest value",
        "moves down to the value before it."
      )
    }
  )
  list(cuts = cuts, steps = steps)
}

width_bin_steps <- function(x, bins) {
  width <- diff(range(x)) / bins
  cuts <- seq(min(x), max(x), length.out = bins + 1)[-c(1, bins + 1)]
  range <- paste0("(", shown_number(max(x)), " - ", term(min(x)), ") / ", bins)
  steps <- list(
    say(
      "The width is the range over the number of bins: {sum_equals(range, width)}. Step up by that
       from the least value."
    ),
    cuts = new_frame(
      cut = seq_along(cuts),
      working = math(paste(shown_number(min(x)), "+", seq_along(cuts), "x", shown_number(width))),
      value = cuts
    )
  )
  list(cuts = unique(cuts), steps = steps)
}

best_bin_steps <- function(x, y, bins) {
  y <- y[order(x)]
  x <- sort(x)
  places <- utils::head(unique(x), -1)
  check_readable(choose(length(places), bins - 1), 60, "ways to cut", "feat_bin")
  ways <- utils::combn(length(places), bins - 1, function(i) places[i], simplify = FALSE)
  parts <- lapply(ways, function(cuts) unname(split(y, bin_codes(x, cuts))))
  means <- lapply(parts, vapply, mean, 0)
  squares <- lapply(parts, vapply, function(part) sum((part - mean(part))^2), 0)
  totals <- vapply(squares, sum, 0)
  best <- which(near(totals, min(totals)))
  listed <- function(values) toString(shown_number(values))
  derived <- vapply(parts[[best[1]]], FUN.VALUE = "", function(part) {
    terms <- paste0("(", shown_number(part), " - ", term(series_mean(part)), ")^2")
    say(
      "The mean {sum_equals(mean_of(part), series_mean(part))} leaves
       {sum_equals(sum_of(terms), sum((part - mean(part))^2))}."
    )
  })
  steps <- c(
    list(
      "Put the rows in order of x.",
      rows = new_frame(x = x, y = y),
      c(
        "Try every way to cut. In each bin, add up the squared gaps between y and the bin's mean",
        "of y. The best cuts leave the least total."
      ),
      cuts = new_frame(
        `cut after` = vapply(ways, listed, ""),
        means = vapply(means, listed, ""),
        squares = math(vapply(squares, function(each) sum_of(shown_number(each), 10), "")),
        total = totals
      ),
      say(
        "The least total is {shown_number(totals[best[1]])}.",
        if (length(best) > 1) "Of the {length(best)} ways that tie, take the first.",
        "Its bins are worked below, and the others go the same way."
      )
    ),
    as.list(paste0("Bin ", seq_len(bins), ". ", derived))
  )
  list(cuts = ways[[best[1]]], steps = steps, tied = length(best) > 1)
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
  sums <- vapply(terms, function(each) without_dust(sum(each), sum(abs(each))), 0)
  r <- max(-1, min(1, sums[[3]] / sqrt(sums[[1]]) / sqrt(sums[[2]])))
  shown <- vapply(sums, shown_number, "")
  ratio <- paste0("r = Sxy / sqrt(Sxx x Syy) = ", shown[3], " / sqrt(", shown[1], " x ", shown[2])
  steps <- list(
    say(
      "The mean of x is {sum_equals(mean_of(x), series_mean(x))}, and that of y is
       {sum_equals(mean_of(y), series_mean(y))}. Take each value less its mean, as dx and dy."
    ),
    deviations = new_frame(
      x = x,
      y = y,
      dx = dx,
      dy = dy,
      `dx^2` = terms$Sxx,
      `dy^2` = terms$Syy,
      `dx x dy` = terms$Sxy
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
  new_working(r, steps, list(scene("The rows and their mean", points, 1L, t(colMeans(points)))))
}
