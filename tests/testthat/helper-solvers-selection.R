solver_bits <- function(counts) {
  -sum(counts * log2(pmax(counts, 1) / sum(counts))) / sum(counts)
}

# The deviance of independence, for each policy and in bits.
solver_information <- function(d) {
  loglin(as.matrix(d[-1]), list(1, 2), print = FALSE)$lrt / (2 * sum(d[-1]) * log(2))
}

solver_models <- function(d) {
  lapply(strsplit(d$predictors, ", "), setdiff, "none")
}

# The rows of the table that a stepwise search visits, as it passes through the `sizes`.
solver_path <- function(d, sizes) {
  models <- solver_models(d)
  path <- which(lengths(models) == sizes[1])
  for (size in sizes[-1]) {
    now <- models[[tail(path, 1)]]
    changes <- vapply(models, function(x) length(c(setdiff(x, now), setdiff(now, x))), 1)
    path <- c(path, solver_least(ifelse(changes == 1 & lengths(models) == size, d$RSS, Inf)))
  }
  path
}

selection_solvers <- list(
  correlation_of_rows = function(d, ...) cor(d$x, d$y),
  correlation_of_sums = function(n, d, ...) {
    s <- setNames(d$value, d$`sum of`)
    products <- matrix(s[c("x squared", "x times y", "x times y", "y squared")], 2)
    cov2cor(products - tcrossprod(s[c("x", "y")]) / n)[1, 2]
  },
  entropy = function(d, ...) solver_bits(colSums(d[-1])),
  conditional_entropy = function(d, ...) solver_bits(colSums(d[-1])) - solver_information(d),
  mutual_information = function(d, ...) solver_information(d),
  forward_count = function(n, ...) 1 + sum(n:1),
  extra_count = function(n, ...) sum(choose(n, 0:n)) - (1 + sum(n:1)),
  stopped_count = function(n, ...) 1 + sum(head(n[1]:1, n[2])),
  subset_count = function(n, ...) 1 + sum(sapply(1:3, function(size) ncol(combn(n, size)))),
  forward_pair = function(d, ...) solver_models(d)[[solver_path(d, 0:2)[3]]],
  backward_pair = function(d, ...) solver_models(d)[[solver_path(d, 4:2)[3]]],
  greedy_gap = function(d, ...) {
    d$RSS[solver_path(d, 0:2)[3]] - min(d$RSS[lengths(solver_models(d)) == 2])
  },
  forward_aic = function(n, d, ...) min(n[1] * log(d$RSS[solver_path(d, 0:3)] / n[1]) + 2 * 1:4),
  aic_of_likelihood = function(n, ...) AIC(structure(n[3], df = n[1] + 1, class = "logLik")),
  bic_of_aic = function(n, ...) {
    BIC(structure(n[1] - n[3] / 2, df = n[1], nobs = n[2], class = "logLik"))
  },
  mallows_cp = function(n, ...) (n[5] + 2 * n[4] * n[3] / (n[1] - n[2] - 1)) / n[1],
  adjusted_r2 = function(n, ...) 1 - (n[3] / (n[2] - n[1] - 1)) / (n[4] / (n[2] - 1)),
  adjusted_undone = function(n, ...) {
    solver_root(function(r2) 1 - (1 - r2) * (n[2] - 1) / (n[2] - n[1] - 1) - n[3])
  },
  penalised_fit = function(n, text, ...) {
    n[5] + n[6] * sum(abs(n[2:4])^if (grepl("lasso", text)) 1 else 2)
  }
)
