describe_pam <- function(fit) {
  state <- state_of(fit)
  rows <- state$unkept$rows %||% length(fit$clustering)
  c(
    describe_pairwise(
      paste("k-medoids with", count_of(length(fit$id.med), "cluster")),
      state,
      rows
    ),
    if (!is.null(state$sampled)) {
      paste0(
        "The medoids were searched on samples of ",
        format_count(state$sampled),
        " rows, and every row was assigned."
      )
    },
    paste0(
      "The mean distance to a medoid is ",
      format_numbers(fit$objective[["swap"]]),
      if (!is.null(fit$silinfo)) {
        paste(", and the mean silhouette", format_width(fit$silinfo$avg.width))
      },
      if (!is.null(state$sampled) && rows > silhouette_sample) " in a sample",
      "."
    )
  )
}

medoid_rows <- function(fit, ...) {
  state <- state_of(fit)
  mass <- if (isTRUE(state$unkept$weighted)) {
    state$unkept$mass
  } else if (!is.null(state$weights)) {
    cluster_sums(fit$clustering, length(fit$id.med), state$weights)
  }
  clusters <- sized_rows(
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
print.occam_pam <- function(x, ...) {
  screen <- screen_table(medoid_rows(x), 12, "cluster")
  print_report(x, describe_pam(x), screen$table, screen$note)
}

#' @export
summary.occam_pam <- function(object, ...) {
  check_dots(...)
  info <- object$clusinfo
  new_report(
    description = describe_pam(object),
    medoids = medoid_rows(object),
    clusters = new_frame(
      cluster = seq_len(nrow(info)),
      mean_distance = info[, "av_diss"],
      max_distance = info[, "max_diss"],
      diameter = info[, "diameter"],
      separation = info[, "separation"],
      silhouette = object$silinfo$clus.avg.widths
    )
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
  as_tidy(c(own, matrix_columns(x$medoids, names_beside(names, own))))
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
