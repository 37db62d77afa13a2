#' Choose the number of components
#'
#' Applies one of three rules to a PCA:
#' * `"variance"`: the fewest components that reach a share of the variance.
#' * `"elbow"`: the point of the scree farthest from the chord between its ends.
#' * `"cv"`: the rank whose GLM of `y` on the scores has the least held-out deviance.
#'   The PCA is fitted again in each fold, so held-out rows never shape it.
#'
#' @inheritParams fit_pca
#' @param y For `"cv"`: the outcome, as a vector or the name of a column, which is
#'   then not a feature.
#' @param rule A string: one of the rules below. Giving `y` makes it `"cv"`.
#' @param variance A number: the share for the `"variance"` rule.
#' @param family A GLM family, as for [stats::glm()]. By default binomial for a
#'   logical or two-level outcome, and otherwise Gaussian.
#' @param weights A numeric vector or a column name. They weight the PCA and the GLM.
#' @param exposure In place of `weights`, for a family with a log link: it weights the
#'   PCA, and its logarithm is the GLM's offset.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param max_rank A whole number: the most components to consider. By default all,
#'   but at most 30 for `"cv"`, and 100 for a sparse matrix.
#' @return A data frame of class `occam_choose_rank`, with a row for each `rank`: its
#'   `variance`, `share` and `cumulative` share, for `"cv"` the `mean` held-out
#'   deviance and its standard error `se`, and `chosen`.
#' @seealso `vignette("databases")`, for a table in DuckDB or Spark.
#' @examples
#' choose_rank(mtcars)
#' set.seed(1)
#' choice <- choose_rank(mtcars, y = "mpg", folds = 5)
#' choice
#' plot(choice)
#' @export
choose_rank <- function(
  x,
  y = NULL,
  rule = c("variance", "elbow", "cv"),
  variance = 0.8,
  family = NULL,
  scale = TRUE,
  weights = NULL,
  exposure = NULL,
  folds = 10,
  max_rank = NULL,
  ...
) {
  check_dots(...)
  rule <- if (missing(rule) && !is.null(y)) {
    "cv"
  } else {
    check_choice(rule, c("variance", "elbow", "cv"), "rule")
  }
  if (rule == "cv" && is.null(y)) {
    stop_occam("Cross-validation needs an outcome, {.arg y}.")
  }
  if (!is.null(weights) && !is.null(exposure)) {
    stop_occam("Give {.arg weights} or {.arg exposure}, not both.")
  }
  keep <- rank_rule(NULL, variance)
  if (missing(x)) {
    stop_occam("{.arg x} is missing: give a table.")
  }
  if (is_lazy(x) && rule == "cv") {
    stop_lazy("x")
  }
  if (is_column_name(y)) {
    name <- y
    y <- named_column(x, name, "y")
    x <- without_columns(x, name)
  }
  if (is_plain_vector(x) && is.null(dim(x)) && !is.object(x)) {
    x <- as.matrix(x)
  }
  scaling <- check_scale(scale)
  most <- ranks_to_try(max_rank, rule, x)
  # No scores are needed, so one is kept.
  one <- list(rank = most %||% Inf, count = function(shares) 1)
  if (is_lazy(x)) {
    pca <- lazy_pca(x, weights %||% exposure, one, TRUE, scaling)
  } else {
    training <- training_data(x, weights %||% exposure, sparse = TRUE)
    check_expandable(training$data)
    pca <- table_pca(training, one, TRUE, scaling)
  }
  choice <- utils::head(components_of(pca)$spectrum, most %||% Inf)
  names(choice)[1] <- "rank"
  if (rule == "cv") {
    outcome <- glm_outcome(y, family, training, !is.null(exposure))
    choice <- cbind(
      choice,
      rank_deviances(
        training,
        scaling,
        outcome,
        as_folds(folds, x, if (outcome$family$family == "binomial") outcome$y),
        nrow(choice)
      )
    )
  }
  best <- switch(
    rule,
    variance = keep$count(choice$share),
    elbow = which(elbow_of(choice$rank, choice$share)),
    cv = which.min(choice$mean)
  )
  choice$chosen <- choice$rank == best
  new_result_frame(
    choice,
    "occam_choose_rank",
    rule = rule,
    variance = variance,
    family = if (rule == "cv") outcome$family$family
  )
}

# NULL for all of them.
ranks_to_try <- function(max_rank, rule, x) {
  if (!is.null(max_rank)) {
    check_count(max_rank, "max_rank")
  } else if (rule == "cv") {
    30
  } else if (isS4(x)) {
    100
  }
}

# `y`, `family`, and the GLM's `weights` and `offset`.
glm_outcome <- function(y, family, training, is_exposure) {
  rows <- training$data$rows
  y <- as_outcome(y, "y", rows)
  family <- as_family(family %||% if (is.factor(y)) "binomial" else "gaussian")
  weights <- training$weights %||% rep(1, rows)
  if (!is_exposure) {
    return(list(
      y = glm_response(y, family, "y"),
      family = family,
      weights = weights,
      offset = numeric(rows)
    ))
  }
  if (family$link != "log") {
    stop_occam(
      "{.arg exposure} needs a family with a log link.",
      i = "For another, use {.arg weights}."
    )
  }
  list(
    y = glm_response(y, family, "y"),
    family = family,
    weights = as.double(weights > 0),
    offset = log(replace(weights, weights == 0, 1))
  )
}

rank_deviances <- function(training, scaling, outcome, folds, most) {
  scores <- map_steps(sort(unique(folds)), "Fold", function(fold) {
    held <- folds == fold
    # A row of weight zero is scored, and plays no part in the fit.
    training$weights <- relative_weights((training$weights %||% 1) * !held, length(held))
    pca <- table_pca(training, rank_rule(most), TRUE, scaling)
    c(sum(outcome$weights[held]), held_out_deviances(pca$x, outcome, held, most))
  })
  scores <- do.call(rbind, scores)
  fold_summary(scores[, -1, drop = FALSE] / scores[, 1], scores[, 1])
}

# For each rank up to `most`. Past the fold's own rank, the model stays the same.
held_out_deviances <- function(scores, outcome, held, most) {
  rows <- function(chosen) {
    values <- c(list(rep(1, sum(chosen))), matrix_columns(scores[chosen, , drop = FALSE], NULL))
    table <- list(values = values, sizes = integer(length(values)), rows = sum(chosen))
    c(lapply(outcome[c("y", "weights", "offset")], `[`, chosen), list(table = table))
  }
  ranks <- seq_len(ncol(scores))
  family <- outcome$family
  problem <- c(
    rows(!held & outcome$weights > 0),
    list(family = family, linear = is_linear(family), labels = ranks, term_of = c(-1L, ranks - 1L))
  )
  problem[c("table", "gram", "start")] <- glm_moments(problem$table, problem)
  problem <- c(problem, glm_routines(problem))
  scored <- rows(held)
  features <- c(1, ranks + 1)
  scored$table[c("center", "scale")] <- lapply(problem$table[c("center", "scale")], `[`, features)
  level <- if (problem$linear) problem$table$center[length(features) + 1] else 0
  request <- list(precise = TRUE, inverts = FALSE)
  fit <- function(models, near) {
    .Call(C_fit_models, problem, models, near, request, job())$coefficients
  }
  nested <- fit(outer(ranks, ranks, "<="), fit(as.matrix(ranks > 0), problem$start))
  predictors <- .Call(C_project, scored$table, nested, job()) + level + scored$offset
  deviances <- apply(predictors, 2, function(eta) {
    total <- sum(suppressWarnings(family$dev.resids(scored$y, family$linkinv(eta), scored$weights)))
    if (is.na(total)) Inf else total
  })
  deviances[pmin(seq_len(most), length(deviances))]
}

describe_rank <- function(x) {
  state <- attr(x, "occam")
  chosen <- x[x$chosen, ]
  rule <- switch(
    state$rule,
    variance = paste("The", format_share(state$variance, 0), "rule"),
    elbow = "The elbow",
    cv = paste0("Cross-validation (", state$family, " deviance)")
  )
  c(
    paste0(
      rule,
      " chooses ",
      count_of(chosen$rank, "component"),
      ", with ",
      format_share(chosen$cumulative),
      " of the variance."
    ),
    if (state$rule == "variance" && chosen$cumulative < state$variance - 1e-12) {
      "That is short of the share: raise max_rank."
    }
  )
}

rank_rows <- function(x) {
  new_frame(
    rank = x$rank,
    variance = x$variance,
    share = format_share(x$share),
    cumulative = format_share(x$cumulative),
    deviance = if (!is.null(x[["mean"]])) format_numbers(x$mean, 5),
    se = x[["se"]],
    " " = ifelse(x$chosen, "<- chosen", "")
  )
}

#' @export
print.occam_choose_rank <- function(x, ...) {
  screen <- nearest_rows(rank_rows(x), abs(x$rank - which(x$chosen)), 15)
  print_report(x, describe_rank(x), screen$table, screen$note)
}

#' @export
summary.occam_choose_rank <- function(object, ...) {
  check_dots(...)
  new_report(description = describe_rank(object), ranks = rank_rows(object))
}

#' @export
glance.occam_choose_rank <- function(x, ...) {
  check_dots(...)
  as_tidy(x[x$chosen, names(x) != "chosen"])
}

#' @export
plot.occam_choose_rank <- function(x, ...) {
  state <- attr(x, "occam")
  settings <- plot_settings(...)
  curve <- function(y, ...) {
    draw_curve(x$rank, y, x$chosen, "Chosen", settings, xlab = "Components", ...)
  }
  if (state$rule == "cv") {
    shown <- x[is.finite(x$mean + x$se) & x$mean <= 5 * min(x$mean), ]
    settings$ylim <- settings$ylim %||%
      range(shown$mean - shown$se, shown$mean + shown$se, x$mean[x$chosen])
    curve(
      x$mean,
      main = "Cross-validation",
      ylab = "Mean held-out deviance, with one standard error"
    )
    graphics::segments(x$rank, x$mean - x$se, x$rank, x$mean + x$se, col = ink$main)
  } else if (state$rule == "elbow") {
    curve(
      x$share,
      main = "Variance by component",
      ylab = "Share of variance",
      y_axis = percent_ticks
    )
  } else {
    curve(x$cumulative, main = "Variance kept", ylab = "Cumulative share", y_axis = percent_ticks)
    graphics::abline(h = state$variance, lty = 2, col = ink$faint)
  }
  invisible(tidy(x))
}
