# A space is a metric, with the encoder that puts rows in it.

check_metric <- function(metric, p = 2) {
  name <- check_choice(metric, metrics, "metric")
  if (!is_number(p) || p <= 0) {
    stop_argument(p, "p", "a positive number")
  }
  if (name != "minkowski" && p != 2) {
    stop_occam("{.arg p} applies only to {.code metric = \"minkowski\"}.")
  }
  same <- if (name == "minkowski") match(p, c(2, 1, Inf)) else NA
  list(name = name, form = if (is.na(same)) name else metrics[same], power = p)
}

# `scaling` applies to the first four metrics alone.
learn_space <- function(data, metric, scaling = "none", weights = NULL) {
  geometric <- match(metric$form, metrics) <= 4
  if (!geometric) {
    scaling <- "none"
  }
  if (metric$form != "gower") {
    check_expandable(data)
  }
  encoder <- learn_encoder(data, weights, scaling)
  if (scaling == "none") {
    encoder$center[] <- 0
  }
  if (!geometric) {
    encoder$scale[] <- 1
  }
  if (metric$form == "euclidean") {
    check_magnitude(encoder$ranges, data)
  }
  list(metric = metric, encoder = encoder, gower = if (metric$form == "gower") learn_gower(data))
}

# The table as C should read it.
locate <- function(space, data, arg = "newdata") {
  if (!is.null(space$gower)) {
    return(encode(space$gower, gower_table(data)))
  }
  encoded <- encode(space$encoder, data)
  if (space$metric$form == "braycurtis") {
    check_not_negative(data, arg, "The Bray-Curtis distance")
  }
  if (space$metric$form %in% c("cosine", "correlation")) {
    check_directions(encoded, space, arg)
  }
  encoded
}

# The metric as C should read it, for the tables in `...`.
measure_of <- function(space, ...) {
  gower <- !is.null(space$gower)
  # The number of levels of each column that has gaps.
  gapped <- unlist(lapply(list(...), function(data) {
    data$sizes[if (gower) columns_with_gaps(data) else open_gaps(data)]
  }))
  list(
    metric = space$metric$form,
    power = space$metric$power,
    expand = space$encoder$scaling %in% c("all", "balanced") || (!gower && any(gapped > 0)),
    missing = length(gapped) > 0,
    unmeasured = space$mean_distance %||% NA_real_,
    flags = if (gower) sum(space$encoder$kinds == "logical") else 0L
  )
}

# Logical columns come first, ordered factors become numbers, and the other
# factors get room for a level that the fit has not seen.
gower_table <- function(data) {
  for (j in which(data$kinds == "ordered")) {
    data$values[[j]] <- attr(data$levels[[j]], "ranks")[data$values[[j]]]
    data$levels[j] <- list(NULL)
  }
  data <- table_columns(data, order(data$kinds != "logical"))
  data$sizes <- data$sizes + (data$sizes > 0L)
  data
}

learn_gower <- function(data) {
  data <- gower_table(data)
  encoder <- learn_encoder(data[c("values", "sizes", "rows")], NULL, "none")
  plain <- data$kinds[feature_columns(data)] == "logical" | encoder$low > encoder$high
  ranges <- ifelse(is.finite(encoder$scale), encoder$high - encoder$low, Inf)
  list(center = replace(encoder$low, plain, 0), scale = replace(ranges, plain, 1))
}

check_directions <- function(encoded, space, arg) {
  # A row with gaps may have too few cells for a direction, and is then NA from the others.
  rows <- if (length(open_gaps(encoded))) which(observed_cells(encoded) == length(encoded$sizes))
  measured <- if (is.null(rows)) encoded else table_rows(encoded, rows)
  row <- .Call(C_undirected_row, measured, measure_of(space), job())
  if (row > 0) {
    row <- rows[row] %||% row
    stop_occam(
      "Row {given_row(row)} of {.arg {arg}} is
       {if (space$metric$form == 'cosine') 'all zeros' else 'constant'}, so it
       has no {space$metric$form} with another row.",
      i = "Remove the row, or use another metric."
    )
  }
}

on_measurable_rows <- function(space, data, compute) {
  # A Gower fit that an earlier version saved takes gaps, though its table does not say so.
  on_usable_rows(replace(data, "takes_gaps", data$takes_gaps %||% !is.null(space$gower)), compute)
}

describe_space <- function(space) {
  name <- switch(
    space$metric$name,
    braycurtis = "Bray-Curtis",
    cosine = ,
    correlation = ,
    maximum = space$metric$name,
    minkowski = say("Minkowski (p = {space$metric$power})"),
    tools::toTitleCase(space$metric$name)
  )
  scaling <- if (match(space$metric$form, metrics) <= 4) {
    describe_scaling(space$encoder)
  }
  c(say("Distances are {name}."), scaling)
}

metrics <- c(
  "euclidean",
  "manhattan",
  "maximum",
  "minkowski",
  "cosine",
  "correlation",
  "braycurtis",
  "gower"
)

match_space <- function(space, newdata, missing = c("na", "observed")) {
  gower <- !is.null(space$gower)
  observed <- takes_gaps(missing, gower || !is.null(space$encoder$gaps))
  match_table(space$encoder, newdata, keep_unseen = gower, takes_gaps = observed)
}
