# Reports in a document. RMarkdown gets pandoc's pipe tables, which every output format can take,
# and an .Rnw or .Rhtml file gets its own language.

# Where the console's name for one of our columns is too short or too technical for a document.
headings <- c(
  "a by b" = "First, by second",
  adjusted = "Beyond chance",
  as_text = "Text that holds",
  auc = "AUC",
  "cut from" = "From height",
  duplicate_of = "Repeats",
  jaccard = "Jaccard agreement",
  k = "k",
  mae = "MAE",
  max_distance = "Greatest distance",
  noise = "Most in noise",
  p_value = "p-value",
  "predicted, by truth" = "Predicted",
  poisson_deviance = "Poisson deviance",
  rank = "Components",
  rmse = "RMSE",
  sd = "Standard deviation",
  se = "Standard error",
  size = "Terms",
  tot_withinss = "Within sum of squares",
  withinss = "Sum of squares"
)

# The table's `cells` as text, under their headings; which columns are `numbers`; and the rows that
# the console `marked` with an arrow.
document_table <- function(frame) {
  names <- names(frame)
  own <- names %in% attr(frame, "own")
  names[own] <- ifelse(
    names[own] %in% names(headings),
    headings[names[own]],
    sentence_case(gsub("_", " ", names[own]))
  )
  cells <- do.call(
    cbind,
    lapply(format_cells(frame), function(values) trimws(replace(values, is.na(values), "")))
  )
  cells[do.call(cbind, lapply(frame, is.na))] <- ""
  arrows <- startsWith(cells, "<- ") & col(cells) %in% which(names == " ")
  cells[arrows] <- substring(cells[arrows], 4)
  numbers <- apply(plain_text(cells), 2, function(each) {
    all(looks_like(sub("^< ?", "", each[nzchar(each)]), "number"))
  })
  list(cells = `colnames<-`(cells, trimws(names)), numbers = numbers, marked = row(cells)[arrows])
}

as_markdown_text <- function(text) {
  # Pandoc takes a dollar sign before a digit for money.
  text <- enc2utf8(paste(text))
  marked <- has_math(text)
  text[marked] <- gsub(paste0("(", math_marks[["close"]], ")([0-9])"), "\\1 \\2", text[marked])
  trimws(typeset(text, escape_markdown))
}

# Character references, because a backslash before a bracket would start a formula.
escape_markdown <- function(text) {
  vapply(text, FUN.VALUE = "", USE.NAMES = FALSE, function(each) {
    characters <- strsplit(gsub("[[:cntrl:]]", " ", each), "")[[1]]
    code <- match(characters, intToUtf8(1:126, multiple = TRUE))
    marks <- !is.na(code) & !grepl("[[:alnum:] ,]", characters)
    paste(replace(characters, marks, paste0("&#", code[marks], ";")), collapse = "")
  })
}

as_markdown_table <- function(frame) {
  table <- document_table(frame)
  cells <- rbind(colnames(table$cells), table$cells)
  # Pandoc shares out the width by the dashes. A heading may wrap between its words.
  words <- vapply(
    strsplit(plain_text(colnames(table$cells)), " "),
    function(words) max(nchar(words, "width"), 0),
    0
  )
  lengths <- nchar(plain_text(table$cells), "width", keepNA = FALSE)
  widths <- pmax(words, pmin(apply(lengths, 2, max, 0), 45))
  dashes <- strrep("-", 3 + widths)
  cells[] <- as_markdown_text(cells)
  bold <- row(cells) %in% (table$marked + 1) & nzchar(cells)
  cells[bold] <- paste0("**", cells[bold], "**")
  rule <- ifelse(table$numbers, paste0(dashes, ":"), paste0(":", dashes))
  lines <- paste0(
    "|",
    apply(rbind(cells[1, ], rule, cells[-1, , drop = FALSE]), 1, paste, collapse = "|"),
    "|"
  )
  caption <- attr(frame, "caption")
  paste(
    c(if (length(caption)) c(paste("Table:", as_markdown_text(caption)), ""), lines),
    collapse = "\n"
  )
}

as_latex_text <- function(text) {
  typeset(text, escape_latex)
}

# Every mark as a command, so that none is read as one.
escape_latex <- function(text) {
  marks <- gregexpr("[\\\\{}$&#^_%~<>|]", text)
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    named <- c(
      "\\" = "backslash",
      "^" = "asciicircum",
      "~" = "asciitilde",
      "<" = "less",
      ">" = "greater",
      "|" = "bar"
    )[found]
    ifelse(is.na(named), sprintf("\\%s", found), sprintf("\\text%s{}", named))
  })
  text
}

as_latex_table <- function(frame) {
  table <- document_table(frame)
  cells <- table$cells
  cells[] <- as_latex_text(cells)
  # A bracket after a line break would be read as its length.
  cells[, 1] <- paste0("{}", cells[, 1])
  grid <- knitr::kable(
    cells,
    "latex",
    row.names = FALSE,
    col.names = as_latex_text(colnames(cells)),
    escape = FALSE,
    align = ifelse(table$numbers, "r", "l"),
    vline = "",
    linesep = ""
  )
  # A float would drift from the sentence that it belongs to. A wide table shrinks to the line.
  c(
    "\\noindent\\begin{minipage}{\\linewidth}\\centering\\medskip",
    "\\expandafter\\def\\csname @captype\\endcsname{table}",
    sprintf("\\caption{%s}\\smallskip", as_latex_text(as.character(attr(frame, "caption")))),
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    paste0(trimws(grid), "}"),
    "\\medskip\\end{minipage}"
  )
}

# By knitr's name for the document's language: how to write a paragraph, and a table.
document_writers <- list(
  markdown = list(text = as_markdown_text, table = as_markdown_table),
  latex = list(text = as_latex_text, table = as_latex_table)
)

knit_report <- function(report) {
  language <- knitr::opts_knit$get("out.format") %||% "markdown"
  writer <- document_writers[[switch(
    language,
    sweave = ,
    listings = "latex",
    jekyll = "markdown",
    language
  )]]
  if (is.null(writer)) {
    return(print(report))
  }
  parts <- vapply(report, FUN.VALUE = "", function(part) {
    if (is.data.frame(part)) {
      paste(writer$table(part), collapse = "\n")
    } else {
      writer$text(paste(part, collapse = " "))
    }
  })
  knitr::asis_output(paste0("\n\n", paste(parts, collapse = "\n\n"), "\n\n"))
}

# A page is wider than a console. A model's coefficients and a profile's clusters are all shown, and
# other long tables are cut as print() cuts them.
#' @evalNamespace shared_methods("knitr::knit_print", "knit_result", "report_of", ".*occam_")
knit_result <- function(x, ...) {
  rlang::local_options(width = 100)
  whole <- inherits(
    x,
    c(
      "occam_profile",
      "occam_stability",
      "occam_simplified",
      "occam_glm",
      "occam_rating_table",
      "occam_actual_expected"
    )
  )
  knit_report(whole_report(x, brief = !whole))
}

#' @exportS3Method knitr::knit_print
knit_print.occam_report <- function(x, ...) knit_report(x)

#' @exportS3Method knitr::knit_print
knit_print.occam_practice <- function(x, ...) knit_report(x$question)
