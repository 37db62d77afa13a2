test_that("an audit names each column's trouble", {
  data <- transform(
    policies,
    paid = paste0("$", power),
    when = format(start_date, "%d/%m/%Y"),
    sex = c("Male", "male "),
    watts = power * 1000,
    flat = 1,
    cost = exp(power / 30)
  )
  data$odd <- as.list(data$power)
  audit <- audit_variables(data)
  of <- function(name) as.list(audit[audit$column == name, ])
  expect_identical(
    c(of("paid")$as_text, of("when")$as_text, of("watts")$duplicate_of),
    c("numbers", "dates", "power")
  )
  expect_identical(of("sex")$spellings, '"Male", "male "')
  expect_identical(of("postcode")[c("code", "outliers")], list(code = TRUE, outliers = 0L))
  expect_identical(of("value")$missing, 80L)
  expect_equal(of("power")$skew, mean(scale(data$power)^3), tolerance = 1e-3)
  expect_identical(of("cost")$outliers, length(boxplot.stats(data$cost, 3)$out))
  for (pair in list(
    c("policy_id", "identifier"),
    c("flat", "constant"),
    c("cost", "feat_log"),
    c("value", "feat_impute"),
    c("odd", "convert")
  )) {
    expect_match(of(pair[1])$suggestion, pair[2])
  }
  lines <- capture.output(print(audit))
  expect_true(length(lines) <= 24 && max(nchar(lines)) <= 80)
  local_null_device()
  expect_identical(plot(audit)$column, names(data))
})

test_that("drift has the textbook's index, against a table or a plan", {
  before <- data.frame(
    x = 1:1000 + 0.5,
    g = rep(c("a", "b"), c(800, 200)),
    zip = rep(1001:1004, 250)
  )
  now <- data.frame(
    x = before$x + 50,
    g = rep(c("A", "b", "c"), c(500, 499, 1)),
    zip = rep(1002:1005, 250),
    y = 0
  )
  index <- function(p, q) sum((p - q) * log(p / q))
  audit <- audit_variables(now, reference = before)
  expect_equal(
    audit$psi[1:2],
    c(index(c(0.05, 0.15), 0.1), index(c(0.5, 0.499, 0.001), c(0.8, 0.2, 0.0005)))
  )
  expect_equal(audit$new_levels, c(NA, 1, 1, NA))
  expect_equal(audit$out_of_range, c(50, NA, 250, NA))
  expect_match(audit$suggestion[2], "has shifted far; new: c")
  expect_equal(tidy(audit_variables(now, fit_features(feat_plan(~.), before))), tidy(audit))
})

test_that("small samples of one population have not shifted", {
  withr::local_seed(1)
  sample <- function() as.data.frame(matrix(rnorm(60 * 50), 60))
  audit <- audit_variables(sample(), sample())
  expect_gt(mean(audit$psi > 0.1), 0.8)
  expect_lt(mean(grepl("shifted", audit$suggestion)), 0.1)
})

test_that("a plan names a new level or type in a column that no step touched", {
  features <- fit_features(feat_log(feat_plan(claim_count ~ power + fuel + long), power), policies)
  rows <- data.frame(power = 50, fuel = c("Diesel", "steam"), long = 4)
  expect_warning(found <- predict(features, rows), '"steam" in fuel')
  expect_identical(found$fuel, factor(c("diesel", NA), levels(policies$fuel)))
  expect_refusal(predict(features, transform(rows[1, ], long = "4,5")), "long", "text")
})
