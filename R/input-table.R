# A checked table, in the form that C reads. Numeric columns are the user's own
# vectors, never copies.
#   values     a matrix, a dgCMatrix, or a list of columns; factors are codes from 1
#   names      NULL when the input has none
#   kinds      by column: see column_kind()
#   levels     by column: NULL for numbers. The kind "rank" has none, and its scale as `ranked`
#   sizes      by column: the number of levels, 0 for numbers
#   rows, row_names
new_table <- function(values, names, kinds, levels, rows, row_names) {
  list(
    values = values,
    names = names,
    kinds = kinds,
    levels = levels,
    sizes = lengths(levels, use.names = FALSE),
    rows = rows,
    row_names = row_names
  )
}

# A table of one factor, from its `codes` and the `count` of its levels.
code_table <- function(codes, count, name = NULL) {
  list(
    values = list(codes),
    names = name,
    kinds = "factor",
    sizes = as.integer(count),
    rows = length(codes)
  )
}

# What it takes to read new rows as those of a table.
shape_fields <- c("names", "kinds", "levels", "sizes")

column_label <- function(data, j = seq_along(data$kinds)) {
  if (is.null(data$names)) sprintf("V%d", j) else data$names[j]
}

table_column <- function(data, j) {
  values <- data$values
  if (is.list(values)) {
    unclass(values[[j]])
  } else if (isS4(values)) {
    values[, j]
  } else {
    .subset(values, seq_len(data$rows), j)
  }
}

table_columns <- function(data, j) {
  values <- data$values
  if (!identical(j, seq_along(data$kinds))) {
    values <- if (is.list(values)) values[j] else values[, j, drop = FALSE]
  }
  new_table(values, data$names[j], data$kinds[j], data$levels[j], data$rows, data$row_names)
}

# `i` holds row numbers.
table_rows <- function(data, i) {
  data$values <- if (is.list(data$values)) {
    lapply(data$values, .subset, i)
  } else {
    (if (isS4(data$values)) data$values else unclass(data$values))[i, , drop = FALSE]
  }
  data$rows <- length(i)
  data["row_names"] <- list(data$row_names[i])
  data
}

# Side by side. Either may be NULL.
bind_tables <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  new_table(
    c(column_list(a), column_list(b)),
    c(column_label(a), column_label(b)),
    c(a$kinds, b$kinds),
    c(a$levels, b$levels),
    a$rows,
    a$row_names
  )
}

column_list <- function(data) {
  if (is.list(data$values)) {
    return(data$values)
  }
  lapply(seq_along(data$kinds), table_column, data = data)
}

# The column that each feature comes from.
feature_columns <- function(data) {
  rep.int(seq_along(data$sizes), data$sizes + (data$sizes == 0L))
}

is_indicator <- function(data) {
  data$sizes[feature_columns(data)] > 0
}

# The table as a user would see it.
table_frame <- function(data) {
  columns <- Map(
    function(values, levels) {
      ranked <- attr(levels, "ranked")
      if (is.null(levels)) {
        values
      } else {
        coded_factor(values, ranked %||% as.character(levels), ordered = !is.null(ranked))
      }
    },
    column_list(data),
    data$levels
  )
  names(columns) <- column_label(data)
  frame_like(columns, data)
}

# A data frame with the table's row names, if it can have them.
frame_like <- function(columns, data) {
  frame <- frame_of(columns, n = data$rows)
  if (!anyDuplicated(data$row_names) && !anyNA(data$row_names)) {
    rownames(frame) <- data$row_names
  }
  frame
}

# Numbers the distinct rows, in order of first appearance.
row_groups <- function(data) {
  columns <- lapply(column_list(data), as.vector)
  names(columns) <- seq_along(columns)
  as.integer(vctrs::vec_group_id(frame_of(columns)))
}

distinct_rows <- function(data) {
  max(row_groups(data))
}
