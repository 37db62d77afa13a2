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
#' @param metric A string: `"euclidean"`, `"manhattan"` or `"braycurtis"`, as in
#'   [distance_matrix()]. `work_linkage()` measures between the two means with it too.
#' @param scale `TRUE` to standardise the points first, or a numeric vector of the standard
#'   deviations to use.
#' @param k,h A whole number of clusters, or a height: where to cut the tree, if at all.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the four distances, or an `hclust`. A tree
#'   that is cut also has `clusters`, the label of each row.
#' @concept dendrogram
#' @examples
#' work_hclust(c(2, 9, 13, 25), "average")
#' work_hclust(cbind(c(0, 1, 5, 6), c(0, 2, 4, 8)), "single", "manhattan", k = 2)$clusters
#' work_linkage(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), 1:2, 3:4)
#' @export
work_hclust <- function(
  x,
  linkage = "complete",
  metric = "euclidean",
  scale = FALSE,
  k = NULL,
  h = NULL,
  ...
) {
  check_dots(...)
  linkage <- check_choice(linkage, c(names(linkage_rules), "divisive"), "linkage")
  metric <- check_choice(metric, names(metric_rules), "metric")
  if (linkage %in% mean_linkages && metric != "euclidean") {
    stop_occam(
      "A tree with {linkage} linkage needs Euclidean distances, and {.arg metric} is
       {.val {metric}}.",
      i = "Single, complete and average linkage take any metric."
    )
  }
  space <- measured_space(work_space(x, "fit_hclust", 15), metric, scale)
  d <- space$distances
  if (nrow(d) < 2) {
    stop_occam("A tree needs at least 2 rows.")
  }
  tree <- fit_hclust(stats::as.dist(d), linkage)
  sides <- merged_rows(tree$merge)
  if (linkage == "divisive") {
    done <- lapply(rev(seq_along(sides)), split_step, sides, d)
    opening <- list(
      distances = matrix_table(d, " "),
      c(
        "Split the widest cluster. The row farthest on average from the rest starts a new group.",
        "Rows follow it, one at a time, while they are nearer on average to it than to the rest.",
        "So each row's difference is its mean distance to the rest, less that to the new group."
      )
    )
  } else {
    done <- lapply(seq_along(sides), merge_step, sides, d, linkage, tree$height, space$points)
    opening <- list(say(
      "With {sub('ward', \"Ward's\", linkage)} linkage, two clusters are as far apart as
       {linkage_rules[[linkage]]}.",
      if (linkage == "centroid") "stats::hclust() needs squared distances for this."
    ))
  }
  scenes <- lapply(done, function(step) {
    if (NCOL(space$points) == 2) {
      pair_scene(step$title, space$points, step$pair[[1]], step$pair[[2]], linkage)
    }
  })
  opening <- c(space$steps, pair_steps(space$points, metric = metric), opening)
  if (is.null(k) && is.null(h)) {
    return(working_of_stages(tree, done, opening, scenes = scenes))
  }
  clusters <- stats::setNames(cut_tree(tree, cut_size(tree, k, h)), rownames(d))
  working <- working_of_stages(tree, done, opening, cut_steps(tree, clusters, h), scenes)
  working$clusters <- clusters
  working$occam$cut <- list(k = k, h = h)
  working
}

cut_steps <- function(tree, clusters, h) {
  k <- max(clusters)
  undone <- shown_number(utils::tail(tree$height, k - 1))
  sets <- vapply(split(names(clusters), clusters), set_of, "")
  words <- say(
    if (is.null(h)) {
      "Each join that is undone, from the top of the tree down, makes one more cluster."
    } else {
      "A cut at height {shown_number(h)} keeps only the joins that are no higher."
    },
    if (k > 1) "Undo the {cli::qty(k - 1)}join{?s} at {rev(undone)}.",
    "That leaves {k} cluster{?s}: {sets}."
  )
  list(words, clusters = new_frame(row = names(clusters), cluster = clusters))
}

# Two clusters, and the distances that the `linkage` goes by. With none, it is all that cross.
pair_scene <- function(title, points, a, b, linkage = NULL) {
  if (is.null(points)) {
    return(NULL)
  }
  groups <- replace(replace(rep(1L, nrow(points)), a, 2L), b, 3L)
  if (!isTRUE(linkage %in% mean_linkages)) {
    return(scene(title, points, groups, pair_lines(points, pairs_across(a, b))))
  }
  means <- point_means(points, groups, 1:3)[2:3, , drop = FALSE]
  scene(
    title,
    points,
    groups,
    pair_lines(means, cbind(1, 2)),
    scene_part("mark", means, 2:3),
    note = "Crosses mark the means of the two clusters that merge."
  )
}

#' @rdname work_hclust
#' @export
work_linkage <- function(x, a, b, metric = "euclidean", scale = FALSE, ...) {
  check_dots(...)
  metric <- check_choice(metric, names(metric_rules), "metric")
  space <- measured_space(work_space(x, "fit_hclust"), metric, scale)
  d <- space$distances
  a <- named_rows(a, rownames(d), "a")
  b <- named_rows(b, rownames(d), "b")
  if (any(a %in% b)) {
    stop_occam("Row {rownames(d)[intersect(a, b)[1]]} cannot be in both clusters.")
  }
  cross <- d[a, b, drop = FALSE]
  linkages <- names(linkage_rules)[1:4]
  found <- lapply(
    linkages,
    linkage_between,
    d = d,
    a = a,
    b = b,
    points = space$points,
    metric = metric
  )
  answer <- stats::setNames(vapply(found, `[[`, 0, "value"), linkages)
  deciding <- function(value) {
    at <- which(near(cross, value), arr.ind = TRUE)
    paste(rownames(cross)[at[, 1]], "and", colnames(cross)[at[, 2]], collapse = ", tied with ")
  }
  steps <- rlang::list2(
    !!!space$steps,
    "Find the distance from each row of one cluster to each row of the other.",
    !!!pair_steps(space$points, pairs = pairs_across(a, b), metric = metric),
    distances = matrix_table(cross),
    !!!if (is.null(space$points)) {
      list(centroid_note)
    } else {
      lapply(list(a, b), centroid_sentence, space$points)
    },
    linkages = new_frame(
      linkage = linkages,
      working = math(vapply(found, `[[`, "", "sum")),
      distance = answer
    ),
    say(
      "Single linkage takes the nearest pair: {deciding(min(cross))}. Complete linkage takes the
       farthest: {deciding(max(cross))}."
    )
  )
  new_working(
    answer,
    steps,
    list(pair_scene("Distances across", space$points, a, b)),
    sum(near(cross, min(cross))) > 1 || sum(near(cross, max(cross))) > 1
  )
}
