raised <- new.env()

# Pins the error or the first warning of each call, and notes where in the package it was raised.
expect_messages <- function(...) {
  note_origin <- function(condition) {
    for (call in Filter(function(call) rlang::is_call(call, raisers), sys.calls())) {
      raised[[deparse1(call)]] <- TRUE
    }
  }
  lines <- Map(rlang::enquos(...), rlang::enexprs(...), f = function(code, written) {
    found <- tryCatch(
      withCallingHandlers(
        withr::with_seed(1, rlang::eval_tidy(code)),
        occam_error = note_origin,
        occam_warning = note_origin
      ),
      occam_error = identity,
      occam_warning = identity
    )
    expect_s3_class(found, "condition")
    # The words of R and of other packages change with their versions.
    foreign <- "(?s)(could not be computed|could not be selected|could not fit these rows): .*"
    text <- gsub("\\s+", " ", sub(foreign, "\\1: ...", conditionMessage(found), perl = TRUE))
    c(paste(">", gsub("\\s+", " ", deparse1(written))), strwrap(text, 100), "")
  })
  expect_pinned(unlist(lines))
}
raisers <- c("stop_occam", "warn_occam")

cars <- mtcars[c("mpg", "wt", "hp", "cyl")]
flowers <- iris[1:4]
book <- policy_book(200)
pca <- fit_pca(cars)
tree <- fit_hclust(cars)
points <- cbind(x1 = c(1, 1, 0, 5, 6, 4), x2 = c(4, 3, 4, 1, 2, 0))
noisy <- withr::with_seed(1, as.data.frame(matrix(rnorm(12 * 40), 12)))
with_column <- function(...) transform(cars, ...)
plan <- feat_plan(mpg ~ .)
fit_plan <- function(plan, data = cars) fit_features(plan, data)

test_that("arguments and objects", {
  expect_messages(
    fit_pca(cars, ranks = 2),
    fit_pca(),
    fit_pca(cars, "two"),
    fit_kmeans(cars),
    fit_kmeans(cars, 2, tol = 2),
    fit_pca(cars, center = NA),
    fit_pca(cars, scale = "yes"),
    fit_hclust(cars, "wards"),
    tidy(fit_kmeans(cars, 2), 1),
    withr::with_options(list(occam.max_bytes = 100), distance_matrix(cars)),
    withr::with_options(list(occam.max_bytes = 100), fit_hclust(iris)),
    predict(replace(pca, "occam", list(NULL))),
    predict(replace(pca, "rotation", list(diag(3))), cars),
    predict(replace(pca, "occam", list(list(version = 99)))),
    vcov(readRDS(test_path("saved", "format-1.rds"))$select_stepwise$object),
    asNamespace("occam")$need_package("absent.package", "This"),
    augment(pca, cars[1:2, ]),
    drop_training(1),
    drop_training(fit_knn(mpg ~ ., cars)),
    drop_training(fit_plan(feat_neighbors(plan, wt, 2))),
    predict(drop_training(pca))
  )
})

test_that("tables", {
  skip_if_not_installed("Matrix")
  expect_messages(
    distance_matrix(),
    fit_pca(cars[0]),
    fit_pca(cars[0, ]),
    fit_pca(dist(cars)),
    fit_pca(list(1)),
    fit_pca(cor(cars)),
    fit_kmeans(Matrix::Matrix(diag(3), sparse = TRUE), 2),
    fit_pca(setNames(cars, c("a", "b", "a", "c"))),
    fit_pca(data.frame(X = 1:32, cars)),
    fit_pca(with_column(z = 1i)),
    fit_nmf(with_column(wt = replace(wt, 2:4, NA)), 1),
    fit_pca(with_column(wt = replace(wt, 2, 1e305))),
    fit_pca(with_column(wt = NA)),
    fit_nmf(with_column(z = c("a", "")), 1),
    fit_pca(with_column(wt = wt * 1e200), scale = FALSE),
    fit_pca(with_column(z = "")),
    fit_pca(with_column(z = c("Male", "male"))),
    fit_pca(with_column(z = c("1,5", "2,5"))),
    fit_pca(with_column(z = c("31/12/2020", "01/01/2021"))),
    fit_pca(with_column(z = c("1;2;a", "3;4;b"))),
    fit_pca(with_column(z = c("a", `Encoding<-`("\xe9", "bytes")))),
    fit_pca(data.frame(a = 1:60, id = paste0("p", 1:60))),
    fit_pca(data.frame(a = 1:2400, zip = paste0("z", 1:1200))),
    fit_pca(cars, weights = "years"),
    fit_pca(cars, weights = 1:2),
    fit_pca(cars, weights = -cars$wt),
    fit_pca(cars, weights = replace(cars$wt, 3, NA)),
    fit_pca(cars, weights = 0),
    fit_pca(cars, weights = 1e60 * cars$wt),
    predict(pca, cars[1:2]),
    predict(fit_pca(unname(as.matrix(cars))), cars[1:2]),
    predict(pca, with_column(wt = "heavy")),
    predict(fit_pca(iris), transform(iris, Species = "rose")),
    predict(fit_pca(with_column(z = factor(c("1.1", "2")))), with_column(z = "1.10"))
  )
})

test_that("formulas and outcomes", {
  expect_messages(
    fit_lda(),
    fit_lda(Species ~ ., iris, shrink = 1, 2),
    fit_lda(Species ~ .),
    fit_lda(flowers),
    fit_glm(),
    fit_glm(mpg ~ .),
    fit_glm(~wt, cars),
    fit_glm(mpg ~ weight, cars),
    fit_glm(mpg ~ ., cars[1]),
    fit_glm(mpg ~ log(mpg), cars),
    fit_glm(mpg ~ wt, cars, weights = "wt"),
    fit_glm(mpg ~ poly(cyl, 5), cars),
    fit_glm(mpg ~ I(1:2), cars),
    fit_glm(mpg ~ log(cyl - 4), cars),
    fit_glm(mpg ~ wt + offset(log(cyl - 4)), cars),
    predict(fit_glm(mpg ~ rank(wt), cars), cars),
    fit_knn(mpg ~ wt + offset(hp), cars),
    fit_knn(mpg ~ wt + I(1:2), cars),
    fit_knn(cars, cbind(1:32, 1:32)),
    fit_knn(cars, 1:3),
    fit_knn(mpg ~ ., with_column(mpg = NA))
  )
})

test_that("models", {
  binary <- with_column(y = wt > 3)
  odd <- replace(poisson(), "aic", list(function(...) NA))
  expect_messages(
    fit_glm(mpg ~ wt, cars, "normal"),
    fit_glm(Species ~ ., iris, poisson),
    fit_glm(paid ~ age, book, Gamma),
    fit_glm(mpg ~ wt, cars, poisson),
    fit_glm(mpg ~ 0, cars),
    fit_glm(cyl ~ 0 + I(0 * wt), cars, poisson),
    fit_glm(mpg ~ wt, with_column(mpg = 1)),
    fit_glm(mpg ~ wt, with_column(mpg = 0), poisson),
    fit_glm(y ~ wt, binary, binomial),
    fit_glm(cyl ~ offset(-hp), cars, poisson("identity")),
    fit_glm(cyl ~ wt + offset(log(hp)), cars, poisson, exposure = "hp"),
    fit_glm(cyl ~ wt, cars, poisson, exposure = 0:31),
    fit_glm(y ~ hp, binary, binomial, weights = 1 - binary$y, exposure = binary$y + 0),
    predict(fit_glm(mpg ~ wt, cars), exposure = 1),
    predict(fit_glm(cyl ~ wt, cars, poisson, exposure = cars$hp), cars),
    select_stepwise(mpg ~ 1, cars),
    select_stepwise(mpg ~ wt - 1, cars),
    select_stepwise(mpg ~ wt, cars, min_size = 2),
    select_stepwise(V1 ~ ., noisy),
    select_stepwise(cyl ~ wt, cars, quasipoisson, dispersion = "likelihood"),
    select_stepwise(cyl ~ wt, cars, odd),
    select_exhaustive(V1 ~ ., abs(noisy), Gamma),
    coef(select_stepwise(mpg ~ wt, cars), size = 3),
    select_filter(mpg ~ wt * hp, cars),
    coef(select_filter(mpg ~ ., cars)),
    coef(select_stepwise(mpg ~ ., cars), shrunk = TRUE),
    select_stepwise(cyl ~ ., cars, poisson, criterion = "cp"),
    select_stepwise(V1 ~ ., noisy, direction = "forward", criterion = "cp"),
    score_features(Species ~ ., iris, exposure = "Petal.Width"),
    score_features(mpg ~ ., cars, bins = 2000),
    score_features(mpg ~ ., with_column(mpg = 1)),
    back_transform(1),
    back_transform(glm(cyl ~ wt, poisson, cars)),
    back_transform(lm(mpg ~ wt, cars)),
    back_transform(fit_glm(log(mpg) ~ wt, cars, exposure = "hp")),
    local({
      shift <- 1
      model <- lm(log(mpg + shift) ~ wt, cars)
      shift <- 2
      back_transform(model)
    })
  )
  skip_if_not_installed("glmnet")
  expect_messages(
    select_lasso(mpg ~ wt, cars),
    select_lasso(mpg ~ ., cars, folds = 3),
    select_lasso(mpg ~ ., cars, nfolds = 2),
    select_lasso(mpg ~ ., cars, nfolds = 2, standardize = TRUE),
    select_lasso(mpg ~ ., cars, foldid = 1:3),
    select_lasso(mpg ~ ., cars, lambda = -1),
    select_lasso(I(cyl - 4) ~ wt + hp, cars, poisson("identity"), lambda = 0),
    select_lasso(I(cyl - 4) ~ wt + hp, cars, poisson("identity"), lambda = c(100, 0))
  )
})

test_that("reductions and text", {
  skip_if_not_installed("Matrix")
  texts <- c("water pipe", "car theft", "water leak")
  expect_messages(
    fit_pca(cars, covariance = cov(cars)),
    fit_pca(cars, 2, variance = 0.9),
    fit_pca(cars[1, ]),
    fit_pca(cars * 0),
    fit_pca(covariance = rbind(1:2, 2:1)),
    fit_pca(covariance = cars),
    fit_pca(covariance = -diag(2)),
    fit_pca(covariance = rbind(1:2, 3:4)),
    fit_pca(covariance = diag(2), center = 1),
    predict(fit_pca(covariance = diag(2))),
    predict(fit_pca(covariance = diag(2)), diag(2)),
    predict(pca, cars, scores = 1),
    predict(pca, scores = 1:5),
    component_simplify(pca, 9),
    component_simplify(pca, threshold = 2),
    predict(component_simplify(fit_pca(covariance = cov(cars)))),
    choose_rank(),
    choose_rank(cars, rule = "cv"),
    choose_rank(cars, weights = "wt", exposure = "hp"),
    choose_rank(cars, "cyl", family = "negbin"),
    fit_mds(cars[1:2, ]),
    fit_mds(cars, max_iter = 1),
    fit_nmf(cars, 5),
    fit_nmf(cars * 0, 1),
    fit_nmf(-cars, 1),
    fit_nmf(cars, 3, max_iter = 1),
    fit_lsi(rank = 1),
    fit_lsi("", 1),
    fit_lsi(c("a", "a"), 1),
    fit_lsi(iris, 1),
    predict(fit_lsi(texts, 1), top = 1),
    predict(fit_lsi(texts, 1), "fire", "similarity"),
    predict(fit_lsi(unname(as.matrix(cars)), 1, "count"), "fire"),
    text_matrix(),
    text_matrix(c("a", NA)),
    text_compare("a"),
    text_compare(texts, texts[1:2]),
    text_compare("a", "b", "embedding_distance")
  )
})

test_that("distances and clusters", {
  inverted <- fit_hclust(rbind(c(0, 0), c(2, 0), c(1, 1.8)), "centroid", scale = FALSE)
  expect_messages(
    distance_matrix(cars, p = 3),
    distance_matrix(rbind(0, diag(2)), metric = "cosine"),
    distance_neighbors(cars, k = 40),
    fit_hclust(eurodist, metric = "manhattan"),
    fit_hclust(structure(1:4, Size = 3L, class = "dist")),
    fit_hclust(eurodist * 1e150),
    fit_hclust(replace(dist(1:5), 6, NA)),
    fit_hclust(c(FALSE, FALSE, TRUE), metric = "gower"),
    fit_hclust(cars[1, ]),
    predict(tree),
    predict(tree, k = 40),
    predict(inverted, h = 1.9),
    predict(fit_hclust(eurodist), 1:3, k = 2),
    predict(fit_hclust(eurodist), type = "center", k = 2),
    fit_kmeans(cars["cyl"], 4),
    fit_kmeans(cars, 3, centers = cars[3:4, ]),
    fit_kmeans(cars, centers = diag(4)),
    fit_kmeans(cars, centers = cars[0, ]),
    fit_kmeans(cars, centers = cars[c(1, 1), ]),
    fit_kmeans(cars, centers = fit_kmeans(cars[1:2], 2)),
    fit_kmeans(flowers, centers = flowers[1:3, ], max_iter = 1),
    choose_k(),
    choose_k(cars, 1, rule = "silhouette"),
    choose_k(eurodist, 1:2, "pam", "gap"),
    choose_k(points, 1:6, rule = "gap"),
    cluster_agreement(),
    cluster_agreement(1:3, 1:2),
    cluster_agreement(c(1, NA), 1:2),
    cluster_silhouette(fit_kmeans(cars, 2), k = 2),
    cluster_silhouette(tree, 1:32),
    cluster_silhouette(fit_hclust(eurodist), k = 2),
    cluster_profile(pca),
    cluster_profile(fit_pam(eurodist, 2)),
    cluster_profile(tree, iris, k = 2),
    cluster_profile(tree, k = 2, rates = "claims"),
    cluster_profile(fit_pam(dist(1:60), 2), data.frame(id = paste0("p", 1:60))),
    cluster_stability(pca)
  )
})

test_that("classifiers and scores", {
  knn <- fit_knn(mpg ~ wt, cars)
  expect_messages(
    fit_lda(mpg ~ ., cars),
    fit_lda(Species ~ ., iris[1:50, ]),
    fit_lda(flowers * 0, iris$Species),
    fit_lda(Species ~ ., iris[c(1, 51), ]),
    fit_lda(Species ~ ., iris, prior = 1),
    fit_lda(Species ~ ., transform(iris, code = unclass(Species))),
    fit_lda(noisy, gl(2, 6)),
    fit_qda(Species ~ ., iris[1:103, ]),
    fit_qda(Species ~ ., transform(iris, z = pmax(Petal.Width, 1))),
    predict(fit_lda(Species ~ ., iris), cutoff = 0.5),
    predict(fit_lda(Species ~ ., iris), type = "prob", cutoff = 0.5),
    residuals(fit_lda(Species ~ ., iris)),
    fit_knn(mpg ~ ., cars, balance = TRUE),
    knn_add(pca),
    knn_add(knn, with_column(mpg = "high")),
    knn_add(fit_knn(mpg ~ wt, cars, weights = cars$hp), cars),
    fit_pcr(Species ~ ., iris),
    fit_pcr(cars, rep(1, 32)),
    fit_pcr(cars * 0, cars$mpg),
    fit_pls(mpg ~ ., cars, rank = 4),
    fit_pls(mpg ~ ., cars, folds = rep(1:2, 16), weights = rep(0:1, 16)),
    fit_ppr(Species ~ ., iris),
    fit_ppr(cars, rep(1, 32)),
    fit_ppr(mpg ~ ., cars, terms = 9),
    score_predictions(1),
    score_predictions(1:3, 1:2),
    score_predictions(1:2, 1:2, family = "negbin"),
    score_predictions(1:2, c("a", "b")),
    score_predictions(c("a", "b"), 1:2),
    score_predictions(iris$Species, flowers / 10),
    score_predictions(c("a", "b"), c("a", "b"), cutoff = 0.5),
    score_predictions(c("a", "b"), c("c", "d")),
    score_predictions(c("a", "b"), c("a", "b"), exposure = 1:2)
  )
})

test_that("plans", {
  rates <- group_summary(cars, cyl, mpg)
  classes <- feat_plan(Species ~ .)
  held_out <- fit_plan(feat_target(plan, cyl))
  expect_messages(
    feat_plan(1),
    feat_log(1),
    feat_log(plan),
    fit_plan(plan, cars[0, ]),
    fit_plan(feat_plan(mpg ~ log(wt))),
    fit_plan(feat_log(plan, weight)),
    fit_plan(feat_log(plan, mpg)),
    fit_plan(feat_target(feat_target(plan, cyl), cyl)),
    fit_plan(feat_target(feat_plan(~.), cyl)),
    fit_plan(feat_combine(plan, cyl, "wt")),
    predict(held_out, cars[1:2]),
    predict(held_out, cars),
    tidy(held_out, 2),
    feat_bin(plan, wt, 2000),
    feat_bin(plan, wt, breaks = "3"),
    feat_bin(plan, wt, 4, breaks = 3),
    fit_plan(feat_bin(plan, wt, breaks = as.Date("2020-01-01"))),
    feat_bin(plan, wt, monotone = TRUE),
    feat_lump(plan, cyl, given = wt),
    fit_plan(feat_log(classes, 1, -5), iris),
    fit_plan(feat_log(feat_plan(~.), Species), iris),
    fit_plan(feat_bin(classes, 1, method = "supervised", monotone = TRUE), iris),
    fit_plan(feat_lump(classes, 1, groups = 2), iris),
    fit_plan(feat_target(classes, 1, given = 2), iris),
    fit_plan(feat_target(feat_plan(mpg ~ ., c(1, numeric(31))), cyl)),
    fit_plan(feat_impute(plan, wt), with_column(wt = NA)),
    fit_plan(feat_rate(plan, wt)),
    fit_plan(feat_rate(plan, wt, 1:2)),
    fit_plan(feat_age(plan, wt)),
    fit_plan(feat_age(feat_plan(~.), start), book),
    fit_plan(feat_change(plan, wt, cyl, hp)),
    fit_plan(feat_text_pair(plan, wt)),
    fit_plan(feat_lookup(plan, wt, rates)),
    fit_plan(feat_lookup(plan, cyl, rates)),
    fit_plan(feat_lookup(plan, cyl, cars)),
    fit_plan(feat_lookup(plan, cyl, data.frame(cyl = 4, z = 1))),
    feat_mutate(plan, 1),
    feat_reduce(plan, wt, fit_lda, y = cars$cyl),
    fit_plan(feat_mutate(plan, z = 1:2)),
    fit_plan(feat_reduce(feat_plan(mpg ~ ., "hp"), wt, function(x) fit_pca(x))),
    group_summary(cars[0, ], cyl),
    group_summary(cars),
    group_summary(cars, cyl, pivot = 1:2),
    group_summary(cars, 1:2, bins = 2),
    group_summary(iris, 1, Species, "n", bins = 2, weights = -1),
    group_summary(iris[c(1, 5)], 1),
    audit_variables(1)
  )
  skip_if_not_installed("recipes")
  expect_messages(step_features(1, plan))
})

test_that("validation", {
  validate <- function(x = mpg ~ wt, model = lm, ..., data = cars) {
    cross_validate(x, data, model, ..., folds = 2)
  }
  no_offset <- function(formula, data, ...) glm(claims ~ age, poisson, data)
  expect_messages(
    split_holdout(cars, c(0.5, 0.5)),
    split_folds(1:3),
    split_folds(cars, 40),
    split_folds(cars, group = c(NA, 1:31)),
    cross_validate(mpg ~ wt, cars, lm, folds = rep(1, 32)),
    cross_validate(mpg ~ wt, cars, lm, folds = rep(1:2, 16), group = "cyl"),
    cross_validate(mpg ~ wt, cars),
    cross_validate(feat_plan(mpg ~ wt), cars, lm, offset = log(hp)),
    cross_validate(cbind(cyl, 5 - cyl) ~ wt, cars, glm, family = binomial),
    cross_validate(mpg ~ wt, cars, lm, NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, 1),
    validate(list(a = mpg ~ wt, b = hp ~ wt)),
    validate(model = function(formula, data) lm(formula, data), weights = "hp"),
    validate(fuel ~ age, fit_lda, exposure = "years", data = book),
    validate(claims ~ age, no_offset, exposure = "years", data = book),
    validate(data = with_column(wt = c(NA, wt[-1]))),
    validate(measure = "deviance"),
    validate(measure = "auc"),
    validate(I(-mpg) ~ wt, measure = "gini")
  )
})

test_that("plots", {
  skip_if_not_installed("ggplot2")
  local_null_device()
  expect_messages(
    plot(pca, shade = 1),
    plot(pca, xlim = c(0, Inf)),
    biplot(pca, 1:3),
    biplot(fit_pca(covariance = cov(cars)), 1),
    biplot(fit_pam(eurodist, 2)),
    plot(fit_lda(Species ~ ., iris), "Species"),
    plot(distance_neighbors(cars, cars[0, ])),
    plot(fit_plan(plan)),
    plot(fit_plan(feat_mutate(plan, z = NA_real_))),
    plot(work_eigen(diag(2))),
    plot(fit_kmeans(quakes, 2), label = TRUE),
    ggplot2::autoplot(choose_rank(cars), "biplot")
  )
})

test_that("workings", {
  expect_messages(
    work_kmeans(),
    work_kmeans(iris),
    work_kmeans(iris[1:5, ]),
    work_kmeans(points * 1e120),
    work_kmeans(points),
    work_kmeans(points, 1:2),
    work_kmeans(points, c(NA, 1:5)),
    work_kmeans(points, centers = diag(3)),
    work_silhouette(points, rep(1, 6)),
    work_hclust(),
    work_hclust(-dist(1:3)),
    work_hclust(points[1, , drop = FALSE]),
    work_linkage(points, 1:2, 2:3),
    work_linkage(points, 9, 1),
    work_pca(),
    work_pca(variances = -1),
    work_pca(cbind(1:3, 1), scale = TRUE),
    work_pca(points[1, , drop = FALSE]),
    work_pca(covariance = points),
    work_pca(covariance = rbind(1:2, 2:1)),
    work_scores(points),
    work_scores(points, c(NA_real_, NA)),
    work_scores(points, c(1, 1)),
    work_svd(points, 3),
    work_knn(points, 1:6, 1:2, 9),
    work_lda(1, 1),
    work_lda(1, 1:2, 1, prior = 1),
    work_lda(1, 1:2, 1, prior = 1:2),
    work_information(-points),
    work_knn(-points, 1:6, 1:2, 1, "braycurtis"),
    work_knn(points, 1:6, 1:2, 1, "braycurtis", scale = TRUE),
    work_hclust(points, "ward", "manhattan"),
    work_hclust(dist(points), scale = TRUE),
    work_pca(points, total = 3),
    work_pca(variances = 2:1, total = 2),
    work_eigen(points),
    work_scale(points),
    work_scale(c(2, 2)),
    work_correlation(1:3, 1:4),
    work_bins(1:4, y = 1:4),
    work_bins(c(2, 2)),
    work_elbow(),
    work_elbow(2:1),
    work_elbow(c(5, 5, 5)),
    work_elbow(c(9, 4, 5)),
    work_mds(points, 1:2),
    work_mds(points, rep(1, 6)),
    work_pam(points, 1:6),
    work_text(c("hail", "dent"), "hail"),
    work_text("hail", "?"),
    work_credibility(1:4, c(1, 1, 2, 2), 0:3),
    work_credibility(1:4, 1:4),
    work_lift(c("a", "b", "c"), 1:3 / 4),
    work_lift(c(-1, 2, 5), 1:3),
    work_selection(c("1" = 9, a = 5)),
    work_selection(c("1" = 9, a = 5), 2),
    work_selection(c(9, 5), 20),
    work_selection(c("1" = 9, "a+b" = 5, "b+a" = 4), 20),
    work_selection(c("1" = 9, a = 10), 20),
    work_selection(c("1" = 9, a = 5, "a+b" = 4), 20)
  )
})

test_that("discoveries", {
  found <- withr::with_seed(1, discover_features(mpg ~ wt + hp, cars, degree = 1))
  expect_messages(
    discover_features(mpg ~ wt * hp, cars),
    discover_features(mpg ~ wt, cars, degree = 4),
    discover_features(mpg ~ wt, cars, monotone = c(hp = 1)),
    discover_features(mpg ~ wt, cars, group = "cyl"),
    discover_features(mpg ~ wt, with_column(mpg = 1)),
    confint(found),
    plot(found, columns = "cyl"),
    plot(found, "pair"),
    feat_discover(plan, wt, depth = 2),
    rank_interactions(pca, cars),
    rank_interactions(found, cars[1:5, ]),
    rank_interactions(lm(mpg ~ wt, cars), cars)
  )
})

test_that("regions and territories", {
  chain <- cbind(1:31, 2:32)
  territory <- function(data = cars, ...) fit_plan(feat_territory(plan, cyl, ...), data)
  expect_messages(
    fit_regions(cars, 2),
    fit_regions(cars, 2, rbind(chain, NA)),
    fit_regions(cars, 2, chain + 1),
    fit_regions(cars, 2, structure(list(2L, 1L), class = "nb")),
    fit_regions(cars, 2, chain[-(1:2), ]),
    fit_regions(cars, 2, chain[-1, ], min_share = 0.1),
    fit_regions(cars, 3, chain, min_share = 0.4),
    fit_regions(cars, 3, chain, min_share = 0.33),
    fit_regions(cars, 4, coords = cbind(cars$cyl, 0)),
    fit_regions(cars, 2, coords = "wt"),
    fit_regions(cars, 2, coords = points),
    fit_regions(cars, 2, coords = cbind(c(NA, 2:32), 0)),
    predict(fit_regions(cars, 2, chain), cars),
    scree(fit_regions(cars, 2, chain)),
    feat_territory(plan),
    territory(coords = c(wt, hp)),
    territory(with_column(cyl = c(NA, cyl[-1])), c(wt, hp)),
    territory(neighbors = cbind("a", "b")),
    fit_plan(feat_territory(feat_plan(Species ~ .), 1, 2:3), iris)
  )
})

test_that("tariffs, time and drift", {
  counts <- fit_glm(cyl ~ wt, cars, poisson)
  table <- rating_table(counts, cars)
  as_of <- function(at, data = cars, ...) group_summary(data, cyl, mpg, time = wt, at = at, ...)
  expect_messages(
    rating_table(lm(mpg ~ wt, cars), cars),
    rating_table(counts, cars[0, ]),
    rating_table(fit_glm(carb ~ wt:hp:cyl:mpg, mtcars, poisson), mtcars),
    rating_table(fit_glm(cyl ~ wt, cars, poisson, cars$hp), cars[1:9, ]),
    rating_table(structure(glm(cyl ~ wt, poisson, cars), class = c("gam", "glm", "lm")), cars),
    rating_table(replace(glm(cyl ~ wt, poisson, cars), "coefficients", 1), cars),
    predict(`$<-`(table, "relativity", -table$relativity), cars),
    plot(rating_table(fit_glm(cyl ~ 1, cars, poisson), cars)),
    actual_expected(pca, cars),
    actual_expected(pca, cars, outcome = "mpg"),
    actual_expected(fit_lda(Species ~ ., iris), iris),
    actual_expected(counts, with_column(wt = c(NA, wt[-1]))),
    split_folds(cars, 2, time = "wt", group = "cyl"),
    split_folds(cars, 4, time = "cyl"),
    group_summary(cars, cyl, at = 3),
    as_of(0),
    as_of(3, with_column(wt = c(NA, wt[-1]))),
    as_of(3, window = 1, bins = 2),
    as_of(data.frame(cyl = 4)),
    as_of(data.frame(cyl = NA, wt = 3)),
    as_of(data.frame(cyl = "4", wt = 3)),
    audit_variables(cars, iris),
    audit_variables(cars, cars[0, ]),
    plot(audit_variables(cars), "wt")
  )
})

test_that("databases", {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed("RSQLite")
  con <- DBI::dbConnect(RSQLite::SQLite())
  withr::defer(DBI::dbDisconnect(con))
  table <- dplyr::copy_to(con, transform(cars, fuel = c("a", "b")), "cars")
  computed <- function(...) dplyr::mutate(table, !!!lapply(list(...), dbplyr::sql))
  many <- dplyr::copy_to(con, data.frame(i = 0:1e6), "many")
  expect_messages(
    fit_hclust(table),
    fit_pca(dbplyr::lazy_frame(a = 1, con = dbplyr::simulate_dbi())),
    fit_pca(dplyr::filter(table, wt < 0)),
    fit_pca(table, weights = 1),
    fit_pca(table, weights = "fuel"),
    fit_pca(computed(wt = "0"), weights = "wt"),
    fit_pca(computed(wt = "-1"), weights = "wt"),
    fit_pca(computed(wt = "NULLIF(cyl, 4)")),
    fit_pca(computed(wt = "9e999")),
    fit_lda(cyl ~ ., computed(fuel = "NULLIF(fuel, 'a')")),
    predict(pca, computed(wt = "NULLIF(cyl, 4)"), missing = "observed"),
    fit_pca(computed(wt = "X'00'")),
    fit_pca(computed(wt = "RANDOM() / 1e18")),
    fit_pca(dplyr::mutate(many, i = dbplyr::sql("'p' || i"))),
    fit_lda(fuel ~ log(wt), table),
    fit_glm(fuel ~ wt, table),
    fit_glm(mpg ~ wt, computed(mpg = "1")),
    fit_glm(mpg ~ wt, table, "tweedie"),
    fit_glm(mpg ~ wt, table, poisson),
    fit_glm(mpg ~ poly(wt, 2), table),
    fit_glm(i ~ j, dplyr::mutate(many, j = i), poisson),
    predict(fit_glm(cyl > 4 ~ I(hp %% 2), cars, binomial("probit")), table),
    predict(fit_glm(cyl ~ wt, cars, poisson, exposure = cars$hp), table),
    as_sql(pca, cars),
    actual_expected(loess(mpg ~ wt, cars), table),
    group_summary(table, fuel, wt, "last"),
    withr::with_options(list(contrasts = c("contr.sum", "")), fit_glm(mpg ~ fuel, table)),
    predict(fit_pca(table)),
    predict(fit_plan(feat_neighbors(plan, wt)), table),
    predict(pca, table, "reconstruction"),
    group_summary(computed(id = "1234567890123456780 + CAST(cyl AS INT)"), fuel, wt, pivot = id),
    suppressWarnings(group_summary(computed(id = "CASE WHEN cyl > 4 THEN 1 ELSE '1' END"), id, wt)),
    group_summary(many, i, bins = 2)
  )
})

test_that("practice", {
  expect_messages(
    practice("kmaens"),
    practice(3),
    practice(n = 501),
    check_answer(list(), 1),
    check_answer(practice("scale"), "1,5"),
    check_answer(practice("scale", style = "choice"), "F"),
    check_answer(practice("pca-signs"), 2),
    check_answer(practice_exam(2), "A"),
    practice_exam(exam = "FM"),
    practice_exam(file = "paper.txt"),
    practice_exam(file = "no such folder/paper.html"),
    quiz(progress = cars),
    rlang::with_interactive(quiz(), FALSE),
    plot(quiz(n = 0))
  )
})

test_that("every message is pinned above, but those that need a long run or a server", {
  skip_if_not(identical(names(available_calls()), names(export_calls)))
  skip_if_not_installed("RSQLite")
  skip_if_not_installed("ggplot2")
  unseen <- Filter(function(call) is.null(raised[[deparse1(call)]]), calls_in_package(raisers))
  expect_pinned(sort(vapply(unseen, function(call) substr(deparse1(call[[2]]), 1, 90), "")))
})
