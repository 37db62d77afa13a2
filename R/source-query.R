# A query stands for a table in a database, and grows by stages that each read the one before.
#   con, dialect  the connection, and its entry in `dialects`
#   from          the SQL of each stage. They are named by `stem` and their number
#   given         the names of the user's columns
#   first         their first rows, which show their types
#   sql           by those names: how to refer to each column
#   added         how to refer to the columns that with_columns() added last
#   checksum      see with_checksum()
# No file makes up a column's name: with_columns() does, and hands it back.

as_query <- function(x) {
  if (inherits(x, "database_query")) {
    return(x)
  }
  con <- dbplyr::remote_con(x)
  query <- list(con = con, dialect = dialect_of(con), prefix = "v", aliases = 0)
  query$from <- as.character(dbplyr::sql_render(dplyr::ungroup(x)))
  query$stem <- "stage"
  while (grepl(query$stem, query$from, ignore.case = TRUE)) {
    query$stem <- paste0(query$stem, "_x")
  }
  names <- query$given <- colnames(x)
  while (any(startsWith(tolower(names), query$prefix))) {
    query$prefix <- paste0(query$prefix, "_")
  }
  query$sql <- stats::setNames(sql_names(query, names), names)
  query$first <- stats::setNames(run_select(query, "*", limit = first_rows_read), names)
  unknown <- vapply(query$first, function(values) is.logical(values) && all(is.na(values)), TRUE)
  for (name in names[unknown & !query$dialect$typed & nrow(query$first) == first_rows_read]) {
    column <- query$sql[[name]]
    found <- run_select(query, column, translate(query, ~ !is.null(column)), limit = 1)[[1]]
    query$first[[name]] <- found[rep(NA_integer_, first_rows_read)]
  }
  structure(query, class = "database_query")
}

# Enough to show a column's type, and the rough scale of its numbers.
first_rows_read <- 100

# Stages are common table expressions, since SQLite cannot nest more than a dozen subqueries.
select_text <- function(query, ...) {
  stages <- paste0(query$stem, seq_along(query$from), " AS (", query$from, ")", collapse = ",\n")
  paste0("WITH ", stages, "\n", select_stage(query, ...))
}

select_stage <- function(query, columns, where = NULL, by = NULL, limit = NULL) {
  clauses <- c(
    paste("SELECT", toString(columns), "FROM", last_stage(query)),
    if (length(where)) paste("WHERE", where),
    if (length(by)) paste("GROUP BY", toString(by)),
    if (length(limit)) sprintf("LIMIT %.0f", limit)
  )
  paste(clauses, collapse = " ")
}

last_stage <- function(query) {
  paste0(query$stem, length(query$from))
}

with_stage <- function(query, sql) {
  query$from <- c(query$from, paste(sql, collapse = " "))
  query
}

run_select <- function(query, ...) {
  found <- as.data.frame(DBI::dbGetQuery(query$con, select_text(query, ...)))
  wide <- vapply(found, inherits, TRUE, "integer64")
  found[wide] <- suppressWarnings(lapply(found[wide], as.double))
  found
}

aliases_for <- function(query, values) {
  sprintf("%s%d", query$prefix, query$aliases + seq_along(values))
}

# The query with a column for each of `values`, and unless it is to `keep` them, no others.
with_columns <- function(query, values, keep = TRUE) {
  values <- as.character(values)
  query$added <- aliases_for(query, values)
  query$aliases <- query$aliases + length(values)
  if (keep && length(values) == 0) {
    return(query)
  }
  columns <- c(if (keep) "*", sprintf("%s AS %s", values, query$added))
  with_stage(query, c(select_stage(query, columns), query$dialect$fence))
}

# The same for `values` with names, by which the query then knows them. `types` are R's examples of
# each.
with_named_columns <- function(query, values, types) {
  new <- !values %in% query$sql
  query <- with_columns(query, values[new])
  query$sql[names(values)] <- replace(values, new, query$added)
  query$first <- as.list(query$first)
  query$first[names(values)] <- lapply(types, `[`, 0)
  query
}

with_filter <- function(query, condition) {
  query <- with_stage(query, select_stage(query, "*", condition))
  query$checksum$seen <- new.env()
  query
}

# The `keys` that occur in the columns `by`, and a matrix of the aggregates in `values`, with a row
# for each.
run_aggregates <- function(query, values, by = character()) {
  checks <- if (!is.null(query$checksum$sql)) {
    c(translate(query, ~ n()), translate(query, ~ sum(query$checksum$sql)))
  }
  parts <- lapply(split(values, (seq_along(values) - 1) %/% query$dialect$width), function(part) {
    part <- sql_cast(query, c(part, checks), "double")
    found <- run_select(query, c(by, paste(part, "AS", aliases_for(query, part))), by = by)
    if (length(by)) {
      found <- found[vctrs::vec_order(found[seq_along(by)]), , drop = FALSE]
    }
    sums <- seq_along(found) > length(found) - length(checks)
    if (length(checks)) {
      check_unchanged(query$checksum$seen, vapply(found[sums], sum, 0, na.rm = TRUE))
    }
    found[!sums]
  })
  values <- lapply(parts, function(part) lapply(part[seq_along(part) > length(by)], as.double))
  list(keys = parts[[1]][seq_along(by)], values = unname(do.call(cbind, unlist(values, FALSE))))
}

# From here on, every pass also counts the rows and adds up a checksum of them, so that a table that
# changes shows it. Each of the `numbers` has a like part in that sum, by the scale of its
# `examples`.
with_checksum <- function(query, numbers, examples) {
  ends <- vapply(examples, FUN.VALUE = numeric(2), function(values) {
    values <- Filter(function(value) isTRUE(abs(value) <= largest_number), as.double(values))
    range(if (length(values)) values else 0)
  })
  spreads <- ifelse(ends[2, ] - ends[1, ] > 1e-300, ends[2, ] - ends[1, ], 1)
  gaps <- translate(query, ~ abs(numbers - ends[1, ]))
  caps <- sql_numbers(query, 1e3 * spreads)
  capped <- vapply(seq_along(gaps), function(j) sql_least(query, c(gaps[j], caps[j])), "")
  shares <- 1 / spreads
  query$checksum <- list(
    sql = sql_sum(translate(query, ~ coalesce(capped, 0) * shares)),
    seen = new.env()
  )
  query
}

# For passes that can tell a change from their own sums. They still count the rows.
with_row_count_alone <- function(query) {
  query$checksum <- list(sql = character(), seen = new.env())
  query
}

check_unchanged <- function(seen, totals) {
  first <- seen$totals <- seen$totals %||% totals
  # Adding in another order changes a sum by far less than this.
  if (first[1] != totals[1] || any(abs(first - totals)[-1] > 1e-9 * first[-1])) {
    stop_unsteady()
  }
}

stop_unsteady <- function() {
  stop_occam(
    "The table changed between two passes over it, as a random sample does.",
    i = "Fix its rows first, with {.fn dplyr::compute}."
  )
}

# The `columns` of about `size` of the query's `rows`, and the same ones each time. `share` is each
# row's share of the sample, and the result has an attribute of its rows' `chances`.
sample_rows <- function(query, columns, rows, size, share = 1 / rows) {
  if (rows <= size) {
    return(run_select(query, columns))
  }
  query <- with_columns(query, c(query$dialect$uniform, translate(query, ~ size * share)))
  found <- run_select(
    query,
    c(columns, query$added[2]),
    translate(query, ~ query$added[1] < query$added[2])
  )
  structure(found[seq_along(columns)], chances = pmin(found[[length(found)]], 1))
}
