# The calls that tools/bench/portfolio.R times, and the `book` in which they run. The dates, places
# and gaps are simulated, since the portfolio has none.
set.seed(1)
book <- within(list(), {
  policies <- french_motor(-1)
  policies <- vctrs::vec_rep(policies, as.integer(Sys.getenv("OCCAM_COPIES", "1")))
  numbers <- policies[rating_numbers]
  features <- policies[c(rating_numbers, rating_factors)]
  claimed <- factor(policies$ClaimNb > 0)
  rate <- policies$ClaimNb / policies$Exposure
  text <- paste(policies$VehBrand, policies$VehGas, policies$Region, policies$Area)
  gapped <- data.frame(lapply(numbers, function(x) replace(x, runif(length(x)) < 0.05, NA)))
  town <- match(policies$Density, unique(policies$Density))
  all <- data.frame(
    policies,
    id = seq_along(town),
    town = factor(town),
    east = runif(max(town))[town],
    north = runif(max(town))[town],
    driver = sample(2e5, length(town), TRUE),
    day = as.Date("2020-01-01") + sample(1460, length(town), TRUE),
    text,
    reversed = rev(text),
    gap = gapped$DrivAge
  )
  wide <- data.frame(low_rank(300, 5000))
  outcome <- wide$X1 + rnorm(300)
  wide_y <- cbind(wide, y = outcome)
  coded <- data.frame(lapply(data.frame(tied(5000, 300, 5)), function(x) factor(letters[x])))
  coded_y <- cbind(coded, y = rpois(5000, as.integer(coded$X1) / 5))
  widely <- function(step, ..., data = wide_y) {
    fit_features(step(feat_plan(y ~ .), everything(), ...), data)
  }
  planned <- function(step, ...) {
    fit_features(step(feat_plan(ClaimNb ~ ., exposure = "Exposure"), ...), all)
  }
})
book <- list2env(book)
lazily <- function(name, call) do.call(delayedAssign, list(name, substitute(call), book, book))
lazily("model", fit_glm(ClaimNb ~ ., policies, poisson, exposure = "Exposure"))
lazily("pca", fit_pca(features))
lazily("segments", fit_kmeans(numbers, 8, weights = policies$Exposure))

portfolio_calls <- alist(
  fit_pca(features),
  fit_pca(features, scale = "balanced", weights = policies$Exposure),
  fit_pca(gapped),
  component_loadings(pca),
  component_variance(pca),
  component_simplify(pca),
  choose_rank(features),
  choose_rank(features, rule = "parallel"),
  choose_rank(features, policies$ClaimNb, family = poisson, exposure = policies$Exposure),
  fit_mds(numbers, method = "classical"),
  fit_nmf(numbers, 3),
  fit_pcr(features, rate, weights = policies$Exposure),
  fit_pls(features, rate, weights = policies$Exposure),
  fit_ppr(features, rate, weights = policies$Exposure),
  text_matrix(text),
  fit_lsi(text, 10),
  text_compare(text, rev(text)),
  fit_kmeans(numbers, 8),
  fit_kmeans(features, 8, weights = policies$Exposure),
  fit_kmeans(gapped, 8),
  fit_pam(numbers, 8),
  fit_pam(features, 8, "gower"),
  fit_hclust(numbers, "ward"),
  fit_hclust(numbers, "single"),
  fit_hclust(numbers, "centroid"),
  fit_hclust(numbers, "complete"),
  fit_hclust(numbers, "average"),
  fit_regions(all[c(rating_numbers, "east", "north")], 8, coords = c("east", "north")),
  choose_k(numbers),
  choose_k(numbers, rule = "silhouette"),
  choose_k(numbers, rule = "gap"),
  choose_k(numbers, method = "pam"),
  cluster_profile(segments, policies),
  cluster_silhouette(segments),
  cluster_stability(segments),
  cluster_agreement(segments$cluster, policies$Region),
  distance_matrix(features, features[1:20, ]),
  distance_neighbors(numbers),
  distance_neighbors(features),
  distance_neighbors(features, metric = "gower"),
  fit_lda(features, claimed),
  fit_qda(features, claimed, shrinkage = 0.1),
  fit_knn(numbers, claimed),
  knn_add(fit_knn(ClaimNb ~ DrivAge + Density, policies), policies),
  fit_glm(ClaimNb ~ ., policies, poisson, exposure = "Exposure"),
  fit_glm(ClaimNb ~ ., policies, "negbin", exposure = "Exposure"),
  fit_glm(ClaimNb ~ ., policies, "tweedie", exposure = "Exposure"),
  drop1(model),
  drop_training(model),
  back_transform(lm(log(Density) ~ Area, policies), policies),
  select_stepwise(ClaimNb ~ ., policies, poisson, exposure = "Exposure"),
  select_exhaustive(ClaimNb ~ ., policies, poisson, exposure = "Exposure"),
  select_lasso(ClaimNb ~ ., policies, poisson, exposure = "Exposure"),
  select_filter(ClaimNb ~ ., policies, exposure = "Exposure"),
  score_features(ClaimNb ~ ., policies, exposure = "Exposure"),
  score_predictions(policies$ClaimNb, fitted(model), exposure = policies$Exposure),
  cross_validate(ClaimNb ~ ., policies, fit_glm, family = poisson, exposure = "Exposure"),
  discover_features(ClaimNb ~ ., policies, poisson, "Exposure"),
  rank_interactions(model, policies),
  rating_table(model, policies),
  actual_expected(model, policies),
  audit_variables(all),
  audit_variables(all, reference = all),
  split_folds(all, strata = "ClaimNb"),
  split_folds(all, group = "driver"),
  split_folds(all, time = "day"),
  split_holdout(all, group = "driver"),
  group_summary(all, driver, c(ClaimNb, Area), c("sum", "median", "mode", "n_distinct")),
  group_summary(all, driver, ClaimNb, "sum", time = day, at = as.Date("2023-01-01"), window = 365),
  planned(feat_age, day, at = as.Date("2025-01-01")),
  planned(feat_bin, all_of(rating_numbers)),
  planned(feat_bin, all_of(rating_numbers), method = "supervised"),
  planned(feat_cap, all_of(rating_numbers)),
  planned(feat_change, BonusMalus, driver, id),
  planned(feat_cluster, all_of(rating_numbers), 8),
  planned(feat_combine, c(Area, Region)),
  planned(feat_discover, c(DrivAge, BonusMalus)),
  planned(feat_impute, gap),
  planned(feat_impute, c(gap, BonusMalus, VehAge), "pca"),
  planned(feat_log, Density),
  planned(feat_lookup, Area, data.frame(Area = LETTERS, rank = 1:26)),
  planned(feat_lump, town, groups = 10),
  planned(feat_mutate, young = DrivAge < 25),
  planned(feat_neighbors, all_of(rating_numbers)),
  planned(feat_onehot, all_of(rating_factors)),
  planned(feat_percentile, all_of(rating_numbers)),
  planned(feat_rate, BonusMalus, per = DrivAge),
  planned(feat_reduce, all_of(rating_numbers)),
  planned(feat_scale, all_of(rating_numbers)),
  planned(feat_target, c(town, Region)),
  planned(feat_territory, town, c(east, north)),
  planned(feat_text_pair, c(text, reversed)),
  fit_features(feat_select(feat_plan(ClaimNb ~ ., exposure = "Exposure")), policies),

  # Wide tables: 300 rows of 5,000 numbers, and 5,000 rows of 300 factors.
  fit_pca(wide),
  fit_pca(coded),
  choose_rank(wide, rule = "parallel"),
  choose_rank(wide, outcome),
  fit_mds(wide),
  fit_nmf(abs(wide), 5),
  fit_pcr(y ~ ., wide_y),
  fit_pls(y ~ ., wide_y),
  fit_kmeans(wide, 5),
  fit_kmeans(coded, 5),
  fit_pam(wide, 5),
  fit_pam(coded, 5, "gower"),
  fit_hclust(wide),
  choose_k(wide),
  choose_k(coded),
  cluster_profile(fit_kmeans(wide, 5)),
  cluster_stability(fit_kmeans(wide, 5)),
  distance_neighbors(wide),
  fit_knn(y ~ ., wide_y),
  fit_lda(coded, coded_y$y > 0),
  fit_glm(y ~ ., coded_y, poisson),
  select_stepwise(y ~ ., wide_y, direction = "forward", max_size = 10),
  select_stepwise(y ~ ., coded_y, poisson, "forward", "bic"),
  select_lasso(y ~ ., wide_y),
  select_lasso(y ~ ., coded_y, poisson),
  select_filter(y ~ ., wide_y),
  select_filter(y ~ ., coded_y),
  score_features(y ~ ., wide_y),
  discover_features(y ~ ., wide_y),
  discover_features(y ~ ., coded_y, poisson),
  cross_validate(y ~ ., wide_y, fit_knn),
  audit_variables(wide, reference = wide),
  audit_variables(coded),
  group_summary(cbind(wide, group = 1:10), group),
  widely(feat_scale),
  widely(feat_impute),
  widely(feat_cap),
  widely(feat_bin),
  widely(feat_percentile),
  widely(feat_reduce),
  widely(feat_onehot, data = coded_y),
  widely(feat_lump, data = coded_y),
  widely(feat_target, data = coded_y)
)
