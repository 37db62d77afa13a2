# A source in a database: the methods of source.R, by SQL.
#   query        with a `weight` for each row, and `columns`: its number or code in each column
#   shape        a table like as_table()'s, with no values
#   weight_name  NULL without weights
#   outcome      the outcome's name, if there is one; with its `classes`, and its `class_column`

database_source <- function(query, weights, columns = NULL, outcome = NULL) {
  weight <- read_sql_weight(query, weights)
  if (!is.null(outcome)) {
    named_column(query$first, outcome, "y")
  }
  names <- c(columns %||% setdiff(names(query$first), c(weights, outcome)), outcome)
  if (nrow(query$first) == 0 || length(names) == length(outcome)) {
    stop_occam("{.arg x} has no {if (nrow(query$first)) 'columns' else 'rows'}.")
  }
  kinds <- vapply(names, database_kind, "", query, USE.NAMES = FALSE)
  sql <- read_sql_numbers(query, names)
  levels <- vector("list", length(names))
  examples <- as.list(query$first[names])
  for (j in which(is_categorical(kinds) | names %in% outcome)) {
    values <- distinct_values(query, names[j])
    found <- if (is_categorical(kinds[j])) {
      learn_levels(values, names[j])
    } else {
      read_levels(values, names[j])
    }
    if (anyNA(found$codes)) {
      stop_null(names[j], "NULL or blank")
    }
    sql[j] <- sql_codes(query, names[j], values, found$codes)
    levels[[j]] <- as.vector(found$levels)
    examples[[j]] <- seq_along(found$levels)
  }
  query <- with_columns(query, c(weight, sql), keep = FALSE)
  read <- query$added[-1]
  features <- !names %in% outcome
  query[c("weight", "columns")] <- list(query$added[1], read[features])
  source <- list(
    query = with_checksum(query, read, examples),
    shape = new_table(NULL, names[features], kinds[features], levels[features], NA, NULL),
    weight_name = weights,
    outcome = outcome,
    classes = unlist(levels[!features]),
    class_column = read[!features]
  )
  structure(source, class = "database_source")
}

# The `columns` and the `outcome` that a formula, or the outcome's name, chooses.
plain_variables <- function(outcome, query, weights) {
  read <- NULL
  if (inherits(outcome, "formula")) {
    check_formula(outcome)
    used_columns(outcome, query$first, environment(outcome))
    read <- read_formula(outcome, query$first, weights)
    outcome <- if (read$plain && is.name(outcome[[2]])) as.character(outcome[[2]])
  }
  if (!is_column_name(outcome)) {
    stop_occam(
      "For a table in a database, give the outcome's name, or a formula of plain columns.",
      i = "Compute other terms first, with {.fn dplyr::mutate}."
    )
  }
  list(columns = read$columns, outcome = outcome)
}

#' @export
measure_source.database_source <- function(source, scaling, center = TRUE, cross = FALSE) {
  source$moments <- database_moments(source, cross)
  moments <- relative_moments(source$moments)
  shape <- replace(source$shape, "rows", moments$fitted)
  check_expandable(shape)
  source$encoder <- encoder_of(moments, shape, scaling, center)
  check_magnitude(source$encoder$ranges, shape)
  source[c("count", "observed")] <- moments[c("rows", "fitted")]
  source$scatter <- if (cross) moments$scatter
  source
}

#' @export
source_sample.database_source <- function(source, size, spread = FALSE) {
  query <- source$query
  share <- if (spread) spread_share(source) else 1 / source$count
  found <- sample_rows(
    query,
    c(query$weight, query$columns, source$class_column),
    source$count,
    size,
    share
  )
  data <- replace(source$shape, "rows", nrow(found))
  data$values <- lapply(seq_along(data$sizes), function(j) {
    as.vector(found[[j + 1]], if (data$sizes[j]) "integer" else "double")
  })
  sample <- list(
    data = data,
    weights = relative_weights(found[[1]] / attr(found, "chances") %||% 1, data$rows),
    y = if (length(source$classes)) coded_factor(found[[length(found)]], source$classes),
    outcome = source$outcome,
    design = NULL
  )
  c(sample, list(fitted = weighted_part(sample)))
}

# Half of a sample goes by weight and half by distance from the mean, so that no far cluster is
# missed.
spread_share <- function(source) {
  query <- source$query
  features <- sql_features(query, source$encoder)
  squares <- sql_sum(translate(query, ~ features * features))
  mean_square <- sum(source$encoder$spread^2) * source$encoder$freedom / source$observed
  by <- c(weight = 0.5 / source$moments$mass, square = if (mean_square > 0) 1 / mean_square else 0)
  translate(query, ~ query$weight * by[["weight"]] * (1 + by[["square"]] * squares))
}

# Each class is centred on its own means, so it takes passes of its own.
#' @export
class_moments.database_source <- function(source, pooled) {
  source <- measure_source(source, "all")
  encoder <- source$encoder
  each <- lapply(stats::setNames(seq_along(source$classes), source$classes), function(class) {
    source$query <- with_filter(
      source$query,
      translate(source$query, ~ source$class_column == class)
    )
    database_moments(source, cross = TRUE)
  })
  unit <- source$moments$mass / source$observed
  each <- lapply(Filter(function(class) class$fitted > 0, each), relative_moments, unit)
  check_classes(names(each), source$outcome)
  part <- function(name) vapply(each, `[[`, 0, name)
  source[c("counts", "mass", "freedom")] <- list(
    part("fitted"),
    part("mass"),
    unname(part("freedom"))
  )
  means <- lapply(each, function(class) class$origin - encoder$center + class$shift)
  source$means <- unname(do.call(cbind, means))
  scatter <- lapply(each, function(class) scaled_scatter(class$scatter, encoder$scale))
  source$scatter <- unlist(scatter, use.names = FALSE)
  source
}

#' @export
keep_rows.database_source <- function(source, fit, fields = NULL, ...) {
  weighted <- !is.null(source$weight_name)
  fit$occam$unkept <- list(reason = "database", weighted = weighted, sample = fit, ...)
  without_parts(fit, source$count, fields, c("data", "weights", "y"))
}
