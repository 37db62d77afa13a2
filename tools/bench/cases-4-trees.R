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
for (linkage in c("complete", "average")) {
  against_fastcluster(paste("Tree 20,000 x 4,", linkage), 10, blobs(2e4, 4), linkage)
}
for (linkage in c("ward", "centroid")) {
  against_fastcluster(paste("Tree 20,000 x 10,", linkage), 10, blobs(2e4, 10), linkage)
}

spanning_peers <- list(quitefastmst = function(x) {
  list(height = quitefastmst::mst_euclid(x)$mst.dist)
})
if (requireNamespace("genieclust", quietly = TRUE)) {
  spanning_peers$genieclust <- function(x) genieclust::gclust(x, gini_threshold = 1)
}
for (shape in list(c(2e4, 10), c(2e5, 3))) {
  benchmark(
    sprintf("Tree %s x %d, single", format(shape[1], big.mark = ",", scientific = FALSE), shape[2]),
    3,
    blobs(shape[1], shape[2]),
    function(x) fit_hclust(x, "single", scale = FALSE),
    spanning_peers,
    total_height
  )
}
benchmark(
  "Tree 2,000 x 10, divisive",
  100,
  blobs(2000, 10),
  function(x) fit_hclust(x, "divisive", scale = FALSE),
  list(diana = cluster::diana),
  total_height
)
benchmark(
  "Tree USArrests",
  1,
  USArrests,
  fit_hclust,
  list(hclust = function(x) hclust(dist(scale(x)))),
  total_height,
  repeats = 500
)
