for (kind in outcome_kinds) {
  test_that(paste("decisions on", kind, "data leave noise, and find a planted signal"), {
    withr::local_seed(1)
    quick <- "filter|feat_(bin|lump|select)|AIC|BIC|parallel|elbow"
    noise <- finding_rates(kind, FALSE, 20, quick)
    expect_identical(
      names(which(noise * 20 > qbinom(0.9995, 20, nominal_rates[names(noise)]))),
      character()
    )
    expect_identical(names(which(finding_rates(kind, TRUE, 3, quick) < 0.6)), character())
  })
}

test_that("out-of-fold features and the simplest candidate leave noise too", {
  withr::local_seed(1)
  slow <- "target|neighbors|reduce|lasso|simplest|discover|interactions|territory"
  expect_lt(max(finding_rates("counts", FALSE, 12, slow)), 0.45)
  expect_equal(min(finding_rates("counts", TRUE, 2, slow)), 1)
})

test_that("a small tail that clearly differs gets its own bin", {
  withr::local_seed(1)
  data <- data.frame(age = c(sample(18:20, 300, TRUE), sample(21:80, 29700, TRUE)), e = runif(3e4))
  data$y <- rpois(3e4, data$e * ifelse(data$age <= 20, 0.4, 0.1))
  bins <- stepped(list(data = data, exposure = "e"), y ~ age, feat_bin, age, method = "supervised")
  expect_identical(as.integer(bins$age), 1L + (data$age > 20))
})
