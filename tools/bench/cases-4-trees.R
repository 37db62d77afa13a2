total_height <- function(tree, x) sum(tree$height)

against_fastcluster <- function(name, target, data, linkage, ...) {
  benchmark(
    name,
    target,
    data,
    function(x) fit_hclust(x, linkage, scale = FALSE),
    list(fastcluster = python("linkage", linkage)),
    total_height,
    ...
  )
}

for (linkage in c("complete", "average")) {
  against_fastcluster(paste("Tree 20,000 x 10,", linkage), 5, blobs(2e4, 10), linkage)
  # fastcluster breaks ties in another way, so its heights are only close.
  against_fastcluster(
    paste("Tree 20,000 x 10 with ties,", linkage),
    5,
    tied(2e4, 10, 4),
    linkage,
    tolerance = 0.01
  )
}
benchmark(
  "Tree USArrests",
  1,
  USArrests,
  fit_hclust,
  list(hclust = function(x) hclust(dist(scale(x)))),
  total_height,
  repeats = 500
)
