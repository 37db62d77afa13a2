# Rows 5, 42 and 43 are empty.
places <- c(1:4, NA, 5:40, NA, NA)
kept <- which(!is.na(places))
padded <- function(values) vctrs::vec_slice(values, places)

test_that("every function gives the clean table's answer, and its methods all work", {
  local_null_device()
  clean <- ordinary_case()
  clean$w <- 1:40 / 40
  case <- lapply(clean, padded)
  # These are given something by position, or are compared below.
  apart <- paste0(
    "^(work_|practice|quiz|check_|",
    "text_|step_|distance_|split_|back_|knn_add|feat_(plan|text)|fit_lsi$)"
  )
  calls <- available_calls()
  for (name in grep(
    paste0(apart, "|silhouette|class$"),
    names(calls),
    value = TRUE,
    invert = TRUE
  )) {
    fits <- lapply(list(case, clean), function(case) {
      suppressWarnings(withr::with_seed(1, calls[[name]](case)))
    })
    answers <- lapply(fits, answer_of, clean)
    expect_equal(answers[[1]], answers[[2]], label = name)
    works <- function(fit) {
      fails <- function(use) inherits(try(suppressWarnings(use(fit)), silent = TRUE), "try-error")
      names(Filter(Negate(fails), next_calls(fit, clean)))
    }
    expect_identical(works(fits[[1]]), works(fits[[2]]), label = name)
  }
})

test_that("results by row have NA in their places", {
  case <- ordinary_case()
  data <- cbind(case$x, y = case$y, class = case$class)
  by_row <- list(
    function(data) fit_pca(data)$x,
    function(data) predict(fit_pca(data, 2), type = "reconstruction"),
    function(data) fit_kmeans(data, 3)$cluster,
    function(data) fitted(fit_kmeans(data, 3))[, 1] |> unname(),
    function(data) augment(fit_kmeans(data, 3)),
    function(data) predict(fit_kmeans(data, 3), type = "distance"),
    function(data) fit_pam(data, 3)$clustering,
    function(data) predict(fit_pam(data, 3), type = "center"),
    function(data) predict(fit_hclust(data), k = 3),
    function(data) fit_mds(data)$points,
    function(data) fit_nmf(data, 2)$w,
    function(data) unclass(cluster_silhouette(fit_pam(data, 3)))[, 3],
    function(data) unclass(cluster_silhouette(data[1:3], data$class))[, 3],
    function(data) predict(component_simplify(fit_pca(data))),
    function(data) predict(fit_lda(class ~ ., data), type = "prob"),
    function(data) predict(fit_qda(data[1:3], data$class)),
    function(data) residuals(fit_knn(y ~ ., data)),
    function(data) residuals(fit_pcr(y ~ x1 + x2, data)),
    function(data) fitted(fit_ppr(y ~ x1 + x2, data, terms = 1)),
    function(data) fitted(fit_glm(y ~ x2, data, poisson, exposure = data$x1)),
    function(data) residuals(select_stepwise(y ~ ., data), "response"),
    function(data) back_transform(fit_glm(log(x1) ~ x2, data)),
    function(data) fitted(fit_features(feat_target(feat_bin(feat_plan(y ~ .), x1), class), data)),
    function(data) split_folds(data, 3, "class"),
    function(data) distance_neighbors(data)$distance
  )
  for (get in by_row) {
    expect_equal(withr::with_seed(1, get(padded(data))), padded(withr::with_seed(1, get(data))))
  }
  expect_identical(fit_pam(padded(data), 3)$id.med, kept[fit_pam(data, 3)$id.med])
  expect_identical(
    c(distance_neighbors(padded(data))$index[kept, ]),
    kept[distance_neighbors(data)$index]
  )
  distances <- unname(as.matrix(distance_matrix(padded(data))))
  expect_equal(distances[kept, kept], unname(as.matrix(distance_matrix(data))))
  expect_true(all(is.na(distances[5, -5])))
  expect_identical(fit_hclust(padded(data))$labels, as.character(kept))
  expect_identical(sum(vapply(split_holdout(padded(data)), nrow, 0L)), 40L)
  expect_equal(
    cluster_profile(fit_pam(padded(data[1:3]), 2), padded(data)),
    cluster_profile(fit_pam(data[1:3], 2), data)
  )
  local_null_device()
  expect_identical(nrow(biplot(fit_pca(padded(data)), color = padded(data$class))$scores), 40L)
  expect_identical(nrow(plot(fit_kmeans(padded(data), 2), color = padded(data$class))$scores), 40L)
})

test_that("a file's blank lines are counted, and messages keep the table's row numbers", {
  data <- read.csv(text = c("y,x,area", "1,2,a", ",,", "3,5,b", "2,4,a", "5,7,b", ",, "))
  expect_equal(coef(fit_glm(y ~ ., data)), coef(lm(y ~ ., data)))
  expect_match(printed(fit_glm(y ~ ., data)), "leaves out 2 empty rows")
  expect_match(printed(fit_pca(data)), "4 rows.*leaves out 2 empty rows")
  data$x[4] <- NA
  expect_refusal(fit_glm(y ~ ., data), "row 4", "feat_impute")
  expect_refusal(fit_glm(x ~ y, transform(data, x = 1:6)), "row 2")
  expect_refusal(fit_pca(data, weights = c(1, 1, 1, 1, NA, 1)), "row 5", "0 to leave it out")
  expect_refusal(fit_pca(data.frame(a = 1:3, b = Inf)), "row 1")
})

test_that("feat_impute() still fills an empty row", {
  data <- data.frame(a = c(1, 2, 6, NA), b = c("u", "u", "v", ""), c = c(1, NA, 3, NA))
  plan <- feat_plan(~.) |> feat_impute(c(a, b)) |> feat_scale(a) |> feat_bin(c, 2)
  last <- fitted(fit_features(plan, data))[4, ]
  expect_equal(last$a, -1 / sd(c(1, 2, 6)))
  expect_identical(as.character(last$b), "u")
  expect_true(is.na(last$c))
})
