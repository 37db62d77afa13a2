#' Steps on single numbers
#'
#' Each weights what it learns by the plan's exposure. All but `feat_impute()` learn from the rows
#' that have a value, and pass `NA` on.
#'
#' * `feat_impute()` fills in missing values. A factor or text gets its most common level. With
#'   `method = "pca"`, each is predicted from the other chosen columns, by the model of [fit_pca()]:
#'   a number stays within its training range, and a factor gets its likeliest level.
#' * `feat_scale()` subtracts the mean and divides by the standard deviation. A constant becomes 0.
#' * `feat_log()` takes the logarithm, after adding `offset`. Values with none are refused.
#' * `feat_percentile()` gives the percentage of training rows that are strictly lower.
#' * `feat_cap()` holds values between two training quantiles, those of [stats::quantile()] if the
#'   weights are equal. If the two coincide, as in a column of nearly all zeros, they come from the
#'   other values.
#'
#' @param plan A plan from [feat_plan()].
#' @param cols The columns, as in [tidyselect::language].
#' @param method A string: `"median"`, `"mean"`, `"mode"` or `"pca"`.
#' @param indicator `TRUE` adds a column `<col>_missing`, which is 1 where a value was filled in.
#' @param offset A number to add first.
#' @param quantiles Two increasing numbers from 0 to 1.
#' @param ... Must be empty.
#' @return The plan, with the step added.
#' @concept missing values
#' @concept standardization (z-score)
#' @concept normalization
#' @concept winsorizing outliers
#' @examples
#' feat_plan(claim_count ~ value + power, exposure = "exposure") |>
#'   feat_impute(value, indicator = TRUE) |>
#'   feat_cap(value) |>
#'   feat_log(value) |>
#'   feat_scale(value) |>
#'   feat_percentile(power) |>
#'   fit_features(policies)
#' @order 1
#' @include feat-kind.R
#' @export
feat_impute <- function(
  plan,
  cols,
  method = c("median", "mean", "mode", "pca"),
  indicator = FALSE,
  ...
) {
  check_dots(...)
  method <- check_choice(method, c("median", "mean", "mode", "pca"), "method")
  add_step(
    plan,
    if (method == "pca") "complete" else "impute",
    rlang::enquo(cols),
    method = method,
    indicator = check_flag(indicator, "indicator")
  )
}

typical_value <- function(values, weights, method) {
  if (method == "mode") {
    keys <- key_groups(list(as.vector(values)))
    keys$keys[[1]][which.max(group_sums(keys$labels, length(keys$keys[[1]]), weights))]
  } else {
    summarize_numbers(list(values), rep(1L, length(values)), 1L, method, weights)[[1]]
  }
}

# The column with `guesses` in its gaps: one for all its rows, or one for each.
filled_column <- function(values, name, state, guesses) {
  if (is_categorical(state$kind)) {
    filled <- open_factor(values, name, state$levels, state$kind == "ordered")
    gaps <- is.na(filled)
    filled[gaps] <- if (length(guesses) == 1) guesses else guesses[gaps]
  } else {
    filled <- read_numbers(values, name, state$kind)
    gaps <- if (state$indicator || anyNA(filled)) is.na(filled)
    if (!is.null(gaps)) {
      filled[gaps] <- if (length(guesses) == 1) guesses else guesses[gaps]
    }
    if (state$kind == "logical") {
      filled <- filled > 0.5
    } else if (state$kind == "date") {
      filled <- .Date(filled)
    } else if (inherits(values, c("POSIXct", "difftime", "units"))) {
      attributes(filled) <- attributes(values)
    }
  }
  if (state$indicator) stats::setNames(list(filled, gaps + 0L), c("", "_missing")) else filled
}

# Dates have a type of their own in each engine, so they are left to memory.
sql_imputed <- function(query, name, state, apply) {
  if (is_categorical(state$kind)) {
    return(sql_by_level(query, name, state, apply))
  }
  if (state$kind %in% c("number", "logical")) {
    x <- match_sql_numbers(query, name, state$kind)
    missing <- translate(query, ~ case_when(is.null(x) ~ 1L, TRUE ~ 0L))
    filled <- if (state$kind == "number") {
      ~ coalesce(x, state$value)
    } else {
      ~ coalesce(x, state$value) > 0.5
    }
    c(translate(query, filled), if (state$indicator) missing)
  }
}

define_column_kind(
  "impute",
  feat_impute,
  fills = TRUE,
  learn = function(values, name, step, context) {
    kind <- kind_of_column(values)
    text <- is_categorical(kind)
    if (!text) {
      values <- checked_numbers(values, name)
    }
    found <- if (text) learn_levels(values, name)
    known <- found$codes %||% values
    weights <- context$mass
    if (anyNA(known) || !is.null(weights)) {
      kept <- !is.na(known) & mass_or_ones(context) > 0
      known <- known[kept]
      weights <- weights[kept]
    }
    if (length(known) == 0) {
      stop_empty_column(name)
    }
    method <- if (text || kind == "logical") "mode" else step$method
    value <- typical_value(known, weights, method)
    list(
      kind = kind,
      method = method,
      value = if (text) found$levels[[value]] else as.double(value),
      levels = as.vector(found$levels),
      indicator = step$indicator
    )
  },
  apply = function(values, name, state, all) filled_column(values, name, state, state$value),
  words = function(state) {
    value <- format_value(if (state$kind == "date") .Date(state$value) else state$value)
    say("missing values become the {state$method}, {value}")
  },
  table = function(state) {
    if (is.character(state$value)) {
      new_frame(level = state$value)
    } else {
      new_frame(value = state$value)
    }
  },
  sql = sql_imputed
)
