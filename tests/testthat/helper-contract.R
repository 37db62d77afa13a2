# Every fit joins the contract tests with one entry here.
#   fit      takes the table, and perhaps `weights`
#   slow     a call that runs for many seconds
#   random   whether it draws random numbers
#   lacks    of "gaps" (it refuses them), "weights", "scale" (it takes numbers as they are),
#            "scale argument" (it needs none) and "scree" (with biplot)
#   within   the tolerance of an iterative answer
#   ...      what predict() needs besides the rows
contract <- function(fit, slow, random = FALSE, lacks = NULL, within = 1e-9, ...) {
  list(
    fit = function(x, ...) withr::with_seed(1, fit(x, ...)),
    unseeded = fit,
    predict = function(object, newdata = NULL) predict(object, newdata, ...),
    slow = substitute(slow),
    random = random,
    lacks = lacks,
    same = function(a, b, tolerance = 0) expect_same_answer(a, b, max(tolerance, within))
  )
}

# A supervised fit, as a function of the table alone. A row's outcome is a noisy
# function of its x3, or last column, which no contract test changes.
with_outcome <- function(fit, classes) {
  function(x, ...) {
    source <- if ("x3" %in% colnames(x)) {
      x[, "x3"]
    } else if (length(dim(x)) == 2 && ncol(x)) {
      x[, ncol(x)]
    }
    values <- suppressWarnings(as.double(unlist(source)))
    y <- if (length(values) == NROW(x) && !anyNA(values)) {
      sin(1000 * values) + values / 8
    } else {
      seq_len(NROW(x))
    }
    fit(x, if (classes) round(y * 1000) %% 2 == 1 else y, ...)
  }
}

contracts <- list(
  lda = contract(
    with_outcome(fit_lda, TRUE),
    fit_lda(noise(4000, 3000), gl(2, 2000)),
    lacks = c("gaps", "scale argument"),
    type = "prob"
  ),
  qda = contract(
    with_outcome(fit_qda, TRUE),
    fit_qda(noise(8000, 2000), gl(2, 4000)),
    lacks = c("gaps", "scale argument", "scree"),
    type = "prob"
  ),
  knn = contract(
    with_outcome(fit_knn, FALSE),
    distance_neighbors(noise(1e5, 60)),
    lacks = c("gaps", "scree")
  ),
  ppr = contract(
    with_outcome(function(...) fit_ppr(..., terms = 1), FALSE),
    fit_ppr(noise(1e5, 80), runif(1e5), terms = 8),
    lacks = c("gaps", "scale argument", "scree"),
    within = 1e-4
  ),
  pls = contract(
    with_outcome(function(...) fit_pls(..., rank = 1), FALSE),
    fit_pls(noise(4000, 3000), runif(4000)),
    lacks = c("gaps", "scree")
  ),
  pca = contract(fit_pca, fit_pca(noise(3500, 3500))),
  classical = contract(
    function(x, ...) fit_mds(x, 1 + (NCOL(x) > 2), "classical", ...),
    fit_mds(noise(3e4, 20), 2, "classical", "manhattan"),
    lacks = "weights"
  ),
  stress = contract(fit_mds, fit_mds(noise(8000, 20)), lacks = "weights", within = 1e-4),
  nmf = contract(
    function(x, ...) fit_nmf(x, 1, ...),
    fit_nmf(noise(5000, 1000), 60),
    lacks = c("gaps", "weights", "scale"),
    within = 1e-5
  ),
  kmeans = contract(
    function(x, ...) fit_kmeans(x, 3, ...),
    fit_kmeans(noise(1e5, 20), 500, starts = 200),
    random = TRUE
  ),
  pam = contract(function(x, ...) fit_pam(x, 3, ...), fit_pam(noise(4e4, 30), 20)),
  single = contract(
    function(x, ...) fit_hclust(x, "single", ...),
    fit_hclust(noise(1e5, 60), "single"),
    k = 3
  ),
  ward = contract(
    function(x, ...) fit_hclust(x, "ward", ...),
    fit_hclust(noise(1e5, 60), "ward"),
    k = 3
  ),
  divisive = contract(
    function(x, ...) fit_hclust(x, "divisive", ...),
    fit_hclust(noise(1e5, 20), "divisive"),
    k = 3
  ),
  hclust = contract(
    fit_hclust,
    fit_hclust(noise(8000, 1000), "average", "minkowski", p = 1.5),
    k = 3
  )
)

for_each_fit <- function(description, check, needs = NULL) {
  for (name in names(Filter(function(method) !any(needs %in% method$lacks), contracts))) {
    test_that(paste0(name, ": ", description), {
      check(contracts[[name]])
    })
  }
}

# Clusters may be numbered differently.
expect_same_answer <- function(a, b, tolerance = 1e-9) {
  if (is.factor(a)) {
    expect_same_groups(a, b)
  } else {
    expect_equal(unname(a), unname(b), tolerance = tolerance)
  }
}

rows_of <- function(x, i) {
  if (is.matrix(x)) x[i, , drop = FALSE] else x[i]
}
