new_cv <- function(candidates, results, known, gaps, forward) {
  part <- function(name) lapply(results, `[[`, name)
  name <- if (is.function(known$measure)) "measure" else known$measure
  scores <- do.call(rbind, part("scores"))
  mass <- unlist(part("mass"))
  # A mean of the folds' roots would sink towards the MAE as the folds get smaller.
  unit <- max(scores, .Machine$double.xmin)
  losses <- if (name == "rmse") (scores / unit)^2 else scores
  summary <- fold_summary(losses, mass)
  simple_first <- simplicity_order(candidates, rowMeans(do.call(cbind, part("sizes"))))
  paired <- paired_with_best(losses * if (name %in% c("auc", "gini")) -1 else 1, mass, simple_first)
  if (name == "rmse") {
    # The delta method.
    root <- sqrt(summary$mean)
    slope <- unit / (2 * replace(root, root == 0, 1))
    summary <- new_frame(mean = unit * root, se = slope * summary$se)
    paired$se <- slope * paired$se
  }
  rows <- seq_along(simple_first)
  result <- vctrs::vec_cbind(
    candidates$table,
    summary,
    best = rows == paired$best,
    simplest = rows == simple_first[which.max(paired$close[simple_first])],
    se_behind = paired$se
  )
  new_result_frame(
    result,
    "occam_cv",
    gaps = gaps,
    measure = name,
    folds = length(results),
    forward = forward,
    unseen = sum(unlist(part("unseen"))),
    smoothed = isTRUE(known$smoothed),
    settings = names(candidates$table)
  )
}

# The candidates, simplest first. `sizes` counts each recipe's terms.
simplicity_order <- function(candidates, sizes) {
  settings <- candidates$table[setdiff(names(candidates$table), c("formula", "model"))]
  complexity <- Map(settings, names(settings), f = function(values, name) {
    restrains <- name %in%
      candidates$simplifying ||
      sub(".*[.]", "", name) %in% c("shrinkage", "smoothing")
    if (is.numeric(values)) values * if (restrains) -1 else 1 else numeric(length(values))
  })
  do.call(order, unname(c(list(round(sizes)[candidates$recipe], candidates$model), complexity)))
}

measure_title <- function(measure) {
  titles <- c(
    error = "error rate",
    auc = "AUC",
    log_loss = "log loss",
    rmse = "RMSE",
    mse = "MSE",
    mae = "MAE",
    gini = "Gini",
    deviance = "deviance",
    measure = "measure"
  )
  titles[[measure]]
}

cv_rows <- function(x) {
  marks <- c("", "<- best", "<- simplest", "<- best, simplest")[1 + x$best + 2 * x$simplest]
  settings <- lapply(x[attr(x, "occam")$settings], function(values) {
    ifelse(is.na(values), "", shorten(values))
  })
  frame_of(c(
    settings,
    list(mean = format_numbers(x$mean, 5), se = x$se),
    if (nrow(x) > 1) list(" " = format(marks))
  ))
}

#' @export
report_of.occam_cv <- function(x, brief) {
  state <- attr(x, "occam")
  mean <- if (!state$measure %in% c("rmse", "mse")) "mean "
  candidates <- nearest_rows(
    cv_rows(x),
    brief,
    ifelse(x$simplest, -1, abs(x$mean - x$mean[x$best])),
    15
  )
  new_report(
    description = say(
      "The {mean}{measure_title(state$measure)} over {state$folds} fold{?s}, and its standard
       error.",
      if (isTRUE(state$forward)) "Each was predicted from earlier times alone.",
      if (nrow(x) > 1) {
        "The simplest is the least complex candidate whose difference from the best is within one
         standard error."
      },
      if (isTRUE(state$smoothed)) "Nearest neighbours have a smoothing of 1.",
      if (state$unseen) {
        "{state$unseen} row{?s} had a level unseen in training, scored as the most common."
      }
    ),
    candidates = captioned(
      candidates,
      say("Cross-validated {measure_title(state$measure)} of each candidate")
    )
  )
}

#' @export
glance.occam_cv <- function(x, ...) {
  check_dots(...)
  as_tidy(x[x$best, setdiff(names(x), c("best", "simplest", "se_behind"))])
}

#' @export
plot.occam_cv <- function(x, ...) {
  state <- attr(x, "occam")
  table <- x[state$settings]
  varies <- function(values) is.numeric(values) && !anyNA(values) && length(unique(values)) > 1
  along <- utils::head(names(Filter(varies, table)), 1)
  others <- candidate_names(table[setdiff(names(table), along)])
  measure <- say("{sentence_case(measure_title(state$measure))}, with one standard error")
  title <- say("Cross-validated {measure_title(state$measure)}")
  chosen <- function(across, up) {
    list(
      chosen_mark(across[x$best], up[x$best], "Best"),
      mark(
        "point",
        x = across[x$simplest],
        y = up[x$simplest],
        color = ink$text,
        size = 2.6,
        shape = 1,
        key = "Simplest that is as good"
      )
    )
  }
  if (length(along) == 0) {
    at <- rev(seq_len(nrow(x)))
    errors <- mark(
      "segment",
      x = x$mean - x$se,
      xend = x$mean + x$se,
      y = at,
      yend = at,
      size = 0.7
    )
    marks <- list(errors, mark("point", x = x$mean, y = at), chosen(x$mean, at))
    rows <- named_axis(others, at, width = 32, limits = c(0.5, nrow(x) + 0.5))
    return(show_figure(new_figure(tidy(x), marks, title = title, x = measure, y = rows), ...))
  }
  at <- table[[along]]
  series <- factor(others, unique(others))
  order <- order(at)
  colors <- group_colors(nlevels(series))[series]
  marks <- list(
    error_marks(at, x$mean, x$se, color = colors),
    joined_marks(
      x = at[order],
      y = x$mean[order],
      group = as.integer(series)[order],
      color = colors[order],
      key = if (nlevels(series) > 1) group_keys(series)[series][order]
    ),
    chosen(at, x$mean)
  )
  axis <- if (all(at == round(at))) whole_axis(along) else along
  show_figure(new_figure(tidy(x), marks, title = title, x = axis, y = measure), ...)
}

# "model, k = 5" for each row of some settings.
candidate_names <- function(table) {
  parts <- Map(table, names(table), f = function(values, name) {
    ifelse(
      is.na(values),
      NA_character_,
      if (name %in% c("formula", "model")) paste(values) else paste(name, "=", values)
    )
  })
  vapply(seq_len(nrow(table)), function(i) toString(stats::na.omit(vapply(parts, `[`, "", i))), "")
}
