# Run by `tools/test-engines bench`: PCA of a Parquet file in DuckDB, and Spark beside MLlib.
library(occam)

seconds <- function(expression) {
  system.time(expression)[["elapsed"]]
}

# Of the whole process, on Linux.
peak_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1024
}

# Twenty columns around eight centres.
write_rows <- function(con, rows) {
  path <- tempfile(fileext = ".parquet")
  columns <- sprintf("floor(100 * sin(%1$d * (range %% 8)) + 300 * random()) AS x%1$d", 1:20)
  query <- "COPY (SELECT %s FROM range(%.0f)) TO '%s'"
  DBI::dbExecute(con, sprintf(query, toString(columns), rows, path))
  path
}

duck <- DBI::dbConnect(duckdb::duckdb(), config = list(memory_limit = "1GB"))
for (rows in c(5e6, 5e7)) {
  path <- write_rows(duck, rows)
  table <- dplyr::tbl(duck, dbplyr::sql(sprintf("SELECT * FROM '%s'", path)))
  gc(reset = TRUE)
  cat("5", file = "/proc/self/clear_refs") # forgets the peak
  taken <- seconds(fit_pca(table))
  heap <- sum(gc()[, 6])
  cat(sprintf(
    "DuckDB PCA, %.0f million rows: %.1f s, R's heap %.0f MB, peak with DuckDB %.0f MB\n",
    rows / 1e6,
    taken,
    heap,
    peak_megabytes()
  ))
  unlink(path)
}

source("tests/testthat/helper-engines.R")
spark <- local_spark()
table <- sparklyr::spark_read_parquet(spark, "book", write_rows(duck, 2e6), memory = FALSE)
compare <- function(name, ours, theirs) {
  times <- replicate(3, c(seconds(ours()), seconds(theirs())))
  best <- apply(times, 1, min)
  cat(sprintf(
    "Spark %s: occam %.1f s, MLlib %.1f s, ratio %.1f\n",
    name,
    best[1],
    best[2],
    best[2] / best[1]
  ))
}
compare("PCA", function() fit_pca(table, scale = FALSE), function() sparklyr::ml_pca(table))
compare("k-means", function() ours <<- fit_kmeans(table, 8, scale = FALSE), function() {
  theirs <<- sparklyr::ml_kmeans(table, ~., k = 8)
})
cat(sprintf(
  "Sum of squares, over MLlib's: %.5f\n",
  ours$tot.withinss / theirs$summary$training_cost
))
sparklyr::spark_disconnect(spark)
