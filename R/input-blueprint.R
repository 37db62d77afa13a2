# The blueprint: what it takes to compute a formula's terms, on any rows, as they were computed in
# training. A fit keeps it as its `design`, and input-terms.R makes columns from it.
#   labels, coding, intercept   as term_parts() gives them. With no coding, term i is variable i
#   variables   by name: the `call` that computes it, its `kind`, `levels` and `contrasts`
#   offsets     calls
#   inputs      the raw columns, as a table
#   templates   the factors and text that the calls compute with: see input_frame()
#   env         what the calls take from outside the data
#   dependent   the variables and offsets that new rows cannot have

# Gives the `design`, the `frame` of its training rows, and the `offsets` as they were written.
# A model's factors are coded as lm() codes them. With `as_features`, no option changes the coding.
# A `compact` design may have no `coding`: see wide_dot_parts().
learn_blueprint <- function(
  formula,
  data,
  reserved = NULL,
  as_features = FALSE,
  allow_missing = FALSE,
  compact = FALSE
) {
  parts <- (if (compact) wide_dot_parts(formula, data, reserved)) %||%
    term_parts(formula_terms(formula, data, reserved))
  calls <- c(parts$calls, parts$offsets)
  columns <- frame_columns(data, used_columns(as.expression(calls), data, environment(formula)))
  design <- learn_inputs(columns, calls, allow_missing)
  frame <- input_frame(design$inputs, design$templates, columns)
  learned <- learn_calls(calls, frame, environment(formula))
  own <- seq_along(parts$calls)
  places <- column_places(learned$calls[own], columns)
  design$variables <- Map(
    learned$calls[own],
    learned$values[own],
    places,
    f = function(call, values, place) {
      given <- if (is.na(place)) values else .subset2(columns, place)
      levels <- term_levels(values, call, design$inputs)
      if (as_features) {
        # Gower's distance counts the unused levels of an ordered factor too.
        levels <- if (is.ordered(given)) declared_levels(given, deparse1(call)) else levels
        return(feature_variable(call, stats::.MFclass(given), levels))
      }
      levels <- if (is.logical(values)) c("FALSE", "TRUE") else levels
      list(call = call, levels = levels, contrasts = contrasts_of(given, levels))
    }
  )
  if (!parts$intercept) {
    # The first factor then has all its levels, as in model.matrix().
    is_factor <- vapply(design$variables, function(variable) length(variable$levels) > 1, TRUE)
    parts$coding[utils::head(which(parts$coding > 0 & is_factor), 1)] <- 2L
  }
  design$offsets <- unname(learned$calls[length(own) + seq_along(parts$offsets)])
  design$env <- learned$env
  design$dependent <- c(names(parts$calls), vapply(parts$offsets, deparse1, ""))[learned$dependent]
  list(
    design = c(parts[c("labels", "coding", "intercept")], design),
    frame = frame,
    offsets = parts$offsets
  )
}

# `kind` is as stats::.MFclass() names it.
feature_variable <- function(call, kind, levels) {
  list(
    call = call,
    kind = kind,
    levels = if (kind == "logical") c("FALSE", "TRUE") else levels,
    contrasts = if (kind == "ordered" && length(levels) > 1) stats::contr.poly(length(levels))
  )
}

learn_inputs <- function(columns, calls, allow_missing) {
  inputs <- read_columns(columns, "data")
  if (length(columns)) {
    inputs <- checked_table(inputs, "data")
    check_complete(inputs, "data", allow_missing)
  }
  computed <- all.vars(as.expression(Filter(is.call, calls)))
  names <- intersect(inputs$names[inputs$sizes > 0], computed)
  templates <- Map(.subset(columns, names), names, f = function(values, name) {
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
  # A data frame's row names need no check, which would cost more than all the rest.
  named <- is.data.frame(given) && !is.null(inputs$row_names)
  frame <- table_frame(if (named) replace(inputs, "row_names", list(NULL)) else inputs)
  if (named) {
    frame <- structure(frame, row.names = inputs$row_names)
  }
  for (name in intersect(names(templates), names(frame))) {
    values <- frame[[name]]
    template <- templates[[name]]
    frame[[name]] <- if (is.factor(template)) {
      `attributes<-`(match(levels(values), levels(template))[values], attributes(template))
    } else {
      as.character(values)
    }
  }
  numbers <- if (is.data.frame(given)) .subset(given, inputs$names[inputs$sizes == 0])
  for (name in names(Filter(has_own_class, numbers))) {
    frame[[name]] <- with_gaps(numbers[[name]])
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

# The columns of `newdata` that some `terms` use, as input_frame() gives them.
design_frame <- function(design, newdata, terms = seq_along(design$labels)) {
  inputs <- used_inputs(design, terms)
  if (length(inputs$names) == 0) {
    return(as_frame(newdata, "newdata")[0])
  }
  input_frame(match_table(inputs, newdata), design$templates, newdata)
}

# The names of the variables in some `terms`.
used_variables <- function(design, terms) {
  if (is.null(design$coding)) {
    return(design$labels[terms])
  }
  rownames(design$coding)[rowSums(design$coding[, terms, drop = FALSE]) > 0]
}

# The shape of the columns that some `terms` and the offsets use.
used_inputs <- function(design, terms) {
  needed <- used_variables(design, terms)
  dependent <- setdiff(design$dependent, setdiff(names(design$variables), needed))
  if (length(dependent)) {
    stop_dependent(dependent[1])
  }
  calls <- c(lapply(design$variables[needed], `[[`, "call"), design$offsets)
  lapply(design$inputs[shape_fields], `[`, design$inputs$names %in% all.vars(as.expression(calls)))
}

# margins[a, b]: whether term b contains term a, and so needs it. NULL for a design with no coding.
term_margins <- function(design) {
  if (is.null(design$coding)) {
    return(NULL)
  }
  has <- design$coding > 0
  if (all(colSums(has) == 1)) {
    return(matrix(FALSE, ncol(has), ncol(has)))
  }
  margins <- crossprod(has) == colSums(has)
  diag(margins) <- FALSE
  unname(margins)
}
