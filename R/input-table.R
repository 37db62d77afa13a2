# A checked table, in the form that C reads. Numeric columns are the user's own
# vectors, never copies.
#   values     a matrix, a dgCMatrix, or a list of columns; factors are codes from 1
#   names      NULL when the input has none
#   kinds      by column: see column_kind()
#   levels     by column: NULL for numbers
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

# What it takes to read new rows as those of a table.
shape_fields <- c("names", "kinds", "levels", "sizes")

as_table <- function(x, arg = "x", sparse = FALSE) {
  checked_table(read_columns(x, arg, sparse), arg)
}

checked_table <- function(data, arg) {
  if (length(data$kinds) == 0) {
    stop_occam("{.arg {arg}} has no columns.")
  }
  if (data$rows == 0) {
    stop_occam("{.arg {arg}} has no rows.")
  }
  check_names(data$names, arg)
  check_kinds(data, arg)
  for (j in which(is_categorical(data$kinds))) {
    factor <- learn_levels(data$values[[j]], column_label(data, j))
    data$values[[j]] <- factor$codes
    data$levels[[j]] <- factor$levels
  }
  data$sizes <- lengths(data$levels)
  data
}

# The columns as they are, text and all.
read_columns <- function(x, arg, sparse = FALSE) {
  if (missing(x)) {
    stop_occam("{.arg {arg}} is missing: give a table.")
  }
  if (is.data.frame(x)) {
    values <- unname(.subset(x, seq_along(x)))
    row_names <- if (.row_names_info(x) > 0) as.character(attr(x, "row.names"))
    return(raw_table(values, names(x), .row_names_info(x, 2L), row_names))
  }
  if (isS4(x) && inherits(x, "sparseMatrix")) {
    return(sparse_table(x, arg, sparse))
  }
  if (isS4(x) && inherits(x, "Matrix")) {
    x <- as.matrix(x)
  }
  check_shape(x, arg)
  if (!is.matrix(x)) {
    return(raw_table(list(x), NULL, length(x), names(x)))
  }
  values <- if (is.character(x)) asplit(unname(x), 2) else x
  raw_table(values, colnames(x), nrow(x), rownames(x))
}

sparse_table <- function(x, arg, allowed) {
  if (!allowed) {
    stop_occam(
      "{.arg {arg}} is a sparse matrix, and this function needs a dense one.",
      i = "Use {.fn as.matrix}, or reduce it first with {.fn fit_pca} or {.fn fit_lsi}."
    )
  }
  if (!inherits(x, "dgCMatrix")) {
    x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  }
  raw_table(x, colnames(x), nrow(x), rownames(x))
}

check_shape <- function(x, arg) {
  if (inherits(x, "dist")) {
    stop_occam(
      "{.arg {arg}} holds distances, and this function needs the data.",
      i = "{.fn fit_hclust}, {.fn fit_pam} and {.fn fit_mds} take distances."
    )
  }
  if (!is.atomic(x) || is.null(x) || length(dim(x)) > 2) {
    stop_argument(x, arg, "a data frame, a matrix or a vector")
  }
}

raw_table <- function(values, names, rows, row_names) {
  if (is.list(values)) {
    kinds <- vapply(values, column_kind, "", rows, USE.NAMES = FALSE)
    for (j in which(vapply(values, has_own_class, TRUE))) {
      plain <- plain_values(values[[j]])
      if (is.null(plain)) kinds[j] <- paste0("!", class(values[[j]])[1]) else values[[j]] <- plain
    }
  } else if (isS4(values)) {
    kinds <- rep("number", ncol(values))
  } else {
    whole <- raw_table(list(values), NULL, length(values), NULL)
    kinds <- rep(whole$kinds, ncol(values))
    values <- whole$values[[1]]
  }
  new_table(values, usable_names(names), kinds, vector("list", length(kinds)), rows, row_names)
}

usable_names <- function(names) {
  if (is.null(names)) {
    return(NULL)
  }
  if (!all(validEnc(names))) {
    stop_encoding(paste("The name of column", which(!validEnc(names))[1]))
  }
  blank <- is.na(names) | !nzchar(names)
  if (any(blank)) {
    names[blank] <- paste0("V", which(blank))
  }
  names
}

check_names <- function(names, arg) {
  if (anyDuplicated(names)) {
    stop_occam(
      "{.arg {arg}} has more than one column named
       {.field {names[anyDuplicated(names)]}}.",
      i = "Give each column a name of its own, as {.fn make.unique} does."
    )
  }
}

# For a list of columns that are not yet a table.
check_columns <- function(columns, arg) {
  rows <- NROW(columns[[1]])
  check_kinds(raw_table(unname(columns), names(columns), rows, NULL), arg)
}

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
    .subset(values, TRUE, j)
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
      if (is.null(levels)) values else coded_factor(values, as.character(levels))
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

# The row numbers, in runs of at most `size`.
row_blocks <- function(rows, size) {
  size <- max(1, floor(size))
  lapply(seq_len(ceiling(rows / size)), function(block) {
    seq((block - 1) * size + 1, min(block * size, rows))
  })
}

as_frame <- function(data, arg = "data") {
  if (missing(data)) {
    stop_occam("{.arg {arg}} is missing: give a data frame.")
  }
  if (is.matrix(data) && !is.null(colnames(data))) {
    data <- as.data.frame(data)
  }
  if (!is.data.frame(data)) {
    stop_argument(data, arg, "a data frame")
  }
  names <- usable_names(names(data))
  check_names(names, arg)
  if (!identical(names, names(data))) {
    names(data) <- names
  }
  data
}
