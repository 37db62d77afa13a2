#' Choose the number of clusters
#'
#' Fits each `k`, and reports the elbow and the silhouette side by side. A tree is
#' built once, and k-means and k-medoids build on the fit before.
#'
#' The elbow is the point of `explained` farthest from the chord between its ends.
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
#' @param rule A string: `"elbow"`, or `"silhouette"` for the highest mean width.
#' @param ... Passed to [fit_kmeans()], [fit_pam()] or [fit_hclust()]: `scale`,
#'   `weights`, `metric`, `linkage` and so on.
#' @return A data frame of class `occam_choose_k`, with a row for each `k`:
#' * `tot_withinss`: the sum of squares about the clusters' means. Under another
#'   metric, the same function of the distances.
#' * `explained`: between over total, the most that this or a smaller `k` reached.
#' * `gain`: the rise in `explained` from the row before.
#' * `mean_distance`: from a row to its cluster's mean, or for k-medoids its medoid.
#' * `silhouette`: the mean width, `NA` for one cluster.
#' * `chosen`: `TRUE` in one row.
#' @seealso `vignette("databases")`, for a table in DuckDB or Spark.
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
  rule = c("elbow", "silhouette"),
  ...
) {
  method <- check_choice(method, c("kmeans", "pam", "hclust"), "method")
  rule <- check_choice(rule, c("elbow", "silhouette"), "rule")
  if (!is.numeric(k) || length(k) == 0) {
    stop_argument(k, "k", "whole numbers of clusters")
  }
  prepare <- switch(method, kmeans = kmeans_trials, pam = pam_trials, hclust = tree_trials)
  if (missing(x)) {
    stop_occam("{.arg x} is missing: give a table.")
  }
  trials <- prepare(x, ...)
  source <- trials$source
  sizes <- sort(unique(vapply(k, check_count, 0L, "k")))
  if (missing(k)) {
    sizes <- sizes[sizes <= count_distinct(source, 10)]
  }
  if (rule == "silhouette" && max(sizes) == 1) {
    stop_occam("The silhouette needs a {.arg k} of 2 or more.")
  }

  weights <- source$weights %||% rep(1, source$rows)
  drawn <- list(rows = which(weights > 0), weights = source$weights[weights > 0])
  sampled <- length(drawn$rows) > silhouette_sample
  if (sampled) {
    drawn <- costly_sample(nearest_listed(source, which.max(weights)), weights, silhouette_sample)
  }
  rows <- drawn$rows
  sample <- if (length(rows) < source$rows) sampled_source(source, drawn) else source
  mass <- sum(source$weights %||% source$rows)
  whole <- pairwise_scores(sample, rep(1L, sample$rows), mass)
  # What a method knows exactly takes the place of what the sample gives.
  scores <- trials$run(sizes, function(labels, ...) {
    utils::modifyList(
      c(pairwise_scores(sample, labels[rows], mass), total = whole$within),
      list(...)
    )
  })
  new_choice(
    sizes,
    scores,
    rule,
    method = trials$title,
    rows = trials[["rows"]] %||% source$rows,
    measured = if (sampled) silhouette_sample else sample$rows,
    variation = whole$variation,
    columns = length(source$space$encoder$scale),
    sampled = sampled
  )
}

# Exact up to `enough`.
count_distinct <- function(source, enough) {
  if (is.null(source$data)) {
    return(sum((source$weights %||% rep(1, source$rows)) > 0))
  }
  data <- weighted_part(source)$data
  few <- distinct_rows(table_rows(data, spread_rows(data$rows, 1000)))
  if (few >= enough) few else distinct_rows(data)
}

# Each of these gives the `source` of the distances, and a function to `run` over
# the numbers of clusters that calls `score` on each set of labels.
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
  problem <- problem_of(x, weights, check_scale(scale))
  request <- with_seed_for(kmeans_request(starts, max_iter, tol), problem)
  source <- euclidean_source(problem$training, problem$encoder)
  run <- function(k, score) {
    kmeans_path(problem, k, request, function(result) {
      request$k <- result$k
      fit <- new_kmeans(warn_unconverged(result, request), problem, request)
      own <- predict(fit, type = "distance")[cbind(seq_len(source$rows), fit$cluster)]
      distance <- if (is.null(source$weights)) {
        mean(own)
      } else {
        stats::weighted.mean(own, source$weights)
      }
      all <- if (is_lazy(x)) refine_kmeans(result, problem, request) else result
      score(unname(fit$cluster), within = sum(all$withinss), total = all$totss, distance = distance)
    })
  }
  list(title = "k-means", source = source, run = run, rows = problem$moments$rows)
}

pam_trials <- function(x, metric = "euclidean", scale = TRUE, weights = NULL, p = 2, ...) {
  check_dots(...)
  source <- distance_source(x, metric, p, scale, weights, !missing(metric))
  run <- function(k, score) {
    pam_path(source, k, function(fit) score(fit$labels, distance = fit$mean_distance))
  }
  list(title = "k-medoids", source = source, run = run)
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
  source <- distance_source(x, metric, p, scale, weights, !missing(metric))
  tree <- new_hclust(source, check_choice(linkage, linkages, "linkage"), NULL)
  run <- function(k, score) {
    map_steps(k, "Fit", function(k) score(cut_tree(tree, cut_size(tree, k, NULL))))
  }
  list(title = tree_title(tree), source = source, run = run)
}

# Sums of squares follow from the distances alone: a cluster's is the weighted sum
# of its squared distances, over twice its mass. `mass` is that of all the rows.
pairwise_scores <- function(sample, labels, mass) {
  labels <- match(labels, unique(labels))
  gaps <- cluster_gaps(sample, labels, max(labels))
  weights <- sample$weights %||% rep(1, sample$rows)
  within <- cluster_sums(labels, max(labels), weights * gaps$own_squares) / (2 * gaps$mass)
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

new_choice <- function(k, scores, rule, ...) {
  score <- function(name) vapply(scores, `[[`, 0, name)
  total <- score("total")
  explained <- cummax(ifelse(total > 0 & k > 1, 1 - score("within") / total, 0))
  silhouette <- score("silhouette")
  best <- seq_along(k) == which.max(replace(silhouette, is.na(silhouette), -Inf))
  choice <- new_frame(
    k = k,
    tot_withinss = score("within"),
    explained = explained,
    gain = c(NA, diff(explained)),
    mean_distance = score("distance"),
    silhouette = silhouette,
    chosen = if (rule == "elbow") elbow_of(k, explained) else best
  )
  new_result_frame(choice, "occam_choose_k", rule = rule, ...)
}

describe_choice <- function(x) {
  state <- attr(x, "occam")
  widest <- max(x$silhouette, -Inf, na.rm = TRUE)
  clear <- if (state$columns == 1) 0.7 else 0.5
  c(
    paste0(
      state$method,
      " on ",
      count_of(state$rows, "row"),
      ": the ",
      state$rule,
      " chooses k = ",
      x$k[x$chosen],
      "."
    ),
    if (state$sampled) {
      paste0("Silhouettes come from a sample of ", format_count(state$measured), " rows.")
    },
    if (is.finite(widest) && widest <= clear) {
      paste0(
        "There are no clear clusters: the best mean silhouette is only ",
        format_width(widest),
        ". Any k still divides the rows, but along no natural gap."
      )
    },
    if (isTRUE(state$variation < 0.15)) {
      paste(
        "All distances are nearly equal, as happens with many columns.",
        "Try a PCA first, and cluster the scores of fit_pca()."
      )
    }
  )
}

choice_rows <- function(x) {
  new_frame(
    k = x$k,
    tot_withinss = x$tot_withinss,
    explained = format_share(x$explained),
    gain = ifelse(is.na(x$gain), "", format_share(x$gain)),
    mean_distance = x$mean_distance,
    silhouette = ifelse(is.na(x$silhouette), "", format_width(x$silhouette)),
    " " = ifelse(x$chosen, "<- chosen", "")
  )
}

#' @export
print.occam_choose_k <- function(x, ...) {
  screen <- screen_table(choice_rows(x), 12)
  print_report(x, describe_choice(x), screen$table, screen$note)
}

#' @export
summary.occam_choose_k <- function(object, ...) {
  check_dots(...)
  new_report(description = describe_choice(object), scores = choice_rows(object))
}

#' @export
glance.occam_choose_k <- function(x, ...) {
  check_dots(...)
  as_tidy(x[x$chosen, c("k", "explained", "mean_distance", "silhouette")])
}

#' @export
plot.occam_choose_k <- function(x, ...) {
  settings <- plot_settings(...)
  local_par(list(mfrow = c(1, 3), cex = 0.8 * graphics::par("cex"), mar = c(4, 4, 4, 1)))
  panel <- function(y, ...) draw_curve(x$k, y, x$chosen, "Chosen", settings, xlab = "Clusters", ...)
  panel(
    x$explained,
    main = "Explained",
    ylab = "Between / total sum of squares",
    y_axis = percent_ticks
  )
  settings$main <- NULL
  panel(x$mean_distance, main = "Distance", ylab = "Mean distance to the centre")
  settings$ylim <- range(0, 0.5, x$silhouette, na.rm = TRUE)
  panel(x$silhouette, main = "Silhouette", ylab = "Mean width")
  graphics::abline(h = 0.5, lty = 2, col = ink$faint)
  invisible(tidy(x))
}
