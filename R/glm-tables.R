describe_glm <- function(fit) {
  state <- state_of(fit)
  traits <- traits_of(state$family)
  exposure <- if (!is.null(state$exposure)) " and their exposure"
  description <- say(
    "A GLM for {shorten(deparse1(state$formula[[2]]), 30)} ({traits$name}, {traits$link} link), from
     {state$observed} row{?s}{exposure}.",
    "The deviance is {format_numbers(state$deviance, 5)}, down from
     {format_numbers(state$null_deviance, 5)}."
  )
  c(description, describe_dispersion(fit), describe_aliased(state))
}

# Nothing for a selection that an earlier version saved.
describe_dispersion <- function(fit) {
  state <- state_of(fit)
  left <- stats::df.residual(fit)
  if (is.null(state$pearson) || left <= 0 || is_gaussian(state$family)) {
    return(NULL)
  }
  dispersion <- pearson_dispersion(fit)
  # Pearson's statistic is no test for single trials, whose variance their mean fixes.
  single <- isTRUE(state$single_trials)
  # It must be large enough to matter, and four standard errors above 1.
  excess <- dispersion > max(1.25, 1 + 4 * sqrt(2 / left))
  advice <- if (excess && !single && !estimates_dispersion(state$family)) {
    ", where the family takes it to be 1: a quasi family would allow for that"
  }
  say("Pearson's dispersion is {format(dispersion, digits = 3, big.mark = ',')}{advice}.")
}

describe_aliased <- function(state) {
  say(
    if (length(state$aliased)) {
      "Aliased with earlier terms: {toString(shorten(state$aliased), width = 80)}."
    }
  )
}

# As that of summary.glm(), but with a row of NA for an aliased coefficient.
coefficient_table <- function(fit) {
  state <- state_of(fit)
  errors <- if (is.null(state$covariance)) NA_real_ else sqrt(diag(stats::vcov(fit)))
  statistic <- fit$coefficients / errors
  estimated <- estimates_dispersion(state$family)
  freedom <- if (estimated) stats::df.residual(fit) else Inf
  p_value <- if (freedom > 0) 2 * stats::pt(-abs(statistic), freedom) else NA
  table <- cbind(fit$coefficients, errors, statistic, p_value)
  letter <- if (estimated) "t" else "z"
  colnames(table) <- c(
    "Estimate",
    "Std. Error",
    paste(letter, "value"),
    sprintf("Pr(>|%s|)", letter)
  )
  replace(table, is.nan(table), NA)
}

coefficient_rows <- function(fit, width = Inf) {
  table <- coefficient_table(fit)
  new_frame(
    term = format(short_names(rownames(table), width)),
    coefficient = formatC(table[, 1], digits = 5, format = "g"),
    se = formatC(table[, 2], digits = 3, format = "g"),
    p_value = format.pval(table[, 4], 2, 1e-4)
  )
}

#' @export
report_of.occam_glm <- function(x, brief) {
  new_report(
    description = describe_glm(x),
    coefficients = captioned(
      screen_table(
        coefficient_rows(x, if (brief) getOption("width") - 36 else Inf),
        brief,
        15,
        "coefficient"
      ),
      "Coefficients"
    )
  )
}

# The fields of summary.glm(), and the `report`.
#' @export
summary.occam_glm <- function(object, ...) {
  check_dots(...)
  state <- state_of(object)
  known <- !is.na(object$coefficients)
  fields <- list(
    coefficients = coefficient_table(object)[known, , drop = FALSE],
    aliased = !known,
    dispersion = if (!is.null(state$pearson)) dispersion_of(object),
    deviance = state$deviance,
    df.residual = stats::df.residual(object),
    null.deviance = state$null_deviance,
    df.null = state$observed - state$design$intercept,
    aic = stats::AIC(object),
    report = whole_report(object, brief = FALSE)
  )
  structure(fields, class = "summary.occam_glm")
}

#' @export
report_of.summary.occam_glm <- function(x, brief) {
  x$report
}

#' @export
tidy.occam_glm <- function(x, ...) {
  check_dots(...)
  table <- coefficient_table(x)
  columns <- matrix_columns(table, c("estimate", "std.error", "statistic", "p.value"))
  as_tidy(c(list(term = rownames(table)), columns))
}

#' @export
glance.occam_glm <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  left <- stats::df.residual(x)
  as_tidy(list(
    nobs = state$observed,
    null.deviance = state$null_deviance,
    deviance = state$deviance,
    df.residual = left,
    dispersion = if (left > 0) pearson_dispersion(x) else NA_real_,
    AIC = stats::AIC(x),
    BIC = stats::BIC(x)
  ))
}
