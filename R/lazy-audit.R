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
