test_that("the elbow finds many clusters, whatever the range", {
  withr::local_seed(1)
  centers <- as.matrix(expand.grid(1:4, 1:2)) * 12
  x <- centers[rep(1:8, 40), ] + rnorm(640)
  for (k in list(1:10, 1:20, 5:9)) {
    expect_identical(glance(choose_k(x, k, scale = FALSE))$k, 8L)
  }
})

test_that("the gap statistic is clusGap's, within its sampling error", {
  skip_if_not_installed("cluster")
  withr::local_seed(1)
  x <- as.matrix(cluster::ruspini)
  same <- cluster::clusGap(x, kmeans, 6, 60, d.power = 2, verbose = FALSE, nstart = 10)$Tab
  choice <- choose_k(x, 1:6, rule = "gap", references = 60, scale = FALSE)
  expect_lt(max(abs(choice$gap - same[, "gap"])), 0.06)
  expect_equal(choice$gap_se, same[, "SE.sim"], tolerance = 0.3)
  expect_identical(glance(choice)$k, 4L)
})

test_that("parallel analysis and the elbow find a planted rank", {
  withr::local_seed(1)
  for (rank in c(1, 3, 6)) {
    x <- matrix(rnorm(300 * rank), 300) %*% matrix(rnorm(rank * 24), rank) + rnorm(300 * 24)
    for (rule in c("elbow", "parallel")) {
      expect_equal(which(choose_rank(x, rule = rule)$chosen), rank)
    }
  }
  expect_false(any(choose_rank(matrix(rnorm(3000), 300), rule = "parallel")$chosen))
})

test_that("real clusters are stable, and a split one is not", {
  withr::local_seed(1)
  local_null_device()
  x <- blobs(150)
  for (fit in list(fit_kmeans(x, 3), fit_pam(x, 3))) {
    expect_gt(min(cluster_stability(fit, 10)$jaccard), 0.97)
  }
  expect_gt(min(cluster_stability(fit_hclust(x, "ward"), 10, k = 3)$jaccard), 0.97)
  split <- cluster_stability(fit_kmeans(x, 8), 20)
  expect_lt(min(split$jaccard), 0.75)
  expect_identical(plot(split)$jaccard, split$jaccard)
  expect_refusal(cluster_stability(fit_pca(x)), "fit")
})

test_that("back_transform() is right for each group when their spreads differ", {
  withr::local_seed(1)
  data <- data.frame(group = rep(c("calm", "wild"), 5000))
  data$y <- exp(rnorm(10000, 0, c(0.3, 1.2)))
  for (method in c("smearing", "lognormal")) {
    means <- back_transform(lm(log(y) ~ group, data), data[1:2, ], method)
    expect_equal(unname(means), exp(c(0.3, 1.2)^2 / 2), tolerance = 0.05)
  }
})
