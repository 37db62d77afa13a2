test_that("it finds the directions and ridges of a known sum", {
  withr::local_seed(1)
  for (rows in c(600, 20000)) {
    x <- matrix(rnorm(rows * 6), rows)
    directions <- cbind(c(1, 1, 0, 0, 0, 0), c(0, 0, 1, -1, 0, 0)) / sqrt(2)
    truth <- function(x) drop((x %*% directions[, 1])^2 + sin(2 * x %*% directions[, 2]))
    fit <- fit_ppr(x, truth(x) + rnorm(rows, sd = 0.2))
    expect_gt(min(abs(diag(cor(predict(fit, type = "scores"), x %*% directions)))), 0.998)
    new <- matrix(runif(6000, -1.5, 1.5), 1000)
    expect_lt(mean((predict(fit, new) - truth(new))^2), 0.01)
  }
})

test_that("a line stays a line, far outside the data too", {
  x <- blobs(200, spread = 3)
  fit <- fit_ppr(x, 2 * x$x1 - x$x3 + 5, terms = 1)
  expect_equal(predict(fit, x * 10), 20 * x$x1 - 10 * x$x3 + 5, tolerance = 1e-3)
  expect_equal(fit$explained, 1)
})

test_that("weights count, and noise is not fitted", {
  withr::local_seed(1)
  x <- rep(runif(100), 2)
  y <- c(x[1:100]^2, x[1:100]^2 + 4)
  expect_equal(
    predict(fit_ppr(x, y, terms = 1, weights = rep(c(3, 1), each = 100))),
    x^2 + 1,
    tolerance = 0.05
  )
  expect_lt(fit_ppr(matrix(rnorm(6000), 2000), rnorm(2000))$explained, 0.03)
})

test_that("the plot draws the ridges that predict() adds up", {
  local_null_device()
  fit <- fit_ppr(mpg ~ wt + hp, mtcars, terms = 1)
  curve <- plot(fit)
  effects <- approx(curve$projection, curve$effect, predict(fit, type = "scores"), rule = 2)$y
  expect_equal(mean(mtcars$mpg) + effects, unname(predict(fit)), tolerance = 1e-4)
  expect_refusal(fit_ppr(Species ~ ., iris), "classes")
  expect_refusal(fit_ppr(mpg ~ ., mtcars, terms = 3), "36 rows")
  expect_refusal(fit_ppr(mtcars, rep(1, 32)), "constant")
})
