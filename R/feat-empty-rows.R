# A plan learns from the rows that are not empty, and gives a row of features for every one.

# The plan for a table that has lost its `empty` rows.
plan_without <- function(plan, empty) {
  parts <- intersect(c("exposure", "weights", "group", "folds"), names(plan))
  replace(plan, parts, lapply(.subset(plan, parts), without_empty, empty))
}

plan_gaps <- function(columns, empty) {
  counts <- vapply(columns, FUN.VALUE = 0L, function(values) {
    if (is.atomic(values) && has_blanks(values)) sum(is_blank(values)) else 0L
  })
  gap_record(list(names = names(columns), kinds = names(columns), gaps = counts), empty)
}

# An empty row has NA for each feature, but for those that a step fills in.
with_empty_features <- function(columns, data, empty, state) {
  if (is.null(empty)) {
    return(columns)
  }
  row <- vctrs::vec_slice(data, seq_len(empty$rows)[-empty$kept][1])
  filled <- apply_steps(row, state, only_filled = TRUE)
  places <- match(seq_len(empty$rows), empty$kept, length(empty$kept) + 1L)
  Map(columns, filled[names(columns)], f = function(values, fill) {
    known <- !is.null(fill) && !all(is_blank(fill))
    vctrs::vec_slice(vctrs::vec_c(values, if (known) fill else vctrs::vec_init(values)), places)
  })
}
