# Summaries by group, in a database. The keys that come back have a row for each cell that occurs.

#' @export
grouped_rows.database_query <- function(table, request) {
  by <- request$by
  pivot <- request$pivot
  weights <- request$weights
  bins <- request$bins
  weight <- read_sql_weight(table, weights)
  if (!is.null(weights)) {
    database_ranges(grouped_query(table, weight), weights)
  }
  keys <- read_sql_keys(table, by)
  if (!is.null(bins)) {
    binned <- binned_column(table$first[by])
    numbers <- without_nan(table, read_sql_numbers(table, binned))
    cuts <- database_cuts(grouped_query(table, weight, values = numbers), binned, bins)
    keys[by == binned] <- sql_bins(table, numbers, cuts)
  }
  if (length(pivot)) {
    values <- distinct_values(table, pivot)
    spread <- read_levels(values, pivot)
    keys <- c(keys, sql_codes(table, pivot, values, spread$codes))
  }
  numeric <- Filter(function(name) is.numeric(table$first[[name]]), c(by, request$cols))
  table <- with_checksum(table, read_sql_numbers(table, numeric), table$first[numeric])
  find_cells <- function() {
    query <- grouped_query(table, weight, keys)
    run_aggregates(query, translate(query, ~ n()), query$groups)$keys
  }
  cells <- find_cells()
  long <- vapply(cells, may_be_rounded, TRUE)
  if (any(long)) {
    keys[long] <- sql_cast(table, keys[long], "text")
    cells <- find_cells()
  }
  if (vctrs::vec_duplicate_any(cells)) {
    stop_occam(
      "Some groups of {.field {by}} differ in the database, but not once they are in R.",
      i = "Make the column text, with {.fn dplyr::mutate} and {.fn as.character}."
    )
  }
  cell_of <- function(found) {
    found <- vctrs::vec_match(found$keys[seq_along(cells)], cells)
    if (anyNA(found)) stop_unsteady() else found
  }
  shown <- stats::setNames(as.list(cells), c(by, pivot))
  if (!is.null(bins)) {
    shown[[binned]] <- coded_factor(
      shown[[binned]],
      bin_labels(cuts, kind_of_column(table$first[[binned]]))
    )
  }
  list(
    keys = shown[seq_along(by)],
    pivot = lapply(shown[-seq_along(by)], coded_factor, spread$levels),
    numbers = function(names, labels, count, stats) {
      query <- grouped_query(
        table,
        weight,
        keys,
        without_nan(table, read_sql_numbers(table, names))
      )
      found <- database_statistics(query, stats)
      all <- matrix(
        rep(ifelse(stats %in% c("n", "sum"), 0, NA), each = count),
        count,
        ncol(found$values)
      )
      all[labels[cell_of(found)], ] <- replace(found$values, is.nan(found$values), NA)
      matrix_columns(all, NULL)
    },
    levels = function(name, labels, count, stats) {
      distinct_values(table, name)
      query <- grouped_query(table, weight, keys, read_sql_keys(table, name))
      sums <- c(translate(query, ~ sum(query$weight)), translate(query, ~ n()))
      found <- run_aggregates(query, sums, c(query$groups, query$columns))
      values <- found$keys[[length(found$keys)]]
      summarize_levels(
        values,
        name,
        labels[cell_of(found)],
        count,
        stats,
        found$values[, 1],
        found$values[, 2]
      )
    },
    picks = function(name, labels, count, stat) {
      found <- database_picks(table, weight, keys, name, stat, request$time)
      rows <- replace(rep(NA_integer_, count), labels[cell_of(found)], seq_along(found$values))
      if (stat == "n_distinct") {
        replace(as.integer(found$values)[rows], is.na(rows), 0L)
      } else {
        found$values[rows]
      }
    }
  )
}

# A query with a `weight`, the `groups` that are these `keys`, and `columns` of these `values`.
grouped_query <- function(table, weight, keys = NULL, values = NULL) {
  query <- with_columns(table, c(weight, keys, values, table$checksum$sql), keep = FALSE)
  query$weight <- query$added[1]
  query$groups <- query$added[1 + seq_along(keys)]
  query$columns <- query$added[1 + length(keys) + seq_along(values)]
  query$checksum$sql <- if (!is.null(table$checksum)) utils::tail(query$added, 1)
  query
}

# The groups' `keys`, and as `values` what pick_values() gives.
database_picks <- function(table, weight, keys, name, stat, time) {
  if (stat != "n_distinct" && length(time) == 0) {
    stop_occam("The rows of a database have no order, so {.val {stat}} needs a {.arg time}.")
  }
  value <- read_sql_keys(table, name)
  if (is_categorical(database_kind(name, table))) {
    value <- sprintf("NULLIF(TRIM(%s), '')", sql_cast(table, value, "text"))
  }
  query <- grouped_query(
    table,
    weight,
    keys,
    c(value, if (length(time)) read_sql_days(table, time))
  )
  value <- query$columns[1]
  if (stat == "n_distinct") {
    found <- run_aggregates(query, translate(query, ~ COUNT(DISTINCT(value))), query$groups)
    return(list(keys = found$keys, values = found$values[, 1]))
  }
  query <- with_filter(query, paste(value, "IS NOT NULL"))
  order <- toString(paste(query$columns[2:1], if (stat == "last") "DESC" else "ASC"))
  query <- with_columns(query, sql_over(query, ~ ROW_NUMBER(), query$groups, order))
  found <- run_select(query, c(query$groups, value), paste(query$added, "= 1"))
  list(keys = found[seq_along(keys)], values = found[[length(found)]])
}

# Cuts of equal weight come from the weight of each distinct value, and all of those must come to R.
max_binned_values <- 1e6

database_cuts <- function(query, name, bins) {
  values <- query$columns
  if (
    nrow(run_select(query, values, translate(query, ~ abs(values) > largest_number), limit = 1))
  ) {
    stop_null(name, "not finite")
  }
  if (length(bins) != 1) {
    return(bin_cuts(bins))
  }
  mass <- translate(query, ~ sum(query$weight))
  found <- run_select(query, c(values, mass), by = values, limit = max_binned_values + 1)
  if (nrow(found) > max_binned_values) {
    stop_occam(
      "Column {.field {name}} has over a million values, too many to bin by weight in a database.",
      i = "Give the cuts as {.arg bins}."
    )
  }
  bin_cuts(bins, as.double(found[[1]]), as.double(found[[2]]))
}

# The groups' `keys`, and as `values` the `stats` of the first column, then of the second, and so
# on.
database_statistics <- function(query, stats) {
  x <- query$columns
  w <- query$weight
  counted <- translate(query, ~ if (!is.null(x) & w > 0) w)
  over <- function(formula, order = NULL) sql_over(query, formula, query$groups, order)
  gap <- passed <- NULL
  if ("sd" %in% stats) {
    parts <- list(over(~ sum(w * x)), over(~ sum(counted)))
    query <- with_columns(query, translate(query, ~ x - parts[[1]] / parts[[2]]))
    gap <- query$added
  }
  if ("median" %in% stats) {
    parts <- list(over(~ sum(counted), x), over(~ sum(counted)))
    query <- with_columns(query, translate(query, ~ parts[[1]] / parts[[2]]))
    passed <- query$added
  }
  # Where the weight divides exactly, the median is halfway between two values.
  half <- 0.5 + c(-5e-13, 5e-13)
  formulas <- list(
    n = ~ COUNT(x),
    sum = ~ coalesce(sum(x), 0),
    mean = ~ sum(w * x) / sum(counted),
    sd = ~ if (COUNT(counted) > 1L & max(abs(x)) <= largest_number) {
      sqrt(sum(w * gap * gap) / (sum(counted) - sum(counted * counted) / sum(counted)))
    },
    min = ~ min(x),
    max = ~ max(x),
    median = ~ min(if (passed >= half[1]) x) / 2 + min(if (passed >= half[2]) x) / 2
  )
  run_aggregates(
    query,
    c(do.call(rbind, lapply(formulas[stats], translate, query = query))),
    query$groups
  )
}
