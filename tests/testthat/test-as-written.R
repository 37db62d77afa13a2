# Tables and models as people write them.

test_that("a factor that someone meant is taken as categories", {
  meant <- list(
    ordered(rep(c("0", "1", "2", "3 or more"), 15)),
    ordered(rep(c("0%", "10%", "20%"), 20)),
    factor(rep(c("2", "3", "4", "5more"), 15)),
    cut(as.Date("2020-01-01") + 6 * 1:60, "quarter")
  )
  for (a in meant) {
    data <- data.frame(a, x = sin(1:60))
    worded <- data
    levels(worded$a) <- letters[seq_len(nlevels(a))]
    fit <- fit_pca(data)
    expect_equal(unname(fit$x), unname(fit_pca(worded)$x))
    expect_equal(predict(fit, data), predict(fit))
    expect_length(fitted(fit_features(feat_onehot(feat_plan(~a), a), data)), nlevels(a))
  }
})

test_that("numbers that were misread as a factor are still refused", {
  misread <- list(
    c(rep(1:3, 18), rep("n/a", 6)),
    c(rep(1:3, 19), 1, 2, "3o"),
    rep(c("1,000", "2,000"), 30),
    rep(c("2020-01-05", "2020-04-01"), 30)
  )
  for (a in misread) {
    expect_error(fit_pca(data.frame(a = factor(a), x = 1:60)), "as text")
  }
})

test_that("bands of one's own are those of cut()", {
  data <- data.frame(age = c(20, 25, 26, 65, 70), day = as.Date("2020-01-01") + 0:4)
  banded <- function(...) fitted(fit_features(feat_bin(feat_plan(~.), ...), data))
  expected <- as.integer(cut(data$age, c(-Inf, 25, 65, Inf)))
  expect_equal(as.integer(banded(age, breaks = c(25, 65))$age), expected)
  expect_equal(as.integer(banded(age, breaks = c(Inf, 65, 25, 25, -Inf))$age), expected)
  expect_equal(levels(banded(day, breaks = data$day[2])$day)[1], "(-Inf, 2020-01-02]")
  plan <- feat_bin(feat_plan(mpg ~ wt), wt, breaks = 3)
  tried <- cross_validate(plan, mtcars, lm, list(breaks = c(2.5, 3.5)), rep(1:4, 8))
  by_hand <- cross_validate(mpg ~ I(wt > 3.5), mtcars, lm, folds = rep(1:4, 8))
  expect_equal(tried$mean[2], by_hand$mean)
})

test_that("a plan predicts the same without the columns that its selection dropped", {
  withr::local_seed(1)
  data <- data.frame(a = rexp(300), z = rexp(300), g = gl(3, 1, 300), w = rnorm(300))
  data$y <- 3 * log(data$a) + 4 * (data$g == 2) + data$w + rnorm(300, sd = 0.1)
  fit <- feat_plan(y ~ .) |>
    feat_log(c(z, a)) |>
    feat_mutate(twice = 2 * w) |>
    feat_onehot(g) |>
    feat_select(function(formula, data, ...) list(selected = c("a", "g_2", "twice"))) |>
    fit_features(data)
  expect_identical(predict(fit, data[c("w", "g", "a")]), predict(fit, data[1:4]))
  expect_error(predict(fit, data[c("g", "a")]), "lacks the column w")
})

test_that("cross-validation takes glm()'s offset, and its successes and failures", {
  folds <- rep_len(1:4, 88)
  by_hand <- vapply(1:4, FUN.VALUE = 0, function(fold) {
    fit <- glm(cbind(ncases, ncontrols) ~ alcgp, binomial, esoph[folds != fold, ])
    held <- esoph[folds == fold, ]
    trials <- held$ncases + held$ncontrols
    sum(binomial()$dev.resids(held$ncases / trials, predict(fit, held, "response"), trials))
  })
  for (model in c(glm, fit_glm)) {
    paired <- cbind(ncases, ncontrols) ~ alcgp
    found <- cross_validate(paired, esoph, model, folds = folds, family = binomial)
    expect_equal(found$mean, sum(by_hand) / sum(esoph[4:5]), tolerance = 1e-6)
  }
  counted <- function(formula, ...) {
    cross_validate(formula, mtcars, glm, folds = folds[1:32], family = poisson, ...)$mean
  }
  expect_equal(counted(carb ~ hp, offset = log(wt)), counted(carb ~ hp + offset(log(wt))))
})

test_that("an ordered factor counts as its ranks in a fit with no outcome", {
  scale <- c("poor", "fair", "unused", "good")
  x <- data.frame(a = ordered(rep(c("poor", "fair", "good", NA), 10), scale), b = sin(1:40))
  ranks <- transform(x, a = as.integer(a))
  expect_equal(fit_pca(x)[1:5], fit_pca(ranks)[1:5])
  expect_equal(c(distance_matrix(x)), c(dist(ranks)))
  expect_identical(fit_hclust(x)$merge, fit_hclust(ranks)$merge)
  expect_equal(
    predict(fit_pca(x), data.frame(a = c("unused", "Good"), b = 0)),
    predict(fit_pca(ranks), data.frame(a = 3:4, b = 0))
  )
  expect_identical(augment(fit_pam(x, 2))$a, x$a)
})

test_that("balanced scaling gives the components of FAMD and MCA", {
  skip_if_not_installed("FactoMineR")
  x <- transform(portfolio(), area = factor(area))
  famd <- FactoMineR::FAMD(x, ncp = 6, graph = FALSE)
  fit <- fit_pca(x, scale = "balanced")
  expect_equal(fit$sdev^2, unname(famd$eig[, 1]))
  expect_equal(abs(fit$x) * sqrt(120 / 119), abs(famd$ind$coord), ignore_attr = TRUE)
  factors <- transform(x[4:5], band = cut(x$x1, 4))
  weights <- 1:120
  expect_equal(
    fit_pca(factors, scale = "balanced", weights = weights)$sdev^2,
    unname(FactoMineR::MCA(droplevels(factors), row.w = weights, graph = FALSE)$eig[, 1])
  )
  expect_equal(fit_hclust(x, scale = "balanced")$height, hclust(dist(fit$x))$height)
})

test_that("single letters that differ by case are codes, unless they are typed initials", {
  x <- data.frame(class = rep(c("A", "B", "b"), 4), x = 1:12)
  expect_identical(rownames(fit_pca(x)$rotation), c("class_A", "class_B", "class_b", "x"))
  expect_warning(predict(fit_pca(x), data.frame(class = "a", x = 1)), class = "occam_unseen")
  expect_refusal(fit_pca(transform(x, class = c("M", "F", "m"))), "only by case")
  for (twin in c("van ", "van.", "\uff56\uff41\uff4e")) {
    expect_refusal(fit_pca(transform(x, class = c("van", twin, "car"))), "only by case")
  }
  expect_refusal(fit_pca(transform(x, class = c("B", "B ", "A"))), "only by case")
})

test_that("an exposure that is a time counts in years", {
  days <- as.difftime(rep(c(30, 365, 200), 10), units = "days")
  data <- data.frame(y = rep(c(0, 2, 1, 1, 0), 6), x = 1:30, term = days)
  years <- transform(data, term = as.double(days) / 365.25)
  fits <- lapply(list(data, years), fit_glm, formula = y ~ x, family = poisson, exposure = "term")
  expect_equal(coef(fits[[1]]), coef(fits[[2]]))
  units(data$term) <- "weeks"
  expect_equal(predict(fits[[1]], data), predict(fits[[2]]))
  expect_refusal(predict(fits[[2]], data), "time in weeks")
  for (use in list(
    function(data) fitted(fit_features(feat_target(feat_plan(y ~ x, exposure = "term"), x), data)),
    function(data) {
      cross_validate(y ~ x, data, glm, family = poisson, exposure = "term", folds = 3)$mean
    },
    function(data) score_features(y ~ x, data, exposure = "term")$p_value,
    function(data) {
      cluster_profile(fit_kmeans(data["x"], 2, weights = data$term), data["y"], rates = "y")$y
    }
  )) {
    expect_equal(withr::with_seed(1, use(data)), withr::with_seed(1, use(years)))
  }
})
