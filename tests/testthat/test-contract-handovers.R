# Where one algorithm hands over to another, both sides give the plain one's answer.
# CONTRIBUTING.md lists the sizes.

votes_by_hand <- function(x, y, weights, query, k) {
  apply(query, 1, function(row) {
    squares <- colSums((t(x) - row)^2)
    last <- sort(squares, partial = k)[k]
    shares <- (squares < last) +
      (squares == last) * (k - sum(squares < last)) / sum(squares == last)
    weighted.mean(y, shares * weights)
  })
}

test_that("neighbours vote alike in a batch of any size, for any k", {
  for (columns in c(3, 20)) {
    x <- awkward(5000, columns, 5)
    query <- awkward(1001, columns, 5)
    y <- sin(seq_len(5000))
    for (k in c(5, 64, 65, 256, 257)) {
      fit <- fit_knn(x, y, k = k, scale = FALSE, weights = uneven(5000))
      expected <- votes_by_hand(x, y, uneven(5000), query[1:16, ], k)
      for (size in c(16, 17, 64, 65, 95, 96, 1000, 1001)) {
        expect_equal(predict(fit, query[seq_len(size), ])[1:16], expected)
      }
    }
  }
})

test_that("lists of tied neighbours are the same from the scan in single precision", {
  for (unit in c(1e-6, 1, 1e6)) {
    x <- tied_rows(5000, 20, 5, 1) * 2^round(log2(unit))
    query <- x[1:300, ] + 2^round(log2(unit))
    few <- distance_neighbors(x, query[1:60, ], 7)
    expect_identical(distance_neighbors(x, query, 7)$index[1:60, ], few$index)
  }
})

test_that("trees are the same on both sides of 1,000 rows", {
  for (rows in 1000:1001) {
    tied <- awkward(rows, 3, 12)
    expect_same_tree(fit_hclust(tied, scale = FALSE), hclust(dist(tied)))
    expect_equal(
      cophenetic(fit_hclust(tied, "single", scale = FALSE)),
      cophenetic(hclust(dist(tied), "single")),
      ignore_attr = TRUE
    )
    x <- tied + withr::with_seed(1, runif(3 * rows))
    for (linkage in agglomerative) {
      stored <- fit_hclust(dist(x), linkage, weights = uneven(rows))
      expect_same_tree(fit_hclust(x, linkage, scale = FALSE, weights = uneven(rows)), stored)
    }
  }
})

test_that("k-medoids is as good where it merges equal rows, and where it keeps no distances", {
  for (rows in c(1000, 1001, 1024, 1025)) {
    x <- awkward(rows, 2, 40)
    loss <- function(x) fit_pam(x, 4, scale = FALSE, weights = uneven(rows))$objective[["swap"]]
    expect_equal(loss(x), loss(dist(x)), tolerance = 1e-3)
  }
})

test_that("k-medoids on samples finds heavy rows and small, far clusters", {
  withr::local_seed(1)
  for (trial in 1:4) {
    x <- matrix(rnorm(6000), ncol = 2)
    odd <- sample(3000, 8)
    x[odd, ] <- x[odd, ] + c(1e7, 1e7, 1e7, -1e4, -1e4, 900, 900, 12)
    weights <- replace(if (trial > 2) rexp(3000) else rep(1, 3000), odd[8], 500)
    exact <- fit_pam(x + 1e9, 5, scale = FALSE, weights = weights)
    sampled <- withr::with_options(
      list(occam.max_bytes = 1e6),
      fit_pam(x + 1e9, 5, scale = FALSE, weights = weights)
    )
    expect_output(print(sampled), "samples")
    expect_same_groups(sampled$clustering, exact$clustering)
    expect_equal(sampled$objective[["swap"]], exact$objective[["swap"]], tolerance = 0.01)
  }
})

test_that("k-means finds heavy rows and far clusters where it samples, and where it merges rows", {
  for (rows in c(16384, 16385, 32768, 32769)) {
    x <- withr::with_seed(rows, matrix(rnorm(2 * rows), rows))
    group <- c(2, 2, 2, 3, rep(1, rows - 4))
    x <- x + c(0, 1e4, 15)[group] + 1e9
    weights <- replace(uneven(rows), 1:4, c(1, 1, 1, 1e4))
    fit <- withr::with_seed(1, fit_kmeans(x, 3, scale = FALSE, weights = weights))
    expect_same_groups(fit$cluster, group)
  }
})

test_that("sampled silhouettes and sums of squares see heavy rows and far clusters", {
  x <- withr::with_seed(1, matrix(rnorm(24000), ncol = 2)) + 6 * (1:12000 %% 2)
  x[c(77, 5001), ] <- c(3, 3e3)
  weights <- replace(rep(1, 12000), 77, 5000)
  choice <- choose_k(x, 1:3, "hclust", linkage = "ward", scale = FALSE, weights = weights)
  tree <- fit_hclust(x, "ward", scale = FALSE, weights = weights)
  exact <- cluster_silhouette(tree, k = 3)
  expect_equal(choice$silhouette[3], weighted.mean(exact[, 3], weights), tolerance = 0.02)
  total <- sum(diag(cov.wt(x, weights, method = "ML")$cov)) * 12000
  expect_equal(choice$tot_withinss[1], total, tolerance = 0.02)
  expect_lt(mean(abs(cluster_silhouette(tree, k = 3, sample = 900)[, 3] - exact[, 3])), 0.02)
})

test_that("a partial PCA resolves components far below the first, at any size", {
  skip_if_not_installed("Matrix")
  # Columns on rows of their own are orthogonal, so their lengths are the singular values.
  for (size in c(600, 1500, 5001)) {
    lengths <- c(1e9, 3e4, 9, 7, 5, 1 / seq_len(size - 5))
    x <- Matrix::sparseMatrix(
      seq_len(2 * size),
      rep(seq_len(size), 2),
      x = lengths / sqrt(2) * rep(c(1, -1), each = size)
    )
    for (table in list(x, Matrix::t(x))) {
      fit <- fit_pca(table, rank = 5, center = FALSE, scale = FALSE)
      expect_equal(fit$sdev[1:5] * sqrt(nrow(table) - 1) / lengths[1:5], rep(1, 5))
    }
  }
  x[, -(1:2)] <- 0
  expect_identical(ncol(fit_pca(x, rank = 5, scale = FALSE)$x), 2L)
})

test_that("a covariance matrix keeps the components beside a huge variance", {
  x <- transform(blobs(), x1 = 1e9 * x1)
  expect_equal(fit_pca(covariance = cov(x), scale = FALSE)$sdev / prcomp(x)$sdev, rep(1, 3))
})

test_that("classical maps are the same on both sides of 600 rows", {
  for (rows in 600:601) {
    d <- dist(awkward(rows, 3, 9) * rep(3:1, each = rows), "manhattan")
    points <- fit_mds(d, 2, "classical")$points
    expect_equal(points, signed_like(cmdscale(d), points), ignore_attr = TRUE)
  }
})

test_that("a backward search takes step()'s path on both sides of 20 terms", {
  for (terms in 19:22) {
    data <- as.data.frame(awkward(200, terms) - rep(c(1e9 - 1e4, numeric(terms - 1)), each = 200))
    data$y <- withr::with_seed(1, rnorm(200)) + data$V2 / 3
    w <- uneven(200)
    expected <- step(lm(y ~ ., data, weights = w), trace = 0)
    expect_equal(coef(select_stepwise(y ~ ., data, weights = w)), coef(expected))
  }
})

test_that("a term that nearly repeats others is fitted, however nearly", {
  withr::local_seed(1)
  data <- data.frame(a = rnorm(300), b = rnorm(300), g = gl(3, 100), w = 1:2)
  for (family in list(gaussian(), poisson(), binomial("cauchit"))) {
    mean <- family$linkinv(0.3 * data$a + 0.6 * data$b)
    data$y <- switch(
      family$family,
      gaussian = rnorm(300, mean),
      poisson = rpois(300, mean),
      rbinom(300, 1, mean)
    )
    expected <- glm(y ~ a + b, family, data, w, control = list(epsilon = 1e-13, maxit = 99))
    for (gap in 10^-(3:9)) {
      near <- transform(data, b = a + gap * b, twin = 2 * a - 1)
      for (select in c(select_stepwise, select_exhaustive)) {
        fit <- select(y ~ a + twin + b + g, near, family, criterion = "bic", weights = "w")
        expect_length(fit$selected, 2)
        expect_equal(predict(fit, near), fitted(expected), ignore_attr = TRUE, tolerance = 1e-5)
        expect_equal(deviance(fit), deviance(expected), tolerance = 1e-6)
        expect_equal(vcov(fit)["b", "b"] * gap^2, vcov(expected)["b", "b"], tolerance = 1e-4)
        expect_match(paste(capture.output(fit), collapse = " "), "terms: twin.", fixed = TRUE)
      }
    }
  }
})

test_that("time stamps, sentinels and powers of the year are no aliases", {
  withr::local_seed(1)
  data <- data.frame(hour = runif(400), year = 2001:2020, g = gl(2, 200), x = rnorm(400))
  data$y <- rpois(400, exp(1 + data$hour * (data$g == 1) + ((data$year - 2010) / 10)^3))
  data$stamp <- 1.7e9 + 3600 * data$hour
  data$coded <- replace(data$x, 399, 9999999)
  formulas <- list(
    c(y ~ stamp * g, y ~ hour * g),
    c(y ~ year + I(year^2) + I(year^3) + I(year^4), y ~ poly(year, 4)),
    c(y ~ coded * g, y ~ g + g:coded)
  )
  for (pair in formulas) {
    for (family in list(gaussian(), poisson())) {
      full <- select_stepwise(pair[[1]], data, family)$path[1, ]
      expected <- glm(pair[[2]], family, data)
      expect_equal(
        c(full$df, full$deviance),
        c(expected$rank, deviance(expected)),
        tolerance = 1e-6
      )
    }
  }
})

test_that("rounding is no term, and a nearly perfect fit still tells noise from signal", {
  withr::local_seed(1)
  data <- data.frame(
    start = 1.7e9 + 1e4 * runif(200),
    wait = rexp(200),
    a = rnorm(200),
    b = rnorm(200)
  )
  data <- transform(data, end = start + wait, y = 1e7 * a + b + rnorm(200))
  expect_output(print(select_stepwise(y ~ start + end + wait, data)), "earlier terms: wait")
  fit <- select_exhaustive(y ~ a + b + wait, data)
  expect_equal(deviance(fit), deviance(lm(y - 1e7 * a ~ a + b, data)), tolerance = 1e-7)
})

test_that("text is read alike with few levels or many, and rare ones", {
  for (count in c(150, 250)) {
    code <- c(paste0("c", rep_len(seq_len(count), 9000)), "rare", "c1")
    found <- group_summary(data.frame(code, x = seq_along(code)), code, x, "sum")
    expect_equal(
      setNames(found$x_sum, found$code),
      c(tapply(seq_along(code), code, sum))[found$code]
    )
  }
})

test_that("an audit's sample only suggests a duplicate", {
  data <- data.frame(a = sin(1:20000), g = rep(c("u", "v"), 1e4), zip = rep(1001:1200, each = 100))
  data <- transform(data, b = a, h = g, id = 1:20000)
  expect_identical(audit_variables(data)$duplicate_of, c(NA, NA, NA, "a", "g", NA))
  for (row in 1:4) {
    data[row, c("b", "h")] <- list(1e4, "w")
    expect_true(all(is.na(audit_variables(data)$duplicate_of)))
    data[row, c("b", "h")] <- data[row, c("a", "g")]
  }
})

test_that("a search on pooled rows takes the path of one on the rows", {
  skip_if_not_installed("MASS")
  book <- policy_book(least_pooled_rows)
  book <- transform(
    book,
    young = age < 30,
    cost = 50 + paid,
    any = claims > 0,
    part = ceiling(2 * years)
  )
  cases <- list(
    list(claims ~ offset(log(years)), poisson()),
    list(claims ~ offset(log(part)), MASS::negative.binomial(2)),
    list(cost ~ offset(log(years)), Gamma("log")),
    list(any ~ offset(log(part)), binomial("cloglog"))
  )
  for (case in cases) {
    formula <- update(case[[1]], ~ . + (young + area + fuel)^2)
    problem <- selection_problem(formula, book, case[[2]], NULL, NULL)
    expect_lt(pooled_problem(problem)$table$rows, 40)
    fit <- suppressWarnings(select_stepwise(formula, book, case[[2]], "forward", min_size = 4))
    deviances <- vapply(fit$path$terms, FUN.VALUE = 0, USE.NAMES = FALSE, function(terms) {
      deviance(glm(update(case[[1]], paste("~ . + ", terms, "+ 1")), case[[2]], book))
    })
    expect_equal(fit$path$deviance, deviances, tolerance = 1e-7)
  }
  fewer <- selection_problem(claims ~ young + area, book[-1, ], poisson(), NULL, NULL)
  expect_identical(pooled_problem(fewer), fewer)
})

test_that("an audit finds each column's first twin, whichever blocks they lie in", {
  x <- withr::with_seed(1, matrix(rnorm(30 * 520), 30, dimnames = list(NULL, paste0("v", 1:520))))
  x[, c(200, 256, 257, 520)] <- 1e9 - x[, 3] + x[, c(200, 256, 257, 520)] / 100
  x[, c(400, 515)] <- x[, c(300, 514)] * 1e-9
  for (gaps in list(integer(), 300)) {
    x[1, gaps] <- NA
    alike <- abs(cor(x, use = "pairwise.complete.obs")) > 0.99
    first <- apply(alike & upper.tri(alike), 2, match, x = TRUE)
    expect_identical(audit_variables(x)$duplicate_of, colnames(x)[first])
  }
  expect_equal(sum(!is.na(first)), 6)
})

test_that("an audit's quartiles are quantile()'s", {
  for (rows in c(2:9, 200)) {
    for (values in list(uneven(rows), round(uneven(rows)))) {
      expect_equal(.Call(C_quartiles, values), quantile(values, c(0.25, 0.75), names = FALSE))
    }
  }
})

test_that("a forward search of a wide table takes the steps that all its cross-products give", {
  data <- withr::with_seed(1, as.data.frame(matrix(rnorm(60 * 140), 60)))
  data$`a band` <- factor(rep(c("a", "b", "c"), 20))
  data$V9 <- data$V135 + 1e6
  data$y <- withr::with_seed(2, rpois(60, exp(data$V135 / 2 + 2 * (data$`a band` == "b"))))
  weights <- rep(c(1, 2, 0, 1, 3), 12)
  for (family in list(gaussian(), poisson())) {
    expect_null(selection_problem(y ~ ., data, family, weights, NULL, compact = TRUE)$gram)
    whole <- with_criterion(selection_problem(y ~ ., data, family, weights, NULL), "pearson")
    fit <- select_stepwise(y ~ ., data, family, "forward", max_size = 3, weights = weights)
    expect_equal(fit$path, walk_models(whole, "forward", "aic", c(0, 3))$path)
    expect_true("`a band`" %in% fit$selected && sum(c("V9", "V135") %in% fit$selected) == 1)
    plain <- fit_glm(formula(fit), data, family, weights = weights)
    expect_equal(vcov(fit), vcov(plain), tolerance = 1e-4)
    expect_equal(predict(fit, data[all.vars(formula(fit))]), predict(plain, data))
    expect_equal(drop1(fit), drop1(plain), ignore_attr = TRUE)
  }
})

test_that("the plot of an agreement keeps the largest clusters, and their partners", {
  withr::local_pdf(NULL)
  for (labels in c(40, 41, 300)) {
    a <- rep(seq_len(labels), seq_len(labels))
    shown <- plot(cluster_agreement(a, labels + 1 - a))
    expect_equal(nrow(shown), 40 * 40)
    expect_equal(sort(shown$n[shown$n > 0]), labels - 39:0)
  }
})

test_that("a partial PCA that reads its table in place finds the components of the packed one", {
  withr::local_seed(1)
  signal <- matrix(rnorm(1301 * 3), 1301) %*% (matrix(rnorm(3 * 1250), 3) * 3:1)
  x <- as.data.frame(round(10 * (signal + rnorm(1301 * 1250))) + 1e6)
  x[[7]] <- 0.1
  # One column of integers sends the table the other way.
  packed <- replace(x, 1, as.integer(x[[1]]))
  for (weights in list(NULL, uneven(1301))) {
    fit <- fit_pca(x, 3, weights = weights)
    expect_equal(fit[1:2], fit_pca(packed, 3, weights = weights)[1:2])
  }
  fit <- fit_pca(x, 3)
  z <- scale(x[-7])
  vectors <- fit$rotation[-7, ]
  expect_equal(crossprod(z, z %*% vectors) / 1300, t(t(vectors) * fit$sdev[1:3]^2))
})

test_that("single linkage keeps the tie rule where long scans skip the clusters they have met", {
  withr::local_seed(1)
  # Six dense slabs in a row, which all join at one height.
  x <- as.matrix(expand.grid(1:20 / 32, 1:20 / 32, sample(6)))
  for (rows in list(seq_len(2400), sample(2400))) {
    expect_same_tree(
      fit_hclust(x[rows, ], "single", scale = FALSE),
      fit_hclust(dist(x[rows, ]), "single")
    )
  }
})

test_that("values find their bins among few cuts or many", {
  values <- seq(-1, 202, 0.5)
  for (count in c(1, 16, 17, 32, 33, 64, 65, 200)) {
    plan <- feat_bin(feat_plan(~x), x, breaks = seq_len(count))
    bins <- fitted(fit_features(plan, data.frame(x = values)))$x
    expect_identical(as.integer(bins), findInterval(values, 1:count, left.open = TRUE) + 1L)
  }
})

test_that("factors are read alike together and alone", {
  labels <- list(
    c("a", "b"),
    c("Male", "male"),
    c("B", "b"),
    c("C6 ", "D"),
    c("x", ""),
    c("Ltd.", "Ltd"),
    c("1,234.50", "2"),
    c("31/12/2020", "1/1/2021"),
    c("a;1;2", "b;3;4"),
    c("(0,1]", "(1,2]"),
    c("caf\u00e9", "cafe\u0301"),
    c("10", "20"),
    c("x", NA)
  )
  read <- function(x) {
    tryCatch(as_table(x)$levels[[1]], occam_error = conditionMessage)
  }
  for (levels in labels) {
    alone <- data.frame(x = factor(rep(levels, 2), levels, exclude = NULL))
    expect_identical(read(cbind(alone, other = factor(c("a", "b")))), read(alone))
  }
})

test_that("silhouettes come from a sample past 100,000 rows, unless all are asked for", {
  x <- withr::with_seed(1, rnorm(400)) + 3 * (1:400 %% 2)
  exact <- cluster_silhouette(x, 1:400 %% 2)
  expect_identical(cluster_silhouette(x, 1:400 %% 2, sample = Inf)[, 3], exact[, 3])
  expect_null(silhouette_sample_size(NULL, 100000))
  expect_null(silhouette_sample_size(Inf, 100001))
  expect_identical(silhouette_sample_size(NULL, 100001), 10000)
})

test_that("factors that are counted together give the cross-products of their indicators", {
  withr::local_seed(1)
  # Two factors join once there are 16 rows to each cell of their table with itself.
  for (rows in c(575, 576, 20000)) {
    x <- data.frame(lapply(c(a = 2, b = 3, c = 4, d = 37, e = 3, f = 2), function(levels) {
      factor(rep_len(sample(levels, 101, TRUE), rows)[sample(rows)])
    }))
    x$z <- rnorm(rows)
    columns <- do.call(cbind, lapply(x, function(v) if (is.factor(v)) diag(nlevels(v))[v, ] else v))
    part <- as_table(x[c(7, 1:3)])
    own <- c(ncol(columns), 1:9)
    for (weights in list(NULL, uneven(rows))) {
      expected <- unname(crossprod(columns, columns * weights %||% 1))
      expect_equal(.Call(C_cross, as_table(x), NULL, weights, job()), expected)
      expect_equal(.Call(C_cross, as_table(x), part, weights, job()), expected[, own])
    }
  }
})

test_that("k-means of a wide table finds the clusters of the same rows in fewer columns", {
  withr::local_seed(1)
  few <- matrix(rnorm(300), 60) + 4 * diag(5)[rep(1:4, 15), ]
  for (columns in c(1666, 1667)) {
    wide <- tcrossprod(few, qr.Q(qr(matrix(rnorm(5 * columns), columns))))
    fit <- function(x, k) withr::with_seed(1, fit_kmeans(x, k, FALSE, uneven(60)))
    found <- fit(wide, 4)
    expect_equal(found$tot.withinss, fit(few, 4)$tot.withinss)
    expect_equal(predict(found, wide), predict(found))
    expect_refusal(fit(wide[rep(1:3, 20), ], 4), "only 3 distinct")
  }
})
