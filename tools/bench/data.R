# Gaussian groups that overlap.
blobs <- function(rows, columns, k = 8, separation = 4.5 / sqrt(columns)) {
  centers <- matrix(rnorm(k * columns, sd = separation), k)
  centers[sample(k, rows, TRUE), , drop = FALSE] + rnorm(rows * columns)
}

low_rank <- function(rows, columns, rank = 20) {
  signal <- matrix(rnorm(rows * rank), rows) %*%
    (matrix(rnorm(rank * columns), rank) / seq_len(rank))
  signal + rnorm(rows * columns)
}

# Few values in each column, as rating factors have.
tied <- function(rows, columns, values) {
  matrix(sample(values, rows * columns, TRUE) + 0, rows)
}

# NULL when the file is not there.
real_data <- function(name, columns = TRUE) {
  path <- file.path(Sys.getenv("OCCAM_DATA", "../shared/data"), name)
  if (file.exists(path)) read.csv(path, stringsAsFactors = TRUE)[columns]
}

rating_numbers <- c("VehPower", "VehAge", "DrivAge", "BonusMalus", "Density")
rating_factors <- c("Area", "VehBrand", "VehGas", "Region")

french_motor <- function(columns) {
  real_data("insurance/freMTPL2freq.csv.gz", columns)
}

# Standardised numbers beside plain indicators.
with_indicators <- function(x) {
  do.call(cbind, lapply(x, function(v) if (is.factor(v)) diag(nlevels(v))[v, ] else scale(v)))
}

# Word counts by Zipf's law, with each document drawn from one of many topics.
documents <- function(rows, terms, words = 80, topics = 100) {
  document <- rep(seq_len(rows), words)
  rank <- sample(terms, length(document), TRUE, prob = 1 / seq_len(terms))
  topic <- sample(topics, rows, TRUE, prob = 1 / sqrt(seq_len(topics)))[document]
  own <- runif(length(document)) < 0.4
  rank[own] <- (rank[own] + 431 * topic[own]) %% terms + 1
  Matrix::sparseMatrix(document, rank, x = 1, dims = c(rows, terms))
}

# A few non-negative parts, and noise.
parts <- function(rows, columns, rank) {
  matrix(rexp(rows * rank), rows) %*% matrix(rexp(rank * columns), rank) + rexp(rows * columns)
}
