# Columns correlated with their neighbours, of which a quarter matter.
regression <- function(rows, columns, outcome = function(eta) eta + rnorm(length(eta), sd = 2)) {
  x <- matrix(rnorm(rows * columns), rows) %*% chol(0.5^abs(outer(1:columns, 1:columns, "-")))
  effects <- rnorm(columns, sd = 0.2) * (seq_len(columns) %% 4 == 0)
  data.frame(y = outcome(drop(x %*% effects)), x)
}

least_deviances <- function(fit, x) {
  sizes <- seq_len(ncol(x) - 1)
  if (inherits(fit, "occam_selection")) {
    fit$path$deviance[match(sizes, fit$path$size)]
  } else if (inherits(fit, "regsubsets")) {
    summary(fit)$rss
  } else {
    deviance(fit, size = sizes + 1)
  }
}
all_subsets <- function(x) select_exhaustive(y ~ ., x)
by_lmsubsets <- list(lmSubsets = function(x) lmSubsets::lmSubsets(y ~ ., x))
benchmark(
  "Best subsets 5,000 x 40",
  3,
  regression(5000, 40),
  all_subsets,
  by_lmsubsets,
  least_deviances
)
benchmark(
  "Best subsets 5,000 x 40, against leaps",
  100,
  regression(5000, 40),
  all_subsets,
  list(leaps = function(x) leaps::regsubsets(y ~ ., x, nvmax = 40)),
  least_deviances
)
benchmark(
  "Best subsets 5,000 x 60",
  3,
  regression(5000, 60),
  all_subsets,
  by_lmsubsets,
  least_deviances
)

final_aic <- function(fit, x) if (inherits(fit, "BranchGLMVS")) min(fit$bestmetrics) else AIC(fit)
counts <- function() regression(5e4, 20, function(eta) rpois(length(eta), exp(eta - 1)))
backward <- function(x) select_stepwise(y ~ ., x, poisson())
by_branchglm <- function(x) {
  library(BranchGLM) # it looks for its own functions on the search path
  BranchGLM::VariableSelection(
    y ~ .,
    x,
    "poisson",
    "log",
    type = "backward",
    metric = "AIC",
    showprogress = FALSE,
    parallel = TRUE,
    nthreads = 2
  )
}
benchmark(
  "Backward Poisson 50,000 x 20",
  3,
  counts(),
  backward,
  list(BranchGLM = by_branchglm),
  final_aic
)
benchmark(
  "Backward Poisson 50,000 x 20, against step",
  40,
  counts(),
  backward,
  list(step = function(x) step(glm(y ~ ., poisson, x), trace = 0)),
  final_aic
)

if (requireNamespace("praznik", quietly = TRUE)) {
  benchmark(
    "Mutual information 200,000 x 100 factors",
    3,
    as.data.frame(lapply(regression(2e5, 100), cut, 10)),
    function(x) score_features(y ~ ., x),
    list(praznik = function(x) praznik::miScores(x[-1], x$y)),
    function(scores, x) if (is.data.frame(scores)) sort(scores$mutual_information) else sort(scores)
  )
}

# Nine rating factors, with about a hundred columns between them.
tariff <- function() {
  x <- french_motor(c("ClaimNb", "Exposure", rating_numbers, rating_factors))
  bands <- c(VehPower = 12, VehAge = 15, DrivAge = 20, BonusMalus = 20, Density = 14)
  for (name in names(bands)[!is.null(x)]) {
    x[[name]] <- cut(
      x[[name]],
      unique(quantile(x[[name]], 0:bands[name] / bands[name])),
      NULL,
      TRUE
    )
  }
  x
}
frequency <- function(x) fit_glm(ClaimNb ~ ., x, poisson, exposure = "Exposure")
benchmark(
  "Poisson GLM, freMTPL2freq",
  3,
  tariff(),
  frequency,
  list(glum = python("poisson_glm", prepare = data.matrix, path = Sys.getenv("OCCAM_GLUM"))),
  function(fit, x) deviance(fit)
)
benchmark(
  "Poisson GLM, freMTPL2freq, against glm",
  100,
  tariff(),
  frequency,
  list(glm = function(x) glm(ClaimNb ~ . - Exposure + offset(log(Exposure)), poisson, x)),
  function(fit, x) deviance(fit)
)

# The two penalise a factor differently, so they are compared by their best held-out deviance.
# glmnet gets a sparse matrix ready made, and fits its folds on both cores.
with_indicators <- function(x) {
  indicators <- Matrix::sparse.model.matrix(ClaimNb ~ . - Exposure, x)[, -1]
  list(table = x, indicators = indicators, folds = sample(rep_len(1:10, nrow(x))))
}
benchmark(
  "Lasso, freMTPL2freq, 10 folds",
  10,
  with_indicators(tariff()),
  function(x) select_lasso(ClaimNb ~ ., x$table, poisson, exposure = "Exposure", foldid = x$folds),
  list(glmnet = function(x) {
    doParallel::registerDoParallel(2)
    glmnet::cv.glmnet(
      x$indicators,
      x$table$ClaimNb,
      family = "poisson",
      offset = log(x$table$Exposure),
      foldid = x$folds,
      parallel = TRUE
    )
  }),
  function(fit, x) min(if (inherits(fit, "cv.glmnet")) fit$cvm else fit$path$loss),
  loss = TRUE,
  tolerance = 1e-3
)

# step() cannot take so many terms, so the peer fits each candidate with .lm.fit().
forward_by_hand <- function(x) {
  columns <- as.matrix(x[names(x) != "y"])
  model <- matrix(1, nrow(x))
  for (step in 1:3) {
    squares <- apply(columns, 2, function(column) {
      sum(.lm.fit(cbind(model, column), x$y)$residuals^2)
    })
    model <- cbind(model, columns[, which.min(squares)])
  }
  list(deviance = min(squares))
}
benchmark(
  "Three forward steps, 200 x 5,000",
  1,
  regression(200, 5000),
  function(x) select_stepwise(y ~ ., x, direction = "forward", max_size = 3),
  list(.lm.fit = forward_by_hand),
  function(fit, x) deviance(fit)
)
