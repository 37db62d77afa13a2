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
  2,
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
