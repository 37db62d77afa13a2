#' Work through the swaps of PAM
#'
#' Each row belongs to its nearest medoid, and the cost is the sum of those distances. Each round
#' tries every swap of a medoid for another row, and makes the one that lowers the cost most. It
#' ends when none does. [fit_pam()] chooses its own start, so it can end elsewhere.
#'
#' @param x Distances, or a numeric vector, matrix or data frame of points. At most 12 rows. For
#'   another metric than the Euclidean, give the distances, as from [stats::dist()].
#' @param medoids A vector of the numbers or names of the rows to start from.
#' @param iterations A whole number: stop after this many rounds, or `Inf`.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the row numbers of the final medoids, in order.
#' @examples
#' points <- cbind(c(0, 1, 2, 6, 7), c(0, 2, 1, 5, 7))
#' work_pam(dist(points, "manhattan"), medoids = c(1, 2))
#' plot(work_pam(points, medoids = c(1, 2)))
#' @export
work_pam <- function(x, medoids, iterations = Inf, ...) {
  check_dots(...)
  space <- work_space(x, "fit_pam", 12)
  d <- space$distances
  medoids <- starting_medoids(medoids, rownames(d))
  if (!identical(iterations, Inf)) {
    check_count(iterations, "iterations")
  }
  done <- list()
  repeat {
    last <- medoid_round(space, medoids, length(done) + 1)
    done <- c(done, list(last))
    settled <- identical(last$medoids, medoids)
    medoids <- last$medoids
    if (settled || length(done) >= iterations) break
  }
  opening <- list(
    say(
      "A medoid is a row that stands for its cluster. The cost is the sum of the distances from each
       row to its nearest medoid, and they are not squared.",
      if (!is.null(space$points)) {
        "From row {rownames(d)[1]} to row {rownames(d)[2]} the distance is
         {sum_equals(distance_sum(space$points[1, ], space$points[2, ]), d[1, 2])}."
      }
    ),
    distances = matrix_table(d)
  )
  ending <- say(
    if (settled) "So this is a local minimum." else "Stopping here, as asked.",
    "The medoids are {set_of(rownames(d)[medoids])}, at a cost of {shown_number(last$cost)}."
  )
  working_of_stages(medoids, done, opening, list(ending))
}

starting_medoids <- function(medoids, names) {
  check_given(medoids, "medoids", "the rows to start from")
  rows <- if (is.character(medoids)) {
    match(medoids, names)
  } else if (is.numeric(medoids)) {
    match(medoids, seq_along(names))
  }
  if (length(rows) == 0 || anyNA(rows) || anyDuplicated(rows)) {
    stop_occam("{.arg medoids} must be different rows of {.arg x}, by number or by name.")
  }
  if (length(rows) == length(names)) {
    stop_occam("Every row is in {.arg medoids}, so there is none to swap in.")
  }
  sort(rows)
}

medoid_round <- function(space, medoids, number) {
  d <- space$distances
  names <- rownames(d)
  gaps_to <- function(medoids) apply(d[-medoids, medoids, drop = FALSE], 1, min)
  to <- d[, medoids, drop = FALSE]
  nearest <- near(to, apply(to, 1, min))
  codes <- replace(max.col(nearest, "first"), medoids, seq_along(medoids))
  cost <- sum(gaps_to(medoids))
  swaps <- expand.grid(row = seq_along(names)[-medoids], medoid = medoids)
  sets <- Map(function(row, out) sort(c(setdiff(medoids, out), row)), swaps$row, swaps$medoid)
  gaps <- lapply(sets, gaps_to)
  costs <- vapply(gaps, sum, 0)
  changes <- ifelse(near(costs, cost), 0, costs - cost)
  best <- which(near(costs, min(costs)))
  improves <- changes[best[1]] < 0
  colnames(to) <- paste("to", names[medoids])
  steps <- numbered_steps(
    number,
    say("Round {number}. The medoids are {set_of(names[medoids])}."),
    clusters = matrix_table(to, nearest = names[medoids][codes]),
    say(
      if (any(rowSums(nearest)[-medoids] > 1)) "A row that is as near to two takes the first.",
      "The cost is {sum_equals(sum_of(shown_number(gaps_to(medoids)), 12), cost)}. Now try each
       swap, and add up the distances from the other rows to the nearest of the new medoids."
    ),
    swaps = new_frame(
      remove = names[swaps$medoid],
      add = names[swaps$row],
      working = math(vapply(gaps, function(each) sum_of(shown_number(each)), "")),
      cost = costs,
      change = changes
    ),
    say(
      if (improves) {
        "The best swap puts {names[swaps$row[best[1]]]} in place of {names[swaps$medoid[best[1]]]},
         and changes the cost by
         {sum_equals(paste(shown_number(costs[best[1]]), '-', shown_number(cost)), min(changes))}."
      } else {
        "No swap lowers the cost."
      },
      if (improves && length(best) > 1) "It is the first of {length(best)} that tie."
    )
  )
  centers <- space$points[medoids, , drop = FALSE]
  list(
    medoids = if (improves) sets[[best[1]]] else medoids,
    cost = if (improves) costs[best[1]] else cost,
    tied = improves && length(best) > 1,
    steps = steps,
    scene = scene(
      paste("Round", number),
      space$points,
      codes,
      centers,
      space$points,
      centers[codes, , drop = FALSE]
    )
  )
}
