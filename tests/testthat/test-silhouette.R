skip_if_not_installed("cluster")

test_that("widths are cluster's, from data and from a dist", {
  for (rows in c(5, 70, 600)) {
    x <- blobs(rows, spread = 3)
    labels <- c(9, 2, 5, 2, withr::with_seed(1, sample(c(2, 5), rows - 4, TRUE)))
    for (metric in c("euclidean", "manhattan")) {
      base <- cluster::silhouette(labels, dist(x, metric))
      expect_equal(cluster_silhouette(x, labels, metric = metric)[, 1:3], base[, 1:3])
      expect_equal(cluster_silhouette(dist(x, metric), labels)[, 1:3], base[, 1:3])
    }
  }
})

test_that("a fit brings its scaling and metric", {
  x <- portfolio()
  fits <- list(withr::with_seed(1, fit_kmeans(x, 4)), fit_pam(x, 4))
  for (fit in fits) {
    base <- cluster::silhouette(as.integer(predict(fit)), dist(features_of(x)))
    expect_equal(cluster_silhouette(fit)[, 1:3], base[, 1:3])
  }
  tree <- fit_hclust(x, metric = "gower")
  base <- cluster::silhouette(cutree(tree, 3), distance_matrix(x, metric = "gower"))
  expect_equal(cluster_silhouette(tree, k = 3)[, 1:3], base[, 1:3])
})

test_that("weights weight the means", {
  x <- c(0, 1, 3, 10, 14)
  widths <- cluster_silhouette(x, c(1, 1, 1, 2, 2), weights = c(5, 1, 3, 1, 0))
  expect_equal(
    widths[, "sil_width"],
    c(1 - 2.5 / 10, 1 - 11 / 8 / 9, 1 - 17 / 6 / 7, 0, 1 - 4 / (116 / 9))
  )
  expect_equal(glance(widths)$avg.width, weighted.mean(widths[, 3], c(5, 1, 3, 1, 0)))
})

test_that("a sample gives nearly the same widths", {
  fit <- withr::with_seed(1, fit_kmeans(blobs(4000, spread = 2), 3))
  sampled <- cluster_silhouette(fit, sample = 800)
  expect_lt(mean(abs(sampled[, 3] - cluster_silhouette(fit)[, 3])), 0.03)
  expect_output(print(sampled), "sample")
})

test_that("one cluster, all singletons and equal rows have width zero", {
  expect_identical(cluster_silhouette(1:4, rep(1, 4))[, 3], numeric(4))
  expect_identical(cluster_silhouette(1:4, 1:4)[, 3], numeric(4))
  expect_identical(cluster_silhouette(rep(1, 4), c(1, 1, 2, 2))[, 3], numeric(4))
})

test_that("the methods keep the labels", {
  local_null_device()
  widths <- cluster_silhouette(iris[1:4], iris$Species)
  expect_identical(tidy(widths)$cluster, iris$Species)
  expect_identical(augment(widths, iris)$.sil_width, widths[, 3])
  expect_output(print(widths), "versicolor")
  expect_output(print(summary(widths)), "versicolor")
  expect_identical(sort(plot(widths)$width), sort(widths[, 3]))
})

test_that("labels that do not fit are refused", {
  expect_refusal(cluster_silhouette(iris[1:4]), "labels")
  expect_refusal(cluster_silhouette(iris[1:4], 1:3), "3 labels for 150 rows")
  expect_refusal(cluster_silhouette(1:3, c(1, NA, 2)), "row 2")

  expect_refusal(cluster_silhouette(fit_hclust(eurodist), k = 2), "distances")
  expect_refusal(cluster_silhouette(fit_pam(iris, 2), metric = "gower"), "its own")
})
