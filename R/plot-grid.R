# A shaded table. `shade` runs from -1, blue, to 1, orange, and has the row and
# column labels. `text` is left out of cells too small for it.
draw_grid <- function(shade, text, settings, ..., ylab = NULL, key = NULL) {
  force(settings)
  rows <- stats::setNames(rev(seq_len(nrow(shade))), shorten(rownames(shade)))
  columns <- stats::setNames(seq_len(ncol(shade)), colnames(shade))
  local_par(list(
    mar = c(5, 1.5 + 1.2 * length(ylab) + lines_for(names(rows)), 4, 1),
    xaxs = "i",
    yaxs = "i"
  ))
  open_plot(
    settings,
    ...,
    xlim = range(columns) + c(-0.5, 0.5),
    ylim = range(rows) + c(-0.5, 0.5),
    x_axis = FALSE,
    y_axis = rows,
    title_line = if (is.null(key)) 1 else 2.2
  )
  style_axis(1, columns, names(columns), 0, 0, padj = 1, line = -0.6)
  graphics::title(ylab = ylab, line = graphics::par("mar")[2] - 1.2, col.lab = ink$text)
  x <- col(shade)
  y <- rows[row(shade)]
  strength <- pmin(abs(as.vector(shade)), 1)
  fill <- tint(ifelse(as.vector(shade) < 0, ink$main, ink$accent), 0.85 * strength)
  graphics::rect(x - 0.5, y - 0.5, x + 0.5, y + 0.5, col = fill, border = ink$grid)
  cex <- min(0.85, 0.85 / max(graphics::strwidth(text)), 0.6 / graphics::strheight("M"))
  if (cex >= 0.4) {
    graphics::text(x, y, text, cex = cex, col = ifelse(strength > 0.75, "white", ink$text))
  }
  if (!is.null(key)) top_legend(key, pch = 15, col = tint(c(ink$main, ink$accent), 0.7))
}

# Each chosen component's largest loadings, grouped by the component they mark most.
draw_components <- function(loadings, choices, title, ...) {
  choices <- check_components(
    choices %||% as.double(seq_len(min(ncol(loadings), 12))),
    ncol(loadings)
  )
  rownames(loadings) <- row_labels(loadings)
  loadings <- loadings[, choices, drop = FALSE]
  relative <- t(t(loadings) / pmax(apply(abs(loadings), 2, max), 1e-300))
  each <- if (nrow(loadings) <= 24) nrow(loadings) else max(2, 24 %/% length(choices))
  top <- unique(as.vector(apply(-abs(relative), 2, function(v) order(v)[seq_len(each)])))
  strength <- abs(relative[top, , drop = FALSE])
  top <- top[order(max.col(strength, "first"), -apply(strength, 1, max))]
  shown <- loadings[top, , drop = FALSE]
  draw_grid(
    relative[top, , drop = FALSE],
    sprintf("%.2f", round(shown, 2) + 0),
    plot_settings(...),
    main = title,
    xlab = "Component",
    key = if (min(shown) < 0) c("Negative", "Positive")
  )
  invisible(new_frame(
    component = choices[col(shown)],
    variable = rownames(shown)[row(shown)],
    loading = as.vector(shown)
  ))
}
