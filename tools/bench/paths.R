# Run by `tools/bench/run paths [pattern]`: times each way of calling occam, on five kinds of table
# at three sizes, beside its counterpart in base R or a recommended package.
# OCCAM_TIMES names a file for all the results.
library(occam)
options(occam.simd = Sys.getenv("OCCAM_SIMD", "auto"), cli.progress_show_after = Inf, width = 120)
`%||%` <- rlang::`%||%`
source("tools/bench/data.R")
pattern <- c(commandArgs(trailingOnly = TRUE), "")[1]
grDevices::png(tempfile())

belgian <- real_data("insurance/beMTPL97.csv.gz")
utils::data("Shuttle", package = "mlbench")
resampled <- function(data, rows) data[sample(nrow(data), rows, rows > nrow(data)), ]
numbers <- list(
  insurance = function(rows) {
    resampled(belgian, rows)[c("ageph", "bm", "power", "agec", "long", "lat")]
  },
  mlbench = function(rows) resampled(Shuttle, rows)[c(1, 3, 5:9)],
  ties = function(rows) tied(rows, 6, 3),
  tails = function(rows) matrix(1 / runif(rows * 8)^0.8, rows),
  wide = function(rows) low_rank(max(rows / 10, 100), min(200, rows / 4))
)[c(!is.null(belgian), TRUE, TRUE, TRUE, TRUE)]

# The variables that the paths use.
new_case <- function(values) {
  m <- unname(as.matrix(values)) + 0
  n <- nrow(m)
  x <- as.data.frame(m)
  mixed <- cbind(
    x,
    area = factor(sample(letters[1:12], n, TRUE)),
    fuel = sample(c("gas", "oil"), n, TRUE)
  )
  y <- rank(m[, 1]) / n + rank(m[, 2]) / n + rnorm(n)
  class <- cut(y, quantile(y, 0:3 / 3), c("a", "b", "c"), include.lowest = TRUE)
  count <- rpois(n, exp(y / 3))
  text <- paste(mixed$area, mixed$fuel, sample(state.name, n, TRUE), sample(colors(), n, TRUE))
  list2env(list(
    m = m,
    x = x,
    mixed = mixed,
    y = y,
    class = class,
    count = count,
    text = text,
    n = n,
    w = runif(n),
    one = x[1, ],
    xy = cbind(x, y),
    xc = cbind(x, class),
    mixed_y = cbind(mixed, y),
    counts = cbind(x[1:6], mixed[c("area", "fuel")], count),
    groups = rep_len(1:4, n)
  ))
}

warned <- NULL
seconds <- function(expression, case) {
  if (is.null(expression)) {
    return(NA)
  }
  run <- eval(call("function", NULL, expression), case)
  times <- numeric()
  while (length(times) < 200 && sum(times) < 0.06 + 0.3 * (length(times) < 3)) {
    started <- Sys.time()
    withCallingHandlers(run(), warning = function(warning) {
      if (inherits(warning, "occam_warning")) {
        warned <<- union(warned, conditionMessage(warning))
      }
      invokeRestart("muffleWarning")
    })
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  min(times)
}

# `given` makes what both sides need, outside their time. Each side stops at its `most` rows.
paths <- list()
path <- function(ours, base = NULL, given = NULL, most = Inf, base_most = most) {
  paths[[length(paths) + 1]] <<- list(
    ours = substitute(ours),
    base = substitute(base),
    given = substitute(given),
    most = c(most, base_most)
  )
}
source("tools/bench/paths-list.R")

time_path <- function(path, case) {
  case <- new.env(parent = case)
  attempt <- function(expression) tryCatch(seconds(expression, case), error = function(error) NA)
  set.seed(1)
  try(suppressWarnings(eval(path$given, case)), silent = TRUE)
  c(attempt(path$ours), attempt(if (get("n", case) <= path$most[2]) path$base))
}


names(paths) <- vapply(paths, function(path) deparse1(path$ours), "")
results <- NULL
for (rows in c(100, 3000, 1e5)) {
  for (kind in names(numbers)) {
    set.seed(1)
    case <- new_case(numbers[[kind]](rows))
    for (name in grep(pattern, names(paths), value = TRUE)) {
      if (case$n > paths[[name]]$most[1]) {
        next
      }
      times <- time_path(paths[[name]], case)
      results <- rbind(
        results,
        data.frame(path = name, kind, rows = case$n, occam = times[1], base = times[2])
      )
    }
  }
}

results$ratio <- results$base / results$occam
worst <- function(by) {
  sorted <- results[order(by), ]
  sorted$path <- strtrim(sorted$path, 70)
  sorted[!duplicated(sorted$path), ]
}
cat(
  sum(!is.na(results$occam)),
  "timings of",
  length(unique(results$path)),
  "paths.",
  sum(results$ratio < 1, na.rm = TRUE),
  "of",
  sum(!is.na(results$ratio)),
  "are slower than base R.\n\nThe lowest ratio of each path\n"
)
print(subset(worst(results$ratio), !is.na(ratio)), digits = 2, row.names = FALSE)
cat("\nThe longest times, and refusals\n")
print(
  utils::head(worst(-replace(results$occam, is.na(results$occam), Inf)), 40),
  digits = 2,
  row.names = FALSE
)
cat("\nWarnings under default settings:", warned, sep = "\n")
if (nzchar(Sys.getenv("OCCAM_TIMES"))) {
  write.csv(results, Sys.getenv("OCCAM_TIMES"), row.names = FALSE)
}
