solver_width_bins <- function(x, bins) {
  breaks <- seq(min(x), max(x), length.out = bins + 1)
  lapply(c(TRUE, FALSE), function(right) cut(x, breaks, FALSE, TRUE, right))
}

solver_indicators <- function(levels) {
  vapply(levels, function(count) ncol(contr.treatment(count)), 1)
}

feature_solvers <- list(
  z_score = function(n, ...) scale(head(n, -1))[match(tail(n, 1), n)],
  z_new_row = function(n, ...) (tail(n, 1) - mean(head(n, -1))) / sd(head(n, -1)),
  z_from_sums = function(n, ...) {
    (n[4] - n[2] / n[1]) / sqrt((n[1] * n[3] - n[2]^2) / (n[1] * (n[1] - 1)))
  },
  z_undone = function(n, ...) qnorm(pnorm(n[1]), n[2], sqrt(n[3])),
  percentile_of_rows = function(n, ...) 100 * mean(n[1 + seq_len(n[1])] < tail(n, 1)),
  percentile_of_exposure = function(n, d, ...) 100 * mean(rep(d$power, d$exposure) < n),
  pooled_rate = function(d, ...) weighted.mean(12 * d$claims / d$months, d$months),
  relativity = function(d, ...) {
    exp(coef(lm(log(claims / exposure) ~ area, d))[["areaurban"]])
  },
  completed_age = function(d, text, ...) {
    # Month names are matched here, because as.Date() would read them in the user's language.
    date <- function(x) {
      parts <- strsplit(x, " ")[[1]]
      as.Date(paste(parts[3], match(parts[2], month.name), parts[1], sep = "-"))
    }
    start <- date(solver_matches(text, "\\d+ \\w+ \\d{4}"))
    sum(vapply(d$born, function(born) length(seq(date(born), start, "year")) - 1, 1))
  },
  mean_ratio = function(d, ...) mean(d$loan / d$value),
  indicator_count = function(n, ...) 1 + n[1] + sum(solver_indicators(n[-1])),
  combined_levels = function(n, ...) solver_indicators(n[1] * n[2] - n[3]),
  rebased = function(n, ...) {
    region <- factor(c("North", "East", "West"), c("East", "North", "West"))
    coef(lm(n[1] + c(0, n[2:3]) ~ region))[["regionWest"]]
  },
  width_cut = function(n, ...) {
    seq(min(head(n, -1)), max(head(n, -1)), length.out = tail(n, 1) + 1)[3]
  },
  width_mean = function(d, ...) {
    solver_agreed(lapply(solver_width_bins(d$x, 3), function(bin) mean(d$y[bin == 3])))
  },
  weight_rate = function(d, ...) {
    d <- d[order(d$age), ]
    last <- which(3 * cumsum(d$exposure) == sum(d$exposure))
    stopifnot(length(last) == 1)
    sum(d$claims[1:last]) / sum(d$exposure[1:last])
  },
  best_cut = function(d, ...) min(sapply(sort(d$x)[-1], function(at) solver_rss(d$y, d$x < at))),
  lognormal_mean = function(n, ...) {
    density <- function(z) exp(n[1] + n[2] * n[4] + n[3] * z) * dnorm(z)
    integrate(density, -12, 12, rel.tol = 1e-10)$value
  },
  log_effect = function(n, ...) 100 * (exp(n[1])^n[2] - 1),
  total_by_policy = function(n, d, ...) {
    mean(tapply(d$amount, factor(d$policy, seq_len(n)), sum, default = 0))
  },
  weighted_group_mean = function(d, ...) mean(rep(d$`mean size`, d$claims * (d$region == "North"))),
  modal_value = function(d, ...) {
    counts <- table(d$excess[d$region == "North"])
    as.double(names(counts)[solver_least(-counts)])
  },
  pivot_cell = function(d, ...) {
    100 * prop.table(xtabs(amount ~ region + cause, d), 1)["North", "water"]
  },
  out_of_fold = function(n, d, ...) predict(lm(y ~ region, d[d$fold != d$fold[n], ]), d[n, ]),
  smoothed = function(n, ...) mean(rep(n[2:3], n[c(1, 4)])),
  unseen_level = function(d, ...) mean(rep(d$mean, d$rows)),
  neighbour_feature = function(n, d, ...) mean(d$y[-n][solver_nearest(abs(d$x[-n] - d$x[n]), 3)]),
  bray_curtis = function(d, ...) 1 - 2 * sum(sapply(d[-1], min)) / sum(d[-1]),
  shared_words = function(text, ...) length(Reduce(intersect, solver_quoted(text))),
  tf_idf = function(n, ...) -n[4] * log(n[2] / n[1]),
  tf_idf_cosine = function(d, ...) cov2cor(crossprod(cbind(d$first, d$second) * d$IDF))[1, 2],
  mean_vectors = function(d, text, ...) {
    dist(t(sapply(solver_quoted(text), function(words) colMeans(solver_points(d)[words, ]))))
  },
  levenshtein = function(text, ...) {
    plates <- solver_matches(text, "(?<=once as )\\w+")
    utils::adist(plates[1], plates[2])
  }
)
