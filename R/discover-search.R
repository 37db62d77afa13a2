# One search, on the rows of a `problem` that have weight. Each round proposes candidates, and then
# chooses among them and the features so far, at a threshold that falls from round to round.
#   problem   the `table` of discover-columns.R, the rows and the family as the GLM engine has them,
#             and the user's `degree`, `most` features and `directions`
#   model     a set of features, as in discover-features.R
#   working   its linear predictor `eta`, and what the GLM engine gives for that
#   hinted    columns whose product with another stood out, if there are too many to try all

# A feature's price is this, the prices of its atoms, and more for each atom after the first.
base_price <- 2

# The best of many candidates overstates its effect. So a coefficient shrinks by this share of its
# threshold over its statistic, which leaves little of one that only just passes.
discount_share <- 0.9

product_price <- function(problem) {
  1.5 * (1 + log(length(problem$table$sizes)) / 2)
}

feature_prices <- function(problem, set) {
  base_price +
    over_atoms(set$parts, set$atoms$price) +
    product_price(problem) * pmax(rowSums(set$parts > 0) - 1, 0)
}

new_search <- function(problem, model) {
  with_model(list(problem = problem, rows = sum(problem$weights > 0)), model)
}

with_model <- function(search, model) {
  problem <- search$problem
  eta <- feature_sums(problem$table, model, problem$offset)
  search[c("model", "working")] <- list(model, c(row_scores(problem, eta), list(eta = eta)))
  search
}

# Pearson's, with each row counted by its information, so that one claim on a short policy is no
# outlier.
search_dispersion <- function(search) {
  left <- max(1 - nrow(search$model$parts) / search$rows, 0.2)
  max(search$working$squares / search$working$mass / left, search$problem$least_dispersion)
}

search_round <- function(search, threshold) {
  search <- with_credibility(search)
  choose_among(search, proposed_features(search, threshold), threshold)
}

# The curvature comes from a sample of this many rows. The scores come from them all.
curvature_rows <- 20000

feature_moments <- function(search, set, size = curvature_rows) {
  found <- .Call(
    C_feature_moments,
    search$problem$table,
    set$atoms,
    set$parts,
    search$working,
    size,
    job()
  )
  if (size > 0 && found$step > 0) {
    # Two features may differ only in rows that were not drawn, so each gets part of one such row.
    heights <- ifelse(found$gram[, 1] > 0, diag(found$gram) / found$gram[, 1], 1)
    diag(found$gram) <- diag(found$gram) + found$step / 2 * c(0, heights[-1])
  }
  found
}


# The least that a product may be in its typical row, of those where it is not zero.
least_height <- 0.2

# Whether a feature rests on too few rows for its statistic to be trusted. So does a product of
# slopes whose rows all lie near zero, where a new row could have many times the effect that they
# showed.
is_thin <- function(gram, set, problem) {
  heights <- diag(gram) / gram[, 1]
  !(gram[, 1] > 0 &
    gram[, 1] > heights * problem$least_share * gram[1, 1] &
    heights >= least_height * (set$parts[, 2] > 0))
}

choose_among <- function(search, pool, threshold) {
  problem <- search$problem
  # A step that had to be shortened leaves the choice unfinished.
  for (turn in 1:8) {
    dispersion <- search_dispersion(search)
    moments <- feature_moments(search, pool)
    prices <- threshold * feature_prices(problem, pool)
    biases <- over_atoms(pool$parts, pool$atoms$bias)
    signs <- feature_signs(pool, problem$directions)
    # The intercept is left out of the product, where a large one would cost digits.
    slopes <- replace(pool$coefficient, 1, 0)
    request <- list(
      gram = moments$gram / dispersion,
      products = drop(moments$gradient + moments$gram %*% slopes) / dispersion,
      thresholds = replace(
        prices + biases,
        is.na(signs) | is_thin(moments$gram, pool, problem),
        Inf
      ),
      discounts = discount_share * prices + biases,
      signs = replace(signs, is.na(signs), 0),
      ridges = pool$ridge / dispersion,
      least_ridge = problem$least_ridge,
      most = min(problem$most, search$rows %/% 3)
    )
    chosen <- .Call(C_choose_features, request, job())
    pool$ridge <- ifelse(is.finite(chosen$ridges), chosen$ridges * dispersion, pool$ridge)
    search <- newton_step(search, pool, chosen$coefficients - slopes, moments)
    if (search$whole_step) {
      break
    }
    pool <- search$model
  }
  search
}

# Moves the coefficients by as much of `change` as keeps the deviance near its quadratic model.
newton_step <- function(search, pool, change, moments) {
  gain <- 2 * sum(moments$gradient * change)
  bend <- sum(change * (moments$gram %*% change))
  before <- search$working$deviance
  for (share in c(2^-(0:30), 0)) {
    model <- replace(pool, "coefficient", list(pool$coefficient + share * change))
    moved <- with_model(search, kept_features(model, c(TRUE, model$coefficient[-1] != 0)))
    excess <- moved$working$deviance - (before - share * gain + share^2 * bend)
    if (isTRUE(excess <= share * bend / 2 + 1e-10 * before)) {
      break
    }
  }
  replace(moved, c("whole_step", "moved"), list(share == 1, share^2 * bend))
}

# Newton's steps with the ridges as they are, until one gains less than `tolerance` dispersions.
settled <- function(search, tolerance) {
  for (iteration in 1:50) {
    model <- search$model
    # On a large table a curvature serves for several steps.
    fresh <- iteration <= 2 ||
      search$rows <= settling_rows ||
      !search$whole_step ||
      length(model$ridge) != nrow(gram)
    moments <- feature_moments(search, model, if (fresh) settling_rows else 0)
    gram <- moments$gram <- moments$gram %||% gram
    change <- solve_ridged(gram, model$ridge, moments$gradient - model$ridge * model$coefficient)
    # A monotone effect may come down to nothing, and no further.
    crossed <- (model$coefficient + change) * feature_signs(model, search$problem$directions) < 0
    change[which(crossed)] <- -model$coefficient[which(crossed)]
    search <- newton_step(search, model, change, moments)
    if (search$moved <= tolerance * search_dispersion(search)) {
      break
    }
  }
  search
}

settling_rows <- 50000

solve_ridged <- function(gram, ridges, right) {
  diag(gram) <- diag(gram) * (1 + 1e-10) + ridges + 1e-300
  root <- .Call(C_cholesky, gram, 0, job())
  backsolve(root, backsolve(root, right, transpose = TRUE))
}
