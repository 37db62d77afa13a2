#' Projection pursuit regression
#'
#' Models a numeric outcome as a sum of smooth functions, each of one linear
#' combination of the features. The combinations are features in their own right.
#'
#' Each ridge function is a penalised spline whose smoothness is estimated from the
#' data, and which goes on as a straight line beyond it. Directions and splines are
#' fitted together. The fit draws no random numbers, and does not depend on units.
#'
#' @inheritParams fit_lda
#' @param terms A whole number of ridge functions.
#' @param object A result of `fit_ppr()`.
#' @param type A string: `"response"`, or `"scores"` for the projections, which have
#'   mean 0 and variance 1 in the training rows.
#' @return A list of class `occam_ppr`: `directions`, a matrix of loadings on the
#'   standardised features, largest term first; and `explained`, the share of the
#'   outcome's variance. `plot()` draws each ridge function over its partial residuals,
#'   and returns the curves. It [tidies][tidy.occam_lda] too.
#' @references Friedman and Stuetzle (1981), Projection pursuit regression.
#' @examples
#' fit <- fit_ppr(log(perm) ~ ., rock, terms = 1)
#' fit
#' plot(fit)
#' predict(fit, rock[1:3, ])
#' @export
fit_ppr <- function(x, y, ..., terms = 2, weights = NULL) {
  training <- supervised_data(x, y, ..., weights = weights)
  terms <- check_count(terms, "terms")
  if (is.factor(training$y)) {
    stop_occam(
      "The outcome {.field {training$outcome}} has classes, and this fit needs numbers.",
      i = "For classes, use {.fn fit_lda} or {.fn fit_knn}."
    )
  }
  check_expandable(training$data)
  fitted <- weighted_part(training)
  y <- as_table(training$y[fitted$rows %||% TRUE])
  outcome <- learn_encoder(y, fitted$weights, "all")
  if (outcome$scale == Inf) {
    stop_occam("The outcome {.field {training$outcome}} is constant, so there is nothing to fit.")
  }
  pca <- table_pca(
    fitted[c("data", "weights")],
    list(rank = Inf, count = function(shares) sum(shares > 1e-14)),
    TRUE,
    "numbers"
  )
  rank <- ncol(pca$x)
  if (y$rows < terms * (rank + 2)) {
    stop_occam(
      "{terms} term{?s} of {rank} feature{?s} need{?s/} at least {terms * (rank + 2)} rows, and
       there are {y$rows}.",
      i = "Use fewer terms or columns."
    )
  }
  check_memory(
    20 * (terms * (rank + 300))^2,
    "This projection pursuit",
    "Use fewer terms or columns."
  )
  sdev <- pca$sdev[seq_len(rank)]
  whitened <- .Call(C_features, c(read_columns(pca$x, "x"), list(scale = sdev)), job())
  weights <- fitted$weights %||% rep(1, y$rows)
  target <- drop(feature_matrix(outcome, y))
  found <- .Call(C_pursue, whitened, target, sqrt(weights), terms, job())
  ridges <- found[seq_len(nrow(found) - rank - 1), , drop = FALSE]
  turns <- found[nrow(ridges) + seq_len(rank), , drop = FALSE]
  values <- .Call(C_ridges, .Call(C_project, read_columns(whitened, "x"), turns, job()), ridges)
  parts <- stats::cov.wt(cbind(values, target - rowSums(values)), weights)
  order <- order(-diag(parts$cov)[seq_len(terms)])
  directions <- pca$rotation %*% (turns[, order, drop = FALSE] / sdev)
  signs <- axis_signs(directions)
  fields <- list(
    directions = name_matrix(
      t(t(directions) * signs),
      rownames(directions),
      component_names(terms, "PP")
    ),
    explained = 1 - parts$cov[terms + 1, terms + 1]
  )
  fit <- new_fit(
    fields,
    "occam_ppr",
    !!!supervised_state(training),
    encoder = state_of(pca)$encoder,
    signs = signs,
    ridges = ridges[, order, drop = FALSE],
    levels = parts$center[order],
    variances = diag(parts$cov)[order],
    center = outcome$center + outcome$scale * sum(parts$center),
    scale = outcome$scale
  )
  keep_rows(training, fit)
}

# Each term's part in the prediction, with mean 0.
ridge_values <- function(fit, scores) {
  state <- state_of(fit)
  values <- .Call(C_ridges, scores * rep(state$signs, each = nrow(scores)), state$ridges)
  (values - rep(state$levels, each = nrow(scores))) * state$scale
}

#' @rdname fit_ppr
#' @export
predict.occam_ppr <- function(object, newdata = NULL, type = c("response", "scores"), ...) {
  check_dots(...)
  type <- check_choice(type, c("response", "scores"), "type")
  state <- state_of(object)
  scores <- project_table(state$encoder, object$directions, supervised_rows(state, newdata))
  predicted <- if (type == "scores") {
    scores
  } else {
    stats::setNames(state$center + rowSums(ridge_values(object, scores)), rownames(scores))
  }
  in_given_rows(predicted, object, newdata)
}

#' @export
report_of.occam_ppr <- function(x, brief) {
  description <- c(
    describe_supervised(say("Projection pursuit with {ncol(x$directions)} term{?s}"), state_of(x)),
    say("It explains {format_share(x$explained)} of the variance in those rows.")
  )
  new_report(description = description, terms = component_table(x, brief))
}

#' @export
tidy.occam_ppr <- function(x, ...) {
  check_dots(...)
  as_tidy(component_loadings(x))
}

#' @export
glance.occam_ppr <- function(x, ...) {
  check_dots(...)
  rows <- unkept_rows(x)$rows %||% state_of(x)$data$rows
  as_tidy(list(nobs = rows, terms = ncol(x$directions), explained = x$explained))
}

#' @export
plot.occam_ppr <- function(x, ...) {
  state <- state_of(x)
  scores <- predict(without_empty_rows(x), type = "scores")
  values <- ridge_values(x, scores)
  partial <- values + (state$y - state$center - rowSums(values))
  steps <- apply(scores, 2, function(own) {
    do.call(seq, c(as.list(scatter_limits(own)), length.out = 200))
  })
  curves <- ridge_values(x, steps)
  marks <- lapply(seq_len(min(ncol(scores), 9)), function(m) {
    panel <- say(
      "{colnames(scores)[m]}: {leading_terms(x$directions[, m], row_labels(x$directions), 30)}"
    )
    list(
      row_marks(scores[, m], partial[, m], strength = 0.5, panel = panel),
      mark("line", x = steps[, m], y = curves[, m], color = ink$accent, size = 1.6, panel = panel)
    )
  })
  figure <- new_figure(
    new_frame(term = c(col(steps)), projection = c(steps), effect = c(curves)),
    marks,
    title = "Each term's curve, and what the others leave",
    x = "Projection",
    y = say("Effect on {shorten(state$outcome)}"),
    free = "xy"
  )
  show_figure(figure, ...)
}
