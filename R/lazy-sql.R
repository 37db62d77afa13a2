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
  if (is_spark(source)) {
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

# Dates count days, and times seconds, as in R.
sql_double <- function(source, names) {
  kinds <- vapply(source$first[names], number_kind, "")
  cast <- rep("CAST(%1$s AS DOUBLE)", length(names))
  cast[kinds == "date"] <- if (is_spark(source)) "1e0 * UNIX_DATE(%1$s)" else "EPOCH(%1$s) / 864e2"
  if (!is_spark(source)) {
    cast[kinds == "date-time"] <- "EPOCH(%1$s)"
  }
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

is_spark <- function(source) {
  inherits(source$con, "spark_connection")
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
  found <- as.data.frame(DBI::dbGetQuery(source$con, select_text(source, ...)))
  wide <- vapply(found, inherits, TRUE, "integer64")
  found[wide] <- lapply(found[wide], as.double)
  found
}

# The source as another query over itself.
select_from <- function(source, ...) {
  source$from <- select_text(source, ...)
  source
}

# Spark compiles a query of up to 100 fields, and interprets a wider one. SQLite allows 2,000.
query_width <- function(source) {
  if (is_spark(source)) 90 else 500
}

# The `keys` that occur, and a matrix of the aggregates in `values`, with a row for each.
run_aggregates <- function(source, values, by = character()) {
  parts <- lapply(split(values, (seq_along(values) - 1) %/% query_width(source)), function(part) {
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

# About `size` of the source's `rows`, and the same ones each time. Spark takes a seed. Elsewhere,
# steps of the golden ratio spread the sample evenly, in step with no period in the rows.
sample_rows <- function(source, rows, size) {
  if (rows <= size) {
    return(run_select(source, "*"))
  }
  chance <- if (is_spark(source)) {
    "RAND(1)"
  } else {
    "(ROW_NUMBER() OVER () % 2147483647) * 1327217885 % 2147483647 / 2147483647e0"
  }
  source <- select_from(source, c("*", paste(chance, "AS occam_chance")))
  found <- run_select(source, "*", where = paste("occam_chance <", sql_number(size / rows)))
  found[-length(found)]
}
