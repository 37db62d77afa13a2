# Text and factors as codes, and the refusal of text that is not categories.
# Checks look at the distinct values alone.

# `codes` index `labels`, and a label may be NA.
distinct_labels <- function(values, column) {
  if (is.factor(values)) {
    return(list(codes = unclass(values), labels = levels(values)))
  }
  values <- as.vector(values)
  # Most text has few values, and matching is three times as fast as hashing every row.
  labels <- unique(values[spread_rows(length(values), 2000)])
  if (length(labels) < 200) {
    codes <- match(values, labels)
    rare <- if (anyNA(codes)) which(is.na(codes))
    labels <- c(labels, unique(values[rare]))
    codes[rare] <- match(values[rare], labels)
  } else {
    codes <- value_groups(values, column)
    labels <- values[replace(integer(max(codes)), codes, seq_along(codes))]
  }
  if (is.character(labels) && any(Encoding(labels) == "bytes")) {
    stop_encoding(paste("Column", column))
  }
  list(codes = codes, labels = labels)
}

# Numbers the distinct values, in order of first appearance. vctrs refuses only text marked as
# bytes.
value_groups <- function(values, column) {
  tryCatch(as.integer(vctrs::vec_group_id(values)), error = function(error) {
    stop_encoding(paste("Column", column))
  })
}

# Which of those labels some row has.
occurring <- function(found) {
  .Call(C_occurring, found$codes, length(found$labels))
}

stop_encoding <- function(where) {
  stop_occam(
    "{where} has text in an unknown encoding.",
    i = "Name the file's encoding when you read it, such as {.code fileEncoding = \"latin1\"}."
  )
}

clean_labels <- function(labels, column) {
  if (!all(utf8::utf8_valid(labels), na.rm = TRUE)) {
    stop_encoding(paste("Column", column))
  }
  labels <- gsub("^[\\h\\v]+|[\\h\\v]+$", "", utf8::utf8_normalize(labels), perl = TRUE)
  labels[!nzchar(labels)] <- NA
  labels
}

# The columns that are factors whose levels need no cleaning, and could fail no check. Compiling a
# pattern costs more than matching it, so all their levels are tried at once.
are_plain_factors <- function(columns) {
  levels <- lapply(columns, function(values) if (is.factor(values)) levels(values))
  owners <- rep.int(seq_along(levels), lengths(levels))
  labels <- as.character(unlist(levels, use.names = FALSE))
  labels[grepl("[^ -~]", labels, perl = TRUE, useBytes = TRUE)] <- NA
  plain <- clean_labels(labels) == labels &
    !(looks_like(labels, "unsplit") | looks_like(labels, "date") | looks_like(labels, "number")) &
    !vctrs::vec_duplicate_detect(new_frame(owners = owners, folded = folded_spellings(labels)))
  lengths(levels) > 0 & !seq_along(levels) %in% owners[!plain %in% TRUE]
}

# `plain` is what are_plain_factors() found.
learn_levels <- function(values, column, plain = FALSE) {
  found <- distinct_labels(values, column)
  labels <- replace(found$labels, !occurring(found), NA)
  if (!plain) {
    labels <- clean_labels(labels, column)
    check_not_numbers(labels, found$codes, column, is.factor(values), values)
    check_spellings(found$labels, labels, column)
  }
  levels <- unique(labels[!is.na(labels)])
  if (length(levels) == 0) {
    stop_empty_column(column)
  }
  if (!is.factor(values)) {
    levels <- sort(levels, method = "radix")
  }
  # Gower's distance counts the unused levels between those of an ordered factor.
  if (is.ordered(values)) {
    attr(levels, "ranks") <- match(levels, labels)
  }
  list(codes = recode(found$codes, match(labels, levels)), levels = levels)
}

# Each level of an ordered factor has a rank, whether it occurs or not.
learn_ranks <- function(values, column) {
  labels <- clean_labels(levels(values), column)
  check_spellings(levels(values), labels, column)
  levels <- unique(labels[!is.na(labels)])
  list(codes = match(labels, levels)[values], levels = levels)
}

# A factor of up to this many codes, each in at least so many rows, is no column of misread numbers.
few_codes <- 12
code_rows <- 5

# Whether someone made these `labels` categories, however they look. No file reader makes an ordered
# factor, and cut() names a quarter by its first day. A label with no digit, as "tbc", is no code.
is_meant <- function(values, labels) {
  used <- labels[!is.na(labels)]
  if (!is.factor(values) || is.ordered(values) || !all(grepl("[0-9]", used))) {
    return(is.ordered(values))
  }
  if (all(looks_like(used, "quarter"))) {
    return(TRUE)
  }
  length(used) <= few_codes &&
    !any(looks_like(used, "unsplit")) &&
    !all(looks_like(used, "number") | looks_like(used, "date")) &&
    all(tabulate(values, length(labels))[!is.na(labels)] >= code_rows)
}

typed_initials <- list(c("m", "f", "u", "x"), c("y", "n", "u"), c("t", "f"))

folded_spellings <- function(labels) {
  folded <- utf8::utf8_normalize(labels, map_case = TRUE, map_compat = TRUE)
  sub("(?<=\\p{L})[.]$", "", folded, perl = TRUE)
}

# The first set of spellings that differ only by case, spaces, a full stop or the width of letters.
clashing_spellings <- function(spellings, labels) {
  folded <- folded_spellings(labels[!is.na(labels)])
  if (!anyDuplicated(folded)) {
    return(character())
  }
  spellings <- utf8::utf8_normalize(spellings[!is.na(labels)])
  clash <- which(duplicated(folded) & !duplicated(spellings))
  # Single letters are codes, in which case matters, unless they are initials that people type.
  if (!any(vapply(typed_initials, function(initials) all(folded %in% initials), TRUE))) {
    clash <- clash[nchar(folded[clash]) > 1 | duplicated(labels[!is.na(labels)])[clash]]
  }
  unique(spellings[folded %in% folded[utils::head(clash, 1)]])
}

check_spellings <- function(spellings, labels, column) {
  clash <- clashing_spellings(spellings, labels)
  if (length(clash)) {
    stop_occam(
      "Column {.field {column}} has levels that differ only by case, spaces or a full stop:
       {.val {clash}}.",
      i = "If they are the same, spell them alike, as {.code tolower(trimws())} may. If not, rename
        one."
    )
  }
}

text_patterns <- list(
  plain = "^[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?$",
  number = paste0(
    "^[-+\\x{2212}(]?\\h*(\\p{Sc}|(eur|usd|gbp|chf)\\h*)?\\h*-?",
    "(\\d[\\d,.'\\x{2019}\\h]*|[.,]\\d+)(e[-+]?\\d+)?",
    "\\h*(%|\\p{Sc}|eur|usd|gbp|chf)?[-)]?$"
  ),
  date = paste0(
    "^(\\d{1,4}([-/.])\\d{1,2}\\2\\d{1,4}|\\d{4}[-/](0[1-9]|1[0-2])|",
    "\\d{1,2}(st|nd|rd|th)?[-/. ]*(?&month)[-/., ]+\\d{2,4}|",
    "(?&month)[-/. ]+(\\d{1,2}(st|nd|rd|th)?[-/, ]+)?\\d{2,4})",
    "([ t]\\d{1,2}:\\d\\d.*)?$(?(DEFINE)(?<month>",
    "(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*))"
  ),
  exponent = "^-?\\d(\\.\\d+)?e[-+]\\d\\d+$",
  code = "^0\\d+$",
  quarter = "^\\d{4}-(01|04|07|10)-01$",
  band = "^([<>]=?\\h*[\\d.]+|[\\d.]+\\h*(\\+|(-|to)\\h*[\\d.]+))$",
  placeholder = "^(#?n[./]?a\\.?|nan|null|none|nil|missing|unknown|[-?.*]+)$",
  unsplit = "[;\\t].*[^\\h]"
)

looks_like <- function(labels, pattern) {
  # "(*UTF)" keeps the patterns' code points valid when all the text is ASCII.
  grepl(paste0("(*UTF)(?i)", text_patterns[[pattern]]), labels, perl = TRUE)
}

# "numbers", "dates", the unsplit "fields" of a file, or NULL for categories.
text_holds <- function(labels, is_factor) {
  labels <- labels[!is.na(labels)]
  if (!any(grepl("[0-9]", labels))) {
    return(NULL)
  }
  unsplit <- looks_like(labels, "unsplit")
  if (any(unsplit) && mean(unsplit & !grepl("[a-z] [a-z]+ [a-z]", labels)) > 0.9) {
    return("fields")
  }
  date <- looks_like(labels, "date")
  numeric <- looks_like(labels, "number") | date
  if (!any(numeric)) {
    return(NULL)
  }
  other <- !numeric & !looks_like(labels, "placeholder")
  categories <- sum(numeric) <= sum(other) ||
    (is_factor && all(looks_like(labels, "plain") | labels == "other")) ||
    any(looks_like(labels, "code")) ||
    any(looks_like(labels[other], "band"))
  if (!categories) {
    if (any(date)) "dates" else "numbers"
  }
}

check_not_numbers <- function(labels, codes, column, is_factor, values = NULL) {
  holds <- text_holds(labels, is_factor)
  if (is.null(holds) || is_meant(values, labels)) {
    return(invisible())
  }
  if (holds == "fields") {
    stop_unsplit(column)
  }
  stray <- !is.na(labels) & !looks_like(labels, if (holds == "dates") "date" else "plain")
  row <- which((if (any(stray)) stray else !is.na(labels))[codes])[1]
  stop_numbers_as_text(column, labels[codes[row]], row, holds == "dates")
}

stop_numbers_as_text <- function(column, value, row, dates) {
  stop_occam(
    "Column {.field {column}} holds {if (dates) 'dates' else 'numbers'} as
     text: row {given_row(row)} is {.val {value}}.",
    i = if (dates) {
      "Convert it with {.code as.Date(x, format = )}."
    } else {
      "Convert it with {.fn as.numeric}, after removing separators, symbols and
       words. {.fn read.csv} has {.arg dec} and {.arg na.strings} for this."
    },
    i = "If they are categories, make them an {.fn ordered} factor or a factor of plain numbers, or
         put a word before each."
  )
}

stop_unsplit <- function(column) {
  stop_occam(
    "Column {.field {column}} seems to hold several fields, with semicolons or
     tabs between them.",
    i = "Read the file again with {.fn read.csv2} or {.fn read.delim}."
  )
}

# Indicators of more levels than this would swamp a table, in memory and in meaning.
max_levels <- 1000

# Among this many rows, a column in which nearly every value differs names the rows.
identifier_rows <- 50
identifier_share <- 0.9

names_rows <- function(levels, rows) {
  rows > identifier_rows & levels > identifier_share * rows
}

too_many_levels <- function(levels, rows) {
  levels > max_levels | names_rows(levels, rows)
}

# For columns that become indicators.
check_expandable <- function(data) {
  j <- which(too_many_levels(data$sizes, data$rows))[1]
  if (is.na(j)) {
    return(invisible())
  }
  stop_occam(
    "Column {.field {column_label(data, j)}} has {format_count(data$sizes[j])}
     levels in {format_count(data$rows)} rows.",
    i = if (data$sizes[j] > identifier_share * data$rows) {
      "It looks like an identifier: leave it out, or make it the row names."
    } else {
      "At most 1,000 can become indicators: merge the rare ones, or leave it out."
    }
  )
}

# By column: whole numbers that never repeat, under a name such as "id".
numbered_identifiers <- function(data) {
  names <- column_label(data)
  named <- grepl("(^|[^a-z])(id|row|key|no|nr|number|index)($|[^a-z])|^rowid$", tolower(names)) |
    grepl("^ID|[a-z]I[dD]$", names)
  vapply(seq_along(names), FUN.VALUE = TRUE, function(j) {
    values <- if (named[j] && data$kinds[j] == "number" && data$rows > identifier_rows) {
      table_column(data, j)
    }
    length(values) > 0 && isTRUE(all(values == round(values))) && !anyDuplicated(values)
  })
}
