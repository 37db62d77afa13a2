#' Steps on single numbers
#'
#' Each treats every chosen column by itself, and weights what it learns by the plan's exposure.
#'
#' * `feat_impute()` fills in missing values. A factor or text gets its most common level.
#' * `feat_scale()` subtracts the mean and divides by the standard deviation. A constant becomes 0.
#' * `feat_log()` takes the logarithm, after adding `offset`. Values with none are refused.
#' * `feat_percentile()` gives the percentage of training rows that are strictly lower.
#' * `feat_cap()` holds values between two training quantiles, those of [stats::quantile()] if the
#'   weights are equal. If the two coincide, as in a column of nearly all zeros, they come from the
#'   other values.
#'
#' @param plan A plan from [feat_plan()].
#' @param cols The columns, as in [tidyselect::language].
#' @param method A string: `"median"`, `"mean"` or `"mode"`.
#' @param indicator `TRUE` adds a column `<col>_missing`, which is 1 where a value was filled in.
#' @param offset A number to add first.
#' @param quantiles Two increasing numbers from 0 to 1.
#' @param ... Must be empty.
#' @return The plan, with the step added.
#' @examples
#' feat_plan(claim_count ~ value + power, exposure = "exposure") |>
#'   feat_impute(value, indicator = TRUE) |>
#'   feat_cap(value) |>
#'   feat_log(value) |>
#'   feat_scale(value) |>
#'   feat_percentile(power) |>
#'   fit_features(policies)
#' @export
feat_impute <- function(plan, cols, method = c("median", "mean", "mode"), indicator = FALSE, ...) {
  check_dots(...)
  method <- check_choice(method, c("median", "mean", "mode"), "method")
  add_step(
    plan,
    "impute",
    rlang::enquo(cols),
    method = method,
    indicator = check_flag(indicator, "indicator")
  )
}

typical_value <- function(values, weights, method) {
  if (method == "mode") {
    keys <- key_groups(list(as.vector(values)))
    keys$keys[[1]][which.max(cluster_sums(keys$labels, length(keys$keys[[1]]), weights))]
  } else {
    summarize_numbers(list(values), rep(1L, length(values)), 1L, method, weights)[[1]]
  }
}

kind_impute <- each_column(
  learn = function(values, name, step, context) {
    kind <- number_kind(values)
    text <- is_categorical(kind)
    if (!text) {
      values <- checked_numbers(values, name, allow_missing = TRUE)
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
      stop_occam("Column {.field {name}} has no value to learn from.", i = "Leave it out.")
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
  apply = function(values, name, state, all) {
    if (is_categorical(state$kind)) {
      filled <- open_factor(values, name, state$levels, state$kind == "ordered")
      gaps <- is.na(filled)
      filled[gaps] <- state$value
    } else {
      numbers <- read_numbers(values, name, state$kind)
      gaps <- if (state$indicator || anyNA(numbers)) is.na(numbers)
      filled <- if (is.null(gaps)) numbers else replace(numbers, gaps, state$value)
      if (state$kind == "logical") {
        filled <- filled != 0
      } else if (state$kind == "date") {
        filled <- .Date(filled)
      } else if (inherits(values, c("POSIXct", "difftime", "units"))) {
        attributes(filled) <- attributes(values)
      }
    }
    if (state$indicator) stats::setNames(list(filled, gaps + 0L), c("", "_missing")) else filled
  },
  words = function(state) {
    paste0(
      "missing values become the ",
      state$method,
      ", ",
      format_value(if (state$kind == "date") .Date(state$value) else state$value)
    )
  },
  table = function(state) {
    if (is.character(state$value)) {
      new_frame(level = state$value)
    } else {
      new_frame(value = state$value)
    }
  }
)

#' @rdname feat_impute
#' @export
feat_scale <- function(plan, cols, ...) {
  check_dots(...)
  add_step(plan, "scale", rlang::enquo(cols))
}

kind_scale <- number_step(
  learn = function(values, step, context) {
    fitted <- weighted_part(list(
      data = as_table(values),
      weights = relative_weights(context$mass, length(values))
    ))
    learn_encoder(fitted$data, fitted$weights, "all")[c("center", "scale")]
  },
  apply = function(values, state, name) (values - state$center) / state$scale,
  words = function(state) {
    if (state$scale == Inf) {
      "constant, so always 0"
    } else {
      paste0("less ", format_value(state$center), ", over ", format_value(state$scale))
    }
  },
  table = function(state) {
    new_frame(mean = state$center, sd = if (state$scale == Inf) 0 else state$scale)
  }
)

#' @rdname feat_impute
#' @export
feat_log <- function(plan, cols, offset = 0, ...) {
  check_dots(...)
  add_step(plan, "log", rlang::enquo(cols), offset = check_number(offset, "offset", -1e300, 1e300))
}

kind_log <- number_step(
  learn = function(values, step, context) step["offset"],
  apply = function(values, state, name) {
    if (state$offset != 0) {
      values <- values + state$offset
    }
    check_positive(
      values,
      name,
      "a logarithm",
      "Give {.fn feat_log} an {.arg offset} that makes every value positive."
    )
    log(values)
  },
  words = function(state) {
    paste0("its logarithm", if (state$offset != 0) paste(", after adding", state$offset))
  },
  table = function(state) new_frame(offset = state$offset),
  allow_missing = TRUE
)

check_positive <- function(values, name, purpose, fix) {
  if (min(values, Inf, na.rm = TRUE) <= 0) {
    stop_occam(
      "Column {.field {name}} is zero or negative in row {which(values <= 0)[1]}, which
       {purpose} cannot take.",
      i = fix
    )
  }
}

#' @rdname feat_impute
#' @export
feat_percentile <- function(plan, cols, ...) {
  check_dots(...)
  add_step(plan, "percentile", rlang::enquo(cols))
}

kind_percentile <- number_step(
  learn = function(values, step, context) {
    order <- order(values)
    values <- values[order]
    last <- c(which(values[-1] != values[-length(values)]), length(values))
    passed <- if (is.null(context$mass)) last else cumsum(context$mass[order])[last]
    list(values = as.double(values[last]), below = 100 * c(0, passed) / passed[length(passed)])
  },
  apply = function(values, state, name) {
    state$below[findInterval(values, state$values, left.open = TRUE) + 1]
  },
  words = function(state) {
    paste("its percentile among", count_of(length(state$values), "distinct training value"))
  },
  table = function(state) {
    shown <- even_positions(length(state$values), 101)
    new_frame(value = state$values[shown], percentile = state$below[shown])
  }
)

#' @rdname feat_impute
#' @export
feat_cap <- function(plan, cols, quantiles = c(0.01, 0.99), ...) {
  check_dots(...)
  if (
    !is.numeric(quantiles) ||
      length(quantiles) != 2 ||
      anyNA(quantiles) ||
      is.unsorted(c(0, quantiles, 1))
  ) {
    stop_argument(quantiles, "quantiles", "two increasing numbers from 0 to 1")
  }
  add_step(plan, "cap", rlang::enquo(cols), quantiles = quantiles)
}

kind_cap <- number_step(
  learn = function(values, step, context) {
    limits <- as.double(weighted_quantiles(values, context$mass, step$quantiles))
    rest <- if (limits[1] == limits[2]) values != limits[1] & mass_or_ones(context) > 0
    # One value has nearly all the rows, and caps at that value would erase the column.
    if (any(rest) && step$quantiles[1] < step$quantiles[2]) {
      limits <- range(limits, weighted_quantiles(values[rest], context$mass[rest], step$quantiles))
    }
    list(limits = limits)
  },
  apply = function(values, state, name) {
    pmin.int(pmax.int(values, state$limits[1]), state$limits[2])
  },
  words = function(state) {
    paste("held between", format_value(state$limits[1]), "and", format_value(state$limits[2]))
  },
  table = function(state) new_frame(lower = state$limits[1], upper = state$limits[2])
)
