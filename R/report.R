# What a result says. Its report_of() method gives a report: a `brief` one of a screen for print(),
# and the whole for summary(). Both methods then come with no more code. Sentences come from say().

# A report is a list of paragraphs and data frames. A table's `note` follows it as a paragraph.
new_report <- function(...) {
  parts <- Filter(length, rlang::list2(...))
  notes <- lapply(parts, attr, "note")
  parts <- lapply(parts, function(part) {
    if (is.data.frame(part)) `attr<-`(part, "note", NULL) else part
  })
  all <- c(parts, unname(notes))[order(rep(seq_along(parts), 2))]
  structure(Filter(length, all), class = "occam_report")
}

# A table with the `caption` that it gets in a document. The headings of its `own` columns are then
# spelled out. The others are the user's names, and stay as they are.
captioned <- function(frame, caption, own = length(frame)) {
  if (!is.null(frame)) structure(frame, caption = caption, own = utils::head(names(frame), own))
}

# Text that is not a paragraph: a heading, lines that each start afresh, code, or a new page.
as_heading <- function(text) structure(text, layout = "heading")
as_lines <- function(text) structure(text, layout = "lines")
as_code <- function(text) structure(text, layout = "code")
page_break <- structure("", layout = "page")

report_of <- function(x, brief) {
  UseMethod("report_of")
}

# Whatever the result, its first paragraph ends with what was missing from its table.
whole_report <- function(x, brief) {
  report <- report_of(x, brief)
  state <- state_of_any(x)
  if (!is.null(state[["gaps"]])) {
    first <- Position(is.character, report)
    report[[first]] <- c(report[[first]], describe_gaps(state$gaps, brief))
  }
  report
}

#' @evalNamespace shared_methods("print", "print_result", "report_of", ".*occam_")
print_result <- function(x, ...) {
  print(whole_report(x, brief = TRUE))
  invisible(x)
}

#' @evalNamespace shared_methods("summary", "summarize_result", "report_of",
#'   "occam_(?!model_selection|practice)"
#' )
summarize_result <- function(object, ...) {
  check_dots(...)
  whole_report(object, brief = FALSE)
}

#' @export
print.occam_report <- function(x, ...) {
  for (i in seq_along(x)) {
    if (i > 1) {
      cat("\n")
    }
    if (is.data.frame(x[[i]])) {
      print(plain_table(format_cells(x[[i]])), row.names = FALSE)
    } else {
      cat(console_lines(x[[i]]), sep = "\n")
    }
  }
  invisible(x)
}

console_lines <- function(part) {
  text <- plain_text(part)
  switch(
    attr(part, "layout") %||% "paragraph",
    heading = c(text, strrep("-", nchar(text))),
    lines = strwrap(text, getOption("width"), exdent = 4),
    code = paste0("    ", text),
    strwrap(paste(text, collapse = " "), getOption("width"))
  )
}

format_cells <- function(frame) {
  frame[] <- lapply(frame, function(values) {
    if (is.double(values)) {
      format_numbers(values)
    } else if (is.integer(values)) {
      format_count(values)
    } else {
      as.character(values)
    }
  })
  frame
}

# If `brief`, as much of a table as fits on a screen, with a note on what does not.
screen_table <- function(frame, brief, rows = 10, noun = "row") {
  if (!brief || is.null(frame)) {
    return(frame)
  }
  # No screen fits more columns than this, and formatting the others takes time.
  shown <- frame[seq_len(min(rows, nrow(frame))), seq_len(min(40, ncol(frame))), drop = FALSE]
  names(shown) <- short_names(names(shown))
  cells <- plain_text(rbind(names(shown), as.matrix(format_cells(shown))))
  widths <- apply(nchar(cells, "width", allowNA = TRUE), 2, max) + 1
  shown <- shown[seq_len(max(1, sum(cumsum(widths) < getOption("width"))))]
  left <- dim(frame) - dim(shown)
  hidden <- say(
    if (left[1]) "{left[1]} more {noun}{cli::qty(min(left[1], 2))}{?s}",
    if (left[2]) "{left[2]} more column{?s}"
  )
  structure(shown, note = if (length(hidden)) say("summary() shows {hidden}."))
}

# If `brief`, the `most` rows of least `distance`, in their own order, with a note on the others.
nearest_rows <- function(frame, brief, distance, most) {
  if (!brief || nrow(frame) <= most) {
    return(frame)
  }
  structure(frame[sort(order(distance)[seq_len(most)]), ], note = more_note(nrow(frame) - most))
}

more_note <- function(hidden) {
  if (hidden > 0) say("summary() shows {hidden} more.")
}
