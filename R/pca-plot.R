#' Plots of a PCA
#'
#' `biplot()` draws the rows' scores, on the bottom and left axes, and the
#' loadings as arrows, on the top and right axes in their true units. `plot()`
#' draws the [scree()], the scores alone, or the largest loadings as bars.
#'
#' Past 5,000 rows, shading shows their density. Labels never overlap: one that
#' finds no room is left out.
#'
#' @param x A result of [fit_pca()].
#' @param choices Two whole numbers: the components to draw.
#' @param color `NULL`, or a vector with a group for each row. Numbers with more
#'   than 12 values are cut into fifths.
#' @param arrows A whole number: the most arrows to draw, longest first.
#' @param type A string: `"scree"`, `"scores"` or `"loadings"`.
#' @param ... `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim`, and parameters of
#'   [par()].
#' @return What was drawn, invisibly: a data frame, or for scores a list of the
#'   data frames `scores` and `loadings`.
#' @examples
#' pca <- fit_pca(USArrests)
#' biplot(pca, color = state.region)
#' plot(pca)
#' plot(pca, type = "loadings")
#' @export
plot.occam_pca <- function(
  x,
  type = c("scree", "scores", "loadings"),
  choices = 1:2,
  color = NULL,
  ...
) {
  switch(
    check_choice(type, c("scree", "scores", "loadings"), "type"),
    scree = scree(x, ...),
    scores = biplot(x, choices, color, arrows = 0, ...),
    loadings = draw_loadings(x$rotation, choices, component_axes(x), ...)
  )
}

#' @rdname plot.occam_pca
#' @export
biplot.occam_pca <- function(x, choices = 1:2, color = NULL, arrows = 10, ...) {
  draw_colored(
    component_view(plotted_fit(x), choices, arrows),
    color,
    if (arrows > 0) "Scores and loadings" else "Scores",
    ...
  )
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

component_view <- function(fit, choices, arrows, scores = .subset2(fit, "x")) {
  new_view(scores, components_of(fit)$loadings, component_axes(fit), choices, arrows)
}
