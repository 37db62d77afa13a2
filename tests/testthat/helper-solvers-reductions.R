solver_rows <- function(n, columns = 2) {
  matrix(n, ncol = columns, byrow = TRUE)
}

solver_percent <- function(variances, which) {
  stopifnot(variances > -1e-9)
  100 * sum(variances[which]) / sum(variances)
}

# The corner of a falling curve is its farthest point below the line that joins its ends.
solver_corner <- function(y) {
  solver_least(y - seq(y[1], tail(y, 1), length.out = length(y)))
}

# Numbers with no pattern, which give a matrix its greatest possible rank.
solver_noise <- function(rows, columns) {
  matrix(sin(seq_len(rows * columns)^2.5), rows)
}

solver_rank <- function(x) {
  sum(prcomp(x)$sdev > 1e-8)
}

reduction_solvers <- list(
  larger_eigenvalue = function(n, ...) max(eigen(solver_rows(n))$values),
  eigenvector_ratio = function(n, ...) {
    found <- eigen(solver_rows(n[1:4]))
    v <- found$vectors[, solver_least(-found$values)]
    v[2] / v[1]
  },
  rebuilt_entry = function(n, ...) {
    v <- matrix(n[5:8], 2)
    (v %*% diag(n[3:4]) %*% solve(v))[1, 2]
  },
  remaining_eigenvalue = function(n, ...) max(Re(polyroot(c(n[4] / n[5], n[5] - n[3], 1)))),
  singular_value = function(n, ...) norm(solver_rows(n), "2"),
  rank_one_error = function(n, ...) {
    x <- solver_rows(n)
    sum((x - x %*% tcrossprod(svd(x)$v[, 1]))^2)
  },
  low_rank_entry = function(n, ...) (max(n[3:4]) * outer(n[5:6], n[7:8]))[n[9], n[10]],
  factor_product = function(n, ...) {
    (solver_rows(n[1:6]) %*% solver_rows(n[7:12], 3))[n[13], n[14]]
  },
  projection = function(n, ...) lm.fit(cbind(n[4:6]), n[1:3])$fitted.values[1],
  kept_share = function(n, ...) solver_percent(svd(diag(n))$d^2, 1:2),
  share_of_rows = function(d, ...) solver_percent(prcomp(solver_points(d))$sdev^2, 1),
  share_of_covariance = function(d, ...) solver_percent(eigen(solver_square(d))$values, 1),
  share_when_scaled = function(d, ...) solver_percent(eigen(cov2cor(solver_square(d)))$values, 1),
  cumulative_share = function(n, ...) solver_percent(sort(n, TRUE), 1:2),
  share_of_deviations = function(n, ...) solver_percent(n^2, 2),
  share_of_leading = function(n, ...) {
    rest <- n[1] - sum(n[-1])
    stopifnot("No PCA has these variances." = rest > -1e-9 && rest < (n[1] - 3) * n[4] + 1e-9)
    solver_percent(c(n[-1], rest), 3:4)
  },
  centred_score = function(n, d, ...) {
    x <- solver_points(d)
    stopifnot("The points have other loadings." = abs(abs(prcomp(x)$rotation[1]) - abs(n)) < 0.006)
    scale(x, scale = FALSE)["P", ] %*% c(n, sin(acos(n)))
  },
  standardised_score = function(d, ...) {
    scale(t(d$policy), d$mean, d$`standard deviation`) %*% d$loading
  },
  second_score = function(n, ...) {
    second <- qr.Q(qr(n[3:4]), complete = TRUE)[, 2]
    sign(second[1]) * second %*% (n[5:6] - n[1:2])
  },
  unit_length = function(n, ...) solver_root(function(x) sum(c(n, x)^2) - 1, c(-1, 0)),
  right_angle = function(n, ...) solver_root(function(x) sum(n[1:3] * c(n[4:5], x))),
  loading_of_direction = function(n, ...) abs(eigen(tcrossprod(n))$vectors[1]),
  rebuilt_value = function(n, ...) (n[1:2] + n[3:4] * n[5:6] * n[7])[2],
  rank_by_share = function(n, ...) {
    variances <- head(n, -1)
    shares <- sapply(seq_along(variances), function(k) solver_percent(variances, 1:k))
    min(which(shares > tail(n, 1) - 1e-9))
  },
  rank_by_elbow = function(n, ...) solver_corner(n) - 1,
  most_components = function(n, ...) solver_rank(solver_noise(n[1], n[2])),
  components_of_indicators = function(n, ...) {
    cells <- expand.grid(seq_len(n[3]), seq_len(n[4]))
    cells <- cells[rep_len(seq_len(nrow(cells)), n[1]), ]
    solver_rank(cbind(solver_noise(n[1], n[2]), diag(n[3])[cells[[1]], ], diag(n[4])[cells[[2]], ]))
  },
  share_of_scores = function(d, ...) solver_percent(prcomp(d[-1])$sdev^2, 2),
  variance_of_score = function(n, d, ...) sum((chol(solver_square(d)) %*% n)^2),
  raw_stress = function(n, d, ...) sum((as.dist(solver_square(d)) - dist(n))^2),
  kruskal_stress = function(n, d, ...) {
    map <- solver_dist(solver_rows(n))
    norm(solver_square(d) - map, "F") / norm(map, "F")
  }
)
