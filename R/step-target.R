#' Features made from the outcome
#'
#' For training rows both are out of fold: but for the overall rate, a row's value comes from the
#' other folds. New rows use every fold. With more than two classes there is a column for
#' each.
#'
#' `feat_target()` reads any column as levels, and replaces each by its outcome's rate, blended with
#' the overall rate. The level's own rate gets the credibility `w / (w + smoothing)`, for an
#' exposure `w`. A level that it has not seen gets the overall rate. Missing values are a level if
#' the training rows had any.
#'
#' `feat_neighbors()` keeps its columns, standardised as in [fit_knn()] for the search, and adds for
#' each `k` the neighbours' rate `nn_mean_<k>` and mean distance `nn_distance_<k>`. For
#' classes it adds the mean distance to the neighbours of each class, or to all of them
#' where it has none. Except under Gower's distance, a row with a missing cell gets `NA`.
#'
#' @inheritParams feat_bin
#' @param smoothing A number, in units of exposure (or of rows). By default it is Bühlmann and
#'   Straub's estimate: the variance within levels over the variance between them. For counts the
#'   first is Poisson's, times the ratio of squared residuals to expected counts if that is above 1.
#' @param k Whole numbers of neighbours. Tied ones share the last places.
#' @param metric A string: one of the metrics of [distance_matrix()].
#' @return The plan, with the step added.
#' @concept mean encoding (target encoding)
#' @concept credibility
#' @examples
#' features <- feat_plan(claim_count ~ postcode + long + lat, exposure = "exposure") |>
#'   feat_neighbors(c(long, lat), k = 100) |>
#'   feat_target(postcode) |>
#'   fit_features(policies)
#' head(tidy(features, step = 2))
#' head(fitted(features))
#' @order 1
#' @include feat-kind.R feat-database.R
#' @export
feat_target <- function(plan, cols, smoothing = NULL, given = NULL, ...) {
  check_dots(...)
  if (!is.null(smoothing)) {
    check_number(smoothing, "smoothing", 0, Inf)
  }
  add_step(
    plan,
    "target",
    rlang::enquo(cols),
    smoothing = smoothing,
    given = given_argument(rlang::enquo(given))
  )
}

encoded_columns <- function(columns, suffixes) {
  if (length(columns) == 1) columns[[1]] else stats::setNames(columns, suffixes)
}

# Each level's own rate beside its encoded one, where there is one outcome.
credibility_figures <- function(step, before, after, context) {
  if (length(step$state$each[[1]]$fits) > 1) {
    return(paired_figures(step, before, after, context))
  }
  Map(step$state$each, before, f = function(state, values) {
    fit <- state$fits[[1]]
    rows <- new_frame(
      level = state$levels,
      exposure = state$mass,
      rate = fit$own,
      value = utils::head(fit$rates, -1)
    )
    list(levels = in_level_order(rows[order(rows$value), ], values))
  })
}

define_column_kind(
  "target",
  feat_target,
  supervision = "average",
  meaning = "rate by %s",
  learn = function(values, name, step, context) {
    found <- step_levels(values, name)
    classes <- levels(context$y)
    context <- given_context(step, name, context)
    sums <- experience(found$codes, length(found$levels), context)
    list(
      levels = found$levels,
      missing = found$missing,
      mass = sums[[1]]$mass,
      fits = rates_by_outcome(
        sums,
        length(found$levels),
        1,
        step$smoothing,
        is.null(step$smoothing) && has_counts(context)
      ),
      smoothing = step$smoothing,
      given = step$given,
      suffixes = paste0("_", classes)
    )
  },
  apply = function(values, name, state, all) {
    codes <- step_codes(values, name, state, length(state$levels) + 1L)
    encoded_columns(lapply(state$fits, function(fit) fit$rates[codes]), state$suffixes)
  },
  hold_out = function(values, name, state, context) {
    context <- given_context(state, name, context)
    count <- length(state$levels)
    folds <- max(context$folds)
    check_memory(
      16 * count * as.double(folds) * length(state$fits),
      "Mean encoding",
      "Use fewer folds."
    )
    cells <- step_codes(values, name, state) + count * (context$folds - 1L)
    sums <- experience(cells, count * folds, context)
    fits <- lapply(seq_len(folds), function(fold) {
      rates_by_outcome(
        sums,
        count,
        -fold,
        state$smoothing,
        is.null(state$smoothing) && has_counts(context)
      )
    })
    ends <- if (is.factor(context$y)) 0:1 else range(context$y)
    ends <- c(
      if (ends[1] >= 0) 0 else -Inf,
      if (ends[2] == 1 && is.null(context$exposure)) 1 else Inf
    )
    # Each fold's rates are shifted to the overall mean. The other folds' own mean is low where this
    # fold's is high, so without the shift a model could read a row's outcome from its value.
    columns <- lapply(seq_along(state$fits), function(j) {
      gaps <- lapply(fits, function(fit) fit[[j]]$rates[seq_len(count)] - fit[[j]]$rates[count + 1])
      rates <- unlist(gaps) + state$fits[[j]]$rates[count + 1]
      # A rate must not go below zero, or a share above one.
      pmin(pmax(rates, ends[1]), ends[2])[cells]
    })
    encoded_columns(columns, state$suffixes)
  },
  words = function(state) {
    fit <- state$fits[[1]]
    ends <- format_share(range(fit$credibility), 0)
    overall <- if (length(state$fits) == 1) {
      say(", around {format_value(utils::tail(fit$rates, 1))}")
    }
    say(
      "the rate in each of {length(state$levels)} level{?s}, with credibility from {ends[1]} to
      {ends[2]}{overall}; out of fold"
    )
  },
  table = function(state) {
    tables <- Map(state$fits, state$suffixes[seq_along(state$fits)], f = function(fit, suffix) {
      new_frame(
        level = state$levels,
        class = if (length(state$fits) > 1) rep(substring(suffix, 2), length(state$levels)),
        exposure = state$mass,
        rate = fit$own,
        credibility = fit$credibility,
        value = utils::head(fit$rates, -1)
      )
    })
    vctrs::vec_rbind(!!!tables)
  },
  sql = sql_by_level,
  figure = credibility_figures
)
