# A stats::glm() or lm() as one of our own, with what it takes to predict. `rows` show its columns,
# if it did not keep its data.
as_occam_glm <- function(model, rows = NULL) {
  if (inherits(model, c("gam", "mlm"))) {
    stop_occam("A {.cls {class(model)[1]}} has terms that occam cannot read.")
  }
  terms <- stats::terms(model)
  formula <- stats::formula(terms)
  if (!is.null(model$call$offset)) {
    formula[[3]] <- call("+", formula[[3]], call("offset", model$call$offset))
  }
  # lm() keeps only its data's name.
  own <- list(
    model[["data"]],
    rows,
    try_call(model$call$data, NULL, environment(terms)),
    model$model
  )
  rows <- Find(is.data.frame, own)
  rows <- as_frame(rows)[intersect(all.vars(formula), names(rows))]
  rows <- vctrs::vec_slice(rows, stats::complete.cases(rows))
  design <- foreign_design(model, learn_model(formula, rows)$design, terms)
  coefficients <- stats::coef(model)
  table <- design_table(design, padded_frame(design_frame(design, utils::head(rows, 2))))
  if (sum(!is.na(table$term)) != length(coefficients)) {
    stop_occam("This model's coefficients are not those of its formula's terms.")
  }
  known <- !is.na(coefficients)
  new_fit(
    list(coefficients = coefficients),
    "occam_glm",
    design = design,
    response = rlang::new_quosure(formula[[2]], environment(formula)),
    family = portable_family(stats::family(model)),
    model = list(
      terms = seq_along(design$labels),
      coefficients = replace(
        numeric(length(table$term)),
        !is.na(table$term),
        ifelse(known, coefficients, 0)
      ),
      center = numeric(length(table$term)),
      scale = rep(1, length(table$term))
    ),

    unkept = list(reason = "dropped")
  )
}

# The blueprint, with the constants, levels and contrasts that the model itself learned.
foreign_design <- function(model, design, terms) {
  written <- vapply(as.list(attr(terms, "variables"))[-1], deparse1, "", backtick = TRUE)
  learned <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1]
  for (name in names(design$variables)) {
    variable <- design$variables[[name]]
    call <- learned[[match(name, written)]]
    if (deparse1(call, backtick = TRUE) != name) {
      variable$call <- call
    }
    plain <- if (is.name(call)) as.character(call) else name
    if (!is.null(model$xlevels[[plain]])) {
      variable$levels <- clean_labels(model$xlevels[[plain]], plain)
    }
    if (!is.null(model$contrasts[[plain]])) {
      coded <- structure(
        coded_factor(integer(), variable$levels),
        contrasts = model$contrasts[[plain]]
      )
      variable["contrasts"] <- list(contrasts_of(coded, variable$levels))
    }
    design$variables[[name]] <- variable
    j <- match(plain, design$inputs$names)
    if (is.name(call) && isTRUE(design$inputs$sizes[j] > 0)) {
      design$inputs$levels[[j]] <- variable$levels
      design$inputs$sizes[j] <- length(variable$levels)
    }
  }
  design
}
