mds_methods <- c("stress", "classical", "sammon", "nonmetric")

#' Multidimensional scaling
#'
#' Places the rows on a map, so that distances on the map match the distances
#' between them.
#'
#' With `delta` for a given distance and `d` for one on the map:
#'
#' | `method` | Minimises |
#' |---|---|
#' | `"stress"` | `sum((d - delta)^2)` |
#' | `"classical"` | the error in inner products, as [stats::cmdscale()] and PCA do |
#' | `"sammon"` | `sum((d - delta)^2 / delta)` over pairs that are not 0 apart |
#' | `"nonmetric"` | stress-1 against the best rising function of `delta`; ties may take any order |
#'
#' The other three start from the classical map, and draw no random numbers. A map is
#' centred and turned to its principal axes, with the largest coordinate on each
#' positive. An axis that the data does not need is all zero.
#'
#' Classical scaling stores no distances. Stress and Sammon's store them once, and
#' non-metric scaling needs seven times that. Equal rows are accepted.
#'
#' @inheritParams fit_hclust
#' @param rank A whole number of dimensions, below the number of rows.
#' @param method A string: one of the methods below.
#' @param max_iter A whole number: the most iterations. A fit that reaches it warns.
#' @return A list of class `occam_mds`, with methods to [predict][predict.occam_mds],
#'   [plot][plot.occam_mds] and [tidy][tidy.occam_mds]:
#' * `points`: a matrix of coordinates.
#' * `stress`: Kruskal's stress-1, `sqrt(sum((d - delta)^2) / sum(d^2))`, or for
#'   `"sammon"` Sammon's stress. Past 20,000 rows a classical map's is from a sample.
#' * `eig`, for `"classical"`: the eigenvalues. Negative ones, which printing
#'   reports, mean that no map can be exact. Past about 600 rows of distances, only
#'   the leading ones are given, then the least if it is negative.
#' @concept multidimensional scaling
#' @concept principal coordinates
#' @examples
#' map <- fit_mds(eurodist)
#' map
#' plot(map)
#' fit_mds(iris, method = "classical", metric = "gower")
#' @export
fit_mds <- function(
  x,
  rank = 2,
  method = c("stress", "classical", "sammon", "nonmetric"),
  metric = "euclidean",
  scale = TRUE,
  p = 2,
  max_iter = 2000,
  ...
) {
  check_dots(...)
  method <- check_choice(method, mds_methods, "method")
  rank <- check_count(rank, "rank")
  max_iter <- check_count(max_iter, "max_iter")
  pairwise <- as_pairwise(x, metric, p, scale, NULL, !missing(metric))
  if (rank >= pairwise$rows) {
    stop_occam(
      "{.arg rank} is {rank}, but {pairwise$rows} row{?s} span{?s/} at most {pairwise$rows - 1}
       dimension{?s}."
    )
  }
  triangles <- switch(method, classical = 0, nonmetric = 7, is.null(pairwise$dist))
  check_memory(
    pairwise$rows * (triangles * pairwise$rows / 2 + 30 * rank),
    paste("This map of", format_count(pairwise$rows), "rows"),
    'Use `method = "classical"`, or map a sample and place the other rows with predict().'
  )
  start <- classical_map(pairwise, rank)
  map <- if (method == "classical") {
    measure_map(pairwise, start$points)
  } else {
    improve_map(pairwise, start$points, method, max_iter)
  }
  dimnames(map$points) <- list(pairwise$row_names, component_names(rank, "MDS"))
  fields <- list(points = map$points, stress = map$stress)
  if (method == "classical") {
    fields$eig <- start$values
  }
  fit <- new_fit(
    fields,
    "occam_mds",
    method = method,
    space = pairwise$space,
    data = pairwise$data,
    eigenvalues = start$values,
    total = start$total,
    projection = if (method == "classical") start$projection,
    pairs = shepard_pairs(pairwise, map$points, method),
    gaps = pairwise$gaps
  )
  with_empty_rows(fit, pairwise$empty, "points")
}

# A new row's place is `projection$map` times its features, or times its squared
# distances less `projection$center`.
classical_map <- function(pairwise, rank) {
  euclidean <- identical(pairwise$space$metric$form, "euclidean") &&
    any(pairwise$space$encoder$ranges > 0) &&
    length(open_gaps(pairwise$data)) == 0
  start <- if (euclidean) {
    classical_by_pca(pairwise, rank)
  } else {
    classical_by_distances(pairwise, rank)
  }
  signs <- diag(axis_signs(start$points), ncol(start$points)) %*% diag(1, ncol(start$points), rank)
  start$points <- start$points %*% signs
  start$projection$map <- start$projection$map %*% signs
  start
}

classical_by_pca <- function(pairwise, rank) {
  pca <- table_pca(pairwise["data"], rank_rule(rank), TRUE, pairwise$space$encoder$scaling)
  state <- state_of(pca)
  list(
    points = pca$x,
    values = pca$sdev^2 * (pairwise$rows - 1),
    total = state$total_variance * (pairwise$rows - 1),
    projection = list(map = pca$rotation, encoder = state$encoder)
  )
}

classical_by_distances <- function(pairwise, rank) {
  found <- .Call(
    C_classical,
    pairwise_cells(pairwise),
    pairwise_measure(pairwise),
    rank,
    job()
  ) %||%
    stop_unmeasurable()
  values <- found$values
  noise <- 1e-11 * max(abs(values))
  if (length(values) < pairwise$rows && values[rank + 1] > -noise) {
    values <- values[-(rank + 1)]
  }
  lengths <- sqrt(ifelse(values[seq_len(rank)] > noise, values[seq_len(rank)], 0))
  list(
    points = t(t(found$vectors) * lengths),
    values = values,
    total = sum(found$mean_squares) / 2,
    projection = list(
      map = t(t(found$vectors) * ifelse(lengths > 0, -0.5 / lengths, 0)),
      center = found$mean_squares
    )
  )
}

run_stress <- function(pairwise, points, method, max_iter = 0L) {
  .Call(
    C_stress,
    pairwise_cells(pairwise),
    pairwise_measure(pairwise),
    method,
    points,
    max_iter,
    job()
  )
}

measure_map <- function(pairwise, points) {
  rows <- spread_rows(pairwise$rows, if (is.null(pairwise$dist)) 20000 else Inf)
  if (length(rows) < pairwise$rows) {
    pairwise <- pairwise_rows(pairwise, rows)
  }
  list(
    points = points,
    stress = run_stress(pairwise, points[rows, , drop = FALSE], "classical")$stress
  )
}

improve_map <- function(pairwise, start, method, max_iter) {
  map <- run_stress(pairwise, start, method, max_iter)
  if (!map$converged) {
    warn_occam(
      "The map did not converge in {max_iter} iteration{?s}.",
      i = "Raise {.arg max_iter}."
    )
  }
  points <- t(t(map$points) - colMeans(map$points))
  points <- points %*% .Call(C_eigen, crossprod(points), job())$vectors
  map$points <- t(t(points) * axis_signs(points))
  map
}

# All pairs of up to 100 rows, by increasing distance: `given`, on the `map`, and the
# `target` that the map aimed for.
shepard_pairs <- function(pairwise, points, method) {
  rows <- spread_rows(pairwise$rows, 100)
  sample <- pairwise_rows(pairwise, rows)
  given <- as.vector(
    sample$dist %||% .Call(C_distances, pairwise_cells(sample), pairwise_measure(sample), job())
  )
  map <- as.vector(stats::dist(points[rows, , drop = FALSE]))
  order <- order(given, map)
  target <- if (method == "nonmetric") stats::isoreg(map[order])$yf else given[order]
  new_frame(given = given[order], map = map[order], target = target)
}

#' Place rows on a map
#'
#' The map stays as it is. On a classical map a new row is projected. On the others
#' it goes where its own stress is least, starting from its nearest row, so a copy of
#' a training row lands on it.
#'
#' @param object A result of [fit_mds()].
#' @inheritParams predict.occam_pam
#' @return A matrix of coordinates, with a row for each row of `newdata`.
#' @examples
#' map <- fit_mds(USArrests[-1, ])
#' predict(map, USArrests[1, ])
#' @export
predict.occam_mds <- function(object, newdata = NULL, missing = c("na", "observed"), ...) {
  check_dots(...)
  state <- state_of(object)
  if (is.null(newdata)) {
    return(object$points)
  }
  object <- without_empty_rows(object)
  points <- object$points
  if (!is.null(state$projection$encoder)) {
    components <- list(
      encoder = state$projection$encoder,
      loadings = name_matrix(state$projection$map, NULL, colnames(points)),
      variances = c(state$eigenvalues, numeric(ncol(points))) / (nrow(points) - 1),
      total = state$total / (nrow(points) - 1)
    )
    return(project(components, newdata, missing))
  }
  if (!is.null(state$space)) {
    check_has_rows(object)
  }
  if (is.null(state$data)) {
    distances <- as_new_distances(newdata, nrow(points), rownames(points))
    return(name_matrix(place_on_map(object, t(distances)), rownames(distances), colnames(points)))
  }
  data <- match_space(state$space, newdata, missing)
  placed <- on_measurable_rows(state$space, data, function(rows) {
    parts <- lapply(row_blocks(rows$rows, 2^22 / nrow(points)), function(i) {
      place_on_map(object, distances_to_centers(state$space, state$data, table_rows(rows, i)))
    })
    do.call(rbind, c(list(points[0, , drop = FALSE]), parts))
  })
  dimnames(placed) <- list(data$row_names, colnames(points))
  placed
}

# `distances` has a column for each new row.
place_on_map <- function(fit, distances) {
  state <- state_of(fit)
  known <- !is.na(colSums(distances))
  distances <- distances[, known, drop = FALSE]
  placed <- matrix(NA_real_, length(known), ncol(fit$points))
  if (state$method == "nonmetric") {
    distances[] <- as_targets(distances, state$pairs)
  }
  placed[known, ] <- if (state$method == "classical") {
    crossprod(distances^2 - state$projection$center, state$projection$map)
  } else {
    .Call(C_place_rows, distances, fit$points, state$method == "sammon", job())
  }
  placed
}

# The fitted rising function, through zero, and in proportion beyond its end.
as_targets <- function(distances, pairs) {
  pairs <- pairs[pairs$given > 0, ]
  if (nrow(pairs) == 0) {
    return(distances)
  }
  farthest <- max(pairs$given)
  within <- stats::approx(c(0, pairs$given), c(0, pairs$target), distances, rule = 2, ties = mean)$y
  within * pmax(distances / farthest, 1)
}
