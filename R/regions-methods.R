#' @export
report_of.occam_regions <- function(x, brief) {
  state <- state_of(x)
  report <- NextMethod()
  report$description <- say(
    "{length(x$size)} connected region{?s} of {describe_rows(state)}.",
    "{describe_scaling(state$encoder)}",
    "They explain {format_share(if (x$totss > 0) x$betweenss / x$totss else 0)} of the sum of
     squares.",
    "Centres are in original units."
  )
  report$squares$iterations <- NULL
  report
}

#' @export
predict_kmeans.occam_regions <- function(newdata, object, type, observed) {
  map <- state_of(object)$map
  if (is.null(newdata) || type == "distance") {
    return(predict_kmeans.default(newdata, object, type, observed))
  }
  if (is.null(map$places)) {
    stop_occam(
      "A new row's region depends on its place, and this fit has none.",
      i = "Fit it with {.arg coords}."
    )
  }
  newdata <- as_frame(newdata, "newdata")
  check_has_columns(newdata, colnames(map$places))
  columns <- .subset(newdata, colnames(map$places))
  labels <- map$region[nearest_place(map$places, read_places(columns, allow_missing = TRUE))]
  names <- if (.row_names_info(newdata) > 0) rownames(newdata)
  cluster_answer(labels, length(object$size), names, type, original_centers(object))
}

#' @export
plot.occam_regions <- function(x, ...) {
  map <- state_of(x)$map
  if (is.null(map$places)) {
    return(biplot(x, arrows = 0, ...))
  }
  k <- length(x$size)
  title <- say("{k} connected region{?s}")
  show_figure(map_figure(map, as_cluster_factor(map$region, k), title, "Region"), ...)
}

# The `map`'s places, coloured by the factor of their `regions`. Lines join the neighbours within
# each, which shows that it is in one piece.
map_figure <- function(map, regions, title, key_title, colors = group_colors(nlevels(regions))) {
  x <- map$places[, 1]
  y <- map$places[, 2]
  codes <- as.integer(regions)
  inner <- codes[map$borders$from] == codes[map$borders$to] & length(x) <= max_points
  from <- map$borders$from[inner]
  to <- map$borders$to[inner]
  names <- colnames(map$places)
  new_figure(
    stats::setNames(new_frame(x, y, regions), unique_names(c(names, tolower(key_title)), NULL)),
    mark(
      "segment",
      x = x[from],
      y = y[from],
      xend = x[to],
      yend = y[to],
      color = tint(colors, 0.45)[codes[from]],
      size = 0.7
    ),
    mark(
      "point",
      x = x,
      y = y,
      color = colors[codes],
      key = regions,
      size = min(1.5, 22 / sqrt(length(x)) + 0.1)
    ),
    title = title,
    x = names[1],
    y = names[2],
    key_title = key_title,
    legend = nlevels(regions) <= 20,
    equal = TRUE
  )
}
