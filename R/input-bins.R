# Cutting numbers into bins.

# C holds the cuts in a fixed array: see MAX_BINS in src/linalg/quantiles.h.
max_bins <- 1000L

check_bins <- function(bins) {
  if (bins > max_bins) {
    stop_occam("{.arg bins} must be at most {format_count(max_bins)}.")
  }
}

equal_weight_cuts <- function(values, weights, bins) {
  fitted <- weighted_part(list(data = as_table(values), weights = weights))
  .Call(C_cuts, fitted$data, fitted$weights, bins, job())
}

bin_codes <- function(values, cuts) {
  .Call(
    C_bins,
    if (is.integer(values) && !is.object(values)) values else as.double(values),
    as.double(cuts),
    job()
  )
}

# "(-Inf, 25]", with as many digits as it takes to tell the cuts apart.
bin_labels <- function(cuts, kind = "number") {
  for (digits in c(6, 10, 17)) {
    ends <- if (kind == "date" && digits == 6) {
      format(.Date(cuts))
    } else {
      sprintf("%.*g", digits, cuts)
    }
    if (!anyDuplicated(ends)) break
  }
  paste0("(", c("-Inf", ends), ", ", c(paste0(ends, rep("]", length(ends))), "Inf)"))
}

# With equal weights, these are quantile()'s own.
weighted_quantiles <- function(values, weights, shares) {
  kept <- if (!is.null(weights)) weights > 0
  if (is.null(weights) || min(weights[kept]) == max(weights)) {
    return(stats::quantile(values[kept %||% TRUE], shares, names = FALSE))
  }
  values <- values[kept]
  order <- order(values)
  passed <- cumsum(weights[kept][order])
  values[order][pmin(
    findInterval(shares * passed[length(passed)], passed, left.open = TRUE) + 1,
    length(values)
  )]
}
