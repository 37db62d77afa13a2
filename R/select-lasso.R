#' @rdname select_stepwise
#' @export
select_lasso <- function(formula, data, family = stats::gaussian(), weights = NULL, ...) {
  need_package("glmnet", "The lasso")
  data <- as_frame(data)
  given <- lasso_arguments(...)
  problem <- glm_problem(formula, data, family, weights)
  used <- which(problem$term_of >= 0)
  if (length(used) < 2) {
    stop_occam("The lasso needs at least 2 columns.", i = "Use {.fn select_stepwise}.")
  }
  check_memory(3 * problem$observed * length(used), "The lasso", "Use fewer rows or levels.")
  table <- problem$table
  # These are about the columns' own units.
  if (any(names(given) %in% c("standardize", "lower.limits", "upper.limits"))) {
    table$scale[is.finite(table$scale)] <- 1
  }
  if (length(given$foldid) == nrow(data)) {
    given$foldid <- given$foldid[problem$fitted]
  }
  x <- .Call(C_features, table, job())[, used, drop = FALSE]
  family <- problem$family
  native <- paste(family$family, family$link) %in%
    c("gaussian identity", "binomial logit", "poisson log")
  y <- if (native && family$family == "binomial") cbind(1 - problem$y, problem$y) else problem$y
  # With under three rows in a fold, glmnet would make this choice with a warning.
  fit <- function(..., nfolds = 10, grouped = nrow(x) >= 3 * nfolds) {
    glmnet::cv.glmnet(x, y, nfolds = nfolds, grouped = grouped, ...)
  }
  lasso <- tryCatch(
    rlang::exec(
      fit,
      weights = problem$weights,
      offset = if (any(problem$offset != 0)) problem$offset,
      family = if (native) family$family else family,
      !!!given
    ),
    error = function(error) {
      stop_occam("{.pkg glmnet} could not fit these rows: {conditionMessage(error)}")
    }
  )
  membership <- outer(seq_along(problem$labels) - 1, problem$term_of[used], "==")
  models <- membership %*%
    as.matrix(lasso$glmnet.fit$beta[, seq_along(lasso$lambda), drop = FALSE] != 0) >
    0
  models <- unname(models | problem$margins %*% models > 0)
  chosen <- match(lasso$lambda.1se, lasso$lambda)
  shown <- sort(union(
    chosen,
    which(!duplicated(t(models)) & colSums(models != models[, chosen]) > 0)
  ))
  fits <- fit_models(problem, models[, shown, drop = FALSE], precise = TRUE)
  path <- cbind(
    lambda = lasso$lambda[shown],
    model_rows(problem, models[, shown, drop = FALSE], fits),
    chosen = shown == chosen
  )
  new_model_selection(
    problem,
    models[, chosen],
    fits$coefficients[, path$chosen],
    "occam_lasso",
    path,
    path_coefficients(problem, models[, shown, drop = FALSE], fits),
    criterion = "BIC",
    method = "Lasso"
  )
}

# glmnet passes over an argument that it does not know, and the others here would be overruled.
lasso_arguments <- function(...) {
  given <- list(...)
  known <- setdiff(
    c(names(formals(glmnet::cv.glmnet)), names(formals(glmnet::glmnet))),
    c("x", "y", "offset", "intercept", "relax", "gamma", "...")
  )
  unknown <- setdiff(rlang::names2(given), known)
  if (length(unknown)) {
    stop_occam(
      "Unknown argument{?s} {.arg {sub('^$', '(unnamed)', unknown)}}.",
      i = "Give those of {.fn glmnet::cv.glmnet} in full. An offset goes in the formula, and the
           model always has an intercept and is fitted again without the penalty."
    )
  }
  given
}
