made <- function(plan, train, new = NULL) predict(fit_features(plan, train), new)

test_that("steps on numbers give their formulas, weighted by exposure", {
  data <- data.frame(x = c(1, 2, 2, 10, NA), w = c(1, 1, 1, 5, 1))
  plain <- feat_plan(~x)
  weighted <- feat_plan(~x, exposure = "w")
  expect_equal(made(feat_impute(plain, x, "mean"), data)$x[5], 3.75)
  expect_equal(
    c(made(feat_impute(plain, x), data)$x[5], made(feat_impute(weighted, x), data)$x[5]),
    c(2, 10)
  )
  expect_identical(
    made(feat_impute(plain, x, indicator = TRUE), data, data.frame(x = NA))$x_missing,
    1L
  )
  expect_identical(
    as.character(made(feat_impute(plain, x), data.frame(x = c("b", "", "a", "b")))$x[2]),
    "b"
  )
  data <- data[1:4, ]
  moments <- cov.wt(data["x"], data$w)
  expect_equal(
    made(feat_scale(weighted, x), data)$x,
    (data$x - moments$center) / sqrt(moments$cov[1])
  )
  expect_equal(
    made(feat_percentile(plain, x), data, data.frame(x = c(0, 2, 2.5, 99)))$x,
    c(0, 25, 75, 100)
  )
  expect_equal(made(feat_cap(plain, x, c(0, 0.5)), data)$x, c(1, 2, 2, 2))
  expect_equal(made(feat_log(plain, x, offset = 1), data)$x, log1p(data$x))
  expect_equal(made(feat_rate(weighted, x, w), data)$x, data$x / data$w)
})

test_that("ages are completed years, and changes follow each entity", {
  born <- data.frame(x = as.Date(c("2000-03-01", "2000-03-02", "2004-02-29")))
  expect_identical(
    made(feat_age(feat_plan(~x), x, as.Date("2023-03-01")), born)$x,
    c(23L, 22L, 19L)
  )
  panel <- data.frame(id = c("a", "b", "a", "a"), year = c(3, 1, 1, 2), x = c(9, 5, 1, 4))
  plan <- feat_change(feat_plan(~.), x, id, year)
  expect_identical(made(plan, panel)$x, c(5, NA, NA, 3))
  expect_identical(made(plan, panel, data.frame(id = c("a", "c"), year = 4, x = 10))$x, c(1, NA))
})

test_that("bins keep ties together, and have open ends", {
  plan <- feat_plan(~x)
  tied <- made(feat_bin(plan, x), data.frame(x = c(numeric(400), 1:100)))$x
  expect_identical(as.vector(table(tied)), c(400L, 100L))
  train <- data.frame(x = 1:100)
  expect_identical(as.vector(table(made(feat_bin(plan, x, 4), train)$x)), rep(25L, 4))
  expect_identical(
    as.integer(
      made(feat_bin(plan, x, 3, "width"), train, data.frame(x = c(-1e9, 34, 34.1, 1e9, NA)))$x
    ),
    c(1L, 1L, 2L, 3L, NA)
  )
  by_exposure <- made(feat_bin(feat_plan(~x, exposure = rep(c(3, 1), c(25, 75))), x, 2), train)$x
  expect_identical(levels(by_exposure), c("(-Inf, 25]", "(25, Inf)"))
})

test_that("supervised bins and groups are the best of their number, by brute force", {
  withr::local_seed(1)
  for (trial in 1:24) {
    data <- data.frame(x = sample(9, 150, TRUE), e = runif(150))
    type <- trial %% 3
    data$y <- switch(
      type + 1,
      rnorm(150) + 2 * sin(data$x),
      runif(150) < data$x / 9.5,
      rpois(150, data$e * (4 + 3 * cos(data$x)))
    )
    if (type < 2) {
      data$e <- 1
    }
    monotone <- trial > 12
    deviance <- function(group) {
      rate <- ave(data$y + 0, group, FUN = sum) / ave(data$e, group, FUN = sum)
      sum(list(gaussian(), binomial(), poisson())[[type + 1]]$dev.resids(
        data$y + 0,
        rate * data$e,
        1
      ))
    }
    options <- lapply(
      c(list(numeric()), combn(8, 1, list), combn(8, 2, list), combn(8, 3, list)),
      function(cuts) findInterval(data$x, cuts + 0.5)
    )
    allowed <- Filter(x = options, function(group) {
      rates <- rowsum(data$y + 0, group) / rowsum(data$e, group)
      min(rowsum(data$e, group)) >= 0.15 * sum(data$e) &&
        (!monotone || !is.unsorted(rates) || !is.unsorted(-rates))
    })
    plan <- feat_plan(y ~ x, exposure = if (type == 2) "e")
    bins <- made(feat_bin(plan, x, 4, "supervised", 0.15, monotone), data)$x
    as_many <- Filter(function(group) max(group) + 1 == nlevels(bins), allowed)
    expect_equal(deviance(bins), min(vapply(as_many, deviance, 0)))
    expect_gt(nlevels(bins), !monotone)
    halves <- lapply(1:255, function(bits) bitwAnd(bits, 2^(data$x - 1)) > 0)
    if (trial <= 6) {
      # Levels are shrunk first, so a level near the divide may fall on its other side.
      expect_equal(
        deviance(made(feat_lump(plan, x, 0, groups = 2), data)$x),
        min(vapply(halves, deviance, 0)),
        tolerance = 0.02
      )
    }
  }
})

test_that("rare and unseen levels go where they should", {
  train <- data.frame(x = rep(c("a", "b", "c"), c(8, 1, 1)), y = rep(c(10, 0), c(8, 2)))
  new <- data.frame(x = c("new", "b", "a"))
  expect_equal(made(feat_target(feat_plan(y ~ x), x), train, new)$x, c(8, 0, 10))
  expect_equal(
    made(feat_target(feat_plan(y ~ x), x, smoothing = 2), train, new)$x,
    c(8, 16 / 3, 9.6)
  )
  expect_identical(
    as.character(made(feat_lump(feat_plan(~x), x, 0.2), train, new)$x),
    c("other", "other", "a")
  )
  expect_warning(indicators <- made(feat_onehot(feat_plan(~x), x, TRUE), train, new), "new")
  expect_identical(as.list(indicators), list(x_b = c(NA, 1L, 0L), x_c = c(NA, 0L, 0L)))
  lookup <- feat_lookup(feat_plan(~x), x, group_summary(train, x, y, "n"), fill = 0)
  expect_equal(made(lookup, train, new)$y_n, c(0, 1, 8))
  pairs <- data.frame(a = c("x_y", "x"), b = c("z", "y_z"))
  expect_identical(nlevels(made(feat_combine(feat_plan(~.), c(a, b)), pairs)$a_b), 2L)
})

test_that("credibility is Buhlmann and Straub's", {
  skip_if_not_installed("actuar")
  wide <- as.data.frame(actuar::hachemeister)
  long <- data.frame(
    state = wide$state,
    w = unlist(wide[14:25]),
    y = unlist(wide[14:25]) * unlist(wide[2:13])
  )
  learned <- tidy(withr::with_seed(
    1,
    fit_features(feat_target(feat_plan(y ~ state, exposure = "w"), state), long)
  ))
  expect_equal(
    learned$credibility,
    as.vector(actuar::cm(~state, wide, ratio.1:ratio.12, weight.1:weight.12)$cred)
  )
})

test_that("out-of-fold values are those of a fit to the other folds", {
  folds <- rep(1:3, 50)
  data <- transform(iris, code = round(Sepal.Width * 2), e = Petal.Width)
  plan <- function(folds) {
    feat_target(feat_plan(Species ~ code, exposure = "e", folds = folds), code)
  }
  # Each fold's values then move by one amount, so that they do not tell which fold it is.
  moved <- made(plan(folds), data)[folds == 2, 3:5] -
    made(plan(2), data[folds != 2, ], data[folds == 2, ])[3:5]
  expect_lt(max(vapply(moved, sd, 0)), 1e-12)
  near <- made(
    feat_neighbors(feat_plan(e ~ Sepal.Length, folds = folds), Sepal.Length, k = c(3, 40)),
    data
  )[folds == 2, ]
  expect_equal(
    near$nn_mean_40,
    unname(predict(fit_knn(e ~ Sepal.Length, data[folds != 2, ], k = 40), data[folds == 2, ]))
  )
  distances <- distance_neighbors(
    data$Sepal.Length[folds != 2],
    data$Sepal.Length[folds == 2],
    3
  )$distance
  expect_equal(near$nn_distance_3, rowMeans(distances) / sd(data$Sepal.Length))
})

test_that("ages come from dates typed as year-month-day, and from no other spelling", {
  age <- function(...) {
    made(feat_age(feat_plan(~x), x, as.Date("2023-03-01")), data.frame(x = c(...)))
  }
  expect_equal(age("2000-03-01", " 2000-03-02")$x, c(23, 22))
  expect_refusal(age("01-03-00", "02-03-00"), "dates")
  expect_refusal(age("2000-03-01", "2000-13-02"), "dates")
})

test_that("accented levels work as read.csv() gives them, with no marked encoding", {
  withr::local_locale(c(LC_CTYPE = "C.UTF-8"))
  place <- `Encoding<-`(c("\u00e9vora", "li\u00e8ge", "\u00e9vora"), "unknown")
  data <- data.frame(place, y = c(1, 2, 5))
  expect_equal(made(feat_onehot(feat_plan(~place), place), data)[[1]], c(0, 1, 0))
  expect_equal(group_summary(data, place, y)$y_mean, c(2, 3))
  expect_equal(work_variation(data$y, place)$answer[["within"]], 8)
})

test_that("the imputed median is median()'s, with ties, tails and any count of rows", {
  withr::local_seed(1)
  for (rows in c(1:5, 50, 51, 5000, 5001)) {
    for (x in list(
      rnorm(rows),
      sample(3L, rows, TRUE),
      1 / runif(rows)^9,
      rep(0:1, length.out = rows)
    )) {
      features <- fit_features(feat_impute(feat_plan(~x), x), data.frame(x))
      expect_equal(predict(features, data.frame(x = NA))$x, median(x))
    }
  }
})

test_that("looking up a summary of the outcome is refused", {
  plan <- feat_plan(claim_count ~ postcode + policy_id, exposure = "exposure")
  look_up <- function(key, table) fit_features(feat_lookup(plan, !!key, table, fill = 0), policies)
  rated <- transform(policies, rate = claim_count / exposure)
  leaks <- list(
    group_summary(policies, postcode, claim_count),
    group_summary(policies, postcode, claim_count, "sum"),
    group_summary(rated, postcode, rate, weights = "exposure")
  )
  for (table in leaks) {
    expect_refusal(look_up("postcode", table), names(table)[2], "feat_target")
  }
  expect_refusal(look_up("policy_id", group_summary(claims, policy_id, amount, "n")), "amount_n")
  made <- names(fitted(look_up("postcode", group_summary(policies, postcode, power))))
  expect_true("power_mean" %in% made)
})

test_that("lumped codes, and a column that became constant, go on to the next step", {
  data <- data.frame(code = rep(1:3, c(100, 99, 1)), flat = 0, y = rep(0:1, 100))
  plan <- feat_lump(feat_plan(y ~ .), c(code, flat), 0.01)
  expect_named(
    made(feat_onehot(plan, code), data),
    c("flat", "y", "code_1", "code_2", "code_other")
  )
  lumped <- made(plan, data)
  expect_equal(deviance(fit_glm(y ~ ., lumped)), deviance(glm(y ~ ., data = lumped)))
})
