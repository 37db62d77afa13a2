#' Decision boundaries
#'
#' `plot()` shades the plane of two numeric columns by the class predicted there, and
#' adds the training rows. Any other columns are held at their mean or most common
#' level. With one numeric column it draws the probabilities along it, and with none,
#' or a numeric outcome, the predictions against the truth.
#'
#' For LDA, `biplot()` draws the rows on the discriminants, with loadings per standard
#' deviation within classes, and [scree()] each discriminant's share of the separation.
#'
#' @param x A result of [fit_knn()], [fit_lda()] or [fit_qda()].
#' @param columns A character vector: one or two numeric columns. By default the two
#'   whose class means differ most.
#' @inheritParams plot.occam_pca
#' @return What was drawn, invisibly: for a boundary, a data frame of the grid and its
#'   `.class`.
#' @examples
#' plot(fit_qda(Species ~ Sepal.Length + Sepal.Width, iris))
#' plot(fit_knn(Species ~ ., iris), columns = c("Petal.Length", "Petal.Width"))
#' @export
plot.occam_knn <- function(x, columns = NULL, ...) {
  x <- plotted_fit(x)
  state <- state_of(x)
  title <- if (inherits(x, "occam_knn")) {
    say("{x$k} nearest neighbour{?s}")
  } else {
    toupper(sub("occam_", "", class(x)[1]))
  }
  inputs <- fill_gaps(state$design$inputs %||% state$data)
  # Rows from knn_add() are kept only as features.
  y <- state$y[seq_len(inputs$rows)]
  columns <- if (is.factor(state$y)) boundary_columns(inputs, y, columns)
  if (length(columns) == 0) {
    return(plot(score_predictions(state$y, predict(x), state$weights), ...))
  }
  settings <- plot_settings(...)
  values <- lapply(columns, function(j) as.double(table_column(inputs, j)))
  limits <- lapply(values, function(v) grDevices::extendrange(r = scatter_limits(v), f = 0.04))
  steps <- lapply(limits, function(r) seq(r[1], r[2], length.out = 160))
  if (any(vapply(steps, is.unsorted, TRUE, strictly = TRUE))) {
    stop_unplottable()
  }
  grid <- grid_frame(inputs, columns, expand.grid(steps))
  # A transformed column may have no value on part of the grid.
  prob <- suppressWarnings(predict(x, grid, "prob"))
  key <- shorten(levels(state$y))
  local_par(list(
    mar = c(5, 4, 2.5, 2.5 + lines_for(c(key, state$outcome))),
    xaxs = "i",
    yaxs = "i"
  ))
  labels <- column_label(inputs, columns)
  open_plot(
    settings,
    xlim = limits[[1]],
    ylim = if (length(columns) == 2) limits[[2]] else c(-0.02, 1.02),
    main = title,
    xlab = labels[1],
    ylab = c(labels, "Probability")[2],
    sub = if (length(inputs$sizes) > length(columns) && inputs$rows <= max_points) {
      "The other columns are held at typical values"
    }
  )
  colors <- group_colors(nlevels(state$y))[match(colnames(prob), levels(state$y))]
  grid$.class <- choose_class(prob)
  if (length(columns) == 2) {
    draw_regions(steps, grid$.class, colors, function() draw_rows(values[[1]], values[[2]], y))
  } else {
    graphics::matlines(steps[[1]], prob, col = colors, lty = 1, lwd = 2)
  }
  side_legend(
    utils::head(key, 16),
    utils::head(group_colors(length(key)), 16),
    shorten(state$outcome)
  )
  invisible(grid)
}

#' @rdname plot.occam_knn
#' @export
plot.occam_lda <- plot.occam_knn

#' @rdname plot.occam_knn
#' @export
plot.occam_qda <- plot.occam_knn

#' @rdname plot.occam_knn
#' @export
biplot.occam_lda <- function(x, choices = 1:2, arrows = 10, ...) {
  x <- plotted_fit(x)
  view <- component_view(x, choices, arrows, predict(x, type = "scores"))
  draw_colored(view, state_of(x)$y, "Discriminant scores", ...)
}

boundary_columns <- function(inputs, y, columns) {
  numeric <- which(inputs$kinds == "number")
  if (!is.null(columns)) {
    chosen <- match(columns, column_label(inputs))
    if (!length(chosen) %in% 1:2 || !all(chosen %in% numeric)) {
      stop_occam("{.arg columns} must name one or two of the fit's numeric columns.")
    }
    return(chosen)
  }
  if (length(numeric) == 0) {
    return(numeric)
  }
  table <- table_columns(inputs, numeric)
  separation <- abs(associations(table, as_table(y), NULL))
  separation[learn_encoder(table, NULL, "numbers")$ranges == 0] <- NA
  sort(utils::head(numeric[order(-separation, na.last = NA)], 2))
}

# The `points` of a grid in `columns`, with every other column at a typical value.
grid_frame <- function(inputs, columns, points) {
  frame <- table_frame(inputs)
  typical <- lapply(frame, function(values) {
    if (is.factor(values)) {
      factor(levels(values), levels(values))[which.max(tabulate(values))]
    } else {
      mean(values)
    }
  })
  grid <- frame_of(lapply(typical, rep, nrow(points)))
  grid[columns] <- points
  grid
}

draw_regions <- function(steps, classes, colors, draw_points) {
  cells <- matrix(as.integer(classes), length(steps[[1]]))
  fill <- tint(colors, 0.16)
  graphics::image(
    steps[[1]],
    steps[[2]],
    cells,
    breaks = 0:length(colors) + 0.5,
    col = fill,
    add = TRUE,
    # Far from zero, rounding makes the steps uneven.
    useRaster = max(abs(unlist(steps))) < 1e4 * min(vapply(steps, function(at) diff(range(at)), 0))
  )
  draw_points()
  for (class in unique(cells[!is.na(cells)])) {
    inside <- (cells == class) + 0
    if (min(inside, na.rm = TRUE) == 0) {
      graphics::contour(
        steps[[1]],
        steps[[2]],
        inside,
        levels = 0.5,
        drawlabels = FALSE,
        add = TRUE,
        col = ink$faint
      )
    }
  }
}
