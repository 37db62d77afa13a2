#' A practice paper
#'
#' Draws a mixed paper, with its key and solutions. It follows [set.seed()].
#'
#' A paper for SRM or MAS-II has five-choice questions, of which about 60% are calculations. A paper
#' for PA has short written questions, and about 30% open calculations. Each keeps to that exam's
#' topics among those of [practice_topics()], which are only a part of its syllabus.
#'
#' @param n A whole number of questions, at most 500.
#' @param exam A string: `"SRM"`, `"PA"` or `"MAS-II"`. `NULL` gives five-choice questions on all
#'   topics.
#' @param file A string: a file to write, whose name ends in `.html`, `.docx` or `.pdf`. It
#'   gets the questions, and then on new pages the key and the solutions. This needs rmarkdown and
#'   pandoc, and a PDF needs LaTeX. By default nothing is written.
#' @param ... Must be empty.
#' @return A list of class `occam_exam`, invisibly if it was written. It has the `questions`, each
#'   as from [practice()], and the `key`, a data frame. `print()` shows the questions, `summary()`
#'   the key and solutions, and `tidy()` gives the key. It knits whole. [check_answer()] marks it.
#' @examples
#' set.seed(1)
#' paper <- practice_exam(3, "SRM")
#' paper
#' check_answer(paper, c("A", "C", NA))
#' @export
practice_exam <- function(n = 20, exam = NULL, file = NULL, ...) {
  check_dots(...)
  n <- check_question_count(n)
  if (!is.null(exam)) {
    exam <- check_choice(if (is.character(exam)) toupper(exam) else exam, exams, "exam")
  }
  format <- if (!is.null(file)) paper_format(file)
  written <- identical(exam, "PA")
  topics <- named_topics(exam)
  sums <- !vapply(topics, function(topic) is.null(topic$stems), TRUE)
  share <- round(n * if (written) 0.3 else 0.6)
  chosen <- rbind(choose_stems(topics[sums], share), choose_stems(topics[!sums], n - share))
  # A concept has one written question, which a long paper must not ask twice.
  again <- written & !nzchar(chosen$stem) & duplicated(chosen$topic)
  style <- if (written) ifelse(again, "open", "written") else "choice"
  questions <- draw_questions(chosen, style)[sample.int(n)]
  key <- new_frame(
    question = seq_len(n),
    topic = vapply(questions, `[[`, "", "topic"),
    answer = vapply(questions, key_of, "")
  )
  paper <- new_fit(list(questions = questions, key = key), "occam_exam", exam = exam)
  if (is.null(file)) {
    return(paper)
  }
  write_paper(paper, file, format)
  invisible(paper)
}


numbered_parts <- function(questions, word, parts) {
  numbered <- Map(seq_along(questions), questions, f = function(i, question) {
    c(list(as_heading(paste(word, i))), parts(question))
  })
  do.call(c, numbered)
}

#' @export
report_of.occam_exam <- function(x, brief) {
  if (brief) {
    return(new_report(
      say(
        "This paper has {length(x$questions)} model-written question{?s}.",
        if (length(state_of(x)$exam)) "It is for exam {state_of(x)$exam}.",
        "Allow about {5 * length(x$questions)} minutes, with a calculator."
      ),
      !!!numbered_parts(x$questions, "Question", question_report)
    ))
  }
  new_report(
    as_heading("Key"),
    captioned(x$key, NULL),
    !!!numbered_parts(x$questions, "Solution", function(question) {
      key <- key_of(question)
      c(solution_of(question, FALSE), if (key != "written") paste0("The answer is ", key, "."))
    })
  )
}

#' @exportS3Method knitr::knit_print
knit_print.occam_exam <- function(x, ...) {
  knit_report(new_report(!!!report_of(x, TRUE), page_break, !!!report_of(x, FALSE)))
}

#' @export
tidy.occam_exam <- function(x, ...) {
  check_dots(...)
  as_tidy(x$key)
}

# MathML needs no script from the web, so the page reads the same offline.
paper_format <- function(file) {
  ending <- if (is_column_name(file) && !is.na(file)) tolower(tools::file_ext(file))
  if (!isTRUE(ending %in% c("html", "docx", "pdf"))) {
    stop_argument(file, "file", "a name that ends in .html, .docx or .pdf")
  }
  if (!dir.exists(dirname(file))) {
    stop_occam("The folder {.file {dirname(file)}} does not exist.")
  }
  need_package("rmarkdown", "Writing a paper")
  switch(
    ending,
    html = rmarkdown::html_document(math_method = "mathml"),
    docx = rmarkdown::word_document(),
    pdf = rmarkdown::pdf_document(highlight = NULL)
  )
}

# It is rendered elsewhere and then copied, so a failure leaves nothing behind and loses no file.
write_paper <- function(paper, file, format) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  source <- file.path(folder, "source.Rmd")
  writeLines(
    c("---", "title: Practice paper", "---", "```{r, echo = FALSE}", "paper", "```"),
    source
  )
  scope <- rlang::env(baseenv(), paper = paper)
  rendered <- rmarkdown::render(source, format, envir = scope, quiet = TRUE)
  if (!file.copy(rendered, file, overwrite = TRUE)) {
    stop_occam(
      "{.file {file}} could not be written.",
      i = "Close it, if another program has it open."
    )
  }
}
