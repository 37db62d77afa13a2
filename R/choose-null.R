# Tables with no clusters, against which to judge those that a table has.

# Enough draws to estimate how noise varies, and how often noise may pass for clusters.
null_draws <- 10
false_cluster_rate <- 0.02

# Whether k-means leaves less of these rows unexplained than it would of two kinds of noise with the
# same correlations. Flat noise is the easiest to cut, and skewed or discrete noise has tails and
# lumps to cut along.
beats_noise <- function(pairwise, k) {
  rows <- null_rows(pairwise, min(max(1000, 40 * k), 4000))
  if (k >= distinct_rows(rows$data)) {
    return(rows$data$rows >= 3 * k)
  }
  request <- c(kmeans_request(starts = 2, tol = 1e-4), k = k)
  left <- function(data, scaling) {
    request$seed <- draw_seed()
    encoder <- learn_encoder(data, rows$weights, scaling)
    fit <- .Call(C_kmeans, encode(encoder, data), rows$weights, request, job())
    if (fit$k < k) 0 else sum(fit$withinss) / fit$totss
  }
  own <- log(left(rows$data, rows$scaling))
  beats <- function(draw, scaling) {
    noise <- numeric()
    for (turn in seq_len(null_draws)) {
      noise[turn] <- log(max(left(draw(), scaling), 1e-12))
      lead <- (mean(noise) - own) / (stats::sd(noise) * sqrt(1 + 1 / turn))
      # A clear lead, or none at all, needs no more draws.
      if (
        turn >= 3 && !isTRUE(lead > 0 && lead < stats::qt(1 - false_cluster_rate / 10, turn - 1))
      ) {
        break
      }
    }
    isTRUE(lead > stats::qt(1 - false_cluster_rate, turn - 1))
  }
  encoder <- learn_encoder(rows$data, rows$weights, rows$scaling)
  beats(flat_noise(encoder, rows$data), "none") && beats(peaked_noise(rows$data), rows$scaling)
}

# A sample's `data`, `scaling` and `weights`, in a Euclidean space of few columns.
null_rows <- function(pairwise, size) {
  sample <- weighted_sample(pairwise, size)
  geometric <- !is.null(sample$data) && match(sample$space$metric$form, metrics) <= 4
  mixed <- !is.null(sample$space$gower) &&
    length(columns_with_gaps(sample$data)) == 0 &&
    !any(too_many_levels(sample$data$sizes, sample$rows))
  data <- sample$data
  scaling <- if (geometric) sample$space$encoder$scaling else "numbers"
  if (!geometric && !mixed) {
    data <- read_columns(classical_map(sample, min(10, sample$rows - 1))$points, "x")
    scaling <- "none"
  } else if (length(data$sizes) > 100 && distinct_rows(data) > 1) {
    data <- read_columns(table_pca(list(data = data), rank_rule(20), TRUE, scaling)$x, "x")
    scaling <- "none"
  }
  list(data = data, scaling = scaling, weights = sample$weights)
}

# A function that draws as many rows, evenly over a box along the principal components. Its sides
# give the same variances, or with `ranges` span the rows. It has the same gaps as they do.
flat_noise <- function(encoder, data, ranges = FALSE) {
  gaps <- if (length(open_gaps(data))) is.na(feature_matrix(encoder, data))
  x <- feature_matrix(encoder, drawn_table(data))
  rows <- nrow(x)
  centred <- t(t(x) - colMeans(x))
  axes <- svd(centred, nu = 0)$v
  sides <- apply(
    centred %*% axes,
    2,
    if (ranges) function(values) diff(range(values)) else stats::sd
  )
  function() {
    box <- matrix(stats::runif(rows * length(sides)), rows)
    box <- (if (ranges) box else whitened(box)) * rep(sides, each = rows)
    if (is.null(gaps)) {
      return(read_columns(box, "x"))
    }
    with_gaps_taken(read_columns(replace(tcrossprod(box, axes), gaps, NA), "x"))
  }
}

# The table with a draw in each gap. Expected values alone would make its columns too alike.
drawn_table <- function(data) {
  gapped <- open_gaps(data)
  if (length(gapped) == 0) {
    return(data)
  }
  model <- learn_gap_model(data, NULL)
  features <- gap_features(data)
  counts <- gap_counts(data)[gapped]
  variances <- diag(gap_covariance(model, list(data = data), features, TRUE)) / counts
  spreads <- sqrt(variances) * replace(model$scale, model$scale == Inf, 0)[features]
  drawn <- complete_table(model, data)
  for (i in seq_along(gapped)) {
    rows <- which(is.na(table_column(data, gapped[i])))
    drawn$values[[gapped[i]]][rows] <- stats::rnorm(
      counts[i],
      drawn$values[[gapped[i]]][rows],
      spreads[i]
    )
  }
  drawn
}

# With no correlation and a variance of 1 exactly, since the rows' own are known. Chance differences
# in those would hide a real one in the clusters.
whitened <- function(x) {
  x <- t(t(x) - colMeans(x))
  spectrum <- .Call(C_eigen, crossprod(x) / nrow(x), job())
  real <- spectrum$values > 1e-9
  vectors <- spectrum$vectors[, real, drop = FALSE]
  x %*% (vectors %*% (t(vectors) / sqrt(spectrum$values[real])))
}

# A function that draws a table like `data`, in which each column has one peak. A Gaussian copula
# keeps their correlations.
peaked_noise <- function(data) {
  columns <- lapply(column_list(data), as.vector)
  rows <- data$rows
  scores <- vapply(
    column_list(drawn_table(data)),
    function(values) stats::qnorm((rank(values) - 0.5) / rows),
    numeric(rows)
  )
  spectrum <- eigen(crossprod(t(t(scores) - colMeans(scores))) + diag(1e-9, ncol(scores)), TRUE)
  root <- t(spectrum$vectors) * sqrt(pmax(spectrum$values, 0))
  root <- t(t(root) / sqrt(colSums(root^2)))
  quantiles <- Map(one_peak, columns, data$sizes > 0)
  function() {
    places <- whitened(matrix(stats::rnorm(length(scores)), rows)) %*% root
    data$values <- lapply(seq_along(columns), function(j) {
      place <- pmax(ceiling(length(quantiles[[j]]) * stats::pnorm(places[, j])), 1)
      replace(quantiles[[j]][place], is.na(columns[[j]]), NA)
    })
    data
  }
}

# The values in order, with their valleys filled in. Codes and counts stay as they are. Short tails
# give a flat spread. With a long tail, the gaps between values only widen away from the densest
# place (Grenander).
one_peak <- function(values, coded) {
  values <- sort(as.vector(values))
  gaps <- diff(as.double(values))
  counts <- all(gaps == round(gaps)) && stats::median(gaps[gaps > 0]) %in% 1 && sum(gaps > 0) < 20
  if (coded || counts || max(gaps, 0) == 0) {
    return(values)
  }
  standard <- (values - mean(values)) / max(abs(values - mean(values)))
  if (mean(standard^4) <= 5 * mean(standard^2)^2) {
    spread <- sqrt(12 * mean(standard^2)) * max(abs(values - mean(values)))
    return(mean(values) + spread * (stats::ppoints(length(values), 0.5) - 0.5))
  }
  reach <- ceiling(length(gaps) / 4)
  peak <- which.min(diff(values, reach)) + reach %/% 2
  rising <- function(gaps) if (length(gaps)) stats::isoreg(gaps)$yf
  left <- seq_len(min(peak, length(gaps)))
  values[1] + cumsum(c(0, rev(rising(rev(gaps[left]))), rising(gaps[-left])))
}

# Tibshirani, Walther and Hastie (2001): how far log(`within`) is below that of flat noise, and the
# standard error of that. `cluster(data, sizes)` gives a reference's sums of squares.
gap_statistic <- function(pairwise, sizes, within, references, cluster, most_rows) {
  if (!identical(pairwise$space$metric$form, "euclidean")) {
    stop_occam('The gap statistic needs the data, and {.code metric = "euclidean"}.')
  }
  sample <- weighted_sample(pairwise, most_rows)
  if (max(sizes) >= sample$rows) {
    stop_occam("The gap statistic needs more rows than clusters.")
  }
  draw <- flat_noise(pairwise$space$encoder, sample$data, ranges = TRUE)
  logs <- map_steps(seq_len(references), "Reference", function(turn) log(cluster(draw(), sizes)))
  logs <- do.call(cbind, logs) - log(sample$rows)
  new_frame(
    gap = rowMeans(logs) - log(within / sum(pairwise$weights %||% pairwise$rows)),
    gap_se = apply(logs, 1, stats::sd) * sqrt(1 + 1 / references)
  )
}

# The first size that the next does not beat by a standard error. Many clusters give an early dip,
# so it must have made three quarters of the whole rise, to within that error.
gap_choice <- function(gap, se) {
  levels_off <- gap >= c((gap - se)[-1], -Inf)
  which.max(levels_off & gap + se >= max(gap) - (max(gap) - gap[1]) / 4)
}

# Flat noise in many rows and columns has no deep optimum to search for, so there Lloyd's steps
# alone will do.
noise_within <- function(data, sizes) {
  few <- data$rows <= 300 * 2^(6 - min(length(data$sizes), 6)) || isTRUE(data$takes_gaps)
  request <- replace(kmeans_request(tol = 1e-3), "starts", if (few) 3L else 0L)
  starts <- feature_matrix(NULL, table_rows(data, seq_len(max(sizes))))
  vapply(sizes, FUN.VALUE = 0, function(k) {
    request[c("k", "centers")] <- list(k, if (!few) starts[seq_len(k), , drop = FALSE])
    sum(.Call(C_kmeans, data, NULL, request, job())$withinss)
  })
}
