# As kmeans_problem(), for a sample of a lazy table, with the encoder of all its rows.
lazy_kmeans_problem <- function(x, weights, scaling) {
  training <- lazy_training(x, weights)
  moments <- relative_moments(lazy_moments(training, cross = FALSE))
  encoder <- center_roundly(lazy_encoder(training, moments, scaling))
  sample <- lazy_sample(training, moments$rows, search_sample)
  list(
    training = sample,
    fitted = weighted_part(sample),
    encoder = encoder,
    table = training,
    moments = moments
  )
}

# From a `fit` to the sample, takes Lloyd's steps on all rows while they gain enough.
refine_kmeans <- function(fit, problem, request) {
  training <- problem$table
  moments <- problem$moments
  encoder <- problem$encoder
  centers <- state_of(fit)$centers
  for (iteration in seq_len(min(request$max_iter, 20))) {
    step <- lloyd_step(training$source, encoder, centers)
    settled <- sum(step$gain) <= max(request$tol, 2e-5) * sum(step$within)
    if (settled || iteration == min(request$max_iter, 20)) {
      break
    }
    centers[] <- step$means
  }
  unit <- moments$mass / moments$fitted
  fit$occam$centers <- centers
  fit$centers <- if (encoder$scaling == "none") decode(encoder, centers) else centers
  fit$cluster <- as.integer(predict(fit, table_frame(problem$training$data)))
  fit$totss <- sum(encoder$spread^2) * encoder$freedom
  fit$withinss <- step$within / unit
  fit$tot.withinss <- sum(fit$withinss)
  fit$betweenss <- max(fit$totss - fit$tot.withinss, 0)
  fit[c("size", "iter", "ifault")] <- list(
    as_row_counts(step$size),
    iteration,
    if (settled) 0L else 2L
  )
  warn_unconverged(list(converged = settled), list(max_iter = iteration))
  without_rows(fit, "cluster", moments, training, mass = step$mass)
}

# Each centre's squared distance from a row, less the row's own squared length.
center_scores <- function(encoder, centers) {
  apply(centers, 1, function(center) linear_sql(encoder, -2 * center, sum(center^2)))
}

# By cluster: its `size`, `mass`, `means`, the squares `within` about its centre, and the
# `gain` from moving that centre to the means.
lloyd_step <- function(source, encoder, centers) {
  k <- nrow(centers)
  columns <- feature_columns(encoder)
  values <- ifelse(
    encoder$sizes[columns] > 0,
    sprintf("CASE WHEN c%d = %d THEN 1 ELSE 0 END", columns, sequence(pmax(encoder$sizes, 1))),
    paste0("c", columns)
  )
  features <- sprintf(
    "((%s - %s) * %s)",
    values,
    sql_number(encoder$center),
    sql_number(1 / encoder$scale)
  )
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
