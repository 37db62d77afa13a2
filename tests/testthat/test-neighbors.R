brute_neighbors <- function(d, k, own) {
  if (own) {
    diag(d) <- NA
  }
  index <- matrix(
    apply(d, 1, function(row) order(row, na.last = NA)[seq_len(k)]),
    ncol = k,
    byrow = TRUE
  )
  list(
    index = index,
    distance = matrix(d[cbind(as.vector(row(index)), as.vector(index))], ncol = k)
  )
}

expect_brute_force <- function(x, query = NULL, k, metric = "euclidean", p = 2) {
  d <- if (is.null(query)) {
    as.matrix(distance_matrix(x, NULL, metric, p))
  } else {
    distance_matrix(query, x, metric, p)
  }
  found <- distance_neighbors(x, query, k, metric, p)
  expect_identical(lapply(found[1:2], unname), brute_neighbors(unname(d), k, is.null(query)))
}

test_that("neighbours equal brute force, with ties, duplicates and offsets", {
  withr::local_seed(1)
  for (trial in 1:48) {
    metric <- c(
      "euclidean",
      "manhattan",
      "maximum",
      "minkowski",
      "cosine",
      "correlation",
      "braycurtis",
      "gower"
    )[trial %% 8 + 1]
    rows <- sample(c(20, 300, 900), 1)
    x <- if (trial %% 3) {
      tied_rows(rows, sample(3:6, 1), sample(c(3, 9), 1), trial)
    } else {
      as.matrix(blobs(rows, 4, spread = 3))
    }
    x[, 1] <- x[, 1] + if (trial %% 5) 10 else 1e9
    k <- sample(c(1, 4, 19, if (rows > 20) c(33, 299)), 1)
    p <- if (metric == "minkowski") 3 else 2
    expect_brute_force(x, NULL, k, metric, p)
    expect_brute_force(x, x[sample(rows, 7), ] + 0.5 * (trial %% 2), k, metric, p)
  }
})

test_that("many columns are exact too, however the single-precision scan is strained", {
  withr::local_seed(1)
  noise <- matrix(rnorm(2600 * 30), 2600)
  tables <- list(
    noise + 1e9,
    tied_rows(2600, 30, 2, 1),
    noise * 1e-100,
    noise + 1e5 * (1:2600 %% 2),
    rbind(noise, 1e60)
  )
  for (x in tables) {
    expect_brute_force(x, NULL, 6)
  }
  expect_brute_force(noise, rbind(noise[1:200, ] + 0.1, 1e30), 40)
  expect_brute_force(noise, NULL, 3, "cosine")
})

test_that("factors and gaps are measured as distance_matrix() does", {
  x <- portfolio(300)
  expect_brute_force(x, NULL, 5)
  expect_brute_force(x[4:5], NULL, 150)
  x[cbind(1:60, 1:5)] <- NA
  x[1, ] <- NA
  expect_brute_force(x, NULL, 5, "gower")
})

test_that("a row is never its own neighbour", {
  expect_identical(
    distance_neighbors(c(0, 0, 0, 0, 5, 6), k = 2)$index,
    cbind(c(2L, 1L, 1L, 1L, 6L, 5L), c(3L, 3L, 2L, 2L, 1L, 1L))
  )
  equal <- distance_neighbors(numeric(1e5), k = 1)$index
  expect_identical(as.vector(equal), c(2L, rep(1L, 99999)))
})

test_that("it has its methods, and refuses too many neighbours", {
  local_null_device()
  near <- distance_neighbors(USArrests, k = 3)
  expect_output(print(near), "Louisiana")
  expect_identical(tidy(near)$neighbor[1:3], unname(near$index[1, ]))
  expect_identical(plot(near)$distance, unname(sort(near$distance[, 3])))
  expect_identical(summary(near)$distances$median, apply(near$distance, 2, median))
  expect_refusal(distance_neighbors(1:5, k = 5), "only 4 rows")
  expect_refusal(distance_neighbors(1:5, c(1, Inf), k = 1), "`query`", "row 2")
  expect_refusal(distance_neighbors(1:1e6, k = 1e4), "GiB")
})

test_that("a few queries get the answers that they get among many", {
  x <- withr::with_seed(1, matrix(round(rnorm(9000), 1), ncol = 3))
  many <- distance_neighbors(x, x[1:200, ] + 0.03)
  few <- distance_neighbors(x, x[1:3, ] + 0.03)
  expect_equal(few$distance, many$distance[1:3, ])
  fit <- fit_knn(round(x), x[, 1])
  expect_equal(predict(fit, x[1:3, ]), predict(fit, x[1:200, ])[1:3])
})
