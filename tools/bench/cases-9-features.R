benchmark(
  "Six-step plan, freMTPL2freq, fit and apply",
  10,
  french_motor(c("ClaimNb", rating_numbers, rating_factors)),
  function(x) {
    feat_plan(ClaimNb ~ .) |>
      feat_impute(c(VehAge, DrivAge)) |>
      feat_log(Density) |>
      feat_bin(DrivAge, bins = 5) |>
      feat_lump(Region, min_share = 0.02) |>
      feat_scale(c(VehPower, VehAge, BonusMalus, Density)) |>
      feat_onehot(c(Area, VehBrand, VehGas), drop_base = TRUE) |>
      fit_features(x) |>
      predict(x)
  },
  list(recipes = function(x) {
    recipes::recipe(ClaimNb ~ ., x) |>
      recipes::step_impute_median(VehAge, DrivAge) |>
      recipes::step_log(Density) |>
      recipes::step_discretize(DrivAge, num_breaks = 5) |>
      recipes::step_other(Region, threshold = 0.02) |>
      recipes::step_normalize(VehPower, VehAge, BonusMalus, Density) |>
      recipes::step_dummy(Area, VehBrand, VehGas) |>
      recipes::prep() |>
      recipes::bake(x)
  }),
  function(result, x) c(result$Density[1:3], mean(result$Region == "other"), ncol(result))
)

# The answer is the Poisson deviance of each bin's own rate.
benchmark(
  "Supervised bins, freMTPL2freq",
  3,
  french_motor(c("ClaimNb", "Exposure", "DrivAge")),
  function(x) {
    plan <- feat_plan(ClaimNb ~ DrivAge, exposure = "Exposure")
    fitted(fit_features(feat_bin(plan, DrivAge, 4, "supervised", min_share = 0), x))$DrivAge
  },
  list(rpart = function(x) {
    formula <- cbind(Exposure, ClaimNb) ~ DrivAge
    rpart::rpart(formula, x, method = "poisson", cp = 0, maxdepth = 2, xval = 0)$where
  }),
  function(bins, x) {
    expected <- x$Exposure * ave(x$ClaimNb, bins) / ave(x$Exposure, bins)
    sum(poisson()$dev.resids(x$ClaimNb, expected, 1))
  },
  loss = TRUE
)

coded_rows <- function(rows, columns, levels) {
  codes <- tied(rows, columns, levels)
  data.frame(y = rnorm(levels)[codes[, 1]] + rnorm(rows), lapply(data.frame(codes), factor))
}

benchmark(
  "Mean encoding, 1,000,000 x 5, five folds",
  3,
  coded_rows(1e6, 5, 1000),
  function(x) fit_features(feat_target(feat_plan(y ~ .), everything(), smoothing = 20), x),
  list(sklearn = python("mean_encoding", prepare = data.matrix)),
  function(features, x) unlist(predict(features, x[1, ])[paste0("X", 1:5)], use.names = FALSE)
)

# Each row holds the code points of two texts, padded with zeros.
letter_pairs <- function(pairs) {
  codes <- matrix(sample(97:122, pairs * 160, TRUE), pairs)
  codes[col(codes) > sample(20:80, pairs, TRUE) & col(codes) <= 80] <- 0L
  codes[col(codes) > sample(100:160, pairs, TRUE)] <- 0L
  text <- function(part) apply(codes[, part], 1, function(row) intToUtf8(row[row > 0]))
  list(a = text(1:80), b = text(81:160), codes = codes)
}

benchmark(
  "Levenshtein, 200,000 pairs",
  3,
  letter_pairs(2e5),
  function(x) text_compare(x$a, x$b, "levenshtein"),
  list(RapidFuzz = python("levenshtein", prepare = function(x) x$codes)),
  function(result, x) sum(result$levenshtein)
)

word_pairs <- function(pairs, words = 12, terms = 20000) {
  vocabulary <- replicate(terms, paste(sample(letters, 7), collapse = ""))
  draw <- function() sample(vocabulary, pairs, TRUE, prob = 1 / seq_len(terms))
  replicate(2, do.call(paste, replicate(words, draw(), FALSE)), FALSE)
}

benchmark(
  "TF-IDF, 100,000 pairs",
  3,
  if (requireNamespace("text2vec", quietly = TRUE)) word_pairs(1e5),
  function(x) text_compare(x[[1]], x[[2]], "tfidf_cosine")$tfidf_cosine,
  list(text2vec = function(x) {
    tokens <- text2vec::itoken(unlist(x), tolower, text2vec::space_tokenizer, progressbar = FALSE)
    vectorizer <- text2vec::vocab_vectorizer(text2vec::create_vocabulary(tokens))
    counts <- text2vec::create_dtm(tokens, vectorizer)
    rarity <- 1 + log((1 + nrow(counts)) / (1 + diff(counts@p)))
    weighted <- counts %*% Matrix::Diagonal(x = rarity)
    first <- seq_along(x[[1]])
    1 - text2vec::psim2(weighted[first, ], weighted[-first, ])
  }),
  function(distances, x) mean(distances)
)

benchmark(
  "Group summaries, 2,000,000 rows",
  3,
  data.frame(id = sample(2e5, 2e6, TRUE), a = rnorm(2e6), b = rexp(2e6)),
  function(x) group_summary(x, id, c(a, b), c("sum", "mean", "max")),
  list(collapse = function(x) collapse::collap(x, ~id, c("fsum", "fmean", "fmax"))),
  function(result, x) sort(unname(colSums(result)))
)

benchmark(
  "Summaries as of a date, 5,000,000 rows",
  2,
  list(
    rows = data.table::data.table(
      id = sample(2e5, 5e6, TRUE),
      day = as.Date("2020-01-01") + sample(1460, 5e6, TRUE),
      a = rexp(5e6)
    ),
    at = data.table::data.table(id = 1:2e5, day = as.Date("2021-01-01") + sample(1000, 2e5, TRUE))
  ),
  function(x) {
    group_summary(x$rows, id, a, c("n", "mean", "sum"), time = day, at = x$at, window = 365)
  },
  list(data.table = function(x) {
    data.table::setDTthreads(0)
    at <- transform(x$at, from = day - 365)
    x$rows[at, list(.N, mean(a), sum(a)), on = c("id", "day>=from", "day<day"), by = .EACHI]
  }),
  function(result, x) sum(result[[ncol(result)]], na.rm = TRUE)
)

benchmark(
  "Audit 200 x 5,000",
  1,
  as.data.frame(matrix(rnorm(200 * 5000), 200)),
  audit_variables,
  list(summary = summary),
  function(found, x) {
    if (is.data.frame(found)) found$max else as.numeric(sub(".*:", "", found[6, ]))
  },
  tolerance = 1e-3
)
