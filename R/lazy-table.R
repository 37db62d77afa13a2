# A lazy table's features, as SQL.
#   source   a query with the weight `w`, and for each column a number or a code: `c1`, `c2`, ...
#   shape    a table like as_table()'s, with no values
lazy_training <- function(source, weights, columns = NULL, outcome = NULL) {
  weight <- lazy_weight(source, weights)
  if (!is.null(outcome)) {
    named_column(source$first, outcome, "y")
  }
  names <- c(columns %||% setdiff(names(source$first), c(weights, outcome)), outcome)
  if (nrow(source$first) == 0 || length(names) == length(outcome)) {
    stop_occam("{.arg x} has no {if (nrow(source$first)) 'columns' else 'rows'}.")
  }
  kinds <- vapply(names, lazy_kind, "", source, USE.NAMES = FALSE)
  coded <- is_categorical(kinds) | names %in% outcome
  parts <- Map(names, coded, f = function(name, coded) {
    if (!coded) {
      return(list(sql = sql_double(source, name)))
    }
    values <- lazy_distinct(source, name)
    found <- if (!is.character(values) && !is.factor(values)) {
      read_levels(values, name)
    } else {
      learn_levels(values, name)
    }
    if (anyNA(found$codes)) {
      stop_null(name, "NULL or blank")
    }
    list(sql = code_sql(source, name, values, found$codes), levels = as.vector(found$levels))
  })
  selected <- paste(
    c(vapply(parts, `[[`, "", "sql"), weight),
    "AS",
    c(paste0("c", seq_along(names)), "w")
  )
  levels <- unname(lapply(parts, `[[`, "levels"))
  features <- !names %in% outcome
  examples <- Map(levels, source$first[names], f = function(own, values) {
    if (is.null(own)) values else seq_along(own)
  })
  source <- select_from(source, selected)
  source$witness <- new_witness(source, paste0("c", seq_along(names)), examples)
  list(
    source = source,
    shape = new_table(NULL, names[features], kinds[features], levels[features], NA, NULL),
    weights = weights,
    classes = if (!is.null(outcome)) levels[[length(levels)]]
  )
}

lazy_weight <- function(source, weights) {
  if (is.null(weights)) {
    return(sql_number(1))
  }
  if (!is_column_name(weights)) {
    stop_argument(weights, "weights", "the name of a column, for a table in a database")
  }
  if (!number_kind(named_column(source$first, weights, "weights")) %in% c("number", "logical")) {
    stop_occam("{.arg weights} must name a column of numbers.")
  }
  sql_double(source, weights)
}

lazy_kind <- function(name, source) {
  kind <- number_kind(source$first[[name]])
  if (!kind %in% c("number", "logical", "factor", "date", "date-time")) {
    stop_occam(
      "In a database, column {.field {name}} must hold numbers, dates or text.",
      i = "Convert it with {.fn dplyr::mutate}, or leave it out."
    )
  }
  kind
}

lazy_distinct <- function(source, name) {
  source <- select_from(source, paste(sql_key(source, name), "AS c1"))
  values <- run_select(source, "c1", by = "c1", limit = 1002)[[1]]
  if (may_be_rounded(values)) {
    stop_occam(
      "Column {.field {name}} has codes too long for R's numbers to tell apart.",
      i = "Make it text, with {.fn dplyr::mutate} and {.fn as.character}."
    )
  }
  if (sum(!is.na(values)) > 1000) {
    stop_occam(
      "Column {.field {name}} has over 1,000 levels.",
      i = "Merge the rare ones, or leave it out if it is an identifier."
    )
  }
  values
}

code_sql <- function(source, name, values, codes) {
  known <- !is.na(codes)
  if (!is.character(values) && !is.factor(values)) {
    return(sql_case(sql_double(source, name), sql_number(values[known]), codes[known]))
  }
  sql_case(sql_name(source, name), sql_value(source, values[known]), codes[known])
}

stop_null <- function(name, what) {
  stop_occam(
    "Column {.field {name}} of {.arg x} is {what} in some rows.",
    i = "Fill those values in, or remove their rows with {.fn dplyr::filter}."
  )
}

# About `size` of the table's `rows`, as training_data() gives them, with any outcome `y`.
lazy_sample <- function(training, rows, size, ...) {
  found <- sample_rows(training$source, rows, size, ...)
  data <- training$shape
  columns <- seq_along(data$sizes)
  data$values <- unname(Map(
    function(values, size) if (size) as.integer(values) else as.double(values),
    found[columns],
    data$sizes
  ))
  data$rows <- nrow(found)
  list(
    data = data,
    weights = relative_weights(found$w / attr(found, "chances") %||% 1, data$rows),
    y = if (!is.null(training$classes)) coded_factor(found[[length(columns) + 1]], training$classes)
  )
}

# NULL counts as the centre. Spark runs a query over ten times as fast once it knows that no
# term is NULL, so callers deal with NULL beforehand.
centred_sql <- function(columns, centers) {
  sprintf("COALESCE(c%d - %s, 0e0)", columns, sql_number(centers))
}

# `constant` plus the encoded features times `slopes`.
linear_sql <- function(encoder, slopes, constant = 0) {
  slopes <- slopes / encoder$scale
  features <- split(seq_along(slopes), feature_columns(encoder))
  terms <- vapply(seq_along(features), FUN.VALUE = "", function(j) {
    own <- features[[j]]
    if (encoder$sizes[j] == 0) {
      return(paste(sql_number(slopes[own]), "*", centred_sql(j, encoder$center[own])))
    }
    effects <- slopes[own] - sum(slopes[own] * encoder$center[own])
    sprintf("COALESCE(%s, 0e0)", sql_case(paste0("c", j), seq_along(own), sql_number(effects)))
  })
  sql_sum(c(terms, sql_number(constant)))
}

# Adds the `scores` as `s1`, `s2`, ... and their `least_score`.
with_scores <- function(source, scores) {
  names <- paste0("s", seq_along(scores))
  source <- select_from(source, c("*", paste(scores, "AS", names)))
  select_from(source, c("*", paste(sql_least(source, names), "AS least_score")))
}

# The one of `results` whose score is least.
least_sql <- function(results) {
  sql_case("least_score", paste0("s", seq_along(results)), results)
}
