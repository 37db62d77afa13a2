#' A plan as a step of a recipe
#'
#' The plan is fitted by `recipes::prep()`. The training rows keep their out-of-fold values, which
#' `bake(new_data = NULL)` and a tidymodels workflow use. Any `new_data` is treated as new rows.
#'
#' A dot in the plan's formula means the recipe's predictors. Other columns pass through. Give the
#' exposure a role of its own, or the model will take it as a predictor. The recipe's case
#' weights become the plan's `weights`, unless it has its own.
#'
#' @param recipe A result of `recipes::recipe()`.
#' @param plan A result of [feat_plan()], with its steps.
#' @param id A string that identifies the step.
#' @param ... Must be empty.
#' @return The recipe, with the step added.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' plan <- feat_target(feat_plan(claim_count ~ ., exposure = "exposure"), postcode)
#' recipes::recipe(claim_count ~ postcode + power + exposure, policies) |>
#'   step_features(plan) |>
#'   recipes::prep() |>
#'   recipes::bake(new_data = NULL)
#' @export
step_features <- function(recipe, plan, id = recipes::rand_id("features"), ...) {
  check_dots(...)
  need_package("recipes", "A recipe step")
  if (missing(recipe) || !inherits(recipe, "recipe")) {
    stop_occam("{.arg recipe} must be a recipe.", i = "Start one with {.fn recipes::recipe}.")
  }
  check_plan(plan)
  step <- recipes::step(
    "features",
    plan = plan,
    role = "predictor",
    trained = FALSE,
    skip = FALSE,
    id = id
  )
  recipes::add_step(recipe, step)
}


#' @exportS3Method recipes::prep
prep.step_features <- function(x, training, info = NULL, ...) {
  case_weights <- info$variable[info$role %in% "case_weights"]
  if (length(case_weights) && !identical(x$plan$exposure, case_weights)) {
    x$plan$weights <- x$plan$weights %||% case_weights
  }
  beside <- Filter(is_column_name, x$plan[c("exposure", "group", "weights")])
  named <- c(all.vars(x$plan$formula), beside)
  columns <- c(info$variable[info$role %in% "predictor"], unlist(named))
  x$features <- fit_features(x$plan, training[names(training) %in% columns])
  x$trained <- TRUE
  # prep() bakes the training rows next, and has no other way to say that they are those.
  x$pending <- list2env(list(training = TRUE), parent = emptyenv())
  x
}

#' @exportS3Method recipes::bake
bake.step_features <- function(object, new_data, ...) {
  training <- object$pending$training
  object$pending$training <- FALSE
  state <- state_of(object$features)
  made <- if (training) fitted(object$features) else predict(object$features, new_data)
  new_data[state$features] <- made[state$features]
  new_data[!names(new_data) %in% setdiff(state$inputs, state$features)]
}

#' @rawNamespace S3method(generics::required_pkgs, step_features)
required_pkgs.step_features <- function(x, ...) "occam"


#' @export
print.step_features <- function(x, ...) {
  writeLines(say("An occam plan of {length(x$plan$steps)} step{?s}{if (x$trained) ' [trained]'}"))
  invisible(x)
}

#' @export
tidy.step_features <- function(x, ...) {
  check_dots(...)
  steps <- tidy(x$features %||% x$plan)
  steps$id <- rep(x$id, nrow(steps))
  steps
}
