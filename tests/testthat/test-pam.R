skip_if_not_installed("cluster")

test_that("ruspini has the published medoids", {
  fit <- fit_pam(cluster::ruspini, 4, scale = FALSE)
  expect_identical(fit$id.med, c(10L, 32L, 52L, 70L))
  expect_equal(
    c(fit$objective[["swap"]], fit$silinfo$avg.width),
    c(11.48637, 0.737657),
    tolerance = 1e-6
  )
})

test_that("every field is cluster::pam's", {
  for (k in c(1, 3, 4)) {
    x <- as.matrix(rbind(blobs(60), 30))
    fit <- fit_pam(x, k)
    base <- cluster::pam(scale(x), k, keep.diss = FALSE)
    expect_named(fit, c(names(base), "occam"))
    fields <- setdiff(names(base), c("call", "data"))
    expect_equal(fit[fields], base[fields])
    expect_equal(fit$data, base$data, ignore_attr = TRUE)
  }
  fit <- fit_pam(eurodist, 3)
  base <- cluster::pam(eurodist, 3)
  expect_equal(fit[1:7], base[1:7])
})

test_that("it is never worse than cluster::pam", {
  for (seed in 1:40) {
    rows <- if (seed %% 20 == 0) 1200 else 30 + 4 * seed
    x <- if (seed %% 2) tied_rows(rows, 3, 5, seed) else blobs(rows, seed = seed, spread = 4)
    metric <- if (seed %% 3) "euclidean" else "manhattan"
    k <- 2 + seed %% 11
    base <- cluster::pam(x, k, metric = metric, variant = "f_3")$objective[["swap"]]
    expect_lte(fit_pam(x, k, metric, scale = FALSE)$objective[["swap"]], base + 1e-12)
    expect_lte(fit_pam(dist(x, metric), k)$objective[["swap"]], base + 1e-12)
  }
})

test_that("with weights it finds the optimum of brute force", {
  for (seed in 1:15) {
    x <- portfolio(14, seed)
    x$x1[1] <- NA
    weights <- withr::with_seed(seed, rexp(14))
    d <- as.matrix(distance_matrix(x, metric = "gower"))
    best <- min(apply(combn(14, 3), 2, function(m) weighted.mean(apply(d[, m], 1, min), weights)))
    expect_equal(fit_pam(x, 3, "gower", weights = weights)$objective[["swap"]], best)
  }
})

test_that("many columns give the result of their distances", {
  x <- blobs(1100, 70, spread = 6)
  expect_identical(fit_pam(x, 4, scale = FALSE)$id.med, fit_pam(dist(x), 4)$id.med)
})

test_that("past the memory limit it samples, assigns every row, and says so", {
  x <- blobs(3000, spread = 2)
  exact <- fit_pam(x, 3)
  withr::local_options(occam.max_bytes = 1e6)
  fit <- fit_pam(x, 3)
  expect_output(print(fit), "samples of 500 rows")
  expect_identical(predict(fit, x), predict(fit))
  expect_equal(fit$objective[["swap"]], exact$objective[["swap"]], tolerance = 1e-3)
  expect_identical(nrow(cluster_silhouette(fit)), 3000L)
})

test_that("predict gives medoids and distances, from data and from a dist", {
  fit <- fit_pam(USArrests, 3, "manhattan")
  expect_equal(
    predict(fit, USArrests, "center"),
    as.matrix(USArrests)[fit$id.med[fit$clustering], ],
    ignore_attr = TRUE
  )
  d <- as.matrix(dist(scale(USArrests), "manhattan"))
  expect_equal(predict(fit, type = "distance"), d[, fit$id.med], ignore_attr = TRUE)
  from_dist <- fit_pam(as.dist(d), 3)
  expect_identical(predict(from_dist, d), predict(fit))
  expect_equal(predict(from_dist, d, "distance"), predict(fit, type = "distance"))
  expect_refusal(predict(from_dist, type = "center"), "distances")
  x <- tied_rows(200, 2, 6, 1)
  tied <- fit_pam(x, 7, "manhattan")
  expect_identical(predict(tied, x), predict(tied))
})

test_that("duplicates, k = 1 and k = n are defined", {
  x <- blobs(6)
  expect_identical(fit_pam(x, 6)$clustering, 1:6)
  expect_identical(fit_pam(x[1, ], 1)$objective[["swap"]], 0)
  expect_identical(unname(fit_pam(x[rep(1:3, 700), ], 3)$clusinfo[, "size"]), rep(700, 3))
  expect_refusal(fit_pam(x[rep(1:3, 2), ], 4), "3 distinct rows")
  expect_refusal(fit_pam(dist(x), 7), "6 distinct rows")
  expect_refusal(fit_pam(cbind(c(FALSE, FALSE, TRUE)), 2, "gower"), "FALSE in both")
})
