#' Choose the number of components
#'
#' Applies one of four rules to a PCA, and prints what the other cheap ones would choose:
#' * `"variance"`: the fewest components that reach a share of the variance.
#' * `"elbow"`: where the gains drop off, as [scree()] marks it.
#' * `"parallel"`: Horn's parallel analysis. It keeps the leading components that have more variance
#'   than in any of 19 copies of the table with each column shuffled. Noise gets none, 19 times in
#'   20.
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
#' @param exposure In place of `weights`: it weights the PCA, and is the GLM's exposure, as in
#'   [fit_glm()].
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param max_rank A whole number: the most components to consider. By default all,
#'   but at most 30 for `"cv"`, and 100 for a sparse matrix.
#' @return A data frame of class `occam_choose_rank`, with a row for each `rank`: its
#'   `variance`, `share` and `cumulative` share, for `"cv"` the `mean` held-out
#'   deviance and its standard error `se`, for `"parallel"` the most variance in `noise`, and
#'   `chosen`.
#' @seealso `vignette("databases")`, for a table in a database.
#' @concept elbow
#' @concept number of components
#' @concept parallel analysis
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
  rule = c("variance", "elbow", "cv", "parallel"),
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
    check_choice(rule, c("variance", "elbow", "cv", "parallel"), "rule")
  }
  keep <- rank_rule(NULL, variance)
  check_given(x, "x", "a table")
  check_rank_inputs(x, y, rule, weights, exposure)
  name <- column_names_among(y)
  y <- column_or_values(x, y, "y")
  x <- without_columns(x, name)
  if (is_plain_vector(x) && is.null(dim(x)) && !is.object(x)) {
    x <- as.matrix(x)
  }
  scaling <- check_scale(scale)
  most <- ranks_to_try(max_rank, rule, x)
  # No scores are needed, so one is kept.
  one <- list(rank = most %||% Inf, count = function(shares) 1)
  training <- as_source(x, weights %||% exposure, sparse = rule != "parallel")
  pca <- table_pca(training, one, TRUE, scaling)
  choice <- utils::head(components_of(pca)$spectrum, most %||% Inf)
  names(choice)[1] <- "rank"
  if (rule == "cv") {
    local_row_numbers(training$empty)
    outcome <- glm_outcome(without_empty(y, training$empty), family, training, !is.null(exposure))
    x <- without_empty(x, training$empty)
    folds <- without_empty(folds, training$empty)
    choice <- cbind(
      choice,
      rank_deviances(
        training,
        scaling,
        outcome,
        as_folds(folds, x, if (is_binomial(outcome$family)) outcome$y),
        nrow(choice)
      )
    )
  }
  answers <- c(variance = keep$count(choice$share), elbow = which(spectrum_elbow(choice$share)))
  cells <- if (!isS4(x)) as.double(training$data$rows) * nrow(pca$rotation)
  if (rule == "parallel" || isTRUE(cells * (20 + nrow(pca$rotation)) <= cheap_shuffle_work)) {
    noise <- shuffled_variances(training, scaling, nrow(choice), rule == "parallel")
    answers[["parallel"]] <- sum(cumprod(choice$variance > noise * (1 + 1e-9)))
    choice$noise <- if (rule == "parallel") noise
  }
  if (rule == "cv") {
    answers[["cv"]] <- which.min(choice$mean)
  }
  choice$chosen <- choice$rank == answers[[rule]]
  new_result_frame(
    choice,
    "occam_choose_rank",
    rule = rule,
    answers = answers,
    variance = variance,
    family = if (rule == "cv") traits_of(outcome$family)$name,
    gaps = state_of(pca)$gaps
  )
}

check_rank_inputs <- function(x, y, rule, weights, exposure) {
  if (rule == "cv" && is.null(y)) {
    stop_occam("Cross-validation needs an outcome, {.arg y}.")
  }
  if (!is.null(weights) && !is.null(exposure)) {
    stop_occam("Give {.arg weights} or {.arg exposure}, not both.")
  }
  if (rule %in% c("cv", "parallel")) {
    check_in_memory(x, "x")
  }
  if (is.numeric(exposure)) {
    check_in_memory(x, "x")
    empty <- find_empty_rows(x)
    check_weights(
      without_empty(exposure, empty),
      length(empty$kept %||% seq_len(NROW(x))),
      "exposure"
    )
  }
}

# In operations for each shuffle: below it, parallel analysis is quick enough to show unasked.
cheap_shuffle_work <- 5e6

# The most variance that each of the first components has in 19 shuffles. As a by-product of another
# rule, it draws no random numbers.
shuffled_variances <- function(training, scaling, count, random) {
  fitted <- weighted_part(training)
  columns <- lapply(column_list(fitted$data), as.vector)
  rows <- seq_len(fitted$data$rows)
  start <- if (random) draw_seed() else c(0.5, 0.5)
  each <- map_steps(1:19, "Shuffle", function(turn) {
    fitted$data$values <- lapply(seq_along(columns), function(j) {
      columns[[j]][.Call(C_shuffle, rows, (start + c(turn, j) * sqrt(2:3)) %% 1)]
    })
    one <- list(rank = count, count = function(shares) 1)
    c(table_pca(fitted[c("data", "weights")], one, TRUE, scaling)$sdev^2, numeric(count))[seq_len(
      count
    )]
  })
  do.call(pmax, each)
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
  count <- training$data$rows
  y <- as_outcome(y, "y", count)
  family <- as_family(family %||% if (is.factor(y)) "binomial" else "gaussian")
  if (!is.null(family$estimator)) {
    stop_occam("{.arg family} must have a known shape here, as {.fn quasipoisson} has.")
  }
  rows <- list(y = glm_response(y, family, "y"), weights = rep(1, count), offset = numeric(count))
  if (is_exposure) {
    check_exposed(y, raw_weights(training), "y")
    rows <- exposed_rows(rows, raw_weights(training), family)
  } else {
    rows$weights <- training$weights %||% rows$weights
  }
  c(rows, list(family = family))
}

rank_deviances <- function(training, scaling, outcome, folds, most) {
  scores <- map_steps(sort(unique(folds)), "Fold", function(fold) {
    held <- folds == fold
    # A row of weight zero is scored, and plays no part in the fit.
    training$weights <- relative_weights((training$weights %||% 1) * !held, length(held))
    pca <- table_pca(training[c("data", "weights")], rank_rule(most), TRUE, scaling)
    c(sum(outcome$weights[held]), held_out_deviances(pca$x, outcome, held, most))
  })
  scores <- do.call(rbind, scores)
  fold_summary(scores[, -1, drop = FALSE] / scores[, 1], scores[, 1])
}

# For each rank up to `most`. Past the fold's own rank, the model stays the same.
held_out_deviances <- function(scores, outcome, held, most) {
  rows <- function(chosen) {
    chosen <- which(chosen)
    values <- c(list(rep(1, length(chosen))), lapply(ranks, function(j) scores[chosen, j]))
    table <- list(values = values, sizes = integer(length(values)), rows = length(chosen))
    c(lapply(outcome[c("y", "weights", "offset")], `[`, chosen), list(table = table))
  }
  ranks <- seq_len(ncol(scores))
  family <- outcome$family
  fitted <- rows(!held & outcome$weights > 0)
  table <- c(fitted$table, list(term = c(0L, ranks)))
  fitted$table <- NULL
  problem <- new_problem(row_products(table, fitted, family), family, ranks, rows = fitted)
  scored <- rows(held)
  features <- c(1, ranks + 1)
  scored$table[c("center", "scale")] <- lapply(problem$table[c("center", "scale")], `[`, features)

  fit <- function(models, near) fit_models(problem, models, near)$coefficients
  nested <- fit(outer(ranks, ranks, "<="), fit(as.matrix(ranks > 0), problem$start))
  predictors <- .Call(C_project, scored$table, nested, job()) +
    outcome_center(problem) +
    scored$offset
  deviances <- apply(predictors, 2, function(eta) {
    total <- sum(suppressWarnings(family$dev.resids(scored$y, family$linkinv(eta), scored$weights)))
    if (is.na(total)) Inf else total
  })
  deviances[pmin(seq_len(most), length(deviances))]
}
