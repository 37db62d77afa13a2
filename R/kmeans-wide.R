# k-means of far more columns than rows. The rows span no more dimensions than their count, so the
# search runs in those, where the distances are the same.

# Columns for each row, and cells in all, from which turning the rows costs less than it saves.
wide_columns <- 4
wide_cells <- 1e5

# NULL for other tables. For a wide one, a function that gives the rows as `x` in those dimensions,
# and the `rotation` that leads there. They are computed once, and only if a search asks.
turned_rows <- function(encoder, data) {
  width <- length(data$sizes)
  wide <- width >= wide_columns * data$rows && width * data$rows >= wide_cells
  if (!wide || any(data$sizes > 0) || length(open_gaps(data)) || !any(encoder$ranges > 0)) {
    return(NULL)
  }
  turned <- NULL
  function() {
    turned <<- turned %||%
      solve_svd(encode(encoder, data), NULL, data$rows, data$rows, rank_rule(NULL), 1)
  }
}

# The request to finish, in the table's own columns, what a search of the turned rows finds.
request_after_turning <- function(problem, request) {
  turned <- problem$turned()
  search <- request
  search$centers <- if (!is.null(request$centers)) request$centers %*% turned$rotation
  found <- .Call(C_kmeans, as_table(turned$x), problem$fitted$weights, search, job())
  if (found$k < request$k) {
    return(request)
  }
  utils::modifyList(
    request,
    list(starts = 0L, centers = tcrossprod(found$centers, turned$rotation))
  )
}
