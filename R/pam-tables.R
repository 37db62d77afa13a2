describe_pam <- function(fit) {
  state <- state_of(fit)
  rows <- state$unkept$rows %||% sum(!is.na(fit$clustering))
  width <- say(
    if (is.null(fit$silinfo)) {
      ""
    } else {
      ", and the mean silhouette {format_width(fit$silinfo$avg.width)}"
    }
  )
  where <- if (!is.null(state$sampled) && rows > silhouette_sample) " in a sample"
  c(
    describe_pairwise(say("k-medoids with {length(fit$id.med)} cluster{?s}"), state, rows),
    say(
      if (!is.null(state$sampled)) {
        "The medoids were searched on samples of {state$sampled} rows, and every row was assigned."
      },
      "The mean distance to a medoid is {format_numbers(fit$objective[['swap']])}{width}{where}."
    )
  )
}

medoid_rows <- function(fit, ...) {
  state <- state_of(fit)
  mass <- cluster_mass(fit, fit$clustering, length(fit$id.med))
  clusters <- cluster_rows(
    as.integer(fit$clusinfo[, "size"]),
    mass,
    NULL,
    NULL,
    medoid = shorten(names(fit$clustering)[fit$id.med] %||% fit$id.med),
    ...
  )
  if (is.null(state$data)) {
    return(clusters)
  }
  medoids <- table_frame(medoid_table(fit))
  medoids <- lapply(medoids, function(values) {
    if (is.numeric(values)) values else shorten(values, 16)
  })
  frame_of(c(clusters, medoids))
}

#' @export
report_of.occam_pam <- function(x, brief) {
  info <- x$clusinfo
  clusters <- new_frame(
    cluster = seq_len(nrow(info)),
    mean_distance = info[, "av_diss"],
    max_distance = info[, "max_diss"],
    diameter = info[, "diameter"],
    separation = info[, "separation"],
    silhouette = x$silinfo$clus.avg.widths
  )
  medoids <- captioned(
    screen_table(medoid_rows(x), brief, 12, "cluster"),
    "Each cluster's size and medoid",
    4
  )
  new_report(
    description = describe_pam(x),
    medoids = medoids,
    clusters = if (!brief) captioned(clusters, "Distances within and between the clusters")
  )
}

#' A k-medoids clustering as tidy tables
#'
#' These give what broom gives for a `pam` object.
#'
#' @param x A result of [fit_pam()].
#' @inheritParams tidy.occam_kmeans
#' @return A tibble. `tidy()` has a row for each cluster, with its medoid in scaled
#'   units. `glance()` has one row, and `augment()` adds `.cluster` to the data.
#' @examples
#' fit <- fit_pam(USArrests, k = 3)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit))
#' @export
tidy.occam_pam <- function(x, ...) {
  check_dots(...)
  k <- length(x$id.med)
  own <- c(
    matrix_columns(x$clusinfo, c("size", "max.diss", "avg.diss", "diameter", "separation")),
    list(avg.width = x$silinfo$clus.avg.widths %||% 0, cluster = as_cluster_factor(seq_len(k), k))
  )
  if (!is.matrix(x$medoids)) {
    return(as_tidy(c(own, list(medoid = x$medoids))))
  }
  names <- colnames(x$medoids) %||% paste0("x", seq_len(ncol(x$medoids)))
  as_tidy(c(own, matrix_columns(x$medoids, unique_names(names, own))))
}

#' @rdname tidy.occam_pam
#' @export
glance.occam_pam <- function(x, ...) {
  check_dots(...)
  as_tidy(list(avg.silhouette.width = x$silinfo$avg.width %||% 0))
}

#' @rdname tidy.occam_pam
#' @export
augment.occam_pam <- function(x, data = NULL, newdata = NULL, ...) {
  check_dots(...)
  augment_clusters(x, data, newdata)
}
