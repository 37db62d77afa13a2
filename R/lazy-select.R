# As glm_problem(), for a linear model of a lazy table. C needs only the cross-products, and the
# `table` of example rows keeps the columns' names, centres and scales.
lazy_problem <- function(formula, data, family, weights) {
  if (!is_linear(family)) {
    stop_lazy("data")
  }
  source <- lazy_source(data)
  named <- lazy_variables(formula, source, weights)
  training <- lazy_training(source, weights, c(named$columns, named$outcome))
  shape <- training$shape
  if (shape$sizes[length(shape$sizes)] > 0) {
    stop_occam("The outcome {.field {named$outcome}} must be numbers, for a linear model.")
  }
  moments <- lazy_moments(training)
  encoder <- lazy_encoder(training, relative_moments(moments), "numbers")
  last <- length(encoder$scale)
  if (encoder$scale[last] == Inf) {
    stop_occam("The outcome is constant, so there is nothing to explain.")
  }
  indicator <- is_indicator(shape)
  center <- replace(encoder$center, indicator, 0)
  scale <- replace(replace(encoder$scale, indicator, 1), last, 1)
  gram <- moments$mass * tcrossprod(c(1, moments$mean - center))
  gram[-1, -1] <- gram[-1, -1] + scaled_scatter(moments$scatter, scale)
  learned <- learn_terms(formula, example_rows(shape), NULL)
  table <- design_table(learned$design, learned$frame)
  table[c("center", "scale")] <- list(c(0, center), c(1, scale))
  c(
    term_problem(formula, learned, table, family, moments$fitted),
    list(
      nobs = moments$fitted,
      table = table,
      gram = gram,
      start = numeric(last),
      engine = list(rows = moments$rows)
    ),
    gaussian_likelihood(moments$fitted, sum_log_weights(training))
  )
}

# A few rows that have every level.
example_rows <- function(shape) {
  rows <- max(shape$sizes, 2)
  columns <- lapply(shape$levels, function(levels) {
    if (is.null(levels)) seq_len(rows) / 2 else factor(rep_len(levels, rows), levels)
  })
  frame_of(stats::setNames(columns, shape$names))
}

sum_log_weights <- function(training) {
  if (is.null(training$weights)) {
    return(0)
  }
  logarithm <- dbplyr::translate_sql(log(!!dbplyr::sql("w")), con = training$source$con)
  run_aggregates(training$source, sprintf("SUM(CASE WHEN w > 0 THEN %s END)", logarithm))$values[1]
}

# The linear predictor of a model whose terms are plain columns.
lazy_fitted <- function(state, newdata, type) {
  design <- state$design
  variables <- design$variables[design$labels[state$model$terms]]
  plain <- vapply(variables, function(each) is.name(each$call) && is.null(each$contrasts), TRUE)
  if (
    !all(plain) || length(design$offsets) || (type != "link" && state$family$link != "identity")
  ) {
    stop_lazy("newdata")
  }
  levels <- unname(lapply(variables, `[[`, "levels"))
  names <- vapply(variables, function(each) as.character(each$call), "", USE.NAMES = FALSE)
  encoder <- new_table(
    NULL,
    names,
    design$inputs$kinds[match(names, design$inputs$names)],
    levels,
    NA,
    NULL
  )
  model <- lapply(state$model[c("coefficients", "center", "scale")], `[`, -1)
  score <- linear_sql(c(encoder, model), model$coefficients, state$model$coefficients[1])
  lazy_predict(encoder, newdata, score, c(fitted = "s1"))
}
