# A line through points, with the `chosen` one marked. `also` is a named x to ring.
draw_curve <- function(x, y, chosen, label, settings, ..., also = NULL) {
  force(settings)
  open_plot(
    settings,
    ...,
    xlim = range(x),
    ylim = range(0, y, finite = TRUE),
    x_axis = whole_ticks(x),
    title_line = 2.2
  )
  graphics::lines(x, y, type = "o", pch = 16, lwd = 1.5, col = ink$main)
  graphics::points(x[chosen], y[chosen], pch = 16, cex = 1.6, col = ink$accent)
  graphics::points(also, y[match(also, x)], cex = 2.4, col = ink$text)
  keys <- seq_len(1 + length(also))
  top_legend(
    paste0(c(label, names(also)), ": ", c(x[chosen], also)),
    col = c(ink$accent, ink$text)[keys],
    pch = c(16, 1)[keys],
    pt.cex = 1.4
  )
}
