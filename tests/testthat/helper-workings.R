# The value of one side of a printed equation, or NULL if it is not plain arithmetic.
side_value <- function(side) {
  code <- gsub("[|]([^|]*)[|]", "abs(\\1)", gsub(" x ", " * ", side, fixed = TRUE))
  if (!grepl("[A-Za-z]|[.]{3}|[+]/-", gsub("(sqrt|log2?|exp|min|max|abs)[(]", "(", code))) {
    eval(str2lang(gsub("(?<![a-z2])[(]", "c(", code, perl = TRUE)), baseenv())
  }
}

# Whether all the sides agree, or NULL if there are not two to compare. Each number is shown to five
# digits, so the slack follows the largest.
equation_holds <- function(equation) {
  values <- Filter(length, lapply(strsplit(equation, " = ")[[1]], side_value))
  if (length(values) > 1) {
    numbers <- as.numeric(regmatches(equation, gregexpr("[0-9]*[.][0-9]+", equation))[[1]])
    slack <- 3e-4 * max(numbers, abs(values[[1]]))
    all(vapply(values, function(value) all(abs(value - values[[1]]) <= slack + 1e-12), TRUE))
  }
}

# Each sum that a working shows, and whether it comes to what is printed after it or beside it.
checked_sums <- function(working) {
  report <- summary(working)
  text <- unlist(report, use.names = FALSE)
  marked <- gregexpr(paste(occam:::math_marks, collapse = ".*?"), text)
  beside <- lapply(Filter(is.data.frame, report), function(table) {
    lapply(grep("^working|^terms", names(table)), function(column) {
      # The result follows its sum, unless the heading names it.
      named <- match(sub("^working for ", "", names(table)[column]), names(table))
      result <- if (named == column) column + 1 else named
      if (names(table)[result] != "position") paste(table[[column]], "=", table[[result]])
    })
  })
  equations <- unique(occam:::plain_text(unlist(c(regmatches(text, marked), beside))))
  unlist(lapply(stats::setNames(nm = equations), equation_holds))
}

# A question of each kind on fresh numbers. Tenths leave rounding errors where whole numbers do not.
drawn_workings <- function() {
  numbers <- function(n, from = -9) sample(from:9, n, TRUE) / 10
  x <- matrix(numbers(10), 5) + 0:4
  square <- matrix(numbers(9), 3)
  labels <- sample(rep_len(1:2, 5))
  rss <- setNames(sort(sample(50:200, 4), TRUE), c("1", "a", "b", "a+b"))
  list(
    bins = work_bins(x[, 1], 3, "width"),
    best_bins = work_bins(x[, 1], 2, "supervised", x[, 2]),
    correlation = work_correlation(x[, 1], x[, 2]),
    credibility = work_credibility(x[, 1] + 3 * labels, labels, numbers(5, 1), "credibility"),
    eigen = work_eigen(square),
    elbow = work_elbow(variances = rss),
    gains = work_elbow(rss),
    centroid = work_hclust(x[1:4, ], "centroid"),
    divisive = work_hclust(x[1:4, ], "divisive", "manhattan"),
    ward = work_hclust(dist(x[1:4, ]), "ward"),
    information = work_information(matrix(sample(9, 4), 2), base = 2),
    kmeans = work_kmeans(x, labels, iterations = 1),
    knn = work_knn(x, numbers(5), numbers(2), 2, scale = TRUE),
    lda = work_lda(numbers(3), square, crossprod(square) + diag(3)),
    qda = work_lda(numbers(2), x[1:2, ], list(diag(2:3), cov(x) + diag(2)), c(0.3, 0.7)),
    roc = work_lift(labels - 1, numbers(5, 1)),
    lorenz = work_lift(numbers(5, 2), numbers(5, 1)),
    linkage = work_linkage(x + 1, 1:2, 3:5, "braycurtis"),
    mds = work_mds(x, x[, 1]),
    pam = work_pam(x, 1:2, 1),
    pca = work_pca(x, scale = TRUE),
    leading = work_pca(variances = numbers(2, 1), total = 3),
    correlations = work_pca(covariance = cov(x), scale = TRUE),
    scale = work_scale(x[, 1]),
    scores = work_scores(x, c(0.6, NA)),
    selection = work_selection(rss, 20, criterion = sample(c("aic", "bic", "cp", "adjr2"), 1)),
    silhouette = work_silhouette(x, labels),
    svd = work_svd(x[1:3, ], 1),
    text = work_text("hail dent", "dent on dent", rbind(hail = numbers(2), dent = numbers(2))),
    variation = work_variation(x, labels)
  )
}
