# The moments of a source in a database, in its own weights. One pass finds the means, and the next
# multiplies about them. Each factor, and each pair of factors, takes a pass of its own.

# What database_ranges() gives, by feature, and their `scatter`: without `cross`, only its diagonal
# is sure. The `mean` is also given unrounded, as an `origin` and a `shift`.
database_moments <- function(source, cross) {
  query <- source$query
  shape <- source$shape
  numbers <- which(shape$sizes == 0)
  # Sums about the means show a change in numbers at no cost.
  if (length(numbers) == length(shape$sizes)) {
    query <- with_row_count_alone(query)
  }
  moments <- database_ranges(
    query,
    source$weight_name,
    query$columns[numbers],
    shape$names[numbers]
  )
  if (moments$fitted == 0) {
    return(moments)
  }
  columns <- feature_columns(shape)
  check_memory(4 * length(columns)^2, "These cross-products", "Use fewer columns or levels.")
  own <- which(columns %in% numbers)
  weighted_sum <- function(terms) {
    translate(query, if (is.null(source$weight_name)) ~ sum(terms) else ~ sum(query$weight * terms))
  }
  centred <- sql_centred(query, query$columns[numbers], moments$mean)
  sums <- numeric(length(columns))
  products <- diag(0, length(columns))
  if (length(numbers)) {
    pairs <- which(outer(own, own, if (cross) ">=" else "=="), arr.ind = TRUE)
    terms <- c(centred, translate(query, ~ centred[pairs[, 1]] * centred[pairs[, 2]]))
    found <- run_aggregates(query, weighted_sum(terms))$values
    sums[own] <- found[seq_along(own)]
    check_centred(sums[own], moments)
    cells <- matrix(own[pairs], ncol = 2)
    products[cells] <- products[cells[, 2:1, drop = FALSE]] <- found[-seq_along(own)]
  }
  factors <- which(shape$sizes > 0)
  features_of <- function(j, codes) {
    # Only a level that came after the levels were listed has no code.
    if (anyNA(codes)) stop_unsteady() else match(j, columns) - 1 + as.integer(codes)
  }
  mass <- translate(query, ~ sum(query$weight))
  for (j in factors) {
    found <- run_aggregates(query, c(mass, weighted_sum(centred)), query$columns[j])
    levels <- features_of(j, found$keys[[1]])
    sums[levels] <- products[cbind(levels, levels)] <- found$values[, 1]
    products[levels, own] <- found$values[, -1]
    products[own, levels] <- t(found$values[, -1, drop = FALSE])
    for (other in factors[cross & factors < j]) {
      found <- run_aggregates(query, mass, query$columns[c(j, other)])
      cells <- cbind(features_of(j, found$keys[[1]]), features_of(other, found$keys[[2]]))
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

# Sums about the first pass's means are zero, but for the rounding of that many additions.
check_centred <- function(sums, moments) {
  rounding <- 4 * moments$rows * .Machine$double.eps * pmax(abs(moments$low), abs(moments$high))
  if (any(abs(sums) / moments$mass > rounding, na.rm = TRUE)) {
    stop_unsteady()
  }
}

# The first pass, which also refuses what is not finite. `fitted` counts the rows with weight,
# `mass` sums the weights, and `squares` their squares.
database_ranges <- function(query, weight_name, numbers = NULL, names = NULL) {
  weight <- query$weight
  columns <- c(weight, numbers)
  fitted <- if (is.null(weight_name)) columns else translate(query, ~ if (weight > 0) columns)
  totals <- list(~ n(), ~ sum(weight), ~ min(weight), ~ COUNT(fitted[1]))
  each <- list(~ COUNT(columns), ~ sum(weight * columns), ~ min(fitted), ~ max(fitted))
  found <- run_aggregates(query, unlist(lapply(c(totals, each), translate, query = query)))$values
  by_column <- matrix(found[-seq_along(totals)], ncol = length(each))
  for (j in which(by_column[, 1] < found[1] | !is.finite(by_column[, 2]))) {
    stop_null(
      c(weight_name %||% "", names)[j],
      if (by_column[j, 1] < found[1]) "NULL or text" else "not finite"
    )
  }
  if (found[3] < 0) {
    stop_null(weight_name, "negative")
  }
  list(
    rows = found[1],
    fitted = found[4],
    mass = found[2],
    squares = by_column[1, 2],
    mean = by_column[-1, 2] / found[2],
    low = by_column[-1, 3],
    high = by_column[-1, 4]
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
