test_that("the path is that of stats::step, and the fit that of glm", {
  for (seed in 1:33) {
    problem <- rating_problem(seed)
    labels <- attr(terms(problem$formula), "term.labels")
    direction <- c("backward", "forward", "both", "forward")[seed %% 4 + 1]
    criterion <- if (seed %% 5) "aic" else "bic"
    fit <- select_stepwise(
      problem$formula,
      problem$data,
      problem$family,
      direction,
      criterion,
      weights = "w",
      dispersion = "likelihood"
    )
    start <- base_glm(problem, if (direction != "forward") labels)
    base <- suppressWarnings(step(
      start,
      list(upper = reformulate(labels)),
      direction = direction,
      trace = 0,
      k = if (criterion == "aic") 2 else log(250)
    ))
    expect_equal(fit$path$deviance, base$anova[["Resid. Dev"]], tolerance = 1e-7)
    same <- base_glm(problem, fit$selected)
    expect_equal(c(AIC(fit), BIC(fit)), c(AIC(same), BIC(same)))
    expect_equal(tail(fit$path$AIC, 1), AIC(same))
    expect_equal(predict(fit, problem$data), unname(fitted(same)), tolerance = 1e-5)
  }
})

test_that("coefficients have glm's names and values, whatever the terms", {
  data <- transform(
    rating_problem(2)$data,
    o = ordered(g),
    "odd name" = b + 1e6,
    check.names = FALSE
  )
  names(data)[ncol(data)] <- "odd name"
  formulas <- list(
    y ~ poly(a, 2) + o + `odd name`,
    y ~ f * g + flag * a,
    y ~ f + f:a + cut(b, c(0, 5, 9)),
    y ~ g + g:f + offset(log(expo))
  )
  for (formula in formulas) {
    count <- length(attr(terms(formula), "term.labels"))
    fit <- select_stepwise(formula, data, poisson, min_size = count)
    base <- glm(formula, poisson, data)
    expect_equal(coef(fit), coef(base), tolerance = 1e-6)
    for (rows in list(1:9, 4)) {
      expect_equal(
        unname(predict(fit, data[rows, ], "link")),
        unname(predict(base, data[rows, ])),
        tolerance = 1e-6
      )
    }
  }
})

test_that("binomial counts, fractional and zero weights give glm's AIC", {
  data <- transform(rating_problem(3)$data, n = w + 2, half = w / 2 + 0.2, some = w - 1)
  data$hits <- withr::with_seed(1, rbinom(250, data$n, plogis(data$a)))
  fit <- select_stepwise(cbind(hits, n - hits) ~ a + b + f, data, binomial)
  expect_equal(AIC(fit), AIC(glm(formula(fit), binomial, data)))
  fit <- select_stepwise(y ~ a + b + f, data, binomial, weights = "half")
  expect_equal(
    AIC(fit),
    suppressWarnings(AIC(glm(formula(fit), binomial, data, half))),
    tolerance = 1e-6
  )
  fit <- select_stepwise(c ~ a + b + f, data, weights = "some")
  expect_equal(BIC(fit), BIC(lm(formula(fit), data, weights = some)))
})

test_that("size limits hold", {
  expect_length(select_stepwise(mpg ~ ., mtcars, max_size = 1)$selected, 1)
  expect_length(select_stepwise(mpg ~ ., mtcars, min_size = 6)$selected, 6)
  expect_length(select_stepwise(mpg ~ ., mtcars, direction = "forward", min_size = 7)$selected, 7)
  expect_equal(
    predict(select_stepwise(mpg ~ ., mtcars, max_size = 0), mtcars[1, ]),
    c("Mazda RX4" = mean(mtcars$mpg))
  )
})

test_that("aliases, separation and too few rows are named", {
  data <- transform(mtcars, copy = wt * 2, flat = 1, one = "a")
  for (fit in list(select_stepwise(mpg ~ ., data), select_exhaustive(mpg ~ ., data))) {
    expect_equal(coef(fit), coef(lm(mpg ~ wt + qsec + am, mtcars)))
    expect_output(print(fit), "earlier\\sterms:\\scopy,\\sflat")
  }
  expect_warning(
    select_stepwise(am ~ leak + hp, transform(mtcars, leak = am + wt / 100), binomial),
    "separation in leak"
  )
  claims <- data.frame(n = c(rep(1:4, 5), 0, 0, 0), area = rep(c("a", "b", "c"), c(10, 10, 3)))
  expect_warning(select_stepwise(n ~ area, claims, poisson), "separation in area")
  wide <- blobs(12, 20, spread = 5)
  expect_refusal(select_stepwise(x1 ~ ., wide), "20 columns", "12 rows", "forward")
  expect_lt(length(select_stepwise(x1 ~ ., wide, direction = "forward")$selected), 11)
})

test_that("what cannot be selected on is refused", {
  expect_refusal(select_stepwise(mpg ~ ., mtcars, poisson), "offset")
  expect_refusal(
    select_stepwise(carb ~ ., mtcars, quasipoisson, dispersion = "likelihood"),
    "likelihood"
  )
  expect_refusal(select_stepwise(carb ~ wt + offset(log(am)), mtcars, poisson), "offset", "row 4")
  expect_refusal(select_stepwise(mpg ~ wt - 1, mtcars), "intercept")
  expect_refusal(select_stepwise(mpg ~ 1, mtcars), "no terms")
  expect_refusal(select_stepwise(mpg ~ ., mtcars, min_size = 11), "min_size")
  expect_refusal(select_stepwise(Species ~ ., iris), "3 classes")
})

test_that("a long backward search follows step(), with factors among its terms", {
  data <- withr::with_seed(1, {
    x <- matrix(rnorm(200 * 26), 200) + rnorm(200)
    data.frame(x, a = gl(4, 50), b = factor(sample(3, 200, TRUE)), y = x[, 1] + rnorm(200))
  })
  expected <- step(lm(y ~ ., data), trace = 0)
  fit <- select_stepwise(y ~ ., data)
  expect_identical(fit$path$term[-1], sub("- ", "", as.character(expected$anova$Step[-1])))
  expect_equal(coef(fit), coef(expected))
})

test_that("a path names a term that is a sum of others", {
  fit <- select_stepwise(mpg ~ wt + I(hp + wt + qsec), mtcars, direction = "forward", min_size = 2)
  expect_identical(
    trimws(summary(fit)$report$path$step),
    c("start with none", "add wt", "add I(hp + wt + qsec)")
  )
  fit <- select_stepwise(mpg ~ drat + I(100 * wt + drat + hp), mtcars, min_size = 1, max_size = 1)
  expect_identical(trimws(summary(fit)$report$path$step), c("start with all", "drop drat"))
})
