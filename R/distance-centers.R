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

check_distances_fit <- function(rows, k) {
  check_memory(
    as.double(rows) * k,
    "This matrix of distances",
    "Predict a part of the rows at a time."
  )
}
