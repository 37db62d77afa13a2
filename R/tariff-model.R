# A GLM or a discovery, taken apart. Its pieces are a GLM's terms, or a discovery's features.

# The model's state, with for each piece the `inputs` that it reads, and for each coefficient but
# the intercept its `owner`. `labels` are those that the model knows, by input. `rows` are examples.
with_piece_list <- function(state, rows) {
  UseMethod("with_piece_list", state$design)
}

#' @export
with_piece_list.default <- function(state, rows) {
  design <- state$design
  terms <- state$model$terms
  table <- design_table(design, padded_frame(design_frame(design, rows, terms)), terms)
  state$model$owner <- match(table$owner, terms)
  state$pieces <- list(
    inputs = lapply(terms, term_inputs, design),
    owner = state$model$owner[is_term(table$term)],
    words = design$labels[terms],
    labels = design_labels(design)
  )
  state
}

term_inputs <- function(term, design) {
  calls <- lapply(design$variables[used_variables(design, term)], `[[`, "call")
  intersect(all.vars(as.expression(calls)), design$inputs$names)
}

# A number that factor() wraps is read as labels too.
design_labels <- function(design) {
  labels <- shape_levels(design$inputs)
  for (variable in design$variables) {
    call <- variable$call
    while (
      rlang::is_call(call, c("factor", "as.factor", "ordered", "relevel")) && is.null(call$labels)
    ) {
      call <- call[[2]]
    }
    if (is.name(call) && is.null(labels[[as.character(call)]])) {
      labels[[as.character(call)]] <- variable$levels
    }
  }
  labels
}

#' @export
with_piece_list.occam_discovered <- function(state, rows) {
  design <- state$design
  computed <- design$computed
  reads <- lapply(design$shape$names, function(name) {
    term <- if (!name %in% design$columns) {
      Position(function(label) startsWith(name, label), computed$labels, right = TRUE)
    }
    if (is.null(term)) name else term_inputs(term, computed)
  })
  inputs <- lapply(feature_origins(design), function(origins) unique(unlist(reads[origins])))
  state$pieces <- list(
    inputs = inputs,
    owner = seq_along(inputs),
    words = feature_rows(design, numeric(length(inputs)))$words,
    labels = c(shape_levels(design$shape), if (!is.null(computed)) design_labels(computed))
  )
  state
}

# The state of a model with only the `kept` pieces, no intercept, and these of its `offsets`.
with_pieces <- function(state, kept, offsets = NULL) {
  UseMethod("with_pieces", state$design)
}

#' @export
with_pieces.default <- function(state, kept, offsets = NULL) {
  model <- state$model
  own <- which(model$owner %in% kept)
  design <- state$design
  design["offsets"] <- list(offsets)
  list(
    design = design,
    model = list(
      terms = model$terms[kept],
      coefficients = c(0, model$coefficients[own]),
      center = numeric(length(own) + 1),
      scale = c(1, model$scale[own])
    )
  )
}

#' @export
with_pieces.occam_discovered <- function(state, kept, offsets = NULL) {
  design <- state$design
  set <- design$set
  set$coefficient[1] <- 0
  design$set <- kept_features(set, c(1, kept + 1))
  if (!is.null(design$computed)) {
    design$computed["offsets"] <- list(offsets)
  }
  list(design = design, feature_names = state$feature_names[kept])
}

# The columns that such a model reads.
model_inputs <- function(state) {
  design <- state$design
  if (inherits(design, "occam_discovered")) {
    union(design$columns, design$computed$inputs$names)
  } else {
    used_inputs(design, state$model$terms)$names
  }
}

model_offsets <- function(state) {
  state$design[["offsets"]] %||% state$design$computed$offsets
}
