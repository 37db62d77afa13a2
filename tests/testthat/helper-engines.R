# OCCAM_ENGINE is "sqlite", "duckdb" or "spark". tools/test-engines runs the last two.
connect_engine <- function(envir = parent.frame()) {
  skip_if_not_installed("dbplyr")
  engine <- Sys.getenv("OCCAM_ENGINE", "sqlite")
  if (engine == "spark") {
    con <- getExportedValue("sparklyr", "spark_connect")("local[2]")
    withr::defer(getExportedValue("sparklyr", "spark_disconnect")(con), envir)
    return(con)
  }
  skip_if_not_installed(c(sqlite = "RSQLite", duckdb = "duckdb")[[engine]])
  con <- DBI::dbConnect(
    if (engine == "duckdb") getExportedValue("duckdb", "duckdb")() else RSQLite::SQLite()
  )
  withr::defer(DBI::dbDisconnect(con), envir)
  con
}
