# Counts whose rate has a step, a slope, a group of levels, a product and a gap in it.
rated_book <- function(rows = 20000, seed = 1) {
  withr::local_seed(seed)
  book <- data.frame(
    age = sample(18:80, rows, TRUE),
    power = round(rlnorm(rows, 4, 0.4)),
    area = sample(letters[1:6], rows, TRUE),
    value = replace(rnorm(rows), runif(rows) < 0.1, NA),
    noise = runif(rows),
    years = runif(rows, 0.2, 1)
  )
  book$rate <- with(
    book,
    0.4 *
      exp(
        0.6 *
          (age <= 25) +
          0.5 * log(power / 55) +
          0.4 * area %in% c("b", "e") +
          0.5 * is.na(value) +
          0.7 * (age > 60 & area == "a")
      )
  )
  transform(book, y = rpois(rows, rate * years))
}
book <- rated_book()
discover <- function(..., data = book, seed = 1) {
  withr::with_seed(
    seed,
    discover_features(y ~ age + power + area + value + noise, data, poisson, "years", ...)
  )
}
found <- discover()
fresh <- rated_book(seed = 2)
loss <- function(means, data = fresh) mean(poisson()$dev.resids(data$y, means, 1))

test_that("it finds what was planted, and predicts nearly as well as the truth", {
  words <- found$features$words
  expect_true(all(
    c("age at most 25", "area in b, e", "value is missing", "age over 60 and area is a") %in% words
  ))
  expect_match(words, "^power (log )?slope", all = FALSE)
  expect_equal(coef(found)[[1 + match("age at most 25", words)]], 0.6, tolerance = 0.15)
  expect_lt(length(coef(found)), 15)
  best <- loss(fresh$rate * fresh$years)
  flat <- loss(fresh$years * sum(book$y) / sum(book$years))
  expect_lt(loss(predict(found, fresh)) - best, 0.03 * (flat - best))
  expect_equal(found$held_out[["discovered"]], loss(predict(found, fresh)), tolerance = 0.02)
})

test_that("it is a GLM on its own features, by glm()'s arithmetic", {
  features <- predict(found, fresh, "features")
  expect_named(features, found$features$feature)
  expect_equal(
    predict(found, fresh),
    fresh$years * exp(drop(cbind(1, as.matrix(features)) %*% coef(found)))
  )
  named <- function(words) features[[match(words, found$features$words)]]
  expect_identical(
    named("age over 60 and area is a"),
    as.double(fresh$age > 60 & fresh$area == "a")
  )
  expect_identical(named("value is missing"), as.double(is.na(fresh$value)))

  free <- glm(formula(found), poisson, cbind(book, predict(found, type = "features")))
  expect_equal(sum(fitted(found)), sum(book$y))
  expect_equal(deviance(found), 20000 * loss(fitted(found), book))
  expect_equal(c(logLik(found)), sum(dpois(book$y, fitted(found), log = TRUE)))
  expect_equal(sum(residuals(found)^2), deviance(found))
  expect_equal(glance(found)$null.deviance, free$null.deviance)
  expect_equal(sum(found$features$gain), free$null.deviance - deviance(found))
  expect_true(deviance(free) <= deviance(found) && deviance(found) < deviance(free) + 40)
  expect_refusal(confint(found), "chosen for fitting these rows")
  expect_refusal(drop1(found), "chosen for fitting these rows")
  expect_no_match(printed(summary(found)), "p_value")
})

test_that("the plain GLM beside it is glm()'s, on held-out rows", {
  data <- rated_book(600)[c("y", "age", "area", "years")]
  fit <- withr::with_seed(1, discover_features(y ~ ., data, poisson, "years"))
  folds <- rep_len(1:5, 40)[withr::with_seed(1, split_folds(data, 40))]
  means <- unsplit(
    lapply(1:5, function(fold) {
      predict(
        glm(y ~ age + area + offset(log(years)), poisson, data[folds != fold, ]),
        data[folds == fold, ],
        "response"
      )
    }),
    folds
  )
  expect_equal(fit$held_out[["plain"]], loss(means, data), tolerance = 1e-3)
})

test_that("new rows are safe: wild values, gaps and new levels", {
  row <- book[1, ]
  price <- function(...) unname(predict(found, transform(row, ...)))
  expect_identical(price(power = 1e12), price(power = max(book$power)))
  expect_identical(price(power = -5), price(power = min(book$power)))
  expect_identical(price(age = NA), price(age = sort(book$age)[10000]))
  expect_identical(expect_silent(price(area = "new")), price(area = NA))
  expect_identical(price(area = "new"), price(area = "c"))
  expect_refusal(price(power = Inf), "power", "row 1")
  expect_refusal(predict(found, row["age"]), "lacks")
  expect_equal(unname(predict(found, fresh[7, ])), predict(found, fresh)[[7]])
  expect_length(predict(found, fresh[0, ]), 0)
  expect_identical(predict(drop_training(found), fresh), predict(found, fresh))

  wild <- discover(data = transform(book, power = replace(power, 1, 1e9)))
  expect_equal(loss(predict(wild, fresh)), loss(predict(found, fresh)), tolerance = 0.003)
})

test_that("a monotone column holds for the whole prediction", {
  for (link in list(poisson(), quasi("inverse", "mu"))) {
    fit <- withr::with_seed(
      1,
      discover_features(
        y ~ age + power + area,
        book,
        link,
        "years",
        monotone = c(age = -1, power = 1),
        degree = 3
      )
    )
    grid <- expand.grid(age = 18:80, power = c(20, 40, 55, 80, 200), area = letters[1:6], years = 1)
    prices <- array(predict(fit, grid), c(63, 5, 6))
    expect_true(
      all(apply(prices, 2:3, diff) <= 1e-12) && all(apply(prices, c(1, 3), diff) >= -1e-12)
    )
    expect_gt(prices[1, 5, 1], 2 * prices[63, 1, 1])
  }
})

test_that("its size, degree and shapes are as asked", {
  small <- lapply(c(2, 4), function(most) discover(max_features = most))
  expect_identical(lengths(lapply(small, coef)), c(3L, 5L))
  expect_gt(loss(predict(small[[1]], fresh)), loss(predict(small[[2]], fresh)))
  expect_length(coef(discover(max_features = 0)), 1)
  expect_no_match(discover(degree = 1)$features$columns, ":")
  expect_no_match(discover(shapes = "step")$features$words, "slope")
  expect_no_match(discover(shapes = "slope")$features$words, "over|at most")
  withr::local_seed(1)
  cube <- data.frame(a = runif(3000), b = runif(3000), c = runif(3000))
  cube$y <- with(cube, (a > 0.5) * (b > 0.5) * (c > 0.5)) + rnorm(3000, sd = 0.2)
  features <- discover_features(y ~ ., cube, degree = 3)$features
  expect_identical(features$columns[which.max(features$gain)], "a:b:c")
})

test_that("it recovers a line, whatever its units, and takes offsets and computed terms", {
  withr::local_seed(1)
  data <- data.frame(a = runif(300), b = rnorm(300), k = rnorm(300))
  data$y <- 2 * data$a - data$b
  for (unit in list(c(0, 1), c(1e9, 1), c(0, 1e-100))) {
    fit <- discover_features(y ~ a + b, data * unit[2] + unit[1])
    expect_equal(unname(fitted(fit) - unit[1]) / unit[2], data$y, tolerance = 1e-4)
  }
  fit <- discover_features(I(y + k) ~ I(a * 2) + b + offset(k), data)
  expect_equal(unname(predict(fit, data)), data$y + data$k, tolerance = 1e-4)
})

test_that("rows of one group are held out together", {
  withr::local_seed(1)
  customers <- data.frame(id = 1:60, a = rnorm(60), b = rnorm(60), y = rnorm(60))
  repeated <- customers[rep(1:60, 30), ]
  expect_gt(nrow(discover_features(y ~ a + b, repeated)$features), 10)
  expect_identical(nrow(discover_features(y ~ ., repeated, group = "id")$features), 0L)
  models <- list(found = discover_features, constant = function(formula, data) lm(y ~ 1, data))
  scores <- cross_validate(y ~ a + b, repeated, models, group = "id", folds = 3)
  expect_equal(scores$mean[1], scores$mean[2], tolerance = 0.05)
})

test_that("many levels get credibility, an identifier is left out, and a lone pair is found", {
  withr::local_seed(1)
  effects <- rnorm(1000, sd = 0.4)
  data <- data.frame(
    zip = factor(sample(1000, 30000, TRUE)),
    policy_id = 1:30000,
    name = paste0("p", 1:30000)
  )
  data$y <- rpois(30000, 0.3 * exp(effects[data$zip]))
  fit <- discover_features(y ~ ., data, poisson)
  expect_match(printed(fit), "naming the rows: policy_id, name")
  table <- fit$credibility$zip
  # Credible estimates are unbiased given themselves.
  expect_equal(coef(lm(effects[as.integer(table$level)] ~ table$effect))[[2]], 1, tolerance = 0.15)
  expect_equal(unname(predict(fit, data.frame(zip = "new"))), 0.3, tolerance = 0.12)
  expect_length(coef(discover_features(y ~ zip, transform(data, y = sample(y)), poisson)), 1)

  wide <- data.frame(matrix(rnorm(2000 * 80), 2000))
  wide$y <- wide$X7 * wide$X61 + rnorm(2000)
  fit <- discover_features(y ~ ., wide)
  expect_true("X7:X61" %in% fit$features$columns)
  expect_lt(fit$held_out[["discovered"]], 1.2)
})

test_that("separation, a constant outcome and wide tables give a model or a refusal", {
  withr::local_seed(1)
  data <- data.frame(a = runif(200), b = 1)
  fit <- discover_features(y ~ ., transform(data, y = a > 0.5), binomial)
  expect_true(all(is.finite(coef(fit))) && mean((fitted(fit) > 0.5) == (data$a > 0.5)) > 0.95)
  expect_refusal(discover_features(b ~ a, data), "constant")
  expect_equal(coef(discover_features(a ~ 1, data)), c("(Intercept)" = mean(data$a)))
  wide <- data.frame(matrix(rnorm(50 * 200), 50))
  wide$y <- 3 * wide$X9 + rnorm(50)
  fit <- discover_features(y ~ ., wide)
  expect_identical(fit$features$columns[1], "X9")
  expect_true(is.na(fit$held_out[["plain"]]))
})

test_that("one huge claim buys no feature, and the family's shape is estimated", {
  withr::local_seed(1)
  data <- data.frame(a = runif(2000), b = sample(letters, 2000, TRUE), y = rgamma(2000, 1))
  data$y[1] <- 3000
  fit <- discover_features(y ~ ., data, Gamma("log"))
  expect_equal(exp(coef(fit)), c("(Intercept)" = mean(data$y)))
  data$y <- rnbinom(2000, 3, mu = exp(1 + data$a))
  expect_equal(family(discover_features(y ~ ., data, "negbin"))$theta, 3, tolerance = 0.2)
})

test_that("it gives the same bits on any number of threads, with sampled rows too", {
  large <- rated_book(130000)
  fits <- lapply(1:2, function(threads) {
    withr::with_options(list(occam.threads = threads), discover(data = large))
  })
  expect_identical(fits[[1]]$features, fits[[2]]$features)
  expect_lt(loss(predict(fits[[1]], fresh)), loss(predict(found, fresh)))
  expect_equal(sum(fitted(fits[[1]])), sum(large$y), tolerance = 1e-4)
})

test_that("it works as a model to validate, and as a step", {
  withr::local_seed(1)
  data <- book[1:6000, names(book) != "rate"]
  scores <- cross_validate(
    y ~ age + power + area,
    data,
    list(found = discover_features, plain = fit_glm),
    family = poisson,
    exposure = "years",
    folds = 3
  )
  expect_lt(scores$mean[1], scores$mean[2])

  plan <- feat_discover(feat_plan(y ~ ., exposure = "years"), everything())
  step <- withr::with_seed(1, fit_features(plan, data))
  direct <- withr::with_seed(1, discover_features(y ~ ., data, poisson, "years"))
  expect_equal(predict(step, fresh)[direct$features$feature], predict(direct, fresh, "features"))
  expect_named(
    fitted(fit_features(feat_discover(feat_plan(y ~ noise, exposure = "years"), noise), data)),
    c("years", "y", "discovered")
  )
  sizes <- cross_validate(
    plan,
    data,
    fit_glm,
    list(max_features = c(1, 8)),
    family = poisson,
    folds = 3
  )
  expect_gt(sizes$mean[1], sizes$mean[2])
})

test_that("the plots show the observed rates and the model's own effects", {
  local_null_device()
  drawn <- plot(found, columns = "area")
  expect_equal(drawn$observed, c(rowsum(book$y, book$area) / rowsum(book$years, book$area)))
  everyone <- sum(predict(found, transform(book, area = "b"))) / sum(book$years)
  expect_equal(drawn$effect[2], everyone, tolerance = 0.01)
  pair <- plot(found, "pair", c("age", "area"))
  expect_equal(pair$effect[pair$first == "80"], c(0.7, 0, 0, 0, 0, 0), tolerance = 0.2)
  expect_equal(
    max(plot(found, "gains")$explained),
    1 - deviance(found) / glance(found)$null.deviance
  )
})

test_that("rank_interactions() gives Rao's test for two factors, and a planted pair first", {
  withr::local_seed(1)
  data <- expand.grid(a = gl(3, 1), b = gl(4, 1), copy = 1:400)
  data$y <- rpois(4800, 5 * exp(0.15 * (data$a == 1) * (data$b == 2)))
  model <- glm(y ~ a + b, poisson, data)
  rao <- anova(model, update(model, ~ a * b), test = "Rao")$Rao[2]
  expect_equal(rank_interactions(model, data)$gain + 6, rao, tolerance = 0.1)

  formula <- y ~ I(age <= 25) + age + log(power) + area + noise + offset(log(years))
  ranked <- rank_interactions(glm(formula, poisson, book), book)
  expect_identical(c(ranked$first[1], ranked$second[1]), c("age", "area"))
  expect_equal(rank_interactions(fit_glm(formula, book, poisson), book), ranked, tolerance = 1e-3)
  expect_gt(min(rank_interactions(found, book)$p_value), 0.001)
  expect_identical(nrow(rank_interactions(lm(Ozone ~ Wind + Temp, airquality), airquality)), 1L)
})
