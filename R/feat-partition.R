# Supervised bins and groups: the best runs of ordered cells, and how many of them are real.

# Supervised cuts are chosen among this many bins of equal weight.
fine_bins <- 200

# How often noise may get a cut, or a second group.
false_split_rate <- 0.05

supervised_cuts <- function(values, step, context) {
  fine <- equal_weight_cuts(values, context$mass, max_bins)
  every <- ceiling((length(fine) + 1) / fine_bins)
  fine <- fine[seq_along(fine) %% every == 0]
  codes <- bin_codes(values, fine)
  count <- length(fine) + 1L
  # With gaps, a share is still of the whole exposure.
  whole <- sum(mass_or_ones(step$whole$context %||% context))
  shares <- group_sums(codes, count, context$mass) / whole
  context <- given_context(step, step$column, context)
  scorer <- if (nlevels(context$y) > 2) class_scorer else rate_scorer
  scorer <- scorer(codes, count, context)
  if (step$monotone && is.null(scorer$rates)) {
    stop_occam("{.arg monotone} needs numbers or two classes as the outcome.")
  }
  allowed <- over_runs(shares) >= max(min(step$min_share, sum(shares)) - 1e-12, 1e-15)
  gain <- replace(scorer$gain, !allowed | lower.tri(allowed), -Inf)
  orders <- if (step$monotone) list(scorer$rates, -scorer$rates) else list(NULL)
  orders <- lapply(orders, function(rates) if (!is.null(rates)) replace(rates, gain == -Inf, NA))
  found <- unlist(lapply(orders, best_runs, gain = gain, most = min(step$bins, count)), FALSE)
  # Neighbouring cuts are alike, so they count as fewer tries.
  tries <- max(sum(is.finite(gain[1, -count] + gain[-1, count])), 1)^0.85
  price <- scorer$freedom *
    stats::qf(false_split_rate / tries, scorer$freedom, scorer$left, lower.tail = FALSE)
  worth <- vapply(found, FUN.VALUE = 0, function(ends) {
    scorer$statistic(bin_codes(seq_len(count), ends)) - price * length(ends)
  })
  fine[found[[which.max(worth)]]]
}

# A column with no cut is worth keeping if its gaps alone tell of the outcome. This is a second try
# at a finding, so it is held to a stricter rate.
false_gap_rate <- 0.01

gaps_differ <- function(step) {
  context <- given_context(step, step$column, step$whole$context)
  scorer <- if (nlevels(context$y) > 2) class_scorer else rate_scorer
  scorer <- scorer(1L + is.na(step$whole$values), 2L, context)
  price <- scorer$freedom *
    stats::qf(false_gap_rate, scorer$freedom, scorer$left, lower.tail = FALSE)
  isTRUE(is.finite(scorer$gain[1, 1] + scorer$gain[2, 2]) && scorer$statistic(1:2) > price)
}

# Entry [i, j] is the sum from cell i to cell j.
over_runs <- function(values) {
  outer(-c(0, cumsum(values))[seq_along(values)], cumsum(values), "+")
}

# Each run's `gain` in deviance and its `rates`; a partition's chi-squared `statistic`, to which a
# cut adds `freedom`; and the degrees of freedom `left` for the dispersion.
rate_scorer <- function(codes, count, context) {
  evidence <- evidence_of(context)
  cells <- cell_sums(evidence, codes, count)
  # Coarse cells take a real effect out of the dispersion, and leave it enough rows.
  wanted <- max(1, min(50, evidence$rows %/% if (is_gaussian(evidence$family)) 4 else 20))
  coarse <- value_groups(
    floor(wanted * (cumsum(cells$mass) - cells$mass / 2) / sum(cells$mass)),
    ""
  )
  merged <- merged_cells(cells, coarse)
  dispersion <- dispersion_within(evidence, coarse[codes], merged, merged$totals / merged$mass)
  mass <- over_runs(cells$mass)
  totals <- over_runs(cells$totals)
  gain <- array(cell_deviances(evidence$family, totals, mass, evidence$rate), dim(mass))
  # The deviance of a few skewed amounts has no known tail.
  if (!evidence$whole) {
    gain[
      over_runs(cell_events(evidence, cells)) < enough_events & row(gain) + count > col(gain) + 1
    ] <- -Inf
  }
  list(
    gain = gain,
    rates = totals / mass,
    freedom = 1,
    left = if (is_binomial(evidence$family)) Inf else max(evidence$rows - max(coarse), 1),
    statistic = function(runs) {
      sum(cell_statistics(evidence, merged_cells(cells, runs), dispersion = dispersion))
    }
  )
}

# The same for more than two classes, in rows of equal effect.
class_scorer <- function(codes, count, context) {
  mass <- mass_or_ones(context)
  totals <- level_sums(codes, count, class_indicators(context$y, mass * sum(mass) / sum(mass^2)))
  shares <- colSums(totals) / sum(totals)
  rows <- over_runs(rowSums(totals))
  gains <- Map(matrix_columns(totals), shares, f = function(own, share) {
    observed <- pmax(over_runs(own), 0)
    ifelse(observed > 0 & rows > 0, 2 * observed * log(observed / pmax(share * rows, 1e-300)), 0)
  })
  gain <- Reduce(`+`, gains)
  list(gain = gain, freedom = max(sum(shares > 0) - 1, 1), left = Inf, statistic = function(runs) {
    sum(gain[cbind(which(!duplicated(runs)), cumsum(tabulate(runs)))])
  })
}

# Each level's group, in order of rate. One with no weight joins the heaviest.
merge_levels <- function(codes, count, most, context) {
  if (nlevels(context$y) > 2) {
    stop_occam("{.arg groups} needs numbers or two classes as the outcome.")
  }
  evidence <- evidence_of(context)
  cells <- cell_sums(evidence, codes, count)
  fitted <- cells$mass > 0
  are_alike <- function(groups) {
    rates <- with(merged_cells(cells, groups), totals / mass)[groups]
    dispersion <- dispersion_within(
      evidence,
      codes,
      cells,
      replace(rates, is.na(rates), evidence$rate)
    )
    test_cells(evidence, cells, groups, dispersion)$p_value > false_split_rate
  }
  groups <- rep(1L, count)
  if (most == 1 || sum(fitted) < 2 || are_alike(groups)) {
    return(groups)
  }
  mass <- cells$mass[fitted]
  rates <- shrunk_rates(
    evidence,
    lapply(cells, `[`, fitted),
    dispersion_within(evidence, codes, cells, evidence$rate)
  )
  cell <- bin_codes(rates, equal_weight_cuts(rates, mass, max_bins))
  sums <- merged_cells(list(mass = mass, totals = mass * rates), cell)
  gain <- over_runs(sums$mass)
  gain[] <- cell_deviances(evidence$family, over_runs(sums$totals), gain, evidence$rate)
  gain[lower.tri(gain)] <- -Inf
  for (ends in best_runs(NULL, gain, min(most, max(cell)))[-1]) {
    own <- bin_codes(cell, ends)
    groups <- replace(rep(which.max(group_sums(own, max(own), mass)), count), fitted, own)
    if (are_alike(groups)) break
  }
  groups
}

# Buhlmann and Straub's estimates, for levels that are known to differ.
shrunk_rates <- function(evidence, cells, dispersion) {
  noise <- dispersion * evidence$family$variance(evidence$rate)
  own <- cells$totals / cells$mass
  signal <- between_variance(own, cells$mass, noise)
  # The estimate by moments can be zero when only one level differs, so it has a floor.
  signal <- max(signal, noise / sum(cells$mass))
  evidence$rate + (own - evidence$rate) * cells$mass / (cells$mass + noise / signal)
}

# The last cell of each run but the last, for each number of runs that gains. With a `rate`,
# each run's is at least that of the run before.
best_runs <- function(rate, gain, most) {
  count <- nrow(gain)
  value <- replace(gain, row(gain) > 1, -Inf)
  best <- value[1, count]
  found <- list(integer())
  steps <- list()
  for (runs in seq_len(most)[-1]) {
    earlier <- value
    from <- matrix(1L, count, count)
    value[1, ] <- -Inf
    for (i in seq_len(count)[-1]) {
      # The run that starts at i follows the best that ends just before it, of those allowed.
      options <- if (is.null(rate)) {
        which.max(earlier[, i - 1])
      } else {
        order(rate[, i - 1], na.last = NA)
      }
      leading <- cummax(earlier[options, i - 1])
      allowed <- if (is.null(rate)) 1L else findInterval(rate[i, ], rate[options, i - 1])
      value[i, ] <- gain[i, ] + c(-Inf, leading)[replace(allowed, is.na(allowed), 0L) + 1L]
      from[i, ] <- c(1L, options[match(leading, leading)])[allowed + 1L]
    }
    steps <- c(list(from), steps)
    if (max(value[, count]) <= best + 1e-12 * abs(best)) {
      next
    }
    starts <- c(which.max(value[, count]), count + 1L)
    for (step in steps) {
      starts <- c(step[starts[1], starts[2] - 1L], starts)
    }
    best <- max(value[, count])
    found <- c(found, list(starts[-c(1, length(starts))] - 1L))
  }
  found
}
