# Conceptual questions. Each inst/practice/<area>.dcf holds, for each topic, a record with its
# written question, and then statements, each in a true and a false form.

read_concepts <- function(area) {
  path <- system.file("practice", paste0(area, ".dcf"), package = "occam")
  if (!nzchar(path)) {
    return(list())
  }
  fields <- c("Topic", "Title", "Exams", "Ask", "Points", "True", "False", "Why", "Call")
  records <- read.dcf(path, fields, keep.white = "Call")
  prose <- colnames(records) != "Call"
  records[, prose] <- gsub("\\s+", " ", records[, prose])
  records <- as.data.frame(records)
  topics <- lapply(split(records, cumsum(!is.na(records$Topic))), function(topic) {
    list(
      title = topic$Title[1],
      exams = setdiff(strsplit(topic$Exams[1], ", ")[[1]], NA),
      ask = topic$Ask[1],
      points = strsplit(topic$Points[1], " | ", fixed = TRUE)[[1]],
      statements = topic[-1, c("True", "False", "Why", "Call")]
    )
  })
  stats::setNames(topics, stats::na.omit(records$Topic))
}

# The lines of a statement's call, without the file's indent.
call_lines <- function(call) {
  sub("^  ?", "", strsplit(call, "\n")[[1]])
}

# The reason for each statement, and the call that shows it.
verdict_steps <- function(statements, truth, labels) {
  steps <- Map(
    labels,
    truth,
    statements$Why,
    statements$Call,
    f = function(label, true, why, call) {
      list(paste(label, if (true) "is true." else "is false.", why), as_code(call_lines(call)))
    }
  )
  unname(do.call(c, steps))
}

true_or_false_question <- function(topic) {
  statement <- topic$statements[pick(seq_len(nrow(topic$statements))), ]
  truth <- pick(c(TRUE, FALSE))
  list(
    question = new_report(
      "A colleague makes this statement. Is it true or false, and why?",
      if (truth) statement$True else statement$False
    ),
    answer = truth,
    working = new_working(truth, verdict_steps(statement, truth, "The statement"))
  )
}

numerals <- c("I", "II", "III")

# The exams' two sets of choices. In each, the fifth stands for every other outcome.
statement_choices <- list(
  list("None" = NULL, "I and II only" = 1:2, "I and III only" = c(1, 3), "II and III only" = 2:3),
  list("I only" = 1, "II only" = 2, "III only" = 3, "I, II and III" = 1:3)
)

three_statement_question <- function(topic) {
  statements <- topic$statements[pick(seq_len(nrow(topic$statements)), 3), ]
  offered <- sample(statement_choices)
  correct <- pick(1:5)
  truth <- 1:3 %in% if (correct == 5) pick(offered[[2]])[[1]] else offered[[1]][[correct]]
  misjudged <- function(taken) {
    wrong <- which(truth != 1:3 %in% taken)
    paste0("Statement ", numerals[wrong], " is ", tolower(truth[wrong]), ".", collapse = " ")
  }
  faults <- c(vapply(offered[[1]], misjudged, ""), "One of the other choices is right.")
  answer <- if (any(truth)) numerals[truth] else "None"
  list(
    question = new_report(
      "Determine which of these statements are true.",
      as_lines(paste0(numerals, ". ", ifelse(truth, statements$True, statements$False)))
    ),
    answer = answer,
    working = new_working(answer, verdict_steps(statements, truth, paste("Statement", numerals))),
    choices = list(
      text = c(names(offered[[1]]), "The correct answer is not given by (A), (B), (C) or (D)"),
      correct = correct,
      faults = unname(replace(faults, correct, ""))
    )
  )
}

written_question <- function(topic) {
  points <- as_lines(paste0("(", seq_along(topic$points), ") ", topic$points))
  list(
    question = new_report(topic$ask),
    answer = topic$points,
    working = new_working(topic$points, list("A full answer makes these points.", points)),
    written = TRUE
  )
}
