# Rates by level, each blended with the overall rate as far as its experience is thin.

# For each outcome, by code: `rows`, `mass`, `totals`, and `squares` about the code's own rate.
experience <- function(codes, count, context) {
  outcomes <- if (is.factor(context$y) || !is.null(context$weights)) {
    matrix_columns(outcome_totals(context$y, context$weights))
  } else {
    list(context$y)
  }
  lapply(unname(outcomes), function(y) {
    .Call(C_experience, as.double(y), code_table(codes, count), context$mass, job())
  })
}

# One outcome's `rates` by level, then for an unseen one. Each of the `sums` is levels by folds.
credible_rates <- function(sums, smoothing, counts) {
  mass <- rowSums(sums$mass)
  own <- ratio_or_na(rowSums(sums$totals), mass)
  overall <- sum(sums$totals) / sum(mass)
  if (is.nan(overall)) {
    stop_occam("All the exposure is in one fold, so the others have nothing to learn from.")
  }
  known <- mass > 0
  if (is.null(smoothing)) {
    noise <- within_variance(sums, own, counts)
    signal <- between_variance(own[known], mass[known], noise)
    smoothing <- if (sum(known) > 1 && sum(sums$rows) > sum(known) && signal > 0) {
      noise / signal
    } else {
      Inf
    }
  }
  credibility <- ifelse(known, mass / (mass + smoothing), 0)
  list(
    rates = c(overall + credibility * ifelse(known, own - overall, 0), overall),
    own = own,
    credibility = credibility,
    smoothing = smoothing
  )
}

# Per unit of exposure. The usual estimate divides each square by its exposure, so one claim on a
# short policy can swamp it. That of `counts` is Poisson's, and more if their squares ask for it.
within_variance <- function(sums, own, counts) {
  known <- !is.na(own)
  squares <- sum(sums$squares) + sum(sums$mass * (sums$totals / sums$mass - own)^2, na.rm = TRUE)
  usual <- squares / (sum(sums$rows) - sum(known))
  if (!counts) {
    return(usual)
  }
  rate <- sum(sums$totals) / sum(sums$mass)
  each <- lapply(sums, function(values) rowSums(values)[known])
  own <- own[known]
  # With no exposure, the usual estimate is already the squares over the rows.
  if (sum(each$mass_squared) == 0) {
    return(max(rate, usual))
  }
  squares <- sum(each$totals_squared - 2 * own * each$totals_by_mass + own^2 * each$mass_squared)
  rate * max(1, squares / sum(own * (each$mass - each$mass_squared / each$mass)), na.rm = TRUE)
}

between_variance <- function(own, mass, noise) {
  overall <- sum(mass * own) / sum(mass)
  (sum(mass * (own - overall)^2) - (length(own) - 1) * noise) /
    (sum(mass) - sum(mass^2) / sum(mass))
}

rates_by_outcome <- function(sums, levels, folds, smoothing, counts) {
  part <- function(values) matrix(values, levels)[, folds, drop = FALSE]
  lapply(sums, function(each) credible_rates(lapply(each, part), smoothing, counts))
}

# Weights give a count's variance another unit.
has_counts <- function(context) {
  context$counts <- context[["counts"]] %||%
    (is.null(context$weights) &&
      nlevels(context$y) <= 2 &&
      (context[["kind"]] %||% outcome_kind(outcome_matrix(context$y)[, 1], context$exposure)) ==
        "counts")
  context$counts
}
