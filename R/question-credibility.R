questions_credibility <- list(
  credibility = calculations(
    "The variances and Z",
    "MAS-II",
    work_credibility(c(120, 180, 150, 400, 330), c("a", "a", "a", "b", "b"), c(10, 12, 15, 20, 15)),
    z_of_variances = function() {
      within <- 100 * pick(4:40)
      between <- pick(c(4, 5, 8, 10, 20, 25))
      exposure <- 10 * pick(2:15, 3)
      k <- derived("The ratio of the variances", within / between)
      total <- derived("The exposure", sum(exposure))
      posed(
        say(
          "The expected process variance is {within} for a unit of exposure, and the variance of the
          hypothetical means is {between}. In three years a group has the exposures {exposure}. Find
          its Buhlmann-Straub credibility Z."
        ),
        derived("Z", total / (total + k)),
        "turned the ratio of the variances upside down" = total / (total + 1 / k),
        "used the number of years for the exposure" = 3 / (3 + k),
        "used the mean exposure" = total / (total + 3 * k),
        "found 1 - Z" = k / (total + k),
        "used standard deviations, not variances" = total / (total + sqrt(k))
      )
    },
    credibility_premium = function() {
      k <- 10 * pick(5:30)
      exposure <- 10 * pick(2:15, 2)
      rate <- 10 * pick(20:50, 2)
      overall <- 10 * pick(10:18)
      own <- derived("The group's mean", sum(exposure * rate) / sum(exposure))
      z <- derived("Z", sum(exposure) / (sum(exposure) + k))
      blend <- function(z, own) z * own + (1 - z) * overall
      posed(
        say(
          "The collective mean loss is {overall} for a unit of exposure, and the expected process
          variance is {k} times the variance of the hypothetical means. Find this group's
          Buhlmann-Straub estimate for a unit of exposure."
        ),
        derived("The estimate", z * own + (1 - z) * overall),
        "swapped Z and 1 - Z" = blend(1 - z, own),
        "averaged the years with no weights" = blend(z, mean(rate)),
        "used the number of years for the exposure" = blend(2 / (2 + k), own),
        "left out the collective mean" = z * own,
        "given the group's own mean" = own,
        table = new_frame(year = 1:2, exposure = exposure, "loss per unit" = rate)
      )
    },
    process_variance = function() {
      exposure <- c(sample(pick(list(c(10, 30), c(20, 30), c(10, 40)))[[1]]), sample(c(20, 60)))
      rate <- c(pick(4:12, 2), pick(9:17, 2))
      group <- c(1, 1, 2, 2)
      first <- c(1, 3)
      second <- c(2, 4)
      means <- derived(
        "Each group's mean",
        (exposure[first] * rate[first] + exposure[second] * rate[second]) /
          (exposure[first] + exposure[second]),
        c("P", "Q")
      )
      squares <- derived("The squares within the groups", sum(exposure * (rate - means[group])^2))
      overall <- stats::weighted.mean(rate, exposure)
      posed(
        "Find the unbiased Buhlmann-Straub estimate of the expected process variance, for a unit of
        exposure.",
        derived("Each group has one degree of freedom", squares / 2),
        "divided by the four rows, not the degrees of freedom" = squares / 4,
        "divided by the rows less one" = squares / 3,
        "not weighted the squares by exposure" = sum((rate - means[group])^2) / 2,
        "measured from the overall mean" = sum(exposure * (rate - overall)^2) / 2,
        "not divided at all" = squares,
        table = new_frame(
          group = c("P", "Q")[group],
          year = c(1, 2, 1, 2),
          exposure = exposure,
          "loss per unit" = rate
        )
      )
    },
    variance_of_means = function() {
      weight <- 10 * pick(2:8, 3)
      means <- pick(5:30, 3)
      within <- 50 * pick(4:16)
      total <- derived("The total exposure", sum(weight))
      overall <- derived("The overall mean", sum(weight * means) / total)
      squares <- derived("The squares between the groups", sum(weight * (means - overall)^2))
      divisor <- derived("The divisor", total - sum(weight^2) / total)
      if (squares < 4 * within) {
        return(NULL)
      }
      posed(
        say(
          "The expected process variance is estimated as {within}. Find the unbiased Buhlmann-Straub
          estimate of the variance of the hypothetical means."
        ),
        derived(
          "Less the process variance for each group but one",
          (squares - 2 * within) / divisor
        ),
        "not taken off the process variance" = squares / divisor,
        "taken off the process variance for all three groups" = (squares - 3 * within) / divisor,
        "divided by the total exposure" = (squares - 2 * within) / total,
        "taken the plain variance of the three means" = stats::var(means),
        "divided by the groups less one" = (squares - 2 * within) / 2,
        table = new_frame(group = c("P", "Q", "R"), exposure = weight, "loss per unit" = means)
      )
    },
    z_of_rows = function() {
      y <- c(draw_series(3, 1:12), draw_series(3, 5:18))
      group <- rep(c("P", "Q"), each = 3)
      within <- mean(tapply(y, group, stats::var))
      spread <- stats::var(tapply(y, group, mean))
      z <- function(within, between = spread - within / 3, n = 3) n / (n + within / between)
      if (spread < within / 2) {
        return(NULL)
      }
      posed(
        "Two policyholders each have one unit of exposure in each of three years. From the unbiased
        nonparametric estimates of both variances, find the Buhlmann credibility Z.",
        stated("Z", z(within)),
        "not taken the process variance off the variance of the means" = z(within, spread),
        "divided the squares within by n, not n - 1" = z(within * 2 / 3),
        "used all six years in Z" = z(within, n = 6),
        "turned the ratio of the variances upside down" = 3 / (3 + (spread - within / 3) / within),
        "found 1 - Z" = 1 - z(within),
        table = new_frame(year = 1:3, "loss of P" = y[1:3], "loss of Q" = y[4:6]),
        working = worked("credibility", y = y, group = group)
      )
    },
    exposure_needed = function() {
      exposure <- 50 * pick(2:12)
      z <- pick(c(0.2, 0.25, 0.4, 0.5))
      goal <- pick(c(0.6, 0.75, 0.8, 0.9))
      k <- derived("The ratio of the variances", exposure * (1 - z) / z)
      posed(
        say(
          "A group with an exposure of {exposure} has a Buhlmann-Straub credibility of {z}. What
          total exposure would give it a credibility of {goal}?"
        ),
        derived("The exposure", k * goal / (1 - goal)),
        "taken Z to be proportional to exposure" = exposure * goal / z,
        "used the square-root rule of limited fluctuation" = exposure * (goal / z)^2,
        "given only the extra exposure" = k * goal / (1 - goal) - exposure,
        "stopped at the ratio of the variances" = k,
        "turned the odds upside down" = k * (1 - goal) / goal,
        "taken 1 - Z to fall in proportion to exposure" = exposure * (1 - z) / (1 - goal),
        bounds = c(exposure, Inf)
      )
    }
  )
)
