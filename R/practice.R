#' Practice questions
#'
#' Draws fresh questions in the manner of the actuarial exams. They follow [set.seed()]. Printing
#' one shows the question alone, and [check_answer()] marks it.
#'
#' A calculation has small numbers and no ties, and takes a few minutes with a pocket calculator.
#' A wrong choice is what a slip gives, such as dividing by `n` for `n - 1`, or where the answer is
#' a label, misreading a row. A conceptual question draws on a bank of statements, each with its
#' reason and a call that shows it.
#'
#' | `style` | A calculation | A concept |
#' |---|---|---|
#' | `"open"` | Give the number, or the labels | Say whether one statement is true |
#' | `"choice"` | Five choices, which may be ranges | Which of three statements are true |
#' | `"written"` | As `"open"` | Explain, in a few sentences, as in exam PA |
#'
#' All questions and statements are model-written, and none comes from a published exam. Tests check
#' each key against independent code, and each statement that code can check.
#'
#' @param topic A character vector of topics, areas or exams from [practice_topics()], such as
#'   `"kmeans"`, `"trees"` or `"SRM"`, or `NULL` for all. A name such as `"pca"` includes the
#'   concepts that start with it, such as `"pca-scaling"`, in every style but `"open"`.
#' @param n A whole number of questions, at most 500. No topic repeats before all have had a turn.
#' @param style A string: `"open"`, `"choice"` or `"written"`.
#' @param ... Must be empty.
#' @return A list of class `occam_practice`, or with `n` above 1 a list of them. It has the
#'   `question`, its `answer`, the [working][workings], and its `topic`. If a `work_*()` function
#'   did the working, `given` has the arguments that it took. With choices, it has `choices`, named
#'   A to E, and the `correct` letter.
#' @seealso [quiz()], [practice_exam()] and `vignette("study")`.
#' @examples
#' set.seed(1)
#' question <- practice("linkage", style = "choice")
#' question
#' check_answer(question, "A")
#' question$working
#' @export
practice <- function(topic = NULL, n = 1, style = c("open", "choice", "written"), ...) {
  check_dots(...)
  style <- check_choice(style, c("open", "choice", "written"), "style")
  chosen <- choose_stems(named_topics(topic, style == "open"), check_question_count(n))
  questions <- draw_questions(chosen, style)
  if (n == 1) questions[[1]] else questions
}

check_question_count <- function(n, least = 1) {
  as.integer(check_number(check_count(n, "n", least), "n", least, 500))
}

draw_questions <- function(chosen, style) {
  unname(Map(new_question, chosen$topic, chosen$stem, style))
}

new_question <- function(topic, stem, style) {
  entry <- all_topics()[[topic]]
  drawn <- if (nzchar(stem)) {
    calculation_question(entry$stems[[stem]], style)
  } else {
    switch(
      style,
      open = true_or_false_question(entry),
      choice = three_statement_question(entry),
      written = written_question(entry)
    )
  }
  choices <- drawn$choices
  fields <- c(
    drawn[intersect(c("question", "answer", "working", "given"), names(drawn))],
    topic = topic,
    if (length(choices)) {
      list(
        choices = stats::setNames(choices$text, LETTERS[1:5]),
        correct = LETTERS[choices$correct]
      )
    }
  )
  new_fit(
    fields,
    "occam_practice",
    stem = stem,
    marking = list(
      slips = drawn$slips,
      faults = choices$faults,
      tolerance = drawn$tolerance %||% 0,
      written = isTRUE(drawn$written)
    )
  )
}

# The question and its choices, as a paper shows them.
question_report <- function(x) {
  choices <- x[["choices"]]
  new_report(
    !!!x$question,
    if (length(choices)) as_lines(paste0("(", names(choices), ") ", choices))
  )
}

#' @export
report_of.occam_practice <- function(x, brief) {
  new_report(!!!question_report(x), "When you are ready, call check_answer(), or read $working.")
}

#' @exportS3Method knitr::knit_print
knit_print.occam_practice <- function(x, ...) knit_report(question_report(x))
