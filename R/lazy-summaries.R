# As grouped_rows(), for a lazy table. Its keys have a row for each cell that occurs.
lazy_grouped_rows <- function(source, by, cols, pivot, weights, bins) {
  weight <- lazy_weight(source, weights)
  if (!is.null(weights)) {
    lazy_ranges(
      list(source = select_from(source, paste(weight, "AS w")), weights = weights),
      integer()
    )
  }
  keys <- sql_key(source, by)
  if (!is.null(bins)) {
    binned <- binned_column(source$first[by])
    cuts <- lazy_cuts(source, binned, weight, bins)
    keys[by == binned] <- bin_sql(sql_no_nan(source, sql_double(source, binned)), cuts)
  }
  if (length(pivot)) {
    values <- lazy_distinct(source, pivot)
    spread <- read_levels(values, pivot, allow_missing = TRUE)
    keys <- c(keys, code_sql(source, pivot, values, spread$codes))
  }
  groups <- paste0("g", seq_along(keys))
  numeric <- Filter(function(name) is.numeric(source$first[[name]]), c(by, cols))
  witness <- new_witness(source, sql_double(source, numeric), source$first[numeric])
  with_values <- function(values) {
    selected <- paste(
      c(keys, values, weight, witness$checksum),
      "AS",
      c(groups, sprintf("c%d", seq_along(values)), "w", "checksum")
    )
    c(select_from(source, selected), list(witness = replace(witness, "checksum", "checksum")))
  }
  cells <- run_aggregates(with_values(NULL), "COUNT(*)", groups)$keys
  long <- vapply(cells, may_be_rounded, TRUE)
  if (any(long)) {
    keys[long] <- sql_text(source, keys[long])
    cells <- run_aggregates(with_values(NULL), "COUNT(*)", groups)$keys
  }
  if (vctrs::vec_duplicate_any(cells)) {
    stop_occam(
      "Some groups of {.field {by}} differ in the database, but not once they are in R.",
      i = "Make the column text, with {.fn dplyr::mutate} and {.fn as.character}."
    )
  }
  cell_of <- function(keys) {
    found <- vctrs::vec_match(keys[seq_along(groups)], cells)
    if (anyNA(found)) stop_unsteady() else found
  }
  shown <- stats::setNames(as.list(cells), c(by, pivot))
  if (!is.null(bins)) {
    shown[[binned]] <- coded_factor(
      shown[[binned]],
      bin_labels(cuts, number_kind(source$first[[binned]]))
    )
  }
  list(
    rows = nrow(source$first),
    keys = shown[seq_along(by)],
    pivot = lapply(shown[-seq_along(by)], coded_factor, spread$levels),
    numbers = function(names, labels, count, stats) {
      found <- lazy_number_stats(
        with_values(sql_no_nan(source, sql_double(source, names))),
        groups,
        length(names),
        stats
      )
      all <- matrix(
        rep(ifelse(stats %in% c("n", "sum"), 0, NA), each = count),
        count,
        ncol(found$values)
      )
      all[labels[cell_of(found$keys)], ] <- replace(found$values, is.nan(found$values), NA)
      matrix_columns(all, NULL)
    },
    levels = function(name, labels, count, stats) {
      lazy_distinct(source, name)
      found <- run_aggregates(
        with_values(sql_key(source, name)),
        c("SUM(w)", "COUNT(*)"),
        c(groups, "c1")
      )
      labels <- labels[cell_of(found$keys)]
      values <- found$keys[[length(groups) + 1]]
      summarize_levels(values, name, labels, count, stats, found$values[, 1], found$values[, 2])
    }
  )
}

# Cuts of equal weight come from the weight of each distinct value.
lazy_cuts <- function(source, name, weight, bins) {
  numbers <- sql_no_nan(source, sql_double(source, name))
  source <- select_from(source, paste(c(numbers, weight), "AS", c("c1", "w")))
  if (
    nrow(run_select(
      source,
      "c1",
      where = paste("ABS(c1) >", sql_number(largest_number)),
      limit = 1
    ))
  ) {
    stop_null(name, "not finite")
  }
  if (length(bins) != 1) {
    return(bin_cuts(bins))
  }
  found <- run_select(source, c("c1", "SUM(w)"), by = "c1", limit = "1000001")
  if (nrow(found) > 1e6) {
    stop_occam(
      "Column {.field {name}} has over a million values, too many to bin by weight in a database.",
      i = "Give the cuts as {.arg bins}."
    )
  }
  bin_cuts(bins, as.double(found[[1]]), as.double(found[[2]]))
}

bin_sql <- function(column, cuts) {
  tests <- c(sprintf("%s <= %s", column, sql_number(cuts)), paste(column, "IS NOT NULL"))
  sql_case("", tests, seq_along(tests))
}

# The groups' `keys`, and as `values` the `stats` of `c1`, then of `c2`, and so on. In the
# templates, `@` is the column.
lazy_number_stats <- function(source, groups, columns, stats) {
  fill <- function(templates) {
    unlist(
      lapply(paste0("c", seq_len(columns)), gsub, pattern = "@", x = templates),
      use.names = FALSE
    )
  }
  mass <- "SUM(CASE WHEN @ IS NOT NULL AND w > 0 THEN w END)"
  over <- function(order = "") sprintf("OVER (PARTITION BY %s%s)", toString(groups), order)
  windows <- c(
    sd = paste("@ - SUM(w * @)", over(), "/", mass, over(), "AS gap_@"),
    median = paste(mass, over(" ORDER BY @"), "/", mass, over(), "AS passed_@")
  )
  first_past <- function(share) {
    sprintf("MIN(CASE WHEN passed_@ >= %s THEN @ END) / 2", sql_number(share))
  }
  templates <- c(
    n = "COUNT(@)",
    sum = "COALESCE(SUM(@), 0)",
    mean = paste("SUM(w * @) /", mass),
    sd = sprintf(
      "CASE WHEN %3$s > 1 AND MAX(ABS(@)) <= 1e300
       THEN SQRT(SUM(w * gap_@ * gap_@) / (%1$s - %2$s / %1$s)) END",
      mass,
      "SUM(CASE WHEN @ IS NOT NULL THEN w * w END)",
      "COUNT(CASE WHEN w > 0 THEN @ END)"
    ),
    min = "MIN(@)",
    max = "MAX(@)",
    median = paste(first_past(0.5 - 5e-13), "+", first_past(0.5 + 5e-13))
  )
  source <- select_from(source, c("*", fill(windows[names(windows) %in% stats])))
  run_aggregates(source, fill(templates[stats]), groups)
}
