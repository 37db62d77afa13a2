# As kmeans_problem(), for a sample of a lazy table, with the encoder of all its rows.
lazy_kmeans_problem <- function(x, weights, scaling) {
  training <- lazy_training(lazy_source(x), weights)
  moments <- relative_moments(lazy_moments(training, cross = FALSE))
  encoder <- center_roundly(lazy_encoder(training, moments, scaling))
  # Half goes by weight and half by distance from the mean, so that no far cluster is missed.
  features <- features_sql(encoder)
  spread <- sum(encoder$spread^2) * moments$freedom / moments$fitted
  stake <- sprintf(
    "w * %s * (1 + %s * %s)",
    sql_number(0.5 / moments$mass),
    sql_number(if (spread > 0) 1 / spread else 0),
    sql_sum(paste(features, "*", features))
  )
  sample <- lazy_sample(training, moments$rows, search_sample, stake)
  list(
    training = sample,
    fitted = weighted_part(sample),
    encoder = encoder,
    table = training,
    moments = moments
  )
}

# From the `result` of a search of the sample, takes Lloyd's steps on all rows while they gain
# enough. Gives a result like it, with the `size` and `mass` of each cluster.
refine_kmeans <- function(result, problem, request) {
  encoder <- problem$encoder
  most <- min(request$max_iter, 20)
  for (iteration in seq_len(most)) {
    step <- lloyd_step(problem$table$source, encoder, result$centers)
    result$converged <- sum(step$gain) <= max(request$tol, 2e-5) * sum(step$within)
    if (result$converged || iteration == most) {
      break
    }
    result$centers <- step$means
  }
  sample <- encode(encoder, problem$fitted$data)
  result$cluster <- .Call(C_kmeans_assign, sample, result$centers, FALSE, job())
  result$totss <- sum(encoder$spread^2) * encoder$freedom
  result$withinss <- step$within * problem$moments$fitted / problem$moments$mass
  result[c("size", "mass", "iter")] <- list(as_row_counts(step$size), step$mass, iteration)
  warn_unconverged(result, list(max_iter = most))
}

lazy_kmeans <- function(result, problem, request) {
  result <- refine_kmeans(result, problem, request)
  fit <- new_kmeans(result, problem, request)
  mass <- result$mass[cluster_order(result, problem, request)]
  without_sample(fit, "cluster", problem$moments, problem$table, mass = mass)
}

# Each centre's squared distance from a row, less the row's own squared length.
center_scores <- function(encoder, centers) {
  apply(centers, 1, function(center) linear_sql(encoder, -2 * center, sum(center^2)))
}

features_sql <- function(encoder) {
  columns <- feature_columns(encoder)
  level <- sprintf(
    "(CASE WHEN c%d = %d THEN 1 ELSE 0 END - %s)",
    columns,
    sequence(pmax(encoder$sizes, 1)),
    sql_number(encoder$center)
  )
  centred <- ifelse(is_indicator(encoder), level, centred_sql(columns, encoder$center))
  sprintf("(%s * %s)", centred, sql_number(1 / encoder$scale))
}

# By cluster: its `size`, `mass`, `means`, the squares `within` about its centre, and the
# `gain` from moving that centre to the means.
lloyd_step <- function(source, encoder, centers) {
  k <- nrow(centers)
  features <- features_sql(encoder)
  source <- with_scores(source, center_scores(encoder, centers))
  source <- select_from(source, c("*", paste(least_sql(seq_len(k)), "AS nearest")))
  squares <- sql_sum(c("least_score", paste(features, "*", features)))
  found <- run_aggregates(
    source,
    c("COUNT(*)", "SUM(w)", sprintf("SUM(w * %s)", c(squares, features))),
    "nearest"
  )
  sums <- matrix(0, k, ncol(found$values))
  sums[as.integer(found$keys[[1]]), ] <- found$values
  mass <- sums[, 2]
  means <- centers
  means[mass > 0, ] <- sums[mass > 0, -(1:3)] / mass[mass > 0]
  list(
    size = sums[, 1],
    mass = mass,
    means = means,
    within = pmax(sums[, 3], 0),
    gain = mass * rowSums((means - centers)^2)
  )
}
