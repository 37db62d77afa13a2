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
  neighbor = "Neighbour",
  noise = "Most in noise",
  p_value = "p-value",
  "predicted, by truth" = "Predicted",
  poisson_deviance = "Poisson deviance",
  rank = "Components",
  rmse = "RMSE",
  sd = "Standard deviation",
  se = "Standard error",
  size = "Terms",
  tfidf_cosine = "TF-IDF cosine distance",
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
    escaped <- replace(characters, marks, paste0("&#", code[marks], ";"))
    # MathJax searches the finished page for formulas, but not across a tag.
    opens <- characters == "\\" | paste0(characters, c(characters[-1], "")) == "$$"
    paste0(escaped, ifelse(opens & knitr::is_html_output(), "<span></span>", ""), collapse = "")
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
  formulas <- any(has_math(table$cells))
  # A formula can wrap and a number cannot, so formulas get only the room that is left on a line.
  wraps <- formulas & !table$numbers & widths > 20
  widths[wraps] <- pmin(widths[wraps], max(20, (70 - sum(3 + widths[!wraps])) %/% sum(wraps)))
  # Pandoc gives the columns of a short line equal widths in Word, which would cut a formula off.
  stretch <- if (formulas && knitr::pandoc_to("docx")) ceiling(80 / sum(3 + widths)) else 1
  dashes <- strrep("-", stretch * (3 + widths))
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
  lines <- c(if (length(caption)) c(paste("Table:", as_markdown_text(caption)), ""), lines)
  if (formulas && knitr::is_latex_output()) {
    raw <- function(tex) c("", "```{=latex}", tex, "```", "")
    lines <- c(raw(paste0("\\begingroup", taller_rows)), lines, raw("\\endgroup"))
  }
  paste(lines, collapse = "\n")
}

# In LaTeX, the fractions of one row would touch those of the next.
taller_rows <- "\\renewcommand{\\arraystretch}{1.5}"

# A matrix that is too wide for a page goes on below, as at the console. It is a table that has
# `verbatim` headings and no formulas, and each piece repeats its first column.
page_pieces <- function(part) {
  if (is.null(attr(part, "verbatim")) || any(has_math(unlist(part)))) {
    return(list(part))
  }
  cells <- plain_text(rbind(names(part), as.matrix(format_cells(part))))
  widths <- apply(nchar(cells, "width", keepNA = FALSE), 2, max) + 3
  count <- ceiling(sum(widths[-1]) / max(80 - widths[1], 20))
  piece <- ceiling(cumsum(widths[-1]) / sum(widths[-1]) * count)
  lapply(unname(split(seq_along(part)[-1], piece)), function(columns) {
    caption <- paste0(attr(part, "caption"), if (columns[1] > 2) ", continued")
    structure(frame_of(.subset(part, c(1, columns))), caption = caption, own = attr(part, "own"))
  })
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
    if (any(has_math(table$cells))) taller_rows,
    "\\expandafter\\def\\csname @captype\\endcsname{table}",
    sprintf("\\caption{%s}\\smallskip", as_latex_text(as.character(attr(frame, "caption")))),
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    paste0(trimws(grid), "}"),
    "\\medskip\\end{minipage}"
  )
}

# By knitr's name for the document's language: how to write text, a table, and each layout.
document_writers <- list(
  markdown = list(
    text = as_markdown_text,
    table = as_markdown_table,
    heading = "## %s",
    code = "```r\n%s\n```"
  ),
  latex = list(
    text = as_latex_text,
    table = as_latex_table,
    heading = "\\subsection*{%s}",
    code = "\\begin{verbatim}\n%s\n\\end{verbatim}"
  )
)

written_text <- function(part, writer) {
  switch(
    attr(part, "layout") %||% "paragraph",
    heading = sprintf(writer$heading, writer$text(part)),
    lines = paste(writer$text(part), collapse = "\n\n"),
    code = sprintf(writer$code, paste(part, collapse = "\n")),
    page = "\\newpage",
    writer$text(paste(part, collapse = " "))
  )
}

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
  report <- do.call(c, lapply(unname(report), page_pieces))
  parts <- vapply(report, FUN.VALUE = "", function(part) {
    if (is.data.frame(part)) {
      paste(writer$table(part), collapse = "\n")
    } else {
      written_text(part, writer)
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
