#' Discover features in a plan
#'
#' Replaces columns by the features that [discover_features()] finds in them, for any model to use.
#' It gets the plan's exposure, weights and groups. If it finds none, it leaves one column
#' `discovered`, the constant 0.
#'
#' The features are chosen on the training rows, as supervised bins are, and a later model does not
#' shrink them. So judge the plan with [cross_validate()], which fits it again in each fold.
#'
#' @inheritParams feat_impute
#' @param family A family, as for [fit_glm()]. By default it suits the outcome: binomial for two
#'   classes, Poisson for counts and for events with an exposure, Gamma or Tweedie for skewed
#'   amounts, and otherwise Gaussian.
#' @param ... More arguments for [discover_features()], such as `degree` or `monotone`.
#' @return The plan, with the step added.
#' @examples
#' set.seed(1)
#' feat_plan(claim_count ~ power + value + region, exposure = "exposure") |>
#'   feat_discover(everything(), max_features = 5) |>
#'   fit_features(policies)
#' @include feat-kind.R
#' @export
feat_discover <- function(plan, cols, family = NULL, ...) {
  check_known(
    rlang::names2(list(...)),
    discovery_settings,
    say("The others are {discovery_settings}.")
  )
  if (!is.null(family)) {
    family <- portable_family(as_family(family))
  }
  add_step(plan, "discover", rlang::enquo(cols), family = family, arguments = list(...))
}

discovery_settings <- c("degree", "shapes", "monotone", "max_features")

family_for <- function(y, exposure) {
  switch(
    outcome_kind(y, exposure),
    binary = stats::binomial(),
    counts = stats::poisson(),
    amounts = if (min(y) > 0) stats::Gamma("log") else tweedie(1.5),
    normal = stats::gaussian()
  )
}

define_kind(
  "discover",
  feat_discover,
  supervision = "choose",
  settings = function(step) c(step[c("cols", "family")], step$arguments),
  tunable = discovery_settings,
  learn = function(columns, step, context) {
    y <- if (nlevels(context$y) == 2) outcome_matrix(context$y)[, 1] else context$y
    # A plan passes over the outcome of a row with no exposure.
    if (!is.factor(y)) {
      y[context$exposure == 0] <- 0
    }
    outcome <- unique_names(context$outcome, columns)
    fit <- rlang::exec(
      discover_features,
      stats::as.formula(call("~", as.name(outcome), quote(.)), baseenv()),
      frame_of(c(columns, stats::setNames(list(y), outcome))),
      step$family %||% if (is.factor(y)) stats::binomial() else family_for(y, context$exposure),
      exposure = context$exposure,
      weights = context$weights,
      group = context$group,
      !!!step$arguments
    )
    state <- state_of(fit)
    list(
      design = state$design,
      feature_names = state$feature_names,
      features = fit$features,
      columns = names(columns)
    )
  },
  apply = function(columns, state, all) {
    features <- model_features(state, frame_of(columns))
    if (length(features)) features else list(discovered = numeric(NROW(columns[[1]])))
  },
  words = function(state) {
    say(
      if (nrow(state$features)) {
        "{nrow(state$features)} feature{?s} discovered in {toString(state$design$shape$names)}."
      } else {
        "No feature of {toString(state$columns)} stands out from noise, so `discovered` is the
         constant 0."
      }
    )
  },
  table = function(state) state$features,
  reads = function(step) {
    design <- step$state$design
    reads <- lapply(feature_origins(design), function(origins) design$shape$names[origins])
    if (length(reads)) reads else list(character())
  },
  labels = function(state) shape_levels(state$design$shape),
  sql = function(query, inputs, state) {
    if (nrow(state$features)) with_features(query, state$design) else sql_numbers(query, 0)
  }
)
