mean_distance <- function(fit, x) fit$objective[["swap"]]

benchmark(
  "PAM 5,000 x 10, k = 10",
  4,
  blobs(5000, 10, 10),
  function(x) fit_pam(x, 10, scale = FALSE),
  list(FasterPAM = python("pam", 10)),
  mean_distance,
  loss = TRUE
)

with_labels <- function(x) list(rows = x, labels = fit_kmeans(x, 8)$cluster)
benchmark(
  "Silhouette 20,000 x 10",
  15,
  with_labels(blobs(2e4, 10)),
  function(x) cluster_silhouette(x$rows, x$labels),
  list("scikit-learn" = python("silhouette", prepare = function(x) cbind(x$labels, x$rows))),
  function(widths, x) c(mean(widths[, 3]), widths[1, 3])
)
