# A lazy table's features, as SQL.
#   source   a query with the weight `w`, and for each column a number or a code: `c1`, `c2`, ...
#   shape    a table like as_table()'s, with no values
lazy_training <- function(x, weights, columns = NULL, outcome = NULL) {
  if (!is.null(weights) && !is_column_name(weights)) {
    stop_argument(weights, "weights", "the name of a column, for a table in a database")
  }
  source <- lazy_source(x)
  for (name in c(weights, outcome)) {
    named_column(source$first, name, if (identical(name, weights)) "weights" else "y")
  }
  names <- c(columns %||% setdiff(names(source$first), c(weights, outcome)), outcome)
  if (nrow(source$first) == 0 || length(names) == length(outcome)) {
    stop_occam("{.arg x} has no {if (nrow(source$first)) 'columns' else 'rows'}.")
  }
  kinds <- vapply(c(names, weights), lazy_kind, "", source, USE.NAMES = FALSE)
  if (!is.null(weights) && is_categorical(kinds[length(kinds)])) {
    stop_occam("{.arg weights} must name a column of numbers.")
  }
  coded <- is_categorical(kinds[seq_along(names)]) | names %in% outcome
  parts <- Map(names, coded, f = function(name, coded) {
    if (!coded) {
      return(list(sql = sql_double(source, name)))
    }
    values <- lazy_distinct(source, name)
    found <- if (is.numeric(values) || is.logical(values)) {
      read_levels(values, name)
    } else {
      learn_levels(values, name)
    }
    if (anyNA(found$codes)) {
      stop_null(name, "NULL or blank")
    }
    list(sql = code_sql(source, name, values, found$codes), levels = as.vector(found$levels))
  })
  weight <- if (is.null(weights)) sql_number(1) else sql_double(source, weights)
  selected <- paste(
    c(vapply(parts, `[[`, "", "sql"), weight),
    "AS",
    c(paste0("c", seq_along(names)), "w")
  )
  levels <- unname(lapply(parts, `[[`, "levels"))
  features <- !names %in% outcome
  list(
    source = select_from(source, selected),
    shape = new_table(
      NULL,
      names[features],
      kinds[seq_along(names)][features],
      levels[features],
      NA,
      NULL
    ),
    weights = weights,
    classes = if (!is.null(outcome)) levels[[length(levels)]]
  )
}

lazy_kind <- function(name, source) {
  kind <- sub("!integer64", "number", number_kind(source$first[[name]]), fixed = TRUE)
  if (!kind %in% c("number", "logical", "factor")) {
    stop_occam(
      "In a database, column {.field {name}} must hold numbers or text.",
      i = "Convert it with {.fn dplyr::mutate}, or leave it out."
    )
  }
  kind
}

lazy_distinct <- function(source, name) {
  column <- sql_name(source, name)
  values <- run_select(source, column, by = column, limit = 1002)[[1]]
  if (sum(!is.na(values)) > 1000) {
    stop_occam(
      "Column {.field {name}} has over 1,000 levels.",
      i = "Merge the rare ones, or leave it out if it is an identifier."
    )
  }
  if (inherits(values, "integer64")) as.double(values) else values
}

code_sql <- function(source, name, values, codes) {
  known <- !is.na(codes)
  if (is.numeric(values) || is.logical(values)) {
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
lazy_sample <- function(training, rows, size) {
  found <- sample_rows(training$source, rows, size)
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
    weights = relative_weights(found$w, data$rows),
    y = if (!is.null(training$classes)) coded_factor(found[[length(columns) + 1]], training$classes)
  )
}

# `constant` plus the encoded features times `slopes`. NULL where a column is.
linear_sql <- function(encoder, slopes, constant = 0) {
  slopes <- slopes / encoder$scale
  features <- split(seq_along(slopes), feature_columns(encoder))
  terms <- vapply(seq_along(features), FUN.VALUE = "", function(j) {
    own <- features[[j]]
    if (encoder$sizes[j] == 0) {
      return(sprintf(
        "%s * (c%d - %s)",
        sql_number(slopes[own]),
        j,
        sql_number(encoder$center[own])
      ))
    }
    sql_case(
      paste0("c", j),
      seq_along(own),
      sql_number(slopes[own] - sum(slopes[own] * encoder$center[own]))
    )
  })
  sql_sum(c(terms, sql_number(constant)))
}

# Adds the `scores` as `s1`, `s2`, ... to the columns `kept`, and their `least`.
with_scores <- function(source, scores, kept = "*") {
  names <- paste0("s", seq_along(scores))
  source <- select_from(source, c(kept, paste(scores, "AS", names)))
  select_from(source, c("*", paste(sql_least(source, names), "AS least_score")))
}

# The one of `results` whose score is least.
least_sql <- function(results) {
  sql_case("least_score", paste0("s", seq_along(results)), results)
}
