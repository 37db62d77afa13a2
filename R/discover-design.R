# From a formula and its rows to a discovery's columns, and the same for new rows. Its `design` has
#   columns    the user's columns that are terms as they stand
#   computed   the blueprint of any other terms and of the offsets, or NULL
#   shape      the table of both kinds, with no values
#   layout     its `fills`, `shifts` and `origins`, as in discover-columns.R
#   whole      by column: its range, if it holds only whole numbers
#   set        the features

# The `design` so far, the `table` of its columns, the `identifiers` left out, and the `offsets`.
discovery_inputs <- function(formula, data, reserved) {
  parts <- read_formula(formula, data, reserved)
  terms <- str2expression(parts$labels %||% quoted_names(parts$columns))
  if (any(colSums(parts$coding %||% matrix(0) > 0) > 1) || isFALSE(parts$intercept)) {
    stop_occam(
      "A discovery finds its own products, and always has an intercept.",
      i = "Join the columns in the formula with {.code +} alone."
    )
  }
  plain <- vapply(terms, is.name, TRUE)
  design <- list(columns = vapply(terms[plain], as.character, ""), intercept = TRUE)
  if (!all(plain) || length(parts$offsets)) {
    rest <- selected_formula(formula, parts$labels[!plain], parts$offsets)
    design$computed <- learn_blueprint(rest, data, as_features = TRUE, allow_missing = TRUE)$design
    design$computed$inputs <- design$computed$inputs[shape_fields]
  }
  table <- read_columns(term_frame(design, data), "data")
  identifier <- numbered_identifiers(table) |
    as.logical(Map(names_each_row, table$values, table$names))
  identifiers <- table$names[identifier]
  table <- table_columns(table, which(!identifier))
  if (length(table$kinds)) {
    table <- with_missing_levels(observed_table(
      checked_table(table, "data", ranks = TRUE),
      "data",
      TRUE
    ))
  }
  list(design = design, table = table, identifiers = identifiers, offsets = parts$offsets)
}

names_each_row <- function(values, name) {
  is_text <- is.character(values) ||
    (is.factor(values) && names_rows(nlevels(values), length(values)))
  nearly_unique <- function(values) names_rows(max(value_groups(values, name), 0), length(values))
  is_text && nearly_unique(values[spread_rows(length(values), 1000)]) && nearly_unique(values)
}

term_frame <- function(design, data) {
  computed <- if (length(design$computed$labels)) design_rows(design$computed, data, design$shape)
  frame_of(
    c(.subset(data, design$columns), computed[!names(computed) %in% design$columns]),
    n = nrow(data)
  )
}

discovery_offset <- function(design, data) {
  if (length(design$computed$offsets) == 0 || nrow(data) == 0) {
    return(numeric(nrow(data)))
  }
  design_offset(design$computed, design_frame(design$computed, data, integer()))
}

# The design with its features, and only the columns that they use.
finished_design <- function(design, data, table, set) {
  used <- sort(unique(table$origins[set$atoms$column]))
  marks <- intersect(seq_along(table$origins)[-seq_along(data$sizes)], set$atoms$column)
  kept <- c(used, marks)
  set$atoms$column <- match(set$atoms$column, kept)
  design$shape <- lapply(data[intersect(c(shape_fields, "gaps"), names(data))], `[`, used)
  design$layout <- list(
    fills = table$fills[kept],
    shifts = table$shifts[kept],
    origins = match(table$origins[kept], used)
  )
  design$whole <- lapply(used, function(j) {
    if (data$sizes[j] == 0) whole_range(table_column(data, j))
  })
  design$columns <- intersect(design$columns, design$shape$names)
  structure(
    c(design, list(set = set[c("atoms", "parts", "coefficient")])),
    class = "occam_discovered"
  )
}

whole_range <- function(values) {
  if (!is.double(values) || all(values == trunc(values), na.rm = TRUE)) {
    c(min(values, na.rm = TRUE), max(values, na.rm = TRUE))
  }
}

# Rows as C reads them. A level that is new belongs to no group, and a gap counts as the median.
design_rows_table <- function(design, frame) {
  if (length(design$shape$sizes) == 0) {
    return(no_feature_table(nrow(frame)))
  }
  data <- expecting_unseen(match_table(design$shape, term_frame(design, frame), takes_gaps = TRUE))
  check_complete(data, "newdata", allow_missing = TRUE)
  feature_table(data, design$layout)
}

no_feature_table <- function(rows) {
  list(
    values = list(rep(1L, rows)),
    sizes = 1L,
    rows = rows,
    fills = 0,
    shifts = 0,
    origins = 1L,
    bins = list(NULL)
  )
}

#' @export
model_frame.occam_discovered <- function(state, newdata) {
  newdata <- as_frame(newdata, "newdata")
  needed <- union(state$design$columns, state$design$computed$inputs$names)
  check_has_columns(newdata, needed)
  frame_columns(newdata, needed)
}

#' @export
linear_predictor.occam_discovered <- function(state, frame) {
  design <- state$design
  eta <- feature_sums(design_rows_table(design, frame), design$set, discovery_offset(design, frame))
  stats::setNames(eta, if (.row_names_info(frame) > 0) rownames(frame))
}

#' @export
model_features.occam_discovered <- function(state, frame) {
  set <- state$design$set
  count <- nrow(set$parts) - 1
  check_memory(
    2 * nrow(frame) * count,
    "These features",
    "Compute them for a part of the rows at a time."
  )
  values <- .Call(
    C_feature_values,
    design_rows_table(state$design, frame),
    set$atoms,
    set$parts[-1, , drop = FALSE],
    job()
  )
  matrix_columns(values, state$feature_names)
}
