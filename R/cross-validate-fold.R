# Fitting and scoring the candidates on one fold.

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
    known <- by_frequency(train[[name]], name)
    new <- !test[[name]] %in% known & !is.na(test[[name]])
    test[[name]][new] <- known[1]
    unseen <- unseen | new
  }
  list(
    formula = frozen_formula(recipe, variables, train),
    train = train,
    test = test,
    unseen = sum(unseen),
    size = length(attr(terms, "term.labels") %||% used)
  )
}

# Most models would compute a term such as x - mean(x) from the held-out rows' own mean.
frozen_formula <- function(formula, variables, train) {
  env <- environment(formula)
  for (call in Filter(function(call) !is_elementwise(call, names(train), env), variables)) {
    used <- .subset(train, intersect(all.vars(call), names(train)))
    # Anything else is the model's own notation, such as s(x).
    values <- try_call(call, used, env)
    if (
      !is.atomic(values) ||
        NROW(values) != nrow(train) ||
        is_standard_term(call, names(train), env, values)
    ) {
      next
    }
    learned <- learn_calls(list(call), used, env)
    if (learned$dependent) {
      stop_dependent(deparse1(call))
    }
    if (!identical(learned$calls[[1]], freeze_call(call, used, env, FALSE))) {
      formula[[3]] <- replace_call(formula[[3]], call, learned$calls[[1]])
    }
  }
  formula
}

replace_call <- function(code, old, new) {
  if (identical(code, old)) {
    new
  } else if (is.call(code)) {
    map_parts(code, replace_call, old, new)
  } else {
    code
  }
}

# The distinct values, the most common first.
by_frequency <- function(values, name) {
  groups <- value_groups(values, name)
  values[match(order(-tabulate(groups)), groups)]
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
    fit <- fit_candidate(models[[candidates$model[batch[1]]]], given, arguments, part$test)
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

fit_candidate <- function(model, given, arguments, test) {
  weighted <- length(given$weights) && min(given$weights) < max(given$weights)
  lost <- if (is.null(given$times)) "the weights" else "the exposure"
  takes_weights <- !is.null(given$weights) && takes_argument(model, "weights")
  if (weighted && !takes_weights) {
    stop_swallowed("model", "weights", lost)
  }
  # The weights go by value, since lm() would look for their name in the formula's environment.
  call <- as.call(c(
    quote(model),
    given$formula,
    data = quote(train),
    arguments,
    if (takes_weights) given["weights"]
  ))
  fit <- eval(call, list(model = model, train = given$train))
  if (weighted && inherits(fit, "lm") && length(unique(stats::weights(fit))) < 2) {
    stop_swallowed("model", "weights", lost)
  }
  if (!is.null(given$offset)) {
    check_uses_offset(fit, utils::head(test, 20), given$offset)
  }
  fit
}

check_uses_offset <- function(fit, rows, exposure) {
  doubled <- replace(rows, exposure, 2 * rows[[exposure]])
  if (
    identical(suppressWarnings(response_of(fit, rows)), suppressWarnings(response_of(fit, doubled)))
  ) {
    stop_occam(
      "The function in {.arg model} ignores the formula's offset, so the exposure would be lost."
    )
  }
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
