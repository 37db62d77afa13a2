test_that("every linkage gives base R's tree, from data and from a dist", {
  for (rows in c(2, 3, 60, 2300)) {
    x <- blobs(rows, 4, spread = 3)
    d <- dist(scale(x))
    for (linkage in agglomerative) {
      base <- base_tree(d, linkage)
      expect_same_tree(fit_hclust(x, linkage), base)
      expect_same_tree(fit_hclust(d, linkage), base)
    }
  }
  expect_named(fit_hclust(x), c(names(base), "occam"))
})

test_that("ties break as they do in base R", {
  skip_if_not(R.version$arch == "x86_64", "R itself may fuse multiply and add")
  for (seed in 1:40) {
    x <- tied_rows(40, 3, 4, seed)
    for (linkage in c("complete", "average", "mcquitty", "ward")) {
      expect_same_tree(fit_hclust(x, linkage), base_tree(dist(scale(x)), linkage))
    }
    expect_identical(fit_hclust(x, "single", scale = FALSE)$merge, merge_by_rule(dist(x), pmin))
  }
  x <- tied_rows(2500, 4, 7, 1)
  expect_same_tree(fit_hclust(x), hclust(dist(scale(x))))
  expect_same_tree(fit_hclust(dist(x)), hclust(dist(x)))
})

test_that("large trees follow the tie rule too", {
  for (seed in 1:3) {
    x <- tied_rows(3000, 4, 8, seed)
    for (metric in c("euclidean", "manhattan", "maximum", "gower")) {
      d <- distance_matrix(x, metric = metric)
      for (linkage in c("single", "complete")) {
        expect_same_tree(fit_hclust(x, linkage, metric, scale = FALSE), fit_hclust(d, linkage))
      }
    }
  }
})

test_that("large trees from data equal those from its distances", {
  x <- portfolio(1500)
  x[1:3] <- abs(blobs(1500, spread = 3))
  weights <- withr::with_seed(1, rexp(1500))
  d <- distance_matrix(x)
  for (linkage in c(agglomerative, "divisive")) {
    expect_same_tree(
      fit_hclust(x, linkage, scale = FALSE, weights = weights),
      fit_hclust(d, linkage, weights = weights)
    )
  }
  for (metric in c("cosine", "braycurtis", "minkowski")) {
    p <- if (metric == "minkowski") 3 else 2
    d <- distance_matrix(x, metric = metric, p = p)
    for (linkage in c("single", "average", "ward")) {
      expect_same_tree(fit_hclust(x, linkage, metric, scale = FALSE, p = p), fit_hclust(d, linkage))
    }
  }
  far <- as.matrix(x[1:3]) + 1e9
  expect_same_tree(fit_hclust(far, "ward", scale = FALSE), base_tree(dist(far), "ward"))
})

test_that("four linkages need no triangle", {
  withr::local_options(occam.max_bytes = 2e6)
  x <- blobs(3000)
  for (linkage in c("single", "ward", "centroid", "median", "divisive")) {
    expect_length(fit_hclust(x, linkage)$height, 2999)
  }
  expect_refusal(fit_hclust(abs(x), "average", "braycurtis"), "Ward")
})

test_that("the exam's linkages on 13, 40, 60, 71 come out", {
  heights <- function(linkage) fit_hclust(c(13, 40, 60, 71), linkage, scale = FALSE)$height
  expect_equal(heights("complete"), c(11, 27, 58))
  expect_equal(heights("average"), c(11, 25.5, 44))
  expect_equal(heights("centroid"), c(11, 25.5, 44))
})

test_that("centroid heights are true distances, and inversions are reported", {
  expect_equal(
    fit_hclust(cbind(c(0, 2, 1), c(0, 0, 2.1)), "centroid", scale = FALSE)$height,
    c(2, 2.1)
  )
  tree <- fit_hclust(cbind(c(0, 2, 1), c(0, 0, 1.9)), "centroid", scale = FALSE)
  expect_equal(tree$height, c(2, 1.9))
  expect_output(print(tree), "1 inversion")
  expect_refusal(predict(tree, h = 1.95), "inversion")
  expect_identical(nlevels(predict(tree, h = 1)), 3L)
})

test_that("rounding never unsorts the heights", {
  tree <- fit_hclust(as.dist(matrix(0.7, 4, 4)), "average")
  expect_identical(unname(cutree(tree, h = 0.5)), 1:4)
})

test_that("weights act as repeated rows", {
  x <- blobs(30, spread = 3)
  counts <- withr::with_seed(1, sample(4, 30, TRUE))
  copies <- x[rep(1:30, counts), ]
  for (linkage in agglomerative) {
    expected <- tail(base_tree(dist(copies), linkage)$height, 29)
    if (linkage == "ward") {
      expected <- expected / sqrt(mean(counts))
    }
    expect_equal(fit_hclust(x, linkage, scale = FALSE, weights = counts)$height, expected)
    expect_equal(fit_hclust(dist(x), linkage, weights = counts)$height, expected)
  }
})

test_that("a row of weight zero joins its nearest row", {
  x <- c(9, 0, 1, 5, 10, 4)
  for (data in list(x, dist(x))) {
    tree <- fit_hclust(data, scale = FALSE, weights = c(0, 1, 1, 0, 1, 1))
    expect_equal(tree$height, c(0, 0, 1, 4, 10))
    expect_identical(cutree(tree, 4), c(1L, 2L, 3L, 4L, 1L, 4L))
  }
})

test_that("every metric and factors give the tree of their distances", {
  x <- portfolio(50)
  x[1:3] <- abs(x[1:3])
  for (metric in c("cosine", "correlation", "braycurtis", "gower")) {
    base <- hclust(distance_matrix(x, metric = metric), "average")
    expect_same_tree(fit_hclust(x, "average", metric), base)
  }
  for (scale in list(TRUE, "all")) {
    base <- hclust(dist(features_of(x, scale), "manhattan"))
    expect_same_tree(fit_hclust(x, metric = "manhattan", scale = scale), base)
  }
})

test_that("predict cuts as cutree does, and new rows join their nearest", {
  tree <- fit_hclust(USArrests[1:40, ], "average")
  for (k in c(1, 2, 7, 40)) {
    expect_identical(predict(tree, k = k), factor(cutree(tree, k)))
  }
  expect_identical(predict(tree, h = tree$height[30]), factor(cutree(tree, h = tree$height[30])))
  cut <- cutree(tree, 4)
  z <- scale(USArrests, colMeans(USArrests[1:40, ]), apply(USArrests[1:40, ], 2, sd))
  between <- as.matrix(dist(z))[41:50, 1:40]
  nearest <- factor(setNames(cut[max.col(-between)], rownames(between)), 1:4)
  expect_identical(predict(tree, USArrests[41:50, ], k = 4), nearest)
  expect_identical(predict(fit_hclust(dist(z[1:40, ]), "average"), between[, 40:1], k = 4), nearest)
  means <- rowsum(as.matrix(USArrests[1:40, ]), cut) / tabulate(cut)
  expect_equal(predict(tree, type = "center", k = 4), means[cut, ], ignore_attr = TRUE)
  to_means <- as.matrix(dist(rbind(z, rowsum(z[1:40, ], cut) / tabulate(cut))))[1:50, 51:54]
  expect_equal(predict(tree, USArrests, "distance", k = 4), to_means)
  expect_refusal(predict(tree), "`k`", "`h`")
  expect_refusal(predict(tree, k = 41), "40 rows")
})

test_that("a Gower tree takes gaps and unseen levels", {
  x <- portfolio()
  x$x1[1:5] <- NA
  tree <- fit_hclust(x, metric = "gower")
  new <- transform(x[6:8, ], x2 = NA, area = "west")
  expect_false(anyNA(expect_silent(predict(tree, new, k = 3))))
  expect_true(all(predict(tree, new, "distance", k = 3) >= 1 / 4))
  local_null_device()
  expect_identical(nrow(biplot(tree, k = 3)$scores), 120L)
  expect_refusal(fit_hclust(cbind(c(FALSE, FALSE, TRUE)), metric = "gower"), "FALSE in both")
})

test_that("bad distances and sizes are refused", {
  d <- dist(1:5)
  expect_refusal(fit_hclust(replace(d, 6, NA)), "rows 2 and 4", "NA")
  expect_refusal(fit_hclust(replace(d, 10, -1)), "rows 4 and 5", "-1")
  expect_refusal(fit_hclust(d, metric = "gower"), "metric")
  expect_refusal(fit_hclust(1), "2 rows")
  expect_refusal(fit_hclust(1:1e5, metric = "braycurtis"), "37.3 GiB", "sample")
  expect_refusal(predict(fit_hclust(d), matrix(1, 2, 3), k = 2), "5 training rows")
})
