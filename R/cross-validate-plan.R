# Plans in cross-validation, and the columns that they share with it.

# Every vector in `given` or in a plan becomes a column of `data`, so that it is split with the
# rows. A plan takes what it lacks from `given`, and the whole takes what it lacks from the first
# plan. Gives the `recipes`, the `data`, the names of each part, and all that are `reserved`.
with_shared_columns <- function(recipes, data, given) {
  reserved <- character()
  as_name <- function(values, part) {
    if (is.null(values) || is_column_name(values)) {
      row_values(values, data, part)
      return(values)
    }
    name <- unique_names(paste0(".", part), data)
    data[[name]] <<- row_values(values, data, part)
    reserved <<- c(reserved, name)
    name
  }
  if (!is.null(given$folds)) {
    given$folds <- as.integer(as_labels(given$folds, "folds", nrow(data)))
  }
  given <- Map(as_name, given, names(given))
  whole <- given
  for (i in which(vapply(recipes, is_plan, TRUE))) {
    plan <- recipes[[i]]
    for (part in c("exposure", "weights", "group")) {
      # An exposure that is given as the weights too would count twice.
      twice <- part == "weights" && identical(given$weights, plan$exposure)
      plan[part] <- list(as_name(plan[[part]], part) %||% if (!twice) given[[part]])
      whole[part] <- list(whole[[part]] %||% plan[[part]])
    }
    # Folds that someone chose may be what keeps like rows together.
    chosen <- if (length(plan$folds) > 1) as_name(plan$folds, "folds") else given$folds
    if (!is.null(chosen) && (length(plan$folds) > 1 || max(data[[chosen]]) > 2)) {
      plan$inner <- chosen
    }
    plan$folds <- if (length(plan$folds) > 1) 5 else plan$folds
    recipes[[i]] <- plan
  }
  timed <- unlist(whole[c("exposure", "weights")])
  data[timed] <- lapply(data[timed], in_years)
  c(
    whole[c("exposure", "weights", "group")],
    list(
      recipes = recipes,
      data = data,
      reserved = union(reserved, unlist(given)),
      given_exposure = given$exposure
    )
  )
}

fit_plan_fold <- function(plan, train, reserved, quietly = FALSE) {
  if (!is.null(plan$inner)) {
    units <- train[[plan$inner]]
    count <- vctrs::vec_unique_count(units)
    if (count > 1) {
      plan$folds <- split_folds(train, min(plan$folds, count), group = units)
    }
  }
  own <- c(all.vars(plan$formula), plan$exposure, plan$group, plan$weights)
  train <- without_columns(train, setdiff(reserved, own))
  if (quietly) suppressWarnings(fit_features(plan, train)) else fit_features(plan, train)
}

# As prepare_fold(), with the plan fitted to the training rows alone.
prepare_plan_fold <- function(recipe, train, test, reserved) {
  features <- fit_plan_fold(recipe, train, reserved)
  train <- fitted(features)
  # A column with one value tells nothing, and lm() refuses such a factor.
  varying <- Filter(
    function(name) vctrs::vec_unique_count(train[[name]]) > 1,
    state_of(features)$features
  )
  formula <- selected_formula(recipe$formula, quoted_names(varying))
  unseen <- FALSE
  test <- suppressWarnings(
    predict(features, test),
    classes = c("occam_unseen", "occam_training_rows")
  )
  for (name in varying) {
    # A step gives NA for a level that it has not seen, and for a gap if it saw none.
    gaps <- is.na(test[[name]]) & !anyNA(train[[name]])
    if (any(gaps)) {
      test[[name]][gaps] <- by_frequency(train[[name]], name)[1]
    }
    unseen <- unseen | gaps
  }
  part <- prepare_fold(formula, train, test, NULL, recipe$exposure)
  part$unseen <- part$unseen + sum(unseen)
  part
}
