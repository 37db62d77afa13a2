solver_centers <- function(x, cluster) {
  stopifnot("A cluster is empty." = length(unique(cluster)) > 1)
  rowsum(x, cluster) / tabulate(cluster)
}

solver_assign <- function(x, centers) {
  apply(x, 1, function(row) solver_least(solver_from(row, centers)))
}

solver_reassign <- function(d) {
  solver_assign(solver_points(d), solver_centers(solver_points(d), d$cluster))
}

solver_with_p <- function(cluster) {
  names(which(cluster == cluster[["P"]]))
}

solver_cost <- function(distances, medoids) {
  sum(apply(distances[, medoids], 1, min))
}

solver_linkage <- function(text) {
  name <- solver_matches(text, "\\w+(?= linkage)")
  list(single = min, complete = max, average = mean)[[name]]
}

solver_sets <- function(text) {
  strsplit(solver_matches(text, "(?<=\\{)[^}]+"), ", ?")
}

solver_between <- function(distances, text) {
  sets <- solver_sets(text)
  solver_linkage(text)(distances[sets[[1]], sets[[2]]])
}

solver_plane_linkage <- function(d, text, ...) {
  method <- if (grepl("Manhattan", text)) "manhattan" else "euclidean"
  solver_between(solver_dist(solver_points(d), method), text)
}

# What `read` finds in a dendrogram's heights and partitions. Unlike hclust(), it follows every way
# of breaking a tie.
solver_tree <- function(distances, text, read) {
  link <- solver_linkage(text)
  grow <- function(heights, partitions) {
    cluster <- partitions[[1]]
    if (all(cluster == cluster[1])) {
      return(list(read(heights, partitions)))
    }
    pairs <- combn(unique(cluster), 2)
    gaps <- apply(pairs, 2, function(pair) link(distances[cluster == pair[1], cluster == pair[2]]))
    do.call(
      c,
      lapply(solver_minima(gaps), function(i) {
        merged <- replace(cluster, cluster == pairs[2, i], pairs[1, i])
        grow(c(heights, gaps[i]), c(list(merged), partitions))
      })
    )
  }
  solver_agreed(grow(NULL, list(setNames(seq_len(nrow(distances)), rownames(distances)))))
}

solver_width <- function(d, distances = solver_dist(solver_points(d))) {
  skip_if_not_installed("cluster")
  cluster::silhouette(d$cluster, as.dist(distances))[d$point == "P", "sil_width"]
}

cluster_solvers <- list(
  one_iteration = function(d, ...) solver_with_p(solver_reassign(d)),
  moved_center = function(n, d, ...) mean(d$x1[solver_reassign(d) == n]),
  final_centers = function(n, ...) {
    x <- cbind(head(n, -2))
    centers <- cbind(tail(n, 2))
    repeat {
      moved <- solver_centers(x, solver_assign(x, centers))
      if (all(moved == centers)) {
        return(max(centers))
      }
      centers <- moved
    }
  },
  from_centers = function(n, d, ...) solver_with_p(solver_assign(solver_points(d), solver_rows(n))),
  fall_in_squares = function(d, ...) {
    solver_rss(d$x1, d$cluster) - solver_rss(d$x1, solver_reassign(d))
  },
  within_sum = function(d, ...) solver_rss(solver_points(d), d$cluster),
  pairwise_sum = function(d, ...) {
    sum(by(d, d$cluster, function(rows) sum(solver_dist(solver_points(rows))^2) / nrow(rows)))
  },
  explained_share = function(d, ...) 100 * cor(d$x1, d$cluster)^2,
  elbow_of_squares = function(d, ...) d$k[solver_corner(d$`sum of squares`)],
  gain_in_share = function(n, d, ...) {
    100 * diff(1 - d$`sum of squares`[match(n, d$k)] / d$`sum of squares`[d$k == 1])
  },
  share_of_output = function(n, d, ...) {
    100 * (1 - sum(d$`within sum of squares`) / sum(scale(solver_noise(sum(d$size), n[1]))^2))
  },
  medoid_swap = function(d, ...) {
    solver_cost(solver_square(d), c("P", "R")) - solver_cost(solver_square(d), c("P", "Q"))
  },
  best_swap = function(n, ...) {
    x <- head(n, -2)
    swaps <- expand.grid(match(tail(n, 2), x), which(!x %in% tail(n, 2)))
    min(apply(swaps, 1, solver_cost, distances = solver_dist(x)))
  },
  medoid_of_cluster = function(d, ...) d$point[solver_least(rowSums(solver_square(d)))],
  single_linkage = solver_plane_linkage,
  complete_linkage = solver_plane_linkage,
  average_linkage = solver_plane_linkage,
  centroid_linkage = function(d, text, ...) {
    dist(t(sapply(solver_sets(text), function(set) colMeans(solver_points(d)[set, ]))))
  },
  manhattan_linkage = solver_plane_linkage,
  linkage_of_distances = function(d, text, ...) solver_between(solver_square(d), text),
  third_merge = function(d, text, ...) solver_tree(solver_square(d), text, function(h, ...) h[3]),
  last_merge = function(n, text, ...) solver_tree(solver_dist(n), text, function(h, ...) max(h)),
  manhattan_merge = function(d, text, ...) {
    solver_tree(solver_dist(solver_points(d), "manhattan"), text, function(h, ...) h[2])
  },
  sum_of_heights = function(d, text, ...) {
    solver_tree(solver_square(d), text, function(h, ...) sum(h))
  },
  cut_by_count = function(d, text, ...) {
    solver_tree(solver_square(d), text, function(h, partitions) solver_with_p(partitions[[2]]))
  },
  cut_by_height = function(n, text, ...) {
    solver_tree(solver_dist(head(n, -1)), text, function(h, ...) {
      stopifnot("The cut is at a merge." = h != tail(n, 1))
      1 + sum(h > tail(n, 1))
    })
  },
  scaled_merge = function(n, d, ...) hclust(dist(scale(solver_points(d), FALSE, n)))$height[1],
  average_update = function(n, ...) mean(rep(n[4:5], n[1:2])),
  centroid_update = function(d, ...) {
    x <- solver_points(d)
    dist(rbind(x[3, ], colMeans(x[rep(1:2, d$size[1:2]), ])))
  },
  pair_count = function(n, ...) length(dist(seq_len(n[1] - n[2]))),
  splinter_gain = function(d, ...) {
    x <- solver_square(d)
    solver_agreed(lapply(solver_minima(-rowSums(x)), function(first) {
      max(rowSums(x[-first, -first]) / (nrow(x) - 2) - x[-first, first])
    }))
  },
  split_count = function(n, ...) sum(choose(n, seq_len(n - 1))) / 2,
  width_of_distances = function(d, ...) solver_width(d, solver_square(d)),
  width_of_three = function(d, ...) solver_width(d),
  width_in_plane = function(d, ...) solver_width(d),
  width_of_means = function(n, ...) {
    ratio <- n[1] / min(n[-1])
    if (ratio < 1) 1 - ratio else 1 / ratio - 1
  },
  mean_width = function(d, ...) mean(rep(d$`mean width`, d$rows))
)
