# k-means as textbooks give it: Lloyd's steps from random rows, with no search.

# The best of the request's starts, with a table of what each of them reached as its `optima`.
restart_kmeans <- function(problem, request) {
  data <- problem$fitted$data
  distinct <- which(!duplicated(row_groups(data)))
  if (request$k > length(distinct)) {
    stop_too_few_rows(request$k, length(distinct))
  }
  best <- NULL
  reached <- map_steps(seq_len(request$starts), "Start", function(start) {
    rows <- table_rows(data, distinct[sample.int(length(distinct), request$k)])
    centers <- feature_matrix(problem$encoder, rows)
    # A missing cell starts at its column's mean.
    request$centers <- replace(centers, is.na(centers), 0)
    request$starts <- 0L
    result <- solve_kmeans(problem, request)
    if (is.null(best) || sum(result$withinss) < sum(best$withinss)) {
      best <<- result
    }
    new_frame(
      start = start,
      tot_withinss = sum(result$withinss),
      iterations = as.integer(result$iter),
      converged = result$converged
    )
  })
  c(best, list(optima = vctrs::vec_rbind(!!!reached)))
}

# Starts that end in one partition may differ by rounding.
reached_best <- function(optima) {
  optima$tot_withinss <= min(optima$tot_withinss) * (1 + 1e-10)
}

describe_starts <- function(optima) {
  if (is.null(optima)) {
    return(NULL)
  }
  say(
    if (nrow(optima) == 1) {
      "Lloyd's steps ran from one random start, so this may be only a local optimum."
    } else {
      "Lloyd's steps ran from {nrow(optima)} random starts, and {sum(reached_best(optima))} reached
       the best of their optima."
    }
  )
}

start_rows <- function(optima) {
  if (is.null(optima)) {
    return(NULL)
  }
  rows <- optima[c("start", "tot_withinss", "iterations")]
  marks <- ifelse(optima$converged, "", "not converged")
  rows[[" "]] <- format(replace(marks, reached_best(optima) & optima$converged, "<- best"))
  captioned(rows, "The optimum that each start reached")
}
