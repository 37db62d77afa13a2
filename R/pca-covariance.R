covariance_pca <- function(covariance, keep, center, scaling) {
  data <- as_table(covariance, "covariance")
  covariance <- check_covariance(data)
  size <- nrow(covariance)
  deviations <- sqrt(diag(covariance))
  scale <- if (scaling == "none") rep(1, size) else deviations
  scale[deviations == 0] <- Inf
  result <- covariance_components(scaled_scatter(covariance, scale), keep)
  names <- data$names %||% data$row_names
  rownames(result$rotation) <- names
  means <- covariance_means(center, names, size)
  encoder <- c(
    numeric_columns(size, names),
    list(features = names, scaling = scaling, mean = means, center = means, scale = scale)
  )
  new_pca(
    result,
    encoder,
    is.numeric(center),
    total_variance = sum(result$sdev^2),
    rows = NA_integer_,
    covariance = covariance
  )
}

covariance_components <- function(covariance, keep, most = Inf) {
  size <- nrow(covariance)
  values <- .Call(C_eigen, covariance, job())$values
  if (values[1] <= 0 || values[size] < -1e-8 * values[1]) {
    stop_occam(
      "No data can have this {.arg covariance}: it has an eigenvalue of
       {format(values[size], digits = 3)}.",
      i = "Check its entries for a slip, or give them with more digits."
    )
  }
  # One large variance would drown the others' components. So the correlations give a few rows
  # that have this covariance, and those are decomposed as data is.
  deviations <- sqrt(diag(covariance))
  correlations <- scaled_scatter(covariance, replace(deviations, deviations == 0, Inf))
  spectrum <- .Call(C_eigen, correlations, job())
  real <- spectrum$values > 4 * size * .Machine$double.eps * spectrum$values[1]
  unit <- max(deviations)
  rows <- t(spectrum$vectors[, real, drop = FALSE] * (deviations / unit)) *
    sqrt(spectrum$values[real])
  rank <- min(sum(real), most)
  found <- solve_svd(read_columns(rows, "covariance"), NULL, rank, rank, keep, sum(rows^2))
  list(
    sdev = found$d * unit,
    rotation = name_matrix(found$rotation, NULL, component_names(ncol(found$rotation)))
  )
}

# The table as a matrix.
check_covariance <- function(data, arg = "covariance") {
  if (data$rows != length(data$sizes) || any(data$sizes > 0)) {
    stop_occam("{.arg {arg}} must be a square matrix of numbers.")
  }
  check_complete(data, arg)
  covariance <- unname(feature_matrix(NULL, data))
  check_symmetric(covariance, arg)
  if (any(diag(covariance) < 0)) {
    stop_occam(
      "{.arg {arg}} has a negative variance in row
       {which(diag(covariance) < 0)[1]}."
    )
  }
  covariance
}

# NA when they are not known.
covariance_means <- function(center, names, size) {
  if (is.logical(center)) {
    return(rep(if (check_flag(center, "center")) NA_real_ else 0, size))
  }
  if (!is.null(names) && !is.null(names(center))) {
    center <- center[names]
  }
  if (!is.numeric(center) || length(center) != size || !all(is.finite(center))) {
    stop_occam(
      "{.arg center} must be TRUE, FALSE, or a mean for each of the {size}
       columns of {.arg covariance}."
    )
  }
  as.double(center)
}
