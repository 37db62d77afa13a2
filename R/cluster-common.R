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

check_distances_fit <- function(rows, k) {
  check_memory(
    as.double(rows) * k,
    "This matrix of distances",
    "Predict a part of the rows at a time."
  )
}

# The sum of `values` in each cluster, or without them its count of rows. NA is in none.
cluster_sums <- function(labels, k, values = NULL) {
  if (is.null(values)) {
    return(tabulate(labels, k))
  }
  .Call(C_group_sums, if (is.double(labels)) as.integer(labels) else labels, k, as.double(values))
}

first_rows <- function(labels, k) {
  match(seq_len(k), labels)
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
    mass <- matrix(cluster_sums(cells, k * data$sizes[j], weights[known]), k)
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
      if (is.null(levels)) {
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

# A row for each cluster: its size, then `...`, then its centre.
cluster_rows <- function(labels, k, weights, centers, encoder, ...) {
  mass <- if (!is.null(weights)) cluster_sums(labels, k, weights)
  sized_rows(tabulate(labels, k), mass, centers, encoder, ...)
}

# `mass` is NULL without weights.
sized_rows <- function(sizes, mass, centers, encoder, ...) {
  share <- list(format_share(prop.table(mass %||% sizes)))
  names(share) <- if (is.null(mass)) "share" else "weight"
  frame_of(c(
    list(cluster = seq_along(sizes), rows = sizes),
    share,
    list(...),
    if (!is.null(centers)) center_columns(centers, encoder)
  ))
}

augment_clusters <- function(fit, data, newdata, ...) {
  clusters <- predict(fit, newdata, ...)
  training <- state_of(fit)$data
  data <- newdata %||% data %||% if (!is.null(training)) table_frame(training)
  augmented(data, list(.cluster = clusters), names(clusters))
}

# The result of tidy(): the centres' columns, then `...`, then the cluster.
tidy_clusters <- function(centers, names, ...) {
  own <- list(...)
  own$cluster <- as_cluster_factor(seq_along(own[[1]]), length(own[[1]]))
  if (is.null(centers)) {
    return(as_tidy(own))
  }
  as_tidy(c(matrix_columns(centers, names_beside(names, own)), own))
}

stop_no_centers <- function(type) {
  stop_occam(
    "This fit was made from distances, so its clusters have no centres.",
    i = "Fit it to the data for {.code type = \"{type}\"}."
  )
}

# `centers` is a table like `data`, or one of its features as numbers.
distances_to_centers <- function(space, data, centers) {
  check_distances_fit(data$rows, centers$rows)
  distances <- on_measurable_rows(space, data, function(rows) {
    measure <- measure_of(space, rows, centers)
    measure$expand <- measure$expand || !identical(centers$sizes, rows$sizes)
    .Call(C_cross_distances, locate(space, rows), locate(space, centers), measure, job())
  })
  name_matrix(distances, data$row_names, seq_len(centers$rows))
}
