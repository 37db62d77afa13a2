book <- transform(
  policies[
    1:400,
    c(
      "policy_id",
      "birth_date",
      "start_date",
      "exposure",
      "postcode",
      "long",
      "lat",
      "fuel",
      "cover",
      "power",
      "claim_count"
    )
  ],
  household = policy_id %% 90,
  said = claims$description[policy_id %% 300 + 1],
  seen = claims$assessment[policy_id %% 300 + 1],
  claimed = claim_count > 0
)
start <- feat_plan(claim_count ~ . - claimed, exposure = "exposure", folds = rep(1:4, 100))
narrow <- feat_plan(claim_count ~ power + long + fuel, exposure = "exposure")
steps <- list(
  impute = feat_impute(start, c(power, fuel, birth_date), indicator = TRUE),
  scale = feat_scale(start, c(power, long)),
  log = feat_log(start, power),
  percentile = feat_percentile(start, power),
  cap = feat_cap(start, power),
  rate = feat_rate(start, power, per = exposure),
  age = feat_age(start, birth_date, at = start_date),
  change = feat_change(start, power, household, policy_id),
  mutate = feat_mutate(start, ratio = power / long),
  weight_bins = feat_bin(start, c(power, birth_date)),
  width_bins = feat_bin(start, power, method = "width"),
  supervised_bins = feat_bin(start, power, method = "supervised"),
  discover = feat_discover(feat_plan(lat ~ long + postcode + fuel), everything()),
  completed = feat_impute(start, c(power, long, fuel), "pca"),
  lump = feat_lump(start, postcode),
  merge = feat_lump(start, postcode, groups = 3),
  onehot = feat_onehot(start, c(fuel, cover), drop_base = TRUE),
  combine = feat_combine(start, c(fuel, cover)),
  lookup = feat_lookup(
    start,
    fuel,
    data.frame(fuel = c("petrol", "diesel", "electric"), carbon = c(2.3, 2.7, 0))
  ),
  territory = feat_plan(I(lat + power / 99) ~ postcode + long + fuel) |>
    feat_mutate(row = postcode / 1e5) |>
    feat_territory(postcode, c(long, row), k = 3),
  target = feat_target(start, c(postcode, fuel)),
  neighbors = feat_neighbors(start, c(long, lat, fuel)),
  text = feat_text_pair(start, c(said, seen)),
  pca = feat_reduce(start, c(long, lat, power), rank = 2),
  nmf = feat_reduce(start, c(long, lat, power), fit_nmf, rank = 1),
  mds = feat_reduce(start, c(long, power), fit_mds),
  ppr = feat_reduce(start, c(long, power), fit_ppr, terms = 1),
  lda = feat_reduce(feat_plan(claimed ~ power + long), everything(), fit_lda),
  kmeans = feat_cluster(start, c(long, lat), 3),
  tree = feat_cluster(start, c(long, lat), 3, fit_hclust, "center"),
  pam = feat_cluster(start, c(long, lat), 3, fit_pam, "distance"),
  filter = feat_select(narrow, alpha = 0.9),
  stepwise = feat_select(narrow, select_stepwise, family = poisson, min_size = 1)
)
if (requireNamespace("Matrix", quietly = TRUE)) {
  steps$lsi <- feat_reduce(start, said, fit_lsi, rank = 3)
}

for (name in names(steps)) {
  test_that(paste(name, "keeps the contract of a step"), {
    local_null_device()
    withr::local_seed(1)
    features <- fit_features(steps[[name]], book)
    again <- function(features, rows) {
      if (name %in% c("target", "neighbors", "ppr", "lda")) {
        expect_warning(made <- predict(features, rows), "fitted")
      } else {
        made <- expect_silent(predict(features, rows))
        expect_identical(fitted(features), made)
      }
      made
    }
    all <- again(features, book)
    for (rows in list(integer(), 7, c(300, 3, 58))) {
      expect_equal(predict(features, book[rows, ]), all[rows, ], ignore_attr = "row.names")
    }
    expect_identical(again(features, cbind(extra = 1, rev(book))), all)
    blind <- predict(features, book[setdiff(names(book), c("claim_count", "claimed"))])
    expect_identical(blind, all[setdiff(names(all), c("claim_count", "claimed"))])
    expect_identical(again(unserialize(serialize(features, NULL)), book), all)
    gaps <- book[1:2, ]
    gaps[1, setdiff(names(book), "exposure")] <- NA
    expect_equal(predict(features, gaps)[2, ], all[2, ])
    expect_lte(length(capture.output(print(features), print(steps[[name]]))), 24)
    expect_output(print(summary(features)), "features are")
    expect_gt(nrow(tidy(features)), 0)
    expect_s3_class(plot(features), "data.frame")
    expect_refusal(predict(features, book["claim_count"]), "lacks")
  })
}

test_that("a row's own outcome never sets it apart from the rest of its fold", {
  twins <- book[rep(1:200, 2), ]
  for (name in c("target", "neighbors")) {
    column <- c(target = "postcode", neighbors = "nn_mean_10")[[name]]
    before <- fitted(fit_features(steps[[name]], twins))[[column]]
    for (row in c(1, 222)) {
      changed <- twins
      changed$claim_count[row] <- changed$claim_count[row] + 2
      moved <- fitted(fit_features(steps[[name]], changed))[[column]] - before
      mates <- seq_along(moved) %% 4 == row %% 4 & before > 0
      expect_equal(moved[mates], rep(max(moved[mates]), sum(mates)))
      expect_gt(sd(moved), 0)
    }
  }
})

test_that("plans that would leak are refused", {
  leaks <- list(
    feat_target(steps$supervised_bins, power),
    feat_target(steps$merge, postcode),
    feat_neighbors(steps$target, postcode),
    feat_target(feat_cluster(steps$target, c(long, postcode), 3), cluster),
    feat_target(feat_combine(steps$merge, c(postcode, fuel), "both"), both),
    feat_target(feat_mutate(steps$target, high = postcode > 0.2), high),
    feat_target(feat_onehot(feat_lump(steps$supervised_bins, power), power), starts_with("power"))
  )
  for (plan in leaks) {
    expect_refusal(fit_features(plan, book), "already saw the outcome")
  }
  for (plan in list(
    feat_mutate(start, rate = claim_count / exposure),
    feat_log(start, claim_count),
    feat_rate(start, power, "claim_count")
  )) {
    expect_refusal(fit_features(plan, book), "is the outcome")
  }
  expect_refusal(fit_features(feat_mutate(start, place = rank(power)), book), "other rows")
  expect_s3_class(fit_features(feat_target(steps$weight_bins, power), book), "occam_features")
})

test_that("a column is traced to its source, whatever their names", {
  named <- transform(book, power_class = fuel)
  plan <- feat_bin(start, power, method = "supervised") |> feat_lump(c(power, power_class))
  expect_s3_class(fit_features(feat_target(plan, power_class), named), "occam_features")
  expect_refusal(fit_features(feat_target(plan, power), named), "already saw the outcome")
  marked <- feat_impute(steps$target, postcode, indicator = TRUE)
  expect_refusal(fit_features(feat_target(marked, postcode_missing), book), "already saw")
})

test_that("on noise, sorted by the outcome too, no plan beats chance", {
  withr::local_seed(1)
  noise <- data.frame(
    y = sort(runif(1200) < 0.5),
    id = sample(1200),
    code = sample(150, 1200, TRUE),
    a = rnorm(1200),
    b = rnorm(1200)
  )
  plans <- list(
    target = feat_target(feat_plan(y ~ id + code), everything(), smoothing = 0),
    near = feat_neighbors(feat_plan(y ~ a + b), everything()),
    bins = feat_bin(feat_plan(y ~ a + b), everything(), 12, "supervised", 0.01),
    merge = feat_lump(feat_plan(y ~ code), code, 0, groups = 5)
  )
  result <- suppressWarnings(cross_validate(
    plans,
    noise,
    glm,
    folds = 5,
    measure = "auc",
    family = binomial
  ))
  expect_lt(max(result$mean), 0.55)
  encoded <- fitted(fit_features(feat_target(feat_plan(y ~ id), id), noise))
  expect_equal(encoded$id, rep(mean(noise$y), 1200))
})

test_that("cross-validation refits a plan, with its exposure as the offset", {
  folds <- rep(1:4, 100)
  plan <- feat_bin(feat_plan(claim_count ~ power, exposure = "exposure"), power, 3)
  deviances <- vapply(1:4, FUN.VALUE = 0, function(fold) {
    features <- fit_features(plan, book[folds != fold, ])
    model <- glm(claim_count ~ power + offset(log(exposure)), poisson, fitted(features))
    test <- predict(features, book[folds == fold, ])
    mean(poisson()$dev.resids(test$claim_count, predict(model, test, "response"), 1))
  })
  expect_equal(
    cross_validate(plan, book, glm, folds = folds, family = poisson)$mean,
    mean(deviances)
  )
  # On bins, a weighted regression of the rate has the Poisson GLM's predictions.
  by_rate <- cross_validate(
    plan,
    book,
    list(lm = lm, glm = glm),
    folds = folds,
    measure = "rmse",
    family = poisson
  )
  expect_equal(by_rate$mean[1], by_rate$mean[2])
})

test_that("bad columns are refused by name", {
  fit <- function(plan, ...) fit_features(plan, transform(book, ...))
  expect_refusal(fit(steps$log, power = replace(power, 3, 0)), "power", "row 3", "offset")
  expect_refusal(fit(steps$scale, power = NA), "power", "no observed value")
  expect_refusal(fit(steps$scale, power = paste0("$", power)), "power", "as text")
  expect_refusal(fit(steps$age, birth_date = format(birth_date, "%d/%m/%Y")), "birth_date", "dates")
  expect_refusal(fit(steps$lump, postcode = c("A1", "a1")), "A1", "a1")
  expect_refusal(fit(steps$log, long = sub(".", ",", long, fixed = TRUE)), "long", "as text")
  expect_refusal(fit(steps$target, exposure = -exposure), "exposure", "row 1")
  expect_refusal(fit(steps$change, policy_id = 1), "order is not known")
  expect_refusal(fit_features(feat_log(start, weight), book), "weight")
  expect_refusal(fit_features(feat_target(feat_plan(~fuel), fuel), book), "needs an outcome")
  expect_refusal(feat_log(book, power), "feat_plan")
})

test_that("any reduction that takes an outcome is out of fold", {
  plan <- feat_plan(claimed ~ power + long, folds = rep(1:4, 100))
  wrapped <- function(x, y, ...) fit_lda(x, y, ...)
  scores <- function(with) fitted(fit_features(feat_reduce(plan, everything(), with), book))
  expect_identical(scores(wrapped), scores(fit_lda))
  expect_refusal(
    fit_features(feat_target(feat_reduce(plan, everything(), wrapped), LD1), book),
    "LD1 already saw the outcome"
  )
})

test_that("a kind that breaks the contract is refused as the package is built", {
  define <- function(...) {
    parts <- asNamespace("occam")$kinds$combine[c("learn", "apply", "words", "table")]
    do.call(
      asNamespace("occam")$define_kind,
      utils::modifyList(c(list(name = "trial", maker = identity), parts), list(...))
    )
  }
  expect_error(define(name = "combine"), "kinds")
  expect_error(define(apply = function(columns) columns), "apply")
  expect_error(define(supervision = "average"), "hold_out")
  expect_error(define(takes = "rows"), "keys")
})
