information_of <- function(x, y, weights = rep(1, length(x))) {
  joint <- proportions(xtabs(weights ~ x + y))
  sum(joint * log(joint / outer(rowSums(joint), colSums(joint))), na.rm = TRUE)
}

score_of <- function(scores, feature) as.list(scores[scores$feature == feature, ])

test_that("scores follow their definitions", {
  data <- rating_problem(3, 400)$data
  data$class <- cut(data$a + data$c, 3)
  scores <- score_features(class ~ f + b + w + flag, data)
  f <- score_of(scores, "f")
  test <- suppressWarnings(chisq.test(data$f, data$class))
  expect_equal(
    c(f$mutual_information, f$p_value, f$correlation),
    c(information_of(data$f, data$class), test$p.value, sqrt(test$statistic[[1]] / 800))
  )
  expect_equal(f$conditional_entropy, information_of(data$class, data$class) - f$mutual_information)
  expect_equal(
    score_of(scores, "b")$mutual_information,
    information_of(ceiling(rank(data$b) / 40), data$class)
  )
  expect_equal(score_of(scores, "w")$mutual_information, information_of(data$w, data$class))
  expect_equal(score_of(scores, "b")$correlation^2, summary(lm(b ~ class, data))$r.squared)
  weighted <- score_features(flag ~ a + g, data, weights = "expo")
  expect_equal(
    score_of(weighted, "a")$correlation,
    cov.wt(cbind(data$a, data$flag), data$expo, TRUE)$cor[1, 2]
  )
  expect_equal(
    score_of(weighted, "g")$mutual_information,
    information_of(data$g, data$flag, data$expo)
  )
})

test_that("chance is what shuffling gives, so an identifier scores nothing", {
  withr::local_seed(1)
  data <- data.frame(
    y = runif(300) < 0.2,
    id = paste0("p", 1:300),
    many = paste0("m", sample(60, 300, TRUE)),
    w = rexp(300)
  )
  data$real <- data$y + rnorm(300)
  scores <- score_features(y ~ . - w, data)
  shuffled <- mean(replicate(300, information_of(data$many, sample(data$y))))
  expect_equal(
    with(score_of(scores, "many"), mutual_information - adjusted),
    shuffled,
    tolerance = 0.02
  )
  for (scores in list(scores, score_features(y ~ ., data, "w"))) {
    expect_identical(scores$feature[1], "real")
    expect_lt(abs(score_of(scores, "id")$adjusted), 1e-9)
  }
})

test_that("row numbers do not give away a sorted outcome", {
  scores <- score_features(Species ~ ., cbind(id = 1:150, iris))
  expect_identical(scores$feature[5], "id")
  expect_lt(abs(scores$adjusted[5]), 1e-9)
})

test_that("ties stay in one bin, and skew loses none", {
  y <- rep(c(FALSE, TRUE), c(400, 100))
  data <- data.frame(
    y,
    zeros = c(numeric(400), 1:100),
    tops = c(1:400, rep(999, 100)),
    skewed = exp(1:500 / 2),
    flat = 1
  )
  scores <- score_features(y ~ ., data)
  expect_equal(scores$conditional_entropy, c(0, 0, 0, information_of(y, y)))
  expect_identical(
    score_of(scores, "flat")[c("correlation", "p_value")],
    list(correlation = 0, p_value = 1)
  )
})

test_that("the filter drops the independent, then each that is too like a kept one", {
  withr::local_seed(1)
  target <- matrix(
    c(1, 0.5, 0.7, -0.3, 0.5, 1, 0.3, -0.1, 0.7, 0.3, 1, -0.8, -0.3, -0.1, -0.8, 1),
    4
  )
  data <- as.data.frame(qr.Q(qr(scale(matrix(rnorm(8000), 2000)))) %*% chol(target))
  data <- cbind(
    data,
    y = 3 * data$V1 + data$V2 - data$V4 + rnorm(2000, sd = 0.01),
    "no use" = rep(1:2, 1000),
    id = paste0("p", 1:2000)
  )
  fit <- select_filter(y ~ ., data, max_correlation = 0.65, alpha = 0.001)
  expect_identical(fit$selected, c("V1", "V2", "V4"))
  reasons <- setNames(fit$path$reason, fit$path$feature)
  expect_match(reasons[["V3"]], "redundant with V[14]")
  expect_match(reasons[c("no use", "id")], "independent")
  expect_equal(formula(fit), y ~ V1 + V2 + V4)
  expect_identical(select_filter(y ~ ., data, max_features = 1)$selected, "V1")
  expect_identical(select_filter(y ~ `no use`, data, alpha = 1)$selected, "`no use`")
  local_null_device()
  expect_identical(plot(fit), fit$path)
  expect_output(print(fit), "keeps 3 of 6")
  expect_identical(nrow(plot(score_features(y ~ ., data))), 6L)
  expect_refusal(select_filter(y ~ V1 * V2, data), "interactions")
  expect_refusal(score_features(flat ~ ., cbind(data, flat = 1)), "constant")
})
