#' @rdname select_stepwise
#' @export
select_lasso <- function(
  formula,
  data,
  family = stats::gaussian(),
  weights = NULL,
  exposure = NULL,
  ...
) {
  need_package("glmnet", "The lasso")
  data <- as_frame(data)
  given <- lasso_arguments(...)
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
  validation <- penalty_losses(shaped, lasso, is.null(given$type.measure))
  validation$size <- as.integer(colSums(models))
  chosen <- which(validation$chosen)
  problem <- with_criterion(problem, "pearson", function(problem) models[, chosen])
  shown <- sort(union(
    chosen,
    which(!duplicated(t(models)) & colSums(models != models[, chosen]) > 0)
  ))
  models <- models[, shown, drop = FALSE]
  fits <- score_models(problem, models, precise = TRUE)
  path <- cbind(
    lambda = lasso$lambda[shown],
    model_rows(problem, models, fits),
    chosen = shown == chosen
  )
  new_model_selection(
    problem,

    "occam_lasso",
    path,
    models,
    fits,
    criterion = "BIC",
    method = "Lasso",
    validation = validation
  )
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
  tryCatch(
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
}

# Each penalty's held-out `loss`, and the largest that is within a standard error `se` of the best.
# glmnet's own rule takes the error of the loss itself, most of which all penalties share. A
# `paired` one is that of the difference from the best.
penalty_losses <- function(problem, lasso, paired) {
  curve <- new_frame(
    lambda = lasso$lambda,
    loss = lasso$cvm,
    se = lasso$cvsd,
    chosen = lasso$lambda == lasso$lambda.1se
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
    seq_along(behind$se) == which(behind$close)[1]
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

penalty_figure <- function(curve) {
  at <- log10(curve$lambda)
  sizes <- which(!duplicated(curve$size))
  sizes <- sizes[even_positions(length(sizes), 15)]
  new_figure(
    curve,
    error_marks(at, curve$loss, curve$se, color = tint(ink$main, 0.5)),
    guide_rule(y = min(curve$loss), key = "Best"),
    curve_marks(
      at,
      curve$loss,
      curve$chosen,
      say("Chosen: {curve$size[curve$chosen]} term{?s}"),
      zero = FALSE
    ),
    mark(
      "label",
      x = at[sizes],
      y = curve$loss[sizes],
      label = paste(curve$size[sizes]),
      angle = pi / 2,
      color = ink$text
    ),
    title = "Lasso selection",
    x = new_axis("Penalty", function(at) formatC(10^at, digits = 2, format = "fg")),
    y = say("{attr(curve, 'measure')}, with one standard error"),
    note = "Numbers count terms. The largest penalty within a standard error of the best is chosen."
  )
}
