test_that("the index is that of counting pairs", {
  withr::local_seed(1)
  for (trial in 1:10) {
    a <- sample(4, 40, TRUE)
    b <- ifelse(runif(40) < trial / 10, letters[a], sample(letters[1:3], 40, TRUE))
    pairs <- table(dist(a) == 0, dist(as.integer(factor(b))) == 0) + 0
    expected <- 2 * det(unclass(pairs)) / sum(rowSums(pairs) * rev(colSums(pairs)))
    agreement <- cluster_agreement(a, b)
    expect_equal(agreement$ari, expected)
    expect_equal(agreement$table, table(a, b))
  }
})

test_that("trivial clusterings have an index", {
  expect_identical(cluster_agreement(rep(1, 5), rep("a", 5))$ari, 1)
  expect_identical(cluster_agreement(1:5, 5:1)$ari, 1)
  expect_identical(cluster_agreement(1:5, rep(1, 5))$ari, 0)
  expect_identical(cluster_agreement(rep(1:2, 1e5), rep(2:1, 1e5))$ari, 1)
})

test_that("it takes fits, and has its methods", {
  local_null_device()
  agreement <- cluster_agreement(fit_pam(iris[1:4], 3, scale = FALSE), iris$Species)
  expect_equal(glance(agreement)$ari, 0.7302, tolerance = 1e-4)
  expect_output(print(agreement), "0.730")
  expect_identical(sum(plot(agreement)$n), 150L)
  expect_refusal(cluster_agreement(1:4, 1:2), "2 labels for 4 rows")
  expect_refusal(cluster_agreement(c(1, NA), 1:2), "row 2")
})
