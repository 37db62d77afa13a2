skip_if_not_installed("cluster")

test_that("agriculture has the published divisive coefficient", {
  tree <- fit_hclust(cluster::agriculture, "divisive", scale = FALSE)
  expect_equal(coef(tree), 0.871106, tolerance = 1e-6)
  expect_output(print(tree), "0.871")
})

test_that("the tree and its coefficient are diana's", {
  tables <- c(
    lapply(c(2, 3, 40, 400), blobs, spread = 3),
    lapply(1:20, function(seed) tied_rows(30, 3, 4, seed)),
    list(rbind(blobs(50), 1e9, -1e7))
  )
  for (x in tables) {
    base <- cluster::diana(x, metric = "manhattan")
    for (tree in list(
      fit_hclust(x, "divisive", "manhattan", scale = FALSE),
      fit_hclust(dist(x, "manhattan"), "divisive")
    )) {
      expect_equal(as.vector(cophenetic(tree)), as.vector(cophenetic(as.hclust(base))))
      expect_equal(coef(tree), base$dc)
    }
  }
  x <- blobs(60, spread = 3)
  expect_equal(
    cutree(fit_hclust(x, "divisive"), 1:60),
    cutree(as.hclust(cluster::diana(scale(x))), 1:60),
    ignore_attr = TRUE
  )
})

test_that("equal rows split at height zero", {
  expect_identical(fit_hclust(rep(1, 5), "divisive")$height, numeric(4))
})
