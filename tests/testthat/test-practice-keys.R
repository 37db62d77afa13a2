# OCCAM_EXHAUSTIVE=true draws every stem 200 times, which takes minutes.
seeds <- seq_len(if (Sys.getenv("OCCAM_EXHAUSTIVE") == "true") 200 else 2)
stems <- Filter(length, lapply(all_topics(), function(topic) names(topic$stems)))
solvers <- stem_solvers()

is_accepted <- function(question, answer) {
  capture.output(right <- check_answer(question, answer))
  right
}

# What is wrong with one draw of a stem, if anything.
key_faults <- function(topic, stem, seed) {
  open <- withr::with_seed(seed, new_question(topic, stem, "open"))
  choice <- withr::with_seed(seed, new_question(topic, stem, "choice"))
  value <- solve_printed(solvers[[stem]], open$question)
  same <- if (is.character(value)) setequal else function(x, y) isTRUE(all.equal(x, y))
  rounds <- any(grepl("three significant figures", open$question[[1]]))
  ticked <- LETTERS[which(solver_ticks(choice$choices, value))]
  marks <- vapply(LETTERS[1:5], is_accepted, TRUE, question = choice)
  checks <- c(
    "the key differs" = same(value, open$answer) && same(value, choice$answer),
    "the wrong choices are right" = identical(ticked, choice$correct),
    "the letters are marked wrongly" = identical(names(which(marks)), choice$correct),
    "the value is refused" = is_accepted(open, if (rounds) signif(value, 3) else value)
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
