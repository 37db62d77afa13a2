# The labs of James, Witten, Hastie and Tibshirani (2021), An Introduction to Statistical Learning,
# with the numbers that their code prints. Confusion tables go row by row, predictions in rows.
skip_if_not_installed("ISLR2")

expect_printed <- function(values, printed, digits) {
  expect_equal(round(as.vector(values), digits), printed)
}

confusion <- function(predicted, truth) {
  c(t(table(predicted, truth)))
}

market <- split(ISLR2::Smarket, ISLR2::Smarket$Year == 2005)
on_2005 <- function(predicted) confusion(predicted, market$`TRUE`$Direction)

test_that("4.7.2: logistic regression", {
  every <- Direction ~ . - Year - Today
  fit <- fit_glm(every, ISLR2::Smarket, binomial)
  expect_printed(coef(fit), c(-0.126, -0.0731, -0.0423, 0.0111, 0.0094, 0.0103, 0.1354), 4)
  expect_equal(confusion(predict(fit) > 0.5, ISLR2::Smarket$Direction), c(145, 141, 457, 507))
  early <- fit_glm(every, market$`FALSE`, binomial)
  expect_equal(on_2005(predict(early, market$`TRUE`) > 0.5), c(77, 97, 34, 44))
  two <- fit_glm(Direction ~ Lag1 + Lag2, market$`FALSE`, binomial)
  expect_equal(on_2005(predict(two, market$`TRUE`) > 0.5), c(35, 35, 76, 106))
  days <- data.frame(Lag1 = c(1.2, 1.5), Lag2 = c(1.1, -0.8))
  expect_printed(predict(two, days), c(0.4791, 0.4961), 4)
})

test_that("4.7.3 to 4.7.6: LDA, QDA and nearest neighbours", {
  fitted_by <- function(fit, ...) fit(Direction ~ Lag1 + Lag2, market$`FALSE`, ...)
  lda <- fitted_by(fit_lda)
  expect_printed(lda$prior, c(0.492, 0.508), 3)
  expect_printed(abs(coef(lda)), c(0.642, 0.514), 3)
  expect_equal(on_2005(predict(lda, market$`TRUE`)), c(35, 35, 76, 106))
  expect_equal(on_2005(predict(fitted_by(fit_qda), market$`TRUE`)), c(30, 20, 81, 121))
  nearest <- fitted_by(fit_knn, k = 1, scale = FALSE)
  expect_equal(on_2005(predict(nearest, market$`TRUE`)), c(43, 58, 68, 83))
})

# The book's tables for 1 and 3 neighbours depend on how it broke ties at random.
test_that("4.7.6: who buys caravan insurance", {
  x <- scale(ISLR2::Caravan[-86])
  bought <- ISLR2::Caravan$Purchase
  test <- 1:1000
  fit <- fit_knn(x[-test, ], bought[-test], k = 5, scale = FALSE)
  expect_equal(confusion(predict(fit, x[test, ]), bought[test]), c(930, 55, 11, 4))
  expect_warning(fit <- fit_glm(Purchase ~ ., ISLR2::Caravan[-test, ], binomial), "separation")
  likely <- predict(fit, ISLR2::Caravan[test, ]) > 0.25
  expect_equal(confusion(likely, bought[test]), c(919, 48, 22, 11))
})

test_that("4.7.7: linear and Poisson regression of bicycle hires", {
  formula <- bikers ~ workingday + temp + weathersit + mnth + hr
  linear <- coef(fit_glm(formula, ISLR2::Bikeshare))
  expect_printed(linear[1:6], c(-68.63, 1.27, 157.21, -12.89, -66.49, -109.74), 2)
  counts <- coef(fit_glm(formula, ISLR2::Bikeshare, poisson))
  expect_printed(counts[2:6], c(0.0147, 0.7853, -0.0752, -0.5758, -0.9263), 4)
})

hitters <- na.omit(ISLR2::Hitters)
half <- withr::with_seed(1, sample(263, 131))
test_error <- function(predicted) mean((hitters$Salary[-half] - predicted)^2)

test_that("6.5.1: best subsets, and forward and backward selection", {
  sizes <- vapply(c("bic", "cp", "adjr2"), FUN.VALUE = 0L, USE.NAMES = FALSE, function(criterion) {
    length(select_exhaustive(Salary ~ ., hitters, criterion = criterion)$selected)
  })
  expect_identical(sizes, c(6L, 10L, 11L))
  best <- select_exhaustive(Salary ~ ., hitters)
  expect_printed(coef(best), c(91.512, -1.869, 7.604, 3.698, 0.643, -122.952, 0.264), 3)
  seven <- function(fit) coef(fit, size = 7)
  expect_printed(seven(best), c(79.45, 1.28, 3.23, -0.38, 1.5, 1.44, -129.99, 0.24), 2)
  forward <- select_stepwise(Salary ~ ., hitters, direction = "forward", criterion = "cp")
  expect_printed(seven(forward), c(109.79, -1.96, 7.45, 4.91, 0.85, -0.31, -127.12, 0.25), 2)
  backward <- select_stepwise(Salary ~ ., hitters, max_size = 7)
  expect_printed(seven(backward), c(105.65, -1.98, 6.76, 6.06, 1.13, -0.72, -116.17, 0.3), 2)
})

test_that("6.5.1: the size of a subset, by a validation set", {
  train <- withr::with_seed(1, sample(c(TRUE, FALSE), 263, TRUE))
  best <- select_exhaustive(Salary ~ ., hitters[train, ])
  x <- model.matrix(Salary ~ ., hitters[!train, ])
  errors <- vapply(1:8, FUN.VALUE = 0, function(size) {
    coefficients <- coef(best, size = size)
    mean((hitters$Salary[!train] - x[, names(coefficients)] %*% coefficients)^2)
  })
  expect_printed(errors, c(164377, 144405, 152176, 145198, 137902, 139176, 126849, 136191), 0)
})

test_that("6.5.2: ridge regression and the lasso", {
  skip_if_not_installed("glmnet")
  own <- function(rows, ...) {
    withr::with_seed(1, select_lasso(Salary ~ ., hitters[rows, ], ..., penalty = "best"))
  }
  # The book's last digits are where glmnet stops, and this argument hands the fit to it.
  shrink <- function(...) own(..., standardize = TRUE)
  # The book fits a grid of penalties, and interpolates between them.
  grid <- 10^seq(10, -2, length.out = 100)
  on_grid <- function(rows, ...) shrink(rows, ..., lambda = grid, nfolds = 3)$path
  at <- function(path, lambda) {
    apply(path$shrunk, 2, function(values) approx(path$lambda, values, lambda)$y)
  }
  x <- model.matrix(Salary ~ ., hitters[-half, ])

  path <- on_grid(TRUE, alpha = 0)
  expect_printed(path$shrunk[50, 1:4], c(407.356, 0.037, 0.138, 0.525), 3)
  expect_printed(sqrt(rowSums(path$shrunk[c(50, 60), -1]^2)), c(6.4, 57.1), 1)
  ridge <- shrink(half, alpha = 0)
  expect_printed(ridge$path$lambda[ridge$path$chosen], 326.08, 2)
  expect_equal(
    test_error(predict(ridge, hitters[-half, ], shrunk = TRUE)),
    139857,
    tolerance = 1e-4
  )

  lasso <- shrink(half)
  lambda <- lasso$path$lambda[lasso$path$chosen]
  expect_printed(test_error(x %*% at(on_grid(half), lambda)), 143674, 0)
  coefficients <- at(on_grid(TRUE), lambda)
  expect_printed(coefficients[1:7], c(1.27, -0.05, 2.18, 0, 0, 0, 2.29), 2)
  expect_identical(sum(coefficients == 0), 8L)

  exact <- own(half, alpha = 0)
  expect_printed(exact$path$lambda[exact$path$chosen], 326.08, 2)
  expect_equal(
    test_error(predict(exact, hitters[-half, ], shrunk = TRUE)),
    139857,
    tolerance = 1e-3
  )
  exact <- own(half)
  # The loss is flat there, and exact fits put its least one step along the grid.
  expect_equal(exact$path$lambda[exact$path$chosen], lambda, tolerance = 0.1)
  expect_equal(
    test_error(predict(exact, hitters[-half, ], shrunk = TRUE)),
    143674,
    tolerance = 2e-3
  )
})

test_that("6.5.3: principal components regression, and partial least squares", {
  # The pls package deals the shuffled rows out to its folds in turn.
  folds <- function(seed, rows) rep_len(1:10, rows)[order(withr::with_seed(seed, sample(rows)))]
  path <- fit_pcr(Salary ~ ., hitters, folds = folds(2, 263))$path
  expect_printed(sqrt(path$mse[2:7]), c(351.9, 353.2, 355, 352.8, 348.4, 343.6), 1)
  expect_identical(path$rank[which.min(path$mse)], 18L)
  expect_printed(100 * path$x_explained[2:6], c(38.31, 60.16, 70.84, 79.03, 84.29), 2)
  expect_printed(100 * path$y_explained[2:6], c(40.63, 41.58, 42.17, 43.22, 44.9), 2)
  pcr <- fit_pcr(Salary ~ ., hitters[half, ], rank = 5)
  expect_printed(test_error(predict(pcr, hitters[-half, ])), 142812, 0)

  pls <- fit_pls(Salary ~ ., hitters[half, ], folds = folds(1, 131))
  expect_printed(sqrt(pls$path$mse[2:5]), c(325.5, 329.9, 328.8, 339), 1)
  expect_printed(100 * pls$path$y_explained[2:4], c(46.36, 50.72, 52.23), 2)
  expect_identical(pls$rank, 1L)
  expect_printed(test_error(predict(pls, hitters[-half, ])), 151995, 0)
})

test_that("12.5.1: principal components", {
  pca <- fit_pca(USArrests)
  expect_printed(pca$sdev, c(1.575, 0.995, 0.597, 0.416), 3)
  expect_printed(pca$rotation[, 1], c(0.536, 0.583, 0.278, 0.543), 3)
  expect_printed(component_variance(pca)$share, c(0.6201, 0.2474, 0.0891, 0.0434), 4)
})

# fit_pca() has a model of its own for missing cells. This is the book's Algorithm 12.1.
test_that("12.5.2: matrix completion", {
  x <- scale(USArrests)
  gaps <- withr::with_seed(15, cbind(sample(50, 20), sample(4, 20, TRUE)))
  filled <- replace(x, gaps, colMeans(replace(x, gaps, NA), na.rm = TRUE)[gaps[, 2]])
  for (step in 1:8) {
    pca <- fit_pca(filled, rank = 1, center = FALSE, scale = FALSE)
    filled[gaps] <- predict(pca, type = "reconstruction")[gaps]
  }
  expect_printed(cor(filled[gaps], x[gaps]), 0.6535, 4)
})

test_that("12.5.3: k-means and trees of two simulated groups", {
  withr::local_seed(2)
  x <- matrix(rnorm(100), ncol = 2) + rep(c(3, 0, -4, 0), each = 25)
  groups <- rep(1:2, each = 25)
  expect_same_groups(fit_kmeans(x, 2, scale = FALSE)$cluster, groups)
  three <- fit_kmeans(x, 3, scale = FALSE, starts = 50, search = FALSE)
  expect_identical(three$size, c(23L, 17L, 10L))
  expect_printed(three$withinss, c(52.677, 25.7409, 19.5614), 4)
  expect_gt(max(summary(three)$starts$tot_withinss), 104)
  cut <- function(linkage, k) cutree(fit_hclust(x, linkage, scale = FALSE), k)
  expect_equal(cut("complete", 2), groups)
  expect_equal(which(cut("average", 2) != groups), c(33, 44, 46))
  expect_equal(which(cut("single", 2) == 2), 16)
  expect_equal(tabulate(cut("single", 4)), c(24, 1, 24, 1))
})

test_that("12.5.4: the NCI60 cell lines", {
  genes <- ISLR2::NCI60$data
  pca <- fit_pca(genes, rank = 5)
  expect_printed(pca$sdev[1:3], c(27.853, 21.481, 19.82), 3)
  expect_printed(component_variance(pca)$share[1:3], c(0.114, 0.068, 0.058), 3)
  leukemia <- ISLR2::NCI60$labs == "LEUKEMIA"
  tree <- cutree(fit_hclust(genes, "complete"), 4)
  expect_equal(tabulate(tree), c(40, 7, 8, 9))
  expect_equal(tabulate(tree[leukemia], 4), c(0, 0, 6, 0))
  means <- withr::with_seed(2, fit_kmeans(genes, 4))$cluster
  expect_equal(confusion(means, tree), c(20, 7, 0, 0, 11, 0, 0, 9, 9, 0, 0, 0, 0, 0, 8, 0))
  on_scores <- cutree(fit_hclust(pca$x, "complete", scale = FALSE), 4)
  expect_equal(tabulate(on_scores[leukemia], 4), c(2, 0, 4, 0))
})
