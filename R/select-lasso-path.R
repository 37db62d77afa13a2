# The group lasso's path and its cross-validation, from src/model/lasso.c.

# For each penalty `lambda`: the `shrunk` coefficients of the intercept and the `used` features, and
# each fold's `held_out` deviance. Also each fold's `mass`, and a point `near` the fit with no
# penalty. The other arguments are cv.glmnet()'s.
lasso_path <- function(
  problem,
  used,
  alpha,
  nfolds = 10,
  foldid = NULL,
  lambda = NULL,
  nlambda = 100,
  lambda.min.ratio = 1e-4 # nolint: object_name_linter.
) {
  folds <- lasso_folds(problem$observed, nfolds, foldid)
  check_memory(
    (length(folds) + 3) * (length(used)^2 + 3 * sum(tabulate(problem$term[used])^2)),
    "The lasso",
    "Use fewer folds, terms or levels."
  )
  request <- list(
    features = c(1L, used),
    widths = rle(problem$term[used])$lengths,
    linear = problem$linear,
    intercept = null_intercept(problem),
    alpha = alpha,
    lambda = lasso_penalties(lambda, nlambda, lambda.min.ratio),
    relative = is.null(lambda)
  )
  parts <- lapply(folds, function(rows) {
    part <- lapply(problem[c("y", "weights", "offset")], `[`, rows)
    with_family(c(part, list(table = table_rows(problem$table, rows))), problem$family)
  })
  found <- .Call(C_lasso, parts, request, job())
  # Past a penalty at which the fit runs away, a path means nothing.
  steps <- which(cumprod(found$converged[seq_len(found$count)]) == 1)
  if (length(steps) == 0 || anyNA(found$coefficients[, steps])) {
    stop_occam(
      "The lasso did not converge at any penalty.",
      i = "Give a larger {.arg lambda}, or a link that keeps the means in range."
    )
  }
  if (length(steps) < found$count) {
    warn_occam(
      "The lasso did not converge below a penalty of {format_value(found$lambda[max(steps)])}, so
       its path ends there.",
      class = "occam_unsettled"
    )
  }
  list(
    lambda = found$lambda[steps],
    shrunk = shrunk_coefficients(found$coefficients[, steps, drop = FALSE], problem$table, used),
    near = replace(problem$start, request$features, found$coefficients[, max(steps)]),
    held_out = found$held_out[, steps, drop = FALSE],
    mass = vapply(parts, function(part) sum(part$weights), 0)
  )
}

# Each fold's rows. They are drawn as cv.glmnet() draws them, so a seed gives the same ones.
lasso_folds <- function(rows, nfolds, foldid) {
  if (is.null(foldid)) {
    foldid <- sample(rep_len(seq_len(min(check_count(nfolds, "nfolds", 3), rows)), rows))
  }
  codes <- if (is.atomic(foldid) && length(foldid) == rows) value_groups(foldid, "foldid")
  if (anyNA(foldid) || max(codes, 0) < 3) {
    stop_argument(foldid, "foldid", "each row's fold, of three or more")
  }
  vctrs::vec_group_loc(codes)$loc
}

# Those given, or else shares of the largest, evenly spaced in their logarithms.
lasso_penalties <- function(lambda, count, least) {
  if (is.null(lambda)) {
    least <- check_number(least, "lambda.min.ratio", 1e-12, 1)
    return(least^seq(0, 1, length.out = check_count(count, "nlambda", 2)))
  }
  if (!is.numeric(lambda) || length(lambda) == 0 || !all(is.finite(lambda) & lambda >= 0)) {
    stop_argument(lambda, "lambda", "some penalties, each of at least 0")
  }
  sort(unique(as.double(lambda)), decreasing = TRUE)
}
