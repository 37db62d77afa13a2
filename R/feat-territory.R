# From each area's experience to connected territories of like risk.

# By area, once the overall rate is taken out: the `gap` of its own rate, that gap's `precision`,
# and the area's `exposure`. `evidence` is as outcome_evidence() gives it.
area_experience <- function(evidence, area, count, exposure) {
  cells <- cell_sums(evidence, area, count)
  known <- cells$mass > 0 & cells$variance > 0
  noise <- dispersion_within(evidence, area, cells, evidence$rate) *
    evidence$family$variance(evidence$rate)
  list(
    gap = ifelse(known, cells$totals / cells$mass - evidence$rate, 0),
    precision = ifelse(known, cells$mass^2 / cells$variance, 0) / max(noise, 1e-30),
    exposure = group_sums(area, count, exposure)
  )
}

smoothed_totals <- function(borders, mass, stiffness, totals, tolerance = 1e-7) {
  request <- list(stiffness = stiffness, tolerance = tolerance)
  .Call(C_smooth_rates, borders, as.double(mass), request, as.matrix(totals), job())
}

# The areas' gaps, each blended with its neighbours'. The stiffness is the likeliest, if neighbours
# differ as normal draws do. There the roughness that is left equals the degrees of freedom, whose
# sum is found from random probes (Hutchinson 1990).
smoothed_gaps <- function(areas, borders) {
  roots <- sqrt(areas$precision)
  probes <- random_signs(borders$count, max(2, min(50, 20000 %/% borders$count)))
  probes <- roots * (probes - roots %o% drop(roots %*% probes) / sum(roots^2))
  totals <- cbind(areas$precision * areas$gap, probes)
  smooth <- function(level, columns = TRUE) {
    smoothed_totals(borders, areas$precision, exp(level), totals[, columns])
  }
  excess <- function(level) {
    found <- smooth(level)
    roughness <- exp(level) * sum((found[borders$from, 1] - found[borders$to, 1])^2)
    log(max(roughness, 1e-300) / max(sum(found[, -1] * probes) / ncol(probes), 1e-300))
  }
  # From where an area keeps its own rate, to where the smoothing spans the map.
  ends <- log(mean(areas$precision) * c(1e-3, borders$count / 4))
  signs <- vapply(ends, excess, 0)
  level <- if (signs[1] < 0 && signs[2] > 0) {
    stats::uniroot(excess, ends, f.lower = signs[1], f.upper = signs[2], tol = 0.1)$root
  } else {
    ends[1 + (signs[1] < 0)]
  }
  smooth(level, 1)[, 1]
}

random_signs <- function(rows, columns) {
  matrix(2 * (stats::runif(rows * columns) < 0.5) - 1, rows)
}

# The chance that nearby areas would agree this well if their gaps had random signs. Each gap keeps
# its size, so areas that differ in no pattern do not count, whatever the outcome's spread.
spatial_p_value <- function(areas, borders) {
  scores <- areas$gap * sqrt(areas$precision)
  draws <- if (borders$count <= 2000) 500 else 100
  flipped <- scores * cbind(1, random_signs(borders$count, draws - 1))
  weights <- areas$precision / mean(areas$precision)
  totals <- sqrt(weights) * flipped
  totals <- totals - weights %o% colSums(totals) / sum(weights)
  # Smoothing over a few areas shows a local pattern, and over many a faint and wide one.
  agreements <- vapply(
    c(1, min(max(4, borders$count / 100), 50)),
    FUN.VALUE = numeric(draws),
    function(reach) {
      found <- colSums(totals * smoothed_totals(borders, weights, reach, totals, 0.02))
      (found - mean(found)) / max(stats::sd(found), 1e-300)
    }
  )
  most <- apply(agreements, 1, max)
  mean(most >= most[1])
}

# A little under 5%, since skewed gaps are not quite as likely with the other sign.
spatial_level <- 0.03

# Each area's territory, numbered by rising rate.
form_territories <- function(areas, borders, k, min_share) {
  check_divisible(areas$exposure, borders, min(k, sum(areas$exposure > 0)), min_share)
  k <- min(k, sum(areas$exposure > 0))
  if (k == 1 || all(areas$gap == 0) || spatial_p_value(areas, borders) > spatial_level) {
    return(rep(1L, borders$count))
  }
  smoothed <- smoothed_gaps(areas, borders)
  labels <- most_regions(smoothed, areas$exposure, borders, k, min_share)
  labels <- merged_territories(labels, areas, borders)
  rank(territory_sums(labels, areas)$gap, ties.method = "first")[labels]
}

# With no cost on their boundaries, territories send out threads after noise. This much about halves
# their length, and predicts no worse.
boundary_toll <- 0.6

# A few large areas may leave no room for `k` regions of that share.
most_regions <- function(rates, exposure, borders, k, min_share) {
  tryCatch(
    connected_regions(cbind(rates), exposure, borders, k, min_share, boundary_toll),
    occam_unmet_share = function(error) most_regions(rates, exposure, borders, k - 1, min_share)
  )
}

territory_sums <- function(labels, areas) {
  sums <- function(values) group_sums(labels, max(labels), values)
  precision <- pmax(sums(areas$precision), 1e-300)
  list(precision = precision, gap = sums(areas$precision * areas$gap) / precision)
}

# Merges the neighbours whose own rates differ least, while chance could explain that. Their
# boundary was drawn on the same rows, so the bar rises with the count of areas.
merged_territories <- function(labels, areas, borders) {
  while (max(labels) > 2) {
    pairs <- renumbered_borders(borders, labels)
    own <- territory_sums(labels, areas)
    tests <- (own$gap[pairs$from] - own$gap[pairs$to])^2 /
      (1 / own$precision[pairs$from] + 1 / own$precision[pairs$to])
    if (min(tests, Inf) > 1.5 * log(borders$count)) {
      break
    }
    labels[labels == pairs$to[which.min(tests)]] <- pairs$from[which.min(tests)]
    labels <- match(labels, unique(labels))
  }
  labels
}
