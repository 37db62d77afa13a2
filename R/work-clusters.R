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
  sums <- if (!settled) {
    c(
      center_sentences(points, codes, clusters$names, "new centre"),
      within_sentences(points, codes, clusters$names)
    )
  }
  ending <- say(
    if (settled) "No row moved, so this is a local minimum." else "Stopping here, as asked.",
    "The labels are {toString(clusters$names[codes])}.",
    "The textbook's objective, from pairwise distances, is twice the sum of squares that R reports."
  )
  working_of_stages(clusters$values[codes], done, ending = c(sums, list(ending)))
}

point_means <- function(points, codes, names) {
  means <- level_sums(codes, length(names), points) / tabulate(codes, length(names))
  name_matrix(means, names, colnames(points))
}

center_sentences <- function(points, codes, names, noun = "centre") {
  lapply(sort(unique(codes)), function(j) {
    rows <- points[codes == j, , drop = FALSE]
    say("Cluster {names[j]} holds {set_of(rownames(rows))}, so its {noun} is {centroid_sum(rows)}.")
  })
}

within_sentences <- function(points, codes, names) {
  own <- point_means(points, codes, names)[codes, , drop = FALSE]
  within <- group_sums(codes, length(names), rowSums((points - own)^2))
  filled <- sort(unique(codes))
  each <- lapply(filled, function(j) {
    squares <- squared_gaps(t(points[codes == j, ]), t(own[codes == j, ]), 12)
    say(
      "About its centre, cluster {names[j]} has a sum of squares of
       {sum_equals(squares, within[j])}."
    )
  })
  total <- sum_equals(sum_of(shown_number(within[filled])), sum(within))
  c(each, say("The sum of squares within clusters is {total}."))
}

# `codes` is NULL when the centres were given.
kmeans_iteration <- function(points, codes, centers, names, number) {
  opening <- "Start from the given centres."
  sizes <- tabulate(codes %||% integer(), length(names))
  if (!is.null(codes)) {
    means <- point_means(points, codes, names)
    means[sizes == 0, ] <- centers[sizes == 0, ]
    centers <- means
    opening <- say(
      "Each centre is the mean of its rows, which makes their squared distances least.",
      if (any(sizes == 0)) "An empty cluster keeps its centre."
    )
  }
  d <- work_distances(points, centers)
  nearest <- near(d, apply(d, 1, min))
  moved <- max.col(nearest, "first")
  stays <- if (!is.null(codes)) nearest[cbind(seq_along(codes), codes)]
  moved[stays] <- codes[stays]
  tied <- rowSums(nearest) > 1
  labelled <- `rownames<-`(centers, paste("centre", names))
  following <- point_means(points, moved, names)
  empty <- tabulate(moved, length(names)) == 0
  following[empty, ] <- centers[empty, ]
  colnames(d) <- paste("to", names)
  steps <- numbered_steps(
    number,
    c(say("Iteration {number}."), opening),
    !!!center_sentences(points, codes, names),
    centers = matrix_table(centers, "cluster", rows = if (!is.null(codes)) sizes),
    !!!if (!is.null(codes)) within_sentences(points, codes, names),
    !!!pair_steps(points, labelled, pairs_across(seq_along(moved), seq_along(names)), most = 18),
    "Each row goes to its nearest centre.",
    distances = matrix_table(d, from = if (!is.null(codes)) names[codes], nearest = names[moved]),
    say(
      if (any(tied)) {
        "Tied: {toString(rownames(points)[tied])}. A tied row stays if it can, or else takes the
         first."
      },
      if (any(moved != codes)) {
        "{sum(moved != codes)} row{?s} moved: {toString(rownames(points)[moved != codes])}."
      }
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
      centers[moved, , drop = FALSE],
      moves = following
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
  each <- lapply(seq_along(sizes), function(j) {
    say(
      "In cluster {clusters$names[j]} the squares add up to
       {sum_equals(sum_of(shown_number(squares[codes == j]), 12), within[j])}."
    )
  })
  gaps <- sum_equals(apply(centers, 1, squared_gaps, colMeans(points)), apart)
  steps <- rlang::list2(
    !!!center_sentences(points, codes, clusters$names),
    "Take each row's squared distance from the centre of its cluster.",
    rows = new_frame(
      row = rownames(points),
      cluster = clusters$names[codes],
      terms = math(vapply(seq_along(codes), function(i) squared_gaps(points[i, ], own[i, ]), "")),
      square = squares
    ),
    !!!each,
    clusters = matrix_table(
      centers,
      "cluster",
      rows = sizes,
      within = within,
      pairwise = 2 * within
    ),
    say("Within clusters: {sum_equals(sum_of(shown_number(within)), shown$within)}."),
    say(
      "The textbook adds the squared distances of all ordered pairs in a cluster, and divides by its
      size. That is always twice the sum within, which is what R reports:
      {sum_equals(paste('2 x', shown$within), shown$pairwise)}."
    ),
    say(
      "The overall mean is {centroid_sum(points)}. The centres' squared distances from it are
       {gaps}."
    ),
    say(
      "Between clusters, each size multiplies that square:
       {sum_equals(products_of(sizes, apart), shown$between)}. Within and between add up to the
       total: {sum_equals(paste(shown$within, '+', shown$between), shown$total)}."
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
  cells <- pairs_across(seq_along(codes), seq_along(sizes))
  cells <- cells[sizes[codes[cells[, 1]]] > 1, , drop = FALSE]
  reaches <- lapply(seq_len(nrow(cells)), function(i) {
    d[cells[i, 1], setdiff(which(codes == cells[i, 2]), cells[i, 1])]
  })
  ratios <- sprintf("(%s - %s) / %s", shown_number(b), shown_number(a), shown_number(pmax(a, b)))
  steps <- rlang::list2(
    !!!pair_steps(space$points),
    distances = if (nrow(d) <= 15) matrix_table(d, " "),
    say(
      "For each row, {math('a')} is its mean distance to the others of its cluster, and {math('b')}
       its least mean distance to another cluster. Its width is {math('s = (b - a) / max(a, b)')},
       or 0 if it is alone."
    ),
    means = if (nrow(cells)) {
      new_frame(
        row = rownames(d)[cells[, 1]],
        to = paste0(
          clusters$names[cells[, 2]],
          ifelse(codes[cells[, 1]] == cells[, 2], " (own)", "")
        ),
        working = math(vapply(reaches, mean_of, "")),
        mean = vapply(reaches, mean, 0)
      )
    },
    widths = new_frame(
      row = rownames(d),
      cluster = clusters$names[codes],
      neighbor = clusters$names[neighbor],
      a = a,
      b = b,
      working = math(ifelse(defined, ratios, "0")),
      s = widths
    ),
    say(
      "The mean width is {sum_equals(mean_of(widths), mean(widths))}. A row below 0 is nearer to its
       neighbour."
    )
  )
  tied <- any(rowSums(near(others, b) & is.finite(others)) > 1)
  new_working(widths, steps, list(scene("Clusters", space$points, codes)), tied)
}
