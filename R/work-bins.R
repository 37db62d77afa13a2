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
  y <- if (!is.null(y)) work_series(y, "feat_bin", "y", length(x))
  found <- switch(
    method,
    weight = weight_bin_steps(sort(x), bins),
    width = width_bin_steps(x, bins),
    supervised = best_bin_steps(x, y, bins)
  )
  labels <- bin_labels(found$cuts)
  members <- split(sort(x), factor(bin_codes(sort(x), found$cuts), seq_along(labels)))
  ending <- list(
    say(
      "So cut at {shown_number(found$cuts)}. Each bin includes its upper end, and the
       outer ones are open, to take new values."
    ),
    bins = new_frame(bin = labels, rows = lengths(members), values = vapply(members, list_of, ""))
  )
  shown <- scene(
    "The bins",
    cbind(x, y),
    bin_codes(x, found$cuts),
    scene_part("cut", cbind(found$cuts)),
    note = "A dashed line marks a cut.",
    equal = FALSE
  )
  new_working(found$cuts, c(found$steps, ending), list(shown), isTRUE(found$tied))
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
  cuts <- without_dust(seq(min(x), max(x), length.out = bins + 1)[-c(1, bins + 1)], width)
  range <- paste0("(", gaps_of(max(x), min(x)), ") / ", bins)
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
  means <- lapply(parts, vapply, clean_mean, 0)
  spread <- function(part) sum(clean_difference(part, mean(part))^2)
  squares <- lapply(parts, vapply, spread, 0)
  totals <- vapply(squares, sum, 0)
  best <- which(near(totals, min(totals)))
  derived <- vapply(parts[[best[1]]], FUN.VALUE = "", function(part) {
    say(
      "The mean of y is {sum_equals(mean_of(part), clean_mean(part))}, which leaves
       {sum_equals(squared_gaps(part, clean_mean(part)), spread(part))}."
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
        `cut after` = vapply(ways, list_of, "", 10),
        means = vapply(means, list_of, "", 10),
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
