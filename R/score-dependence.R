# What each feature tells of the outcome, and whether chance could give that.

# As formula_data(), with each row's exposure as its `units`.
filter_data <- function(formula, data, weights, exposure) {
  training <- formula_data(formula, data, weights, FALSE, exposure)
  local_row_numbers(training$empty)
  data <- without_empty(as_frame(data), training$empty)
  training$units <- read_exposure(
    without_empty(exposure, training$empty),
    data,
    training$y,
    training$outcome
  )$values
  if (!is.null(training$units) && nlevels(training$y) > 2) {
    stop_occam("{.arg exposure} needs numbers or two classes as the outcome.")
  }
  training
}

scored_features <- function(training, bins) {
  bins <- check_count(bins %||% max(2, min(10, floor(sqrt(training$data$rows / 2)))), "bins", 2)
  check_bins(bins)
  weights <- training$weights
  if (!is.null(training$units)) {
    training$weights <- relative_weights(training$units * weights %||% 1, training$data$rows)
  }
  fitted <- weighted_part(training)
  data <- fitted$data
  for (j in which(numbered_identifiers(data))) {
    # In a table sorted by the outcome, their bins would give it away.
    data$values[[j]] <- seq_len(data$rows)
    data$sizes[j] <- data$rows
  }
  rows <- fitted$rows %||% TRUE
  y <- training$y[rows]
  if (all(unclass(y) == unclass(y)[1])) {
    stop_occam("The outcome {.field {training$outcome}} is constant, so no feature can tell of it.")
  }
  found <- if (is.null(training$units)) {
    plain_scores(data, y, training$outcome, fitted$weights, bins)
  } else {
    exposed_scores(
      data,
      outcome_matrix(y)[, 1],
      training$units[rows],
      weights[rows],
      fitted$weights,
      bins
    )
  }
  scores <- vctrs::vec_cbind(feature = column_label(data), found$scores)
  order <- order(-signif(scores$adjusted, 10))
  list(
    scores = vctrs::vec_slice(scores, order),
    order = order,
    data = data,
    weights = fitted$weights,
    outcome = training$outcome,
    entropy = found$entropy
  )
}

plain_scores <- function(data, y, name, weights, bins) {
  outcome <- new_table(list(y), name, "number", list(levels(y)), data$rows, NULL)
  check_expandable(outcome)
  check_memory(
    max(data$sizes, bins) * max(nlevels(y), bins),
    "The cross tables",
    "Leave out identifiers."
  )
  found <- .Call(C_dependence, data, outcome, weights, bins, job())
  first <- match(seq_along(data$sizes), feature_columns(data))
  p_value <- table_tests(found, first, data$rows / mean((weights %||% 1)^2))
  second <- which(data$sizes == 0 | !is.factor(y))
  if (length(second)) {
    p_value[second] <- pmin(
      1,
      2 * p_value[second],
      2 * mean_tests(table_columns(data, second), y, weights, bins)
    )
  }
  scores <- new_frame(
    correlation = outcome_correlations(data, outcome, weights, found, first),
    mutual_information = found$information[first],
    conditional_entropy = pmax(found$entropy - found$information[first], 0),
    adjusted = found$information[first] - found$chance[first],
    p_value = p_value
  )
  list(scores = scores, entropy = found$entropy)
}

# One event in a rare cell would decide Pearson's test. A sparse table takes the likelihood ratio,
# with its exact mean as the degrees of freedom.
table_tests <- function(found, first, rows) {
  table <- lapply(found[c("least", "contingency", "information", "levels", "chance")], `[`, first)
  filled <- rows * table$least >= 5
  statistic <- rows * ifelse(filled, table$contingency, 2 * table$information)
  freedom <- ifelse(filled, (table$levels - 1) * (found$classes - 1), 2 * rows * table$chance)
  tails <- stats::pchisq(statistic, pmax(freedom, 0), lower.tail = FALSE)
  ifelse(table$levels > 1 & freedom > 0, tails, 1)
}

# Whether the outcome's mean differs by a factor, or has a trend in a number. With more than two
# classes, whether the number's mean differs by class.
mean_tests <- function(data, y, weights, bins) {
  evidence <- if (nlevels(y) <= 2) outcome_evidence(y, NULL, weights)
  tests <- map_steps(seq_along(data$sizes), "Feature", function(j) {
    if (is.null(evidence)) {
      own <- outcome_evidence(as.double(table_column(data, j)), NULL, weights)
      return(test_cells(own, cell_sums(own, y, nlevels(y)))$p_value)
    }
    found <- test_column(evidence, data, j, weights, bins)
    if (data$sizes[j] > 0) found$p_value else found$trend
  })
  as.double(tests)
}

test_column <- function(evidence, data, j, weights, bins) {
  codes <- table_column(data, j)
  count <- data$sizes[j]
  if (count == 0) {
    cuts <- equal_weight_cuts(as.vector(codes), weights, bins)
    codes <- bin_codes(codes, cuts)
    count <- length(cuts) + 1L
  }
  test_cells(evidence, cell_sums(evidence, codes, count))
}

# The outcome against what the exposure alone would give. `mass` is the weight times the exposure.
exposed_scores <- function(data, y, exposure, weights, mass, bins) {
  evidence <- outcome_evidence(y, exposure, weights)
  tests <- map_steps(seq_along(data$sizes), "Feature", function(j) {
    test_column(evidence, data, j, mass, bins)
  })
  part <- function(name) vapply(tests, `[[`, 0, name)
  sloped <- data$sizes == 0 & part("freedom") > 1
  scores <- new_frame(
    correlation = as.vector(associations(data, as_table(y / exposure), mass)),
    mutual_information = part("statistic") / (2 * data$rows),
    conditional_entropy = rep(NA_real_, length(tests)),
    adjusted = (part("statistic") - part("freedom")) / (2 * data$rows),
    p_value = ifelse(sloped, pmin(1, 2 * part("p_value"), 2 * part("trend")), part("p_value"))
  )
  list(scores = scores)
}

# Between two factors, the cross table gives Cramer's V. A 2 by 2 table also needs a sign.
outcome_correlations <- function(data, outcome, weights, found, first) {
  freedom <- found$levels[first] - 1
  least <- pmax(pmin(freedom, found$classes - 1), 1)
  correlations <- sqrt(pmin(found$contingency[first] / least, 1))
  rest <- which(data$sizes == 0 | outcome$sizes == 0 | freedom * (found$classes - 1) == 1)
  if (length(rest)) {
    correlations[rest] <- associations(table_columns(data, rest), outcome, weights)
  }
  correlations
}

# Between each column of `a` and each of `b`: the root mean square of their canonical correlations,
# with its sign if there is only one.
associations <- function(a, b, weights) {
  sides <- lapply(list(a, b), function(data) {
    encoder <- learn_encoder(data[c("values", "sizes", "rows")], weights, "numbers")
    columns <- feature_columns(data)
    varying <- is.finite(encoder$scale)
    level <- data$sizes[columns] > 0
    list(
      table = encode(encoder, data),
      columns = columns,
      last = cumsum(tabulate(columns)),
      squares = ifelse(varying, ifelse(level, encoder$mean * data$rows, encoder$freedom), Inf),
      freedom = pmax(tabulate(columns[varying], length(data$sizes)) - (data$sizes > 0), 0)
    )
  })
  cross <- .Call(C_cross, sides[[1]]$table, if (!identical(a, b)) sides[[2]]$table, weights, job())
  if (all(c(a$sizes, b$sizes) == 0)) {
    correlations <- cross / tcrossprod(sqrt(sides[[1]]$squares), sqrt(sides[[2]]$squares))
    return(replace(correlations, TRUE, pmax.int(pmin.int(correlations, 1), -1)))
  }
  squares <- t(rowsum(
    t(rowsum(cross^2 / sides[[1]]$squares, sides[[1]]$columns)) / sides[[2]]$squares,
    sides[[2]]$columns
  ))
  freedom <- outer(sides[[1]]$freedom, sides[[2]]$freedom)
  signs <- ifelse(freedom == 1 & cross[sides[[1]]$last, sides[[2]]$last, drop = FALSE] < 0, -1, 1)
  least <- outer(sides[[1]]$freedom, sides[[2]]$freedom, pmin)
  signs * sqrt(pmin(squares / pmax(least, 1), 1))
}
