# The held-out loss and the coefficients, against the penalty.

#' @rdname formula.occam_selection
#' @export
plot.occam_lasso <- function(x, type = c("loss", "coefficients"), ...) {
  if (check_choice(type, c("loss", "coefficients"), "type") == "coefficients") {
    return(show_figure(shrinkage_figure(x), ...))
  }
  # The first version kept no losses, and drew the criterion of each model.
  if (is.null(state_of(x)$validation)) {
    return(plot.occam_model_selection(x, ...))
  }
  show_figure(penalty_figure(x), ...)
}

penalty_axis <- function() {
  new_axis("Penalty", function(at) formatC(10^at, digits = 2, format = "fg"))
}

# A penalty of 0 has no logarithm, and goes a step below the least of the others.
penalty_positions <- function(lambda) {
  log10(pmax(lambda, min(lambda[lambda > 0], Inf) / 10))
}

penalty_figure <- function(fit) {
  state <- state_of(fit)
  curve <- state$validation
  at <- penalty_positions(curve$lambda)
  selects <- !is_ridge(fit)
  sizes <- which(!duplicated(curve$size))
  sizes <- sizes[even_positions(length(sizes), 15)]
  chosen <- if (selects) {
    say("Chosen: {curve$size[curve$chosen]} term{?s}")
  } else {
    say("Chosen: {format_value(curve$lambda[curve$chosen])}")
  }
  new_figure(
    curve,
    error_marks(at, curve$loss, curve$se, color = tint(ink$main, 0.5)),
    guide_rule(y = min(curve$loss), key = "Best"),
    curve_marks(at, curve$loss, curve$chosen, chosen, zero = FALSE),
    if (selects) {
      mark(
        "label",
        x = at[sizes],
        y = curve$loss[sizes],
        label = paste(curve$size[sizes]),
        angle = pi / 2,
        color = ink$text
      )
    },
    title = selection_title(state),
    x = penalty_axis(),
    y = say("{attr(curve, 'measure')}, with one standard error"),
    note = say(
      if (selects) "Numbers count terms.",
      if (!identical(state$penalty, "best")) {
        "The largest penalty within a standard error of the best is chosen."
      }
    )
  )
}

shrinkage_figure <- function(fit) {
  state <- state_of(fit)
  shrunk <- newer_field(fit$path, "shrunk")[, -1, drop = FALSE]
  effects <- t(t(shrunk) * state$spreads)
  at <- penalty_positions(fit$path$lambda)
  leading <- order(-abs(effects[fit$path$chosen, ]), -apply(abs(effects), 2, max))
  named <- utils::head(leading, 8)
  lines <- function(columns, ...) {
    group <- rep(columns, each = length(at))
    mark("line", x = at, y = c(effects[, columns]), group = group, ...)
  }
  new_figure(
    new_frame(
      lambda = fit$path$lambda[row(shrunk)],
      term = colnames(shrunk)[col(shrunk)],
      estimate = c(shrunk),
      standardized = c(effects)
    ),
    lines(setdiff(leading, named), color = "grey75"),
    guide_rule(x = at[fit$path$chosen]),
    lines(
      named,
      color = rep(group_colors(length(named)), each = length(at)),
      key = rep(short_names(colnames(shrunk), 20)[named], each = length(at)),
      size = 1.3
    ),
    title = say("{state$method} coefficients"),
    x = penalty_axis(),
    y = "Coefficient, per standard deviation or level",
    key_title = "Term",
    note = say(
      "The dashed line is the chosen penalty.",
      if (length(leading) > length(named)) "Only the leading {length(named)} are named."
    )
  )
}
