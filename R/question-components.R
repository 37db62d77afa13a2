# Loadings to two decimals, whose squares add up to nearly 1.
draw_loadings <- function(size) {
  loadings <- pick(c(-9:-2, 2:9), size)
  round(loadings / sqrt(sum(loadings^2)), 2)
}

first_share <- function(x) {
  values <- eigen(x, symmetric = TRUE)$values
  100 * values[1] / sum(values)
}

questions_components <- list(
  pca = calculations(
    "Shares of variance",
    c("SRM", "PA", "MAS-II"),
    work_pca(cbind(c(1, 3, 4, 8), c(2, 2, 6, 6))),
    share_of_rows = function() {
      x <- cbind(x1 = draw_series(4, 0:9), x2 = draw_series(4, 0:9))
      rownames(x) <- point_names[1:4]
      share <- first_share(stats::cov(x))
      roots <- sqrt(pmax(eigen(stats::cov(x))$values, 0))
      posed(
        "PCA is run on these points, centred but not scaled. What percentage of the variance does
        the first component explain?",
        stated("As a percentage, the first share", share),
        "scaled the columns" = first_share(stats::cor(x)),
        "not centred the columns" = first_share(crossprod(x)),
        "used standard deviations, not variances" = 100 * roots[1] / sum(roots),
        "taken the larger column's own share" = first_share(diag(apply(x, 2, stats::var))),
        "found the second component's share" = 100 - share,
        table = point_table(x),
        working = worked("pca", x = x)
      )
    },
    share_of_covariance = function() {
      x <- draw_square(symmetric = TRUE)
      values <- eigen(x)$values
      posed(
        "PCA is run on two variables with this covariance matrix, without scaling. What percentage
        of the variance does the first component explain?",
        derived("As a percentage", 100 * values[1] / sum(values)),
        "taken the larger variable's own share" = 100 * max(diag(x)) / sum(values),
        "used the correlation matrix" = first_share(stats::cov2cor(x)),
        "found the second component's share" = 100 * values[2] / sum(values),
        "divided by the sum of all four entries" = 100 * values[1] / sum(x),
        "used standard deviations, not variances" = 100 * sqrt(values[1]) / sum(sqrt(values)),
        table = square_table(x),
        working = worked("pca", covariance = x)
      )
    },
    share_when_scaled = function() {
      spreads <- pick(2:7, 2)
      covariance <- pick(2:(prod(spreads) - 2))
      x <- matrix(c(spreads[1]^2, covariance, covariance, spreads[2]^2), 2)
      r <- covariance / prod(spreads)
      posed(
        "Two variables have this covariance matrix. They are standardised, and PCA is run. What
        percentage of the variance does the first component explain?",
        stated("As a percentage, the first share", 50 * (1 + r)),
        "not standardised" = first_share(x),
        "divided the covariance by the variances, not their roots" = 50 * (1 + r / prod(spreads)),
        "given the correlation" = 100 * r,
        "given the squared correlation" = 100 * r^2,
        "found the second component's share" = 50 * (1 - r),
        table = square_table(x),
        working = worked("pca", covariance = x, scale = TRUE)
      )
    },
    cumulative_share = function() {
      values <- draw_variances(5)
      posed(
        say(
          "The eigenvalues of a covariance matrix are {values}. What percentage of the variance do
          the first two components explain together?"
        ),
        derived("As a percentage", 100 * sum(values[1:2]) / sum(values)),
        "squared the eigenvalues" = 100 * sum(values[1:2]^2) / sum(values^2),
        "taken the eigenvalues' square roots" = 100 * sum(sqrt(values[1:2])) / sum(sqrt(values)),
        "counted only the second component" = 100 * values[2] / sum(values),
        "counted only the first component" = 100 * values[1] / sum(values),
        "found what is left unexplained" = 100 * sum(values[3:5]) / sum(values),
        working = worked("pca", variances = values)
      )
    },
    share_of_deviations = function() {
      spreads <- sort(pick(3:25, 4), decreasing = TRUE) / 10
      values <- spreads^2
      posed(
        say(
          "A summary of a PCA of four variables gives the components' standard deviations as
          {spreads}. What percentage of the variance does the second component explain?"
        ),
        derived("Variances are squared deviations", 100 * spreads[2]^2 / sum(spreads^2)),
        "not squared the standard deviations" = 100 * spreads[2] / sum(spreads),
        "given the cumulative percentage" = 100 * sum(values[1:2]) / sum(values),
        "taken the first component" = 100 * values[1] / sum(values),
        "taken the total to be the number of variables" = 100 * values[2] / 4,
        "left the first component out of the total" = 100 * values[2] / sum(values[-1]),
        working = worked("pca", variances = values),
        bounds = c(0, 100)
      )
    },
    share_of_leading = function() {
      p <- pick(6:9)
      values <- sort(pick(11:32, 3), decreasing = TRUE) / 10
      if (sum(values) > p - 0.5 || p - sum(values) > (p - 3) * values[3]) {
        return(NULL)
      }
      posed(
        say(
          "PCA is run on {p} standardised variables. The first three components have the variances
          {values}. What percentage of the variance do the first two leave unexplained?"
        ),
        derived("Each variable has a variance of 1", 100 * (p - values[1] - values[2]) / p),
        "taken the three variances for the total" = 100 * values[3] / sum(values),
        "found what they explain" = 100 * sum(values[1:2]) / p,
        "counted only the third component as unexplained" = 100 * values[3] / p,
        "taken off all three components" = 100 * (p - sum(values)) / p,
        working = worked("pca", variances = values, total = p)
      )
    }
  ),
  scores = calculations(
    "Scores",
    c("SRM", "PA", "MAS-II"),
    work_scores(c(7, 3), c(0.6, NA), center = c(5, 4)),
    centred_score = function() {
      x <- `rownames<-`(
        cbind(x1 = draw_series(4, 0:12), x2 = draw_series(4, 0:12)),
        point_names[1:4]
      )
      # The loadings are these points' own, as a candidate might check.
      first <- eigen(stats::cov(x))$vectors[, 1]
      first <- round(first[1] * sign(first[2]), 2)
      if (abs(first) < 0.3 || abs(first) > 0.9) {
        return(NULL)
      }
      loadings <- c(first, sqrt(1 - first^2))
      working <- worked("scores", x = x, loadings = c(first, NA))
      gaps <- x[1, ] - colMeans(x)
      if (abs(sum(gaps * loadings)) < 1) {
        return(NULL)
      }
      posed(
        say(
          "These points are centred but not scaled. The first component loads {first} on x1, and
          positively on x2. Find the score of P on it."
        ),
        stated("The score of P", working$answer[1]),
        "not centred the point" = sum(x[1, ] * loadings),
        "made the loadings add up to 1, not their squares" = sum(gaps * c(first, 1 - abs(first))),
        "not taken the square root for the second loading" = sum(gaps * c(first, 1 - first^2)),
        "swapped the two loadings" = sum(gaps * rev(loadings)),
        "taken the negative root for the second loading" = sum(gaps * loadings * c(1, -1)),
        table = point_table(x),
        working = working
      )
    },
    standardised_score = function() {
      center <- pick(10:40, 3)
      spread <- pick(c(2, 4, 5, 10), 3)
      row <- center + pick(c(-9:-2, 2:9), 3)
      loadings <- draw_loadings(3)
      working <- worked("scores", x = row, loadings = loadings, center = center, scale = spread)
      if (abs(working$answer[1]) < 0.3) {
        return(NULL)
      }
      posed(
        "PCA is run on three standardised variables. The table has the first component's loadings,
        and one policy's values. Find that policy's score.",
        stated("The score", working$answer[1]),
        "not divided by the standard deviations" = sum((row - center) * loadings),
        "not subtracted the means" = sum(row / spread * loadings),
        "used the raw values" = sum(row * loadings),
        "divided by the variances" = sum((row - center) / spread^2 * loadings),
        "squared the loadings" = sum((row - center) / spread * loadings^2),
        table = new_frame(
          variable = paste0("x", 1:3),
          mean = center,
          "standard deviation" = spread,
          loading = loadings,
          policy = row
        ),
        working = working
      )
    },
    second_score = function() {
      first <- draw_direction()
      second <- c(abs(first[2]), -first[1] * sign(first[2]))
      center <- pick(3:9, 2)
      row <- center + pick(c(-6:-1, 1:6), 2)
      working <- worked("scores", x = row, loadings = second, center = center)
      posed(
        say(
          "Two variables have the means {center}, and are centred but not scaled. The first
          component's loadings are {tuple(first)}. The second loads positively on the first
          variable. Find the second score of the point {tuple(row)}."
        ),
        reasoned(
          working$answer[1],
          say(
            "The loadings {tuple(second)} are the unit vector at right angles to {tuple(first)} that
            starts with a positive number. The score is {shown_number(working$answer[1])}."
          )
        ),
        "found the first score" = sum((row - center) * first),
        "not centred the point" = sum(row * second),
        "swapped the loadings, and changed no sign" = sum((row - center) * second * c(1, -1)),
        "loaded negatively on the first variable" = -working$answer[1],
        working = working
      )
    }
  ),
  loadings = calculations(
    "Loadings, from unit length and right angles",
    c("SRM", "PA", "MAS-II"),
    round(crossprod(fit_pca(USArrests)$rotation), 10),
    unit_length = function() {
      known <- draw_loadings(4)[1:3]
      rest <- derived("The squares add up to 1, which leaves", 1 - sum(known^2))
      posed(
        say(
          "A principal component of four variables loads {known} on the first three. Its fourth
          loading is negative. Find it."
        ),
        derived("The negative root", -sqrt(rest)),
        "not taken the square root" = -rest,
        "taken the positive root" = sqrt(rest),
        "made the loadings add up to 1" = 1 - sum(known),
        "made the loadings add up to 0" = -sum(known),
        "taken the root of the known squares" = -sqrt(sum(known^2)),
        "left out the third loading" = -sqrt(1 - sum(known[1:2]^2)),
        "left out the first loading" = -sqrt(1 - sum(known[2:3]^2)),
        bounds = c(-1, 0)
      )
    },
    right_angle = function() {
      pair <- round(qr.Q(qr(matrix(stats::rnorm(6), 3))), 2)
      if (min(abs(pair)) < 0.25) {
        return(NULL)
      }
      first <- pair[, 1]
      known <- pair[1:2, 2]
      product <- derived("The known part of their inner product", sum(first[1:2] * known))
      # Unit length gives its size too, so the rounded figures must agree.
      if (abs(abs(product / first[3]) / sqrt(1 - sum(known^2)) - 1) > 0.002) {
        return(NULL)
      }
      posed(
        say(
          "The first principal component of three variables has the loadings {tuple(first)}. The
          second loads {known} on the first two variables. Find its third loading."
        ),
        derived("The whole inner product is 0, so the loading is", -product / first[3]),
        "lost a sign in solving" = product / first[3],
        "not divided by the first component's third loading" = -product,
        "made the inner product 1, not 0" = (1 - product) / first[3],
        "made the loadings add up to 1" = 1 - sum(known),
        "multiplied by the third loading, not divided" = -product * first[3],
        "used unit length, and not taken the square root" = 1 - sum(known^2),
        "copied the first component's third loading" = first[3],
        bounds = c(-1, 1)
      )
    },
    loading_of_direction = function() {
      direction <- pick(c(-5:-1, 1:6), 3) * c(0, 1, 1) + c(pick(2:6), 0, 0)
      squares <- derived("The squared length", sum(direction^2))
      posed(
        say(
          "The leading eigenvector of a covariance matrix is a multiple of {tuple(direction)}. Find
          the first component's loading on the first variable, taken as positive."
        ),
        derived("Loadings have unit length", direction[1] / sqrt(squares)),
        "not taken the square root" = direction[1] / squares,
        "made the sizes of the loadings add up to 1" = direction[1] / sum(abs(direction)),
        "given the squared loading" = direction[1]^2 / squares,
        "not scaled the vector" = direction[1],
        "left the first entry out of the length" = direction[1] / sqrt(squares - direction[1]^2),
        "divided by the largest entry" = direction[1] / max(abs(direction)),
        bounds = c(-1, 1)
      )
    },
    rebuilt_value = function() {
      loadings <- draw_direction()
      center <- pick(20:60, 2)
      spread <- pick(3:9, 2)
      score <- pick(c(-25:-8, 8:25)) / 10
      z <- derived("The approximate z-score", score * loadings[2])
      posed(
        say(
          "Two variables with the means {center} and the standard deviations {spread} are
          standardised. The first component has the loadings {tuple(loadings)}, and a row scores
          {score} on it. From that component alone, estimate the row's second variable, in its
          original units."
        ),
        derived("In the original units", center[2] + spread[2] * z),
        "stopped at the z-score" = z,
        "not multiplied by the standard deviation" = center[2] + z,
        "not added the mean" = spread[2] * z,
        "used the first variable's loading" = center[2] + spread[2] * score * loadings[1],
        "divided the score by the loading" = center[2] + spread[2] * score / loadings[2]
      )
    }
  )
)
