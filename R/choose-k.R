# Choosing k. A rule picks from the fits of each size, and choose-null.R checks its pick against
# noise.

#' Choose the number of clusters
#'
#' Fits each `k`, and reports the elbow and the silhouette side by side. A tree is
#' built once, and k-means and k-medoids build on the fit before.
#'
#' * `"elbow"`: where the gains drop off. It is the `k` whose fall in the logarithm of
#'   `tot_withinss` is largest beside the next two, which are fitted for the purpose. So it does not
#'   move with the range.
#' * `"silhouette"`: the highest mean width.
#' * `"gap"`: the gap statistic, against flat noise over the principal components' ranges. It is the
#'   first `k` that the next does not beat by a standard error, once the gap has made three quarters
#'   of its rise. It splits clusters that are skewed.
#'
#' Whatever the rule, the answer is one cluster if noise does as well. On up to 1,000 rows (40 for
#' each of many clusters), k-means must leave less unexplained than in two kinds of noise with the
#' same correlations: flat, and with each column's own skew but one peak. This follows [set.seed()].
#'
#' Printing says when there are no clear clusters, which is when no mean silhouette
#' exceeds 0.5 (0.7 for one column, where even noise reaches 0.6). It also says when
#' the distances vary by less than 15% of their mean, as they do with many columns.
#'
#' Past 10,000 rows the silhouette comes from a sample drawn by weight and distance, and for
#' k-medoids and trees the sums of squares do too.
#'
#' @param x A data frame, matrix or vector, or for k-medoids and trees a `dist`.
#' @param k Whole numbers of clusters to try. The default stops at the number of
#'   distinct rows.
#' @param method A string: `"kmeans"`, `"pam"` or `"hclust"`.
#' @param rule A string: one of the rules below.
#' @param references A whole number: how many tables of noise the gap statistic uses. Each has at
#'   most 5,000 rows, or 2,000 for k-medoids and trees.
#' @param ... Passed to [fit_kmeans()], [fit_pam()] or [fit_hclust()]: `scale`,
#'   `weights`, `metric`, `linkage` and so on.
#' @return A data frame of class `occam_choose_k`, with a row for each `k`:
#' * `tot_withinss`: the sum of squares about the clusters' means. Under another
#'   metric, the same function of the distances.
#' * `explained`: between over total, the most that this or a smaller `k` reached.
#' * `gain`: the rise in `explained` from the row before.
#' * `mean_distance`: from a row to its cluster's mean, or for k-medoids its medoid.
#' * `silhouette`: the mean width, `NA` for one cluster.
#' * `gap` and `gap_se`, under that rule.
#' * `chosen`: `TRUE` in one row.
#' @seealso `vignette("databases")`, for a table in a database.
#' @concept elbow
#' @concept number of clusters
#' @concept gap statistic
#' @examples
#' choice <- choose_k(faithful, k = 1:6)
#' choice
#' plot(choice)
#' choose_k(USArrests, method = "hclust", linkage = "ward", rule = "silhouette")
#' @export
choose_k <- function(
  x,
  k = 1:10,
  method = c("kmeans", "pam", "hclust"),
  rule = c("elbow", "silhouette", "gap"),
  ...,
  references = 20
) {
  method <- check_choice(method, c("kmeans", "pam", "hclust"), "method")
  rule <- check_choice(rule, c("elbow", "silhouette", "gap"), "rule")
  references <- check_count(references, "references", 2)
  if (!is.numeric(k) || length(k) == 0) {
    stop_argument(k, "k", "whole numbers of clusters")
  }
  prepare <- switch(method, kmeans = kmeans_trials, pam = pam_trials, hclust = tree_trials)

  trials <- prepare(x, ...)
  pairwise <- trials$pairwise
  sizes <- sort(unique(vapply(k, check_count, 0L, "k")))
  distinct <- count_distinct(pairwise, max(sizes) + 3)
  if (missing(k)) {
    sizes <- sizes[sizes <= distinct - (rule == "gap" && distinct == pairwise$rows)]
  }
  if (rule == "silhouette" && max(sizes) == 1) {
    stop_occam("The silhouette needs a {.arg k} of 2 or more.")
  }
  # The elbow looks one size back, and two ahead.
  around <- c(min(sizes) - 1L, max(sizes) + 1:2)
  fitted <- sort(c(sizes, around[around >= 1 & around <= distinct]))
  scored <- score_sizes(trials, fitted, sizes)
  choice <- scored$choice[fitted %in% sizes, ]
  choice$explained <- cummax(choice$explained)
  choice$gain <- c(NA, diff(choice$explained))
  rownames(choice) <- NULL
  answers <- c(
    elbow = fitted[elbow_of(fitted, scored$choice$tot_withinss, fitted %in% sizes)],
    silhouette = sizes[which.max(choice$silhouette)]
  )
  # With a cluster for each distinct row the loss is zero, and elbow_of() cannot take its logarithm.
  if (
    distinct %in%
      sizes &&
      pairwise$rows >= 3 * distinct &&
      answers[["elbow"]] %in% c(1, distinct - 1)
  ) {
    answers[["elbow"]] <- distinct
  }
  if (rule == "gap") {
    gaps <- gap_statistic(
      pairwise,
      sizes,
      choice$tot_withinss,
      references,
      trials$cluster,
      trials$most_rows
    )
    choice <- cbind(choice, gaps)
    answers[["gap"]] <- sizes[gap_choice(gaps$gap, gaps$gap_se)]
  }
  real <- answers[[rule]] > 1 && beats_noise(pairwise, answers[[rule]])
  choice$chosen <- sizes == if (real || sizes[1] > 1) answers[[rule]] else 1
  new_result_frame(
    choice,
    "occam_choose_k",
    rule = rule,
    answers = answers,
    like_noise = !real && answers[[rule]] > 1,
    method = trials$title,
    rows = trials[["rows"]] %||% pairwise$rows,
    columns = length(pairwise$space$encoder$scale),
    gaps = pairwise$gaps,
    !!!scored[c("measured", "variation", "sampled")]
  )
}

# The `choice`, with a row for each of the `fitted` sizes, and what its sample was. Only those that
# were `asked` for need a silhouette.
score_sizes <- function(trials, fitted, asked) {
  pairwise <- trials$pairwise
  weights <- pairwise$weights %||% rep(1, pairwise$rows)
  drawn <- list(rows = which(weights > 0), weights = pairwise$weights[weights > 0])
  sampled <- length(drawn$rows) > silhouette_sample
  if (sampled) {
    drawn <- importance_sample(
      nearest_listed(pairwise, which.max(weights)),
      weights,
      silhouette_sample
    )
  }
  sample <- if (length(drawn$rows) < pairwise$rows) pairwise_sample(pairwise, drawn) else pairwise
  whole <- pairwise_scores(sample, rep(1L, sample$rows), sum(weights))
  # What a method knows exactly takes the place of what the sample gives.
  scores <- trials$run(fitted, function(labels, ...) {
    known <- list(...)
    measured <- if (is.null(known$within) || max(labels) %in% asked) {
      pairwise_scores(sample, labels[drawn$rows], sum(weights))
    }
    utils::modifyList(c(measured %||% list(silhouette = NA_real_), total = whole$within), known)
  })
  score <- function(name) vapply(scores, `[[`, 0, name)
  choice <- new_frame(
    k = fitted,
    tot_withinss = score("within"),
    explained = ifelse(score("total") > 0 & fitted > 1, 1 - score("within") / score("total"), 0),
    gain = NA * score("total"),
    mean_distance = score("distance"),
    silhouette = score("silhouette")
  )
  list(
    choice = choice,
    measured = if (sampled) silhouette_sample else sample$rows,
    variation = whole$variation,
    sampled = sampled
  )
}

# Exact up to `enough`.
count_distinct <- function(pairwise, enough) {
  if (is.null(pairwise$data)) {
    return(sum((pairwise$weights %||% rep(1, pairwise$rows)) > 0))
  }
  data <- weighted_part(pairwise)$data
  few <- distinct_rows(table_rows(data, spread_rows(data$rows, 1000)))
  if (few >= enough) few else distinct_rows(data)
}

# Each of these gives the `source` of the distances, and a function to `run` over
# the numbers of clusters that calls `score` on each set of labels. For the gap statistic, they
# give a function to `cluster` a reference of up to `most_rows`.
kmeans_trials <- function(
  x,
  scale = TRUE,
  weights = NULL,
  starts = 20,
  max_iter = 300,
  tol = 0,
  ...
) {
  check_dots(...)
  problem <- kmeans_problem(as_source(x, weights), check_scale(scale))
  request <- with_seed_for(kmeans_request(starts, max_iter, tol), problem)
  pairwise <- table_pairwise(problem$training, euclidean_space(problem$encoder))
  run <- function(k, score) {
    kmeans_path(problem, k, request, function(result) {
      request$k <- result$k
      fit <- new_kmeans(result, problem, request)
      own <- predict(fit, type = "distance")[cbind(seq_len(pairwise$rows), fit$cluster)]
      distance <- if (is.null(pairwise$weights)) {
        mean(own)
      } else {
        stats::weighted.mean(own, pairwise$weights)
      }
      all <- warn_unconverged(refine_centers(problem$source, result, problem, request), request)
      score(unname(fit$cluster), within = sum(all$withinss), total = all$totss, distance = distance)
    })
  }
  list(
    title = "k-means",
    pairwise = pairwise,
    run = run,
    rows = problem$source$count,
    cluster = noise_within,
    most_rows = 5000
  )
}

pam_trials <- function(x, metric = "euclidean", scale = TRUE, weights = NULL, p = 2, ...) {
  check_dots(...)
  pairwise <- as_pairwise(x, metric, p, scale, weights, !missing(metric))
  run <- function(k, score) {
    pam_path(pairwise, k, function(fit) score(fit$labels, distance = fit$mean_distance))
  }
  list(
    title = "k-medoids",
    pairwise = pairwise,
    run = run,
    cluster = within_by(pam_trials),
    most_rows = 2000
  )
}

tree_trials <- function(
  x,
  linkage = "complete",
  metric = "euclidean",
  scale = TRUE,
  weights = NULL,
  p = 2,
  ...
) {
  check_dots(...)
  pairwise <- as_pairwise(x, metric, p, scale, weights, !missing(metric))
  tree <- new_hclust(pairwise, check_choice(linkage, linkages, "linkage"), NULL)
  run <- function(k, score) {
    map_steps(k, "Fit", function(k) score(cut_tree(tree, cut_size(tree, k, NULL))))
  }
  cluster <- within_by(tree_trials, linkage)
  list(
    title = tree_title(tree),
    pairwise = pairwise,
    run = run,
    cluster = cluster,
    most_rows = 2000
  )
}

within_by <- function(trials, ...) {
  function(data, sizes) {
    x <- data$values
    prepared <- trials(x, ..., scale = FALSE)
    unlist(prepared$run(sizes, function(labels, ...) {
      if (anyNA(x)) {
        return(pairwise_scores(prepared$pairwise, labels, nrow(x))$within)
      }
      sum((x - (rowsum(x, labels) / tabulate(labels))[labels, , drop = FALSE])^2)
    }))
  }
}

# Sums of squares follow from the distances alone: a cluster's is the weighted sum
# of its squared distances, over twice its mass. `mass` is that of all the rows.
pairwise_scores <- function(sample, labels, mass) {
  labels <- match(labels, unique(labels))
  gaps <- cluster_gaps(sample, labels, max(labels))
  weights <- sample$weights %||% rep(1, sample$rows)
  within <- group_sums(labels, max(labels), weights * gaps$own_squares) / (2 * gaps$mass)
  to_mean <- sqrt(pmax((gaps$own_squares - within[labels]) / gaps$mass[labels], 0))
  pairs <- sum(weights)^2 - sum(weights^2)
  mean <- sum(weights * gaps$own) / pairs
  list(
    within = sum(within) * mass / sum(weights),
    distance = stats::weighted.mean(to_mean, weights),
    silhouette = if (max(labels) > 1) stats::weighted.mean(gaps$width, weights) else NA_real_,
    variation = sqrt(max(sum(weights * gaps$own_squares) / pairs - mean^2, 0)) / mean
  )
}
