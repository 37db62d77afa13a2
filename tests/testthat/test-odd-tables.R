# OCCAM_EXHAUSTIVE=true tries every case with every call, which takes minutes.
exhaustive <- Sys.getenv("OCCAM_EXHAUSTIVE") == "true"

test_that("every export has a call, which works on an ordinary table", {
  generics <- c("augment", "glance", "scree", "tidy")
  expect_setequal(c(sub("[.].*", "", names(export_calls)), generics), getNamespaceExports("occam"))
  for (name in names(available_calls())) {
    case <- ordinary_case(if (startsWith(name, "work_")) 12 else 40)
    expect_gt(length(withr::with_seed(1, export_calls[[name]](case))), 0, label = name)
  }
})

cases <- odd_cases(seed = 1, mixed = 25)
calls <- available_calls()
for (i in seq_along(calls)) {
  test_that(paste(names(calls)[i], "answers or refuses odd tables"), {
    local_null_device()
    tried <- if (exhaustive) cases else withr::with_seed(i, sample(cases, 5))
    expect_null(unlist(lapply(tried, faults_of, call = calls[[i]])))
  })
}

test_that("numbers too large to compute with are refused by column and row", {
  x <- blobs()
  x$x2[4] <- .Machine$double.xmax
  expect_refusal(fit_pca(x), "x2", "row 4", "too large")
  expect_refusal(predict(fit_kmeans(blobs(), 2), x), "x2", "row 4")
  expect_refusal(fit_knn(blobs(), 1e200 * blobs()$x1), "Column y has", "units")
  expect_refusal(fit_pca(blobs(), weights = c(1e60, rep(1, 89))), "weights", "row 1")
})

test_that("a dirty cell among the weights is refused by row", {
  expect_refusal(fit_pca(blobs(), weights = c(1, 2, "n/a", 1:87)), "weights", "row 3")
})

test_that("text marked as bytes, and names in no encoding, are refused", {
  expect_refusal(fit_pca(cases$bytes$x), "x1", "encoding")
  expect_refusal(calls$discover_features(cases$bytes), "x1", "encoding")
  expect_refusal(fit_pca(cases$invalid_names$x), "name of column 1", "encoding")
})

test_that("Gower's distance is NA for rows with no column in common", {
  distances <- distance_matrix(data.frame(a = c(1, NA, 2), b = c(NA, 1, 2)), metric = "gower")
  expect_true(is.na(distances[1]) && !is.nan(distances[1]))
})

test_that("models with nothing to fit, or one row that outweighs the rest, do not crash", {
  tried <- c(
    feat_select = "no_columns",
    fit_glm.negbin = "all.zero",
    fit_glm.tweedie = "w.outlier",
    select_filter = "w.outlier"
  )
  local_null_device()
  for (name in names(tried)) {
    expect_null(faults_of(calls[[name]], cases[[tried[[name]]]]), label = name)
  }
})
