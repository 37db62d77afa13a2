# Writing SQL. A piece of SQL is a string, and these functions are vectorised over such strings.
# Users' names enter only through sql_names(), and their text only through sql_text().

# The SQL for a one-sided formula of R code, which dbplyr translates. Its variables are looked up
# where it was written: a string is a piece of SQL, and a number is a constant.
translate <- function(query, formula) {
  values <- list()
  with_slots <- function(code) {
    if (rlang::is_call(code, "{", 1)) {
      return(with_slots(code[[2]]))
    }
    if (is.call(code) && !rlang::is_call(code, c("$", "[", "[["))) {
      code <- map_parts(code, with_slots, from = 2)
      # SQL's aggregates always pass over NULL.
      return(
        if (rlang::is_call(code, c("sum", "min", "max"))) {
          rlang::call_modify(code, na.rm = TRUE)
        } else {
          code
        }
      )
    }
    if (is.logical(code)) {
      return(code)
    }
    value <- eval(code, environment(formula))
    values <<- c(values, list(if (is.double(value)) sql_numbers(query, value) else value))
    dbplyr::sql(sprintf("@%d@", length(values)))
  }
  code <- with_slots(formula[[2]])
  if (any(lengths(values) == 0)) {
    return(character())
  }
  # A translation takes milliseconds, so each serves a whole vector, and is kept.
  key <- paste(query$dialect$name, deparse1(formula))
  translations[[key]] <- translations[[key]] %||%
    dbplyr::translate_sql(!!code, con = query$con, window = FALSE)
  pieces <- as.list(strsplit(paste0("(", translations[[key]], ")"), "@", fixed = TRUE)[[1]])
  slots <- seq_along(pieces) %% 2 == 0
  pieces[slots] <- values[as.integer(pieces[slots])]
  do.call(paste0, pieces)
}

# The same, with the formula's variables in a list of `values`.
translate_with <- function(query, formula, values) {
  translate(query, `environment<-`(formula, list2env(values, parent = topenv())))
}

translations <- new.env(parent = emptyenv())

sql_names <- function(query, names) {
  # sparklyr quotes a vector of names wrongly.
  vapply(
    names,
    function(name) dbplyr::escape(dbplyr::ident(name), con = query$con),
    "",
    USE.NAMES = FALSE
  )
}

sql_text <- function(query, values) {
  query$dialect$quote(query$con, as.character(values))
}

sql_numbers <- function(query, values) {
  values <- as.double(values)
  whole <- abs(values) < 1e15 & values == round(values)
  text <- sprintf(c("%.17e", "%.0fe0")[1 + whole %in% TRUE], values)
  sprintf(query$dialect$number, sub("1[.]0+5e[+]300", "1e300", text))
}

# `type` is "double" or "text".
sql_cast <- function(query, sql, type) {
  sprintf("CAST(%s AS %s)", sql, query$dialect[[type]])
}

# The one of `results` whose entry in `values` equals the `subject`, or with no subject is the first
# that is true.
sql_case <- function(query, subject, values, results, otherwise = "NULL") {
  if (length(values) == 0) {
    return(sql_cast(query, "NULL", "double"))
  }
  whens <- paste("WHEN", values, "THEN", results, collapse = " ")
  paste(
    c("CASE", subject, whens, if (otherwise != "NULL") c("ELSE", otherwise), "END"),
    collapse = " "
  )
}

# In halves, since engines limit the depth of an expression.
sql_sum <- function(terms) {
  if (length(terms) <= 1) {
    return(c(terms, "0")[1])
  }
  half <- seq_len(length(terms) %/% 2)
  paste0("(", sql_sum(terms[half]), " + ", sql_sum(terms[-half]), ")")
}

sql_least <- function(query, terms) {
  # A function of SQLite's takes at most 127 arguments.
  if (length(terms) > 100) {
    terms <- vapply(split(terms, seq_along(terms) %/% 100), sql_least, "", query = query)
  }
  if (length(terms) == 1) terms else paste0(query$dialect$least, "(", toString(terms), ")")
}

# A `formula` of one aggregate, for each row over the rows of its group, or those up to it in
# `order`.
sql_over <- function(query, formula, groups, order = NULL) {
  aggregate <- sub("^[(](.*)[)]$", "\\1", translate(query, formula))
  paste0(
    aggregate,
    " OVER (PARTITION BY ",
    toString(groups),
    if (length(order)) " ORDER BY ",
    order,
    ")"
  )
}

# As bin_codes().
sql_bins <- function(query, number, cuts, labels = seq_len(length(cuts) + 1)) {
  tests <- c(translate(query, ~ number <= cuts), translate(query, ~ !is.null(number)))
  sql_case(query, NULL, tests, labels)
}

# Whether each piece of SQL uses a column that with_columns() made.
is_computed <- function(query, sql) {
  grepl(sprintf("(^|[ (])%s[0-9]+\\b", query$prefix), sql)
}

# An engine's logarithm may differ from R's in its last bit, and a cut is often the logarithm of a
# value that recurs. So the `cuts` of an `inexact` column leave it that much room.
sql_edges <- function(cuts, inexact) {
  cuts + inexact * abs(cuts) * 4 * .Machine$double.eps * !is_round(cuts)
}

# A query of constants, from a matrix of them.
sql_rows <- function(values, names) {
  rest <- do.call(paste, c(matrix_columns(values[-1, , drop = FALSE], NULL), sep = ", "))
  paste0(
    "SELECT ",
    toString(paste(values[1, ], "AS", names)),
    if (length(rest)) paste(" UNION ALL VALUES", toString(paste0("(", rest, ")")))
  )
}
