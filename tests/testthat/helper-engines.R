# OCCAM_ENGINE is "sqlite", "postgres", "duckdb" or "spark". tools/test-engines runs the last three.
connect_engine <- function(envir = parent.frame()) {
  skip_if_not_installed("dbplyr")
  engine <- Sys.getenv("OCCAM_ENGINE", "sqlite")
  if (engine == "spark") {
    con <- local_spark()
    withr::defer(getExportedValue("sparklyr", "spark_disconnect")(con), envir)
    return(con)
  }
  skip_if_not_installed(c(sqlite = "RSQLite", postgres = "RPostgres", duckdb = "duckdb")[[engine]])
  con <- switch(
    engine,
    sqlite = DBI::dbConnect(RSQLite::SQLite()),
    duckdb = DBI::dbConnect(getExportedValue("duckdb", "duckdb")()),
    postgres = do.call(
      DBI::dbConnect,
      c(getExportedValue("RPostgres", "Postgres")(), local_postgres(envir))
    )
  )
  withr::defer(DBI::dbDisconnect(con), envir)
  con
}

# sparklyr's server tests its port by opening and closing it. A client that calls in that instant is
# cut off, and sparklyr then retries on the dead socket. So each attempt starts a server of its own.
local_spark <- function(attempts = 3) {
  config <- getExportedValue("sparklyr", "spark_config")()
  config$sparklyr.gateway.port <- parallelly::freePort()
  tryCatch(
    suppressWarnings(getExportedValue("sparklyr", "spark_connect")("local[2]", config = config)),
    error = function(e) if (attempts > 1) local_spark(attempts - 1) else stop(e)
  )
}

# Starts a server of its own on loopback, until `envir` ends, and gives what it takes to connect.
local_postgres <- function(envir = parent.frame()) {
  home <- withr::local_tempdir(tmpdir = dirname(tempdir()), .local_envir = envir)
  login <- list(
    host = "127.0.0.1",
    port = parallelly::freePort(),
    user = "occam",
    password = basename(tempfile()),
    dbname = "postgres"
  )
  writeLines(login$password, file.path(home, "password"))
  Sys.chmod(home, "700")
  # PostgreSQL refuses to run as root.
  as_owner <- if (Sys.info()[["effective_user"]] == "root") c("runuser", "-u", "nobody", "--")
  if (length(as_owner)) {
    system2("chown", c("-R", "nobody", shQuote(home)))
  }
  programs <- system2("pg_config", "--bindir", stdout = TRUE)
  run <- function(program, ...) {
    command <- c(as_owner, file.path(programs, program), "-D", "data", ...)
    stopifnot(withr::with_dir(home, system2(command[1], shQuote(command[-1]), stdout = FALSE)) == 0)
  }
  run(
    "initdb",
    "-U",
    login$user,
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-sync"
  )
  options <- sprintf("-h %s -p %d -k '' -F", login$host, login$port)
  run("pg_ctl", "start", "-w", "-l", "log", "-o", options)
  withr::defer(run("pg_ctl", "stop", "-m", "immediate"), envir)
  c(login, options = "-c client_min_messages=warning")
}
