# The rows of a discovery as its search takes them: see discover-search.R.

# By column: 1 or -1 if its effect is monotone, or else 0.
monotone_directions <- function(monotone, data, family) {
  if (is.null(monotone)) {
    return(integer(length(data$sizes)))
  }
  if (
    !is.numeric(monotone) ||
      !rlang::is_named(monotone) ||
      anyDuplicated(names(monotone)) ||
      !all(monotone %in% c(-1, 1))
  ) {
    stop_argument(monotone, "monotone", "a named vector of 1 and -1")
  }
  unordered <- setdiff(names(monotone), data$names[data$sizes == 0])
  if (length(unordered)) {
    stop_occam(
      "{.arg monotone} names {.field {unordered}}, which {?is/are} not among the numbers and ordered
       factors of the formula."
    )
  }
  # Under an inverse link, the mean falls as its linear predictor rises.
  turn <- sign(family$mu.eta(family$linkfun(0.5)))
  as.integer(turn * c(monotone, 0)[match(data$names, names(monotone), length(monotone) + 1)])
}

# A new feature rests on at least this many rows, or events. In a small table 5% of it will do, down
# to the fewest.
least_feature_rows <- 20
least_feature_events <- 3
fewest_feature_rows <- 5

discovery_problem <- function(inputs, training, offset, family, shapes, monotone) {
  data <- inputs$table
  rows <- weighted_rows(training, offset, family)
  fitted <- rows$weights > 0
  check_memory(
    data$rows * (40 + length(data$sizes) / 8),
    "This discovery",
    "Use a sample of the rows."
  )
  directions <- monotone_directions(monotone, data, family)
  table <- if (length(data$sizes)) {
    search_table(data, fitted, shapes, directions)
  } else {
    no_feature_table(data$rows)
  }
  problem <- with_family(
    c(rows, list(table = table, prior_weights = training$weights * fitted)),
    family
  )
  problem$directions <- c(directions, integer(length(table$sizes) - length(directions)))
  ends <- range(rows$y[fitted])
  if (ends[1] == ends[2] && all(rows$offset == rows$offset[1])) {
    stop_occam("The outcome is constant, so there is nothing to explain.")
  }
  problem$intercept <- null_intercept(problem)
  null <- row_scores(problem, rows$offset + problem$intercept)
  traits <- traits_of(family)
  events <- min(sum(fitted & rows$y != 0), if (is_binomial(family)) sum(fitted & rows$y != 1))
  count <- sum(fitted)
  shares <- c(
    least_feature_rows / count,
    least_feature_events / events,
    if (count > curvature_rows) 8 / curvature_rows
  )
  c(
    problem,
    list(
      least_share = max(min(0.05, max(shares)), min(0.2, fewest_feature_rows / count)),
      # Under separation the residuals vanish, and the tests must not take that for precision.
      least_dispersion = null$squares /
        null$mass *
        if (traits$fixed || is_binomial(family)) 0.5 else 1e-14,
      # From thin evidence, an effect is seldom to be believed if it is over 2 or so on a scale of
      # logarithms, or on another over twice the outcome's own deviation.
      least_ridge = 0.2 *
        if (traits$link %in% c("log", "logit", "probit", "cloglog")) {
          1
        } else {
          null$mass / count / max(null$squares / null$mass, 1e-300)
        }
    )
  )
}

# One large claim would otherwise buy a feature. So the search sees the largest 2% of skewed amounts
# held back, and all of them raised to keep their total.
with_tamed_outcome <- function(problem) {
  family <- problem$family
  if (!has_free_dispersion(family) || is_binomial(family) || min(problem$y) < 0) {
    return(problem)
  }
  amounts <- problem$y[problem$y > 0 & problem$weights > 0]
  cap <- stats::quantile(amounts, 0.98, names = FALSE, type = 1)
  tamed <- pmin(problem$y, max(cap, 4 * mean(pmin(amounts, cap))))
  problem$y <- tamed * (sum(problem$weights * problem$y) / sum(problem$weights * tamed))
  with_family(problem, family)
}
