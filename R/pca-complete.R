# Filling the gaps of a table from the model of pca-gaps.R, and allowing for the doubt in them.

# If the components are of a complete table, the model is the one that they imply: probabilistic PCA
# (Tipping and Bishop 1999), whose noise is the mean variance of those that are left.
gap_model_of <- function(components) {
  if (!is.null(components$gap_model)) {
    return(components$gap_model)
  }
  width <- nrow(components$loadings)
  own <- seq_len(max(1, min(ncol(components$loadings), width - 1, max_factors)))
  variances <- components$variances[own]
  rest <- (components$total - sum(variances)) / max(width - length(own), 1)
  noise <- max(rest, 1e-12 * variances[1])
  lengths <- sqrt(pmax(variances - noise, 0))
  loadings <- components$loadings[, own, drop = FALSE] * rep(lengths, each = width)
  encoder <- components$encoder
  list(
    center = encoder$center,
    scale = encoder$scale,
    loadings = loadings,
    doubts = 0 * loadings,
    noise = rep(noise, width),
    negative = (encoder$low %||% rep(-1, width)) < 0
  )
}

# The table with its indicators as plain numbers, which can be filled with fractions.
indicator_table <- function(data) {
  if (any(data$sizes > 0)) read_columns(feature_matrix(NULL, data), "data") else data
}

# The table with each gap at its expected value. If a factor has gaps, all become their indicators.
complete_table <- function(model, data) {
  columns <- columns_with_gaps(data)
  if (any(data$sizes[columns] > 0)) {
    return(complete_table(model, indicator_table(data)))
  }
  if (length(columns) == 0) {
    return(data)
  }
  gapped <- match(columns, feature_columns(data))
  filled <- .Call(C_complete_gaps, encode(model, data), gapped, model, job())
  for (i in which(!model$negative[gapped])) {
    below <- which(filled[[i]] < 0)
    filled[[i]][below[is.na(table_column(data, columns[i])[below])]] <- 0
  }
  values <- vector("list", length(data$sizes))
  values[columns] <- filled
  values[-columns] <- lapply(seq_along(values)[-columns], table_column, data = data)
  replace(data, c("values", "takes_gaps"), list(values, FALSE))
}

# The reconstructed `rows` of a table, with its gaps at their expected values. A few components
# would give only a part of those.
with_expected_gaps <- function(rows, components, data) {
  columns <- open_gaps(data)
  if (length(columns) == 0) {
    return(rows)
  }
  filled <- complete_table(gap_model_of(components), data)
  expanded <- !identical(filled$sizes, data$sizes)
  features <- split(seq_len(ncol(rows)), feature_columns(data))
  scored <- !is.na(rows[, 1])
  for (j in columns) {
    gaps <- which(is.na(table_column(data, j)) & scored)
    for (feature in features[[j]]) {
      rows[gaps, feature] <- table_column(filled, if (expanded) feature else j)[gaps]
    }
  }
  rows
}

# For drawing alone: a number's gap gets its expected value, and a factor's its most common level.
fill_gaps <- function(data) {
  data <- fill_factors(data)
  if (length(columns_with_gaps(data))) {
    complete_table(learn_gap_model(data, NULL, 2), data)
  } else {
    data
  }
}

fill_factors <- function(data) {
  gapped <- columns_with_gaps(data)
  for (j in gapped[data$sizes[gapped] > 0]) {
    values <- table_column(data, j)
    data$values[[j]] <- replace(values, is.na(values), which.max(tabulate(values, data$sizes[j])))
  }
  replace(data, "takes_gaps", length(gapped) > 0)
}

# Past this many features, the gaps' own variance is added to their columns' scales alone.
widest_expected_covariance <- 500

# A measured source with its gaps filled, its `gap_model`, and the encoder and perhaps the
# `covariance` that the complete table is expected to have.
completed_source <- function(source, rank, center) {
  given <- source$fitted
  model <- source$gap_model <- learn_gap_model(given$data, given$weights, rank)
  source$data <- complete_table(model, source$data)
  fitted <- source$fitted <- weighted_part(source[c("data", "weights")])
  moments <- .Call(C_moments, fitted$data, fitted$weights, job())
  gapped <- gap_features(given$data)
  narrow <- length(model$noise) <= min(widest_expected_covariance, fitted$data$rows - 1)
  doubt <- gap_covariance(model, given, gapped, narrow) / moments$freedom
  units <- replace(model$scale, model$scale == Inf, 0)[gapped]
  spread <- units * sqrt(if (narrow) diag(doubt) else doubt)
  moments$sd[gapped] <- Mod(complex(real = moments$sd[gapped], imaginary = spread))
  encoder <- source$encoder <- encoder_of(moments, fitted$data, source$encoder$scaling, center)
  if (narrow) {
    covariance <- .Call(C_cross, encode(encoder, fitted$data), NULL, fitted$weights, job()) /
      moments$freedom
    covariance[gapped, gapped] <- covariance[gapped, gapped] +
      doubt * tcrossprod(units / encoder$scale[gapped])
    source$covariance <- covariance
  }
  source
}

# The operations to spend on the covariance of the gaps. It is a small and smooth part of the whole,
# so a sample gives it well.
gap_covariance_work <- 5e6

# The sum over rows of their gaps' covariance, in the model's units: if not `whole`, its diagonal.
gap_covariance <- function(model, training, gapped, whole) {
  data <- training$data
  counts <- gap_counts(data)[feature_columns(data)[gapped]]
  masses <- if (is.null(training$weights)) {
    counts
  } else {
    vapply(
      feature_columns(data)[gapped],
      function(j) sum(training$weights[is.na(table_column(data, j))]),
      0
    )
  }
  if (!whole) {
    return(masses * model$noise[gapped])
  }
  each <- (1 + sum(counts) / data$rows)^2 * ncol(model$loadings)
  rows <- spread_rows(data$rows, min(20000, max(300, gap_covariance_work %/% each)))
  found <- .Call(
    C_gap_scatter,
    encode(model, table_rows(data, rows)),
    training$weights[rows],
    gapped,
    model,
    job()
  )
  drawn <- found$masses > 0
  scatter <- found$scatter * tcrossprod(ifelse(drawn, sqrt(masses / found$masses), 0))
  scatter + diag(masses * model$noise[gapped] * !drawn, length(gapped))
}
