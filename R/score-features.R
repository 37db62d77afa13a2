#' Score and filter features one at a time
#'
#' `score_features()` measures what each feature alone tells of the outcome, for numbers and
#' factors on either side. `select_filter()` drops those that seem independent of it. Then,
#' from the most informative down, it drops each that is too like one already kept.
#'
#' With `exposure`, each feature's bins or levels are tested for the outcome against what their
#' exposure alone would give, so a column that only predicts exposure tells nothing. The information
#' is then the deviance that they explain, over twice the rows, and the correlation is with the
#' rate.
#'
#' Tests of means allow for the outcome's dispersion. They pool levels that expect under three
#' events, and hold back the largest 2% of a heavy tail, so that one large claim cannot decide.
#'
#' @inheritParams fit_glm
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
#' * `p_value`: for two factors, from Pearson's chi-squared test of the cross table, or from the
#'   likelihood ratio if some cell expects under 5 rows. Where a number is involved, it is twice the
#'   smaller of that and a test of the means, or of their trend. Weights shrink the effective rows.
#'
#'   `select_filter()`: a list of class `occam_selection`, with the `selected` terms, and a `path`
#'   that gives the `reason` for each. [formula()][formula.occam_selection] gives them as a formula.
#' @concept mutual information and entropy
#' @examples
#' scores <- score_features(Species ~ ., iris)
#' scores
#' plot(scores)
#' select_filter(mpg ~ ., mtcars, max_correlation = 0.8)
#' @export
score_features <- function(formula, data, weights = NULL, bins = NULL, exposure = NULL, ...) {
  check_dots(...)
  check_formula(formula)
  training <- filter_data(formula, data, weights, exposure)
  scored <- scored_features(training, bins)
  new_result_frame(
    scored$scores,
    "occam_feature_scores",
    outcome = scored$outcome,
    rows = scored$data$rows,
    entropy = scored$entropy,
    gaps = gap_record(NULL, training$empty)
  )
}

#' @export
report_of.occam_feature_scores <- function(x, brief) {
  state <- attr(x, "occam")
  scale <- say(
    if (is.null(state$entropy)) {
      " per unit of exposure"
    } else {
      ", whose entropy is {format_numbers(state$entropy)} nats"
    }
  )
  scores <- new_frame(
    feature = short_names(x$feature, 20),
    correlation = x$correlation,
    information = x$mutual_information,
    "entropy left" = if (!anyNA(x$conditional_entropy)) x$conditional_entropy,
    adjusted = x$adjusted,
    p_value = format.pval(x$p_value, 2, 1e-4)
  )
  new_report(
    description = say(
      "What each feature tells of {shorten(state$outcome, 30)}{scale}, in {state$rows} row{?s}."
    ),
    scores = captioned(screen_table(scores, brief, 15), "What each feature tells of the outcome")
  )
}

#' @export
plot.occam_feature_scores <- function(x, ...) {
  keys <- c("Related to the outcome (p <= 0.05)", "No evidence of a relation")
  show_figure(
    information_figure(tidy(x), ifelse(x$p_value <= 0.05, 1, 2), keys, attr(x, "occam")$outcome),
    ...
  )
}

# `scores` has each `feature` and its `adjusted` information, and `groups` index the `keys`.
information_figure <- function(scores, groups, keys, outcome) {
  shown <- seq_len(min(nrow(scores), 25))
  groups <- groups[shown]
  new_figure(
    scores,
    bar_marks(
      rev(shown),
      scores$adjusted[shown],
      across = TRUE,
      color = c(ink$main, "grey70", group_colors(2)[2])[groups],
      key = factor(keys, keys)[groups]
    ),
    title = say("Information about {shorten(outcome)}"),
    x = "Mutual information beyond chance, in nats",
    y = named_axis(scores$feature[shown], rev(shown)),
    note = part_note(length(shown), nrow(scores), "features")
  )
}
