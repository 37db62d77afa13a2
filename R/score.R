#' Score predictions
#'
#' Compares predictions with the truth. Classes (a factor, text or logical) are scored
#' as a classification, and numbers as a regression. With two classes the second is the
#' event, as in [stats::glm()].
#'
#' @param truth A vector of what happened.
#' @param estimate For classes: predicted classes, a matrix of probabilities with a named
#'   column for each class, or with two classes the event's probability. For numbers: a
#'   numeric vector.
#' @param weights A numeric vector with a weight for each row, or `NULL`.
#' @param cutoff For two classes, a number: predict the event where its probability is
#'   above this. By default 0.5. Giving it also makes a truth of 0 and 1 into classes.
#' @param exposure A numeric vector. `truth` and `estimate` are then totals. The Gini, the AUC and
#'   the lift rank rows by their predicted rate and add up exposure, so a flat tariff scores as
#'   chance does.
#' @param family A GLM family, such as `family(fit)`: adds its mean `deviance`.
#' @param x A result of `score_predictions()`.
#' @param type A string: `"roc"`, `"lift"` or `"confusion"` for classes, and `"lift"` or
#'   `"lorenz"` for numbers. By default the first that the predictions allow. The lift
#'   plot compares the truth with the prediction in tenths of the weight.
#' @param ... For `plot()`: titles, limits and parameters of [par()].
#' @return A list of class `occam_scores`.
#'
#'   For classes: the `confusion` table, with predictions in rows; `accuracy`;
#'   `sensitivity` and `specificity`, by class if there are more than two; and, from
#'   probabilities, `auc` (the mean of each class against the rest) and `log_loss`, in
#'   which a probability of zero counts as half a row's share, or the least of the others.
#'
#'   For numbers: `rmse`, `mae`, the mean `poisson_deviance`, and `gini`, twice the area
#'   between the diagonal and the Lorenz curve in the order of the predictions. A
#'   measure that the values do not allow is `NA`.
#' @concept confusion matrix
#' @concept ROC curve and AUC
#' @concept lift and Gini
#' @examples
#' fit <- fit_lda(factor(am) ~ wt + hp, mtcars)
#' scores <- score_predictions(factor(mtcars$am), predict(fit, type = "prob"))
#' scores
#' plot(scores)
#' score_predictions(mtcars$mpg, predict(lm(mpg ~ wt, mtcars)))
#' @export
score_predictions <- function(
  truth,
  estimate,
  weights = NULL,
  cutoff = NULL,
  exposure = NULL,
  family = NULL,
  ...
) {
  check_dots(...)
  if (missing(truth) || missing(estimate)) {
    stop_occam("Give both {.arg truth} and {.arg estimate}.")
  }
  empty <- if (anyNA(truth)) find_empty_rows(estimate, truth)
  if (!is.null(empty)) {
    local_row_numbers(empty)
    given <- lapply(list(truth, estimate, weights, exposure), without_empty, empty)
    return(score_predictions(given[[1]], given[[2]], given[[3]], cutoff, given[[4]], family))
  }
  classes <- if (is.logical(truth)) c("FALSE", "TRUE") else levels(truth)
  truth <- as_outcome(truth, "truth", NROW(truth))
  if (NROW(estimate) != length(truth)) {
    stop_occam(
      "{.arg estimate} has {NROW(estimate)} row{?s}, and {.arg truth} has {length(truth)}."
    )
  }
  weights <- relative_weights(weights, length(truth)) %||% rep(1, length(truth))
  if (!is.null(exposure)) {
    exposure <- check_weights(exposure, length(truth), "exposure")
    check_exposed(truth, exposure, "truth")
  }
  if (!is.factor(truth) && (!is.null(cutoff) || is.factor(estimate) || NCOL(estimate) > 1)) {
    classes <- if (all(truth %in% 0:1)) 0:1
    truth <- factor(truth)
  }
  scores <- if (is.factor(truth)) {
    score_classes(truth, estimate, weights, cutoff, classes, exposure)
  } else {
    score_numbers(truth, estimate, weights, exposure)
  }
  scores$deviance <- if (!is.null(family)) mean_deviance(truth, estimate, weights, exposure, family)
  scores
}

mean_deviance <- function(truth, estimate, weights, exposure, family) {
  if (is_column_name(family) && family %in% names(shape_estimators)) {
    stop_occam("{.arg family} needs its shape here.", i = "Give {.code family(fit)}.")
  }
  family <- as_family(family)
  means <- as_estimates(estimate)
  means <- means[, ncol(means)]
  y <- glm_response(truth, family, "truth")
  deviances <- suppressWarnings(row_deviances(family, y, means, weights, exposure))
  if (anyNA(deviances[weights > 0])) NA_real_ else sum(deviances[weights > 0]) / sum(weights)
}

# Rows are ranked by their rate, and count by their exposure. A flat tariff's rates differ only by
# rounding.
rate_steps <- function(estimate, truth, weights, exposure) {
  if (is.null(exposure)) {
    return(score_steps(estimate, truth, weights))
  }
  units <- replace(exposure, exposure == 0, 1)
  score_steps(signif(estimate / units, 12), truth / units, weights * exposure)
}

as_estimates <- function(estimate) {
  data <- as_table(estimate, "estimate")
  if (any(data$sizes > 0)) {
    stop_occam("{.arg estimate} must be numbers, as {.arg truth} is.")
  }
  check_complete(data, "estimate")
  feature_matrix(NULL, data)
}

# Weighted totals for each distinct score, highest first.
score_steps <- function(score, outcome, weights) {
  order <- order(score, decreasing = TRUE)
  last <- c(which(diff(score[order]) != 0), length(score))
  running <- function(values) c(0, cumsum(values[order])[last])
  list(
    weight = running(weights),
    outcome = running(weights * outcome),
    score = running(weights * score)
  )
}

area_under <- function(x, y) {
  sum(diff(x) * (y[-1] + y[-length(y)]) / 2)
}

# With exposure, an event is compared with a unit of that, as a row without one would be short.
roc_curve <- function(steps, exposed) {
  negatives <- steps$weight - if (exposed) 0 else steps$outcome
  new_frame(
    false_positives = negatives / max(negatives),
    true_positives = steps$outcome / max(steps$outcome)
  )
}

# The mean prediction and truth in each tenth of the weight, lowest first.
lift_table <- function(steps) {
  total <- max(steps$weight)
  tenths <- function(values) {
    rev(diff(
      stats::approx(steps$weight, values, total * 0:10 / 10, ties = "ordered", rule = 2)$y
    )) *
      10 /
      total
  }
  new_frame(tenth = 1:10, predicted = tenths(steps$score), actual = tenths(steps$outcome))
}

thin_curve <- function(curve) {
  curve[even_positions(nrow(curve), 2000), ]
}

score_numbers <- function(truth, estimate, weights, exposure) {
  estimate <- as.vector(as_estimates(estimate))
  steps <- rate_steps(estimate, truth, weights, exposure)
  counts <- min(truth) >= 0
  lorenz <- new_frame(
    weight = rev(1 - steps$weight / sum(weights * exposure %||% 1)),
    outcome = rev(1 - steps$outcome / sum(weights * truth))
  )
  fields <- list(
    rmse = sqrt(stats::weighted.mean((truth - estimate)^2, weights)),
    mae = stats::weighted.mean(abs(truth - estimate), weights),
    poisson_deviance = if (counts && min(estimate) >= 0) {
      sum(stats::poisson()$dev.resids(truth, estimate, weights)[weights > 0]) / sum(weights)
    } else {
      NA_real_
    },
    gini = if (counts && sum(weights * truth) > 0) {
      1 - 2 * area_under(lorenz$weight, lorenz$outcome)
    } else {
      NA_real_
    }
  )
  new_fit(
    fields,
    "occam_scores",
    rows = length(truth),
    exposed = !is.null(exposure),
    lift = lift_table(steps),
    lorenz = if (!is.na(fields$gini)) thin_curve(lorenz)
  )
}

# A column for each class of either the truth or the estimate.
as_probabilities <- function(estimate, classes) {
  prob <- as_estimates(estimate)
  if (min(prob) < 0 || max(prob) > 1 + 1e-9) {
    stop_occam(
      "{.arg estimate} must be classes or probabilities, and is {prob[prob < 0 | prob > 1 +
       1e-9][1]} in places.",
      i = 'For a GLM, predict with {.code type = "response"}.'
    )
  }
  if (ncol(prob) == 1 && length(classes) == 2) {
    return(name_matrix(cbind(1 - prob, prob), NULL, classes))
  }
  if (is.null(colnames(prob)) && ncol(prob) == length(classes)) {
    colnames(prob) <- classes
  }
  if (!any(colnames(prob) %in% classes) || max(abs(rowSums(prob) - 1)) > 1e-4) {
    stop_occam(
      "{.arg estimate} must have a column of probabilities for each of {.val {classes}}, that
       add up to 1 in each row."
    )
  }
  all <- if (all(classes %in% colnames(prob)) && length(classes) < 2) {
    colnames(prob)
  } else {
    union(classes, colnames(prob))
  }
  full <- matrix(0, nrow(prob), length(all), dimnames = list(NULL, all))
  full[, colnames(prob)] <- prob
  full
}

# Levels of the truth that never occur count only where they make up a pair.
score_classes <- function(truth, estimate, weights, cutoff, declared, exposure) {
  classes <- if (length(declared) == 2 && all(levels(truth) %in% declared)) {
    as.character(declared)
  } else {
    levels(truth)
  }
  prob <- NULL
  if (is.factor(estimate) || is.character(estimate) || is.logical(estimate)) {
    if (!is.null(cutoff)) {
      stop_occam("{.arg cutoff} needs probabilities, and {.arg estimate} holds classes.")
    }
    predicted <- as_outcome(estimate, "estimate", length(truth))
    if (!any(c(levels(predicted), levels(estimate)) %in% classes)) {
      stop_occam("No class of {.arg estimate} is among those of {.arg truth}, {.val {classes}}.")
    }
    classes <- union(classes, levels(predicted))
  } else {
    prob <- as_probabilities(estimate, classes)
    classes <- colnames(prob)
    predicted <- choose_class(prob, cutoff)
  }
  size <- length(classes)
  if (!is.null(exposure) && (size != 2 || is.null(prob))) {
    stop_occam("{.arg exposure} needs numbers, or the probabilities of two classes.")
  }
  actual <- match(levels(truth), classes)[truth]
  cells <- match(levels(predicted), classes)[predicted] + size * (actual - 1L)
  confusion <- matrix(
    group_sums(cells, size^2, weights),
    size,
    dimnames = list(predicted = classes, truth = classes)
  )
  hits <- diag(confusion)
  events <- if (size == 2) 2 else seq_len(size)
  by_event <- function(values) if (size == 2) unname(values[2]) else values
  fields <- list(
    confusion = as.table(confusion),
    accuracy = sum(hits) / sum(confusion),
    sensitivity = by_event(ratio_or_na(hits, colSums(confusion))),
    specificity = by_event(
      1 - ratio_or_na(rowSums(confusion) - hits, sum(confusion) - colSums(confusion))
    ),
    auc = NA_real_,
    log_loss = NA_real_
  )
  if (is.null(prob)) {
    return(new_fit(fields, "occam_scores", rows = length(truth)))
  }
  given <- prob[cbind(seq_along(actual), actual)]
  fields$log_loss <- -stats::weighted.mean(log(without_zeros(given)), weights)
  events <- events[colSums(confusion)[events] > 0 & sum(colSums(confusion) > 0) > 1]
  steps <- lapply(events, function(class) {
    rate_steps(prob[, class], actual == class, weights, exposure)
  })
  curves <- stats::setNames(lapply(steps, roc_curve, exposed = !is.null(exposure)), classes[events])
  if (length(curves)) {
    fields$auc <- mean(vapply(curves, function(curve) area_under(curve[[1]], curve[[2]]), 0))
  }
  new_fit(
    fields,
    "occam_scores",
    rows = length(truth),
    exposed = !is.null(exposure),
    zeros = sum(given < 1e-15 & weights > 0),
    roc = lapply(curves, thin_curve),
    lift = if (size == 2 && length(steps)) lift_table(steps[[1]])
  )
}

# One probability of zero would outweigh all the other rows. These rows cannot tell it from half a
# row's share, and it is no better than the worst that is not zero.
without_zeros <- function(prob) {
  zero <- prob < 1e-15
  replace(prob, zero, min(prob[!zero], 0.5 / length(prob)))
}
