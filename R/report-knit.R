# Reports in RMarkdown: pandoc's pipe tables, which every output format can take.

# Character references, because a backslash before a bracket would start a formula.
as_markdown_text <- function(text) {
  vapply(enc2utf8(paste(text)), FUN.VALUE = "", USE.NAMES = FALSE, function(each) {
    characters <- strsplit(trimws(gsub("[[:cntrl:]]", " ", each)), "")[[1]]
    code <- match(characters, intToUtf8(1:126, multiple = TRUE))
    marks <- !is.na(code) & !grepl("[[:alnum:] ,]", characters)
    paste(replace(characters, marks, paste0("&#", code[marks], ";")), collapse = "")
  })
}

as_markdown_table <- function(frame) {
  cells <- rbind(names(frame), do.call(cbind, lapply(format_cells(frame), trimws)))
  numbers <- apply(cells[-1, , drop = FALSE], 2, function(each) all(looks_like(each, "number")))
  dashes <- strrep("-", 2 + apply(nchar(cells, "width", keepNA = FALSE), 2, max))
  cells[] <- as_markdown_text(cells)
  lines <- rbind(
    cells[1, ],
    ifelse(numbers, paste0(dashes, ":"), paste0(":", dashes)),
    cells[-1, , drop = FALSE]
  )
  paste0("|", apply(lines, 1, paste, collapse = "|"), "|", collapse = "\n")
}

knit_report <- function(report) {
  parts <- vapply(report, FUN.VALUE = "", function(part) {
    if (is.data.frame(part)) {
      as_markdown_table(part)
    } else {
      as_markdown_text(paste(part, collapse = " "))
    }
  })
  knitr::asis_output(paste0("\n\n", paste(parts, collapse = "\n\n"), "\n\n"))
}

# The results that knit as their whole report.
#' @evalNamespace shared_methods("knitr::knit_print", "knit_result", "report_of",
#'   "summary|occam_(glm|profile|stability|working)"
#' )
knit_result <- function(x, ...) {
  knit_report(report_of(x, brief = FALSE))
}

#' @exportS3Method knitr::knit_print
knit_print.occam_report <- function(x, ...) knit_report(x)

#' @exportS3Method knitr::knit_print
knit_print.occam_practice <- function(x, ...) knit_report(x$question)
