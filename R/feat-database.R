# Applying a fitted plan in a database, with each kind's own SQL.

# The rows have no order there, so the columns that the plan does not take stay, to identify them.
#' @export
apply_plan.database_query <- function(table, state) {
  others <- table$sql[!names(table$sql) %in% c(state$inputs, state$features)]
  table <- planned_query(table, state$steps)
  as_lazy_table(table, c(others, table$sql[state$features]))
}

# The query in which each output of the `steps` has its name.
planned_query <- function(query, steps) {
  query$first <- lapply(query$first, `[`, 0)
  for (step in steps) {
    kind <- kind_of(step)
    found <- kind$sql(query, step$inputs, step$state) %||%
      stop_occam(
        "{.fn {kind$title}} needs these rows in memory.",
        i = "Use {.code dplyr::collect()}, or compute that step's columns with {.fn dplyr::mutate}."
      )
    # With no rows, the step still shows the types of its outputs.
    types <- kind$apply(query$first[step$inputs], step$state, query$first)
    if (is.list(found)) {
      query <- replace(found, c("sql", "first"), query[c("sql", "first")])
      found <- found$added
    }
    query <- with_named_columns(query, stats::setNames(found, step$outputs), types)
  }
  query
}

# For a kind whose state has the column's `levels`. The step itself is applied to each label, and
# the database looks the results up.
sql_by_level <- function(query, name, state, apply) {
  sql_by_label(query, name, state$levels, function(values) apply(values, name, state, NULL))
}
