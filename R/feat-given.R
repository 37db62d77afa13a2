# `given`: a supervised step allows first for the effect of some other columns.

# The context as it is once those effects are taken out. A row's exposure is scaled by its
# relativity. For an outcome with no natural zero, the effects are subtracted.
given_context <- function(step, name, context) {
  given <- setdiff(if (!is.null(step$given)) select_columns(step$given, context$all, "given"), name)
  if (length(given) == 0) {
    return(context)
  }
  if (nlevels(context$y) > 2) {
    stop_occam("{.arg given} needs numbers or two classes as the outcome.")
  }
  key <- paste(c("given", given), collapse = "\r")
  context[[key]] <- context[[key]] %||% allow_for(context$all[given], context)
  context[[key]]
}

allow_for <- function(columns, context) {
  y <- outcome_matrix(context$y)[, 1]
  exposure <- context$exposure %||% rep(1, context$rows)
  kind <- outcome_kind(y, context$exposure)
  family <- switch(
    kind,
    normal = stats::gaussian(),
    binary = stats::quasibinomial(),
    stats::quasipoisson()
  )
  terms <- unlist(Map(given_terms, columns, names(columns), list(context$mass)), FALSE)
  names(terms) <- make.unique(c("y", names(terms)))[-1]
  fit <- suppressWarnings(
    fit_glm(
      y ~ .,
      frame_of(c(terms, list(y = y * (exposure > 0)))),
      family,
      context$weights,
      context$exposure
    ),
    classes = "occam_unsettled"
  )
  expected <- unname(predict(fit))
  rate <- sum(y * context$weights %||% 1) / sum(mass_or_ones(context))
  adjusted <- list2env(list(rows = context$rows, weights = context$weights, all = context$all))
  delayedAssign("folds", context$folds, assign.env = adjusted)
  if (kind == "normal") {
    adjusted$y <- y - expected + rate * exposure
    adjusted$exposure <- context$exposure
    adjusted$mass <- context$mass
  } else {
    adjusted$y <- y
    adjusted$exposure <- expected / rate
    adjusted$mass <- adjusted$exposure * context$weights %||% 1
  }
  adjusted$kind <- if (kind == "binary") "counts" else kind
  adjusted
}

# A number's effect may be any shape, so it gets bins as well as a slope. Gaps have their own
# effect.
given_terms <- function(values, name, mass) {
  if (is_categorical(kind_of_column(values))) {
    found <- if (has_blanks(values)) step_levels(values, name)
    return(list(if (is.null(found)) values else coded_factor(found$codes, found$levels)))
  }
  numbers <- read_numbers(values, name)
  known <- !is.na(numbers)
  if (!any(known)) {
    return(list())
  }
  cuts <- equal_weight_cuts(
    numbers[known],
    mass[known],
    as.integer(min(10, max(2, sum(known) %/% 30)))
  )
  codes <- replace(bin_codes(numbers, cuts), !known, length(cuts) + 2L)
  list(
    slope = replace(numbers, !known, mean(numbers[known])),
    bins = coded_factor(codes, paste0("bin", 0:(length(cuts) + 1)))
  )
}

evidence_of <- function(context) {
  context$evidence <- context[["evidence"]] %||%
    outcome_evidence(context$y, context$exposure, context$weights, context[["kind"]])
  context$evidence
}

# NULL unless some columns were given.
given_argument <- function(quosure) {
  if (!rlang::quo_is_null(quosure)) quosure
}
