# A formula's terms as columns, with lm()'s coding and names. Factors and their
# interactions stay codes, where model.matrix() would expand them.
#   labels     the terms
#   intercept  FALSE if it has none
#   variables  by name: the `call` that computes it, its `levels` and `contrasts`
#   coding     variables by terms: 1 for contrasts, 2 for all levels
#   offsets    calls
#   inputs     the raw columns' names, kinds and levels
#   templates  see input_frame()
#   env        what the calls take from outside the data
#   dependent  the variables and offsets that new rows cannot have

learn_terms <- function(formula, data, reserved) {
  terms <- formula_terms(formula, data, reserved)
  labels <- attr(terms, "term.labels")
  calls <- as.list(attr(terms, "variables"))[-1]
  coding <- if (length(labels)) attr(terms, "factors") else matrix(0L, length(calls), 0)
  used <- rowSums(coding) > 0
  offsets <- lapply(calls[attr(terms, "offset")], `[[`, 2)
  env <- environment(formula)
  calls <- stats::setNames(calls[used], rownames(coding)[used])
  all <- c(calls, offsets)
  columns <- data[used_columns(as.expression(all), data, env)]
  read <- learn_inputs(columns, all)
  frame <- input_frame(read$inputs, read$templates, columns)
  learned <- learn_calls(all, frame, env)
  own <- seq_along(calls)
  variables <- Map(learned$calls[own], learned$values[own], f = function(call, values) {
    levels <- if (is.logical(values)) c("FALSE", "TRUE") else term_levels(values, call, read$inputs)
    given <- if (is.name(call)) .subset2(columns, as.character(call)) else values
    list(call = call, levels = levels, contrasts = contrasts_of(given, levels))
  })
  coding <- coding[used, , drop = FALSE]
  intercept <- attr(terms, "intercept") == 1
  if (!intercept) {
    # The first factor then has all its levels, as in model.matrix().
    is_factor <- vapply(variables, function(variable) length(variable$levels) > 1, TRUE)
    coding[utils::head(which(coding > 0 & is_factor), 1)] <- 2L
  }
  design <- list(
    labels = labels,
    intercept = intercept,
    variables = variables,
    coding = coding,
    offsets = unname(learned$calls[length(own) + seq_along(offsets)]),
    inputs = read$inputs[c("names", "kinds", "levels", "sizes")],
    templates = read$templates,
    env = learned$env,
    dependent = c(names(calls), vapply(offsets, deparse1, ""))[learned$dependent]
  )
  list(design = design, frame = frame, offsets = offsets)
}

# The factor's own contrasts, or those of options(), as lm() takes them. NULL for the usual ones.
contrasts_of <- function(values, levels) {
  given <- attr(values, "contrasts") %||% getOption("contrasts")[[1 + is.ordered(values)]]
  if (length(levels) < 2 || identical(given, "contr.treatment")) {
    return(NULL)
  }
  contrasts <- if (is.character(given)) {
    stats::contrasts(structure(coded_factor(integer(), levels), contrasts = given))
  } else {
    as.matrix(given)[match(levels, clean_labels(levels(values), "")), , drop = FALSE]
  }
  colnames(contrasts) <- colnames(contrasts) %||% seq_len(ncol(contrasts))
  contrasts[, colSums(contrasts != 0) > 0, drop = FALSE]
}

# margins[a, b]: whether term b contains term a, and so needs it.
term_margins <- function(design) {
  has <- design$coding > 0
  if (all(colSums(has) == 1)) {
    return(matrix(FALSE, ncol(has), ncol(has)))
  }
  margins <- crossprod(has) == colSums(has)
  diag(margins) <- FALSE
  unname(margins)
}

# A factor's codes, or a matrix of numbers with the suffixes of their names.
variable_values <- function(design, name, frame) {
  variable <- design$variables[[name]]
  values <- evaluate_in(variable$call, frame, design$env, name)
  if (NROW(values) != nrow(frame)) {
    stop_occam("{.code {name}} does not have a value for each row.")
  }
  if (is.null(variable$levels)) {
    return(
      if (is.matrix(values) && ncol(values) > 1) {
        matrix_columns(unclass(values), colnames(values) %||% seq_len(ncol(values)))
      } else {
        stats::setNames(list(as.vector(plain_column(values, name))), "")
      }
    )
  }
  if (is.factor(values) && identical(levels(values), variable$levels)) {
    return(unclass(values))
  }
  match_codes(values, name, variable$levels)
}

cross_names <- function(a, b) {
  if (is.null(a)) b else paste(rep(a, length(b)), rep(b, each = length(a)), sep = ":")
}

# One term's `values` (columns), their `sizes`, and each feature's name: NA for a base level.
term_columns <- function(design, term, values) {
  coding <- design$coding[, term]
  names <- rownames(design$coding)[coding > 0]
  if (length(names) == 1 && is.list(own <- values[[names]])) {
    return(list(
      values = unname(own),
      sizes = integer(length(own)),
      names = paste0(names, names(own))
    ))
  }
  contrasted <- coding[coding > 0] == 1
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
      unname(own)
    } else {
      Map(
        function(a, b) as.double(a) * b,
        rep(columns, length(own)),
        rep(unname(own), each = length(columns))
      )
    }
  }
  list(values = columns, sizes = integer(length(columns)), names = labels)
}

# A table of the intercept and the `chosen` terms. By feature, `owners` is its term,
# and `term_of` the same as src/model/glm.h has it.
design_table <- function(design, frame, chosen = seq_along(design$labels)) {
  needed <- rownames(design$coding)[rowSums(design$coding[, chosen, drop = FALSE]) > 0]
  values <- lapply(stats::setNames(nm = needed), variable_values, design = design, frame = frame)
  terms <- lapply(chosen, term_columns, design = design, values = values)
  part <- function(name) lapply(terms, `[[`, name)
  sizes <- c(0L, unlist(part("sizes")))
  names <- c("(Intercept)", unlist(part("names")))
  owners <- c(0L, rep(chosen, lengths(part("names"))))
  list(
    values = c(list(rep(1, nrow(frame))), unlist(part("values"), FALSE)),
    sizes = sizes,
    rows = nrow(frame),
    kinds = rep("number", length(sizes)),
    names = c("(Intercept)", rep(design$labels[chosen], lengths(part("sizes")))),
    features = names,
    owners = owners,
    term_of = replace(owners - 1L, is.na(names) | (owners == 0 & isFALSE(design$intercept)), -2L)
  )
}

design_offset <- function(design, frame) {
  offsets <- lapply(design$offsets, evaluate_in, frame, design$env)
  Reduce(`+`, lapply(offsets, plain_values), numeric(nrow(frame)))
}
