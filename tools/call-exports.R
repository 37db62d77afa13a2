# For tools/test-memory: makes each of the saved objects again, and compares its answer.
library(occam)
for (helper in c("data", "exports")) {
  source(sprintf("tests/testthat/helper-%s.R", helper))
}
# Under these checks every call is slow enough for a progress bar, which is slower still.
options(occam.threads = 2, cli.progress_show_after = Inf)

saved <- readRDS(sprintf("tests/testthat/saved/format-%d.rds", asNamespace("occam")$format_version))
# These take long, and call only the routines that others do.
repeats <- c("feat_discover", "practice", "practice_exam")
for (name in setdiff(intersect(names(saved), names(export_calls)), repeats)) {
  case <- saved[[name]]$case
  answer <- answer_of(withr::with_seed(1, export_calls[[name]](case)), case)
  if (!isTRUE(all.equal(answer, saved[[name]]$answer, tolerance = 1e-3))) {
    stop(name, " gives another answer.")
  }
}

# Large enough for threads, and for the routes that small tables do not take.
x <- as.matrix(blobs(1100, 20))
for (linkage in c("single", "complete", "ward", "centroid")) {
  stopifnot(length(fit_hclust(x[, 1:4], linkage)$order) == 1100)
}
words <- rep(c("rear bumper dented", "hail", "caf\u00e9 window"), 40)
stopifnot(
  ncol(distance_neighbors(x)$index) == 5,
  length(fit_pam(x, 3)$id.med) == 3,
  ncol(fit_pca(x, 2)$x) == 2,
  nrow(text_compare(words, rev(words))) == 120
)
cat("No fault found.\n")
