# The state of a fit that an earlier version saved, in the present format.

# A class cannot be migrated, and format 1's selections lack "occam_glm". They get its methods.
#' @evalNamespace methods_for(c(
#'   "augment", "confint", "deviance", "df.residual", "drop1", "family", "fitted", "logLik", "nobs",
#'   "predict", "residuals", "sigma", "summary", "vcov", "weights"
#' ), "model_selection", "%s.occam_glm")
NULL

#' @export
migrate.default <- function(fit, state) {
  if (!is.null(state$engine)) {
    state$unkept <- c(state$engine, reason = "database")
    state$engine <- NULL
  }
  if (!is.null(state$design$terms)) {
    state$design <- migrate_design(state$design)
  }
  if (inherits(fit, "occam_features")) {
    state <- migrate_features(state)
  }
  if (inherits(fit, "occam_selection")) {
    columns <- c(state$design$inputs$names, all.vars(state$formula[[2]]))
    state$response <- rlang::new_quosure(state$formula[[2]], environment(state$formula))
    state$formula <- portable_formula(state$formula, columns)
  }
  if (inherits(fit, "occam_model_selection")) {
    state <- migrate_model(state, fit$path)
  }
  state$version <- format_version
  state
}

# Format 1's classifiers kept the terms of a model frame, in place of a blueprint.
migrate_design <- function(old) {
  parts <- term_parts(old$terms)
  kinds <- attr(old$terms, "dataClasses")
  calls <- stats::setNames(as.list(attr(old$terms, "predvars"))[-1], names(parts$calls))
  variables <- Map(
    feature_variable,
    calls,
    kinds,
    lapply(names(kinds), function(name) old$levels[[name]])
  )
  c(
    parts[c("labels", "coding", "intercept")],
    list(variables = variables, inputs = old$inputs, env = environment(old$terms))
  )
}

# Format 1 kept whole columns for the plots.
migrate_features <- function(state) {
  context <- list(rows = nrow(state$training), y = state$y, mass = state$exposure)
  state$steps <- lapply(state$steps, function(step) {
    if (step$kind == "mutate") {
      step$state$written <- vapply(step$state$expressions, rlang::quo_text, "")
    }
    if (step$kind == "cluster") {
      step$state$profile <- cluster_outline(step$state$fit, step$state$cut)
    }
    if (!is.null(step$state[["fit"]])) {
      step$state$fit <- lean_fit(step$state$fit)
    }
    step$figures <- kind_of(step)$figure(step, step$before, step$after, context)
    step[c("kind", "inputs", "outputs", "state", "figures")]
  })
  state[c("rows", "exposed")] <- list(context$rows, !is.null(context$mass))
  state[!names(state) %in% c("y", "exposure")]
}

# Format 1 kept the outcome only for the rows with weight, and the models of its path only as text.
migrate_model <- function(state, path) {
  summands <- function(code) {
    if (rlang::is_call(code, "+", 2)) {
      c(summands(code[[2]]), summands(code[[3]]))
    } else {
      deparse1(code, backtick = TRUE)
    }
  }
  terms <- lapply(path$terms, function(text) if (nzchar(text)) summands(str2lang(text)))
  state$path_models <- do.call(cbind, lapply(terms, `%in%`, x = state$design$labels))
  state$design$intercept <- TRUE
  names(state)[names(state) == "badness"] <- "neg2_loglik"
  state$observed <- state$nobs
  state$pearson <- if (is_linear(state$family)) state$deviance
  if (is.null(state$unkept)) {
    rows <- numeric(nrow(state$frame))
    state$observed <- length(state$fitted)
    state$y <- replace(rows + NA, state$fitted, state$y)
    state$weights <- replace(rows, state$fitted, state$weights)
  }
  state[names(state) != "fitted"]
}
