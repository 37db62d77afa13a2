# A source in a database: the methods of source.R, by SQL.
#   query        with a `weight` for each row, and `columns`: its number or code in each column
#   shape        a table like as_table()'s, with no values
#   weight_name  NULL without weights
#   gaps         what was missing, as gap_record() gives it
#   outcome      the outcome's name, if there is one; with its `classes`, and its `class_column`

# With `missing_levels`, NULL in a column of text is a level.
database_source <- function(
  query,
  weights,
  columns = NULL,
  outcome = NULL,
  missing_levels = FALSE
) {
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
  gapped <- FALSE
  for (j in which(is_categorical(kinds) | names %in% outcome)) {
    values <- distinct_values(query, names[j])
    found <- if (is_categorical(kinds[j])) {
      learn_levels(values, names[j])
    } else {
      read_levels(values, names[j])
    }
    gapped <- gapped || anyNA(found$codes)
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
  source <- structure(source, class = "database_source")
  if (gapped) with_null_rules(source, missing_levels) else source
}

# The source without its empty rows, and with `missing_levels` in its text. It takes a pass, so it
# is made only for a table that has shown a NULL.
with_null_rules <- function(source, missing_levels) {
  query <- source$query
  columns <- c(query$columns, source$class_column)
  known <- paste(translate(query, ~ !is.null(columns)), collapse = " OR ")
  totals <- list(~ n(), ~ sum(case_when(known ~ 1L, TRUE ~ 0L)), ~ COUNT(columns))
  counts <- run_aggregates(query, unlist(lapply(totals, translate, query = query)))$values
  gaps <- counts[2] - counts[-(1:2)]
  names <- c(source$shape$names, source$outcome)
  coded <- c(source$shape$sizes > 0, if (length(source$outcome)) TRUE)
  for (j in which(gaps == counts[2] | (gaps > 0 & coded & !missing_levels))) {
    if (gaps[j] == counts[2]) stop_empty_column(names[j]) else stop_null(names[j], "NULL or blank")
  }
  query <- with_filter(query, known)
  for (j in which(gaps > 0 & coded)) {
    levels <- source$shape$levels[[j]] <- union(source$shape$levels[[j]], missing_level)
    source$shape$sizes[j] <- length(levels)
    code <- match(missing_level, levels)
    query <- with_columns(query, translate(query, ~ coalesce(columns[j], code)))
    query$columns[j] <- query$added
  }
  source$shape$gaps <- if (any(gaps > 0)) gaps
  empty <- if (counts[2] < counts[1]) list(rows = counts[1] - counts[2])
  replace(source, c("query", "gaps"), list(query, as.list(gap_record(source$shape, empty))))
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
  # The NULL that stopped it may have been only those of empty rows.
  again <- function(error) {
    if (!is.null(source$gaps)) {
      stop(error)
    }
    source <<- with_null_rules(source, FALSE)
    database_moments(source, cross)
  }
  moments <- tryCatch(database_moments(source, cross), occam_null = again)
  source$moments <- moments
  moments <- relative_moments(source$moments)
  shape <- replace(source$shape, "rows", moments$fitted)
  check_expandable(shape)
  source$encoder <- encoder_of(moments, shape, scaling, center)
  check_magnitude(source$encoder$ranges, shape)
  source[c("count", "observed")] <- moments[c("rows", "fitted")]
  if (cross) {
    source$scatter <- moments$scatter
    scatter <- moments$scatter + if (center) 0 else source$observed * tcrossprod(moments$mean)
    source$covariance <- scaled_scatter(scatter, source$encoder$scale) / moments$freedom
  }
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
  fit$occam$gaps <- if (length(source$gaps)) source$gaps
  fit$occam$unkept <- list(reason = "database", weighted = weighted, sample = fit, ...)
  without_parts(fit, source$count, fields, c("data", "weights", "y"))
}
