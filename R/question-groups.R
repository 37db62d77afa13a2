draw_regions <- function(rows) {
  sample(rep_len(c("North", "South"), rows))
}

questions_groups <- list(
  summaries = calculations(
    "Sums, means, modes and pivots",
    NULL,
    head(group_summary(claims, policy_id, c(amount, cause), c("sum", "mean", "mode"))),
    total_by_policy = function() {
      policy <- sample(c(1, 1, 1, 2, 2, 3, 3))
      amount <- 10 * pick(2:40, 7)
      policies <- pick(4:6)
      totals <- tapply(amount, policy, sum)
      posed(
        say(
          "A book has {policies} policies, and the table lists all its claims. A feature is each
          policy's total of claims. Find its mean over the book."
        ),
        derived("A policy with no claim has a total of 0", sum(amount) / policies),
        "left out the policies with no claim" = mean(totals),
        "averaged over claims, not policies" = mean(amount),
        "taken each policy's mean claim, not its total" = sum(tapply(amount, policy, mean)) /
          policies,
        "taken each policy's largest claim" = sum(tapply(amount, policy, max)) / policies,
        table = new_frame(policy = policy, amount = amount)
      )
    },
    weighted_group_mean = function() {
      region <- draw_regions(6)
      count <- pick(1:12, 6)
      severity <- 100 * pick(3:25, 6)
      north <- region == "North"
      posed(
        "Each row gives a branch's number of claims and their mean size. Find the mean size of a
        claim in the North.",
        derived("Weighted by claims", sum(count[north] * severity[north]) / sum(count[north])),
        "averaged the branches' means with no weights" = mean(severity[north]),
        "included both regions" = stats::weighted.mean(severity, count),
        "divided by the branches, not the claims" = mean((count * severity)[north]),
        "divided by both regions' claims" = sum((count * severity)[north]) / sum(count),
        table = new_frame(branch = 1:6, region = region, claims = count, "mean size" = severity)
      )
    },
    modal_value = function() {
      region <- draw_regions(12)
      excess <- 50 * pick(1:6, 12, replace = TRUE)
      north <- excess[region == "North"]
      mode_of <- function(x) {
        counts <- table(x)
        if (sum(counts == max(counts)) == 1) as.double(names(which.max(counts))) else NA
      }
      mode <- mode_of(north)
      if (is.na(mode)) {
        return(NULL)
      }
      posed(
        "Another policy in the North has no recorded excess. It is given the mode of its region's
        rows in this table. What excess does it get?",
        reasoned(mode, say("The North's are {sort(north)}, and the commonest is {mode}.")),
        "taken the mode of both regions" = mode_of(excess),
        "taken the median" = stats::median(north),
        "taken the mean, and rounded it" = round(mean(north)),
        "taken the South's mode" = mode_of(excess[region == "South"]),
        "taken the least value" = min(north),
        "taken the largest value" = max(north),
        table = new_frame(region = region, excess = excess)
      )
    },
    pivot_cell = function() {
      region <- draw_regions(9)
      cause <- sample(rep_len(c("fire", "water"), 9))
      amount <- pick(2:30, 9)
      north <- region == "North"
      cell <- north & cause == "water"
      if (!sum(cell) %in% 2:3) {
        return(NULL)
      }
      posed(
        "These claims are pivoted to a row for each region and a column for each cause. A cell is
        that cause's percentage of the region's total amount. Find the cell for North and water.",
        derived("The cell", 100 * sum(amount[cell]) / sum(amount[north])),
        "divided by the total for water" = 100 * sum(amount[cell]) / sum(amount[cause == "water"]),
        "divided by the total of all claims" = 100 * sum(amount[cell]) / sum(amount),
        "counted claims, not amounts" = 100 * sum(cell) / sum(north),
        "taken the cell for fire" = 100 - 100 * sum(amount[cell]) / sum(amount[north]),
        table = new_frame(region = region, cause = cause, amount = amount)
      )
    }
  ),
  encoding = calculations(
    "Mean encoding",
    NULL,
    head(fitted(fit_features(feat_target(feat_plan(mpg ~ cyl), cyl), mtcars))),
    out_of_fold = function() {
      fold <- rep(1:3, each = 3)
      region <- draw_regions(9)
      y <- pick(1:30, 9)
      own <- region == region[1]
      if (sum(own & fold > 1) < 2) {
        return(NULL)
      }
      posed(
        "Region is replaced by the mean of y in that region, out of fold and with no smoothing. What
        value does row 1 get?",
        derived(say("The mean of {region[1]} in folds 2 and 3"), mean(y[own & fold > 1])),
        "used every row of the region, which leaks the outcome" = mean(y[own]),
        "left out the row alone, not its whole fold" = mean(y[own][-1]),
        "used the row's own fold" = mean(y[own & fold == 1]),
        "averaged both regions in the other folds" = mean(y[fold > 1]),
        table = new_frame(row = 1:9, fold = fold, region = region, y = y)
      )
    },
    smoothed = function() {
      n <- pick(3:15)
      smoothing <- pick(c(5, 10, 20, 25))
      own <- 10 * pick(30:90)
      overall <- 10 * pick(20:50)
      weight <- derived("The level's credibility", n / (n + smoothing))
      posed(
        say(
          "A postcode has {n} claims, with a mean of {own}. The mean of all claims is {overall}. The
          postcode is encoded by its mean, smoothed as if it had {smoothing} more claims at the
          overall mean. Find its value."
        ),
        derived("The encoding", weight * own + (1 - weight) * overall),
        "swapped the two weights" = (1 - weight) * own + weight * overall,
        "averaged the two means equally" = (own + overall) / 2,
        "left out the overall mean" = weight * own,
        "not added the extra claims to the divisor" = (n * own + smoothing * overall) / n,
        "not smoothed at all" = own
      )
    },
    unseen_level = function() {
      rows <- 10 * pick(1:12, 3)
      means <- 10 * pick(10:60, 3)
      posed(
        "Make is encoded by its mean outcome in the training rows, which the table sums up. A make
        that training never saw gets the mean outcome of all the training rows. What is that?",
        derived("Each make counts by its rows", sum(rows * means) / sum(rows)),
        "averaged the makes' means with no weights" = mean(means),
        "taken the commonest make's mean" = means[which.max(rows)],
        "taken the rarest make's mean" = means[which.min(rows)],
        "taken the median of the makes' means" = stats::median(means),
        "weighted each make by the inverse of its rows" = stats::weighted.mean(means, 1 / rows),
        table = new_frame(make = c("P", "Q", "R"), rows = rows, mean = means)
      )
    }
  ),
  neighbours = calculations(
    "The nearest rows as a feature, and Bray-Curtis",
    NULL,
    distance_matrix(rbind(P = c(6, 0, 4), Q = c(2, 3, 5)), metric = "braycurtis"),
    neighbour_feature = function() {
      x <- pick(1:30, 7)
      y <- pick(1:25, 7)
      gaps <- abs(x - x[1])
      if (anyDuplicated(gaps)) {
        return(NULL)
      }
      by_gap <- order(gaps)
      nearest <- reasoned(
        y[by_gap[2:4]],
        say("The nearest other rows are {by_gap[2:4]}, at distances of {gaps[by_gap[2:4]]}.")
      )
      posed(
        "A feature of each training row is the mean of y in the three other rows that are nearest to
        it in x. Find it for row 1.",
        derived("The mean of their y", mean(nearest)),
        "let the row be its own neighbour, which leaks its outcome" = mean(y[by_gap[1:3]]),
        "added the row itself to its three neighbours" = mean(y[by_gap[1:4]]),
        "averaged x, not y" = mean(x[by_gap[2:4]]),
        "taken the next three rows of the table" = mean(y[2:4]),
        "measured nearness in y" = mean(y[order(abs(y - y[1]))[2:4]]),
        table = new_frame(row = 1:7, x = x, y = y)
      )
    },
    bray_curtis = function() {
      x <- draw_points(2, 4)
      a <- x[1, ]
      b <- x[2, ]
      gaps <- derived("The sum of the differences", sum(abs(a - b)))
      posed(
        "The table counts two fleets' claims of four kinds. Find their Bray-Curtis dissimilarity:
        the sum of the absolute differences, over the sum of all the counts.",
        derived("Over the sum of all the counts", gaps / sum(c(a, b))),
        "found the similarity, which is 1 less that" = 1 - gaps / sum(x),
        "let the differences cancel" = abs(sum(a - b)) / sum(x),
        "divided by one fleet's total" = gaps / sum(a),
        "divided each kind's difference by its own total" = sum(abs(a - b) / (a + b)),
        "used the Euclidean distance above the line" = sqrt(sum((a - b)^2)) / sum(x),
        table = matrix_table(x, "fleet"),
        "averaged the four kinds' own ratios" = mean(abs(a - b) / (a + b)),
        bounds = c(0, 1)
      )
    }
  )
)
