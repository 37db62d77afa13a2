# A source is the rows that a fit learns from, wherever they live. The fit calls these methods, and
# does not ask which kind it has:
#   measure_source()  learns the encoder, from the moments of all the rows
#   source_sample()   gives rows in memory: all of them, or a sample that stands for all
#   class_moments()   gives each class's means and scatter
#   keep_rows()       finishes the fit: only a fit from memory keeps its rows
# This file has the methods for memory, where a source is what training_data() gives, and
# source-database.R has the others. New rows dispatch on their own class, in source-scoring.R.

as_source <- function(x, weights, sparse = FALSE) {
  if (is_lazy(x)) {
    return(database_source(as_query(x), weights, missing_levels = TRUE))
  }
  training <- unsupervised_data(x, weights, sparse = sparse)
  check_expandable(training$data)
  training
}

# A table that is not yet read as features. Its `first` rows, which in memory are all of them, show
# its columns.
as_any_table <- function(data, arg = "data") {
  if (is_lazy(data)) as_query(data) else list(first = as_frame(data, arg))
}

# The same with an outcome of classes, from the arguments that supervised_data() takes.
as_class_source <- function(x, y, ..., weights) {
  given <- c(
    if (!missing(x)) list(x),
    if (!missing(y)) list(y),
    rlang::dots_list(..., .ignore_empty = "all")
  )
  remote <- vapply(given, is_lazy, TRUE)
  if (any(remote)) {
    query <- as_query(given[remote][[1]])
    named <- plain_variables(if (sum(!remote) == 1) given[!remote][[1]], query, weights)
    return(database_source(query, weights, named$columns, named$outcome))
  }
  training <- supervised_data(x, y, ..., weights = weights)
  check_expandable(training$data)
  class_training(training)
}

# The source with its `encoder`, and its `count` of rows, and that of those with weight, `observed`.
# With `cross`, a source that cannot hand over its rows adds the `covariance` of their
# features.
measure_source <- function(source, scaling, center = TRUE, cross = FALSE) {
  UseMethod("measure_source")
}

#' @export
measure_source.default <- function(source, scaling, center = TRUE, cross = FALSE) {
  fitted <- source$fitted <- weighted_part(source)
  source$encoder <- learn_encoder(fitted$data, fitted$weights, scaling, center)
  check_magnitude(source$encoder$ranges, fitted$data)
  source$count <- source$data$rows
  source$observed <- fitted$data$rows
  source
}

# About `size` rows of a measured source, as training_data() gives them, with their `fitted` part.
# With `spread`, far rows are likelier to be drawn, and their weights make up for it.
source_sample <- function(source, size, spread = FALSE) {
  UseMethod("source_sample")
}

#' @export
source_sample.default <- function(source, size, spread = FALSE) {
  source
}

# The source with its `encoder`, and each class's `counts`, `mass`, `freedom`, `means` and scaled
# `scatter`, which may be `pooled`. Wide data gives its `residuals` instead of a scatter. The means
# are about the encoder's centre, where a large offset cannot round them.
class_moments <- function(source, pooled) {
  UseMethod("class_moments")
}

#' @export
class_moments.default <- function(source, pooled) {
  fitted <- source$fitted
  classes <- nlevels(fitted$y)
  encoder <- learn_encoder(fitted$data, fitted$weights, "all")
  width <- length(encoder$scale)
  matrices <- if (!pooled) classes else as.integer(width <= fitted$data$rows)
  check_memory(
    4 * matrices * width^2 + as.double(fitted$data$rows) * length(encoder$sizes),
    "This discriminant analysis",
    "Use fewer columns, such as the scores of fit_pca()."
  )
  found <- .Call(
    C_class_moments,
    encode(encoder, fitted$data),
    fitted$y,
    classes,
    fitted$weights,
    matrices,
    job()
  )
  found$means <- found$means - encoder$center * is_indicator(encoder)
  if (matrices == 0) {
    means <- t(found$means / encoder$scale)
    residuals <- feature_matrix(encoder, fitted$data) - means[fitted$y, , drop = FALSE]
    found$residuals <- residuals * sqrt(fitted$weights %||% 1)
  }
  found$counts <- stats::setNames(tabulate(fitted$y), levels(fitted$y))
  found$mass <- group_sums(fitted$y, classes, fitted$weights)
  c(source, found, list(encoder = encoder))
}

# The `fit` to the source's sample, as its user gets it. `fields` are those with an entry for each
# row, and `...` is what to keep in their place.
keep_rows <- function(source, fit, fields = NULL, ...) {
  UseMethod("keep_rows")
}

#' @export
keep_rows.default <- function(source, fit, fields = NULL, ...) {
  fit$occam$gaps <- gap_record(source$data)
  with_empty_rows(fit, source$empty, fields)
}

# Enough rows for a plot to show the shape of the data.
plot_sample <- 5000

# Enough rows for a search to find every cluster that matters, in well under a second.
search_sample <- 1e5
