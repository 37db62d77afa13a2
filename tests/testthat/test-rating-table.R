book <- transform(policies, age = floor(as.double(start_date - birth_date) / 365.25))
# Rows that no fit has seen: beyond the ends, between whole numbers, new and missing.
odd <- book[rep(1:20, 2), ]
odd$power <- c(1, 1e3, 70.5, NA, quantile(book$power, 1:5 / 6, type = 1), book$power[10:40])
odd$age[11:14] <- c(17, 120, 24.5, 25)
odd$postcode[15:16] <- c(7L, NA)
odd$fuel <- replace(as.character(odd$fuel), 17:19, c("steam", NA, " DIESEL"))

planned <- function(formula, ...) {
  plan <- Reduce(
    function(plan, step) step(plan),
    list(...),
    feat_plan(formula, exposure = "exposure")
  )
  withr::with_seed(1, fit_features(plan, book))
}
frequency <- function(formula, data = book) fit_glm(formula, data, poisson, exposure = "exposure")

expect_same_prices <- function(model, features = NULL, rows = rbind(book, odd), data = book) {
  table <- rating_table(model, data, features)
  suppressWarnings(classes = c("occam_unseen", "occam_training_rows"), {
    given <- if (is.null(features)) rows else predict(features, rows)
    expect_equal(predict(table, rows), predict(model, given, type = "response"), tolerance = 1e-12)
  })
  invisible(table)
}

test_that("relativities and intervals are glm's, about the level with most exposure", {
  table <- rating_table(frequency(claim_count ~ region + fuel), book)
  heaviest <- function(values) relevel(values, names(which.max(tapply(book$exposure, values, sum))))
  rebased <- transform(book, region = heaviest(region), fuel = heaviest(fuel))
  oracle <- glm(
    claim_count ~ region + fuel,
    poisson,
    rebased,
    offset = log(exposure),
    epsilon = 1e-14
  )
  rows <- match(names(coef(oracle))[-1], paste0(table$term, table$level))
  expect_equal(
    as.matrix(table[c(1, rows), c("relativity", "lower", "upper")]),
    exp(cbind(coef(oracle), confint.default(oracle))),
    ignore_attr = TRUE,
    tolerance = 1e-6
  )
  fuel <- table[table$term == "fuel", ]
  expect_equal(fuel$level, c(levels(book$fuel), "(unseen)", "(missing)"))
  expect_equal(fuel$exposure, c(rowsum(book$exposure, book$fuel), 0, 0))
  expect_equal(fuel$observed[1:3], c(rowsum(book$claim_count, book$fuel)) / fuel$exposure[1:3])
  expect_equal(
    tidy(rating_table(oracle, book))[-(2:4), -2][1, ],
    tidy(table)[1, -2],
    tolerance = 1e-6
  )
})

test_that("a table read back from CSV prices by plain lookups", {
  features <- planned(
    claim_count ~ power + postcode + cover,
    function(plan) feat_log(plan, power),
    function(plan) feat_bin(plan, power, 4),
    function(plan) feat_lump(plan, postcode, 0.04)
  )
  model <- frequency(claim_count ~ power * cover + postcode, fitted(features))
  path <- withr::local_tempfile()
  write.csv(expect_same_prices(model, features), path, row.names = FALSE)
  filed <- read.csv(path)
  bands <- head(filed$level[filed$term == "power"], -1)
  band <- bands[cut(book$power, c(-Inf, as.double(gsub(".*, |[])]", "", bands))))]
  lookup <- function(term, level) {
    filed$relativity[match(paste(term, level), paste(filed$term, filed$level))]
  }
  prices <- filed$relativity[1] *
    book$exposure *
    lookup("power", band) *
    lookup("cover", book$cover) *
    lookup("postcode", book$postcode) *
    lookup("power:cover", paste(band, ":", book$cover))
  expect_equal(prices, unname(fitted(model)), tolerance = 1e-10)
  expect_false(is.na(lookup("postcode", "(unseen)")))
})

test_that("the table prices as the model does, whatever its terms and steps", {
  known <- odd[-c(4, 15:19), ]
  expect_same_prices(
    glm(
      claim_count ~ poly(age, 2) *
        cover +
        log(power) +
        cut(age, c(0, 25, 60, 200), right = FALSE) +
        I(power > age) +
        offset(log(exposure)),
      poisson,
      transform(book, cover = `contrasts<-`(cover, value = contr.sum(2)))
    ),
    rows = known
  )
  expect_same_prices(frequency(
    claim_count ~ factor(age %/% 30) + factor(postcode > 5000) + ordered(fuel):start_date - 1
  ))
  expect_same_prices(fit_glm(
    claim_count > 0 ~ region * fuel * cover + offset(log(exposure / 2)),
    book,
    binomial
  ))
  expect_same_prices(select_stepwise(
    claim_count ~ age + power + fuel,
    book,
    poisson,
    exposure = "exposure"
  ))
  found <- withr::with_seed(
    1,
    discover_features(claim_count ~ age + log(power) + value + region, book, poisson, "exposure")
  )
  expect_same_prices(found)
  features <- planned(
    claim_count ~ . - policy_id,
    function(plan) feat_age(plan, birth_date, start_date),
    function(plan) feat_bin(plan, birth_date, 3),
    function(plan) feat_impute(plan, value, indicator = TRUE),
    function(plan) feat_territory(plan, postcode, c(long, lat), given = c(birth_date, power)),
    function(plan) feat_mutate(plan, ratio = value / power),
    function(plan) feat_combine(plan, c(region, cover)),
    function(plan) feat_target(plan, fuel, 5),
    function(plan) feat_discover(plan, c(age, power))
  )
  table <- expect_same_prices(frequency(claim_count ~ . - start_date, fitted(features)), features)
  expect_true(all(c("years since birth_date", "postcode", "ratio", "region:cover") %in% table$term))
  expect_output(print(table), "ignore that\\ssearch")
})

test_that("bands say which end they hold, and a slope is listed by value", {
  table <- rating_table(frequency(claim_count ~ I(power >= 100) + I(power > 50) + age), book)
  expect_equal(
    table$level[table$term == "power"],
    c("(-Inf, 50]", "(50, 100)", "[100, Inf)", "(missing)")
  )
  ages <- head(table[table$term == "age", ], -1)
  expect_equal(ages$level, as.character(min(book$age):max(book$age)))
  expect_equal(sd(diff(log(ages$relativity))), 0)
})

test_that("prices follow changed relativities, in any order of the rows", {
  table <- rating_table(frequency(claim_count ~ fuel + log(power)), book)
  rows <- odd[c(5, 17), ]
  expect_warning(before <- predict(table, rows), "steam")
  table$relativity[table$level == "(unseen)"] <- 1.5
  table$relativity[1] <- 2 * table$relativity[1]
  table[] <- lapply(table, rev)
  expect_equal(predict(table, rows)[1], 2 * before[1])
  expect_equal(predict(table, rows)[2], 1.5 * predict(table, transform(rows, fuel = "petrol"))[2])
  table$level[2] <- "other"
  expect_refusal(predict(table, rows), "lost a row")
})

test_that("names that a spreadsheet would run stay text", {
  levels(book$region) <- c("=1+1", "@home", "-a")
  names(book)[names(book) == "cover"] <- "+cover"
  table <- expect_same_prices(
    frequency(claim_count ~ region * `+cover`, book),
    rows = book,
    data = book
  )
  expect_false(any(grepl("^[=+@-]", c(table$term, table$level))))
  expect_equal(table$level[2:4], c("'=1+1", "'@home", "'-a"))
})

test_that("a severity model's weights are its exposure", {
  sizes <- merge(book, group_summary(claims, policy_id, amount))
  for (fit in list(fit_glm, glm)) {
    weights <- if (identical(fit, glm)) quote(claim_count) else "claim_count"
    model <- eval(bquote(fit(
      amount_mean ~ cover,
      data = sizes,
      family = Gamma("log"),
      weights = .(weights)
    )))
    table <- rating_table(model, sizes)
    expect_equal(table$exposure[1], nrow(claims))
    expect_equal(table$observed[2:3], table$relativity[1] * table$relativity[2:3], tolerance = 1e-6)
  }
})

test_that("actual against expected sums each band, for any model", {
  model <- glm(claim_count ~ log(power) + offset(log(exposure)), poisson, book)
  check <- actual_expected(model, book, c(region, value), bins = 4)
  sums <- rowsum(cbind(book$exposure, book$claim_count, fitted(model)), book$region)
  expect_equal(as.matrix(check[1:3, c("exposure", "actual", "expected")]), sums, ignore_attr = TRUE)
  exact <- poisson.test(sums[1, 2], sums[1, 3])$conf.int
  expect_equal(unlist(check[1, c("lower", "upper")]), exact, tolerance = 0.02, ignore_attr = TRUE)
  expect_equal(check$level[8], "(missing)")
  expect_equal(check$exposure[4:7] / sum(check$exposure[4:7]), rep(0.25, 4), tolerance = 0.05)
  expect_equal(
    tidy(actual_expected(rating_table(model, book), book, c(region, value), bins = 4)),
    tidy(check)
  )
  curve <- loess(mpg ~ wt, mtcars)
  expect_equal(actual_expected(curve, mtcars, cyl)$expected, c(rowsum(fitted(curve), mtcars$cyl)))
  classes <- fit_lda(cover ~ power, book)
  expect_equal(sum(actual_expected(classes, book)$actual), sum(book$cover == "liability"))
})

test_that("a double lift favours the true model, and a plan's own rows are out of fold", {
  withr::local_seed(1)
  book$claim_count <- rpois(2000, 5 * book$exposure * exp(as.integer(book$region) / 2))
  lift <- actual_expected(
    frequency(claim_count ~ power, book),
    book,
    compare = frequency(claim_count ~ region + power, book)
  )
  expect_lt(sum(abs(lift$actual - lift$compared)), sum(abs(lift$actual - lift$expected)) / 5)
  expect_false(is.unsorted(lift$expected / lift$compared))
  features <- fit_features(
    feat_target(feat_plan(claim_count ~ postcode, exposure = "exposure"), postcode),
    book
  )
  model <- frequency(claim_count ~ postcode, fitted(features))
  expect_equal(
    actual_expected(model, book, fuel, features)$expected,
    c(rowsum(fitted(model), book$fuel))
  )
})

test_that("intervals cover a right model about 95% of the time", {
  withr::local_seed(1)
  data <- data.frame(g = sample(paste0("g", 1:300), 6e4, TRUE), x = runif(6e4))
  outcomes <- list(
    rpois(6e4, 0.05 * exp(data$x)),
    rnbinom(6e4, 0.5, mu = exp(data$x)),
    rpois(6e4, 0.2) * rgamma(6e4, 1, 1e-3),
    rbinom(6e4, 1, 0.3 + 0.4 * data$x),
    rnorm(6e4, 3 * data$x)
  )
  for (y in outcomes) {
    data$y <- y
    check <- actual_expected(fit_glm(y ~ x, data), data, g)
    covered <- mean(check$lower < 1 & check$upper > 1)
    expect_true(covered > 0.91 && covered < 0.99)
  }
})
