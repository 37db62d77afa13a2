# Base R's objects, with the signs and numbering that occam chose.
pca <- fit_pca(USArrests)
base_pca <- prcomp(USArrests, scale. = TRUE)
base_pca[c("rotation", "x")] <- Map(
  signed_like,
  base_pca[c("rotation", "x")],
  pca[c("rotation", "x")]
)
clusters <- withr::with_seed(1, fit_kmeans(USArrests, 4))
base_clusters <- kmeans(scale(USArrests), clusters$centers)
base_clusters$iter <- clusters$iter
tree <- fit_hclust(USArrests, "ward")
base <- hclust(dist(scale(USArrests)), "ward.D2")

expect_reads_alike <- function(reader, ours, theirs) {
  expect_equal(reader(ours), reader(theirs))
}

test_that("stats reads the fits as it reads its own", {
  expect_reads_alike(function(fit) summary(fit)$importance, pca, base_pca)
  expect_equal(getS3method("predict", "prcomp")(pca, USArrests), base_pca$x)
  expect_reads_alike(fitted, clusters, base_clusters)
  for (reader in list(function(x) cutree(x, 2:6), cophenetic, as.dendrogram)) {
    expect_equal(reader(tree), reader(base), ignore_attr = "call")
  }
  local_null_device()
  expect_reads_alike(screeplot, pca, base_pca)
  expect_reads_alike(scree, pca, base_pca)
  plot(tree)
  expect_reads_alike(function(x) rect.hclust(x, k = 3), tree, base)
})

test_that("the tidiers give what broom gives for base objects", {
  skip_if_not_installed("broom")
  loadNamespace("broom")
  for (matrix in c("u", "v", "d")) {
    expect_reads_alike(function(x) tidy(x, matrix), pca, base_pca)
  }
  expect_reads_alike(augment, pca, base_pca)
  expect_reads_alike(function(x) augment(x, USArrests), pca, base_pca)
  expect_reads_alike(function(x) augment(x, newdata = USArrests[1:3, ]), pca, base_pca)
  for (reader in list(tidy, glance, function(x) augment(x, USArrests))) {
    expect_reads_alike(reader, clusters, base_clusters)
  }
})

test_that("factoextra reads the fits", {
  skip_if_not_installed("factoextra")
  expect_reads_alike(factoextra::get_eigenvalue, fit_pca(USArrests, rank = 2), base_pca)
  expect_reads_alike(factoextra::get_pca_var, pca, base_pca)
  expect_reads_alike(factoextra::get_pca_ind, pca, base_pca)
  local_null_device()
  layers <- function(plot) lapply(plot$layers, `[[`, "data")
  suppressWarnings({
    expect_reads_alike(
      function(x) factoextra::fviz_cluster(x, USArrests)$data,
      clusters,
      base_clusters
    )
    expect_reads_alike(function(x) layers(factoextra::fviz_dend(x, k = 3)), tree, base)
  })
})

test_that("dendextend reads a tree", {
  skip_if_not_installed("dendextend")
  expect_reads_alike(function(x) dendextend::cutree(x, k = 4), tree, base)
  expect_reads_alike(function(x) dendextend::color_branches(x, k = 3), tree, base)
  expect_equal(dendextend::cor_cophenetic(tree, base), 1)
})

test_that("cluster, broom and factoextra read a pam and a silhouette", {
  skip_if_not_installed("cluster")
  local_null_device()
  ours <- fit_pam(USArrests, 4)
  theirs <- cluster::pam(scale(USArrests), 4)
  expect_equal(cluster::silhouette(ours), cluster::silhouette(theirs), ignore_attr = "call")
  expect_reads_alike(cluster::clusplot, ours, theirs)
  widths <- cluster_silhouette(ours)
  base_widths <- cluster::silhouette(theirs$clustering, dist(scale(USArrests)))
  expect_equal(
    cluster::sortSilhouette(widths)[, 3],
    cluster::sortSilhouette(base_widths)[, 3],
    ignore_attr = TRUE
  )
  expect_equal(summary(widths)[1:4], summary(base_widths)[1:4], ignore_attr = "class")
  expect_output(getS3method("print", "pam")(ours), "Medoids")
  expect_silent(getS3method("plot", "silhouette")(widths))
  expect_equal(coef(fit_hclust(USArrests, "average")), cluster::agnes(scale(USArrests))$ac)

  skip_if_not_installed("broom")
  loadNamespace("broom")
  for (reader in list(tidy, glance, function(x) augment(x, USArrests))) {
    expect_reads_alike(reader, ours, theirs)
  }

  skip_if_not_installed("factoextra")
  suppressWarnings({
    expect_reads_alike(function(x) factoextra::fviz_cluster(x)$data, ours, theirs)
    drawn <- function(x) factoextra::fviz_silhouette(x, print.summary = FALSE)$data$sil_width
    expect_reads_alike(drawn, ours, theirs)
    expect_reads_alike(drawn, widths, base_widths)
  })
})
