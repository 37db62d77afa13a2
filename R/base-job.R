# What every call to C shares: its threads and instruction set, progress, memory and random seed.

instruction_sets <- c("baseline", "avx2", "avx512")
machine <- new.env(parent = emptyenv())

# What C needs to know about a call: the last argument of each .Call().
job <- function() {
  simd <- getOption("occam.simd", "auto")
  if (!identical(simd, "auto")) {
    simd <- check_choice(simd, c("auto", instruction_sets), "occam.simd")
  }
  list(threads = thread_count(), simd = simd, report = progress_reporter(parent.frame()))
}

thread_count <- function() {
  threads <- getOption("occam.threads")
  if (!is.null(threads)) {
    return(check_count(threads, "occam.threads"))
  }
  machine$threads <- machine$threads %||% default_threads()
  machine$threads
}

default_threads <- function() {
  limits <- sub(",.*", "", Sys.getenv(c("OMP_NUM_THREADS", "OMP_THREAD_LIMIT")))
  limits <- strtoi(limits, 10)
  checking <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
  min(parallelly::availableCores(), limits[limits > 0], if (checking) 2L, na.rm = TRUE)
}

# C calls this ten times a second. The bar appears once the call has run for
# cli's `cli.progress_show_after` seconds, and goes when `frame` ends.
progress_reporter <- function(frame) {
  force(frame)
  started <- bar <- NULL
  function(stage, share) {
    now <- proc.time()[["elapsed"]]
    started <<- started %||% now
    early <- now - started < getOption("cli.progress_show_after", 2)
    if (early || is_knitting()) {
      return()
    }
    first <- is.null(bar)
    # cli cannot close a bar that an interrupt left half made.
    suspendInterrupts({
      bar <<- bar %||%
        cli::cli_progress_bar(
          total = 1000,
          format = "{cli::pb_status} {cli::pb_bar} {cli::pb_percent}",
          auto_terminate = FALSE,
          current = FALSE,
          .envir = frame
        )
      cli::cli_progress_update(
        id = bar,
        set = floor(999 * share),
        status = stage,
        force = first || cli::is_dynamic_tty(),
        .envir = frame
      )
    })
  }
}

max_bytes <- function() {
  limit <- getOption("occam.max_bytes", 2^33)
  check_number(limit, "occam.max_bytes", 0, Inf)
}

# `doubles` counts the working memory and the result, in 8-byte numbers.
check_memory <- function(doubles, task, fix) {
  if (8 * doubles <= max_bytes()) {
    return(invisible())
  }
  stop_occam(
    "{task} needs {format_bytes(8 * doubles)} of memory, and the limit is
     {format_bytes(max_bytes())}.",
    i = "{fix}",
    i = "Or raise the limit with {.code options(occam.max_bytes = )}."
  )
}

# Starts C's random streams from R's generator.
draw_seed <- function() {
  stats::runif(2)
}

# lapply(), with one progress bar for all the steps.
map_steps <- function(steps, noun, run) {
  report <- progress_reporter(environment())
  lapply(seq_along(steps), function(i) {
    report(paste(noun, i, "of", length(steps)), (i - 1) / length(steps))
    run(steps[[i]])
  })
}

is_knitting <- function() {
  isTRUE(getOption("knitr.in.progress"))
}
