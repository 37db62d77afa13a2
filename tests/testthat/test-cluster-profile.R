test_that("a profile has weighted means, shares and rates in original units", {
  withr::local_seed(1)
  x <- cbind(portfolio(), exposure = runif(120))
  fit <- fit_kmeans(x, 3, weights = "exposure")
  data <- cbind(
    x,
    id = paste0("p", 1:120),
    claims = rpois(120, 1),
    cost = c(NA, rexp(119)),
    start = as.Date("2020-01-01") + 1:120
  )
  profile <- cluster_profile(fit, data, rates = "claims")
  mean_of <- function(values) {
    vapply(
      1:3,
      function(c) {
        weighted.mean(values[fit$cluster == c], x$exposure[fit$cluster == c], na.rm = TRUE)
      },
      0
    )
  }
  expect_identical(profile$size, fit$size)
  expect_equal(profile$weight, as.vector(rowsum(x$exposure, fit$cluster)) / mean(x$exposure))
  expect_equal(profile$x2, mean_of(x$x2))
  expect_equal(profile$area_north, mean_of(x$area == "north"))
  expect_equal(profile$cost, mean_of(data$cost))
  expect_equal(
    profile$claims,
    as.vector(rowsum(data$claims, fit$cluster) / rowsum(x$exposure, fit$cluster))
  )
  expect_s3_class(profile$start, "Date")
  expect_false(any(c("id", "exposure") %in% names(profile)))
  expect_output(print(profile), "Passed over:\\sid")
  local_null_device()
  drawn <- plot(profile)
  expect_equal(drawn$mean[drawn$feature == "x2"], profile$x2)
})

test_that("it names what sets a cluster apart", {
  x <- data.frame(
    age = rep(c(20, 50, 50, 50), 10),
    size = rep(1:2, each = 20),
    area = c("a", "b", "b", "b")
  )
  profile <- cluster_profile(fit_hclust(x), k = 2)
  expect_identical(profile$distinctive[1], "low age, area a")
  expect_equal(profile$size.1, c(1.5, 1.5))
  expect_identical(cluster_profile(fit_pam(x, 1))$distinctive, "near the overall mean")
})

test_that("a profile needs the fit's rows", {
  fit <- fit_pam(dist(USArrests), 2)
  expect_refusal(cluster_profile(fit), "`data`")
  expect_refusal(cluster_profile(fit, USArrests[1:3, ]), "3 rows")
  expect_refusal(cluster_profile(fit, USArrests, rates = "claims"), "claims")
  expect_refusal(cluster_profile(fit_pca(iris)), "fit_kmeans")
  expect_equal(
    cluster_profile(fit, USArrests)$Rape,
    as.vector(tapply(USArrests$Rape, fit$clustering, mean))
  )
})
