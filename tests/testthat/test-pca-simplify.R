test_that("the formula, the predictions and the correlation agree", {
  x <- cbind(portfolio(), "odd `name" = 1e9 + blobs(120)$x1, day = as.Date("2020-01-01") + 1:120)
  fit <- fit_pca(x, 4, scale = "all")
  for (component in 1:4) {
    simple <- component_simplify(fit, component, threshold = 0.15)
    values <- eval(formula(simple)[[2]], x)
    expect_equal(predict(simple, x), values, tolerance = 1e-6)
    expect_equal(predict(simple), values, tolerance = 1e-6)
    expect_equal(simple$correlation, cor(values, fit$x[, component]), tolerance = 1e-6)
  }
})

test_that("large, similar loadings become equal, and the rest are dropped", {
  simple <- component_simplify(fit_pca(USArrests))
  expected <- signif(mean(c(0.5358995, 0.5831836, 0.5434321)) / sapply(USArrests[-3], sd), 2)
  expect_equal(simple$coefficients, expected)
  expect_equal(predict(simple, USArrests[-3]), predict(simple))
  expect_output(print(simple), "0.13 * Murder", fixed = TRUE)
  from_covariance <- component_simplify(fit_pca(covariance = cov(USArrests)))
  expect_equal(from_covariance$correlation, simple$correlation)
  local_null_device()
  expect_identical(nrow(plot(simple)), 8L)
  expect_refusal(component_simplify(fit_pca(USArrests), 5), "has 4")
  expect_refusal(component_simplify(fit_pca(USArrests), threshold = 0.9), "0.583")
})
