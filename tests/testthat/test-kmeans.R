test_that("USArrests and iris reach their known optima for every seed", {
  for (seed in 1:40) {
    withr::local_seed(seed)
    arrests <- fit_kmeans(USArrests, 4)
    expect_identical(arrests$size, c(16L, 13L, 13L, 8L))
    losses <- vapply(2:5, function(k) fit_kmeans(iris[1:4], k, scale = FALSE)$tot.withinss, 0)
    expect_equal(
      c(arrests$tot.withinss, losses),
      c(56.40317, 152.34795, 78.85144, 57.22847, 46.44618),
      tolerance = 1e-6
    )
    expect_equal(fit_kmeans(iris[1:4], 3)$tot.withinss, 138.8884, tolerance = 1e-6)
  }
})

test_that("from given centres it takes Lloyd's steps, and keeps their order", {
  for (seed in 1:10) {
    x <- as.matrix(blobs(3000, 4, seed = seed, spread = 4))
    for (steps in c(2, 300)) {
      base <- suppressWarnings(kmeans(x, x[1:6, ], steps, algorithm = "Lloyd"))
      fit <- suppressWarnings(fit_kmeans(x, centers = x[1:6, ], scale = FALSE, max_iter = steps))
      expect_equal(fit[1:7], base[1:7])
    }
    expect_identical(fit$iter, base$iter)
  }
})

test_that("one step from the exam's centres gives its sizes", {
  x <- cbind(c(2, -1, -2, 1, 4, 4, 0, 0, -1, 3, -2, 0), c(-1, 2, 1, 2, 0, -1, -2, -5, 0, 8, 0, 0))
  centers <- rbind(c(0, 1), c(2, -2), c(0, 2))
  expect_warning(fit <- fit_kmeans(x, centers = centers, scale = FALSE, max_iter = 1), "converge")
  expect_identical(fit$size, c(4L, 5L, 3L))
  expect_identical(fit$ifault, 2L)
  expect_output(print(fit), "NOT converge")
})

test_that("the fields agree with the labels, with factors and weights", {
  for (rows in c(200, 40000)) {
    x <- portfolio(rows)
    x[1:3] <- blobs(rows, spread = 4)
    weights <- withr::with_seed(1, rexp(rows))
    fit <- withr::with_seed(1, fit_kmeans(x, 5, weights = weights))
    weights <- weights / mean(weights)
    moments <- cov.wt(features_of(x, FALSE), weights)
    z <- scale(features_of(x, FALSE), moments$center, c(sqrt(diag(moments$cov))[1:3], rep(1, 5)))
    mass <- as.vector(rowsum(weights, fit$cluster))
    expect_false(is.unsorted(-mass))
    expect_equal(fit$centers, rowsum(z * weights, fit$cluster) / mass)
    squares <- sapply(1:5, function(c) colSums((t(z) - fit$centers[c, ])^2))
    expect_identical(fit$cluster, max.col(-squares, "first"))
    own <- squares[cbind(seq_len(rows), fit$cluster)]
    expect_equal(fit$withinss, as.vector(rowsum(weights * own, fit$cluster)))
    expect_equal(fit$totss, sum(weights * z^2))
    expect_equal(predict(fit, type = "distance"), sqrt(squares), ignore_attr = TRUE)
    ages <- as.vector(rowsum(x$x1 * weights, fit$cluster)) / mass
    expect_equal(predict(fit, x, "center")[, "x1"], ages[fit$cluster])
  }
})

test_that("standardised indicators act as a standardised matrix", {
  x <- portfolio()
  fit <- withr::with_seed(1, fit_kmeans(x, 3, scale = "all"))
  base <- kmeans(features_of(x, "all"), fit$centers)
  expect_equal(fit[1:7], base[1:7])
})

test_that("threads change no bit of a search on a sample", {
  x <- blobs(50000, 5, k = 6, spread = 3)
  under <- function(threads) {
    withr::with_options(list(occam.threads = threads), withr::with_seed(1, fit_kmeans(x, 7)))
  }
  expect_identical(under(1), under(2))
})

test_that("many clusters, and a small remote one, are all found", {
  withr::local_seed(1)
  grid <- as.matrix(expand.grid(1:7, 1:7)) * 10
  truth <- c(sample(49, 60000, TRUE), rep(50, 3))
  x <- rbind(grid, 1000)[truth, ] + rnorm(2 * length(truth))
  expect_lt(
    fit_kmeans(x, 50, scale = FALSE)$tot.withinss,
    sum((x - apply(x, 2, ave, truth))^2) * 1.0001
  )
})

test_that("data without clusters converges", {
  x <- withr::with_seed(1, matrix(rnorm(5e5), ncol = 5))
  fit <- expect_silent(withr::with_seed(1, fit_kmeans(x, 8)))
  expect_identical(predict(fit, x), predict(fit))
})

test_that("k = 1, k = n, duplicates and empty clusters are defined", {
  withr::local_seed(1)
  x <- blobs(12)
  expect_equal(fit_kmeans(x, 1)$tot.withinss, 33)
  expect_equal(fit_kmeans(x, 12)$withinss, numeric(12))
  expect_identical(fit_kmeans(x[rep(1:4, 4:1), ], 4)$size, 4:1)
  expect_identical(fit_kmeans(x[1, ], 1)$size, 1L)
  far <- rbind(x[1:2, ], 1000)
  expect_true(all(fit_kmeans(x, centers = far)$size > 0))
})

test_that("values that differ by rounding do not cycle", {
  withr::local_seed(1)
  x <- rep(c(0.3, 0.1 + 0.2, 0.7 - 0.4, 1), each = 50)
  for (data in list(x, cbind(x, rev(x) * 0, x))) {
    for (k in 2:4) {
      fit <- tryCatch(fit_kmeans(data, k), occam_error = function(e) list(ifault = 0L))
      expect_identical(fit$ifault, 0L)
    }
  }
})

test_that("centres come in original units, or from a fit", {
  fit <- withr::with_seed(1, fit_kmeans(portfolio(), 3))
  expect_equal(fit_kmeans(portfolio(), centers = fit)[1:7], fit[1:7])
  starts <- c(1, 51, 101)
  base <- kmeans(scale(iris[1:4]), scale(iris[1:4])[starts, ], 50, algorithm = "Lloyd")
  expect_equal(fit_kmeans(iris[1:4], centers = iris[starts, ])[1:7], base[1:7])
})

test_that("a k or centres that cannot work are refused", {
  expect_refusal(fit_kmeans(iris), "`k` is missing")
  expect_refusal(fit_kmeans(iris, 2.5), "whole number", "2.5")
  expect_refusal(fit_kmeans(c(1, 1, 2, 2, 3), 4), "3 distinct rows")
  expect_refusal(fit_kmeans(cbind(c(1, 1, 2), 1), 9), "2 distinct rows")
  expect_refusal(fit_kmeans(iris[1:4], centers = as.matrix(iris[1:3, 1:4])), "units")
  expect_refusal(fit_kmeans(iris, 2, centers = iris[1:3, ]), "3 rows")
  expect_refusal(fit_kmeans(iris, centers = iris[c(1, 1), ]), "repeats")
})

best_split <- function(x, weights, k) {
  order <- order(x)
  losses <- apply(combn(length(x) - 1, k - 1), 2, function(cuts) {
    group <- findInterval(seq_along(x), cuts + 1)[order(order)]
    sum(weights * (x - ave(x * weights, group) / ave(weights, group))^2)
  })
  min(losses)
}

test_that("one column is solved exactly, with no random numbers", {
  withr::local_seed(1)
  for (trial in 1:30) {
    x <- round(rexp(12) * 10) + trial %% 2 * runif(12)
    weights <- rexp(12)
    k <- min(2 + trial %% 4, length(unique(x)))
    seed <- .Random.seed
    fit <- fit_kmeans(x, k, scale = FALSE, weights = weights)
    expect_identical(.Random.seed, seed)
    expect_equal(fit$tot.withinss, best_split(x, weights / mean(weights), k))
  }
})

test_that("a long column does as well as the search, even beside a huge gap", {
  withr::local_seed(1)
  x <- rlnorm(50000)
  for (k in c(2, 7, 30)) {
    searched <- fit_kmeans(cbind(x, 0), k, scale = FALSE)$tot.withinss
    expect_lte(fit_kmeans(x, k, scale = FALSE)$tot.withinss, searched * (1 + 1e-12))
  }
  x <- c(0, 1, 10, 11, 1e10 + c(0, 1, 10, 11))
  expect_equal(fit_kmeans(x, 4, scale = FALSE)$tot.withinss, 2)
})

test_that("without the search, each start is Lloyd's algorithm from random rows", {
  fit <- withr::with_seed(1, fit_kmeans(USArrests, 4, starts = 8, search = FALSE))
  x <- scale(USArrests)
  # The first draws are the seed of a search.
  optima <- withr::with_seed(1, {
    asNamespace("occam")$draw_seed()
    replicate(8, kmeans(x, x[sample.int(50, 4), ], 100, algorithm = "Lloyd")$tot.withinss)
  })
  expect_equal(summary(fit)$starts$tot_withinss, optima)
  expect_gt(max(optima), min(optima) + 1)
  expect_equal(fit$tot.withinss, min(optima))
  expect_identical(fit$size, sort(fit$size, decreasing = TRUE))
})

test_that("without the search, one column can stop at a local optimum too", {
  x <- data.frame(x = c(0, 1, 10, 11, 20, 21))
  fit <- withr::with_seed(1, fit_kmeans(x, 3, scale = FALSE, search = FALSE))
  expect_equal(range(summary(fit)$starts$tot_withinss), c(1.5, 101))
  expect_refusal(fit_kmeans(x[c(1, 1, 2), , drop = FALSE], 3, search = FALSE), "2 distinct rows")
})
