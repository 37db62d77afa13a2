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
