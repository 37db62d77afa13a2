# How often each function that decides something finds it in noise, and how often it finds a planted
# signal. Prints the table of vignettes/calibration.Rmd, and fails if a rate in noise is clearly
# above twice its nominal one.
library(occam)
options(cli.progress_show_after = Inf, occam.threads = 1)
source("tests/testthat/helper-calibration.R")
only <- c(commandArgs(trailingOnly = TRUE), "")[1]
null_runs <- as.integer(Sys.getenv("OCCAM_RUNS", 200))

rates <- function(planted, runs) {
  columns <- parallel::mclapply(seq_along(outcome_kinds), mc.preschedule = FALSE, function(j) {
    set.seed(j + 100 * planted)
    finding_rates(outcome_kinds[j], planted, runs, only)
  })
  stopifnot(vapply(columns, is.numeric, NA))
  `colnames<-`(do.call(cbind, columns), outcome_kinds)
}

noise <- rates(FALSE, null_runs)
power <- rates(TRUE, null_runs / 4)
nominal <- nominal_rates[rownames(noise)]
cells <- array(sprintf("%.1f / %.0f", 100 * noise, 100 * power), dim(noise), dimnames(noise))
print(knitr::kable(cbind(nominal = sprintf("%.3g", 100 * nominal), cells)))

over <- noise * null_runs > qbinom(0.95, null_runs, 2 * nominal)
if (any(over)) {
  stop("Above twice the nominal rate: ", toString(rownames(noise)[rowSums(over) > 0]))
}
