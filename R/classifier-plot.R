#' Decision boundaries
#'
#' `plot()` shades the plane of two numeric columns by the class predicted there, and
#' adds the training rows. Any other columns are held at their mean or most common
#' level. With one numeric column it draws the probabilities along it, and with none,
#' or a numeric outcome, the predictions against the truth. Where one class is the likeliest almost
#' everywhere, as it is when claims are rare, the shades show the probability of the rarest instead.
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

  values <- lapply(columns, function(j) as.double(table_column(inputs, j)))
  limits <- lapply(values, function(v) grDevices::extendrange(r = scatter_limits(v), f = 0.04))
  steps <- lapply(limits, function(r) seq(r[1], r[2], length.out = 160))
  if (any(vapply(steps, is.unsorted, TRUE, strictly = TRUE))) {
    stop_unplottable()
  }
  grid <- grid_frame(inputs, columns, expand.grid(steps))
  # A transformed column may have no value on part of the grid.
  prob <- suppressWarnings(predict(x, grid, "prob"))
  grid$.class <- choose_class(prob)
  labels <- column_label(inputs, columns)
  held <- if (length(inputs$sizes) > length(columns)) {
    "The other columns are held at typical values."
  }
  figure <- function(..., y, note = NULL) {
    across <- new_axis(labels[1], limits = limits[[1]], tight = TRUE)
    new_figure(
      grid,
      ...,
      title = title,
      x = across,
      y = y,
      note = c(note, held),
      key_title = shorten(state$outcome),
      legend = nlevels(state$y) <= 20
    )
  }
  class <- match(colnames(prob), levels(state$y))
  colors <- group_colors(nlevels(state$y))[class]
  if (length(columns) == 1) {
    curves <- mark(
      "line",
      x = steps[[1]],
      y = c(prob),
      group = c(col(prob)),
      color = colors[col(prob)],
      key = group_keys(state$y)[class][col(prob)],
      size = 1.3
    )
    return(show_figure(
      figure(mark("blank", x = steps[[1]][1], y = 0), curves, y = percent_axis("Probability")),
      ...
    ))
  }
  # Each class gets a like number of points, so that a rare one shows.
  each <- if (length(y) > max_points) max_points %/% 2 %/% nlevels(y) else Inf
  rows <- unlist(
    lapply(split(seq_along(y), y), function(rows) rows[spread_rows(length(rows), each)]),
    use.names = FALSE
  )
  regions <- region_marks(steps, prob, colors)
  note <- say(if (each < Inf) "Up to {each} rows of each class are shown.")
  up <- new_axis(labels[2], limits = limits[[2]], tight = TRUE)
  show_figure(
    figure(regions, row_marks(values[[1]][rows], values[[2]][rows], y[rows]), y = up, note = note),
    ...
  )
}

#' @rdname plot.occam_knn
#' @export
plot.occam_lda <- plot.occam_knn

#' @rdname plot.occam_knn
#' @export
plot.occam_qda <- plot.occam_knn

#' @rdname plot.occam_knn
#' @export
biplot.occam_lda <- function(x, choices = 1:2, arrows = 10, color = NULL, ...) {
  view <- component_view(x, choices, arrows, function(fit) predict(fit, type = "scores"))
  view$key_title <- if (is.null(color)) shorten(state_of(x)$outcome)
  show_view(view, "Discriminant scores", ..., color = color %||% state_of(plotted_fit(x))$y)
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

# Each class's region and their borders. Where one class wins nearly everywhere, that would show
# nothing, so the shades are then bands of the probability of the least likely class.
region_marks <- function(steps, prob, colors) {
  cells <- max.col(prob, "first")
  fills <- tint(colors, 0.18)
  keys <- NULL
  rare <- which.min(colMeans(prob, na.rm = TRUE))
  if (
    max(tabulate(cells)) > 0.98 * sum(!is.na(cells)) &&
      isTRUE(diff(range(prob[, rare], finite = TRUE)) > 1e-6)
  ) {
    breaks <- pretty(stats::quantile(prob[, rare], c(0.02, 0.9), na.rm = TRUE), 4)
    breaks <- if (length(breaks) > 2) {
      breaks[-c(1, length(breaks))]
    } else {
      mean(range(prob[, rare], finite = TRUE))
    }
    cells <- findInterval(prob[, rare], breaks) + 1L
    fills <- tint(ink$faint, seq(0.04, 0.6, length.out = length(breaks) + 1))
    ends <- percent_ticks(signif(breaks, 3))
    keys <- key_mark(
      sprintf(
        "P(%s) %s",
        shorten(colnames(prob)[rare], 12),
        c(paste("<", ends[1]), paste(">", ends))
      ),
      fills
    )
  }
  cells <- matrix(cells, length(steps[[1]]))
  half <- vapply(steps, function(at) (at[2] - at[1]) / 2, 0)
  # A run of like cells in a row is one rectangle.
  runs <- rle(c(replace(cells, is.na(cells), 0L) + (length(fills) + 1L) * col(cells)))
  last <- cumsum(runs$lengths)
  last <- last[!is.na(cells[last])]
  first <- last - runs$lengths[match(last, cumsum(runs$lengths))] + 1
  up <- steps[[2]][col(cells)[last]]
  borders <- unlist(
    lapply(if (is.null(keys)) unique(cells[last]), function(class) {
      inside <- (cells == class) + 0
      if (min(inside, na.rm = TRUE) == 0) {
        grDevices::contourLines(steps[[1]], steps[[2]], inside, levels = 0.5)
      }
    }),
    FALSE
  )
  along <- function(side) lapply(borders, `[[`, side)
  list(
    mark(
      "rect",
      x = steps[[1]][row(cells)[first]] - half[1],
      xend = steps[[1]][row(cells)[last]] + half[1],
      y = up - half[2],
      yend = up + half[2],
      color = fills[cells[last]]
    ),
    mark(
      "line",
      x = as.double(unlist(along("x"))),
      y = as.double(unlist(along("y"))),
      group = rep(seq_along(borders), lengths(along("x"))),
      color = ink$faint,
      size = 0.6
    ),
    keys
  )
}
