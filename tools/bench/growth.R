# Run by `tools/bench/run growth`, on Linux: each call in a process of its own, at `n` rows and at
# ten times that. Beside each growth stands what the method needs.
measure <- function(setup, call, n) {
  callr::r(args = list(setup, call, n), function(setup, call, n) {
    library(occam)
    options(cli.progress_show_after = Inf)
    source("tools/bench/data.R")
    kilobytes <- function(field) {
      as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
    }
    set.seed(1)
    x <- eval(setup)
    y <- rnorm(NROW(x)) + if (is.matrix(x)) x[, 1] else 0
    try(fit_pca(NULL), silent = TRUE) # loads what an error needs
    gc()
    cat("5", file = "/proc/self/clear_refs") # forgets the peak
    before <- kilobytes("VmRSS")
    seconds <- system.time(result <- tryCatch(eval(call), occam_error = identity))[["elapsed"]]
    c(seconds, (kilobytes("VmHWM") - before) / 1024, inherits(result, "occam_error"))
  })
}

growth <- function(call, setup, n, needs = "10, 10") {
  both <- vapply(
    c(n, 10 * n),
    measure,
    numeric(3),
    setup = substitute(setup),
    call = substitute(call)
  )
  stopifnot(both[3, ] == 0)
  cat(sprintf(
    "%-60.60s %8g %6.2f s %6.0f MB %6.1f %6.1f   %s\n",
    deparse1(substitute(call)),
    10 * n,
    both[1, 2],
    both[2, 2],
    both[1, 2] / both[1, 1],
    both[2, 2] / max(both[2, 1], 1),
    needs
  ))
}

refusal <- function(call, setup) {
  found <- measure(substitute(setup), substitute(call), 0)
  cat(sprintf("%-60.60s %6.2f s %6.0f MB\n", deparse1(substitute(call)), found[1], found[2]))
  stopifnot(found[3] == 1)
}

cat("Call, rows, time and memory at the larger size, growth in each, and what the method needs\n")
growth(fit_pca(x), low_rank(n, 100), 2e5)
growth(fit_pca(x, 10), low_rank(n, 500), 2e4)
growth(fit_kmeans(x, 8), blobs(n, 10), 1e6)
growth(fit_kmeans(x, 8), tied(n, 6, 8), 1e6)
growth(fit_kmeans(x, 8), blobs(n, 1), 1e5, "12, 10")
growth(fit_hclust(x), blobs(n, 10), 4000, "100, 100")
growth(fit_hclust(x, "average"), blobs(n, 4), 3e4, "100, 10")
growth(fit_hclust(x, "ward"), blobs(n, 10), 2e4, "100, 10")
growth(fit_hclust(x, "single"), blobs(n, 3), 2e5, "12, 10")
growth(fit_hclust(x, "divisive"), blobs(n, 10), 2000, "100, 10")
growth(fit_pam(x, 10), blobs(n, 10), 4000, "100, 10")
growth(cluster_silhouette(x, y > 0), blobs(n, 10), 1e4, "100, 10")
growth(fit_mds(x), blobs(n, 10), 1000, "100, 100")
growth(fit_nmf(x, 10), parts(n, 1000, 10), 5000)
growth(fit_lsi(x, 20), documents(n, 2e4), 2e4)
growth(distance_neighbors(x, k = 10), blobs(n, 3), 2e5, "12, 10")
growth(predict(fit_lda(x, y > 0), x), blobs(n, 30), 5e5)
growth(fit_ppr(x, y), blobs(n, 20), 5e4)
growth(select_stepwise(y > 0 ~ ., data.frame(x, y), binomial), blobs(n, 20), 5e4)
growth(score_features(y ~ ., data.frame(x, y)), blobs(n, 20), 2e5)
growth(group_summary(x, 1, 2, "median"), data.frame(tied(n, 2, n / 10)), 2e6)
growth(fit_features(feat_target(feat_plan(y ~ .), 1:2), data.frame(x, y)), tied(n, 2, 1000), 1e6)
growth(audit_variables(x), data.frame(blobs(n, 5)), 5e5)

cat("\nRefusals past a limit\n")
refusal(distance_matrix(x), blobs(1e6, 5))
refusal(fit_hclust(x), blobs(1e6, 11))
refusal(fit_mds(x), blobs(1e6, 5))
refusal(distance_neighbors(x, k = 1e4), blobs(1e6, 5))
refusal(fit_kmeans(x, 9e5, starts = 1000), blobs(1e6, 5))
refusal(fit_pam(x, 4e4), blobs(1e6, 5))
refusal(fit_pca(x), Matrix::sparseMatrix(1:1e6, 1:1e6, x = 1:1e6))
refusal(fit_qda(x, y > 0), blobs(100, 3e4))
refusal(fit_nmf(x, 1000), Matrix::sparseMatrix(1:1e6, 1:1e6, x = 1:1e6))
refusal(fit_pca(x), data.frame(code = paste0("c", sample(2000, 1e6, TRUE))))
refusal(select_exhaustive(y ~ ., data.frame(x, y)), blobs(1e5, 120))
refusal(select_exhaustive(y > 0 ~ ., data.frame(x, y), binomial), blobs(1e5, 40))
refusal(work_hclust(x), blobs(1e6, 5))
