# Under CI, a skipped test counts as a failure.
arguments <- commandArgs(trailingOnly = TRUE)
filter <- setdiff(arguments, c("--all", "--memory", "--interface"))
settings <- if ("--all" %in% arguments) {
  # Without AVX-512, the default run is already on AVX2.
  widest <- !file.exists("/proc/cpuinfo") || any(grepl("avx512f", readLines("/proc/cpuinfo")))
  data.frame(simd = c("baseline", "avx2"), threads = c(1, 2))[c(TRUE, widest), ]
} else {
  data.frame(simd = "auto", threads = 2)
}
# These test R code, which is the same under any build of the C.
interface <- c(
  c("arguments", "compatibility", "contract-saving", "feat-contract", "figures", "formula"),
  c("frozen-terms", "labs", "lazy", "plot", "practice", "rating-table", "reports", "saved-objects"),
  c("select-shrunk", "snapshot-.*", "statements", "validation.*", "work.*")
)
# These are long, and depend on neither. The properties compare the instruction sets themselves.
long <- c("calibration", "contract-properties", "contract-refusals", "practice-keys")
# Bad input is the same on any instruction set, but it is where a memory fault is likeliest.
bad_input <- c("damaged-fits", "empty-rows", "odd-tables")
files <- switch(
  c(setdiff(arguments, filter), "")[1],
  "--all" = c(interface, long, bad_input),
  "--memory" = c(interface, long),
  "--interface" = c(interface, bad_input, "as-written", "feat-steps", "input", "matching")
)
listed <- length(files) > 0 && length(filter) == 0
skips <- listed && !"--interface" %in% arguments
if (listed) {
  filter <- sprintf("^(%s)$", paste(files, collapse = "|"))
}
Sys.setenv(NOT_CRAN = "true")

run_tests <- function(simd, threads) {
  cat("Instruction set ", simd, ", ", threads, " thread(s)\n", sep = "")
  options(occam.simd = simd, occam.threads = threads)
  results <- as.data.frame(testthat::test_dir(
    "tests/testthat",
    filter = if (length(filter)) filter,
    invert = skips,
    package = "occam",
    load_package = "installed",
    reporter = testthat::SummaryReporter$new(max_reports = 100, omit_dots = TRUE),
    stop_on_failure = FALSE
  ))
  skipped <- if (Sys.getenv("CI") == "true") sum(results$skipped) else 0
  c(sum(results$passed), sum(results$failed, results$error, results$warning, skipped))
}

counts <- rowSums(mapply(run_tests, settings$simd, settings$threads))
cat(counts[1], " passed, ", counts[2], " failed\n", sep = "")
quit(status = as.integer(counts[2] > 0 || counts[1] == 0))
