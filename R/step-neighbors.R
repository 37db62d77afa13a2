#' @rdname feat_target
#' @include feat-kind.R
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

define_kind(
  "neighbors",
  feat_neighbors,
  keeps = TRUE,
  supervision = "average",
  simpler = "k",
  settings = function(step) list(cols = step$cols, k = step$k, metric = step$metric$name),
  holds_rows = function(state) TRUE,
  learn = function(columns, step, context) {
    training <- training_data(frame_of(columns), context$mass, allow_missing = TRUE)
    # Outside Gower's distance, a row with a gap is no neighbour, and has none.
    gower <- step$metric$name == "gower"
    training$data[c("gaps", "takes_gaps")] <- list(NULL, gower)
    usable <- observed_cells(training$data) >= if (gower) 1 else length(columns)
    fitted <- weighted_part(training)
    space <- learn_space(fitted$data, step$metric, "numbers", fitted$weights)
    list(
      space = space,
      data = training$data,
      y = context$y,
      weights = context$weights,
      exposure = mass_or_ones(context) * usable,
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
    say(
      "{toString(state$data$names)}: the outcome and distance of the nearest {toString(state$k)}
       rows; out of fold."
    )
  },
  table = function(state) new_frame(k = state$k)
)
