singular_values <- function(fit, x) {
  if (inherits(fit, "prcomp")) fit$sdev[seq_len(ncol(fit$x))] * sqrt(nrow(x) - 1) else fit$d
}

svd_peers <- function(rank, center) {
  list(
    RSpectra = function(x) RSpectra::svds(x, rank, opts = list(center = center)),
    irlba = function(x) irlba::irlba(x, rank, center = if (center) Matrix::colMeans(x))
  )
}

benchmark(
  "Top 10 components, 20,000 x 2,000",
  3,
  low_rank(2e4, 2000),
  function(x) fit_pca(x, 10, scale = FALSE),
  svd_peers(10, TRUE),
  singular_values
)
benchmark(
  "Top 10 components, a slowly falling spectrum",
  3,
  matrix(rnorm(2e4 * 2000), 2e4) * rep(seq_len(2000)^-0.1, each = 2e4),
  function(x) fit_pca(x, 10, scale = FALSE),
  svd_peers(10, TRUE),
  singular_values
)
benchmark(
  "Sparse PCA 200,000 x 50,000, rank 50",
  3,
  documents(2e5, 5e4),
  function(x) fit_pca(x, 50, scale = FALSE),
  svd_peers(50, TRUE),
  singular_values
)
benchmark(
  "LSI 200,000 x 50,000, rank 50",
  3,
  documents(2e5, 5e4),
  function(x) fit_lsi(x, 50, "count"),
  svd_peers(50, FALSE),
  singular_values
)

map_points <- function(fit) if (is.matrix(fit)) fit else fit[["points"]] %||% fit$conf
benchmark(
  "Classical MDS, 2,000 points",
  10,
  dist(blobs(2000, 10), "manhattan"),
  function(x) fit_mds(x, method = "classical"),
  list(cmdscale = cmdscale),
  function(fit, x) colSums(map_points(fit)^2)
)

# At the map's best size, since smacof rescales the distances.
least_stress <- function(fit, x) {
  sqrt(1 - sum(dist(map_points(fit)) * dist(x))^2 / sum(dist(map_points(fit))^2) / sum(dist(x)^2))
}
stress_peers <- list("scikit-learn" = python("mds"))
if (requireNamespace("smacof", quietly = TRUE)) {
  stress_peers$smacof <- function(x) smacof::mds(dist(x))
}
benchmark(
  "Stress MDS, 2,000 points",
  10,
  blobs(2000, 10),
  function(x) fit_mds(x, scale = FALSE),
  stress_peers,
  least_stress,
  loss = TRUE
)

benchmark(
  "NMF 5,000 x 1,000, rank 10",
  3,
  parts(5000, 1000, 10),
  function(x) fit_nmf(x, 10),
  list(RcppML = function(x) RcppML::nmf(x, 10, verbose = FALSE, seed = 1)),
  function(fit, x) sqrt(mean((x - fit$w %*% ((fit[["d"]] %||% 1) * fit$h))^2)),
  loss = TRUE
)
