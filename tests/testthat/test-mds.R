stress_1 <- function(points, targets) sqrt(sum((dist(points) - targets)^2) / sum(dist(points)^2))

test_that("eurodist has the known eigenvalues and stresses", {
  classical <- fit_mds(eurodist, method = "classical")
  base <- cmdscale(eurodist, eig = TRUE)
  expect_equal(classical$eig[1:2], c(1.953838e7, 1.185656e7), tolerance = 1e-6)
  expect_equal(classical$eig, base$eig)
  expect_equal(classical$points, signed_like(base$points, classical$points), ignore_attr = TRUE)
  expect_output(print(classical), "negative\\seigenvalues")
  expect_lte(fit_mds(eurodist, method = "nonmetric")$stress, 0.07505688)
  expect_lte(fit_mds(eurodist, method = "sammon")$stress, 0.009413915)
})

test_that("each stress is what its formula gives, at a minimum", {
  x <- blobs(40, 5, spread = 3)
  d <- dist(scale(x))
  losses <- list(
    stress = function(points) sum((dist(points) - d)^2),
    sammon = function(points) sum((dist(points) - d)^2 / d) / sum(d),
    nonmetric = function(points) stress_1(points, isoreg(dist(points)[order(d)])$yf[rank(d)])
  )
  for (method in names(losses)) {
    fit <- fit_mds(x, method = method)
    loss <- losses[[method]](fit$points)
    expect_equal(fit$stress, if (method == "stress") stress_1(fit$points, d) else loss)
    polished <- optim(fit$points, function(p) losses[[method]](matrix(p, 40)), method = "BFGS")
    expect_equal(polished$value, loss, tolerance = 1e-7)
    expect_equal(fit_mds(d, method = method)$points, fit$points, tolerance = 1e-4)
  }
  classical <- fit_mds(x, method = "classical")
  expect_equal(classical$stress, stress_1(classical$points, d))
})

test_that("large classical maps match cmdscale, and report a negative eigenvalue", {
  x <- blobs(700, 6, spread = 3)
  d <- dist(x, "manhattan")
  base <- cmdscale(d, 3, eig = TRUE)
  for (fit in list(
    fit_mds(d, 3, "classical"),
    fit_mds(x, 3, "classical", "manhattan", scale = FALSE)
  )) {
    expect_equal(fit$points, signed_like(base$points, fit$points), ignore_attr = TRUE)
    expect_equal(fit$eig, base$eig[c(1:3, 700)], tolerance = 1e-4)
  }
  euclidean <- fit_mds(dist(x), 3, "classical")
  expect_equal(euclidean$points, fit_mds(x, 3, "classical", scale = FALSE)$points)
  expect_length(euclidean$eig, 3)
})

test_that("an exact map is recovered, and new rows land in their places", {
  x <- blobs(40, 2, spread = 3)
  d <- as.matrix(dist(x))
  for (method in c("classical", "stress", "sammon", "nonmetric")) {
    fit <- fit_mds(x[1:30, ], method = method, scale = FALSE)
    placed <- predict(fit, x[31:40, ])
    tolerance <- if (method == "nonmetric") 0.02 else 1e-5
    expect_equal(
      as.vector(dist(rbind(fit$points, placed))),
      as.vector(dist(x)),
      tolerance = tolerance
    )
    from_dist <- fit_mds(as.dist(d[1:30, 1:30]), method = method)
    expect_equal(predict(from_dist, d[31:40, 1:30]), placed, tolerance = 1e-5, ignore_attr = TRUE)
  }
})

test_that("duplicates, ties and spare dimensions are defined", {
  x <- tied_rows(80, 3, 3, 1)
  for (method in c("classical", "stress", "sammon", "nonmetric")) {
    fit <- fit_mds(x, method = method)
    expect_true(all(is.finite(c(fit$points, fit$stress))))
    expect_identical(fit_mds(rep(1, 4), method = method)$stress, 0)
    line <- fit_mds(c(1, 2, 4, 8), 3, method, scale = FALSE)
    expect_equal(unname(line$points), cbind(c(1, 2, 4, 8) - 3.75, 0, 0))
    expect_output(print(line), "need\\sonly\\s1")
  }
  expect_refusal(fit_mds(1:3, 3), "at most 2")
  expect_refusal(fit_mds(1:1e5), "classical")
  expect_warning(fit_mds(USArrests, max_iter = 2), "converge")
})

test_that("the Shepard plot draws the map's distances", {
  local_null_device()
  fit <- fit_mds(eurodist, method = "nonmetric")
  pairs <- plot(fit, "shepard")
  expect_equal(sort(pairs$map), sort(dist(fit$points)))
  expect_equal(sqrt(sum((pairs$map - pairs$target)^2) / sum(pairs$map^2)), fit$stress)
})

test_that("a map of any rank ends where the plain gradient of its stress is zero", {
  x <- withr::with_seed(1, matrix(rnorm(37 * 5), 37))
  given <- as.matrix(dist(x))
  for (rank in 1:3) {
    for (method in c("stress", "sammon")) {
      points <- fit_mds(x, rank = rank, method = method, scale = FALSE)$points
      pulls <- (1 - given / as.matrix(dist(points))) / if (method == "sammon") given else 1
      diag(pulls) <- 0
      expect_lt(max(abs(rowSums(pulls) * points - pulls %*% points)), 1e-3)
    }
  }
})
