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
#'   such as [fit_lda()], [stats::lm()] or [stats::glm()]; or a named list of them.
#' @param grid A data frame with a row of settings for each candidate, or a named list of
#'   values to cross. A setting goes to the models that name it, or to all if none does.
#' @param folds A whole number of random folds, or a vector with each row's fold.
#' @param measure A string: `"error"`, `"auc"` or `"log_loss"` for classes; `"rmse"`, `"mae"`
#'   or `"gini"` for numbers; `"deviance"` for GLMs. Or a `function(truth, estimate, weights)`
#'   to minimise. By default the mean deviance of GLMs, and otherwise the error rate or RMSE.
#' @param weights A numeric vector, or the name of a column. They go to the model, and
#'   weight the measure.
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
  planned <- with_plan_columns(recipes, data)
  recipes <- planned$recipes
  data <- planned$data
  group <- group %||%
    unlist(lapply(recipes, function(recipe) if (!inherits(recipe, "formula")) recipe$group))[1]
  models <- as_named_list(model, "model", is.function, "a function such as fit_lda or lm")
  if (!is.null(measure) && !is.function(measure)) {
    measure <- check_choice(measure, cv_measures, "measure")
  }
  reserved <- unlist(Filter(is_column_name, list(weights, strata, group)))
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

# What a model gets of one fold: a `formula`, the `train` and `test` rows, how many of
# those had an `unseen` level, and the formula's `size`.
prepare_fold <- function(recipe, train, test, reserved) {
  if (inherits(recipe, "occam_plan")) {
    return(prepare_plan_fold(recipe, train, test, reserved))
  }
  hidden <- setdiff(reserved, all.vars(recipe))
  train <- without_columns(train, hidden)
  terms <- if (!identical(recipe[[3]], quote(.))) formula_terms(recipe, train)
  variables <- as.list(attr(terms, "variables"))[-(1:2)]
  used <- if (is.null(terms)) {
    setdiff(names(train), all.vars(recipe[[2]]))
  } else {
    used_columns(as.expression(variables), train, environment(recipe))
  }
  as_factors <- Filter(
    function(variable) rlang::is_call(variable, c("factor", "as.factor", "ordered")),
    variables
  )
  unseen <- logical(nrow(test))
  for (name in used) {
    if (
      !is.factor(train[[name]]) &&
        !is.character(train[[name]]) &&
        !name %in% all.vars(as.expression(as_factors))
    ) {
      next
    }
    known <- train[[name]][by_frequency(train[[name]], name)]
    new <- !test[[name]] %in% known & !is.na(test[[name]])
    test[[name]][new] <- known[1]
    unseen <- unseen | new
  }
  list(
    formula = recipe,
    train = train,
    test = test,
    unseen = sum(unseen),
    size = length(attr(terms, "term.labels") %||% used)
  )
}

# The first row of each distinct value, the most common first.
by_frequency <- function(values, name) {
  groups <- value_groups(values, name)
  match(order(-tabulate(groups)), groups)
}

# The `estimate` of each candidate, and for a GLM its `family`.
fold_predictions <- function(candidates, parts, models, weights) {
  # Candidates that differ only in their neighbours share one search.
  shares_search <- vapply(models, identical, TRUE, fit_knn)[candidates$model]
  settings <- Map(
    function(arguments, shares) arguments[!(shares & names(arguments) == "k")],
    candidates$arguments,
    shares_search
  )
  batches <- vctrs::vec_group_loc(new_frame(
    recipe = candidates$recipe,
    model = candidates$model,
    settings = settings
  ))$loc
  predictions <- vector("list", length(settings))
  for (batch in batches) {
    part <- parts[[candidates$recipe[batch[1]]]]
    arguments <- candidates$arguments[[batch[1]]]
    k <- if (shares_search[batch[1]]) {
      vapply(
        candidates$arguments[batch],
        function(given) check_count(given[["k"]] %||% formals(fit_knn)$k, "k"),
        0L
      )
    }
    if (length(k)) {
      arguments$k <- max(k)
    }
    given <- with_exposure(part, arguments, weights)
    call <- as.call(c(
      quote(model),
      given$formula,
      data = quote(train),
      arguments,
      if (!is.null(given$weights)) given["weights"]
    ))
    fit <- eval(call, list(model = models[[candidates$model[batch[1]]]], train = given$train))
    predictions[batch] <- if (length(k)) {
      lapply(
        knn_predictions(fit, part$test, sort(unique(k)))[match(k, sort(unique(k)))],
        function(estimate) {
          list(estimate = estimate, prior = if (is.matrix(estimate)) knn_prior(fit))
        }
      )
    } else {
      list(list(
        estimate = response_of(fit, part$test),
        family = if (inherits(fit, "glm")) {
          fit$family
        } else if (inherits(fit, "occam_model_selection")) {
          state_of(fit)$family
        }
      ))
    }
    for (i in batch[!is.null(given$times)]) {
      predictions[[i]]$estimate <- predictions[[i]]$estimate * given$times
    }
  }
  predictions
}

response_of <- function(fit, rows) {
  if (inherits(fit, "glm")) {
    return(predict(fit, rows, type = "response"))
  }
  classifies <- inherits(fit, c("occam_lda", "occam_qda")) ||
    (inherits(fit, "occam_knn") && is.factor(state_of(fit)$y))
  predicted <- if (classifies) predict(fit, rows, type = "prob") else predict(fit, rows)
  if (is.list(predicted) && !is.data.frame(predicted)) predicted$posterior else predicted
}

default_measure <- function(truth, predictions) {
  families <- unique(lapply(predictions, function(predicted) predicted$family$family))
  if (length(families) == 1 && !is.null(families[[1]])) {
    "deviance"
  } else if (is.factor(truth) || NCOL(predictions[[1]]$estimate) > 1) {
    "error"
  } else {
    "rmse"
  }
}

score_fold <- function(truth, predicted, weights, measure) {
  estimate <- predicted$estimate
  if (anyNA(estimate)) {
    stop_occam(
      "The model predicted NA for some rows.",
      i = "Fill in or remove the missing values in {.arg data} first."
    )
  }
  if (is.function(measure)) {
    return(check_number(measure(truth, estimate, weights), "measure()", -Inf, Inf))
  }
  if (measure == "deviance") {
    family <- predicted$family %||%
      stop_occam('{.code measure = "deviance"} needs every model to be a GLM.')
    y <- if (is.factor(truth)) as.double(as.integer(truth) > 1) else truth
    return(sum(family$dev.resids(y, estimate, weights)) / sum(weights))
  }
  for_classes <- measure %in% c("error", "auc", "log_loss")
  if (for_classes && !is.factor(truth) && all(truth %in% 0:1)) {
    truth <- factor(truth, 0:1)
  }
  if (measure == "error" && !is.null(predicted$prior)) {
    estimate <- choose_class(estimate, prior = predicted$prior)
  }
  scores <- score_predictions(truth, estimate, weights)
  value <- if (measure == "error") 1 - scores$accuracy else scores[[measure]]
  if (length(value) == 0) {
    stop_occam(
      "The measure {.val {measure}} is for {if (for_classes) 'classes' else 'numbers'}, and the
       outcome is not."
    )
  }
  if (is.na(value)) {
    stop_occam(
      "The measure {.val {measure}} is not defined in some fold.",
      i = "It needs probabilities, or more than one kind of outcome: try fewer folds."
    )
  }
  value
}
