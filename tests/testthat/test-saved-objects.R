# tools/save-objects.R writes these files, one for each format version.
paths <- list.files(test_path("saved"), full.names = TRUE)

test_that("the present format has a saved object of every class", {
  saved <- readRDS(test_path(
    "saved",
    sprintf("format-%d.rds", asNamespace("occam")$format_version)
  ))
  methods <- getNamespaceInfo("occam", "S3methods")
  printed <- grep("^occam_", unlist(methods[methods[, 1] == "print", 2]), value = TRUE)
  held <- unlist(lapply(saved, function(each) class(each$object)))
  expect_identical(setdiff(printed, held), "occam_report")
})

for (path in paths) {
  test_that(paste("the objects of", basename(path), "open, and answer as they did"), {
    skip_if_not_installed("Matrix")
    local_null_device()
    saved <- readRDS(path)
    for (name in names(saved)) {
      with(saved[[name]], {
        # A plan that is not yet fitted learns by today's rules.
        part <- if (inherits(object, "occam_plan") && !grepl("format-2", path)) nrow else identity
        expect_equal(part(answer_of(object, case)), part(answer), tolerance = 1e-6, label = name)
        expect_null(faults_of(function(case) object, case), label = name)
      })
    }
  })
}

test_that("a selection of format 1 has the methods that need nothing it lacks", {
  saved <- readRDS(test_path("saved", "format-1-computed.rds"))$computed.selection
  data <- transform(with_y(saved$case), w = seq_along(y) %% 4)
  same <- glm(formula(saved$object), poisson, data, w)
  expect_equal(
    residuals(saved$object)[data$w > 0],
    residuals(same)[data$w > 0],
    ignore_attr = TRUE,
    tolerance = 1e-6
  )
  expect_identical(nobs(saved$object), nobs(same))
  expect_refusal(vcov(saved$object), "earlier version")
})

test_that("a plan holds none of occam's code", {
  plan <- feat_select(feat_cluster(feat_reduce(feat_plan(y ~ .), 1:2), 1:2, 3))
  expect_identical(
    vapply(plan$steps, `[[`, "", "with"),
    c("fit_pca", "fit_kmeans", "select_filter")
  )
})
