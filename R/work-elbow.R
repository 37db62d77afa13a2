#' Work through an elbow
#'
#' Finds the share that each number of clusters or components explains, and the gain from each one
#' more. An exam's elbow is judged by eye. This one is that of [choose_k()] and [choose_rank()]: the
#' number whose fall in the logarithm of what is unexplained is largest beside the next two.
#'
#' @param within A numeric vector: the sums of squares within 1, 2, 3, ... clusters.
#' @param variances A numeric vector, in place of `within`: the variances of all the components.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the number of clusters or components.
#' @examples
#' work_elbow(within = c(200, 110, 40, 34, 30))
#' work_elbow(variances = c(4.2, 2.9, 0.4, 0.3, 0.2))
#' @export
work_elbow <- function(within = NULL, variances = NULL, ...) {
  check_dots(...)
  if (is.null(within) == is.null(variances)) {
    stop_occam("Give either {.arg within} or {.arg variances}, and not both.")
  }
  clusters <- is.null(variances)
  arg <- if (clusters) "within" else "variances"
  values <- work_series(within %||% variances, if (clusters) "choose_k" else "choose_rank", arg)
  if (min(values) < 0 || sum(values > 1e-11 * sum(values)) < 3) {
    stop_occam("An elbow needs three positive numbers in {.arg {arg}}, and none that is negative.")
  }
  if (clusters && is.unsorted(-values)) {
    stop_occam(
      "{.arg within} rises at {which.max(diff(values) > 0) + 1} clusters.",
      i = "Give the sums for 1, 2, 3, ... clusters. With the best clusters, each is below the last."
    )
  }
  if (clusters && all(values == values[1])) {
    stop_occam("{.arg within} never falls, so it has no elbow.")
  }
  found <- if (clusters) cluster_gain_steps(values) else component_gain_steps(values)
  bend <- elbow_bend_steps(found$sizes, found$left)
  noun <- if (clusters) "cluster" else "component"
  ending <- say(
    "The largest ratio is at the elbow, so keep {found$chosen} {noun}{if (found$chosen > 1) 's'}.",
    if (bend$tied) "It is the first of those that tie."
  )
  shown <- if (clusters) {
    axes <- c("Clusters", "Sum of squares within")
    size_scene("The elbow", seq_along(values), values, axes, found$chosen)
  } else {
    scree_scene(sort(values, decreasing = TRUE), found$chosen)
  }
  new_working(found$chosen, c(found$steps, bend$steps, ending), list(shown), bend$tied)
}

cluster_gain_steps <- function(within) {
  sizes <- seq_along(within)
  shares <- 1 - within / within[1]
  steps <- list(
    say(
      "One cluster leaves the total sum of squares, {shown_number(within[1])}. The share that k
       clusters explain is 1 less their sum within over that total. A gain is the rise in the
       share."
    ),
    shares = new_frame(
      k = sizes,
      within = within,
      working = math(paste("1 -", shown_number(within), "/", shown_number(within[1]))),
      explained = shares,
      gain = c("", sum_equals(gaps_of(shares[-1], shares[-length(shares)]), diff(shares)))
    ),
    "What k clusters leave unexplained is their sum within."
  )
  list(sizes = sizes, left = within, chosen = which(elbow_of(sizes, within)), steps = steps)
}

component_gain_steps <- function(variances) {
  variances <- sort(variances, decreasing = TRUE)
  total <- sum(variances)
  shares <- variances / total
  left <- c(rev(cumsum(rev(variances))), 0)
  steps <- list(
    say(
      "The variances add up to {sum_equals(sum_of(shown_number(variances)), total)}. A component's
       gain is its share of that, and the first k explain the sum of their gains."
    ),
    shares = new_frame(
      k = seq_along(shares),
      working = math(paste(shown_number(variances), "/", shown_number(total))),
      gain = shares,
      explained = cumsum(shares),
      unexplained = sum_equals(gaps_of(left[-length(left)], variances), left[-1])
    ),
    say("To explain 80% takes {which.max(cumsum(shares) >= 0.8 - 1e-12)} component{?s}.")
  )
  sizes <- seq_along(left) - 1L
  list(sizes = sizes, left = left, chosen = which(spectrum_elbow(shares)), steps = steps)
}

# The falls and ratios that elbow_of() compares. A size that leaves nothing has no logarithm.
elbow_bend_steps <- function(sizes, left) {
  left <- left[left > 1e-12 * left[1]]
  falls <- -diff(log(left))
  last <- length(falls)
  after <- pmax(falls[-1], c(falls[-(1:2)], 0))
  ratios <- falls[-last] / pmax(after, 1e-12)
  shown <- shown_number(left)
  compared <- paste(shown_number(falls[-last]), "/", shown_number(after))
  steps <- list(
    c(
      "The elbow is the last large gain before the small ones. To measure it, take each fall in",
      "the logarithm of what is unexplained, and divide it by the larger of the next two falls."
    ),
    falls = new_frame(
      k = sizes[seq_len(last) + 1],
      working = math(sprintf("log(%s / %s)", shown[-(last + 1)], shown[-1])),
      fall = falls,
      ratio = c(ifelse(after > 1e-12, sum_equals(compared, ratios), "no later fall"), "")
    )
  )
  list(steps = steps, tied = sum(near(ratios, max(ratios))) > 1)
}
