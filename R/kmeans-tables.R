describe_kmeans <- function(fit) {
  state <- state_of(fit)
  table <- describe_rows(state)
  c(
    paste0("k-means with ", count_of(length(fit$size), "cluster"), " of ", table, "."),
    describe_scaling(state$encoder),
    paste("The clusters explain", format_share(explained_share(fit)), "of the sum of squares."),
    if (fit$ifault != 0) "It did NOT converge: raise max_iter.",
    "Centres are in original units."
  )
}

explained_share <- function(fit) {
  if (fit$totss > 0) fit$betweenss / fit$totss else 0
}

kmeans_rows <- function(fit, ...) {
  state <- state_of(fit)
  if (!is.null(state$unkept)) {
    mass <- if (state$unkept$weighted) state$unkept$mass
    return(sized_rows(fit$size, mass, original_centers(fit), state$encoder, ...))
  }
  cluster_rows(
    fit$cluster,
    length(fit$size),
    state$weights,
    original_centers(fit),
    state$encoder,
    ...
  )
}

#' @export
print.occam_kmeans <- function(x, ...) {
  screen <- screen_table(kmeans_rows(x), 12, "cluster")
  print_report(x, describe_kmeans(x), screen$table, screen$note)
}

#' @export
summary.occam_kmeans <- function(object, ...) {
  check_dots(...)
  new_report(
    description = describe_kmeans(object),
    clusters = kmeans_rows(object, withinss = object$withinss),
    squares = new_frame(
      total = object$totss,
      within = object$tot.withinss,
      between = object$betweenss,
      iterations = object$iter
    )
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
