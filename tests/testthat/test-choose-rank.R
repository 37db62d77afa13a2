test_that("the variance rule and the elbow read the spectrum", {
  shares <- component_variance(fit_pca(mtcars))
  choice <- choose_rank(mtcars, variance = 0.9)
  expect_equal(choice$cumulative, shares$cumulative)
  expect_identical(which(choice$chosen), which(shares$cumulative >= 0.9)[1])
  expect_identical(which(choose_rank(mtcars, rule = "elbow")$chosen), 2L)
  expect_output(print(choose_rank(mtcars, max_rank = 1)), "short")
})

test_that("cross-validation refits the PCA and the GLM in each fold", {
  withr::local_seed(1)
  x <- blobs(200, 4, spread = 3)
  exposure <- runif(200)
  folds <- rep(1:4, 50)
  signal <- (x$x1 - mean(x$x1)) / 5
  cases <- list(
    list(y = signal + rnorm(200), family = gaussian()),
    list(y = signal + rnorm(200) > 0, family = binomial()),
    list(y = rpois(200, exposure * exp(signal)), family = poisson(), exposure = exposure)
  )
  for (case in cases) {
    choice <- do.call(choose_rank, c(list(x, folds = folds), case))
    offset <- if (is.null(case$exposure)) numeric(200) else log(exposure)
    by_fold <- vapply(1:4, FUN.VALUE = 0, function(fold) {
      held <- folds == fold
      data <- data.frame(
        predict(fit_pca(x[!held, ], 2, weights = case$exposure[!held]), x),
        y = case$y,
        offset
      )
      model <- glm(y ~ PC1 + PC2 + offset(offset), case$family, data[!held, ])
      mean(case$family$dev.resids(data$y[held] + 0, predict(model, data[held, ], "response"), 1))
    })
    expect_equal(
      c(choice$mean[2], choice$se[2]),
      c(mean(by_fold), sd(by_fold) / 2),
      tolerance = 1e-6
    )
    expect_identical(which(choice$chosen), which.min(choice$mean))
  }
})

test_that("a named outcome is not a feature, and every rule plots", {
  local_null_device()
  withr::local_seed(1)
  for (rule in c("variance", "elbow", "cv")) {
    choice <- choose_rank(mtcars, "mpg", rule)
    expect_identical(plot(choice)$rank, 1:10)
    expect_identical(glance(choice)$rank, which(choice$chosen))
  }
})

test_that("outcomes that cannot be fitted are refused", {
  expect_refusal(choose_rank(mtcars, rule = "cv"), "outcome")
  expect_refusal(choose_rank(mtcars, 1:3), "3 values for 32 rows")
  expect_refusal(choose_rank(iris, "Species"), "3 classes")
  expect_refusal(choose_rank(mtcars, "mpg", family = poisson), "offset")
  expect_refusal(choose_rank(mtcars, c(NA, 1:31)), "row 1")
  expect_refusal(choose_rank(mtcars, "mpg", exposure = -mtcars$wt), "exposure")
  expect_refusal(choose_rank(mtcars, "mpg", folds = 40), "only 32 rows")
})
