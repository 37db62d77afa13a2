# For cross_validate(): the plans' vectors become columns, so that they are split with the rows.
# A plan without weights of its own takes the `weights` of the whole.
with_plan_columns <- function(plans, data, weights) {
  given <- names(data)
  for (i in which(vapply(plans, inherits, TRUE, "occam_plan"))) {
    plans[[i]]$weights <- plans[[i]]$weights %||%
      if (!identical(weights, plans[[i]]$exposure)) weights
    for (part in c("exposure", "group", "weights")) {
      if (is.null(plans[[i]][[part]]) || is_column_name(plans[[i]][[part]])) {
        next
      }
      name <- names_beside(paste0(".", part), data)
      data[[name]] <- row_values(plans[[i]][[part]], data, part)
      plans[[i]][[part]] <- name
    }
    if (length(plans[[i]]$folds) > 1) plans[[i]]$folds <- min(5, length(unique(plans[[i]]$folds)))
  }
  list(recipes = plans, data = data, added = setdiff(names(data), given))
}

# What the first plan that has one gives as its `part`.
plans_own <- function(recipes, part) {
  unlist(lapply(unname(recipes), function(recipe) {
    if (!inherits(recipe, "formula")) recipe[[part]]
  }))[1]
}

# As prepare_fold(), with the plan fitted to the training rows alone.
prepare_plan_fold <- function(recipe, train, test, reserved) {
  own <- c(all.vars(recipe$formula), recipe$exposure, recipe$group, recipe$weights)
  hidden <- setdiff(reserved, own)
  features <- fit_features(recipe, without_columns(train, hidden))
  train <- fitted(features)
  # A column with one value tells nothing, and lm() refuses such a factor.
  varying <- Filter(
    function(name) vctrs::vec_unique_count(train[[name]]) > 1,
    state_of(features)$features
  )
  formula <- selected_formula(recipe$formula, feature_labels_of(varying, NULL))
  unseen <- FALSE
  test <- withCallingHandlers(predict(features, test), occam_unseen = function(warning) {
    invokeRestart("muffleWarning")
  })
  for (name in varying) {
    # A step gives NA for a level that it has not seen.
    gaps <- is.na(test[[name]]) & !anyNA(train[[name]])
    test[[name]][gaps] <- by_frequency(train[[name]], name)[1]
    unseen <- unseen | gaps
  }
  part <- prepare_fold(formula, train, test, NULL)
  part$unseen <- part$unseen + sum(unseen)
  c(part, list(exposure = recipe$exposure))
}

# The formula, rows and weights that give a model a plan's exposure, and what its
# predictions must be multiplied by. A log-link GLM takes an offset, and any other
# regression the rate, weighted by the exposure.
with_exposure <- function(part, arguments, weights) {
  given <- list(formula = part$formula, train = part$train, weights = weights)
  outcome <- part$formula[[2]]
  if (is.null(part$exposure)) {
    return(given)
  }
  exposure <- part$train[[part$exposure]]
  if (has_log_link(arguments)) {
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
    return(c(given, list(offset = part$exposure)))
  }
  if (
    !is.name(outcome) ||
      !is.numeric(part$train[[as.character(outcome)]]) ||
      !is.null(arguments$family)
  ) {
    return(given)
  }
  given$train[[as.character(outcome)]] <- ifelse(
    exposure > 0,
    part$train[[as.character(outcome)]] / exposure,
    0
  )
  given$weights <- exposure * weights %||% 1
  c(given, list(times = part$test[[part$exposure]]))
}
