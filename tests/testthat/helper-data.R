# Well-separated groups of positive numbers, so that every method has one right answer.
blobs <- function(rows = 90, columns = 3, k = 3, seed = 1, spread = 0.4) {
  withr::local_seed(seed)
  centers <- matrix(rnorm(k * columns, sd = 4), k)
  group <- sample(k, rows, TRUE, prob = seq_len(k) + 1)
  x <- centers[group, , drop = FALSE] + rnorm(rows * columns, sd = spread)
  colnames(x) <- paste0("x", seq_len(columns))
  as.data.frame(x - min(x) + 1)
}

portfolio <- function(rows = 120, seed = 1) {
  x <- blobs(rows, seed = seed)
  withr::local_seed(seed + 1)
  x$area <- sample(c("north", "south", "east"), rows, TRUE, prob = 3:1)
  x$fuel <- factor(sample(c("petrol", "diesel"), rows, TRUE), c("petrol", "diesel"))
  x
}

# The features that occam makes of a table, built without it.
features_of <- function(x, scale = TRUE) {
  parts <- Map(x, names(x), f = function(values, name) {
    if (is.numeric(values)) {
      return(scale(matrix(values, dimnames = list(NULL, name)), scale = !isFALSE(scale)))
    }
    levels <- levels(factor(values))
    indicators <- outer(as.character(values), levels, "==") + 0
    colnames(indicators) <- paste0(name, "_", levels)
    scale(indicators, scale = identical(scale, "all"))
  })
  do.call(cbind, parts)
}

# Flips the columns of `x` to agree with those of `like`.
signed_like <- function(x, like) {
  sweep(x, 2, sign(colSums(x * like)), "*")
}

expect_same_groups <- function(a, b) {
  expect_identical(match(a, unique(a)), match(b, unique(b)))
}

expect_refusal <- function(object, ...) {
  error <- expect_error(object, class = "occam_error")
  message <- gsub("\\s+", " ", conditionMessage(error))
  for (part in c(...)) {
    expect_match(message, part, fixed = TRUE)
  }
}

local_null_device <- function(envir = parent.frame()) {
  grDevices::pdf(NULL)
  withr::defer(grDevices::dev.off(), envir)
}

# Each cell is removed with this chance, but no row loses them all.
holed <- function(x, share = 0.2, seed = 1) {
  withr::local_seed(seed)
  gaps <- matrix(runif(prod(dim(x))) < share, nrow(x))
  gaps[rowSums(!gaps) == 0, 1] <- FALSE
  replace(x, gaps, NA)
}

printed <- function(x) {
  gsub("\\s+", " ", paste(capture.output(print(x)), collapse = " "))
}

# A quiz's record, in which linkages are weak and shares of variance are strong.
answered <- function() {
  data.frame(
    time = as.POSIXct("2025-01-01", "UTC") + 1:12,
    topic = rep(c("pca", "linkage", "pca-signs"), c(6, 4, 2)),
    stem = "",
    answer = "A",
    right = rep(c(TRUE, FALSE, TRUE), c(7, 4, 1))
  )
}
