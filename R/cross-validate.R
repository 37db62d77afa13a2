#' Cross-validation
#'
#' Fits a model without each fold in turn, and scores its predictions for that fold.
#' Every candidate sees the same folds, which by default keep the shares of an
#' outcome's classes.
#'
#' Predictions are on the scale of the outcome. A level that a fold's training rows lack
#' is scored as their most common one, and printing counts such rows. A grid over the `k`
#' of [fit_knn()] searches for neighbours once in each fold.
#'
#' Each fold counts by its weight, and the RMSE is the root of the mean over all rows. A summary in
#' a formula, such as `mean(x)`, is that of the fold's training rows.
#'
#' A plan is fitted again in each fold, and its `group` stays together. Its exposure is the offset
#' of a GLM with a log link. Any other regression is fitted to the rate, weighted by the exposure.
#'
#' `simplest` marks the simplest candidate within one standard error of the best. Simpler
#' means fewer terms in the formula; then an earlier model in the list; then a larger `k`
#' or `shrinkage`, and a smaller value of any other setting.
#'
#' @param x A formula or a [plan][feat_plan], or a named list of them to compare. They must
#'   share the outcome.
#' @param data A data frame.
#' @param model A `function(formula, data, ...)` whose result has a `predict()` method,
#'   such as [fit_lda()], [stats::lm()] or [stats::glm()]; or a named list of them. One that
#'   would lose the weights, the exposure or a setting is refused.
#' @param grid A data frame with a row of settings for each candidate, or a named list of
#'   values to cross. A setting goes to the models that name it, or to all if none does.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param measure A string: `"error"`, `"auc"` or `"log_loss"` for classes; `"rmse"`, `"mae"`
#'   or `"gini"` for numbers; `"deviance"` for GLMs. Or a `function(truth, estimate, weights)`
#'   to minimise. By default the mean deviance of GLMs, and otherwise the error rate or RMSE.
#' @param weights A numeric vector, or the name of a column. They go to the model and to
#'   any plan, and weight the measure. By default those of the plan.
#' @inheritParams split_holdout
#' @param ... More arguments for the models, passed on as the settings of `grid` are.
#' @return A data frame of class `occam_cv`, with a row for each candidate: its `formula`
#'   and `model` where those were lists, the grid's columns, the `mean` over folds and its
#'   standard error `se`, and the logical `best` and `simplest`.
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
  ...
) {
  data <- as_frame(data)
  recipes <- as_named_list(x, "x", is_recipe, "a formula or a plan")
  planned <- with_plan_columns(recipes, data, weights)
  recipes <- planned$recipes
  data <- planned$data
  group <- group %||% plans_own(recipes, "group")
  weights <- weights %||% plans_own(recipes, "weights")
  models <- as_named_list(model, "model", is.function, "a function such as fit_lda or lm")
  if (!is.null(measure) && !is.function(measure)) {
    measure <- check_choice(measure, cv_measures, "measure")
  }
  reserved <- c(unlist(Filter(is_column_name, list(weights, strata, group))), planned$added)
  truth <- shared_outcome(recipes, data)
  if (!is.null(weights)) {
    weights <- check_weights(row_values(weights, data, "weights"), nrow(data))
  }
  folds <- as_folds(folds, data, strata %||% if (is.factor(truth)) truth, group)
  candidates <- cv_candidates(recipes, models, as_grid(grid), list(...))
  results <- map_steps(seq_len(max(folds)), "Fold", function(fold) {
    held <- folds == fold
    parts <- lapply(
      recipes,
      prepare_fold,
      vctrs::vec_slice(data, !held),
      vctrs::vec_slice(data, held),
      reserved
    )
    predictions <- fold_predictions(candidates, parts, models, weights[!held])
    measure <<- measure %||% default_measure(truth, predictions)
    mass <- weights[held] %||% rep(1, sum(held))
    scores <- vapply(
      predictions,
      function(predicted) {
        if (sum(mass) > 0) score_fold(truth[held], predicted, mass, measure) else 0
      },
      0
    )
    list(
      scores = scores,
      mass = sum(mass),
      unseen = max(vapply(parts, `[[`, 0, "unseen")),
      sizes = vapply(parts, `[[`, 0, "size")
    )
  })
  new_cv(candidates, results, measure)
}

cv_measures <- c("error", "auc", "log_loss", "rmse", "mae", "gini", "deviance")

# A single value stays unnamed.
as_named_list <- function(x, arg, is_one, wanted) {
  if (missing(x)) {
    stop_occam("{.arg {arg}} is missing: give {wanted}.")
  }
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
  inherits(x, c("formula", "occam_plan"))
}

shared_outcome <- function(recipes, data) {
  outcomes <- lapply(recipes, function(recipe) {
    formula <- stats::formula(recipe)
    check_formula(formula)
    used_columns(formula[[2]], data, environment(formula))
    as_outcome(
      evaluate_in(formula[[2]], data, environment(formula)),
      deparse1(formula[[2]]),
      nrow(data)
    )
  })
  if (length(unique(outcomes)) > 1) {
    stop_occam("The formulas have different outcomes, so their errors cannot be compared.")
  }
  outcomes[[1]]
}

as_grid <- function(grid) {
  if (is.null(grid)) {
    return(frame_of(n = 1L))
  }
  if (
    !is.list(grid) ||
      !rlang::is_named(grid) ||
      !all(lengths(grid) > 0) ||
      any(names(grid) %in% c("formula", "model", "mean", "se"))
  ) {
    stop_argument(grid, "grid", "a data frame of settings, or a named list of their values")
  }
  if (is.data.frame(grid)) {
    plain_frame(grid)
  } else {
    expand.grid(grid, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
  }
}

# A `table` with a row for each candidate, and for each its `recipe`, `model` and `arguments`.
cv_candidates <- function(recipes, models, grid, fixed) {
  if (length(fixed) && !rlang::is_named(fixed)) {
    stop_occam("Further arguments for the model must be named.")
  }
  named <- lapply(models, function(model) names(formals(args(model))))
  for (setting in c(names(grid), names(fixed))) {
    if (!any(vapply(models, takes_argument, TRUE, setting))) {
      stop_swallowed("model", setting, "that setting")
    }
  }
  takes <- function(model, settings) settings %in% named[[model]] | !settings %in% unlist(named)
  each <- lapply(seq_along(models), function(model) {
    settings <- vctrs::vec_unique(grid[takes(model, names(grid))])
    arguments <- lapply(seq_len(nrow(settings)), function(i) {
      c(
        lapply(settings, function(values) as.vector(values[[i]])),
        fixed[takes(model, names(fixed))]
      )
    })
    list(
      table = vctrs::vec_cbind(new_frame(model = rep(model, nrow(settings))), settings),
      arguments = arguments
    )
  })
  table <- vctrs::vec_rbind(!!!lapply(each, `[[`, "table"))
  rows <- rep(seq_len(nrow(table)), length(recipes))
  recipe <- rep(seq_along(recipes), each = nrow(table))
  labels <- new_frame(formula = names(recipes)[recipe], model = names(models)[table$model[rows]])
  list(
    table = frame_of(c(labels, vctrs::vec_slice(table[-1], rows)), n = length(rows)),
    recipe = recipe,
    model = table$model[rows],
    arguments = unlist(lapply(each, `[[`, "arguments"), FALSE)[rows]
  )
}
