skip_if_not_installed("MASS")

test_that("Smarket gives the published results", {
  skip_if_not_installed("ISLR2")
  market <- split(ISLR2::Smarket, ISLR2::Smarket$Year == 2005)
  confusion <- function(fit) as.vector(t(table(predict(fit, market[[2]]), market[[2]]$Direction)))
  lda <- fit_lda(Direction ~ Lag1 + Lag2, market[[1]])
  expect_equal(as.vector(lda$scaling), c(0.6420190, 0.5135293), tolerance = 1e-6)
  expect_equal(confusion(lda), c(35, 35, 76, 106))
  expect_equal(confusion(fit_qda(Direction ~ Lag1 + Lag2, market[[1]])), c(30, 20, 81, 121))
})

test_that("the fields and predictions are MASS's", {
  x <- portfolio(400)
  x$area <- factor(x$area, c("north", "east", "south"))
  x$fuel <- relevel(x$fuel, names(which.max(table(x$fuel))))
  x$y <- withr::with_seed(1, cut(x$x1 + rnorm(400), 3))
  for (prior in list(as.vector(table(x$y)) / 400, c(0.2, 0.5, 0.3))) {
    fit <- fit_lda(y ~ ., x, prior = prior)
    base <- MASS::lda(y ~ ., x, prior = prior)
    for (field in c("prior", "counts", "means", "svd", "lev", "N")) {
      expect_equal(fit[[field]], base[[field]], ignore_attr = TRUE)
    }
    expect_equal(fit$scaling, signed_like(base$scaling, fit$scaling), ignore_attr = TRUE)
    expect_equal(predict(fit, x, "prob"), predict(base)$posterior, ignore_attr = TRUE)
    scores <- predict(fit, type = "scores")
    expect_equal(scores, signed_like(predict(base)$x, scores), ignore_attr = TRUE)
    fit <- fit_qda(y ~ ., x, prior = prior)
    base <- MASS::qda(y ~ ., x, prior = prior)
    expect_equal(fit$ldet, base$ldet)
    expect_equal(abs(fit$scaling), abs(base$scaling), ignore_attr = TRUE)
    expect_equal(predict(fit, x, "prob"), predict(base)$posterior, ignore_attr = TRUE)
    expect_identical(predict(fit, x), predict(base)$class)
  }
})

posteriors <- function(x, y, weights, covariance_of) {
  parts <- lapply(split(seq_along(y), y), function(rows) cov.wt(x[rows, ], weights[rows]))
  freedom <- tapply(weights, y, function(w) sum(w) - sum(w^2) / sum(w))
  pooled <- Reduce(`+`, Map(function(part, f) part$cov * f, parts, freedom)) / sum(freedom)
  scores <- mapply(parts, tapply(weights, y, sum), FUN = function(part, mass) {
    covariance <- covariance_of(part$cov, pooled)
    log(mass) - (mahalanobis(x, part$center, covariance) + determinant(covariance)$modulus[1]) / 2
  })
  proportions(exp(scores - apply(scores, 1, max)), 1)
}

test_that("weights and shrinkage follow their formulas, with more columns than rows too", {
  withr::local_seed(1)
  for (columns in c(3, 70, 200)) {
    y <- factor(rep(1:3, 20))
    x <- matrix(rnorm(60 * columns), 60) + as.integer(y) / sqrt(columns)
    weights <- runif(60)
    shrunk <- function(covariance, pooled) 0.7 * covariance + 0.3 * diag(diag(pooled))
    lda <- fit_lda(x, y, weights = weights, shrinkage = 0.3)
    expect_equal(
      predict(lda, type = "prob"),
      posteriors(x, y, weights, function(own, pooled) shrunk(pooled, pooled))
    )
    expect_equal(
      predict(fit_qda(x, y, weights = weights, shrinkage = 0.3), type = "prob"),
      posteriors(x, y, weights, shrunk)
    )
  }
  expect_refusal(fit_lda(x, y), "200 features", "60 rows", "shrinkage")
  expect_refusal(fit_qda(x, y), "20 rows", "shrinkage")
})

test_that("collinear columns, unused levels and far classes do no harm", {
  odd <- transform(
    iris,
    sum = Sepal.Length + Petal.Width,
    Species = factor(Species, c("none", levels(Species)))
  )
  for (fit in list(fit_lda, fit_qda)) {
    expected <- predict(fit(Species ~ ., iris), type = "prob")
    expect_equal(predict(fit(Species ~ ., odd), type = "prob"), expected)
    far <- transform(iris, Sepal.Length = Sepal.Length + 1e4 * (Species == "setosa"))
    expect_equal(
      predict(fit(Species ~ ., far), type = "prob")[51:150, ],
      expected[51:150, ],
      tolerance = 1e-5
    )
  }
  expect_identical(
    fit_lda(Species ~ ., iris[1:101, ])$counts,
    c(setosa = 50L, versicolor = 50L, virginica = 1L)
  )
})

test_that("a feature without spread within a class is named, and shrinkage mends it", {
  flat <- transform(iris, Petal.Width = ifelse(Species == "setosa", c(0.3, 0.1 + 0.2), Petal.Width))
  expect_refusal(fit_qda(Species ~ ., flat), "Petal.Width", "setosa", "shrinkage")
  expect_gt(mean(predict(fit_qda(Species ~ ., flat, shrinkage = 0.1)) == iris$Species), 0.95)
  leak <- transform(iris, code = as.integer(Species) / 10)
  expect_refusal(fit_lda(Species ~ ., leak), "code", "separates")
  expect_identical(predict(fit_lda(Species ~ ., leak, shrinkage = 0.001)), iris$Species)
  expect_refusal(fit_qda(Species ~ ., iris[1:101, ]), "virginica", "1 row")
})

test_that("priors, cutoffs and outcomes are checked", {
  fit <- fit_lda(am ~ wt, mtcars, prior = c("1" = 0.3, "0" = 0.7))
  expect_identical(fit$prior, c("0" = 0.7, "1" = 0.3))
  expect_identical(predict(fit, cutoff = 0.1) == 1, unname(predict(fit, type = "prob")[, 2] > 0.1))
  expect_refusal(fit_lda(am ~ wt, mtcars, prior = c(0.5, 0.6)), "add up")
  expect_refusal(fit_lda(mpg ~ wt, mtcars), "numeric")
  expect_refusal(fit_qda(Species ~ ., iris[1:50, ]), "one class")
  local_null_device()
  expect_identical(biplot(fit_lda(Species ~ ., iris))$scores$group, iris$Species)
  expect_equal(round(scree(fit_lda(Species ~ ., iris))$share, 4), c(0.9912, 0.0088))
})
