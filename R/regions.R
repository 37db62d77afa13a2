#' Connected regions
#'
#' Divides the areas of a map into `k` regions, each in one piece, with the least weighted sum of
#' squared distances to their centres.
#'
#' The search starts from Ward's tree, in which only neighbours may merge. It then joins regions and
#' cuts them afresh, and moves areas across their boundaries by simulated annealing. It follows
#' [set.seed()]. Regions are numbered by decreasing weight.
#'
#' @section Neighbours:
#' With `coords` alone, two places are neighbours if their Voronoi cells touch, as in Delaunay's
#' triangulation, but for the long edges that span a gap in the map. The coordinates are taken to
#' lie in a plane. Rows at the same place stay together.
#'
#' Whenever there are `coords`, an island is joined to the nearest place across the water. With
#' `neighbors` alone, each island needs a region of its own.
#'
#' @param x A data frame or a matrix, with a row for each area and no missing value.
#' @param k A whole number of regions.
#' @param neighbors A table of two columns, with the row numbers of each pair of neighbours in
#'   either order; or an `nb` list from the spdep package.
#' @param coords A table of two numeric columns with each row's place, or the names of two such
#'   columns of `x`, which are then not features.
#' @param min_share A number: the least share of the weight that a region may have.
#' @inheritParams fit_kmeans
#' @return An object of class `occam_regions`, with the fields of a [`kmeans`][stats::kmeans] and
#'   the methods of [fit_kmeans()]'s. `$neighbors` has the pairs of rows that it used. With
#'   `coords`, `plot()` draws the map, and `predict()` gives a new row the region of the nearest
#'   place.
#' @references Guo (2008), Regionalization with dynamically constrained agglomerative clustering and
#'   partitioning. Openshaw and Rao (1995), Algorithms for reengineering 1991 Census geography.
#' @seealso [feat_territory()], for regions of like risk.
#' @concept regionalization
#' @concept spatial clustering
#' @examples
#' set.seed(1)
#' states <- state.x77[, c("Income", "Life Exp")]
#' fit <- fit_regions(states, k = 4, coords = data.frame(state.center))
#' fit
#' plot(fit)
#' @export
fit_regions <- function(
  x,
  k,
  neighbors = NULL,
  coords = NULL,
  weights = NULL,
  min_share = 0,
  scale = TRUE,
  ...
) {
  check_dots(...)
  check_given(x, "x", "a table")
  check_in_memory(x, "x")
  k <- check_count(k, "k")
  min_share <- check_number(min_share, "min_share", 0, 1)
  if (is.null(neighbors) && is.null(coords)) {
    stop_no_borders()
  }
  if (is.character(coords) && is.null(dim(coords))) {
    names <- coords
    coords <- frame_of(lapply(stats::setNames(nm = names), named_column, x = x, arg = "coords"))
    x <- without_columns(x, names)
  }
  source <- unsupervised_data(x, weights, allow_missing = FALSE)
  check_expandable(source$data)
  source <- measure_source(source, check_scale(scale))
  map <- rows_map(neighbors, coords, source$data$rows, source$empty)
  fit <- new_regions(source, map, k, min_share)
  keep_rows(source, fit, "cluster")
}

rows_map <- function(neighbors, coords, rows, empty) {
  local_row_numbers(empty)
  given <- empty$rows %||% rows
  if (is.matrix(coords) && is.null(colnames(coords)) && ncol(coords) == 2) {
    colnames(coords) <- c("x", "y")
  }
  coords <- if (!is.null(coords)) as_frame(coords, "coords")
  if (!is.null(coords) && nrow(coords) != given) {
    stop_occam("{.arg coords} has {nrow(coords)} row{?s}, and {.arg x} has {given}.")
  }
  borders <- if (!is.null(neighbors)) row_borders(neighbors, given)
  if (!is.null(borders) && !is.null(empty)) {
    borders <- renumbered_borders(borders, match(seq_len(given), empty$kept))
  }
  new_map(borders, if (!is.null(coords)) read_places(as.list(without_empty(coords, empty))))
}

# The region of each area, whose `features` are a row of that matrix. A boundary
# along every border would cost `toll` times the sum of squares.
connected_regions <- function(features, mass, borders, k, min_share, toll = 0) {
  check_divisible(mass, borders, k, min_share)
  floor <- least_mass(mass, min_share)
  centred <- t(features) - colSums(features * mass) / sum(mass)
  sums <- t(t(centred) * mass)
  request <- list(
    k = k,
    starts = 2 * max(1, min(16, round(4000 / borders$count))),
    floor = floor,
    total = max(sum(sums * centred), 1e-100),
    seed = draw_seed()
  )
  request$toll <- toll * request$total / max(length(borders$from), 1)
  labels <- .Call(C_regions, rbind(mass, sums), borders, request, job())
  least <- min(group_sums(labels, k, mass))
  if (least < floor) {
    stop_occam(
      "No {k} connected regions were found that each have {format_share(min_share)} of the weight.
       The lightest had {format_share(least / sum(mass))}.",
      i = "Lower {.arg k} or {.arg min_share}.",
      class = "occam_unmet_share"
    )
  }
  labels
}

# A region with no weight would have no centre.
least_mass <- function(mass, min_share) {
  max(min_share * sum(mass) * (1 - 1e-12), min(mass[mass > 0]) / 2)
}

check_divisible <- function(mass, borders, k, min_share) {
  piece <- map_pieces(borders)
  pieces <- group_sums(piece, max(piece), mass)
  join <- "Give {.arg coords} too, to join each island to its nearest neighbour."
  if (length(pieces) > k) {
    stop_occam(
      "The map is in {length(pieces)} pieces, which {k} connected region{?s} cannot cover.",
      i = join
    )
  }
  if (k > sum(mass > 0)) {
    stop_occam("{.arg k} is {k}, but the map has only {sum(mass > 0)} place{?s} with weight.")
  }
  check_shares(k, min_share)
  if (min(pieces) < least_mass(mass, min_share)) {
    stop_occam(
      "An island of {sum(piece == which.min(pieces))} area{?s} has
       {format_share(min(pieces) / sum(mass))} of the weight, too little for a region of its own.",
      i = join
    )
  }
}

check_shares <- function(k, min_share) {
  if (k * min_share > 1 + 1e-12) {
    stop_occam(
      "{k} regions cannot each have {format_share(min_share)} of the weight.",
      i = "Lower {.arg k} or {.arg min_share}."
    )
  }
}

new_regions <- function(source, map, k, min_share) {
  data <- source$data
  check_memory(8 * data$rows * length(source$encoder$scale), "These regions", "Use fewer columns.")
  features <- feature_matrix(source$encoder, data)
  weights <- source$weights %||% rep(1, data$rows)
  means_by <- function(labels) {
    mass <- group_sums(labels, max(labels), weights)
    list(mass = mass, means = level_sums(labels, max(labels), features * weights) / (mass + !mass))
  }
  areas <- means_by(map$area)
  cluster <- connected_regions(areas$means, areas$mass, map$borders, k, min_share)[map$area]
  cluster <- match(
    cluster,
    order(-signif(group_sums(cluster, k, weights), 12), first_rows(cluster, k))
  )
  centers <- means_by(cluster)$means
  squares <- function(about) weights * rowSums((features - about)^2)
  everywhere <- rep(1L, data$rows)
  result <- list(
    cluster = cluster,
    centers = centers,
    totss = sum(squares(means_by(everywhere)$means[everywhere, , drop = FALSE])),
    withinss = group_sums(cluster, k, squares(centers[cluster, , drop = FALSE])),
    iter = 1,
    converged = TRUE
  )
  fit <- new_kmeans(
    result,
    list(encoder = source$encoder, training = source),
    list(k = k, starts = 0)
  )
  first <- first_rows(map$area, map$borders$count)
  later <- which(duplicated(map$area))
  rows <- source$empty$kept %||% seq_len(data$rows)
  fit$neighbors <- cbind(
    from = rows[first[c(map$borders$from, map$area[later])]],
    to = rows[c(first[map$borders$to], later)]
  )
  fit$occam$map <- c(map[c("borders", "places")], list(region = cluster[first]))
  structure(fit, class = c("occam_regions", class(fit)))
}
