# Any GLM in a database. Rows that share every term have one mean, so the engine sums each such
# cell, and the model is fitted to the cells' mean rates. The rest of the deviance is the same under
# any model, and the engine sums that too.

most_cells <- 1e6

fit_glm_cells <- function(formula, data, family, weights, exposure) {
  traits <- traits_of(family)
  if (is.na(traits$variance) || !is.null(shape_estimator(family))) {
    stop_occam(
      "This family needs the rows in memory.",
      i = "Use {.code dplyr::collect()}, or a family whose shape is given, such as
        {.fn quasipoisson}."
    )
  }
  query <- as_query(data)
  read <- read_formula(formula, query$first, column_names_among(weights, exposure))
  unit <- exposure %||% if (takes_offset(family)) logged_column(read$offsets, read$columns)
  pools <- !takes_offset(family) || pools_exposure(traits)
  names <- union(read$columns, intersect(all.vars(as.expression(read$offsets)), names(query$first)))
  names <- if (pools) setdiff(names, setdiff(unit, read$columns)) else union(names, unit)
  query <- with_rates(query, formula, family, weights, unit, pools, names)
  cells <- summed_cells(query, names, family, deparse1(formula[[2]]))
  problem <- cell_problem(formula, cells, family, unit, exposure, pools)
  fit <- new_glm(problem, rep(TRUE, length(problem$labels)), problem$start)
  with_row_statistics(fit, cells, query, weights)
}

# The column `e` of an offset `log(e)`, unless it is one of the terms' columns too.
logged_column <- function(offsets, columns) {
  logs <- Filter(function(call) rlang::is_call(call, "log", 1) && is.name(call[[2]]), offsets)
  name <- setdiff(all.vars(as.expression(logs)), columns)
  if (length(name) && sum(all.names(as.expression(offsets)) == name[1]) == 1) name[1]
}


# The query with its `groups`, and each row's `values`: its outcome `y`, weight `w` and exposure
# `e`, and the rate `r` and its mass `m` that are fitted.
with_rates <- function(query, formula, family, weights, unit, pools, names) {
  response <- rlang::new_quosure(formula[[2]], environment(formula))
  used_columns(formula[[2]], query$first, environment(formula))
  name <- if (is.name(formula[[2]])) as.character(formula[[2]])
  event <- if (length(name) && is_categorical(database_kind(name, query))) {
    values <- as.character(stats::na.omit(distinct_values(query, name)))
    classes <- as_outcome(values, name, length(values))
    glm_response(classes, family, name)
    levels(classes)
  }
  given <- c(
    sql_outcome(query, response, event),
    read_sql_weight(query, weights),
    read_sql_weight(query, unit)
  )
  query <- with_columns(
    query,
    c(without_nan(query, given), read_sql_keys(query, names)),
    keep = FALSE
  )
  query$groups <- query$added[-(1:3)]
  y <- query$added[1]
  w <- query$added[2]
  e <- query$added[3]
  power <- if (!pools) {
    0
  } else if (takes_offset(family)) {
    2 - variance_power(traits_of(family))
  } else {
    1
  }
  rate <- translate(query, if (pools) ~ case_when(e > 0 ~ y / e) else ~ case_when(e > 0 ~ y))
  query <- with_columns(query, c(rate, translate(query, ~ if (e > 0 & w > 0) w * e^power)))
  query$values <- list(y = y, w = w, e = e, r = query$added[1], m = query$added[2])
  query
}

# The part of a row's deviance that is not linear in its rate `r`, in terms that SQL has too.
deviance_bends <- list(
  constant = ~ (r - center) * (r - center),
  poisson = ~ 2 * ifelse(r > 0, r * log(r), 0),
  gamma = ~ -2 * ifelse(r > 0, log(r), 0),
  power = ~ 2 * ifelse(r > 0, r^(2 - shape), 0) / ((1 - shape) * (2 - shape)),
  binomial = ~ 2 * (ifelse(r > 0, r * log(r), 0) + ifelse(r < 1, (1 - r) * log(1 - r), 0)),
  "negative binomial" = ~ 2 *
    ifelse(r >= 0, ifelse(r > 0, r * log(r), 0) - (r + shape) * log(r + shape), 0)
)

# The cells' `keys` and `sums`, with the `center` that squares are taken about, and the deviance
# `within` them.
summed_cells <- function(query, names, family, outcome) {
  traits <- traits_of(family)
  center <- check_cell_rows(query, names, traits, outcome)
  bend <- deviance_bends[[traits$variance]]
  constants <- list(center = center, shape = traits$shape)
  values <- c(query$values, constants)
  values$bend <- translate_with(query, bend, values)
  sums <- list(
    rows = ~ COUNT(m),
    mass = ~ coalesce(sum(m), 0),
    gaps = ~ coalesce(sum(m * (r - center)), 0),
    total = ~ coalesce(sum(m * r), 0),
    squares = ~ coalesce(sum(m * (r - center) * (r - center)), 0),
    bends = ~ coalesce(sum(m * bend), 0)
  )
  found <- run_aggregates(
    query,
    vapply(sums, translate_with, "", query = query, values = values),
    query$groups
  )
  sums <- stats::setNames(matrix_columns(found$values, NULL), names(sums))
  sums$rate <- ifelse(sums$mass > 0, sums$total / sums$mass, center)
  own <- suppressWarnings(eval(bend[[2]], c(list(r = sums$rate), constants)))
  list(
    keys = frame_of(stats::setNames(as.list(found$keys), names), length(sums$rows)),
    sums = sums,
    center = center,
    within = max(sum(sums$bends - sums$mass * own), 0)
  )
}

# Refuses what a fit in memory would, and gives the mean rate.
check_cell_rows <- function(query, names, traits, outcome) {
  totals <- list(
    rows = ~ n(),
    known = ~ sum(if (abs(y) <= largest_number & w >= 0 & e >= 0 & w + e <= largest_number) 1),
    low = ~ min(y),
    high = ~ max(y),
    broken = ~ max(abs(y - floor(y + 0.5))),
    unexposed = ~ max(case_when(e == 0 ~ abs(y), TRUE ~ 0)),
    rate = ~ sum(m * r) / sum(m)
  )
  sql <- vapply(totals, translate_with, "", query = query, values = query$values)
  found <- run_aggregates(query, c(sql, translate(query, ~ COUNT(query$groups))))$values
  own <- stats::setNames(as.list(found[seq_along(totals)]), names(totals))
  for (name in names[found[-seq_along(totals)] < own$rows]) {
    stop_null(name, "NULL")
  }
  fault <- if (!isTRUE(own$known == own$rows) || is.na(own$rate)) {
    "each row needs an outcome, and a weight and an exposure that are not negative"
  } else if (
    any(traits$support$outside(c(own$low, own$high))) || (traits$whole && own$broken > 1e-7)
  ) {
    say(
      "the {traits$name} family needs {if (traits$whole) 'whole ' else ''}values
       {traits$support$words}"
    )
  } else if (own$unexposed > 0) {
    "a row with no exposure must have an outcome of 0"
  }
  if (length(fault)) {
    stop_occam(
      "{.field {outcome}} cannot be fitted: {fault}.",
      i = "Mend those rows, or remove them with {.fn dplyr::filter}."
    )
  }
  cells <- with_stage(query, select_stage(query, c("1 AS one", query$groups), by = query$groups))
  if (length(names) && run_aggregates(cells, translate(query, ~ n()))$values[1] > most_cells) {
    stop_occam(
      "The terms divide this table into over a million cells, and the engine can only sum cells.",
      i = "Band its numbers first, with {.fn feat_bin}. Under a logit link, round the exposure too."
    )
  }
  own$rate
}

# Each cell comes as two halves, so that a factor with a level to a cell is not taken for an id.
cell_problem <- function(formula, cells, family, unit, exposure, pools) {
  twice <- rep(seq_len(nrow(cells$keys)), 2)
  rows <- vctrs::vec_slice(cells$keys, twice)
  if (pools && !is.null(unit)) {
    rows[[unit]] <- 1
  }
  rows[setdiff(all.vars(formula[[2]]), names(rows))] <- 0
  training <- learn_model(formula, rows, exposure)
  # A term such as poly(x, 2) would learn its constants from the cells, and not from the rows.
  for (call in read_formula(formula, rows, exposure)$calls) {
    if (!is_by_row(call, names(rows), environment(formula))) {
      stop_no_sql(call)
    }
  }
  training[c("y", "weights")] <- list(cells$sums$rate[twice], cells$sums$mass[twice] / 2)
  training$exposure <- read_exposure(exposure, rows)
  training$response <- rlang::new_quosure(formula[[2]], baseenv())
  training_problem(training, family)
}

is_by_row <- function(call, columns, env) {
  wraps <- rlang::is_call(call, c("factor", "as.factor", "ordered", "relevel", "%in%")) ||
    (rlang::is_call(call, "cut") && length(constant_argument(call, "breaks", cut.default, env)) > 1)
  if (!wraps && !rlang::is_call(call, elementwise)) {
    return(!is.call(call) || !any(all.vars(call) %in% columns))
  }
  all(vapply(as.list(call)[-1], is_by_row, TRUE, columns, env))
}

# The fit with the statistics of the rows in place of those of the cells, and none of the cells.
with_row_statistics <- function(fit, cells, query, weights) {
  state <- state_of(fit)
  sums <- cells$sums
  means <- fitted_rows(fit)$mu[seq_along(sums$mass)]
  shift <- means - cells$center
  squares <- sums$squares - 2 * shift * sums$gaps + shift^2 * sums$mass
  state$pearson <- sum((squares / state$family$variance(means))[sums$mass > 0])
  state[c("deviance", "null_deviance")] <- lapply(
    state[c("deviance", "null_deviance")],
    `+`,
    cells$within
  )
  state$observed <- sum(sums$rows)
  ends <- list(~ n(), ~ max(y * (1 - y)))
  ends <- run_aggregates(
    query,
    vapply(ends, translate_with, "", query = query, values = query$values)
  )$values
  state$nobs <- if (is_linear(state$family)) state$observed else ends[1]
  state$single_trials <- is_binomial(state$family) && ends[2] == 0
  state$neg2_loglik <- engine_neg2_loglik(query, state)
  state$weight_name <- weights
  state$unkept <- list(reason = "database", rows = ends[1])
  if (!is.null(state$exposure)) {
    state$exposure$values <- numeric()
  }
  state[c("frame", "y", "weights")] <- NULL
  replace(fit, "occam", list(state))
}

# As family_neg2_loglik(). NA for a family with no likelihood, or with one that needs each row.
engine_neg2_loglik <- function(query, state) {
  family <- state$family
  traits <- traits_of(family)
  values <- query$values
  # The outcome and the weight that the family itself sees.
  own <- if (takes_offset(family) || traits$whole) values[c("y", "w")] else values[c("r", "m")]
  y <- own[[1]]
  w <- own[[2]]
  query <- with_filter(query, paste(values$m, "IS NOT NULL"))
  if (traits$fixed) {
    binomial <- is_binomial(family)
    found <- run_aggregates(
      query,
      translate(query, ~ sum(w)),
      c(y, if (binomial && !state$single_trials) w)
    )
    y <- as.double(found$keys[[1]])
    trials <- if (length(found$keys) == 2) as.double(found$keys[[2]]) else rep(1, length(y))
    saturated <- family$aic(y, trials, pmax(y, 1e-300), found$values[, 1], 0) - 2 * traits$extra
    return(state$deviance + saturated)
  }
  if (is.null(traits$profile)) {
    return(NA_real_)
  }
  sums <- list(~ sum(w), ~ sum(log(w)), ~ sum(if (y > 0) w * log(y)))
  sums <- run_aggregates(query, vapply(sums, translate, "", query = query))$values
  normal <- function(count) count * (log(2 * pi * state$deviance / count) + 1)
  switch(
    traits$variance,
    constant = normal(state$observed) - sums[2],
    gamma = traits$profile(state$deviance, sums[1]) + sums[1] + 2 * sums[3],
    normal(sums[1]) + 3 * sums[3]
  )
}
