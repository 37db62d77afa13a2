top_variances <- function(fit, x) fit$sdev[1:4]^2

benchmark(
  "PCA 200,000 x 100",
  3,
  low_rank(2e5, 100),
  fit_pca,
  list("scikit-learn" = python("pca", "scaled")),
  top_variances
)
benchmark(
  "PCA 500 x 20,000",
  4,
  low_rank(500, 2e4),
  fit_pca,
  list("scikit-learn" = python("pca", "scaled")),
  top_variances
)
benchmark(
  "PCA freMTPL2freq with factors",
  3,
  french_motor(c(rating_numbers, rating_factors)),
  fit_pca,
  list("scikit-learn" = python("pca", "as given", prepare = with_indicators)),
  top_variances
)
benchmark(
  "PCA USArrests",
  1,
  USArrests,
  fit_pca,
  list(prcomp = function(x) prcomp(x, scale. = TRUE)),
  top_variances,
  repeats = 500
)

if (requireNamespace("softImpute", quietly = TRUE)) {
  complete <- low_rank(2e4, 200)
  benchmark(
    "PCA with 20% missing, 20,000 x 200, rank 10",
    3,
    replace(complete, runif(length(complete)) < 0.2, NA),
    function(x) fit_pca(x, rank = 10),
    list(softImpute = function(x) softImpute::softImpute(x, rank.max = 10)),
    function(fit, x) {
      filled <- if (inherits(fit, "prcomp")) {
        predict(fit, type = "reconstruction")
      } else {
        softImpute::complete(x, fit)
      }
      sqrt(mean((filled - complete)[is.na(x)]^2))
    },
    loss = TRUE
  )
}
benchmark(
  "PCA of mixed columns, 100,000 x 8",
  50,
  data.frame(
    low_rank(1e5, 4),
    lapply(c(a = 3, b = 5, c = 8, d = 12), function(k) factor(sample(k, 1e5, TRUE)))
  ),
  function(x) fit_pca(x, 5, scale = "balanced"),
  list(FactoMineR = function(x) FactoMineR::FAMD(x, ncp = 5, graph = FALSE)),
  function(fit, x) if (inherits(fit, "prcomp")) fit$sdev[1:5]^2 else fit$eig[1:5, 1]
)
