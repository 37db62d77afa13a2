#' An explainable stand-in for a component
#'
#' Keeps a component's large loadings and drops the rest. Those within a fifth of
#' their mean size become equal. The result is written in original units, with each
#' coefficient rounded to two digits, and is on about the scale of the component.
#'
#' @param fit A result of [fit_pca()].
#' @param component A whole number: the component to simplify.
#' @param threshold A number: the least absolute loading to keep. By default, half of
#'   the largest.
#' @param object A result of `component_simplify()`.
#' @param newdata A data frame or matrix with the columns that the formula uses, or
#'   `NULL` for the training rows.
#' @param ... Must be empty.
#' @return A list of class `occam_simplified`: the one-sided `formula`, whose right
#'   side is plain R arithmetic; its `coefficients` and `intercept`; and its
#'   `correlation` with the component. `predict()` gives a numeric vector.
#' @examples
#' crime <- component_simplify(fit_pca(USArrests))
#' crime
#' predict(crime, USArrests[1:3, ])
#' @export
component_simplify <- function(fit, component = 1, threshold = NULL, ...) {
  check_dots(...)
  if (!inherits(fit, "occam_pca")) {
    stop_argument(fit, "fit", "the result of fit_pca()")
  }
  component <- check_count(component, "component")
  if (component > ncol(fit$rotation)) {
    stop_occam("{.arg component} is {component}, but the fit has {ncol(fit$rotation)}.")
  }
  state <- state_of(fit)
  encoder <- state$encoder
  loadings <- stats::setNames(fit$rotation[, component], feature_labels(encoder))
  largest <- max(abs(loadings))
  threshold <- check_number(threshold %||% (largest / 2), "threshold", 0, Inf)
  if (threshold > largest) {
    stop_occam(
      "No loading reaches {.arg threshold} = {threshold}: the largest is {round(largest, 3)}."
    )
  }
  kept <- ifelse(abs(loadings) >= threshold, loadings, 0)
  typical <- mean(abs(kept[kept != 0]))
  simple <- ifelse(abs(abs(kept) - typical) <= typical / 5, sign(kept) * typical, kept)
  coefficients <- signif(simple / encoder$scale, 2)
  # Two decimals of the component's own spread, however large the offset.
  decimals <- 2 - floor(log10(fit$sdev[component]))
  intercept <- -round(sum(coefficients * encoder$center, na.rm = TRUE), decimals)
  values <- if (!is.null(state$data)) apply_coefficients(state$data, coefficients, intercept)
  covariance <- if (is.null(values)) {
    crossprod(cbind(coefficients, loadings / encoder$scale), state$covariance) %*%
      cbind(coefficients, loadings / encoder$scale)
  } else {
    # A row with gaps has the score of its completed form.
    whole <- if (length(open_gaps(state$data))) complete_table(state$gap_model, state$data)
    both <- cbind(
      if (is.null(whole)) values else apply_coefficients(whole, coefficients, intercept),
      without_empty_rows(fit)$x[, component]
    )
    stats::cov.wt(both, state$weights %||% rep(1, length(values)), method = "ML")$cov
  }
  used <- coefficients != 0
  fields <- list(
    formula = simple_formula(encoder, coefficients, intercept),
    coefficients = coefficients[used],
    intercept = intercept,
    correlation = covariance[1, 2] / sqrt(covariance[1, 1]) / sqrt(covariance[2, 2])
  )
  new_fit(
    fields,
    "occam_simplified",
    encoder = encoder[intersect(c(shape_fields, "gaps"), names(encoder))],
    all = coefficients,
    values = with_empty(values, state$empty),
    component = colnames(fit$rotation)[component],
    loadings = loadings,
    simple = simple
  )
}

apply_coefficients <- function(data, coefficients, intercept) {
  values <- on_usable_rows(replace(data, "takes_gaps", FALSE), function(rows) {
    .Call(C_project, rows, matrix(coefficients), job())
  })
  stats::setNames(values[, 1] + intercept, data$row_names)
}

# Built from symbols, so that any column name or level stays text.
simple_formula <- function(encoder, coefficients, intercept) {
  columns <- feature_columns(encoder)
  levels <- replace(rep(NA, length(columns)), encoder$sizes[columns] > 0, unlist(encoder$levels))
  terms <- lapply(which(coefficients != 0), function(j) {
    column <- as.name(column_label(encoder, columns[j]))
    gapped <- !is.null(missing_code(encoder, columns[j]))
    if (gapped && levels[j] %in% missing_level) {
      column <- call("is.na", column)
    } else if (!is.na(levels[j])) {
      column <- call("(", call(if (gapped) "%in%" else "==", column, levels[j]))
    }
    if (!encoder$kinds[columns[j]] %in% c("number", "logical", "factor", "ordered")) {
      column <- call("as.numeric", column)
    }
    column
  })
  values <- unname(coefficients[coefficients != 0])
  sum <- call("*", values[1], terms[[1]])
  for (i in seq_along(terms)[-1]) {
    sum <- call(if (values[i] < 0) "-" else "+", sum, call("*", abs(values[i]), terms[[i]]))
  }
  if (intercept != 0) {
    sum <- call(if (intercept < 0) "-" else "+", sum, abs(intercept))
  }
  stats::as.formula(call("~", sum), baseenv())
}

#' @rdname component_simplify
#' @export
predict.occam_simplified <- function(object, newdata = NULL, ...) {
  check_dots(...)
  state <- state_of(object)
  if (is.null(newdata)) {
    return(
      state$values %||%
        stop_occam("This PCA was made from a covariance matrix: give {.arg newdata}.")
    )
  }
  columns <- feature_columns(state$encoder)
  used <- if (is.null(state$encoder$names)) unique(columns) else unique(columns[state$all != 0])
  data <- match_table(lapply(state$encoder, `[`, used), newdata, sparse = TRUE, takes_gaps = TRUE)
  apply_coefficients(data, state$all[columns %in% used], object$intercept)
}

#' @export
formula.occam_simplified <- function(x, ...) {
  check_dots(...)
  x$formula
}

#' @export
report_of.occam_simplified <- function(x, brief) {
  state <- state_of(x)
  new_report(
    description = say(
      "{state$component} from {length(x$coefficients)} of its {length(state$all)} feature{?s}, with
       a correlation of {format_fixed(x$correlation, 3)}:"
    ),
    terms = if (brief) {
      shorten(deparse1(x$formula[[2]], collapse = ""), 15 * getOption("width"))
    } else {
      captioned(plain_frame(tidy(x)), "The terms of the simplified component")
    }
  )
}

#' @export
tidy.occam_simplified <- function(x, ...) {
  check_dots(...)
  terms <- names(x$coefficients)
  as_tidy(new_frame(
    term = terms,
    loading = state_of(x)$loadings[terms],
    coefficient = x$coefficients
  ))
}

#' @export
glance.occam_simplified <- function(x, ...) {
  check_dots(...)
  as_tidy(list(
    component = state_of(x)$component,
    terms = length(x$coefficients),
    correlation = x$correlation
  ))
}

#' @export
plot.occam_simplified <- function(x, ...) {
  state <- state_of(x)
  show_figure(
    loading_bars(cbind(state$loadings, state$simple), 1:2, c(state$component, "Simplified")),
    ...
  )
}
