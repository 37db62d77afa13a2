#' Plots of a PCA
#'
#' `biplot()` draws the rows' scores, on the bottom and left axes, and the
#' loadings as arrows, on the top and right axes in their true units. `plot()`
#' draws the [scree()], the scores alone, or the largest loadings as bars. With `type = "curves"` it
#' draws each component's loadings in the order of the columns, which suits ages or the terms of a
#' yield curve.
#'
#' Up to 60 rows are named, and their names move aside to be read. Past 5,000 rows, shading shows
#' their density. [`autoplot()`][occam_autoplot] gives any of these as a ggplot.
#'
#' @param x A result of [fit_pca()].
#' @param choices Whole numbers: the components to draw. Scores take two, and curves the first three
#'   by default.
#' @param color `NULL`, or a vector with a group for each row. Numbers with more
#'   than 12 values are cut into fifths.
#' @param arrows A whole number: the most arrows to draw, longest first.
#' @param type A string: `"scree"`, `"scores"`, `"loadings"` or `"curves"`.
#' @param ... `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim`, and parameters of
#'   [par()]. A plot of rows also takes `color`; `label = TRUE` or `FALSE`, to name the rows or not;
#'   and `frame = "convex"` or `"norm"`, to outline each group with its hull or an ellipse.
#' @return What was drawn, invisibly: a data frame, or for scores a list of the
#'   data frames `scores` and `loadings`.
#' @concept biplot
#' @concept yield and mortality curves
#' @examples
#' pca <- fit_pca(USArrests)
#' biplot(pca, color = state.region)
#' plot(pca)
#' plot(pca, type = "loadings")
#'
#' # A curve of deaths over the months, for each year.
#' deaths <- matrix(ldeaths, ncol = 12, byrow = TRUE, dimnames = list(1974:1979, month.abb))
#' plot(fit_pca(log(deaths), scale = FALSE), type = "curves")
#' @export
plot.occam_pca <- function(
  x,
  type = c("scree", "scores", "loadings", "curves"),
  choices = 1:2,
  color = NULL,
  ...
) {
  type <- check_choice(type, c("scree", "scores", "loadings", "curves"), "type")
  # Level, slope and bend.
  if (type == "curves" && missing(choices)) {
    choices <- as.double(seq_len(min(3, ncol(x$rotation))))
  }
  switch(
    type,
    scree = scree(x, ...),
    scores = biplot(x, choices, color, arrows = 0, ...),
    loadings = show_figure(loading_bars(x$rotation, choices, component_axes(x)), ...),
    curves = show_figure(loading_curves(x$rotation, choices, component_axes(x)), ...)
  )
}

#' @rdname plot.occam_pca
#' @export
biplot.occam_pca <- function(x, choices = 1:2, color = NULL, arrows = 10, ...) {
  view <- component_view(x, choices, arrows)
  show_view(view, if (arrows > 0) "Scores and loadings" else "Scores", ..., color = color)
}

component_axes <- function(fit) {
  shares <- format_share(component_variance(fit)$share)
  sprintf(
    "%s (%s%s)",
    colnames(components_of(fit)$loadings),
    shares,
    if (inherits(fit, "prcomp")) " of variance" else ""
  )
}

# `scores` is a function of the fit that has the rows.
component_view <- function(fit, choices, arrows, scores = function(fit) .subset2(fit, "x")) {
  shown <- plotted_fit(fit)
  view <- new_view(
    scores(shown),
    components_of(shown)$loadings,
    component_axes(shown),
    choices,
    arrows
  )
  c(view, list(empty = empty_rows_of(fit)))
}
