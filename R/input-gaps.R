# The policy for missing values.
# * A row that is empty in every column is left out: see base-empty-rows.R.
# * A missing category is a level of its own, but for Gower's distance.
# * Any other gap stays NA. A table that `takes_gaps` is computed with as it is; any other gives NA
#   for such a row. A fit's table and its encoder have `gaps`, the count in each column, if any.

missing_level <- "(missing)"

is_blank <- function(values) {
  if (!is.character(values) && !is.factor(values)) {
    return(is.na(values))
  }
  labels <- levels(values) %||% unique(values)
  blank <- is.na(labels) | !grepl("[^ \t\r\n\u00a0]", labels, useBytes = TRUE)
  is.na(values) | if (is.factor(values)) blank[values] else values %in% labels[blank]
}

# As any(is_blank()), with no vector as long as the column.
has_blanks <- function(values) {
  # For a classed vector, anyNA() would make the whole of is.na().
  anyNA(if (is.factor(values)) unclass(values) else values) ||
    ((is.factor(values) || is.character(values)) &&
      any(is_blank(levels(values) %||% unique(values))))
}

# Whether `x` can have no empty row. One complete column settles it, and numbers are the quickest to
# scan.
has_full_column <- function(x) {
  if (is.data.frame(x)) {
    numbers <- Find(is.numeric, unclass(x))
    if (is.null(numbers) && length(x) && is.factor(.subset2(x, 1))) {
      return(!has_blanks(.subset2(x, 1)))
    }
  } else if (is.atomic(x) && length(dim(x)) <= 2 && NCOL(x) > 0 && !inherits(x, "dist")) {
    numbers <- if (is.matrix(x)) x[, 1] else x
  } else {
    return(TRUE)
  }
  is.numeric(numbers) && !is.object(numbers) && !anyNA(numbers)
}

# The `empty` rows of a table, or NULL. `...` are more columns of it. If every row is empty, the
# checks of each column will say so.
find_empty_rows <- function(x, ...) {
  if (has_full_column(x)) {
    return(NULL)
  }
  column <- function(j) {
    if (is.data.frame(x)) {
      .subset2(x, j)
    } else if (is.matrix(x)) {
      x[, j]
    } else {
      x
    }
  }
  rows <- seq_len(NROW(x))
  more <- list(...)
  for (j in seq_len(NCOL(x) + length(more))) {
    values <- if (j <= NCOL(x)) column(j) else more[[j - NCOL(x)]]
    plain <- is.atomic(values) && length(values) == NROW(x)
    rows <- if (plain) rows[which(is_blank(values[rows]))]
    if (length(rows) == 0) {
      return(NULL)
    }
  }
  if (length(rows) < NROW(x)) {
    names <- if (!is.data.frame(x) || .row_names_info(x) > 0) rownames(x) %||% names(x)
    list(kept = seq_len(NROW(x))[-rows], rows = NROW(x), names = names)
  }
}

# How many of each row's cells are not missing.
observed_cells <- function(data) {
  gapped <- columns_with_gaps(data)
  counts <- rep(length(data$sizes), data$rows)
  for (j in gapped) {
    counts <- counts - is.na(table_column(data, j))
  }
  counts
}

# A checked table that is to be computed with as it is. `counts` are as gap_counts() gives them.
with_gaps_taken <- function(data, counts = gap_counts(data)) {
  if (any(counts > 0)) replace(data, c("gaps", "takes_gaps"), list(counts, TRUE)) else data
}

# The table with a level for what is missing from each of some factors, but in its `empty` rows.
with_missing_levels <- function(data, columns = which(data$gaps > 0), empty = FALSE) {
  for (j in columns[data$kinds[columns] == "factor"]) {
    data$levels[[j]] <- union(data$levels[[j]], missing_level)
    data$values[[j]][is.na(data$values[[j]]) & !empty] <- match(missing_level, data$levels[[j]])
    data$sizes[j] <- length(data$levels[[j]])
  }
  data
}

# The columns in which a table that takes gaps still has some.
open_gaps <- function(data) {
  if (isTRUE(data$takes_gaps)) columns_with_gaps(data) else integer()
}

# predict()'s `missing`, as TRUE for "observed". By default new rows are treated as the fit's were.
takes_gaps <- function(missing, default) {
  choices <- c("na", "observed")
  if (identical(missing, choices)) {
    default
  } else {
    check_choice(missing, choices, "missing") == choices[2]
  }
}

# Calls `compute` on the rows that it can use, and gives the others NA: the complete ones, or if the
# table takes gaps, those with any cell.
on_usable_rows <- function(data, compute, arg = "newdata") {
  counts <- gap_counts(data)
  if (all(counts %in% 0)) {
    return(compute(data))
  }
  check_complete(data, arg, allow_missing = TRUE)
  usable <- observed_cells(data) >= if (isTRUE(data$takes_gaps)) 1 else length(data$sizes)
  if (all(usable)) {
    return(compute(data))
  }
  result <- compute(table_rows(data, which(usable)))
  position <- replace(cumsum(usable), !usable, NA)
  if (is.matrix(result)) result[position, , drop = FALSE] else result[position]
}

# What a result keeps as its `gaps`, to print: the count of missing `cells` by column, and of
# `empty` rows. A fit on distances adds its `pairs` with nothing in common, which may be
# `estimated`.
gap_record <- function(data, empty = NULL) {
  cells <- if (!is.null(data$gaps)) stats::setNames(data$gaps, column_label(data))[data$gaps > 0]
  record <- list(cells = cells, empty = empty_count(empty))
  if (any(lengths(record) > 0)) record[lengths(record) > 0]
}

describe_gaps <- function(gaps, brief) {
  cells <- gaps$cells[order(-as.double(gaps$cells))]
  shown <- utils::head(cells, if (brief && length(cells) > 6) 5 else Inf)
  where <- c(
    paste(format_count(shown), "in", shorten(names(shown), 30)),
    say(
      if (length(cells) > length(shown)) "the rest in {length(cells) - length(shown)} more columns"
    )
  )
  about <- if (isTRUE(gaps$estimated)) "about " else ""
  say(
    if (length(cells)) {
      "There {cli::qty(sum(cells))}{?is/are} {sum(cells)} missing cell{?s}: {toString(where)}."
    },
    if (length(gaps$empty)) "It leaves out {gaps$empty} empty row{?s}.",
    if (length(gaps$pairs)) {
      "The mean distance stands in for {about}{gaps$pairs} pair{?s} of rows with too little in
       common."
    }
  )
}
