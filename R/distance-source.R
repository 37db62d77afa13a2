# The rows of a method that works on distances. They come from a table, with a
# `space` and its `data`, or from a `dist`.
#   rows, row_names, weights, method (the metric's name)
distance_source <- function(x, metric, p, scale, weights, metric_given) {
  scaling <- check_scale(scale)
  if (!missing(x) && inherits(x, "dist")) {
    if (metric_given) {
      stop_occam(
        "{.arg x} already holds distances, so {.arg metric} cannot apply.",
        i = "Leave {.arg metric} out, or pass the data."
      )
    }
    return(dist_source(x, weights))
  }
  metric <- check_metric(metric, p)
  training <- training_data(x, weights, metric$name == "gower")
  fitted <- weighted_part(training)
  list(
    space = learn_space(fitted$data, metric, scaling, fitted$weights),
    data = training$data,
    rows = training$data$rows,
    row_names = training$data$row_names,
    weights = training$weights,
    exposure = training$exposure,
    method = metric$name
  )
}

dist_source <- function(x, weights) {
  rows <- attr(x, "Size")
  if (!is.numeric(x) || !is_number(rows) || length(x) != choose(rows, 2)) {
    stop_occam(
      "{.arg x} is not a valid {.cls dist}: its length does not match its size.",
      i = "Make it with {.fn distance_matrix} or {.fn as.dist}."
    )
  }
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  range <- .Call(C_finite_range, x, job())
  if (!isTRUE(range[1] >= 0)) {
    stop_bad_distance(x, rows)
  }
  if (range[2] > 1e140 || (range[2] > 0 && range[2] < 1e-140)) {
    stop_occam(
      "The largest distance in {.arg x} is {format(range[2], digits = 2)}, whose
       square is beyond the reach of double precision.",
      i = "Change their units."
    )
  }
  list(
    dist = x,
    rows = as.integer(rows),
    row_names = attr(x, "Labels"),
    weights = relative_weights(weights, rows),
    exposure = exposure_of(weights, NULL, rows),
    method = attr(x, "method")
  )
}

# How many cells of a `dist` come before those of each row.
triangle_starts <- function(rows, i = seq_len(rows)) {
  (i - 1) * (2 * rows - i) / 2
}

stop_bad_distance <- function(x, rows) {
  cell <- which(!is.finite(x) | x < 0)[1]
  i <- findInterval(cell - 1, triangle_starts(rows))
  stop_occam(
    "The distance between rows {i} and {i + cell - triangle_starts(rows, i)} of
     {.arg x} is {x[cell]}.",
    i = "Distances must be finite, and neither negative nor missing."
  )
}

# The distances from row `i` of a `dist` to the rows `j`.
dist_cells <- function(x, i, j) {
  low <- pmin.int(i, j)
  cells <- triangle_starts(attr(x, "Size"), low) + pmax.int(i, j) - low
  replace(.subset(x, pmax.int(cells, 1)), i == j, 0)
}

source_rows <- function(source, i) {
  if (is.null(source$dist)) {
    source$data <- table_rows(source$data, i)
  } else {
    later <- function(block) {
      counts <- length(i) - block
      dist_cells(source$dist, rep.int(i[block], counts), i[sequence(counts, block + 1)])
    }
    cells <- as.double(unlist(lapply(row_blocks(length(i), 1e5 / length(i)), later)))
    source$dist <- structure(cells, Size = length(i))
  }
  source$rows <- length(i)
  source[c("row_names", "weights")] <- list(source$row_names[i], source$weights[i])
  source
}

# The two arguments that C takes for a source.
source_cells <- function(source) {
  source$dist %||% locate(source$space, source$data, "x")
}

source_measure <- function(source) {
  if (is.null(source$dist)) measure_of(source$space, source$data)
}

# Whether distances come from points, and every pair has one.
is_plain_measure <- function(measure) {
  !is.null(measure) && !measure$missing && measure$flags == 0
}

# For each row, the `index` in `targets` of its nearest, and the `distance`.
nearest_listed <- function(source, targets) {
  nearest <- .Call(C_nearest_listed, source_cells(source), source_measure(source), targets, job())
  if (anyNA(nearest$index)) {
    stop_unmeasurable()
  }
  nearest
}

# The rows with weight. With `collapse`, equal ones become one, of their total
# weight. `index` is their row numbers, and `groups` is each row's place among them.
distinct_source <- function(source, collapse) {
  groups <- index <- seq_len(source$rows)
  if (!is.null(source$weights) && min(source$weights) == 0) {
    index <- which(source$weights > 0)
    groups <- match(groups, index)
    source <- source_rows(source, index)
  }
  if (collapse && is_plain_measure(source_measure(source))) {
    copies <- row_groups(source$data)
    first <- which(!duplicated(copies))
    if (length(first) < source$rows) {
      weights <- as.double(cluster_sums(copies, length(first), source$weights))
      source <- source_rows(source, first)
      source$weights <- weights
      index <- index[first]
      groups <- copies[groups]
    }
  }
  c(source, list(index = index, groups = groups))
}

stop_unmeasurable <- function() {
  stop_occam(
    "Some pair of rows has no finite distance. Under Gower's distance, that is
     a pair with no column in which both have a value.",
    i = "Fill in missing values, or remove the emptiest rows."
  )
}

# New rows of a fit from a `dist`, as a matrix of distances to its rows.
as_new_distances <- function(newdata, rows, row_names) {
  if (is.numeric(newdata) && is.null(dim(newdata)) && !is.object(newdata)) {
    newdata <- t(newdata)
  }
  named <- !is.null(colnames(newdata)) && !anyDuplicated(row_names)
  columns <- numeric_columns(rows, if (named) row_names)
  if (NCOL(newdata) < rows) {
    stop_occam(
      "This fit was made from distances, so {.arg newdata} must hold each new
       row's distances to the {rows} training rows, in {rows} columns.",
      i = "{.code distance_matrix(new, old)} makes such a matrix."
    )
  }
  data <- match_table(columns, newdata)
  check_complete(data, "newdata", allow_missing = TRUE)
  check_not_negative(data, "newdata", "A matrix of distances")
  feature_matrix(NULL, data)
}

# `state` has the `space`, `data` and `weights` of a source.
describe_source <- function(what, state, rows) {
  weighted <- state$unkept$weighted %||% !is.null(state$weights)
  if (is.null(state$space)) {
    return(paste0(
      what,
      " of ",
      format_count(rows),
      if (weighted) " weighted",
      " rows, from their distances."
    ))
  }
  c(
    paste0(what, " of ", describe_table(state$space$encoder, rows, weighted), "."),
    describe_space(state$space)
  )
}
