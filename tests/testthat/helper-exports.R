`%||%` <- rlang::`%||%`

# One call of each export, which the tests of odd tables, damaged fits and saved fits share.
# Each takes a case: the features `x`, the outcomes `y` and `class`, and any weights `w`.
ordinary_case <- function(rows = 40, seed = 1) {
  x <- blobs(rows, seed = seed)
  withr::local_seed(seed)
  list(
    x = x,
    y = rpois(rows, x$x1) + 0,
    class = factor(ifelse(x$x2 + rnorm(rows) > median(x$x2), "high", "low"))
  )
}

is_plain_double <- function(values) {
  is.double(values) && is.null(attributes(values))
}

# For the calls that take dates or text.
as_dates <- function(case) {
  if (is.data.frame(case$x) && is_plain_double(case$x[["x1"]])) {
    case$x$x1 <- .Date(300 * case$x$x1)
  }
  case
}

as_words <- function(case) {
  words <- function(values) {
    if (is_plain_double(values)) paste0("w", round(values), " w", rev(round(values))) else values
  }
  if (is.data.frame(case$x)) {
    case$x <- vctrs::new_data_frame(lapply(case$x, words), n = nrow(case$x))
  }
  case
}

# Takes out each number whose third decimal is 0 or 1, wherever its row is.
with_holes <- function(case) {
  if (is.data.frame(case$x)) {
    holed <- function(values) {
      if (is_plain_double(values)) {
        replace(values, 100 * values - floor(100 * values) < 0.2, NA)
      } else {
        values
      }
    }
    case$x <- vctrs::new_data_frame(lapply(case$x, holed), n = nrow(case$x))
  }
  case
}

with_y <- function(case, y = case$y) {
  if (is.data.frame(case$x)) vctrs::new_data_frame(c(case$x, list(y = y))) else case$x
}

nth_column <- function(case, j) {
  x <- case$x
  if (is.data.frame(x) && length(x)) x[[min(j, length(x))]] else x
}

first_row <- function(case) {
  if (length(dim(case$x)) == 2) utils::head(case$x, 1) else 1
}

alternating <- function(case) {
  rep_len(1:2, length(case$y))
}

step_call <- function(step, ..., cols = 1) {
  function(case) {
    data <- with_y(case)
    if (is.data.frame(data)) {
      data$exposure <- case$w
    }
    plan <- feat_plan(y ~ ., exposure = if (!is.null(case$w)) "exposure", folds = 2)
    fit_features(step(plan, !!cols, ...), data)
  }
}

export_calls <- list(
  actual_expected = function(case) {
    model <- fit_glm(y ~ ., with_y(ordinary_case()), poisson)
    actual_expected(
      model,
      with_y(case),
      1:2,
      compare = fit_glm(y ~ x1, with_y(ordinary_case())),
      bins = 3,
      weights = case$w
    )
  },
  as_sql = function(case) {
    table <- dbplyr::memdb_frame(!!!ordinary_case()$x, .name = basename(tempfile()))
    nchar(as_sql(rating_table(fit_glm(y ~ ., with_y(case), poisson), with_y(case)), table)) > 0
  },
  audit_variables = function(case) audit_variables(case$x),
  audit_variables.drift = function(case) audit_variables(case$x, ordinary_case(seed = 2)$x),
  audit_variables.reference = function(case) audit_variables(ordinary_case(seed = 2)$x, case$x),
  back_transform = function(case) {
    back_transform(lm(log(y + 1) ~ x1, with_y(ordinary_case())), case$x)
  },
  choose_k = function(case) choose_k(case$x, 1:3, weights = case$w),
  choose_k.pam = function(case) choose_k(case$x, 2:3, "pam", "silhouette", weights = case$w),
  choose_k.hclust = function(case) choose_k(case$x, 1:3, "hclust", weights = case$w),
  choose_k.gap = function(case) {
    choose_k(case$x, 1:3, rule = "gap", weights = case$w, references = 3)
  },
  choose_rank.parallel = function(case) choose_rank(case$x, rule = "parallel", weights = case$w),
  choose_rank = function(case) choose_rank(case$x, weights = case$w),
  choose_rank.cv = function(case) choose_rank(case$x, case$y, "cv", folds = 2, weights = case$w),
  cluster_agreement = function(case) cluster_agreement(nth_column(case, 1), case$class),
  cluster_profile = function(case) cluster_profile(fit_kmeans(case$x, 2, weights = case$w)),
  cluster_silhouette = function(case) {
    cluster_silhouette(case$x, alternating(case), weights = case$w)
  },
  cluster_stability = function(case) cluster_stability(fit_pam(case$x, 2, weights = case$w), 3),
  component_loadings = function(case) component_loadings(fit_pca(case$x, scale = FALSE)),
  component_simplify = function(case) component_simplify(fit_pca(case$x, weights = case$w)),
  component_variance = function(case) component_variance(fit_pca(case$x, center = FALSE)),
  cross_validate = function(case) {
    cross_validate(y ~ ., with_y(case), fit_knn, list(k = 1:2), 2, weights = case$w)
  },
  discover_features = function(case) {
    discover_features(y ~ ., with_y(case), poisson, weights = case$w)
  },
  distance_matrix = function(case) distance_matrix(case$x),
  distance_matrix.cosine = function(case) distance_matrix(case$x, first_row(case), "cosine"),
  distance_matrix.gower = function(case) distance_matrix(case$x, metric = "gower"),
  distance_matrix.minkowski = function(case) distance_matrix(case$x, metric = "minkowski", p = 3),
  distance_neighbors = function(case) distance_neighbors(case$x, k = 2),
  distance_neighbors.braycurtis = function(case) {
    distance_neighbors(case$x, case$x, 1, "braycurtis")
  },
  drop_training = function(case) drop_training(fit_pam(case$x, 2, weights = case$w)),
  feat_age = function(case) {
    fit_features(feat_age(feat_plan(y ~ .), 1, at = as.Date("2030-01-01")), with_y(as_dates(case)))
  },
  feat_bin = step_call(feat_bin),
  feat_bin.width = step_call(feat_bin, method = "width"),
  feat_bin.supervised = step_call(feat_bin, method = "supervised"),
  feat_cap = step_call(feat_cap),
  feat_change = step_call(feat_change, 2, 3),
  feat_cluster = step_call(feat_cluster, 2, cols = 1:2),
  feat_combine = step_call(feat_combine, cols = 1:2),
  feat_discover = step_call(feat_discover, cols = 1:2),
  feat_impute = step_call(feat_impute, indicator = TRUE),
  feat_impute.pca = function(case) step_call(feat_impute, "pca", cols = 1:3)(with_holes(case)),
  feat_log = step_call(feat_log),
  feat_lookup = step_call(feat_lookup, data.frame(x1 = 1:3, z = 4:6), fill = 0),
  feat_lump = step_call(feat_lump, min_share = 0.2),
  feat_lump.groups = step_call(feat_lump, groups = 2),
  feat_mutate = function(case) fit_features(feat_mutate(feat_plan(y ~ .), z = x1), with_y(case)),
  feat_neighbors = step_call(feat_neighbors, k = 1, cols = 1:2),
  feat_territory = function(case) {
    if (is.data.frame(case$x)) {
      case$x <- vctrs::new_data_frame(c(case$x, list(key = nth_column(case, 1))))
    }
    fit_features(feat_territory(feat_plan(y ~ .), key, 1:2, k = 2), with_y(case))
  },
  feat_onehot = step_call(feat_onehot),
  feat_percentile = step_call(feat_percentile),
  feat_plan = function(case) feat_reduce(feat_target(feat_plan(y ~ ., folds = case$y), 3), 1:2),
  feat_rate = step_call(feat_rate, per = 2),
  feat_reduce = step_call(feat_reduce, cols = 1:2),
  feat_scale = step_call(feat_scale),
  feat_select = function(case) fit_features(feat_select(feat_plan(y ~ .)), with_y(case)),
  feat_target = step_call(feat_target),
  feat_text_pair = function(case) step_call(feat_text_pair, cols = 1:2)(as_words(case)),
  fit_features = function(case) fit_features(feat_plan(y ~ .), with_y(case)),
  fit_glm = function(case) fit_glm(y ~ ., with_y(case), poisson, case$w),
  fit_glm.negbin = function(case) fit_glm(y ~ . - 1, with_y(case), "negbin", case$w),
  fit_glm.tweedie = function(case) fit_glm(y ~ ., with_y(case), "tweedie", case$w),
  fit_hclust = function(case) fit_hclust(case$x, weights = case$w),
  fit_hclust.single = function(case) fit_hclust(case$x, "single", scale = FALSE),
  fit_hclust.ward = function(case) fit_hclust(case$x, "ward", weights = case$w),
  fit_hclust.centroid = function(case) fit_hclust(case$x, "centroid", weights = case$w),
  fit_hclust.divisive = function(case) fit_hclust(case$x, "divisive", "gower"),
  fit_kmeans = function(case) fit_kmeans(case$x, 2, weights = case$w),
  fit_kmeans.gaps = function(case) fit_kmeans(with_holes(case)$x, 2, weights = case$w),
  fit_kmeans.unscaled = function(case) fit_kmeans(case$x, 1, scale = FALSE),
  fit_kmeans.starts = function(case) {
    fit_kmeans(case$x, 3, weights = case$w, starts = 3, search = FALSE)
  },
  fit_knn = function(case) fit_knn(case$x, case$class, k = 2, weights = case$w),
  fit_knn.regression = function(case) fit_knn(y ~ ., with_y(case), k = 2, kernel = "distance"),
  fit_lda = function(case) fit_lda(case$x, case$class, weights = case$w),
  fit_lsi = function(case) fit_lsi(nth_column(as_words(case), 1), 1),
  fit_lsi.counts = function(case) fit_lsi(case$x, 1, "count"),
  fit_mds = function(case) fit_mds(case$x),
  fit_mds.classical = function(case) fit_mds(case$x, 1, "classical", "manhattan"),
  fit_mds.nonmetric = function(case) fit_mds(case$x, 1, "nonmetric", scale = FALSE),
  fit_mds.sammon = function(case) fit_mds(case$x, 2, "sammon"),
  fit_nmf = function(case) fit_nmf(case$x, 2),
  fit_pam = function(case) fit_pam(case$x, 2, weights = case$w),
  fit_pam.gaps = function(case) fit_pam(with_holes(case)$x, 2, weights = case$w),
  fit_pca.gaps = function(case) fit_pca(with_holes(case)$x, weights = case$w),
  fit_pca = function(case) fit_pca(case$x, weights = case$w),
  fit_pcr = function(case) fit_pcr(case$x, case$y, weights = case$w),
  fit_pls = function(case) fit_pls(case$x, case$y, rank = 2, scale = FALSE, weights = case$w),
  fit_ppr = function(case) fit_ppr(case$x, case$y, terms = 1, weights = case$w),
  fit_qda = function(case) fit_qda(case$x, case$class, shrinkage = 0.1, weights = case$w),
  fit_regions = function(case) {
    places <- if (is.data.frame(case$x)) .subset(case$x, names(case$x) %in% c("x1", "x2"))
    fit_regions(case$x, 2, coords = vctrs::new_data_frame(as.list(places)), weights = case$w)
  },
  group_summary.time = function(case) {
    stats <- c("n", "sd", "median", "last", "n_distinct")
    group_summary(
      with_y(case),
      ncol(with_y(case)),
      2,
      stats,
      case$w,
      time = 1,
      at = 9,
      window = c(3, Inf)
    )
  },
  group_summary = function(case) {
    group_summary(with_y(case), 1, stats = c("n", "mean", "sd", "median", "mode"), weights = case$w)
  },
  knn_add = function(case) knn_add(fit_knn(y ~ ., with_y(ordinary_case())), with_y(case)),
  check_answer = function(case) {
    capture.output(right <- check_answer(practice("linkage"), nth_column(case, 1)[1]))
    right
  },
  practice = function(case) practice(if (identical(case, ordinary_case())) "linkage" else case$x),
  practice_exam = function(case) {
    practice_exam(3, if (identical(case, ordinary_case())) "SRM" else case$x)
  },
  practice_topics = function(case) practice_topics(if (!identical(case, ordinary_case())) case$x),
  quiz = function(case) {
    quiz(n = 0, progress = if (identical(case, ordinary_case())) answered() else case$x)
  },
  rank_interactions = function(case) {
    rank_interactions(fit_glm(y ~ ., with_y(ordinary_case()), poisson), with_y(case))
  },
  rating_table = function(case) {
    rating_table(fit_glm(y ~ ., with_y(case), poisson, case$w), with_y(case))
  },
  score_features = function(case) score_features(y ~ ., with_y(case), weights = case$w),
  score_predictions = function(case) score_predictions(case$y, nth_column(case, 1), case$w),
  score_predictions.class = function(case) score_predictions(case$class, rev(case$class), case$w),
  select_exhaustive = function(case) select_exhaustive(y ~ ., with_y(case), weights = case$w),
  select_filter = function(case) select_filter(y ~ ., with_y(case, case$class), weights = case$w),
  select_lasso = function(case) select_lasso(y ~ ., with_y(case), weights = case$w),
  select_lasso.ridge = function(case) {
    select_lasso(y ~ ., with_y(case), weights = case$w, alpha = 0, nlambda = 10, nfolds = 3)
  },
  select_stepwise.cp = function(case) {
    select_stepwise(y ~ ., with_y(case), criterion = "cp", weights = case$w)
  },
  select_stepwise = function(case) select_stepwise(y ~ ., with_y(case), poisson, weights = case$w),
  split_folds = function(case) split_folds(case$x, 2, strata = nth_column(case, 1)),
  split_folds.time = function(case) split_folds(case$x, 2, time = nth_column(case, 1)),
  split_holdout = function(case) split_holdout(case$x, group = nth_column(case, 1)),
  step_features = function(case) {
    recipe <- recipes::recipe(y ~ ., with_y(ordinary_case()))
    step_features(recipe, if (identical(case, ordinary_case())) feat_plan(y ~ .) else case$x, "id")
  },
  text_compare = function(case) {
    text_compare(nth_column(as_words(case), 1), nth_column(as_words(case), 2))
  },
  text_matrix = function(case) text_matrix(nth_column(as_words(case), 1)),
  work_hclust = function(case) work_hclust(case$x),
  work_information = function(case) work_information(nth_column(case, 1), case$class),
  work_kmeans = function(case) work_kmeans(case$x, alternating(case)),
  work_knn = function(case) work_knn(case$x, case$class, first_row(case), 1),
  work_lda = function(case) work_lda(1, utils::head(nth_column(case, 1), 2), 1),
  work_linkage = function(case) work_linkage(case$x, 1, 2),
  work_pca = function(case) work_pca(case$x),
  work_scores = function(case) work_scores(case$x, c(0.6, 0, 0.8)),
  work_silhouette = function(case) work_silhouette(case$x, alternating(case)),
  work_svd = function(case) work_svd(case$x, 1),
  work_variation = function(case) work_variation(case$x, alternating(case)),
  work_bins = function(case) work_bins(nth_column(case, 1), 2, "supervised", case$y),
  work_correlation = function(case) work_correlation(nth_column(case, 1), case$y),
  work_credibility = function(case) {
    work_credibility(nth_column(case, 1), alternating(case), case$w)
  },
  work_eigen = function(case) work_eigen(utils::head(case$x, 3)),
  work_elbow = function(case) work_elbow(variances = nth_column(case, 1)),
  work_lift = function(case) work_lift(case$y, nth_column(case, 1)),
  work_mds = function(case) work_mds(utils::head(case$x, 4), cbind(1:4, c(0, 2, 0, 1))),
  work_pam = function(case) work_pam(case$x, 1:2, 1),
  work_scale = function(case) work_scale(nth_column(case, 1)),
  work_selection = function(case) work_selection(y ~ ., with_y(case)),
  work_text = function(case) work_text(utils::head(nth_column(as_words(case), 1), 1), "w1 w9")
)

# Fits whose formulas and steps take constants and functions from where they were made.
computing_calls <- local(envir = new.env(parent = globalenv()), {
  cap <- 9
  halve <- function(values) values / 2
  rated <- function(case) {
    data.frame(case$x, y = case$y, class = case$class, w = seq_along(case$y) %% 4)
  }
  terms <- ~ poly(x1, 2) + pmin(x2, cap) * ordered(round(x3 * cap) %% 2) + halve(x3)
  list(
    computed.lda = function(case) fit_lda(update(terms, class ~ .), rated(case), shrinkage = 0.1),
    computed.knn = function(case) fit_knn(update(terms, log(y + cap) ~ .), rated(case)),
    computed.selection = function(case) {
      formula <- update(terms, y ~ . + offset(log(x1)))
      select_stepwise(formula, rated(case), poisson, min_size = 4, weights = "w")
    },
    computed.plan = function(case) {
      feat_plan(log(y + cap) ~ x1 + x2 + x3) |>
        feat_mutate(z = halve(pmin(x1, cap))) |>
        feat_cluster(c(x2, x3), 2, fit_pam) |>
        feat_onehot(cluster) |>
        feat_reduce(c(x1, z), rank = 1) |>
        fit_features(rated(case))
    },
    computed.database = function(case) {
      con <- DBI::dbConnect(RSQLite::SQLite())
      on.exit(DBI::dbDisconnect(con))
      fit_kmeans(dplyr::copy_to(con, case$x, "book"), 2)
    }
  )
})

has_method <- function(generic, object) {
  methods <- getNamespaceInfo("occam", "S3methods")
  any(methods[, 1] == generic & methods[, 2] %in% grep("occam", class(object), value = TRUE))
}

# The case's rows, in the form that the fit learned from.
newdata_for <- function(fit, case) {
  kind <- if (inherits(fit, "occam_features")) c(lapply(fit$occam$steps, `[[`, "kind"), "")[[1]]
  if (inherits(fit, "occam_lsi") && !is.null(fit$occam$idf)) {
    return(nth_column(as_words(case), 1))
  }
  if (identical(kind, "territory")) {
    case$x$key <- case$x$x1
  }
  with_y(switch(c(kind, "")[1], age = as_dates(case), text_pair = as_words(case), case))
}

# The calls that need no package that is absent.
available_calls <- function() {
  needs <- c(
    as_sql = "RSQLite",
    step_features = "recipes",
    text_matrix = "Matrix",
    fit_lsi = "Matrix"
  )
  absent <- names(needs)[!vapply(needs, requireNamespace, TRUE, quietly = TRUE)]
  export_calls[!sub("[.].*", "", names(export_calls)) %in% absent]
}

# What a saved object must still answer: its predictions, or else its tidy form.
answer_of <- function(object, case) {
  if (inherits(object, "occam_plan")) {
    return(fitted(withr::with_seed(1, fit_features(object, with_y(case)))))
  }
  uses <- next_calls(object, case)
  answer <- uses[["predict"]] %||% uses[["tidy"]] %||% unclass
  suppressWarnings(answer(object), classes = "occam_training_rows")
}

# What a user may do next with a result, as functions of it.
next_calls <- function(object, case) {
  cut <- if (inherits(object, "hclust")) list(k = 2)
  newdata <- newdata_for(object, case)
  calls <- list(
    print = function(object) capture.output(print(object)),
    summary = function(object) capture.output(print(summary(object))),
    tidy = tidy,
    glance = glance,
    augment = function(object) do.call(augment, c(list(object), cut)),
    predict = function(object) do.call(predict, c(list(object, newdata), cut)),
    plot = plot,
    biplot = function(object) do.call(biplot, c(list(object), cut)),
    scree = scree
  )
  calls[vapply(names(calls), has_method, TRUE, object)]
}
