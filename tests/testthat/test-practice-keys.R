# OCCAM_EXHAUSTIVE=true draws every stem 200 times, which takes minutes.
seeds <- seq_len(if (Sys.getenv("OCCAM_EXHAUSTIVE") == "true") 200 else 2)
stems <- Filter(length, lapply(all_topics(), function(topic) names(topic$stems)))
solvers <- stem_solvers()

is_accepted <- function(question, answer) {
  capture.output(right <- check_answer(question, answer))
  right
}

# Only the open form asks for rounding. Drawing is slow, so that form is read only for a long whole
# number: any other number is either short already or has to be rounded.
typed_answer <- function(value, open) {
  if (is.character(value)) {
    return(value)
  }
  long <- abs(value) > 1000 && abs(value - round(value)) < 1e-8
  if (long && !any(grepl("three significant", open$question[[1]]))) value else signif(value, 3)
}

# What is wrong with one draw of a stem, if anything.
key_faults <- function(topic, stem, seed) {
  draw <- function(style) withr::with_seed(seed, new_question(topic, stem, style))
  question <- draw("choice")
  value <- solve_printed(solvers[[stem]], question$question)
  same <- if (is.character(value)) setequal else function(x, y) isTRUE(all.equal(x, y))
  ticked <- LETTERS[which(solver_ticks(question$choices, value))]
  wrong <- setdiff(LETTERS[1:5], question$correct)
  checks <- c(
    "the key differs" = same(value, question$answer),
    "the key's letter is not the one right choice" = identical(ticked, question$correct),
    "a wrong letter is accepted" = !any(vapply(wrong, is_accepted, TRUE, question = question)),
    "the value is refused" = is_accepted(question, typed_answer(value, draw("open")))
  )
  names(checks)[!checks]
}

test_that("every stem has one solver", {
  expect_identical(sort(names(solvers)), sort(unlist(stems, use.names = FALSE)))
  expect_identical(anyDuplicated(names(solvers)), 0L)
})

for (topic in names(stems)) {
  test_that(paste("the keys of", topic, "follow from the printed questions"), {
    faults <- character()
    for (stem in stems[[topic]]) {
      for (seed in seeds) {
        found <- tryCatch(key_faults(topic, stem, seed), error = conditionMessage)
        faults <- c(faults, sprintf("%s, seed %d: %s", stem, seed, found))
      }
    }
    expect_identical(faults, character())
  })
}
