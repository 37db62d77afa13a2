#' @rdname feat_rate
#' @export
feat_mutate <- function(plan, ...) {
  expressions <- rlang::enquos(...)
  if (length(expressions) == 0 || !rlang::is_named(expressions)) {
    stop_occam("Give each expression a name, as in {.code ratio = a / b}.")
  }
  add_step(plan, "mutate", NULL, expressions = expressions)
}

kind_mutate <- list(
  keeps = TRUE,
  learn = function(columns, step, context) {
    names <- unlist(lapply(step$expressions, all.vars))
    if (any(names %in% context$outcome_columns)) {
      stop_leak(intersect(names, context$outcome_columns))
    }
    # Values from outside the data are fixed now, so that the plan needs no workspace.
    expressions <- lapply(step$expressions, function(quosure) {
      outside <- setdiff(all.vars(quosure), c(names(context$all), names(step$expressions)))
      env <- rlang::quo_get_env(quosure)
      rlang::quo_set_env(
        quosure,
        list2env(
          Filter(Negate(is.null), mget(outside, env, ifnotfound = list(NULL), inherits = TRUE)),
          parent = env
        )
      )
    })
    state <- list(
      expressions = expressions,
      uses = intersect(names, names(context$all)),
      rows = context$rows
    )
    whole <- mutated(context$all, expressions, context$rows)
    for (rows in list(1, context$rows, spread_rows(context$rows, 7))) {
      part <- mutated(
        lapply(context$all[state$uses], vctrs::vec_slice, rows),
        expressions,
        length(rows)
      )
      same <- mapply(
        function(a, b) isTRUE(all.equal(as.vector(a[rows]), as.vector(b))),
        whole,
        part
      )
      if (!all(same)) {
        stop_occam(
          "{.field {names(whole)[!same][1]}} depends on other rows, so new rows would not get
           the same values.",
          i = "Learn such things with a step, such as {.fn feat_scale} or {.fn feat_bin}."
        )
      }
    }
    state
  },
  apply = function(columns, state, all) mutated(all, state$expressions, NROW(all[[1]])),
  words = function(state) {
    paste0(names(state$expressions), " = ", vapply(state$expressions, rlang::as_label, ""), ".")
  },
  table = function(state) {
    new_frame(
      column = names(state$expressions),
      expression = vapply(state$expressions, rlang::quo_text, "")
    )
  }
)

mutated <- function(all, expressions, rows) {
  for (name in names(expressions)) {
    values <- tryCatch(rlang::eval_tidy(expressions[[name]], all), error = function(error) {
      stop_occam("{.field {name}} could not be computed: {conditionMessage(error)}")
    })
    if (!length(values) %in% c(1, rows) || !is.atomic(values)) {
      stop_occam(
        "{.field {name}} has {length(values)} value{?s} for {rows} row{?s}: it must work row by
         row."
      )
    }
    all[[name]] <- if (length(values) == rows) values else rep(values, rows)
  }
  all[unique(names(expressions))]
}
