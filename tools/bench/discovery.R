# discover_features() beside LightGBM, InterpretML's EBM, earth and the lasso: each one's held-out
# mean deviance, its count of fitted numbers, and its seconds. With several folds, these are means.
library(occam)
options(cli.progress_show_after = Inf)

pattern <- c(commandArgs(trailingOnly = TRUE), "")[1]
folder <- Sys.getenv("OCCAM_DATA", "../shared/data")

# The columns become the outcome `y`, the exposure `e`, the weights `w` and the features.
new_case <- function(
  data,
  y,
  family,
  fold,
  e = NULL,
  w = NULL,
  tested = unique(fold),
  target = NA
) {
  data <- as.data.frame(data)
  own <- list(
    y = data[[y]],
    e = if (length(e)) data[[e]] else 1,
    w = if (length(w)) data[[w]] else 1
  )
  own$y <- as.double(own$y) - is.factor(own$y)
  list(
    data = cbind(data[!names(data) %in% c(y, e, w)], own),
    family = family,
    fold = fold,
    tested = tested,
    exposed = !is.null(e),
    target = target
  )
}

small_case <- function(data, y, family) {
  set.seed(1)
  new_case(data, y, family, sample(rep_len(1:3, nrow(data))))
}

tweedie <- statmod::tweedie(1.5, 0)
cases <- list(
  concrete = small_case(modeldata::concrete, "compressive_strength", gaussian()),
  ames = small_case(
    transform(modeldata::ames, Sale_Price = log(Sale_Price)),
    "Sale_Price",
    gaussian()
  ),
  mlc_churn = small_case(modeldata::mlc_churn, "churn", binomial()),
  credit_data = small_case(modeldata::credit_data, "Status", binomial()),
  attrition = small_case(modeldata::attrition, "Attrition", binomial()),
  Bikeshare = small_case(
    subset(ISLR2::Bikeshare, select = -c(casual, registered)),
    "bikers",
    poisson()
  )
)
if (file.exists(file.path(folder, "splits.R"))) {
  source(file.path(folder, "splits.R"))
  insurance <- file.path(folder, "insurance")
  french <- french_split(insurance)
  belgian <- belgian_folds(insurance)
  paid <- read_portfolio(insurance, "beMTPL97")
  rating <- setdiff(names(belgian), c("fold", "expo", "nclaims"))
  claimed <- paid[paid$nclaims > 0, ]
  cases <- c(
    cases,
    list(
      French = new_case(
        do.call(rbind, french),
        "ClaimNb",
        poisson(),
        rep(2:1, vapply(french, nrow, 0L)),
        "Exposure",
        tested = 1,
        target = 0.2358
      ),
      Belgian = new_case(
        belgian[names(belgian) != "fold"],
        "nclaims",
        poisson(),
        belgian$fold,
        "expo",
        tested = 1,
        target = 0.5305
      ),
      "Belgian severity" = new_case(
        claimed[c(rating, "average", "nclaims")],
        "average",
        Gamma("log"),
        claimed$id %% 3,
        w = "nclaims"
      ),
      "Belgian premium" = new_case(
        paid[c(rating, "amount", "expo")],
        "amount",
        tweedie,
        paid$id %% 4,
        "expo",
        tested = 0
      )
    )
  )
}

# Each method gives the test rows' `means`, its `size` and its `seconds`.
timed <- function(fit, finish) {
  seconds <- system.time(force(fit))[["elapsed"]]
  c(finish(fit), seconds = seconds)
}

discovery <- function(...) {
  function(case, train, test) {
    exposure <- if (case$exposed) "e"
    timed(discover_features(y ~ . - e, train, case$family, exposure, "w", ...), function(fit) {
      list(means = predict(fit, test), size = length(coef(fit)))
    })
  }
}

python <- function(method) {
  function(case, train, test) {
    paths <- replicate(3, tempfile())
    on.exit(unlink(paths))
    as_text <- function(rows) {
      data.frame(lapply(rows, function(x) if (is.factor(x)) paste0("l", as.integer(x)) else x))
    }
    Map(write.csv, lapply(list(train, test), as_text), paths[1:2], row.names = FALSE)
    family <- sub("Tweedie", "tweedie", case$family$family)
    system2(
      Sys.getenv("OCCAM_BOOSTERS"),
      shQuote(c("tools/bench/discovery.py", method, family, paths))
    )
    found <- scan(paths[3], quiet = TRUE)
    list(seconds = found[1], size = found[2], means = found[-(1:2)])
  }
}

# These two take neither gaps nor factors.
as_matrices <- function(train, test) {
  plan <- feat_plan(y ~ . - e - w) |> feat_impute(everything()) |> feat_onehot(where(is.factor))
  prepared <- fit_features(plan, train)
  lapply(list(train, test), function(rows) {
    x <- data.matrix(suppressWarnings(predict(prepared, rows[names(rows) != "y"])))
    replace(x, is.na(x), 0)
  })
}

lasso <- function(case, train, test) {
  x <- as_matrices(train, test)
  native <- case$family$family %in% c("gaussian", "binomial", "poisson")
  timed(
    glmnet::cv.glmnet(
      x[[1]],
      train$y / train$e,
      train$w * train$e,
      family = if (native) case$family$family else case$family,
      nfolds = 5
    ),
    function(fit) {
      list(
        means = test$e * drop(predict(fit, x[[2]], "lambda.min", type = "response")),
        size = sum(coef(fit, "lambda.min") != 0)
      )
    }
  )
}

# It finds its features by least squares, and they are then fitted as a GLM.
mars <- function(case, train, test) {
  x <- as_matrices(train, test)
  both <- function(fit, x, rows) {
    data.frame(model.matrix(fit, x)[, -1, drop = FALSE], rows[c("y", "e", "w")])
  }
  timed(earth::earth(x[[1]], train$y, degree = 2), function(fit) {
    refit <- fit_glm(y ~ . - e, both(fit, x[[1]], train), case$family, "w", if (case$exposed) "e")
    list(means = predict(refit, both(fit, x[[2]], test)), size = length(coef(refit)))
  })
}

methods <- list(
  occam = discovery(),
  "occam, monotone" = discovery(monotone = c(BonusMalus = 1)),
  LightGBM = python("LightGBM"),
  EBM = python("EBM"),
  earth = mars,
  lasso = lasso
)

cat(sprintf("%-17s %-16s %10s %8s %8s\n", "", "", "deviance", "size", "seconds"))
for (name in names(cases)) {
  case <- cases[[name]]
  for (method in names(methods)[grepl(pattern, paste(name, names(methods)))]) {
    # The lasso takes minutes on the portfolios.
    if (
      (method == "lasso" && nrow(case$data) > 1e4) ||
        (grepl("monotone", method) && name != "French")
    ) {
      next
    }
    results <- rowMeans(vapply(case$tested, FUN.VALUE = numeric(3), function(fold) {
      test <- case$data[case$fold == fold, ]
      train <- case$data[case$fold != fold, ]
      set.seed(1)
      found <- suppressWarnings(methods[[method]](case, train, test))
      c(
        sum(case$family$dev.resids(test$y, found$means, test$w)) / sum(test$w),
        found$size,
        found$seconds
      )
    }))
    target <- if (method == "occam" && !is.na(case$target)) paste("  target", case$target) else ""
    cat(sprintf(
      "%-17s %-16s %10.5g %8.0f %8.2f%s\n",
      name,
      method,
      results[1],
      results[2],
      results[3],
      target
    ))
  }
}
