test_that("each statistic is base R's, and NA is a group", {
  withr::local_seed(1)
  data <- data.frame(
    a = sample(c(3L, 1e9L, NA), 500, TRUE),
    b = sample(c("y", "x", NA), 500, TRUE),
    x = replace(rnorm(500), 1:9, NA),
    n = 2e9L
  )
  stats <- c("sum", "mean", "sd", "min", "max", "median")
  found <- group_summary(data, c(a, b), c(x, n), c("n", stats))
  groups <- split(data, list(addNA(data$b), addNA(data$a)))
  expect_identical(found$b, rep(c("x", "y", NA), 3))
  for (stat in stats) {
    expect_equal(
      found[[paste0("x_", stat)]],
      unname(vapply(groups, function(rows) match.fun(stat)(rows$x, na.rm = TRUE), 0))
    )
  }
  expect_equal(found$n_sum, 2e9 * found$n_n)
})

test_that("weights, levels, bins and pivots work", {
  data <- data.frame(
    g = c(1, 1, 1, 2),
    x = c(1, 2, 6, 5),
    f = c("a", "a", "b", NA),
    w = c(1, 1, 6, 1),
    p = c("u", "v", "v", "u")
  )
  found <- group_summary(
    data,
    g,
    c(x, f),
    c("mean", "sd", "median", "mode", "count", "share"),
    weights = "w"
  )
  expected <- list(
    g = 1,
    x_mean = 39 / 8,
    x_sd = sqrt(cov.wt(data[1:3, "x", drop = FALSE], c(1, 1, 6))$cov[1]),
    x_median = 6,
    x_mode = 6,
    f_mode = "b",
    f_count_a = 2L,
    f_count_b = 1L,
    f_share_a = 0.25,
    f_share_b = 0.75
  )
  expect_equal(as.list(found[1, ]), expected)
  expect_identical(c(found$x_sd[2], found$f_share_a[2]), c(NA_real_, NA_real_))
  expect_equal(
    group_summary(data, g, x, "sum", pivot = p),
    data.frame(g = 1:2, x_sum_u = c(1, 5), x_sum_v = c(8, 0))
  )
  expect_identical(group_summary(data, x, w, "n", bins = 2)$w_n, c(2L, 2L))
  rates <- transform(policies, rate = claim_count / exposure, all = 1)
  expect_equal(
    group_summary(rates, all, rate, weights = "exposure")$rate_mean,
    sum(rates$claim_count) / sum(rates$exposure)
  )
  expect_refusal(group_summary(data, g, f), "Column f is text", "numbers")
  expect_refusal(group_summary(data, h, x), "`by` could not be selected", "`h`")
})
