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
  data <- as_frame(data)
  alpha <- check_number(alpha, "alpha", 0, 1)
  penalty <- check_choice(penalty, c("simplest", "best"), "penalty")
  given <- lasso_arguments(...)
  problem <- selection_problem(formula, data, family, weights, exposure, compact = TRUE)
  used <- which(is_term(problem$term))
  if (length(used) < 2) {
    stop_occam("The lasso needs at least 2 columns.", i = "Use {.fn select_stepwise}.")
  }
  if (length(given$foldid) == nrow(data)) {
    given$foldid <- without_empty(given$foldid, problem$training$empty)[problem$training$fitted]
  }
  shaped <- with_shape(problem, rep(length(used) < problem$observed / 2, length(problem$labels)))
  own <- all(names(given) %in% names(formals(lasso_path))) && length(used) < problem$observed
  lasso <- if (own) {
    rlang::exec(lasso_path, shaped, used, alpha, !!!given)
  } else {
    glmnet_path(shaped, used, c(given, alpha = alpha))
  }
  models <- path_models(problem, lasso$shrunk[, -1, drop = FALSE] != 0, used)
  validation <- penalty_losses(lasso, penalty)
  validation$size <- as.integer(colSums(models))
  chosen <- which(validation$chosen)
  problem <- with_criterion(problem, "pearson", function(problem) models[, chosen])
  fits <- score_repeated_models(problem, models, lasso$near %||% problem$start)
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

# A column for each penalty: the terms of the `used` features that are `active` at it, and their
# margins.
path_models <- function(problem, active, used) {
  models <- matrix(FALSE, length(problem$labels), nrow(active))
  cells <- which(active, arr.ind = TRUE)
  models[cbind(problem$term[used][cells[, 2]], cells[, 1])] <- TRUE
  if (is.null(problem$margins)) models else unname(models | problem$margins %*% models > 0)
}

# Many penalties keep the same terms, and each model is fitted once.
score_repeated_models <- function(problem, models, near) {
  same <- vctrs::vec_group_id(t(models))
  fits <- score_models(
    problem,
    models[, !duplicated(same), drop = FALSE],
    near,
    problem$criterion$needs_means
  )
  lapply(fits, function(part) if (is.matrix(part)) part[, same, drop = FALSE] else part[same])
}

# Each penalty's held-out `loss`, and the largest that is within a standard error `se` of the best.
# The folds share most of a loss's error, so this is the error of the difference from the best.
penalty_losses <- function(lasso, penalty) {
  if (!is.null(lasso$measured)) {
    chosen <- lasso$lambda == lasso$measured[[penalty]]
    curve <- new_frame(lambda = lasso$lambda, !!!lasso$measured[c("loss", "se")], chosen = chosen)
    return(structure(curve, measure = lasso$measured$name))
  }
  losses <- lasso$held_out / lasso$mass
  losses[is.na(losses)] <- Inf
  behind <- paired_with_best(losses, lasso$mass)
  curve <- new_frame(
    lambda = lasso$lambda,
    loss = fold_summary(losses, lasso$mass)$mean,
    se = behind$se,
    chosen = seq_along(behind$se) == if (penalty == "best") behind$best else which(behind$close)[1]
  )
  structure(curve, measure = "Held-out deviance")
}

# glmnet passes over an argument that it does not know, and the others here would be overruled.
lasso_arguments <- function(...) {
  given <- Filter(Negate(is.null), list(...))
  known <- names(formals(lasso_path))[-(1:3)]
  if (!all(rlang::names2(given) %in% known) && requireNamespace("glmnet", quietly = TRUE)) {
    known <- setdiff(
      c(names(formals(glmnet::cv.glmnet)), names(formals(glmnet::glmnet))),
      c("x", "y", "offset", "intercept", "relax", "gamma", "...")
    )
  }
  fix <- paste(
    "Give `nfolds`, `foldid`, `lambda`, `nlambda` or `lambda.min.ratio`, or with glmnet installed",
    "any other of `glmnet::cv.glmnet()` in full. An offset goes in the formula, and the model",
    "always has an intercept and is fitted again without the penalty."
  )
  check_known(rlang::names2(given), known, fix)
  given
}
