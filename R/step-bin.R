#' Bins, and lumps of levels
#'
#' `feat_bin()` turns numbers into a factor. Each bin includes its upper end, the outer ones are
#' open, and equal values stay together, so there may be fewer bins than asked for.
#'
#' `feat_lump()` reads any column as levels, and sends the rare ones, and those that it has not
#' seen, to `"other"`. If no training row went there, an unseen level joins the one with the most
#' exposure. With `groups` it then merges the levels that have the most alike outcomes.
#'
#' Missing values are a bin or a level of their own, `"(missing)"`, which is lumped like any other.
#' If the training rows had none, they stay `NA`.
#'
#' @section Supervised bins and groups:
#' `bins` and `groups` are the most allowed, and the data decide how many. Noise gets one, about 19
#' times in 20. The column is then the constant 0, so that `glm()` still runs, unless its missing
#' values stand out at the 1% level.
#'
#' The deviance suits the outcome: binomial or multinomial for classes, Poisson for counts, Gamma or
#' Tweedie for skewed amounts, and otherwise the sum of squares. Its dispersion is estimated, and
#' the largest 2% of a heavy tail are held back, so that one large claim buys no bin.
#'
#' Bins are the runs of up to 200 fine ones with the least deviance. Each cut must lower that by
#' more than the best of so many cuts would in noise.
#'
#' Levels are shrunk towards the overall rate by their credibility, and merged in order of the
#' result. There are as few groups as leave the levels within them alike, at the 5% level.
#'
#' @inheritParams feat_impute
#' @param bins A whole number: the most bins, up to 1,000.
#' @param method A string: `"weight"` for bins of equal exposure, `"width"`, or `"supervised"`.
#' @param min_share A number: the least share of the exposure in a supervised bin, or in a level
#'   that is not rare.
#' @param given Other columns of the plan, as in [tidyselect::language]. A GLM of their effects
#'   comes first, and the step learns only what they leave.
#' @param monotone `TRUE` makes the rate of supervised bins only rise, or only fall.
#' @param breaks A vector of numbers or dates: your own cuts, in place of `bins` and `method`.
#' @param groups A whole number: the most groups of levels, or `NULL` for no merging.
#' @return The plan, with the step added.
#' @concept binning (banding or discretization)
#' @concept grouping levels
#' @examples
#' features <- feat_plan(claim_count ~ power + postcode, exposure = "exposure") |>
#'   feat_bin(power, bins = 3, method = "supervised", monotone = TRUE) |>
#'   feat_lump(postcode, groups = 3) |>
#'   fit_features(policies)
#' tidy(features, step = 1)
#' plot(features)
#' @order 1
#' @include feat-kind.R
#' @export
feat_bin <- function(
  plan,
  cols,
  bins = 5,
  method = c("weight", "width", "supervised"),
  min_share = 0.005,
  monotone = FALSE,
  given = NULL,
  breaks = NULL,
  ...
) {
  check_dots(...)
  if (!is.null(breaks)) {
    check_breaks(breaks, alone = missing(bins) && missing(method))
  }
  method <- check_choice(method, c("weight", "width", "supervised"), "method")
  check_bins(check_count(bins, "bins"))
  given <- given_argument(rlang::enquo(given))
  if ((check_flag(monotone, "monotone") || !is.null(given)) && method != "supervised") {
    stop_occam(
      '{.arg {if (monotone) "monotone" else "given"}} needs {.code method = "supervised"}.'
    )
  }
  add_step(
    plan,
    "bin",
    rlang::enquo(cols),
    bins = as.integer(bins),
    method = method,
    min_share = check_number(min_share, "min_share", 0, 1),
    monotone = monotone,
    given = given,
    breaks = breaks
  )
}

check_breaks <- function(breaks, alone) {
  if (!kind_of_column(breaks) %in% c("number", "date") || length(breaks) == 0 || anyNA(breaks)) {
    stop_argument(breaks, "breaks", "numbers or dates, with none missing")
  }
  if (!alone) {
    stop_occam("{.arg breaks} are the cuts themselves, so leave out {.arg bins} and {.arg method}.")
  }
  check_bins(length(breaks) + 1)
}

# The outer bins are always open, so the infinite ends that cut() needs add nothing.
own_cuts <- function(breaks, kind, name) {
  if (inherits(breaks, "Date") != (kind == "date")) {
    stop_occam("{.arg breaks} and column {.field {name}} must both be dates, or neither.")
  }
  sort(as.double(breaks[is.finite(breaks)]))
}

bin_levels <- function(state) {
  c(bin_labels(state$cuts, state$kind), if (isTRUE(state$missing) && !state$constant) missing_level)
}

define_number_kind(
  "bin",
  feat_bin,
  supervision = function(step) if (step$method == "supervised") "choose" else "none",
  simpler = "min_share",
  settings = function(step) {
    step[
      if (is.null(step$breaks)) names(step) %in% names(formals(feat_bin)) else c("cols", "breaks")
    ]
  },
  learn = function(values, step, context) {
    fitted <- if (step$method == "width") as.double(range(values[mass_or_ones(context) > 0]))
    cuts <- switch(
      if (is.null(step$breaks)) step$method else "own",
      own = own_cuts(step$breaks, step$column_kind, step$column),
      weight = equal_weight_cuts(values, context$mass, step$bins),
      width = if (fitted[1] < fitted[2]) {
        seq(fitted[1], fitted[2], length.out = step$bins + 1)[-c(1, step$bins + 1)]
      } else {
        numeric()
      },
      supervised = supervised_cuts(values, step, context)
    )
    gapped <- !is.null(step$whole)
    flat <- step$method == "supervised" && length(cuts) == 0
    state <- list(cuts = unique(cuts), constant = flat && !(gapped && gaps_differ(step)))
    c(state, if (gapped) list(missing = TRUE))
  },
  apply = function(values, state, name) {
    if (isTRUE(state$constant)) {
      return(if (isTRUE(state$missing)) numeric(length(values)) else 0 * as.double(values))
    }
    codes <- bin_codes(values, state$cuts)
    if (isTRUE(state$missing)) {
      codes[is.na(codes)] <- length(state$cuts) + 2L
    }
    coded_factor(codes, bin_levels(state))
  },
  words = function(state) {
    cuts <- if (state$kind == "date") {
      format(.Date(state$cuts))
    } else {
      vapply(state$cuts, format_value, "")
    }
    missing <- if (isTRUE(state$missing)) ", and one for missing values" else ""
    say(
      if (isTRUE(state$constant)) {
        "no cut stands out from noise, so it is the constant 0"
      } else if (length(cuts)) {
        "{length(cuts) + 1} bins, cut after {paste(cuts, collapse = '; ')}{missing}"
      } else {
        "1 bin{missing}"
      }
    )
  },
  table = function(state) {
    levels <- bin_levels(state)
    own <- seq_along(levels)
    new_frame(level = levels, lower = c(-Inf, state$cuts)[own], upper = c(state$cuts, Inf)[own])
  },
  sql = function(query, x, state) {
    if (isTRUE(state$constant)) {
      return(translate(query, if (isTRUE(state$missing)) ~ coalesce(0 * x, 0) else ~ 0 * x))
    }
    cuts <- sql_edges(state$cuts, is_computed(query, x))
    bins <- sql_bins(query, x, cuts, sql_text(query, bin_labels(state$cuts, state$kind)))
    missing <- sql_text(query, missing_level)
    if (isTRUE(state$missing)) translate(query, ~ coalesce(bins, missing)) else bins
  }
)
