#' @rdname feat_onehot
#' @include feat-kind.R
#' @export
feat_lookup <- function(plan, cols, table, fill = NULL, ...) {
  check_dots(...)
  if (!is.null(fill)) {
    check_number(fill, "fill", -Inf, Inf)
  }
  add_step(plan, "lookup", rlang::enquo(cols), table = as_frame(table, "table"), fill = fill)
}

# A looked-up column must not be a summary of the outcome in the training rows of each key.
check_no_outcome_summary <- function(values, keys, cells, context) {
  rows <- vctrs::vec_match(cells$keys, keys)
  if (is.null(context$y) || sum(!is.na(rows)) < 3) {
    return(invisible())
  }
  sums <- function(values) group_sums(cells$labels, length(rows), values)
  totals <- level_sums(cells$labels, length(rows), outcome_matrix(context$y))
  others <- if (nlevels(context$y) <= 2) {
    stats <- c("mean", "median", "sd", "min", "max")
    y <- list(outcome_matrix(context$y)[, 1])
    weighted <- lapply(
      list(NULL, context$mass),
      summarize_numbers,
      columns = y,
      labels = cells$labels,
      count = length(rows),
      stats = stats
    )
    do.call(cbind, unlist(weighted, FALSE))
  }
  summaries <- cbind(totals, totals / sums(NULL), totals / sums(context$exposure), others)
  for (name in names(Filter(is.numeric, values))) {
    given <- as.double(values[[name]][rows])
    differs <- abs(summaries - given) > 1e-9 * abs(given)
    same <- colSums(differs, na.rm = TRUE) == 0 & colSums(!is.na(differs)) >= 3
    if (any(same) && length(unique(given[!is.na(given)])) > 1) {
      stop_occam(
        "{.field {name}} of {.arg table} summarises the outcome, so each row would see its own.",
        i = "Use {.fn feat_target}, which leaves a row's own fold out."
      )
    }
  }
}

# After a key's own levels come a gap, and then any level that is unseen.
sql_looked_up <- function(query, inputs, state) {
  levels <- lapply(state$keys, function(keys) setdiff(keys, NA))
  gaps <- lengths(levels) + 1L
  codes <- Map(match_sql_codes, list(query), inputs, levels, gaps, gaps + 1L)
  query <- with_columns(query, codes)
  places <- Map(match, state$keys, levels, gaps)
  strides <- cumprod(c(1, gaps + 1))[seq_along(gaps)]
  cells <- sprintf(
    "%.0f",
    1 + Reduce(`+`, Map(function(place, by) (place - 1) * by, places, strides))
  )
  whole <- paste(query$added, "<>", gaps, collapse = " AND ")
  sql <- lapply(state$values, function(values) {
    results <- sql_values(query, values)
    fills <- is.numeric(values) && !is.null(state$fill)
    absent <- if (fills) sql_case(query, NULL, whole, sql_numbers(query, state$fill)) else "NULL"
    if (length(results)) sql_lookup(query, sql_cell(query$added, gaps + 1), cells, results, absent)
  })
  if (all(lengths(sql) == 1) && prod(gaps + 1) < 2^31) with_columns(query, sql)
}

define_kind(
  "lookup",
  feat_lookup,
  takes = "keys",
  learn = function(columns, step, context) {
    absent <- setdiff(names(columns), names(step$table))
    if (length(absent)) {
      stop_occam("{.arg table} lacks the key column{?s} {.field {absent}}.")
    }
    cells <- label_cells(.subset(step$table, names(columns)))
    keys <- vctrs::vec_slice(cells$keys, cells$labels)
    if (vctrs::vec_duplicate_any(keys)) {
      stop_occam(
        "Row {which(duplicated(keys))[1]} of {.arg table} repeats the key of an earlier one.",
        i = "Make one row of each key, with {.fn group_summary}."
      )
    }
    values <- .subset(step$table, setdiff(names(step$table), names(columns)))
    values <- lapply(values, with_gaps)
    check_no_outcome_summary(values, keys, label_cells(columns, keys), context)
    list(keys = keys, values = values, fill = step$fill)
  },
  apply = function(columns, state, all) {
    cells <- label_cells(columns, state$keys)
    labels <- cells$keys
    rows <- vctrs::vec_match(labels, state$keys)
    absent <- is.na(rows) & stats::complete.cases(labels)
    if (any(absent) && is.null(state$fill)) {
      warn_unseen(
        "the data",
        paste(
          dQuote(joined_levels(vctrs::vec_unique(vctrs::vec_slice(labels, absent))), FALSE),
          "in",
          toString(names(labels))
        )
      )
    }
    lapply(state$values, function(values) {
      values <- values[rows]
      (if (is.numeric(values)) replace(values, absent, state$fill %||% NA) else values)[
        cells$labels
      ]
    })
  },
  words = function(state) {
    say(
      "{toString(names(state$keys))}: replaced by {toString(names(state$values))}, from
       {nrow(state$keys)} key{?s}."
    )
  },
  table = function(state) new_frame(column = names(state$values)),
  reads = reads_all,
  labels = function(state) lapply(state$keys, function(keys) setdiff(keys, NA)),
  sql = sql_looked_up
)
