#' Select the terms of a GLM
#'
#' Of two models that predict equally well, the one with fewer terms is better. These
#' look for the terms with the lowest AIC or BIC.
#'
#' * `select_stepwise()` adds or drops one term at a time, on the path of [stats::step()].
#'   `"backward"` and `"both"` start from all the terms, and `"forward"` from none.
#' * `select_exhaustive()` proves which subset is best, by branch and bound. It takes up
#'   to 100 terms for a linear model, and 30 otherwise. A search that has done about two
#'   minutes' work without finishing is refused.
#' * `select_lasso()` cross-validates a group lasso, and takes the largest penalty whose loss is
#'   within one standard error of the best, by their differences in each fold. It fits those terms
#'   without the penalty, and follows [set.seed()].
#'   `coef()` and `predict()` keep the penalty if given `shrunk = TRUE`. Ridge regression,
#'   `alpha = 0`, drops no term, so it is the full model unless you ask for that.
#'   [cross_validate()] scores it with its penalty.
#'
#' A factor enters or leaves whole, an interaction comes with the terms that it contains,
#' and offsets always stay. Printing names the terms that repeat others. Separation in the
#' selected model gives a warning that names the terms.
#'
#' Factors have the contrasts that `lm()` would give them. A column counts as a repeat only if what
#' is left of it is rounding, so powers of the year and a time stamp's interactions are fitted in
#' full. With more columns than rows, the limit is 3e-6 of the column's deviation.
#'
#' @section The lasso's penalty:
#' Each term pays for the standard deviation of what it adds to the linear predictor, times the root
#' of its number of coefficients. So a factor enters whole, and no unit or base level matters. With
#' one column in each term, this is glmnet's penalty, with the same `lambda`.
#'
#' `...` takes the `nfolds`, `foldid`, `lambda`, `nlambda` and `lambda.min.ratio` of
#' `glmnet::cv.glmnet()`. Any other of its arguments, such as `lower.limits`, has glmnet fit the
#' path, and so does a table with more columns than rows. That needs the package glmnet, which
#' penalises each column by itself. With `type.measure` the choice is glmnet's `lambda.1se`.
#'
#' @section Dispersion:
#' Gamma, inverse Gaussian, Tweedie and quasi families have a free dispersion. Their criterion is
#' the deviance over Pearson's dispersion, plus the penalty. One value serves the whole search: that
#' of the model which BIC chooses under the full model's. The shape of `"negbin"` or `"tweedie"` is
#' found in the same way, and again for the selected model.
#'
#' `dispersion = "likelihood"` gives the criterion of [stats::AIC()] for Gamma and inverse Gaussian
#' models. It keeps noise when amounts have a heavier tail than the family's.
#'
#' @param formula A formula with all the candidate terms, and any offsets.
#' @inheritParams fit_glm
#' @param direction A string: `"backward"`, `"forward"` or `"both"`.
#' @param criterion A string: `"aic"` or `"bic"`. For a linear model also `"cp"`, Mallows's Cp with
#'   the variance of the model that has every term, or `"adjr2"`, the highest adjusted R-squared.
#' @param min_size,max_size Whole numbers of terms. The search takes the best steps
#'   towards these limits even where they raise the criterion.
#' @param dispersion A string: `"pearson"` or `"likelihood"`, for a family whose dispersion is free.
#' @param alpha A number from 0 to 1: the lasso's share of the penalty. 1 is the lasso, 0 is ridge
#'   regression, and the elastic net lies between.
#' @param penalty A string: `"simplest"` for the largest penalty within one standard error of the
#'   best, or `"best"` for the one with the least held-out loss.
#' @param ... For `select_lasso()`, the arguments of the penalty below. Otherwise empty.
#' @return A list of class `occam_selection`, with [methods][formula.occam_selection]:
#' * `selected`: the labels of the terms.
#' * `coefficients`: as `glm()` gives them.
#' * `path`: a data frame of models, with `size`, `terms`, `df`, `deviance`, `AIC`, `BIC` and
#'   `chosen`. A stepwise path has each step's `action` and `term`, and by `"cp"` or `"adjr2"` both
#'   those statistics. A lasso path has a row for each penalty `lambda`, with its held-out `loss`
#'   and a matrix `shrunk` of the penalised coefficients, in original units.
#'   An exhaustive linear path has the least deviance of each size, with Mallows's `Cp` and
#'   `adj_r_squared`; for another GLM it has the best met at each size.
#' @seealso `vignette("databases")`, for a table in a database.
#' @concept AIC and BIC
#' @concept best subset
#' @concept lasso and regularization
#' @concept ridge regression
#' @examples
#' steps <- select_stepwise(mpg ~ ., mtcars)
#' steps
#' best <- select_exhaustive(carb ~ hp + wt + factor(cyl) + qsec, mtcars, poisson())
#' formula(best)
#' plot(select_exhaustive(mpg ~ ., mtcars))
#' @export
select_stepwise <- function(
  formula,
  data,
  family = stats::gaussian(),
  direction = c("backward", "forward", "both"),
  criterion = c("aic", "bic", "cp", "adjr2"),
  min_size = 0,
  max_size = NULL,
  weights = NULL,
  exposure = NULL,
  dispersion = c("pearson", "likelihood"),
  ...
) {
  check_dots(...)
  direction <- check_choice(direction, c("backward", "forward", "both"), "direction")
  criterion <- check_choice(
    # The default of earlier versions, which a caller may still pass on.
    if (identical(criterion, c("aic", "bic"))) "aic" else criterion,
    names(criterion_columns),
    "criterion"
  )
  problem <- selection_problem(formula, data, family, weights, exposure, direction == "forward")
  check_criterion_suits(problem, criterion)
  count <- length(problem$labels)
  sizes <- c(check_count(min_size, "min_size", 0), check_count(max_size %||% count, "max_size", 0))
  if (sizes[1] > min(sizes[2], count)) {
    stop_occam("{.arg min_size} is above {.arg max_size}, or the formula's {count} term{?s}.")
  }
  problem <- with_criterion(problem, dispersion, function(problem) {
    models <- walk_models(problem, direction, "bic", sizes)$models
    models[, ncol(models)]
  })
  found <- walk_models(problem, direction, criterion, sizes)
  new_model_selection(
    problem,

    "occam_stepwise",
    found$path,
    found$models,
    found$fits,
    criterion = criterion_columns[[criterion]],
    method = c(backward = "Backward", forward = "Forward", both = "Stepwise")[[direction]]
  )
}

# The `path`, with its `models` and their `fits`.
walk_models <- function(problem, direction, criterion, sizes) {
  count <- length(problem$labels)
  model <- rep(direction != "forward", count)
  searched <- searched_problem(problem, criterion)
  if (!problem$criterion$needs_means && !ranks_by_dispersion(problem)) {
    searched <- pooled_problem(searched)
  }
  fit <- score_models(searched, model, precise = TRUE)
  check_enough_rows(
    problem,
    fit$rank,
    'Use `direction = "forward"`, select_lasso() or select_filter().'
  )
  moves <- list(list(term = NA_integer_, model = model, fit = fit))
  report <- progress_reporter(environment())
  penalty <- criterion_penalty(problem, criterion)
  repeat {
    report(paste("Step", length(moves)), min(length(moves) / count, 1))
    move <- next_move(searched, model, fit, direction, penalty, sizes)
    if (is.null(move)) {
      break
    }
    model[move$term] <- !model[move$term]
    fit <- move$fit
    moves <- c(moves, list(c(move, list(model = model))))
  }
  models <- do.call(cbind, lapply(moves, `[[`, "model"))
  terms <- vapply(moves, `[[`, 0L, "term")
  fits <- lapply(
    stats::setNames(nm = c("coefficients", "steps", "rank", "deviance", "neg2_loglik")),
    function(name) {
      do.call(
        if (is.matrix(fit[[name]])) cbind else c,
        lapply(moves, function(move) move$fit[[name]])
      )
    }
  )
  action <- c("start", ifelse(models[cbind(terms, seq_along(terms))], "add", "drop")[-1])
  rows <- if (is_linear_criterion(criterion)) {
    fits$neg2_loglik <- problem$criterion$neg2_loglik(fits$deviance)
    full <- fit_models(problem, rep(TRUE, count), precise = TRUE)
    with_linear_criteria(model_rows(problem, models, fits), problem, full)
  } else {
    model_rows(problem, models, fits)
  }
  path <- new_frame(
    action = action,
    term = problem$labels[terms],
    !!!rows,
    chosen = seq_along(terms) == length(terms)
  )
  list(path = path, models = models, fits = fits)
}

# The terms that may be dropped, and then those that may be added.
allowed_moves <- function(problem, model, direction, sizes) {
  size <- sum(model)
  drops <- direction != "forward" && size > sizes[1]
  adds <- direction != "backward" && size < sizes[2]
  c(if (drops) droppable_terms(problem, model), if (adds) addable_terms(problem, model))
}

# With fewer terms to drop than this, fitting each is as quick as the inverse.
many_drops <- 20

# In a linear model of full rank, one inverse gives the cost of dropping each term. This gives the
# `terms` that cost clearly more than the three cheapest, and so need no fit of their own.
costly_drops <- function(problem, model, fit, terms, penalty) {
  features <- which(in_model(problem, model))
  if (!problem$linear || length(terms) < many_drops || fit$rank < length(features)) {
    return(integer())
  }
  inverse <- fit_models(problem, model, inverts = TRUE)$inverse
  runs <- rle(problem$term[features])
  rises <- .Call(C_drop_costs, inverse, fit$coefficients[features, 1], runs$lengths, job())
  changes <- problem$criterion$neg2_loglik(fit$deviance + rises) +
    penalty(fit$rank, fit$rank - runs$lengths)
  changes <- changes[match(terms, runs$values)]
  terms[changes > sort(changes)[3] + 0.01]
}

# step() ranks the moves of such a family by deviance over the present dispersion.
ranks_by_dispersion <- function(problem) {
  problem$criterion$extra > 0 && has_free_dispersion(problem$family)
}

# Enough features to repay a call, and few enough that their cross-products cost little.
features_at_once <- 128

# The fits of the model with each of the `terms` added or dropped. A problem with no `gram` takes
# them in batches, and keeps only each one's `deviance` and `rank`.
fit_moves <- function(problem, model, terms, near) {
  if (!is.null(problem$gram)) {
    return(fit_models(problem, xor(outer(seq_along(model), terms, "=="), model), near))
  }
  widths <- tabulate(problem$table$owner, length(model))[terms]
  fits <- lapply(unname(split(terms, cumsum(widths) %/% features_at_once)), function(batch) {
    kept <- which(replace(model, batch, TRUE))
    own <- narrowed_problem(problem, kept)
    fit_moves(own, model[kept], match(batch, kept), near[own$features])[c("deviance", "rank")]
  })
  do.call(Map, c(list(c), fits))
}

# The `term` to add or drop and the new `fit`, or NULL to stop.
next_move <- function(problem, model, fit, direction, penalty, sizes) {
  terms <- allowed_moves(problem, model, direction, sizes)
  if (length(terms) == 0) {
    return(NULL)
  }
  terms <- setdiff(terms, costly_drops(problem, model, fit, terms[model[terms]], penalty))
  fits <- fit_moves(problem, model, terms, fit$coefficients[, 1])
  changes <- if (ranks_by_dispersion(problem)) {
    (fits$deviance - fit$deviance) / fit$pearson * (problem$observed - fit$rank)
  } else {
    problem$criterion$neg2_loglik(fits$deviance) - problem$criterion$neg2_loglik(fit$deviance)
  }
  changes <- changes + penalty(fit$rank, fits$rank)
  # A term that adds no column is dropped first, and never added.
  idle <- fits$rank == fit$rank
  changes[!model[terms] & (idle | fits$rank >= problem$observed - 1)] <- Inf
  forced <- sum(model) < sizes[1] || sum(model) > sizes[2] || any(idle & model[terms])
  best <- if (any(idle & model[terms])) {
    max(which(idle & model[terms]))
  } else {
    which(changes <= min(changes) + 1e-9)[1]
  }
  if (changes[best] == Inf || (!forced && changes[best] >= 0)) {
    return(NULL)
  }
  near <- if (is.null(fits$coefficients)) fit$coefficients[, 1] else fits$coefficients[, best]
  moved <- score_models(problem, xor(seq_along(model) == terms[best], model), near, precise = TRUE)
  if (forced || moved$neg2_loglik + penalty(fit$rank, moved$rank) < fit$neg2_loglik + 1e-7) {
    list(term = terms[best], fit = moved)
  }
}
