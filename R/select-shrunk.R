# The penalised coefficients of the lasso, ridge regression and the elastic net.

penalty_name <- function(alpha) {
  if (alpha == 1) {
    "Lasso"
  } else if (alpha == 0) {
    "Ridge"
  } else {
    "Elastic net"
  }
}

is_ridge <- function(fit) {
  inherits(fit, "occam_lasso") && identical(state_of(fit)$alpha, 0)
}

# In original units, with a row for each penalty. The `standardised` ones have a column for each, of
# the intercept and the `used` features of the `table`.
shrunk_coefficients <- function(standardised, table, used) {
  slopes <- standardised[-1, , drop = FALSE] / table$scale[used]
  intercepts <- standardised[1, ] - colSums(slopes * table$center[used])
  name_matrix(cbind(intercepts, t(slopes)), NULL, table$features[c(1, used)])
}

# Those of the chosen penalty, or of the one with the least held-out loss among some `rows`.
shrunk_row <- function(fit, rows = NULL) {
  if (!inherits(fit, "occam_lasso")) {
    stop_occam(
      "This selection has no penalty, so it has no shrunk coefficients.",
      i = "Use {.fn select_lasso}."
    )
  }
  shrunk <- newer_field(fit$path, "shrunk")
  shrunk[if (is.null(rows)) fit$path$chosen else rows[which.min(fit$path$loss[rows])], ]
}

#' @rdname formula.occam_selection
#' @export
predict.occam_lasso <- function(object, ..., shrunk = FALSE) {
  if (check_flag(shrunk, "shrunk")) {
    object$occam$model$coefficients <- newer_field(state_of(object), "shrunk_model")
  }
  predict.occam_glm(object, ...)
}

# One penalty's `shrunk` coefficients, standardised and laid out as new_glm() keeps a `model`'s.
shrunk_model <- function(problem, model, shrunk, used) {
  table <- problem$table
  slopes <- shrunk[-1]
  coefficients <- numeric(length(problem$term))
  coefficients[1] <- shrunk[1] + sum(slopes * table$center[used])
  coefficients[used] <- ifelse(slopes == 0, 0, slopes * table$scale[used])
  coefficients[c(TRUE, model)[table$owner + 1]]
}

describe_penalty <- function(fit) {
  state <- state_of(fit)
  if (is.null(state$alpha)) {
    return(NULL)
  }
  say(
    "The penalty is {format_value(fit$path$lambda[fit$path$chosen])}.",
    if (state$alpha > 0 && state$alpha < 1) "The lasso's share of it is {state$alpha}.",
    "coef() and predict() refit without it, unless shrunk = TRUE."
  )
}

# In place of the models of a ridge path, which are all the same.
shrunk_rows <- function(fit, brief) {
  shrunk <- shrunk_row(fit)
  rows <- new_frame(
    term = format(short_names(names(shrunk), 40)),
    shrunk = formatC(shrunk, digits = 5, format = "g")
  )
  captioned(screen_table(rows, brief, 12, "coefficient"), "Coefficients under the chosen penalty")
}
