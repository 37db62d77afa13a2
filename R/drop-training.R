# Each class of fit has a function here that takes its rows out.

#' Drop the training rows from a fit
#'
#' Most fits keep their training rows, for `fitted()`, `predict()` without new data, and plots. So
#' does a file from [saveRDS()]. Drop them before you share a fit: it prints, tidies and predicts
#' new rows as before, and what needs the rows is refused.
#'
#' Row names, weights, and each row's scores or cluster go too. What was learned stays: means,
#' ranges, levels, cuts and coefficients. So do a plan's look-up tables, the rate of each level that
#' it encodes, and the distinct values of [feat_percentile()]. Some results are rows by nature:
#'
#' * k-medoids keeps its medoids.
#' * A tree keeps its merges, and a map its points, without labels. Neither can then place new rows,
#'   but for a classical map of Euclidean distances.
#' * [feat_territory()] keeps each area's name and place.
#' * [fit_knn()] and [fit_regions()] are refused, and so is a plan with a step that predicts from
#' the rows, such as
#'   [feat_neighbors()] or [feat_change()].
#'
#' @param fit A result of a `fit_*()` or `select_*()` function.
#' @param ... Must be empty.
#' @return The fit, without its rows.
#' @examples
#' segments <- drop_training(fit_kmeans(USArrests, k = 4))
#' predict(segments, USArrests[1:3, ])
#' @export
drop_training <- function(fit, ...) {
  check_dots(...)
  class <- if (!missing(fit)) Find(function(class) inherits(fit, class), names(row_droppers))
  if (is.null(class)) {
    stop_occam("{.arg fit} must be the result of a {.code fit_*()} or {.code select_*()} function.")
  }
  fit <- without_empty_rows(fit)
  state <- state_of(fit)
  if (!is.null(state$unkept)) {
    state$unkept$sample <- NULL
    return(replace(fit, "occam", list(state)))
  }
  state$unkept <- list(reason = "dropped", weighted = !is.null(state$weights))
  fit$occam <- state
  fit <- row_droppers[[class]](fit, state)
  fit$occam$weights <- NULL
  fit
}

no_rows <- function(data) {
  replace(table_rows(data, integer()), "row_names", list(NULL))
}

drop_supervised <- function(fit, state) {
  fit$occam$data <- no_rows(state$data)
  fit$occam$y <- state$y[0]
  if (!is.null(state$design)) {
    fit$occam$design$inputs <- no_rows(state$design$inputs)
  }
  without_parts(fit, state$data$rows)
}

drop_scores <- function(fit, field) {
  rows <- nrow(fit[[field]])
  fit[[field]] <- fit[[field]][0, , drop = FALSE]
  without_parts(fit, rows)
}

drop_pam <- function(fit, state) {
  rows <- length(fit$clustering)
  fit$occam$unkept$mass <- group_sums(fit$clustering, length(fit$id.med), state$weights)
  if (is.null(state$data)) {
    fit$medoids <- fit$id.med
  } else {
    rownames(fit$medoids) <- NULL
    fit$occam$data <- replace(table_rows(state$data, fit$id.med), "row_names", list(NULL))
  }
  fit$silinfo$widths <- NULL
  fit$call <- quote(fit_pam())
  without_parts(fit, rows, c("clustering", "data"), c("measured", "widths"))
}

drop_glm <- function(fit, state) {
  fit$occam$unkept <- NULL
  fit$occam$neg2_loglik <- -2 * as.vector(stats::logLik(fit))
  fit$occam$unkept <- state$unkept
  if (!is.null(state$exposure)) {
    fit$occam$exposure$values <- numeric()
  }
  without_parts(fit, state$nobs, parts = c("frame", "y", "trials"))
}

drop_features <- function(fit, state) {
  for (i in seq_along(state$steps)) {
    kind <- kind_of(state$steps[[i]])
    if (kind$holds_rows(state$steps[[i]]$state)) {
      stop_needs_rows(say("Step {i}, {kind$title}(),"))
    }
  }
  fit$plan$exposure <- column_names_among(fit$plan$exposure)
  environment(fit$plan$formula) <- baseenv()
  without_parts(fit, state$rows, parts = c("training", "fingerprint", "profile"))
}

row_droppers <- list(
  occam_pca = function(fit, state) without_parts(fit, state$rows, "x", "data"),
  occam_regions = function(fit, state) stop_needs_rows("A map of regions"),
  occam_kmeans = function(fit, state) {
    fit$occam$unkept$mass <- group_sums(fit$cluster, length(fit$size), state$weights)
    without_parts(fit, state$data$rows, "cluster", "data")
  },
  occam_pam = drop_pam,
  occam_hclust = function(fit, state) {
    fit[c("labels", "call")] <- list(NULL, quote(fit_hclust()))
    without_parts(fit, length(fit$order), parts = "data")
  },
  occam_mds = function(fit, state) {
    rownames(fit$points) <- NULL
    without_parts(fit, nrow(fit$points), parts = "data")
  },
  occam_nmf = function(fit, state) drop_scores(fit, "w"),
  occam_lsi = function(fit, state) drop_scores(fit, "documents"),
  occam_lda = drop_supervised,
  occam_qda = drop_supervised,
  occam_ppr = drop_supervised,
  occam_pcr = drop_supervised,
  occam_knn = function(fit, state) stop_needs_rows("A nearest-neighbour fit"),
  occam_glm = drop_glm,
  occam_model_selection = drop_glm,
  occam_filter = function(fit, state) fit,
  occam_features = drop_features
)

stop_needs_rows <- function(what) {
  stop_occam(
    "{what} predicts from its training rows, so they cannot be dropped.",
    i = "Share its predictions instead."
  )
}

# Whether new rows can be predicted only with the training rows. So it is for a fit that is not
# ours.
predicts_from_rows <- function(fit) {
  !inherits(fit, names(row_droppers)) ||
    inherits(fit, c("occam_knn", "occam_hclust")) ||
    (inherits(fit, "occam_mds") && is.null(state_of(fit)$projection$encoder))
}
