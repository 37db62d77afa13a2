# The exams' variants of the neighbours, trees and components.
points <- withr::with_seed(1, matrix(runif(12, 1, 9) * c(1, 20), 6, byrow = TRUE))
bray_curtis <- function(x) as.matrix(dist(x, "manhattan")) / outer(rowSums(x), rowSums(x), "+")

test_that("neighbours follow the metric and the scale, as fit_knn() does", {
  y <- c(3, 8, 4, 1, 9, 20)
  query <- rbind(c(4, 90))
  both <- rbind(query, points)
  scaled <- scale(both, colMeans(points), apply(points, 2, sd))
  cases <- list(
    list("euclidean", TRUE, dist(scaled)),
    list("manhattan", TRUE, dist(scaled, "manhattan")),
    list("manhattan", FALSE, dist(both, "manhattan")),
    list("braycurtis", FALSE, bray_curtis(both)),
    list("euclidean", c(2, 5), dist(t(t(both) / c(2, 5))))
  )
  for (case in cases) {
    d <- unname(as.matrix(case[[3]])[1, -1])
    working <- work_knn(points, y, query, 3, case[[1]], case[[2]])
    expect_equal(unname(working$tables$distances_1$distance), sort(d))
    expect_equal(working$answer, mean(y[order(d)[1:3]]))
    if (is.logical(case[[2]])) {
      fit <- fit_knn(points, y, k = 3, metric = case[[1]], scale = case[[2]])
      expect_equal(working$answer, unname(predict(fit, query)))
    }
  }
})

test_that("trees, linkages and medoids follow the metric and the scale", {
  cases <- list(
    list("manhattan", TRUE, dist(scale(points), "manhattan")),
    list("braycurtis", FALSE, as.dist(bray_curtis(points)))
  )
  for (case in cases) {
    d <- case[[3]]
    heights <- work_hclust(points, "average", case[[1]], case[[2]])$answer$height
    expect_equal(heights, hclust(d, "average")$height)
    expect_equal(
      heights,
      fit_hclust(points, "average", metric = case[[1]], scale = case[[2]])$height
    )
    cross <- as.matrix(d)[1:2, 3:5]
    linkages <- work_linkage(points, 1:2, 3:5, case[[1]], case[[2]])$answer
    expect_equal(unname(linkages[1:3]), c(range(cross), mean(cross)))
    swaps <- work_pam(points, 1, 1, case[[1]], case[[2]])$tables$swaps_1
    expect_equal(swaps$cost, unname(colSums(as.matrix(d))[-1]))
  }
})

test_that("a cut by k or h is that of cutree(), and a join at the cut stays", {
  tree <- hclust(dist(points))
  for (k in c(1, 3, 6)) {
    expect_equal(unname(work_hclust(points, k = k)$clusters), cutree(tree, k))
  }
  h <- mean(tree$height[2:3])
  expect_equal(unname(work_hclust(points, h = h)$clusters), cutree(tree, h = h))
  level <- work_hclust(c(a = 13, b = 40, c = 60, d = 71), h = 27)
  expect_equal(level$clusters, c(a = 1, b = 1, c = 2, d = 2))
  expect_match(printed(level), "join at 58. That leaves 2 clusters: {a,b} and {c,d}", fixed = TRUE)
  expect_refusal(work_hclust(points, k = 2, h = 1), "k", "h")
})

test_that("the leading variances and their total give the shares of the whole fit", {
  pca <- prcomp(USArrests, scale. = TRUE)
  leading <- work_pca(variances = pca$sdev[2:1]^2, total = 4)$answer
  expect_equal(round(leading$share, 5), c(0.62006, 0.24744))
  expect_equal(leading$cumulative, component_variance(fit_pca(USArrests))$cumulative[1:2])
  expect_match(printed(work_pca(variances = c(0.1, 0.2), total = 0.3)), "0.1) = 0. ", fixed = TRUE)
})
