# Queries on a dbplyr table. Names and text are always quoted.

is_lazy <- function(x) {
  !missing(x) && inherits(x, "tbl_lazy")
}

stop_lazy <- function(arg) {
  stop_occam(
    "{.arg {arg}} is in a database, and this function needs its rows in memory.",
    i = "Use {.code dplyr::collect()}, after {.code dplyr::slice_sample(n = 1e5)} if it is large."
  )
}

# The connection, the query to select `from`, and the `first` rows, which show the columns' types.
lazy_source <- function(x) {
  con <- dbplyr::remote_con(x)
  source <- list(con = con, from = as.character(dbplyr::sql_render(dplyr::ungroup(x))))
  source$first <- run_select(source, "*", limit = 100)
  names(source$first) <- colnames(x)
  source
}

sql_name <- function(source, names) {
  vapply(names, FUN.VALUE = "", USE.NAMES = FALSE, function(name) {
    as.character(dbplyr::escape(dbplyr::ident(name), con = source$con))
  })
}

sql_value <- function(source, values) {
  if (is.numeric(values)) {
    return(sql_number(values))
  }
  if (inherits(source$con, "spark_connection")) {
    # sparklyr leaves backslashes unescaped, and Spark reads them. Bytes need no escaping.
    bytes <- lapply(enc2utf8(as.character(values)), charToRaw)
    return(sprintf("CAST(X'%s' AS STRING)", vapply(bytes, paste, "", collapse = "")))
  }
  as.character(DBI::dbQuoteString(source$con, as.character(values)))
}

# With an exponent, every engine reads a double.
sql_number <- function(values) {
  sprintf("(%.17e)", as.double(values))
}

sql_double <- function(source, names) {
  cast <- "CAST(%1$s AS DOUBLE)"
  if (is_sqlite(source)) {
    # Its numeric columns can hold text, which a cast would read as 0.
    cast <- paste("CASE WHEN TYPEOF(%1$s) IN ('integer', 'real') THEN", cast, "END")
  }
  sprintf(cast, sql_name(source, names))
}

# NULL for any other value.
sql_case <- function(subject, values, results) {
  if (length(values) == 0) {
    return("CAST(NULL AS DOUBLE)")
  }
  paste("CASE", subject, paste("WHEN", values, "THEN", results, collapse = " "), "END")
}

# In halves, since engines limit the depth of an expression.
sql_sum <- function(terms) {
  if (length(terms) == 1) {
    return(terms)
  }
  half <- seq_len(length(terms) %/% 2)
  paste0("(", sql_sum(terms[half]), " + ", sql_sum(terms[-half]), ")")
}

is_sqlite <- function(source) {
  inherits(source$con, "SQLiteConnection")
}

sql_least <- function(source, terms) {
  if (length(terms) == 1) {
    terms
  } else {
    paste0(if (is_sqlite(source)) "MIN(" else "LEAST(", toString(terms), ")")
  }
}

select_text <- function(source, columns, where = NULL, by = NULL, limit = NULL) {
  clauses <- c(
    paste0("SELECT ", toString(columns), " FROM (", source$from, ") AS q"),
    if (length(where)) paste("WHERE", paste(where, collapse = " AND ")),
    if (length(by)) paste("GROUP BY", toString(by)),
    if (length(limit)) paste("LIMIT", limit)
  )
  paste(clauses, collapse = " ")
}

run_select <- function(source, ...) {
  as.data.frame(DBI::dbGetQuery(source$con, select_text(source, ...)))
}

# The source as another query over itself.
select_from <- function(source, ...) {
  source$from <- select_text(source, ...)
  source
}

# Few enough for Spark to compile, and far below SQLite's 2,000 columns.
query_width <- 250

# The `keys` that occur, and a matrix of the aggregates in `values`, with a row for each.
run_aggregates <- function(source, values, by = character()) {
  parts <- lapply(split(values, (seq_along(values) - 1) %/% query_width), function(part) {
    columns <- c(
      sprintf("%s AS k%d", by, seq_along(by)),
      sprintf("CAST(%s AS DOUBLE) AS v%d", part, seq_along(part))
    )
    found <- run_select(source, columns, by = by)
    if (length(by)) found[vctrs::vec_order(found[seq_along(by)]), , drop = FALSE] else found
  })
  values <- lapply(parts, function(part) lapply(part[seq_along(part) > length(by)], as.double))
  list(keys = parts[[1]][seq_along(by)], values = unname(do.call(cbind, unlist(values, FALSE))))
}

# About `size` of the source's `rows`, drawn by the engine.
sample_rows <- function(source, rows, size) {
  chance <- if (is_sqlite(source)) "ABS(RANDOM() / 9.223372036854775807e18)" else "RANDOM()"
  run_select(source, "*", where = if (rows > size) paste(chance, "<", sql_number(size / rows)))
}
