# The first number of components whose `values` reach a `share` of their total.
rank_reaching <- function(values, share) {
  which(cumsum(values) / sum(values) >= share)[1]
}

# Falling values whose falls are large up to number `bend`, and small after it.
draw_elbow <- function(size, bend) {
  falls <- c(sort(pick(26:40, bend - 1), TRUE), sort(pick(1:4, size - bend, replace = TRUE), TRUE))
  rev(cumsum(c(pick(8:15), rev(falls))))
}

# The wrong numbers about an elbow at `bend`.
elbow_slips <- function(bend, size) {
  list(
    "stopped before the last large gain" = bend - 1,
    "gone on to the first small gain" = bend + 1,
    "taken the least that is left unexplained, which is always at the end" = size,
    "stopped after the first gain, which is merely the largest" = 2,
    "gone on until the gains are smallest" = size - 1,
    "gone two past the bend" = bend + 2
  )
}

questions_components_rank <- list(
  rank = calculations(
    "How many components",
    c("SRM", "PA", "MAS-II"),
    work_elbow(variances = c(4.2, 2.9, 0.4, 0.3, 0.2)),
    rank_by_share = function() {
      values <- draw_variances(8)
      goal <- pick(c(70, 80, 80, 90))
      running <- cumsum(values)
      rank <- rank_reaching(values, goal / 100)
      if (min(abs(100 * running / sum(values) - goal)) < 0.5) {
        return(NULL)
      }
      total <- derived("The total variance", sum(values))
      short <- derived(
        say("The first {rank - 1} explain"),
        100 * sum(values[seq_len(rank - 1)]) / total
      )
      enough <- derived(say("The first {rank} explain"), 100 * sum(values[1:rank]) / total)
      posed(
        say(
          "The components of a PCA have the variances {values}. What is the least number of them
          that explains at least {goal}% of the variance?"
        ),
        reasoned(rank, say("So {rank} components are needed."), list(short, enough)),
        "stopped just short of the percentage" = rank - 1,
        "squared the variances" = rank_reaching(values^2, goal / 100),
        "used standard deviations, not variances" = rank_reaching(sqrt(values), goal / 100),
        "counted the components that are left out" = 8 - rank,
        "kept each component whose variance is above 1" = sum(values > 1),
        "added up from the smallest" = rank_reaching(rev(values), goal / 100)
      )
    },
    rank_by_elbow = function() {
      bend <- pick(2:4)
      values <- c(sort(pick(20:45, bend), TRUE), sort(pick(1:6, 7 - bend), TRUE)) / 10
      working <- worked("elbow", variances = values)
      if (working$answer != bend || max(-diff(values[1:bend])) > 0.8) {
        return(NULL)
      }
      posed(
        say(
          "The components of a PCA have the variances {values}. You keep those that stand clearly
          above the flat tail of the scree plot. How many do you keep?"
        ),
        reasoned(bend, say("The first {bend} stand above the tail.")),
        !!!elbow_slips(bend, 7),
        working = working
      )
    },
    most_components = function() {
      n <- pick(8:30)
      p <- n + pick(3:40)
      posed(
        say(
          "A table has {n} rows and {p} numeric columns, which are centred. At most how many
          principal components have a variance above zero?"
        ),
        derived("Centring takes one dimension from the rows", min(n - 1, p)),
        "forgotten that centring takes a dimension" = n,
        "counted the columns alone" = p,
        "taken the dimension from the columns" = p - 1,
        "subtracted the rows from the columns" = p - n,
        "taken two dimensions for centring and scaling" = n - 2
      )
    },
    components_of_indicators = function() {
      numbers <- pick(3:8)
      levels <- pick(3:7, 2)
      n <- 100 * pick(2:9)
      posed(
        say(
          "A table of {n} rows has {numbers} numeric columns, and two factors with {levels} levels.
          Every level gets an indicator, and all columns are centred. At most how many principal
          components have a variance above zero?"
        ),
        derived(
          "Each factor's indicators add up to 1",
          numbers + (levels[1] - 1) + (levels[2] - 1)
        ),
        "counted every indicator" = numbers + sum(levels),
        "taken off one column in all" = numbers + sum(levels) - 1,
        "counted each factor once" = numbers + 2,
        "counted the rows" = n - 1,
        "taken off one more for centring" = numbers + sum(levels) - 3
      )
    },
    share_of_scores = function() {
      # One pattern is odd and the other even, so that the scores are centred and uncorrelated.
      first <- c(-1, -1, 1, 1) * c(pick(6:12), pick(1:5))[c(1, 2, 2, 1)]
      second <- pick(1:4) * c(1, -1, -1, 1)
      rows <- sample(4)
      scores <- name_matrix(cbind(first, second)[rows, ], point_names[1:4], c("PC1", "PC2"))
      along <- derived("The first component's squared scores", sum(scores[, 1]^2))
      across <- derived("The second component's squared scores", sum(scores[, 2]^2))
      posed(
        "The table has all the scores from a PCA of two variables. What percentage of the variance
        does the second component explain?",
        derived("As a percentage", 100 * across / (along + across)),
        "not squared the scores" = 100 * sum(abs(second)) / sum(abs(scores)),
        "used standard deviations, not variances" = 100 *
          sqrt(across) /
          sum(sqrt(c(along, across))),
        "found the first component's share" = 100 * along / (along + across),
        "divided by the first component's variance, not the total" = 100 * across / along,
        table = point_table(scores)
      )
    },
    variance_of_score = function() {
      x <- draw_square(symmetric = TRUE)
      w <- draw_direction()
      own <- derived("From the variances", w[1]^2 * x[1] + w[2]^2 * x[4])
      posed(
        say(
          "Two variables have this covariance matrix. A simplified component gives them the weights
          {tuple(w)}. Find its variance."
        ),
        derived("With the covariance", own + 2 * w[1] * w[2] * x[2]),
        "left out the covariance" = own,
        "counted the covariance once" = own + prod(w) * x[2],
        "not squared the weights" = sum(w * diag(x)) + 2 * prod(w) * x[2],
        "given the standard deviation" = sqrt(own + 2 * prod(w) * x[2]),
        "given the covariance the wrong sign" = own - 2 * prod(w) * x[2],
        table = square_table(x),
        bounds = c(0, Inf)
      )
    }
  )
)
