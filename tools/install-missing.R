# Installs occam's imports and the packages named as arguments into the first
# library. A name that ends in "?" is optional: failing to install it is no error.
arguments <- commandArgs(trailingOnly = TRUE)
imports <- trimws(sub("\\(.*", "", strsplit(read.dcf("DESCRIPTION", "Imports"), ",")[[1]]))
optional <- endsWith(arguments, "?")

absent <- function(packages) {
  packages[vapply(packages, function(name) system.file(package = name) == "", TRUE)]
}

wanted <- absent(c(imports, sub("?", "", arguments, fixed = TRUE)))
if (length(wanted)) {
  if (any(getOption("repos") == "@CRAN@")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  # fs, which testthat needs, would otherwise want libuv's headers on the system.
  Sys.setenv(USE_BUNDLED_LIBUV = "1")
  message("Installing ", toString(wanted))
  utils::install.packages(wanted, lib = .libPaths()[1], Ncpus = 2, quiet = TRUE)
}
failed <- absent(c(imports, arguments[!optional]))
if (length(failed)) {
  stop("Could not install ", toString(failed), call. = FALSE)
}
