expect_like_prcomp <- function(fit, base, tolerance = 1e-9) {
  kept <- seq_len(ncol(fit$rotation))
  expect_equal(fit$sdev, base$sdev[seq_along(fit$sdev)], tolerance = tolerance)
  for (field in c("rotation", "x")) {
    theirs <- signed_like(base[[field]][, kept, drop = FALSE], fit[[field]])
    expect_equal(fit[[field]], theirs, tolerance = tolerance)
  }
}

test_that("USArrests has the published loadings and shares", {
  fit <- fit_pca(USArrests)
  published <- c(.5358995, .5831836, .2781909, .5434321, -.4181809, -.1879856, .8728062, .1673186)
  expect_equal(as.vector(fit$rotation[, 1:2]), published, tolerance = 1e-6)
  expect_equal(round(component_variance(fit)$share, 5), c(.62006, .24744, .08914, .04336))
  expect_named(fit, c("sdev", "rotation", "center", "scale", "x", "occam"))
})

test_that("NCI60 has the published standard deviations", {
  skip_if_not_installed("ISLR2")
  fit <- fit_pca(ISLR2::NCI60$data)
  expect_equal(fit$sdev[1:3], c(27.85347, 21.48136, 19.82046), tolerance = 1e-6)
  expect_length(fit$sdev, 63)
})

test_that("tall and wide tables of any size match prcomp", {
  withr::local_seed(1)
  shapes <- list(c(2, 1), c(7, 3), c(5, 40), c(5000, 13), c(420, 205), c(205, 420), c(33, 4500))
  for (shape in shapes) {
    x <- matrix(rnorm(prod(shape), mean = 2), shape[1])
    for (options in list(c(TRUE, TRUE), c(TRUE, FALSE), c(FALSE, TRUE), c(FALSE, FALSE))) {
      fit <- fit_pca(x, center = options[1], scale = options[2])
      base <- prcomp(x, center = options[1], scale. = options[2])
      expect_length(fit$sdev, min(shape[1] - options[1], shape[2]))
      expect_like_prcomp(fit, base, 1e-8)
      expect_equal(fit[c("center", "scale")], base[c("center", "scale")])
    }
  }
})

test_that("factors act as their indicators", {
  wide <- cbind(portfolio(9), extra = letters[c(1:7, 1, 2)])
  for (x in list(portfolio(3000), wide)) {
    for (scale in list(TRUE, FALSE, "all")) {
      fit <- fit_pca(x, scale = scale)
      base <- prcomp(features_of(x, scale))
      expect_length(fit$sdev, sum(base$sdev > 1e-10))
      expect_like_prcomp(fit, base, 1e-8)
    }
  }
})

test_that("nested factors and repeated columns add no component", {
  x <- portfolio(500)
  x$zone <- ifelse(x$area == "north", "a", "b")
  x$sum <- x$x1 + x$x2
  fit <- fit_pca(x, weights = rep(1:2, 250))
  expect_length(fit$sdev, 6)
  expect_equal(crossprod(fit$rotation), diag(6), ignore_attr = TRUE)
})

test_that("weights give the covariances of cov.wt", {
  for (x in list(portfolio(300), cbind(portfolio(8), setNames(blobs(8, 9), letters[1:9])))) {
    weights <- withr::with_seed(1, rexp(nrow(x)))
    fit <- fit_pca(x, weights = weights, scale = "all")
    features <- features_of(x, FALSE)
    moments <- cov.wt(features, weights, cor = TRUE)
    expect_equal(fit$sdev^2, eigen(moments$cor)$values[seq_along(fit$sdev)])
    expect_equal(fit$scale, sqrt(diag(moments$cov)))
    expect_equal(fit$x, scale(features, moments$center, fit$scale) %*% fit$rotation)
  }
})

test_that("small components are as accurate as an SVD's", {
  withr::local_seed(1)
  for (shape in list(c(400, 8), c(9, 400))) {
    left <- qr.Q(qr(scale(matrix(rnorm(shape[1] * 8), shape[1]), scale = FALSE)))
    right <- qr.Q(qr(matrix(rnorm(shape[2] * 8), shape[2])))
    for (values in list(c(rep(1, 7), 1e-7), 10^-(0:7), c(1, 4e-4, 3e-4, 1e-7, 0, 0, 0, 0))) {
      x <- left %*% (values * t(right))
      sdev <- fit_pca(x, scale = FALSE)$sdev
      expect_length(sdev, sum(values > 0))
      expect_lt(max(abs(sdev / prcomp(x)$sdev[seq_along(sdev)] - 1)), 1e-7)
    }
  }
})

test_that("an offset of 1e9 cancels nothing", {
  x <- withr::with_seed(1, matrix(rnorm(3000), 1000) %*% diag(3:1))
  expect_equal(fit_pca(x + 1e9, scale = FALSE)$sdev, prcomp(x)$sdev, tolerance = 1e-6)
})

test_that("the largest loading is positive, the first among ties", {
  loadings <- fit_pca(mtcars)$rotation
  expect_true(all(apply(loadings, 2, function(v) v[which.max(abs(v))]) > 0))
  for (seed in 1:10) {
    expect_true(all(fit_pca(blobs(20, 2, seed = seed))$rotation[1, ] > 0))
  }
})

test_that("rank and variance truncate, and shares stay shares of the total", {
  full <- component_variance(fit_pca(mtcars))
  expect_equal(component_variance(fit_pca(mtcars, rank = 2)), full[1:2, ])
  expect_identical(ncol(fit_pca(mtcars, variance = 0.9)$x), which(full$cumulative >= 0.9)[1])
  expect_identical(ncol(fit_pca(mtcars, variance = full$cumulative[3])$x), 3L)
  expect_identical(ncol(fit_pca(mtcars, rank = 50)$x), 11L)
  expect_refusal(fit_pca(mtcars, rank = 1.5), "rank", "1.5")
  expect_refusal(fit_pca(mtcars, variance = 80), "variance")
  expect_refusal(fit_pca(mtcars, rank = 2, variance = 0.8), "not both")
})

test_that("reconstruction is in original units", {
  x <- cbind(USArrests, flat = 3)
  expect_equal(predict(fit_pca(x), type = "reconstruction"), as.matrix(x))
  base <- prcomp(USArrests, scale. = TRUE, rank. = 2)
  rebuilt <- t(t(base$x %*% t(base$rotation)) * base$scale + base$center)
  fit <- fit_pca(USArrests, rank = 2)
  expect_equal(predict(fit, USArrests[1:3, ], "reconstruction"), rebuilt[1:3, ])
})

test_that("a covariance matrix gives the components of its data", {
  for (scale in c(TRUE, FALSE)) {
    from_data <- fit_pca(USArrests, scale = scale)
    fit <- fit_pca(covariance = cov(USArrests), center = rev(colMeans(USArrests)), scale = scale)
    expect_equal(fit[1:4], from_data[1:4])
    expect_equal(predict(fit, USArrests), from_data$x)
  }
  fit <- fit_pca(covariance = cor(USArrests))
  local_null_device()
  expect_identical(nrow(biplot(fit)$loadings), 4L)
  expect_output(print(fit), "covariance matrix")
  expect_refusal(predict(fit, USArrests), "means")
  expect_refusal(predict(fit), "no rows")
  expect_refusal(fit_pca(covariance = matrix(c(1, 2, 2, 1), 2)), "eigenvalue")
  expect_refusal(fit_pca(covariance = matrix(c(1, 0.2, 0.3, 1), 2)), "row 2, column 1")
  expect_refusal(fit_pca(USArrests, covariance = cov(USArrests)), "alone")
})

test_that("data without variance is refused", {
  expect_refusal(fit_pca(rep(0.1, 10000)), "constant")
  expect_refusal(fit_pca(USArrests[1, ]), "2 rows")
})

test_that("loadings are listed largest first", {
  fit <- fit_pca(USArrests, rank = 2)
  loadings <- component_loadings(fit)
  expect_identical(loadings$variable[c(1, 5)], c("Assault", "UrbanPop"))
  expect_identical(
    loadings$loading,
    fit$rotation[cbind(loadings$variable, paste0("PC", loadings$component))]
  )
})
