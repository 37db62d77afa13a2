# Components of a table with gaps. A low-rank model is fitted to the observed cells, as
# src/reduce/factors.h describes. It gives each gap an expected value and a variance, and with those
# the covariance that the complete table is expected to have.
#
# The model has the `center` and `scale` of its features, their `loadings` on its factors, the
# variance or `doubts` of each loading, each feature's `noise`, and which are never `negative`.

# The most factors that the model starts with. It drops those that the data does not support.
usual_factors <- 30

# C holds a row's system in a fixed array: see MAX_SOLVED in src/simd/kernels.h.
max_factors <- 100

# With a `rank`, a large table gets only as many more factors as this many operations pay for.
spare_factor_work <- 3e8

# A feature's noise is drawn towards that of all the features, as if by this many rows.
noise_prior_rows <- 20

# A smaller noise than this would upset the rows' systems.
least_noise <- 1e-8

# The search starts on a sample of this many cells, or of 2,500 rows.
gap_sample_cells <- 5e5

gap_features <- function(data) {
  match(columns_with_gaps(data), feature_columns(data))
}

learn_gap_model <- function(data, weights, rank = Inf) {
  encoder <- learn_encoder(data, weights, "all")
  width <- length(encoder$scale)
  affordable <- sqrt(spare_factor_work / data$rows / width)
  most <- if (is.finite(rank)) max(rank, min(usual_factors, affordable)) else usual_factors
  most <- as.integer(max(
    1,
    min(most, max_factors, sum(is.finite(encoder$scale)) - 1, data$rows - 1)
  ))
  check_memory(
    12 * width * (most^2 + 500) + as.double(data$rows) * length(data$sizes),
    "Completing this table",
    "Use fewer columns or levels."
  )
  rows <- spread_rows(data$rows, max(2500, gap_sample_cells %/% width))
  sample <- if (length(rows) < data$rows) table_rows(data, rows) else data
  model <- refine_gap_model(first_gap_model(encoder, sample, most), sample, weights[rows], 0.002)
  if (sample$rows < data$rows) {
    model <- refine_gap_model(model, data, weights, 0.05)
  }
  c(model, list(negative = encoder$low < 0))
}

# The components of the table with each gap at its mean.
first_gap_model <- function(encoder, data, rank) {
  features <- .Call(C_features, encode(encoder, data), job())
  features[is.na(features)] <- 0
  width <- ncol(features)
  found <- solve_svd(
    read_columns(features, "x"),
    NULL,
    rank,
    min(dim(features)),
    rank_rule(rank),
    1
  )
  variances <- found$d[seq_len(ncol(found$rotation))]^2 / data$rows
  rest <- sum(features^2) / data$rows - sum(variances)
  noise <- max(rest / max(width - length(variances), 1) / 2, 1e-3)
  loadings <- found$rotation * rep(sqrt(pmax(variances - noise, 1e-6)), each = width)
  if (ncol(loadings) == 0) {
    loadings <- matrix(1e-3, width)
  }
  c(
    encoder[c("center", "scale")],
    list(
      loadings = loadings,
      doubts = 0 * loadings,
      noise = rep(noise, width),
      priors = colMeans(loadings^2)
    )
  )
}

# Steps until the features' noise changes by less than a share `tolerance`.
refine_gap_model <- function(model, data, weights, tolerance) {
  gapped <- gap_features(data)
  for (iteration in 1:100) {
    before <- model$noise
    step <- .Call(C_improve_factors, encode(model, data), weights, gapped, model, job())
    model <- updated_gap_model(model, step)
    if (mean(log(model$noise / before)^2) < tolerance^2) {
      break
    }
  }
  model
}

# Each step ends by turning the factors so that they are uncorrelated, and their loadings too, which
# saves most of the steps (Luttinen and Ilin 2010). A factor's prior is the mean square of its
# loadings.
updated_gap_model <- function(model, step) {
  own <- seq_along(model$priors)
  varying <- is.finite(model$scale)
  pooled <- sum(step$residuals[varying]) / max(sum(step$masses[varying]), 1e-300)
  noise <- (step$residuals + noise_prior_rows * pooled) / (step$masses + noise_prior_rows)
  model$noise <- pmax(noise, least_noise)
  doubts <- function(priors) varying / outer(step$masses / model$noise, 1 / priors, "+")

  moments <- step$moments / max(step$moments[length(step$moments)], 1e-300)
  means <- moments[own, length(own) + 1]
  loadings <- step$coefficients[, own, drop = FALSE]
  shifts <- step$coefficients[, length(own) + 1] + drop(loadings %*% means)
  model$center[varying] <- (model$center + model$scale * shifts)[varying]
  root <- t(chol(moments[own, own] - tcrossprod(means) + diag(1e-12, length(own))))
  squares <- crossprod(loadings) + diag(colSums(doubts(model$priors)), length(own))
  turn <- .Call(C_eigen, crossprod(root, squares %*% root), job())
  loadings <- loadings %*% (root %*% turn$vectors)
  # A factor whose loadings are nearly all doubt is dropped.
  kept <- colSums(loadings^2) > faint_factor * turn$values | own == 1
  model$loadings <- loadings[, kept, drop = FALSE]
  model$priors <- pmax(turn$values[kept] / max(sum(varying), 1), 1e-300)
  replace(model, "doubts", list(doubts(model$priors)))
}

faint_factor <- 0.01
