# Everything that reads a code in new rows, as a function of the training codes.
readers <- function(code) {
  data <- data.frame(
    code = rep(code, each = 20),
    t = 1:60,
    y = rep(c(1, 5, 9), each = 20) + sin(1:60)
  )
  step <- function(step, ...) {
    fit <- fit_features(step(feat_plan(y ~ code + t), ...), data)
    function(new) as.list(predict(fit, data.frame(code = new, t = 99)))
  }
  model <- function(fit, ...) function(new) unname(predict(fit, data.frame(code = new, t = 9), ...))
  list(
    step(feat_target, code),
    step(feat_lump, code, groups = 3),
    step(feat_onehot, code),
    step(feat_impute, code),
    step(feat_combine, c(code, t)),
    step(feat_lookup, code, data.frame(code, z = 1:3)),
    function(new) step(feat_change, t, code, t)(new)$t,
    model(fit_pca(data[1:2])),
    model(fit_knn(y ~ code + log(t), data)),
    model(fit_knn(y ~ code + t, data, metric = "gower")),
    model(select_stepwise(y ~ code + t, data)),
    model(select_stepwise(y ~ factor(code), data))
  )
}

test_that("a code is the same code however R or a file spelled it", {
  spellings <- list(
    list(factor(c(5e4, 1e5, 2e5)), c(1e5, 2e5), c(100000L, 200000L), c("100000", "200000")),
    list(factor(c("50000", "100000", "200000")), c(1e5, 2e5), factor(c(1e5, 2e5))),
    list(c("00500", "01000", "02000"), c(1000L, 2000L)),
    list(c("Ab", "B2", "\u00c9t\u00e9"), c(" b2", "\u00e9TE\u0301"))
  )
  for (forms in spellings) {
    for (read in readers(forms[[1]])) {
      for (new in forms[-1]) {
        expect_equal(expect_silent(read(new)), read(forms[[1]][2:3]))
      }
    }
  }
})

test_that("a spelling that may be another code is refused by name", {
  for (read in readers(c("01", "001", "02"))) {
    expect_refusal(read(1), "code", '"01"', '"001"')
    expect_refusal(read("2"), "code", '"02"')
  }
})

test_that("flags match their numbers, and long keys stay apart", {
  encode <- function(code, new) {
    plan <- feat_target(feat_plan(y ~ code), code, smoothing = 0)
    predict(
      fit_features(plan, data.frame(code = rep(code, 10), y = 1:2)),
      data.frame(code = new)
    )$code
  }
  expect_equal(encode(c(FALSE, TRUE), 1:0), 2:1)
  expect_equal(encode(0:1, c(TRUE, FALSE)), 2:1)
  expect_equal(encode(1234567890123450 + 0:1, 1234567890123450 + 1:0), 2:1)
  expect_equal(encode(paste0(strrep("7", 20), 1:2), paste0(strrep("7", 20), 2:3)), c(2, 1.5))
})

test_that("in a formula, a factor has its order and all its levels, and text is text", {
  size <- ordered(rep(c("low", "high", "top"), 10), c("low", "mid", "high", "top"))
  data <- data.frame(size, word = c("ab", "abc"), y = as.integer(size) + sin(1:30))
  new <- data.frame(size = c("top", "low"), word = factor("abc"))
  for (formula in c(y ~ I(size > "mid"), y ~ as.integer(size) + nchar(word))) {
    expected <- predict(lm(formula, data), transform(new, size = data$size[c(3, 1)], word = "abc"))
    fit <- select_stepwise(formula, data, min_size = length(labels(terms(formula))))
    expect_equal(predict(fit, new), expected, ignore_attr = TRUE)
  }
  expect_equal(
    predict(fit_knn(y ~ size + sqrt(nchar(word)), data, metric = "gower", k = 12)),
    predict(fit_knn(y ~ size + word, data, metric = "gower", k = 12))
  )
})

# Stored in tenths, with 990 for a missing value.
tenths <- function(values) structure(10 * values, class = "occam_tenths")
.S3method("is.na", "occam_tenths", function(x) unclass(x) %in% c(990, NA))
.S3method("as.double", "occam_tenths", function(x, ...) unclass(x) / 10)
.S3method("[", "occam_tenths", function(x, i) structure(unclass(x)[i], class = "occam_tenths"))

test_that("a classed column is read through its own is.na() and conversion", {
  plain <- data.frame(g = gl(2, 6), x = c(1:11, 3), y = sin(1:12))
  classed <- plain
  classed$x <- tenths(plain$x)
  made <- function(step, ...) {
    function(data) fitted(fit_features(step(feat_plan(y ~ .), ...), data))$x
  }
  for (use in list(
    function(data) fit_pca(data, scale = FALSE)$sdev,
    function(data) predict(fit_pca(plain), data),
    function(data) fit_pca(data, weights = "x")$sdev,
    function(data) coef(select_stepwise(y ~ x, data, min_size = 1)),
    function(data) coef(select_stepwise(x ~ y, data, min_size = 1)),
    function(data) score_predictions(data$x, data$y)$rmse,
    made(feat_log, x),
    made(feat_lump, x)
  )) {
    expect_equal(use(classed), use(plain))
  }
  plain$x[2] <- NA
  classed$x <- tenths(replace(plain$x, 2, 99))
  for (use in list(
    function(data) group_summary(data, g, x, c("n", "mean", "max")),
    function(data) group_summary(data, x, y)$y_mean,
    function(data) audit_variables(data)[c("missing", "max")],
    function(data) c(distance_matrix(data, metric = "gower")),
    made(feat_impute, x)
  )) {
    expect_equal(use(classed), use(plain))
  }
  expect_equal(fit_pca(classed)$x, fit_pca(plain)$x)
  expect_refusal(fit_pca(plain["y"], weights = classed$x), "weights", "row 2")
  expect_refusal(select_stepwise(log(x) ~ y, classed), "row 2")
  classed$x <- vctrs::new_vctr(1:12, class = "occam_opaque")
  expect_refusal(fit_pca(classed), "Column x of", "occam_opaque")
})

test_that("the missing codes of SPSS are missing", {
  skip_if_not_installed("haven")
  data <- data.frame(g = 1, y = 1:4)
  data$score <- haven::labelled_spss(c(1, 2, 6, 99), na_range = c(90, 99))
  data$answer <- haven::labelled_spss(c("yes", "?", "?", "no"), na_values = "?")
  found <- group_summary(data, g, c(score, answer), c("n", "mean"))
  expect_equal(unlist(found[-1]), c(score_n = 3, score_mean = 3, answer_n = 2))
  plan <- feat_mutate(feat_plan(y ~ score), z = as.numeric(score) * 2)
  expect_equal(fitted(fit_features(plan, data))$z, c(2, 4, 12, NA))
})

test_that("NaN and NA are one group", {
  expect_equal(group_summary(data.frame(g = c(NaN, 1, NA), x = 1:3), g, x, "sum")$x_sum, c(2, 4))
})

test_that("caps do not depend on an exposure of ones, and leave a sparse column its values", {
  capped <- function(x, ...) {
    fitted(fit_features(feat_cap(feat_plan(~x, ...), x, c(0.05, 0.95)), data.frame(x)))$x
  }
  x <- c(1:9, 100)
  expect_equal(
    range(capped(x, exposure = rep(2, 10))),
    quantile(x, c(0.05, 0.95)),
    ignore_attr = TRUE
  )
  expect_equal(range(capped(c(numeric(990), x))), c(0, quantile(x, 0.95)), ignore_attr = TRUE)
  expect_equal(capped(c(numeric(99), -1)), c(numeric(99), -1))
})

test_that("text among numbers is named by every step on numbers", {
  data <- data.frame(v = c("10", "n/a", "30"))
  for (step in c(feat_log, feat_scale, feat_cap, feat_bin, feat_percentile)) {
    expect_refusal(fit_features(step(feat_plan(~v), v), data), "n/a", "row 2")
  }
})
