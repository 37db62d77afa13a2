# Which pairs of columns a fitted GLM still gets wrong together.

# A number is cut into this many classes, and a factor keeps this many levels.
interaction_bins <- 5L
interaction_levels <- 8

#' Rank the interactions that a GLM lacks
#'
#' Tests each pair of a model's columns for a pattern in its residuals that their own effects
#' cannot explain.
#'
#' A number is cut into 5 classes of equal information, and a factor keeps its 7 heaviest levels and
#' pools the rest. The score test of their two-way table allows for the dispersion and for single
#' large outcomes. Two numbers are also tested for a steady trend. The p-values are for each pair
#' alone: with many pairs, use [stats::p.adjust()]. If two columns are closely related, a wrong
#' shape for one of them can show as their interaction.
#'
#' @param model A result of [stats::glm()], [stats::lm()], [fit_glm()], a selection or
#'   [discover_features()].
#' @param data The data frame that it was fitted to.
#' @param ... Must be empty.
#' @return A data frame of class `occam_interactions`, with a row for each pair, best first:
#'   `first`, `second`, `gain` and `p_value`. The gain is the fall in deviance that the pair would
#'   bring, beyond that of chance.
#' @concept interaction
#' @examples
#' model <- glm(breaks ~ wool + tension, quasipoisson, warpbreaks)
#' rank_interactions(model, warpbreaks)
#' @export
rank_interactions <- function(model, data, ...) {
  check_dots(...)
  if (missing(model) || !(inherits(model, "lm") || is_glm(model)) || inherits(model, "mlm")) {
    stop_occam(
      "{.arg model} must be a result of {.fn glm}, {.fn lm}, {.fn fit_glm}, a selection or a
       discovery."
    )
  }
  data <- as_frame(data)
  working <- model_scores(model)
  data <- if (length(working$omitted)) {
    vctrs::vec_slice(data, setdiff(seq_len(nrow(data)), working$omitted))
  } else {
    without_empty(data, find_empty_rows(data))
  }
  if (nrow(data) != length(working$scores)) {
    stop_occam(
      "{.arg data} has {nrow(data)} row{?s}, and the model was fitted to {length(working$scores)}.",
      i = "Give those rows."
    )
  }
  names <- intersect(working$columns, names(data))
  if (length(names) < 2) {
    stop_occam("A pair needs 2 of the model's columns in {.arg data}, which has {length(names)}.")
  }
  check_memory(6 * (length(names) * interaction_levels)^2, "These tables", "Use fewer columns.")
  table <- as_table(frame_columns(data, names), "data", ranks = TRUE)
  check_complete(table, "data", allow_missing = TRUE)
  tests <- pair_tests(table, working)
  order <- order(tests$log_p, -tests$gain)
  new_result_frame(
    new_frame(
      first = names[tests$first[order]],
      second = names[tests$second[order]],
      gain = tests$gain[order],
      p_value = exp(tests$log_p[order])
    ),
    "occam_interactions",
    rows = nrow(data)
  )
}

# Each training row's `scores` and working `weights`, the model's `columns`, and the rows it
# `omitted`.
model_scores <- function(model) {
  if (is_glm(model)) {
    state <- state_of(model)
    rows <- fitted_rows(model)
    found <- row_scores(with_family(rows, state$family), unname(rows$eta))
    calls <- lapply(state$design$variables, `[[`, "call")
    return(c(found, list(columns = state$searched %||% all.vars(as.expression(calls)))))
  }
  weights <- unname(model[["weights"]] %||% rep(1, length(model$residuals)))
  list(
    scores = ifelse(weights > 0, weights * model$residuals, 0),
    weights = as.double(weights),
    columns = all.vars(str2expression(attr(stats::terms(model), "term.labels"))),
    omitted = model$na.action
  )
}

# A column as a few classes, of which the first `ordered` lie on a scale.
interaction_classes <- function(values, size, weights) {
  if (size > 0) {
    ranks <- order(order(-group_sums(values, size, weights)))
    codes <- pmin(ranks, interaction_levels)[values]
  } else {
    known <- !is.na(values) & weights > 0
    codes <- bin_codes(
      values,
      if (any(known)) equal_weight_cuts(values[known], weights[known], interaction_bins)
    )
  }
  count <- max(codes, 0, na.rm = TRUE)
  list(
    codes = as.integer(replace(codes, is.na(codes), count + 1)),
    size = as.integer(count + anyNA(codes)),
    ordered = if (size > 0) 0 else count
  )
}

pair_tests <- function(table, working) {
  classes <- Map(interaction_classes, column_list(table), table$sizes, list(working$weights))
  coded <- list(
    values = lapply(classes, `[[`, "codes"),
    sizes = vapply(classes, `[[`, 0L, "size"),
    rows = table$rows
  )
  cross <- function(weights) .Call(C_cross, coded, NULL, weights, job())
  scores <- working$scores
  dispersion <- max(sum(scores^2) / sum(working$weights), 1e-300)
  weights <- cross(working$weights)
  totals <- cross(pmax(scores, 0)) - cross(pmax(-scores, 0))
  # A cell's own squares keep one large outcome from deciding, and the dispersion steadies them.
  variances <- (dispersion * weights + cross(scores^2)) / 2
  places <- split(seq_len(nrow(weights)), feature_columns(coded))
  pairs <- which(lower.tri(diag(length(places))), arr.ind = TRUE)
  found <- map_steps(row_blocks(nrow(pairs), 500), "Pairs", function(block) {
    vapply(block, FUN.VALUE = numeric(2), function(i) {
      a <- pairs[i, 2]
      b <- pairs[i, 1]
      cells <- lapply(list(totals, weights, variances), function(all) {
        all[places[[a]], places[[b]], drop = FALSE]
      })
      test_table(cells[[1]], cells[[2]], cells[[3]], c(classes[[a]]$ordered, classes[[b]]$ordered))
    })
  })
  found <- do.call(cbind, found)
  list(first = pairs[, 2], second = pairs[, 1], gain = dispersion * found[1, ], log_p = found[2, ])
}

# What a two-way table of scores holds beyond its margins: its chi-squared beyond chance, and the
# logarithm of its p-value.
test_table <- function(totals, weights, variances, ordered) {
  filled <- which(weights > 0)
  sides <- list(row(weights)[filled], col(weights)[filled])
  roots <- weights[filled] / sqrt(variances[filled])
  margins <- qr(
    cbind(
      diag(nrow(weights))[sides[[1]], , drop = FALSE],
      diag(ncol(weights))[sides[[2]], , drop = FALSE]
    ) *
      roots
  )
  freedom <- length(filled) - margins$rank
  if (freedom == 0) {
    return(c(0, 0))
  }
  left <- qr.resid(margins, totals[filled] / sqrt(variances[filled]))
  statistics <- sum(left^2)
  if (min(ordered) > 1 && freedom > 1) {
    centred <- Map(function(side, count) (side - (count + 1) / 2) * (side <= count), sides, ordered)
    trend <- qr.resid(margins, centred[[1]] * centred[[2]] * roots)
    statistics[2] <- sum(trend * left)^2 / max(sum(trend^2), 1e-12 * sum(roots^2))
    freedom[2] <- 1
  }
  log_p <- stats::pchisq(statistics, freedom, lower.tail = FALSE, log.p = TRUE)
  c(max(statistics - freedom, 0), min(min(log_p) + log(length(log_p)), 0))
}

# How many pairs stand out once their number is allowed for.
real_pairs <- function(x) {
  stats::p.adjust(x$p_value, "holm") <= 0.05
}

#' @export
report_of.occam_interactions <- function(x, brief) {
  pairs <- new_frame(
    first = short_names(x$first),
    second = short_names(x$second),
    gain = x$gain,
    p_value = format.pval(x$p_value, 2, 1e-4)
  )
  new_report(
    description = say(
      "{nrow(x)} pair{?s} of columns in {attr(x, 'occam')$rows} row{?s}. Allowing for their number,
       {sum(real_pairs(x))} stand{?s/} out at the 5% level."
    ),
    pairs = captioned(screen_table(pairs, brief, 12, "pair"), "What each interaction would gain")
  )
}

#' @export
plot.occam_interactions <- function(x, ...) {
  shown <- seq_len(min(nrow(x), 20))
  keys <- c("Stands out", "No evidence")
  groups <- 2 - real_pairs(x)[shown]
  figure <- new_figure(
    tidy(x),
    bar_marks(
      rev(shown),
      x$gain[shown],
      across = TRUE,
      color = c(ink$main, "grey70")[groups],
      key = factor(keys, keys)[groups]
    ),
    title = "Interactions that the model lacks",
    x = "Fall in deviance, beyond chance",
    y = named_axis(
      paste(shorten(x$first[shown], 16), "with", shorten(x$second[shown], 16)),
      rev(shown),
      width = 40
    ),
    note = part_note(length(shown), nrow(x), "pairs", "best")
  )
  show_figure(figure, ...)
}
