#' Work through credibility
#'
#' Buhlmann and Straub's estimate of each group's rate, with the unbiased estimates of the variances
#' within and between groups. With no `exposure` it is Buhlmann's. If the variance between groups
#' comes out below 0, it is taken as 0, and no group has any credibility.
#'
#' [feat_target()] gives the same estimates for amounts. For counts it takes the variance within
#' groups from Poisson's.
#'
#' @param y A numeric vector: the total of each row, such as a year's losses. If a question gives
#'   averages, multiply them by their exposures.
#' @param group A vector: each row's group.
#' @param exposure A numeric vector of positive exposures, or `NULL` for 1 in each row.
#' @param overall A string: the overall mean that the estimates move towards. `"exposure"` weights
#'   the groups' means by their exposure. `"credibility"` weights them by their Z, so that the
#'   estimates reproduce the total of `y`.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the estimates for a unit of exposure, named by
#'   group.
#' @examples
#' work_credibility(
#'   y = c(120, 180, 150, 400, 330),
#'   group = c("a", "a", "a", "b", "b"),
#'   exposure = c(10, 12, 15, 20, 15)
#' )
#' @export
work_credibility <- function(
  y,
  group,
  exposure = NULL,
  overall = c("exposure", "credibility"),
  ...
) {
  check_dots(...)
  y <- work_series(y, "feat_target", "y")
  groups <- work_labels(group, length(y), "group")
  overall <- check_choice(overall, c("exposure", "credibility"), "overall")
  exposure <- work_series(
    exposure %||% rep(1, length(y)),
    "feat_target",
    "exposure",
    length(y),
    "y"
  )
  if (min(exposure) < 1e-20 || max(exposure) > 1e20) {
    stop_occam("Each {.arg exposure} must be positive, and from 1e-20 to 1e20.")
  }
  codes <- groups$codes
  count <- length(groups$names)
  if (count < 2 || count == length(y)) {
    stop_occam("The two variances need at least two groups, and a group with at least two rows.")
  }
  mass <- group_sums(codes, count, exposure)
  totals <- group_sums(codes, count, y)
  own <- totals / mass
  mean <- sum(y) / sum(mass)
  squares <- exposure * (y / exposure - own[codes])^2
  within <- sum(squares) / (length(y) - count)
  between <- without_dust(between_variance(own, mass, within), within / mean(mass))
  added <- function(values) {
    vapply(split(values, codes), function(part) sum_of(term(part), 4), "")
  }
  pooled <- paste0("(", sum_of(term(totals)), ") / (", sum_of(shown_number(mass)), ")")
  freedom <- paste0("(", length(y), " - ", count, ")")
  steps <- list(
    "A group's mean is its total over its exposure.",
    means = new_frame(
      group = groups$names,
      working = math(paste0("(", added(y), ") / (", added(exposure), ")")),
      mean = own
    ),
    say(
      "The overall mean, weighted by exposure, is {sum_equals(pooled, mean)}. For the variance
       within groups, square the gap from each row's rate to its group's mean, and multiply by its
       exposure."
    ),
    rows = new_frame(
      group = groups$names[codes],
      rate = sum_equals(paste(shown_number(y), "/", shown_number(exposure)), y / exposure),
      working = math(credibility_squares(exposure, y / exposure, own[codes])),
      square = squares
    ),
    say(
      "The variance within groups, or expected process variance, is their sum over the number of
       rows less the number of groups:
       {sum_equals(paste0('v = (', sum_of(shown_number(squares)), ') / ', freedom), within)}."
    )
  )
  blend <- credibility_blend_steps(groups$names, own, mass, mean, within, between, overall)
  steps <- c(steps, credibility_between_steps(own, mass, mean, within, between), blend$steps)
  new_working(stats::setNames(blend$estimates, groups$names), steps)
}

credibility_squares <- function(mass, values, means) {
  paste0(shown_number(mass), " x (", shown_number(values), " - ", term(means), ")^2")
}

credibility_between_steps <- function(own, mass, mean, within, between) {
  spread <- sum(mass * (own - mean)^2)
  divisor <- sum(mass) - sum(mass^2) / sum(mass)
  total <- shown_number(sum(mass))
  sizes <- paste0("D = ", total, " - (", sum_of(squares_of(mass)), ") / ", total)
  numbers <- paste0(
    "a = (B - (r - 1) x v) / D = (",
    paste(shown_number(spread), "-", length(own) - 1, "x", shown_number(within)),
    ") / ",
    shown_number(divisor)
  )
  list(
    say(
      "Do the same for the groups' means about the overall mean:
       {sum_equals(paste('B =', sum_of(credibility_squares(mass, own, mean))), spread)}. The divisor
       is the total exposure, less the sum of the groups' squared exposures over that total:
       {sum_equals(sizes, divisor)}."
    ),
    say(
      "With r groups, the variance between them, or variance of the hypothetical means, is
       {sum_equals(numbers, between)}."
    )
  )
}

credibility_blend_steps <- function(names, own, mass, mean, within, between, overall) {
  if (!isTRUE(between > 0)) {
    steps <- list(
      c(
        "That is not above 0, so the groups differ by no more than chance. Each Z is 0, and each",
        "estimate is the overall mean, weighted by exposure."
      ),
      estimates = new_frame(group = names, Z = 0 * own, estimate = 0 * own + mean)
    )
    return(list(estimates = steps$estimates$estimate, steps = steps))
  }
  k <- within / between
  z <- mass / (mass + k)
  shown <- shown_number(z)
  if (overall == "credibility") {
    mean <- sum(z * own) / sum(z)
  }
  balanced <- paste0("(", sum_of(paste(shown, "x", term(own))), ") / (", sum_of(shown), ")")
  estimates <- z * own + (1 - z) * mean
  steps <- list(
    say(
      "So {sum_equals(paste('k = v / a =', shown_number(within), '/', shown_number(between)), k)}. A
       group with exposure m has the credibility {math('Z = m / (m + k)')}."
    ),
    credibility = new_frame(
      group = names,
      working = math(paste0(
        shown_number(mass),
        " / (",
        shown_number(mass),
        " + ",
        shown_number(k),
        ")"
      )),
      Z = z
    ),
    say(
      "Each estimate gives the weight Z to the group's own mean, and {math('1 - Z')} to the overall
       mean.",
      if (overall == "credibility") {
        "Here that is weighted by credibility, which makes the estimates reproduce the total:
         {sum_equals(balanced, mean)}."
      } else {
        "Here that is the one weighted by exposure, {shown_number(mean)}."
      }
    ),
    estimates = new_frame(
      group = names,
      working = math(paste(shown, "x", term(own), "+", shown_number(1 - z), "x", term(mean))),
      estimate = estimates
    )
  )
  list(estimates = estimates, steps = steps)
}
