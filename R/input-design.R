# Terms that are computed from columns, such as poly(age, 2) or a:b.

# The `inputs` as a table, and `templates` of the factors and text that the `calls` compute with.
learn_inputs <- function(columns, calls) {
  if (length(columns)) {
    inputs <- as_table(columns, "data")
    check_complete(inputs, "data")
  } else {
    inputs <- read_columns(columns, "data")
  }
  computed <- all.vars(as.expression(Filter(is.call, calls)))
  names <- intersect(inputs$names[inputs$sizes > 0], computed)
  templates <- lapply(stats::setNames(nm = names), function(name) {
    values <- .subset2(columns, name)
    if (!is.factor(values)) {
      return(character())
    }
    factor(character(), declared_levels(values, name), ordered = is.ordered(values))
  })
  list(inputs = inputs, templates = templates)
}

declared_levels <- function(values, name) {
  setdiff(clean_labels(levels(values), name), NA)
}

# The rows as expressions see them: text as text, and a factor with its order and all its levels.
input_frame <- function(inputs, templates, given) {
  frame <- table_frame(inputs)
  for (name in intersect(names(templates), names(frame))) {
    values <- frame[[name]]
    template <- templates[[name]]
    frame[[name]] <- if (is.factor(template)) {
      `attributes<-`(match(levels(values), levels(template))[values], attributes(template))
    } else {
      as.character(values)
    }
  }
  for (name in if (is.data.frame(given)) inputs$names[inputs$sizes == 0]) {
    if (has_own_class(.subset2(given, name))) {
      frame[[name]] <- with_gaps(.subset2(given, name))
    }
  }
  frame
}

# The levels of a term's `values`, or NULL for numbers. A plain column has those of its input.
term_levels <- function(values, call, inputs) {
  if (!is.character(values) && !is.factor(values)) {
    return(NULL)
  }
  if (is.name(call) && as.character(call) %in% inputs$names) {
    return(as.vector(inputs$levels[[match(as.character(call), inputs$names)]]))
  }
  unique(clean_labels(
    levels(factor(values, exclude = if (is.character(values)) NA)),
    deparse1(call)
  ))
}

# poly() of several columns fails on a single row, so that row comes twice.
padded_frame <- function(frame) {
  if (nrow(frame) == 1) vctrs::vec_slice(frame, c(1, 1)) else frame
}

# What it takes to compute the terms again on new rows.
learn_design <- function(labels, columns, env) {
  terms <- stats::terms(stats::reformulate(labels))
  calls <- as.list(attr(terms, "variables"))[-1]
  design <- learn_inputs(columns, calls)
  learned <- learn_calls(calls, input_frame(design$inputs, design$templates, columns), env)
  names <- vapply(calls, function(call) deparse1(call, backtick = is.call(call)), "")
  attr(terms, "predvars") <- as.call(c(quote(list), learned$calls))
  environment(terms) <- learned$env
  values <- Map(calls, learned$values, f = function(call, values) {
    if (is.name(call)) .subset2(columns, as.character(call)) else values
  })
  is_ordered <- vapply(values, is.ordered, TRUE)
  levels <- Map(term_levels, values, calls, list(design$inputs))
  # Gower's distance counts the unused levels too.
  levels[is_ordered] <- Map(declared_levels, values[is_ordered], names[is_ordered])
  c(
    design,
    list(
      terms = terms,
      levels = Filter(length, stats::setNames(levels, names)),
      ordered = names[is_ordered],
      dependent = names[learned$dependent]
    )
  )
}

# Main effects stay columns, so that factors are still factors.
design_features <- function(design, inputs, given) {
  frame <- design_frame(design, inputs, given)
  order <- attr(design$terms, "order")
  main <- row(attr(design$terms, "factors"))[, order == 1, drop = FALSE][
    attr(design$terms, "factors")[, order == 1] > 0
  ]
  columns <- unlist(
    lapply(main, function(j) {
      values <- frame[[j]]
      if (NCOL(values) == 1) {
        frame[j]
      } else {
        matrix_columns(unclass(values), paste0(names(frame)[j], seq_len(ncol(values))))
      }
    }),
    recursive = FALSE
  )
  if (any(order > 1)) {
    # The coding must not change with options(contrasts).
    coded <- Filter(function(values) is.factor(values) || is.logical(values), frame)
    all <- in_formula(stats::model.matrix(
      design$terms,
      frame,
      lapply(coded, function(x) if (is.ordered(x)) "contr.poly" else "contr.treatment")
    ))
    columns <- c(
      columns,
      matrix_columns(all[, attr(all, "assign") %in% which(order > 1), drop = FALSE])
    )
  }
  frame_like(columns, inputs)
}

in_formula <- function(code) {
  tryCatch(code, error = function(error) {
    stop_occam("The formula's terms could not be computed: {conditionMessage(error)}")
  })
}

design_frame <- function(design, inputs, given) {
  rows <- padded_frame(input_frame(inputs, design$templates, given))
  frame <- in_formula(stats::model.frame(design$terms, rows, na.action = stats::na.pass))
  for (name in names(design$levels)) {
    levels <- design$levels[[name]]
    ordered <- name %in% design$ordered || is.ordered(frame[[name]])
    frame[[name]] <- coded_factor(match_codes(frame[[name]], name, levels), levels, NULL, ordered)
  }
  if (inputs$rows == 1) frame[1, , drop = FALSE] else frame
}

# New rows as the features that the fit's encoder knows. `data` is a table of those features.
design_rows <- function(design, newdata, data) {
  if (is.null(design)) {
    return(newdata)
  }
  if (length(design$dependent)) {
    stop_dependent(design$dependent[1])
  }
  inputs <- match_table(design$inputs, newdata)
  # Most functions fail on no rows.
  if (inputs$rows == 0) {
    return(table_frame(table_rows(data, integer())))
  }
  design_features(design, inputs, newdata)
}
