grid_pairs <- function(side) {
  cells <- matrix(seq_len(side^2), side)
  rbind(cbind(c(cells[-side, ]), c(cells[-1, ])), cbind(c(cells[, -side]), c(cells[, -1])))
}

# How many connected pieces the labels have, by flooding.
count_pieces <- function(labels, pairs) {
  pairs <- pairs[labels[pairs[, 1]] == labels[pairs[, 2]], , drop = FALSE]
  piece <- seq_along(labels)
  while (length(open <- which(piece[pairs[, 1]] != piece[pairs[, 2]]))) {
    ends <- piece[pairs[open[1], ]]
    piece[piece == ends[1]] <- ends[2]
  }
  length(unique(piece))
}

within_squares <- function(x, labels, weights) {
  means <- rowsum(x * weights, labels) / c(rowsum(weights, labels))
  sum(weights * (x - means[labels, ])^2)
}

test_that("small maps get the best of all connected divisions", {
  pairs <- grid_pairs(3)
  all <- cbind(1L, as.matrix(expand.grid(rep(list(1:3), 8))))
  all <- all[apply(all, 1, function(labels) identical(unique(labels), 1:3)), ]
  all <- all[apply(all, 1, count_pieces, pairs) == 3, ]
  withr::local_seed(1)
  for (min_share in c(0, 0, 0.2, 0.27)) {
    x <- matrix(rnorm(18), 9)
    weights <- runif(9, 0.5, 1.5)
    weights <- weights / mean(weights)
    heavy <- apply(all, 1, function(labels) min(rowsum(weights, labels)) >= 9 * min_share)
    best <- min(apply(all[heavy, ], 1, within_squares, x = x, weights = weights))
    fit <- fit_regions(x, 3, pairs, weights = weights, min_share = min_share, scale = FALSE)
    expect_equal(fit$tot.withinss, best)
    expect_equal(within_squares(x, fit$cluster, weights), best)
    expect_equal(fit$totss, within_squares(x, rep(1, 9), weights))
  }
})

test_that("regions are connected and heavy enough, at any thread count", {
  withr::local_seed(2)
  pairs <- grid_pairs(18)
  x <- data.frame(a = rnorm(324), kind = sample(c("u", "v"), 324, TRUE), w = c(0, rexp(323)))
  fits <- lapply(1:2, function(threads) {
    withr::local_options(occam.threads = threads)
    withr::with_seed(1, fit_regions(x, 6, pairs, weights = "w", min_share = 0.15))
  })
  expect_identical(fits[[1]], fits[[2]])
  expect_equal(count_pieces(fits[[1]]$cluster, pairs), 6)
  shares <- c(rowsum(x$w, fits[[1]]$cluster)) / sum(x$w)
  expect_gte(min(shares), 0.15)
  expect_false(is.unsorted(-shares))
})

test_that("like areas that are far apart stay in different regions", {
  withr::local_seed(1)
  places <- expand.grid(x = 1:15, y = 1:6)
  stripe <- (places$x - 1) %/% 5
  fit <- fit_regions(
    cbind(places, v = 4 * (stripe == 1) + rnorm(90, 0, 0.3)),
    3,
    coords = c("x", "y")
  )
  expect_equal(nrow(unique(cbind(fit$cluster, stripe))), 3)
  expect_equal(nrow(fit$neighbors), 14 * 6 + 15 * 5)
  expect_equal(as.integer(predict(fit, data.frame(x = c(7.2, NA), y = 99))), c(fit$cluster[7], NA))
})

test_that("neighbours from coordinates are Delaunay's, and include Gabriel's", {
  places <- withr::with_seed(1, matrix(runif(60), 30))
  found <- fit_regions(places, 2, coords = places)$neighbors
  has_empty_circle <- function(corners) {
    points <- places[corners, ]
    center <- solve(2 * diff(points), diff(rowSums(points^2)))
    squares <- colSums((t(places) - center)^2)
    all(squares[-corners] > squares[corners[1]])
  }
  is_delaunay <- function(pair) {
    any(vapply((1:30)[-pair], function(i) has_empty_circle(c(pair, i)), TRUE))
  }
  expect_true(all(apply(found, 1, is_delaunay)))
  squares <- as.matrix(dist(places))^2
  pairs <- t(combn(30, 2))
  gabriel <- pairs[
    apply(pairs, 1, function(pair) min(colSums(squares[pair, -pair])) > squares[t(pair)]),
  ]
  expect_true(all(paste(gabriel[, 1], gabriel[, 2]) %in% paste(found[, 1], found[, 2])))
})

test_that("islands, lines and repeated places are handled", {
  withr::local_seed(1)
  towns <- matrix(rnorm(300), 150) + 100 * cbind(rep(0:2, 50), rep(c(0, 3, 0), 50))
  expect_equal(count_pieces(rep(1, 150), fit_regions(rnorm(150), 1, coords = towns)$neighbors), 1)
  line <- cbind(rep(1:10, 3), 0)
  fit <- fit_regions(rnorm(30), 4, coords = line)
  expect_equal(fit$cluster[11:30], rep(fit$cluster[1:10], 2))
  expect_equal(count_pieces(fit$cluster, fit$neighbors), 4)
  apart <- structure(list(2L, c(1L, 3L), 2L, 0L), class = "nb")
  expect_equal(fit_regions(c(1, 2, 9, 1), 3, apart)$cluster, c(1, 1, 2, 3))
  expect_equal(fit_regions(c(1, 2, 9, 9), 2, apart, cbind(1:4, 0))$cluster, c(1, 1, 2, 2))
  expect_refusal(fit_regions(1:4 + 0, 1, apart), "2 pieces")
  expect_refusal(fit_regions(1:4 + 0, 2, apart, min_share = 0.3), "island")
  expect_refusal(
    fit_regions(1:4 + 0, 2, cbind(1:3, 2:4), weights = c(9, 1, 1, 1), min_share = 0.3),
    "25.0%"
  )
})

test_that("smoothing solves its equations", {
  withr::local_seed(1)
  pairs <- grid_pairs(5)
  links <- replace(matrix(0, 25, 25), rbind(pairs, pairs[, 2:1]), 1)
  mass <- c(0, rexp(24))
  totals <- mass * matrix(rnorm(50), 25)
  expect_equal(
    smoothed_totals(new_borders(25L, pairs[, 1], pairs[, 2]), mass, 3, totals),
    solve(diag(mass + 3 * rowSums(links)) - 3 * links, totals),
    tolerance = 1e-6
  )
})

# The west has the higher risk, and the north more young drivers and longer policies.
territory_book <- function(west = 2, rows = 12000) {
  places <- cbind(key = 101:200, expand.grid(x = 1:10, y = 1:10))
  book <- places[sample(100, rows, TRUE), ]
  book$young <- runif(rows) < book$y / 11
  book$years <- runif(rows) * book$y / 10
  book$n <- rpois(rows, 0.3 * book$years * (1 + 2 * book$young) * ifelse(book$x <= 5, west, 1))
  book
}

territories <- function(book, ...) {
  plan <- feat_plan(n ~ ., exposure = "years")
  fit_features(feat_territory(plan, key, c(x, y), given = young, ...), book)
}

test_that("territories follow the risk, are connected, and hold each key whole", {
  withr::local_seed(1)
  book <- territory_book()
  features <- territories(book, k = 4, min_share = 0.1)
  found <- fitted(features)$territory
  expect_named(fitted(features), c("young", "years", "n", "territory"))
  expect_identical(predict(features, book)$territory, found)
  by_key <- as.integer(found[match(101:200, book$key)])
  expect_equal(by_key[book$key - 100], as.integer(found))
  expect_equal(count_pieces(by_key, grid_pairs(10)), nlevels(found))
  expect_gte(min(tapply(book$years, found, sum)) / sum(book$years), 0.1)
  west <- tapply(book$x <= 5, found, mean)
  expect_true(west[[1]] < 0.1 && west[[nlevels(found)]] > 0.9)
  new <- data.frame(
    key = c(7, NA, 7, 101),
    x = c(1.2, 10, NA, NA),
    y = c(0, 10, 1, NA),
    young = TRUE
  )
  expect_equal(as.integer(predict(features, new)$territory), by_key[c(1, 100, NA, 1)])
})

test_that("neither a given factor nor exposure makes a territory", {
  withr::local_seed(1)
  made <- replicate(6, is.factor(fitted(territories(territory_book(1, 4000)))$territory))
  expect_lte(sum(made), 1)
})

test_that("listed neighbours need no coordinates, and may name areas with no rows", {
  withr::local_seed(1)
  book <- subset(territory_book(), x != 5)
  plan <- feat_plan(n ~ key + young, exposure = "years")
  features <- fit_features(feat_territory(plan, key, neighbors = grid_pairs(10) + 100, k = 2), book)
  expect_warning(found <- predict(features, data.frame(key = c(101, 105, 7), young = TRUE)), "7")
  expect_equal(is.na(found$territory), c(FALSE, FALSE, TRUE))
  book$x[5] <- 0
  expect_refusal(territories(book), "two places", "5")
})
