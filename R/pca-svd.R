# The leading singular values and vectors of a table, as many as a rule asks for.

# The `rank` to ask the solver for, and `count`: a function from the components'
# shares of variance to the number to keep.
rank_rule <- function(rank, variance = NULL) {
  if (!is.null(rank) && !is.null(variance)) {
    stop_occam("Give {.arg rank} or {.arg variance}, not both.")
  }
  if (is.null(variance)) {
    limit <- if (is.null(rank)) Inf else check_count(rank, "rank")
    return(list(rank = limit, count = function(shares) min(limit, length(shares))))
  }
  if (!is_number(variance) || variance <= 0 || variance > 1) {
    stop_argument(variance, "variance", "a share above 0 and up to 1")
  }
  count <- function(shares) min(sum(cumsum(shares) < variance - 1e-12) + 1, length(shares))
  if (variance == 1) rank_rule(NULL) else list(rank = 16, variance = variance, count = count)
}

# The leading singular values `d`, right vectors `rotation` and scores `x`.
# `total` is the sum of squares.
leading_svd <- function(encoded, weights, keep, max_rank, total) {
  sides <- as.double(c(encoded$rows, length(feature_columns(encoded))))
  for (rank in pmin.int(keep$rank * 4^(0:15), max_rank)) {
    check_memory(
      3 * min(sides) * min(sides, 3 * rank + 100) + sum(sides) * rank,
      "This decomposition",
      "Ask for fewer components with `rank`, or use fewer columns."
    )
    result <- solve_svd(encoded, weights, rank, max_rank, keep, total)
    exhausted <- result$complete || rank == max_rank || length(result$d) < rank
    if (exhausted || sum(result$d^2) / total >= keep$variance %||% 0) {
      break
    }
  }
  if (!result$converged) {
    warn_occam("The components did not converge fully: many have nearly the same variance.")
  }
  result
}

# The callbacks hold on to this frame. If it named the result, naming the scores would copy them.
solve_svd <- function(encoded, weights, rank, max_rank, keep, total) {
  request <- list(rank = rank, max_rank = max_rank, keep = function(d) keep$count(d^2 / total))
  .Call(C_svd, encoded, weights, request, job())
}
