# As glm_problem(), for a linear model of a lazy table. C needs only the cross-products, and the
# `table` of example rows keeps the columns' names, centres and scales.
lazy_problem <- function(formula, data, family, weights, exposure) {
  if (!is_linear(family) || !is.null(exposure)) {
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
  learned <- learn_terms(formula, example_rows(shape), NULL)
  if (!learned$design$intercept) {
    stop_lazy("data")
  }
  if (length(unlist(lapply(learned$design$variables, `[[`, "contrasts")))) {
    stop_occam("In a database, factors take only the usual {.code options(contrasts)}.")
  }
  table <- design_table(learned$design, learned$frame)
  table[c("center", "scale")] <- list(c(0, center), c(1, scale))
  problem <- c(
    term_problem(
      c(learned, list(formula = formula, columns = names(source$first))),
      table,
      family,
      moments$fitted
    ),
    list(
      nobs = moments$fitted,
      log_weights = sum_log_weights(training),
      table = table,
      gram = gram_of_moments(moments, center, scale),
      start = numeric(last),
      unkept = list(reason = "database", rows = moments$rows)
    )
  )
  with_basis(problem, function(mixes) extend_lazy(training, center, scale, mixes))
}

# The cross-products of the intercept and the encoded features.
gram_of_moments <- function(moments, center, scale) {
  means <- (moments$origin - center + moments$shift) / scale
  gram <- moments$mass * tcrossprod(c(1, means))
  gram[-1, -1] <- gram[-1, -1] + scaled_scatter(moments$scatter, scale)
  gram
}

# As extend_table().
extend_lazy <- function(training, center, scale, mixes) {
  encoder <- list(sizes = training$shape$sizes, center = center, scale = scale)
  added <- apply(mixes, 2, function(mix) linear_sql(encoder, mix[-1], mix[1]))
  names <- paste0("c", length(encoder$sizes) + seq_along(added))
  training$source <- select_from(training$source, c("*", paste(added, "AS", names)))
  training$shape$sizes <- c(encoder$sizes, integer(length(added)))
  none <- numeric(length(added))
  list(gram = gram_of_moments(lazy_moments(training), c(center, none), c(scale, none + 1)))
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
lazy_fitted <- function(state, newdata, type, exposure) {
  design <- state$design
  variables <- design$variables[design$labels[state$model$terms]]
  plain <- vapply(variables, function(each) is.name(each$call), TRUE)
  if (
    !all(plain) ||
      length(c(design$offsets, state$exposure, exposure)) ||
      (type != "link" && state$family$link != "identity")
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
  widths <- vapply(
    variables,
    function(each) ncol(each$contrasts) %||% max(length(each$levels), 1L),
    0L
  )
  # Each level's effect, whatever the contrasts.
  effects <- Map(
    variables,
    split(seq_len(sum(widths)), rep(seq_along(widths), widths)),
    f = function(each, own) {
      slopes <- model$coefficients[own] / model$scale[own]
      if (is.null(each$contrasts)) {
        return(list(slopes = slopes, center = model$center[own]))
      }
      by_level <- drop(each$contrasts %*% slopes) - sum(slopes * model$center[own])
      list(slopes = by_level, center = 0 * by_level)
    }
  )
  part <- function(name) unlist(lapply(effects, `[[`, name), use.names = FALSE)
  encoder[c("center", "scale")] <- list(part("center"), 1)
  score <- linear_sql(encoder, part("slopes"), state$model$coefficients[1])
  lazy_predict(encoder, newdata, score, c(fitted = "s1"))
}
