#' @rdname select_stepwise
#' @export
select_lasso <- function(
  formula,
  data,
  family = stats::gaussian(),
  weights = NULL,
  exposure = NULL,
  ...,
  alpha = 1,
  penalty = c("simplest", "best")
) {
  need_package("glmnet", "The lasso")
  data <- as_frame(data)
  alpha <- check_number(alpha, "alpha", 0, 1)
  penalty <- check_choice(penalty, c("simplest", "best"), "penalty")
  given <- c(lasso_arguments(...), alpha = alpha)
  problem <- selection_problem(formula, data, family, weights, exposure)
  used <- which(is_term(problem$term))
  if (length(used) < 2) {
    stop_occam("The lasso needs at least 2 columns.", i = "Use {.fn select_stepwise}.")
  }
  if (length(given$foldid) == nrow(data)) {
    given$foldid <- without_empty(given$foldid, problem$training$empty)[problem$training$fitted]
  }
  shaped <- with_shape(problem, rep(length(used) < problem$observed / 2, length(problem$labels)))
  lasso <- validated_lasso(shaped, used, given)
  membership <- outer(seq_along(problem$labels), problem$term[used], "==")
  nonzero <- as.matrix(lasso$glmnet.fit$beta[, seq_along(lasso$lambda), drop = FALSE] != 0)
  models <- membership %*% nonzero > 0
  models <- unname(models | problem$margins %*% models > 0)
  validation <- penalty_losses(shaped, lasso, is.null(given$type.measure), penalty)
  validation$size <- as.integer(colSums(models))
  chosen <- which(validation$chosen)
  problem <- with_criterion(problem, "pearson", function(problem) models[, chosen])
  fits <- score_repeated_models(problem, models)
  path <- cbind(
    lambda = lasso$lambda,
    model_rows(problem, models, fits),
    loss = validation$loss,
    chosen = validation$chosen
  )
  path$shrunk <- lasso$shrunk
  spreads <- problem$table$scale[used]
  new_model_selection(
    problem,

    "occam_lasso",
    path,
    models,
    fits,
    criterion = "BIC",
    method = penalty_name(alpha),
    validation = validation,
    shrunk_model = shrunk_model(problem, models[, chosen], lasso$shrunk[chosen, ], used),
    alpha = alpha,
    penalty = penalty,
    spreads = replace(spreads, spreads == Inf, 0)
  )
}

# Many penalties keep the same terms, and each model is fitted once.
score_repeated_models <- function(problem, models) {
  same <- vctrs::vec_group_id(t(models))
  fits <- score_models(problem, models[, !duplicated(same), drop = FALSE], precise = TRUE)
  lapply(fits, function(part) if (is.matrix(part)) part[, same, drop = FALSE] else part[same])
}

validated_lasso <- function(problem, used, given) {
  check_memory(
    problem$observed * (3 * length(used) + 200),
    "The lasso",
    "Use fewer rows or levels."
  )
  table <- problem$table
  # These are about the columns' own units.
  if (any(names(given) %in% c("standardize", "lower.limits", "upper.limits"))) {
    table$scale[is.finite(table$scale)] <- 1
  }
  x <- .Call(C_features, table, job())[, used, drop = FALSE]
  traits <- traits_of(problem$family)
  own <- c(
    "constant identity" = "gaussian",
    "binomial logit" = "binomial",
    "poisson log" = "poisson"
  )
  native <- unname(own[paste(traits$variance, traits$link)])
  y <- if (native %in% "binomial") cbind(1 - problem$y, problem$y) else problem$y
  # With under three rows in a fold, glmnet would make this choice with a warning.
  fit <- function(..., nfolds = 10, grouped = nrow(x) >= 3 * nfolds, keep = TRUE) {
    glmnet::cv.glmnet(x, y, nfolds = nfolds, grouped = grouped, keep = TRUE, ...)
  }
  lasso <- tryCatch(
    rlang::exec(
      fit,
      weights = problem$weights,
      offset = if (any(problem$offset != 0)) problem$offset,
      family = if (is.na(native)) problem$family else native,
      !!!given
    ),
    error = function(error) {
      stop_occam("{.pkg glmnet} could not fit these rows: {conditionMessage(error)}")
    }
  )
  lasso$shrunk <- shrunk_coefficients(lasso, table, used)
  lasso
}

# Each penalty's held-out `loss`, and the largest that is within a standard error `se` of the best.
# glmnet's own rule takes the error of the loss itself, most of which all penalties share. A
# `paired` one is that of the difference from the best.
penalty_losses <- function(problem, lasso, paired, penalty) {
  curve <- new_frame(
    lambda = lasso$lambda,
    loss = lasso$cvm,
    se = lasso$cvsd,
    chosen = lasso$lambda == if (penalty == "best") lasso$lambda.min else lasso$lambda.1se
  )
  if (!paired) {
    return(structure(curve, measure = lasso$name[[1]]))
  }
  family <- problem$family
  folds <- value_groups(lasso$foldid, "foldid")
  mass <- group_sums(folds, max(folds), problem$weights)
  losses <- vapply(seq_along(lasso$lambda), FUN.VALUE = mass, function(i) {
    means <- family$linkinv(lasso$fit.preval[, i])
    group_sums(
      folds,
      max(folds),
      suppressWarnings(family$dev.resids(problem$y, means, problem$weights))
    ) /
      mass
  })
  losses[is.na(losses)] <- Inf
  behind <- paired_with_best(losses, mass)
  curve[c("loss", "se", "chosen")] <- list(
    fold_summary(losses, mass)$mean,
    behind$se,
    seq_along(behind$se) == if (penalty == "best") behind$best else which(behind$close)[1]
  )
  structure(curve, measure = "Held-out deviance")
}

# glmnet passes over an argument that it does not know, and the others here would be overruled.
lasso_arguments <- function(...) {
  given <- list(...)
  known <- setdiff(
    c(names(formals(glmnet::cv.glmnet)), names(formals(glmnet::glmnet))),
    c("x", "y", "offset", "intercept", "relax", "gamma", "...")
  )
  fix <- paste(
    "Give those of `glmnet::cv.glmnet()` in full. An offset goes in the formula, and the model",
    "always has an intercept and is fitted again without the penalty."
  )
  check_known(rlang::names2(given), known, fix)
  given
}
