# Moments of a lazy table's features, in its own weights. One pass finds the means, and the
# next multiplies about them. Each factor, and each pair of factors, takes a pass of its own.
# The `mean` is also given unrounded, as an `origin` and a `shift`.
lazy_moments <- function(training, cross = TRUE) {
  shape <- training$shape
  numbers <- which(shape$sizes == 0)
  moments <- lazy_ranges(training, numbers)
  if (moments$fitted == 0) {
    return(moments)
  }
  columns <- feature_columns(shape)
  check_memory(4 * length(columns)^2, "These cross-products", "Use fewer columns or levels.")
  own <- which(columns %in% numbers)
  weighted <- function(terms) {
    sprintf(if (is.null(training$weights)) "SUM(%s)" else "SUM(w * %s)", terms)
  }
  centred <- centred_sql(numbers, moments$mean)
  sums <- numeric(length(columns))
  products <- diag(0, length(columns))
  if (length(numbers)) {
    pairs <- which(outer(own, own, if (cross) ">=" else "=="), arr.ind = TRUE)
    found <- run_aggregates(
      training$source,
      weighted(c(centred, paste(centred[pairs[, 1]], "*", centred[pairs[, 2]])))
    )$values
    sums[own] <- found[seq_along(own)]
    products[matrix(own[pairs], ncol = 2)] <- products[matrix(
      own[pairs[, 2:1]],
      ncol = 2
    )] <- found[-seq_along(own)]
  }
  factors <- which(shape$sizes > 0)
  at <- function(j, codes) {
    # Only a level that came after the levels were listed has no code.
    if (anyNA(codes)) {
      stop_unsteady()
    }
    match(j, columns) - 1 + as.integer(codes)
  }
  for (j in factors) {
    found <- run_aggregates(training$source, c("SUM(w)", weighted(centred)), paste0("c", j))
    levels <- at(j, found$keys[[1]])
    sums[levels] <- products[cbind(levels, levels)] <- found$values[, 1]
    products[levels, own] <- found$values[, -1]
    products[own, levels] <- t(found$values[, -1, drop = FALSE])
    for (other in factors[cross & factors < j]) {
      found <- run_aggregates(training$source, "SUM(w)", paste0("c", c(j, other)))
      cells <- cbind(at(j, found$keys[[1]]), at(other, found$keys[[2]]))
      products[cells] <- products[cells[, 2:1, drop = FALSE]] <- found$values
    }
  }
  shift <- sums / moments$mass
  full <- is_indicator(shape) & shift > 1 - 1e-12
  moments$low <- replace(as.double(full), own, moments$low)
  moments$high <- replace(as.double(shift > 0), own, moments$high)
  moments$origin <- replace(numeric(length(columns)), own, moments$mean)
  moments$shift <- shift
  moments$mean <- moments$origin + shift
  varying <- moments$low < moments$high
  moments$scatter <- (products - tcrossprod(sums, shift)) * tcrossprod(varying)
  moments
}

# The first pass, which also refuses what is not finite. `fitted` counts the rows with weight.
lazy_ranges <- function(training, numbers) {
  columns <- c("w", sprintf("c%d", numbers))
  with_weight <- if (is.null(training$weights)) "%s" else "CASE WHEN w > 0 THEN %s END"
  each <- c("COUNT(%s)", "SUM(w * %s)", sprintf(c("MIN(%s)", "MAX(%s)"), with_weight))
  totals <- c("COUNT(*)", "SUM(w)", "MIN(w)", sprintf("COUNT(%s)", sprintf(with_weight, "w")))
  found <- run_aggregates(training$source, c(totals, outer(each, columns, sprintf)))$values
  by_column <- matrix(found[-(1:4)], 4)
  names <- c(training$weights %||% "", training$shape$names[numbers])
  for (j in which(by_column[1, ] < found[1] | !is.finite(by_column[2, ]))) {
    stop_null(names[j], if (by_column[1, j] < found[1]) "NULL or text" else "not finite")
  }
  if (found[3] < 0) {
    stop_null(training$weights, "negative")
  }
  list(
    rows = found[1],
    fitted = found[4],
    mass = found[2],
    squares = by_column[2, 1],
    mean = by_column[2, -1] / found[2],
    low = by_column[3, -1],
    high = by_column[4, -1]
  )
}

# With weights of mean 1, as in memory. `unit` is the mean of those with weight.
relative_moments <- function(moments, unit = moments$mass / moments$fitted) {
  if (moments$fitted == 0) {
    stop_occam("{.arg weights} are all zero.", i = "Some row must have weight.")
  }
  moments$freedom <- max(moments$mass - moments$squares / moments$mass, 0) / unit
  moments$scatter <- moments$scatter / unit
  moments$sd <- sqrt(pmax(diag(moments$scatter), 0) / max(moments$freedom, 1e-300))
  moments
}

lazy_encoder <- function(training, moments, scaling, center = TRUE) {
  shape <- training$shape
  shape$rows <- moments$fitted
  check_expandable(shape)
  encoder <- encoder_of(moments, shape, scaling, center)
  check_magnitude(encoder$ranges, shape)
  encoder
}
