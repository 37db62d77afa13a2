# From the user's data frame, matrix or vector to a table. Text becomes codes in input-levels.R.

# With `ranks`, an ordered factor becomes numbers.
as_table <- function(x, arg = "x", sparse = FALSE, ranks = FALSE) {
  checked_table(read_columns(x, arg, sparse), arg, ranks)
}

checked_table <- function(data, arg, ranks = FALSE) {
  if (length(data$kinds) == 0) {
    stop_occam("{.arg {arg}} has no columns.")
  }
  if (data$rows == 0) {
    stop_occam("{.arg {arg}} has no rows.")
  }
  check_names(data$names, arg)
  check_kinds(data, arg)
  for (j in which(ranks & data$kinds == "ordered")) {
    ranked <- learn_ranks(data$values[[j]], column_label(data, j))
    data$values[[j]] <- ranked$codes
    data$levels[[j]] <- structure(character(), ranked = ranked$levels)
    data$kinds[j] <- "rank"
  }
  text <- which(is_categorical(data$kinds))
  plain <- if (length(text) > 1) text[are_plain_factors(data$values[text])]
  for (j in text) {
    factor <- learn_levels(data$values[[j]], column_label(data, j), j %in% plain)
    data$values[[j]] <- factor$codes
    data$levels[[j]] <- factor$levels
  }
  data$sizes <- lengths(data$levels)
  data
}

# The columns as they are, text and all.
read_columns <- function(x, arg, sparse = FALSE) {
  check_given(x, arg, "a table")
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

check_kinds <- function(data, arg) {
  j <- which(startsWith(data$kinds, "!"))[1]
  if (is.na(j)) {
    return(invisible())
  }
  stop_occam(
    "Column {.field {column_label(data, j)}} of {.arg {arg}} is of type
     {substring(data$kinds[j], 2)}, not plain numbers or text.",
    i = "Convert it, with {.fn as.numeric}, {.fn as.Date} or {.fn factor}, or
         leave it out."
  )
}

# For a list of columns that are not yet a table.
check_columns <- function(columns, arg) {
  rows <- NROW(columns[[1]])
  check_kinds(raw_table(unname(columns), names(columns), rows, NULL), arg)
}

# One column that is not part of a table.
plain_column <- function(values, name, arg = "data") {
  data <- raw_table(list(values), name, NROW(values), NULL)
  check_kinds(data, arg)
  data$values[[1]]
}

as_frame <- function(data, arg = "data") {
  check_given(data, arg, "a data frame")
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
