# Large enough for the iterative solver, with known singular values.
with_spectrum <- function(values, rows = 1500, columns = 1300) {
  withr::local_seed(1)
  left <- qr.Q(qr(scale(matrix(rnorm(rows * length(values)), rows), scale = FALSE)))
  right <- qr.Q(qr(matrix(rnorm(columns * length(values)), columns)))
  list(x = left %*% (values * t(right)), right = right)
}

test_that("the partial solver finds spread, clustered and repeated values", {
  spectra <- list(
    spread = 0.8^(1:60),
    clustered = c(1 + 1e-7 * (14:1), 0.5 * 0.9^(1:40)),
    repeated = c(rep(2, 15), rep(1, 20), 0.1 * 0.9^(1:20))
  )
  ranks <- c(spread = 10, clustered = 14, repeated = 18)
  for (name in names(spectra)) {
    for (shape in list(c(1500, 1300), c(1300, 1500))) {
      known <- with_spectrum(spectra[[name]], shape[1], shape[2])
      rank <- ranks[[name]]
      fit <- fit_pca(known$x, rank, scale = FALSE)
      expect_equal(fit$sdev * sqrt(shape[1] - 1), spectra[[name]][1:rank], tolerance = 1e-10)
      expect_equal(crossprod(fit$rotation), diag(rank), ignore_attr = TRUE)
      span <- known$right[, spectra[[name]] >= spectra[[name]][rank]]
      expect_equal(colSums(crossprod(span, fit$rotation)^2), rep(1, rank), ignore_attr = TRUE)
      shares <- spectra[[name]]^2 / sum(spectra[[name]]^2)
      expect_equal(component_variance(fit)$share, shares[1:rank])
      expect_equal(tidy(fit, "d")$percent, round(shares[1:rank], 5))
    }
  }
})

test_that("a rank above the data's gives what there is, and variance finds its rank", {
  expect_identical(ncol(fit_pca(with_spectrum(3:1)$x, 10)$x), 3L)
  values <- 0.97^(1:100)
  fit <- fit_pca(with_spectrum(values)$x, scale = FALSE, variance = 0.8)
  expect_identical(ncol(fit$x), which(cumsum(values^2) >= 0.8 * sum(values^2))[1])
})

test_that("a sparse matrix gives the result of its dense copy", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  for (shape in list(c(60, 9), c(9, 80), c(1500, 1300))) {
    x <- Matrix::rsparsematrix(shape[1], shape[2], 0.2) %*%
      Matrix::Diagonal(x = 0.9^(seq_len(shape[2]) %% 50))
    x[, 2] <- 0
    weights <- c(0, rexp(shape[1] - 1))
    for (scale in c(TRUE, FALSE)) {
      fit <- fit_pca(x, 3, scale = scale, weights = weights)
      dense <- fit_pca(as.matrix(x), scale = scale, weights = weights)
      expect_equal(fit$x, dense$x[, 1:3], tolerance = 1e-6)
      expect_equal(component_variance(fit), component_variance(dense)[1:3, ])
      expect_equal(predict(fit, x[2:4, ]), predict(fit, as.matrix(x[2:4, ])))
    }
  }
})

test_that("a sparse matrix is never made dense, and its faults are named", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- Matrix::sparseMatrix(1:2e4, sample(2e4, 2e4, TRUE, 1 / (1:2e4)), dims = c(2e4, 2e4))
  withr::local_options(occam.max_bytes = 1e8)
  under <- function(threads) {
    withr::with_options(list(occam.threads = threads), fit_pca(x, 2, scale = FALSE))
  }
  expect_identical(under(1), under(2))
  expect_refusal(fit_pca(x), "rank")
  expect_refusal(fit_kmeans(x, 2), "sparse")
  x <- x * 1
  x[5, 7] <- NA
  expect_refusal(fit_pca(x, 2), "V7", "row 5")
})
