# The audit of a sample, with the counts and ranges of all rows.
lazy_audit <- function(data) {
  source <- lazy_source(data)
  names <- names(source$first)
  numbers <- vapply(source$first, is.numeric, TRUE)
  known <- columns <- sql_key(source, names)
  finite <- sql_finite(sql_double(source, names[numbers]))
  columns[numbers] <- sprintf("CASE WHEN %s IS NOT NULL THEN %s END", finite, columns[numbers])
  counts <- c("COUNT(*)", sprintf("COUNT(%s)", known), sprintf("COUNT(DISTINCT %s)", columns))
  found <- run_aggregates(
    source,
    c(counts, sprintf("MIN(%s)", finite), sprintf("MAX(%s)", finite))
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
    ends <- matrix(found[-seq_along(counts)], ncol = 2)
    audit$min[numbers] <- ends[, 1]
    audit$max[numbers] <- ends[, 2]
    audit$outliers <- as_row_counts(round(
      replace(audit$outliers, is.na(audit$outliers), 0) * rows / nrow(sample)
    ))
  }
  new_result_frame(audit, "occam_audit", rows = rows, shapes = shapes)
}
