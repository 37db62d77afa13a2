# Two things that people write for glm(), put in terms that can be split into folds.

# The `recipes`, the `weights` and the models' other `arguments`, which come as quosures.
read_glm_notation <- function(recipes, data, weights, arguments) {
  offset <- arguments[["offset"]]
  if (any(all.vars(offset) %in% names(data)) && !"$" %in% all.names(offset)) {
    recipes <- lapply(recipes, with_offset, rlang::quo_get_expr(offset))
    arguments[["offset"]] <- NULL
  }
  arguments <- lapply(arguments, rlang::eval_tidy)
  paired <- vapply(recipes, has_trials, TRUE)
  family <- arguments[["family"]]
  if (any(paired) && !is.null(family) && is_binomial(as_family(family))) {
    counts <- trial_counts(recipes[paired][[1]], data)
    weights <- counts * check_weights(row_values(weights, data, "weights") %||% 1, nrow(data))
    recipes[paired] <- lapply(recipes[paired], as_share)
  }
  list(recipes = recipes, weights = weights, arguments = arguments)
}

with_offset <- function(recipe, code) {
  if (is_plan(recipe)) {
    stop_occam("A plan takes no {.arg offset}.", i = "Give its {.arg exposure}.")
  }
  check_formula(recipe)
  recipe[[3]] <- call("+", recipe[[3]], call("offset", code))
  recipe
}

has_trials <- function(recipe) {
  !is_plan(recipe) && length(recipe) == 3 && rlang::is_call(recipe[[2]], "cbind", 2)
}

trial_counts <- function(formula, data) {
  counts <- lapply(as.list(formula[[2]])[-1], function(part) {
    formula[[2]] <- part
    values <- formula_outcome(formula, data)
    if (is.factor(values) || min(values) < 0) {
      stop_occam("The outcome {.field {deparse1(part)}} must be counts, and none negative.")
    }
    values
  })
  counts[[1]] + counts[[2]]
}

# A row of no trials has no weight, so any share will do for it.
as_share <- function(formula) {
  parts <- list(yes = formula[[2]][[2]], no = formula[[2]][[3]])
  formula[[2]] <- substitute(ifelse((yes) + (no) > 0, (yes) / ((yes) + (no)), 0), parts)
  formula
}
