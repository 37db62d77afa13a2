# The residual sums of squares of every model of three or four predictors, from a correlated table.
draw_subsets <- function(p) {
  x <- matrix(stats::rnorm(12 * p), 12) %*% matrix(stats::runif(p^2, -1, 1), p)
  y <- stats::rnorm(12) + x %*% stats::runif(p, -1, 1)
  sets <- unlist(lapply(0:p, function(size) utils::combn(p, size, simplify = FALSE)), FALSE)
  rss <- vapply(sets, function(set) sum(stats::.lm.fit(cbind(1, x[, set]), y)$residuals^2), 0)
  names <- vapply(sets, function(set) paste(sprintf("x%d", set), collapse = "+"), "")
  stats::setNames(round(rss / rss[1] * 10 * pick(30:90)), replace(names, 1, "1"))
}

terms_of_subset <- function(name) {
  setdiff(strsplit(name, "+", fixed = TRUE)[[1]], "1")
}

subset_table <- function(rss) {
  new_frame(predictors = c("none", gsub("+", ", ", names(rss)[-1], fixed = TRUE)), RSS = rss)
}

# The model that a search has at each size, from 0 to the most.
search_path <- function(rss, direction) {
  sets <- lapply(names(rss), terms_of_subset)
  sizes <- 0:max(lengths(sets))
  path <- character()
  for (size in if (direction == "backward") rev(sizes) else sizes) {
    last <- terms_of_subset(c("1", path)[length(path) + 1])
    nested <- vapply(sets, function(set) all(set %in% last) || all(last %in% set), TRUE)
    allowed <- lengths(sets) == size & (nested | direction == "exhaustive")
    path <- c(path, names(which.min(rss[allowed])))
  }
  if (direction == "backward") rev(path) else path
}

# Which two predictors a search has. They must differ from those of the other searches.
pair_question <- function(direction, text) {
  rss <- draw_subsets(4)
  searches <- c(forward = "forward", backward = "backward", "through every subset" = "exhaustive")
  paths <- lapply(searches, search_path, rss = rss)
  pairs <- vapply(paths, `[`, "", 3)
  own <- searches == direction
  if (anyDuplicated(rss) || sum(pairs == pairs[own]) > 1) {
    return(NULL)
  }
  path <- paths[[which(own)]]
  visited <- path[if (direction == "forward") 2:3 else 4:3]
  kept <- paste0(gsub("+", ", ", visited, fixed = TRUE), " (", rss[visited], ")")
  singles <- names(sort(rss[2:5]))
  others <- setdiff(names(rss)[6:11], pairs[own])
  posed(
    paste("The table has the residual sum of squares of every linear model.", text),
    reasoned(
      terms_of_subset(pairs[own]),
      say(switch(
        direction,
        forward = "The best single predictor is {kept[1]}. The best pair that holds it is
        {kept[2]}.",
        backward = "The best three are {kept[1]}. The best pair among them is {kept[2]}."
      ))
    ),
    !!!slips_for(lapply(pairs[!own], terms_of_subset), paste("searched", names(searches)[!own])),
    "taken the two that are best alone" = sort(singles[1:2]),
    "taken the two that the search leaves out" = setdiff(
      sort(singles),
      terms_of_subset(pairs[own])
    ),
    "taken the pair of highest RSS" = terms_of_subset(names(which.max(rss[6:11]))),
    !!!slips_for(lapply(others, terms_of_subset), rep("compared the wrong rows of the table", 5)),
    table = subset_table(rss)
  )
}

# A model of `d` predictors in `n` rows, within a full one of `p`.
draw_fit <- function() {
  d <- pick(2:4)
  full <- 10 * pick(12:30)
  rss <- full + 10 * pick(3:9)
  list(
    n = pick(15:30),
    d = d,
    p = d + pick(2:4),
    rss = rss,
    full = full,
    tss = rss + 10 * pick(10:50)
  )
}

questions_selection_criteria <- list(
  searches = calculations(
    "Forward, backward and exhaustive paths",
    "SRM",
    work_selection(mpg ~ wt + hp + qsec, mtcars, "backward", "bic"),
    forward_pair = function() {
      pair_question(
        "forward",
        "Which two predictors are in the model after two steps of forward selection?"
      )
    },
    backward_pair = function() {
      pair_question(
        "backward",
        "Which two predictors are left after two steps of backward selection?"
      )
    },
    greedy_gap = function() {
      rss <- draw_subsets(4)
      paths <- lapply(c("forward", "backward", "exhaustive"), search_path, rss = rss)
      pairs <- rss[vapply(paths, `[`, "", 3)]
      if (anyDuplicated(rss) || pairs[1] == pairs[3]) {
        return(NULL)
      }
      found <- reasoned(
        pairs[c(1, 3)],
        say(
          "Forward selection takes {paths[[1]][2]}, and then has {names(pairs)[1]}. The best of all
          six pairs is {names(pairs)[3]}."
        )
      )
      posed(
        "The table has the residual sum of squares of every linear model. Forward selection and best
        subset selection each find a model of two predictors. How much higher is the former's RSS?",
        derived("The difference", found[1] - found[2]),
        "searched backward" = pairs[2] - pairs[3],
        "given the RSS of forward selection's model" = pairs[1],
        "given the RSS of the best subset" = pairs[3],
        "compared the models of three predictors" = rss[paths[[1]][4]] - rss[paths[[3]][4]],
        "stopped forward selection after one step" = rss[paths[[1]][2]] - pairs[3],
        table = subset_table(rss)
      )
    },
    forward_aic = function() {
      rss <- draw_subsets(3)
      n <- pick(c(20, 25, 30))
      score <- function(direction, cost = 2, extra = 1) {
        min(n * log(rss[search_path(rss, direction)] / n) + cost * (0:3 + extra))
      }
      if (anyDuplicated(rss) || min(rss) < 2 * n) {
        return(NULL)
      }
      aic <- score("forward")
      posed(
        say(
          "These linear models were fitted to {n} rows. Take AIC as {math('n ln(RSS / n) + 2k')},
          where k counts the coefficients, the intercept too. Forward selection runs to the full
          model. Find the least AIC among the four models on its path."
        ),
        stated("The least AIC on the path", aic),
        "searched through every subset" = score("exhaustive"),
        "used BIC's penalty" = score("forward", log(n)),
        "not counted the intercept" = score("forward", 2, 0),
        "left out the penalty" = score("forward", 0),
        "not divided RSS by n" = aic + n * log(n),
        table = subset_table(rss),
        working = worked("selection", x = rss, n = n, direction = "forward", criterion = "aic")
      )
    }
  ),
  criteria = calculations(
    "AIC, BIC, Cp and adjusted R-squared",
    "SRM",
    work_selection(mpg ~ wt + hp + qsec, mtcars, "exhaustive", "cp"),
    aic_of_likelihood = function() {
      likelihood <- -pick(200:600) / 10
      d <- pick(3:7)
      n <- 10 * pick(5:20)
      posed(
        say(
          "A Poisson regression with an intercept and {d} numeric predictors is fitted to {n} rows.
          Its log-likelihood is {likelihood}. Find its AIC."
        ),
        derived("With the intercept", -2 * likelihood + 2 * (d + 1)),
        "used BIC's penalty" = -2 * likelihood + log(n) * (d + 1),
        "not counted the intercept" = -2 * likelihood + 2 * d,
        "not doubled the log-likelihood" = -likelihood + 2 * (d + 1),
        "subtracted the penalty" = -2 * likelihood - 2 * (d + 1),
        "not doubled the number of parameters" = -2 * likelihood + d + 1
      )
    },
    bic_of_aic = function() {
      aic <- pick(600:1500) / 10
      k <- pick(4:9)
      n <- 10 * pick(5:40)
      fit <- derived("Minus twice the log-likelihood", aic - 2 * k)
      posed(
        say("A model with {k} parameters, fitted to {n} rows, has an AIC of {aic}. Find its BIC."),
        derived("BIC", fit + k * log(n)),
        "not taken AIC's penalty off" = aic + k * log(n),
        "used logarithms to base 10" = fit + k * log10(n),
        "doubled BIC's penalty" = fit + 2 * k * log(n),
        "charged the penalty once, not for each parameter" = fit + log(n)
      )
    },
    mallows_cp = function() {
      fit <- draw_fit()
      cp <- function(variance, cost = 2, d = fit$d) (fit$rss + cost * d * variance) / fit$n
      variance <- derived("The full model's error variance", fit$full / (fit$n - fit$p - 1))
      posed(
        say(
          "Linear models with an intercept are fitted to {fit$n} rows. With all {fit$p} predictors
          the RSS is {fit$full}, and with {fit$d} it is {fit$rss}. Find the smaller model's Cp, as
          {math('(RSS + 2 d s^2) / n')} for d predictors, with the full model's unbiased estimate of
          the error variance."
        ),
        derived("Cp", (fit$rss + 2 * fit$d * variance) / fit$n),
        "estimated the variance from the smaller model" = cp(fit$rss / (fit$n - fit$d - 1)),
        "divided the full model's RSS by n" = cp(fit$full / fit$n),
        "used the standard deviation for the variance" = cp(sqrt(variance)),
        "counted the intercept as a predictor" = cp(variance, d = fit$d + 1),
        "charged for all the predictors" = cp(variance, d = fit$p),
        "left out the 2" = cp(variance, 1)
      )
    },
    adjusted_r2 = function() {
      fit <- draw_fit()
      adjusted <- function(left, all = fit$n - 1) 1 - (fit$rss / left) / (fit$tss / all)
      error <- derived("The residual variance", fit$rss / (fit$n - fit$d - 1))
      posed(
        say(
          "A linear model with an intercept and {fit$d} predictors is fitted to {fit$n} rows. The
          residual sum of squares is {fit$rss}, and the total is {fit$tss}. Find the adjusted
          R-squared."
        ),
        derived("The adjusted R-squared", 1 - error / (fit$tss / (fit$n - 1))),
        "made no adjustment" = 1 - fit$rss / fit$tss,
        "not counted the intercept" = adjusted(fit$n - fit$d),
        "not subtracted from 1" = 1 - adjusted(fit$n - fit$d - 1),
        "turned the degrees of freedom upside down" = adjusted(fit$n - 1, fit$n - fit$d - 1),
        "adjusted the explained share, not the rest" = (1 - fit$rss / fit$tss) *
          (fit$n - fit$d - 1) /
          (fit$n - 1)
      )
    },
    adjusted_undone = function() {
      n <- pick(12:25)
      d <- pick(3:6)
      adjusted <- pick(30:70) / 100
      posed(
        say(
          "A linear model with an intercept and {d} predictors, fitted to {n} rows, has an adjusted
          R-squared of {adjusted}. Find its ordinary R-squared."
        ),
        derived("Undoing the adjustment", 1 - (1 - adjusted) * (n - d - 1) / (n - 1)),
        "adjusted a second time" = 1 - (1 - adjusted) * (n - 1) / (n - d - 1),
        "not counted the intercept" = 1 - (1 - adjusted) * (n - d) / (n - 1),
        "not subtracted from 1 at the end" = (1 - adjusted) * (n - d - 1) / (n - 1),
        "scaled the explained share, not the rest" = adjusted * (n - 1) / (n - d - 1)
      )
    },
    penalised_fit = function() {
      slopes <- pick(c(-6:-2, 2:7), 3)
      intercept <- pick(5:12)
      rss <- 5 * pick(10:40)
      lambda <- pick(2:6)
      lasso <- stats::runif(1) < 0.5
      size <- function(b, absolute = lasso) if (absolute) sum(abs(b)) else sum(b^2)
      penalty <- if (lasso) {
        derived("The slopes' absolute values", sum(abs(slopes)))
      } else {
        derived("The slopes' squares", sum(slopes^2))
      }
      posed(
        say(
          "A linear model has the intercept {intercept}, the slopes {slopes}, and an RSS of {rss}.
          {if (lasso) 'The lasso' else 'Ridge regression'} minimises RSS plus lambda times its
          penalty. Find that total for these coefficients, with a lambda of {lambda}."
        ),
        derived("The total", rss + lambda * penalty),
        "swapped the penalties of ridge and the lasso" = rss + lambda * size(slopes, !lasso),
        "penalised the intercept too" = rss + lambda * size(c(intercept, slopes)),
        "added the slopes with their signs first" = rss + lambda * size(sum(slopes)),
        "left out lambda" = rss + penalty,
        "left out the RSS" = lambda * penalty
      )
    }
  )
)
