# Looking a column's labels up in a database. The query may run long after it was written, so it
# provides for every known level, for unseen ones and for NULL, whatever the table now holds.

# The spellings that a table has now are tried in R, up to this many.
most_spellings <- 1e5

# Stands for any label that a fit has not seen.
unseen_label <- "(unseen)"

# The SQL for `results(values)`: a vector, or a list of them, that depends on each value's label
# alone. NULL if a result has a type that SQL cannot hold.
sql_by_label <- function(query, name, levels, results) {
  keys <- label_keys(query, name, levels)
  as_list <- function(found) if (is.list(found)) found else list(found)
  unseen <- utils::tail(make.unique(c(levels, unseen_label)), 1)
  odd <- as_list(expecting_unseen(results(c(unseen, NA))))
  sql <- Map(as_list(results(keys$values)), odd, f = function(found, odd) {
    others <- sql_values(query, odd)
    if (identical(as.character(odd[1]), unseen)) {
      others[1] <- keys$text
    }
    if (length(others)) {
      sql_lookup(query, keys$subject, keys$sql, c(sql_values(query, found), others[2]), others[1])
    }
  })
  if (all(lengths(sql) > 0)) unlist(sql, use.names = FALSE)
}

# The `values` that the column has or may have. `sql` has each, and then a gap, as the `subject`
# reads them. `text` is the column as a label.
label_keys <- function(query, name, levels) {
  values <- distinct_values(query, name, most_spellings)
  values <- values[!is.na(values)]
  column <- query$first[[name]]
  text <- sprintf("TRIM(%s)", sql_cast(query, query$sql[[name]], "text"))
  if (is_categorical(kind_of_column(column)) || (is.logical(column) && length(values) == 0)) {
    values <- union(levels, as.character(values))
    return(c(text_keys(query, text, values, levels), list(values = values, text = text)))
  }
  known <- if (inherits(column, "Date")) as.Date(levels, "%Y-%m-%d") else label_values(levels)
  known <- known[!is.na(known) & !known %in% known[duplicated(known)]]
  if (is.numeric(column) || inherits(column, "Date")) {
    values <- unique(c(known, values))
  }
  gap <- -largest_number
  numbers <- only_finite(query, read_sql_numbers(query, name))
  values <- if (is.logical(column)) c(FALSE, TRUE) else values[is.finite(values)]
  list(
    subject = translate(query, ~ coalesce(numbers, gap)),
    sql = sql_numbers(query, c(as.double(values), gap)),
    values = values,
    text = text
  )
}

# As in R, outer spaces make no new level, and nor does case unless two levels differ by it alone.
# Engines differ on the case of other letters than ASCII's, so each lowers those itself.
text_keys <- function(query, text, values, levels) {
  values <- c(trimws(values, whitespace = " "), "")
  if (anyDuplicated(lower_labels(levels))) {
    return(list(subject = sprintf("COALESCE(%s, '')", text), sql = sql_text(query, values)))
  }
  plain <- !grepl("[^ -~]", values, useBytes = TRUE)
  values[plain] <- lower_labels(values[plain])
  sql <- sql_text(query, values)
  list(
    subject = sprintf("COALESCE(LOWER(%s), '')", text),
    sql = ifelse(plain, sql, sprintf("LOWER(%s)", sql))
  )
}

# R's values as constants, with "NULL" for NA. NULL for a type that differs between engines.
sql_values <- function(query, values) {
  kind <- kind_of_column(values)
  if (!is_categorical(kind) && !kind %in% c("number", "logical")) {
    return(NULL)
  }
  known <- if (is.numeric(values)) is.finite(values) else !is.na(values)
  values <- values[known]
  sql <- if (is_categorical(kind)) {
    sql_text(query, values)
  } else if (is.logical(values)) {
    c("FALSE", "TRUE")[values + 1]
  } else if (is.integer(values)) {
    sprintf("(%d)", values)
  } else {
    sql_numbers(query, values)
  }
  replace(rep("NULL", length(known)), known, sql)
}

# The one of `results` whose entry in `keys` equals the `subject`. Keys with the same result are
# listed together, which an engine can look up at once.
sql_lookup <- function(query, subject, keys, results, otherwise = "NULL") {
  needed <- !duplicated(keys) & results != otherwise
  keys <- keys[needed]
  results <- results[needed]
  if (length(keys) == 0) {
    return(if (otherwise == "NULL") sql_cast(query, otherwise, "double") else otherwise)
  }
  lists <- split(keys, match(results, results))
  if (length(keys) > 3 * length(lists)) {
    keys <- sprintf("%s IN (%s)", subject, vapply(lists, toString, ""))
    results <- unique(results)
    subject <- NULL
  }
  sql_case(query, subject, keys, results, otherwise)
}

# As match_codes().
match_sql_codes <- function(query, name, levels, missing = NULL, unseen = NULL) {
  sql_by_label(query, name, levels, function(values) {
    as.integer(match_codes(values, name, levels, unseen, missing = missing))
  })
}

# The number of a cell, from its `codes` along sides of these `sizes`. The first varies fastest.
sql_cell <- function(codes, sizes) {
  strides <- cumprod(c(1, sizes))[seq_along(sizes)]
  sql_sum(ifelse(strides == 1, codes, sprintf("(%s - 1) * %.0f", codes, strides)))
}

# The query with a column of the `sql`, or where that is NULL, of the `results` of the one of
# `places` that is nearest to the row's `coords`.
with_nearest <- function(query, sql, coords, places, results) {
  query <- with_columns(query, c(sql, coords))
  own <- query$added
  names <- aliases_for(query, 1:7)
  numbers <- matrix(sql_numbers(query, c(places, seq_len(nrow(places)))), ncol = 3)
  gaps <- sprintf("(%s - %s)", own[-1], names[1:2])
  ranked <- sprintf(
    "SELECT %s AS %s, %s AS %s, %s, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s, %s) AS %s",
    own[2],
    names[5],
    own[3],
    names[6],
    names[4],
    toString(own[-1]),
    paste(gaps, "*", gaps, collapse = " + "),
    names[3],
    names[7]
  )
  open <- select_stage(query, own[-1], paste(own[1], "IS NULL"), own[-1])
  sites <- sql_rows(cbind(numbers, results), names[1:4])
  joined <- sprintf(
    "SELECT * FROM %s LEFT JOIN (%s FROM (%s) AS o CROSS JOIN (%s) AS s) AS n ON %s",
    last_stage(query),
    ranked,
    open,
    sites,
    paste(c(own[-1], names[7]), "=", c(names[5:6], 1), collapse = " AND ")
  )
  query <- with_stage(query, joined)
  query$aliases <- query$aliases + length(names)
  with_columns(query, sprintf("COALESCE(%s, %s)", own[1], names[4]))
}
