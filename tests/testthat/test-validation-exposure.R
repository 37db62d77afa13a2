book <- withr::with_seed(1, {
  data <- data.frame(x = rnorm(600), tenure = runif(600), household = sample(150, 600, TRUE))
  data$e <- 0.05 + data$tenure * runif(600)
  transform(data, y = rpois(600, 2 * e * exp(0.5 * x)))
})
folds <- rep(1:4, 150)

test_that("the exposure reaches each model and the measure", {
  by_fold <- vapply(1:4, FUN.VALUE = 0, function(fold) {
    model <- glm(y ~ x + offset(log(e)), poisson, book[folds != fold, ])
    test <- book[folds == fold, ]
    mean(poisson()$dev.resids(test$y, predict(model, test, "response"), 1))
  })
  models <- list(base = glm, occam = fit_glm)
  for (exposure in list("e", book$e)) {
    result <- cross_validate(
      y ~ x,
      book,
      models,
      NULL,
      folds,
      exposure = exposure,
      family = poisson
    )
    expect_equal(result$mean, rep(mean(by_fold), 2), tolerance = 1e-6)
  }
  given <- function(truth, estimate, weights, exposure) mean(exposure)
  expect_equal(
    cross_validate(y ~ x, book, lm, NULL, folds, given, exposure = "e")$mean,
    mean(book$e)
  )
  expect_refusal(cross_validate(y > 0 ~ x, book, fit_lda, exposure = "e"), "exposure")
})

test_that("the Gini ranks by rate and adds up exposure", {
  expect_equal(score_predictions(book$y, 0.3 * book$e, exposure = book$e)$gini, 0)
  rate <- exp(book$x)
  line <- order(rate)
  heights <- cumsum(book$y[line]) / sum(book$y)
  area <- sum(book$e[line] / sum(book$e) * (heights + c(0, head(heights, -1))) / 2)
  expect_equal(score_predictions(book$y, rate * book$e, exposure = book$e)$gini, 1 - 2 * area)
})

test_that("candidates are compared by their differences in each fold", {
  errors <- sapply(list(y ~ x, y ~ x + tenure), function(formula) {
    vapply(1:4, FUN.VALUE = 0, function(fold) {
      test <- book[folds == fold, ]
      mean(abs(test$y - predict(lm(formula, book[folds != fold, ]), test)))
    })
  })
  result <- cross_validate(list(one = y ~ x, two = y ~ x + tenure), book, lm, NULL, folds, "mae")
  expect_equal(result$se_behind, c(sd(errors[, 1] - errors[, 2]) / 2, 0))
})

test_that("a grid varies a step's settings", {
  plan <- function(bins) feat_bin(feat_plan(y ~ x, exposure = "e"), x, bins)
  score <- function(plan, grid = NULL) {
    cross_validate(plan, book, fit_glm, grid, folds, family = poisson)
  }
  expect_equal(
    score(plan(5), list(bins = c(2, 8)))$mean,
    c(score(plan(2))$mean, score(plan(8))$mean)
  )
})

test_that("groups stay together in a plan's own folds", {
  twins <- withr::with_seed(1, data.frame(id = 1:200, y = rnorm(200))[rep(1:200, 3), ])
  twins$code <- twins$id
  seen <- numeric()
  spy <- function(formula, data) {
    seen <<- c(seen, cov(data$code, data$y))
    lm(y ~ 1, data)
  }
  withr::local_seed(1)
  cross_validate(feat_target(feat_plan(y ~ code), code, 0), twins, spy, folds = 3, group = "id")
  expect_equal(seen, numeric(3))
})

test_that("smoothing moves kNN's shares towards the prior, and a zero has a finite log loss", {
  data <- transform(book, claimed = y > 2)
  shares <- function(...) predict(fit_knn(claimed ~ x, data, k = 5, ...), data[1:50, ], "prob")[, 2]
  expect_equal(shares(smoothing = 2), (5 * shares() + 2 * mean(data$claimed)) / 7)
  expect_true(is.finite(score_predictions(c(TRUE, FALSE, TRUE), c(0, 0.2, 0.9))$log_loss))
})

test_that("`given` leaves a step only what other columns do not explain", {
  withr::local_seed(1)
  data <- data.frame(age = runif(4000), e = runif(4000))
  data <- transform(data, licence = age + rnorm(4000, 0, 0.1), y = rpois(4000, e * exp(2 * age)))
  bins <- function(...) {
    plan <- feat_plan(y ~ age + licence, exposure = "e")
    plan <- feat_bin(plan, licence, method = "supervised", ...)
    length(unique(fitted(fit_features(plan, data))$licence))
  }
  expect_identical(c(bins(), bins(given = age)), c(5L, 1L))
})

test_that("a plan that keeps nothing is scored by the overall rate, whatever the model", {
  none <- function(formula, ...) feat_select(feat_plan(formula, ...), alpha = 0)
  data <- transform(book, high = tenure > 0.7)
  models <- list(lda = fit_lda, knn = fit_knn, glm = fit_glm)
  classes <- cross_validate(
    none(high ~ x),
    data,
    models,
    NULL,
    folds,
    "log_loss",
    family = binomial
  )
  expect_equal(classes$mean, rep(classes$mean[3], 3))
  models <- list(knn = fit_knn, lm = lm)
  rates <- cross_validate(none(y ~ household, exposure = "e"), data, models, NULL, folds)
  expect_equal(rates$mean[1], rates$mean[2])
})
