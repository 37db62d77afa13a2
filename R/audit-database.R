# The audit of a sample, with the counts and ranges of all rows.
#' @export
audit_table.tbl_lazy <- function(data, reference) {
  query <- as_query(data)
  names <- names(query$first)
  numbers <- vapply(query$first, is.numeric, TRUE)
  known <- values <- read_sql_keys(query, names)
  finite <- only_finite(query, read_sql_numbers(query, names[numbers]))
  values[numbers] <- translate(query, ~ if (!is.null(finite)) known[numbers])
  asked <- list(
    rows = ~ n(),
    known = ~ COUNT(known),
    distinct = ~ COUNT(DISTINCT(values)),
    min = ~ min(finite),
    max = ~ max(finite)
  )
  asked <- lapply(asked, translate, query = query)
  found <- split(run_aggregates(query, unlist(asked))$values, rep(names(asked), lengths(asked)))
  rows <- found$rows
  sample <- sample_rows(query, query$sql, rows, search_sample)
  sample <- stats::setNames(sample, names)
  audit <- audit_table(sample, NULL)
  shapes <- attr(audit, "occam")$shapes
  audit <- plain_frame(audit)
  unnoticed <- found$known < rows & audit$missing %in% 0
  audit$suggestion[unnoticed] <- sub(
    "^; ",
    "",
    paste0(audit$suggestion[unnoticed], "; feat_impute()")
  )
  if (rows > search_sample) {
    audit$missing <- as_row_counts(rows - found$known)
    audit$distinct <- as_row_counts(found$distinct)
    audit$min[numbers] <- found$min
    audit$max[numbers] <- found$max
    outliers <- replace(audit$outliers, is.na(audit$outliers), 0)
    audit$outliers <- as_row_counts(round(outliers * rows / nrow(sample)))
  }
  audit <- new_result_frame(audit, "occam_audit", rows = rows, shapes = shapes)
  if (is.null(reference)) {
    return(audit)
  }
  audit <- with_drift(audit, as.list(sample), reference)
  audit$out_of_range <- as.integer(round(audit$out_of_range * rows / nrow(sample)))
  audit
}
