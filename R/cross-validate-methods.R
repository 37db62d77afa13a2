new_cv <- function(candidates, results, known) {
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
    measure = name,
    folds = length(results),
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
  mean <- if (state$measure != "rmse") "mean "
  new_report(
    description = say(
      "The {mean}{measure_title(state$measure)} over {state$folds} fold{?s}, and its standard
       error.",
      if (nrow(x) > 1) {
        "The simplest candidate is within one standard error of the best, fold by fold."
      },
      if (isTRUE(state$smoothed)) "Nearest neighbours have a smoothing of 1.",
      if (state$unseen) {
        "{state$unseen} row{?s} had a level unseen in training, scored as the most common."
      }
    ),
    candidates = nearest_rows(
      cv_rows(x),
      brief,
      ifelse(x$simplest, -1, abs(x$mean - x$mean[x$best])),
      15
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
  settings <- plot_settings(...)
  state <- attr(x, "occam")
  table <- x[state$settings]
  along <- Find(
    function(name) {
      is.numeric(table[[name]]) && !anyNA(table[[name]]) && length(unique(table[[name]])) > 1
    },
    names(table)
  )
  words <- function(columns) {
    parts <- Map(
      function(values, name) {
        ifelse(
          is.na(values),
          "",
          paste0(if (!name %in% c("formula", "model")) paste(name, "= "), values, ", ")
        )
      },
      columns,
      names(columns)
    )
    sub(", $", "", do.call(paste0, c(list(character(nrow(x))), unname(parts))))
  }
  title <- paste("Cross-validated", measure_title(state$measure))
  label <- paste("Mean, with one standard error")
  reach <- range(x$mean, x$mean - x$se, x$mean + x$se, finite = TRUE)
  if (is.null(along)) {
    at <- stats::setNames(rev(seq_len(nrow(x))), shorten(words(table), 32))
    open_rows(settings, at, xlim = reach, main = title, xlab = label)
    graphics::segments(x$mean - x$se, at, x$mean + x$se, at, col = ink$main)
    graphics::points(x$mean, at, pch = 16, col = ink$main)
    mark_candidates(x$mean, at, x)
    return(invisible(tidy(x)))
  }
  at <- table[[along]]
  series <- factor(words(table[names(table) != along]))
  key <- if (nlevels(series) > 1) shorten(levels(series), 32)
  local_par(list(mar = c(5, 4, 4, 1 + if (length(key)) 2 + lines_for(key) else 0)))
  open_plot(
    settings,
    xlim = range(at),
    ylim = reach,
    main = title,
    xlab = along,
    ylab = label,
    title_line = 2.2
  )
  colors <- group_colors(nlevels(series))
  graphics::segments(at, x$mean - x$se, at, x$mean + x$se, col = colors[series])
  for (rows in split(order(at), series[order(at)])) {
    graphics::lines(at[rows], x$mean[rows], type = "o", pch = 16, col = colors[series[rows[1]]])
  }
  mark_candidates(at, x$mean, x)
  if (length(key)) {
    side_legend(key, colors)
  }
  invisible(tidy(x))
}

mark_candidates <- function(x, y, result) {
  graphics::points(x[result$best], y[result$best], pch = 16, cex = 1.6, col = ink$accent)
  graphics::points(x[result$simplest], y[result$simplest], cex = 2.4, col = ink$text)
  top_legend(
    c("Best", "Simplest that is as good"),
    col = c(ink$accent, ink$text),
    pch = c(16, 1),
    pt.cex = 1.4
  )
}
