# Using a regression on components. Partial least squares inherits all of these.

# The positions of the first `rank` components, by default the fit's own.
used_components <- function(fit, rank) {
  rank <- check_count(rank %||% fit$rank, "rank", 0)
  check_component_rank(rank, length(state_of(fit)$slopes))
  seq_len(rank)
}

# A one-column matrix, for the encoded features.
encoded_slopes <- function(state, used) {
  state$directions[, used, drop = FALSE] %*% state$slopes[used]
}

#' @rdname fit_pcr
#' @export
coef.occam_pcr <- function(object, rank = NULL, ...) {
  check_dots(...)
  state <- state_of(object)
  encoder <- state$encoder
  slopes <- encoded_slopes(state, used_components(object, rank))[, 1] / encoder$scale
  names(slopes) <- feature_labels(encoder)
  c("(Intercept)" = state$center - sum(slopes * encoder$center), slopes[encoder$listed])
}

#' @rdname fit_pcr
#' @export
predict.occam_pcr <- function(
  object,
  newdata = NULL,
  type = c("response", "scores"),
  rank = NULL,
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "scores"), "type")
  state <- state_of(object)
  used <- used_components(object, rank)
  rows <- supervised_rows(state, newdata)
  predicted <- if (type == "scores") {
    # The product needs a column, even at rank 0.
    directions <- state$directions[, union(1, used), drop = FALSE]
    project_table(state$encoder, directions, rows)[, used, drop = FALSE] * state$encoder$unit
  } else {
    changes <- project_table(state$encoder, encoded_slopes(state, used), rows)
    stats::setNames(state$center + as.vector(changes), rownames(changes))
  }
  in_given_rows(predicted, object, newdata)
}

#' @export
components_of.occam_pcr <- function(fit) {
  spectrum <- variance_table(diff(fit$path$x_explained), 1)
  spectrum$variance <- ifelse(spectrum$share > 0, spectrum$share * state_of(fit)$variance, 0)
  list(loadings = fit$directions, spectrum = spectrum)
}

pcr_title <- function(fit) {
  if (inherits(fit, "occam_pls")) "Partial least squares" else "Principal components regression"
}

#' @export
report_of.occam_pcr <- function(x, brief) {
  state <- state_of(x)
  path <- x$path
  ranks <- new_frame(
    rank = path$rank,
    features = format_share(path$x_explained),
    outcome = format_share(path$y_explained),
    "held-out MSE" = path$mse,
    " " = ifelse(path$chosen, "<- chosen", "")
  )
  coefficients <- new_frame(
    term = format(names(x$coefficients)),
    coefficient = formatC(x$coefficients, digits = 5, format = "g")
  )
  new_report(
    description = c(
      describe_supervised(say("{pcr_title(x)} with {x$rank} component{?s}"), state),
      say(
        if (state$scaled) "Features are standardised." else "Features are not scaled.",
        if (state$folds > 0) {
          "That rank is the least within one standard error of the best, over {state$folds} folds."
        },
        if (x$rank == 0) "The fit predicts the mean.",
        "The shares are of the variance explained in those rows."
      )
    ),
    path = captioned(
      nearest_rows(ranks, brief, abs(path$rank - x$rank), 10),
      "What each number of components explains"
    ),
    coefficients = if (!brief) captioned(coefficients, "Coefficients, in original units")
  )
}

#' @export
tidy.occam_pcr <- function(x, ...) {
  check_dots(...)
  as_tidy(list(term = names(x$coefficients), estimate = unname(x$coefficients)))
}

#' @export
glance.occam_pcr <- function(x, ...) {
  check_dots(...)
  chosen <- x$path[x$path$chosen, ]
  as_tidy(list(
    nobs = unkept_rows(x)$rows %||% state_of(x)$data$rows,
    rank = x$rank,
    x_explained = chosen$x_explained,
    y_explained = chosen$y_explained,
    mse = chosen$mse %||% NA_real_
  ))
}

#' @export
plot.occam_pcr <- function(x, ...) {
  path <- x$path
  label <- say("Chosen: {x$rank} component{?s}")
  figure <- if (is.null(path$mse)) {
    new_figure(
      path,
      joined_marks(x = path$rank, y = path$x_explained, color = ink$faint, key = "Features"),
      joined_marks(x = path$rank, y = path$y_explained, key = "Outcome"),
      chosen_mark(x$rank, path$y_explained[path$chosen], label),
      title = pcr_title(x),
      x = whole_axis("Components"),
      y = new_axis("Variance explained", function(at) paste0(100 * at, "%"))
    )
  } else {
    new_figure(
      path,
      error_marks(path$rank, path$mse, path$se_behind, color = tint(ink$main, 0.5)),
      guide_rule(y = min(path$mse), key = "Best"),
      curve_marks(path$rank, path$mse, path$chosen, label, zero = FALSE),
      title = pcr_title(x),
      x = whole_axis("Components"),
      y = "Held-out mean squared error",
      note = "A bar is one standard error of the difference from the best."
    )
  }
  show_figure(figure, ...)
}
