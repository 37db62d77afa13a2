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
#' @param shrunk `TRUE` for the penalised coefficients of [select_lasso()], in original units, or
#'   for their predictions. With `size`, the penalty is that of least held-out loss at that size.
#' @param type A string: `"loss"`, or `"coefficients"` for each one's path as the penalty grows.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. For `predict()`: the arguments
#'   of [predict.occam_glm()]. Otherwise empty.
#' @return `plot()` draws the criterion against the number of terms, or for the lasso the held-out
#'   deviance against the penalty. `tidy()` gives the path, as a tibble, without `shrunk`.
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
coef.occam_model_selection <- function(object, size = NULL, shrunk = FALSE, ...) {
  check_dots(...)
  shrunk <- check_flag(shrunk, "shrunk")
  if (is.null(size)) {
    return(if (shrunk) shrunk_row(object) else object$coefficients)
  }
  state <- state_of(object)
  rows <- which(object$path$size == check_count(size, "size", 0))
  if (length(rows) == 0) {
    stop_occam(
      "The path has no model of {size} term{?s}.",
      i = "Its sizes are {sort(unique(object$path$size))}."
    )
  }
  if (shrunk) {
    return(shrunk_row(object, rows))
  }
  values <- object$path[[state$criterion]][rows] * if (is_higher_better(state$criterion)) -1 else 1
  newer_field(state, "path_coefficients")[[rows[which.min(values)]]]
}

#' @export
tidy.occam_selection <- function(x, ...) {
  check_dots(...)
  as_tidy(x$path[names(x$path) != "shrunk"])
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

selection_title <- function(state) {
  paste(state$method, if (state$method == "Ridge") "regression" else "selection")
}

describe_selection <- function(x) {
  state <- state_of(x)
  by <- if (!inherits(x, "occam_lasso")) paste(" by", criterion_title(state$criterion))
  dispersion <- state$search_dispersion
  c(
    say(
      "{selection_title(state)}{by} for {shorten(deparse1(state$formula[[2]]), 30)}
      ({traits_of(state$family)$name}, {state$nobs} row{?s})."
    ),
    if (is_ridge(x)) {
      say("It shrinks every term, and drops none.")
    } else {
      describe_kept(x, length(state$design$labels))
    },
    describe_penalty(x),
    say(if (!is.null(state$models)) "That is proved best, from {state$models} model{?s} examined."),
    if (!is.null(dispersion)) {
      say("The criterion uses a dispersion of {format_value(dispersion)}.")
    } else if (!is_ridge(x)) {
      # Ridge regression shows its shrunk coefficients, and this is the refit's.
      describe_dispersion(x)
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
    step = format(shorten(path_words(x), getOption("width") - 44 - max(nchar(criterion) - 8, 0))),
    deviance = format_numbers(x$path$deviance, 5)
  )
  digits <- if (criterion == "adj_r_squared") 4 else 2
  rows[[criterion]] <- formatC(x$path[[criterion]], digits = digits, format = "f", big.mark = ",")
  rows[[" "]] <- ifelse(x$path$chosen, "<- chosen", "")
  rows
}

# The selection with each model once on its path, where several penalties keep the same terms.
with_distinct_models <- function(x) {
  models <- state_of(x)$path_models
  same <- vctrs::vec_group_id(t(models))
  shown <- x$path$chosen | !(duplicated(same) | same == same[x$path$chosen])
  x$path <- x$path[shown, ]
  x$occam$path_models <- models[, shown, drop = FALSE]
  x
}

#' @export
report_of.occam_model_selection <- function(x, brief) {
  if (is_ridge(x)) {
    return(new_report(description = describe_selection(x), shrunk = shrunk_rows(x, brief)))
  }
  if (!is.null(x$path$shrunk)) {
    x <- with_distinct_models(x)
  }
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
    title = selection_title(state),
    x = whole_axis("Terms"),
    y = if (is_higher_better(state$criterion)) {
      "Adjusted R-squared (higher is better)"
    } else {
      say("{state$criterion} (lower is better)")
    }
  )
  show_figure(figure, ...)
}
