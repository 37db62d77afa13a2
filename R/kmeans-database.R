# k-means in a database: the search runs on a sample, and Lloyd's steps on all the rows.

# A step is a pass over the table, so there are few, and they stop at a small gain.
max_database_steps <- 20
least_database_gain <- 2e-5

# Also gives the `size` and `mass` of each cluster.
#' @export
refine_centers.database_source <- function(source, result, problem, request) {
  encoder <- source$encoder
  result$max_iter <- min(request$max_iter, max_database_steps)
  for (iteration in seq_len(result$max_iter)) {
    step <- lloyd_step(source$query, encoder, result$centers)
    result$converged <- sum(step$gain) <= max(request$tol, least_database_gain) * sum(step$within)
    if (result$converged || iteration == result$max_iter) {
      break
    }
    result$centers <- step$means
  }
  result$cluster <- .Call(
    C_kmeans_assign,
    encode(encoder, problem$fitted$data),
    result$centers,
    FALSE,
    job()
  )
  result$totss <- sum(encoder$spread^2) * encoder$freedom
  result$withinss <- step$within * source$observed / source$moments$mass
  replace(result, c("size", "mass", "iter"), list(as_row_counts(step$size), step$mass, iteration))
}

# Each centre's score is its squared distance from a row, less the row's own squared length. If it
# `takes_gaps`, the centre's part in a column that is NULL is taken out again.
with_center_scores <- function(query, encoder, centers, takes_gaps = FALSE) {
  scores <- sql_linear(query, encoder, -2 * t(centers), rowSums(centers^2))
  parts <- -rowsum(t(centers^2), feature_columns(encoder))
  for (i in seq_along(if (takes_gaps) scores)) {
    scores[i] <- sql_sum(c(
      scores[i],
      translate(query, ~ case_when(is.null(query$columns) ~ parts[, i], TRUE ~ 0))
    ))
  }
  with_scores(query, scores)
}

# By cluster: its `size`, `mass`, `means`, the squares `within` about its centre, and the `gain`
# from moving that centre to the means.
lloyd_step <- function(query, encoder, centers) {
  query <- with_center_scores(query, encoder, centers)
  query <- with_columns(query, sql_best(query))
  features <- sql_features(query, encoder)
  terms <- c(sql_sum(c(query$least, translate(query, ~ features * features))), features)
  totals <- list(~ n(), ~ sum(query$weight), ~ sum(query$weight * terms))
  found <- run_aggregates(query, unlist(lapply(totals, translate, query = query)), query$added)
  sums <- matrix(0, nrow(centers), ncol(found$values))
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

#' @export
predict_kmeans.tbl_lazy <- function(newdata, object, type, observed) {
  check_type_for(newdata, type, "cluster")
  state <- state_of(object)
  query <- clustered_query(newdata, state, observed, seq_len(nrow(state$centers)))
  as_lazy_table(query, c(query$sql, cluster = query$added))
}

clustered_query <- function(newdata, state, observed, labels) {
  query <- encoded_query(newdata, state$encoder, observed)
  query <- with_center_scores(query, state$encoder, state$centers, observed)
  scored_query(query, sql_best(query, labels), observed)
}
