# Each instruction set rounds in its own way, which can move a last digit or a pixel.
withr::local_options(occam.simd = "baseline")

shown <- function(calls) {
  unlist(Map(calls, names(calls), f = function(call, name) {
    object <- suppressWarnings(withr::with_seed(1, call()), classes = "occam_warning")
    if (!any(startsWith(class(object), "occam_"))) {
      return(NULL)
    }
    printed <- capture.output(print(object))
    summarised <- if (has_method("summary", object)) capture.output(print(summary(object)))
    c(
      paste("####", name),
      printed,
      if (length(summarised) && !identical(summarised, printed)) c("#### its summary", summarised),
      if (inherits(object, "occam_working")) paste("#### tables:", toString(names(object$tables))),
      ""
    )
  }))
}

expect_shown <- function(...) {
  codes <- rlang::enquos(...)
  calls <- lapply(codes, function(code) function() rlang::eval_tidy(code))
  expect_pinned(shown(setNames(calls, vapply(rlang::enexprs(...), deparse1, ""))))
}

book <- policy_book()
wide <- withr::with_seed(1, as.data.frame(matrix(rnorm(60 * 24), 60)))
points <- cbind(x1 = c(1, 1, 0, 5, 6, 4), x2 = c(4, 3, 4, 1, 2, 0))

test_that("every export", {
  skip_if_not(identical(names(available_calls()), names(export_calls)))
  expect_pinned(shown(Map(export_calls, names(export_calls), f = function(call, name) {
    # With 40 rows, the counts' deviance falls exactly between two printed values.
    rows <- if (startsWith(name, "work_")) 5 else 40 + grepl("^(select|fit_glm)", name)
    function() call(ordinary_case(rows))
  })))
})

test_that("reductions", {
  skip_if_not_installed("Matrix")
  expect_shown(
    fit_pca(USArrests, 1),
    fit_pca(book[1:6], weights = "years", scale = "all"),
    fit_pca(USArrests, center = FALSE, scale = FALSE),
    fit_pca(covariance = cov(USArrests)),
    drop_training(fit_pca(wide, 12)),
    component_simplify(fit_pca(USArrests), 2),
    choose_rank(USArrests, rule = "elbow"),
    choose_rank(wide, max_rank = 2),
    choose_rank(wide, rule = "parallel"),
    choose_rank(book[1:4], book$claims, family = poisson, exposure = book$years, folds = 3),
    fit_mds(eurodist, method = "classical"),
    fit_mds(cbind(1:5, 2 * (1:5)), method = "classical"),
    fit_nmf(USArrests, 1),
    fit_lsi(c("burst water pipe", "water leak", "car hit a wall", "car theft", "pipe leak"), 2)
  )
})

test_that("clusters", {
  expect_shown(
    fit_kmeans(book[1:6], 14, weights = "years"),
    drop_training(fit_kmeans(USArrests, 3, weights = "UrbanPop")),
    fit_kmeans(wide, 4, centers = wide[1:4, ], max_iter = 1),
    fit_pam(book[1:100, 1:5], 3, "gower", weights = book$years[1:100]),
    fit_kmeans(USArrests, 3, starts = 1, search = FALSE),
    fit_pam(eurodist, 1),
    fit_pam(eurodist, 2, weights = 1:21),
    withr::with_options(list(occam.max_bytes = 1e6), fit_pam(book[1:2], 2, "manhattan")),
    fit_hclust(USArrests, "mcquitty", "minkowski", p = 3),
    fit_hclust(USArrests, "median", "braycurtis"),
    summary(fit_hclust(USArrests, metric = "cosine", weights = "UrbanPop"), k = 3),
    cluster_profile(fit_kmeans(book[1:2], 9, weights = book$years), book[3:7], rates = "claims"),
    cluster_profile(fit_kmeans(book[1], 2), data.frame(id = paste0("p", 1:1200))),
    cluster_silhouette(book[1:2], book$age %/% 4, sample = 1000),
    cluster_agreement(book$age, book$area),
    cluster_stability(fit_hclust(USArrests), 1, k = 16),
    choose_k(wide, 1:14),
    choose_k(book[1:2], 2:4, rule = "silhouette"),
    choose_k(c(ppoints(5001), 4 + ppoints(5001)), 1:3),
    distance_neighbors(USArrests, k = 1)
  )
})

test_that("classifiers and scores", {
  expect_shown(
    fit_lda(Species ~ ., iris),
    fit_qda(Species ~ log(Sepal.Length) * Petal.Width, iris),
    fit_knn(fuel ~ age + area, book, k = 1, weights = "years", balance = TRUE, smoothing = 2),
    score_predictions(iris$Species, predict(fit_lda(Species ~ ., iris), type = "prob")),
    score_predictions(book$claims, 0.6 * book$years, exposure = book$years, family = poisson),
    score_predictions(c(TRUE, FALSE, TRUE), c(0, 0.2, 0.9)),
    score_features(claims ~ age + area + fuel, book, exposure = "years"),
    score_features(V1 ~ ., wide),
    audit_variables(transform(book, id = 1:1200, twin = 2 * age, text = "1,5", gap = c(NA, 1:2))),
    audit_variables(wide)
  )
})

test_that("models and selections", {
  expect_shown(
    fit_glm(claims ~ age + area + I(2 * age), book, poisson, exposure = "years"),
    fit_glm(paid ~ fuel, book, poisson),
    fit_glm(V1 ~ ., wide),
    fit_pcr(V1 ~ ., wide),
    select_stepwise(claims ~ age + area * fuel, book, quasipoisson, "both", exposure = "years"),
    select_stepwise(V1 ~ ., wide, direction = "forward", criterion = "bic"),
    select_stepwise(V1 ~ ., wide),
    select_exhaustive(mpg ~ wt + hp + qsec + disp + am, mtcars),
    select_exhaustive(mpg ~ wt + hp + qsec + disp + am, mtcars, criterion = "adjr2"),
    select_filter(mpg ~ ., mtcars, max_correlation = 0.85, max_features = 5),
    select_filter(V1 ~ ., wide, alpha = 0.001),
    cross_validate(Species ~ ., iris, fit_knn, list(k = 1:17), 3),
    cross_validate(list(a = mpg ~ wt, b = mpg ~ factor(carb)), mtcars, lm, folds = 4),
    cross_validate(claims ~ age, book, glm, family = poisson, exposure = "years", folds = 2)
  )
})

test_that("penalties", {
  expect_shown(
    select_lasso(carb ~ wt + hp + qsec, mtcars, poisson, alpha = 0, nlambda = 10),
    select_lasso(mpg ~ wt + hp + qsec, mtcars, alpha = 0.5, penalty = "best", nlambda = 10)
  )
})

test_that("plans", {
  plan <- feat_plan(claims ~ . - paid, exposure = "years") |>
    feat_mutate(band = age, noise = power, zone = area, kind = fuel, day = start) |>
    feat_impute(c(start, fuel)) |>
    feat_bin(c(band, noise), method = "supervised") |>
    feat_bin(day, 3) |>
    feat_age(start, at = as.Date("2030-01-01")) |>
    feat_lump(c(zone, kind), groups = 3) |>
    feat_lump(area) |>
    feat_onehot(fuel, drop_base = TRUE) |>
    feat_log(power, 1) |>
    feat_scale(c(power, noise)) |>
    feat_cap(starts_with("absent")) |>
    feat_target(area) |>
    feat_select()
  classes <- feat_plan(Species ~ .) |>
    feat_mutate(long = Sepal.Length > 6) |>
    feat_target(long) |>
    feat_reduce(1:2, fit_lda) |>
    feat_neighbors(starts_with("Petal"), c(1, 3))
  many <- Reduce(function(plan, j) feat_cap(plan, !!j), 1:20, feat_plan(~.))
  expect_shown(
    plan,
    fit_features(plan, book),
    fit_features(classes, iris),
    feat_plan(y ~ .),
    many,
    fit_features(many, wide)
  )
})

test_that("workings", {
  square <- cbind(c(0, 0, 1, 1), c(0, 1, 0, 1))
  expect_shown(
    work_kmeans(points, centers = rbind(c(1, 3), c(1, 5), c(40, 40))),
    work_kmeans(points, rep(c("a", "b"), 3), iterations = 1),
    work_hclust(points[1:4, ], "divisive"),
    work_hclust(square, "divisive"),
    work_hclust(square, "ward"),
    work_hclust(rbind(c(0, 0), c(2, 0), c(1, 1.8)), "centroid"),
    work_linkage(square, 1:2, 3:4),
    work_pca(variances = c(3, 2, 1)),
    work_pca(covariance = diag(2), scale = TRUE),
    work_pca(points, scale = TRUE),
    work_scores(points, c(0.6, NA), center = c(1, 2), scale = c(2, 2)),
    work_svd(rbind(c(2, 1), c(1, 2))),
    work_svd(rbind(c(0, 1), c(-1, 0))),
    work_knn(square, c("a", "b", "b", "a"), rbind(c(0.5, 0.5), c(0, 0.2)), 2),
    work_knn(points, 1:6, c(2, 2), 3),
    work_lda(c(1, 1), rbind(a = c(0, 0), b = c(2, 2)), list(diag(2), diag(2))),
    work_information(rbind(c(3, 1), c(2, 4)), base = 2),
    work_knn(points, 1:6, c(2, 2), 2, "manhattan", scale = TRUE),
    work_hclust(points[3:6, ], "single", "braycurtis", k = 2),
    work_pca(variances = c(2.4, 1.1), total = 5),
    work_bins(c(1, 2, 2, 2, 5, 9), 3),
    work_bins(c(1, 2, 5, 10), 3, "width"),
    work_elbow(c(200, 110, 40, 34, 30)),
    work_lift(c(1, 0, 1, 0), c(0.9, 0.7, 0.4, 0.1)),
    work_selection(c("1" = 100, a = 99, b = 99.5, "a+b" = 10), 20, criterion = "cp"),
    work_credibility(c(12, 18, 40, 33), c("a", "a", "b", "b"), c(1, 2, 2, 1.5), "credibility")
  )
})

test_that("practice questions and their marking", {
  withr::local_seed(1)
  marked <- function(topic, style, answer) {
    question <- practice(topic, style = style)
    capture.output(print(question), check_answer(question, answer))
  }
  paper <- practice_exam(3, "PA")
  expect_pinned(c(
    marked("scale", "open", 1),
    marked("hclust", "choice", "A"),
    marked("pca-signs", "open", TRUE),
    marked("pca-signs", "choice", "E"),
    marked("pca-signs", "written", ""),
    capture.output(print(paper), check_answer(paper, rep(NA, 3)), print(summary(paper)))
  ))
})
