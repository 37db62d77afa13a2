#' Mark an answer
#'
#' Says whether an answer is right, and why. If it is what a known slip gives, it names the slip.
#'
#' A number is right if it is within 1% of the key, which allows for rounding along the way. A count
#' must be exact. Labels may come in any order and either case.
#'
#' @param question A question from [practice()], or a paper from [practice_exam()].
#' @param answer A letter from A to E; a number, or text such as `"3/7"` or `"62%"`; labels, such as
#'   `c("P", "R")` or `"P, R"`; or `TRUE` or `FALSE`. For a paper, a vector or list with an answer
#'   to each question, and `NA` for any that you left out.
#' @param ... Must be empty.
#' @return `TRUE` or `FALSE` for each question, invisibly. A written answer cannot be marked by a
#'   program, so it gets `NA`, and the points that it should make are printed.
#' @examples
#' set.seed(1)
#' question <- practice("scale")
#' question
#' check_answer(question, 1.5)
#' check_answer(question, question$answer)
#' @export
check_answer <- function(question, answer, ...) {
  check_dots(...)
  check_given(question, "question", "a question from practice()")
  check_given(answer, "answer", "your answer")
  if (inherits(question, "occam_exam")) {
    return(mark_paper(question$questions, answer))
  }
  if (!inherits(question, "occam_practice")) {
    stop_argument(question, "question", "one question from practice(), or a paper")
  }
  verdict <- mark_answer(question, answer)
  print(new_report(verdict$words, !!!solution_of(question, brief = TRUE)))
  invisible(verdict$right)
}

mark_paper <- function(questions, answers) {
  if (length(answers) != length(questions)) {
    stop_occam(
      "The paper has {length(questions)} question{?s}, and {.arg answer} has {length(answers)}.",
      i = "Give {.code NA} for a question that you left out."
    )
  }
  verdicts <- unname(Map(mark_answer, questions, answers))
  right <- vapply(verdicts, `[[`, TRUE, "right")
  words <- vapply(verdicts, function(each) paste(each$words, collapse = " "), "")
  print(new_report(
    say(
      "You have {sum(right, na.rm = TRUE)} of {sum(!is.na(right))} right.",
      if (anyNA(right)) "Mark the {sum(is.na(right))} written answer{?s} yourself.",
      "summary() of the paper gives the solutions."
    ),
    as_lines(paste0(seq_along(words), ". ", words)[right %in% FALSE])
  ))
  invisible(right)
}

# The solution. If `brief`, one that a work_*() function wrote is left for the user to ask for.
solution_of <- function(question, brief) {
  steps <- report_of(question$working, FALSE)
  if (brief && !is.null(question$given)) {
    new_report(c(steps[[length(steps)]], "$working shows every step."))
  } else {
    steps
  }
}

key_of <- function(question) {
  marking <- newer_field(state_of(question), "marking")
  answer <- question$answer
  if (marking$written) {
    return("written")
  }
  shown <- if (is.logical(answer)) tolower(answer) else shown_answer(answer, marking$tolerance)
  if (is.null(question[["correct"]])) shown else paste0("(", question$correct, ") ", shown)
}

# Whether `answer` is `right`, and the `words` that say so.
mark_answer <- function(question, answer) {
  marking <- newer_field(state_of(question), "marking")
  if (marking$written) {
    return(list(right = NA, words = "Compare your answer with the model answer."))
  }
  if (is.factor(answer)) {
    answer <- as.character(answer)
  }
  if (!is_plain_vector(answer) || length(answer) == 0) {
    stop_argument(answer, "answer", "a letter, a number, some labels, TRUE or FALSE")
  }
  key <- paste0("The answer is ", key_of(question), ".")
  if (all(is.na(answer))) {
    return(list(right = FALSE, words = c("Not answered.", key)))
  }
  letter <- match(toupper(gsub("[().[:space:]]", "", toString(answer))), LETTERS[1:5])
  if (length(marking$faults) && !is.na(letter)) {
    right <- LETTERS[letter] == question$correct
    fault <- marking$faults[letter]
  } else {
    readings <- read_answer(answer, question)
    matches <- function(value) any(vapply(readings, same_answer, TRUE, value, marking$tolerance))
    right <- matches(question$answer)
    fault <- c(
      names(Filter(matches, marking$slips)),
      if (is.numeric(question$answer)) general_slip(question$answer, matches)
    )[1]
  }
  list(right = right, words = if (right) c("Right.", key) else c("Not right.", fault, key))
}

general_slip <- function(key, matches) {
  if (matches(-key)) {
    "Its size is right, but not its sign."
  } else if (matches(100 * key) || matches(key / 100)) {
    "It is out by a factor of 100: see whether the question asks for a percentage."
  }
}

# A list of what `answer` may mean, in the type of the key. Text is never evaluated.
read_answer <- function(answer, question) {
  text <- tolower(trimws(toString(answer)))
  key <- question$answer
  readings <- if (is.logical(key)) {
    c(true = TRUE, t = TRUE, yes = TRUE, false = FALSE, f = FALSE, no = FALSE)[text]
  } else if (is.character(key)) {
    list(setdiff(strsplit(text, "[^[:alnum:]]+")[[1]], c("", "and", "only")))
  } else if (is_number(answer)) {
    answer
  } else {
    typed_number(text)
  }
  if (anyNA(readings)) {
    wanted <- if (is.logical(key)) "TRUE or FALSE" else "one number, such as 0.43 or \"3/7\""
    choice <- if (length(question[["choices"]])) "a letter from A to E, or "
    stop_argument(answer, "answer", paste0(choice, wanted))
  }
  as.list(readings)
}

# "62%" may answer a question about a share or about a percentage. A comma must mark thousands.
typed_number <- function(text) {
  parts <- strsplit(gsub("^[$]|\\s*%$|(?<=\\d),(?=\\d{3}\\b)", "", text, perl = TRUE), "/")[[1]]
  numbers <- suppressWarnings(as.double(parts))
  value <- if (length(numbers) %in% 1:2) numbers[1] / c(numbers, 1)[2] else NA
  if (endsWith(text, "%")) c(value, value / 100) else value
}
