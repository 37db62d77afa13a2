# Queries on a dbplyr table. Names and text are always quoted.

lazy_engines <- c("SQLiteConnection", "duckdb_connection", "spark_connection")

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
  if (!inherits(con, lazy_engines) || inherits(con, "TestConnection")) {
    stop_occam(
      "occam computes in SQLite, DuckDB and Spark, and this table is behind a
       {.cls {class(con)[1]}}.",
      i = "Use {.code dplyr::collect()}, or copy the table to one of those."
    )
  }
  source <- list(con = con, from = as.character(dbplyr::sql_render(dplyr::ungroup(x))))
  source$first <- stats::setNames(run_select(source, "*", limit = 100), colnames(x))
  # SQLite gives a computed column the type of its first value.
  blank <- vapply(source$first, function(values) is.logical(values) && all(is.na(values)), TRUE)
  for (name in names(source$first)[blank & is_sqlite(source) & nrow(source$first) == 100]) {
    column <- sql_name(source, name)
    found <- run_select(source, column, where = paste(column, "IS NOT NULL"), limit = 1)[[1]]
    source$first[[name]] <- found[rep(NA_integer_, 100)]
  }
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
  if (is_sqlite(source)) {
    # Its numeric columns can hold text, which a cast would read as 0. A date may be either.
    days <- "(JULIANDAY(%1$s) - 2440587.5)"
    text <- c(date = days, "date-time" = paste0("ROUND(", days, " * 864e5) / 1e3"))[kinds]
    cast <- paste(
      "CASE WHEN TYPEOF(%1$s) IN ('integer', 'real') THEN",
      cast,
      ifelse(is.na(text), "", paste("ELSE", text)),
      "END"
    )
  } else if (is_spark(source)) {
    cast[kinds == "date"] <- "1e0 * UNIX_DATE(%1$s)"
  } else {
    cast[kinds == "date"] <- "EPOCH(%1$s) / 864e2"
    cast[kinds == "date-time"] <- "EPOCH(%1$s)"
  }
  sprintf(cast, sql_name(source, names))
}

# In DuckDB and Spark, NaN is a value, and above every other. In R it is missing.
sql_no_nan <- function(source, numbers) {
  if (is_sqlite(source)) numbers else sprintf("NULLIF(%s, CAST('NaN' AS DOUBLE))", numbers)
}

sql_finite <- function(numbers) {
  sprintf("CASE WHEN ABS(%1$s) <= %2$s THEN %1$s END", numbers, sql_number(largest_number))
}

# A column as a value to group by.
sql_key <- function(source, names) {
  keys <- sql_name(source, names)
  real <- vapply(
    source$first[names],
    function(values) is.double(values) && !is.object(values),
    TRUE
  )
  nan <- sprintf("CASE WHEN NOT ISNAN(CAST(%1$s AS DOUBLE)) THEN %1$s END", keys)
  ifelse(real & !is_sqlite(source), nan, keys)
}

sql_text <- function(source, values) {
  sprintf("CAST(%s AS %s)", values, if (is_spark(source)) "STRING" else "TEXT")
}

# R holds a 64-bit integer as a double, which rounds those past 2^53.
may_be_rounded <- function(values) {
  is.double(values) && any(is.finite(values) & abs(values) >= 2^53)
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
  if (length(terms) <= 1) {
    return(c(terms, "0e0")[1])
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
    return(terms)
  }
  # A function of SQLite's takes at most 127 arguments.
  if (length(terms) > 100) {
    terms <- vapply(split(terms, seq_along(terms) %/% 100), sql_least, "", source = source)
  }
  paste0(if (is_sqlite(source)) "MIN(" else "LEAST(", toString(terms), ")")
}
