#' Work through k-means, variation and silhouettes
#'
#' * `work_kmeans()` repeats two steps: find each cluster's mean, and move each row to the nearest.
#'   A tied row stays where it is, and an empty cluster keeps its centre. [stats::kmeans()] moves
#'   rows one at a time by default, so it can end elsewhere.
#' * `work_variation()` adds up the squares within and between clusters.
#' * `work_silhouette()` finds `a`, `b` and the width of each row.
#'
#' @param x A numeric vector, matrix or data frame. `work_silhouette()` also takes distances.
#' @param labels A vector: each row's cluster.
#' @param centers A matrix with a row for each starting centre, in place of `labels`.
#' @param iterations A whole number: stop after this many, or `Inf`.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the final labels; the sums `within`, `pairwise`,
#'   `between` and `total`; or the widths.
#' @examples
#' points <- cbind(c(0, 1, 5, 6), c(0, 2, 4, 7))
#' work_kmeans(points, labels = c(1, 2, 1, 2))
#' work_variation(points, c(1, 1, 2, 2))
#' work_silhouette(points, c(1, 1, 2, 2))$answer
#' @export
work_kmeans <- function(x, labels = NULL, centers = NULL, iterations = Inf, ...) {
  check_dots(...)
  points <- work_points(x, "fit_kmeans")
  if (is.null(labels) == is.null(centers)) {
    stop_occam("Start from either {.arg labels} or {.arg centers}, and not from both.")
  }
  if (!identical(iterations, Inf)) {
    check_count(iterations, "iterations")
  }
  if (is.null(labels)) {
    centers <- work_points(centers, "fit_kmeans", "centers", colnames(points), 10)
    clusters <- list(values = seq_len(nrow(centers)), names = rownames(centers))
  } else {
    clusters <- work_labels(labels, nrow(points))
  }
  codes <- clusters$codes
  done <- list()
  repeat {
    last <- kmeans_iteration(points, codes, centers, clusters$names, length(done) + 1)
    done <- c(done, list(last))
    settled <- identical(last$codes, codes)
    codes <- last$codes
    centers <- last$centers
    if (settled || length(done) >= iterations) break
  }
  ending <- say(
    if (settled) "No row moved, so this is a local minimum." else "Stopping here, as asked.",
    "The labels are {toString(clusters$names[codes])}.",
    "The textbook's objective, from pairwise distances, is twice the sum of squares that R reports."
  )
  working_of_stages(clusters$values[codes], done, ending = list(ending))
}

point_means <- function(points, codes, names) {
  means <- level_sums(codes, length(names), points) / tabulate(codes, length(names))
  name_matrix(means, names, colnames(points))
}

# `codes` is NULL when the centres were given.
kmeans_iteration <- function(points, codes, centers, names, number) {
  opening <- "Start from the given centres."
  sizes <- tabulate(codes %||% integer(), length(names))
  if (!is.null(codes)) {
    means <- point_means(points, codes, names)
    means[sizes == 0, ] <- centers[sizes == 0, ]
    centers <- means
    first <- which(sizes > 0)[1]
    opening <- say(
      "Each centre is the mean of its rows, which makes their squared distances least:
       {colnames(points)[1]} of cluster {names[first]} is {mean_of(points[codes == first, 1])} =
       {shown_number(centers[first, 1])}.",
      if (any(sizes == 0)) "An empty cluster keeps its centre."
    )
  }
  d <- work_distances(points, centers)
  nearest <- near(d, apply(d, 1, min))
  moved <- max.col(nearest, "first")
  stays <- if (!is.null(codes)) nearest[cbind(seq_along(codes), codes)]
  moved[stays] <- codes[stays]
  tied <- rowSums(nearest) > 1
  within <- function(codes) sum((points - point_means(points, codes, names)[codes, ])^2)
  colnames(d) <- paste("to", names)
  steps <- numbered_steps(
    number,
    c(say("Iteration {number}."), opening),
    centers = matrix_table(centers, "cluster", rows = if (!is.null(codes)) sizes),
    say(
      "Each row goes to its nearest centre. From row {rownames(points)[1]} to centre {names[1]} the
      distance is {distance_sum(points[1, ], centers[1, ])} = {shown_number(d[1, 1])}."
    ),
    distances = matrix_table(d, from = if (!is.null(codes)) names[codes], nearest = names[moved]),
    say(
      if (any(tied)) {
        "Tied: {toString(rownames(points)[tied])}. A tied row stays if it can, or else takes the
         first."
      },
      if (!is.null(codes)) {
        "{sum(moved != codes)} row{?s} moved, from a sum of squares of
         {shown_number(within(codes))}."
      },
      "About the new means, the sum of squares within clusters is {shown_number(within(moved))}."
    )
  )
  list(
    codes = moved,
    centers = centers,
    tied = any(tied),
    steps = steps,
    scene = scene(
      paste("Iteration", number),
      points,
      moved,
      centers,
      points,
      centers[moved, , drop = FALSE]
    )
  )
}

#' @rdname work_kmeans
#' @export
work_variation <- function(x, labels, ...) {
  check_dots(...)
  points <- work_points(x, "fit_kmeans")
  clusters <- work_labels(labels, nrow(points))
  codes <- clusters$codes
  centers <- point_means(points, codes, clusters$names)
  own <- centers[codes, , drop = FALSE]
  squares <- rowSums((points - own)^2)
  sizes <- tabulate(codes)
  within <- group_sums(codes, length(sizes), squares)
  apart <- colSums((t(centers) - colMeans(points))^2)
  answer <- c(within = sum(within), pairwise = 2 * sum(within), between = sum(sizes * apart))
  answer <- c(answer, total = answer[["within"]] + answer[["between"]])
  shown <- lapply(answer, shown_number)
  steps <- list(
    "Take each row's squared distance from the mean of its cluster.",
    rows = new_frame(
      row = rownames(points),
      cluster = clusters$names[codes],
      terms = apply(points - own, 1, function(gaps) sum_of(squares_of(gaps))),
      square = squares
    ),
    clusters = matrix_table(
      centers,
      "cluster",
      rows = sizes,
      within = within,
      pairwise = 2 * within
    ),
    say("Within clusters: {sum_of(shown_number(within))} = {shown[['within']]}."),
    say(
      "The textbook adds the squared distances of all ordered pairs in a cluster, and divides by its
      size. That is always twice the sum within, which is what R reports: 2 x {shown[['within']]} =
      {shown[['pairwise']]}."
    ),
    say(
      "Between clusters, each size multiplies its centre's squared distance from the overall mean
      {tuple(colMeans(points))}: {sum_of(paste(sizes, 'x', shown_number(apart)))} =
      {shown[['between']]}. Within and between add up to the total, {shown[['total']]}."
    )
  )
  new_working(
    answer,
    steps,
    list(scene("Rows and their centres", points, codes, centers, points, own))
  )
}

#' @rdname work_kmeans
#' @export
work_silhouette <- function(x, labels, ...) {
  check_dots(...)
  space <- work_space(x, "cluster_silhouette")
  d <- space$distances
  clusters <- work_labels(labels, nrow(d))
  codes <- clusters$codes
  sizes <- tabulate(codes)
  if (length(sizes) < 2) {
    stop_occam("A silhouette compares clusters, so {.arg labels} needs at least two.")
  }
  sums <- t(level_sums(codes, length(sizes), d))
  own <- cbind(seq_along(codes), codes)
  a <- sums[own] / pmax(sizes[codes] - 1, 1)
  others <- replace(t(t(sums) / sizes), own, Inf)
  neighbor <- apply(others, 1, which.min)
  b <- apply(others, 1, min)
  defined <- sizes[codes] > 1 & pmax(a, b) > 0
  widths <- ifelse(defined, (b - a) / pmax(a, b), 0)
  i <- which.max(defined)
  steps <- list(
    c(
      "For each row, a is its mean distance to the others of its cluster, and b its least mean",
      "distance to another cluster. Its width is s = (b - a) / max(a, b), or 0 if it is alone."
    ),
    if (defined[i]) {
      say(
        "For row {rownames(d)[i]}, a = {mean_of(d[i, setdiff(which(codes == codes[i]), i)])} and b =
        {mean_of(d[i, codes == neighbor[i]])}."
      )
    },
    widths = new_frame(
      row = rownames(d),
      cluster = clusters$names[codes],
      neighbor = clusters$names[neighbor],
      a = a,
      b = b,
      s = widths
    ),
    say("The mean width is {shown_number(mean(widths))}. A row below 0 is nearer to its neighbour.")
  )
  tied <- any(rowSums(near(others, b) & is.finite(others)) > 1)
  new_working(widths, steps, list(scene("Clusters", space$points, codes)), tied)
}
