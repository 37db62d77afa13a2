# The candidates: each formula or plan, with each model and each row of settings.

as_grid <- function(grid) {
  if (is.null(grid)) {
    return(frame_of(n = 1L))
  }
  if (
    !is.list(grid) ||
      !rlang::is_named(grid) ||
      !all(lengths(grid) > 0) ||
      any(names(grid) %in% c("formula", "model", "mean", "se", "best", "simplest"))
  ) {
    stop_argument(grid, "grid", "a data frame of settings, or a named list of their values")
  }
  if (is.data.frame(grid)) {
    plain_frame(grid)
  } else {
    expand.grid(grid, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
  }
}

# The `recipes`, a `table` with a row for each candidate, and for each its `recipe`, `model` and
# `arguments`. `simplifying` names the table's columns that make a candidate simpler as they grow,
# as a model's number of neighbours does.
cv_candidates <- function(recipes, models, grid, fixed) {
  if (length(fixed) && !rlang::is_named(fixed)) {
    stop_occam("Further arguments for the model must be named.")
  }
  named <- lapply(models, function(model) names(formals(args(model))))
  for_steps <- Filter(
    function(name) any(vapply(recipes, has_setting, TRUE, name)),
    setdiff(names(grid), unlist(named))
  )
  for (setting in setdiff(c(names(grid), names(fixed)), for_steps)) {
    if (!any(vapply(models, takes_argument, TRUE, setting))) {
      stop_swallowed("model", setting, "that setting")
    }
  }
  takes <- function(model, settings) settings %in% named[[model]] | !settings %in% unlist(named)
  varied <- list()
  rows <- list()
  for (r in seq_along(recipes)) {
    own <- Filter(function(name) has_setting(recipes[[r]], name), for_steps)
    versions <- vctrs::vec_unique(grid[own])
    for (m in seq_along(models)) {
      passed <- setdiff(names(grid)[takes(m, names(grid))], for_steps)
      settings <- vctrs::vec_unique(grid[names(grid) %in% c(own, passed)])
      rows[[length(rows) + 1]] <- list(
        labels = new_frame(formula = names(recipes)[r], model = names(models)[m]),
        settings = settings,
        recipe = length(varied) + vctrs::vec_match(settings[own], versions),
        model = rep(m, nrow(settings)),
        arguments = lapply(grid_rows(settings[passed]), c, fixed[takes(m, names(fixed))])
      )
    }
    varied <- c(varied, lapply(grid_rows(versions), with_settings, plan = recipes[[r]]))
  }
  steps <- unlist(lapply(Filter(is_plan, recipes), `[[`, "steps"), FALSE)
  part <- function(name) unlist(lapply(rows, `[[`, name), FALSE)
  tables <- lapply(rows, function(row) {
    frame_of(c(lapply(row$labels, rep, nrow(row$settings)), row$settings), n = nrow(row$settings))
  })
  list(
    recipes = varied,
    table = vctrs::vec_rbind(!!!tables),
    recipe = part("recipe"),
    model = part("model"),
    arguments = part("arguments"),
    simplifying = c(
      setdiff("k", for_steps),
      Filter(function(name) is_simplifying(name, steps), for_steps)
    )
  )
}

grid_rows <- function(settings) {
  lapply(seq_len(nrow(settings)), function(i) {
    lapply(settings, function(values) as.vector(values[[i]]))
  })
}

has_setting <- function(recipe, name) {
  is_plan(recipe) &&
    any(vapply(recipe$steps, function(step) name %in% names(step_settings(step)), TRUE))
}
