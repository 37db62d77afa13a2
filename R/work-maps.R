#' Work through the stress of a map
#'
#' Compares the distances between rows with those between their places on a map, pair by pair. The
#' raw stress is the sum of the squared gaps. Kruskal's stress-1, which [fit_mds()] reports, is the
#' square root of that sum over the sum of the map's squared distances.
#'
#' @param x Distances, or a numeric vector, matrix or data frame of points. At most 10 rows.
#' @param points A numeric vector, matrix or data frame: each row's place on the map.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is Kruskal's stress-1.
#' @examples
#' distances <- rbind(a = c(0, 3, 4), b = c(3, 0, 6), c = c(4, 6, 0))
#' work_mds(distances, points = cbind(c(0, 3, 0), c(0, 0, 4)))
#' @export
work_mds <- function(x, points, ...) {
  check_dots(...)
  space <- work_space(x, "fit_mds", 10)
  names <- rownames(space$distances)
  points <- work_points(points, "fit_mds", "points")
  if (nrow(points) != length(names)) {
    stop_occam("{.arg points} has {nrow(points)} row{?s}, and {.arg x} has {length(names)}.")
  }
  if (setequal(rownames(points), names) && any(rownames(points) != seq_along(names))) {
    points <- points[names, , drop = FALSE]
  }
  rownames(points) <- names
  pairs <- which(lower.tri(space$distances), arr.ind = TRUE)[, 2:1, drop = FALSE]
  given <- space$distances[pairs]
  mapped <- work_distances(points, points)[pairs]
  if (sum(mapped^2) <= 1e-100 * max(given, 0)^2 || max(given, 0) > 1e150) {
    stop_occam(
      "{.arg points} needs rows that lie apart, on the scale of the distances in {.arg x}."
    )
  }
  squares <- without_dust(mapped - given, max(given))^2
  stress <- sqrt(sum(squares) / sum(mapped^2))
  ratio <- paste0("sqrt(", shown_number(sum(squares)), " / ", shown_number(sum(mapped^2)), ")")
  steps <- c(
    if (!is.null(space$points)) map_pair_steps(space$points, pairs, given, "in the data", "given"),
    map_pair_steps(points, pairs, mapped, "on the map", "map"),
    list(
      "Square each gap between the distance on the map and the given one.",
      gaps = new_frame(
        pair = map_pair_names(names, pairs),
        given = given,
        map = mapped,
        working = math(paste0("(", shown_number(mapped), " - ", shown_number(given), ")^2")),
        square = squares
      ),
      say(
        "The raw stress is their sum, {sum_equals(sum_of(shown_number(squares)), sum(squares))}. The
         map's squared distances add up to {sum_equals(sum_of(squares_of(mapped)), sum(mapped^2))}."
      ),
      say(
        "Kruskal's stress-1 is the root of the first sum over the second:
         {sum_equals(ratio, stress)}. It has no unit, and a perfect map has 0."
      )
    )
  )
  ends <- lapply(1:2, function(end) points[pairs[, end], , drop = FALSE])
  new_working(stress, steps, list(scene("The map", points, from = ends[[1]], to = ends[[2]])))
}

map_pair_names <- function(names, pairs) {
  paste(names[pairs[, 1]], names[pairs[, 2]], sep = ", ")
}

map_pair_steps <- function(points, pairs, distances, where, name) {
  gaps <- points[pairs[, 1], , drop = FALSE] - points[pairs[, 2], , drop = FALSE]
  sums <- apply(gaps, 1, function(gap) sum_of(squares_of(gap), 4))
  steps <- list(
    say(
      "Find the distance of each pair {where}. From {rownames(points)[1]} to {rownames(points)[2]}
       it is {sum_equals(distance_sum(points[1, ], points[2, ]), distances[1])}."
    ),
    new_frame(
      pair = map_pair_names(rownames(points), pairs),
      working = math(paste0("sqrt(", sums, ")")),
      distance = distances
    )
  )
  stats::setNames(steps, c("", paste0(name, "_distances")))
}
