# The steps of a tree: how far apart two clusters are, and each merge or split.

# These go by the clusters' means, and so need Euclidean distances.
mean_linkages <- c("centroid", "ward")

# For each merge, the rows on its two sides.
merged_rows <- function(merge) {
  sides <- list()
  for (i in seq_len(nrow(merge))) {
    sides[[i]] <- lapply(merge[i, ], function(j) if (j < 0) -j else sort(unlist(sides[[j]])))
  }
  sides
}

# The distance between the rows `a` and `b`: its `value`, and the `sum` that gives it.
linkage_between <- function(d, a, b, linkage, points = NULL, metric = "euclidean") {
  cross <- d[a, b]
  if (!linkage %in% mean_linkages) {
    listed <- list_of(cross, 9)
    return(switch(
      linkage,
      single = list(value = min(cross), sum = paste0("min(", listed, ")")),
      complete = list(value = max(cross), sum = paste0("max(", listed, ")")),
      average = list(value = mean(cross), sum = mean_of(cross))
    ))
  }
  found <- centroid_distance(d, a, b, points, metric)
  if (linkage == "centroid") {
    return(found)
  }
  sizes <- c(length(a), length(b))
  list(
    value = sqrt(2 * prod(sizes) / sum(sizes)) * found$value,
    sum = sprintf("sqrt((2 x %d x %d) / (%1$d + %2$d)) x %3$s", sizes[1], sizes[2], found$sum)
  )
}

centroid_distance <- function(d, a, b, points, metric) {
  if (!is.null(points)) {
    means <- lapply(list(a, b), function(rows) {
      t(apply(points[rows, , drop = FALSE], 2, clean_mean))
    })
    value <- without_dust(work_distances(means[[1]], means[[2]], metric)[1], max(d))
    return(list(value = value, sum = metric_sum(means[[1]], means[[2]], metric)))
  }
  squares_over <- function(values, divisor) {
    paste(bracketed_sum(squares_of(values), 4), "/", divisor)
  }
  spreads <- lapply(Filter(function(rows) length(rows) > 1, list(a, b)), function(rows) {
    squares_over(c(stats::as.dist(d[rows, rows])), squares_of(length(rows)))
  })
  terms <- c(squares_over(d[a, b], length(a) * length(b)), unlist(spreads))
  value <- sqrt(max(clean_difference(mean(d[a, b]^2), (mean(d[a, a]^2) + mean(d[b, b]^2)) / 2), 0))
  list(value = value, sum = paste0("sqrt(", paste(terms, collapse = " - "), ")"))
}

centroid_note <- paste(
  "With no points to average, the squared distance between two means is the mean squared distance",
  "across the clusters, less each cluster's spread. A spread adds the squared distances of the",
  "cluster's own pairs, and divides by the square of its size."
)

centroid_sentence <- function(rows, points) {
  rows <- points[sort(rows), , drop = FALSE]
  say("The centroid of {set_of(rownames(rows))} is {centroid_sum(rows)}.")
}

merge_step <- function(i, sides, d, linkage, heights, points) {
  by_means <- linkage %in% mean_linkages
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
    linkage_between(d, joined, rows, linkage, points)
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
      if (i == 1 && by_means && is.null(points)) "{centroid_note}",
      if (i == 1 && linkage == "ward") {
        "For clusters of {math('m')} and {math('n')} rows, Ward's distance is
         {math('sqrt(2 m n / (m + n))')} times that between their means."
      }
    ),
    if (by_means && length(updates) && !is.null(points)) centroid_sentence(joined, points),
    updates = if (length(updates)) {
      new_frame(
        from = rep(name(joined), length(updates)),
        to = names(updates),
        working = math(vapply(updates, `[[`, "", "sum")),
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
  averages <- NULL
  tied <- FALSE
  while (length(rest <- setdiff(rows, new)) > 1) {
    to_rest <- rowSums(d[rest, rest]) / (length(rest) - 1)
    to_new <- rowSums(d[rest, new, drop = FALSE]) / max(length(new), 1)
    gain <- clean_difference(to_rest, to_new)
    best <- which.max(gain)
    follows <- length(new) == 0 || gain[best] > 0
    tied <- tied || (follows && length(rows) > 2 && sum(near(gain, gain[best])) > 1)
    sums <- vapply(rest, FUN.VALUE = "", function(row) {
      paste(
        c(mean_of(d[row, setdiff(rest, row)]), if (length(new)) mean_of(d[row, new])),
        collapse = " - "
      )
    })
    averages <- rbind(
      averages,
      new_frame(
        round = rep(length(new) + 1L, length(rest)),
        row = rownames(d)[rest],
        working = math(sums),
        difference = gain
      )
    )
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
    steps = numbered_steps(number, words, averages = if (length(rows) > 2) averages, moves = moves),
    tied = tied,
    pair = sides[[i]],
    title = paste("Split", number)
  )
}
