# The rows that share the first row's cluster, itself too.
first_cluster <- function(x, labels) {
  rownames(x)[labels == labels[1]]
}

# The slips that leave one row on the wrong side, for the rows nearest to the boundary.
misplaced_rows <- function(x, labels, margin) {
  rows <- setdiff(order(margin), 1)[1:4]
  slips_for(
    lapply(rows, function(row) first_cluster(x, replace(labels, row, 3 - labels[row]))),
    paste("put", rownames(x)[rows], "with the farther centre")
  )
}

center_margins <- function(x, centers) {
  abs(distances_to(x, centers[1, ]) - distances_to(x, centers[2, ]))
}

reassigned <- function(x, labels, ...) {
  nearest_center(x, centers_of(x, labels), ...)
}

# Two clusters of three points, of which one or two then move.
draw_moving <- function(columns = 2) {
  repeat {
    x <- draw_points(6, columns, if (columns == 1) 1:30 else 0:9)
    labels <- draw_clusters(6)
    moved <- reassigned(x, labels)
    if (sum(moved != labels) %in% 1:2 && all(tabulate(moved, 2) > 1)) {
      table <- point_table(x, cluster = labels)
      return(list(x = x, labels = labels, moved = moved, table = table))
    }
  }
}


medoid_cost <- function(d, medoids, power = 1) {
  sum(apply(d[, medoids, drop = FALSE], 1, min)^power)
}

questions_clustering <- list(
  kmeans = calculations(
    "The steps of k-means",
    c("SRM", "PA", "MAS-II"),
    work_kmeans(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), labels = c(1, 2, 1, 2)),
    one_iteration = function() {
      drawn <- draw_moving()
      x <- drawn$x
      members <- first_cluster(x, drawn$moved)
      posed(
        "Run one iteration of k-means from these clusters: find the centres, and then reassign every
        point. Which points are then in P's cluster, counting P?",
        reasoned(members, say("P's cluster is {members}.")),
        "moved no point" = first_cluster(x, drawn$labels),
        "used the Manhattan distance" = first_cluster(x, reassigned(x, drawn$labels, 1)),
        "run a second iteration" = first_cluster(x, reassigned(x, drawn$moved)),
        !!!misplaced_rows(x, drawn$moved, center_margins(x, centers_of(x, drawn$labels))),
        table = drawn$table,
        working = worked("kmeans", x = x, labels = drawn$labels, iterations = 1)
      )
    },
    moved_center = function() {
      drawn <- draw_moving()
      x <- drawn$x
      own <- x[drawn$moved == 1, 1]
      posed(
        "From these clusters, k-means finds the centres, reassigns every point, and finds the
        centres again. What is then x1 of the centre of cluster 1?",
        derived(say("Cluster 1 now holds {names(own)}, whose mean of x1 is"), mean(own)),
        "given the centre before the points moved" = mean(x[drawn$labels == 1, 1]),
        "taken cluster 2" = mean(x[drawn$moved == 2, 1]),
        "given x2" = mean(x[drawn$moved == 1, 2]),
        "taken the median" = stats::median(own),
        "divided by the cluster's old size" = sum(own) / 3,
        "added the coordinates, and not averaged them" = sum(own),
        table = drawn$table,
        working = worked("kmeans", x = x, labels = drawn$labels, iterations = 1)
      )
    },
    final_centers = function() {
      x <- draw_points(7, 1, 1:30)
      x[] <- sort(x)
      centers <- x[1:2, , drop = FALSE]
      first <- nearest_center(x, centers)
      second <- reassigned(x, first)
      final <- reassigned(x, second)
      if (all(second == final) || any(reassigned(x, final) != final)) {
        return(NULL)
      }
      upper <- x[final == 2]
      posed(
        say(
          "k-means is run on the values {c(x)}, from the centres {c(centers)}, until no value moves.
          Find the higher of the two final centres."
        ),
        derived("The higher centre", mean(upper)),
        "stopped after the first assignment" = mean(x[first == 2]),
        "stopped after the second assignment" = mean(x[second == 2]),
        "given the lower centre" = mean(x[final == 1]),
        "taken the median" = stats::median(upper),
        "taken the middle of the cluster's range" = mean(range(upper)),
        working = worked("kmeans", x = x, centers = centers)
      )
    },
    from_centers = function() {
      x <- draw_points(6)
      centers <- unname(draw_points(2, values = 1:8))
      labels <- nearest_center(x, centers)
      members <- first_cluster(x, labels)
      if (!length(members) %in% 2:4 || min(center_margins(x, centers)) > 1) {
        return(NULL)
      }
      posed(
        say(
          "k-means starts from the centres {apply(centers, 1, tuple)}. After the first assignment,
          which points are in P's cluster, counting P?"
        ),
        reasoned(members, say("P's cluster is {members}.")),
        "used the Manhattan distance" = first_cluster(x, nearest_center(x, centers, 1)),
        "gone on to a second assignment" = first_cluster(x, reassigned(x, labels)),
        !!!misplaced_rows(x, labels, center_margins(x, centers)),
        table = point_table(x),
        working = worked("kmeans", x = x, centers = centers, iterations = 1)
      )
    },
    fall_in_squares = function() {
      drawn <- draw_moving(1)
      x <- drawn$x
      old <- centers_of(x, drawn$labels)[drawn$labels]
      new <- centers_of(x, drawn$moved)[drawn$moved]
      values <- c(x)
      before <- derived("The sum of squares at the start", sum((values - old)^2))
      after <- derived("That about the new clusters' means", sum((values - new)^2))
      posed(
        "From these clusters, k-means finds the centres, reassigns every point, and finds the
        centres again. By how much has the sum of squared distances from the centres fallen?",
        derived("The fall", before - after),
        "given the new sum of squares" = after,
        "given the old sum of squares" = before,
        "kept the old centres" = before - sum((x - centers_of(x, drawn$labels)[drawn$moved])^2),
        "not squared the distances" = sum(abs(x - old)) - sum(abs(x - new)),
        table = drawn$table,
        working = worked("kmeans", x = x, labels = drawn$labels, iterations = 1)
      )
    }
  ),
  variation = calculations(
    "Variation within and between clusters",
    c("SRM", "PA", "MAS-II"),
    work_variation(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), c(1, 1, 2, 2)),
    within_sum = function() {
      x <- draw_points(5)
      labels <- draw_clusters(5)
      working <- worked("variation", x = x, labels = labels)
      sums <- as.list(working$answer)
      squares <- rowSums((x - centers_of(x, labels)[labels, ])^2)
      posed(
        "Find the total within-cluster sum of squares: the sum of each point's squared distance from
        its cluster's centre.",
        stated("The sum of squares within the clusters", sums$within),
        "used the form with pairs of points, which is twice as large" = sums$pairwise,
        "not squared the distances" = sum(sqrt(squares)),
        "measured from the overall mean" = sums$total,
        "found the sum of squares between the clusters" = sums$between,
        "averaged within each cluster" = sum(tapply(squares, labels, mean)),
        table = point_table(x, cluster = labels),
        working = working
      )
    },
    pairwise_sum = function() {
      x <- draw_points(5)
      labels <- draw_clusters(5)
      working <- worked("variation", x = x, labels = labels)
      sums <- as.list(working$answer)
      pairs <- as.matrix(stats::dist(x)) * outer(labels, labels, "==")
      posed(
        "A cluster's variation is the sum of the squared Euclidean distances over all ordered pairs
        of its points, divided by its number of points. Find the total over both clusters.",
        stated("The total in this form", sums$pairwise),
        "counted each pair once, which gives the sum of squares about the centres" = sums$within,
        "not divided by the number of points" = sum(pairs^2),
        "not squared the distances" = sum(pairs / tabulate(labels)[labels]),
        "divided by all five points" = sum(pairs^2) / 5,
        "counted each pair once, and not divided" = sum(pairs^2) / 2,
        table = point_table(x, cluster = labels),
        working = working
      )
    },
    explained_share = function() {
      x <- draw_points(6, 1, 1:25)
      labels <- 1 + (rank(x) > pick(c(2, 4)))
      working <- worked("variation", x = x, labels = labels)
      sums <- as.list(working$answer)
      centers <- centers_of(x, labels)
      posed(
        "What percentage of the total sum of squares do these two clusters explain?",
        derived("Between over total", 100 * sums$between / sums$total),
        "found the percentage within the clusters" = 100 * sums$within / sums$total,
        "not weighted each centre by its cluster's size" = 100 *
          sum((centers - mean(x))^2) /
          sums$total,
        "not squared the distances" = 100 -
          100 * sum(abs(x - centers[labels])) / sum(abs(x - mean(x))),
        "used the form with pairs for the clusters alone" = 100 - 100 * sums$pairwise / sums$total,
        "divided within by between" = 100 * sums$within / sums$between,
        table = point_table(x, cluster = labels),
        working = working,
        bounds = c(0, 100)
      )
    }
  ),
  elbow = calculations(
    "The number of clusters",
    c("SRM", "PA", "MAS-II"),
    work_elbow(within = c(200, 110, 40, 34, 30)),
    elbow_of_squares = function() {
      bend <- pick(3:5)
      within <- 5 * draw_elbow(8, bend)
      working <- worked("elbow", within = within)
      if (working$answer != bend) {
        return(NULL)
      }
      posed(
        "The table has the total within-cluster sum of squares of k-means for each k. Which k is at
        the elbow?",
        reasoned(bend, say("The gains are large up to k = {bend}, and small after it.")),
        !!!elbow_slips(bend, 8),
        table = new_frame(k = 1:8, "sum of squares" = within),
        working = working
      )
    },
    gain_in_share = function() {
      within <- 5 * draw_elbow(5, 4)
      k <- pick(3:4)
      posed(
        say(
          "The table has the total within-cluster sum of squares of k-means for each k. By how many
          percentage points does the share of variance explained rise from k = {k - 1} to k = {k}?"
        ),
        derived("One cluster leaves the total", 100 * (within[k - 1] - within[k]) / within[1]),
        "divided by the previous sum of squares" = 100 * (1 - within[k] / within[k - 1]),
        "given the whole share explained" = 100 * (1 - within[k] / within[1]),
        "given the share left unexplained" = 100 * within[k] / within[1],
        "taken the sum of the column for the total" = 100 *
          (within[k - 1] - within[k]) /
          sum(within),
        table = new_frame(k = 1:5, "sum of squares" = within)
      )
    },
    share_of_output = function() {
      sizes <- 10 * pick(2:9, 3)
      p <- pick(3:6)
      n <- sum(sizes)
      within <- round(sizes * p * pick(25:60, 3) / 100)
      total <- derived("Each standardised variable adds n - 1 to the total", p * (n - 1))
      posed(
        say(
          "k-means is run on {p} variables, each scaled to a sample variance of 1. What percentage
          of the total sum of squares lies between the clusters?"
        ),
        derived("Between is what within leaves", 100 * (1 - sum(within) / total)),
        "found the percentage within the clusters" = 100 * sum(within) / total,
        "averaged the clusters' sums of squares" = 100 * (1 - mean(within) / total),
        "taken off only the largest sum of squares" = 100 * (1 - max(within) / total),
        "used square roots, not sums of squares" = 100 * (1 - sqrt(sum(within) / total)),
        table = new_frame(cluster = 1:3, size = sizes, "within sum of squares" = within)
      )
    }
  ),
  pam = calculations(
    "Medoids",
    NULL,
    work_pam(c(1, 2, 4, 9, 12), medoids = 1:2),
    medoid_swap = function() {
      d <- draw_distances(5)
      before <- derived("The cost with P and Q", sum(pmin(d[3:5, 1], d[3:5, 2])))
      after <- derived("The cost with P and R", sum(pmin(d[-c(1, 3), 1], d[-c(1, 3), 3])))
      kept <- d[, 1] < d[, 2]
      posed(
        "PAM has the medoids P and Q, and its cost is the sum of each row's distance from the
        nearest medoid. Find the change in cost if R replaces Q. A fall is negative.",
        derived("The change", after - before),
        "subtracted the new cost from the old" = before - after,
        "given the new cost" = after,
        "replaced P, not Q" = medoid_cost(d, 2:3) - before,
        "forgotten that Q now needs a medoid" = after - min(d[2, c(1, 3)]) - before,
        "kept each row in its old cluster" = sum(d[kept, 1], d[!kept, 3]) - before,
        table = point_table(d)
      )
    },
    best_swap = function() {
      x <- draw_points(5, 1, 1:30)
      x[] <- sort(x)
      d <- as.matrix(stats::dist(x))
      swaps <- rbind(rep(1:2, 3), rep(3:5, each = 2))
      costs <- apply(swaps, 2, medoid_cost, d = d)
      best <- swaps[, which.min(costs)]
      posed(
        say(
          "PAM is run on the values {c(x)}, from the medoids {x[1:2]}. Its cost is the sum of each
          value's distance from the nearest medoid. Find the cost after the best single swap."
        ),
        stated("The cost after the best swap", min(costs)),
        "made no swap" = medoid_cost(d, 1:2),
        "given the fall in cost" = medoid_cost(d, 1:2) - min(costs),
        "squared the distances" = medoid_cost(d, best, 2),
        "taken the second-best swap" = sort(unique(costs))[2],
        "made the first swap that helps" = costs[1],
        working = worked("pam", x = x, medoids = 1:2, iterations = 1)
      )
    },
    medoid_of_cluster = function() {
      d <- draw_distances(5)
      rows <- rownames(d)
      totals <- rowSums(d)
      if (anyDuplicated(totals)) {
        return(NULL)
      }
      sums <- derived("Each row's distances", d[, 1] + d[, 2] + d[, 3] + d[, 4] + d[, 5])
      medoid <- rows[which.min(totals)]
      posed(
        "Five rows with these distances form one cluster. Which is its medoid?",
        reasoned(medoid, say("The least sum is that of {medoid}."), list(sums)),
        "taken the greatest sum of distances" = rows[which.max(totals)],
        "minimised the greatest distance" = rows[which.min(apply(d, 1, max))],
        "added only the distances to the left of the diagonal" = rows[1],
        !!!slips_for(rows, paste("added up the distances of", rows, "wrongly")),
        table = point_table(d)
      )
    }
  )
)
