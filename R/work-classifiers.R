#' Work through neighbours, discriminants and entropy
#'
#' * `work_knn()` sorts the rows by distance and takes a vote or a mean. Rows that tie for the last
#'   places share them, as in [fit_knn()].
#' * `work_lda()` applies Bayes' rule to Gaussian classes with given means and covariances.
#' * `work_information()` finds how much `x` tells of `y`.
#'
#' @param x For `work_knn()`, a numeric vector, matrix or data frame. For `work_information()`, a
#'   vector of labels, or a matrix of counts with a column for each value of `y`.
#' @param y A vector with each row's outcome. `work_knn()` takes the mean of numbers.
#' @param query A numeric vector, matrix or data frame: the points to predict, at most 10.
#' @param k A whole number of neighbours.
#' @param metric A string: `"euclidean"`, `"manhattan"` or `"braycurtis"`, as in
#'   [distance_matrix()].
#' @param scale `TRUE` to standardise the rows and the query by the rows' means and standard
#'   deviations, or a numeric vector of the deviations to use.
#' @param means A matrix with a row for each class, or with one variable a vector.
#' @param covariance A matrix, or a variance. A list with one for each class gives QDA.
#' @param prior A numeric vector of the classes' probabilities. By default they are equal.
#' @param base A number above 1: the base of the logarithms. 2 gives bits.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the predictions; a matrix of posterior
#'   probabilities; or the `entropy` and `conditional_entropy` of `y`, and the `mutual_information`.
#' @examples
#' work_knn(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), c("a", "a", "b", "b"), c(2, 2), k = 3)
#' work_knn(cbind(c(0, 1, 5), c(0, 20, 40)), c(3, 8, 4), c(2, 9), 2, "manhattan", scale = TRUE)
#' work_lda(4, means = c(low = 2, high = 7), covariance = 4, prior = c(0.7, 0.3))
#' work_information(rbind(c(30, 10), c(5, 15)), base = 2)
#' @export
work_knn <- function(x, y, query, k, metric = "euclidean", scale = FALSE, ...) {
  check_dots(...)
  metric <- check_choice(metric, names(metric_rules), "metric")
  points <- work_points(x, "fit_knn")
  outcome <- work_labels(y, nrow(points), "y")
  query <- work_points(query, "fit_knn", "query", colnames(points), 10)
  if (missing(k) || check_count(k, "k") > nrow(points)) {
    stop_occam("{.arg k} must be a number of neighbours, from 1 to {nrow(points)}.")
  }
  measured <- measured_points(points, metric, scale, query)
  points <- measured$points
  query <- measured$query
  d <- work_distances(query, points, metric)
  done <- lapply(seq_len(nrow(query)), function(i) {
    last <- near(d[i, ], sort(d[i, ])[k])
    inside <- d[i, ] < sort(d[i, ])[k] & !last
    shares <- inside + last * (k - sum(inside)) / sum(last)
    order <- order(d[i, ])
    vote <- neighbor_vote(y, outcome, shares, order, k)
    counted <- rownames(points)[order[shares[order] > 0]]
    shared <- sum(inside | last) > k
    steps <- numbered_steps(
      i,
      say(
        if (i == 1) "{metric_rule(metric, points)}",
        "Sort the rows by their distance from {math(tuple(query[i, ]))}, and count the nearest {k}."
      ),
      distances = new_frame(
        row = rownames(points),
        working = math(apply(points, 1, metric_sum, query[i, ], metric)),
        distance = d[i, ],
        outcome = y,
        counts = shares
      )[order, ],
      c(
        say(
          "That takes {cli::qty(length(counted))}row{?s} {counted}.",
          if (shared) {
            "Rows tie for the last place, so they share it: each counts
             {sum_equals(paste(k - sum(inside), '/', sum(last)), shares[last][1])}."
          }
        ),
        vote$words
      )
    )
    shown <- neighbor_scene(points, query[i, , drop = FALSE], shares > 0, y, outcome)
    list(answer = vote$answer, tied = shared || vote$tied, steps = steps, scene = shown)
  })
  working_of_stages(do.call(c, lapply(done, `[[`, "answer")), done, measured$steps)
}

neighbor_scene <- function(points, query, counted, y, outcome) {
  if (is.numeric(y)) {
    rownames(points) <- paste0(shorten(rownames(points), 7), ": ", shown_number(y))
  }
  scene(
    paste("Neighbours of", tuple(query)),
    points,
    if (is.numeric(y)) 1L else outcome$codes,
    scene_part("line", points[counted, , drop = FALSE], end = query),
    scene_part("query", query, label = "query"),
    keys = if (!is.numeric(y)) outcome$names,
    note = c(
      "Lines join the query to the neighbours that count.",
      if (is.numeric(y)) "Each label has the row's outcome."
    )
  )
}

neighbor_vote <- function(y, outcome, shares, order, k) {
  counted <- order[shares[order] > 0]
  if (is.numeric(y)) {
    answer <- sum(shares * y) / k
    total <- clean_sum(shares * y)
    weights <- ifelse(shares[counted] < 1, paste(shown_number(shares[counted]), "x "), "")
    terms <- bracketed_sum(paste0(weights, term(y[counted])), Inf)
    totals <- paste(terms, "/", k)
    words <- say("The prediction is the mean of their outcomes: {sum_equals(totals, total / k)}.")
    return(list(answer = answer, words = words, tied = FALSE))
  }
  votes <- group_sums(outcome$codes, length(outcome$names), shares)
  leading <- which(near(votes, max(votes)))
  winner <- intersect(outcome$codes[counted], leading)[1]
  list(
    answer = outcome$values[winner],
    tied = length(leading) > 1,
    words = say(
      "The votes are {toString(paste(shown_number(votes), 'for', outcome$names))}.",
      if (length(leading) > 1) {
        "The vote is a tie, which here goes to the class of the nearest row."
      },
      "The prediction is {outcome$names[winner]}."
    )
  )
}

#' @rdname work_knn
#' @export
work_information <- function(x, y = NULL, base = exp(1), ...) {
  check_dots(...)
  check_number(base, "base", 1.01, 1e6)
  if (!is.null(y)) {
    columns <- work_labels(y, length(y), "y")
    rows <- work_labels(x, length(y), "x")
    check_readable(length(rows$names), 50, "values of `x`", "score_features")
    check_readable(length(columns$names), 10, "values of `y`", "score_features")
    x <- name_matrix(unclass(table(rows$codes, columns$codes)), rows$names, columns$names)
  }
  counts <- work_points(if (!missing(x) && is.table(x)) unclass(x) else x, "score_features")
  if (min(counts) < 0 || max(counts) == 0 || (is.null(y) && ncol(counts) < 2)) {
    stop_occam("Give the labels {.arg x} and {.arg y}, or a table of counts that are not negative.")
  }
  if (is.null(colnames(x))) {
    colnames(counts) <- paste0("y", seq_len(ncol(counts)))
  }
  counts <- counts[rowSums(counts) > 0, , drop = FALSE]
  chances <- function(counts) counts[counts > 0] / sum(counts)
  entropy <- function(counts) -sum(chances(counts) * log(chances(counts), base))
  shares <- rowSums(counts) / sum(counts)
  each <- apply(counts, 1, entropy)
  answer <- c(entropy = entropy(colSums(counts)), conditional_entropy = sum(shares * each))
  answer <- c(answer, mutual_information = max(answer[[1]] - answer[[2]], 0))
  logarithm <- if (base %in% c(2, 10)) paste0("log", base) else "log"
  entropy_sum <- function(counts) {
    p <- paste(shown_number(counts[counts > 0]), "/", shown_number(sum(counts)))
    paste0("-(", sum_of(paste0(p, " x ", logarithm, "(", p, ")")), ")")
  }
  shown <- vapply(without_dust(answer, 1), shown_number, "")
  values <- lapply(seq_len(nrow(counts)), function(i) {
    share <- paste(shown_number(sum(counts[i, ])), "/", shown_number(sum(counts)))
    say(
      "Where x is {rownames(counts)[i]}, the share of rows is {sum_equals(share, shares[i])} and the
       entropy is {sum_equals(entropy_sum(counts[i, ]), each[i])}."
    )
  })
  steps <- rlang::list2(
    say(
      "Entropy is {math('-sum(p log p)')}, here in base
       {if (base == exp(1)) 'e' else shown_number(base)}.",
      "The totals for the values of y are {shown_number(colSums(counts))}, so
       {sum_equals(paste('H(y) =', entropy_sum(colSums(counts))), shown[1])}.",
      "Do the same within each value of x."
    ),
    !!!values,
    counts = matrix_table(counts, "x", share = shares, entropy = each),
    say(
      "Weight those by their shares:
       {sum_equals(paste('H(y | x) =', products_of(shares, each)), shown[2])}."
    ),
    say(
      "The mutual information is the uncertainty that knowing x removes:
       {sum_equals(paste(shown[1], '-', shown[2]), shown[3])}."
    )
  )
  new_working(answer, steps)
}
