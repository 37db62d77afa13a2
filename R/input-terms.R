# A blueprint's terms as columns. design_table() gives a model's, with the coding and names of lm(),
# but factors and their interactions stay codes, where model.matrix() would expand them.
# design_features() gives the same terms as a data frame, for the fits that take any table.

# poly() of several columns fails on a single row, so that row comes twice.
padded_frame <- function(frame) {
  if (nrow(frame) == 1) vctrs::vec_slice(frame, c(1, 1)) else frame
}

# By variable: a factor's codes, or a list of numeric columns, named by the suffixes of their names.
variable_values <- function(design, frame, names) {
  variables <- design$variables[names]
  places <- column_places(lapply(variables, `[[`, "call"), frame)
  rows <- nrow(frame)
  Map(variables, names, places, f = function(variable, name, place) {
    values <- if (is.na(place)) {
      evaluate_in(variable$call, frame, design$env, name)
    } else {
      .subset2(frame, place)
    }
    if (NROW(values) != rows) {
      stop_occam("{.code {name}} does not have a value for each row.")
    }
    if (is.factor(values) && identical(levels(values), variable$levels)) {
      unclass(values)
    } else if (!is.null(variable$levels)) {
      match_codes(values, name, variable$levels)
    } else if (NCOL(values) > 1) {
      matrix_columns(unclass(values), colnames(values) %||% seq_len(ncol(values)))
    } else {
      bare <- is.double(values) && is.null(attributes(values))
      stats::setNames(list(if (bare) values else plain_column(values, name)), "")
    }
  })
}

cross_names <- function(a, b) {
  if (is.null(a)) b else paste(rep(a, length(b)), rep(b, each = length(a)), sep = ":")
}

# One term's `values` (columns), their `sizes`, and each feature's name: NA for a base level.
term_columns <- function(design, term, values) {
  names <- used_variables(design, term)
  if (length(names) == 1 && is.list(own <- values[[names]])) {
    return(list(
      values = lapply(unname(own), as.vector),
      sizes = integer(length(own)),
      names = paste0(names, names(own))
    ))
  }
  contrasted <- if (is.null(design$coding)) TRUE else design$coding[names, term] == 1
  variables <- design$variables[names]
  if (all(vapply(variables, function(v) !is.null(v$levels) && is.null(v$contrasts), TRUE))) {
    codes <- labels <- NULL
    base <- FALSE
    for (i in seq_along(names)) {
      levels <- variables[[i]]$levels
      codes <- if (i == 1) {
        values[[names[i]]]
      } else {
        codes + length(labels) * (values[[names[i]]] - 1L)
      }
      base <- rep(base, length(levels)) |
        rep(contrasted[i] & seq_along(levels) == 1, each = length(base))
      labels <- cross_names(labels, paste0(names[i], levels))
    }
    return(list(values = list(codes), sizes = length(labels), names = replace(labels, base, NA)))
  }
  columns <- labels <- NULL
  for (i in seq_along(names)) {
    own <- values[[names[i]]]
    if (!is.list(own)) {
      levels <- variables[[i]]$levels
      indicators <- name_matrix(diag(length(levels)), NULL, levels)
      contrasts <- if (contrasted[i]) {
        variables[[i]]$contrasts %||% indicators[, -1, drop = FALSE]
      } else {
        indicators
      }
      check_memory(
        2 * as.double(length(own)) * ncol(contrasts) * max(length(columns), 1),
        "This term's columns",
        "Merge levels, or leave the term out."
      )
      own <- matrix_columns(contrasts[own, , drop = FALSE])
    }
    labels <- cross_names(labels, paste0(names[i], names(own))[seq_along(own)])
    columns <- if (i == 1) {
      lapply(unname(own), as.vector)
    } else {
      Map(
        function(a, b) as.double(a) * as.vector(b),
        rep(columns, length(own)),
        rep(unname(own), each = length(columns))
      )
    }
  }
  list(values = columns, sizes = integer(length(columns)), names = labels)
}

# A table of the intercept and the `chosen` terms. By feature, `owner` is its term, or 0 for the
# intercept, and `term` is the same but NA where the feature has no coefficient.
design_table <- function(design, frame, chosen = seq_along(design$labels)) {
  needed <- used_variables(design, chosen)
  values <- variable_values(design, frame, needed)
  terms <- lapply(seq_along(chosen), function(i) {
    term_columns(design, chosen[i], if (is.null(design$coding)) values[i] else values)
  })
  part <- function(name) lapply(terms, `[[`, name)
  sizes <- c(0L, unlist(part("sizes")))
  names <- c("(Intercept)", unlist(part("names")))
  owner <- c(0L, rep(chosen, lengths(part("names"))))
  list(
    values = c(list(rep(1, nrow(frame))), unlist(part("values"), FALSE)),
    sizes = sizes,
    rows = nrow(frame),
    kinds = rep("number", length(sizes)),
    names = c("(Intercept)", rep(design$labels[chosen], lengths(part("sizes")))),
    features = names,
    owner = owner,
    term = replace(owner, is.na(names) | (owner == 0 & !design$intercept), NA)
  )
}

design_offset <- function(design, frame) {
  offsets <- lapply(design$offsets, evaluate_in, frame, design$env)
  Reduce(`+`, lapply(offsets, plain_values), numeric(nrow(frame)))
}

# Main effects stay columns of their own kind, so that factors are still factors.
design_features <- function(design, frame) {
  values <- variable_values(design, padded_frame(frame), names(design$variables))
  columns <- lapply(seq_along(design$labels), function(term) {
    own <- which(design$coding[, term] > 0)
    if (length(own) == 1) {
      return(main_effect(design$variables[[own]], values[[own]], design$labels[term]))
    }
    found <- term_columns(design, term, values)
    kept <- which(!is.na(found$names))
    check_memory(
      nrow(frame) * length(kept) / 2,
      "This term's columns",
      "Merge levels, or leave the term out."
    )
    if (any(found$sizes > 0)) {
      found$values <- .Call(C_indicators, found$values[[1]], kept, job())
    }
    stats::setNames(found$values, found$names[kept])
  })
  columns <- unlist(columns, FALSE)
  if (nrow(frame) == 1) {
    columns <- lapply(columns, `[`, 1)
  }
  structure(columns, row.names = .row_names_info(frame, 0L), class = "data.frame")
}

main_effect <- function(variable, values, label) {
  name <- if (is.name(str2lang(label))) as.character(str2lang(label)) else label
  if (is.list(values)) {
    return(stats::setNames(values, paste0(name, if (length(values) > 1) seq_along(values))))
  }
  levels <- coded_factor(values, variable$levels, ordered = variable$kind == "ordered")
  stats::setNames(list(if (variable$kind == "logical") levels == "TRUE" else levels), name)
}

# New rows as the features that a fit's encoder knows. `data` is a table of those features.
design_rows <- function(design, newdata, data) {
  if (is.null(design)) {
    return(newdata)
  }
  frame <- design_frame(design, newdata)
  # Most functions fail on no rows.
  if (nrow(frame) == 0) table_frame(table_rows(data, integer())) else design_features(design, frame)
}
