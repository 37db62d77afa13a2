# Running queries on a source.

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
  found[wide] <- suppressWarnings(lapply(found[wide], as.double))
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
  checks <- if (!is.null(source$witness)) c("COUNT(*)", sprintf("SUM(%s)", source$witness$checksum))
  parts <- lapply(split(values, (seq_along(values) - 1) %/% query_width(source)), function(part) {
    part <- c(part, checks)
    columns <- c(
      sprintf("%s AS k%d", by, seq_along(by)),
      sprintf("CAST(%s AS DOUBLE) AS v%d", part, seq_along(part))
    )
    found <- run_select(source, columns, by = by)
    if (length(by)) {
      found <- found[vctrs::vec_order(found[seq_along(by)]), , drop = FALSE]
    }
    sums <- seq_along(found) > length(found) - length(checks)
    check_witness(source$witness, vapply(found[sums], sum, 0, na.rm = TRUE))
    found[!sums]
  })
  values <- lapply(parts, function(part) lapply(part[seq_along(part) > length(by)], as.double))
  list(keys = parts[[1]][seq_along(by)], values = unname(do.call(cbind, unlist(values, FALSE))))
}

# Every pass also counts the rows and adds up a checksum of them, in which each of the `numbers`
# has a like part, by the scale of its `examples`. A table that changes then shows it.
new_witness <- function(source, numbers, examples) {
  terms <- Map(numbers, examples, f = function(number, values) {
    values <- Filter(function(value) isTRUE(abs(value) <= largest_number), as.double(values))
    ends <- range(if (length(values)) values else 0)
    spread <- if (diff(ends) > 1e-300) diff(ends) else 1
    gap <- sprintf("ABS(%s - %s)", number, sql_number(ends[1]))
    capped <- sql_least(source, c(gap, sql_number(1e3 * spread)))
    sprintf("COALESCE(%s, 0e0) * %s", capped, sql_number(1 / spread))
  })
  list(checksum = sql_sum(unlist(terms)), memory = new.env())
}

check_witness <- function(witness, totals) {
  if (is.null(witness)) {
    return(invisible())
  }
  first <- witness$memory$totals <- witness$memory$totals %||% totals
  if (first[1] != totals[1] || abs(first[2] - totals[2]) > 1e-9 * first[2]) {
    stop_unsteady()
  }
}

stop_unsteady <- function() {
  stop_occam(
    "The table changed between two passes over it, as a random sample does.",
    i = "Fix its rows first, with {.fn dplyr::compute}."
  )
}

# About `size` of the source's `rows`, and the same ones each time. `stake` is SQL for each row's
# share of the sample, and the result has an attribute of its rows' `chances`. Spark takes a
# seed. Elsewhere, steps of the golden ratio spread the sample evenly, in step with no period.
sample_rows <- function(source, rows, size, stake = sql_number(1 / rows)) {
  if (rows <= size) {
    return(run_select(source, "*"))
  }
  draw <- if (is_spark(source)) {
    "RAND(1)"
  } else {
    "(ROW_NUMBER() OVER () % 2147483647) * 1327217885 % 2147483647 / 2147483647e0"
  }
  chance <- paste(sql_number(size), "*", stake)
  source <- select_from(
    source,
    c("*", paste(c(draw, chance), "AS", c("occam_draw", "occam_chance")))
  )
  found <- run_select(source, "*", where = "occam_draw < occam_chance")
  structure(found[seq_len(length(found) - 2)], chances = pmin(found[[length(found)]], 1))
}
