# The path of glmnet::cv.glmnet(), for its other options and for more columns than rows. It
# penalises each column by itself.

# As lasso_path(). With a `type.measure`, glmnet has `measured` the losses and made the choice.
glmnet_path <- function(problem, used, given) {
  need_package("glmnet", "With more columns than rows, the lasso")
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
  steps <- seq_along(lasso$lambda)
  slopes <- as.matrix(lasso$glmnet.fit$beta[, steps, drop = FALSE])
  # glmnet starts a ridge path at a huge penalty, which stands for an infinite one.
  slopes[, colSums(abs(slopes)) < 1e-25 * max(abs(slopes))] <- 0
  path <- list(
    lambda = lasso$lambda,
    shrunk = shrunk_coefficients(rbind(lasso$glmnet.fit$a0[steps], slopes), table, used)
  )
  if (is.null(given$type.measure)) {
    return(c(path, glmnet_deviances(problem, lasso)))
  }
  path$measured <- list(
    loss = lasso$cvm,
    se = lasso$cvsd,
    name = lasso$name[[1]],
    best = lasso$lambda.min,
    simplest = lasso$lambda.1se
  )
  path
}

glmnet_deviances <- function(problem, lasso) {
  family <- problem$family
  folds <- value_groups(lasso$foldid, "foldid")
  mass <- group_sums(folds, max(folds), problem$weights)
  held_out <- vapply(seq_along(lasso$lambda), FUN.VALUE = mass, function(i) {
    means <- family$linkinv(lasso$fit.preval[, i])
    deviances <- suppressWarnings(family$dev.resids(problem$y, means, problem$weights))
    group_sums(folds, max(folds), deviances)
  })
  list(held_out = held_out, mass = mass)
}
