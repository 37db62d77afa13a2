within_squares <- function(fit, x) sum(fit$withinss)

against_ten_starts <- function(name, target, data, k) {
  peers <- list(
    oneDAL = python("kmeans", k, "onedal", prepare = scale),
    "scikit-learn" = python("kmeans", k, "plain", prepare = scale)
  )
  benchmark(name, target, data, function(x) fit_kmeans(x, k), peers, within_squares, loss = TRUE)
}

against_ten_starts("k-means 1,000,000 x 10, k = 8", 3, blobs(1e6, 10), 8)
against_ten_starts("k-means freMTPL2freq, k = 8", 4, french_motor(rating_numbers), 8)
against_ten_starts("k-means 200,000 x 32, k = 64", 5, blobs(2e5, 32, 64), 64)
benchmark(
  "k-means 1,000,000 x 1, k = 8",
  3,
  as.vector(blobs(1e6, 1)),
  function(x) fit_kmeans(x, 8, scale = FALSE),
  list(Ckmeans.1d.dp = function(x) Ckmeans.1d.dp::Ckmeans.1d.dp(x, 8)),
  within_squares,
  tolerance = 1e-9
)
benchmark(
  "k-means USArrests, k = 4",
  1,
  USArrests,
  function(x) fit_kmeans(x, 4),
  list(kmeans = function(x) kmeans(scale(x), 4, nstart = 25)),
  within_squares,
  loss = TRUE,
  repeats = 200
)

benchmark(
  "Gap statistic 5,000 x 10",
  30,
  blobs(5000, 10, 4, 3),
  function(x) choose_k(x, rule = "gap", scale = FALSE)$gap,
  list(clusGap = function(x) {
    starts <- function(x, k) suppressWarnings(kmeans(x, k, 30, 5))
    cluster::clusGap(x, starts, 10, 20, d.power = 2, verbose = FALSE)$Tab[, "gap"]
  }),
  function(gaps, x) as.vector(gaps),
  tolerance = 0.02
)

benchmark(
  "Plot of an agreement, 3,000 labels",
  3,
  list(a = rep(1:3000, 1:3000 %/% 50 + 1), b = rep(3000:1, 1:3000 %/% 50 + 1)),
  function(x) withr::with_pdf(NULL, plot(cluster_agreement(x$a, x$b))$n),
  list(image = function(x) {
    counts <- table(x$a, x$b)
    withr::with_pdf(NULL, image(counts, useRaster = TRUE))
    counts
  }),
  function(counts, x) max(counts)
)
