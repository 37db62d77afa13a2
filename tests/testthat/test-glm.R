precise <- list(epsilon = 1e-13, maxit = 200)

# `same` is glm()'s fit of the same model.
expect_same_glm <- function(fit, same, data) {
  near <- function(ours, theirs) expect_equal(ours, theirs, tolerance = 1e-5, ignore_attr = TRUE)
  expect_identical(names(coef(fit)), names(coef(same)))
  for (method in list(coef, vcov, fitted, deviance, df.residual, nobs, AIC, BIC)) {
    near(method(fit), method(same))
  }
  for (type in c("deviance", "pearson", "working", "response")) {
    near(residuals(fit, type), residuals(same, type))
  }
  near(coef(summary(fit)), coef(summary(same)))
  near(glance(fit)$null.deviance, same$null.deviance)
  near(predict(fit, data[9:1, ]), predict(same, data[9:1, ], type = "response"))
  near(predict(fit, data[9:1, ], "link"), predict(same, data[9:1, ]))
}

both_fits <- function(formula, data, family) {
  same <- do.call(glm, list(formula, family, data, data$w, control = precise))
  list(fit = fit_glm(formula, data, family, "w"), same = same)
}

test_that("every family and link gives glm's numbers", {
  for (seed in 1:11) {
    problem <- rating_problem(seed)
    with(
      both_fits(problem$formula, problem$data, problem$family),
      expect_same_glm(fit, same, problem$data)
    )
  }
})

test_that("so do quasi families, and models with no intercept or no terms", {
  data <- rating_problem(2)$data
  cases <- list(
    list(y ~ a + f + offset(log(expo)), quasipoisson()),
    list(y > 6 ~ a + f, quasibinomial()),
    list(y + 1 ~ a + f, quasi("log", "mu^2")),
    list(y + 1 ~ a + f, quasi(power(1 / 3), "mu")),
    list(y ~ f + a - 1, poisson()),
    list(y ~ b - 1, gaussian()),
    list(y ~ 1 + offset(log(expo)), poisson()),
    list(cbind(y, 30) ~ a + g, binomial())
  )
  for (case in cases) {
    with(both_fits(case[[1]], data, case[[2]]), expect_same_glm(fit, same, data))
  }
})

test_that("intervals and tests of terms are glm's", {
  skip_if_not_installed("MASS")
  for (seed in 1:4) {
    problem <- rating_problem(seed)
    fits <- both_fits(y ~ a + f + flag, problem$data, problem$family)
    expect_equal(confint(fits$fit), suppressMessages(confint(fits$same)), tolerance = 1e-3)
    expect_equal(confint(fits$fit, method = "wald"), confint.default(fits$same), tolerance = 1e-5)
    for (test in c("LRT", if (seed %in% c(1, 4)) "F")) {
      expect_equal(
        drop1(fits$fit, test = test),
        drop1(fits$same, test = test),
        tolerance = 1e-5,
        ignore_attr = "heading"
      )
    }
  }
})

test_that("an exposure is an offset, or the weight of a rate", {
  data <- rating_problem(2)$data
  offset <- glm(y ~ a + f + offset(log(expo)), poisson, data, control = precise)
  fit <- fit_glm(y ~ a + f, data, poisson, exposure = "expo")
  expect_same_glm(fit, offset, data)
  expect_equal(predict(fit, data, exposure = 1) * data$expo, predict(fit, data))
  expect_false("expo" %in% names(coef(fit_glm(y ~ ., data, poisson, exposure = "expo"))))
  rate <- lm(y / expo ~ a + f, data, weights = expo)
  fit <- fit_glm(y ~ a + f, data, exposure = "expo")
  expect_equal(coef(fit), coef(rate))
  expect_equal(predict(fit, data), unname(fitted(rate)) * data$expo)
  by_vector <- fit_glm(y ~ a, data, poisson, exposure = data$expo)
  expect_refusal(predict(by_vector, data), "exposure")
  data$expo[3] <- 0
  expect_refusal(fit_glm(y ~ a, data, poisson, exposure = "expo"), "Row 3 has no exposure")
  data$y[3] <- 0
  expect_equal(
    coef(fit_glm(y ~ a, data, poisson, exposure = "expo")),
    coef(fit_glm(y ~ a, data[-3, ], poisson, exposure = "expo"))
  )
})

test_that("the negative binomial is glm.nb's", {
  skip_if_not_installed("MASS")
  formula <- Days ~ Eth + Sex + Age + Lrn
  same <- MASS::glm.nb(formula, MASS::quine)
  fit <- fit_glm(formula, MASS::quine, "negbin")
  expect_equal(coef(fit), coef(same), tolerance = 1e-5)
  expect_equal(vcov(fit), vcov(same), tolerance = 1e-4)
  expect_equal(AIC(fit), AIC(same))
  expect_match(family(fit)$family, "1.27", fixed = TRUE)
  known <- MASS::negative.binomial(2)
  expect_equal(
    coef(fit_glm(formula, MASS::quine, known)),
    coef(glm(formula, known, MASS::quine, control = precise)),
    tolerance = 1e-5
  )
})

test_that("Tweedie fits are those of statmod's family, and the power is mgcv's", {
  skip_if_not_installed("mgcv")
  skip_if_not_installed("statmod")
  data <- transform(rating_problem(2, 1500)$data, w = 1)
  data$y <- withr::with_seed(1, mgcv::rTweedie(exp(0.4 * data$a), 1.4, 2))
  fits <- both_fits(y ~ a + f, data, statmod::tweedie(1.6, 0))
  expect_equal(coef(summary(fits$fit)), coef(summary(fits$same)), tolerance = 1e-5)
  expect_equal(deviance(fits$fit), deviance(fits$same))
  expect_equal(coef(fit_glm(y ~ a + f, data, mgcv::Tweedie(1.6, "log"))), coef(fits$fit))
  withr::local_package("mgcv")
  same <- mgcv::gam(y ~ a + f, mgcv::tw(), data, method = "ML")
  fit <- fit_glm(y ~ a + f, data, "tweedie")
  expect_equal(log2(family(fit)$variance(2)), same$family$getTheta(TRUE), tolerance = 0.003)
  expect_equal(coef(fit), coef(same), tolerance = 0.003)
})

test_that("a Poisson fit prints its dispersion, and bad families are refused", {
  fit <- fit_glm(breaks ~ wool + tension, warpbreaks, poisson)
  expect_output(print(fit), "4.26")
  expect_refusal(fit_glm(breaks ~ wool, warpbreaks, "pareto"), "family")
  expect_refusal(fit_glm(-breaks ~ wool, warpbreaks, "tweedie"), "row 1")
  expect_refusal(fit_glm(breaks ~ 0, warpbreaks), "neither")
})

test_that("the null deviance is glm()'s, whether or not it has a formula", {
  rows <- withr::with_seed(1, data.frame(x = runif(80), y = rpois(80, 3) + 1, w = runif(80) + 0.5))
  for (family in list(poisson(), poisson("sqrt"), Gamma("log"), gaussian("log"))) {
    for (formula in c(y ~ x, y ~ x + offset(w / 4))) {
      expected <- glm(formula, family, rows, w, control = list(epsilon = 1e-12))$null.deviance
      expect_equal(glance(fit_glm(formula, rows, family, "w"))$null.deviance, expected)
    }
  }
})
