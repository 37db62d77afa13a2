# One call for each kind of figure: a result, the generic that draws it, and further arguments.
figure_call <- function(result, generic = "plot", ...) {
  list(result = rlang::enquo(result), generic = generic, arguments = list(...))
}

# Rows of 30 long names that differ only at the end, in 12 clusters.
long_named <- function(rows = 600) {
  x <- blobs(rows, 30, 12, spread = 3)
  setNames(
    x,
    paste0(
      "policyholder_average_",
      rep(c("claim", "premium", "mileage"), 10),
      "_year_",
      rep(1:10, each = 3)
    )
  )
}

rated <- function(step, ...) {
  fit_features(step(feat_plan(claims ~ . - paid, exposure = "years"), ...), policy_book())
}

yields <- function() {
  terms <- c(1, 2, 3, 5, 7, 10, 20, 30)
  shapes <- rbind(1, exp(-terms / 4), terms / 4 * exp(-terms / 4))
  x <- 3 + matrix(rnorm(300), 100) %*% (c(1, 0.8, 0.5) * shapes)
  `colnames<-`(x, paste0("year_", terms))
}

discovered <- function() {
  rows <- data.frame(age = rep(20:69, 12), plan = rep(c("basic", "family", "premium"), each = 200))
  rows$cost <- with(rows, 5 + age / 10 + 4 * (age > 50 & plan == "premium") + 0.3 * sin(1:600))
  discover_features(cost ~ ., rows, max_features = 2)
}

tariff_model <- function(formula = claim_count ~ log(power) + region * fuel) {
  fit_glm(formula, policies, poisson, exposure = "exposure")
}

figure_calls <- list(
  effects = figure_call(discovered()),
  pair = figure_call(discovered(), type = "pair"),
  progress = figure_call(quiz(n = 0, progress = answered())),
  feature_gains = figure_call(discovered(), type = "gains"),
  interactions = figure_call(rank_interactions(lm(mpg ~ wt + hp + qsec + am, mtcars), mtcars)),
  biplot = figure_call(fit_pca(USArrests), "biplot", color = state.region),
  pca_scree = figure_call(fit_pca(mtcars)),
  loadings = figure_call(fit_pca(long_named()), type = "loadings"),
  curves = figure_call(fit_pca(yields(), scale = FALSE), type = "curves"),
  simplified = figure_call(component_simplify(fit_pca(USArrests))),
  kmeans = figure_call(fit_kmeans(USArrests, 4), frame = TRUE),
  two_columns = figure_call(fit_kmeans(faithful, 2)),
  one_column = figure_call(fit_kmeans(faithful[1], 2)),
  twelve_clusters = figure_call(fit_kmeans(long_named(200), 12), "biplot"),
  kmeans_scree = figure_call(fit_kmeans(USArrests, 3), "scree"),
  dendrogram = figure_call(fit_hclust(USArrests, "ward"), k = 12),
  inversions = figure_call(fit_hclust(eurodist, "centroid")),
  tree_scree = figure_call(fit_hclust(USArrests), "scree"),
  map = figure_call(fit_mds(eurodist, method = "classical")),
  map_scree = figure_call(fit_mds(eurodist, method = "classical"), "scree"),
  shepard = figure_call(fit_mds(dist(USArrests[1:12, ]), 1, "classical"), type = "shepard"),
  parts = figure_call(fit_nmf(USJudgeRatings, 2)),
  profile = figure_call(cluster_profile(fit_kmeans(long_named(), 12))),
  silhouette = figure_call(cluster_silhouette(fit_pam(USArrests, 4))),
  agreement = figure_call(cluster_agreement(rep(1:2, c(9700, 300)), rep(1:3, c(9645, 155, 200)))),
  stability = figure_call(cluster_stability(fit_hclust(USArrests), 10, k = 6)),
  choose_k = figure_call(choose_k(USArrests, rule = "silhouette")),
  gap = figure_call(choose_k(faithful, 1:4, rule = "gap", references = 5)),
  choose_rank = figure_call(choose_rank(mtcars)),
  parallel = figure_call(choose_rank(mtcars, rule = "parallel")),
  rank_cv = figure_call(choose_rank(mtcars, "mpg", folds = 4)),
  neighbors = figure_call(distance_neighbors(USArrests)),
  regions = figure_call(fit_qda(Species ~ Sepal.Length + Sepal.Width, iris)),
  rare_class = figure_call(fit_lda(claims > 1 ~ age + power, policy_book(400))),
  posteriors = figure_call(fit_lda(Species ~ Petal.Width, iris)),
  discriminants = figure_call(fit_lda(Species ~ ., iris), "biplot"),
  ridges = figure_call(fit_ppr(mpg ~ wt + hp, mtcars, terms = 1)),
  pcr_errors = figure_call(fit_pcr(mpg ~ ., mtcars)),
  pls_shares = figure_call(fit_pls(mpg ~ ., mtcars, rank = 2)),
  stepwise = figure_call(select_stepwise(mpg ~ ., mtcars)),
  lasso = figure_call(select_lasso(mpg ~ ., mtcars, nlambda = 20)),
  shrinkage = figure_call(select_lasso(mpg ~ ., mtcars, nlambda = 20), type = "coefficients"),
  filter = figure_call(select_filter(mpg ~ ., mtcars, 0.85, 0.005)),
  information = figure_call(score_features(
    claims ~ age + area + fuel + power,
    policy_book(),
    exposure = "years"
  )),
  lift = figure_call(fit_glm(claims ~ age + fuel, policy_book(), poisson, exposure = "years")),
  lorenz = figure_call(score_predictions(mtcars$carb, mtcars$hp), type = "lorenz"),
  roc = figure_call(score_predictions(
    iris$Species,
    predict(fit_lda(Species ~ Sepal.Width, iris), type = "prob")
  )),
  confusion = figure_call(score_predictions(
    iris$Species,
    predict(fit_lda(Species ~ Sepal.Width, iris))
  )),
  candidates = figure_call(cross_validate(
    list(weight = mpg ~ wt, both = mpg ~ wt + hp),
    mtcars,
    lm
  )),
  settings = figure_call(cross_validate(
    Species ~ .,
    iris,
    fit_knn,
    list(k = c(1, 5, 15), scale = c(TRUE, FALSE)),
    5
  )),
  audit = figure_call(audit_variables(policy_book())),
  drift = figure_call(audit_variables(transform(policies, power = 1.2 * power), policies)),
  shift = figure_call(
    audit_variables(transform(policies, power = 1.2 * power), policies),
    column = "power"
  ),
  connected_regions = figure_call(fit_regions(
    state.x77[, 2:4],
    4,
    coords = data.frame(state.center)
  )),
  territories = figure_call(fit_features(
    feat_territory(feat_plan(risk ~ postcode + long + lat), postcode, c(long, lat)),
    transform(policies, risk = claim_count + (long > 4) + (lat > 51))
  )),
  relativities = figure_call(rating_table(tariff_model(), policies)),
  relativity = figure_call(rating_table(tariff_model(), policies), term = "power"),
  relativity_pair = figure_call(rating_table(tariff_model(), policies), term = "region:fuel"),
  actual_expected = figure_call(actual_expected(tariff_model(), policies, birth_date, bins = 6)),
  double_lift = figure_call(actual_expected(
    tariff_model(claim_count ~ long),
    policies,
    compare = tariff_model()
  )),
  bins = figure_call(rated(feat_bin, age)),
  lumps = figure_call(rated(feat_lump, area)),
  encoding = figure_call(rated(feat_target, age)),
  before_after = figure_call(rated(feat_log, power)),
  working = figure_call(work_hclust(
    cbind(x1 = c(1, 1, 0, 5, 6), x2 = c(4, 3, 4, 1, 2)),
    "centroid"
  )),
  working_tree = figure_call(work_hclust(dist(c(a = 1, b = 2, c = 5, d = 11)), h = 3)),
  working_query = figure_call(work_knn(cars[c(1, 5, 9, 12), ], c("a", "b", "a", "b"), c(8, 20), 3)),
  working_moves = figure_call(work_kmeans(c(1, 2, 6, 9), centers = c(0, 3), iterations = 2))
)

# The call's figure in each form: its `description`, a function that `draws` it, and a `ggplot`.
figure_forms <- function(call) {
  result <- withr::with_seed(1, rlang::eval_tidy(call$result))
  drawn <- function(...) do.call(call$generic, c(list(result), call$arguments, list(...)))
  type <- if (call$generic != "plot") list(type = call$generic)
  list(description = drawn(.render = identity), draws = drawn, ggplot = function() {
    do.call(ggplot2::autoplot, c(list(result), type, call$arguments))
  })
}
