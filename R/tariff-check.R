#' Actual against expected
#'
#' Checks a model by comparing the outcome with its predictions, in each band of some columns. They
#' need not be in the model: a ratio far from 1 shows what it has missed.
#'
#' Numbers are cut into bands of equal exposure, unless they have few values. With no `by`, the
#' bands are those of the predicted rate.
#'
#' With `compare`, the first bands are a double lift. They are those of the ratio of the two models'
#' predictions, so the outer ones are where the models disagree most. The model that the actual
#' outcome follows there is the better.
#'
#' An interval allows for the chance in the actual outcome, as the rows themselves show it. For
#' counts it is near Poisson's exact one, and for amounts it is wider. On the rows that a model was
#' fitted to, its own factors agree by construction, so check on other rows where you can.
#'
#' @param model A model with a `predict()` method that gives totals, or the chance of the second
#'   class; or a [rating table][rating_table]. In a database: a GLM, a discovery or a table.
#' @param data A data frame of raw rows with their outcome, or such a table in a database.
#' @param by Columns of `data`, or features of the plan that it lacks, as in [tidyselect::language].
#' @param features The fitted plan that makes the model's columns, if any. Its own training rows get
#'   their out-of-fold values.
#' @param compare A second model.
#' @param compare_features The fitted plan for that one, or `NULL` if it takes raw rows.
#' @param bins A whole number: the most bands of a number.
#' @param outcome A string: the outcome's column. By default that of the model's formula.
#' @inheritParams rating_table
#' @return A data frame of class `occam_actual_expected`, with a row for each band: `column`,
#'   `level`, `exposure`, the totals `actual` and `expected`, their `ratio`, and the `lower` and
#'   `upper` ends of its 95% interval. With `compare`, `compared` is the second model's total.
#'
#'   `plot(x, column)` draws one column's rates over its exposure: by default the first.
#' @concept double lift
#' @concept A/E
#' @concept model validation
#' @examples
#' model <- fit_glm(claim_count ~ log(power), policies, poisson, exposure = "exposure")
#' check <- actual_expected(model, policies, c(region, birth_date), bins = 5)
#' check
#' plot(check, "birth_date")
#'
#' richer <- fit_glm(claim_count ~ log(power) + region, policies, poisson, exposure = "exposure")
#' plot(actual_expected(model, policies, compare = richer))
#' @export
actual_expected <- function(
  model,
  data,
  by = NULL,
  features = NULL,
  compare = NULL,
  compare_features = features,
  bins = 10,
  exposure = NULL,
  weights = NULL,
  outcome = NULL,
  ...
) {
  check_dots(...)
  check_given(model, "model", "a model")
  check_bins(bins <- check_count(bins, "bins"))
  known <- model_roles(model, features, check_name(outcome, "outcome"))
  book <- with_book_values(new_book(data), known, exposure, weights)
  local_row_numbers(book$empty)
  given <- names(book$rows)
  book <- with_expected(book, "expected", model, fitted_plan(features), data, exposure)
  by <- select_columns(rlang::enquo(by), .subset(book$rows, TRUE), "by")
  if (!is.null(compare)) {
    plan <- fitted_plan(compare_features, "compare_features")
    book <- with_expected(book, "compared", compare, plan, data, exposure)
  }
  ranking <- if (!is.null(compare)) {
    list("(double lift)" = ~ expected / compared)
  } else if (length(by) == 0) {
    list("(predicted)" = ~ expected / exposure)
  }
  for (name in names(ranking)) {
    book <- with_ranking(
      book,
      name,
      ranking[[name]],
      if (is.null(compare)) "exposure" else "compared"
    )
  }
  axes <- lapply(c(names(ranking), by), check_axis, book, bins)
  sums <- c(
    experience_sums,
    check_sums,
    if (!is.null(compare)) list(compared = ~ weights * compared)
  )
  sums_by <- book_sums(book, sums)
  rows <- lapply(axes, function(axis) band_ratios(axis, sums_by(list(axis))))
  new_result_frame(
    vctrs::vec_rbind(!!!rows),
    "occam_actual_expected",
    outcome = book$outcome,
    exposed = book$exposed,
    ordered = stats::setNames(lapply(axes, `[[`, "ordered"), c(names(ranking), by)),
    gaps = gap_record(NULL, book$empty)
  )
}

check_sums <- list(
  expected = ~ weights * expected,
  squares = ~ weights * weights * (y - expected) * (y - expected),
  rows = ~ sign(weights),
  events = ~ sign(abs(weights * y)),
  losses = ~ sign(abs(y) - y)
)

# The book with a model's predictions as the value `name`, and with any new columns of its plan.
with_expected <- function(book, name, model, plan, data, exposure) {
  raw <- inherits(model, "occam_rating_table")
  rows <- featured_rows(book, plan, data)
  own <- raw || is_glm(model)
  given <- if (own && !is.null(exposure) && !is.null(state_of_any(model)$exposure)) {
    book$values$exposure
  }
  found <- if (own) {
    predict(model, if (raw) book$rows else rows, exposure = given)
  } else {
    response_of(model, rows)
  }
  if (NCOL(found) == 2) {
    found <- found[, 2]
  }
  if (!is.numeric(found) || length(found) != nrow(rows)) {
    stop_occam("The model must predict one number for each row, or the chances of two classes.")
  }
  book$values[[name]] <- as.double(found)
  new <- setdiff(names(rows), names(book$rows))
  book$rows[new] <- rows[new]
  lacking <- sum(!is.finite(found))
  if (!is.null(book$query)) {
    book <- with_expected_sql(book, name, model, plan, if (!is.null(given)) exposure, new)
    known <- c(
      translate(book$query, ~ n()),
      sprintf("COUNT(%s)", Reduce(function(a, b) paste(a, "+", b), book$sql))
    )
    lacking <- -diff(run_aggregates(book$query, known)$values[1, ])
  }
  if (lacking > 0) {
    stop_occam(
      "{lacking} row{?s} ha{?s/ve} no prediction or no outcome, so the totals would leave {?it/them}
       out.",
      i = "Look for gaps and new levels with {.fn audit_variables}, and remove or mend those rows."
    )
  }
  book
}

featured_rows <- function(book, plan, data) {
  rows <- book$rows
  if (is.null(plan)) {
    return(rows)
  }
  rows[plan$timed] <- lapply(rows[plan$timed], in_years)
  if (is_lazy(data) || is.null(plan$training) || !is_training_table(plan$fingerprint, data)) {
    return(planned_rows(rows, plan_for(list(first = rows), plan)$steps)[union(
      names(rows),
      plan$features
    )])
  }
  replace(rows, plan$features, without_empty(plan$training, book$empty)[plan$features])
}

with_expected_sql <- function(book, name, model, plan, exposure, new) {
  query <- planned_query(book$query, if (!is.null(plan)) plan_for(book$query, plan)$steps)
  for (part in c("sql", "first")) {
    book$query[[part]] <- c(as.list(book$query[[part]]), as.list(query[[part]])[new])
  }
  book$query$sql <- unlist(book$query$sql)
  if (inherits(model, "occam_rating_table")) {
    state <- pricing_state(model, book$query, exposure)
    query <- planned_query(
      replace(query, c("sql", "first"), book$query[c("sql", "first")]),
      state$plan$steps
    )
  } else if (is_glm(model) || inherits(model, "lm")) {
    state <- state_of(if (is_glm(model)) model else as_occam_glm(model))
  } else {
    stop_occam("In a database, the model must be a GLM, a discovery or a rating table.")
  }
  query <- predicted_query(query, state, exposure = exposure)
  book$query[c("from", "aliases")] <- query[c("from", "aliases")]
  book$sql[[name]] <- query$added
  book
}

# The book with a column of a `ratio` of its values, where the value `below` is above 0.
with_ranking <- function(book, name, ratio, below) {
  book$rows[[name]] <- replace(eval(ratio[[2]], book$values), book$values[[below]] <= 0, NA)
  if (!is.null(book$query)) {
    sql <- translate_with(book$query, ratio, book$sql)
    sql <- translate(book$query, ~ if (book$sql[[below]] > 0) sql)
    book$query <- with_named_columns(book$query, stats::setNames(sql, name), 0)
  }
  book
}

check_axis <- function(name, book, bins) {
  values <- book$rows[[name]]
  axis <- list(column = name, title = name, kind = kind_of_column(values))
  made <- startsWith(name, "(")
  few <- !made && axis$kind == "number" && vctrs::vec_unique_count(values) <= bins + anyNA(values)
  if (is_categorical(axis$kind) || axis$kind == "logical" || few) {
    all <- if (is.null(book$query) || is.factor(values)) {
      values
    } else {
      distinct_values(book$query, name, most_spellings)
    }
    axis$levels <- read_levels(all, name)$levels
    return(c(
      axis,
      list(labels = c(axis$levels, "(other)", missing_level), ordered = few || is.ordered(values))
    ))
  }
  numbers <- read_numbers(values, name)
  mass <- book$values$weights * book$values$exposure
  known <- !is.na(numbers) & mass > 0
  cuts <- if (any(known)) equal_weight_cuts(numbers[known], mass[known], bins) else numeric()
  # A prediction's last digits differ between engines, so no cut may lie on one.
  axis$cuts <- if (made) unique(signif(cuts * (1 + 1e-3), 4)) else cuts
  c(axis, list(labels = c(bin_labels(axis$cuts, axis$kind), missing_level), ordered = TRUE))
}

# A band's own spread counts as much as that of all rows, once it has this many events.
own_spread_events <- 20

# A total that cannot be negative is taken as so many Poisson events of one `size`, which is its
# variance over its mean. Any other is taken as normal.
band_ratios <- function(axis, sums) {
  held <- sums[, "rows"] > 0
  sums <- as.data.frame(sums[held, , drop = FALSE])
  signed <- any(sums$losses > 0) || all(sums$actual == 0)
  over <- if (signed) sums$rows else sums$actual
  trust <- sums$events / (sums$events + own_spread_events)
  size <- trust * sums$squares / pmax(over, 1e-300) + (1 - trust) * sum(sums$squares) / sum(over)
  ends <- if (signed) {
    sums$actual + sqrt(size * over) %o% stats::qnorm(c(0.025, 0.975))
  } else {
    events <- pmin(sums$actual / size, 1e15)
    cbind(stats::qgamma(0.025, events), stats::qgamma(0.975, events + 1)) *
      ifelse(size > 0, size, sums$actual / 1e15)
  }
  ends <- ends / ifelse(sums$expected == 0, NA, sums$expected)
  new_frame(
    column = rep(axis$title, nrow(sums)),
    level = axis$labels[held],
    exposure = sums$exposure,
    actual = sums$actual,
    expected = sums$expected,
    compared = sums$compared,
    ratio = ifelse(sums$expected == 0, NA, sums$actual / sums$expected),
    lower = pmin(ends[, 1], ends[, 2]),
    upper = pmax(ends[, 1], ends[, 2])
  )
}
