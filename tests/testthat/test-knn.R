# Each training row's share of the k votes.
vote_shares <- function(d, k) {
  last <- sort(d)[k]
  tied <- abs(d - last) <= 1e-9 * last
  inside <- d < last & !tied
  inside + tied * (k - sum(inside)) / sum(tied)
}

test_that("Smarket gives the published table", {
  skip_if_not_installed("ISLR2")
  market <- split(ISLR2::Smarket, ISLR2::Smarket$Year == 2005)
  fit <- fit_knn(Direction ~ Lag1 + Lag2, market[[1]], k = 1, scale = FALSE)
  expect_equal(
    as.vector(t(table(predict(fit, market[[2]]), market[[2]]$Direction))),
    c(43, 58, 68, 83)
  )
})

test_that("votes equal brute force, with ties, weights, kernels and balance", {
  withr::local_seed(1)
  for (trial in 1:24) {
    x <- tied_rows(200, 3, c(3, 30)[trial %% 2 + 1], trial)
    y <- if (trial %% 3) factor(sample(3, 200, TRUE, 3:1)) else rnorm(200) * 10
    weights <- if (trial %% 4 == 0) rexp(200) else rep(1, 200)
    k <- sample(c(1, 5, 60, 200), 1)
    kernel <- sample(c("uniform", "distance"), 1)
    balance <- is.factor(y) && trial > 12
    fit <- fit_knn(x, y, k = k, weights = weights, kernel = kernel, balance = balance)
    new <- x[1:12, ] + c(0, 0.5)
    spread <- sqrt(diag(cov.wt(x, weights)$cov))
    if (balance) {
      weights <- weights / ave(weights, y, FUN = sum)
    }
    expected <- apply(new, 1, function(row) {
      d <- sqrt(colSums(((t(x) - row) / spread)^2))
      votes <- vote_shares(d, k) *
        weights *
        if (kernel == "uniform") {
          1
        } else if (min(d) == 0) {
          d == 0
        } else {
          1 / d
        }
      if (is.factor(y)) tapply(votes, y, sum) / sum(votes) else weighted.mean(y, votes)
    })
    if (is.factor(y)) {
      expect_equal(predict(fit, new, "prob"), t(expected))
    } else {
      expect_equal(predict(fit, new), expected)
    }
  }
})

test_that("a crowd of equal rows gives its class shares", {
  y <- factor(rep(c("a", "b", "b"), 4e4))
  fit <- fit_knn(data.frame(x = c(numeric(119997), 7:9)), y)
  expect_equal(unique(predict(fit, type = "prob")[1:119997, ]), cbind(a = 1 / 3, b = 2 / 3))
  expect_identical(as.character(predict(fit, 0, cutoff = 0.7)), "a")
})

test_that("a tie between classes goes to the more common", {
  fit <- fit_knn(c(1, 3, 9), c("a", "b", "b"), k = 2)
  expect_identical(as.character(predict(fit, 2)), "b")
})

test_that("knn_add() adds rows, levels and classes, and keeps the scaling", {
  x <- cbind(portfolio(), y = rep(c("u", "v"), 60), w = 1:120)
  more <- transform(x[61:120, ], area = replace(area, 1:9, "west"), y = replace(y, 1:9, "z"))
  for (metric in c("euclidean", "gower")) {
    first <- fit_knn(y ~ ., x[1:60, ], weights = "w", scale = FALSE, metric = metric)
    added <- knn_add(first, more)
    expect_identical(tidy(added)$rows, as.vector(table(c(x$y[1:60], more$y))))
    expect_gt(min(predict(added, more[1:9, ], "prob")[, "z"]), 0)
  }
  whole <- fit_knn(y ~ ., rbind(x[1:60, ], more), weights = "w", scale = FALSE)
  added <- knn_add(fit_knn(y ~ ., x[1:60, ], weights = "w", scale = FALSE), more)
  expect_equal(predict(added, more, "prob"), predict(whole, more, "prob"))
  small <- fit_knn(y ~ ., data.frame(a = 0:1, b = c(0, 100), y = 1:2), k = 1)
  expect_equal(
    predict(knn_add(small, data.frame(a = 1000, b = 0, y = 3)), data.frame(a = 1, b = 40)),
    2
  )
  expect_refusal(knn_add(first, more[-6]), "uses y, which is not a column")
})

test_that("what cannot be fitted is refused", {
  expect_refusal(fit_knn(Species ~ ., iris, k = 151), "150 rows")
  expect_refusal(fit_knn(Species ~ ., iris[1:50, ]), "one class", "setosa")
  expect_refusal(fit_knn(mpg ~ ., mtcars, balance = TRUE), "classes")
  expect_refusal(predict(fit_knn(mpg ~ ., mtcars), type = "prob"), "response")
  expect_refusal(predict(fit_knn(Species ~ ., iris), cutoff = 0.3), "two classes")
})
