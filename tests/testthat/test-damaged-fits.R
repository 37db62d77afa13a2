# Any R error is a fair answer to a damaged fit. A crash is not, and under AddressSanitizer
# (tools/test-memory) neither is a read out of bounds.
damages <- list(
  drop = function(field) list(),
  shorten = function(field) field[-1],
  empty = function(field) field[0],
  lengthen = function(field) c(field, field),
  transpose = function(field) aperm(as.array(field)),
  zero = function(field) replace(field, TRUE, 0L),
  negative = function(field) replace(field, 1, -5L),
  large = function(field) replace(field, length(field), 100000L),
  missing = function(field) replace(field, 1, NA),
  retype = function(field) `storage.mode<-`(field, if (is.double(field)) "integer" else "double")
)

# The positions of the fields that hold numbers, at any depth.
numeric_fields <- function(x, path = integer()) {
  if (!is.list(x)) {
    return(if (typeof(x) %in% c("integer", "double", "logical") && length(x)) list(path))
  }
  unlist(
    lapply(seq_along(unclass(x)), function(i) numeric_fields(.subset2(x, i), c(path, i))),
    FALSE
  )
}

damaged <- function(x, path, damage) {
  parts <- unclass(x)
  if (length(path) == 0) {
    return(`oldClass<-`(damage(parts), if (is.factor(x)) NULL else oldClass(x)))
  }
  parts[[path[1]]] <- damaged(parts[[path[1]]], path[-1], damage)
  `oldClass<-`(parts, oldClass(x))
}

test_that("a damaged fit cannot make C read out of bounds", {
  local_null_device()
  withr::local_seed(1)
  # R CMD check would abort on a flag that has become two.
  withr::local_envvar(`_R_CHECK_LENGTH_1_LOGIC2_` = "true", `_R_CHECK_LENGTH_1_CONDITION_` = "true")
  withr::local_options(occam.max_bytes = 1e8)
  case <- ordinary_case()
  mixed <- with_odd_column(case, "text", 3)
  outcomes <- NULL
  for (call in available_calls()) {
    for (table in list(mixed, case)) {
      fit <- attempt(call(table))$value
      if (has_method("predict", fit)) break
    }
    if (!has_method("predict", fit)) {
      next
    }
    uses <- next_calls(fit, table)
    uses <- uses[names(uses) %in% c("predict", "augment", "scree", "summary")]
    trials <- expand.grid(path = numeric_fields(fit), damage = damages)
    tried <- if (Sys.getenv("OCCAM_EXHAUSTIVE") == "true") 400 else 5
    for (i in sample(nrow(trials), min(tried, nrow(trials)))) {
      broken <- suppressWarnings(damaged(fit, trials$path[[i]], trials$damage[[i]]))
      outcomes <- c(
        outcomes,
        vapply(uses, FUN.VALUE = "", function(use) {
          tryCatch(suppressWarnings(class(use(broken))[1]), error = conditionMessage)
        })
      )
    }
  }
  expect_gt(sum(grepl("damaged", outcomes)), 10)
})
