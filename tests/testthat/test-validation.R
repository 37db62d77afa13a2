test_that("splits cover the rows, in their shares, strata and groups", {
  withr::local_seed(1)
  data <- data.frame(
    id = 1:1000,
    rare = rep(c(TRUE, FALSE), c(50, 950)),
    policy = sample(300, 1000, TRUE),
    cost = rexp(1000)
  )
  parts <- split_holdout(data, strata = "rare")
  expect_identical(sapply(parts, nrow), c(train = 600L, validation = 200L, test = 200L))
  expect_identical(
    sapply(parts, function(part) sum(part$rare)),
    c(train = 30L, validation = 10L, test = 10L)
  )
  expect_setequal(unlist(lapply(parts, `[[`, "id")), 1:1000)
  folds <- split_folds(data, 5, strata = "rare", group = "policy")
  expect_true(all(tapply(folds, data$policy, function(f) length(unique(f))) == 1))
  expect_lte(diff(range(table(folds))), 4)
  expect_lte(diff(range(table(folds[data$rare]))), 4)
  expect_lt(sd(tapply(data$cost > 2, split_folds(data, 5, strata = "cost"), mean)), 0.02)
  expect_false(identical(split_folds(data), split_folds(data)))
  expect_setequal(split_folds(data[1:7, ], 7), 1:7)
  expect_refusal(split_folds(data, 3, group = "rare"), "2 groups")
  expect_refusal(split_holdout(data, c(a = 0.5, b = 0.4)), "add up")
  expect_refusal(split_folds(data, strata = c(NA, 1:999)), "row 1")
})

test_that("class scores follow their definitions", {
  withr::local_seed(1)
  prob <- round(runif(200), 1)
  truth <- runif(200) < prob
  weights <- rexp(200)
  scores <- score_predictions(truth, prob, weights, cutoff = 0.3)
  wins <- (sign(outer(prob[truth], prob[!truth], "-")) + 1) / 2
  expect_equal(scores$auc, weighted.mean(wins, outer(weights[truth], weights[!truth])))
  expect_equal(scores$accuracy, weighted.mean((prob > 0.3) == truth, weights))
  expect_equal(scores$sensitivity, weighted.mean(prob[truth] > 0.3, weights[truth]))
  expect_equal(scores$specificity, weighted.mean(prob[!truth] <= 0.3, weights[!truth]))
  expect_equal(scores$log_loss, -weighted.mean(dbinom(truth, 1, prob, log = TRUE), weights))
  expect_equal(
    score_predictions(truth, cbind("TRUE" = prob, "FALSE" = 1 - prob), weights, 0.3)[1:6],
    scores[1:6]
  )
  expect_equal(score_predictions(truth + 0, prob, weights, 0.3)$auc, scores$auc)
  predicted <- predict(fit_lda(Species ~ Sepal.Width, iris))
  expect_equal(
    score_predictions(iris$Species, predicted)$confusion,
    table(predicted, truth = iris$Species)
  )
  expect_identical(
    score_predictions(c(TRUE, TRUE), c(0.2, 0.9))[c("accuracy", "auc")],
    list(accuracy = 0.5, auc = NA_real_)
  )
})

test_that("numeric scores follow their definitions", {
  truth <- c(0, 10, 20, 30, 40)
  estimate <- c(5, 5, 25, 20, 45)
  scores <- score_predictions(truth, estimate)
  expect_equal(c(scores$rmse, scores$mae), c(sqrt(40), 6))
  expect_equal(
    scores$poisson_deviance,
    2 * mean(dpois(truth, truth, TRUE) - dpois(truth, estimate, TRUE))
  )
  expect_equal(scores$gini, 2 * sum(truth * (rank(estimate) - 3)) / 5 / sum(truth))
  weighted <- score_predictions(truth, estimate, c(2, 1, 1, 1, 3))
  expect_equal(
    weighted[1:4],
    score_predictions(truth[c(1, 1:5, 5, 5)], estimate[c(1, 1:5, 5, 5)])[1:4]
  )
  local_null_device()
  expect_equal(plot(scores)$actual, rep(c(5, 5, 30, 20, 40), each = 2))
  expect_identical(range(plot(scores, "lorenz")), c(0, 1))
  expect_refusal(score_predictions(truth, estimate[-1]), "4 rows")
  expect_refusal(score_predictions(truth, replace(estimate, 2, NA)), "row 2")
  expect_refusal(score_predictions(truth > 10, estimate), "probabilities")
})

by_hand <- function(data, folds, score) {
  scores <- vapply(
    split(seq_len(nrow(data)), folds),
    function(held) score(data[-held, ], data[held, ]),
    0
  )
  c(mean(scores), sd(scores) / sqrt(length(scores)))
}

test_that("cross-validation equals a loop over the folds", {
  folds <- rep(1:4, 8)
  result <- cross_validate(mpg ~ wt, mtcars, lm, folds = folds)
  expected <- by_hand(mtcars, folds, function(train, test) {
    mean((test$mpg - predict(lm(mpg ~ wt, train), test))^2)
  })
  expect_equal(c(result$mean, result$se), expected / c(1, 2) / sqrt(expected[1]))
  formula <- carb ~ hp + offset(log(wt))
  result <- cross_validate(formula, mtcars, glm, folds = folds, family = poisson)
  expected <- by_hand(mtcars, folds, function(train, test) {
    mean(poisson()$dev.resids(
      test$carb,
      predict(glm(formula, poisson, train), test, "response"),
      1
    ))
  })
  expect_equal(c(result$mean, result$se), expected)
  data <- cbind(mtcars[c("mpg", "wt")], w = rep(1:8, each = 4))
  result <- cross_validate(
    mpg ~ .,
    data,
    function(formula, data, ...) lm(formula, data, ...),
    folds = folds,
    weights = "w",
    measure = "mae"
  )
  expected <- by_hand(data, folds, function(train, test) {
    weighted.mean(abs(test$mpg - predict(lm(mpg ~ wt, train, weights = w), test)), test$w)
  })
  expect_equal(c(result$mean, result$se), expected)
})

test_that("a grid of neighbours shares its search, and gives the separate results", {
  folds <- rep(1:5, 30)
  grid <- list(k = c(40, 1, 6), kernel = c("uniform", "distance"))
  searches <- 0
  suppressMessages(trace(
    "sum_neighbors",
    function() searches <<- searches + 1,
    where = asNamespace("occam"),
    print = FALSE
  ))
  withr::defer(suppressMessages(untrace("sum_neighbors", where = asNamespace("occam"))))
  shared <- cross_validate(Species ~ ., iris, fit_knn, grid, folds, "log_loss")
  expect_identical(searches, 10)
  smoothed <- function(...) fit_knn(..., smoothing = 1)
  separate <- cross_validate(Species ~ ., iris, smoothed, grid, folds, "log_loss")
  expect_equal(shared$mean, separate$mean)
  expect_named(shared, c("k", "kernel", "mean", "se", "best", "simplest", "se_behind"))
  close <- shared$mean <= min(shared$mean) + shared$se_behind
  expect_identical(shared$k[shared$simplest], max(shared$k[close]))
  local_null_device()
  expect_identical(plot(shared)$mean, shared$mean)
})

test_that("models and formulas are compared on the same folds", {
  withr::local_seed(1)
  local_null_device()
  models <- list(lda = fit_lda, knn = fit_knn, logit = glm)
  data <- droplevels(iris[51:150, c(1, 2, 5)])
  result <- cross_validate(
    list(one = Species ~ Sepal.Length, two = Species ~ .),
    data,
    models,
    list(k = c(5, 15)),
    5,
    "auc",
    family = binomial
  )
  expect_identical(result$model, rep(c("lda", "knn", "knn", "logit"), 2))
  expect_identical(result$k, rep(c(NA, 5, 15, NA), 2))
  expect_equal(result$mean[1], result$mean[4])
  expect_identical(which(result$best), which.max(result$mean))
  expect_identical(nrow(plot(result)), 8L)
  expect_output(print(result), "AUC")
  expect_refusal(
    cross_validate(list(a = mpg ~ wt, b = log(mpg) ~ wt), mtcars, lm),
    "different outcomes"
  )
  expect_refusal(cross_validate(mpg ~ wt, mtcars, lm, measure = "auc"), "classes")
  expect_refusal(
    cross_validate(mpg ~ wt, mtcars, lm, folds = rep(1:2, 16), group = "cyl"),
    "more than one fold"
  )
})

test_that("an unseen level is scored as the most common, and counted", {
  data <- data.frame(y = c(1, 1, 1, 5, 9, 1, 1, 5), code = c(1, 1, 1, 2, 3, 1, 1, 2))
  data$level <- letters[data$code]
  for (formula in list(y ~ level, y ~ factor(code))) {
    result <- cross_validate(formula, data, lm, folds = rep(1:2, each = 4), measure = "mae")
    expect_equal(result$mean, 1)
    expect_output(print(result), "1\\srow\\shad")
  }
})

test_that("the MSE is the mean of every held-out row's squared error", {
  errors <- rstandard(lm(mpg ~ wt, mtcars), type = "predictive")
  found <- cross_validate(mpg ~ wt, mtcars, lm, folds = 1:32, measure = "mse")
  expect_equal(c(found$mean, found$se), c(mean(errors^2), sd(errors^2) / sqrt(32)))
})
