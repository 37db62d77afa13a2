#' Use a selection
#'
#' `formula()` gives the selected terms, with any offsets, to fit as you wish. The results
#' of [select_stepwise()], [select_exhaustive()] and [select_lasso()] are also fitted GLMs:
#' `coef()`, `predict()`, `deviance()`, `AIC()` and `BIC()` give what they do for `glm()`.
#'
#' @param object,x A selection.
#' @inheritParams predict.occam_pca
#' @param type A string: `"response"`, for the outcome's mean, or `"link"`.
#' @param ... For `plot()`: titles, limits and parameters of [par()]. Otherwise empty.
#' @return `predict()` gives a numeric vector. `plot()` draws the criterion against the number
#'   of terms, and `tidy()` gives the path, as a tibble.
#' @examples
#' selection <- select_stepwise(mpg ~ ., mtcars, criterion = "bic")
#' coef(selection)
#' predict(selection, mtcars[1:3, ])
#' BIC(selection)
#' @export
predict.occam_model_selection <- function(
  object,
  newdata = NULL,
  type = c("response", "link"),
  ...
) {
  check_dots(...)
  type <- check_choice(type, c("response", "link"), "type")
  state <- state_of(object)
  if (is_lazy(newdata)) {
    return(lazy_fitted(state, newdata, type))
  }
  design <- state$design
  frame <- state$frame
  if (is.null(newdata)) {
    check_has_rows(object)
  } else {
    used <- design$inputs$names %in% all.vars(state$formula[[3]])
    frame <- if (any(used)) {
      table_frame(match_table(lapply(design$inputs, `[`, used), newdata))
    } else {
      as_frame(newdata, "newdata")[0]
    }
  }
  rows <- nrow(frame)
  names <- if (.row_names_info(frame) > 0) rownames(frame)
  # Some functions of columns fail on a single row, or on none.
  if (rows < 2 && length(frame)) {
    frame <- stack_frames(frame, state$frame[1:2, names(frame), drop = FALSE])
  }
  table <- c(design_table(design, frame, state$model$terms), state$model[c("center", "scale")])
  eta <- on_complete_rows(table, function(complete) {
    .Call(C_project, complete, matrix(state$model$coefficients), job())
  })
  eta <- stats::setNames(eta[, 1] + design_offset(design, frame), names)[seq_len(rows)]
  known <- !is.na(eta)
  if (type == "response" && any(known)) {
    eta[known] <- state$family$linkinv(eta[known])
  }
  eta
}

#' @rdname predict.occam_model_selection
#' @export
formula.occam_selection <- function(x, ...) {
  check_dots(...)
  state_of(x)$formula
}

#' @export
logLik.occam_model_selection <- function(object, ...) {
  state <- state_of(object)
  structure(-state$badness / 2, df = state$parameters, nobs = state$nobs, class = "logLik")
}

#' @export
deviance.occam_model_selection <- function(object, ...) {
  state_of(object)$deviance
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

#' @export
augment.occam_model_selection <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  fitted <- predict(x, newdata)
  augmented(newdata %||% data %||% state_of(x)$frame, list(.fitted = fitted), names(fitted))
}

describe_kept <- function(x, total) {
  kept <- if (length(x$selected)) {
    paste0(": ", toString(shorten(x$selected), width = 3 * getOption("width")))
  }
  paste0("It keeps ", length(x$selected), " of ", count_of(total, "term"), kept, ".")
}

describe_selection <- function(x) {
  state <- state_of(x)
  by <- if (state$method != "Lasso") paste(" by", state$criterion)
  c(
    paste0(
      state$method,
      " selection",
      by,
      " for ",
      shorten(deparse1(state$formula[[2]]), 30),
      " (",
      state$family$family,
      ", ",
      count_of(state$nobs, "row"),
      ")."
    ),
    describe_kept(x, length(state$design$labels)),
    if (!is.null(state$models)) {
      paste0("That is proved best, from ", count_of(state$models, "model"), " examined.")
    },
    if (length(state$aliased)) {
      paste0("Aliased with earlier terms: ", toString(shorten(state$aliased), width = 80), ".")
    }
  )
}

# What each row of the path changes from the one before.
path_words <- function(x) {
  labels <- state_of(x)$design$labels
  sets <- lapply(x$path$terms, function(terms) {
    labels[vapply(
      labels,
      function(label) grepl(paste0(" + ", label, " + "), paste0(" + ", terms, " + "), fixed = TRUE),
      TRUE
    )]
  })
  words <- Map(sets, c(list(character()), sets[-length(sets)]), f = function(now, before) {
    paste(
      c(
        if (length(setdiff(now, before))) paste("add", toString(setdiff(now, before))),
        if (length(setdiff(before, now))) paste("drop", toString(setdiff(before, now)))
      ),
      collapse = "; "
    )
  })
  if (inherits(x, "occam_stepwise") || x$path$size[1] == 0) {
    words[[1]] <- paste("start with", if (x$path$size[1] == 0) "none" else "all")
  }
  unlist(words)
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
print.occam_model_selection <- function(x, ...) {
  screen <- nearest_rows(path_rows(x), abs(seq_len(nrow(x$path)) - which(x$path$chosen)), 12)
  print_report(x, describe_selection(x), screen$table, screen$note)
}

#' @export
summary.occam_model_selection <- function(object, ...) {
  check_dots(...)
  coefficients <- new_frame(
    term = names(object$coefficients),
    coefficient = formatC(object$coefficients, digits = 5, format = "g")
  )
  new_report(
    description = describe_selection(object),
    path = path_rows(object),
    coefficients = coefficients
  )
}

#' @rdname predict.occam_model_selection
#' @export
plot.occam_model_selection <- function(x, ...) {
  settings <- plot_settings(...)
  state <- state_of(x)
  path <- x$path
  values <- path[[state$criterion]]
  settings$ylim <- settings$ylim %||% grDevices::extendrange(values, f = 0.1)
  settings$xlim <- settings$xlim %||% (range(path$size) + c(-0.5, 0.5))
  draw_curve(
    path$size,
    values,
    path$chosen,
    "Chosen",
    settings,
    main = paste(state$method, "selection"),
    xlab = "Terms",
    ylab = state$criterion,
    y_axis = function(at) format(at, big.mark = ",", trim = TRUE)
  )
  if (!is.null(path[["term"]]) && nrow(path) <= 25) {
    place_labels(
      path$size[-1],
      values[-1],
      paste(ifelse(path$action == "add", "+", "-"), shorten(path$term, 16))[-1],
      cex = 0.7
    )
  }
  invisible(path)
}
