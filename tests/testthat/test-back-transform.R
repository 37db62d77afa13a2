test_that("each method follows its formula, in any base", {
  model <- lm(log(amount) ~ cause, claims)
  naive <- exp(fitted(model))
  expect_equal(back_transform(model), naive * mean(exp(residuals(model))))
  expect_equal(
    back_transform(model, claims[1:3, ], "lognormal"),
    naive[1:3] * exp(sigma(model)^2 / 2)
  )
  expect_equal(back_transform(model, method = "naive"), naive)
  expect_equal(sum(back_transform(model)) / sum(claims$amount), 1, tolerance = 0.05)
  expect_equal(back_transform(lm(log10(amount) ~ cause, claims)), back_transform(model))
  expect_equal(
    back_transform(select_stepwise(log(amount) ~ cause, claims)),
    unname(back_transform(model))
  )
  expect_equal(unname(back_transform(lm(log(amount + 5) ~ 1, claims))[1]), mean(claims$amount))
  expect_refusal(back_transform(lm(amount ~ cause, claims)), "logarithm")
  expect_refusal(back_transform(glm(amount ~ cause, Gamma("log"), claims)), "response")
})
