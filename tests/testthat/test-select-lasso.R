book <- transform(policy_book(600), cost = 50 + paid, any = claims > 0, rate = claims / years)
book$area <- factor(book$area)
folds <- rep_len(1:4, 600)
terms <- ~ poly(age, 2) + power + area + fuel + area:power
lasso_of <- function(outcome, family, data = book, ..., foldid = folds) {
  formula <- update(terms, as.formula(paste(outcome, "~ .")))
  suppressWarnings(
    select_lasso(formula, data, family, "years", ..., foldid = foldid),
    classes = "occam_unsettled"
  )
}

# The most by which any term breaks its condition for a minimum, as a share of its penalty.
worst_violation <- function(fit, y, family, alpha) {
  x <- model.matrix(terms, book)
  shares <- book$years / sum(book$years)
  spread <- if (family$family == "gaussian") {
    sqrt(cov.wt(cbind(y), shares, method = "ML")$cov[1])
  } else {
    1
  }
  breaks <- lapply(seq_len(nrow(fit$path))[-1], function(i) {
    beta <- fit$path$shrunk[i, ]
    lambda <- fit$path$lambda[i]
    eta <- drop(x %*% beta)
    mu <- family$linkinv(eta)
    gradient <- drop(crossprod(x, shares * (y - mu) * family$mu.eta(eta) / family$variance(mu)))
    vapply(split(seq_along(beta), attr(x, "assign"))[-1], FUN.VALUE = 0, function(own) {
      moments <- cov.wt(x[, own, drop = FALSE], shares, method = "ML")
      root <- chol(moments$cov)
      theta <- drop(root %*% beta[own])
      pull <- backsolve(root, gradient[own] - gradient[1] * moments$center, transpose = TRUE)
      pull <- pull - lambda * (1 - alpha) * theta / spread
      toll <- lambda * alpha * sqrt(length(own))
      size <- sqrt(sum(theta^2))
      left <- if (size > 0) sqrt(sum((pull - toll * theta / size)^2)) else sqrt(sum(pull^2)) - toll
      left / lambda
    })
  })
  max(unlist(breaks))
}

test_that("every point of the path is a minimum, for each kind of family", {
  cases <- list(
    cost = gaussian(),
    rate = quasipoisson(),
    any = quasibinomial("cloglog"),
    cost = Gamma("log"),
    cost = quasi(power(0.25), "mu^2")
  )
  for (i in seq_along(cases)) {
    for (alpha in c(1, 0.3)) {
      outcome <- names(cases)[i]
      fit <- lasso_of(outcome, cases[[i]], alpha = alpha, nlambda = 6, lambda.min.ratio = 0.03)
      expect_identical(nrow(fit$path), 6L)
      expect_lt(worst_violation(fit, book[[outcome]], cases[[i]], alpha), 0.02)
    }
  }
})

test_that("the path starts where the first term enters, and ends at glm()", {
  path <- lasso_of("rate", quasipoisson)$path
  expect_identical(path$size[1], 0L)
  edge <- lasso_of("rate", quasipoisson, lambda = path$lambda[1] * c(1.001, 0.999))$path
  expect_identical(edge$size > 0, c(FALSE, TRUE))
  free <- select_lasso(carb ~ wt + factor(cyl), mtcars, poisson, lambda = c(1, 0))
  same <- glm(carb ~ wt + factor(cyl), poisson, mtcars)
  expect_equal(free$path$shrunk[2, ], coef(same), tolerance = 1e-3)
})

test_that("a factor enters whole, whatever its base level", {
  fit <- function(data) {
    select_lasso(claims ~ age + area + fuel, data, poisson, exposure = "years", foldid = folds)
  }
  first <- fit(book)
  entered <- rowSums(first$path$shrunk[, paste0("area", levels(book$area)[-1])] != 0)
  expect_setequal(entered, c(0, 3))
  other <- fit(transform(book, area = relevel(area, "isles"), age = 1e6 + age / 7))
  expect_equal(other$path$loss[1:30], first$path$loss[1:30], tolerance = 1e-5)
})

test_that("a fold's loss is that of a lasso which never saw it", {
  # The isles are all in one fold, so its model has no such level.
  foldid <- replace(folds, book$area == "isles", 1)
  lambda <- c(0.1, 0.02, 0.004)
  formula <- claims ~ age + power + I(area == "isles") + fuel
  for (family in list(gaussian(), poisson())) {
    fit <- function(data, ...) {
      select_lasso(formula, data, family, alpha = 0.5, lambda = lambda, ...)
    }
    losses <- sapply(1:4, function(fold) {
      shrunk <- fit(book[foldid != fold, ], nfolds = 3)$path$shrunk
      means <- family$linkinv(model.matrix(formula, book)[foldid == fold, ] %*% t(shrunk))
      apply(means, 2, function(mu) sum(family$dev.resids(book$claims[foldid == fold], mu, 1)))
    })
    expect_equal(fit(book, foldid = foldid)$path$loss, rowSums(losses) / 600, tolerance = 1e-4)
  }
})

test_that("any number of folds, threads and lanes gives the same path", {
  rows <- policy_book(5000)
  path <- function(threads, simd, family = poisson()) {
    withr::local_options(occam.threads = threads, occam.simd = simd)
    foldid <- rep_len(1:17, 5000)
    fit <- select_lasso(claims ~ age + area + power, rows, family, foldid = foldid, nlambda = 5)
    fit$path[c("lambda", "loss", "shrunk")]
  }
  one <- path(1, "auto")
  expect_identical(path(2, "auto"), one)
  expect_equal(path(2, "baseline"), one, tolerance = 1e-6)
  renamed <- poisson()
  renamed$link <- "known only to R"
  expect_equal(path(2, "auto", renamed), one, tolerance = 1e-6)
})

test_that("skewed amounts converge, and one penalty is a path", {
  withr::local_seed(1)
  for (trial in 1:5) {
    amounts <- data.frame(x = rnorm(200), z = rexp(200)^3)
    amounts$y <- rgamma(200, 0.7) * exp(amounts$x)
    expect_silent(select_lasso(y ~ ., amounts, Gamma("log"), nlambda = 20))
  }
  expect_identical(nrow(select_lasso(mpg ~ ., mtcars, lambda = 1)$path), 1L)
})

test_that("a weak factor of many levels is found beside a strong number", {
  withr::local_seed(1)
  rows <- data.frame(x = rnorm(4000), zone = factor(sample(40, 4000, TRUE)))
  rows$y <- 15 * rows$x + rnorm(40, sd = 0.2)[rows$zone] + rnorm(4000)
  expect_identical(select_lasso(y ~ ., rows)$selected, c("x", "zone"))
})
