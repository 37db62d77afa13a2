# Comparing candidates over folds.

# The `mean` and `se` of each column of `scores`, which has a row for each fold.
fold_summary <- function(scores, mass) {
  scores <- scores[mass > 0, , drop = FALSE]
  share <- mass[mass > 0] / sum(mass)
  mean <- colSums(scores * share)
  spread <- colSums(t(t(scores) - mean)^2 * share) / (1 - sum(share^2))
  new_frame(mean = mean, se = replace(sqrt(spread * sum(share^2)), is.nan(spread), NA))
}

# Which column of `losses` is `best`, the standard error `se` of each one's difference from it, and
# whether it is `close`: no further behind than that. Among equals, the first in `order` is best.
paired_with_best <- function(losses, mass, order = seq_len(ncol(losses))) {
  best <- order[which.min(fold_summary(losses, mass)$mean[order])]
  behind <- fold_summary(losses - losses[, best], mass)
  close <- behind$mean <= pmax(behind$se, 0, na.rm = TRUE)
  list(
    best = best,
    se = behind$se,
    close = close %in% TRUE & behind$mean < Inf | seq_along(close) == best
  )
}
