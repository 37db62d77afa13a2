# The steps that many workings share: means, standard deviations and distances, each with its sum.

# The mean of some `points`, one coordinate after another.
centroid_sum <- function(points) {
  sum_equals(tuple(apply(points, 2, mean_of)), tuple(apply(points, 2, clean_mean)))
}

check_spread <- function(spread, names) {
  if (any(spread <= 0)) {
    stop_occam(
      "{.field {names[spread <= 0]}} cannot be scaled: a standard deviation must be positive."
    )
  }
}

# `z`, the rows less their `means` and over their `deviations`, and the `steps` that show it.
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
  means <- setting(center, "center", apply(points, 2, clean_mean), 0)
  deviations <- setting(scale, "scale", apply(points, 2, stats::sd), 1)
  check_spread(deviations, colnames(points))
  z <- t(clean_difference(t(points), means) / deviations)
  first <- gaps_of(points[1], means[1])
  if (!isFALSE(scale)) {
    first <- paste0("(", first, ") / ", shown_number(deviations[1]))
  }
  words <- say(
    "Take {math(tuple(means))} from each row{if (isTRUE(center)) ', to centre the columns'}.",
    if (!isFALSE(scale)) "Divide by the standard deviations {math(tuple(deviations))}.",
    if (isTRUE(scale)) "These use {math('n - 1')}, as sd() does; some textbooks use {math('n')}.",
    "The first entry is {sum_equals(first, z[1])}, and the rest go the same way."
  )
  own <- if (isTRUE(center) || isTRUE(scale)) column_sentences(points, isTRUE(scale))
  caption <- if (isFALSE(scale)) "The centred rows" else "The standardised rows"
  steps <- c(own, list(words, centred = structure(matrix_table(z), caption = caption)))
  list(z = z, means = means, deviations = deviations, steps = steps)
}

column_sentences <- function(points, scale) {
  lapply(seq_len(ncol(points)), function(j) {
    values <- points[, j]
    squares <- squares_of(clean_difference(values, mean(values)))
    root <- sprintf("sqrt((%s) / %d)", sum_of(squares), nrow(points) - 1)
    say(
      "The mean of {colnames(points)[j]} is {sum_equals(mean_of(values), clean_mean(values))}.",
      if (scale) {
        "From the gaps to that mean, its standard deviation is
         {sum_equals(root, stats::sd(values))}."
      }
    )
  })
}

metric_rules <- c(
  euclidean = "Euclidean distance is the root of the sum of the squared differences.",
  manhattan = "Manhattan distance is the sum of the absolute differences.",
  braycurtis = paste(
    "Bray-Curtis dissimilarity is the sum of the absolute differences, over the sum of both rows.",
    "Two rows of zeros are 0 apart."
  )
)

metric_sum <- function(a, b, metric = "euclidean") {
  gaps <- paste0("|", gaps_of(a, b), "|")
  switch(
    metric,
    euclidean = if (length(a) == 1) gaps else paste0("sqrt(", squared_gaps(a, b), ")"),
    manhattan = sum_of(gaps),
    braycurtis = paste(bracketed_sum(gaps), "/", bracketed_sum(shown_number(c(a, b))))
  )
}

metric_rule <- function(metric, points) {
  if (ncol(points) == 1 && metric != "braycurtis") {
    return("With one variable, a distance is the absolute difference.")
  }
  metric_rules[[metric]]
}

# The `points` and any `query` as `metric` is to measure them, and the `steps` of any scaling.
measured_points <- function(points, metric, scale, query = NULL) {
  if (metric == "braycurtis" && (!isFALSE(scale) || min(points, query) < 0)) {
    stop_occam(
      "Bray-Curtis compares amounts, so no number can be negative.",
      i = if (!isFALSE(scale)) "Standardising makes some negative. Use {.code scale = FALSE}."
    )
  }
  if (isFALSE(scale)) {
    return(list(points = points, query = query))
  }
  scaled <- standardizing(points, TRUE, scale)
  asked <- if (!is.null(query)) t(clean_difference(t(query), scaled$means) / scaled$deviations)
  words <- lapply(seq_len(NROW(query)), function(i) {
    sums <- paste0("(", gaps_of(query[i, ], scaled$means), ") / ", shown_number(scaled$deviations))
    say(
      "The query takes the rows' means and deviations:
       {sum_equals(tuple(sums), tuple(asked[i, ]))}."
    )
  })
  list(points = scaled$z, query = asked, steps = c(scaled$steps, words))
}

# A work_space() under a `metric` and `scale`, with the `steps` of any scaling.
measured_space <- function(space, metric, scale) {
  if (metric == "euclidean" && isFALSE(scale)) {
    return(space)
  }
  if (is.null(space$points)) {
    stop_occam(
      "{.arg x} holds distances already, so {.arg metric} and {.arg scale} cannot apply.",
      i = "Leave them out, or give the points."
    )
  }
  space <- measured_points(space$points, metric, scale)
  c(space, list(distances = work_distances(space$points, space$points, metric)))
}

# The sum behind the distance from a row of `a` to a row of `b`, for each of the `pairs`. By default
# these are all the pairs in `a`. Past `most`, the first few stand for the rest.
pair_steps <- function(a, b = a, pairs = NULL, metric = "euclidean", most = 28) {
  if (is.null(a)) {
    return(NULL)
  }
  pairs <- pairs %||% t(utils::combn(nrow(a), 2))
  shown <- utils::head(pairs, if (nrow(pairs) > most) 6 else most)
  sums <- apply(shown, 1, function(pair) metric_sum(a[pair[1], ], b[pair[2], ], metric))
  list(
    say(
      "{metric_rule(metric, a)}",
      if (nrow(pairs) > most) "Here are the first 6 of {nrow(pairs)}. The rest go the same way."
    ),
    pairs = new_frame(
      from = rownames(a)[shown[, 1]],
      to = rownames(b)[shown[, 2]],
      working = math(sums),
      distance = work_distances(a, b, metric)[shown]
    )
  )
}

# Each of `a` with each of `b`, in the order of `a`.
pairs_across <- function(a, b) {
  cbind(rep(a, each = length(b)), rep(b, length(a)))
}
