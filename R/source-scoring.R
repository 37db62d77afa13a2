# Scoring new rows. In a database, a prediction is the user's table with columns added: a method for
# `tbl_lazy` starts from encoded_query(), writes its scores, and ends with scored_table().

# The encoded features times `slopes`: a matrix, or the table with those columns. Rows with gaps get
# NA, unless there is a function to `complete` their table.
linear_scores <- function(newdata, encoder, slopes, complete = NULL) {
  UseMethod("linear_scores")
}

#' @export
linear_scores.default <- function(newdata, encoder, slopes, complete = NULL) {
  data <- match_table(encoder, newdata, sparse = TRUE, takes_gaps = !is.null(complete))
  project_table(encoder, slopes, data, complete)
}

#' @export
linear_scores.tbl_lazy <- function(newdata, encoder, slopes, complete = NULL) {
  linear_table(newdata, encoder, slopes, 0, colnames(slopes), !is.null(complete))
}

linear_table <- function(newdata, encoder, slopes, constants, names, takes_gaps = FALSE) {
  query <- linear_query(newdata, encoder, slopes, constants, takes_gaps)
  as_lazy_table(query, c(query$sql, stats::setNames(query$added, names)))
}

linear_query <- function(newdata, encoder, slopes, constants = 0, takes_gaps = FALSE) {
  query <- encoded_query(newdata, encoder, takes_gaps)
  if (takes_gaps) {
    check_no_partial_rows(query, encoder)
  }
  scored_query(query, sql_linear(query, encoder, slopes, constants))
}

# Completing a row means solving a linear system of its own, which SQL cannot do.
check_no_partial_rows <- function(query, encoder) {
  known <- paste(translate(query, ~ !is.null(query$columns)), collapse = " OR ")
  totals <- list(~ sum(case_when(known ~ 1L, TRUE ~ 0L)), ~ COUNT(query$columns))
  counts <- run_aggregates(query, unlist(lapply(totals, translate, query = query)))$values
  j <- which(counts[-1] < counts[1])[1]
  if (!is.na(j)) {
    stop_occam(
      "Column {.field {column_label(encoder, j)}} of {.arg newdata} is NULL in some rows, which a
       database cannot complete.",
      i = 'Use {.code dplyr::collect()}, or {.code missing = "na"} to give those rows NULL.'
    )
  }
}

# `types` are those that a database can give.
check_type_for <- function(newdata, type, types) {
  if (is_lazy(newdata) && !type %in% types) {
    stop_occam("In a database, {.arg type} can only be {.or {.val {types}}}.")
  }
}

# A query with the encoder's `columns`, as match_table() reads them.
encoded_query <- function(newdata, encoder, takes_gaps = FALSE) {
  query <- as_query(newdata)
  given <- names(query$first)
  names <- given[match_columns(encoder, list(names = given, kinds = given), "newdata")]
  columns <- vapply(seq_along(names), FUN.VALUE = "", function(j) {
    if (encoder$sizes[j] == 0 && encoder$kinds[j] != "rank") {
      match_sql_numbers(query, names[j], encoder$kinds[j])
    } else {
      match_sql_codes(
        query,
        names[j],
        column_levels(encoder, j),
        if (takes_gaps) missing_code(encoder, j)
      )
    }
  })
  query <- with_columns(query, columns)
  query$columns <- query$added
  query
}

# The query with some `scores`, which are NULL in an incomplete row, or if it `takes_gaps` in an
# empty one.
scored_query <- function(query, scores, takes_gaps = FALSE) {
  all <- if (takes_gaps) {
    sprintf("COALESCE(%s, NULL)", toString(query$columns))
  } else {
    sql_sum(query$columns)
  }
  with_columns(query, translate(query, ~ if (!is.null(all)) scores))
}

# The user's columns, and such scores by their names.
scored_table <- function(query, scores, takes_gaps = FALSE) {
  query <- scored_query(query, scores, takes_gaps)
  as_lazy_table(query, c(query$sql, stats::setNames(query$added, names(scores))))
}

# A name that the engine cannot take is changed, and so is one that repeats another but for its
# case.
as_lazy_table <- function(query, columns) {
  for (marks in query$dialect$name_marks) {
    new <- !names(columns) %in% query$given
    names(columns)[new] <- gsub(marks, "_", names(columns)[new])
  }
  folded <- tolower(names(columns))
  names(columns) <- paste0(
    names(columns),
    substring(make.unique(folded, sep = "_"), nchar(folded) + 1)
  )
  long <- names(columns)[nchar(names(columns), "bytes") > query$dialect$name_bytes]
  if (length(long)) {
    stop_occam(
      "{query$dialect$name} would cut the name {.field {long[1]}} short.",
      i = "Use shorter names or levels."
    )
  }
  names <- sql_names(query, names(columns))
  text <- select_text(query, ifelse(columns == names, names, paste(columns, "AS", names)))
  dplyr::tbl(query$con, dbplyr::sql(text))
}

# NULL counts as the centre. Spark runs a query over ten times as fast once it knows that no term is
# NULL, so callers deal with NULL themselves.
sql_centred <- function(query, columns, centers) {
  translate(query, ~ coalesce(columns - centers, 0))
}

# The encoded features of a query that has the encoder's `columns`.
sql_features <- function(query, encoder) {
  columns <- query$columns[feature_columns(encoder)]
  level <- sequence(pmax(encoder$sizes, 1))
  indicators <- translate(query, ~ case_when(columns == level ~ 1, TRUE ~ 0) - encoder$center)
  centred <- ifelse(is_indicator(encoder), indicators, sql_centred(query, columns, encoder$center))
  factors <- 1 / encoder$scale
  translate(query, ~ centred * factors)
}

# For each column of `slopes`, its one of `constants` plus those features times it.
sql_linear <- function(query, encoder, slopes, constants = 0) {
  slopes <- as.matrix(slopes) / encoder$scale
  number <- !is_indicator(encoder)
  features <- split(seq_along(number), feature_columns(encoder))
  centred <- sql_centred(query, query$columns[encoder$sizes == 0], encoder$center[number])
  constants <- rep_len(sql_numbers(query, constants), ncol(slopes))
  vapply(seq_len(ncol(slopes)), FUN.VALUE = "", function(i) {
    terms <- character(length(features))
    terms[encoder$sizes == 0] <- translate(query, ~ slopes[number, i] * centred)
    for (j in which(encoder$sizes > 0)) {
      own <- slopes[features[[j]], i]
      effects <- sql_numbers(query, own - sum(own * encoder$center[features[[j]]]))
      effect <- sql_case(query, query$columns[j], seq_along(own), effects)
      terms[j] <- translate(query, ~ coalesce(effect, 0))
    }
    sql_sum(c(terms, constants[i]))
  })
}

# The query with columns of these `scores`, and one of the `least` of them.
with_scores <- function(query, scores) {
  query <- with_columns(query, scores)
  query$scores <- query$added
  query <- with_columns(query, sql_least(query, query$scores))
  query$least <- query$added
  query
}

# The one of `results` whose score is least.
sql_best <- function(query, results = seq_along(query$scores)) {
  sql_case(query, query$least, query$scores, results)
}

project_table <- function(encoder, loadings, data, complete = NULL) {
  check_memory(
    as.double(data$rows) * NCOL(loadings),
    "Scoring these rows",
    "Score a part of them at a time."
  )
  scores <- on_usable_rows(data, function(rows) {
    .Call(
      C_project,
      encode(encoder, if (length(open_gaps(rows))) complete(rows) else rows),
      loadings,
      job()
    )
  })
  dimnames(scores) <- list(data$row_names, colnames(loadings))
  scores
}
