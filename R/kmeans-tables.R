kmeans_rows <- function(fit, ...) {
  mass <- cluster_mass(fit, fit$cluster, length(fit$size))
  cluster_rows(fit$size, mass, original_centers(fit), state_of(fit)$encoder, ...)
}

#' @export
report_of.occam_kmeans <- function(x, brief) {
  state <- state_of(x)
  clusters <- if (brief) kmeans_rows(x) else kmeans_rows(x, withinss = x$withinss)
  squares <- new_frame(
    total = x$totss,
    within = x$tot.withinss,
    between = x$betweenss,
    iterations = x$iter
  )
  new_report(
    description = c(
      say(
        "k-means with {length(x$size)} cluster{?s} of {describe_rows(state)}.",
        "{describe_scaling(state$encoder)}",
        "The clusters explain {format_share(if (x$totss > 0) x$betweenss / x$totss else 0)} of the
         sum of squares.",
        if (x$ifault != 0) "It did NOT converge: raise max_iter.",
        "Centres are in original units."
      ),
      describe_starts(state$optima)
    ),
    clusters = captioned(
      screen_table(clusters, brief, 12, "cluster"),
      "Each cluster's size and centre",
      4 - brief
    ),
    squares = if (!brief) captioned(squares, "Sums of squares"),
    starts = if (!brief) start_rows(state$optima)
  )
}

#' A k-means clustering as tidy tables
#'
#' These give what broom gives for a `kmeans` object.
#'
#' @param x A result of [fit_kmeans()].
#' @param data The training data frame, or `NULL` for the columns of the fit.
#' @param newdata A data frame of other rows to assign, or `NULL`.
#' @param ... Must be empty.
#' @return A tibble. `tidy()` has a row for each cluster, with its centre in
#'   scaled units. `glance()` has one row, and `augment()` adds `.cluster` to
#'   the data.
#' @examples
#' fit <- fit_kmeans(USArrests, k = 3)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.occam_kmeans <- function(x, ...) {
  check_dots(...)
  names <- colnames(x$centers) %||% paste0("x", seq_len(ncol(x$centers)))
  tidy_clusters(x$centers, names, size = x$size, withinss = x$withinss)
}

#' @rdname tidy.occam_kmeans
#' @export
glance.occam_kmeans <- function(x, ...) {
  check_dots(...)
  as_tidy(unclass(x)[c("totss", "tot.withinss", "betweenss", "iter")])
}

#' @rdname tidy.occam_kmeans
#' @export
augment.occam_kmeans <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_clusters(x, data, newdata)
}

#' @export
fitted.occam_kmeans <- function(object, method = c("centers", "classes"), ...) {
  check_dots(...)
  check_has_rows(object)
  NextMethod()
}
