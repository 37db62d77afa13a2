# The rows of a method that works on distances. They come from a table, with a
# `space` and its `data`, or from a `dist`.
#   rows, row_names, weights, method (the metric's name), empty, gaps
as_pairwise <- function(x, metric, p, scale, weights, metric_given) {
  scaling <- check_scale(scale)
  if (!missing(x) && inherits(x, "dist")) {
    if (metric_given) {
      stop_occam(
        "{.arg x} already holds distances, so {.arg metric} cannot apply.",
        i = "Leave {.arg metric} out, or pass the data."
      )
    }
    return(dist_pairwise(x, weights))
  }
  metric <- check_metric(metric, p)
  training <- unsupervised_data(x, weights, gower = metric$name == "gower")
  fitted <- weighted_part(training)
  local_row_numbers(training$empty)
  pairwise <- table_pairwise(training, learn_space(fitted$data, metric, scaling, fitted$weights))
  c(pairwise, training[c("exposure", "empty")], method = metric$name)
}

table_pairwise <- function(training, space) {
  pairwise <- list(
    space = space,
    data = training$data,
    rows = training$data$rows,
    row_names = training$data$row_names,
    weights = training$weights,
    gaps = gap_record(training$data, training$empty)
  )
  if (is.null(space$mean_distance) && may_be_unmeasured(pairwise)) {
    with_mean_distance(pairwise)
  } else {
    pairwise
  }
}

# Two rows that each have over half of the columns have one in common. An angle needs more.
may_be_unmeasured <- function(pairwise) {
  gapped <- open_gaps(pairwise$data)
  measure <- measure_of(pairwise$space)
  columns <- length(pairwise$data$sizes)
  length(gapped) > 0 &&
    (measure$flags > 0 ||
      measure$metric %in% c("cosine", "correlation") ||
      (length(gapped) == columns && 2 * min(observed_cells(pairwise$data)) <= columns))
}

# Past this many rows, the mean distance and the count of pairs that need it come from a sample.
mean_distance_sample <- 10000

# A fit needs every distance, so a pair with nothing in common gets the mean of the others.
with_mean_distance <- function(pairwise) {
  sample <- pairwise_rows(pairwise, spread_rows(pairwise$rows, mean_distance_sample))
  totals <- .Call(C_pair_totals, pairwise_cells(sample), pairwise_measure(sample), job())
  pairs <- choose(sample$rows, 2)
  pairwise$space$mean_distance <- if (totals$unmeasured < pairs) {
    totals$sum / (pairs - totals$unmeasured)
  }
  if (totals$unmeasured > 0) {
    pairwise$gaps$pairs <- round(totals$unmeasured * (choose(pairwise$rows, 2) / pairs))
    pairwise$gaps$estimated <- sample$rows < pairwise$rows
  }
  pairwise
}

# A row with under half of its cells is near others by chance, so it should stand for no cluster.
# NULL if there is none.
sparse_rows <- function(data) {
  sparse <- if (length(open_gaps(data))) 2 * observed_cells(data) < length(data$sizes)
  if (any(sparse)) sparse
}

dist_pairwise <- function(x, weights) {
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
  if (is_beyond_squaring(range[2])) {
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

pairwise_rows <- function(pairwise, i) {
  if (is.null(pairwise$dist)) {
    pairwise$data <- table_rows(pairwise$data, i)
  } else {
    later <- function(block) {
      counts <- length(i) - block
      dist_cells(pairwise$dist, rep.int(i[block], counts), i[sequence(counts, block + 1)])
    }
    cells <- as.double(unlist(lapply(row_blocks(length(i), 1e5 / length(i)), later)))
    pairwise$dist <- structure(cells, Size = length(i))
  }
  pairwise$rows <- length(i)
  by_row <- c("row_names", "weights", "barred")
  pairwise[by_row] <- lapply(by_row, function(field) pairwise[[field]][i])
  pairwise
}

# The two arguments that C takes for a source.
pairwise_cells <- function(pairwise) {
  pairwise$dist %||% locate(pairwise$space, pairwise$data, "x")
}

pairwise_measure <- function(pairwise) {
  if (is.null(pairwise$dist)) measure_of(pairwise$space, pairwise$data)
}

# Whether distances come from points, and every pair has one.
is_plain_measure <- function(measure) {
  !is.null(measure) && !measure$missing && measure$flags == 0
}

# For each row, the `index` in `targets` of its nearest, and the `distance`.
nearest_listed <- function(pairwise, targets) {
  nearest <- .Call(
    C_nearest_listed,
    pairwise_cells(pairwise),
    pairwise_measure(pairwise),
    targets,
    job()
  )
  if (anyNA(nearest$index)) {
    stop_unmeasurable()
  }
  nearest
}

# The rows with weight. With `collapse`, equal ones become one, of their total
# weight. `index` is their row numbers, and `groups` is each row's place among them.
distinct_pairwise <- function(pairwise, collapse) {
  groups <- index <- seq_len(pairwise$rows)
  if (!is.null(pairwise$weights) && min(pairwise$weights) == 0) {
    index <- which(pairwise$weights > 0)
    groups <- match(groups, index)
    pairwise <- pairwise_rows(pairwise, index)
  }
  if (collapse && identical(pairwise_measure(pairwise)$flags, 0L)) {
    copies <- row_groups(pairwise$data)
    if (max(copies) < pairwise$rows) {
      first <- which(!duplicated(copies))
      weights <- as.double(group_sums(copies, length(first), pairwise$weights))
      pairwise <- pairwise_rows(pairwise, first)
      pairwise$weights <- weights
      index <- index[first]
      groups <- copies[groups]
    }
  }
  c(pairwise, list(index = index, groups = groups))
}

stop_unmeasurable <- function() {
  stop_occam(
    "Some pair of rows has no finite distance. Under Gower's distance, that is
     a pair whose only columns are logical, and FALSE in both.",
    i = "Make those columns factors, so that FALSE agrees with FALSE."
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
describe_pairwise <- function(what, state, rows) {
  weighted <- state$unkept$weighted %||% !is.null(state$weights)
  if (is.null(state$space)) {
    return(say("{what} of {describe_count(rows, weighted)}, from their distances."))
  }
  c(
    say("{what} of {describe_table(state$space$encoder, rows, weighted)}."),
    describe_space(state$space)
  )
}
