test_that("every method refuses an argument that it does not know", {
  local_null_device()
  methods <- getNamespaceInfo("occam", "S3methods")
  # print() must take what print.default() passes on to the parts of a list.
  passed_over <- c(
    "print",
    "knit_print",
    "as.character",
    "makeContent",
    "[",
    "prep",
    "bake",
    "required_pkgs"
  )
  internal <- setdiff(ls(asNamespace("occam")), getNamespaceExports("occam"))
  methods <- methods[!methods[, 1] %in% c(passed_over, internal), ]
  saved <- readRDS(test_path(
    "saved",
    sprintf("format-%d.rds", asNamespace("occam")$format_version)
  ))
  objects <- lapply(saved, `[[`, "object")
  objects <- objects[!duplicated(lapply(objects, class))]
  for (i in which(methods[, 1] != "autoplot")) {
    for (object in Filter(function(object) inherits(object, methods[[i, 2]]), objects)) {
      expect_error(
        get(methods[[i, 1]])(object, nonsense = 1),
        class = "occam_error",
        label = methods[[i, 3]]
      )
    }
  }
})

test_that("a selection has the methods of glm()", {
  for (seed in 1:11) {
    problem <- rating_problem(seed)
    problem$data$w[1] <- 0
    fit <- with(problem, select_stepwise(formula, data, family, weights = "w"))
    same <- base_glm(problem, fit$selected)
    kept <- names(coef(fit))
    expect_equal(fitted(fit), fitted(same), ignore_attr = TRUE, tolerance = 1e-5)
    for (type in c("deviance", "pearson", "working", "response")) {
      expect_equal(
        residuals(fit, type)[-1],
        residuals(same, type)[-1],
        ignore_attr = TRUE,
        tolerance = 1e-4
      )
    }
    if (all(kept %in% names(coef(same)))) {
      expect_equal(vcov(fit), suppressWarnings(vcov(same))[kept, kept], tolerance = 1e-4)
    }
    for (method in c(nobs, df.residual, weights)) {
      expect_equal(method(fit), method(same), ignore_attr = TRUE, tolerance = 1e-6)
    }
    expect_equal(sigma(fit)^2, suppressWarnings(summary(same))$dispersion, tolerance = 1e-5)
    expect_identical(family(fit)[1:2], problem$family[1:2])
  }
  linear <- select_stepwise(mpg ~ wt + hp, mtcars)
  expect_equal(
    confint(linear, "hp", 0.9),
    confint.default(glm(mpg ~ wt + hp, data = mtcars), "hp", 0.9)
  )
  expect_refusal(coef(select_filter(mpg ~ wt, mtcars)), "no model")
})

test_that("coef() gives the path's model of any size", {
  for (select in c(select_exhaustive, select_stepwise)) {
    for (family in list(gaussian(), Gamma("log"))) {
      fit <- select(mpg ~ wt + hp + qsec + drat + disp, mtcars, family)
      for (i in seq_len(nrow(fit$path))) {
        same <- glm(paste("mpg ~ 1 +", fit$path$terms[i], "+ 1"), family, mtcars, epsilon = 1e-12)
        expect_equal(coef(fit, fit$path$size[i]), coef(same), tolerance = 1e-5)
      }
    }
  }
  expect_refusal(coef(fit, 9), "no model of 9")
})

test_that("other fits have fitted() and residuals() where those mean something", {
  near <- fit_knn(mpg ~ wt, mtcars)
  expect_equal(fitted(near) + residuals(near), mtcars$mpg, ignore_attr = TRUE)
  classes <- fit_lda(Species ~ ., iris)
  expect_identical(fitted(classes), predict(classes))
  expect_identical(coef(classes), classes$scaling)
  expect_refusal(residuals(classes), "no residuals")
  segments <- fit_kmeans(iris[1:4], 3)
  expect_identical(fitted(segments, "classes"), segments$cluster)
})

test_that("contrasts are lm()'s, wherever they were set", {
  data <- transform(mtcars, cyl = factor(cyl), gear = ordered(gear), am = am == 1)
  expect_same_model <- function(formula, data) {
    fit <- select_stepwise(formula, data, min_size = length(labels(terms(formula))))
    expect_equal(coef(fit), coef(lm(formula, data)))
    withr::local_options(contrasts = c("contr.helmert", "contr.helmert"))
    expect_equal(predict(fit, data[5, ]), fitted(fit)[5])
  }
  expect_same_model(mpg ~ C(cyl, contr.sum) + relevel(factor(carb > 2), "TRUE"), data)
  withr::with_options(
    list(contrasts = c("contr.sum", "contr.treatment")),
    expect_same_model(mpg ~ cyl * wt + gear + am, data)
  )
  contrasts(data$cyl) <- contr.treatment(levels(data$cyl), base = 3)
  contrasts(data$gear) <- "contr.SAS"
  expect_same_model(mpg ~ cyl * wt + gear, data)
  expect_named(coef(select_stepwise(mpg ~ cyl, data[data$cyl != 6, ])), c("(Intercept)", "cyl4"))
})

test_that("the lasso's arguments reach glmnet, or are refused", {
  skip_if_not_installed("glmnet")
  folds <- rep(1:4, 8)
  for (given in list(list(standardize = FALSE), list(lower.limits = -1), list(alpha = 0.3))) {
    lasso <- do.call(
      glmnet::cv.glmnet,
      c(list(as.matrix(mtcars[-1]), mtcars$mpg, foldid = folds), given)
    )
    fit <- do.call(select_lasso, c(list(mpg ~ ., mtcars, foldid = folds), given))
    expect_identical(fit$selected, names(which(coef(lasso)[-1, 1] != 0)))
  }
  expect_refusal(select_lasso(mpg ~ ., mtcars, standardise = FALSE), "standardise")
  expect_refusal(select_lasso(mpg ~ ., mtcars, intercept = FALSE), "intercept")
})

test_that("the RMSE is over all rows, however small the folds", {
  fit <- lm(mpg ~ hp, mtcars, weights = wt)
  errors <- resid(fit) / (1 - hatvalues(fit))
  found <- cross_validate(mpg ~ hp, mtcars, lm, folds = 32, weights = "wt")
  expect_equal(found$mean, sqrt(weighted.mean(errors^2, mtcars$wt)))
})

test_that("a wrapper cannot lose the weights, the exposure or a setting", {
  score <- function(model, x = mpg ~ hp, ...) {
    cross_validate(x, mtcars, model, folds = rep(1:4, 8), ...)$mean
  }
  passing <- function(formula, data, ...) lm(formula, data, ...)
  expect_equal(score(passing, weights = "wt"), score(lm, weights = "wt"))
  plan <- feat_plan(carb ~ hp, exposure = "wt")
  for (losing in c(
    function(formula, data) lm(formula, data),
    function(formula, data, ...) fit_knn(formula, data),
    function(formula, data, weights) lm(formula, data),
    function(formula, data, ...) if (length(list(...))) lm(formula, data)
  )) {
    expect_refusal(score(losing, weights = "wt"), "weights would be lost")
    expect_refusal(score(losing, plan), "exposure would be lost")
  }
  no_offset <- function(formula, data, family) glm(carb ~ hp, family, data)
  expect_refusal(score(no_offset, plan, family = poisson), "exposure would be lost")
  fixed <- function(formula, data, ...) fit_knn(formula, data)
  expect_refusal(score(fixed, grid = list(k = 1:2)), "`k`", "lost")
  reduced <- function(with) {
    fitted(fit_features(feat_reduce(feat_plan(~ hp + disp, "wt"), 1:2, with), mtcars))
  }
  expect_equal(reduced(function(x, ...) fit_pca(x, ...)), reduced(fit_pca))
  expect_refusal(reduced(function(x, ...) fit_pca(x)), "exposure would be lost")
})

test_that("each plan keeps its own vector of exposure, which is no one's feature", {
  plans <- list(
    a = feat_plan(carb ~ ., exposure = mtcars$wt),
    b = feat_plan(carb ~ ., exposure = mtcars$qsec),
    c = carb ~ .
  )
  score <- function(x) {
    cross_validate(x, mtcars[c("carb", "hp")], glm, folds = rep(1:4, 8), family = poisson)$mean
  }
  expect_equal(score(plans), unname(vapply(plans, score, 0)))
})

test_that("a plan's weights count as repeated rows do", {
  data <- transform(policies[1:300, c("claim_count", "exposure", "power", "region")], n = 1:3)
  steps <- function(...) {
    feat_plan(claim_count ~ power + region, exposure = "exposure", ...) |>
      feat_target(region, smoothing = 5) |>
      feat_bin(power, 3)
  }
  new <- data[c("power", "region")]
  expected <- predict(fit_features(steps(), data[rep(1:300, data$n), ]), new)
  expect_equal(predict(fit_features(steps(weights = "n"), data), new), expected)
  skip_if_not_installed("recipes")
  data$n <- recipes::frequency_weights(data$n)
  prepared <- recipes::prep(step_features(recipes::recipe(claim_count ~ ., data), steps()))
  baked <- recipes::bake(prepared, data[names(data) != "claim_count"])
  expect_equal(as.data.frame(baked[names(expected)]), expected, ignore_attr = TRUE)
})

test_that("back_transform() undoes a shift however it is written", {
  data <- data.frame(y = 10 + exp(3 * sin(1:50)), x = cos(1:50))
  shift <- 5
  expected <- function(by) back_transform(lm(log(z) ~ x, transform(data, z = y + by))) - by
  forms <- list(
    list(log(y + shift) ~ x, 5),
    list(log(shift + y - 1, base = shift) ~ x, 4),
    list(log10(I(y - 2 * shift)) ~ x, -10),
    list(log1p(y - min(y)) ~ x, 1 - min(data$y))
  )
  for (form in forms) {
    for (fit in list(lm(form[[1]], data), select_stepwise(form[[1]], data, min_size = 1))) {
      expect_equal(back_transform(fit), expected(form[[2]]), ignore_attr = TRUE)
    }
  }
  model <- lm(log(y + shift) ~ x, data)
  selection <- select_stepwise(log(y + shift) ~ x, data, min_size = 1)
  shift <- 50
  expect_equal(back_transform(selection), expected(5), ignore_attr = TRUE)
  expect_refusal(back_transform(model), "shift", "changed")
})

test_that("threads are two at most under R CMD check, and follow a scheduler's limit", {
  skip_on_cran()
  threads <- function(...) {
    callr::r(env = c(callr::rcmd_safe_env(), ...), function() {
      options(
        parallelly.availableCores.methods = c("custom", "Slurm"),
        parallelly.availableCores.custom = function() 16L
      )
      asNamespace("occam")$thread_count()
    })
  }
  clear <- c(OMP_NUM_THREADS = "", OMP_THREAD_LIMIT = "")
  expect_equal(threads(clear, `_R_CHECK_PACKAGE_NAME_` = ""), 16)
  expect_equal(threads(clear, `_R_CHECK_PACKAGE_NAME_` = "occam"), 2)
  expect_equal(threads(clear, SLURM_CPUS_PER_TASK = "1"), 1)
})
