# The search for medoids: by swaps on the distinct rows, or on samples where their distances do not
# fit in memory.

# The most rows whose distances fit in memory.
max_pairwise_rows <- function() {
  floor(0.5 + sqrt(0.25 + max_bytes() / 4))
}

# `start` and the result's `chosen` count the rows of `distinct`. Unless `refined`, the medoids of
# a sample stand.
solve_pam <- function(pairwise, distinct, k, start = NULL, refined = TRUE) {
  exact <- !is.null(pairwise$dist) || distinct$rows <= max_pairwise_rows()
  search <- if (exact) swap_medoids else function(...) sample_medoids(..., refined)
  distinct$barred <- sparse_rows(distinct$data)
  found <- search(distinct, k, start)
  thin <- thin_rows(distinct, found$medoids)
  if (any(thin[found$medoids])) {
    distinct$barred <- thin
    found <- search(distinct, k, NULL)
  }
  medoids <- sort(distinct$index[found$medoids])
  nearest <- nearest_listed(pairwise, medoids)
  # With gaps, a medoid can be no distance from another.
  nearest$index[medoids] <- seq_len(k)
  order <- unique(nearest$index)
  mass <- sum(pairwise$weights %||% pairwise$rows)
  list(
    chosen = found$medoids,
    medoids = medoids[order],
    labels = match(nearest$index, order),
    distances = nearest$distance,
    sampled = found$sampled,
    built = found$built / mass,
    mean_distance = sum(nearest$distance * pairwise$weights %||% 1) / mass
  )
}

# The distances from a row with gaps vary more, and the search would take that for nearness: with a
# fifth of the cells missing, it picks medoids that lack two fifths. So a row is too thin to be one
# if it has under nine tenths as many cells as the fuller rows of its own cluster.
thin_rows <- function(pairwise, medoids) {
  if (length(open_gaps(pairwise$data)) == 0) {
    return(NULL)
  }
  cells <- observed_cells(pairwise$data)
  # In a small cluster, the fuller rows are too few to have one near its middle.
  fuller <- function(counts) {
    if (length(counts) < 30) 0 else stats::quantile(counts, 0.85, names = FALSE, type = 1)
  }
  usual <- stats::ave(cells, nearest_listed(pairwise, medoids)$index, FUN = fuller)
  cells < 0.9 * usual | pairwise$barred %||% FALSE
}

swap_memory <- function(pairwise, k, candidates = pairwise$rows) {
  2 *
    k *
    (as.double(pairwise$rows) + candidates) +
    pairwise$rows * (10 + length(pairwise$data$sizes))
}

swap_medoids <- function(pairwise, k, start = NULL, candidates = NULL) {
  k_fitted <- min(k, pairwise$rows)
  check_memory(
    swap_memory(pairwise, k_fitted, if (is.null(candidates)) pairwise$rows else length(candidates)),
    "This k-medoids",
    "Use fewer rows or clusters."
  )
  request <- list(k = k_fitted, start = start, candidates = candidates, barred = pairwise$barred)
  found <- .Call(
    C_pam,
    pairwise_cells(pairwise),
    pairwise_measure(pairwise),
    pairwise$weights,
    request,
    job()
  )
  if (found$k == 0) {
    stop_unmeasurable()
  }
  if (found$k < k) {
    stop_too_few_rows(k, found$k)
  }
  found
}

# Each sample can find clusters that the farther ones had hidden. Three are usually enough.
max_pam_samples <- 8

# Each sample is drawn by weight, and also by what the best medoids so far leave
# unexplained. So a heavy row or a small, far cluster is sure to be in it.
sample_medoids <- function(pairwise, k, start, refined) {
  size <- min(max_pairwise_rows(), max(3000, 30 * k))
  if (size < 2 * k) {
    check_memory(2 * k^2, "This k-medoids", "Use fewer clusters.")
  }
  weights <- pairwise$weights %||% rep(1, pairwise$rows)
  assess <- function(medoids) {
    nearest <- nearest_listed(pairwise, medoids)
    c(nearest, list(medoids = medoids, loss = sum(nearest$distance * weights)))
  }
  best <- assess(start %||% which.max(weights))
  for (turn in 1:max_pam_samples) {
    drawn <- importance_sample(best, weights, size - length(best$medoids), turn)
    # The medoids stay candidates, with no say unless they were drawn.
    sample <- list(rows = sort(union(drawn$rows, best$medoids)))
    sample$weights <- replace(0 * sample$rows, match(drawn$rows, sample$rows), drawn$weights)
    begin <- if (turn == 1 && length(start)) match(start, sample$rows)
    trial <- assess(sample$rows[swap_medoids(pairwise_sample(pairwise, sample), k, begin)$medoids])
    gain <- 1 - trial$loss / best$loss
    if (turn == 1 || trial$loss < best$loss) {
      best <- trial
    }
    if (turn >= 3 && !isTRUE(gain > 0.01)) {
      break
    }
  }
  medoids <- if (refined) refine_medoids(pairwise, best$medoids) else best$medoids
  list(medoids = medoids, built = best$loss, sampled = size)
}

# The best medoid for all rows is near the best for a sample. So the candidates are
# each medoid's nearest rows, more and more thinly.
refine_medoids <- function(pairwise, medoids) {
  k <- length(medoids)
  each <- max(8, 384 %/% k)
  if (8 * swap_memory(pairwise, k, k * each) > max_bytes()) {
    return(medoids)
  }
  for (pass in 1:2) {
    nearest <- nearest_listed(pairwise, medoids)
    ranks <- sequence(tabulate(nearest$index, k))
    close <- order(nearest$index, nearest$distance)[
      ranks %in% round(seq_len(each)^(1 + 0.5 / pass))
    ]
    found <- swap_medoids(pairwise, k, medoids, union(medoids, close))$medoids
    if (setequal(found, medoids)) {
      break
    }
    medoids <- found
  }
  medoids
}

# Solutions for increasing `k`, each passed through `keep`. One that is worse
# than the last starts again from the last. None is refined, since choose_k() judges them on a
# sample.
pam_path <- function(pairwise, k, keep) {
  distinct <- pam_rows(pairwise)
  previous <- NULL
  map_steps(k, "Fit", function(k) {
    solve_from <- function(start) solve_pam(pairwise, distinct, k, start, refined = FALSE)
    fit <- solve_from(if (distinct$rows > small_tree) previous$chosen)
    if (fit$mean_distance > previous$mean_distance %||% Inf) {
      fit <- solve_from(previous$chosen)
    }
    previous <<- fit
    keep(fit)
  })
}
