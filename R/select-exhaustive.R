# In arithmetic operations: about two minutes.
max_search_work <- 5e11

#' @rdname select_stepwise
#' @export
select_exhaustive <- function(
  formula,
  data,
  family = stats::gaussian(),
  criterion = "bic",
  max_size = NULL,
  weights = NULL,
  exposure = NULL,
  dispersion = c("pearson", "likelihood"),
  ...
) {
  check_dots(...)
  criterion <- check_choice(criterion, names(criterion_columns), "criterion")
  problem <- selection_problem(formula, data, family, weights, exposure)
  check_criterion_suits(problem, criterion)
  count <- length(problem$labels)
  if (count > max_subset_terms[[if (problem$linear) "linear" else "other"]]) {
    stop_too_many_subsets(count)
  }
  max_size <- min(check_count(max_size %||% count, "max_size"), count)
  full <- fit_models(problem, rep(TRUE, count), precise = TRUE)
  widest <- 1 + sum(utils::head(sort(tabulate(problem$term, count), decreasing = TRUE), max_size))
  check_enough_rows(
    problem,
    min(full$rank, widest),
    "Give a small `max_size`, or use select_lasso() or forward selection."
  )
  # A model that fits exactly bounds nothing, so every subset would be fitted.
  if (full$rank >= problem$observed && choose(count, min(max_size + 1, count / 2)) > 1e7) {
    stop_too_many_subsets(count)
  }
  problem <- with_criterion(problem, dispersion, function(problem) {
    search_subsets(problem, "bic", max_size, full)$best == 1
  })
  found <- search_subsets(searched_problem(problem, criterion), criterion, max_size, full)
  best <- found$best == 1
  sizes <- which(is.finite(found$deviances))[-1]
  models <- cbind(matrix(found$by_size == 1, count)[, sizes, drop = FALSE], best)
  models <- unname(models[, !duplicated(t(models)), drop = FALSE])
  models <- models[, order(colSums(models)), drop = FALSE]
  fits <- score_models(problem, models, full$coefficients[, 1], precise = TRUE)
  path <- model_rows(problem, models, fits)
  if (problem$linear) {
    path <- with_linear_criteria(path, problem, full)
  }
  path$chosen <- colSums(models != best) == 0
  new_model_selection(
    problem,

    "occam_exhaustive",
    path,
    models,
    fits,
    criterion = criterion_columns[[criterion]],
    method = "Exhaustive",
    models = found$models
  )
}

# Beyond these, branch and bound cannot finish. A GLM has weaker bounds than a linear model.
max_subset_terms <- c(linear = 100, other = 30)

search_subsets <- function(problem, criterion, max_size, full) {
  limits <- function(model) {
    problem$criterion$deviance_at(
      model[1],
      criterion_penalty(problem, criterion)(0:full$rank, model[2])
    )
  }
  request <- list(limits = limits, max_size = max_size, max_work = max_search_work)
  .Call(C_best_subsets, problem, request, full$coefficients[, 1], job()) %||%
    stop_too_many_subsets(length(problem$labels))
}

stop_too_many_subsets <- function(count) {
  stop_occam(
    "A search of all subsets of these {count} terms cannot finish in reasonable time.",
    i = "Use {.fn select_stepwise} or {.fn select_lasso}, or thin the terms with {.fn
         select_filter} first."
  )
}
