test_that("parts follow each other in time, and equal times stay together", {
  parts <- split_holdout(policies, time = "start_date")
  expect_lt(max(parts$train$start_date), min(parts$validation$start_date))
  expect_lt(max(parts$validation$start_date), min(parts$test$start_date))
  expect_equal(vapply(parts, nrow, 0, USE.NAMES = FALSE) / 2000, c(0.6, 0.2, 0.2), tolerance = 0.02)
  years <- data.frame(year = c(2023, rep(2020, 90), 2021, 2022))
  expect_equal(c(split_folds(years, 4, time = "year")), years$year - 2019)
  expect_refusal(split_folds(years, 5, time = "year"), "4 distinct")
})

test_that("cross-validation in time never trains on the future", {
  data <- withr::with_seed(
    1,
    data.frame(day = as.Date("2024-01-01") + sample(rep(1:4, 10)), x = rnorm(40))
  )
  data$y <- as.double(data$day - min(data$day)) + data$x
  errors <- sapply(sort(unique(data$day))[-1], function(day) {
    mean(abs(predict(lm(y ~ x, data[data$day < day, ]), data) - data$y)[data$day == day])
  })
  validated <- function(x, ...) cross_validate(x, data, lm, measure = "mae", ...)$mean
  expect_equal(validated(y ~ ., folds = 4, time = "day"), mean(errors))
  expect_equal(validated(y ~ x, folds = data$day), mean(errors))
  expect_equal(
    validated(feat_plan(y ~ x), folds = split_folds(data, 4, time = "day")),
    mean(errors)
  )
})

moves <- withr::with_seed(
  1,
  data.frame(
    id = sample(c("a", "b", "c"), 900, TRUE, c(8, 1, 1)),
    day = as.Date("2024-01-01") + sample(0:200, 900, TRUE),
    amount = replace(1e6 + round(rnorm(900), 1), 1:40, NA),
    kind = sample(c("in", "out"), 900, TRUE),
    w = runif(900)
  )
)

test_that("summaries as of a date equal those of the rows before it", {
  at <- data.frame(
    id = c("b", "a", "z", "a", "b", "a"),
    on = as.Date("2024-01-01") + c(90, 150, 50, 0, 90, 400)
  )
  stats <- c(
    "n",
    "sum",
    "mean",
    "sd",
    "min",
    "max",
    "median",
    "first",
    "last",
    "n_distinct",
    "mode"
  )
  found <- group_summary(
    moves,
    id,
    c(amount, kind),
    stats,
    "w",
    time = day,
    at = at,
    window = c(30, Inf)
  )
  expect_equal(found[1:2], at)
  for (i in c(1, 2, 5)) {
    for (days in c(30, Inf)) {
      rows <- moves[moves$id == at$id[i] & moves$day < at$on[i] & moves$day >= at$on[i] - days, ]
      expected <- group_summary(rows[order(rows$day), ], id, c(amount, kind), stats, "w")[-1]
      expect_equal(
        found[i, paste0(names(expected), if (days == 30) "_30d")],
        expected,
        ignore_attr = TRUE
      )
    }
  }
  known <- na.omit(rows[order(rows$day), ])$amount
  expect_equal(
    unlist(found[5, paste0("amount_", stats[8:10])]),
    c(known[c(1, length(known))], length(unique(known))),
    ignore_attr = TRUE
  )
  expect_equal(found$amount_n_30d[c(3, 4, 6)], c(0, 0, 0))
  expect_equal(found$amount_mean[3:4], c(NA_real_, NA))
})

test_that("later rows lend no group, level or cut", {
  at <- as.Date("2024-03-01")
  later <- rbind(moves, data.frame(id = "new", day = at, amount = 0, kind = "lost", w = 1))
  past <- moves[moves$day < at, ]
  expect_equal(
    group_summary(later, id, kind, "count", time = day, at = at),
    group_summary(past, id, kind, "count")
  )
  expect_equal(
    group_summary(later, w, amount, "sum", bins = 3, pivot = kind, time = day, at = "2024-03-01"),
    group_summary(past, w, amount, "sum", bins = 3, pivot = kind)
  )
})

test_that("a date is midnight in the zone of the times", {
  times <- data.frame(
    id = 1,
    when = as.POSIXct(c("2024-01-01 23:30", "2024-01-02 00:30"), "Asia/Tokyo"),
    x = 1:2
  )
  expect_equal(group_summary(times, id, x, "sum", time = when, at = as.Date("2024-01-02"))$x_sum, 1)
})

test_that("first and last follow the time, or else the rows", {
  data <- data.frame(id = 1, day = c(3, 1, 2, 0), x = c(30, 10, 20, NA))
  expect_equal(
    unlist(group_summary(data, id, x, c("first", "last"))[-1]),
    c(x_first = 30, x_last = 20)
  )
  expect_equal(group_summary(data, id, x, "first", time = day)$x_first, 10)
})
