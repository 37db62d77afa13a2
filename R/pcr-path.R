# The regressions of every rank, and their held-out errors. Both methods start from a spectrum: the
# eigen `values` and `vectors` of the features' scatter, and the `cross`-products of those
# components with the outcome.

# Partial least squares has long been least squares by then, and each component costs more than the
# last.
max_pls_rank <- 100

# With less than this share of the squares, a direction or a feature is only rounding.
least_pcr_share <- 1e-13

# The weighted cross-products of a constant, the features and the outcome, over some `rows`.
pcr_products <- function(problem, rows = NULL) {
  data <- if (is.null(rows)) problem$data else table_rows(problem$data, rows)
  encoded <- encode(problem$encoder, data)
  weights <- problem$weights[rows %||% TRUE]
  ends <- cbind(1, problem$y[rows %||% TRUE])
  table <- read_columns(ends, "y")
  outer <- c(1, length(problem$encoder$scale) + 2)
  products <- matrix(0, outer[2], outer[2])
  products[-outer, -outer] <- .Call(C_cross, encoded, NULL, weights, job())
  products[-outer, outer] <- .Call(C_cross, encoded, table, weights, job())
  products[outer, -outer] <- t(products[-outer, outer])
  products[outer, outer] <- .Call(C_cross, table, NULL, weights, job())
  products
}

whole_spectrum <- function(problem) {
  if (is.null(problem$products)) {
    rows_spectrum(encode(problem$encoder, problem$data), problem$y, problem$weights)
  } else {
    products_spectrum(problem$products, problem)
  }
}

# From the `products` of some of the rows. The vectors take in those rows' own scales, so that they
# apply to the features as the whole problem encodes them. Also gives the `means`.
products_spectrum <- function(products, problem) {
  means <- products[-1, 1] / products[1]
  scatter <- products[-1, -1] - tcrossprod(products[-1, 1], means)
  last <- length(means)
  whole <- diag(problem$products)[-c(1, last + 1)]
  live <- which(diag(scatter)[-last] > least_pcr_share * whole)
  if (length(live) == 0) {
    return(list(values = numeric(), vectors = matrix(0, last - 1, 0), means = means))
  }
  lengths <- sqrt(diag(scatter)[live])
  found <- .Call(C_eigen, scaled_scatter(scatter[live, live, drop = FALSE], lengths), job())
  real <- found$values > least_pcr_share * found$values[1]
  values <- found$values[real]
  turns <- found$vectors[, real, drop = FALSE]
  if (problem$scaled) {
    values <- values * whole[live[1]]
    turns <- turns * sqrt(whole[live[1]]) / lengths
  } else {
    # One large variance would drown the others' components, so rows with this scatter stand in.
    rows <- t(turns * lengths) * sqrt(values)
    rank <- length(values)
    found <- solve_svd(read_columns(rows, "x"), NULL, rank, rank, rank_rule(NULL), sum(rows^2))
    real <- found$d > least_pcr_share * found$d[1]
    values <- found$d[real]^2
    turns <- found$rotation[, real, drop = FALSE]
  }
  vectors <- matrix(0, last - 1, length(values))
  vectors[live, ] <- turns
  cross <- drop(crossprod(turns, scatter[live, last]))
  list(values = values, vectors = vectors, cross = cross, means = means)
}

# From the centred rows themselves.
rows_spectrum <- function(encoded, y, weights) {
  varying <- is.finite(encoded$scale)
  if (!any(varying)) {
    return(list(values = numeric(), vectors = matrix(0, length(varying), 0)))
  }
  moments <- .Call(C_moments, encode(NULL, encoded), weights, job())
  total <- sum((moments$sd / encoded$scale)^2) * moments$freedom
  found <- leading_svd(
    encoded,
    weights,
    rank_rule(NULL),
    min(encoded$rows - 1, sum(varying)),
    total
  )
  real <- found$d^2 > least_pcr_share * found$d[1]^2
  vectors <- found$rotation[, real, drop = FALSE]
  cross <- crossprod(vectors, .Call(C_cross, encoded, read_columns(y, "y"), weights, job()))
  list(values = found$d[real]^2, vectors = vectors, cross = drop(cross))
}

# Each component's `directions`, sum of `squares`, `slopes` for the outcome, and `shares` of the
# features' `total` squares. Partial least squares stops at the `most`.
component_path <- function(spectrum, partial, most) {
  values <- spectrum$values
  found <- if (partial && length(values)) {
    partial_components(values, spectrum$cross, min(most, length(values)))
  } else {
    list(squares = values, slopes = spectrum$cross / values, explained = values)
  }
  list(
    directions = if (is.null(found$turns)) spectrum$vectors else spectrum$vectors %*% found$turns,
    squares = found$squares,
    slopes = found$slopes,
    shares = found$explained / sum(values),
    total = sum(values)
  )
}

# The kernel algorithm, on the principal axes, where the scatter is diagonal.
partial_components <- function(values, cross, rank) {
  turns <- loadings <- matrix(0, length(values), rank)
  squares <- slopes <- numeric(rank)
  used <- numeric(length(values))
  left <- cross
  for (a in seq_len(rank)) {
    size <- sqrt(sum(left^2))
    turn <- if (size > 1e-12 * sqrt(sum(cross^2))) {
      left / size
    } else {
      # Nothing more covaries with the outcome, so the axis that is least used goes next.
      as.double(seq_along(values) == which.min(used))
    }
    # A second pass takes out the rounding of the first, and keeps the components uncorrelated.
    for (pass in 1:2) {
      turn <- turn - drop(turns %*% crossprod(loadings, turn))
    }
    squares[a] <- sum(values * turn^2)
    slopes[a] <- sum(turn * left) / squares[a]
    turns[, a] <- turn
    loadings[, a] <- values * turn / squares[a]
    used <- used + turn * loadings[, a]
    left <- left - values * turn * slopes[a]
  }
  list(turns = turns, squares = squares, slopes = slopes, explained = colSums(loadings^2) * squares)
}

# The sums of the first 0, 1, ..., `most` `columns`, each times its slope. A fold may have fewer
# components than the whole, and then repeats its last.
running_fits <- function(columns, slopes, most) {
  sums <- matrix(0, nrow(columns), most + 1)
  for (a in seq_len(most)) {
    sums[, a + 1] <- sums[, a] + if (a <= length(slopes)) columns[, a] * slopes[a] else 0
  }
  sums
}

# The mean squared `losses`, by fold and by rank from 0, and each fold's `mass`.
rank_losses <- function(problem, folds, most) {
  held <- unname(split(seq_along(folds), folds))
  squares_of <- if (is.null(problem$products)) squares_by_rows else squares_by_products
  squares <- map_steps(held, "Fold", function(rows) squares_of(problem, rows, most))
  mass <- vapply(held, function(rows) sum(problem$weights[rows] %||% length(rows)), 0)
  # Errors that are only rounding tie, so that the least rank that fits exactly is chosen.
  list(losses = pmax(do.call(rbind, squares) / mass, least_pcr_share), mass = mass)
}

# The other rows' products are the whole less the fold's, and the fold's give its errors.
squares_by_products <- function(problem, rows, most) {
  own <- pcr_products(problem, rows)
  others <- problem$products - own
  # A fold with nearly all the weight would leave only rounding.
  if (others[1] < 1e-4 * own[1]) {
    others <- pcr_products(problem, seq_along(problem$y)[-rows])
  }
  spectrum <- products_spectrum(others, problem)
  found <- component_path(spectrum, problem$partial, most)
  errors <- rbind(-running_fits(found$directions, found$slopes, most), 1)
  errors <- rbind(-crossprod(spectrum$means, errors), errors)
  colSums(errors * (own %*% errors))
}

squares_by_rows <- function(problem, rows, most) {
  others <- seq_along(problem$y)[-rows]
  data <- table_rows(problem$data, others)
  weights <- relative_weights(problem$weights[others], length(others))
  encoder <- pcr_encoder(data, weights, problem$scaled)
  level <- stats::weighted.mean(problem$y[others], weights %||% rep(1, length(others)))
  spectrum <- rows_spectrum(encode(encoder, data), problem$y[others] - level, weights)
  # The fold's scores stand in for the vectors, which are far longer.
  held <- encode(encoder, table_rows(problem$data, rows))
  spectrum$vectors <- if (length(spectrum$values)) {
    .Call(C_project, held, spectrum$vectors, job())
  } else {
    matrix(0, length(rows), 0)
  }
  found <- component_path(spectrum, problem$partial, most)
  predicted <- running_fits(found$directions, found$slopes, most)
  colSums((problem$y[rows] - level - predicted)^2 * problem$weights[rows] %||% 1)
}
