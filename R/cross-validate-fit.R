# Fitting the candidates on one fold. `known` keeps what the first fold showed.

# The `estimate` of each candidate, and for a GLM its `family`.
fold_predictions <- function(candidates, parts, models, weights, known) {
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
      vapply(candidates$arguments[batch], FUN.VALUE = 0L, function(given) {
        check_count(given[["k"]] %||% formals(fit_knn)$k, "k")
      })
    }
    arguments$k <- if (length(k)) max(k) else arguments[["k"]]
    model <- models[[candidates$model[batch[1]]]]
    if (lacks_features(model, part)) {
      predictions[batch] <- list(list(estimate = overall_estimate(part, weights)))
      next
    }
    found <- fit_exposed(model, part, arguments, weights, known, as.character(batch[1]))
    predictions[batch] <- if (length(k)) {
      neighbor_predictions(found$fit, part$test, k, is.null(arguments[["smoothing"]]))
    } else {
      list(list(estimate = response_of(found$fit, part$test), family = family_of(found$fit)))
    }
    for (i in batch[found$route == "rate"]) {
      predictions[[i]]$estimate <- predictions[[i]]$estimate * part$test[[part$exposure]]
    }
  }
  predictions
}

# A plan may find nothing worth keeping, and these fits need a column.
lacks_features <- function(model, part) {
  identical(part$formula[[3]], 1) &&
    any(vapply(c(fit_lda, fit_qda, fit_knn, fit_ppr, fit_pcr, fit_pls), identical, TRUE, model))
}

# The classes' shares, or the overall rate times the exposure.
overall_estimate <- function(part, weights) {
  y <- formula_outcome(part$formula, part$train)
  weights <- weights %||% rep(1, length(y))
  if (is.factor(y)) {
    shares <- stats::setNames(group_sums(y, nlevels(y), weights) / sum(weights), levels(y))
    return(rep(1, nrow(part$test)) %o% shares)
  }
  units <- function(rows) if (is.null(part$exposure)) rep(1, nrow(rows)) else rows[[part$exposure]]
  units(part$test) * sum(weights * y) / sum(weights * units(part$train))
}

# With the `smoothed` probabilities that log loss needs, if the user chose no smoothing.
neighbor_predictions <- function(fit, rows, k, smooths) {
  sizes <- sort(unique(k))
  Map(knn_predictions(fit, rows, sizes)[match(k, sizes)], k, f = function(estimate, k) {
    if (!is.matrix(estimate)) {
      return(list(estimate = estimate))
    }
    prior <- knn_prior(fit)
    shares <- if (fit$balance) (prior > 0) / sum(prior > 0) else prior / sum(prior)
    smoothed <- if (smooths) smoothed_votes(estimate, shares, k, 1)
    list(estimate = estimate, prior = prior, smoothed = smoothed)
  })
}

family_of <- function(fit) {
  if (inherits(fit, "glm")) {
    fit$family
  } else if (is_glm(fit)) {
    state_of(fit)$family
  }
}

# The `fit`, and the `route` by which it got the exposure: as its own "argument", as an "offset", as
# the weights of a "rate", or by "none".
fit_exposed <- function(model, part, arguments, weights, known, key) {
  route <- known$routes[[key]] %||% exposure_route(model, part, arguments)
  # A function of the user's may have a family inside, which only its fit can show.
  if (is.null(route)) {
    given <- exposed_input(part, "offset", weights)
    trial <- tryCatch(
      suppressWarnings(call_model(model, given, arguments)),
      error = function(error) NULL
    )
    family <- family_of(trial)
    route <- if (!is.null(family) && takes_offset(family)) "offset" else plain_route(part)
  }
  if (route == "none" && !is.null(part$exposure) && known$strict) {
    stop_occam(
      "This model cannot take an {.arg exposure}: its outcome is not a number that can become
       a rate.",
      i = 'For an event, use {.fn fit_glm} with {.code family = binomial("cloglog")}.'
    )
  }
  known$routes[[key]] <- route
  given <- exposed_input(part, route, weights)
  list(fit = fit_candidate(model, given, arguments, part$test), route = route)
}

# NULL if the model's arguments do not tell.
exposure_route <- function(model, part, arguments) {
  if (is.null(part$exposure)) {
    return("none")
  }
  if ("exposure" %in% names(formals(args(model))) && takes_argument(model, "exposure")) {
    return("argument")
  }
  if (!is.null(arguments[["family"]])) {
    return(
      if (takes_offset(as_family(arguments[["family"]]))) "offset" else plain_route(part, TRUE)
    )
  }
  plain <- c(stats::lm, stats::glm, fit_knn, fit_ppr, fit_pcr, fit_pls, fit_lda, fit_qda)
  if (any(vapply(plain, identical, TRUE, model))) plain_route(part)
}

# A GLM's event counts as a number.
plain_route <- function(part, is_glm = FALSE) {
  outcome <- part$formula[[2]]
  y <- if (is.name(outcome)) part$train[[as.character(outcome)]]
  if (is.numeric(y) || (is_glm && !is.null(y))) "rate" else "none"
}

# The `formula`, `train`, `weights` and `exposure` that take the exposure to a model by a route.
exposed_input <- function(part, route, weights) {
  given <- list(
    formula = part$formula,
    train = part$train,
    weights = weights,
    group = part$group,
    route = route,
    name = part$exposure
  )
  exposure <- if (route != "none") part$train[[part$exposure]]
  if (route == "offset") {
    check_positive(
      c(exposure, part$test[[part$exposure]]),
      part$exposure,
      "an offset",
      "Remove those rows."
    )
    given$formula[[3]] <- call(
      "+",
      given$formula[[3]],
      call("offset", call("log", as.name(part$exposure)))
    )
  } else if (route == "rate") {
    outcome <- as.character(part$formula[[2]])
    totals <- outcome_matrix(as_outcome(part$train[[outcome]], outcome, nrow(part$train)))[, 1]
    given$train[[outcome]] <- ifelse(exposure > 0, totals / exposure, 0)
    given$weights <- exposure * weights %||% 1
  }
  given
}

# The weights go by value, since lm() would look for their name in the formula's environment.
call_model <- function(model, given, arguments) {
  call <- as.call(c(
    quote(model),
    given$formula,
    data = quote(train),
    arguments,
    if (!is.null(given$weights) && takes_argument(model, "weights")) given["weights"],
    # Another model's `group` may mean something else.
    if (identical(model, discover_features)) given["group"],
    if (given$route == "argument") list(exposure = given$name)
  ))
  eval(call, list(model = model, train = given$train))
}

fit_candidate <- function(model, given, arguments, test) {
  weighted <- length(given$weights) && min(given$weights) < max(given$weights)
  lost <- if (given$route == "rate") "the exposure" else "the weights"
  if (weighted && !takes_argument(model, "weights")) {
    stop_swallowed("model", "weights", lost)
  }
  fit <- call_model(model, given, arguments)
  if (weighted && inherits(fit, "lm") && length(unique(stats::weights(fit))) < 2) {
    stop_swallowed("model", "weights", lost)
  }
  if (given$route == "offset") {
    check_uses_offset(fit, utils::head(test, 20), given$name)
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
  # Without its penalty, ridge regression is only the full model.
  if (is_ridge(fit)) {
    return(predict(fit, rows, shrunk = TRUE))
  }
  classifies <- inherits(fit, c("occam_lda", "occam_qda")) ||
    (inherits(fit, "occam_knn") && is.factor(state_of(fit)$y))
  predicted <- if (classifies) predict(fit, rows, type = "prob") else predict(fit, rows)
  if (is.list(predicted) && !is.data.frame(predicted)) predicted$posterior else predicted
}
