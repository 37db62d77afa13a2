# Saves an object of each class, and its answers, for tests/testthat/test-saved-objects.R.
# Run it from the checkout when `format_version` rises, and keep the files of earlier versions.
library(occam)
for (helper in c("data", "exports")) {
  source(sprintf("tests/testthat/helper-%s.R", helper))
}

calls <- c(export_calls, computing_calls)
saved <- lapply(stats::setNames(nm = names(calls)), function(name) {
  case <- ordinary_case(if (startsWith(name, "work_")) 12 else 40)
  object <- withr::with_seed(1, calls[[name]](case))
  if (any(startsWith(class(object), "occam_"))) {
    list(case = case, object = object, answer = answer_of(object, case))
  }
})
path <- sprintf("tests/testthat/saved/format-%d.rds", asNamespace("occam")$format_version)
stopifnot(!file.exists(path))
saveRDS(Filter(length, saved), path, compress = "xz")
