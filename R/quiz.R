#' A quiz at the console
#'
#' Asks five-choice questions one at a time, and marks each. Type a letter to answer, `s` to skip,
#' or `q` to stop. After an answer, `w` shows the whole working. Stopping early, even by an
#' interrupt, keeps the answers so far.
#'
#' The result is an ordinary data frame, and occam writes no file. Keep it with [saveRDS()], and
#' pass it as `progress` next time. The quiz then favours the topics that you got wrong, and recent
#' answers count most: one that is five answers old on its topic counts half.
#'
#' @inheritParams practice
#' @param n A whole number of questions, at most 500. With 0 it asks none, and returns `progress`,
#'   which may be several records joined by `rbind()`.
#' @param progress The result of an earlier quiz, or `NULL`.
#' @return A data frame of class `occam_progress`, with the rows of `progress` and a row for each
#'   new answer: its `time`, `topic` and `stem`, the `answer`, and whether it was `right`. A skipped
#'   question counts as wrong. `print()` and `plot()` show the score by topic, weakest first.
#' @examplesIf interactive()
#' progress <- quiz("trees", n = 3)
#' progress <- quiz("SRM", n = 5, progress = progress)
#' plot(progress)
#' @export
quiz <- function(topic = NULL, n = 10, progress = NULL, ...) {
  check_dots(...)
  topics <- named_topics(topic)
  n <- check_question_count(n, 0)
  record <- check_progress(progress)
  if (n > 0 && !rlang::is_interactive()) {
    stop_occam(
      "A quiz needs someone at the console to answer it.",
      i = "In a script or a document, use {.fn practice} or {.fn practice_exam}."
    )
  }
  chosen <- choose_stems(topics, n, topic_weights(names(topics), record))
  tryCatch(
    for (i in seq_len(n)) {
      question <- new_question(chosen$topic[i], chosen$stem[i], "choice")
      cat("\n")
      print(new_report(as_heading(say("Question {i} of {n}")), !!!question_report(question)))
      answer <- ask_for("A to E, s to skip, or q to stop: ", c(LETTERS[1:5], "S", "Q"))
      if (answer == "Q") {
        break
      }
      answer[answer == "S"] <- NA
      record <- rbind(record, progress_rows(chosen[i, ], answer, check_answer(question, answer)))
      if (!wants_more(question)) {
        break
      }
    },
    interrupt = function(condition) NULL
  )
  new_result_frame(record, "occam_progress")
}

# An input that has ended gives only empty lines, so a few unusable ones stop the quiz.
ask_for <- function(prompt, allowed) {
  cat("\n")
  for (attempt in 1:5) {
    typed <- toupper(gsub("[().[:space:]]", "", readline(prompt)))
    if (typed %in% allowed) {
      return(typed)
    }
  }
  "Q"
}

wants_more <- function(question) {
  typed <- ask_for("Enter to go on, w for the working, or q to stop: ", c("", "W", "Q"))
  if (typed == "W") {
    print(question$working)
    typed <- ask_for("Enter to go on, or q to stop: ", c("", "Q"))
  }
  typed != "Q"
}

progress_rows <- function(chosen, answer, right) {
  new_frame(time = rep(Sys.time(), length(right)), !!!chosen, answer = answer, right = right)
}

# Any table with these columns will do, so that part of a record, or several joined, can be used.
check_progress <- function(progress) {
  empty <- progress_rows(list(topic = character(), stem = character()), character(), logical())
  if (is.null(progress)) {
    return(empty)
  }
  usable <- is.data.frame(progress) &&
    all(names(empty) %in% names(progress)) &&
    is.logical(progress$right) &&
    !anyNA(progress$right)
  if (!usable) {
    stop_argument(progress, "progress", "the result of an earlier quiz()")
  }
  plain_frame(progress)[names(empty)]
}

# The odds of getting each topic wrong, from even odds and its answers.
topic_weights <- function(topics, record) {
  vapply(topics, FUN.VALUE = 0, function(topic) {
    right <- rev(record$right[record$topic == topic])
    counts <- 0.5^((seq_along(right) - 1) / 5)
    (0.5 + sum(counts[!right])) / (0.5 + sum(counts[right]))
  })
}

topic_scores <- function(progress) {
  topics <- unique(progress$topic)
  topics <- topics[order(-topic_weights(topics, progress))]
  count <- function(rows) tabulate(match(progress$topic[rows], topics), length(topics))
  new_frame(topic = topics, asked = count(TRUE), right = count(progress$right))
}

#' @export
report_of.occam_progress <- function(x, brief) {
  if (nrow(x) == 0) {
    return(new_report("No question has been answered yet."))
  }
  new_report(
    say("{sum(x$right)} of {nrow(x)} right ({format_share(mean(x$right), 0)}). Weakest first:"),
    captioned(screen_table(topic_scores(x), brief, noun = "topic"), "The score by topic"),
    "Pass this record as `progress`, and the next quiz favours the weak topics."
  )
}

#' @export
plot.occam_progress <- function(x, ...) {
  if (nrow(x) == 0) {
    stop_occam("No question has been answered yet, so there is nothing to draw.")
  }
  scores <- topic_scores(x)
  shown <- utils::head(scores, 25)
  at <- rev(seq_len(nrow(shown)))
  figure <- new_figure(
    scores,
    bar_marks(at, shown$right, across = TRUE, key = "Right"),
    bar_marks(
      at,
      shown$asked,
      across = TRUE,
      from = shown$right,
      color = ink$accent,
      key = "Wrong"
    ),
    title = "Answers by topic, weakest first",
    x = whole_axis("Questions"),
    y = named_axis(shown$topic, at),
    note = if (nrow(scores) > nrow(shown)) {
      say("The {nrow(shown)} weakest of {nrow(scores)} topics.")
    }
  )
  show_figure(figure, ...)
}
