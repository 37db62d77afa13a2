# How much the outcome differs between sets of rows, beside what chance would give. Filters, bins
# and groups all ask this.

# Whole numbers that vary up to this many times as much as Poisson's are counts.
most_count_dispersion <- 10

# A sum with the skew of this many Poisson events is near enough to chi-squared.
enough_events <- 3

# The deviance that suits the outcome: "binary", "counts", "amounts" or "normal".
outcome_kind <- function(y, exposure) {
  ends <- .Call(C_finite_range, y, job())
  if (ends[1] < 0 || ends[1] == ends[2]) {
    return("normal")
  }
  total <- total_of(y)
  gaps <- gap_sums(y, exposure, total / total_of(exposure %||% length(y)), unit = ends[2])
  whole <- all(y == trunc(y))
  dispersion <- gaps$squares * ends[2]^2 / total
  if (whole && ends[2] == 1) {
    return(if (is.null(exposure)) "binary" else "counts")
  }
  if (whole && varies_as_counts(y, dispersion, exposure)) {
    return("counts")
  }
  skew <- gaps$cubes / gaps$squares^1.5 * sqrt(length(y))
  # Far from zero, a skewed outcome's variance says nothing of its mean.
  wide <- sqrt(gaps$squares * length(y)) > 0.3 * total / ends[2]
  if (isTRUE(skew > 1 && wide)) "amounts" else "normal"
}

# Marks and ratings are whole too, but vary less than counts do. Round amounts are all even.
varies_as_counts <- function(y, dispersion, exposure) {
  least <- if (is.null(exposure)) 0.6 else 1 / most_count_dispersion
  dispersion >= least && dispersion <= most_count_dispersion && (1 %in% y || any(y %% 2 == 1))
}

# The sums of the `squares` and `cubes` of the totals' gaps from `rates` times their `mass`.
gap_sums <- function(totals, mass, rates, codes = NULL, unit = 1) {
  groups <- if (!is.null(codes)) code_table(codes, length(rates))
  .Call(C_gap_sums, as.double(totals), groups, mass, as.double(rates), unit, job())
}

# For an outcome of numbers or two classes. By row: the `totals`, their `mass`, and their relative
# `variance`. Overall: the `rate`, the `family`, its `dispersion`, and the `jump` that one event
# makes.
outcome_evidence <- function(y, exposure = NULL, weights = NULL, kind = NULL) {
  y <- if (is.factor(y)) as.integer(y) - 1 else y
  kind <- kind %||% outcome_kind(y, exposure)
  mass <- if (is.null(weights)) exposure %||% rep(1, length(y)) else weights * exposure %||% 1
  totals <- if (is.null(weights)) y else weights * y
  all_mass <- total_of(mass)
  rate <- total_of(totals) / all_mass
  if (kind %in% c("amounts", "normal")) {
    gaps <- totals - rate * mass
    # The outcome is centred and scaled, so that no unit or large offset costs digits.
    unit <- max(abs(gaps), 1e-300)
    gaps <- capped_gaps(gaps / unit, sum(y != 0))
    totals <- gaps + if (kind == "amounts") mass * (rate / unit) else 0
    rate <- sum(totals) / all_mass
  }
  family <- switch(
    kind,
    binary = stats::binomial(),
    counts = stats::poisson(),
    amounts = if (min(y) > 0) stats::Gamma() else tweedie(1.5),
    normal = stats::gaussian()
  )
  gaps <- gap_sums(totals, mass, rate)
  rows <- sum(mass > 0)
  whole <- kind %in% c("binary", "counts")
  list(
    family = family,
    whole = whole,
    totals = totals,
    mass = mass,
    variance = if (is.null(exposure %||% weights)) mass else relative_variances(totals, mass, rate),
    rows = rows,
    rate = rate,
    dispersion = max(
      gaps$squares / (all_mass * family$variance(rate)) * rows / max(rows - 1, 1),
      1e-300,
      na.rm = TRUE
    ),
    jump = max(
      abs(gaps$cubes / gaps$squares),
      if (whole) mean(weights %||% 1),
      1e-100,
      na.rm = TRUE
    )
  )
}

# One large claim would otherwise decide. The largest 2% are held back, if they are beyond four
# deviations.
capped_gaps <- function(gaps, amounts) {
  sizes <- abs(gaps)
  place <- max(length(gaps) - ceiling(0.02 * amounts), 1)
  cap <- sort(sizes, partial = place)[place]
  cap <- max(cap, 4 * sqrt(mean(pmin.int(sizes, cap)^2)))
  if (cap > 0) pmax.int(pmin.int(gaps, cap), -cap) else gaps
}

# A total's variance may grow as its exposure does, or as the square of that, or not at all. A
# feature that told only of the exposure would otherwise seem to tell of the risk.
relative_variances <- function(totals, mass, rate) {
  rows <- spread_rows(length(mass), 5e4)
  rows <- rows[mass[rows] > 0]
  most <- max(mass)
  logs <- log(mass[rows] / most)
  squares <- (totals[rows] - rate * mass[rows])^2
  target <- sum(squares * logs) / sum(squares)
  if (!is.finite(target) || min(logs) == max(logs)) {
    return(mass)
  }
  power <- 1
  for (step in 1:4) {
    shares <- exp(power * (logs - max(logs)))
    middle <- sum(shares * logs) / sum(shares)
    spread <- max(sum(shares * (logs - middle)^2) / sum(shares), 1e-12)
    power <- min(max(power + (target - middle) / spread, 0), 2)
  }
  # A power above zero leaves a row with no mass no variance.
  variances <- .Call(C_powers, as.double(mass), most, max(power, 1e-9), job())
  variances * (total_of(mass) / total_of(variances))
}

# The `totals`, `mass` and `variance` of each of `count` cells.
cell_sums <- function(evidence, codes, count) {
  lapply(evidence[c("totals", "mass", "variance")], group_sums, labels = codes, k = count)
}

merged_cells <- function(cells, groups) {
  lapply(cells, group_sums, labels = groups, k = max(groups))
}

# The deviance of each cell's own rate from `rate`.
cell_deviances <- function(family, totals, mass, rate) {
  own <- totals / mass
  own[!is.finite(own)] <- rep_len(rate, length(own))[!is.finite(own)]
  if (!is_gaussian(family)) {
    own <- pmin(pmax(own, 0), if (is_binomial(family)) 1 else Inf)
  }
  deviances <- family$dev.resids(own, rep_len(rate, length(own)), as.double(mass))
  replace(deviances, !is.finite(deviances) | own == rate, 0)
}

# Those, each scaled to be about chi-squared with one degree of freedom.
cell_statistics <- function(
  evidence,
  cells,
  rate = evidence$rate,
  dispersion = evidence$dispersion
) {
  scale <- dispersion * cells$variance / cells$mass
  statistics <- cell_deviances(evidence$family, cells$totals, cells$mass, rate) / scale
  replace(pmax(statistics, 0), cells$mass == 0, 0)
}

# How many Poisson events would give each cell's sum its skew.
cell_events <- function(evidence, cells, rate = evidence$rate) {
  events <- evidence$dispersion * cells$variance * evidence$family$variance(rate) / evidence$jump^2
  replace(events, is.na(events), 0)
}

# Numbers runs of cells that each have enough events. What is left joins the last.
pooled_cells <- function(events) {
  pools <- integer(length(events))
  pool <- 1L
  held <- 0
  for (i in seq_along(events)) {
    pools[i] <- pool
    held <- held + events[i]
    if (held >= enough_events) {
      pool <- pool + 1L
      held <- 0
    }
  }
  pmin(pools, max(pool - 1L, 1L))
}

# Whether cells differ from their `group`'s rate: the `statistic`, its `freedom` and its `p_value`.
# Sparse cells are pooled, as the statistic needs. `trend` is the p-value of a steady rise or fall.
test_cells <- function(
  evidence,
  cells,
  groups = rep(1L, length(cells$mass)),
  dispersion = evidence$dispersion
) {
  line <- order(groups)
  line <- line[cells$mass[line] > 0]
  cells <- lapply(cells, `[`, line)
  groups <- match(groups[line], unique(groups[line]))
  rates <- with(merged_cells(cells, groups), totals / mass)[groups]
  events <- cell_events(evidence, cells, rates)
  pools <- unlist(lapply(split(events, groups), pooled_cells), use.names = FALSE)
  pools <- cumsum(c(TRUE, diff(pools) != 0 | diff(groups) != 0))
  pooled <- merged_cells(cells, pools)
  pooled_rates <- rates[!duplicated(pools)]
  # Williams's correction.
  parts <- cell_statistics(evidence, pooled, pooled_rates, dispersion) /
    (1 + 1 / (6 * pmax(group_sums(pools, max(pools), events), 1)))
  freedom <- max(pools) - max(groups)
  # A count's deviance has nearly the right tail however sparse it is.
  singles <- if (evidence$whole) {
    cell_statistics(evidence, cells, rates, max(dispersion, evidence$jump))
  } else {
    parts
  }
  overall <- if (freedom > 0) stats::pchisq(sum(parts), freedom, lower.tail = FALSE) else 1
  single <- length(singles) * stats::pchisq(max(singles), 1, lower.tail = FALSE)
  list(
    statistic = sum(parts),
    freedom = freedom,
    # A few odd cells among many are lost in the sum, so a fifth of the chance goes to the oddest.
    p_value = if (length(singles) > 2 || freedom == 0) {
      min(overall / 0.8, single / 0.2, 1)
    } else {
      overall
    },
    trend = trend_of(pooled, sign(pooled$totals - pooled_rates * pooled$mass) * sqrt(parts))
  )
}

trend_of <- function(cells, roots) {
  ranks <- cumsum(cells$mass) - cells$mass / 2
  slopes <- (ranks - stats::weighted.mean(ranks, cells$variance)) * sqrt(cells$variance)
  if (length(roots) > 1) 2 * stats::pnorm(-abs(sum(slopes * roots)) / sqrt(sum(slopes^2))) else 1
}

# The dispersion about each cell's own rate, so that a strong effect does not count as noise.
# `rates` give each cell's variance. With too few rows to a cell, it is the overall one.
dispersion_within <- function(evidence, codes, cells, rates) {
  freedom <- evidence$rows - sum(cells$mass > 0)
  if (freedom < max(3, evidence$rows / 2)) {
    return(evidence$dispersion)
  }
  own <- ifelse(cells$mass > 0, cells$totals / cells$mass, 0)
  gaps <- gap_sums(evidence$totals, evidence$mass, own, codes)
  expected <- sum((cells$mass * evidence$family$variance(rates))[cells$mass > 0])
  within <- gaps$squares / expected * evidence$rows / freedom
  # A binary outcome's is 1 by its nature, also where the cells leave it nothing.
  if (is_binomial(evidence$family)) {
    evidence$dispersion
  } else {
    max(within, 1e-12 * evidence$dispersion, na.rm = TRUE)
  }
}
