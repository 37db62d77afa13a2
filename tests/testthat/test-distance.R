by_pairs <- function(x, y, distance) {
  outer(seq_len(nrow(x)), seq_len(nrow(y)), Vectorize(function(i, j) distance(x[i, ], y[j, ])))
}

formulas <- list(
  euclidean = function(a, b) sqrt(sum((a - b)^2)),
  manhattan = function(a, b) sum(abs(a - b)),
  maximum = function(a, b) max(abs(a - b)),
  cosine = function(a, b) 1 - sum(a * b) / sqrt(sum(a^2) * sum(b^2)),
  correlation = function(a, b) 1 - cor(a, b),
  braycurtis = function(a, b) sum(abs(a - b)) / sum(a + b)
)

test_that("each metric follows its formula, with factors as indicators", {
  x <- portfolio(37)
  x[1:3] <- abs(x[1:3]) / 8
  features <- cbind(as.matrix(x[1:3]), model.matrix(~ area - 1, x), model.matrix(~ fuel - 1, x))
  for (metric in names(formulas)) {
    expected <- by_pairs(features, features, formulas[[metric]])
    expect_equal(as.matrix(distance_matrix(x, metric = metric)), expected, ignore_attr = TRUE)
    expect_equal(distance_matrix(x[1:2, ], x, metric), expected[1:2, ], ignore_attr = TRUE)
  }
  for (p in c(0.5, 1, 1.7, 2, 3, 20)) {
    expected <- as.vector(dist(features, "minkowski", p = p))
    expect_equal(
      as.vector(distance_matrix(x, metric = "minkowski", p = p)),
      expected,
      tolerance = 1e-13
    )
  }
})

test_that("the result is stats::dist's, at every size and offset", {
  skip_if_not(R.version$arch == "x86_64", "R itself may fuse multiply and add")
  for (rows in c(1, 2, 15, 17, 65, 530)) {
    x <- as.matrix(blobs(rows, 7)) + 1e9
    for (metric in c("euclidean", "manhattan", "maximum")) {
      expect_identical(as.vector(distance_matrix(x, metric = metric)), as.vector(dist(x, metric)))
    }
  }
  ours <- attributes(distance_matrix(USArrests))
  expect_identical(ours[names(ours) != "call"], attributes(dist(USArrests))[-6])
})

test_that("large powers and magnitudes do not overflow", {
  x <- rbind(c(0, 0), c(3e200, 4e200))
  expect_equal(distance_matrix(x, metric = "minkowski", p = 500)[1], 4e200)
  expect_equal(distance_matrix(rbind(c(1e200, 0), c(0, 1e-200)), metric = "cosine")[1], 1)
  expect_identical(distance_matrix(c(-2e9L, 2e9L))[1], 4e9)
})

test_that("Gower's distance is daisy's", {
  skip_if_not_installed("cluster")
  withr::local_seed(1)
  x <- transform(portfolio(60), area = factor(area), flat = 1)
  x$grade <- ordered(sample(c(1, 2, 5), 60, TRUE), 1:5)
  gaps <- transform(x, claim = runif(60) < 0.3)
  for (j in seq_along(gaps)) {
    gaps[sample(60, 9), j] <- NA
  }
  gaps[1, ] <- NA
  for (data in list(x, gaps, x[4:5])) {
    expected <- as.matrix(suppressWarnings(cluster::daisy(data, "gower")))
    expect_equal(as.matrix(distance_matrix(data, metric = "gower")), expected)
    expect_equal(distance_matrix(data[2:3, ], data[-(2:3), ], "gower"), expected[2:3, -(2:3)])
  }
})

test_that("rows that a metric cannot measure are refused", {
  x <- rbind(c(1, 2), c(0, 0), c(3, -1))
  expect_refusal(distance_matrix(x, metric = "cosine"), "Row 2", "zeros")
  expect_refusal(
    distance_matrix(rbind(1:3, c(0.3, 0.1 + 0.2, 0.3)), metric = "correlation"),
    "Row 2"
  )
  expect_refusal(distance_matrix(x[1:2, ], x, "braycurtis"), "`y`", "row 3")

  expect_refusal(distance_matrix(c(1, Inf), metric = "gower"), "row 2")
  expect_refusal(distance_matrix(x, metric = "hamming"), "gower")
  expect_refusal(distance_matrix(x, p = 3), "minkowski")
  expect_refusal(distance_matrix(numeric(1e6)), "TiB")
  expect_identical(distance_matrix(rbind(c(0, 0), 0), metric = "braycurtis")[1], 0)
})
