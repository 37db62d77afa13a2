# Two normal classes in one variable, with a query between their means.
draw_classes <- function() {
  means <- c(low = pick(1:4), high = pick(7:10))
  first <- pick(c(2:4, 6:8)) / 10
  list(means = means, prior = c(first, 1 - first), query = pick((means[1] + 1):(means[2] - 1)))
}

class_table <- function(drawn, ...) {
  new_frame(class = names(drawn$means), mean = drawn$means, ..., prior = drawn$prior)
}

# The chance of the second class, from each class's spread and any other `weights`.
second_posterior <- function(drawn, spreads, weights = drawn$prior) {
  joint <- weights * stats::dnorm(drawn$query, drawn$means, spreads)
  joint[[2]] / sum(joint)
}

# The mean of `y` in the `k` rows of least `distance`. NA if that is not settled.
nearest_mean <- function(y, distance, k) {
  ranked <- sort(distance)
  if (k < length(y) && near(ranked[k], ranked[k + 1])) NA else mean(y[order(distance)[1:k]])
}

questions_classification <- list(
  lda = calculations(
    "LDA and QDA",
    NULL,
    work_lda(4, means = c(low = 2, high = 7), covariance = 4, prior = c(0.7, 0.3)),
    lda_posterior = function() {
      drawn <- draw_classes()
      variance <- pick(c(4, 5, 6, 9))
      working <- worked(
        "lda",
        query = drawn$query,
        means = drawn$means,
        covariance = variance,
        prior = drawn$prior
      )
      chance <- working$answer[1, 2]
      posed(
        say(
          "In each class x is normal, with a variance of {variance}. Find the posterior probability
          of the class high at x = {drawn$query}."
        ),
        stated("The posterior probability of high", chance),
        "left out the priors" = second_posterior(drawn, sqrt(variance), 1),
        "used the variance as the standard deviation" = second_posterior(drawn, variance),
        "swapped the priors" = second_posterior(drawn, sqrt(variance), rev(drawn$prior)),
        "found the other class's probability" = 1 - chance,
        "left the half out of the exponent" = second_posterior(drawn, sqrt(variance / 2)),
        table = class_table(drawn),
        working = working
      )
    },
    qda_posterior = function() {
      drawn <- draw_classes()
      spreads <- pick(2:4, 2)
      variances <- as.list(stats::setNames(spreads^2, names(drawn$means)))
      working <- worked(
        "lda",
        query = drawn$query,
        means = drawn$means,
        covariance = variances,
        prior = drawn$prior
      )
      chance <- working$answer[1, 2]
      posed(
        say(
          "In each class x is normal, with its own variance. Find the posterior probability of the
          class high at x = {drawn$query}."
        ),
        stated("The posterior probability of high", chance),
        "left out the priors" = second_posterior(drawn, spreads, 1),
        "pooled the variances, as LDA does" = second_posterior(drawn, sqrt(mean(spreads^2))),
        "not divided each density by its standard deviation" = second_posterior(
          drawn,
          spreads,
          drawn$prior * spreads
        ),
        "used the variances as standard deviations" = second_posterior(drawn, spreads^2),
        "found the other class's probability" = 1 - chance,
        table = class_table(drawn, variance = spreads^2),
        working = working
      )
    },
    lda_in_plane = function() {
      means <- `rownames<-`(draw_points(2, values = 0:5), c("low", "high"))
      variances <- pick(c(2, 4, 5), 2)
      query <- pick(1:4, 2)
      prior <- pick(list(c(0.7, 0.3), c(0.4, 0.6), c(0.8, 0.2)))[[1]]
      odds <- function(variances, prior) {
        squares <- colSums((t(means) - query)^2 / variances)
        log(prior[2] / prior[1]) - (squares[[2]] - squares[[1]]) / 2
      }
      key <- odds(variances, prior)
      if (abs(key) < 0.3) {
        return(NULL)
      }
      posed(
        say(
          "The table has the means and priors of LDA's two classes. Within each, x1 and x2 are
          uncorrelated, with the variances {variances}. Find the discriminant score of high less
          that of low, at {tuple(query)}. This is the natural logarithm of the posterior odds."
        ),
        stated("The score of high less that of low", key),
        "left out the priors" = odds(variances, c(1, 1)),
        "not divided by the variances" = odds(1, prior),
        "divided by the standard deviations" = odds(sqrt(variances), prior),
        "left out the half" = odds(variances / 2, prior),
        "subtracted the other way" = -key,
        table = matrix_table(means, "class", prior = prior),
        working = worked(
          "lda",
          query = query,
          means = means,
          covariance = diag(variances),
          prior = prior
        )
      )
    }
  ),
  discriminants = calculations(
    "Scores, boundaries and parameters of discriminants",
    NULL,
    fit_lda(Species ~ ., iris),
    lda_score = function() {
      center <- pick(3:9)
      variance <- pick(2:6)
      prior <- pick(c(1:4, 6:8)) / 10
      x <- center + pick(1:3)
      score <- function(variance, half = 2, last = log(prior)) {
        x * center / variance - center^2 / (half * variance) + last
      }
      posed(
        say(
          "In LDA with one predictor, a class has a mean of {center} and a prior of {prior}. The
          common variance is {variance}. Find its discriminant score at x = {x}, as {math('x m / v -
          m^2 / (2v) + ln(p)')} for a mean m, a variance v and a prior p."
        ),
        derived("The score", x * center / variance - center^2 / (2 * variance) + log(prior)),
        "left out the prior" = score(variance, last = 0),
        "added the prior, not its logarithm" = score(variance, last = prior),
        "left out the half" = score(variance, 1),
        "squared the variance" = score(variance^2),
        "divided by the standard deviation" = score(sqrt(variance))
      )
    },
    lda_boundary = function() {
      drawn <- draw_classes()
      means <- unname(drawn$means)
      prior <- drawn$prior
      variance <- pick(c(4, 5, 6, 9))
      middle <- derived("The midpoint of the means", (means[1] + means[2]) / 2)
      shift <- derived(
        "The priors move it by",
        variance * log(prior[1] / prior[2]) / (means[2] - means[1])
      )
      posed(
        say(
          "In each class x is normal, with a variance of {variance}. At what x are the two classes
          equally probable?"
        ),
        derived("The boundary", middle + shift),
        "left out the priors" = middle,
        "moved the boundary towards the commoner class" = middle - shift,
        "used the standard deviation for the variance" = middle + shift / sqrt(variance),
        "weighted the means by the priors" = sum(prior * means),
        "not divided by the gap between the means" = middle + shift * diff(means),
        table = class_table(drawn)
      )
    },
    pooled_variance = function() {
      sizes <- pick(3:12, 3)
      variances <- pick(2:20, 3)
      squares <- derived("The squares within the classes", sum((sizes - 1) * variances))
      posed(
        "The table has each class's rows and sample variance. Find LDA's unbiased estimate of the
        common variance.",
        derived("Each class's mean takes a degree of freedom", squares / (sum(sizes) - 3)),
        "averaged the variances with no weights" = mean(variances),
        "divided by n" = squares / sum(sizes),
        "divided by n - 1" = squares / (sum(sizes) - 1),
        "multiplied each variance by its rows, not by one less" = sum(sizes * variances) /
          (sum(sizes) - 3),
        "pooled the standard deviations" = sum((sizes - 1) * sqrt(variances)) / (sum(sizes) - 3),
        table = new_frame(class = 1:3, rows = sizes, variance = variances)
      )
    },
    lda_parameters = function() {
      p <- pick(3:9)
      k <- pick(2:5)
      shared <- derived("The distinct entries of one covariance matrix", p * (p + 1) / 2)
      posed(
        say(
          "LDA is fitted to {k} classes and {p} predictors. How many distinct means, variances and
          covariances does it estimate? Do not count the priors."
        ),
        derived("With a mean for each class and predictor", k * p + shared),
        "given each class its own covariance matrix" = k * (p + shared),
        "counted each covariance twice" = k * p + p^2,
        "left out the variances" = k * p + shared - p,
        "counted one mean for each predictor" = p + shared,
        "left out the covariances" = k * p + p
      )
    },
    qda_parameters = function() {
      p <- pick(3:9)
      k <- pick(3:5)
      each <- derived("The distinct entries of one covariance matrix", p * (p + 1) / 2)
      posed(
        say(
          "With {k} classes and {p} predictors, how many more parameters does QDA estimate than
          LDA?"
        ),
        derived("QDA has a matrix for each class, and LDA has one", (k - 1) * each),
        "not taken off LDA's one matrix" = k * each,
        "counted each covariance twice" = (k - 1) * p^2,
        "left out the variances" = (k - 1) * (each - p),
        "counted the means as extra too" = (k - 1) * (each + p),
        "counted one extra matrix" = each
      )
    }
  ),
  knn = calculations(
    "Nearest neighbours",
    c("SRM", "MAS-II"),
    work_knn(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), c("a", "a", "b", "b"), c(2, 2), k = 3),
    knn_mean = function() {
      x <- draw_points(6)
      y <- 10 * pick(1:30, 6)
      query <- pick(2:7, 2)
      distance <- distances_to(x, query)
      working <- worked("knn", x = x, y = y, query = query, k = 3)
      posed(
        say("Predict y at {tuple(query)} from its 3 nearest neighbours, by Euclidean distance."),
        stated("The prediction", working$answer[[1]]),
        "used the Manhattan distance" = nearest_mean(y, distances_to(x, query, 1), 3),
        "taken only the nearest row" = nearest_mean(y, distance, 1),
        "taken the farthest three" = nearest_mean(y, -distance, 3),
        "measured along x1 alone" = nearest_mean(y, abs(x[, 1] - query[1]), 3),
        "taken the median of the three" = stats::median(y[order(distance)[1:3]]),
        table = point_table(x, y = y),
        working = working
      )
    },
    knn_manhattan = function() {
      x <- draw_points(6, 3)
      y <- 10 * pick(1:30, 6)
      query <- pick(2:7, 3)
      distance <- distances_to(x, query, 1)
      euclidean <- nearest_mean(y, distances_to(x, query), 2)
      if (!isTRUE(euclidean != nearest_mean(y, distance, 2))) {
        return(NULL)
      }
      working <- worked("knn", x = x, y = y, query = query, k = 2, metric = "manhattan")
      posed(
        say("Predict y at {tuple(query)} from its 2 nearest neighbours, by Manhattan distance."),
        stated("The prediction", working$answer[[1]]),
        "used the Euclidean distance" = euclidean,
        "let the differences cancel" = nearest_mean(y, abs(colSums(t(x) - query)), 2),
        "taken only the nearest row" = nearest_mean(y, distance, 1),
        "taken the farthest two" = nearest_mean(y, -distance, 2),
        "added the two outcomes" = 2 * working$answer[[1]],
        table = point_table(x, y = y),
        working = working
      )
    },
    knn_scaled = function() {
      spread <- c(pick(c(1, 2)), pick(c(20, 50)))
      x <- draw_points(5) * rep(c(1, 10), each = 5)
      y <- 10 * pick(1:30, 5)
      query <- pick(2:7, 2) * c(1, 10)
      by <- function(spread, k = 2) nearest_mean(y, distances_to(scale(x, query, spread), 0), k)
      if (!isTRUE(by(spread) != by(c(1, 1)))) {
        return(NULL)
      }
      working <- worked("knn", x = x, y = y, query = query, k = 2, scale = spread)
      posed(
        say(
          "Across the portfolio, x1 and x2 have the standard deviations {spread}. Standardise by
          those, and predict y at {tuple(query)} from its 2 nearest neighbours, by Euclidean
          distance."
        ),
        stated("The prediction", working$answer[[1]]),
        "not standardised" = by(c(1, 1)),
        "divided by the variances" = by(spread^2),
        "standardised the rows, and not the query" = nearest_mean(
          y,
          distances_to(scale(x, FALSE, spread), query),
          2
        ),
        "taken only the nearest row" = by(spread, 1),
        "averaged all the rows" = mean(y),
        table = point_table(x, y = y),
        working = working
      )
    },
    knn_vote = function() {
      x <- draw_points(8)
      claim <- draw_clusters(8) == 1
      query <- pick(2:7, 2)
      distance <- distances_to(x, query)
      share <- nearest_mean(claim, distance, 5)
      if (is.na(share)) {
        return(NULL)
      }
      y <- ifelse(claim, "claim", "none")
      posed(
        say(
          "From its 5 nearest neighbours by Euclidean distance, estimate the probability of a claim
          at {tuple(query)}."
        ),
        derived("The claims' share of the vote", round(5 * share) / 5),
        "found the probability of no claim" = 1 - share,
        "used the Manhattan distance" = nearest_mean(claim, distances_to(x, query, 1), 5),
        "divided the votes by all eight rows" = share * 5 / 8,
        "given the claims' share of all the rows" = 0.5,
        "given the winner of the vote a probability of 1" = round(share),
        table = point_table(x, outcome = y),
        working = worked("knn", x = x, y = y, query = query, k = 5)
      )
    }
  ),
  validation = calculations(
    "The error of nearest neighbours",
    c("SRM", "MAS-II"),
    cross_validate(Species ~ ., iris, fit_knn, grid = list(k = c(1, 5, 25))),
    leave_one_out = function() {
      x <- sort(pick(1:30, 5))
      y <- pick(1:15, 5)
      gaps <- as.matrix(stats::dist(x)) + diag(Inf, 5)
      if (anyDuplicated(diff(x))) {
        return(NULL)
      }
      nearest <- apply(gaps, 1, which.min)
      predicted <- reasoned(y[nearest], say("The nearest other rows are at x = {x[nearest]}."))
      posed(
        "A model predicts the y of the one row that is nearest in x. Find its mean squared error by
        leave-one-out cross-validation.",
        derived("The mean squared error", mean((y - predicted)^2)),
        "let each row be its own neighbour" = 0,
        "not squared the errors" = mean(abs(y - predicted)),
        "added the squared errors, and not averaged them" = sum((y - predicted)^2),
        "divided by n - 1" = sum((y - predicted)^2) / 4,
        "taken the square root" = sqrt(mean((y - predicted)^2)),
        table = new_frame(x = x, y = y)
      )
    },
    training_error = function() {
      n <- pick(6:9)
      x <- sort(pick(1:40, n))
      y <- pick(0:1, n, replace = TRUE)
      gaps <- as.matrix(stats::dist(x))
      votes <- function(gaps, k) apply(gaps, 1, nearest_mean, y = y, k = k)
      errors <- function(gaps, k) mean(round(votes(gaps, k)) != y)
      if (!isTRUE(errors(gaps, 3) > 0)) {
        return(NULL)
      }
      predicted <- round(votes(gaps, 3))
      wrong <- reasoned(
        sum(predicted != y),
        say(
          "Each row is one of its own three neighbours. In order, the votes give
          {unname(predicted)}, so {sum(predicted != y)} {?is/are} wrong."
        )
      )
      posed(
        "A classifier takes the vote of the 3 training rows that are nearest in x, so a training row
        is one of its own neighbours. Find its training error rate, as a fraction of 1.",
        derived("The error rate", wrong / n),
        "left each row out of its own vote" = errors(gaps + diag(1e3, n), 3),
        "used one neighbour" = 0,
        "given the accuracy" = 1 - wrong / n,
        "used five neighbours" = errors(gaps, 5),
        "predicted the commoner class everywhere" = min(mean(y), 1 - mean(y)),
        table = new_frame(x = x, class = y)
      )
    }
  )
)
