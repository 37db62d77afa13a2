# How often the defaults reach the best known optimum.
report_quality <- function(name, measure) {
  if (!grepl(pattern, name)) {
    return(invisible())
  }
  started <- Sys.time()
  result <- measure() %||% list(text = "skipped: no data", met = TRUE)
  seconds <- as.numeric(Sys.time() - started, units = "secs")
  cat(sprintf("%-46s %8.3g %s  %s\n", name, seconds, result$text, if (result$met) "" else "SHORT"))
}

report_quality("Quality: k-means, ten sets, 20 seeds", function() {
  reference <- real_data("kmeans/reference.csv")
  if (is.null(reference)) {
    return(NULL)
  }
  excess <- mapply(reference$set, reference$k, reference$sse, FUN = function(set, k, sse) {
    x <- real_data(paste0("kmeans/", set, ".csv.gz"), c("x1", "x2"))
    vapply(1:20, FUN.VALUE = 0, function(seed) {
      set.seed(seed)
      fit_kmeans(x, k, scale = FALSE)$tot.withinss / sse - 1
    })
  })
  list(
    text = sprintf("at worst %+.4f%% of the reference; target 0.01%%", 100 * max(excess)),
    met = max(excess) <= 1e-4
  )
})

shortest_paths <- function(edges, size) {
  d <- matrix(Inf, size, size)
  d[cbind(c(edges$from, edges$to), c(edges$to, edges$from))] <- edges$cost
  for (via in seq_len(size)) {
    d <- pmin(d, outer(d[, via], d[via, ], "+"))
  }
  as.dist(d)
}

report_quality("Quality: PAM, 40 p-median problems", function() {
  optima <- real_data("pmedian/optima.csv")
  if (is.null(optima)) {
    return(NULL)
  }
  found <- mapply(optima$instance, optima$n, optima$k, FUN = function(instance, size, k) {
    d <- shortest_paths(real_data(paste0("pmedian/", instance, ".csv.gz")), size)
    round(
      size *
        c(
          fit_pam(d, k)$objective[["swap"]],
          cluster::pam(d, k, variant = "f_3")$objective[["swap"]]
        )
    )
  })
  hits <- rowSums(found == rep(optima$optimum, each = 2))
  list(
    text = sprintf(
      "%d optima, target 36; cluster::pam finds %d, and beats it on %d",
      hits[1],
      hits[2],
      sum(found[2, ] < found[1, ])
    ),
    met = hits[1] >= 36 && all(found[1, ] <= found[2, ])
  )
})
