# A count of random folds, or each row's fold, as integers from 1.
as_folds <- function(folds, rows) {
  if (length(folds) == 1) {
    count <- check_count(folds, "folds", 2)
    if (count > rows) {
      stop_occam("{.arg folds} is {count}, but there {?is/are} only {rows} row{?s}.")
    }
    return(sample(rep_len(seq_len(count), rows)))
  }
  folds <- as_labels(folds, "folds", rows)
  if (nlevels(folds) < 2) {
    stop_occam("{.arg folds} must have at least 2 different folds.")
  }
  as.integer(folds)
}

# The `mean` and `se` of each column of `scores`, which has a row for each fold.
fold_summary <- function(scores, mass) {
  scores <- scores[mass > 0, , drop = FALSE]
  share <- mass[mass > 0] / sum(mass)
  mean <- colSums(scores * share)
  spread <- colSums(t(t(scores) - mean)^2 * share) / (1 - sum(share^2))
  new_frame(mean = mean, se = sqrt(spread * sum(share^2)))
}
