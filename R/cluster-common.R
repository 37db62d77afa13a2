# What the clusterings share. `labels` are integers from 1 to k.
cluster_types <- c("cluster", "center", "distance")

as_cluster_factor <- function(labels, k, names = NULL) {
  coded_factor(labels, as.character(seq_len(k)), names)
}

# `centers` is evaluated only when it is asked for.
cluster_answer <- function(labels, k, row_names, type, centers) {
  if (type == "cluster") {
    return(as_cluster_factor(labels, k, row_names))
  }
  rows <- centers[labels, , drop = FALSE]
  dimnames(rows) <- list(row_names, colnames(centers))
  rows
}

# Weighted means in original units, with a factor as its levels' shares. NA is
# left out.
cluster_means <- function(data, labels, k, weights = NULL) {
  means <- column_list(data)
  numbers <- which(data$sizes == 0)
  if (length(numbers)) {
    stats <- rep("mean", length(numbers))
    means[numbers] <- summarize_numbers(
      means[numbers],
      labels,
      k,
      stats,
      weights,
      seq_along(numbers)
    )
  }
  for (j in which(data$sizes > 0)) {
    known <- !is.na(means[[j]])
    cells <- (labels + k * (unclass(means[[j]]) - 1L))[known]
    mass <- matrix(group_sums(cells, k * data$sizes[j], weights[known]), k)
    means[[j]] <- ratio_or_na(mass, rowSums(mass))
  }
  matrix(unlist(means), k, dimnames = list(seq_len(k), feature_names(data)))
}

# Centres for reading: dates as dates, and a factor as its most common level.
center_columns <- function(centers, encoder) {
  features <- split(seq_len(ncol(centers)), feature_columns(encoder))
  columns <- Map(
    function(j, kind, levels) {
      values <- centers[, j]
      if (kind == "date") {
        return(format(.Date(round(values))))
      }
      if (kind == "date-time") {
        return(format(.POSIXct(round(values), "UTC")))
      }
      if (length(levels) == 0) {
        return(unname(values))
      }
      shares <- centers[, j, drop = FALSE]
      top <- max.col(shares, "first")
      share <- shares[cbind(seq_along(top), top)]
      paste(shorten(levels[top], 12), format(format_share(share, 0), justify = "right"))
    },
    features,
    encoder$kinds,
    encoder$levels
  )
  stats::setNames(columns, column_label(encoder))
}

# Each cluster's weight, or NULL without weights.
cluster_mass <- function(fit, labels, k) {
  state <- state_of(fit)
  if (isTRUE(state$unkept$weighted)) {
    state$unkept$mass
  } else if (!is.null(state$weights)) {
    group_sums(labels[!is.na(labels)], k, state$weights)
  }
}

# A row for each cluster: its size, then `...`, then its centre. `mass` is NULL without weights.
cluster_rows <- function(sizes, mass, centers, encoder, ...) {
  share <- share_column(mass %||% sizes, !is.null(mass))
  frame_of(c(
    list(cluster = seq_along(sizes), rows = sizes),
    share,
    list(...),
    if (!is.null(centers)) center_columns(centers, encoder)
  ))
}

share_column <- function(mass, weighted) {
  stats::setNames(list(format_share(prop.table(mass))), if (weighted) "weight" else "share")
}

augment_clusters <- function(fit, data, newdata, ...) {
  clusters <- predict(fit, newdata, ...)
  training <- state_of(fit)$data
  data <- newdata %||%
    data %||%
    if (!is.null(training)) with_empty(table_frame(training), empty_rows_of(fit))
  augmented(data, list(.cluster = clusters), names(clusters))
}

# The result of tidy(): the centres' columns, then `...`, then the cluster.
tidy_clusters <- function(centers, names, ...) {
  own <- list(...)
  own$cluster <- as_cluster_factor(seq_along(own[[1]]), length(own[[1]]))
  if (is.null(centers)) {
    return(as_tidy(own))
  }
  as_tidy(c(matrix_columns(centers, unique_names(names, own)), own))
}

stop_no_centers <- function(type) {
  stop_occam(
    "This fit was made from distances, so its clusters have no centres.",
    i = "Fit it to the data for {.code type = \"{type}\"}."
  )
}
