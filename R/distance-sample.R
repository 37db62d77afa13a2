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
importance_sample <- function(nearest, weights, size, turn = 0) {
  k <- max(nearest$index)
  costs <- weights * nearest$distance
  importance <- weights / (k * group_sums(nearest$index, k, weights)[nearest$index])
  if (sum(costs) > 0) {
    importance <- importance + costs / sum(costs)
  }
  line <- order(nearest$index, nearest$distance)
  sample <- spread_sample(weights[line], size, importance[line], turn)
  in_order <- order(line[sample$rows])
  list(rows = line[sample$rows][in_order], weights = sample$weights[in_order])
}
