# Linear models in a database. C needs only the cross-products, and a few example rows give the
# blueprint its columns and levels.

#' @export
glm_problem.tbl_lazy <- function(formula, data, family, weights, exposure = NULL, compact = FALSE) {
  family <- as_family(family)
  if (!is_linear(family) || !is.null(exposure)) {
    check_in_memory(data, "data")
  }
  query <- as_query(data)
  named <- plain_variables(formula, query, weights)
  source <- database_source(query, weights, c(named$columns, named$outcome))
  if (utils::tail(source$shape$sizes, 1) > 0) {
    stop_occam("The outcome {.field {named$outcome}} must be numbers, for a linear model.")
  }
  source <- measure_source(source, "numbers", cross = TRUE)
  training <- learn_model(formula, example_rows(source$shape))
  design <- training$design
  if (!design$intercept) {
    check_in_memory(data, "data")
  }
  if (length(unlist(lapply(design$variables, `[[`, "contrasts")))) {
    stop_occam("In a database, factors take only the usual {.code options(contrasts)}.")
  }
  training$unkept <- list(reason = "database", rows = source$count)
  products <- database_products(source, design_table(design, training$frame))
  new_problem(products, family, design$labels, term_margins(design), training = training)
}

# Whether the engine's cross-products give this model. glm-cells.R fits the others.
has_cross_products <- function(formula, family, exposure) {
  check_formula(formula)
  calls <- setdiff(all.names(formula), all.vars(formula))
  is_linear(family) && is.null(exposure) && all(calls %in% c("~", "+", "-", "("))
}

# A few rows that have every level.
example_rows <- function(shape) {
  rows <- max(shape$sizes, 2)
  columns <- lapply(shape$levels, function(levels) {
    if (is.null(levels)) seq_len(rows) / 2 else factor(rep_len(levels, rows), levels)
  })
  frame_of(stats::setNames(columns, shape$names))
}

# As row_products(). The `table` has only the example rows.
database_products <- function(source, table) {
  query <- source$query
  indicator <- is_indicator(source$shape)
  center <- replace(source$encoder$center, indicator, 0)
  scale <- with_plain_outcome(replace(source$encoder$scale, indicator, 1))
  table[c("center", "scale")] <- list(c(0, center), c(1, scale))
  extend <- function(mixes) {
    encoder <- list(sizes = source$shape$sizes, center = center, scale = scale)
    source$query <- with_columns(
      query,
      sql_linear(query, encoder, mixes[-1, , drop = FALSE], mixes[1, ])
    )
    source$query$columns <- c(query$columns, source$query$added)
    none <- numeric(ncol(mixes))
    source$shape$sizes <- c(encoder$sizes, none)
    list(
      gram = gram_of_moments(database_moments(source, TRUE), c(center, none), c(scale, none + 1))
    )
  }
  logs <- translate(query, ~ sum(if (query$weight > 0) log(query$weight)))
  list(
    table = table,
    gram = gram_of_moments(source$moments, center, scale),
    observed = source$observed,
    log_weights = if (is.null(source$weight_name)) 0 else run_aggregates(query, logs)$values[1],
    extend = extend
  )
}

# The cross-products of the intercept and the encoded features.
gram_of_moments <- function(moments, center, scale) {
  means <- (moments$origin - center + moments$shift) / scale
  gram <- moments$mass * tcrossprod(c(1, means))
  gram[-1, -1] <- gram[-1, -1] + scaled_scatter(moments$scatter, scale)
  gram
}
