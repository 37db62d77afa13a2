# What a saved object holds.
holds <- function(object, value) {
  bytes <- if (is.character(value)) charToRaw(value) else writeBin(value, raw(), endian = "big")
  length(grepRaw(bytes, serialize(object, NULL), fixed = TRUE)) > 0
}

# The call's result, made in a frame that also has a secret.
made_beside_secret <- function(call, case) {
  frame <- new.env(parent = environment(call))
  frame$customers <- paste0("SECRET", 7)
  environment(call) <- frame
  withr::with_seed(1, call(case))
}

test_that("no result holds anything of its caller's environment", {
  # A recipe keeps its caller's, which is for recipes to decide.
  calls <- available_calls()
  calls <- c(calls[names(calls) != "step_features"], computing_calls[1:4])
  for (name in names(calls)) {
    made <- made_beside_secret(
      calls[[name]],
      ordinary_case(if (startsWith(name, "work_")) 12 else 40)
    )
    expect_false(holds(made, paste0("SECRET", 7)), label = name)
  }
})

test_that("no formula, step or family brings a column that it does not use", {
  makers <- alist(
    feat_log(feat_plan(y ~ .), c(v, name, d)),
    feat_log(feat_plan(log(y + shift) ~ .), all_of(chosen) & where(function(d) is.numeric(d))),
    feat_mutate(feat_plan(y ~ .), z = own(v) - mean(d$w) + limits$low, same = name == "x"),
    fit_features(feat_mutate(feat_plan(y ~ v), z = sapply(v, function(d) d + shift)), d),
    fit_features(feat_mutate(feat_plan(log(y + shift) ~ v), z = own(v) - mean(d$w)), d),
    fit_features(feat_reduce(feat_plan(y ~ v + w), 1:2, function(x, ...) fit_pca(x, ...)), d),
    feat_select(feat_plan(y ~ v + w), select_stepwise, family = Gamma(link = log)),
    feat_age(feat_plan(y ~ v), v, at = today),
    feat_rate(feat_plan(y ~ v + w), v, per = w),
    select_stepwise(log(y + shift) ~ own(v) + w, d, min_size = 2),
    select_exhaustive(y ~ v + I(w > limits$low), d, Gamma(link = "log")),
    select_stepwise(y ~ v, d, gaussian(link = power(shift / 4))),
    select_filter(y ~ own(v) + w, d, alpha = 1),
    fit_knn(I(y > shift) ~ own(v) * w, d),
    fit_pls(y ~ splines::ns(v, 2) + w, d),
    fit_ppr(y ~ splines::ns(v, 2) + w, d, terms = 1),
    fit_qda(I(y > 1) ~ log(v) + w, d),
    cross_validate(y ~ own(v), d, lm, folds = 2)
  )
  for (maker in makers) {
    made <- withr::with_seed(
      1,
      local(envir = new.env(parent = globalenv()), {
        d <- data.frame(
          name = paste0("SECRET", 1:200),
          v = runif(200, 1, 9),
          w = rnorm(200),
          y = rexp(200)
        )
        name <- d$name
        limits <- list(low = 0, owners = name)
        shift <- 2
        chosen <- "v"
        today <- as.Date("2030-01-01")
        own <- function(values) if (length(values)) values^2 + shift else own(0)
        environment()
      })
    )
    expect_false(holds(eval(maker, made), paste0("SECRET", 7)), label = deparse1(maker))
  }
})

test_that("a fitted plan holds each feature once", {
  data <- data.frame(a = exp(sin(1:5e4)), b = exp(cos(1:5e4)), y = sin(1:5e4)^2)
  features <- feat_plan(y ~ .) |>
    feat_log(c(a, b)) |>
    feat_cap(c(a, b)) |>
    feat_reduce(c(a, b)) |>
    feat_cluster(everything(), 3, output = "center") |>
    fit_features(data)
  expect_lt(length(serialize(features, NULL)), 1.1 * length(serialize(data, NULL)))
  local_null_device()
  bars <- plot(features, step = 1)
  expect_equal(as.vector(tapply(bars$rows, bars$stage, sum)), c(5e4, 5e4))
  after <- bars[bars$stage == "after", ]
  expect_equal(sum(after$rows[after$to <= 0.5]), sum(log(data$a) < 0.5), tolerance = 0.01)
})

test_that("a fit without its rows prints and predicts the same, and holds none of them", {
  local_null_device()
  case <- ordinary_case()
  case$w <- seq_len(40) + 1 / 7
  rownames(case$x) <- paste0("SECRET", 101:140)
  middling <- Find(
    function(i) !i %in% fit_pam(case$x, 2, weights = case$w)$id.med,
    order(case$x$x2)[15:25]
  )
  calls <- c(available_calls(), computing_calls[1:4])
  calls <- calls[grepl("^(fit|select|feat|computed)", names(calls)) & names(calls) != "feat_plan"]
  for (name in names(calls)) {
    fit <- withr::with_seed(1, calls[[name]](case))
    if (grepl("knn|neighbors|change|regions", name)) {
      expect_refusal(drop_training(fit), "predicts from its training rows")
      next
    }
    lean <- drop_training(fit)
    expect_identical(drop_training(lean), lean)
    expect_false(holds(lean, "SECRET1"), label = name)
    # Here each row is an area of its own, and a territory keeps its areas' places.
    expect_false(
      holds(lean, case$x$x2[middling]) && !grepl("percentile|territory", name),
      label = name
    )
    uses <- next_calls(fit, case)
    expect_null(faults_of(function(case) lean, case), label = name)
    for (use in intersect(names(uses), c("print", "tidy", "glance", "predict"))) {
      if (
        grepl("hclust|mds|pam", name) &&
          use != "glance" ||
          grepl("fit_pca.* tidy", paste(name, use))
      ) {
        next
      }
      expect_equal(
        suppressWarnings(uses[[use]](lean)),
        suppressWarnings(uses[[use]](fit)),
        label = paste(use, name)
      )
    }
  }
})

test_that("what needs the dropped rows says so", {
  local_null_device()
  x <- blobs()
  medoids <- fit_pam(x, 3, weights = 1:90)
  for (type in c("cluster", "center", "distance")) {
    expect_identical(predict(drop_training(medoids), x, type), predict(medoids, x, type))
  }
  expect_identical(capture.output(drop_training(medoids)), capture.output(medoids))
  tree <- fit_hclust(x)
  expect_identical(predict(drop_training(tree), k = 3), predict(tree, k = 3))
  map <- fit_mds(x, method = "classical")
  expect_identical(predict(drop_training(map), x), predict(map, x))
  segments <- drop_training(fit_kmeans(x, 3))
  for (needs in alist(
    predict(drop_training(tree), x, k = 3),
    predict(drop_training(fit_mds(x)), x),
    predict(drop_training(medoids)),
    fitted(segments),
    plot(segments),
    cluster_profile(segments),
    cluster_silhouette(drop_training(medoids)),
    biplot(drop_training(fit_pca(x))),
    predict(drop_training(fit_nmf(x, 2))),
    plot(drop_training(fit_lda(Species ~ ., iris))),
    residuals(drop_training(select_stepwise(x1 ~ ., x))),
    fitted(drop_training(fit_features(feat_plan(~x1), x)))
  )) {
    expect_refusal(eval(needs), "drop_training")
  }
  expect_refusal(drop_training(lm(x1 ~ x2, x)), "fit_*()")
})
