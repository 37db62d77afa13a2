# Solutions for increasing `k`, each passed through `keep`. Every search also
# tries adding to the centres before it, and the sum of squares never rises.
kmeans_path <- function(problem, k, request, keep) {
  previous <- NULL
  map_steps(k, "Fit", function(k) {
    request$k <- k
    request$centers <- previous$centers
    fit <- solve_kmeans(problem, request)
    if (sum(fit$withinss) > sum(previous$withinss %||% Inf)) {
      # A repeated centre starts empty, and takes the row that fits worst.
      repeated <- rep_len(seq_len(previous$k), k)
      request$centers <- previous$centers[repeated, , drop = FALSE]
      request$starts <- 0L
      fit <- solve_kmeans(problem, request)
    }
    previous <<- fit
    keep(fit)
  })
}
