# k-means. A problem (the rows and their encoder) and a request (k, starts, limits) go to C, and
# new_kmeans() orders and names what comes back.

#' k-means clustering
#'
#' Divides rows into `k` clusters with the least weighted sum of squared
#' distances to their centres.
#'
#' Each start is seeded by greedy k-means++. The best starts then gain and lose
#' centres for as long as that helps, which repairs the misplaced centres that
#' restarts alone leave at large `k`. On large data this search runs on a
#' weighted sample, and its best results are compared and finished on all rows.
#' It follows [set.seed()]. One numeric column is solved exactly instead, by
#' dynamic programming. Clusters are numbered by decreasing total weight.
#'
#' `search = FALSE` is the textbook's method. Each start takes `k` distinct rows at random as its
#' centres, and runs Lloyd's steps alone. The best start is kept, and `summary()` shows the local
#' optimum that each one reached. In a database, those are of the sample.
#'
#' With `centers` there is no search: Lloyd's algorithm runs from them, and they
#' keep their order. A cluster that empties takes the row that fits worst.
#'
#' With missing cells, the sum of squares is over the others. If no row of a cluster has some
#' column, its centre has the overall mean there.
#'
#' A fit that reaches `max_iter` warns, and has `ifault = 2`.
#'
#' @inheritParams fit_pca
#' @param k A whole number of clusters, at most the number of distinct rows. It
#'   may be left out with `centers`.
#' @param starts A whole number of independent starts.
#' @param centers Starting centres: a data frame in original units, or an
#'   earlier fit. A matrix or a vector is taken only with `scale = FALSE`.
#' @param max_iter A whole number: the most passes over the rows in one run. A
#'   step of the search revisits only the rows near a boundary, and counts as
#'   that share of a pass.
#' @param tol A number: stop once a step lowers the sum of squares by less than
#'   this share of it. The default, 0, goes on until no row moves.
#' @param search `TRUE` to search, or `FALSE` for random starts and Lloyd's steps alone.
#' @return A [`kmeans`][stats::kmeans] object of class `occam_kmeans`. Its
#'   `centers` and sums of squares are in scaled units; `print()` and `summary()`
#'   show original units. It has methods to [predict][predict.occam_kmeans],
#'   [plot][plot.occam_kmeans] and [tidy][tidy.occam_kmeans].
#' @references Arthur and Vassilvitskii (2007), k-means++: the advantages of
#'   careful seeding. Fritzke (2020), Breathing k-means.
#' @seealso `vignette("databases")`, for a table in a database.
#' @concept segmentation
#' @concept centroid
#' @examples
#' set.seed(1)
#' fit_kmeans(USArrests, k = 4)
#' summary(fit_kmeans(USArrests, k = 4, starts = 5, search = FALSE))
#' fit_kmeans(iris[1:4], centers = iris[c(1, 51, 101), ])
#' @export
fit_kmeans <- function(
  x,
  k,
  scale = TRUE,
  weights = NULL,
  starts = 20,
  centers = NULL,
  max_iter = 300,
  tol = 0,
  search = TRUE,
  ...
) {
  check_dots(...)
  restarts <- !check_flag(search, "search") && is.null(centers)
  request <- kmeans_request(starts, max_iter, tol)
  k <- if (is.null(centers) || !missing(k)) check_count(k, "k")
  problem <- kmeans_problem(as_source(x, weights), check_scale(scale))
  request <- with_start(request, problem, k, centers)
  found <- if (restarts) restart_kmeans(problem, request) else solve_kmeans(problem, request)
  result <- refine_centers(problem$source, found, problem, request)
  fit <- new_kmeans(warn_unconverged(result, request), problem, request)
  fit$occam$optima <- found$optima
  keep_rows(
    problem$source,
    fit,
    "cluster",
    mass = result$mass[cluster_order(result, problem, request)]
  )
}

# The request, with its `k` and either a seed or the centres to start from.
with_start <- function(request, problem, k, centers) {
  if (is.null(centers)) {
    request$k <- k
    return(with_seed_for(request, problem))
  }
  request$centers <- given_centers(centers, problem$encoder)
  request$k <- nrow(request$centers)
  request$starts <- 0L
  if (!is.null(k) && k != request$k) {
    stop_occam("{.arg k} is {k}, but {.arg centers} has {request$k} row{?s}.")
  }
  request
}

warn_unconverged <- function(result, request) {
  if (!result$converged) {
    warn_occam(
      "k-means did not converge in {result$max_iter %||% request$max_iter} iteration{?s}.",
      i = "Raise {.arg max_iter}, or go on with {.code centers = fit}."
    )
  }
  result
}

kmeans_request <- function(starts = 20, max_iter = 300, tol = 0) {
  list(
    starts = check_count(starts, "starts"),
    max_iter = check_count(max_iter, "max_iter"),
    tol = check_number(tol, "tol", 0, 1),
    seed = c(0, 0)
  )
}

# One numeric column is solved exactly, and needs no random numbers.
with_seed_for <- function(request, problem) {
  if (!identical(problem$encoder$sizes, 0L)) {
    request$seed <- draw_seed()
  }
  request
}

# The `source`, its `encoder`, the `training` rows that the search sees, and their `fitted` part.
# For a wide table, also those rows `turned`: see kmeans-wide.R.
kmeans_problem <- function(source, scaling) {
  source <- measure_source(source, scaling)
  source$encoder <- center_roundly(source$encoder)
  training <- source_sample(source, search_sample, spread = TRUE)
  list(
    source = source,
    training = training,
    fitted = training$fitted,
    encoder = source$encoder,
    turned = turned_rows(source$encoder, training$fitted$data)
  )
}

# The `result` of a search, as it is for all the source's rows.
refine_centers <- function(source, result, problem, request) {
  UseMethod("refine_centers")
}

#' @export
refine_centers.default <- function(source, result, problem, request) {
  result
}

solve_kmeans <- function(problem, request) {
  data <- problem$fitted$data
  width <- length(problem$encoder$scale)
  if (request$k > data$rows) {
    stop_too_few_rows(request$k, distinct_rows(data))
  }
  check_memory(
    data$rows *
      (length(data$sizes) + 4 + if (width == 1) request$k / 2 else 0) +
      (request$starts + 50) * request$k * width,
    "This k-means",
    "Use fewer rows, columns, clusters or starts."
  )
  if (!is.null(problem$turned) && request$starts > 0) {
    request <- request_after_turning(problem, request)
  }
  encoded <- encode(problem$encoder, data)
  result <- .Call(C_kmeans, encoded, problem$fitted$weights, request, job())
  if (result$k < request$k) {
    stop_too_few_rows(request$k, result$k)
  }
  result
}

stop_too_few_rows <- function(k, distinct) {
  stop_occam(
    "{.arg k} is {k}, but {.arg x} has only {distinct} distinct row{?s} to fit.",
    i = "Ask for at most {distinct} cluster{?s}."
  )
}

given_centers <- function(centers, encoder) {
  if (inherits(centers, "occam_kmeans")) {
    return(centers_of_fit(centers, encoder))
  }
  if (inherits(centers, "kmeans")) {
    centers <- centers$centers
  }
  if (!is.data.frame(centers) && encoder$scaling != "none") {
    stop_occam(
      "It is not clear whether {.arg centers} is in scaled or original units.",
      i = "Give a data frame in original units, or use {.code scale = FALSE}.",
      i = "For the number of clusters, use {.arg k}."
    )
  }
  if (is.matrix(centers) && is.null(colnames(centers))) {
    encoder["names"] <- list(NULL)
  }
  data <- match_table(encoder, centers, "centers")
  if (data$rows == 0) {
    stop_occam("{.arg centers} has no rows.")
  }
  check_complete(data, "centers", fix = "Start from rows that are complete.")
  features <- feature_matrix(encoder, data)
  if (anyDuplicated(features)) {
    stop_occam(
      "Row {anyDuplicated(features)} of {.arg centers} repeats an earlier one.",
      i = "Give distinct centres."
    )
  }
  features
}

centers_of_fit <- function(fit, encoder) {
  original <- original_centers(fit)
  earlier <- state_of(fit)$encoder
  positions <- match(feature_labels(encoder), feature_labels(earlier))
  new_level <- is.na(positions) &
    is_indicator(encoder) &
    (column_label(encoder) %in% column_label(earlier))[feature_columns(encoder)]
  if (anyNA(positions[!new_level])) {
    stop_occam("The fit in {.arg centers} lacks some columns of {.arg x}.")
  }
  original <- original[, positions, drop = FALSE]
  original[, new_level] <- 0
  t((t(original) - encoder$center) / encoder$scale)
}

original_centers <- function(fit) {
  state <- state_of(fit)
  decode(state$encoder, state$centers)
}

# By decreasing weight, unless the user gave the centres.
cluster_order <- function(result, problem, request) {
  k <- request$k
  if (request$starts == 0) {
    return(seq_len(k))
  }
  mass <- result$mass %||% group_sums(result$cluster, k, problem$fitted$weights)
  order(-signif(mass, 12), first_rows(result$cluster, k))
}

new_kmeans <- function(result, problem, request) {
  encoder <- problem$encoder
  data <- problem$training$data
  k <- request$k
  order <- cluster_order(result, problem, request)
  centers <- result$centers[order, , drop = FALSE]
  dimnames(centers) <- list(seq_len(k), encoder$features)
  cluster <- match(seq_len(k), order)[result$cluster]
  if (!is.null(problem$fitted$rows)) {
    all <- .Call(C_kmeans_assign, encode(encoder, data), centers, FALSE, job())
    cluster <- replace(all, problem$fitted$rows, cluster)
  }
  names(cluster) <- data$row_names
  within <- sum(result$withinss)
  fields <- list(
    cluster = cluster,
    centers = if (encoder$scaling == "none") decode(encoder, centers) else centers,
    totss = result$totss,
    withinss = result$withinss[order],
    tot.withinss = within,
    betweenss = max(result$totss - within, 0),
    size = result$size[order] %||% tabulate(cluster, k),
    iter = as.integer(result$iter),
    ifault = if (result$converged) 0L else 2L
  )
  new_fit(
    fields,
    c("occam_kmeans", "kmeans"),
    encoder = encoder,
    centers = centers,
    data = data,
    weights = problem$training$weights,
    exposure = problem$training$exposure,
    seed = request$seed
  )
}

#' Clusters, centres and distances for rows
#'
#' Assigns each row to its nearest centre, after the fit's own scaling.
#'
#' @param object A result of [fit_kmeans()].
#' @inheritParams predict.occam_pca
#' @param type A string: `"cluster"`, `"center"` or `"distance"`.
#' @return For `"cluster"`, a factor. For `"center"`, a matrix with each row's
#'   centre in original units, where a factor's columns are the shares of its
#'   levels. For `"distance"`, a matrix of distances to every centre, in scaled
#'   units.
#' @examples
#' fit <- fit_kmeans(USArrests[-(1:2), ], k = 3)
#' predict(fit, USArrests[1:2, ])
#' predict(fit, USArrests[1:2, ], type = "center")
#' @export
predict.occam_kmeans <- function(
  object,
  newdata = NULL,
  type = c("cluster", "center", "distance"),
  missing = c("na", "observed"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, cluster_types, "type")
  observed <- takes_gaps(missing, !is.null(state_of(object)$encoder$gaps))
  in_given_rows(
    predict_kmeans(newdata, without_empty_rows(object), type, observed),
    object,
    newdata
  )
}

predict_kmeans <- function(newdata, object, type, observed) {
  UseMethod("predict_kmeans", if (inherits(object, "occam_regions")) object else newdata)
}

#' @export
predict_kmeans.default <- function(newdata, object, type, observed) {
  state <- state_of(object)
  k <- NROW(state$centers)
  data <- if (is.null(newdata)) {
    check_has_rows(object)
    state$data
  } else {
    match_table(state$encoder, newdata, takes_gaps = observed)
  }
  assign <- function(rows) {
    encoded <- encode(state$encoder, rows)
    .Call(C_kmeans_assign, encoded, state$centers, type == "distance", job())
  }
  if (type == "distance") {
    check_distances_fit(data$rows, k)
    distances <- on_usable_rows(data, assign) * sqrt(gap_rescaling(data))
    return(name_matrix(distances, data$row_names, seq_len(k)))
  }
  labels <- if (is.null(newdata)) {
    object$cluster
  } else {
    on_usable_rows(data, assign)
  }
  cluster_answer(labels, k, data$row_names, type, original_centers(object))
}

# What stats::dist() multiplies a row's sum of squares by: all its features over those that it has.
gap_rescaling <- function(data) {
  features <- pmax(data$sizes, 1)
  observed <- sum(features)
  for (j in open_gaps(data)) {
    observed <- observed - features[j] * is.na(table_column(data, j))
  }
  sum(features) / observed
}
