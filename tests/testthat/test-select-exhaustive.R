test_that("Hitters has the published best subsets", {
  skip_if_not_installed("ISLR2")
  path <- select_exhaustive(Salary ~ ., na.omit(ISLR2::Hitters))$path
  expect_identical(path$size, 1:19)
  expect_identical(path$terms[path$chosen], "AtBat + Hits + Walks + CRBI + Division + PutOuts")
  expect_identical(
    c(which.min(path$BIC), which.min(path$Cp), which.max(path$adj_r_squared)),
    c(6L, 10L, 11L)
  )
})

all_models <- function(labels) {
  sets <- lapply(seq_len(2^length(labels)) - 1, function(bits) {
    labels[bitwAnd(bits, 2^(seq_along(labels) - 1)) > 0]
  })
  Filter(function(set) all(unlist(strsplit(set, ":")) %in% set), sets)
}

test_that("the result is that of brute force", {
  for (seed in c(1:4, 6, 9, 10, 12, 23, 34)) {
    problem <- rating_problem(seed, 120)
    if (seed == 23) {
      problem$data$g <- problem$data$a + problem$data$c
    }
    criterion <- if (seed %% 2) "aic" else "bic"
    most <- if (seed == 34) 2 else 8
    fit <- select_exhaustive(
      problem$formula,
      problem$data,
      problem$family,
      criterion,
      most,
      "w",
      dispersion = "likelihood"
    )
    models <- Filter(
      function(set) length(set) <= most,
      all_models(attr(terms(problem$formula), "term.labels"))
    )
    fits <- lapply(models, base_glm, problem = problem)
    measure <- if (criterion == "aic") AIC else BIC
    expect_equal(measure(fit), min(vapply(fits, measure, 0)))
    if (problem$family$link != "identity") {
      next
    }
    least <- tapply(vapply(fits, deviance, 0), lengths(models), min)[-1]
    expect_equal(tapply(fit$path$deviance, fit$path$size, min)[names(least)], least)
  }
})

test_that("the bound on several drops prunes nothing that matters", {
  for (seed in 1:12) {
    x <- withr::with_seed(seed, matrix(rnorm(200 * 11), 200) + rnorm(200) * (seed %% 3) / 3)
    data <- data.frame(y = x[, 1] + x[, 2] / 5 + 1e9, x[, -1] + 1e9)
    least <- vapply(
      1:10,
      function(size) {
        min(combn(10, size, function(set) {
          sum(.lm.fit(cbind(1, x[, set + 1]), x[, 1] + x[, 2] / 5)$residuals^2)
        }))
      },
      0
    )
    expect_equal(
      subset(select_exhaustive(y ~ ., data)$path, size > 0)$deviance,
      least,
      tolerance = 1e-6
    )
  }
})

test_that("searches that cannot finish are refused, with the alternative", {
  expect_refusal(select_exhaustive(x1 ~ ., blobs(300, 120)), "119 terms", "select_stepwise")
  expect_refusal(select_exhaustive(x1 ~ ., blobs(300, 40), Gamma), "select_stepwise")
  expect_refusal(select_exhaustive(x1 ~ ., blobs(10, 15)), "max_size")
  expect_lte(length(select_exhaustive(x1 ~ ., blobs(10, 15), max_size = 2)$selected), 2)
})

test_that("the lasso keeps whole terms, and returns the same kind of object", {
  for (seed in c(1, 2, 3, 4, 12)) {
    problem <- rating_problem(seed, 3000)
    fit <- withr::with_seed(
      1,
      select_lasso(problem$formula, problem$data, problem$family, "w", nfolds = 4)
    )
    expect_true(any(c("a", "c") %in% fit$selected))
    expect_true(all(unlist(strsplit(fit$selected, ":")) %in% fit$selected))
    expect_equal(AIC(fit), AIC(base_glm(problem, fit$selected)))
    expect_output(print(fit), "Lasso")
  }
})
