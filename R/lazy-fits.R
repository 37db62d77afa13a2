# Fits to a lazy table. Each is built around a sample of rows, which only its plots keep.
plot_sample <- 5000
search_sample <- 1e5

lazy_pca <- function(x, weights, keep, center, scaling) {
  training <- lazy_training(lazy_source(x), weights)
  moments <- relative_moments(lazy_moments(training))
  encoder <- lazy_encoder(training, moments, scaling, center)
  most <- max_rank(encoder, moments$fitted, center)
  scatter <- moments$scatter + if (center) 0 else moments$fitted * tcrossprod(moments$mean)
  result <- covariance_components(
    scaled_scatter(scatter, encoder$scale) / moments$freedom,
    keep,
    most
  )
  rownames(result$rotation) <- encoder$features
  sample <- lazy_sample(training, moments$rows, plot_sample)
  result$x <- project_table(encoder, result$rotation, sample$data)
  fit <- new_pca(
    result,
    encoder,
    center,
    total_variance = sum(encoder$spread^2),
    rows = moments$rows,
    data = sample$data,
    weights = sample$weights
  )
  without_sample(fit, "x", moments, training)
}

# The `columns` and the `outcome` that a formula, or the outcome's name, chooses.
lazy_variables <- function(outcome, source, weights) {
  columns <- NULL
  if (inherits(outcome, "formula")) {
    check_formula(outcome)
    terms <- formula_terms(outcome, source$first, weights)
    parts <- c(outcome[[2]], as.list(str2expression(attr(terms, "term.labels"))))
    plain <- all(vapply(parts, is.name, TRUE)) && is.null(attr(terms, "offset"))
    columns <- if (plain) vapply(parts[-1], as.character, "")
    outcome <- if (plain) as.character(parts[[1]])
  }
  if (!is_column_name(outcome)) {
    stop_occam(
      "For a table in a database, give the outcome's name, or a formula of plain columns.",
      i = "Compute other terms first, with {.fn dplyr::mutate}."
    )
  }
  list(columns = columns, outcome = outcome)
}

lazy_supervised <- function(given, weights) {
  source <- lazy_source(Find(is_lazy, given))
  rest <- Filter(Negate(is_lazy), given)
  named <- lazy_variables(if (length(rest) == 1) rest[[1]], source, weights)
  c(lazy_training(source, weights, named$columns, named$outcome), outcome = named$outcome)
}

# As measure_classes(). Each class is centred on its own means.
measure_lazy_classes <- function(training) {
  whole <- lazy_moments(training, cross = FALSE)
  encoder <- lazy_encoder(training, relative_moments(whole), "all")
  each <- lapply(seq_along(training$classes), function(class) {
    where <- sprintf("c%d = %d", length(training$shape$sizes) + 1L, class)
    training$source <- select_from(training$source, "*", where = where)
    training$source$witness$memory <- new.env()
    lazy_moments(training)
  })
  names(each) <- training$classes
  each <- lapply(
    Filter(function(class) class$fitted > 0, each),
    relative_moments,
    whole$mass / whole$fitted
  )
  check_classes(names(each), training$outcome)
  part <- function(name) vapply(each, `[[`, 0, name)
  list(
    training = c(
      lazy_sample(training, whole$rows, plot_sample),
      list(outcome = training$outcome, design = NULL)
    ),
    finish = function(fit) without_sample(fit, NULL, whole, training),
    encoder = encoder,
    counts = part("fitted"),
    mass = part("mass"),
    freedom = unname(part("freedom")),
    means = unname(do.call(
      cbind,
      lapply(each, function(class) class$origin - encoder$center + class$shift)
    )),
    scatter = unlist(
      lapply(each, function(class) scaled_scatter(class$scatter, encoder$scale)),
      use.names = FALSE
    )
  )
}
