farthest_neighbor <- function(found, x) {
  distances <- found[["distance"]] %||% found$nn.dist
  mean(distances[, ncol(distances)])
}

ten_neighbors <- function(x) distance_neighbors(x, k = 10)
tree_peers <- list(SciPy = python("neighbors", 10, "scipy"), quitefastmst = function(x) {
  quitefastmst::knn_euclid(x, 10)
})
benchmark(
  "10 neighbours, 200,000 x 3",
  3,
  blobs(2e5, 3),
  ten_neighbors,
  tree_peers,
  farthest_neighbor
)
benchmark(
  "10 neighbours, 50,000 x 10",
  3,
  blobs(5e4, 10),
  ten_neighbors,
  tree_peers,
  farthest_neighbor
)
benchmark(
  "10 neighbours, 30,000 x 50",
  3,
  blobs(3e4, 50),
  ten_neighbors,
  list(faiss = python("neighbors", 10, "faiss")),
  farthest_neighbor
)
for (metric in c("euclidean", "braycurtis")) {
  benchmark(
    paste("2,000 neighbours, 50,000 x 10,", metric),
    3,
    abs(blobs(5e4, 10)),
    function(x) distance_neighbors(x, k = 2000, metric = metric),
    list("scikit-learn" = python("neighbors", 2000, "sklearn", metric)),
    farthest_neighbor
  )
}

classes <- function(rows, columns) {
  y <- sample(3, rows, TRUE)
  data.frame(y = factor(y), matrix(rnorm(3 * columns, sd = 0.3), 3)[y, ] + rnorm(rows * columns))
}
first_posteriors <- function(prob, x) prob[1:3, 1]
discriminant_peer <- function(kind) python("discriminant", kind, prepare = data.matrix)

benchmark(
  "LDA 500,000 x 30, by formula",
  3,
  classes(5e5, 30),
  function(x) predict(fit_lda(y ~ ., x), x, "prob"),
  list("sklearn svd" = discriminant_peer("svd"), "sklearn lsqr" = discriminant_peer("lsqr")),
  first_posteriors,
  tolerance = 1e-4
)
benchmark(
  "QDA 500,000 x 30, by formula",
  5,
  classes(5e5, 30),
  function(x) predict(fit_qda(y ~ ., x), x, "prob"),
  list("scikit-learn" = discriminant_peer("qda")),
  first_posteriors,
  tolerance = 1e-4
)

correlated <- function(rows, columns) {
  x <- matrix(rnorm(rows * columns), rows) + rnorm(rows)
  list(x = x, y = x[, 1] - x[, 2] + rnorm(rows), folds = rep_len(1:10, rows))
}
# The peer tries no more components than occam does.
validated_peer <- function(method, most) {
  function(x) {
    segments <- unname(split(seq_along(x$y), x$folds))
    pls::mvr(
      y ~ x,
      most,
      data = x,
      method = method,
      scale = TRUE,
      validation = "CV",
      segments = segments
    )
  }
}
held_out_errors <- function(fit, x) {
  if (inherits(fit, "mvr")) fit$validation$PRESS[1:10] / length(x$y) else fit$path$mse[2:11]
}
for (size in list(c(20000, 50), c(200, 3000))) {
  shape <- paste(prettyNum(size, big.mark = ","), collapse = " x ")
  most <- min(size[2], 0.9 * size[1] - 1)
  benchmark(
    paste0("PCR ", shape, ", 10 folds"),
    10,
    correlated(size[1], size[2]),
    function(x) fit_pcr(x$x, x$y, folds = x$folds),
    list(pls = validated_peer("svdpc", most)),
    held_out_errors
  )
  benchmark(
    paste0("PLS ", shape, ", 10 folds"),
    10,
    correlated(size[1], size[2]),
    function(x) fit_pls(x$x, x$y, folds = x$folds),
    list(pls = validated_peer("kernelpls", min(most, 100))),
    held_out_errors
  )
}

surfaces <- list(
  ridges = function(t) sin(2 * t[, 1]) + t[, 2]^2 / 2 + tanh(2 * t[, 3]),
  product = function(t) t[, 1] * t[, 2] + abs(t[, 3]),
  kinks = function(t) pmax(t[, 1], 0) + exp(t[, 2] / 2) - 2 * exp(-t[, 3]^2),
  "not a sum" = function(t) sin(t[, 1] * t[, 2]) + t[, 3] / (1 + t[, 1]^2)
)
pursuit_data <- function(surface) {
  x <- matrix(rnorm(7e4 * 20), ncol = 20)
  y <- surface(x %*% matrix(rnorm(60) / sqrt(20), 20)) + rnorm(7e4, sd = 0.5)
  list(x = x[1:5e4, ], y = y[1:5e4], new_x = x[-(1:5e4), ], new_y = y[-(1:5e4)])
}
for (surface in names(surfaces)) {
  benchmark(
    paste("Projection pursuit 50,000 x 20,", surface),
    3,
    pursuit_data(surfaces[[surface]]),
    function(x) fit_ppr(x$x, x$y, terms = 3),
    list(ppr = function(x) ppr(x$x, x$y, nterms = 3)),
    function(fit, x) mean((predict(fit, x$new_x) - x$new_y)^2),
    loss = TRUE
  )
}
