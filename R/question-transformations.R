questions_transformations <- list(
  scale = calculations(
    "z-scores",
    "PA",
    work_scale(c(18, 22, 25, 31, 44)),
    z_score = function() {
      x <- draw_series(5, 19:60)
      center <- derived("The mean", mean(x))
      squares <- derived("The sum of squared deviations", sum((x - center)^2))
      spread <- derived("The standard deviation", sqrt(squares / (5 - 1)))
      posed(
        say(
          "Five drivers are aged {x}. Age is standardised with the sample standard deviation. Find
          the z-score of the driver aged {x[1]}."
        ),
        derived("The z-score", (x[1] - center) / spread),
        "divided the sum of squares by n, not n - 1" = (x[1] - center) / sqrt(squares / 5),
        "divided by the variance, not its square root" = (x[1] - center) / spread^2,
        "not subtracted the mean" = x[1] / spread,
        "subtracted the age from the mean" = (center - x[1]) / spread,
        "not divided the sum of squares by n - 1" = (x[1] - center) / sqrt(squares)
      )
    },
    z_new_row = function() {
      x <- draw_series(4, 5:30)
      new <- pick(setdiff(2:40, x))
      center <- derived("The training mean", mean(x))
      spread <- derived("The training standard deviation", sqrt(sum((x - center)^2) / (4 - 1)))
      posed(
        say(
          "In the training data, four vehicles are worth {x} thousand. A model is fitted to their
          z-scores, by the sample standard deviation. What value does the model get for a new
          vehicle worth {new} thousand?"
        ),
        derived("A new row is standardised as the training rows were", (new - center) / spread),
        "let the new vehicle into the mean and the deviation" = scale(c(new, x))[1],
        "divided the sum of squares by n, not n - 1" = (new - center) / (spread * sqrt(3 / 4)),
        "divided by the variance, not its square root" = (new - center) / spread^2,
        "not subtracted the mean" = new / spread,
        "scaled by the range" = (new - min(x)) / diff(range(x))
      )
    },
    z_from_sums = function() {
      n <- pick(6:10)
      x <- draw_series(n, 1:20)
      total <- sum(x)
      squares <- sum(x^2)
      center <- derived("The mean", total / n)
      variance <- derived("The sample variance", (squares - n * center^2) / (n - 1))
      posed(
        say(
          "The values of a variable in {n} rows add up to {total}, and their squares to {squares}.
          Using the sample standard deviation, find the z-score of the value {x[1]}."
        ),
        derived("The z-score", (x[1] - center) / sqrt(variance)),
        "divided by n, not n - 1" = (x[1] - center) / sqrt(variance * (n - 1) / n),
        "divided by the variance, not its square root" = (x[1] - center) / variance,
        "taken squares about 0, not about the mean" = (x[1] - center) / sqrt(squares / (n - 1)),
        "divided by the standard error of the mean" = (x[1] - center) / sqrt(variance / n)
      )
    },
    z_undone = function() {
      center <- pick(30:50)
      variance <- pick(4:12)^2
      z <- pick(c(-18:-3, 3:18)) / 10
      posed(
        say(
          "A cluster's centre is {z} on a standardised variable, whose mean is {center} and whose
          variance is {variance}. What is the centre in the variable's own units?"
        ),
        derived("Undoing the z-score", center + z * sqrt(variance)),
        "multiplied by the variance, not its square root" = center + z * variance,
        "not added the mean back" = z * sqrt(variance),
        "added the mean before multiplying" = (center + z) * sqrt(variance),
        "lost the sign of the z-score" = center - z * sqrt(variance),
        "divided by the standard deviation" = center + z / sqrt(variance)
      )
    }
  ),
  percentile = calculations(
    "Percentiles",
    "PA",
    work_scale(c(18, 22, 22, 31, 44))$tables,
    percentile_of_rows = function() {
      x <- pick(1:12, pick(7:11), replace = TRUE)
      value <- x[anyDuplicated(x)]
      if (length(value) == 0 || value == min(x)) {
        return(NULL)
      }
      below <- reasoned(sum(x < value), say("The values below {value} are {sort(x[x < value])}."))
      posed(
        say(
          "The ages of {length(x)} vehicles are {x}. A feature replaces each age by the percentage
          of the vehicles that are strictly younger. Find it for an age of {value}."
        ),
        derived("The percentile", 100 * below / length(x)),
        "counted the vehicles of the same age too" = 100 * mean(x <= value),
        "counted the older vehicles" = 100 * mean(x > value),
        "counted each distinct age once" = 100 * mean(unique(x) < value),
        "placed the age within the range, not among the rows" = 100 *
          (value - min(x)) /
          diff(range(x)),
        "divided by n - 1" = 100 * below / (length(x) - 1)
      )
    },
    percentile_of_exposure = function() {
      power <- pick(seq(40, 130, 10), 5)
      exposure <- 10 * pick(1:15, 5)
      value <- sort(power)[pick(3:4)]
      lower <- power < value
      below <- derived(say("The exposure with less than {value} kW"), sum(exposure[lower]))
      posed(
        say("What percentage of the exposure has an engine power strictly below {value} kW?"),
        derived("The percentile", 100 * below / sum(exposure)),
        "counted rows, not exposure" = 100 * mean(lower),
        "included the power itself" = 100 * sum(exposure[power <= value]) / sum(exposure),
        "counted the higher powers" = 100 * sum(exposure[power > value]) / sum(exposure),
        "divided by the remaining exposure, not all of it" = 100 * below / sum(exposure[!lower]),
        table = new_frame(power = power, exposure = exposure),
        "counted rows, and included the power itself" = 100 * mean(power <= value),
        bounds = c(0, 100)
      )
    }
  ),
  rates = calculations(
    "Rates, ages and ratios",
    "PA",
    with(
      policies,
      c(right = sum(claim_count) / sum(exposure), wrong = mean(claim_count / exposure))
    ),
    pooled_rate = function() {
      claims <- pick(0:3, 5, replace = TRUE)
      months <- pick(c(3, 4, 6, 9, 12), 5, replace = TRUE)
      years <- derived("The exposure in years", sum(months) / 12)
      posed(
        "Five fleet policies were in force for the months shown. Find the portfolio's claims per
        year of exposure.",
        derived("A rate is a ratio of sums", sum(claims) / years),
        "averaged the policies' own rates" = mean(12 * claims / months),
        "divided by the number of policies" = mean(claims),
        "left the exposure in months" = sum(claims) / sum(months),
        "counted the policies with a claim, not the claims" = sum(claims > 0) / years,
        table = new_frame(policy = 1:5, months = months, claims = claims)
      )
    },
    relativity = function() {
      policies <- 100 * pick(4:12, 2)
      exposure <- policies * pick(5:9, 2) / 10
      claims <- pick(20:90, 2)
      rate <- derived("The claim frequencies", claims / exposure, c("urban", "rural"))
      posed(
        "Find the claim frequency of urban policies, per year of exposure, as a multiple of that of
        rural ones.",
        derived("The relativity", rate[1] / rate[2]),
        "compared the counts, with no exposure" = claims[1] / claims[2],
        "divided by policies, not exposure" = claims[1] / policies[1] / (claims[2] / policies[2]),
        "divided rural by urban" = rate[2] / rate[1],
        "compared urban with the whole portfolio" = rate[1] / (sum(claims) / sum(exposure)),
        table = new_frame(
          area = c("urban", "rural"),
          policies = policies,
          exposure = exposure,
          claims = claims
        )
      )
    },
    completed_age = function() {
      year <- pick(1996:2005, 4)
      month <- pick(1:12, 4)
      start <- pick(4:9)
      # Birthdays fall on the 15th and policies start on the 1st, so no two dates coincide.
      exact <- 2025 - year + (start - month - 0.5) / 12
      age <- derived(
        "Each age, less 1 if that year's birthday is still to come",
        2025 - year - (month >= start)[1:4],
        1:4
      )
      posed(
        say(
          "Four drivers start policies on 1 {month.name[start]} 2025. A feature is each one's age
          then, in completed years. Find the sum of the four ages."
        ),
        derived("The sum", sum(age)),
        "subtracted the years, and ignored the birthdays" = sum(2025 - year),
        "taken the age at the next birthday" = sum(age + 1),
        "taken the age at the nearest birthday" = sum(round(exact)),
        "taken the age on 1 January" = sum(2024 - year),
        table = new_frame(driver = 1:4, born = paste(15, month.name[month], year))
      )
    },
    mean_ratio = function() {
      loan <- 10 * pick(6:30, 4)
      value <- loan + 10 * pick(2:25, 4)
      ratio <- derived("Each loan over its value", loan / value, 1:4)
      posed(
        "A feature is each mortgage's loan divided by the value of its property. Find the mean of
        this feature over the four mortgages.",
        derived("The mean", mean(ratio)),
        "divided the total loan by the total value" = sum(loan) / sum(value),
        "divided each value by its loan" = mean(value / loan),
        "taken the median" = stats::median(ratio),
        "added the ratios, and not divided by four" = sum(ratio),
        "found the share that is not borrowed" = 1 - mean(ratio),
        table = new_frame(mortgage = 1:4, loan = loan, value = value),
        "divided each loan by the loan plus the value" = mean(loan / (loan + value)),
        "inverted the mean of value over loan" = 1 / mean(value / loan),
        bounds = c(0, 1)
      )
    }
  ),
  indicators = calculations(
    "Indicators and combined factors",
    "PA",
    head(fitted(fit_features(feat_onehot(feat_plan(~Species), Species), iris))),
    indicator_count = function() {
      levels <- pick(3:9, 3)
      numbers <- pick(2:5)
      posed(
        say(
          "A linear model has an intercept, {numbers} numeric predictors, and three factors with
          {levels} levels. It has no interactions. How many coefficients does it estimate?"
        ),
        derived("Each factor loses its base level", 1 + numbers + sum((levels - 1))),
        "kept an indicator for every level" = 1 + numbers + sum(levels),
        "left out the intercept" = numbers + sum(levels - 1),
        "counted each factor once" = 1 + numbers + 3,
        "dropped one level in all, not one of each factor" = numbers + sum(levels),
        "left out the numeric predictors" = 1 + sum(levels - 1)
      )
    },
    combined_levels = function() {
      levels <- pick(3:7, 2)
      empty <- pick(2:4)
      cells <- derived("The combinations that occur", levels[1] * levels[2] - empty)
      posed(
        say(
          "Region has {levels[1]} levels and vehicle type has {levels[2]}. They are combined into
          one factor, with a level for each combination that occurs. All but {empty} occur. How many
          indicators does this factor need, in a model with an intercept?"
        ),
        derived("One level is the base", cells - 1),
        "kept an indicator for the base level" = cells,
        "counted the combinations that do not occur" = prod(levels) - 1,
        "counted the two factors' own indicators" = sum(levels - 1),
        "counted only the terms of an interaction" = prod(levels - 1),
        "added the levels, not multiplied them" = sum(levels) - 1
      )
    },
    rebased = function() {
      effects <- 5 * pick(c(-12:-2, 2:16), 2)
      intercept <- 10 * pick(20:40)
      posed(
        say(
          "A linear model of cost by region has the base level North. Its intercept is {intercept},
          and the indicators of East and West have the coefficients {effects}. It is refitted with
          East as the base level. What is West's coefficient then?"
        ),
        derived("A coefficient is a difference from the base", effects[2] - effects[1]),
        "thought that the coefficient does not change" = effects[2],
        "subtracted West from East" = effects[1] - effects[2],
        "added the two coefficients" = sum(effects),
        "found West's fitted cost" = intercept + effects[2],
        "found North's new coefficient" = -effects[1]
      )
    }
  ),
  bins = calculations(
    "Bins",
    "PA",
    work_bins(c(18, 22, 25, 31, 40, 62), 2, "supervised", y = c(9, 8, 7, 3, 2, 4)),
    width_cut = function() {
      x <- sort(pick(18:80, 8))
      bins <- pick(3:5)
      width <- derived("The width", (x[8] - x[1]) / bins)
      posed(
        say(
          "The ages {x} are put into {bins} bins of equal width, which span their range. Where is
          the cut between the second bin and the third?"
        ),
        derived("The second cut", x[1] + 2 * width),
        "found the first cut" = x[1] + width,
        "not added the lowest age" = 2 * width,
        "started the bins at 0" = 2 * x[8] / bins,
        "divided the range by the number of cuts" = x[1] + 2 * (x[8] - x[1]) / (bins - 1),
        "found the top of the third bin" = x[1] + 3 * width
      )
    },
    width_mean = function() {
      x <- sort(pick(1:40, 9))
      y <- pick(1:20, 9, replace = TRUE)
      cut <- derived("The last bin starts at", x[9] - (x[9] - x[1]) / 3)
      last <- x > cut
      if (cut %in% x || !sum(last) %in% c(2, 4, 5)) {
        return(NULL)
      }
      posed(
        "Split x into three bins of equal width, which span its range. A model predicts the mean of
        y in each bin. What does it predict in the highest bin?",
        derived("The mean of y there", mean(y[x > cut])),
        "made bins with equal numbers of rows" = mean(y[7:9]),
        "averaged x, not y" = mean(x[last]),
        "taken the lowest bin" = mean(y[x < x[1] + (x[9] - x[1]) / 3]),
        "added y, and not averaged it" = sum(y[last]),
        "averaged over all the rows" = mean(y),
        table = new_frame(x = x, y = y)
      )
    },
    weight_rate = function() {
      third <- 10 * pick(8:15)
      sizes <- sample(1:3)
      parts <- lapply(sizes, function(size) {
        diff(c(0, sort(pick(1:(third / 10 - 1), size - 1)), third / 10))
      })
      exposure <- 10 * unlist(parts)
      claims <- stats::rpois(6, exposure / 7) + 1
      bin <- rep(1:3, sizes)
      first <- reasoned(
        claims[bin == 1],
        say("A third of the exposure is {third}, which takes the first {sizes[1]} age{?s}.")
      )
      posed(
        "Vehicle age is put into three bins of equal exposure. Find the claims per unit of exposure
        in the bin of the newest vehicles.",
        derived("The bin's rate", sum(first) / third),
        "made bins of equal width" = sum(claims[1:2]) / sum(exposure[1:2]),
        "averaged the ages' own rates" = mean((claims / exposure)[bin == 1]),
        "taken the bin of the oldest vehicles" = sum(claims[bin == 3]) / third,
        "divided by all the exposure" = sum(first) / sum(exposure),
        "found the rate of the whole table" = sum(claims) / sum(exposure),
        table = new_frame(age = 1:6, exposure = exposure, claims = claims)
      )
    },
    best_cut = function() {
      y <- pick(1:6, 5, replace = TRUE) + 4 * (1:5 > pick(2:3))
      left_over <- function(cut, sums = squares_about_mean) sums(y[1:cut]) + sums(y[-(1:cut)])
      each <- vapply(1:4, left_over, 0)
      best <- which.min(each)
      working <- worked("bins", x = 1:5, bins = 2, method = "supervised", y = y)
      posed(
        "One cut on x makes two bins, each of which predicts its mean of y. Find the least residual
        sum of squares that any cut gives.",
        stated("The least sum of squares", each[best]),
        "taken the second-best cut" = sort(each)[2],
        "made no cut" = squares_about_mean(y),
        "found the fall in the sum of squares" = squares_about_mean(y) - each[best],
        "not squared the residuals" = left_over(best, function(y) sum(abs(y - mean(y)))),
        "divided by the number of rows" = each[best] / 5,
        table = new_frame(x = 1:5, y = y),
        working = working
      )
    }
  ),
  logs = calculations(
    "Undoing a logarithm",
    "PA",
    exp(7 + c(median = 0, mean = 0.8^2 / 2)),
    lognormal_mean = function() {
      intercept <- pick(40:60) / 10
      slope <- pick(2:8) / 100
      age <- pick(5:15)
      spread <- pick(c(6:9, 11:13)) / 10
      center <- derived("The predicted logarithm", intercept + slope * age)
      posed(
        say(
          "The natural logarithm of a claim is {intercept} + {slope} times the vehicle's age, plus a
          normal error with a standard deviation of {spread}. Find the expected claim at age {age}."
        ),
        derived("The mean of a lognormal", exp(center + spread^2 / 2)),
        "taken exp() alone, which gives the median" = exp(center),
        "not squared the standard deviation" = exp(center + spread / 2),
        "not halved the variance" = exp(center + spread^2),
        "subtracted the correction" = exp(center - spread^2 / 2),
        "stayed on the scale of logarithms" = center + spread^2 / 2
      )
    },
    log_effect = function() {
      slope <- pick(3:12) / 100
      years <- pick(4:9)
      posed(
        say(
          "In a linear model of the natural logarithm of a claim, the coefficient of a building's
          age is {slope}. By what percentage does the predicted claim rise with {years} more years?"
        ),
        derived("Effects multiply", 100 * (exp(slope * years) - 1)),
        "read the change in the logarithm as a percentage" = 100 * slope * years,
        "not subtracted 1" = 100 * exp(slope * years),
        "found the effect of one year" = 100 * (exp(slope) - 1),
        "added the years' percentages, not compounded them" = 100 * years * (exp(slope) - 1),
        "raised 10 to the power, not e" = 100 * (10^(slope * years) - 1)
      )
    }
  )
)
