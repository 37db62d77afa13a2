# The width of the first row of `d`, with the slips that it invites.
width_question <- function(text, x, d, labels, table) {
  own <- labels == labels[1]
  a <- mean(d[1, own][-1])
  others <- tapply(d[1, !own], labels[!own], mean)
  b <- min(others)
  width <- function(a, b) (b - a) / max(a, b)
  if (abs(width(a, b)) < 0.1) {
    return(NULL)
  }
  working <- worked("silhouette", x = x, labels = labels)
  posed(
    text,
    stated("The width of P", working$answer[[1]]),
    "counted P itself in its own cluster's mean" = width(mean(d[1, own]), b),
    "subtracted b from a" = -width(a, b),
    "divided by the smaller of a and b" = (b - a) / min(a, b),
    "measured b to the nearest row, not the nearest cluster" = width(a, min(d[1, !own])),
    "averaged over all the other clusters" = width(a, mean(d[1, !own])),
    "divided by the sum of a and b" = (b - a) / (a + b),
    table = table,
    working = working,
    bounds = c(-1, 1)
  )
}

questions_checking <- list(
  silhouette = calculations(
    "A silhouette width",
    NULL,
    work_silhouette(c(1, 2, 4, 9, 12), c(1, 1, 1, 2, 2)),
    width_of_distances = function() {
      d <- draw_distances(5)
      labels <- c(1, sample(c(1, 1, 2, 2)))
      text <- "The table has five rows' distances and clusters. Find the silhouette width of P."
      width_question(text, d, d, labels, point_table(d, cluster = labels))
    },
    width_of_three = function() {
      x <- draw_points(7, 1, 1:40)
      labels <- c(1, 1, 2, 2, 2, 3, 3)[rank(x)]
      text <- "Points on a line are in three clusters. Find the silhouette width of P."
      width_question(text, x, as.matrix(stats::dist(x)), labels, point_table(x, cluster = labels))
    },
    width_in_plane = function() {
      x <- draw_points(5)
      labels <- c(1, sample(c(1, 1, 2, 2)))
      text <- "With Euclidean distance, find the silhouette width of P."
      width_question(text, x, as.matrix(stats::dist(x)), labels, point_table(x, cluster = labels))
    }
  ),
  widths = calculations(
    "Widths from mean distances",
    NULL,
    cluster_silhouette(fit_kmeans(iris[1:4], 3)),
    width_of_means = function() {
      means <- pick(15:90, 4) / 10
      a <- means[1]
      b <- derived("The nearest other cluster", min(means[-1]))
      posed(
        say(
          "A row's mean distance from the other rows of its cluster is {a}. Its mean distances from
          the rows of the three other clusters are {means[-1]}. Find its silhouette width."
        ),
        derived("The width", (b - a) / max(a, b)),
        "averaged over the other clusters" = (mean(means[-1]) - a) / max(a, mean(means[-1])),
        "taken the farthest cluster" = (max(means[-1]) - a) / max(means),
        "subtracted b from a" = (a - b) / max(a, b),
        "divided by the smaller of a and b" = (b - a) / min(a, b),
        "divided by the sum of a and b" = (b - a) / (a + b),
        bounds = c(-1, 1)
      )
    },
    mean_width = function() {
      sizes <- 10 * pick(1:12, 3)
      widths <- c(pick(20:80, 2), -pick(5:20))[sample(3)] / 100
      posed(
        "The table has each cluster's mean silhouette width. Find the mean width of all the rows.",
        derived("Each cluster counts by its rows", sum(sizes * widths) / sum(sizes)),
        "averaged the clusters with no weights" = mean(widths),
        "dropped the minus sign" = stats::weighted.mean(abs(widths), sizes),
        "left out the cluster with a negative width" = stats::weighted.mean(
          widths,
          sizes * (widths > 0)
        ),
        "taken the largest cluster's width" = widths[which.max(sizes)],
        "taken the median of the clusters" = stats::median(widths),
        table = new_frame(cluster = 1:3, rows = sizes, "mean width" = widths)
      )
    }
  )
)
