library(occam)
options(occam.simd = Sys.getenv("OCCAM_SIMD", "auto"), cli.progress_show_after = Inf)
`%||%` <- rlang::`%||%`
pattern <- c(commandArgs(trailingOnly = TRUE), "")[1]

# The best of up to five runs: fewer when they are slow, as in peers.py.
timed <- function(run, repeats) {
  times <- numeric()
  while (length(times) < 2 || (length(times) < 5 && sum(times) < 5)) {
    result <- NULL
    gc()
    set.seed(length(times))
    started <- Sys.time()
    for (i in seq_len(repeats)) {
      result <- run()
    }
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  list(seconds = min(times) / repeats, result = result)
}

# A peer in peers.py. It gets `prepare(x)` as a matrix, outside its time.
python <- function(name, ..., prepare = as.matrix, path = Sys.getenv("OCCAM_PYTHON")) {
  structure(list(arguments = c(name, ...), prepare = prepare, path = path), class = "python")
}

run_python <- function(peer, x) {
  x <- peer$prepare(x)
  path <- tempfile()
  on.exit(unlink(path))
  writeBin(as.double(t(x)), path)
  output <- system2(
    peer$path,
    shQuote(c("tools/bench/peers.py", path, nrow(x), peer$arguments)),
    stdout = TRUE
  )
  numbers <- scan(text = output[length(output)], quiet = TRUE)
  list(seconds = numbers[1], answer = numbers[-1])
}

# `ours` and the R `peers` take the data, and `answer` turns their results into
# numbers. Those must be equal, or with `loss` no higher than the peer's.
benchmark <- function(
  name,
  target,
  data,
  ours,
  peers,
  answer,
  loss = FALSE,
  repeats = 1,
  tolerance = 1e-6
) {
  if (!grepl(pattern, name)) {
    return(invisible())
  }
  set.seed(1)
  x <- data
  if (is.null(x)) {
    return(cat(sprintf("%-46s skipped: no data\n", name)))
  }
  run <- function(method) {
    if (inherits(method, "python")) {
      return(run_python(method, x))
    }
    timing <- timed(function() method(x), repeats)
    list(seconds = timing$seconds, answer = as.vector(answer(timing$result, x)))
  }
  own <- run(ours)
  if (Sys.getenv("OCCAM_PEERS") == "false") {
    return(cat(sprintf("%-46s %8.3g\n", name, own$seconds)))
  }
  others <- lapply(peers, run)
  agree <- vapply(others, FUN.VALUE = TRUE, function(peer) {
    if (loss) {
      own$answer <= peer$answer * (1 + tolerance)
    } else {
      isTRUE(all.equal(own$answer, peer$answer, tolerance = tolerance))
    }
  })
  seconds <- vapply(others, `[[`, 0, "seconds")
  ratio <- min(seconds) / own$seconds
  verdict <- if (!all(agree)) {
    "ANSWER DIFFERS"
  } else if (ratio < target) {
    "SHORT"
  } else {
    "met"
  }
  if (!all(agree)) {
    failures <<- failures + 1
  }
  change <- if (loss) own$answer / min(vapply(others, `[[`, 0, "answer")) - 1
  cat(sprintf(
    "%-46s %8.3g %8.3g %-13s %6.1f %6g  %s%s\n",
    name,
    own$seconds,
    min(seconds),
    names(which.min(seconds)),
    ratio,
    target,
    verdict,
    if (loss) sprintf(", loss %+.4f%%", 100 * change) else ""
  ))
}

failures <- 0
source("tools/bench/data.R")
blas <- extSoftVersion()[["BLAS"]]
tuned <- grepl("openblas|mkl|accelerate|veclib|blis", blas, ignore.case = TRUE)
if (!tuned && Sys.getenv("OCCAM_PEERS") != "false") {
  stop("R's peers need a tuned BLAS, such as Debian's libopenblas0-pthread. R is using ", blas)
}
cat(sprintf(
  "%-46s %8s %8s %-13s %6s %6s\n",
  "",
  "occam, s",
  "peer, s",
  "fastest peer",
  "ratio",
  "target"
))
for (file in list.files("tools/bench", "^cases-", full.names = TRUE)) {
  source(file)
}
quit(status = as.integer(failures > 0))
