con <- connect_engine()
stored <- function(data, name) dplyr::copy_to(con, data, name, overwrite = TRUE)
in_order <- function(table) as.data.frame(dplyr::collect(dplyr::arrange(table, id)))
book <- withr::with_seed(1, {
  group <- sample(3, 600, TRUE)
  data.frame(
    a = 1e9 + 4 * group + rnorm(600),
    b = rpois(600, 3 * group),
    fuel = sample(c("it's", "a\"b", "x\\'); DROP TABLE book; --"), 600, TRUE),
    cover = sample(c("full", "part"), 600, TRUE),
    y = c("low", "mid", "high")[group],
    years = c(0, runif(599)),
    id = 1:600
  )
})
everything <- stored(book, "book")
features <- c("a", "b", "fuel", "cover", "years")
remote <- dplyr::select(everything, dplyr::all_of(features))

test_that("PCA in the engine equals PCA in memory, with a column offset by 1e9", {
  for (settings in list(list(weights = "years"), list(scale = "all", rank = 2))) {
    expected <- do.call(fit_pca, c(list(book[features]), settings))
    fit <- do.call(fit_pca, c(list(remote), settings))
    expect_equal(fit[1:4], expected[1:4], tolerance = 1e-8)
    expect_equal(capture.output(fit), capture.output(expected))
  }
  scored <- in_order(predict(fit, everything))
  expect_equal(scored[names(book)], book)
  expect_equal(
    as.matrix(scored[c("PC1", "PC2")]),
    predict(fit, book),
    tolerance = 1e-8,
    ignore_attr = TRUE
  )
  expect_equal(tidy(choose_rank(remote)), tidy(choose_rank(book[features])), tolerance = 1e-8)
  expect_null(fit[["x"]])
  expect_refusal(predict(fit), "database")
  withr::local_pdf(NULL)
  expect_equal(nrow(biplot(fit)$scores), 600)
})

test_that("discriminants in the engine equal those in memory", {
  withr::local_pdf(NULL)
  for (method in list(fit_lda, fit_qda)) {
    expected <- method(y ~ a + b + fuel + cover, book, weights = "years")
    fit <- method(y ~ a + b + fuel + cover, everything, weights = "years")
    expect_equal(fit[1:5], expected[1:5], tolerance = 1e-8)
    expect_equal(in_order(predict(fit, everything))$class, as.character(predict(fit, book)))
    prob <- in_order(predict(fit, everything, "prob"))[paste0("prob_", fit$lev)]
    expect_equal(as.matrix(prob), predict(fit, book, "prob"), tolerance = 1e-8, ignore_attr = TRUE)
    expect_output(print(fit), "600 weighted rows")
    expect_s3_class(plot(fit), "data.frame")
  }
})

test_that("k-means refines a sample's centres on all rows", {
  withr::local_seed(1)
  expected <- fit_kmeans(book[features], 3, weights = "years")
  fit <- fit_kmeans(remote, 3, weights = "years")
  expect_equal(
    fit[c("totss", "withinss", "size")],
    expected[c("totss", "withinss", "size")],
    tolerance = 1e-8
  )
  expect_equal(capture.output(fit), capture.output(expected))
  expect_equal(in_order(predict(fit, everything))$cluster, as.integer(predict(fit, book)))
  expect_refusal(cluster_profile(fit), "database")
  withr::local_pdf(NULL)
  expect_equal(nrow(plot(fit)$scores), 600)
  many <- data.frame(a = rnorm(12e4, c(0, 3, 7)), b = rnorm(12e4, c(0, 4, 1)))
  table <- stored(many, "many")
  fit <- withr::with_seed(2, fit_kmeans(table, 3))
  expect_equal(fit$tot.withinss, fit_kmeans(many, 3)$tot.withinss, tolerance = 1e-3)
  expect_equal(withr::with_seed(2, fit_kmeans(table, 3))$centers, fit$centers, tolerance = 1e-12)
  curve <- scree(fit, n = 4)$tot_withinss
  expect_equal(curve[c(1, 3)], c(fit$totss, fit$tot.withinss))
  expect_true(all(diff(curve) < 0))
  expect_equal(fit$size, sort(tabulate(predict(fit, many)), decreasing = TRUE))
})

test_that("choose_k() and linear selection equal those in memory", {
  withr::local_seed(1)
  expect_equal(
    choose_k(remote, 1:3)$tot_withinss,
    choose_k(book[features], 1:3)$tot_withinss,
    tolerance = 1e-3
  )
  for (method in list(select_stepwise, select_exhaustive)) {
    expected <- method(b ~ cover + a + fuel + y + id, book, weights = "years")
    fit <- method(b ~ cover + a + fuel + y + id, everything, weights = "years")
    expect_equal(fit[1:3], expected[1:3], tolerance = 1e-8)
    expect_equal(
      in_order(predict(fit, everything))$fitted,
      predict(expected, book),
      tolerance = 1e-8
    )
  }
  found <- coef(select_stepwise(a ~ b + cover, everything, min_size = 2))
  expected <- coef(lm(a - 1e9 ~ b + cover, book))
  expect_equal(found[-1], expected[-1], tolerance = 1e-8)
  expect_equal(found[1] - 1e9, expected[1], tolerance = 1e-6)
})

test_that("summaries and audits equal those in memory", {
  stats <- c("n", "sd", "sum", "mean", "max", "median", "count", "share")
  gappy <- book
  gappy[cbind(1:60, rep(1:4, 15))] <- NA
  table <- stored(gappy, "gappy")
  for (weights in list(NULL, "years")) {
    expect_same <- function(...) {
      expect_equal(
        group_summary(table, ..., weights = weights),
        group_summary(gappy, ..., weights = weights),
        tolerance = 1e-8
      )
    }
    expect_same(c(y, cover), c(a, b, fuel), stats)
    expect_same(b, c(id, y), c("n", "median", "mode"), bins = 4, pivot = fuel)
    expect_same(b, id, c("sum", "min"), bins = c(2, 5.5), pivot = y)
  }
  expect_refusal(group_summary(table, y, c(b, fuel)), "fuel", "text")
  expect_equal(tidy(audit_variables(remote)), tidy(audit_variables(book[features])))
  many <- stored(data.frame(x = c(NA, -5, seq_len(12e4))), "many")
  expect_equal(
    unlist(audit_variables(many)[c("distinct", "missing", "min")]),
    c(distinct = 120001, missing = 1, min = -5)
  )
})

test_that("a wide table is split over several queries", {
  wide <- withr::with_seed(1, as.data.frame(matrix(rnorm(100 * 32), 100)))
  expect_equal(fit_pca(stored(wide, "wide"))$sdev, prcomp(wide, scale. = TRUE)$sdev)
})

test_that("odd column names stay names", {
  odd <- dplyr::select(everything, id, "'a' \"b\"; c" = b, "from x" = cover)
  local <- in_order(odd)
  fit <- fit_pca(odd)
  expect_equal(fit$rotation, fit_pca(local)$rotation, tolerance = 1e-8)
  expect_equal(in_order(predict(fit, odd))$PC1, predict(fit, local)[, 1], tolerance = 1e-8)
})

test_that("NULL and unseen levels act as they do in memory", {
  gaps <- stored(data.frame(id = 1:3, b = c(1, NA, 3), cover = c("full", "part", "none")), "gaps")
  expect_refusal(fit_pca(gaps), "Column b of `x` is NULL")
  fit <- fit_kmeans(book[c("b", "cover")], 2)
  expect_warning(scored <- in_order(predict(fit, gaps)), "none")
  expect_equal(is.na(scored$cluster), c(FALSE, TRUE, TRUE))
})

test_that("other functions refuse a lazy table", {
  for (method in list(fit_hclust, fit_mds, distance_matrix, split_folds)) {
    expect_refusal(method(remote), "collect")
  }
  expect_refusal(fit_pam(remote, 2, weights = "years"), "collect")
  expect_refusal(fit_knn(y ~ a, everything), "collect")
  expect_refusal(select_stepwise(b ~ a, everything, poisson), "collect")
  expect_refusal(select_filter(b ~ a, everything), "collect")
  expect_refusal(fit_lda(y ~ log(b), everything), "mutate")
})

test_that("dates are numbers, as in memory", {
  dated <- data.frame(id = 1:40, start = as.Date("2020-01-01") + (1:40)^2, b = book$b[1:40])
  table <- stored(dated, "dated")
  local <- in_order(table)
  fit <- fit_pca(table)
  expect_equal(fit[1:4], fit_pca(dated)[1:4], tolerance = 1e-8)
  expect_equal(in_order(predict(fit, table))$PC1, predict(fit, local)[, 1], tolerance = 1e-8)
})

if (inherits(con, "SQLiteConnection")) {
  test_that("stray text in a numeric column is refused", {
    stray <- stored(book[c("b", "id")], "stray")
    DBI::dbExecute(con, "UPDATE stray SET b = 'n/a' WHERE id = 500")
    expect_refusal(fit_pca(stray), "Column b of `x` is NULL or text")
  })
}

# The table with a column computed by `sql`.
computed <- function(table, ...) dplyr::mutate(table, !!!lapply(list(...), dbplyr::sql))
in_sqlite <- inherits(con, "SQLiteConnection")

test_that("64-bit keys stay apart", {
  keyed <- computed(
    stored(data.frame(n = c(1L, 2L, 2L), paid = c(5, 7, 1)), "keyed"),
    id = "1234567890123456780 + CAST(n AS BIGINT)"
  )
  expect_equal(
    group_summary(keyed, id, paid, "sum"),
    data.frame(id = paste0("123456789012345678", 1:2), paid_sum = c(5, 8))
  )
  expect_refusal(group_summary(keyed, n, paid, pivot = id), "id", "as.character")
  expect_refusal(group_summary(keyed, n, id, "mode"), "id", "as.character")
})

test_that("NaN is missing, and Inf gets no answer", {
  special <- if (in_sqlite) {
    c("NULL", "9e999")
  } else {
    sprintf("CAST('%s' AS FLOAT)", c("NaN", "Infinity"))
  }
  odd <- computed(
    everything,
    b = sprintf(
      "CASE id WHEN 1 THEN %s WHEN 2 THEN NULL WHEN 3 THEN %s ELSE b END",
      special[1],
      special[2]
    )
  )
  local <- transform(book, b = replace(b, 1:3, c(NaN, NA, Inf)))
  fits <- list(
    fit_kmeans(book[c("a", "b")], 2),
    fit_lda(y ~ b, book),
    fit_pca(book[c("a", "b")]),
    select_stepwise(a ~ b, book)
  )
  for (fit in fits) {
    expect_identical(which(is.na(rev(in_order(predict(fit, odd)))[[1]])), 1:3)
  }
  expect_refusal(fit_pca(dplyr::select(dplyr::filter(odd, id != 2), a, b)), "Column b of")
  expect_refusal(group_summary(odd, b, years, bins = c(2, 5)), "Column b of `x` is not finite")
  stats <- c("n", "mean", "sd", "max", "median")
  expect_equal(group_summary(odd, y, b, stats), group_summary(local, y, b, stats))
  expect_equal(group_summary(odd, b, id, "sum"), group_summary(local, b, id, "sum"))
  odd <- dplyr::filter(odd, id != 3)
  for (bins in list(3, c(2, 5))) {
    expect_equal(
      group_summary(odd, b, id, "n", bins = bins),
      group_summary(local[-3, ], b, id, "n", bins = bins)
    )
  }
})

test_that("a table that changes between passes is refused", {
  draw <- if (inherits(con, "spark_connection")) "RAND()" else "RANDOM()"
  for (changing in list(
    dplyr::slice_sample(remote, n = 300),
    computed(remote, years = paste("ABS(", draw, ")"))
  )) {
    expect_refusal(fit_pca(changing), "compute")
    expect_refusal(fit_pca(dplyr::select(changing, b, years)), "compute")
    expect_refusal(fit_kmeans(changing, 2), "compute")
    expect_refusal(fit_lda(cover ~ b + years, changing), "compute")
    expect_refusal(select_stepwise(b ~ years + cover, changing), "compute")
    expect_refusal(group_summary(changing, cover, years), "compute")
  }
})

test_that("new columns clash with none, and a class may have a dot", {
  named <- dplyr::select(everything, id, b, Cluster = cover, pc1 = years)
  expect_named(
    in_order(predict(fit_kmeans(book["b"], 2), named))[3:5],
    c("Cluster", "pc1", "cluster_1")
  )
  expect_named(in_order(predict(fit_pca(book["b"]), named))[4:5], c("pc1", "PC1_1"))
  fit <- fit_lda(book["b"], paste0("v1.", book$y))
  expect_equal(
    as.matrix(in_order(predict(fit, named, "prob"))[5:7]),
    predict(fit, book, "prob"),
    ignore_attr = TRUE
  )
})

test_that("130 clusters, flags, contrasts and a model of no terms predict as in memory", {
  flagged <- transform(book, full = cover == "full", y = factor(y), size = ordered(fuel))
  table <- stored(transform(flagged, y = as.character(y), size = fuel), "flagged")
  contrasts(flagged$y) <- contr.sum(3)
  fits <- list(
    withr::with_seed(1, fit_kmeans(book[c("b", "years")], 130, starts = 1)),
    select_stepwise(b ~ full + y + size + a, flagged, min_size = 4),
    select_stepwise(b ~ years, flagged, max_size = 0)
  )
  for (fit in fits) {
    expect_equal(rev(in_order(predict(fit, table)))[[1]], as.double(predict(fit, flagged)))
  }
})

test_that("a type is known after any number of NULLs, and an audit needs no numbers", {
  late <- stored(data.frame(k = "a", cause = rep(c(NA, "fire"), c(150, 50))), "late")
  found <- group_summary(computed(late, cause = "UPPER(cause)"), k, cause, c("n", "mode"))
  expect_equal(found, data.frame(k = "a", cause_n = 50L, cause_mode = "FIRE"))
  expect_equal(audit_variables(late)$missing, c(0, 150))
})

test_that("nearly repeated columns, huge ones and far clusters are handled as in memory", {
  cubic <- transform(book, t = 2000 + id %% 20, large = 1e9 * years)
  cubic <- transform(cubic, t2 = t^2, t3 = t^3, z = (t - 2010)^3 / 50 + b)
  table <- stored(cubic, "cubic")
  fit <- select_exhaustive(z ~ t + t2 + t3, table)
  expect_equal(deviance(fit), deviance(lm(z ~ poly(t, 3), cubic)), tolerance = 1e-7)
  columns <- c("large", "b", "t")
  fit <- fit_pca(dplyr::select(table, dplyr::all_of(columns)), scale = FALSE)
  expect_equal(fit$sdev / prcomp(cubic[columns])$sdev, rep(1, 3))
  far <- computed(
    stored(data.frame(i = 1:4e5), "far"),
    a = "(i % 101) + CASE WHEN i IN (7, 9) THEN 1e6 ELSE 0 END",
    b = "i % 97"
  )
  fit <- withr::with_seed(1, fit_kmeans(dplyr::select(far, a, b), 2, scale = FALSE))
  expect_equal(fit$size, c(399998, 2))
})

test_that("another engine is refused by name", {
  table <- dbplyr::lazy_frame(a = 1, con = dbplyr::simulate_mysql())
  expect_refusal(fit_pca(table), "Connection", "SQLite, DuckDB, PostgreSQL, and Spark")
})

if (in_sqlite) {
  test_that("SQLite's extended dates are dates", {
    skip_if_not_installed("hms")
    typed <- DBI::dbConnect(RSQLite::SQLite(), extended_types = TRUE)
    withr::defer(DBI::dbDisconnect(typed))
    dated <- data.frame(
      day = .Date(18000 + (1:40)^2),
      time = .POSIXct(1.6e9 + 1e4 * book$b[1:40], "UTC")
    )
    table <- dplyr::copy_to(typed, dated, "dated")
    DBI::dbExecute(typed, "UPDATE dated SET day = '2019-04-15' WHERE day = 18001")
    expect_equal(fit_pca(table)[1:4], fit_pca(dated)[1:4])
    expect_equal(
      group_summary(table, day, time, "max", bins = 2),
      group_summary(dated, day, time, "max", bins = 2)
    )
  })
}

test_that("a plan gives the same features in the engine, or names the step that cannot run there", {
  gappy <- transform(book, years = years + 0.1, rate = b, kind = fuel, zone = y, band = b, code = b)
  plan <- feat_plan(b ~ . - id, exposure = "years") |>
    feat_impute(c(rate, cover), indicator = TRUE) |>
    feat_rate(rate, per = years) |>
    feat_cap(rate) |>
    feat_log(rate, 1) |>
    feat_scale(a) |>
    feat_bin(band, 3) |>
    feat_onehot(c(band, fuel)) |>
    feat_lump(c(kind, code), 0.1) |>
    feat_target(zone) |>
    feat_cap(starts_with("absent"))
  features <- withr::with_seed(1, fit_features(plan, gappy))
  gappy[cbind(1:30, rep(c(1, 3, 4, 8, 9, 10), 5))] <- NA
  gappy[31, c("kind", "zone", "cover")] <- "new"
  table <- stored(gappy, "planned")
  expect_same <- function(features) {
    expected <- lapply(predict(features, gappy), as.vector)
    if (inherits(con, "spark_connection")) {
      names(expected) <- gsub("['\"]", "_", names(expected))
    }
    expect_equal(as.list(in_order(predict(features, table))[names(expected)]), expected)
  }
  expect_same(features)
  expect_same(fit_features(feat_select(feat_plan(b ~ y + code + years)), gappy[-(1:31), ]))
  near <- fit_features(feat_neighbors(feat_plan(b ~ years), years), book)
  expect_refusal(predict(near, table), "feat_neighbors()", "collect")
})

if (inherits(con, "PqConnection")) {
  test_that("a name that PostgreSQL would cut short is refused", {
    fit <- fit_lda(book["b"], paste0(strrep("long", 20), book$y))
    expect_refusal(predict(fit, everything, "prob"), "PostgreSQL would cut the name prob_long")
  })
}

test_that("NULL follows the rules of memory, or is refused by name", {
  data <- vctrs::vec_slice(book[c("a", "b", "fuel", "cover")], c(1:200, NA, NA))
  numbers <- stored(data[1:2], "numbers")
  expect_equal(fit_pca(numbers)[1:4], fit_pca(data[1:2])[1:4], tolerance = 1e-8)
  data$fuel[1:30] <- c(NA, "")
  gapped <- stored(cbind(data, id = 1:202), "gapped")
  fit <- fit_pca(dplyr::select(gapped, -id), scale = "balanced")
  expected <- fit_pca(data, scale = "balanced")
  expect_equal(fit[1:4], expected[1:4], tolerance = 1e-8)
  expect_identical(printed(fit), printed(expected))
  first <- in_order(predict(fit, dplyr::filter(gapped, id <= 200)))$PC1
  expect_equal(first, expected$x[1:200, 1], tolerance = 1e-8)

  data$b[31:60] <- NA
  data$cover <- ordered(data$cover, c("part", "full"))
  gapped <- stored(transform(data, id = 1:202, cover = as.character(cover)), "gapped")
  expect_refusal(fit_pca(dplyr::select(gapped, -id)), "b", "NULL")
  expect_refusal(predict(fit, gapped), "b", "cannot complete")
  expect_identical(is.na(in_order(predict(fit, gapped, missing = "na"))$PC1), !1:202 %in% 61:200)
  segments <- withr::with_seed(1, fit_kmeans(data, 4))
  expect_equal(
    in_order(predict(segments, gapped))$cluster[1:200],
    segments$cluster[1:200],
    ignore_attr = TRUE
  )
  plan <- feat_plan(~ b + fuel) |> feat_bin(b) |> feat_lump(fuel)
  features <- fit_features(plan, data)
  expect_equal(
    in_order(predict(features, gapped))[c("b", "fuel")],
    data.frame(lapply(predict(features, data), as.character))
  )
})

motor <- transform(
  policies[1:800, -1],
  id = 1:800,
  fuel = c("it's", "a\\\"b", "Liège")[fuel],
  cover = as.character(cover),
  region = as.character(region)
)
# Rows on the edges of bins, and with levels that are new, missing or spelled otherwise.
later <- motor[1:120, ]
later$power[1:60] <- c(NA, 1, 1e3, 51:107)
later$postcode[61:63] <- c(7L, 7L, NA)
later$fuel[64:67] <- c("steam", NA, " IT'S ", "")
later$exposure[68] <- 0
renewals <- stored(later, "later")
run_sql <- function(sql) {
  found <- DBI::dbGetQuery(con, sql)
  found[order(found$id), ]
}
quietly <- function(code) suppressWarnings(code, classes = "occam_unseen")

test_that("a tariff's SQL gives R's prices, for rows that came after it was written", {
  plan <- feat_plan(claim_count ~ . - id, exposure = "exposure") |>
    feat_age(birth_date, start_date) |>
    feat_log(power) |>
    feat_bin(c(power, birth_date), 6) |>
    feat_lump(fuel, 0.2) |>
    feat_territory(postcode, c(long, lat), k = 3)
  motor$claim_count <- motor$claim_count + (motor$long > 4.5)
  features <- withr::with_seed(1, fit_features(plan, motor))
  formula <- claim_count ~ birth_date + power * cover + fuel + territory
  model <- fit_glm(formula, fitted(features), poisson, exposure = "exposure")
  table <- rating_table(model, motor, features)
  expected <- unname(predict(model, predict(features, later)))
  sql <- as_sql(table, stored(later[100, ], "production"))
  stored(later, "production")
  found <- run_sql(sql)
  expect_equal(names(found), c(names(later), "fitted"))
  expect_equal(found$fitted, expected, tolerance = 1e-12)
  expect_equal(
    in_order(predict(model, predict(features, renewals)))$fitted,
    expected,
    tolerance = 1e-12
  )
})

test_that("formulas and discoveries predict as in memory", {
  formula <- claim_count ~ log(power):fuel +
    poly(long, 2) +
    splines::ns(lat, 3) +
    cut(power, c(0, 60, 90, 500), right = FALSE) +
    I(region %in% c("city", "x") & power > 70) +
    factor(power %/% 100 > 0) +
    ordered(cover) +
    pmin(power, 80) +
    offset(sqrt(lat) / 9)
  models <- list(
    fit_glm(formula, motor, poisson, exposure = "exposure"),
    fit_glm(claim_count > 0 ~ region * cover + factor(postcode %% 3), motor, binomial("cloglog")),
    withr::with_seed(
      1,
      discover_features(
        I(long * sqrt(power) + (fuel == "it's") + is.na(value)) ~ log(long) + power + fuel + value,
        motor
      )
    )
  )
  for (model in models) {
    found <- run_sql(quietly(as_sql(model, renewals)))$fitted
    expect_equal(found, unname(quietly(predict(model, later))), tolerance = 1e-11)
  }
  base <- glm(claim_count ~ scale(lat) + cover, poisson, motor)
  expect_equal(
    run_sql(as_sql(base, renewals))$fitted,
    unname(predict(base, later, type = "response"))
  )
  expect_refusal(as_sql(lm(long ~ sin(lat), motor), renewals), "sin(lat)")
})

test_that("the other steps give the same features in the engine", {
  rates <- data.frame(region = c("city", "suburb"), cover = "full", loading = c(1.5, 1.2))
  plan <- feat_plan(claim_count ~ . - id - birth_date - start_date) |>
    feat_mutate(
      ratio = value / power,
      dear = ifelse(ratio > 150, "yes", "no"),
      a = long,
      b = lat,
      kind = cover
    ) |>
    feat_percentile(power) |>
    feat_lookup(c(region, cover), rates, fill = 1) |>
    feat_combine(c(kind, fuel)) |>
    feat_reduce(c(a, b), rank = 1) |>
    feat_cluster(c(long, lat), 3)
  features <- withr::with_seed(1, fit_features(plan, motor))
  expected <- lapply(predict(features, later), as.vector)
  found <- as.list(in_order(predict(features, renewals))[names(expected)])
  expect_equal(found, expected)
})

test_that("a GLM on the engine's cells equals that on the rows, and so do its checks", {
  motor <- transform(motor, w = id %% 3, value = power + 0.5 * id)
  table <- stored(motor, "motor")
  fits <- list(
    list(
      claim_count ~ fuel * cover + region,
      family = poisson,
      exposure = "exposure",
      weights = "w"
    ),
    list(value ~ factor(w) + offset(log(exposure)), family = Gamma("log")),
    list(cover ~ region, family = binomial, exposure = "exposure"),
    list(claim_count ~ cut(power, c(0, 70, 999)), family = poisson("sqrt"), exposure = "exposure"),
    list(value ~ region, family = inverse.gaussian("log"), weights = "w"),
    list(value ~ region, exposure = "exposure", weights = "w"),
    list(claim_count ~ region, family = tweedie(1.4), exposure = "exposure")
  )
  for (arguments in if (inherits(con, "spark_connection")) fits[1:2] else fits) {
    fit <- do.call(fit_glm, c(arguments, list(data = table)))
    expected <- do.call(fit_glm, c(arguments, list(data = motor)))
    expect_equal(coef(fit), coef(expected), tolerance = 1e-7)
    expect_equal(vcov(fit), vcov(expected), tolerance = 1e-5)
    # Tweedie's likelihood needs each row.
    known <- !startsWith(family(fit)$family, "Tweedie") |
      !names(glance(fit)) %in% c("logLik", "AIC", "BIC")
    expect_equal(glance(fit)[known], glance(expected)[known], tolerance = 1e-8)
  }
  model <- fit_glm(claim_count ~ fuel + power, motor, poisson, exposure = "exposure")
  other <- rating_table(fit_glm(claim_count ~ region, motor, poisson, exposure = "exposure"), table)
  expect_equal(other$exposure[2:4], c(rowsum(motor$exposure, motor$region)))
  expect_equal(
    tidy(actual_expected(model, table, c(cover, long), compare = other)),
    tidy(actual_expected(model, motor, c(cover, long), compare = other))
  )
})

test_that("summaries as of a date equal those in memory", {
  moves <- data.frame(
    id = claims$policy_id %% 7,
    day = claims$date[1] + seq_len(nrow(claims)),
    amount = claims$amount
  )
  table <- stored(moves, "moves")
  at <- data.frame(id = c(3, 1, 9, 3), on = moves$day[c(200, 2, 50, 90)])
  stats <- c("n", "mean", "last", "n_distinct")
  summary_of <- function(data, at) {
    group_summary(data, id, amount, stats, time = day, at = at, window = c(10, Inf))
  }
  expect_equal(summary_of(table, at), summary_of(moves, at))
  expect_equal(summary_of(table, at$on[1]), summary_of(moves, at$on[1]))
  if (!inherits(con, "spark_connection")) {
    expect_equal(summary_of(table, stored(at, "dates"))[-2], summary_of(moves, at)[-2])
    expect_equal(summary_of(table, at[3, ]), summary_of(moves, at[3, ]))
  }
})
