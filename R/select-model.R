# The families and links that C fits, in the orders of src/simd/kernels.h.
glm_families <- c("gaussian", "binomial", "poisson", "Gamma")
glm_links <- c("identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt")

# All that the searches need to fit any subset of a formula's terms.
glm_problem <- function(formula, data, family, weights) {
  check_formula(formula)
  family <- as_family(family)
  if (is_lazy(data)) {
    return(lazy_problem(formula, data, family, weights))
  }
  data <- as_frame(data)
  learned <- learn_terms(formula, data, if (is_column_name(weights)) weights)
  env <- environment(formula)
  response <- learn_calls(list(formula[[2]]), data, env)
  rows <- glm_rows(response$values[[1]], deparse1(formula[[2]]), data, family, weights)
  rows$offset <- design_offset(learned$design, learned$frame)
  outcome <- rows$y
  check_complete(as_table(rows$offset), what = "The offset")
  table <- design_table(learned$design, learned$frame)
  check_complete(table, what = "The term {.field {data$names[j]}}")
  check_expandable(table)
  fitted <- which(rows$weights > 0)
  if (length(fitted) < table$rows) {
    rows <- lapply(rows, `[`, fitted)
    table <- table_rows(table, fitted)
  }
  check_memory(6 * length(table$features)^2, "This selection", "Use fewer terms, or merge levels.")
  problem <- c(rows, term_problem(formula, learned, table, family, length(fitted)))
  problem[c("fitted", "nobs")] <- list(fitted, if (problem$linear) length(fitted) else nrow(data))
  problem$response <- rlang::new_quosure(response$calls[[1]], response$env)
  problem[c("columns", "outcome")] <- list(names(data), outcome)
  problem <- c(problem, glm_moments(table, problem))
  problem <- with_basis(problem, function(mixes) extend_table(problem, mixes))
  c(problem, glm_routines(problem), glm_likelihood(problem))
}

# The part of a problem that describes its terms. `observed` counts the rows with weight.
term_problem <- function(formula, learned, table, family, observed) {
  list(
    formula = formula,
    offsets = learned$offsets,
    design = learned$design,
    frame = learned$frame,
    labels = learned$design$labels,
    family = family,
    linear = is_linear(family),
    observed = observed,
    term_of = table$term_of,
    margins = term_margins(learned$design)
  )
}

# The outcome `y`, its `weights` as glm() takes them, and a binomial's `trials`.
glm_rows <- function(y, name, data, family, weights) {
  weights <- check_weights(row_values(weights, data, "weights") %||% 1, nrow(data))
  trials <- rep(1, nrow(data))
  if (family$family == "binomial" && NCOL(y) == 2) {
    trials <- as_outcome(rowSums(y), name, nrow(data))
    y <- ifelse(trials == 0, 0, y[, 1] / trials)
  }
  if (is.logical(y)) {
    y <- y + 0
  }
  y <- glm_response(as_outcome(y, name, nrow(data)), family, name)
  list(y = y, weights = weights * trials, trials = trials)
}

# Numbers are standardised, so that no offset or unit upsets the cross-products.
glm_moments <- function(table, problem) {
  linear <- problem$linear
  if (linear) {
    table$values <- c(table$values, list(problem$y - problem$offset))
    table$sizes <- c(table$sizes, 0L)
  }
  weights <- relative_weights(problem$weights, table$rows)
  encoder <- learn_encoder(table[c("values", "sizes", "rows")], weights, "numbers")
  plain <- is_indicator(table) | seq_along(encoder$scale) == 1
  table$center <- replace(encoder$center, plain, 0)
  table$scale <- replace(encoder$scale, plain, 1)
  last <- length(table$scale)
  if (linear && table$scale[last] == Inf) {
    stop_occam("The outcome is constant, so there is nothing to explain.")
  }
  if (linear) {
    table$scale[last] <- 1
  }
  list(
    table = table,
    gram = weighted_gram(table, problem$weights),
    start = c(if (linear) 0 else null_intercept(problem), numeric(length(problem$term_of) - 1))
  )
}

null_intercept <- function(problem) {
  family <- problem$family
  level <- suppressWarnings(family$linkfun(stats::weighted.mean(problem$y, problem$weights)))
  if (!is.finite(level) || (family$family == "binomial" && all(problem$y == problem$y[1]))) {
    stop_occam("The outcome is constant, or its mean is out of the {family$link} link's range.")
  }
  shift <- if (family$link == "log") {
    log(stats::weighted.mean(exp(problem$offset), problem$weights))
  } else {
    stats::weighted.mean(problem$offset, problem$weights)
  }
  level - shift
}

# `models` has a logical column for each. Gives what C found, with each one's `badness`.
fit_models <- function(problem, models, near = problem$start, precise = FALSE, inverts = FALSE) {
  request <- list(precise = precise, inverts = inverts)
  fits <- .Call(C_fit_models, problem, as.matrix(models), near, request, job())
  fits$badness <- problem$badness(fits$deviance)
  if (problem$rounds && precise) {
    means <- problem$family$linkinv(
      .Call(C_project, problem$table, fits$coefficients, job()) + problem$offset
    )
    fits$badness <- apply(means, 2, function(mu) {
      problem$family$aic(problem$y, problem$trials, mu, problem$weights, 0)
    })
  }
  fits
}

criterion_penalty <- function(problem, criterion) {
  if (criterion == "aic") 2 else log(problem$nobs)
}

# A row of a path for each of the `models`.
model_rows <- function(problem, models, fits) {
  parameters <- fits$rank + problem$extra
  new_frame(
    size = as.integer(colSums(models)),
    terms = apply(models, 2, function(model) paste(problem$labels[model], collapse = " + ")),
    df = fits$rank,
    deviance = fits$deviance,
    AIC = fits$badness + 2 * parameters,
    BIC = fits$badness + log(problem$nobs) * parameters
  )
}

check_enough_rows <- function(problem, rank, fix) {
  if (rank >= problem$observed) {
    stop_occam(
      "The model has {sum(problem$term_of > -2)} columns and only {problem$observed} rows, so
       it can fit them exactly.",
      i = "{fix}"
    )
  }
}

feature_terms <- function(problem, features) {
  unique(problem$labels[problem$term_of[features & problem$term_of >= 0] + 1])
}

# A model's coefficients as glm() gives them, from a column of what fit_models() found.
original_coefficients <- function(problem, model, fits, i = 1) {
  table <- problem$table
  features <- seq_along(problem$term_of)
  original <- fits$coefficients[, i] / table$scale[features]
  original[1] <- original[1] + outcome_center(problem) - sum(original * table$center[features])
  original <- stats::setNames(replace(original, is.na(fits$steps[, i]), NA), table$features)
  original[problem$term_of %in% c(-1, which(model) - 1)]
}

outcome_center <- function(problem) {
  if (problem$linear) utils::tail(problem$table$center, 1) else 0
}

# The coefficients of each of the `models`.
path_coefficients <- function(problem, models, fits) {
  lapply(seq_len(ncol(models)), function(i) original_coefficients(problem, models[, i], fits, i))
}

# The covariance of the coefficients that are not aliased, for a dispersion of 1.
unscaled_covariance <- function(problem, model, fit) {
  kept <- which(problem$term_of %in% c(-1, which(model) - 1) & !is.na(fit$steps[, 1]))
  scale <- problem$table$scale[kept]
  shift <- problem$table$center[kept] / scale
  to_original <- function(rows) {
    rbind(rows[1, ] - shift %*% rows, (rows / scale)[-1, , drop = FALSE])
  }
  to_original(t(to_original(fit$inverse)))
}

# The fields and state that the model-based selections share. `each` has the coefficients of each
# model on the `path`.
new_model_selection <- function(problem, model, near, class, path, each, ...) {
  fit <- fit_models(problem, model, near, precise = TRUE, inverts = TRUE)
  drifting <- feature_terms(problem, abs(fit$steps[, 1]) > 0.01 & !is.na(fit$steps[, 1]))
  if (length(drifting)) {
    warn_occam(
      "There is separation in {.field {drifting}}: the outcome can be fitted exactly in some
       rows, so some coefficients have no finite value.",
      i = "Merge rare levels, and check that no feature gives away the outcome."
    )
  } else if (!fit$converged) {
    warn_occam(
      "The fit of the selected model did not converge.",
      i = "Try the family's usual link, or look for outliers."
    )
  }
  table <- problem$table
  features <- seq_along(problem$term_of)
  coefficients <- fit$coefficients[, 1]
  coefficients[1] <- coefficients[1] + outcome_center(problem)
  held <- c(TRUE, model)[table$owners + 1]
  fields <- list(
    selected = problem$labels[model],
    path = path,
    coefficients = original_coefficients(problem, model, fit)
  )
  formula <- selected_formula(problem$formula, fields$selected, problem$offsets)
  new_fit(
    fields,
    c(class, "occam_model_selection", "occam_selection"),
    formula = portable_formula(formula, problem$columns),
    response = problem$response,
    design = problem$design,
    frame = problem$frame,
    family = portable_family(problem$family),
    model = list(
      terms = which(model),
      coefficients = coefficients[held],
      center = table$center[features][held],
      scale = table$scale[features][held]
    ),
    path_coefficients = replace(each, path$chosen, list(fields$coefficients)),
    covariance = unscaled_covariance(problem, model, fit),
    y = problem$outcome,
    weights = if (is.null(problem$unkept)) {
      replace(0 * problem$outcome, problem$fitted, problem$weights)
    },
    observed = problem$observed,
    pearson = fit$pearson,
    deviance = fit$deviance,
    badness = fit$badness,
    parameters = fit$rank + problem$extra,
    nobs = problem$nobs,
    aliased = feature_terms(problem, seq_along(problem$term_of) %in% problem$aliased),
    unkept = problem$unkept,
    ...
  )
}

selected_formula <- function(formula, labels, offsets = NULL) {
  terms <- c(lapply(labels, str2lang), lapply(offsets, function(offset) call("offset", offset)))
  formula[[3]] <- if (length(terms)) Reduce(function(a, b) call("+", a, b), terms) else 1
  formula
}

# The formula with only what it takes from its environment.
portable_formula <- function(formula, columns) {
  operators <- c("~", "+", ":", "offset", "log")
  environment(formula) <- if (all(all.names(formula) %in% c(columns, operators))) {
    new.env(parent = baseenv())
  } else {
    code <- rlang::new_quosure(as.call(c(quote(list), as.list(formula)[-1])), environment(formula))
    scope_of(rlang::quo_get_expr(portable_quosure(code, columns)), environment(formula), columns)
  }
  formula
}
