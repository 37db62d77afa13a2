# Rows that share every feature have one mean under any model. So a search can fit one row for each
# such cell, at the cell's mean rate. The rest of the deviance is the same under every model.

# With fewer rows, or more cells to a row, finding the cells costs more than it saves.
least_pooled_rows <- 5000
most_cells_to_a_row <- 0.5

# The problem on its cells, if that helps. Its fits have the rows' deviance, but not their Pearson
# statistic or their means.
pooled_problem <- function(problem) {
  apart <- problem$linear || is.na(problem$variance) || !is.null(problem$mixed)
  if (apart || problem$observed < least_pooled_rows || !is.list(problem$table$values)) {
    return(problem)
  }
  rows <- problem[c("y", "weights", "offset")]
  traits <- traits_of(problem$family)
  if (pools_exposure(traits)) {
    unit <- exp(rows$offset)
    rows$y <- rows$y / unit
    rows$weights <- rows$weights * unit^(2 - variance_power(traits))
    rows$offset[] <- 0
  }
  keys <- c(lapply(problem$table$values, unclass), list(rows$offset))
  cell <- vctrs::vec_group_id(frame_of(stats::setNames(keys, seq_along(keys))))
  count <- attr(cell, "n")
  if (count > most_cells_to_a_row * problem$observed) {
    return(problem)
  }
  first <- match(seq_len(count), cell)
  pooled <- problem
  pooled$table <- table_rows(problem$table, first)
  pooled$weights <- group_sums(cell, count, rows$weights)
  pooled$y <- group_sums(cell, count, rows$weights * rows$y) / pooled$weights
  pooled$offset <- rows$offset[first]
  pooled <- with_family(pooled, problem$family)
  none <- logical(length(problem$labels))
  pooled$within_cells <- fit_models(problem, none)$deviance - fit_models(pooled, none)$deviance
  if (is.finite(pooled$within_cells)) pooled else problem
}

# Under other families, rows of unlike exposure cannot be summed.
pools_exposure <- function(traits) {
  traits$link == "log" && !is.na(variance_power(traits))
}

variance_power <- function(traits) {
  switch(traits$variance, constant = 0, poisson = 1, gamma = 2, power = traits$shape, NA)
}
