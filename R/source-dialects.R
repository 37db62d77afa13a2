# How each database engine differs from the others, beyond what dbplyr translates. To add an engine,
# add an entry to `dialects`, under the class of its connection. In a template, `%1$s` is a value.
#   double, text   the names of these types
#   number         the template of a number that is read as a double, to the last bit
#   casts          by kind of column: its template as a double. Dates count days, and times seconds
#   date           the template of a date, from its text
#   calendar       the template of a count of days since 1970, as the number 20241231
#   nan            NaN, where it is a value. In R it is missing
#   least          the function that gives the least of its arguments
#   uniform        a number from 0 to 1 for each row, the same each time
#   quote          a function that gives text as SQL
#   width          how many aggregates one query may have
#   fence          what keeps a subquery's columns from being computed again wherever they are used
#   name_marks     a pattern of what a new column's name cannot hold
#   name_bytes     how long that name may be
#   typed          FALSE if a computed column takes the type of its first value
new_dialect <- function(
  name,
  double = "DOUBLE",
  text = "TEXT",
  number = "(%1$s)",
  casts = NULL,
  date = "CAST(NULLIF(%1$s, '') AS DATE)",
  calendar = paste(
    sprintf(
      "EXTRACT(%s FROM DATE '1970-01-01' + CAST(%%1$s AS INTEGER))",
      c("YEAR", "MONTH", "DAY")
    ),
    c("* 10000", "* 100", ""),
    collapse = " + "
  ),
  nan = sprintf("CAST('NaN' AS %s)", double),
  least = "LEAST",
  # Steps of the golden ratio spread the draws evenly, in step with no period.
  uniform = "(ROW_NUMBER() OVER () % 2147483647) * 1327217885 % 2147483647 / 2147483647e0",
  quote = function(con, values) as.character(DBI::dbQuoteString(con, values)),
  width = 500,
  fence = NULL,
  name_marks = NULL,
  name_bytes = Inf,
  typed = TRUE
) {
  casts <- c(casts, other = sprintf("CAST(%%1$s AS %s)", double))
  as.list(environment())
}

# SQLite's numeric columns can hold text, which a cast would read as 0. A date may be either.
sqlite_cast <- function(if_text = "NULL") {
  paste(
    "CASE WHEN TYPEOF(%1$s) IN ('integer', 'real') THEN CAST(%1$s AS DOUBLE) ELSE",
    if_text,
    "END"
  )
}

dialects <- list(
  SQLiteConnection = new_dialect(
    "SQLite",
    casts = c(
      date = sqlite_cast("JULIANDAY(%1$s) - 2440587.5"),
      "date-time" = sqlite_cast("ROUND((JULIANDAY(%1$s) - 2440587.5) * 864e5) / 1e3"),
      other = sqlite_cast()
    ),
    date = "%1$s",
    calendar = "STRFTIME('%%Y%%m%%d', %1$s + 2440587.5)",
    nan = NULL,
    least = "MIN",
    fence = "LIMIT -1 OFFSET 0",
    typed = FALSE
  ),
  duckdb_connection = new_dialect(
    "DuckDB",
    casts = c(date = "(EPOCH(%1$s) / 864e2)", "date-time" = "EPOCH(%1$s)")
  ),
  PqConnection = new_dialect(
    "PostgreSQL",
    double = "FLOAT8",
    number = "('%1$s'::FLOAT8)",
    casts = c(
      logical = "CAST(CAST(%1$s AS INTEGER) AS FLOAT8)",
      date = "CAST(%1$s - DATE '1970-01-01' AS FLOAT8)",
      "date-time" = "DATE_PART('epoch', %1$s)"
    ),
    fence = "OFFSET 0",
    name_bytes = 63
  ),
  spark_connection = new_dialect(
    "Spark",
    text = "STRING",
    casts = c(date = "(1e0 * UNIX_DATE(%1$s))"),
    uniform = "RAND(1)",
    # sparklyr leaves backslashes unescaped, and Spark reads them. Bytes need no escaping.
    quote = function(con, values) {
      bytes <- lapply(enc2utf8(values), charToRaw)
      coded <- sprintf("CAST(X'%s' AS STRING)", vapply(bytes, paste, "", collapse = ""))
      ifelse(
        grepl("[^][A-Za-z0-9 (),._+-]", values, useBytes = TRUE),
        coded,
        sprintf("'%s'", values)
      )
    },
    # Spark compiles a query of up to 100 fields, and interprets a wider one.
    width = 90,
    # Spark reads a dot as the start of a field, and sparklyr fails on a lone quote.
    name_marks = "[.`'\"]"
  )
)

dialect_of <- function(con) {
  class <- Find(function(class) inherits(con, class), names(dialects))
  if (is.null(class) || inherits(con, "TestConnection")) {
    stop_occam(
      "occam computes in {vapply(dialects, `[[`, '', 'name')}, and this table is behind a
       {.cls {class(con)[1]}}.",
      i = "Use {.code dplyr::collect()}, or copy the table to one of those."
    )
  }
  dialects[[class]]
}
