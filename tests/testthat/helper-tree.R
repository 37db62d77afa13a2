agglomerative <- c("single", "complete", "average", "centroid", "ward", "mcquitty", "median")

base_tree <- function(d, linkage, members = NULL) {
  if (!linkage %in% c("centroid", "median")) {
    return(hclust(d, if (linkage == "ward") "ward.D2" else linkage, members))
  }
  tree <- hclust(d^2, linkage, members)
  tree$height <- sqrt(tree$height)
  tree
}

expect_same_tree <- function(tree, base) {
  expect_identical(tree[c("merge", "order")], base[c("merge", "order")])
  expect_equal(tree$height, base$height)
}

tied_rows <- function(rows, columns, values, seed) {
  withr::with_seed(seed, matrix(sample(values, rows * columns, TRUE) + 0, rows))
}

# The tie rule by brute force. `combine` is min for single linkage.
merge_by_rule <- function(d, combine) {
  d <- as.matrix(d)
  diag(d) <- Inf
  node <- -seq_len(nrow(d))
  t(vapply(seq_len(nrow(d) - 1), FUN.VALUE = integer(2), function(step) {
    pair <- unname(rev(which(d == min(d), arr.ind = TRUE)[1, ]))
    d[pair[1], ] <<- d[, pair[1]] <<- replace(combine(d[pair[1], ], d[pair[2], ]), pair[1], Inf)
    d[pair[2], ] <<- d[, pair[2]] <<- Inf
    merged <- node[pair]
    node[pair[1]] <<- step
    if (all(merged < 0)) merged else sort(merged)
  }))
}

# Few distinct values, far from the origin.
awkward <- function(rows, columns, values = 4) {
  tied_rows(rows, columns, values, rows) + rep(c(1e9, numeric(columns - 1)), each = rows)
}

uneven <- function(rows) withr::with_seed(rows, rexp(rows)^2)
