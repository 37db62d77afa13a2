# A second opinion on each practice key. A solver sees only what is printed: the `text`, the numbers
# `n` in it, and the table `d`. It never calls the package, so a shared mistake cannot hide.
stem_solvers <- function() {
  c(feature_solvers, selection_solvers, reduction_solvers, cluster_solvers, classifier_solvers)
}

solve_printed <- function(solver, printed) {
  text <- paste(unlist(Filter(is.character, printed)), collapse = " ")
  d <- Find(is.data.frame, printed)
  if (!is.null(d)) {
    d[] <- lapply(d, function(column) {
      utils::type.convert(gsub("(?<=\\d),(?=\\d{3})", "", column, perl = TRUE), as.is = TRUE)
    })
  }
  as.vector(solver(n = solver_numbers(text), d = d, text = text))
}

# The digit of a name such as x1 is not a number.
solver_numbers <- function(text) {
  found <- solver_matches(text, "(?<![[:alnum:]])-?\\d+(,\\d{3})*(\\.\\d+)?")
  as.double(gsub(",", "", found))
}

solver_matches <- function(text, pattern) {
  regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]]
}

solver_quoted <- function(text) {
  strsplit(solver_matches(text, '(?<=")\\w[\\w ]*(?=")'), " ")
}

# The one answer that every way of breaking a tie leads to.
solver_agreed <- function(answers) {
  same <- vapply(answers, function(each) isTRUE(all.equal(each, answers[[1]])), TRUE)
  stopifnot("A tie leaves the answer open." = all(same))
  answers[[1]]
}

solver_minima <- function(x) {
  unname(which(x < min(x) + 1e-9))
}

solver_least <- function(x) {
  solver_agreed(solver_minima(x))
}

solver_nearest <- function(distances, k) {
  stopifnot("Neighbours are tied." = diff(sort(distances))[k] > 1e-9)
  order(distances)[seq_len(k)]
}

solver_points <- function(d) {
  x <- as.matrix(d[grep("^x\\d?$", names(d))])
  rownames(x) <- d[[1]]
  x
}

solver_square <- function(d) {
  x <- as.matrix(d[d[[1]]])
  rownames(x) <- d[[1]]
  stopifnot(isSymmetric(x))
  x
}

solver_dist <- function(x, method = "euclidean") {
  as.matrix(dist(x, method))
}

solver_from <- function(place, x, method = "euclidean") {
  solver_dist(rbind(place, x), method)[1, -1]
}

solver_root <- function(f, range = c(-1000, 1000)) {
  uniroot(f, range, tol = 1e-12)$root
}

# The residual sum of squares of a model that predicts each group's mean.
solver_rss <- function(x, group = rep(1, NROW(x))) {
  sum(lm.fit(outer(group, unique(group), "==") + 0, x)$residuals^2)
}

# Which of the printed choices a reader who has found `value` would tick.
solver_ticks <- function(choices, value) {
  if (is.character(value)) {
    return(vapply(strsplit(choices, ", "), setequal, TRUE, value))
  }
  # A value on the edge of a range must not cross it by the error of floating point.
  value <- signif(value, 10)
  vapply(gsub(" +", " ", choices), FUN.VALUE = TRUE, function(choice) {
    n <- solver_numbers(choice)
    switch(
      gsub("-?\\d[0-9.]*(,\\d{3})*", "#", choice),
      "Less than #" = value < n,
      "At least #" = value >= n,
      "At least #, but less than #" = value >= n[1] && value < n[2],
      "#" = n %in% c(value, solver_rounded(value)),
      stop("A choice cannot be read: ", choice)
    )
  })
}

# A final 5 may be rounded either way.
solver_rounded <- function(value) {
  unique(as.double(sprintf("%.3g", value * (1 + c(1e-9, -1e-9)))))
}
