# Supervised cuts are chosen among this many of equal weight.
fine_bins <- 128

#' Bins, and lumps of levels
#'
#' `feat_bin()` turns numbers into a factor. Each bin includes its upper end, the outer ones are
#' open, and equal values stay together, so there may be fewer bins than asked for.
#'
#' `feat_lump()` reads any column as levels, and sends the rare ones, and those that it has not
#' seen, to `"other"`. With `groups` it then merges the levels that have the most alike outcomes.
#'
#' Supervised bins and groups have the least deviance of all the ways to divide 128 fine bins, or
#' the levels in order of their rate. The deviance is Poisson with an exposure, multinomial for
#' classes, and otherwise the sum of squares.
#'
#' @inheritParams feat_impute
#' @param bins A whole number: the most bins, up to 1,000.
#' @param method A string: `"weight"` for bins of equal exposure, `"width"`, or `"supervised"`.
#' @param min_share A number: the least share of the exposure in a supervised bin, or in a level
#'   that is not rare.
#' @param monotone `TRUE` makes the rate of supervised bins only rise, or only fall.
#' @param groups A whole number: the most groups of levels, or `NULL` for no merging.
#' @return The plan, with the step added.
#' @examples
#' features <- feat_plan(claim_count ~ power + postcode, exposure = "exposure") |>
#'   feat_bin(power, bins = 3, method = "supervised", monotone = TRUE) |>
#'   feat_lump(postcode, groups = 3) |>
#'   fit_features(policies)
#' tidy(features, step = 1)
#' plot(features)
#' @export
feat_bin <- function(
  plan,
  cols,
  bins = 5,
  method = c("weight", "width", "supervised"),
  min_share = 0.05,
  monotone = FALSE,
  ...
) {
  check_dots(...)
  method <- check_choice(method, c("weight", "width", "supervised"), "method")
  if (check_count(bins, "bins") > 1000) {
    stop_occam("{.arg bins} must be at most 1,000.")
  }
  if (check_flag(monotone, "monotone") && method != "supervised") {
    stop_occam('{.arg monotone} needs {.code method = "supervised"}.')
  }
  add_step(
    plan,
    "bin",
    rlang::enquo(cols),
    bins = as.integer(bins),
    method = method,
    min_share = check_number(min_share, "min_share", 0, 1),
    monotone = monotone,
    supervised = method == "supervised"
  )
}

equal_weight_cuts <- function(values, weights, bins) {
  fitted <- weighted_part(list(data = as_table(values), weights = weights))
  .Call(C_cuts, fitted$data, fitted$weights, bins, job())
}

bin_codes <- function(values, cuts) {
  .Call(C_bins, as.double(values), as.double(cuts), job())
}

# "(-Inf, 25]", with as many digits as it takes to tell the cuts apart.
bin_labels <- function(cuts, kind = "number") {
  for (digits in c(6, 10, 17)) {
    ends <- if (kind == "date" && digits == 6) {
      format(.Date(cuts))
    } else {
      sprintf("%.*g", digits, cuts)
    }
    if (!anyDuplicated(ends)) break
  }
  paste0("(", c("-Inf", ends), ", ", c(paste0(ends, rep("]", length(ends))), "Inf)"))
}

kind_bin <- number_step(
  learn = function(values, step, context) {
    fitted <- if (step$method == "width") as.double(range(values[mass_or_ones(context) > 0]))
    cuts <- switch(
      step$method,
      weight = equal_weight_cuts(values, context$mass, step$bins),
      width = if (fitted[1] < fitted[2]) {
        seq(fitted[1], fitted[2], length.out = step$bins + 1)[-c(1, step$bins + 1)]
      } else {
        numeric()
      },
      supervised = {
        fine <- equal_weight_cuts(values, context$mass, fine_bins)
        fine[best_partition(
          outcome_sums(bin_codes(values, fine), length(fine) + 1L, context),
          step$bins,
          step$min_share,
          step$monotone
        )]
      }
    )
    list(cuts = unique(cuts))
  },
  apply = function(values, state, name) {
    coded_factor(bin_codes(values, state$cuts), bin_labels(state$cuts, state$kind))
  },
  words = function(state) {
    cuts <- if (state$kind == "date") {
      format(.Date(state$cuts))
    } else {
      vapply(state$cuts, format_value, "")
    }
    paste0(
      count_of(length(cuts) + 1, "bin"),
      if (length(cuts)) paste(", cut after", paste(cuts, collapse = "; "))
    )
  },
  table = function(state) {
    new_frame(
      level = bin_labels(state$cuts, state$kind),
      lower = c(-Inf, state$cuts),
      upper = c(state$cuts, Inf)
    )
  }
)

# By code: the `mass`, and the `totals` whose `gain` is the fall in deviance.
outcome_sums <- function(codes, count, context) {
  y <- context$y
  mass <- mass_or_ones(context)
  rates <- !is.null(context$exposure) && nlevels(y) <= 2 && min(as.double(y)) >= 0
  totals <- if (rates || !is.factor(y)) {
    outcome_totals(y, context$weights)
  } else {
    class_indicators(y, mass)
  }
  totals <- totals * (mass > 0)
  # Centring changes no choice, and keeps an offset from cancelling.
  if (!rates && !is.factor(y)) {
    totals <- totals - mass * sum(totals) / sum(mass)
  }
  gain <- if (rates || is.factor(y)) {
    function(total, mass) ifelse(total > 0, total * log(pmax(total, 0) / mass), 0)
  } else {
    function(total, mass) total^2 / mass
  }
  list(
    mass = as.double(cluster_sums(codes, count, context$mass)),
    totals = level_sums(codes, count, totals),
    gain = gain
  )
}

# The last cell of each run but the last, by dynamic programming. Entry [i, j] of a matrix is
# for the run from cell i to cell j.
best_partition <- function(sums, most, min_share, monotone) {
  count <- length(sums$mass)
  over_runs <- function(values) outer(-c(0, cumsum(values))[-(count + 1)], cumsum(values), "+")
  mass <- over_runs(sums$mass)
  mass[lower.tri(mass) | mass <= 0 | mass < (min_share - 1e-12) * sum(sums$mass)] <- NA
  totals <- lapply(matrix_columns(sums$totals), over_runs)
  gain <- Reduce(`+`, lapply(totals, sums$gain, mass))
  gain[is.na(mass)] <- -Inf
  if (monotone && length(totals) > 2) {
    stop_occam("{.arg monotone} needs numbers or two classes as the outcome.")
  }
  rate <- totals[[length(totals)]] / mass
  found <- lapply(
    if (monotone) list(rate, -rate) else list(NULL),
    best_runs,
    gain = gain,
    most = min(most, count)
  )
  found[[which.max(vapply(found, `[[`, 0, "gain"))]]$ends
}

# With a `rate`, each run's is at least that of the run before.
best_runs <- function(rate, gain, most) {
  count <- nrow(gain)
  value <- replace(gain, row(gain) > 1, -Inf)
  best <- list(gain = value[1, count], ends = integer())
  steps <- list()
  for (runs in seq_len(most)[-1]) {
    earlier <- value
    from <- matrix(1L, count, count)
    value[1, ] <- -Inf
    for (i in seq_len(count)[-1]) {
      # The run that starts at i follows the best that ends just before it, of those allowed.
      options <- if (is.null(rate)) {
        which.max(earlier[, i - 1])
      } else {
        order(rate[, i - 1], na.last = NA)
      }
      leading <- cummax(earlier[options, i - 1])
      allowed <- if (is.null(rate)) 1L else findInterval(rate[i, ], rate[options, i - 1])
      value[i, ] <- gain[i, ] + c(-Inf, leading)[replace(allowed, is.na(allowed), 0L) + 1L]
      from[i, ] <- c(1L, options[match(leading, leading)])[allowed + 1L]
    }
    steps <- c(list(from), steps)
    if (max(value[, count]) <= best$gain + 1e-12 * abs(best$gain)) {
      next
    }
    starts <- c(which.max(value[, count]), count + 1L)
    for (step in steps) {
      starts <- c(step[starts[1], starts[2] - 1L], starts)
    }
    best <- list(gain = max(value[, count]), ends = starts[-c(1, length(starts))] - 1L)
  }
  best
}
