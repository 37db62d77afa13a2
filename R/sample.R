# Samples of rows, drawn without random numbers.

# Fractions that spread evenly from 0 to 1, in step with no period.
golden_jitter <- function(steps, turn) {
  (steps * (sqrt(5) - 1) / 2 + turn * sqrt(2)) %% 1
}

# One row from each of `size` equal stretches of the table, with no period and no
# use of random numbers. Each `turn` gives other rows.
spread_rows <- function(rows, size, turn = 0) {
  if (size >= rows) {
    return(seq_len(rows))
  }
  bounds <- floor(0:size * (rows / size))
  jitter <- golden_jitter(seq_len(size), turn)
  as.integer(bounds[-1] - floor(jitter * diff(bounds)))
}

# At most `size` `rows`, at even steps through the `stakes`, with the `weights` that let them stand
# for all. A row with a whole step's stake is sure to be one, and keeps its own weight.
spread_sample <- function(weights, size, stakes = weights, turn = 0) {
  sure <- stakes > 0 & sum(stakes > 0) <= size
  repeat {
    step <- sum(stakes[!sure]) / (size - sum(sure))
    more <- which(!sure & stakes >= step & stakes > 0)
    if (length(more) == 0) {
      break
    }
    sure[more] <- TRUE
  }
  chances <- ifelse(sure | stakes == 0, 0, stakes / step)
  drawn <- seq_len(if (any(chances > 0)) size - sum(sure) else 0)
  places <- drawn - 1 + golden_jitter(drawn, turn)
  drawn <- pmin(findInterval(places, cumsum(chances)) + 1L, max(which(chances > 0), 0L))
  copies <- tabulate(drawn, length(stakes))
  rows <- which(sure | copies > 0)
  list(rows = rows, weights = weights[rows] * ifelse(sure[rows], 1, copies[rows] / chances[rows]))
}

# The source of a sample's rows.
pairwise_sample <- function(pairwise, sample) {
  pairwise <- pairwise_rows(pairwise, sample$rows)
  pairwise$weights <- sample$weights
  pairwise
}

# The source of at most `size` rows, drawn by their weight.
weighted_sample <- function(pairwise, size) {
  pairwise_sample(pairwise, spread_sample(pairwise$weights %||% rep(1, pairwise$rows), size))
}

# Half of the sample goes by a row's share of its cluster's weight, and half by its share of the
# distances to the `nearest` centres. Rows are lined up by both, so that like ones are drawn evenly.
costly_sample <- function(nearest, weights, size, turn = 0) {
  k <- max(nearest$index)
  costs <- weights * nearest$distance
  stakes <- weights / (k * cluster_sums(nearest$index, k, weights)[nearest$index])
  if (sum(costs) > 0) {
    stakes <- stakes + costs / sum(costs)
  }
  line <- order(nearest$index, nearest$distance)
  sample <- spread_sample(weights[line], size, stakes[line], turn)
  in_order <- order(line[sample$rows])
  list(rows = line[sample$rows][in_order], weights = sample$weights[in_order])
}
