# What the selections of a GLM's terms share.

selection_problem <- function(formula, data, family, weights, exposure, compact = FALSE) {
  problem <- glm_problem(formula, data, family, weights, exposure, compact)
  if (length(problem$labels) == 0) {
    stop_occam("The formula has no terms to choose among.")
  }
  if (!problem$intercept) {
    stop_occam(
      "Selection needs a model with an intercept.",
      i = "Take the {.code - 1} or {.code + 0} out of the formula."
    )
  }
  problem
}

# A row of a path for each of the `models`.
model_rows <- function(problem, models, fits) {
  parameters <- fits$rank + problem$criterion$extra
  new_frame(
    size = as.integer(colSums(models)),
    terms = apply(models, 2, function(model) paste(problem$labels[model], collapse = " + ")),
    df = fits$rank,
    deviance = fits$deviance,
    AIC = fits$neg2_loglik + 2 * parameters,
    BIC = fits$neg2_loglik + log(problem$nobs) * parameters
  )
}

check_enough_rows <- function(problem, rank, fix) {
  if (rank >= problem$observed) {
    stop_occam(
      "The model has {sum(!is.na(problem$term))} columns and only {problem$observed} rows, so
       it can fit them exactly.",
      i = "{fix}"
    )
  }
}

# `visited` has a model for each row of the `path`, and `fits` is what score_models() gave for them.
new_model_selection <- function(problem, class, path, visited, fits, ...) {
  fit <- new_glm(problem, visited[, path$chosen], fits$coefficients[, path$chosen])
  each <- lapply(seq_len(ncol(visited)), function(i) {
    original_coefficients(problem, visited[, i], fits, i)
  })
  new_fit(
    c(list(selected = problem$labels[visited[, path$chosen]], path = path), fit["coefficients"]),
    c(class, "occam_model_selection", "occam_selection", "occam_glm"),
    !!!fit$occam[names(fit$occam) != "version"],
    path_models = visited,
    path_coefficients = replace(each, path$chosen, list(fit$coefficients)),
    search_dispersion = problem$criterion$dispersion,
    ...
  )
}
