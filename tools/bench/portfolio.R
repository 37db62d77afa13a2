# Run by `tools/bench/run portfolio [pattern]`, on Unix: every export that takes a table, on all of
# freMTPL2freq and on wide tables, and then each method of its result. A call of over three seconds
# is made again and interrupted, to see that it shows progress and stops.
# OCCAM_COPIES=10 repeats the portfolio's rows.
library(occam)
options(width = 120, cli.progress_show_after = 0.5)
source("tools/bench/data.R")
source("tools/bench/portfolio-calls.R")
pattern <- c(commandArgs(trailingOnly = TRUE), "")[1]
long_call <- 3

# An error or a warning is named, and not raised.
timed <- function(label, run) {
  note <- ""
  noted <- function(condition) note <<- gsub("\\s+", " ", conditionMessage(condition))
  set.seed(1)
  seconds <- system.time({
    result <- tryCatch(
      suppressMessages(suppressWarnings(withCallingHandlers(run(), warning = noted))),
      error = function(error) invisible(noted(error))
    )
  })[["elapsed"]]
  list(result = result, row = data.frame(call = label, seconds, note))
}

# Whether it showed progress, and how long it ran on after Ctrl-C.
interrupted <- function(run, after = 2) {
  shown <- FALSE
  started <- Sys.time()
  system(sprintf("(sleep %g; kill -INT %d)", after, Sys.getpid()), wait = FALSE)
  tryCatch(
    {
      suppressMessages(withCallingHandlers(run(), message = function(message) shown <<- TRUE))
      Sys.sleep(after)
    },
    interrupt = identity
  )
  late <- as.numeric(Sys.time() - started, units = "secs") - after
  sprintf("%s, stops in %.1f s", if (shown) "progress" else "NO PROGRESS", late)
}

methods_of <- function(result, newdata) {
  cut <- if (inherits(result, "hclust")) list(k = 5)
  uses <- list(
    print = function() capture.output(print(result)),
    summary = function() capture.output(print(summary(result))),
    tidy = function() tidy(result),
    augment = function() do.call(augment, c(list(result), cut)),
    predict = function() do.call(predict, c(list(result, newdata), cut)),
    plot = function() plot(result),
    biplot = function() do.call(biplot, c(list(result), cut))
  )
  methods <- getNamespaceInfo("occam", "S3methods")
  own <- methods[, 2] %in% grep("occam", class(result), value = TRUE)
  uses[names(uses) %in% methods[own, 1]]
}

grDevices::png(tempfile())
results <- NULL
record <- function(label, run) {
  found <- timed(label, run)
  row <- found$row
  if (row$seconds > long_call) {
    row$note <- trimws(paste(interrupted(run), row$note))
  }
  if (row$seconds > 0.5 || nzchar(row$note)) {
    cat(sprintf("%-90.90s %6.1f s  %.70s\n", label, row$seconds, row$note))
  }
  results <<- rbind(results, row)
  found$result
}

for (call in portfolio_calls) {
  label <- deparse1(call)
  if (grepl(pattern, label)) {
    result <- record(label, function() eval(call, book))
    table <- c(lsi = "text", coded = "coded_y", wide = "wide_y")
    table <- c(table[vapply(names(table), grepl, TRUE, label)], "all")[[1]]
    uses <- methods_of(result, book[[table]])
    Map(record, sprintf("%s(%s)", names(uses), label), uses)
  }
}
cat("\nThe ten slowest of", nrow(results), "calls\n")
results$call <- strtrim(results$call, 80)
print(utils::head(results[order(-results$seconds), 1:2], 10), digits = 3, row.names = FALSE)
