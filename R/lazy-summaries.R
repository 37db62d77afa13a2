# group_summary() and audit_variables() for a lazy table.

# `layout` holds any bins or pivot, which need the rows.
lazy_group_summary <- function(source, by, cols, stats, weights, layout) {
  if (
    length(layout) ||
      !all(stats %in% setdiff(number_stats, "median")) ||
      !(is.null(weights) || is_column_name(weights))
  ) {
    stop_lazy("data")
  }
  cols <- cols[!is_categorical(vapply(cols, lazy_kind, "", source))]
  if (length(cols) == 0) {
    stop_occam("In a database, only columns of numbers can be summarised.")
  }
  keys <- paste0("g", seq_along(by))
  values <- paste0("c", seq_along(cols))
  weight <- sql_number(1)
  if (!is.null(weights)) {
    named_column(source$first, weights, "weights")
    weight <- sql_double(source, weights)
  }
  source <- select_from(
    source,
    paste(c(sql_name(source, by), sql_double(source, cols), weight), "AS", c(keys, values, "w"))
  )
  if (!is.null(weights)) {
    lazy_ranges(list(source = source, weights = weights), integer())
  }
  mass <- "SUM(CASE WHEN @ IS NOT NULL AND w > 0 THEN w END)"
  each <- function(template) vapply(values, function(value) gsub("@", value, template), "")
  if ("sd" %in% stats) {
    over <- paste0("OVER (PARTITION BY ", toString(keys), ")")
    source <- select_from(
      source,
      c("*", each(paste("@ - SUM(w * @)", over, "/", mass, over, "AS d@")))
    )
  }
  templates <- c(
    n = "COUNT(@)",
    sum = "COALESCE(SUM(@), 0)",
    mean = paste("SUM(w * @) /", mass),
    min = "MIN(@)",
    max = "MAX(@)",
    sd = paste(
      "CASE WHEN COUNT(CASE WHEN w > 0 THEN @ END) > 1 THEN SUM(w * d@ * d@) / (",
      mass,
      "- SUM(CASE WHEN @ IS NOT NULL THEN w * w END) /",
      mass,
      ") END"
    )
  )
  found <- run_aggregates(source, as.vector(do.call(rbind, lapply(templates[stats], each))), keys)
  stat <- rep(stats, length(cols))
  summaries <- Map(matrix_columns(found$values, NULL), stat, f = function(values, stat) {
    switch(stat, n = as_row_counts(values), sd = sqrt(values), values)
  })
  keys <- stats::setNames(as.list(found$keys), by)
  names(summaries) <- names_beside(paste(rep(cols, each = length(stats)), stat, sep = "_"), keys)
  vctrs::new_data_frame(c(keys, summaries))
}

as_row_counts <- function(counts) {
  if (max(counts, 0) <= .Machine$integer.max) as.integer(counts) else counts
}

# The audit of a sample, with the counts and ranges of all rows.
lazy_audit <- function(data) {
  source <- lazy_source(data)
  names <- names(source$first)
  columns <- sql_name(source, names)
  numbers <- vapply(source$first, is.numeric, TRUE)
  counts <- c("COUNT(*)", sprintf("COUNT(%s)", columns), sprintf("COUNT(DISTINCT %s)", columns))
  found <- run_aggregates(
    source,
    c(
      counts,
      outer(columns[numbers], c("MIN(", "MAX("), function(column, stat) paste0(stat, column, ")"))
    )
  )$values
  rows <- found[1]
  sample <- sample_rows(source, rows, search_sample)
  sample[numbers] <- lapply(sample[numbers], as.double)
  audit <- audit_variables(stats::setNames(sample, names))
  exact <- matrix(found[seq_along(counts)][-1], ncol = 2)
  shapes <- attr(audit, "occam")$shapes
  audit <- plain_frame(audit)
  unnoticed <- exact[, 1] < rows & audit$missing %in% 0
  audit$suggestion[unnoticed] <- sub(
    "^; ",
    "",
    paste0(audit$suggestion[unnoticed], "; feat_impute()")
  )
  if (rows > search_sample) {
    audit$missing <- as_row_counts(rows - exact[, 1])
    audit$distinct <- as_row_counts(exact[, 2])
    audit[numbers, c("min", "max")] <- matrix(found[-seq_along(counts)], ncol = 2)
    audit$outliers <- as_row_counts(round(
      replace(audit$outliers, is.na(audit$outliers), 0) * rows / nrow(sample)
    ))
  }
  new_result_frame(audit, "occam_audit", rows = rows, shapes = shapes)
}
