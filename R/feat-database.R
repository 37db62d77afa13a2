# Applying a fitted plan in a database, with each kind's own SQL.

# The rows have no order there, so the columns that the plan does not take stay, to identify them.
#' @export
apply_plan.database_query <- function(table, state) {
  others <- table$sql[!names(table$sql) %in% c(state$inputs, state$features)]
  table$first <- lapply(table$first, `[`, 0)
  for (step in state$steps) {
    kind <- kind_of(step)
    sql <- kind$sql(table, step$inputs, step$state) %||%
      stop_occam(
        "{.fn {kind$title}} needs these rows in memory.",
        i = "Use {.code dplyr::collect()}, or compute that step's columns with {.fn dplyr::mutate}."
      )
    # With no rows, the step still shows the types of its outputs.
    table$first[step$outputs] <- kind$apply(table$first[step$inputs], step$state, table$first)
    table <- with_columns(table, sql)
    table$sql[step$outputs] <- table$added
  }
  as_lazy_table(table, c(others, table$sql[state$features]))
}

# For a kind whose state has the column's `levels`. The step itself is applied to each distinct
# value, and the database looks the results up.
sql_by_level <- function(query, name, state, apply) {
  values <- known_values(query, name, state$levels)
  values <- c(values[!is.na(values)], NA)
  outputs <- apply(values, name, state, NULL)
  column <- query$sql[[name]]
  vapply(if (is.list(outputs)) outputs else list(outputs), FUN.VALUE = "", function(results) {
    sql <- if (is.factor(results)) sql_text(query, results) else sql_numbers(query, results)
    sql[is.na(results)] <- NA
    found <- sql_codes(query, name, values, replace(sql, length(sql), NA))
    if_null <- sql[length(sql)]
    if (is.na(if_null)) {
      found
    } else {
      translate(query, ~ case_when(is.null(column) ~ if_null, TRUE ~ found))
    }
  })
}
