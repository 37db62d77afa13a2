# A confusion table's `counts`, as true and false positives and negatives, and the `rates` that one
# might take for another.
draw_confusion <- function() {
  counts <- as.list(c(tp = pick(20:80), fn = pick(10:50), fp = pick(15:90), tn = pick(150:400)))
  rates <- list(
    sensitivity = counts$tp / (counts$tp + counts$fn),
    specificity = counts$tn / (counts$tn + counts$fp),
    precision = counts$tp / (counts$tp + counts$fp),
    accuracy = (counts$tp + counts$tn) / sum(unlist(counts)),
    "false positive rate" = counts$fp / (counts$tn + counts$fp),
    "false negative rate" = counts$fn / (counts$tp + counts$fn),
    "negative predictive value" = counts$tn / (counts$tn + counts$fn)
  )
  table <- new_frame(
    predicted = c("fraud", "honest"),
    "truly fraud" = c(counts$tp, counts$fn),
    "truly honest" = c(counts$fp, counts$tn)
  )
  c(counts, list(rates = rates, table = table))
}

rate_question <- function(drawn, rate, answer) {
  others <- drawn$rates[names(drawn$rates) != rate]
  posed(
    say("Fraud is the positive class. Find this classifier's {rate}, as a fraction of 1."),
    answer,
    !!!slips_for(others, paste("found the", names(others))),
    table = drawn$table
  )
}

# Claims and their predicted probabilities, in no order. A claim tends to get a higher one.
draw_scored <- function(rows, claims) {
  truth <- sample(rep(1:0, c(claims, rows - claims)))
  estimate <- sort(pick(1:19, rows) / 20)[rank(truth + stats::rnorm(rows))]
  table <- new_frame(policy = seq_len(rows), probability = estimate, claim = truth)
  pairs <- outer(estimate[truth == 1], estimate[truth == 0], ">")
  list(truth = truth, estimate = estimate, table = table, pairs = pairs)
}

questions_classification_lift <- list(
  confusion = calculations(
    "The confusion table",
    "MAS-II",
    work_lift(c(1, 1, 0, 1, 0, 0), c(0.9, 0.8, 0.7, 0.4, 0.3, 0.1)),
    sensitivity = function() {
      x <- draw_confusion()
      rate_question(
        x,
        "sensitivity",
        derived("The share of frauds that are caught", x$tp / (x$tp + x$fn))
      )
    },
    specificity = function() {
      x <- draw_confusion()
      rate_question(
        x,
        "specificity",
        derived("The share of honest claims that pass", x$tn / (x$tn + x$fp))
      )
    },
    precision_of_rates = function() {
      base <- pick(2:15) / 100
      caught <- pick(12:19) / 20
      passed <- pick(80:95) / 100
      hits <- derived("The share of claims that are flagged frauds", base * caught)
      alarms <- derived("The share that are flagged but honest", (1 - base) * (1 - passed))
      posed(
        say(
          "Of all claims, {100 * base}% are frauds. A classifier has a sensitivity of {caught} and a
          specificity of {passed}. Find the probability that a claim which it flags is a fraud."
        ),
        derived("The precision", hits / (hits + alarms)),
        "given the sensitivity" = caught,
        "taken the two classes to be equally common" = caught / (caught + 1 - passed),
        "used the specificity as the false positive rate" = hits / (hits + (1 - base) * passed),
        "not divided by the share that is flagged" = hits,
        "found the accuracy" = hits + (1 - base) * passed
      )
    }
  ),
  lift = calculations(
    "ROC, lift and Gini",
    "MAS-II",
    work_lift(c(0, 20, 10, 70), c(10, 15, 25, 50)),
    roc_point = function() {
      drawn <- draw_scored(9, 4)
      cutoff <- mean(sort(drawn$estimate)[pick(3:6) + 0:1])
      flagged <- drawn$estimate > cutoff
      honest <- drawn$truth == 0
      alarms <- reasoned(
        sum(flagged & honest),
        say("Of the 5 policies with no claim, {sum(flagged & honest)} {?is/are} above the cutoff.")
      )
      posed(
        say(
          "A claim (1) is predicted where the probability is above {cutoff}. Find the horizontal
          coordinate of that point on the ROC curve, as it is usually drawn, from (0, 0) to (1, 1)."
        ),
        derived("That is the false positive rate", alarms / 5),
        "given the true positive rate, which is the vertical coordinate" = mean(flagged[!honest]),
        "given the specificity" = 1 - alarms / 5,
        "divided by the predicted claims" = alarms / sum(flagged),
        "divided by all the policies" = alarms / 9,
        "given the share that is predicted to claim" = mean(flagged),
        table = drawn$table
      )
    },
    area_under_curve = function() {
      drawn <- draw_scored(7, 3)
      auc <- mean(drawn$pairs)
      if (auc <= 0.5 || auc == 1) {
        return(NULL)
      }
      flagged <- drawn$estimate > 0.5
      posed(
        "The table has each policy's predicted probability of a claim, and whether it had one (1).
        Find the area under the ROC curve.",
        stated("The area under the curve", auc),
        "counted the pairs that are ranked wrongly" = 1 - auc,
        "found the Gini" = 2 * auc - 1,
        "divided by all 21 pairs of policies" = sum(drawn$pairs) / 21,
        "found the accuracy at a cutoff of 0.5" = mean(flagged == drawn$truth),
        table = drawn$table,
        working = worked("lift", truth = drawn$truth, estimate = drawn$estimate)
      )
    },
    gini_of_curve = function() {
      x <- c(0, sort(pick(1:6, 2)) / 10, 1)
      y <- c(0, sort(pick(4:9, 2)) / 10, 1)
      if (any(diff(diff(y) / diff(x)) > -0.1)) {
        return(NULL)
      }
      width <- diff(x)
      area <- derived("The area, by trapezia", sum(width * (y[1:3] + y[2:4]) / 2))
      posed(
        say(
          "An ROC curve runs in straight lines from (0, 0) through {tuple(c(x[2], y[2]))} and
          {tuple(c(x[3], y[3]))} to (1, 1). Find the Gini coefficient: twice the area between the
          curve and the diagonal."
        ),
        derived("The Gini", 2 * area - 1),
        "given the area under the curve" = area,
        "not doubled the area above the diagonal" = area - 0.5,
        "used rectangles at the higher ends" = 2 * sum(width * y[2:4]) - 1,
        "used rectangles at the lower ends" = 2 * sum(width * y[1:3]) - 1,
        "doubled the area above the curve" = 2 * (1 - area),
        bounds = c(0, 1)
      )
    },
    top_lift = function() {
      claims <- sort(pick(5:90, 5), decreasing = TRUE)
      each <- 100 * pick(2:8)
      top <- derived("The claim rate of the top two fifths", sum(claims[1:2]) / (2 * each))
      overall <- derived("The overall rate", sum(claims) / (5 * each))
      posed(
        "Policies are put into fifths by predicted risk, the highest first. Find the cumulative lift
        of the top 40%: their claim rate as a multiple of the overall rate.",
        derived("The lift", top / overall),
        "taken the second fifth alone" = claims[2] / mean(claims),
        "taken the first fifth alone" = claims[1] / mean(claims),
        "given their share of the claims" = sum(claims[1:2]) / sum(claims),
        "compared them with the other policies, not with all" = mean(claims[1:2]) /
          mean(claims[3:5]),
        "given their claim rate" = top,
        table = new_frame(fifth = 1:5, policies = rep(each, 5), claims = claims)
      )
    },
    lorenz_gini = function() {
      estimate <- 10 * pick(2:12, 4)
      truth <- pick(0:8, 4) * 10 + estimate
      gini <- function(y) 1 - sum(2 * cumsum(y) - y) / (4 * sum(y))
      ordered <- truth[order(estimate)]
      crosses <- any(cumsum(ordered)[1:3] >= sum(truth) * 1:3 / 4)
      if (gini(ordered) < 0.05 || crosses || !is.unsorted(ordered)) {
        return(NULL)
      }
      posed(
        "Four policies have equal exposure. Sort them by predicted loss, the lowest first, and join
        the cumulative shares of policies and of actual loss by straight lines. Find the Gini index:
        twice the area between this Lorenz curve and the diagonal.",
        stated("The Gini", gini(ordered)),
        "sorted by the actual loss" = gini(sort(truth)),
        "accumulated the predicted loss" = gini(sort(estimate)),
        "not doubled the area" = gini(ordered) / 2,
        "given the area under the curve" = (1 - gini(ordered)) / 2,
        "not sorted the policies" = gini(truth),
        table = new_frame(policy = 1:4, predicted = estimate, actual = truth),
        working = worked("lift", truth = truth, estimate = estimate),
        bounds = c(0, 1)
      )
    }
  )
)
