cars <- transform(mtcars, gear = c("three", "four", "five")[gear - 2])

# Every way to have an expression computed for new rows, as a function that gives a row's answer.
learners <- list(
  mutate = function(term, env, data) {
    plan <- rlang::inject(feat_mutate(feat_plan(mpg ~ .), z = !!rlang::new_quosure(term, env)))
    fit <- fit_features(plan, data)
    function(rows = NULL) predict(unserialize(serialize(fit, NULL)), rows)$z
  },
  selection = function(term, env, data) {
    fit <- select_stepwise(
      as.formula(call("~", quote(mpg), call("I", term)), env),
      data,
      min_size = 1
    )
    function(rows = NULL) unname(predict(unserialize(serialize(fit, NULL)), rows))
  },
  discriminant = function(term, env, data) {
    fit <- fit_lda(as.formula(call("~", quote(am), call("I", term)), env), data)
    function(rows = NULL) unname(predict(unserialize(serialize(fit, NULL)), rows, "prob")[, 1])
  }
)

for (name in names(learners)) {
  test_that(paste0(name, ": a row's answer depends on no other row, and on no workspace"), {
    for (term in alist(
      wt - mean(wt),
      (wt - min(wt)) / diff(range(wt)),
      as.numeric(scale(wt))^2,
      cut(wt, quantile(wt), include.lowest = TRUE),
      ecdf(wt)(wt),
      tapply(wt, gear, mean)[gear],
      sapply(wt, function(one) one / max(wt) + cap),
      {
        middle <- median(wt)
        abs(wt - middle)
      },
      replace(wt, which(wt > cap), cap),
      wt + rep(1, length(wt)),
      pmin(wt, limits$high),
      shrink(wt),
      curve(wt),
      nchar(gear) + wt,
      relevel(factor(gear), "three"),
      sd * wt / sd(wt),
      wt * exp(1) + pi
    )) {
      env <- local(envir = new.env(parent = globalenv()), {
        cap <- sd <- 3
        limits <- list(high = 4)
        shrink <- function(values) helper(values) / cap
        helper <- function(values) sqrt(values + stats::median(1:3))
        curve <- approxfun(1:6, (1:6)^2)
        environment()
      })
      answer <- learners[[name]](term, env, cars)
      trained <- answer()
      rm(list = ls(env), envir = env)
      for (rows in list(20, c(3, 16), 32:1, integer())) {
        expect_equal(
          answer(cars[rows, ]),
          trained[rows],
          label = deparse1(term),
          ignore_attr = "names"
        )
      }
    }
  })

  test_that(paste0(name, ": what cannot be frozen is refused by name"), {
    fill <- function(values) ifelse(is.na(values), mean(values, na.rm = TRUE), values)
    trim <- function(values) ifelse(values > 9, median(values), values)
    for (term in alist(
      rank(wt),
      cumsum(wt),
      c(0, diff(wt)),
      ave(wt, gear),
      cut(wt, 3),
      fill(wt),
      trim(wt),
      as.integer(factor(gear))
    )) {
      expect_refusal(
        learners[[name]](term, environment(), cars)(cars[1:2, ]),
        "depends on other rows",
        if (name == "mutate") "`z`" else deparse1(term)
      )
    }
  })
}

test_that("a summary in a branch that training never took is the training rows'", {
  plan <- feat_mutate(feat_plan(~x), z = ifelse(x > 500 | is.na(x), mean(x, na.rm = TRUE), x))
  fit <- fit_features(plan, data.frame(x = 1:10))
  expect_equal(predict(fit, data.frame(x = c(NA, 900, 400)))$z, c(5.5, 5.5, 400))
})

test_that("a dependent term stops only the predictions that use it", {
  fit <- select_stepwise(mpg ~ wt + rank(carb %% 2), cars, criterion = "bic")
  expect_equal(predict(fit, cars[1, ]), predict(lm(mpg ~ wt, cars), cars[1, ]))
  ranked <- select_stepwise(mpg ~ rank(wt), cars)
  expect_equal(fitted(ranked), fitted(lm(mpg ~ rank(wt), cars)))
  shifted <- select_stepwise(carb ~ hp + offset(log(wt / mean(wt))), cars, poisson)
  expect_equal(predict(shifted, cars[3, ]), fitted(shifted)[3])
})

test_that("a step takes its constants when it is added, and understands the pronouns", {
  plans <- list()
  for (power in 1:2) {
    plans[[power]] <- feat_mutate(feat_plan(~wt), z = wt^power)
  }
  expect_equal(fitted(fit_features(plans[[1]], cars))$z, cars$wt)
  wt <- 10
  twice <- function(plan, column) feat_mutate(plan, z = 2 * {{ column }} + .env$wt + .data$hp)
  fit <- fit_features(twice(feat_plan(~ wt + hp), wt - mean(wt) + power), cars)
  expect_equal(predict(fit, cars[1, ])$z, 2 * (2.62 - mean(cars$wt) + 2) + 10 + 110)
  expect_match(tidy(fit)$expression, "mean(wt)", fixed = TRUE)
  skip_if_not_installed("dplyr")
  plan <- feat_mutate(feat_plan(~wt), z = dplyr::case_when(wt > power ~ mean(wt), TRUE ~ 0))
  expect_equal(predict(fit_features(plan, cars), data.frame(wt = c(1, 9)))$z, c(0, mean(cars$wt)))
})

test_that("a computed factor has the training levels in any batch", {
  fit <- fit_features(feat_mutate(feat_plan(~cyl), z = factor(cyl)), cars)
  expect_identical(predict(fit, data.frame(cyl = c(8, 5)))$z, factor(c(8, 5), c(4, 6, 8, 5)))
})

test_that("a selection's formula keeps its constants, and sees its caller", {
  cap <- 3
  fit <- select_stepwise(mpg ~ pmin(wt, cap), cars)
  cap <- 2
  own <- 1:32
  expected <- lm(mpg ~ pmin(wt, 3), cars, weights = own)
  expect_equal(fitted(lm(formula(fit), cars, weights = own)), fitted(expected))
})

test_that("interactions do not follow options(contrasts) after the fit", {
  fit <- fit_lda(am ~ wt * factor(cyl), cars)
  expect_equal(
    withr::with_options(list(contrasts = c("contr.sum", "contr.poly")), predict(fit, cars, "prob")),
    predict(fit, type = "prob")
  )
})

test_that("cross-validation takes a formula's summaries from the training rows", {
  score <- function(formula) cross_validate(formula, cars, lm, folds = 1:32)$mean
  expect_equal(score(mpg ~ I(wt - mean(wt))), score(mpg ~ wt))
  expect_equal(score(mpg ~ scale(wt) + poly(hp, 2)), score(mpg ~ wt + hp + I(hp^2)))
  expect_refusal(score(mpg ~ rank(wt)), "rank(wt)", "other rows")
})

test_that("Gower's ranges are the reference rows'", {
  old <- data.frame(a = c(0, 4, 10), s = c("u", "v", "w"))
  new <- data.frame(a = c(5, 100), s = c("w", "z"))
  expect_equal(distance_matrix(new, old, "gower")[1, ], c(0.75, 0.55, 0.25))
  expect_equal(distance_matrix(old, new[1, ], "gower")[, 1], c(0.75, 0.55, 0.25))
  expect_equal(distance_neighbors(old, new, 2, "gower")$distance[1, ], c(0.25, 0.55))
})

test_that("under Gower, a column that is all TRUE counts as agreement", {
  x <- data.frame(a = c(0, 1), flag = TRUE)
  expect_equal(as.vector(distance_matrix(x, metric = "gower")), 0.5)
})
