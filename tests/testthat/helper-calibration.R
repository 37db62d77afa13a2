# Simulations of everything that decides for the user. The tests run a few, and
# tools/bench/calibration.R runs many.

outcome_kinds <- c("gaussian", "binary", "counts", "amounts", "sparse")

# An outcome `y` that depends on the number `x` and the factor `g` only if the signal is `planted`.
# Counts have an exposure `e`, which depends on both either way. `z` is noise.
simulated_outcome <- function(kind, planted, rows = 3000) {
  count <- if (kind == "sparse") 200 else 8
  level <- sample(count, rows, TRUE, 1 / seq_len(count)^(kind == "sparse"))
  data <- data.frame(x = rnorm(rows), z = rnorm(rows), g = paste0("g", level))
  sides <- level %% 2 - 0.5
  eta <- planted * (0.5 * data$x + 1.2 * sides)
  exposed <- kind %in% c("counts", "sparse")
  if (exposed) {
    data$e <- plogis(data$x + 2 * sides + rnorm(rows))
  }
  data$y <- switch(
    kind,
    gaussian = eta / 3 + rnorm(rows),
    binary = runif(rows) < 0.03 * exp(eta),
    amounts = exp(eta / 2 + rnorm(rows, 7, 1.2)),
    rpois(rows, 0.2 * data$e * exp(eta))
  )
  family <- switch(
    kind,
    gaussian = gaussian(),
    binary = binomial(),
    amounts = Gamma("log"),
    poisson()
  )
  list(data = data, family = family, exposure = if (exposed) "e")
}

stepped <- function(case, formula, step, ...) {
  plan <- step(feat_plan(formula, exposure = case$exposure), ...)
  fitted(fit_features(plan, case$data))
}

# Whether a GLM finds that the first made `column` raises the outcome, or lowers it, at the 5%
# level.
glm_believes <- function(case, data, column) {
  data$made <- as.double(data[[grep(column, names(data))[1]]])
  fit <- fit_glm(y ~ made, data, case$family, exposure = case$exposure)
  isTRUE(tidy(fit)$p.value[2] < 0.05)
}

keeps_x <- function(select, ...) {
  function(case) {
    "x" %in% select(y ~ x + z, case$data, case$family, ..., exposure = case$exposure)$selected
  }
}

filter_keeps <- function(formula) {
  function(case) length(select_filter(formula, case$data, exposure = case$exposure)$selected) > 0
}

# Each has the `nominal` rate at which it may find something in noise.
decider <- function(nominal, finds) list(nominal = nominal, finds = finds)

# Two rows each see the other's outcome, which can double the variance of a test of their feature.
out_of_fold_rate <- 2 * pnorm(qnorm(0.025) / sqrt(2))

# An exposure weights the rate.
keeps_component <- function(fit) {
  function(case) {
    rate <- case$data$y / if (is.null(case$exposure)) 1 else case$data$e
    fit(case$data[c("x", "z")], rate, weights = case$data$e)$rank > 0
  }
}

outcome_deciders <- list(
  "select_filter(), a number" = decider(0.05, filter_keeps(y ~ x)),
  "select_filter(), a factor" = decider(0.05, filter_keeps(y ~ g)),
  "feat_select()" = decider(0.05, function(case) "x" %in% names(stepped(case, y ~ x, feat_select))),
  "feat_bin(), supervised" = decider(0.05, function(case) {
    is.factor(stepped(case, y ~ x, feat_bin, x, method = "supervised")$x)
  }),
  "feat_lump(groups = 4)" = decider(0.05, function(case) {
    is.factor(stepped(case, y ~ g, feat_lump, g, groups = 4)$g)
  }),
  "feat_territory()" = decider(0.05, function(case) {
    # The map's areas are cells of x and z.
    case$data <- transform(case$data, x = round(2 * x), z = round(2 * z))
    case$data$key <- paste(case$data$x, case$data$z, sep = "/")
    is.factor(stepped(case, y ~ key + x + z, feat_territory, key, c(x, z), k = 2)$territory)
  }),
  "feat_target()" = decider(out_of_fold_rate, function(case) {
    glm_believes(case, stepped(case, y ~ g, feat_target, g), "^g")
  }),
  "feat_neighbors(k = 50)" = decider(out_of_fold_rate, function(case) {
    glm_believes(case, stepped(case, y ~ x, feat_neighbors, x, k = 50), "^nn_mean")
  }),
  "feat_reduce(), supervised" = decider(out_of_fold_rate, function(case) {
    scores <- if (is.logical(case$data$y)) {
      stepped(case, y ~ x + z, feat_reduce, c(x, z), fit_lda)
    } else {
      stepped(case, y ~ x + z, feat_reduce, c(x, z), fit_ppr, terms = 1)
    }
    glm_believes(case, scores, "^(PP|LD)")
  }),
  "discover_features()" = decider(0.05, function(case) {
    nrow(discover_features(y ~ x + z + g, case$data, case$family, case$exposure)$features) > 0
  }),
  "rank_interactions()" = decider(0.05, function(case) {
    # What is planted in x becomes a product of two columns.
    data <- transform(case$data, x = x * sign(z), z = sign(z))
    fit <- fit_glm(y ~ x + z, data, case$family, exposure = case$exposure)
    rank_interactions(fit, data)$p_value < 0.05
  }),
  "select_stepwise(), AIC" = decider(0.157, keeps_x(select_stepwise)),
  "select_exhaustive(), BIC" = decider(0.005, keeps_x(select_exhaustive, criterion = "bic")),
  "select_lasso()" = decider(0.16, keeps_x(select_lasso)),
  "fit_pcr()" = decider(0.16, keeps_component(fit_pcr)),
  "fit_pls()" = decider(0.16, keeps_component(fit_pls)),
  "cross_validate(), simplest" = decider(0.16, function(case) {
    models <- list(small = y ~ z, large = y ~ z + x)
    with(
      case,
      cross_validate(models, data, fit_glm, exposure = exposure, family = family)
    )$simplest[2]
  })
)

# Six columns of one kind. They are independent, or if `planted` show three groups of rows, each
# high in its own two columns.
simulated_table <- function(kind, planted, rows = 400) {
  high <- planted * outer(sample(3, rows, TRUE), rep(1:3, 2), "==")
  size <- length(high)
  values <- switch(
    kind,
    gaussian = rnorm(size, 4 * high),
    binary = as.double(runif(size) < 0.05 + 0.9 * high),
    counts = rpois(size, runif(size, 0.5, 1) * (2 + 15 * high)),
    amounts = rlnorm(size, 2.5 * high, 0.5),
    sparse = ifelse(high & runif(size) < 0.9, "top", sample(letters[1:8], size, TRUE, 1 / 1:8))
  )
  as.data.frame(matrix(values, rows))
}

finds_clusters <- function(rule) {
  function(table, planted) {
    k <- glance(choose_k(table, 1:6, rule = rule))$k
    if (planted) k == 3 else k > 1
  }
}

table_deciders <- list(
  "choose_k(), elbow" = decider(0.05, finds_clusters("elbow")),
  "choose_k(), silhouette" = decider(0.05, finds_clusters("silhouette")),
  "choose_k(), gap" = decider(0.05, finds_clusters("gap")),
  "choose_rank(), parallel" = decider(0.05, function(table, planted) {
    rank <- sum(which(choose_rank(table, rule = "parallel")$chosen))
    if (planted) rank == 2 else rank > 0
  })
)

# The share of `runs` in which each decider finds something.
finding_rates <- function(kind, planted, runs, only = "") {
  wanted <- function(deciders) deciders[grepl(only, names(deciders))]
  found <- replicate(runs, simplify = FALSE, {
    case <- simulated_outcome(kind, planted)
    table <- simulated_table(kind, planted)
    c(
      vapply(wanted(outcome_deciders), function(each) each$finds(case), NA),
      vapply(wanted(table_deciders), function(each) each$finds(table, planted), NA)
    )
  })
  rowMeans(do.call(cbind, found))
}

nominal_rates <- vapply(c(outcome_deciders, table_deciders), `[[`, 0, "nominal")
