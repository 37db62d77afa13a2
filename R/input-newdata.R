# New rows as a table with the training columns and codes. An unseen level is NA,
# or with `keep_unseen` the code after the last, unless its factor is ordered.
match_table <- function(encoder, newdata, arg = "newdata", keep_unseen = FALSE, sparse = FALSE) {
  data <- read_columns(newdata, arg, sparse)
  data <- table_columns(data, match_columns(encoder, data, arg))
  data["names"] <- list(encoder$names)
  check_kinds(data, arg)
  recoded <- which(encoder$sizes > 0 | data$kinds != encoder$kinds)
  if (any(encoder$sizes > 0)) {
    data$values <- column_list(data)
  }
  unseen <- character()
  for (j in recoded) {
    if (encoder$sizes[j] == 0) {
      data <- match_number(data, j, encoder$kinds[j], arg)
      next
    }
    keep <- keep_unseen && encoder$kinds[j] == "factor"
    found <- match_levels(data, j, encoder$levels[[j]], keep)
    data$values[[j]] <- found$codes
    unseen <- c(unseen, found$unseen)
  }
  if (length(unseen)) {
    warn_unseen(arg, unseen)
  }
  data[c("kinds", "levels", "sizes")] <- encoder[c("kinds", "levels", "sizes")]
  data
}

warn_unseen <- function(arg, unseen) {
  warn_occam(
    "{.arg {arg}} has {length(unseen)} level{?s} that the fit has not seen, read as NA:
     {utils::head(unseen, 10)}.",
    class = "occam_unseen"
  )
}

# What match_table() needs to know of columns that are all numbers.
numeric_columns <- function(count, names) {
  list(
    names = names,
    kinds = rep("number", count),
    sizes = integer(count),
    levels = vector("list", count)
  )
}

match_columns <- function(encoder, data, arg) {
  wanted <- length(encoder$kinds)
  if (is.null(encoder$names) || (wanted == 1 && is.null(data$names))) {
    if (length(data$kinds) != wanted) {
      stop_occam(
        "{.arg {arg}} has {length(data$kinds)} column{?s}, and the fit has
         {wanted}.",
        i = "Columns without names are matched by position. For one row of a
             matrix, use {.code x[i, , drop = FALSE]}."
      )
    }
    return(seq_len(wanted))
  }
  positions <- match(encoder$names, data$names)
  if (anyNA(positions)) {
    stop_occam(
      "{.arg {arg}} lacks the column{?s}
       {.field {utils::head(encoder$names[is.na(positions)], 10)}}.",
      i = "Give a data frame or a matrix with the names of the training data."
    )
  }
  check_names(data$names[data$names %in% encoder$names], arg)
  positions
}

is_same_kind <- function(found, kind) {
  found == kind || all(c(found, kind) %in% c("number", "logical"))
}

check_same_kind <- function(found, kind, name, arg) {
  if (!is_same_kind(found, kind)) {
    stop_occam(
      "Column {.field {name}} of {.arg {arg}} is of type
       {if (is_categorical(found)) 'text' else found}, and was of type {kind} in the
       training data.",
      i = "Convert it in the same way."
    )
  }
}

# A column with nothing but NA suits any kind.
match_number <- function(data, j, kind, arg) {
  if (is_same_kind(data$kinds[j], kind)) {
    return(data)
  }
  if (!all(is.na(table_column(data, j)))) {
    check_same_kind(data$kinds[j], kind, column_label(data, j), arg)
  }
  data$values <- column_list(data)
  data$values[[j]] <- rep(NA_real_, data$rows)
  data
}

match_levels <- function(data, j, levels, keep_unseen) {
  values <- data$values[[j]]
  found <- distinct_labels(values, column_label(data, j))
  labels <- clean_labels(as.character(found$labels), column_label(data, j))
  codes <- match(labels, levels)
  if (is.numeric(values) && !any(looks_like(levels, "code"))) {
    # 100000 and "1e+05" are one level.
    numbers <- replace(levels, !looks_like(levels, "plain"), NA)
    by_value <- match(found$labels, as.numeric(numbers), incomparables = NA)
    codes[is.na(codes)] <- by_value[is.na(codes)]
  }
  new <- is.na(codes) & !is.na(labels) & occurring(found)
  if (keep_unseen) {
    codes[new] <- length(levels) + 1L
  }
  list(
    codes = codes[found$codes],
    unseen = if (any(new) && !keep_unseen) {
      paste(dQuote(labels[new], FALSE), "in", column_label(data, j))
    }
  )
}

# Calls `compute` on the complete rows, and gives the others NA.
on_complete_rows <- function(data, compute, arg = "newdata") {
  gaps <- columns_with_gaps(data)
  if (length(gaps) == 0) {
    return(compute(data))
  }
  check_complete(data, arg, allow_missing = TRUE)
  complete <- rep(TRUE, data$rows)
  for (j in gaps) {
    complete <- complete & !is.na(table_column(data, j))
  }
  result <- compute(table_rows(data, which(complete)))
  position <- replace(cumsum(complete), !complete, NA)
  if (is.matrix(result)) result[position, , drop = FALSE] else result[position]
}
