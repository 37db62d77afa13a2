# Past 1,000 rows, these linkages pair clusters by bounds. A triangle of 1,100 rows takes 4.8 MB.
scattered <- function(rows, columns) withr::with_seed(1, matrix(rnorm(rows * columns), rows))

test_that("bounds give base R's trees under each metric, without room for a triangle", {
  withr::local_options(occam.max_bytes = 5e5)
  x <- scattered(1100, 4)
  distances <- list(
    euclidean = dist(x),
    manhattan = dist(x, "manhattan"),
    maximum = dist(x, "maximum"),
    minkowski = dist(x, "minkowski", p = 3),
    cosine = dist(x / sqrt(rowSums(x^2)))^2 / 2,
    correlation = as.dist(1 - cor(t(x))),
    gower = dist(scale(x, scale = apply(x, 2, function(v) diff(range(v)))), "manhattan") / 4
  )
  # The mean pair is the nearer to the bound, and so the stricter test of it.
  for (metric in names(distances)) {
    tree <- fit_hclust(x, "average", metric, scale = FALSE, p = if (metric == "minkowski") 3 else 2)
    expect_same_tree(tree, hclust(distances[[metric]], "average"))
  }
  expect_same_tree(fit_hclust(x, metric = "cosine"), hclust(distances$cosine))
})

test_that("bounds keep weights and the tie rule, wherever the triangle takes over", {
  x <- scattered(1100, 3)
  weights <- uneven(1100)
  tied <- awkward(1200, 3, 16)
  weighted <- hclust(dist(x), "average", members = weights)
  farthest <- hclust(dist(tied))
  halved <- hclust(dist(tied, "manhattan"), "mcquitty")
  for (limit in c(3.5e5, 2^33)) {
    withr::local_options(occam.max_bytes = limit)
    expect_same_tree(fit_hclust(x, "average", scale = FALSE, weights = weights), weighted)
    expect_same_tree(fit_hclust(tied, scale = FALSE), farthest)
    expect_same_tree(fit_hclust(tied, "mcquitty", "manhattan", scale = FALSE), halved)
  }
})

test_that("bounds survive the rounding of centres far from the origin", {
  x <- 2^50 + withr::with_seed(1, cumsum(sample(3, 1100, TRUE)))
  expect_same_tree(fit_hclust(cbind(x, 0), "mcquitty", scale = FALSE), hclust(dist(x), "mcquitty"))
})

test_that("a giant cluster waits for the triangle", {
  # Widening gaps merge one pair at a time, while the clump merges all at once.
  x <- c(scattered(1100, 1), 100 + (1:600)^2)
  expect_same_tree(fit_hclust(x, "average", scale = FALSE), hclust(dist(x), "average"))
})

test_that("every thread count pairs to the same bits", {
  x <- tied_rows(2500, 4, 12, 1)
  tree <- function(threads) {
    withr::with_options(list(occam.threads = threads), fit_hclust(x, "average"))[1:3]
  }
  expect_identical(tree(1), tree(2))
})

test_that("trees are the same on both sides of 10 columns", {
  for (columns in 10:11) {
    x <- scattered(1100, columns)
    expect_same_tree(fit_hclust(x, scale = FALSE), hclust(dist(x)))
  }
})

test_that("useless bounds give way to the triangle, or to a refusal", {
  # Rows in one direction are all at a distance of 0.
  x <- cbind(seq_len(1100), 0)
  expect_identical(fit_hclust(x, metric = "cosine")$merge[, 2], c(-2L, 1:1098))
  withr::local_options(occam.max_bytes = 1e6)
  expect_refusal(fit_hclust(x, metric = "cosine"), "equally far apart")
})

test_that("a tree that bounds cannot serve is refused with the cause", {
  x <- abs(scattered(1100, 2))
  d <- dist(x)
  withr::local_options(occam.max_bytes = 1e6)
  expect_refusal(fit_hclust(d), "from a dist")
  expect_refusal(fit_hclust(replace(x, 1, NA)), "missing cells")
  expect_refusal(fit_hclust(data.frame(x, group = gl(2, 550))), "categorical")
  expect_refusal(fit_hclust(scattered(1100, 11)), "over 10 columns")
  expect_refusal(fit_hclust(x, metric = "minkowski", p = 0.5), "this metric")
  expect_refusal(fit_hclust(seq_len(2e5 + 1), metric = "minkowski", p = 3), "past 200,000 rows")
})
