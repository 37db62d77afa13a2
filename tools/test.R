# Under CI, a skipped test counts as a failure.
arguments <- commandArgs(trailingOnly = TRUE)
filter <- setdiff(arguments, "--all")
settings <- if ("--all" %in% arguments) {
  data.frame(simd = c("baseline", "avx2", "avx512"), threads = c(2, 2, 1))
} else {
  data.frame(simd = "auto", threads = 2)
}
# These try R's side of each call, which is the same on any instruction set.
skips <- "--all" %in% arguments && length(filter) == 0
if (skips) {
  filter <- "^(arguments|calibration|damaged-fits|empty-rows|figures|lazy|odd-tables|reports|snapshot-.*)$"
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
