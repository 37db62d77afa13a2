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
  rows <- glm_rows(formula, data, family, weights)
  rows$offset <- design_offset(learned$design, learned$frame)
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
  problem <- c(problem, glm_moments(table, problem))
  c(problem, glm_routines(problem), glm_likelihood(problem))
}

# The part of a problem that describes its terms. `observed` counts the rows with weight.
term_problem <- function(formula, learned, table, family, observed) {
  list(
    formula = formula,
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
glm_rows <- function(formula, data, family, weights) {
  name <- deparse1(formula[[2]])
  y <- evaluate_in(formula[[2]], data, environment(formula))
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
  gram <- .Call(C_cross, table, NULL, if (any(problem$weights != 1)) problem$weights, job())
  list(
    table = table,
    gram = gram,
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
fit_models <- function(problem, models, near = problem$start, precise = FALSE) {
  fits <- .Call(C_fit_models, problem, as.matrix(models), near, precise, job())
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

# The terms with columns that earlier ones determine, in the model of them all.
aliased_terms <- function(problem) {
  used <- which(problem$term_of > -2)
  if (length(used) > problem$observed) {
    return(character())
  }
  independent <- used[independent_columns(problem$gram[used, used, drop = FALSE])]
  feature_terms(problem, !seq_along(problem$term_of) %in% independent)
}

# The fields and state that the model-based selections share.
new_model_selection <- function(problem, model, near, class, path, ...) {
  fit <- fit_models(problem, model, near, precise = TRUE)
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
  if (problem$linear) {
    coefficients[1] <- coefficients[1] + table$center[length(table$center)]
  }
  original <- coefficients / table$scale[features]
  original[1] <- original[1] - sum(original * table$center[features])
  shown <- problem$term_of %in% c(-1, which(model) - 1)
  held <- c(TRUE, model)[table$owners + 1]
  fields <- list(
    selected = problem$labels[model],
    path = path,
    coefficients = stats::setNames(replace(original, is.na(fit$steps[, 1]), NA), table$features)[
      shown
    ]
  )
  new_fit(
    fields,
    c(class, "occam_model_selection", "occam_selection"),
    formula = selected_formula(problem$formula, fields$selected, problem$design$offsets),
    design = problem$design,
    frame = problem$frame,
    family = problem$family,
    model = list(
      terms = which(model),
      coefficients = coefficients[held],
      center = table$center[features][held],
      scale = table$scale[features][held]
    ),
    y = problem$y,
    weights = problem$weights,
    fitted = problem$fitted,
    deviance = fit$deviance,
    badness = fit$badness,
    parameters = fit$rank + problem$extra,
    nobs = problem$nobs,
    aliased = aliased_terms(problem),
    engine = problem$engine,
    ...
  )
}

selected_formula <- function(formula, labels, offsets = NULL) {
  terms <- c(lapply(labels, str2lang), lapply(offsets, function(offset) call("offset", offset)))
  formula[[3]] <- if (length(terms)) Reduce(function(a, b) call("+", a, b), terms) else 1
  formula
}
