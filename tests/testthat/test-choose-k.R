test_that("each method and rule finds three clear clusters", {
  withr::local_seed(1)
  x <- cbind(rep(c(0, 10, 5), 40), rep(c(0, 0, 9), 40)) + rnorm(240)
  for (method in c("kmeans", "pam", "hclust")) {
    for (rule in c("elbow", "silhouette")) {
      choice <- choose_k(x, method = method, rule = rule)
      expect_identical(choice$k[choice$chosen], 3L)
      expect_false(is.unsorted(choice$explained))
      expect_false(grepl("no clear|nearly equal|sample", printed(choice)))
    }
  }
  expect_named(
    choice,
    c("k", "tot_withinss", "explained", "gain", "mean_distance", "silhouette", "chosen")
  )
})

test_that("the columns are those of the fits", {
  skip_if_not_installed("cluster")
  z <- scale(USArrests)
  fits <- list(
    kmeans = withr::with_seed(1, fit_kmeans(USArrests, 4))$cluster,
    pam = cluster::pam(z, 4)$clustering,
    hclust = cutree(hclust(dist(z)), 4)
  )
  for (method in names(fits)) {
    row <- withr::with_seed(1, choose_k(USArrests, c(4, 2), method))[2, ]
    squares <- rowSums((z - apply(z, 2, ave, fits[[method]]))^2)
    expect_equal(c(row$tot_withinss, row$explained), c(sum(squares), 1 - sum(squares) / 196))
    expect_equal(row$silhouette, mean(cluster::silhouette(fits[[method]], dist(z))[, 3]))
    distance <- if (method == "pam") cluster::pam(z, 4)$objective[[2]] else mean(sqrt(squares))
    expect_equal(row$mean_distance, distance)
  }
  expect_equal(
    choose_k(dist(z), method = "hclust")[1:7],
    choose_k(USArrests, method = "hclust")[1:7]
  )
})

test_that("weights reach every column", {
  withr::local_seed(1)
  x <- cbind(blobs(), w = runif(90))
  by_means <- choose_k(x, 3, weights = "w")
  by_pairs <- choose_k(x, 3, "hclust", weights = "w")
  expect_equal(by_pairs[1:6], by_means[1:6])
})

test_that("it says when there is nothing to find, and when it samples", {
  withr::local_seed(1)
  expect_match(printed(choose_k(matrix(runif(600), 300))), "no clear clusters")
  expect_match(printed(choose_k(runif(300))), "no clear clusters")
  expect_match(printed(choose_k(matrix(rnorm(1e4), 100), 1:3)), "nearly equal.*PCA")
  expect_match(printed(choose_k(blobs(10500), 2:3)), "sample of 10,000")
})

test_that("small tables, plots and bad arguments are handled", {
  local_null_device()
  choice <- choose_k(c(1, 2, 2, 9))
  expect_identical(choice$k, 1:3)
  before <- par("mfrow", "cex", "mar")
  expect_identical(plot(choice)$k, 1:3)
  expect_identical(par("mfrow", "cex", "mar"), before)
  expect_identical(glance(choice)$k, choice$k[choice$chosen])
  expect_identical(class(head(choice)), "data.frame")
  expect_refusal(choose_k(c(1, 2, 2, 9), 1:4), "3 distinct")
  expect_refusal(choose_k(iris, c(1, 2.5)), "2.5")
  expect_refusal(choose_k(iris, linkage = "ward"), "linkage")
  expect_refusal(choose_k(iris, 1, rule = "silhouette"), "2 or more")
})
