solver_log_odds <- function(d, x, variance) {
  joint <- log(d$prior) + dnorm(x, d$mean, sqrt(variance), log = TRUE)
  joint[d$class == "high"] - joint[d$class == "low"]
}

solver_knn <- function(x, y, place, k, method = "euclidean") {
  mean(y[solver_nearest(solver_from(place, x, method), k)])
}

# The signed area of a polygon, which is positive if its corners run anticlockwise.
solver_area <- function(x, y) {
  sum(x * c(y[-1], y[1]) - y * c(x[-1], x[1])) / 2
}

solver_covariances <- function(predictors) {
  sum(upper.tri(diag(predictors), diag = TRUE))
}

classifier_solvers <- list(
  lda_posterior = function(n, d, ...) plogis(solver_log_odds(d, n[2], n[1])),
  qda_posterior = function(n, d, ...) plogis(solver_log_odds(d, n, d$variance)),
  lda_in_plane = function(n, d, ...) {
    joint <- log(d$prior) - mahalanobis(solver_points(d), n[3:4], diag(n[1:2])) / 2
    joint[["high"]] - joint[["low"]]
  },
  lda_score = function(n, ...) {
    log(n[2] * dnorm(n[4], n[1], sqrt(n[3])) / dnorm(n[4], 0, sqrt(n[3])))
  },
  lda_boundary = function(n, d, ...) solver_root(function(x) solver_log_odds(d, x, n)),
  pooled_variance = function(d, ...) mean(rep(d$variance, d$rows - 1)),
  lda_parameters = function(n, ...) prod(n) + solver_covariances(n[2]),
  qda_parameters = function(n, ...) (n[1] - 1) * solver_covariances(n[2]),
  knn_mean = function(n, d, ...) solver_knn(solver_points(d), d$y, n[1:2], n[3]),
  knn_manhattan = function(n, d, ...) solver_knn(solver_points(d), d$y, n[1:3], n[4], "manhattan"),
  knn_scaled = function(n, d, ...) {
    solver_knn(scale(solver_points(d), FALSE, n[1:2]), d$y, n[3:4] / n[1:2], n[5])
  },
  knn_vote = function(n, d, ...) solver_knn(solver_points(d), d$outcome == "claim", n[2:3], n[1]),
  leave_one_out = function(d, ...) {
    fitted <- sapply(seq_along(d$x), function(i) solver_knn(cbind(d$x[-i]), d$y[-i], d$x[i], 1))
    mean((d$y - fitted)^2)
  },
  training_error = function(n, d, ...) {
    mean(round(sapply(d$x, function(x) solver_knn(cbind(d$x), d$class, x, n[1]))) != d$class)
  },
  sensitivity = function(d, ...) mean(rep(d$predicted, d$`truly fraud`) == "fraud"),
  specificity = function(d, ...) mean(rep(d$predicted, d$`truly honest`) == "honest"),
  precision_of_rates = function(n, ...) plogis(qlogis(n[1] / 100) + log(n[2] / (1 - n[3]))),
  roc_point = function(n, d, ...) mean(d$probability[d$claim == 0] > n[2]),
  area_under_curve = function(d, ...) {
    mean(sign(outer(d$probability[d$claim == 1], d$probability[d$claim == 0], "-")) + 1) / 2
  },
  gini_of_curve = function(n, ...) -2 * solver_area(n[c(TRUE, FALSE)], n[c(FALSE, TRUE)]),
  top_lift = function(n, d, ...) {
    top <- d$fifth <= n / 20
    (sum(d$claims[top]) / sum(d$claims)) / (sum(d$policies[top]) / sum(d$policies))
  },
  lorenz_gini = function(d, ...) {
    stopifnot(!anyDuplicated(d$predicted))
    x <- 0:nrow(d) / nrow(d)
    y <- c(0, cumsum(d$actual[order(d$predicted)])) / sum(d$actual)
    stopifnot("The curve crosses the diagonal, so the area has two readings." = y < x + 1e-9)
    2 * solver_area(x, y)
  },
  z_of_variances = function(n, ...) n[2] / (n[2] + n[1] / sum(n[-(1:2)])),
  credibility_premium = function(n, d, ...) {
    weighted.mean(c(n[1], d$`loss per unit`), c(n[2], d$exposure))
  },
  process_variance = function(d, ...) sigma(lm(`loss per unit` ~ group, d, weights = exposure))^2,
  variance_of_means = function(n, d, ...) {
    between <- deviance(lm(`loss per unit` ~ 1, d, weights = exposure))
    pairs <- 2 * sum(combn(d$exposure, 2, prod)) / sum(d$exposure)
    (between - (nrow(d) - 1) * n) / pairs
  },
  z_of_rows = function(d, ...) max(0, 1 - 1 / anova(lm(values ~ ind, stack(d[-1])))$`F value`[1]),
  exposure_needed = function(n, ...) n[1] * exp(qlogis(n[3]) - qlogis(n[2]))
)
