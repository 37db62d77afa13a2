# Each linkage's `values` but the one asked for, as slips.
other_linkages <- function(values, asked) {
  others <- setdiff(names(values), asked)
  slips_for(values[others], paste("used", others, "linkage"))
}

plain_linkages <- c(single = "single", complete = "complete", average = "average")

# The trees of some distances `d`, by linkage.
linkage_trees <- function(d) {
  lapply(plain_linkages, function(linkage) stats::hclust(stats::as.dist(d), linkage))
}

linkage_question <- function(linkage, metric = "euclidean") {
  x <- draw_points(if (linkage == "average") 4 else 5)
  b <- seq(3, nrow(x))
  working <- worked("linkage", x = x, a = 1:2, b = b, metric = metric)
  found <- working$answer
  other <- setdiff(c("euclidean", "manhattan"), metric)
  posed(
    say(
      "With {sentence_case(metric)} distance, how far is the cluster {set_of(rownames(x)[1:2])} from
      the cluster {set_of(rownames(x)[b])} by {linkage} linkage?"
    ),
    stated(say("By {linkage} linkage the distance"), found[[linkage]]),
    !!!other_linkages(found, linkage),
    !!!slips_for(
      work_linkage(x, 1:2, b, other)$answer[[linkage]],
      say("used the {sentence_case(other)} distance")
    ),
    "not taken the square root" = if (metric == "euclidean" && linkage != "average") {
      found[[linkage]]^2
    },
    table = point_table(x),
    working = working
  )
}

# The height of a `merge` of the tree of `x`, which are points or distances.
height_question <- function(text, x, d, linkage, merge, ..., table = point_table(x)) {
  heights <- lapply(linkage_trees(d), `[[`, "height")
  own <- heights[[linkage]]
  # The first merge needs no linkage, and nor does another of two single rows.
  if (anyDuplicated(vapply(heights, `[`, 0, merge))) {
    return(NULL)
  }
  posed(
    text,
    stated(say("The height of merge {merge}"), own[merge]),
    !!!other_linkages(lapply(heights, `[`, merge), linkage),
    "stopped one merge early" = own[merge - 1],
    "gone one merge too far" = own[merge + 1],
    "weighted two clusters equally, whatever their sizes" = if (linkage == "average") {
      stats::hclust(stats::as.dist(d), "mcquitty")$height[merge]
    },
    "added up the heights so far" = sum(own[1:merge]),
    table = table,
    working = worked("hclust", x = x, linkage = linkage, ...)
  )
}

questions_trees <- list(
  linkage = calculations(
    "The four linkages",
    c("SRM", "PA", "MAS-II"),
    work_linkage(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), 1:2, 3:4),
    single_linkage = function() linkage_question("single"),
    complete_linkage = function() linkage_question("complete"),
    average_linkage = function() linkage_question("average"),
    centroid_linkage = function() linkage_question("centroid"),
    manhattan_linkage = function() linkage_question(pick(plain_linkages), "manhattan"),
    linkage_of_distances = function() {
      d <- draw_distances(5)
      working <- worked("linkage", x = d, a = 1:2, b = 3:5)
      found <- working$answer
      cross <- d[1:2, 3:5]
      posed(
        "Given these distances, how far is the cluster {P,Q} from the cluster {R,S,T} by average
        linkage?",
        stated("By average linkage the distance", found[["average"]]),
        !!!other_linkages(found[c("single", "complete")], "average"),
        "divided by the five rows, not the six pairs" = sum(cross) / 5,
        "averaged the least and the greatest distance" = mean(range(cross)),
        "included the distances within the clusters" = mean(stats::as.dist(d)),
        table = point_table(d),
        working = working
      )
    }
  ),
  hclust = calculations(
    "Building and cutting a tree",
    c("SRM", "PA", "MAS-II"),
    work_hclust(c(2, 9, 13, 25), "average", k = 2),
    third_merge = function() {
      d <- draw_distances(5)
      linkage <- pick(plain_linkages)
      text <- say(
        "Rows with these distances are clustered by {linkage} linkage. How high is the third merge?"
      )
      height_question(text, d, d, linkage, 3)
    },
    last_merge = function() {
      x <- `names<-`(sort(pick(1:60, 5)), point_names[1:5])
      linkage <- pick(c("single", "average"))
      text <- say(
        "The values {unname(x)} are clustered by {linkage} linkage. At what height do the last two
        clusters join?"
      )
      height_question(text, x, stats::dist(x), linkage, 4, table = NULL)
    },
    manhattan_merge = function() {
      x <- draw_points(4)
      linkage <- pick(plain_linkages)
      text <- say(
        "These points are clustered with Manhattan distance and {linkage} linkage. How high is the
        second merge?"
      )
      height_question(text, x, stats::dist(x, "manhattan"), linkage, 2, metric = "manhattan")
    },
    sum_of_heights = function() {
      d <- draw_distances(5)
      linkage <- pick(c("single", "complete"))
      heights <- lapply(linkage_trees(d), `[[`, "height")
      own <- heights[[linkage]]
      smallest <- sum(sort(stats::as.dist(d))[1:4])
      if (sum(own) == smallest) {
        return(NULL)
      }
      posed(
        say(
          "Build the whole dendrogram of these distances, with {linkage} linkage. What is the sum of
          the heights of its four merges?"
        ),
        derived("The sum of the heights", sum(own)),
        !!!other_linkages(lapply(heights[1:2], sum), linkage),
        "added the four least distances, with no regard to clusters" = smallest,
        "left out the last merge" = sum(own[1:3]),
        "given the height of the last merge" = own[4],
        table = point_table(d),
        working = worked("hclust", x = d, linkage = linkage)
      )
    },
    cut_by_count = function() {
      d <- draw_distances(5)
      linkage <- pick(c("single", "complete"))
      trees <- linkage_trees(d)
      cluster <- function(tree, k = 2) first_cluster(d, stats::cutree(tree, k))
      members <- cluster(trees[[linkage]])
      if (setequal(cluster(trees$single), cluster(trees$complete))) {
        return(NULL)
      }
      posed(
        say(
          "Rows with these distances are clustered by {linkage} linkage, and the tree is cut into
          two clusters. Which rows are in P's cluster, counting P?"
        ),
        reasoned(members, say("P's cluster is {members}.")),
        !!!other_linkages(lapply(trees, cluster), linkage),
        "stopped at three clusters" = cluster(trees[[linkage]], 3),
        "stopped after the first merge" = cluster(trees[[linkage]], 4),
        "taken P's cluster from the other side of the cut" = union(
          "P",
          setdiff(rownames(d), members)
        ),
        "joined P to its nearest row, and no more" = rownames(d)[sort(order(d[1, ])[1:2])],
        table = point_table(d),
        working = worked("hclust", x = d, linkage = linkage, k = 2)
      )
    },
    cut_by_height = function() {
      x <- `names<-`(sort(pick(1:50, 7)), point_names[1:7])
      h <- pick(6:14) + 0.5
      trees <- linkage_trees(stats::dist(x))
      count <- function(tree) 7 - sum(tree$height < h)
      found <- count(trees$complete)
      if (found == count(trees$single)) {
        return(NULL)
      }
      posed(
        say(
          "The values {unname(x)} are clustered by complete linkage, and the tree is cut at a height
          of {h}. How many clusters are there?"
        ),
        reasoned(
          found,
          say("Below {h} there are {7 - found} merges, which leave {found} clusters.")
        ),
        !!!other_linkages(lapply(trees, count), "complete"),
        "counted the merges below the cut" = 7 - found,
        "counted the merges above the cut" = found - 1,
        "left out the clusters of one value" = sum(
          tabulate(stats::cutree(trees$complete, found)) > 1
        ),
        "stopped one merge early" = found + 1,
        "counted only the clusters of one value" = sum(
          tabulate(stats::cutree(trees$complete, found)) == 1
        ),
        "halved the height, as if it were a radius" = 7 - sum(trees$complete$height < h / 2),
        working = worked("hclust", x = x, linkage = "complete", h = h)
      )
    },
    scaled_merge = function() {
      spread <- c(pick(c(2, 4, 5)), pick(c(20, 50)))
      x <- draw_points(4) * rep(c(1, 10), each = 4)
      z <- scale(x, FALSE, spread)
      pair <- function(x) which.min(stats::dist(x))
      height <- min(stats::dist(z))
      if (pair(x) == pair(z)) {
        return(NULL)
      }
      posed(
        say(
          "Across the portfolio, x1 and x2 have the standard deviations {spread}. These four points
          are standardised by those, and clustered with Euclidean distance. How high is the first
          merge?"
        ),
        stated("The height of the first merge", height),
        "not standardised" = min(stats::dist(x)),
        "chosen the pair before standardising" = stats::dist(z)[pair(x)],
        "divided by the variances" = min(stats::dist(scale(x, FALSE, spread^2))),
        "not taken the square root" = height^2,
        "used the Manhattan distance" = min(stats::dist(z, "manhattan")),
        table = point_table(x),
        working = worked("hclust", x = x, linkage = "single", scale = spread)
      )
    }
  ),
  merges = calculations(
    "One merge",
    c("SRM", "PA", "MAS-II"),
    work_hclust(cbind(c(0, 10, 5), c(0, 0, 9)), "centroid"),
    average_update = function() {
      sizes <- pick(2:9, 3)
      apart <- pick(14:28, 2)
      posed(
        say(
          "Clusters P, Q and R have {sizes} rows. By average linkage, R is {apart[1]} from P and
          {apart[2]} from Q. Now P and Q merge. How far is R from the merged cluster?"
        ),
        derived("Each cluster counts by its rows", sum(sizes[1:2] * apart) / sum(sizes[1:2])),
        "weighted the two clusters equally" = mean(apart),
        "swapped the weights" = sum(sizes[2:1] * apart) / sum(sizes[1:2]),
        "used single linkage" = min(apart),
        "used complete linkage" = max(apart),
        "divided by the rows of all three clusters" = sum(sizes[1:2] * apart) / sum(sizes)
      )
    },
    centroid_update = function() {
      centers <- draw_points(3)
      sizes <- c(sample(pick(list(c(1, 3), c(1, 4), c(2, 3), c(2, 6)))[[1]]), pick(2:5))
      gaps <- distances_to(centers[1:2, ], centers[3, ])
      if (stats::dist(centers[1:2, ]) >= min(gaps)) {
        return(NULL)
      }
      first <- centers[1, ]
      second <- centers[2, ]
      merged <- derived(
        "The new centroid",
        (sizes[1] * first + sizes[2] * second) / sum(sizes[1:2])
      )
      posed(
        "The table has the centroids and sizes of three clusters. P and Q merge. By centroid linkage
        with Euclidean distance, how far is R from the merged cluster?",
        derived("The distance", sqrt(sum((merged - centers[3, ])^2))),
        "taken the midpoint, whatever the sizes" = sqrt(sum(
          ((first + second) / 2 - centers[3, ])^2
        )),
        "averaged the two distances, not the centroids" = stats::weighted.mean(gaps, sizes[1:2]),
        "not taken the square root" = sum((merged - centers[3, ])^2),
        "used the Manhattan distance" = sum(abs(merged - centers[3, ])),
        "taken the nearer centroid" = min(gaps),
        table = matrix_table(centers, "cluster", size = sizes)
      )
    },
    pair_count = function() {
      n <- pick(8:20)
      merges <- pick(2:5)
      left <- derived("Each merge leaves one cluster fewer", n - merges)
      posed(
        say(
          "Agglomerative clustering starts from {n} rows. After {merges} merges, how many pairs of
          clusters are candidates for the next?"
        ),
        derived("The pairs", left * (left - 1) / 2),
        "counted each pair twice" = left * (left - 1),
        "counted the pairs at the start" = choose(n, 2),
        "taken two clusters off for each merge" = choose(n - 2 * merges, 2),
        "taken one pair off for each merge" = choose(n, 2) - merges,
        "paired each cluster with itself too" = choose(left + 1, 2)
      )
    }
  ),
  divisive = calculations(
    "A divisive split",
    NULL,
    work_hclust(c(2, 9, 13, 25), "divisive"),
    splinter_gain = function() {
      d <- draw_distances(5)
      means <- rowSums(d) / 4
      first <- which.max(means)
      rest <- d[-first, -first]
      gains <- rowSums(rest) / 3 - d[-first, first]
      if (anyDuplicated(means) || anyDuplicated(gains) || max(gains) < 1) {
        return(NULL)
      }
      best <- which.max(gains)
      posed(
        "A divisive split starts its splinter group with the row of greatest mean distance from the
        others. Each other row's gain is then its mean distance from the other rows outside the
        splinter, less its distance from the splinter. Find the greatest gain.",
        stated(
          say("The splinter starts with {names(first)}, and the gain of {names(best)}"),
          gains[[best]]
        ),
        "counted the row itself in its mean" = max(rowSums(rest) / 4 - d[-first, first]),
        "left the splinter in the mean" = max(means[-first] - d[-first, first]),
        "subtracted the other way" = max(-gains),
        "not averaged the distances" = max(rowSums(rest) - d[-first, first]),
        "given the splinter's own mean distance" = means[[first]],
        table = point_table(d),
        working = worked("hclust", x = d, linkage = "divisive", k = 2)
      )
    },
    split_count = function() {
      n <- pick(5:11)
      posed(
        say(
          "In how many ways can a cluster of {n} rows be split into two clusters, neither empty?"
        ),
        derived("Each split is a subset or its complement, and one is empty", 2^n / 2 - 1),
        "counted each split twice" = 2^n - 2,
        "allowed an empty cluster" = 2^(n - 1),
        "counted the pairs of rows" = choose(n, 2),
        "counted only the cuts of rows in a line" = n - 1,
        "counted every subset" = 2^n
      )
    }
  )
)
