# A GLM's predictions for a table in a database.

#' @export
predict_glm.tbl_lazy <- function(newdata, state, type, exposure) {
  query <- predicted_query(as_query(newdata), state, type, exposure)
  as_lazy_table(query, c(query$sql, fitted = query$added))
}

# The query with a column of predictions.
predicted_query <- function(query, state, type = "response", exposure = NULL) {
  units <- sql_exposure(query, state, exposure)
  query <- with_columns(query, units)
  units <- if (length(units)) query$added
  query <- with_predictor(state, query)
  eta <- query$added
  as_offset <- !is.null(units) && takes_offset(state$family)
  if (as_offset) {
    query <- with_columns(query, translate(query, ~ if (units > 0) eta + log(units)))
  }
  found <- query$added
  if (type == "response") {
    found <- sql_inverse_link(query, found, traits_of(state$family)$link)
    found <- translate(
      query,
      if (as_offset) {
        ~ case_when(units == 0 ~ 0 * eta, TRUE ~ found)
      } else if (!is.null(units)) {
        ~ if (units >= 0) found * units
      } else {
        ~ 1 * found
      }
    )
  }
  with_columns(query, found)
}

sql_exposure <- function(query, state, exposure) {
  if (is.null(state$exposure) || is_number(exposure)) {
    values <- new_exposure(state, query$first, exposure, 1)
    return(if (length(values)) sql_numbers(query, values))
  }
  name <- exposure %||% state$exposure$name
  if (!is_column_name(name)) {
    stop_occam("In a database, {.arg exposure} must be the name of a column, or one number.")
  }
  check_has_columns(query$first, name)
  match_sql_numbers(query, name, "number")
}

sql_inverse_link <- function(query, eta, link) {
  # exp() under- or overflows past this, which some engines treat as an error.
  held <- function(x, most) {
    translate(query, ~ case_when(x < -700 ~ -700, x > most ~ most, TRUE ~ x))
  }
  x <- if (link %in% c("log", "logit", "cloglog")) held(eta, if (link == "cloglog") 6 else 700)
  formula <- switch(
    link,
    identity = ~ 1 * eta,
    log = ~ exp(x),
    logit = ~ 1 / (1 + exp(-x)),
    cloglog = ~ 1 - exp(-exp(x)),
    inverse = ~ if (eta != 0) 1 / eta,
    sqrt = ~ eta * eta,
    stop_occam(
      "SQL has no inverse of the {link} link.",
      i = 'Use {.code type = "link"}, or {.code dplyr::collect()}.'
    )
  )
  translate(query, formula)
}

# The query with a column of what linear_predictor() gives.
with_predictor <- function(state, query) {
  UseMethod("with_predictor", state$design)
}

#' @export
with_predictor.default <- function(state, query) {
  design <- state$design
  model <- state$model
  inputs <- sql_inputs(design, query, model$terms)
  used <- used_variables(design, model$terms)
  variables <- lapply(design$variables[used], sql_variable, query, design, inputs)
  offsets <- sql_offsets(design, query, inputs)
  query <- with_columns(query, unlist(variables))
  variables <- utils::relist(query$added, variables)
  slopes <- model$coefficients / model$scale
  terms <- character()
  at <- 1
  for (term in model$terms) {
    found <- sql_term(
      query,
      design,
      term,
      variables,
      slopes[-seq_len(at)],
      model$center[-seq_len(at)]
    )
    terms <- c(terms, found$sql)
    at <- at + found$width
  }
  with_columns(query, sql_sum(c(sql_numbers(query, model$coefficients[1]), terms, offsets)))
}

# The values of the columns that some `terms` and the offsets use, as design_frame() reads them.
sql_inputs <- function(design, query, terms) {
  inputs <- used_inputs(design, terms)
  check_has_columns(query$first, inputs$names)
  lapply(stats::setNames(seq_along(inputs$names), inputs$names), function(j) {
    name <- inputs$names[j]
    levels <- inputs$levels[[j]]
    if (is.null(levels)) {
      return(sql_value(match_sql_numbers(query, name, inputs$kinds[j])))
    }
    codes <- function(values) match_codes(values, name, levels)
    # A column that only stands as a term of its own needs only its codes.
    if (!name %in% names(design$templates)) {
      return(list(codes = sql_by_label(query, name, levels, codes)))
    }
    sql_value(sql_by_label(query, name, levels, function(values) levels[codes(values)]), "text")
  })
}

# A factor's codes, or a number for each of its columns.
sql_variable <- function(variable, query, design, inputs) {
  value <- sql_expression(query, variable$call, inputs, design$env)
  if (is.null(variable$levels)) {
    return(sql_as(value, "number", query) %||% stop_no_sql(variable$call))
  }
  value$codes %||% sql_by_value(query, value, variable$levels, seq_along(variable$levels))
}

sql_offsets <- function(design, query, inputs) {
  vapply(design$offsets, function(call) sql_variable(list(call = call), query, design, inputs), "")
}

# A term's `sql`, and its `width` in features. For each cell of its factors' levels, the term is a
# sum of products of its numbers, and R finds each product's effect by setting it to 1.
sql_term <- function(query, design, term, variables, slopes, centers) {
  variables <- variables[names(variables) %in% used_variables(design, term)]
  sizes <- lengths(lapply(design$variables[names(variables)], `[[`, "levels"))
  coded <- sizes > 0
  grid <- expand.grid(lapply(ifelse(coded, sizes, lengths(variables)), seq_len))
  values <- Map(grid, coded, variables, f = function(places, coded, sql) {
    if (coded) places else matrix_columns(diag(length(sql))[places, , drop = FALSE], seq_along(sql))
  })
  columns <- term_columns(design, term, stats::setNames(values, names(variables)))
  own <- seq_along(columns$names)
  effects <- if (any(columns$sizes > 0)) {
    slopes[columns$values[[1]]]
  } else {
    drop(do.call(cbind, columns$values) %*% slopes[own])
  }
  cell <- sql_cell(unlist(variables[coded]), sizes[coded])
  products <- if (!all(coded)) {
    Reduce(function(a, b) sprintf("%s * %s", a, b), Map(`[`, variables[!coded], grid[!coded]))
  }
  sql <- if (!any(coded)) {
    translate(query, ~ slopes[own] * (products - centers[own]))
  } else {
    sums <- lapply(split(seq_along(effects), products %||% "1"), function(rows) {
      sql_case(query, cell, seq_along(rows), sql_numbers(query, effects[rows]))
    })
    shift <- sum(slopes[own] * centers[own])
    c(
      if (all(coded)) sums[[1]] else paste(sums, "*", names(sums)),
      sql_numbers(query, -shift[shift != 0])
    )
  }
  list(sql = sql, width = length(own))
}
