some_distances <- function(distances, x) distances[c(1, 1000, length(distances))]

scipy_names <- c(
  euclidean = "euclidean",
  manhattan = "cityblock",
  maximum = "chebyshev",
  minkowski = "minkowski",
  cosine = "cosine",
  correlation = "correlation",
  braycurtis = "braycurtis"
)
for (metric in names(scipy_names)) {
  power <- if (metric == "minkowski") 3 else 2
  benchmark(
    paste("Distances 20,000 x 10,", metric),
    4,
    abs(blobs(2e4, 10)),
    function(x) distance_matrix(x, metric = metric, p = power),
    list(SciPy = python("distances", scipy_names[[metric]])),
    some_distances
  )
}

# SciPy has no Gower distance; on numbers it is a rescaled Manhattan distance.
by_range <- function(x) t(t(x) / apply(x, 2, function(v) diff(range(v)))) / ncol(x)
benchmark(
  "Distances 20,000 x 10, gower",
  4,
  blobs(2e4, 10),
  function(x) distance_matrix(x, metric = "gower"),
  list(SciPy = python("distances", "cityblock", prepare = by_range)),
  some_distances
)
