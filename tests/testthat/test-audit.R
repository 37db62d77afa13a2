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
