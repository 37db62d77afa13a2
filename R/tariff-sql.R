#' The query that scores a table
#'
#' Gives the SQL with which a database computes a plan's features or a model's predictions by
#' itself. `predict()` of the same table runs the same query.
#'
#' The query is in the table's own dialect, and reads the table by name, so it can be saved as a
#' view. It holds for rows that are added later: each level of the fit is in it, with what becomes
#' of an unseen level and of `NULL`. As in R, case and outer spaces make no new level.
#'
#' To score raw rows with a plan and the model after it, join them with [rating_table()].
#'
#' @param x A fitted plan, a rating table, a GLM, a discovery, or another fit that can predict a
#'   table in a database: see `vignette("databases")`. A [stats::glm()] or [stats::lm()] will do
#'   too.
#' @param table A table in SQLite, DuckDB, PostgreSQL or Spark, from [dplyr::tbl()]. It may have no
#'   rows.
#' @param ... Arguments of `predict()`, such as `type`.
#' @return A string. The query gives the table's columns, and the prediction last.
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' fit <- fit_glm(claim_count ~ cover + log(power), policies, poisson, exposure = "exposure")
#' book <- dbplyr::memdb_frame(cover = "full", power = 90, exposure = 1, .name = "book")
#' cat(as_sql(fit, book))
#' @export
as_sql <- function(x, table, ...) {
  check_given(x, "x", "a fit")
  if (!is_lazy(table)) {
    stop_occam(
      "{.arg table} must be in a database, whose dialect the query is then written in.",
      i = "Use {.code dplyr::tbl(con, name)}."
    )
  }
  if (inherits(x, "lm")) {
    x <- as_occam_glm(x)
  }
  if (!is.list(state_of_any(x)) || is_plan(x)) {
    stop_argument(x, "x", "a fitted plan, a rating table or a fit")
  }
  as.character(dbplyr::sql_render(predict(x, table, ...)))
}
