mixture <- function(rows = 60, columns = 20, noise = 0, seed = 1) {
  withr::local_seed(seed)
  w <- matrix(rexp(rows * 3) * rbinom(rows * 3, 1, 0.6), rows)
  h <- matrix(rexp(columns * 3) * rbinom(columns * 3, 1, 0.6), 3)
  list(x = w %*% h + noise * rexp(rows * columns), h = h)
}

test_that("it recovers the parts of an exact mixture", {
  for (seed in 1:5) {
    known <- mixture(seed = seed)
    fit <- fit_nmf(known$x, 3)
    expect_equal(fit$w %*% fit$h, known$x, tolerance = 1e-4, ignore_attr = TRUE)
    expect_gt(min(apply(cor(t(fit$h), t(known$h)), 2, max)), 0.999)
  }
})

test_that("the result is a constrained optimum, and the loss its error", {
  for (shape in list(c(300, 40), c(15, 200))) {
    x <- mixture(shape[1], shape[2], noise = 0.5)$x
    fit <- fit_nmf(x, 4, tol = 1e-12)
    error <- fit$w %*% fit$h - x
    expect_equal(fit$loss, sqrt(mean(error^2)))
    expect_gte(min(fit$w, fit$h), 0)
    expect_lt(max(abs(pmin(fit$w, error %*% t(fit$h)))), 1e-9)
    expect_lt(max(abs(pmin(fit$h, crossprod(fit$w, error) / colSums(fit$w^2)))), 1e-4)
    expect_equal(sum(component_variance(fit)$share), 1 - sum(error^2) / sum(x^2))
    expect_equal(predict(fit, x, "reconstruction"), fit$w %*% fit$h)
  }
})

test_that("units and sparsity change nothing", {
  x <- mixture(noise = 0.2)$x
  fit <- fit_nmf(x, 3)
  for (unit in c(1e-200, 7, 1e200)) {
    scaled <- fit_nmf(x * unit, 3)
    expect_equal(list(scaled$w / unit, scaled$h, scaled$loss / unit), unname(fit[1:3]))
  }
  skip_if_not_installed("Matrix")
  expect_equal(fit_nmf(Matrix::Matrix(x, sparse = TRUE), 3)[1:3], fit[1:3])
})

test_that("zero rows and columns, and spare parts, are accepted", {
  fit <- fit_nmf(rbind(0, cbind(0, mixture()$x)), 3)
  expect_true(all(c(fit$w[1, ], fit$h[, 1]) == 0))
  spare <- fit_nmf(outer(1:5, 1:4), 3)
  expect_equal(spare$w %*% spare$h, outer(1:5, 1:4), tolerance = 1e-6, ignore_attr = TRUE)
})

test_that("what cannot be factorised is refused", {
  expect_refusal(fit_nmf(cbind(a = 1:3, b = c(1, -1, 1)), 1), "Column b of", "row 2")
  expect_refusal(predict(fit_nmf(VADeaths, 1), -VADeaths), "negative")
  expect_refusal(fit_nmf(matrix(0, 3, 2), 1), "zeros")
  expect_refusal(fit_nmf(VADeaths, 5), "at most 4")
  expect_refusal(fit_nmf(VADeaths), "rank")
  expect_warning(fit_nmf(mixture()$x, 3, max_iter = 2), "converge")
})
