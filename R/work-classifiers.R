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
#' @param means A matrix with a row for each class, or with one variable a vector.
#' @param covariance A matrix, or a variance. A list with one for each class gives QDA.
#' @param prior A numeric vector of the classes' probabilities. By default they are equal.
#' @param base A number above 1: the base of the logarithms. 2 gives bits.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the predictions; a matrix of posterior
#'   probabilities; or the `entropy` and `conditional_entropy` of `y`, and the `mutual_information`.
#' @examples
#' work_knn(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), c("a", "a", "b", "b"), c(2, 2), k = 3)
#' work_lda(4, means = c(low = 2, high = 7), covariance = 4, prior = c(0.7, 0.3))
#' work_information(rbind(c(30, 10), c(5, 15)), base = 2)
#' @export
work_knn <- function(x, y, query, k, ...) {
  check_dots(...)
  points <- work_points(x, "fit_knn")
  outcome <- work_labels(y, nrow(points), "y")
  query <- work_points(query, "fit_knn", "query", colnames(points), 10)
  if (missing(k) || check_count(k, "k") > nrow(points)) {
    stop_occam("{.arg k} must be a number of neighbours, from 1 to {nrow(points)}.")
  }
  d <- work_distances(query, points)
  done <- lapply(seq_len(nrow(query)), function(i) {
    last <- near(d[i, ], sort(d[i, ])[k])
    inside <- d[i, ] < sort(d[i, ])[k] & !last
    shares <- inside + last * (k - sum(inside)) / sum(last)
    order <- order(d[i, ])
    vote <- neighbor_vote(y, outcome, shares, order, k)
    shared <- sum(inside | last) > k
    steps <- numbered_steps(
      i,
      say("Sort the rows by their distance from {tuple(query[i, ])}, and count the nearest {k}."),
      distances = new_frame(
        row = rownames(points),
        working = apply(points, 1, distance_sum, query[i, ]),
        distance = d[i, ],
        outcome = y,
        counts = shares
      )[order, ],
      c(if (shared) "Rows tie for the last place, so they share it.", vote$words)
    )
    list(
      answer = vote$answer,
      tied = shared || vote$tied,
      steps = steps,
      scene = scene(
        paste("Neighbours of", tuple(query[i, ])),
        points,
        if (is.numeric(y)) 1L else outcome$codes,
        NULL,
        points[shares > 0, , drop = FALSE],
        query[i, , drop = FALSE]
      )
    )
  })
  working_of_stages(do.call(c, lapply(done, `[[`, "answer")), done)
}

neighbor_vote <- function(y, outcome, shares, order, k) {
  counted <- order[shares[order] > 0]
  if (is.numeric(y)) {
    answer <- sum(shares * y) / k
    terms <- sum_of(term((shares * y)[counted]))
    words <- say("The prediction is their mean: ({terms}) / {k} = {shown_number(answer)}.")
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
work_lda <- function(query, means, covariance, prior = NULL, ...) {
  check_dots(...)
  means <- work_points(means, "fit_lda", "means", most = 10)
  query <- work_points(query, "fit_lda", "query", colnames(means), 10)
  classes <- rownames(means)
  if (length(classes) < 2 || missing(covariance)) {
    stop_occam("Give {.arg means} for at least two classes, and a {.arg covariance}.")
  }
  quadratic <- is.list(covariance) && !is.data.frame(covariance)
  covariance <- by_class(
    if (quadratic) covariance else rep(list(covariance), length(classes)),
    classes,
    "covariance"
  )
  covariance <- lapply(covariance, work_covariance, "fit_lda", ncol(means), TRUE)
  prior <- by_class(prior %||% rep(1 / length(classes), length(classes)), classes, "prior")
  if (!is.numeric(prior) || !isTRUE(all(prior > 0) && abs(sum(prior) - 1) < 0.011)) {
    stop_occam("{.arg prior} must be positive probabilities that add up to 1.")
  }
  done <- lapply(seq_len(nrow(query)), function(i) {
    terms <- vapply(seq_along(classes), FUN.VALUE = numeric(3), function(j) {
      c(discriminant_terms(query[i, ], means[j, ], covariance[[j]], quadratic), log(prior[[j]]))
    })
    scores <- colSums(terms)
    posterior <- exp(scores - max(scores)) / sum(exp(scores - max(scores)))
    best <- classes[near(posterior, max(posterior))]
    steps <- numbered_steps(
      i,
      discriminants = new_frame(
        class = classes,
        working = apply(terms, 2, function(each) sum_of(term(each))),
        discriminant = scores,
        posterior = posterior
      ),
      say("At {tuple(query[i, ])} the likeliest class is {paste(best, collapse = ', tied with ')}.")
    )
    list(posterior = posterior, tied = length(best) > 1, steps = steps)
  })
  opening <- c(
    "For a class with mean m, covariance S and prior p, the discriminant of x is",
    if (quadratic) {
      "-(x - m)' S^-1 (x - m) / 2 - log(det S) / 2 + log(p)."
    } else {
      "x' S^-1 m - m' S^-1 m / 2 + log(p)."
    },
    "It is the log of prior times density, less what all classes share. So a posterior is",
    "exp() of the class's discriminant, over the sum of those of all the classes."
  )
  inverses <- lapply(covariance[seq_len(if (quadratic) length(classes) else 1)], function(s) {
    matrix_table(name_matrix(solve(s), colnames(means), colnames(means)), "S^-1")
  })
  names(inverses) <- paste0("inverse", if (quadratic) paste0("_", classes))
  posterior <- name_matrix(do.call(rbind, lapply(done, `[[`, "posterior")), NULL, classes)
  best <- max.col(posterior, "first")
  shown <- scene(
    "Each query, and its class's mean",
    query,
    best,
    means,
    query,
    means[best, , drop = FALSE]
  )
  working_of_stages(posterior, done, c(list(opening), inverses), scenes = list(shown))
}

by_class <- function(values, classes, arg) {
  if (length(values) != length(classes)) {
    stop_occam(
      "{.arg {arg}} needs an entry for each of {length(classes)} classes, and has {length(values)}."
    )
  }
  if (setequal(names(values), classes)) values[classes] else values
}

discriminant_terms <- function(x, mean, covariance, quadratic) {
  if (quadratic) {
    return(-c(stats::mahalanobis(x, mean, covariance), determinant(covariance)$modulus) / 2)
  }
  weights <- solve(covariance, mean)
  c(sum(x * weights), -sum(mean * weights) / 2)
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
  p <- shown_number(chances(colSums(counts)))
  shown <- vapply(answer, shown_number, "")
  steps <- list(
    say(
      "Entropy is -sum(p log p), here in base {if (base == exp(1)) 'e' else shown_number(base)}.",
      "From the column totals, H(y) = -({sum_of(paste(p, 'log', p))}) = {shown[1]}.",
      "Do the same within each value of x."
    ),
    counts = matrix_table(counts, "x", share = shares, entropy = each),
    say(
      "Weight those by their shares: H(y | x) =
       {sum_of(paste(shown_number(shares), 'x', shown_number(each)))} = {shown[2]}."
    ),
    say(
      "The mutual information is the uncertainty that knowing x removes: {shown[1]} - {shown[2]} =
      {shown[3]}."
    )
  )
  new_working(answer, steps)
}
