# What users read is pinned in _snaps/. After a change that you meant, read the difference with
# testthat::snapshot_review(), and accept it.
expect_pinned <- function(lines) {
  expect_snapshot_output(writeLines(trimws(lines, "right")))
}

# A book of policies with a claim rate that depends on age and area.
policy_book <- function(rows = 1200) {
  withr::local_seed(7)
  book <- data.frame(
    age = sample(18:80, rows, TRUE),
    power = round(rlnorm(rows, 4, 0.4)),
    area = sample(c("north", "south", "east", "isles"), rows, TRUE, c(50, 30, 19.5, 0.5)),
    fuel = sample(c("petrol", "diesel"), rows, TRUE),
    start = as.Date("2020-01-01") + sample(1000, rows, TRUE),
    years = round(runif(rows, 0.1, 1), 2)
  )
  rate <- exp(-1 + 1.2 * (book$age < 30) + 0.8 * (book$area == "south"))
  book$claims <- rpois(rows, book$years * rate)
  book$paid <- round(rgamma(rows, 2 * book$claims, 0.002))
  book
}

# The calls to functions named `names`, anywhere in the package's code.
calls_in_package <- function(names) {
  search <- function(part) {
    if (is.function(part)) {
      return(search(body(part)))
    }
    if (is.environment(part) && !isNamespace(part)) {
      part <- as.list(part)
    }
    if (is.call(part) || is.list(part)) {
      own <- if (rlang::is_call(part, names)) list(part)
      c(own, unlist(lapply(Filter(Negate(rlang::is_missing), as.list(part)), search), FALSE))
    }
  }
  package <- asNamespace("occam")
  unique(search(mget(ls(package), package)))
}
