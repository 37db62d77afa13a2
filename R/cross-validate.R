# Cross-validation. The -grid file lists the candidates. For each fold, -fold and -plan prepare the
# rows, -fit fits the candidates, and -score scores them.

#' Cross-validation
#'
#' Fits a model without each fold in turn, and scores its predictions for that fold.
#' Every candidate sees the same folds, which by default keep the shares of an
#' outcome's classes.
#'
#' Predictions are on the scale of the outcome. A level that a fold's training rows lack
#' is scored as their most common one, and printing counts such rows. Each fold counts by its
#' weight, and the RMSE is the root of the mean over all rows. A summary in a formula, such as
#' `mean(x)`, is that of the fold's training rows.
#'
#' A plan is fitted again in each fold, and one that [fit_features()] would refuse is refused. Its
#' own folds keep `group` together, and any folds that you give. [discover_features()] gets `group`
#' too.
#'
#' The exposure reaches a model as [fit_glm()] describes: as the offset of a log, logit or cloglog
#' GLM, and for any other regression as the weights of a rate. A classifier cannot take one. The
#' Gini and the AUC allow for it, or for an `offset(log())` in the formula.
#'
#' As in `glm()`, an `offset` may be an expression of columns, and with a binomial `family` the
#' outcome may be `cbind(successes, failures)`. It is then scored as a share, weighted by the
#' trials.
#'
#' Deviances are all of the first candidate's family, so that they can be compared. Under log loss,
#' [fit_knn()] gets a `smoothing` of 1 unless you give one. A grid over its `k` searches for
#' neighbours once in each fold.
#'
#' @section Time:
#' With `time`, the rows are cut into `folds` periods. Each but the first is predicted from those
#' before it, so no model trains on the future. The same goes for `folds` from
#' [`split_folds(time =)`][split_folds], and for dates as `folds`, where each date is a period. A
#' column that `time` names is a feature only if the formula names it too.
#'
#' @section The simplest candidate:
#' Some folds are hard for every candidate, so candidates are compared by their differences in each
#' fold. `simplest` marks the simplest one that is behind the best by no more than the standard
#' error of those differences. Simpler means fewer terms; then an earlier model in the list; then a
#' larger `k`, `shrinkage`, `smoothing` or `min_share`, and a smaller value of any other setting or
#' of a step's `k`.
#'
#' @param x A formula or a [plan][feat_plan], or a named list of them to compare. They must
#'   share the outcome.
#' @param data A data frame.
#' @param model A `function(formula, data, ...)` whose result has a `predict()` method,
#'   such as [fit_lda()], [stats::lm()] or [stats::glm()]; or a named list of them. One that
#'   would lose the weights, the exposure or a setting is refused.
#' @param grid A data frame with a row of settings for each candidate, or a named list of
#'   values to cross. A setting goes to the models that name it; else to the plans' steps that
#'   take it, such as `bins`; else to all models. A name such as `feat_cluster.k` goes to that step.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param measure A string: `"error"`, `"auc"` or `"log_loss"` for classes; `"rmse"`, `"mse"`,
#'   `"mae"` or `"gini"` for numbers; `"deviance"` for GLMs. Or a
#'   `function(truth, estimate, weights)` to minimise.
#'   It gets `exposure` too if it names it. By default the mean deviance of GLMs,
#'   the log loss of probabilities, and otherwise the error rate or RMSE.
#' @param weights A numeric vector, or the name of a column. They go to the model and to
#'   any plan, and weight the measure. By default those of the plan.
#' @param exposure A numeric vector, or the name of a column. By default that of the plan.
#' @inheritParams split_holdout
#' @param ... More arguments for the models, passed on as the settings of `grid` are.
#' @return A data frame of class `occam_cv`, with a row for each candidate: its `formula`
#'   and `model` where those were lists, the grid's columns, the `mean` over folds and its
#'   standard error `se`, the logical `best` and `simplest`, and `se_behind`, the standard error of
#'   its difference from the best.
#' @concept k-fold
#' @concept hyperparameter tuning
#' @examples
#' set.seed(1)
#' result <- cross_validate(Species ~ ., iris, fit_knn, grid = list(k = c(1, 5, 15, 45)))
#' result
#' plot(result)
#' cross_validate(list(line = mpg ~ wt, curve = mpg ~ poly(wt, 2)), mtcars, lm)
#' @export
cross_validate <- function(
  x,
  data,
  model,
  grid = NULL,
  folds = 10,
  measure = NULL,
  weights = NULL,
  strata = NULL,
  group = NULL,
  exposure = NULL,
  time = NULL,
  ...
) {
  data <- as_frame(data)
  if (!is.null(time)) {
    folds <- split_folds(data, folds, strata, group, time)
  }
  forward <- are_in_time(folds)
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  data <- without_empty(data, empty)
  recipes <- as_named_list(x, "x", is_recipe, "a formula or a plan")
  models <- as_named_list(model, "model", is.function, "a function such as fit_lda or lm")
  if (!is.null(measure) && !is.function(measure)) {
    measure <- check_choice(measure, cv_measures, "measure")
  }
  written <- read_glm_notation(recipes, data, without_empty(weights, empty), rlang::enquos(...))
  recipes <- written$recipes
  weights <- written$weights
  truth <- shared_outcome(recipes, data)
  given <- list(
    exposure = exposure,
    weights = weights,
    group = group,
    folds = if (length(folds) > 1) folds
  )
  recipes <- lapply(recipes, function(recipe) {
    if (is_plan(recipe)) plan_without(recipe, empty) else recipe
  })
  shared <- with_shared_columns(recipes, data, lapply(given, without_empty, empty))
  data <- shared$data
  reserved <- c(shared$reserved, column_names_among(strata, time))
  weights <- if (!is.null(shared$weights)) check_weights(data[[shared$weights]], nrow(data))
  exposures <- scoring_exposure(shared, truth)
  folds <- as_folds(
    without_empty(folds, empty),
    data,
    without_empty(strata, empty) %||% if (is.factor(truth)) truth,
    if (!forward || !is.null(group)) shared$group
  )
  candidates <- cv_candidates(shared$recipes, models, as_grid(grid), written$arguments)
  for (plan in Filter(is_plan, candidates$recipes)) {
    fit_plan_fold(plan, data, reserved, quietly = TRUE)
  }
  # What the first fold shows of the models serves the others too.
  known <- list2env(list(measure = measure, routes = list(), strict = !is.null(exposure)))
  results <- map_steps(seq(1 + forward, max(folds)), "Fold", function(fold) {
    held <- folds == fold
    learning <- if (forward) folds < fold else !held
    train <- vctrs::vec_slice(data, learning)
    test <- vctrs::vec_slice(data, held)
    parts <- lapply(candidates$recipes, prepare_fold, train, test, reserved, shared$given_exposure)
    parts <- lapply(parts, c, list(group = if (length(shared$group)) train[[shared$group]]))
    predictions <- fold_predictions(candidates, parts, models, weights[learning], known)
    known$measure <- known$measure %||% default_measure(truth, predictions)
    known$family <- known$family %||% predictions[[1]]$family
    mass <- weights[held] %||% rep(1, sum(held))
    scores <- vapply(predictions, FUN.VALUE = 0, function(predicted) {
      if (sum(mass) > 0) score_fold(truth[held], predicted, mass, exposures[held], known) else 0
    })
    list(
      scores = scores,
      mass = sum(mass),
      unseen = max(vapply(parts, `[[`, 0, "unseen")),
      sizes = vapply(parts, `[[`, 0, "size")
    )
  })
  new_cv(candidates, results, known, gap_record(NULL, empty), forward)
}

# The exposure that the measure allows for: the one given, or else that of a formula's offset.
scoring_exposure <- function(shared, truth) {
  name <- shared$exposure
  for (recipe in Filter(Negate(is_plan), shared$recipes)) {
    name <- name %||% offset_exposure(recipe[[3]], names(shared$data))
  }
  if (!is.null(name) && nlevels(truth) <= 2) {
    read_exposure(name, shared$data, truth, "of the formula")$values
  }
}

# The column `e` of an `offset(log(e))`, or NULL.
offset_exposure <- function(code, columns) {
  if (rlang::is_call(code, "offset", 1) && rlang::is_call(code[[2]], "log", 1)) {
    return(if (is.name(code[[2]][[2]])) Find(function(name) name %in% columns, all.vars(code)))
  }
  if (rlang::is_call(code, c("+", "-"))) {
    unlist(lapply(as.list(code)[-1], offset_exposure, columns))[1]
  }
}

cv_measures <- c("error", "auc", "log_loss", "rmse", "mse", "mae", "gini", "deviance")

# A single value stays unnamed.
as_named_list <- function(x, arg, is_one, wanted) {
  check_given(x, arg, wanted)
  if (is_one(x)) {
    return(list(x))
  }
  if (
    !is.list(x) ||
      !length(x) ||
      !all(vapply(x, is_one, TRUE)) ||
      !rlang::is_named(x) ||
      anyDuplicated(names(x))
  ) {
    stop_argument(x, arg, paste0(wanted, ", or a list of them with different names"))
  }
  x
}

is_recipe <- function(x) {
  inherits(x, "formula") || is_plan(x)
}

shared_outcome <- function(recipes, data) {
  outcomes <- lapply(recipes, function(recipe) {
    formula <- stats::formula(recipe)
    check_formula(formula)
    formula_outcome(formula, data)
  })
  if (length(unique(outcomes)) > 1) {
    stop_occam("The formulas have different outcomes, so their errors cannot be compared.")
  }
  outcomes[[1]]
}
