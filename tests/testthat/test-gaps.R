low_rank <- function(rows, columns, rank, noise, seed = 1) {
  withr::local_seed(seed)
  matrix(rnorm(rows * rank), rows) %*%
    matrix(rnorm(rank * columns), rank, columns) +
    rnorm(rows * columns, sd = noise)
}

test_that("distances with gaps are those of dist(), cor() and their definitions", {
  x <- holed(abs(low_rank(45, 7, 2, 1)), 0.4)
  for (metric in c("euclidean", "manhattan", "maximum")) {
    expect_identical(c(distance_matrix(x, metric = metric)), c(dist(x, metric)))
  }
  expect_true(anyNA(dist(x)))
  expect_equal(c(distance_matrix(x, metric = "minkowski", p = 3)), c(dist(x, "minkowski", p = 3)))
  by_pair <- function(measure) {
    combn(nrow(x), 2, function(pair) {
      both <- x[pair, !is.na(colSums(x[pair, ])), drop = FALSE]
      if (ncol(both)) measure(both[1, ], both[2, ]) else NA
    }) |>
      c()
  }
  expect_equal(c(distance_matrix(x, metric = "correlation")), by_pair(function(a, b) 1 - cor(a, b)))
  expect_equal(
    c(distance_matrix(x, metric = "cosine")),
    by_pair(function(a, b) 1 - sum(a * b) / sqrt(sum(a^2) * sum(b^2)))
  )
  expect_equal(
    c(distance_matrix(x, metric = "braycurtis")),
    by_pair(function(a, b) sum(abs(a - b)) / sum(a + b))
  )
  all <- unname(as.matrix(dist(x)))
  expect_equal(distance_matrix(x[1:5, ], x[-(1:5), ]), all[1:5, -(1:5)])
  diag(all) <- NA
  expect_equal(
    distance_neighbors(x, k = 3)$distance,
    t(apply(all, 1, function(row) sort(row)[1:3]))
  )
})

test_that("a missing category is a level, but a gap under Gower's distance", {
  x <- holed(portfolio(), 0.1)
  named <- transform(x, area = replace(area, is.na(area), "none"), fuel = addNA(fuel))
  levels(named$fuel)[3] <- "none"
  features <- features_of(named, scale = FALSE)
  expect_equal(c(distance_matrix(x)), c(dist(features)))
  expect_equal(distance_matrix(x[1:9, ], x), as.matrix(dist(features))[1:9, ], ignore_attr = TRUE)
  fit <- fit_pca(x)
  expect_true(all(c("area_(missing)", "fuel_(missing)") %in% rownames(fit$rotation)))
  expect_equal(fit$sdev, fit_pca(named)$sdev, tolerance = 1e-6)
  expect_equal(predict(fit, x), fit$x)
  skip_if_not_installed("cluster")
  expect_equal(
    c(distance_matrix(x, metric = "gower")),
    c(cluster::daisy(transform(x, area = factor(area))))
  )
})

test_that("trees, medoids, maps and silhouettes give pairs with nothing in common the mean", {
  skip_if_not_installed("cluster")
  x <- holed(as.matrix(blobs(columns = 4)), 0.35)
  distances <- dist(scale(x))
  unmeasured <- sum(is.na(distances))
  distances[is.na(distances)] <- mean(distances, na.rm = TRUE)
  for (linkage in c("single", "complete", "average")) {
    expect_equal(fit_hclust(x, linkage)$height, hclust(distances, linkage)$height)
  }
  expect_match(printed(fit_hclust(x)), paste(unmeasured, "pairs of rows"))
  expect_match(printed(fit_pam(x, 3)), paste(sum(is.na(x)), "missing cells: \\d+ in x"))
  expect_equal(fit_mds(x, 2, "classical")$eig[1:2], cmdscale(distances, eig = TRUE)$eig[1:2])
  expect_equal(fit_mds(x)$stress, fit_mds(distances)$stress, tolerance = 1e-4)
  fit <- withr::with_seed(1, fit_kmeans(x, 3))
  expect_equal(cluster_silhouette(fit)[, 3], cluster::silhouette(fit$cluster, distances)[, 3])

  fit <- fit_pam(x, 3)
  expect_equal(fit$objective[["swap"]], mean(apply(as.matrix(distances)[, fit$id.med], 1, min)))
  expect_identical(predict(fit, x), predict(fit))
})

test_that("a medoid is among the fuller rows of its cluster", {
  x <- iris
  x[c(10, 60, 110), 1:4] <- NA
  expect_false(any(fit_pam(x, 3, "gower")$id.med %in% c(10, 60, 110)))
  expect_setequal(fit_pam(x[c(1, 60, 110), ], 3, "gower")$id.med, 1:3)
  groups <- rep(1:3, 100)
  full <- low_rank(300, 6, 0, 1) + 5 * diag(3)[groups, c(1:3, 1:3)]
  for (seed in 1:5) {
    expect_gt(cluster_agreement(fit_pam(holed(full, seed = seed), 3), groups)$ari, 0.95)
  }
  # A cluster whose rows all lack a column still has a medoid of its own.
  full[groups == 1, 6] <- NA
  expect_setequal(groups[fit_pam(full, 3)$id.med], 1:3)
})

test_that("k-means minimises the sum of squares over the observed cells", {
  for (seed in 1:6) {
    x <- holed(low_rank(11, 3, 3, 1, seed), 0.25, seed)
    weights <- if (seed > 3) withr::with_seed(seed, prop.table(rexp(11)) * 11) else rep(1, 11)
    squares <- function(rows) {
      means <- apply(x[rows, , drop = FALSE], 2, weighted.mean, weights[rows], na.rm = TRUE)
      sum(weights[rows] * t(t(x[rows, , drop = FALSE]) - means)^2, na.rm = TRUE)
    }
    splits <- vapply(1:1023, FUN.VALUE = 0, function(bits) {
      first <- bitwAnd(bits, 2^(0:10)) > 0
      squares(first) + squares(!first)
    })
    fit <- withr::with_seed(1, fit_kmeans(x, 2, scale = FALSE, weights = weights))
    expect_equal(fit$tot.withinss, min(splits))
    expect_equal(fit$withinss, c(squares(fit$cluster == 1), squares(fit$cluster == 2)))
    expect_equal(fit$totss, squares(1:11))
  }
  clean <- portfolio(20000)
  x <- holed(clean)
  fit <- withr::with_seed(1, fit_kmeans(x[1:3], 3))
  expect_equal(
    predict(fit, type = "center")[1, ],
    colMeans(x[fit$cluster == fit$cluster[1], 1:3], na.rm = TRUE)
  )
  expect_identical(predict(fit, x), predict(fit))
  row <- which(rowSums(is.na(x[1:3])) == 1)[1]
  scaled <- scale(x[1:3])[row, ]
  expect_equal(c(predict(fit, x[row, ], "distance")), c(dist(rbind(scaled, fit$centers)))[1:3])
})

test_that("PCA completes a table nearly as well as the true model could", {
  loadings <- withr::with_seed(2, matrix(rnorm(36), 3))
  full <- withr::with_seed(3, matrix(rnorm(1800), 600) %*% loadings + rnorm(7200, sd = 0.6))
  x <- holed(full)
  truth <- crossprod(loadings) + diag(0.36, 12)
  ideal <- t(apply(x, 1, function(row) {
    known <- !is.na(row)
    replace(row, !known, truth[!known, known] %*% solve(truth[known, known], row[known]))
  }))
  error <- function(filled) sqrt(mean((filled - full)[is.na(x)]^2))
  for (rank in list(NULL, 1, 3)) {
    fit <- fit_pca(x, rank)
    expect_lt(error(predict(fit, type = "reconstruction")), 1.02 * error(ideal))
    expect_equal(predict(fit, x, "reconstruction"), predict(fit, type = "reconstruction"))
    expect_equal(fit$sdev, fit_pca(full)$sdev, tolerance = 0.02)
  }
  expect_equal(predict(fit_pca(x), type = "reconstruction")[!is.na(x)], full[!is.na(x)])
  expect_equal(fit_pca(x + 1e9)$sdev, fit_pca(x)$sdev, tolerance = 1e-5)
  expect_equal(fit_pca(x * 1e200)$x, fit_pca(x[600:1, ])$x[600:1, ], tolerance = 1e-6)
  exact <- low_rank(60, 30, 2, 0)
  expect_equal(predict(fit_pca(holed(exact)), type = "reconstruction"), exact, tolerance = 1e-3)
})

test_that("PCA finds nothing in noise with gaps, tall or wide", {
  for (shape in list(c(300, 10), c(40, 150))) {
    full <- low_rank(shape[1], shape[2], 0, 1)
    x <- holed(full, 0.3)
    fit <- fit_pca(x)
    expect_lt(sd(predict(fit, type = "reconstruction")[is.na(x)]), 0.3)
    expect_lt(component_variance(fit)$share[1], 1.15 * component_variance(fit_pca(full))$share[1])
  }
  expect_identical(glance(withr::with_seed(1, choose_rank(x, rule = "parallel")))$rank, 0L)
})

test_that("columns that go missing together keep their correlation, and weights count", {
  full <- low_rank(4000, 2, 1, 0.1)
  full <- cbind(full, low_rank(4000, 3, 0, 1, 2))
  x <- full
  x[1:2000, 1:2] <- NA
  expect_equal(fit_pca(x)$sdev, fit_pca(full)$sdev, tolerance = 0.03)

  x <- holed(low_rank(300, 6, 2, 0.3))
  other <- holed(low_rank(300, 6, 2, 0.3, 5))
  both <- rbind(x, other)
  expect_equal(fit_pca(both, weights = rep(1:0, each = 300))[1:4], fit_pca(x)[1:4])
  expect_equal(
    fit_pca(both, weights = rep(c(1, 1e-6), each = 300))$sdev,
    fit_pca(x)$sdev,
    tolerance = 0.02
  )
})

test_that("new rows with gaps get NA or use their other cells, as asked", {
  clean <- portfolio()
  x <- holed(clean[1:3], 0.1)
  new <- transform(clean[1:4, ], x1 = c(NA, NA, x1[3:4]), x2 = c(NA, x2[-1]), x3 = c(NA, x3[-1]))
  fits <- list(
    fit_pca,
    function(x) fit_kmeans(x, 3),
    function(x) fit_pam(x, 3),
    fit_hclust,
    fit_mds,
    function(x) fit_mds(x, 2, "classical")
  )
  withr::local_seed(1)
  for (fit in fits) {
    lost <- function(fit, new, ...) {
      predicted <- do.call(
        predict,
        c(list(fit, new, ...), if (inherits(fit, "hclust")) list(k = 3))
      )
      unname(which(is.na(as.matrix(predicted)[, 1])))
    }
    expect_identical(lost(fit(clean[1:3]), new), 1:2)
    expect_identical(lost(fit(clean[1:3]), new, missing = "observed"), 1L)
    expect_identical(lost(fit(x), new), 1L)
    expect_identical(lost(fit(x), new, missing = "na"), 1:2)
    expect_identical(lost(fit(clean), transform(clean, area = NA), missing = "observed"), integer())
  }
  # With all its components, a complete table implies the regression on the other columns.
  expect_equal(
    predict(fit_pca(clean[1:3]), new[2, ], "reconstruction", missing = "observed")[[1]],
    predict(lm(x1 ~ x2 + x3, clean), new[2, ])[[1]]
  )
})

test_that("choose_k() finds no clusters in noise with gaps, and finds planted ones", {
  withr::local_seed(1)
  chosen <- function(x, ...) glance(choose_k(holed(x), 1:5, ...))$k
  expect_identical(chosen(low_rank(300, 5, 2, 0.7)), 1L)
  expect_identical(chosen(low_rank(300, 5, 0, 1), rule = "gap", references = 5), 1L)
  planted <- low_rank(300, 6, 0, 1) + 7 * diag(3)[rep(1:3, 100), c(1:3, 1:3)]
  expect_identical(chosen(planted), 3L)
  expect_identical(chosen(planted, "pam"), 3L)
  expect_identical(chosen(planted, "hclust", "gap", linkage = "ward", references = 5), 3L)
})

test_that("steps on numbers learn from the rest, and pass NA on", {
  data <- data.frame(a = c(NA, 1:19, NA), y = 1:21, years = 1:21 / 21)
  for (step in list(feat_scale, feat_cap, feat_log, feat_percentile, function(...) {
    feat_rate(..., per = years)
  })) {
    fit <- function(data) {
      fitted(fit_features(step(feat_plan(y ~ a, exposure = "years"), a), data))$a
    }
    expect_equal(fit(data), c(NA, fit(data[2:20, ]), NA))
  }
  near <- fitted(fit_features(feat_neighbors(feat_plan(y ~ a), a, k = 2), data))
  expect_identical(which(is.na(near$nn_mean_2)), c(1L, 21L))
})

test_that("bins, lumps, indicators and encodings give gaps a level, if training had them", {
  withr::local_seed(1)
  data <- data.frame(a = rep(c(1:3, NA), 100), b = rep(c("u", "v", " ", "v", NA), 80))
  data$y <- rpois(400, ifelse(is.na(data$a), 5, 1))
  plan <- feat_plan(y ~ .)
  new <- data.frame(a = NA, b = NA)
  scored <- function(plan, rows = TRUE) predict(fit_features(plan, data[rows, ]), new)
  expect_identical(as.character(scored(feat_bin(plan, a))$a), "(missing)")
  expect_identical(as.character(scored(feat_lump(plan, b))$b), "(missing)")
  expect_identical(as.character(scored(feat_combine(plan, c(a, b)))$a_b), "(missing)_(missing)")
  expect_identical(
    unlist(scored(feat_onehot(plan, b))[-1]),
    c(b_u = 0L, b_v = 0L, "b_(missing)" = 1L)
  )
  expect_equal(scored(feat_target(plan, a, smoothing = 0))$a, mean(data$y[is.na(data$a)]))
  for (step in list(feat_bin, feat_lump, feat_onehot, feat_target)) {
    expect_true(all(is.na(scored(step(plan, a), !is.na(data$a)))))
  }
  expect_identical(
    levels(scored(feat_bin(plan, a, method = "supervised", given = b))$a),
    c("(-Inf, Inf)", "(missing)")
  )
  expect_match(printed(fit_features(plan, data)), "260 missing cells: 160 in b, 100 in a")
})

test_that("supervised bins take neither noise nor exposure in the gaps for risk", {
  withr::local_seed(1)
  found <- replicate(60, {
    data <- data.frame(a = replace(runif(1000), 1:300, NA), years = rep(c(0.1, 1), c(300, 700)))
    data$y <- rpois(1000, data$years / 2)
    plan <- feat_bin(feat_plan(y ~ a, exposure = "years"), a, method = "supervised")
    any(fitted(fit_features(plan, data))$a != 0)
  })
  expect_lt(mean(found), 0.15)
})

test_that("an unseen level joins the heaviest when no row was lumped", {
  data <- data.frame(a = rep(c("u", "v"), c(30, 10)), years = rep(c(0.1, 1), c(30, 10)), y = 1)
  fit <- fit_features(feat_plan(y ~ a, exposure = "years") |> feat_lump(a) |> feat_onehot(a), data)
  expect_identical(unlist(expect_silent(predict(fit, data.frame(a = "w")))), c(a_u = 0L, a_v = 1L))
})

test_that("feat_impute(method = \"pca\") predicts each kind of column from the others", {
  withr::local_seed(1)
  size <- rnorm(500)
  full <- data.frame(
    a = exp(size / 3),
    b = size + rnorm(500, sd = 0.2),
    day = as.Date("2020-01-01") + round(100 * size),
    large = size > 0,
    band = cut(size, c(-Inf, -0.5, 0.5, Inf), ordered_result = TRUE),
    side = ifelse(size > 0, "right", "left")
  )
  x <- holed(full, 0.15)
  fit <- fit_features(feat_impute(feat_plan(~.), everything(), "pca"), x)
  filled <- fitted(fit)
  expect_false(anyNA(filled))
  expect_identical(lapply(filled[-6], class), lapply(full[-6], class))
  for (name in names(full)) {
    gaps <- is.na(x[[name]])
    expect_equal(as.vector(filled[[name]][!gaps]), as.vector(full[[name]][!gaps]))
    right <- if (name %in% c("a", "b", "day")) {
      cor(as.double(filled[[name]][gaps]), as.double(full[[name]][gaps]))
    } else {
      mean(filled[[name]][gaps] == full[[name]][gaps])
    }
    expect_gt(right, 0.8)
  }
  expect_equal(predict(fit, x[7, ]), filled[7, ])
})

test_that("a column with no value is refused by name", {
  x <- transform(blobs(), spare = NA)
  for (fit in list(fit_pca, fit_hclust, function(x) {
    fit_features(feat_onehot(feat_plan(~.), spare), x)
  })) {
    expect_refusal(fit(x), "spare", "no observed value")
  }
})
