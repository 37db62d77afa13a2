#' @rdname feat_rate
#' @include feat-kind.R
#' @export
feat_mutate <- function(plan, ...) {
  expressions <- rlang::enquos(...)
  if (length(expressions) == 0 || !rlang::is_named(expressions)) {
    stop_occam("Give each expression a name, as in {.code ratio = a / b}.")
  }
  add_step(plan, "mutate", NULL, expressions = expressions)
}

sql_mutated <- function(query, inputs, state) {
  columns <- lapply(stats::setNames(nm = state$uses), column_value, query = query)
  for (i in seq_along(state$expressions)) {
    name <- names(state$expressions)[i]
    value <- sql_expression(query, state$expressions[[i]], columns, baseenv())
    levels <- state$levels[[name]]
    if (length(levels) && value$type != "text") {
      value <- sql_value(sql_by_value(query, value, levels, sql_text(query, levels)), "text")
    }
    query <- with_columns(query, value$sql)
    columns[[name]] <- replace(value, "sql", query$added)
  }
  kinds <- vapply(state$empty, kind_of_column, "")
  if (length(kinds) && all(is_categorical(kinds) | kinds %in% c("number", "logical"))) {
    with_columns(query, lapply(columns[names(kinds)], `[[`, "sql"))
  }
}

define_kind(
  "mutate",
  feat_mutate,
  uses = function(state) state$uses,
  takes = "none",
  keeps = TRUE,
  label = function(step) toString(names(step$expressions)),
  learn = function(columns, step, context) {
    names <- unlist(lapply(step$expressions, all.vars))
    check_no_outcome(names, context)
    all <- context$all
    learned <- vector("list", length(step$expressions))
    for (i in seq_along(learned)) {
      name <- names(step$expressions)[i]
      found <- learn_calls(
        list(rlang::quo_get_expr(step$expressions[[i]])),
        all,
        rlang::quo_get_env(step$expressions[[i]]),
        name
      )
      all[[name]] <- as_column(found$values[[1]], name, context$rows)
      if (found$dependent) {
        stop_dependent(name)
      }
      learned[[i]] <- rlang::new_quosure(found$calls[[1]], found$env)
    }
    outputs <- all[unique(names(step$expressions))]
    factors <- Filter(is.factor, outputs)
    list(
      expressions = stats::setNames(learned, names(step$expressions)),
      written = vapply(step$expressions, rlang::quo_text, ""),
      levels = Map(declared_levels, factors, names(factors)),
      empty = lapply(outputs, function(values) unname(values[0])),
      uses = intersect(names, names(context$all))
    )
  },
  apply = function(columns, state, all) {
    rows <- NROW(all[[1]])
    # Most functions fail on no rows.
    if (rows == 0 && !is.null(state$empty)) {
      return(state$empty)
    }
    for (i in seq_along(state$expressions)) {
      name <- names(state$expressions)[i]
      all[[name]] <- as_column(evaluate_in(state$expressions[[i]], all, NULL, name), name, rows)
    }
    # A factor has the training levels first, whichever of them these rows have.
    for (name in names(state$levels)) {
      all[[name]] <- open_factor(all[[name]], name, state$levels[[name]], is.ordered(all[[name]]))
    }
    all[unique(names(state$expressions))]
  },
  words = function(state) {
    paste0(names(state$expressions), " = ", gsub("\\s+", " ", state$written), ".")
  },
  table = function(state) new_frame(column = names(state$expressions), expression = state$written),
  sql = sql_mutated
)

as_column <- function(values, name, rows) {
  if (!length(values) %in% c(1, rows) || !is.atomic(values)) {
    stop_occam(
      "{.field {name}} has {length(values)} value{?s} for {rows} row{?s}: it must work row by row."
    )
  }
  if (length(values) == rows) values else rep(values, rows)
}
