linkage_rules <- c(
  single = "the least distance between their rows",
  complete = "the greatest distance between their rows",
  average = "the mean distance between their rows",
  centroid = "the distance between their means",
  ward = "the root of twice the rise in the sum of squares if they merge"
)

#' Work through linkages and trees
#'
#' `work_linkage()` measures between two clusters in four ways. `work_hclust()` shows the distances
#' before each merge, the smallest, and the updates, and points out ties and inversions.
#' Centroid and Ward linkage take distances to be Euclidean.
#'
#' @param x A numeric vector, matrix or data frame of points, or the distances between them.
#' @param a,b Vectors of row numbers or names: the two clusters.
#' @param linkage A string: `"complete"`, `"single"`, `"average"`, `"centroid"`, `"ward"`, or
#'   `"divisive"` to split from the top.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the four distances, or an `hclust`.
#' @concept dendrogram
#' @examples
#' work_hclust(c(2, 9, 13, 25), "average")
#' work_linkage(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), 1:2, 3:4)
#' @export
work_hclust <- function(x, linkage = "complete", ...) {
  check_dots(...)
  linkage <- check_choice(linkage, c(names(linkage_rules), "divisive"), "linkage")
  space <- work_space(x, "fit_hclust", 15)
  d <- space$distances
  if (nrow(d) < 2) {
    stop_occam("A tree needs at least 2 rows.")
  }
  tree <- fit_hclust(stats::as.dist(d), linkage)
  sides <- merged_rows(tree$merge)
  if (linkage == "divisive") {
    done <- lapply(rev(seq_along(sides)), split_step, sides, d)
    opening <- c(
      "Split the widest cluster. The row farthest on average from the rest starts a new group.",
      "Rows follow it, one at a time, while they are nearer on average to it than to the rest."
    )
  } else {
    done <- lapply(seq_along(sides), merge_step, sides, d, linkage, tree$height)
    opening <- say(
      "With {linkage} linkage, two clusters are as far apart as {linkage_rules[[linkage]]}.",
      if (linkage == "centroid") "stats::hclust() needs squared distances for this."
    )
  }
  scenes <- lapply(done, function(step) {
    pair_scene(step$title, space$points, step$pair[[1]], step$pair[[2]])
  })
  working_of_stages(tree, done, list(opening), scenes = scenes)
}

# Two clusters, and the distances across them.
pair_scene <- function(title, points, a, b) {
  groups <- replace(replace(rep(1L, NROW(points)), a, 2L), b, 3L)
  from <- points[rep(a, length(b)), , drop = FALSE]
  scene(title, points, groups, NULL, from, points[rep(b, each = length(a)), , drop = FALSE])
}

# For each merge, the rows on its two sides.
merged_rows <- function(merge) {
  sides <- list()
  for (i in seq_len(nrow(merge))) {
    sides[[i]] <- lapply(merge[i, ], function(j) if (j < 0) -j else sort(unlist(sides[[j]])))
  }
  sides
}

# The distance between the rows `a` and `b`: its `value`, and the `sum` that gives it.
linkage_between <- function(d, a, b, linkage) {
  cross <- d[a, b]
  spread <- (mean(d[a, a]^2) + mean(d[b, b]^2)) / 2
  centroid <- sqrt(max(mean(cross^2) - spread, 0))
  root <- sprintf("sqrt(%s - %s)", shown_number(mean(cross^2)), shown_number(spread))
  factor <- 2 * length(a) * length(b) / (length(a) + length(b))
  listed <- gsub(" +", ",", sum_of(shown_number(cross)), fixed = TRUE)
  switch(
    linkage,
    single = list(value = min(cross), sum = paste0("min(", listed, ")")),
    complete = list(value = max(cross), sum = paste0("max(", listed, ")")),
    average = list(value = mean(cross), sum = mean_of(cross)),
    centroid = list(value = centroid, sum = root),
    ward = list(
      value = sqrt(factor) * centroid,
      sum = paste0("sqrt(", shown_number(factor), ") x ", root)
    )
  )
}

centroid_note <- paste(
  "The squared distance between two means is the mean squared distance across the clusters,",
  "less the mean squared distance of each cluster's rows from their own mean."
)

merge_step <- function(i, sides, d, linkage, heights) {
  clusters <- as.list(seq_len(nrow(d)))
  for (merged in lapply(sides[seq_len(i - 1)], unlist)) {
    clusters <- c(Filter(function(rows) !rows[1] %in% merged, clusters), list(sort(merged)))
  }
  name <- function(rows) set_of(rownames(d)[sort(rows)])
  names(clusters) <- vapply(clusters, name, "")
  apart <- sapply(clusters, function(a) {
    vapply(
      clusters,
      function(b) if (a[1] == b[1]) 0 else linkage_between(d, a, b, linkage)$value,
      0
    )
  })
  tied <- sum(near(apart[lower.tri(apart)], heights[i])) > 1
  joined <- unlist(sides[[i]])
  updates <- lapply(Filter(function(rows) !rows[1] %in% joined, clusters), function(rows) {
    linkage_between(d, joined, rows, linkage)
  })
  steps <- numbered_steps(
    i,
    distances = matrix_table(apart, " "),
    say(
      "Merge {i}. The smallest distance is {shown_number(heights[i])}, so
       {vapply(sides[[i]], name, '')} merge at that height.",
      if (tied) "This is a tie: another pair is as close, and taking it could give another tree.",
      if (i > 1 && heights[i] < heights[i - 1] * (1 - 1e-9)) {
        "This is an inversion: it is lower than the merge before."
      },
      if (i == 1 && linkage %in% c("centroid", "ward")) "{centroid_note}"
    ),
    updates = if (length(updates)) {
      new_frame(
        from = rep(name(joined), length(updates)),
        to = names(updates),
        working = vapply(updates, `[[`, "", "sum"),
        distance = vapply(updates, `[[`, 0, "value")
      )
    }
  )

  list(
    steps = steps,
    tied = tied,
    pair = sides[[i]],
    title = paste("Merge", i, "at", shown_number(heights[i]))
  )
}

split_step <- function(i, sides, d) {
  rows <- sort(unlist(sides[[i]]))
  number <- length(sides) + 1 - i
  new <- integer()
  moves <- NULL
  tied <- FALSE
  while (length(rest <- setdiff(rows, new)) > 1) {
    to_rest <- rowSums(d[rest, rest]) / (length(rest) - 1)
    to_new <- rowSums(d[rest, new, drop = FALSE]) / max(length(new), 1)
    gain <- to_rest - to_new
    best <- which.max(gain)
    follows <- length(new) == 0 || gain[best] > 0
    tied <- tied || (follows && length(rows) > 2 && sum(near(gain, gain[best])) > 1)
    moves <- rbind(
      moves,
      new_frame(
        row = rownames(d)[rest[best]],
        to_rest = to_rest[best],
        to_new = to_new[best],
        difference = gain[best],
        moves = if (follows) "yes" else "no"
      )
    )
    if (!follows) {
      break
    }
    new <- c(new, rest[best])
  }
  name <- function(rows) set_of(rownames(d)[rows])
  words <- say(
    "Split {number}. The greatest distance in {name(rows)} is {shown_number(max(d[rows, rows]))},
     and it splits at that height into {vapply(sides[[i]], name, '')}.",
    if (tied) "Two rows tie for a move, and taking the other could give another tree."
  )
  list(
    steps = numbered_steps(number, words, moves = moves),
    tied = tied,
    pair = sides[[i]],
    title = paste("Split", number)
  )
}

#' @rdname work_hclust
#' @export
work_linkage <- function(x, a, b, ...) {
  check_dots(...)
  space <- work_space(x, "fit_hclust")
  d <- space$distances
  a <- named_rows(a, rownames(d), "a")
  b <- named_rows(b, rownames(d), "b")
  if (any(a %in% b)) {
    stop_occam("Row {rownames(d)[intersect(a, b)[1]]} cannot be in both clusters.")
  }
  cross <- d[a, b, drop = FALSE]
  linkages <- names(linkage_rules)[1:4]
  found <- lapply(linkages, linkage_between, d = d, a = a, b = b)
  answer <- stats::setNames(vapply(found, `[[`, 0, "value"), linkages)
  deciding <- function(value) {
    at <- which(near(cross, value), arr.ind = TRUE)
    paste(rownames(cross)[at[, 1]], "and", colnames(cross)[at[, 2]], collapse = ", tied with ")
  }
  steps <- list(
    "Find the distance from each row of one cluster to each row of the other.",
    distances = matrix_table(cross),
    linkages = new_frame(
      linkage = linkages,
      working = vapply(found, `[[`, "", "sum"),
      distance = answer
    ),
    say(
      "Single linkage takes the nearest pair: {deciding(min(cross))}. Complete linkage takes the
       farthest: {deciding(max(cross))}. {centroid_note}"
    )
  )
  new_working(
    answer,
    steps,
    list(pair_scene("Distances across", space$points, a, b)),
    sum(near(cross, min(cross))) > 1 || sum(near(cross, max(cross))) > 1
  )
}

named_rows <- function(rows, names, arg) {
  found <- if (!missing(rows) && is.atomic(rows)) {
    match(rows, if (is.numeric(rows)) seq_along(names) else names)
  }
  if (length(found) == 0 || anyNA(found) || anyDuplicated(found)) {
    stop_occam("{.arg {arg}} must give different rows, by name or by number up to {length(names)}.")
  }
  found
}
