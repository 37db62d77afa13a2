# A problem from rows in memory.

# A `compact` problem is for searches that fit only small models. A wide table then gets nothing of
# its columns squared.
glm_problem <- function(formula, data, family, weights, exposure = NULL, compact = FALSE) {
  check_formula(formula)
  check_given(data, "data", "a data frame")
  UseMethod("glm_problem", data)
}

#' @export
glm_problem.default <- function(formula, data, family, weights, exposure = NULL, compact = FALSE) {
  family <- as_family(family)
  data <- as_frame(data)
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  data <- without_empty(data, empty)
  weights <- without_empty(weights, empty)
  exposure <- without_empty(exposure, empty)
  training <- learn_model(formula, data, column_names_among(weights, exposure), compact)
  outcome <- outcome_rows(formula, data, family, weights, exposure, training$offsets)
  training_problem(c(training, outcome, list(empty = empty)), family, compact = compact)
}

# What glm_rows() gives, with the outcome's `response` and the `exposure`.
outcome_rows <- function(formula, data, family, weights, exposure, offsets) {
  response <- learn_response(formula, data)
  rows <- c(
    glm_rows(response$values, response$name, data, family, weights),
    list(response = response$code)
  )
  rows$weight_name <- column_names_among(weights)
  rows$exposure <- read_exposure(exposure, data, rows$y, response$name)
  if (any(rows$exposure$name %in% all.vars(as.expression(offsets)))) {
    stop_occam(
      "{.field {exposure}} is both the {.arg exposure} and in an offset, and would count twice.",
      i = "Give only one of them."
    )
  }
  rows
}

# Those rows as the family fits them.
weighted_rows <- function(training, offset, family) {
  rows <- list(y = training$y, weights = training$weights, offset = offset)
  rows$trials <- training$trials
  check_complete(as_table(offset), titles = "The offset")
  rows <- exposed_rows(rows, training$exposure$values, family)
  if (max(rows$weights) == 0) {
    stop_occam("No row has both weight and exposure.")
  }
  rows
}

# The blueprint as a GLM keeps it: its rows are in the `frame` alone.
learn_model <- function(formula, data, reserved = NULL, compact = FALSE) {
  learned <- learn_blueprint(formula, data, reserved, compact = compact)
  learned$design$inputs <- learned$design$inputs[shape_fields]
  c(learned, list(formula = formula, columns = names(data)))
}

# The outcome `y`, its `weights` as glm() takes them, and a binomial's `trials`.
glm_rows <- function(y, name, data, family, weights) {
  weights <- check_weights(row_values(weights, data, "weights") %||% 1, nrow(data))
  trials <- NULL
  if (is_binomial(family) && NCOL(y) == 2) {
    trials <- as_outcome(rowSums(y), name, nrow(data))
    y <- ifelse(trials == 0, 0, y[, 1] / trials)
  }
  if (is.logical(y)) {
    y <- y + 0
  }
  y <- glm_response(as_outcome(y, name, nrow(data)), family, name)
  list(y = y, weights = if (is.null(trials)) weights else weights * trials, trials = trials)
}

# `training` has the `design`, `frame`, `y`, `weights`, `trials` and `exposure`, as a fit's state
# does.
training_problem <- function(
  training,
  family,
  chosen = seq_along(training$design$labels),
  centred = TRUE,
  compact = FALSE
) {
  design <- training$design
  rows <- weighted_rows(training, design_offset(design, training$frame), family)
  table <- design_table(design, training$frame, chosen)
  check_complete(table, titles = paste("The term", table$names))
  check_expandable(table)
  fitted <- if (min(rows$weights) > 0) seq_len(table$rows) else which(rows$weights > 0)
  training$fitted <- fitted
  if (length(fitted) < table$rows) {
    rows <- lapply(rows, `[`, fitted)
    table <- table_rows(table, fitted)
  }
  wide <- compact && design$intercept && sum(!is.na(table$term)) > table$rows
  if (!wide) {
    check_model_size(length(table$features))
  }
  products <- row_products(table, rows, family, centred && design$intercept, crossed = !wide)
  nobs <- length(if (is_linear(family)) fitted else training$y)
  new_problem(products, family, design$labels, term_margins(design), rows, nobs, training)
}

# The `table` with each number standardised, so that no offset or unit upsets its cross-products,
# the `gram`. A linear model's outcome is the last column of both. Also the count of rows
# `observed`, the sum of their `log_weights`, and the function to `extend` them that with_basis()
# describes. Unless `crossed`, there is no `gram`: see narrowed_problem().
row_products <- function(table, rows, family, centred = TRUE, crossed = TRUE) {
  linear <- is_linear(family)
  if (linear) {
    table <- with_numbers(table, list(rows$y - rows$offset))
  }
  weights <- relative_weights(rows$weights, table$rows)
  encoder <- learn_encoder(table[c("values", "sizes", "rows")], weights, "numbers")
  plain <- is_indicator(table) | seq_along(encoder$scale) == 1
  table$center <- replace(encoder$center, plain, 0)
  table$scale <- replace(encoder$scale, plain, 1)
  # With no intercept, nothing would take up a shift.
  if (!centred) {
    constant <- !is.finite(table$scale)
    table$scale[constant] <- replace(abs(table$center), table$center == 0, 1)[constant]
    table$center[] <- 0
  }
  if (linear) {
    table$scale <- with_plain_outcome(table$scale)
  }
  extend <- function(mixes) {
    check_memory(table$rows * ncol(mixes), "This selection", "Leave out terms that repeat others.")
    wider <- with_numbers(table, matrix_columns(.Call(C_project, table, mixes, job()), NULL))
    wider$center <- c(table$center, numeric(ncol(mixes)))
    wider$scale <- c(table$scale, rep(1, ncol(mixes)))
    list(table = wider, gram = weighted_gram(wider, rows$weights))
  }
  log_weights <- if (linear) sum(log(rows$weights))
  list(
    table = table,
    gram = if (crossed) weighted_gram(table, rows$weights),
    observed = table$rows,
    log_weights = log_weights,
    extend = extend
  )
}

with_numbers <- function(table, columns) {
  table$values <- c(table$values, columns)
  table$sizes <- c(table$sizes, integer(length(columns)))
  table
}

# The outcome, whose scale is the last, stays in its own units.
with_plain_outcome <- function(scale) {
  if (scale[length(scale)] == Inf) {
    stop_occam("The outcome is constant, so there is nothing to explain.")
  }
  replace(scale, length(scale), 1)
}
