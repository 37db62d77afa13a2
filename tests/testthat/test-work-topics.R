greedy_rss <- c("1" = 200, a = 110, b = 120, c = 130, "b + a" = 90, "a+c" = 95, "b+c" = 60)
greedy_rss["a+b+c"] <- 59

test_that("work_selection() finds the subset that lm() scores best", {
  withr::local_seed(1)
  subsets <- unlist(lapply(0:3, combn, x = c("a", "b", "g"), simplify = FALSE), FALSE)
  for (trial in 1:3) {
    data <- data.frame(a = rnorm(24), b = rnorm(24), g = gl(3, 8))
    data$y <- 0.4 * data$a + 0.3 * data$b + 0.4 * as.integer(data$g) + rnorm(24)
    fits <- lapply(subsets, function(terms) lm(reformulate(c("1", terms), "y"), data))
    scores <- list(
      aic = function(fit) extractAIC(fit)[2],
      bic = function(fit) extractAIC(fit, k = log(24))[2],
      cp = function(fit) (deviance(fit) + 2 * (fit$rank - 1) * sigma(fits[[8]])^2) / 24,
      adjr2 = function(fit) -summary(fit)$adj.r.squared
    )
    for (criterion in names(scores)) {
      loss <- vapply(fits, scores[[criterion]], 0)
      working <- work_selection(y ~ ., data, "exhaustive", criterion)
      expect_identical(working$answer, subsets[[which.min(loss)]])
      shown <- working$tables$criterion[[5]] * if (criterion == "adjr2") -1 else 1
      expect_equal(shown, as.vector(tapply(loss, lengths(subsets), min)))
    }
  }
})

test_that("work_selection() follows the greedy paths, and counts their models", {
  expect_identical(work_selection(greedy_rss, 30)$answer, c("a", "b", "c"))
  expect_identical(work_selection(greedy_rss, 30, "backward")$answer, c("b", "c"))
  expect_identical(work_selection(greedy_rss[-7], 30)$answer, c("a", "b", "c"))
  expect_match(printed(work_selection(greedy_rss, 30)), "1 + (3 x 4) / 2 = 7 models", fixed = TRUE)
  expect_identical(work_selection(c("1" = 10, a = 9.9), 20)$answer, character())
  late <- c("1" = 100, a = 99, b = 99.5, "a+b" = 10)
  expect_match(printed(work_selection(late, 20)), "choose a\\+b.*ends at the intercept alone")
  formula <- mpg ~ wt * hp + qsec + drat
  working <- work_selection(formula, data = mtcars, direction = "backward", criterion = "bic")
  stepped <- step(lm(formula, mtcars), k = log(32), trace = 0)
  expect_setequal(working$answer, labels(terms(stepped)))
  expect_length(grep("wt:hp", working$tables$models_1$model), 2)
})

test_that("z-scores, percentiles and correlations are those of base R and the steps", {
  withr::local_seed(2)
  data <- data.frame(x = sample(9, 12, TRUE) + 0, y = rnorm(12))
  working <- work_scale(data$x)
  expect_equal(working$answer, c(scale(data$x)))
  features <- fit_features(feat_percentile(feat_plan(~x), x), data)
  expect_equal(working$tables$scores$percentile, fitted(features)$x)
  expect_equal(work_correlation(data$x, data$y)$answer, cor(data$x, data$y))
  expect_match(printed(work_scale(c(0.1, 0.2, -0.3))), "/ 3 = 0. ", fixed = TRUE)
})

test_that("bins are those of feat_bin(), and the best cuts those of brute force", {
  withr::local_seed(3)
  for (bins in 2:4) {
    data <- data.frame(x = sample(9, 11, TRUE) + 0, y = rnorm(11))
    for (method in c("weight", "width")) {
      binned <- fitted(fit_features(feat_bin(feat_plan(~x), x, bins, method), data))$x
      cuts <- work_bins(data$x, bins, method)$answer
      expect_identical(cut(data$x, c(-Inf, cuts, Inf), FALSE), as.integer(binned))
    }
    ways <- combn(head(sort(unique(data$x)), -1), bins - 1, simplify = FALSE)
    left <- vapply(ways, FUN.VALUE = 0, function(cuts) {
      sum((data$y - ave(data$y, cut(data$x, c(-Inf, cuts, Inf))))^2)
    })
    working <- work_bins(data$x, bins, "supervised", data$y)
    expect_equal(working$tables$cuts$total, left)
    expect_identical(working$answer, ways[[which.min(left)]])
  }
  expect_true(state_of(work_bins(1:3, 2, "supervised", c(0, 1, 0)))$tied)
})

test_that("the elbow is where the ratio shown is largest, and is that of choose_rank()", {
  expect_identical(work_elbow(c(200, 110, 40, 34, 30))$answer, 3L)
  expect_equal(work_elbow(c(200, 110, 40, 0))$tables$shares$explained, c(0, 0.45, 0.8, 1))
  withr::local_seed(4)
  for (trial in 1:10) {
    values <- sort(rexp(6), TRUE)
    for (working in list(work_elbow(values), work_elbow(variances = rev(values)))) {
      falls <- working$tables$falls
      ratios <- as.numeric(sub(".* = ", "", falls$ratio))
      expect_identical(working$answer, falls$k[which.max(ratios)])
    }
  }
  expect_equal(
    work_elbow(variances = eigen(cor(mtcars))$values)$answer,
    which(choose_rank(mtcars, rule = "elbow")$chosen)
  )
})

test_that("stress is that of fit_mds(), whatever the order of named points", {
  x <- scale(USArrests[1:7, ])
  fit <- fit_mds(dist(x))
  expect_equal(work_mds(dist(x), fit$points)$answer, fit$stress)
  expect_equal(work_mds(x, fit$points[7:1, ])$answer, fit$stress)
  expect_equal(work_mds(dist(c(0, 3, 4)), c(0, 2, 4))$answer, sqrt(2 / 24))
})

test_that("work_pam() prices every swap, and ends where none helps", {
  withr::local_seed(5)
  for (k in 1:3) {
    x <- matrix(rnorm(16), 8)
    d <- as.matrix(dist(x))
    cost <- function(medoids) sum(apply(d[, medoids, drop = FALSE], 1, min))
    working <- work_pam(x, 1:k)
    swaps <- working$tables$swaps_1
    sets <- Map(function(out, add) c(setdiff(1:k, out), as.integer(add)), swaps$remove, swaps$add)
    expect_equal(swaps$cost, unname(vapply(sets, cost, 0)))
    expect_equal(cost(work_pam(x, 1:k, 1)$answer), min(swaps$cost, cost(1:k)))
    others <- Filter(function(set) sum(set %in% working$answer) >= k - 1, asplit(combn(8, k), 2))
    expect_equal(cost(working$answer), min(vapply(others, cost, 0)))
    medoids <- sort(fit_pam(x, k, scale = FALSE)$id.med)
    expect_equal(work_pam(dist(x), medoids)$answer, medoids)
  }
  expect_true(state_of(work_pam(c(0, 1, 2, 3), 1))$tied)
})

test_that("work_text() shows the numbers that text_compare() and adist() find", {
  withr::local_seed(6)
  for (trial in 1:8) {
    texts <- replicate(2, paste(sample(c("hail", "Dent", "in", "rain"), 3, TRUE), collapse = " "))
    working <- work_text(texts[1], texts[2])
    expect_identical(working$answer, text_compare(texts[1], texts[2]))
    table <- working$tables$edit_distances
    starts <- lapply(texts, function(text) substring(text, 1, 0:nchar(text)))
    expect_equal(unname(as.matrix(table[-1])), adist(starts[[1]], starts[[2]]))
    edits <- working$tables[["edits"]]
    path <- c(texts[1], gsub('"', "", edits$gives))
    expect_equal(c(adist(texts[2], path)), adist(texts)[2]:0)
    a <- working$tables$words$`weight in a`
    b <- working$tables$words$`weight in b`
    expect_equal(1 - sum(a * b) / sqrt(sum(a^2) * sum(b^2)), working$answer$tfidf_cosine)
  }
  vectors <- rbind(hail = c(6, 0), dent = c(3, 6))
  expect_match(
    printed(work_text("hail dent hail", "theft", vectors)),
    "/ 3\\) = \\(5, 2\\), and for b it is the origin.* = 5.3852"
  )
})

test_that("credibility agrees with the analysis of variance, and with feat_target()", {
  withr::local_seed(7)
  data <- data.frame(g = rep(c("a", "b", "c"), each = 4), m = runif(12, 1, 9))
  rate <- rep(c(10, 14, 19), each = 4) + rnorm(12)
  squares <- anova(lm(rate ~ data$g))$`Mean Sq`
  z <- 1 - squares[2] / squares[1]
  expect_equal(
    work_credibility(rate, data$g)$answer,
    z * c(tapply(rate, data$g, mean)) + (1 - z) * mean(rate)
  )
  data$y <- rate * data$m
  features <- fit_features(feat_target(feat_plan(y ~ g, exposure = "m"), g), data)
  expect_equal(
    unname(work_credibility(data$y, data$g, data$m)$answer),
    predict(features, data.frame(g = c("a", "b", "c")))$g
  )
  balanced <- work_credibility(data$y, data$g, data$m, "credibility")$answer
  expect_equal(sum(balanced[data$g] * data$m), sum(data$y))
  expect_equal(work_credibility(c(1, 9, 2, 10), c(1, 1, 2, 2))$answer, c("1" = 5.5, "2" = 5.5))
})

test_that("work_lift() agrees with counts of pairs", {
  withr::local_seed(8)
  truth <- sample(rep(0:1, 6))
  estimate <- sample(1:6 / 7, 12, TRUE)
  working <- work_lift(truth, estimate, 0.3)
  auc <- mean(sign(outer(estimate[truth == 1], estimate[truth == 0], "-")) + 1) / 2
  expect_equal(working$answer, score_predictions(truth, estimate, cutoff = 0.3))
  expect_equal(sum(working$tables$areas$area), auc)
  expect_equal(tidy(working)$value, c(auc, 2 * auc - 1))
  yes <- estimate > 0.3
  expect_equal(
    working$tables$rates$value,
    c(mean(yes == truth), mean(yes[truth == 1]), mean(!yes[truth == 0]), mean(truth[yes]))
  )
  lift <- working$tables$lift
  expect_equal(lift$lift, vapply(lift[[1]], function(p) mean(truth[estimate >= p]) / 0.5, 0))
  amounts <- rexp(12)
  gini <- sum(outer(amounts, amounts, "-") * sign(outer(estimate, estimate, "-"))) /
    (24 * sum(amounts))
  expect_equal(tidy(work_lift(amounts, estimate))$value, c((1 - gini) / 2, gini))
})

test_that("work_eigen() shows a polynomial and vectors that solve the matrix", {
  matrices <- list(
    rbind(c(4, 1), c(2, 3)),
    rbind(c(0, -1), c(1, 0)),
    rbind(c(2, 1), c(0, 2)),
    rbind(c(2, 1, 1), c(1, 2, 1), c(1, 1, 2)),
    rbind(c(1, 2, 0, 1), c(0, 3, 1, 0), c(2, 0, -1, 1), c(1, 1, 0, 5))
  )
  found_in <- function(text, pattern) regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]]
  value_of <- function(code, ...) {
    code <- gsub("(?<![0-9])i\\b", "1i", gsub("(\\d) lambda", "\\1 * lambda", code), perl = TRUE)
    eval(str2lang(code), list(...))
  }
  for (x in matrices) {
    working <- work_eigen(x)
    expect_equal(working$answer, eigen(x))
    text <- printed(working)
    polynomial <- found_in(text, "lambda\\^[^=]*(?= = 0)")
    expect_equal(value_of(polynomial, lambda = 7), det(diag(7, nrow(x)) - x))
    vectors <- lapply(paste0("c", found_in(text, "(?<=The length of )[(].*?[)]")), value_of)
    vectors <- do.call(cbind, vectors)
    expect_lt(max(Mod(x %*% vectors - t(t(vectors) * eigen(x)$values))), 2e-3)
  }
  expect_match(printed(work_eigen(matrices[[3]])), "only one entry is free")
  expect_equal(work_eigen(cov(cars))$answer$values, fit_pca(cars, scale = FALSE)$sdev^2)
})

test_that("selections, correlations and elbows agree with the fits", {
  formula <- mpg ~ wt + hp + qsec + drat
  expect_setequal(
    work_selection(formula, mtcars, "exhaustive", "bic")$answer,
    select_exhaustive(formula, mtcars, criterion = "bic")$selected
  )
  expect_equal(
    work_correlation(mtcars$wt, mtcars$mpg)$answer,
    score_features(mpg ~ wt, mtcars)$correlation
  )
  chosen <- withr::with_seed(1, choose_k(faithful, 1:5, rule = "elbow"))
  expect_equal(work_elbow(chosen$tot_withinss)$answer, chosen$k[chosen$chosen])
})
