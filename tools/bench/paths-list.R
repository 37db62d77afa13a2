# The calls that tools/bench/paths.R times: occam's, and then its counterpart.
indicators <- function(data) model.matrix(~., data)[, -1]
printed <- function(object) capture.output(print(object))
planned <- function(step, data, ..., formula = y ~ .) {
  fitted(fit_features(step(feat_plan(formula), ...), data))
}

# Reductions
path(fit_pca(m), prcomp(m, scale. = TRUE))
path(fit_pca(x), prcomp(x, scale. = TRUE))
path(fit_pca(mixed), prcomp(indicators(mixed)))
path(fit_pca(x, weights = w), princomp(x, covmat = cov.wt(x, w, cor = TRUE), cor = TRUE))
path(predict(pca, one), predict(old, one), {
  pca <- fit_pca(x)
  old <- prcomp(x, scale. = TRUE)
})
path(predict(pca, x), predict(old, x), {
  pca <- fit_pca(x)
  old <- prcomp(x, scale. = TRUE)
})
path(printed(pca), printed(old), {
  pca <- fit_pca(x)
  old <- prcomp(x, scale. = TRUE)
})
path(biplot(pca), biplot(old), {
  pca <- fit_pca(x)
  old <- prcomp(x, scale. = TRUE)
})
path(scree(pca), screeplot(old), {
  pca <- fit_pca(x)
  old <- prcomp(x, scale. = TRUE)
})
path(component_simplify(pca), given = pca <- fit_pca(x))
path(component_loadings(pca), given = pca <- fit_pca(x))
path(choose_rank(x), summary(prcomp(x, scale. = TRUE)))
path(choose_rank(x, rule = "parallel"))
path(choose_rank(x, count, family = poisson))
path(fit_mds(x, method = "classical"), cmdscale(dist(scale(x))), base_most = 1000)
path(fit_mds(d, method = "classical"), cmdscale(d), d <- dist(x), most = 3000, base_most = 1000)
path(fit_mds(x), most = 3000)
path(
  fit_mds(d, method = "sammon"),
  MASS::sammon(d, trace = FALSE),
  d <- dist(unique(x)),
  most = 3000,
  base_most = 1000
)
path(
  fit_mds(d, method = "nonmetric"),
  MASS::isoMDS(d, trace = FALSE),
  d <- dist(unique(x)),
  most = 1000
)
path(predict(map, x), given = map <- fit_mds(x[1:100, ]))
path(fit_nmf(positive, 3), given = positive <- abs(m))
path(fit_lsi(text, 5))

# Clusters
path(fit_kmeans(m, 5), kmeans(scale(m), 5, 100, 20))
path(fit_kmeans(mixed, 5), kmeans(indicators(mixed), 5, 100, 20), base_most = 3000)
path(fit_kmeans(x, 5, weights = w))
path(fit_kmeans(x, 5, starts = 1), kmeans(scale(x), 5, 100))
path(predict(segments, one), given = segments <- fit_kmeans(x, 5))
path(predict(segments, mixed), given = segments <- fit_kmeans(mixed, 5))
path(printed(segments), printed(old), {
  segments <- fit_kmeans(x, 5)
  old <- kmeans(x, 5)
})
path(plot(segments), plot(prcomp(x)$x, col = segments$cluster), segments <- fit_kmeans(x, 5))
path(
  cluster_profile(segments),
  aggregate(x, segments["cluster"], mean),
  segments <- fit_kmeans(x, 5)
)
path(choose_k(x, 1:6, rule = "gap"))
path(cluster_stability(fit), given = fit <- fit_kmeans(x, 4))
path(choose_k(x, 1:6), lapply(1:6, kmeans, x = scale(x), nstart = 20), base_most = 3000)
path(fit_hclust(x), hclust(dist(scale(x))), most = 3000)
path(fit_hclust(d, "average"), hclust(d, "average"), d <- dist(x), most = 3000)
path(fit_hclust(x, "ward"), hclust(dist(scale(x)), "ward.D2"), base_most = 3000)
path(fit_hclust(x, "centroid"), hclust(dist(scale(x))^2, "centroid"), most = 1e4, base_most = 3000)
path(fit_hclust(x, "single"), hclust(dist(scale(x)), "single"), base_most = 3000)
path(fit_hclust(x, "divisive"), cluster::diana(scale(x)), most = 3000, base_most = 1000)
path(fit_hclust(mixed, metric = "gower", weights = w), most = 3000)
path(predict(tree, k = 4), cutree(tree, 4), tree <- fit_hclust(x), most = 3000)
path(predict(tree, one, k = 4), given = tree <- fit_hclust(x), most = 3000)
path(
  plot(tree),
  plot(old),
  {
    tree <- fit_hclust(x)
    old <- hclust(dist(x))
  },
  most = 3000
)
path(fit_pam(x, 4), cluster::pam(scale(x), 4), base_most = 3000)
path(fit_pam(mixed, 4, "gower", weights = w), most = 3000)
path(predict(medoids, x), given = medoids <- fit_pam(x[1:100, ], 4))
path(
  cluster_silhouette(x, groups),
  cluster::silhouette(groups, dist(x)),
  most = 1e4,
  base_most = 3000
)
path(cluster_agreement(groups, class), table(groups, class))

# Distances
for (metric in c("euclidean", "manhattan", "maximum")) {
  eval(bquote(path(distance_matrix(x, metric = .(metric)), dist(x, .(metric)), most = 3000)))
}
path(distance_matrix(m, metric = "minkowski", p = 1.5), dist(m, "minkowski", p = 1.5), most = 3000)
path(distance_matrix(m, metric = "correlation"), as.dist(1 - cor(t(m))), most = 3000)
path(distance_matrix(abs(m), metric = "cosine"), most = 3000)
path(distance_matrix(abs(m), metric = "braycurtis"), most = 3000)
path(
  distance_matrix(factors, metric = "gower"),
  cluster::daisy(factors),
  factors <- transform(mixed, fuel = factor(fuel)),
  most = 3000
)
path(distance_neighbors(m))
path(distance_neighbors(m, metric = "manhattan"))
path(distance_neighbors(mixed, metric = "gower"))
path(text_compare(text, rev(text), "levenshtein"), mapply(adist, text, rev(text)), base_most = 3000)
path(text_compare(text, rev(text)))
path(text_matrix(text))

# Classifiers
path(fit_lda(m, class), MASS::lda(m, class))
path(fit_lda(class ~ ., xc), MASS::lda(class ~ ., xc))
path(fit_qda(class ~ ., xc), MASS::qda(class ~ ., xc))
path(fit_lda(mixed, class, weights = w))
path(predict(lda, one), predict(old, one), {
  lda <- fit_lda(x, class)
  old <- MASS::lda(x, class)
})
path(predict(qda, x), predict(old, x), {
  qda <- fit_qda(x, class)
  old <- MASS::qda(x, class)
})
path(plot(lda), plot(old), {
  lda <- fit_lda(x, class)
  old <- MASS::lda(x, class)
})
path(predict(fit_knn(x, class), x), class::knn(scale(x), scale(x), class, 5), base_most = 3000)
path(predict(knn, one), class::knn(m, one, class, 5), knn <- fit_knn(x, class))
path(knn_add(knn, xc), given = knn <- fit_knn(class ~ ., xc))
path(plot(knn), given = knn <- fit_knn(x, class))
path(fit_pcr(y ~ ., xy), pls::pcr(y ~ ., data = xy, scale = TRUE, validation = "CV"))
path(fit_pls(y ~ ., xy), pls::plsr(y ~ ., data = xy, scale = TRUE, validation = "CV"))
path(predict(fit, x), predict(old, x, ncomp = 2), {
  fit <- fit_pls(y ~ ., xy, rank = 2)
  old <- pls::plsr(y ~ ., 2, data = xy, scale = TRUE)
})
path(fit_ppr(y ~ ., xy), ppr(y ~ ., data = xy, nterms = 2))
path(predict(pursuit, x), predict(old, x), {
  pursuit <- fit_ppr(y ~ ., xy)
  old <- ppr(y ~ ., data = xy, nterms = 2)
})
path(
  back_transform(line, x),
  exp(predict(line, x)) * mean(exp(resid(line))),
  line <- lm(log(w) ~ ., x)
)

# Selection and validation
path(fit_glm(y ~ ., mixed_y), lm(y ~ ., mixed_y))
path(
  fit_glm(count ~ ., counts, poisson, exposure = w),
  glm(count ~ ., poisson, counts, offset = log(w))
)
path(fit_glm(count ~ ., counts, "negbin"), suppressWarnings(MASS::glm.nb(count ~ ., counts)))
path(predict(fit, counts), predict(old, counts, "response"), {
  fit <- fit_glm(count ~ ., counts, poisson)
  old <- glm(count ~ ., poisson, counts)
})
path(drop1(fit), drop1(old), {
  fit <- fit_glm(count ~ ., counts, poisson)
  old <- glm(count ~ ., poisson, counts)
})
path(drop_training(fit), given = fit <- fit_glm(count ~ ., counts, poisson))
path(cross_validate(count ~ ., counts, fit_glm, family = poisson))
path(discover_features(y ~ ., mixed_y))
path(rating_table(model, mixed_y), given = model <- fit_glm(abs(y) ~ ., mixed_y, quasipoisson))
path(
  predict(table, mixed_y),
  given = table <- rating_table(fit_glm(abs(y) ~ ., mixed_y, quasipoisson), mixed_y)
)
path(actual_expected(model, mixed_y, c(area, V1)), given = model <- fit_glm(y ~ ., mixed_y))
path(audit_variables(mixed, reference = mixed))
path(fit_regions(x, 5, coords = c("V1", "V2")))
path(rank_interactions(model, mixed_y), given = model <- fit_glm(y ~ ., mixed_y))
path(select_stepwise(y ~ ., mixed_y), step(lm(y ~ ., mixed_y), trace = 0), base_most = 100)
path(
  select_stepwise(count ~ ., counts, poisson, weights = w),
  step(glm(count ~ ., poisson, counts, w), trace = 0),
  base_most = 3000
)
path(select_exhaustive(count ~ ., counts))
path(select_exhaustive(count ~ ., counts, poisson))
path(select_lasso(count ~ ., counts))
path(select_lasso(count ~ ., counts, alpha = 0))
path(predict(chosen, counts), predict(old, counts), {
  chosen <- select_stepwise(count ~ ., counts, min_size = 8)
  old <- lm(count ~ ., counts)
})
path(score_features(y ~ ., mixed_y, weights = w))
path(select_filter(class ~ ., xc))
path(cross_validate(y ~ ., xy, lm))
path(cross_validate(class ~ ., xc, fit_knn, list(k = c(1, 5, 15))))
path(score_predictions(count, w))
path(score_predictions(y > 1, w))
path(split_folds(x, strata = class))
path(split_holdout(x), split(x, sample(3, n, TRUE)))

# Features
path(audit_variables(mixed), summary(mixed))
path(
  group_summary(mixed, c(area, fuel), stats = "mean"),
  aggregate(x, mixed[c("area", "fuel")], mean)
)
path(group_summary(mixed, area, V1, "median"), tapply(mixed$V1, mixed$area, median))
path(planned(feat_scale, xy, everything()), as.data.frame(scale(x)))
path(planned(feat_discover, xy, V2))
path(planned(feat_bin, xy, V2), cut(x$V2, unique(quantile(x$V2, 0:5 / 5))))
path(planned(feat_bin, xy, V2, method = "supervised"), rpart::rpart(y ~ V2, xy, xval = 0))
path(planned(feat_onehot, mixed_y, c(area, fuel)), model.matrix(~ area + fuel, mixed))
path(planned(feat_percentile, xy, V2), ecdf(x$V2)(x$V2))
path(planned(feat_cap, xy, everything()))
path(planned(feat_impute, mixed_y, everything()))
path(planned(feat_target, mixed_y, c(area, fuel)))
path(planned(feat_lump, mixed_y, area, groups = 3))
path(planned(feat_combine, mixed_y, c(area, fuel)), interaction(mixed$area, mixed$fuel))
path(
  planned(feat_lookup, mixed_y, area, rates),
  merge(mixed_y, rates),
  rates <- data.frame(area = letters, rate = 1:26)
)
path(planned(feat_neighbors, xy, 1:3))
path(planned(feat_reduce, xy, everything()))
path(planned(feat_cluster, xy, 1:3, 4))
path(planned(feat_select, mixed_y))
path(
  planned(feat_change, timed, V1, area, time),
  given = timed <- cbind(mixed_y, time = seq_len(n))
)
path(
  planned(feat_age, dated, born, at = Sys.Date()),
  given = dated <- cbind(xy, born = .Date(round(1e4 * w)))
)
path(
  predict(features, mixed[1, ]),
  given = features <- fit_features(feat_target(feat_scale(feat_plan(y ~ .), 1:3), area), mixed_y)
)

# Workings take only a few rows, so the smallest tables are enough.
working_path <- function(call) {
  eval(substitute(path(printed(call), given = few <- m[1:8, 1:2] + sin(1:16), most = 100)))
}
working_path(work_kmeans(few, groups[1:8]))
working_path(work_variation(few, groups[1:8]))
working_path(work_silhouette(few, groups[1:8]))
working_path(work_pam(few, 1:2))
working_path(work_hclust(few, "centroid", k = 2))
working_path(work_linkage(few, 1:3, 4:8, "manhattan", scale = TRUE))
working_path(work_pca(few))
working_path(work_scores(few, c(0.6, NA)))
working_path(work_svd(few, 1))
working_path(work_eigen(few[1:2, ]))
working_path(work_elbow(variances = w[1:8]))
working_path(work_mds(few, few[, 1]))
working_path(work_knn(few, y[1:8], few[1, ], 3, scale = TRUE))
working_path(work_lda(few[1, ], few[2:3, ], diag(2)))
working_path(work_information(groups, class))
working_path(work_lift(count[1:20], w[1:20]))
working_path(work_selection(y ~ V1 + V2 + V3, xy))
working_path(work_scale(few[, 1]))
working_path(work_bins(few[, 1], 3, "supervised", y[1:8]))
working_path(work_correlation(few[, 1], few[, 2]))
working_path(work_credibility(y[1:8], groups[1:8], w[1:8]))
working_path(work_text(text[1], text[2]))
