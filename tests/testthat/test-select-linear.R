# Weak effects, so that the criteria disagree. A row in four has no weight.
weak_effects <- function(seed) {
  withr::local_seed(seed)
  data <- data.frame(matrix(rnorm(160), 40), f = gl(4, 10), w = 0:3)
  transform(data, y = X1 / 2 + X2 / 4 + X3 / 5 + (f == 2) / 2 + rnorm(40))
}

labels <- c("X1", "X2", "X3", "X4", "f")

# Lower is better.
by_lm <- function(terms, data, criterion) {
  fit <- lm(reformulate(c("1", terms), "y"), data, weights = w)
  if (criterion == "adjr2") {
    return(-summary(fit)$adj.r.squared)
  }
  variance <- sigma(lm(y ~ . - w, data, weights = w))^2
  deviance(fit) / variance - nobs(fit) + 2 * fit$rank
}

chosen_value <- function(fit, criterion) {
  with(fit$path[fit$path$chosen, ], if (criterion == "cp") Cp else -adj_r_squared)
}

for (criterion in c("cp", "adjr2")) {
  test_that(paste("an exhaustive search by", criterion, "finds the best of all subsets"), {
    subsets <- lapply(0:31, function(bits) labels[bitwAnd(bits, 2^(0:4)) > 0])
    for (seed in 1:3) {
      data <- weak_effects(seed)
      values <- vapply(subsets, by_lm, 0, data, criterion)
      fit <- select_exhaustive(y ~ ., data, criterion = criterion, weights = "w")
      expect_identical(fit$selected, subsets[[which.min(values)]])
      expect_equal(chosen_value(fit, criterion), min(values))
    }
  })

  test_that(paste("steps by", criterion, "end where no step helps"), {
    for (seed in 1:3) {
      data <- weak_effects(seed)
      fit <- select_stepwise(y ~ ., data, gaussian, "both", criterion, weights = "w")
      value <- by_lm(fit$selected, data, criterion)
      expect_equal(chosen_value(fit, criterion), value)
      expect_equal(AIC(fit), fit$path$AIC[fit$path$chosen])
      moved <- lapply(labels, function(term) labels[xor(labels %in% fit$selected, labels == term)])
      expect_gt(min(vapply(moved, by_lm, 0, data, criterion)), value)
    }
  })
}
