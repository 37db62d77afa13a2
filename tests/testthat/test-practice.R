# test-practice-keys.R checks each stem's key, and test-statements.R each statement.
said <- function(...) paste(capture.output(...), collapse = " ")
is_right <- function(question, answer) {
  capture.output(right <- check_answer(question, answer))
  right
}
topics <- practice_topics()

test_that("every area has questions, and every topic a call that runs", {
  expect_setequal(topics$area, names(areas))
  expect_gte(sum(topics$stems), 150)
  expect_identical(anyDuplicated(topics$topic), 0L)
  expect_identical(anyDuplicated(unlist(lapply(all_topics(), function(x) names(x$stems)))), 0L)
  for (call in topics$call[topics$kind == "calculation"]) {
    expect_gt(length(eval(str2lang(call), globalenv())), 0, label = call)
  }
})

test_that("a name stands for a topic, an area, an exam, or the concepts that start with it", {
  expect_identical(practice_topics("linkage")$topic, "linkage")
  expect_identical(practice_topics("Trees")$topic, topics$topic[topics$area == "trees"])
  expect_identical(practice_topics("PA")$topic, topics$topic[grepl("PA", topics$exams)])
  expect_identical(practice_topics("pca")$topic, grep("^pca", topics$topic, value = TRUE))
})

test_that("questions follow the seed, and no topic or stem repeats before it must", {
  draw <- function(seed, ...) withr::with_seed(seed, practice(...))
  expect_identical(draw(1, "trees", 2), draw(1, "trees", 2))
  expect_false(identical(draw(1, "scale")$question, draw(2, "scale")$question))
  withr::local_seed(1)
  expect_setequal(choose_stems(all_topics(), nrow(topics))$topic, topics$topic)
  expect_setequal(choose_stems(all_topics()["pca"], 6)$stem, names(all_topics()$pca$stems))
})

test_that("an open question on a working's own name gives that function's arguments", {
  withr::local_seed(1)
  released <- c("kmeans", "variation", "linkage", "hclust", "pca", "svd", "scores", "silhouette")
  for (topic in c(released, "knn", "lda", "information")) {
    expect_length(named_topics(topic, calculation = TRUE), 1)
    for (question in practice(topic, length(all_topics()[[topic]]$stems))) {
      again <- do.call(paste0("work_", topic), question$given)
      expect_equal(question$working$answer, again$answer)
    }
  }
})

test_that("k-means always has a point to move", {
  withr::local_seed(1)
  for (trial in 1:10) {
    question <- new_question("kmeans", "one_iteration", "open")
    expect_true(any(question$working$answer != question$given$labels))
  }
})

test_that("the right letter cannot be learned, and no choice is impossible", {
  withr::local_seed(1)
  questions <- replicate(60, new_question("widths", "width_of_means", "choice"), FALSE)
  expect_gt(min(table(factor(vapply(questions, `[[`, "", "correct"), LETTERS[1:5]))), 4)
  offered <- suppressWarnings(as.double(unlist(lapply(questions, `[[`, "choices"))))
  expect_lte(max(abs(offered), na.rm = TRUE), 1)
})

test_that("a derivation's text evaluates to its value", {
  a <- -2
  b <- c(3, -5, 4)
  found <- list(
    derived("", a - sum(b) * a^2 / mean(b)),
    derived("", -sum((b - a)^2) - (a - 1) / sqrt(sum(b^2))),
    derived("", mean(b)^2 - a^3 - max(b, 1) + exp(-a))
  )
  for (value in found) {
    formula <- sub("^: (.*) = .*", "\\1", plain_text(attr(value, "steps")[[1]]))
    expect_equal(eval(str2lang(gsub(" x ", " * ", formula))), as.vector(value))
  }
  both <- derived("Both", found[[1]] + 1)
  expect_length(attr(derived("Last", both * both), "steps"), 2)
})

test_that("a slip is named, in an open answer and in a choice", {
  withr::local_seed(1)
  for (trial in 1:5) {
    question <- new_question("scale", "z_score", "choice")
    text <- question$question[[1]]
    x <- as.double(regmatches(text, gregexpr("\\d+", text))[[1]][1:5])
    slipped <- (x[1] - mean(x)) / sqrt(mean((x - mean(x))^2))
    expect_match(said(check_answer(question, slipped)), "^Not right. You may have divided .* by n,")
    wrong <- setdiff(LETTERS[1:5], question$correct)
    faults <- vapply(wrong, function(letter) said(check_answer(question, letter)), "")
    expect_match(faults, "You may have")
    expect_identical(anyDuplicated(faults), 0L)
  }
})

test_that("an answer is read as people type it, and never evaluated", {
  question <- withr::with_seed(1, practice("scale"))
  keyed <- function(key) `[[<-`(question, "answer", key)
  for (typed in list(0.429, "3/7", " 0.43 ", "42.9%", ".4286", factor("0.429"))) {
    expect_true(is_right(keyed(3 / 7), typed), label = toString(typed))
  }
  expect_true(is_right(keyed(42.86), "42.9 %"))
  expect_true(is_right(keyed(1234.5), "$1,230"))
  expect_false(is_right(keyed(3 / 7), 0.44))
  expect_false(is_right(keyed(3 / 7), NA))
  expect_match(said(check_answer(keyed(42.86), 0.429)), "factor of 100")
  for (typed in list("0,43", "sqrt(2)", "stop('no')", c(1, 2), "", TRUE, list(1))) {
    expect_refusal(check_answer(keyed(3 / 7), typed), "`answer`")
  }
  labelled <- withr::with_seed(1, new_question("kmeans", "one_iteration", "open"))
  members <- labelled$answer
  for (typed in list(
    rev(members),
    tolower(toString(members)),
    paste(members, collapse = " and ")
  )) {
    expect_true(is_right(labelled, typed))
  }
  expect_false(is_right(labelled, members[-1]))
  counted <- withr::with_seed(1, new_question("models", "extra_count", "open"))
  expect_false(is_right(counted, counted$answer + 1))
})

test_that("of three statements, the right letter is the one that lists the true ones", {
  withr::local_seed(1)
  files <- list.files(system.file("practice", package = "occam"), full.names = TRUE)
  true_forms <- gsub("\\s+", " ", unlist(lapply(files, read.dcf, "True")))
  concepts <- topics$topic[topics$kind == "concept"]
  questions <- practice(concepts, 200, "choice")
  agrees <- vapply(questions, FUN.VALUE = TRUE, function(question) {
    true <- c("I", "II", "III")[sub("^I+[.] ", "", question$question[[2]]) %in% true_forms]
    offered <- regmatches(question$choices[1:4], gregexpr("\\bI+\\b", question$choices[1:4]))
    fits <- vapply(offered, identical, TRUE, true)
    identical(question$correct, LETTERS[1:5][c(fits, !any(fits))])
  })
  expect_true(all(agrees))
  expect_gt(min(table(vapply(questions, `[[`, "", "correct"))), 25)
  for (question in practice(concepts, 10)) {
    expect_true(is_right(question, question$question[[2]] %in% true_forms))
    expect_false(is_right(question, if (question$answer) "false" else "T"))
  }
})

test_that("a paper keeps to its exam, shows no answer, and is marked", {
  withr::local_seed(1)
  for (exam in exams) {
    paper <- practice_exam(10, exam)
    expect_true(all(paper$key$topic %in% practice_topics(exam)$topic))
    expect_no_match(said(print(paper)), "The answer is|is true[.]|full answer")
    letters <- unlist(lapply(paper$questions, `[[`, "correct"))
    expect_length(letters, if (exam == "PA") 0 else 10)
  }
  expect_identical(is_right(paper, replace(letters, 2, NA)), 1:10 != 2)
  written <- practice_exam(60, "PA")$key
  expect_identical(anyDuplicated(written$topic[written$answer == "written"]), 0L)
})

test_that("a paper is written only where it is asked for, with typeset solutions", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available())
  withr::local_dir(withr::local_tempdir())
  withr::local_seed(1)
  practice_exam(2)
  practice_exam(5, "SRM", "my paper.html")
  expect_identical(dir(all.files = TRUE, no.. = TRUE), "my paper.html")
  page <- readLines("my paper.html")
  parts <- vapply(c(">Question 5<", ">Key<", ">Solution 5<"), grep, 0L, page, fixed = TRUE)
  expect_false(is.unsorted(parts))
  expect_true(any(grepl("<math", page, fixed = TRUE)))
})

test_that("a quiz favours weak topics, and recent answers count most", {
  withr::local_seed(1)
  names <- c("linkage", "scale", "pca")
  weights <- topic_weights(names, answered())
  asked <- replicate(100, choose_stems(all_topics()[names], 3, weights)$topic)
  expect_identical(names(sort(table(asked), TRUE)), names)
  late <- data.frame(topic = rep(c("a", "b"), each = 2), right = c(TRUE, FALSE, FALSE, TRUE))
  expect_gt(-diff(topic_weights(c("a", "b"), late)), 0)
})

test_that("a quiz asks, marks, shows its working, and keeps its answers when it is stopped", {
  skip_on_cran()
  skip_on_os("windows")
  path <- withr::local_tempfile()
  typed <- c(
    "library(occam); set.seed(1); first <- quiz('linkage', 5)",
    c("z", "b", "w", "", "s", "", "q"),
    sprintf("set.seed(1); saveRDS(quiz('linkage', 1, first), %s)", deparse(path)),
    c("(C)", ""),
    "quit('no')"
  )
  shown <- system2(
    file.path(R.home("bin"), "R"),
    c("--interactive", "--no-save", "--no-readline", "--quiet"),
    stdout = TRUE,
    input = typed,
    env = "TESTTHAT=false"
  )
  record <- readRDS(path)
  correct <- withr::with_seed(1, practice("linkage", 5, "choice"))[[1]]$correct
  expect_identical(record$answer, c("B", NA, "C"))
  expect_identical(record$right[1:2], c(correct == "B", FALSE))
  expect_match(paste(shown, collapse = " "), "Question 3 of 5")
  expect_match(paste(shown, collapse = " "), "Not answered")
})
