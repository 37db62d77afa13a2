#' Work through the swaps of PAM
#'
#' Each row belongs to its nearest medoid, and the cost is the sum of those distances. Each round
#' tries every swap of a medoid for another row, and makes the one that lowers the cost most. It
#' ends when none does. [fit_pam()] chooses its own start, so it can end elsewhere.
#'
#' @param x Distances, or a numeric vector, matrix or data frame of points. At most 12 rows.
#' @param medoids A vector of the numbers or names of the rows to start from.
#' @param iterations A whole number: stop after this many rounds, or `Inf`.
#' @param metric A string: `"euclidean"`, `"manhattan"` or `"braycurtis"`, as in
#'   [distance_matrix()].
#' @param scale `TRUE` to standardise the points first, or a numeric vector of the standard
#'   deviations to use.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is the row numbers of the final medoids, in order.
#' @examples
#' points <- cbind(c(0, 1, 2, 6, 7), c(0, 2, 1, 5, 7))
#' work_pam(points, medoids = c(1, 2), metric = "manhattan")
#' plot(work_pam(points, medoids = c(1, 2)))
#' @export
work_pam <- function(x, medoids, iterations = Inf, metric = "euclidean", scale = FALSE, ...) {
  check_dots(...)
  metric <- check_choice(metric, names(metric_rules), "metric")
  space <- measured_space(work_space(x, "fit_pam", 12), metric, scale)
  d <- space$distances
  medoids <- sort(named_rows(medoids, rownames(d), "medoids"))
  if (length(medoids) == nrow(d)) {
    stop_occam("Every row is in {.arg medoids}, so there is none to swap in.")
  }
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
  opening <- rlang::list2(
    !!!space$steps,
    !!!pair_steps(space$points, metric = metric),
    distances = matrix_table(d),
    say(
      "A medoid is a row that stands for its cluster. The cost is the sum of the distances from each
       row to its nearest medoid, and they are not squared."
    )
  )
  ending <- say(
    if (settled) "So this is a local minimum." else "Stopping here, as asked.",
    "The medoids are {set_of(rownames(d)[medoids])}, at a cost of {shown_number(last$cost)}."
  )
  working_of_stages(medoids, done, opening, list(ending))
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
      working = math(vapply(gaps, function(each) sum_of(shown_number(each), 12), "")),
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
  following <- medoids
  if (improves) {
    following[medoids == swaps$medoid[best[1]]] <- swaps$row[best[1]]
  }
  list(
    medoids = sort(following),
    cost = if (improves) costs[best[1]] else cost,
    tied = improves && length(best) > 1,
    steps = steps,
    scene = medoid_scene(paste("Round", number), space$points, codes, medoids, following)
  )
}

medoid_scene <- function(title, points, codes, medoids, following) {
  centers <- points[medoids, , drop = FALSE]
  scene(
    title,
    points,
    codes,
    if (ncol(points) == 2) center_lines(points, codes, centers),
    scene_part("ring", centers, seq_along(medoids)),
    move_arrows(centers, points[following, , drop = FALSE]),
    note = "A ring marks a medoid, and an arrow the best swap."
  )
}
