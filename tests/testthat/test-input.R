test_that("indicators are named by column and level, without collisions", {
  x <- data.frame(age = c("<5", ">5", "<5", ">5"), a = c("b", "c", "c", "b"), a_b = c(1, 2, 4, 8))
  names <- rownames(fit_pca(x)$rotation)
  expect_identical(names, c("age_<5", "age_>5", "a_b_1", "a_c", "a_b"))
})

test_that("padding, accents and unused levels do not make new levels", {
  x <- data.frame(
    a = c("C6 ", "F1 ", "C6 ", "F1 "),
    b = factor(c("\u00e9", "e\u0301", "o", "o"), c("unused", "\u00e9", "e\u0301", "o"))
  )
  fit <- fit_pca(x)
  expect_identical(rownames(fit$rotation), c("a_C6", "a_F1", "b_\u00e9", "b_o"))
  expect_equal(predict(fit, data.frame(a = "F1", b = "e\u0301"))[1, ], fit$x[2, ])
})

test_that("a factor of numbers matches the numbers themselves in new data", {
  fit <- fit_pca(data.frame(code = factor(c(100000L, 2000L, 2000L)), a = c(1, 5, 2)))
  expect_equal(predict(fit, data.frame(code = 1e5, a = 1))[1, ], fit$x[1, ])
})

test_that("dates and durations keep their units in new data", {
  x <- data.frame(day = as.Date("2020-01-01") + c(1, 9, 4), wait = as.difftime(1:3, units = "days"))
  fit <- fit_pca(x)
  expect_refusal(predict(fit, transform(x, day = as.POSIXct(day))), "day", "date-time")
  expect_refusal(predict(fit, transform(x, wait = as.difftime(1:3, units = "hours"))), "hours")
})

test_that("centres and scales have the bits of scale()", {
  x <- as.matrix(round(blobs(900, 6), 1))
  fit <- fit_pca(x)
  expect_identical(fit$center, attr(scale(x), "scaled:center"))
  expect_identical(fit$scale, attr(scale(x), "scaled:scale"))
})

test_that("large tables are measured as accurately", {
  x <- as.matrix(blobs(7e5, 4)) + 1e6
  fit <- fit_pca(x, rank = 1)
  expect_equal(fit$center, colMeans(x), tolerance = 1e-14)
  expect_equal(fit$scale, apply(x, 2, sd), tolerance = 1e-12)
})

test_that("an error names the function that the user called", {
  error <- expect_error(fit_kmeans(c(1, NA), 2), class = "occam_error")
  expect_identical(conditionCall(error)[[1]], quote(fit_kmeans))
})

test_that("a damaged fit is refused before C reads it", {
  pca <- fit_pca(iris)
  pca$rotation <- pca$rotation[-1, ]
  expect_refusal(predict(pca, iris), "damaged")
  tree <- fit_hclust(USArrests)
  tree$merge[3, 1] <- 400L
  expect_refusal(predict(tree, k = 2), "damaged")
})
