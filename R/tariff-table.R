# A rating table. tariff-factors.R traces the model's inputs back to rating factors, tariff-axes.R
# finds their bands, and this file measures each cell against the base.

#' A rating table
#'
#' Turns a GLM, with any plan before it, into a base rate and relativities, in the terms of the raw
#' columns. A row's price is the base rate, times its relativity in each term, times its exposure.
#' Under a logit link that product is the odds.
#'
#' Each factor's base level is the one with most exposure, and has a relativity of 1. A pair of
#' factors, such as `age:fuel`, has a row for each cell. It multiplies the two factors' own
#' relativities, and is 1 wherever either is at its base.
#'
#' The rows `"(unseen)"` and `"(missing)"` price a new level and a gap. They are `NA` if the model
#' has no price for those. A key that [feat_territory()] has not seen is priced as the nearest one.
#'
#' A column that a step makes of several, such as an age, a ratio or a principal component, is a
#' factor itself. The table keeps those steps, so it still prices raw rows.
#'
#' @section Slopes:
#' A slope or a curve is listed at each value, if those are up to 125 whole numbers. Otherwise it is
#' listed by band, at a value such as `"(40, 55], at 47"`. From a listed value to a row's own, the
#' price follows the model's curve, which the table keeps and `summary()` names.
#'
#' @section Filing and changing it:
#' [write.csv()] writes the table as it is. A name that a spreadsheet would read as a formula, such
#' as `=A` or `+1 driver`, has an apostrophe before it.
#'
#' Prices come from the column `relativity`. So if you round it, or give `"(unseen)"` a value, then
#' `predict()` and [as_sql()] follow.
#'
#' @param model A GLM with a log or logit link: a result of [fit_glm()], [stats::glm()], a selection
#'   or [discover_features()]. No term may join more than three factors.
#' @param data A data frame of raw rows with their outcome, usually those that the model was fitted
#'   to; or such a table in a database.
#' @param features The fitted plan that made the model's columns, if any.
#' @param exposure,weights Numeric vectors, or the names of columns. By default those of the model.
#' @param ... Must be empty.
#' @return A data frame of class `occam_rating_table`: `term`, `level`, `relativity`, the `lower`
#'   and `upper` ends of its 95% Wald interval, the `exposure`, and the `observed` rate. The first
#'   row, `"(base)"`, has the base rate. Where bins or features were learned from the outcome, the
#'   intervals ignore that search, and are too narrow.
#' @seealso [predict.occam_rating_table()], [as_sql()], [actual_expected()] and
#'   `vignette("tariff")`.
#' @concept relativities
#' @concept tariff
#' @examples
#' features <- feat_plan(claim_count ~ power + region + cover, exposure = "exposure") |>
#'   feat_bin(power, bins = 3) |>
#'   fit_features(policies)
#' model <- fit_glm(claim_count ~ ., fitted(features), poisson, exposure = "exposure")
#' table <- rating_table(model, policies, features)
#' table
#' predict(table, policies[1:3, ])
#' @export
rating_table <- function(model, data, features = NULL, exposure = NULL, weights = NULL, ...) {
  check_dots(...)
  check_given(model, "model", "a GLM")
  if (!is_glm(model) && !inherits(model, "lm")) {
    stop_argument(model, "model", "a GLM or a discovery")
  }
  link <- traits_of(stats::family(model))$link
  if (!link %in% c("log", "logit")) {
    stop_occam(
      "Under the {link} link a model's effects do not multiply, so it has no relativities.",
      i = 'Fit it with a log link, as in {.code Gamma("log")}, or with a logit link.'
    )
  }
  known <- model_roles(model, features)
  book <- with_book_values(new_book(data), known, exposure, weights)
  rated <- rated_model(model, book, fitted_plan(features))
  rated$shapes <- lapply(seq_along(rated$reads), piece_shape, rated)
  table <- new_rating_table(rated, known)
  # Probes can miss a step that needs two factors at once. A curve follows any shape.
  if (!prices_alike(table, rated)) {
    rated$shapes <- lapply(rated$shapes, lapply, replace, "curved", TRUE)
    table <- new_rating_table(rated, known)
  }
  table
}

fitted_plan <- function(features, arg = "features") {
  if (!is.null(features) && !inherits(features, "occam_features")) {
    stop_argument(features, arg, "a result of fit_features()")
  }
  if (!is.null(features)) checking_plan(features)
}

# Each set of factors that a piece reads, and every part of such a set. Single factors come first.
rating_terms <- function(rated) {
  factors <- names(rated$axes)
  sets <- lapply(Filter(length, rated$reads), function(own) intersect(factors, own))
  parts <- unique(unlist(lapply(sets, function(set) subsets_of(set)[-1]), FALSE))
  parts[order(lengths(parts))]
}

subsets_of <- function(set) {
  Reduce(function(found, one) c(found, lapply(found, c, one)), set, list(character()))
}

new_rating_table <- function(rated, known) {
  sets <- rating_terms(rated)
  holding <- function(set) {
    which(vapply(rated$reads, function(own) length(own) && all(set %in% own), TRUE))
  }
  axis_in <- function(factor, set, ...) {
    term_axis(rated$axes[[factor]], lapply(rated$shapes[holding(set)], `[[`, factor), rated, ...)
  }
  mains <- lapply(stats::setNames(nm = names(rated$axes)), function(factor) {
    axis_in(factor, factor, 12L)
  })
  base <- vctrs::vec_slice(rated$sample, 1)
  for (axis in mains) {
    sums <- rated$experience(list(axis))[, "exposure"]
    base[[axis$column]] <- axis$values[which.max(sums[seq_len(length(
      axis$levels %||% c(axis$cuts, 0)
    ))])]
  }
  curved <- which(vapply(rated$shapes, is_curve, TRUE, mains))
  terms <- lapply(sets, function(set) {
    axes <- if (length(set) == 1) {
      mains[set]
    } else {
      lapply(set, function(factor) axis_in(factor, set, 4L, as.double(base[[factor]])))
    }
    list(axes = unname(axes), rows = term_rows(axes, holding(set), curved, base, rated))
  })
  rows <- c(
    list(term_rows(list(), holding(NULL), curved, base, rated)),
    lapply(terms, `[[`, "rows")
  )
  rows <- listed_rows(rows, lapply(terms, `[[`, "axes"))

  curve <- with_pieces(rated$state, curved, rated$offsets)
  bends <- length(curved) || length(rated$offsets)
  wanted <- c(names(mains), if (bends) model_inputs(curve), rated$exposure$name)
  shown <- c("term", "level", "relativity", "lower", "upper", "exposure", "observed")
  new_result_frame(
    rows[shown],
    "occam_rating_table",
    plan = c(steps_to(rated$before, wanted, names(rated$raw)), list(timed = rated$timed)),
    design = structure(
      list(
        terms = lapply(terms, function(term) {
          lapply(term$axes, function(axis) axis[!names(axis) %in% c("values", "probes")])
        }),
        cells = rows[c("term", "level", "place", "cell", "bend")],
        curve = if (bends) curve
      ),
      class = "occam_rated"
    ),
    family = rated$state$family,
    exposure = rated$exposure,
    response = self_contained(known$response),
    weight_name = rated$state$weight_name,
    words = list(
      outcome = rated$book$outcome,
      exposed = rated$book$exposed,
      curves = rated$state$pieces$words[curved],
      offsets = vapply(rated$offsets, deparse1, ""),
      placed = rated$placed,
      searched = rated$searched
    )
  )
}

# A list of whole numbers cannot show a step that lies between two of them, so the curve takes it.
is_curve <- function(shapes, mains) {
  any(vapply(names(shapes), FUN.VALUE = TRUE, function(factor) {
    shapes[[factor]]$curved || !all(shapes[[factor]]$cuts %in% mains[[factor]]$cuts)
  }))
}
