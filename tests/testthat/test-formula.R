test_that("a formula and a table give the same fit, however they are passed", {
  expected <- predict(fit_lda(iris[1:4], iris$Species), iris, "prob")
  fits <- list(
    fit_lda(Species ~ ., iris),
    fit_lda(data = iris, Species ~ .),
    fit_lda(formula = Species ~ ., data = iris),
    fit_lda(iris, "Species"),
    fit_lda(Species ~ . - id, cbind(iris, id = paste0("p", 1:150))),
    fit_lda(Species ~ ., cbind(iris, w = 2), weights = "w")
  )
  for (fit in fits) {
    expect_equal(predict(fit, iris[1:4], "prob"), expected)
  }
})

test_that("transformations and interactions are computed again for new rows", {
  skip_if_not_installed("MASS")
  degree <- 2
  formula <- factor(vs) ~ poly(wt, degree) + log(hp) * factor(am)
  fit <- fit_lda(formula, mtcars)
  expected <- predict(MASS::lda(formula, mtcars))$posterior
  for (rows in list(1:32, 5, integer())) {
    expect_equal(
      predict(fit, mtcars[rows, ], "prob"),
      expected[rows, , drop = FALSE],
      ignore_attr = TRUE
    )
  }
  expect_named(predict(fit, mtcars[5, ]), "Hornet Sportabout")
  new <- transform(mtcars[1:3, ], am = c(2, 1, 1), wt = c(3, NA, 3))
  expect_warning(classes <- predict(fit, new), "factor\\(am\\)")
  expect_identical(unname(is.na(classes)), c(TRUE, TRUE, FALSE))
})

test_that("formulas that would leak or mislead are refused", {
  expect_refusal(fit_knn(mpg ~ wt + log(mpg), mtcars), "outcome")
  expect_refusal(fit_knn(mpg ~ wt + hp, mtcars, weights = "wt"), "wt")
  expect_refusal(fit_knn(mpg ~ weight, mtcars), "weight", "not a column")
  expect_refusal(fit_knn(mpg ~ wt + offset(hp), mtcars), "offset")
  expect_refusal(fit_knn(~wt, mtcars), "outcome")
  expect_refusal(fit_knn(mpg ~ wt), "data")
  expect_refusal(fit_knn(mpg ~ log(am), mtcars), "log(am)", "row 4")
  expect_refusal(fit_knn(mtcars, c(NA, 1:31)), "outcome", "row 1")
  expect_refusal(fit_knn(mtcars, 1:16), "16 values for 32 rows")
})

test_that("a boundary plot shows the classes that predict() gives", {
  local_null_device()
  for (fit in list(
    fit_lda(Species ~ ., iris),
    fit_qda(Species ~ log(Petal.Width), iris),
    fit_knn(Species ~ ., iris)
  )) {
    grid <- plot(fit)
    expect_setequal(as.character(grid$.class[!is.na(grid$.class)]), levels(iris$Species))
  }
  grid <- plot(fit_lda(Species ~ ., iris), c("Sepal.Width", "Petal.Width"))
  expect_identical(grid$.class, predict(fit_lda(Species ~ ., iris), grid))
  expect_refusal(plot(fit, "Species"), "numeric")
})
