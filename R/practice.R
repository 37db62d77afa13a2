#' A practice question
#'
#' Makes a fresh question with small whole numbers and no ties. It follows [set.seed()]. Printing it
#' shows the question alone.
#'
#' @param topic A string that names a `work_*()` function: `"kmeans"`, `"variation"`, `"linkage"`,
#'   `"hclust"`, `"pca"`, `"svd"`, `"scores"`, `"silhouette"`, `"knn"`, `"lda"` or `"information"`.
#' @param ... Must be empty.
#' @return A list of class `occam_practice`: the `question`, its `answer`, the [working][workings],
#'   and in `given` the arguments that the `work_*()` function took.
#' @examples
#' set.seed(1)
#' exercise <- practice("linkage")
#' exercise
#' exercise$answer
#' exercise$working
#' @export
practice <- function(topic, ...) {
  check_dots(...)
  topic <- check_choice(if (!missing(topic)) topic else "", names(questions), "topic")
  repeat {
    drawn <- questions[[topic]]()
    working <- do.call(paste0("work_", topic), drawn$given)
    if (!state_of(working)$tied) break
  }
  new_fit(
    list(
      question = new_report(drawn$text, captioned(drawn$table, "The question's data", 1)),
      answer = working$answer,
      working = working,
      given = drawn$given
    ),
    "occam_practice"
  )
}

#' @export
report_of.occam_practice <- function(x, brief) {
  new_report(!!!x$question, "When you are ready, look at $answer and $working.")
}

# No two share a coordinate.
draw_points <- function(rows) {
  name_matrix(cbind(sample(0:9, rows), sample(0:9, rows)), LETTERS[seq_len(rows)], c("x1", "x2"))
}

# A question about the points `x`. `shown` is a column to print beside them.
about_points <- function(text, x, ..., shown = list()) {
  list(
    text = text,
    table = do.call(matrix_table, c(list(x, "point"), shown)),
    given = list(x = x, ...)
  )
}

about_clusters <- function(text, rows, ...) {
  labels <- sample(rep_len(1:2, rows))
  about_points(text, draw_points(rows), labels = labels, ..., shown = list(cluster = labels))
}

questions <- list(
  kmeans = function() {
    about_clusters(
      "Run one iteration of k-means from these clusters. Where is each point then?",
      6,
      iterations = 1
    )
  },
  variation = function() {
    about_clusters(
      "Find the sums of squares within and between these clusters, and their total.",
      5
    )
  },
  linkage = function() {
    text <- "How far is {A,B} from {C,D,E} by single, complete, average and centroid linkage?"
    about_points(text, draw_points(5), a = 1:2, b = 3:5)
  },
  hclust = function() {
    linkage <- sample(c("single", "complete", "average"), 1)
    d <- name_matrix(matrix(0L, 5, 5), LETTERS[1:5], LETTERS[1:5])
    # None is over twice another, so they obey the triangle inequality.
    d[lower.tri(d)] <- sample(12:24, 10)
    text <- say("Build the tree of these distances with {linkage} linkage. What are its heights?")
    about_points(text, d + t(d), linkage = linkage)
  },
  pca = function() {
    about_points(
      "Without scaling, what share of the variance does each component explain?",
      draw_points(4)
    )
  },
  svd = function() {
    about_points(
      "Find the singular values of the matrix with these rows.",
      draw_points(3),
      rank = 1
    )
  },
  scores = function() {
    first <- sample(c(0.28, 0.6, 0.8, 0.96), 1) * sample(c(-1, 1), 1)
    text <- say(
      "A component loads {first} on x1, and positively on x2. Centre the columns, and find each
      point's score."
    )
    about_points(text, draw_points(4), loadings = c(first, NA))
  },
  silhouette = function() about_clusters("Find the silhouette width of each point.", 5),
  knn = function() {
    y <- sample(rep(c("claim", "none"), 3))
    query <- sample(2:7, 2)
    text <- say("Classify {tuple(query)} by its 3 nearest neighbours, without scaling.")
    about_points(text, draw_points(6), y = y, query = query, k = 3, shown = list(class = y))
  },
  lda = function() {
    given <- list(
      query = sample(3:7, 1),
      means = c(low = sample(1:4, 1), high = sample(6:9, 1)),
      covariance = sample(2:6, 1),
      prior = c(0, 1) + c(1, -1) * sample(2:8, 1) / 10
    )
    list(
      text = say(
        "In each class x is normal with variance {given$covariance}. Find the posterior
        probabilities at x = {given$query}."
      ),
      table = new_frame(
        class = names(given$means),
        mean = given$means,
        prior = shown_number(given$prior)
      ),
      given = given
    )
  },
  information = function() {
    counts <- name_matrix(matrix(sample(9, 4), 2), c("urban", "rural"), c("claim", "none"))
    list(
      text = "Find the outcome's entropy in bits, and its mutual information with area.",
      table = matrix_table(counts, "area"),
      given = list(x = counts, base = 2)
    )
  }
)
