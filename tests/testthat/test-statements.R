bank_files <- list.files(system.file("practice", package = "occam"), "[.]dcf$", full.names = TRUE)

# One row for each record, with every field, and the topic that it belongs to.
read_bank_file <- function(file) {
  fields <- c("Topic", "Title", "Exams", "Ask", "Points", "True", "False", "Why", "Call", "Check")
  records <- as.data.frame(read.dcf(file, fields))
  records$heads <- !is.na(records$Topic)
  records$Topic <- c(NA, records$Topic[records$heads])[cumsum(records$heads) + 1]
  records
}

bank_records <- do.call(rbind, lapply(bank_files, read_bank_file))
bank_topics <- bank_records[bank_records$heads, ]
bank_statements <- bank_records[!bank_records$heads, ]

test_that("the files are short lines of ASCII, with known fields", {
  expect_gt(length(bank_files), 0)
  lines <- unlist(lapply(bank_files, readLines))
  expect_identical(grep("[^ -~]", lines, value = TRUE, useBytes = TRUE), character())
  expect_identical(lines[nchar(lines) > 100], character())
  fields <- sub(":.*", "", grep("^\\S", lines, value = TRUE))
  expect_identical(setdiff(fields, names(bank_records)), character())
  # A missing blank line would merge two records, and read.dcf() would keep only the second.
  expect_identical(sum(fields == "True"), nrow(bank_statements))
})

test_that("each topic has a name, a written question and its marks", {
  expect_match(bank_topics$Topic, "^[a-z]+-[a-z]+$")
  expect_identical(anyDuplicated(bank_topics$Topic), 0L)
  expect_false(anyNA(bank_topics[c("Title", "Ask", "Points")]))
  expect_true(all(is.na(bank_topics[c("True", "False", "Why", "Call", "Check")])))
  exams <- unlist(strsplit(bank_topics$Exams, ", ", fixed = TRUE))
  expect_identical(setdiff(exams, c("SRM", "PA", "MAS-II", NA)), character())
  points <- strsplit(bank_topics$Points, "\\s[|]\\s")
  expect_true(all(lengths(points) %in% 2:4))
  expect_match(unlist(points), "[.]$")
})

test_that("each topic has four statements, each in two forms with a reason and a call", {
  expect_identical(bank_statements$Topic, rep(bank_topics$Topic, each = 4))
  expect_false(anyNA(bank_statements[c("True", "False", "Why", "Call")]))
  expect_true(all(is.na(bank_statements[c("Title", "Exams", "Ask", "Points")])))
  forms <- c(bank_statements$True, bank_statements$False)
  expect_identical(anyDuplicated(forms), 0L)
  expect_match(c(forms, bank_statements$Why), "[.]$")
  expect_false(any(grepl("#|;|::|library\\(", bank_statements$Call)))
  # A call is printed line by line, without indentation, so no expression may span two.
  lines <- unlist(strsplit(bank_statements$Call, "\n", fixed = TRUE))
  expect_no_error(lapply(lines, str2lang))
})

test_that("neither a form's length nor its hedges tell whether it is true", {
  longer <- outer(nchar(bank_statements$True), nchar(bank_statements$False), "-")
  expect_lt(abs(mean(sign(longer))), 0.15)
  for (word in c("always", "never", "only", "can", "cannot", "may", "must", "tends", "even")) {
    uses <- vapply(bank_statements[c("True", "False")], FUN.VALUE = 0L, function(forms) {
      sum(grepl(paste0("\\b", word, "\\b"), forms, ignore.case = TRUE))
    })
    expect_lte(max(uses), 1.5 * min(uses) + 3, label = paste("The commoner use of", word))
  }
})

for (topic in bank_topics$Topic) {
  test_that(paste("the calls bear out the statements of", topic), {
    withr::local_preserve_seed()
    statements <- bank_statements[bank_statements$Topic == topic, ]

    if (any(grepl("text_matrix|fit_lsi", statements$Call))) {
      skip_if_not_installed("Matrix")
    }
    for (i in seq_len(nrow(statements))) {
      # A call sees what a student's session does, and none of the package's internals.
      session <- new.env(parent = globalenv())
      expect_silent(value <- eval(str2expression(statements$Call[i]), session))
      if (!is.na(statements$Check[i])) {
        holds <- eval(str2expression(statements$Check[i]), list(value = value), globalenv())
        expect_true(holds, label = statements$True[i])
      }
    }
  })
}
