#' Score and filter features one at a time
#'
#' `score_features()` measures what each feature alone tells of the outcome, for numbers and
#' factors on either side. `select_filter()` drops those that seem independent of it. Then,
#' from the most informative down, it drops each that is too like one already kept.
#'
#' @inheritParams select_stepwise
#' @param formula A formula, such as `y ~ .`, with no interactions.
#' @param weights A numeric vector with a weight for each row, or the name of a column.
#' @param bins A whole number: numbers with more distinct values go into at most this many
#'   bins of equal weight. By default 10, or fewer below 200 rows.
#' @param max_correlation A number: the most that two kept features may be correlated, as
#'   `correlation` below measures it.
#' @param alpha A number: a feature is kept only if its `p_value` is at most this.
#' @param max_features A whole number: keep at most this many, or `NULL`.
#' @param ... Must be empty.
#' @return `score_features()`: a data frame with a row for each `feature`, best `adjusted` first.
#' * `correlation`: Pearson's, where a two-level factor counts as 0 and 1. With more levels it
#'   is the correlation ratio against a number, and Cramér's V against a factor.
#' * `mutual_information`, and `conditional_entropy` of the outcome given the feature: in nats,
#'   from the cross table.
#' * `adjusted`: the mutual information less what chance gives a feature with such levels. It
#'   is near 0 for an identifier. Whole numbers that never repeat count as one, and are not
#'   binned, if their name says so: `id`, `IDpol`, `row`, `policy_no`.
#' * `p_value`: from Pearson's chi-squared test of the cross table. Where a number is involved,
#'   it is twice the smaller of that and the correlation's. Weights shrink the effective rows.
#'
#'   `select_filter()`: a list of class `occam_selection`, with the `selected` terms, and a `path`
#'   that gives the `reason` for each. [formula()][formula.occam_selection] gives them as a formula.
#' @examples
#' scores <- score_features(Species ~ ., iris)
#' scores
#' plot(scores)
#' select_filter(mpg ~ ., mtcars, max_correlation = 0.8)
#' @export
score_features <- function(formula, data, weights = NULL, bins = NULL, ...) {
  check_dots(...)
  check_formula(formula)
  scored <- scored_features(formula_data(formula, data, weights, FALSE), bins)
  new_result_frame(
    scored$scores,
    "occam_feature_scores",
    outcome = scored$outcome,
    rows = scored$data$rows,
    entropy = scored$entropy
  )
}

scored_features <- function(training, bins) {
  bins <- check_count(bins %||% max(2, min(10, floor(sqrt(training$data$rows / 2)))), "bins", 2)
  if (bins > 1000) {
    stop_occam("{.arg bins} must be at most 1,000.")
  }
  fitted <- weighted_part(training)
  data <- fitted$data
  for (j in which(numbered_identifiers(data))) {
    # In a table sorted by the outcome, their bins would give it away.
    data$values[[j]] <- seq_len(data$rows)
    data$sizes[j] <- data$rows
  }
  y <- training$y[fitted$rows %||% TRUE]
  outcome <- new_table(list(y), training$outcome, "number", list(levels(y)), data$rows, NULL)
  check_expandable(outcome)
  check_memory(
    max(data$sizes, bins) * max(nlevels(y), bins),
    "The cross tables",
    "Leave out identifiers."
  )
  found <- .Call(C_dependence, data, outcome, fitted$weights, bins, job())
  if (found$classes < 2) {
    stop_occam("The outcome {.field {training$outcome}} is constant, so no feature can tell of it.")
  }
  first <- match(seq_along(data$sizes), feature_columns(data))
  linked <- outcome_associations(data, outcome, fitted$weights, found, first)
  rows <- data$rows / mean((fitted$weights %||% 1)^2)
  tail_of <- function(statistic, freedom) {
    ifelse(freedom > 0, stats::pchisq(statistic, freedom, lower.tail = FALSE), 1)
  }
  by_table <- tail_of(
    rows * found$contingency[first],
    (found$levels[first] - 1) * (found$classes - 1)
  )
  by_correlation <- tail_of((rows - 1) * linked$squares, linked$freedom)
  scores <- new_frame(
    feature = column_label(data),
    correlation = linked$correlation,
    mutual_information = found$information[first],
    conditional_entropy = pmax(found$entropy - found$information[first], 0),
    adjusted = found$information[first] - found$chance[first],
    p_value = ifelse(
      data$sizes > 0 & is.factor(y),
      by_table,
      pmin(1, 2 * by_table, 2 * by_correlation)
    )
  )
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

# As associations(). Between factors the cross tables have given all but a 2 by 2's sign.
outcome_associations <- function(data, outcome, weights, found, first) {
  freedom <- found$levels[first] - 1
  linked <- list(squares = found$contingency[first], freedom = freedom * (found$classes - 1))
  least <- pmax(pmin(freedom, found$classes - 1), 1)
  linked$correlation <- sqrt(pmin(linked$squares / least, 1))
  rest <- which(data$sizes == 0 | outcome$sizes == 0 | linked$freedom == 1)
  if (length(rest) == 0) {
    return(linked)
  }
  Map(replace, linked, list(rest), associations(table_columns(data, rest), outcome, weights))
}

# Between each column of `a` and each of `b`: the sum of the `squares` of their canonical
# correlations, its degrees of `freedom`, and one `correlation`.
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
  squares <- t(rowsum(
    t(rowsum(cross^2 / sides[[1]]$squares, sides[[1]]$columns)) / sides[[2]]$squares,
    sides[[2]]$columns
  ))
  freedom <- outer(sides[[1]]$freedom, sides[[2]]$freedom)
  signs <- ifelse(freedom == 1 & cross[sides[[1]]$last, sides[[2]]$last, drop = FALSE] < 0, -1, 1)
  least <- outer(sides[[1]]$freedom, sides[[2]]$freedom, pmin)
  list(
    squares = squares,
    freedom = freedom,
    correlation = signs * sqrt(pmin(squares / pmax(least, 1), 1))
  )
}

feature_score_rows <- function(x) {
  new_frame(
    feature = shorten(x$feature, 20),
    correlation = x$correlation,
    information = x$mutual_information,
    "entropy left" = x$conditional_entropy,
    adjusted = x$adjusted,
    p_value = format.pval(x$p_value, 2, 1e-4)
  )
}

describe_feature_scores <- function(x) {
  state <- attr(x, "occam")
  paste0(
    "What each feature tells of ",
    shorten(state$outcome, 30),
    ", whose entropy is ",
    format_numbers(state$entropy),
    " nats, in ",
    count_of(state$rows, "row"),
    "."
  )
}

#' @export
print.occam_feature_scores <- function(x, ...) {
  screen <- screen_table(feature_score_rows(x), 15)
  print_report(x, describe_feature_scores(x), screen$table, screen$note)
}

#' @export
summary.occam_feature_scores <- function(object, ...) {
  check_dots(...)
  new_report(description = describe_feature_scores(object), scores = feature_score_rows(object))
}

#' @export
plot.occam_feature_scores <- function(x, ...) {
  draw_information(
    x$feature,
    x$adjusted,
    ifelse(x$p_value <= 0.05, 1, 2),
    c("Dependent, at 5%", "Not shown to be"),
    attr(x, "occam")$outcome,
    ...
  )
  invisible(tidy(x))
}

draw_information <- function(features, information, groups, key, outcome, ...) {
  settings <- plot_settings(...)
  shown <- seq_len(min(length(features), 25))
  at <- stats::setNames(rev(shown), shorten(features[shown]))
  colors <- c(ink$main, "grey70", "#E69F00")
  local_par(list(mar = c(5, 1.5 + lines_for(names(at)), 4, 1)))
  open_plot(
    settings,
    xlim = range(0, information[shown]),
    ylim = range(at) + c(-0.5, 0.5),
    y_axis = at,
    title_line = 2.2,
    main = paste("Information about", shorten(outcome)),
    xlab = "Mutual information beyond chance, in nats"
  )
  graphics::rect(
    0,
    at - 0.38,
    information[shown],
    at + 0.38,
    col = colors[groups[shown]],
    border = NA
  )
  top_legend(key, pch = 15, col = colors)
}
