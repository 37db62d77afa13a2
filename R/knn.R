#' Nearest-neighbour classification and regression
#'
#' Predicts a row from its `k` nearest training rows: the share of each class among
#' them, or for a numeric outcome their mean.
#'
#' Rows tied at the `k`-th distance share the remaining votes equally, so the order of
#' the rows changes nothing. A tie between classes goes to the more common one.
#'
#' As in the textbook, a training row is its own nearest neighbour, so `predict()` without new rows
#' gives the training error. [cross_validate()] gives the error on new rows.
#'
#' @param x A formula such as `y ~ .`, or a table of features. See [occam] for the
#'   rules. A formula may hold transformations and interactions.
#' @param y After a table, the outcome: a vector, or the name of a column. After a formula, a data
#'   frame.
#' @param ... That data frame may be named `data` instead, and the formula `formula`. For the
#'   methods, must be empty.
#' @param k A whole number of neighbours.
#' @inheritParams fit_hclust
#' @param weights A numeric vector, or the name of a column: the size of each row's vote.
#' @param kernel A string. `"distance"` divides each vote by its distance, and rows
#'   at distance 0 then take all the weight.
#' @param balance `TRUE` gives every class the same total weight, so that a rare one
#'   can win. Its probabilities are then those of equally common classes.
#' @param smoothing A number: how many more neighbours' worth of votes goes to the classes' overall
#'   shares, or the overall mean. With 0, a probability is the textbook's share of the votes, and is
#'   often zero for a rare class. Give 1 or more if you use the probabilities.
#' @param fit,object A result of `fit_knn()`.
#' @param data For `knn_add()`, a data frame of more training rows, with the outcome
#'   and any column of weights. They keep the fit's scaling, and may bring new classes.
#' @param newdata A data frame or matrix with the training columns, or `NULL` for the
#'   training rows.
#' @param type A string: `"class"`, `"prob"`, or for a numeric outcome `"response"`.
#' @param cutoff For two classes, a number: predict the second where its probability
#'   is above this.
#' @return A list of class `occam_knn`, which [plots][plot.occam_knn] and
#'   [tidies][tidy.occam_lda]. `predict()` gives a factor, a matrix with a column for each
#'   class, or a numeric vector.
#' @concept k nearest neighbors (KNN)
#' @examples
#' fit <- fit_knn(Species ~ ., iris[-1, ], k = 7)
#' predict(fit, iris[c(1, 71), ], type = "prob")
#' knn_add(fit, iris[1, ])
#' predict(fit_knn(mpg ~ wt + hp, mtcars), data.frame(wt = 3, hp = 120))
#' @export
fit_knn <- function(
  x,
  y,
  ...,
  k = 5,
  metric = "euclidean",
  scale = TRUE,
  weights = NULL,
  kernel = c("uniform", "distance"),
  balance = FALSE,
  p = 2,
  smoothing = 0
) {
  metric <- check_metric(metric, p)
  training <- supervised_data(x, y, ..., weights = weights, allow_missing = metric$name == "gower")
  fitted <- if (is.factor(training$y)) class_training(training)$fitted else weighted_part(training)
  if (check_flag(balance, "balance") && !is.factor(training$y)) {
    stop_occam("{.arg balance} needs classes, and the outcome is numeric.")
  }
  k <- check_count(k, "k")
  check_neighbors(k, fitted$data$rows)
  check_memory(
    fitted$data$rows * (length(fitted$data$sizes) + nlevels(training$y)),
    "This search",
    "Use fewer rows."
  )
  space <- learn_space(fitted$data, metric, check_scale(scale), fitted$weights)
  locate(space, training$data, "x")
  fields <- list(
    k = k,
    kernel = check_choice(kernel, c("uniform", "distance"), "kernel"),
    balance = balance
  )
  fit <- new_fit(
    fields,
    "occam_knn",
    !!!supervised_state(training),
    space = space,
    smoothing = check_number(smoothing, "smoothing", 0, 1e300),
    response = training$response,
    exposure = training$exposure
  )
  keep_rows(training, fit)
}

# A list with the probabilities, or the means, for each of the increasing `k`.
knn_predictions <- function(fit, newdata, k = fit$k) {
  state <- state_of(fit)
  data <- supervised_rows(state, newdata)
  fitted <- weighted_part(state)
  y <- if (is.null(fitted$rows)) state$y else state$y[fitted$rows]
  weights <- fitted$weights %||% rep(1, length(y))
  if (fit$balance) {
    weights <- weights / group_sums(y, nlevels(y), weights)[y]
  }
  values <- if (is.factor(y)) {
    class_indicators(y, weights)
  } else {
    cbind(weights * y, weights)
  }
  check_distances_fit(data$rows, ncol(values) * length(k))
  sums <- on_measurable_rows(state$space, data, function(rows) {
    sum_neighbors(state$space, fitted$data, values, rows, k, -(fit$kernel == "distance"))
  })
  lapply(seq_along(k), function(i) {
    own <- sums[, (i - 1) * ncol(values) + seq_len(ncol(values)), drop = FALSE]

    if (is.factor(y)) {
      shares <- name_matrix(own / rowSums(own), data$row_names, levels(y))
      smoothed_votes(shares, prop.table(colSums(values)), k[i], state$smoothing)
    } else {
      means <- stats::setNames(own[, 1] / own[, 2], data$row_names)
      smoothed_votes(means, sum(values[, 1]) / sum(values[, 2]), k[i], state$smoothing)
    }
  })
}

# What `k` neighbours `estimate`, once `smoothing` more have voted for the `overall` shares or mean.
smoothed_votes <- function(estimate, overall, k, smoothing) {
  trust <- k / (k + smoothing %||% 0)
  trust * estimate + rep((1 - trust) * overall, each = NROW(estimate))
}

knn_prior <- function(fit) {
  state <- state_of(fit)
  group_sums(state$y, nlevels(state$y), state$weights)
}

#' @rdname fit_knn
#' @export
predict.occam_knn <- function(object, newdata = NULL, type = NULL, cutoff = NULL, ...) {
  check_dots(...)
  types <- if (is.factor(state_of(object)$y)) c("class", "prob") else "response"
  type <- check_choice(type %||% types, types, "type")
  check_cutoff_type(cutoff, type)
  predicted <- in_given_rows(knn_predictions(object, newdata)[[1]], object, newdata)
  if (type == "class") choose_class(predicted, cutoff, knn_prior(object)) else predicted
}

#' @rdname fit_knn
#' @export
knn_add <- function(fit, data, weights = NULL, ...) {
  check_dots(...)
  if (missing(fit) || !inherits(fit, "occam_knn")) {
    stop_occam("{.arg fit} must be the result of {.fn fit_knn}.")
  }
  fit <- without_empty_rows(fit)
  state <- state_of(fit)
  data <- as_frame(data)
  empty <- find_empty_rows(data)
  local_row_numbers(empty)
  data <- without_empty(data, empty)
  weights <- without_empty(weights, empty)
  response <- rlang::as_quosure(state$response, baseenv())
  used_columns(rlang::quo_get_expr(response), data, rlang::quo_get_env(response))
  y <- as_outcome(evaluate_in(response, data, NULL, state$outcome), state$outcome, nrow(data))
  if (is.factor(y) != is.factor(state$y)) {
    stop_occam(
      "The outcome {.field {state$outcome}} must be {if (is.factor(y)) 'numbers' else
       'classes'}, as in the fit."
    )
  }
  both <- share_levels(state$data, design_rows(state$design, data, state$data), "data")
  check_complete(both$y, "data", !is.null(state$space$gower))
  state$space <- widen_space(state$space, both$x)
  locate(state$space, both$y, "data")
  old <- raw_weights(state)
  weights <- weights %||%
    state$exposure$name %||%
    if (is.null(state$exposure)) {
      1
    } else {
      stop_occam("The fit has weights, so the new rows need {.arg weights} too.")
    }
  weights <- c(old, check_weights(column_or_values(data, weights, "weights"), nrow(data)))
  state$data <- stack_tables(both$x, both$y)
  if (is.factor(y)) {
    levels(y) <- respelled_labels(levels(y), state$outcome, levels(state$y))$labels
  }
  state$y <- c(state$y, y)
  if (!is.null(state$exposure) || any(weights != 1)) {
    state$exposure <- exposure_of(weights, state$exposure$name, length(weights))
  }
  state["weights"] <- list(relative_weights(weights, length(weights)))
  fit$occam <- state
  fit
}

# The same scaling, for a table with more levels. A new indicator is left unscaled.
widen_space <- function(space, data) {
  kept <- function(old, new) sequence(pmax(new, 1)) <= rep(pmax(old, 1), pmax(new, 1))
  widen <- function(values, kept, fill) replace(rep(fill, length(kept)), kept, values)
  known <- kept(space$encoder$sizes, data$sizes)
  if (!is.null(space$gower)) {
    gower_known <- kept(
      gower_table(c(space$encoder, data["values"]))$sizes,
      gower_table(data)$sizes
    )
    space$gower <- lapply(space$gower, widen, gower_known, 1)
  }
  space$encoder$center <- widen(space$encoder$center, known, 0)
  space$encoder$scale <- widen(space$encoder$scale, known, 1)
  space$encoder[c("levels", "sizes")] <- data[c("levels", "sizes")]
  space
}

knn_table <- function(fit) {
  y <- state_of(fit)$y
  if (is.factor(y)) {
    new_frame(
      class = levels(y),
      rows = tabulate(y, nlevels(y)),
      share = knn_prior(fit) / sum(knn_prior(fit))
    )
  } else {
    new_frame(rows = length(y), least = min(y), median = stats::median(y), greatest = max(y))
  }
}

#' @export
report_of.occam_knn <- function(x, brief) {
  state <- state_of(x)
  description <- c(
    describe_supervised(say("{x$k} nearest neighbour{?s}"), state),
    describe_space(state$space),
    say(
      if (x$kernel == "distance") "Nearer rows count for more.",
      if (isTRUE(state$smoothing > 0)) "The smoothing is {state$smoothing}.",
      if (x$balance) "Classes have equal total weight."
    )
  )
  new_report(
    description = description,
    outcome = captioned(screen_table(knn_table(x), brief, 12), "The outcome in the training rows")
  )
}

#' @export
tidy.occam_knn <- function(x, ...) {
  check_dots(...)
  as_tidy(knn_table(x))
}

#' @export
glance.occam_knn <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = state$data$rows,
    k = x$k,
    metric = state$space$metric$name,
    kernel = x$kernel
  ))
}
