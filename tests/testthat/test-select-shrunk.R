test_that("the shrunk path and its predictions are glmnet's, in original units", {
  skip_if_not_installed("glmnet")
  book <- policy_book(300)
  formula <- claims ~ age + power * fuel
  x <- model.matrix(formula, book)[, -1]
  settings <- list(foldid = rep(1:3, 100), nlambda = 12)
  for (alpha in c(0, 0.5, 1)) {
    fit <- rlang::exec(
      select_lasso,
      formula,
      book,
      poisson,
      exposure = "years",
      alpha = alpha,
      penalty = "best",
      !!!settings
    )
    same <- rlang::exec(
      converged_glmnet,
      x,
      book$claims,
      family = "poisson",
      offset = log(book$years),
      alpha = alpha,
      !!!settings
    )
    expect_equal(fit$path$lambda[1:8], same$lambda[1:8], tolerance = 1e-6)
    path <- t(as.matrix(coef(same$glmnet.fit)))
    expect_equal(fit$path$shrunk[1:8, ], path[1:8, ], ignore_attr = TRUE, tolerance = 2e-3)
    expect_equal(coef(fit, shrunk = TRUE), coef(same, "lambda.min")[, 1], tolerance = 2e-3)
    expect_equal(
      unname(predict(fit, book, shrunk = TRUE)),
      c(predict(same, x, "lambda.min", newoffset = log(book$years), type = "response")),
      tolerance = 2e-3
    )
  }
})

cars_by <- function(...) select_lasso(mpg ~ ., mtcars, foldid = rep(1:4, 8), nlambda = 20, ...)

test_that("the simplest penalty is larger than the best, and a size has its own coefficients", {
  simplest <- cars_by()
  best <- cars_by(penalty = "best")
  expect_identical(which(best$path$chosen), which.min(best$path$loss))
  expect_lt(which(simplest$path$chosen), which(best$path$chosen))
  expect_identical(sum(coef(best, size = 3, shrunk = TRUE)[-1] != 0), 3L)
  expect_equal(coef(best), coef(lm(formula(best), mtcars)))
})

test_that("ridge regression says what it is, and is validated with its penalty", {
  ridge <- cars_by(alpha = 0)
  expect_output(print(ridge), "Ridge regression for mpg")
  expect_identical(unname(ridge$path$shrunk[1, -1]), numeric(10))
  heavy <- list(alpha = 0, lambda = c(1e9, 1e8), nfolds = 3)
  scored <- function(...) cross_validate(..., data = mtcars, folds = rep(1:2, 16), measure = "mse")
  expect_equal(
    withr::with_seed(1, rlang::exec(scored, mpg ~ ., model = select_lasso, !!!heavy))$mean,
    scored(mpg ~ 1, model = lm)$mean,
    tolerance = 1e-5
  )
})

test_that("ridge regression takes more columns than rows", {
  skip_if_not_installed("glmnet")
  data <- blobs(15, 30)
  fit <- select_lasso(x1 ~ ., data, alpha = 0, foldid = rep(1:3, 5), nlambda = 10)
  expect_equal(
    unname(predict(fit, data, shrunk = TRUE)),
    c(cbind(1, as.matrix(data[-1])) %*% coef(fit, shrunk = TRUE))
  )
})
