#' Features made from the outcome
#'
#' For training rows both are out of fold: but for the overall rate, a row's value comes from the
#' other folds. New rows use every fold. With more than two classes there is a column for
#' each.
#'
#' `feat_target()` reads any column as levels, and replaces each by its outcome's rate, blended with
#' the overall rate. The level's own rate gets the credibility `w / (w + smoothing)`, for an
#' exposure `w`. A level that it has not seen gets the overall rate.
#'
#' `feat_neighbors()` keeps its columns, standardised as in [fit_knn()] for the search, and adds for
#' each `k` the neighbours' rate `nn_mean_<k>` and mean distance `nn_distance_<k>`. For
#' classes it adds the mean distance to the neighbours of each class, or to all of them
#' where it has none.
#'
#' @inheritParams feat_bin
#' @param smoothing A number, in units of exposure (or of rows). By default it is Bühlmann and
#'   Straub's estimate: the variance within levels over the variance between them. For counts the
#'   first is Poisson's, times the ratio of squared residuals to expected counts if that is above 1.
#' @param k Whole numbers of neighbours. Tied ones share the last places.
#' @param metric A string: one of the metrics of [distance_matrix()].
#' @return The plan, with the step added.
#' @examples
#' features <- feat_plan(claim_count ~ postcode + long + lat, exposure = "exposure") |>
#'   feat_neighbors(c(long, lat), k = 100) |>
#'   feat_target(postcode) |>
#'   fit_features(policies)
#' head(tidy(features, step = 2))
#' head(fitted(features))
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

kind_target <- each_column(
  learn = function(values, name, step, context) {
    found <- read_levels(values, name)
    classes <- levels(context$y)
    context <- given_context(step, name, context)
    sums <- experience(found$codes, length(found$levels), context)
    list(
      levels = found$levels,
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
    codes <- match_codes(values, name, state$levels, length(state$levels) + 1L)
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
    cells <- match_codes(values, name, state$levels) + count * (context$folds - 1L)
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
    # The other folds' own mean is low where this fold's is high, and so would give that away.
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
    paste0(
      "the rate in each of ",
      count_of(length(state$levels), "level"),
      ", with credibility from ",
      format_share(min(fit$credibility), 0),
      " to ",
      format_share(max(fit$credibility), 0),
      if (length(state$fits) == 1) paste(", around", format_value(utils::tail(fit$rates, 1))),
      "; out of fold"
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
  }
)
kind_target$encodes <- TRUE

#' @rdname feat_target
#' @export
feat_neighbors <- function(plan, cols, k = c(5, 10, 15), metric = "euclidean", ...) {
  check_dots(...)
  if (!is.numeric(k) || length(k) == 0) {
    stop_argument(k, "k", "whole numbers of neighbours")
  }
  add_step(
    plan,
    "neighbors",
    rlang::enquo(cols),
    k = sort(unique(vapply(k, check_count, 0L, "k"))),
    metric = check_metric(metric)
  )
}

# The features of `queries`, from the training rows marked `usable`.
neighbor_features <- function(state, usable, queries) {
  rows <- which(usable & state$exposure > 0)
  check_neighbors(max(state$k), length(rows))
  y <- outcome_totals(state$y, state$weights)[rows, , drop = FALSE]
  classes <- if (is.factor(state$y)) class_indicators(state$y[rows])
  values <- cbind(1, state$exposure[rows], y, classes)
  sums <- on_measurable_rows(state$space, queries, function(complete) {
    sum_neighbors(state$space, table_rows(state$data, rows), values, complete, state$k, 0:1)
  })
  dim(sums) <- c(queries$rows, ncol(values), length(state$k), 2)
  features <- list()
  for (i in seq_along(state$k)) {
    overall <- sums[, 1, i, 2] / sums[, 1, i, 1]
    for (j in seq_len(ncol(y))) {
      features[[paste0("nn_mean_", state$k[i], colnames(y)[j])]] <- sums[, 2 + j, i, 1] /
        sums[, 2, i, 1]
    }
    features[[paste0("nn_distance_", state$k[i])]] <- overall
    for (class in seq_len(nlevels(state$y))) {
      own <- sums[, 2 + ncol(y) + class, i, 2] / sums[, 2 + ncol(y) + class, i, 1]
      features[[paste0("nn_distance_", state$k[i], "_", levels(state$y)[class])]] <- ifelse(
        is.nan(own),
        overall,
        own
      ) +
        0
    }
  }
  features
}

kind_neighbors <- list(
  keeps = TRUE,
  encodes = TRUE,
  holds_rows = function(state) TRUE,
  learn = function(columns, step, context) {
    training <- training_data(frame_of(columns), context$mass, step$metric$name == "gower")
    fitted <- weighted_part(training)
    space <- learn_space(fitted$data, step$metric, "numbers", fitted$weights)
    list(
      space = space,
      data = training$data,
      y = context$y,
      weights = context$weights,
      exposure = mass_or_ones(context),
      k = step$k
    )
  },
  apply = function(columns, state, all) {
    neighbor_features(state, TRUE, match_space(state$space, frame_of(columns)))
  },
  hold_out = function(columns, state, context) {
    held <- split(seq_len(context$rows), context$folds)
    parts <- map_steps(seq_along(held), "Fold", function(fold) {
      frame_of(neighbor_features(
        state,
        context$folds != fold,
        table_rows(state$data, held[[fold]])
      ))
    })
    as.list(vctrs::vec_slice(vctrs::vec_rbind(!!!parts), order(unlist(held, use.names = FALSE))))
  },
  words = function(state) {
    paste0(
      toString(state$data$names),
      ": the outcome and distance of the nearest ",
      toString(state$k),
      " rows; out of fold."
    )
  },
  table = function(state) new_frame(k = state$k)
)
