entropy_of <- function(counts, base = 2) {
  shares <- counts[counts > 0] / sum(counts)
  -sum(shares * log(shares, base))
}

# Counts of claims by area, their `working`, and each area's own `entropies`.
draw_two_way <- function() {
  x <- name_matrix(matrix(5 * pick(1:12, 4), 2), c("urban", "rural"), c("claim", "none"))
  working <- worked("information", x = x, base = 2)
  list(
    x = x,
    table = matrix_table(x, "area"),
    working = working,
    entropies = apply(x, 1, entropy_of),
    bits = as.list(working$answer)
  )
}

questions_selection <- list(
  correlation = calculations(
    "Correlation",
    "SRM",
    work_correlation(c(1, 2, 4, 5), c(3, 4, 4, 9)),
    correlation_of_rows = function() {
      x <- draw_series(5, 1:9)
      y <- draw_series(5, 1:12)
      working <- worked("correlation", x = x, y = y)
      r <- working$answer
      posed(
        "Find the sample correlation of x and y.",
        stated("The correlation", r),
        "found the covariance" = stats::cov(x, y),
        "found the slope of y on x" = stats::cov(x, y) / stats::var(x),
        "squared the correlation" = r^2,
        "not subtracted the means" = sum(x * y) / sqrt(sum(x^2) * sum(y^2)),
        "divided the covariance by n, and the variances by n - 1" = r * 4 / 5,
        table = new_frame(x = x, y = y),
        working = working,
        "lost the sign of the products" = -r,
        "divided by the variances, not their roots" = r / (stats::sd(x) * stats::sd(y)),
        bounds = c(-1, 1)
      )
    },
    correlation_of_sums = function() {
      n <- pick(c(5, 8, 10))
      x <- draw_series(n, 1:15)
      y <- draw_series(n, 1:15)
      sums <- c(sum(x), sum(y), sum(x^2), sum(y^2), sum(x * y))
      xx <- derived("The squares of x about its mean", sums[3] - sums[1]^2 / n)
      yy <- derived("The squares of y about its mean", sums[4] - sums[2]^2 / n)
      xy <- derived("The products about the means", sums[5] - sums[1] * sums[2] / n)
      posed(
        say("The table has sums over {n} rows. Find the correlation of x and y."),
        derived("The correlation", xy / sqrt(xx * yy)),
        "not corrected the sums for the means" = sums[5] / sqrt(sums[3] * sums[4]),
        "found the slope of y on x" = xy / xx,
        "found the covariance" = xy / (n - 1),
        "squared the correlation" = xy^2 / (xx * yy),
        "corrected only the sum of products" = xy / sqrt(sums[3] * sums[4]),
        table = new_frame(
          "sum of" = c("x", "y", "x squared", "y squared", "x times y"),
          value = sums
        ),
        "subtracted the products the other way" = -xy / sqrt(xx * yy),
        bounds = c(-1, 1)
      )
    }
  ),
  information = calculations(
    "Entropy and mutual information",
    NULL,
    work_information(rbind(c(30, 10), c(5, 15)), base = 2),
    entropy = function() {
      x <- name_matrix(
        matrix(5 * pick(1:8, 6), 2),
        c("urban", "rural"),
        c("none", "small", "large")
      )
      working <- worked("information", x = x, base = 2)
      bits <- working$answer[["entropy"]]
      shares <- colSums(x) / sum(x)
      posed(
        "The table counts policies by area and by outcome. Find the entropy of the outcome, in
        bits.",
        reasoned(bits, say("The entropy of the outcome is {shown_number(bits)} bits.")),
        "used natural logarithms" = bits * log(2),
        "found the entropy of area" = entropy_of(rowSums(x)),
        "found the entropy of the six cells" = entropy_of(x),
        "not weighted each logarithm by its share" = -sum(log2(shares)),
        "found the Gini impurity" = 1 - sum(shares^2),
        table = matrix_table(x, "area"),
        working = working,
        "used logarithms to base 10" = bits * log10(2),
        bounds = c(0, log2(3))
      )
    },
    conditional_entropy = function() {
      drawn <- draw_two_way()
      bits <- drawn$bits$conditional_entropy
      posed(
        "The table counts policies. Find the conditional entropy of the outcome given area, in
        bits.",
        reasoned(bits, say("The conditional entropy is {shown_number(bits)} bits.")),
        "averaged the areas' entropies with no weights" = mean(drawn$entropies),
        "added the areas' entropies" = sum(drawn$entropies),
        "conditioned area on the outcome" = entropy_of(drawn$x) - drawn$bits$entropy,
        "used natural logarithms" = bits * log(2),
        "found the outcome's own entropy" = drawn$bits$entropy,
        "found the mutual information" = drawn$bits$mutual_information,
        table = drawn$table,
        working = drawn$working,
        bounds = c(0, 1)
      )
    },
    mutual_information = function() {
      drawn <- draw_two_way()
      bits <- drawn$bits$mutual_information
      # A small difference of two entropies would be lost in their rounding.
      if (bits < 0.1) {
        return(NULL)
      }
      posed(
        "The table counts policies. Find the mutual information of area and the outcome, in bits.",
        reasoned(bits, say("The mutual information is {shown_number(bits)} bits.")),
        "averaged the areas' entropies with no weights" = drawn$bits$entropy -
          mean(drawn$entropies),
        "stopped at the conditional entropy" = drawn$bits$conditional_entropy,
        "used natural logarithms" = bits * log(2),
        "subtracted from the entropy of area" = entropy_of(rowSums(drawn$x)) -
          drawn$bits$conditional_entropy,
        "stopped at the outcome's entropy" = drawn$bits$entropy,
        table = drawn$table,
        working = drawn$working
      )
    }
  ),
  models = calculations(
    "How many models a search fits",
    "SRM",
    work_selection(mpg ~ wt + hp + qsec, mtcars, "forward"),
    forward_count = function() {
      p <- pick(5:14)
      posed(
        say(
          "Forward stepwise selection runs from the model with no predictor to the one with all {p}.
          How many models does it fit, counting both of those?"
        ),
        derived(say("The null model, and then {p}, {p - 1}, ..., 1"), 1 + p * (p + 1) / 2),
        "left out the null model" = p * (p + 1) / 2,
        "counted every subset" = 2^p,
        "counted only the best model of each size" = p + 1,
        "used p - 1 for p + 1" = 1 + p * (p - 1) / 2,
        "tried every predictor at every step" = 1 + p^2
      )
    },
    extra_count = function() {
      p <- pick(5:10)
      steps <- derived("Backward selection fits", 1 + p * (p + 1) / 2)
      posed(
        say(
          "There are {p} predictors. How many more models does best subset selection fit than
          backward stepwise selection, if each includes the null and the full model?"
        ),
        derived("The difference", 2^p - steps),
        "left one model out of the backward search" = 2^p - steps + 1,
        "left the null model out of the subsets" = 2^p - 1 - steps,
        "counted one backward model of each size" = 2^p - p - 1,
        "given the number of subsets" = 2^p,
        "given the number of backward models" = steps
      )
    },
    stopped_count = function() {
      p <- pick(8:20)
      size <- pick(3:5)
      tried <- p - seq_len(size) + 1
      posed(
        say(
          "Forward stepwise selection has {p} predictors to choose from, and is stopped once the
          model has {size}. How many models has it fitted, counting the null model?"
        ),
        derived("Each step tries the predictors that are left", 1 + sum(tried)),
        "left out the null model" = sum(tried),
        "tried every predictor at every step" = 1 + size * p,
        "counted every subset of up to that size" = sum(choose(p, 0:size)),
        "run the search to its end" = 1 + p * (p + 1) / 2,
        "taken one step too many" = 1 + sum(tried) + p - size
      )
    },
    subset_count = function() {
      p <- pick(7:15)
      pairs <- derived("Models with two predictors", p * (p - 1) / 2)
      triples <- derived("Models with three", p * (p - 1) * (p - 2) / 6)
      posed(
        say(
          "Best subset selection among {p} predictors is limited to models with at most three. How
          many models does it fit, counting the null model?"
        ),
        derived("With those of none and of one", 1 + p + pairs + triples),
        "left out the null model" = p + pairs + triples,
        "counted only the models with three" = triples,
        "counted each order of the predictors" = 1 + p + 2 * pairs + 6 * triples,
        "counted a forward search" = 1 + 3 * p - 3,
        "ignored the limit" = 2^p
      )
    }
  )
)
