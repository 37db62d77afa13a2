#' A result's plot, as a ggplot
#'
#' `ggplot2::autoplot()` takes any result that has a `plot()` method, and draws the same figure, to
#' which you can add layers, scales and themes. Groups are mapped to `colour`, and the bars of a
#' legend's entries to `fill`.
#'
#' occam's fits are also `prcomp`, `kmeans` and `pam` objects, and this method hides those of
#' ggfortify. So it takes ggfortify's usual arguments, and with any of them draws the rows.
#'
#' @param object A result of occam.
#' @param type A string: `"scree"` for its [scree()], `"biplot"` for its `biplot()`, or any `type`
#'   of its `plot()` method.
#' @param ... Other arguments of that method, such as `k`, `step`, `frame` or `label`, and `main`,
#'   `sub`, `xlab`, `ylab`, `xlim` and `ylim`.
#' @param data A data frame with a row for each training row, in which to find `colour`.
#' @param colour,color The name of a column of `data`, or a vector with a group for each row.
#' @param loadings,loadings.label `TRUE` draws the loadings as arrows, with their names.
#' @param frame.type A string: `"convex"` outlines each group with its hull, and `"norm"` with an
#'   ellipse.
#' @return A ggplot. Its `data` is the data frame that `plot()` returns, or that result's `scores`.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' pca <- fit_pca(iris[1:4])
#' ggplot2::autoplot(pca, type = "biplot")
#' ggplot2::autoplot(pca, data = iris, colour = "Species", frame = TRUE)
#' ggplot2::autoplot(fit_hclust(USArrests), k = 4) + ggplot2::ggtitle("Four kinds of state")
#' @name occam_autoplot
#' @concept ggplot2
#' @usage NULL
#' @evalNamespace shared_methods("ggplot2::autoplot", "autoplot_result", "plot")
# nolint start: object_name_linter.
autoplot_result <- function(
  object,
  type = NULL,
  ...,
  data = NULL,
  colour = NULL,
  color = colour,
  loadings = NULL,
  loadings.label = NULL,
  frame.type = NULL
) {
  # nolint end
  given <- list(...)
  given$frame <- frame.type %||% given[["frame"]]
  given$color <- if (is_column_name(color)) named_column(data, color, "colour") else color
  # A fit to distances needs `data` itself, to draw its rows on.
  if (inherits(object, c("occam_pam", "occam_hclust")) && is.null(state_of(object)$data)) {
    given$data <- if (is_column_name(color)) without_columns(data, color) else data
  }
  shows_rows <- length(c(
    data,
    loadings,
    loadings.label,
    given[names(given) %in% c("color", "frame", "label")]
  )) >
    0
  if (shows_rows && is.null(type)) {
    type <- "biplot"
    given$arrows <- given[["arrows"]] %||% if (isTRUE(loadings) || isTRUE(loadings.label)) 10 else 0
  }
  generic <- if (isTRUE(type %in% c("biplot", "scree"))) type else "plot"
  if (
    !any(vapply(
      class(object),
      function(class) !is.null(utils::getS3method(generic, class, TRUE)),
      TRUE
    ))
  ) {
    stop_occam(
      "This result has no {generic}.",
      i = "Leave out {.arg type}, and any argument about its rows."
    )
  }
  given$type <- if (generic == "plot") type
  eval(as.call(c(as.name(generic), quote(object), given, .render = as_ggplot)))
}
