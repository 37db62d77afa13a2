regressions <- list(pcr = fit_pcr, pls = fit_pls)

# Correlated columns of unequal spread, and an outcome that depends on three of them.
spectra <- function(rows, columns) {
  withr::local_seed(rows + columns)
  x <- (matrix(rnorm(rows * columns), rows) + rnorm(rows)) %*% diag(runif(columns, 1, 9))
  list(x = x, y = x[, 1] - x[, 2] + x[, 3] + rnorm(rows), folds = rep_len(1:4, rows))
}

test_that("every rank, and its held-out error, is that of the pls package", {
  skip_if_not_installed("pls")
  peers <- list(pcr = "svdpc", pls = "kernelpls")
  # The products give way to the rows where the columns outnumber them.
  for (case in list(spectra(40, 6), spectra(16, 16), spectra(16, 17))) {
    for (name in names(regressions)) {
      for (scale in c(TRUE, FALSE)) {
        fit <- regressions[[name]](case$x, case$y, scale = scale, folds = case$folds)
        same <- pls::mvr(
          y ~ x,
          6,
          data = case,
          method = peers[[name]],
          scale = scale,
          validation = "CV",
          segments = unname(split(seq_along(case$y), case$folds))
        )
        expect_equal(fit$path$mse[2:7], c(same$validation$PRESS) / length(case$y))
        expect_equal(diff(fit$path$x_explained)[1:6], unname(same$Xvar / same$Xtotvar))
        slopes <- vapply(1:6, function(rank) coef(fit, rank = rank)[-1], case$x[1, ])
        expect_equal(c(slopes), c(same$coefficients / (same$scale %||% 1)))
        expect_equal(predict(fit, rank = 3), same$fitted.values[, 1, 3], ignore_attr = TRUE)
        expect_equal(c(abs(predict(fit, type = "scores", rank = 6))), c(abs(same$scores)))
      }
    }
  }
})

for (name in names(regressions)) {
  regress <- regressions[[name]]

  test_that(paste(name, "runs from the mean to least squares, with factors and weights"), {
    cars <- transform(mtcars, cyl = factor(cyl), copy = 2 * wt)
    fit <- regress(mpg ~ wt + hp + cyl, cars, rank = 4, weights = "gear")
    same <- lm(mpg ~ wt + hp + cyl, cars, weights = gear)
    expect_equal(unname(coef(fit)), unname(coef(same)))
    expect_equal(residuals(fit), residuals(same))
    expect_equal(glance(fit)$y_explained, summary(same)$r.squared)
    expect_equal(augment(fit, cars)$.fitted, fitted(same), ignore_attr = TRUE)
    expect_equal(unname(coef(fit, rank = 0)), c(weighted.mean(cars$mpg, cars$gear), 0, 0, 0, 0))
    repeated <- regress(mpg ~ wt + hp + cyl + copy, cars, rank = 4, weights = "gear")
    expect_equal(predict(repeated), fitted(same))
    expect_identical(repeated$path$rank, 0:4)
  })

  test_that(paste(name, "counts a weight as that many rows, in the folds too"), {
    for (case in list(spectra(24, 5), spectra(12, 40))) {
      weights <- rep_len(c(1, 3, 2, 0, 1), length(case$y))
      rows <- rep(seq_along(weights), weights)
      weighted <- regress(case$x, case$y, folds = case$folds, weights = weights)
      copied <- regress(case$x[rows, ], case$y[rows], folds = case$folds[rows])
      expect_equal(weighted$path[1:4, 1:4], copied$path[1:4, 1:4])
      expect_equal(coef(weighted, rank = 2), coef(copied, rank = 2))
    }
  })

  test_that(paste(name, "has the held-out errors of cross_validate()"), {
    # The last fold has the only car with 8 carburettors, so without it that column is constant.
    cars <- transform(mtcars[c("mpg", "wt", "hp", "qsec")], rare = as.double(mtcars$carb == 8))
    folds <- rep(1:4, each = 8)
    refitted <- cross_validate(mpg ~ ., cars, regress, list(rank = 0:3), folds, "mse")
    expect_equal(regress(mpg ~ ., cars, folds = folds)$path$mse[1:4], refitted$mean)
  })

  test_that(paste(name, "finds no component in noise, and those that were planted"), {
    withr::local_seed(1)
    ranks <- replicate(20, {
      factors <- matrix(rnorm(400), 200)
      x <- factors[, c(1, 1, 1, 1, 2, 2)] + rnorm(1200, sd = 0.3)
      noise <- rnorm(200)
      c(regress(x, noise, folds = 5)$rank, regress(x, rowSums(factors) + noise / 3, folds = 5)$rank)
    })
    expect_lte(sum(ranks[1, ] > 0), 5)
    expect_gte(sum(ranks[2, ] == 2), 15)
    expect_gte(min(ranks[2, ]), 2)
  })
}

test_that("an exact fit takes the least rank that gives it", {
  x <- spectra(40, 6)$x
  y <- fit_pca(x)$x[, 2]
  expect_identical(fit_pls(x, y, rank = 6)$path$y_explained[2:7] > 1 - 1e-12, rep(TRUE, 6))
  expect_identical(fit_pls(x[, c(1, 1, 1)] %*% diag(1:3), x[, 1], folds = rep(1:4, 10))$rank, 1L)
})

test_that("cross_validate() gives these fits an exposure as the weights of a rate", {
  book <- policy_book(200)
  scored <- function(model, ...) {
    folds <- rep(1:4, 50)
    cross_validate(claims ~ age + power, book, model, folds = folds, exposure = "years", ...)$mean
  }
  expect_equal(scored(fit_pls, rank = 2), scored(lm))
})

test_that("a plan's reduction may choose no component, in a fold or in all", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(100), b = rnorm(100), y = rnorm(100))
  reduced <- function(with) {
    fitted(fit_features(feat_reduce(feat_plan(y ~ .), c(a, b), with), data))
  }
  expect_named(reduced(function(x, y, ...) fit_pls(x, y, rank = 0)), "y")
  scores <- reduced(function(x, y, ...) fit_pls(x, y, rank = as.integer(nrow(x) == 100)))$PLS1
  expect_lt(sd(scores), 0.2)
})
