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

# At most `size` `rows`, at even steps through the `importance`, with the `weights` that let them
# stand for all. A row with a whole step's stake is sure to be one, and keeps its own weight.
spread_sample <- function(weights, size, importance = weights, turn = 0) {
  sure <- importance > 0 & sum(importance > 0) <= size
  repeat {
    step <- sum(importance[!sure]) / (size - sum(sure))
    more <- which(!sure & importance >= step & importance > 0)
    if (length(more) == 0) {
      break
    }
    sure[more] <- TRUE
  }
  chances <- ifelse(sure | importance == 0, 0, importance / step)
  drawn <- seq_len(if (any(chances > 0)) size - sum(sure) else 0)
  places <- drawn - 1 + golden_jitter(drawn, turn)
  drawn <- pmin(findInterval(places, cumsum(chances)) + 1L, max(which(chances > 0), 0L))
  copies <- tabulate(drawn, length(importance))
  rows <- which(sure | copies > 0)
  list(rows = rows, weights = weights[rows] * ifelse(sure[rows], 1, copies[rows] / chances[rows]))
}
