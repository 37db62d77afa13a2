test_that("the elbow is the last point before the gains drop off", {
  local_null_device()
  fit <- fit_pca(covariance = diag(c(10, 6, 1.2, 1.1, 1, 0.9)), scale = FALSE)
  expect_identical(which(scree(fit)$elbow), 2L)
  expect_identical(which(scree(fit_hclust(blobs(), "ward"))$elbow), 3L)
  clusters <- withr::with_seed(1, fit_kmeans(blobs(), 5))
  expect_identical(which(scree(clusters)$elbow), 3L)
})

test_that("a biplot draws the true scores and loadings", {
  local_null_device()
  fit <- fit_pca(USArrests)
  drawn <- biplot(fit, choices = c(3, 1), color = state.region)
  expect_equal(drawn$scores$x, unname(fit$x[, 3]))
  expect_equal(drawn$loadings$y, unname(fit$rotation[drawn$loadings$label, 1]))
  expect_identical(drawn$scores$group, state.region)
  expect_identical(nlevels(biplot(fit, color = USArrests$Murder)$scores$group), 5L)
  expect_identical(nrow(plot(fit, "loadings")), 8L)
  expect_refusal(biplot(fit, choices = 4:5), "choices")
  expect_refusal(biplot(fit, color = 1:3), "color")
})

test_that("large data is drawn with few shapes", {
  local_null_device()
  x <- blobs(6000, spread = 2)
  expect_identical(nrow(plot(withr::with_seed(1, fit_kmeans(x, 12)))$scores), 6000L)
  tree <- fit_hclust(x)
  branches <- plot(tree, k = 5)
  expect_lt(nrow(branches), 1000)
  ends <- branches[branches$wedge | branches$size == 1, ]
  expect_equal(as.vector(rowsum(ends$size, ends$cluster)), tabulate(cutree(tree, 5)))
})

test_that("a dendrogram puts each leaf in its place and cluster", {
  local_null_device()
  tree <- fit_hclust(eurodist, "median")
  leaves <- subset(plot(tree, k = 3, hang = 0.1), size == 1)
  expect_identical(leaves$cluster, unname(cutree(tree, 3)[tree$order[leaves$x]]))
  expect_refusal(biplot(tree), "data")
  expect_identical(nrow(biplot(tree, k = 2, data = cmdscale(eurodist))$scores), 21L)
})
