scatter <- function(rows, columns = 2) matrix(rnorm(rows * columns), rows)

test_that("the exams' answers are reproduced", {
  x <- cbind(c(2, -1, -2, 1, 4, 4, 0, 0, -1, 3, -2, 0), c(-1, 2, 1, 2, 0, -1, -2, -5, 0, 8, 0, 0))
  step <- work_kmeans(x, rep(1:3, each = 4), iterations = 1)
  expect_equal(unlist(step$tables$centers_1[2:3], use.names = FALSE), c(0, 2, 0, 1, -2, 2))
  expect_equal(tabulate(step$answer), c(4, 5, 3))
  sums <- work_variation(cbind(c(1, 0, 6, 5, 1), c(3, 4, 2, 2, 6)), c(1, 1, 1, 2, 2))$answer
  expect_equal(round(sums[1:2], 3), c(within = 38.667, pairwise = 77.333))
  heights <- function(linkage) work_hclust(c(13, 40, 60, 71), linkage)$answer$height
  expect_equal(heights("complete"), c(11, 27, 58))
  expect_equal(heights("average"), c(11, 25.5, 44))
  expect_equal(heights("centroid"), c(11, 25.5, 44))
  scores <- work_scores(rbind(c(4, 6), c(8, 2)), c(0.75, NA))
  expect_equal(round(scores$answer[1], 6), -0.177124)
  expect_match(printed(scores), "sqrt(1 - 0.5625) = 0.66144", fixed = TRUE)
  expect_equal(work_scores(c(4, 6), c(0.75, NA), center = c(6, 4))$answer, scores$answer[1])
})

test_that("cluster workings equal independent calculations", {
  skip_if_not_installed("cluster")
  withr::local_seed(1)
  for (trial in 1:5) {
    x <- scatter(9, 1 + trial %% 3)
    d <- dist(x)
    labels <- sample(rep(1:3, c(1, 3, 5)))
    lloyd <- kmeans(x, x[1:2, , drop = FALSE], 100, algorithm = "Lloyd")
    expect_equal(work_kmeans(x, centers = x[1:2, , drop = FALSE])$answer, lloyd$cluster)
    pairwise <- sum(as.matrix(d)^2 * outer(labels, labels, "==") / tabulate(labels)[labels])
    total <- sum(scale(x, scale = FALSE)^2)
    expect_equal(
      unname(work_variation(x, labels)$answer),
      c(pairwise / 2, pairwise, total - pairwise / 2, total)
    )
    expect_equal(work_silhouette(d, labels)$answer, cluster::silhouette(labels, d)[, 3])
    cross <- as.matrix(d)[1:2, 3:5]
    apart <- colMeans(x[1:2, , drop = FALSE]) - colMeans(x[3:5, , drop = FALSE])
    expect_equal(
      unname(work_linkage(x, 1:2, 3:5)$answer),
      c(range(cross), mean(cross), sqrt(sum(apart^2)))
    )
    expected <- list(
      single = hclust(d, "single")$height,
      complete = hclust(d)$height,
      average = hclust(d, "average")$height,
      ward = hclust(d, "ward.D2")$height,
      centroid = sqrt(hclust(d^2, "centroid")$height)
    )
    linkage <- names(expected)[1 + trial %% 5]
    working <- work_hclust(x, linkage)
    matrices <- working$tables[startsWith(names(working$tables), "distances")]
    smallest <- vapply(matrices, function(table) min(as.dist(table[-1])), 0, USE.NAMES = FALSE)
    expect_equal(smallest, expected[[linkage]])
    expect_equal(working$answer$height, expected[[linkage]])
    first <- work_hclust(x, "divisive")$tables$moves_1
    # In DIANA's banner the splinter group is a run at one end.
    banner <- cluster::diana(d)$order
    group <- as.integer(first$row[first$moves == "yes"])
    expect_true(
      setequal(group, head(banner, length(group))) || setequal(group, tail(banner, length(group)))
    )
  }
})

test_that("component and classifier workings equal independent calculations", {
  withr::local_seed(2)
  for (trial in 2:5) {
    x <- scatter(8, 3)
    pca <- prcomp(x, scale. = trial > 3)
    expect_equal(work_pca(x, trial > 3)$answer$variance, pca$sdev^2)
    expect_equal(work_pca(covariance = cov(x), scale = trial > 3)$answer$variance, pca$sdev^2)
    expect_equal(work_pca(variances = rev(pca$sdev^2))$answer$share, prop.table(pca$sdev^2))
    expect_equal(work_scores(x, pca$rotation, scale = trial > 3)$answer, pca$x, ignore_attr = TRUE)
    low <- work_svd(x, 2)
    expect_equal(sum((x - as.matrix(low$tables$product[-1]))^2), eigen(crossprod(x))$values[3])
    y <- rnorm(8)
    nearest <- order(rowSums(x^2))[1:3]
    expect_equal(work_knn(x, y, c(0, 0, 0), 3)$answer, mean(y[nearest]))
    expect_equal(work_knn(x, y > 0, c(0, 0, 0), 3)$answer, sum(y[nearest] > 0) > 1)
    spread <- runif(2, 1, 3)
    bayes <- function(sd) prop.table(c(0.3, 0.7) * dnorm(1, y[1:2], sd))
    expect_equal(c(work_lda(1, y[1:2], spread[1]^2, c(0.3, 0.7))$answer), bayes(spread[1]))
    expect_equal(c(work_lda(1, y[1:2], as.list(spread^2), c(0.3, 0.7))$answer), bayes(spread))
    densities <- exp(-mahalanobis(x[1:3, ], x[4, ], cov(x)) / 2)
    expect_equal(c(work_lda(x[4, ], x[1:3, ], cov(x))$answer), prop.table(densities))
    a <- sample(3, 200, TRUE)
    b <- a + sample(2, 200, TRUE)
    p <- prop.table(table(a, b))
    information <- sum(p * log2(p / outer(rowSums(p), colSums(p))), na.rm = TRUE)
    expect_equal(work_information(a, b, 2)$answer[["mutual_information"]], information)
    expect_equal(
      work_information(table(a, b), base = 2)$answer[["mutual_information"]],
      information
    )
  }
})

test_that("ties and inversions are pointed out", {
  expect_match(printed(work_hclust(c(0, 1, 2))), "a tie")
  expect_no_match(printed(work_hclust(c(0, 1, 3))), "a tie|inversion")
  expect_match(printed(work_hclust(cbind(c(0, 10, 5), c(0, 0, 9)), "centroid")), "inversion")
  expect_match(printed(work_kmeans(c(0, 1, 2), centers = c(0, 2))), "Tied: 2")
  expect_equal(work_knn(c(-1, 1, 0.5), c(2, 4, 9), 0, 2)$answer, 6)
})

test_that("typed distances may be one triangle, and bad input is explained", {
  d <- rbind(c(0, 2, 6), c(2, 0, 5), c(6, 5, 0))
  for (typed in list(d, d * lower.tri(d), replace(d, upper.tri(d), NA), as.dist(d))) {
    expect_equal(work_hclust(typed)$answer$height, c(2, 6))
  }
  expect_refusal(work_hclust(replace(d, 2, 3)), "not symmetric", "row 2")
  expect_refusal(work_hclust(-d), "negative")
  expect_refusal(work_hclust(USArrests), "fit_hclust")
  expect_refusal(work_kmeans(iris[1:4], iris$Species), "fit_kmeans")
  expect_refusal(work_kmeans(1:4, 1:3), "3 labels", "4 rows")
  expect_refusal(work_kmeans(iris[1:4, ], 1:4), "Species")
  expect_refusal(work_scores(diag(2) + 1:4, c(1.2, NA)), "1.44")
  expect_refusal(work_scores(diag(2) + 1:4, c(0.5, 0.5)), "add up to 1")
  expect_refusal(work_scores(c(1, 2), c(0.6, 0.8)), "One row")
  expect_refusal(work_pca(covariance = rbind(c(1, 2), c(2, 1))), "variance of -1")
  expect_refusal(work_lda(1, c(0, 2), 1, c(0.5, 0.7)), "prior")
  expect_refusal(work_linkage(1:4, 1:2, 2:3), "both")
  expect_refusal(plot(work_eigen(diag(2))), "no picture")
})

test_that("labels of unknown encoding are refused", {
  labels <- c("caf\xe9", "tea", "tea")
  expect_refusal(work_information(labels, c(1, 1, 2)), "`x`", "encoding")
  expect_refusal(work_variation(`rownames<-`(cbind(1:3), labels), c(1, 1, 2)), "`x`", "encoding")
})
