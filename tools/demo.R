library(occam)
set.seed(1)

pca <- fit_pca(USArrests)
segments <- fit_kmeans(USArrests, k = 4)
tree <- fit_hclust(USArrests, linkage = "ward")
for (fit in list(pca, segments, tree)) {
  print(fit)
  cat("\n")
}

save_plot <- function(name, drawing) {
  path <- file.path("demo-plots", paste0(name, ".png"))
  png(path, width = 1100, height = 850, res = 130)
  on.exit(dev.off())
  force(drawing)
  cat("Wrote", path, "\n")
}

dir.create("demo-plots", showWarnings = FALSE)
save_plot("scree", scree(pca))
save_plot("biplot", biplot(pca, color = state.region))
save_plot("clusters", biplot(segments))
save_plot("dendrogram", plot(tree, k = 4))
