#' Use a selection
#'
#' `formula()` gives the selected terms, with any offsets, to fit as you wish. The results
#' of [select_stepwise()], [select_exhaustive()] and [select_lasso()] are also fitted GLMs, with
#' [all their methods][predict.occam_glm]. Their standard errors take the model as given, and make
#' no allowance for the search. Their `predict()` gives the outcome's mean by default, as
#' `type = "response"` does, where that of [stats::glm()] gives the link.
#'
#' @param object,x A selection.
#' @param size A whole number: give the best model of this many terms on the path. By default the
#'   selected one.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `plot()` draws the criterion against the number of terms, or for the lasso the held-out
#'   deviance against the penalty. `tidy()` gives the path, as a tibble.
#' @examples
#' selection <- select_exhaustive(mpg ~ ., mtcars)
#' formula(selection)
#' coef(selection, size = 2)
#' @export
formula.occam_selection <- function(x, ...) {
  check_dots(...)
  formula_for(state_of(x)$formula, parent.frame())
}

#' @rdname formula.occam_selection
#' @export
coef.occam_model_selection <- function(object, size = NULL, ...) {
  check_dots(...)
  if (is.null(size)) {
    return(object$coefficients)
  }
  state <- state_of(object)
  rows <- which(object$path$size == check_count(size, "size", 0))
  if (length(rows) == 0) {
    stop_occam(
      "The path has no model of {size} term{?s}.",
      i = "Its sizes are {sort(unique(object$path$size))}."
    )
  }
  values <- object$path[[state$criterion]][rows]
  newer_field(state, "path_coefficients")[[rows[which.min(values)]]]
}

#' @export
tidy.occam_selection <- function(x, ...) {
  check_dots(...)
  as_tidy(x$path)
}

#' @export
glance.occam_model_selection <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = state$nobs,
    size = length(x$selected),
    deviance = state$deviance,
    AIC = stats::AIC(x),
    BIC = stats::BIC(x)
  ))
}

describe_kept <- function(x, total) {
  kept <- say(
    if (length(x$selected)) {
      ": {toString(shorten(x$selected), width = 3 * getOption('width'))}"
    } else {
      ""
    }
  )
  say("It keeps {length(x$selected)} of {total} term{?s}{kept}.")
}

describe_selection <- function(x) {
  state <- state_of(x)
  by <- if (state$method != "Lasso") paste(" by", state$criterion)
  dispersion <- state$search_dispersion
  c(
    say(
      "{state$method} selection{by} for {shorten(deparse1(state$formula[[2]]), 30)}
      ({traits_of(state$family)$name}, {state$nobs} row{?s})."
    ),
    describe_kept(x, length(state$design$labels)),
    say(if (!is.null(state$models)) "That is proved best, from {state$models} model{?s} examined."),
    if (is.null(dispersion)) {
      describe_dispersion(x)
    } else {
      say("The criterion uses a dispersion of {format_value(dispersion)}.")
    },
    describe_aliased(state)
  )
}

# What each row of the path changes from the one before.
path_words <- function(x) {
  state <- state_of(x)
  models <- state$path_models
  before <- cbind(FALSE, models[, -ncol(models), drop = FALSE])
  words <- vapply(seq_len(ncol(models)), FUN.VALUE = "", function(i) {
    added <- toString(state$design$labels[models[, i] & !before[, i]])
    dropped <- toString(state$design$labels[before[, i] & !models[, i]])
    paste(
      say(if (nzchar(added)) "add {added}", if (nzchar(dropped)) "drop {dropped}"),
      collapse = "; "
    )
  })
  if (inherits(x, "occam_stepwise") || x$path$size[1] == 0) {
    words[1] <- if (x$path$size[1] == 0) "start with none" else "start with all"
  }
  words
}

path_rows <- function(x) {
  criterion <- state_of(x)$criterion
  rows <- new_frame(
    size = x$path$size,
    step = format(shorten(path_words(x), getOption("width") - 44)),
    deviance = format_numbers(x$path$deviance, 5)
  )
  rows[[criterion]] <- formatC(x$path[[criterion]], digits = 2, format = "f", big.mark = ",")
  rows[[" "]] <- ifelse(x$path$chosen, "<- chosen", "")
  rows
}

#' @export
report_of.occam_model_selection <- function(x, brief) {
  path <- nearest_rows(path_rows(x), brief, abs(seq_len(nrow(x$path)) - which(x$path$chosen)), 12)
  new_report(
    description = describe_selection(x),
    path = captioned(path, "The models that were compared"),
    coefficients = if (!brief) captioned(coefficient_rows(x), "Coefficients of the chosen model")
  )
}

#' @rdname formula.occam_selection
#' @export
plot.occam_model_selection <- function(x, ...) {
  state <- state_of(x)
  path <- x$path
  if (!is.null(state$validation)) {
    return(show_figure(penalty_figure(state$validation), ...))
  }
  values <- path[[state$criterion]]
  moves <- which(path[["action"]] != "start" & nrow(path) <= 25)
  labels <- paste(ifelse(path[["action"]] == "add", "+", "-"), short_names(path[["term"]], 18))
  figure <- new_figure(
    path,
    curve_marks(
      path$size,
      values,
      path$chosen,
      say("Chosen: {length(x$selected)} term{?s}"),
      zero = FALSE
    ),
    mark(
      "blank",
      x = range(path$size) + c(-0.5, 0.5),
      y = grDevices::extendrange(values, f = 0.06)
    ),
    if (length(moves)) {
      mark(
        "label",
        x = path$size[moves],
        y = values[moves],
        label = labels[moves],
        angle = ifelse(path$action[moves] == "add", 0.25, 0.75) * pi,
        color = ink$text,
        size = 0.9
      )
    },
    title = say("{state$method} selection"),
    x = whole_axis("Terms"),
    y = say("{state$criterion} (lower is better)")
  )
  show_figure(figure, ...)
}
