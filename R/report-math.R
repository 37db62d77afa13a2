# Mathematics in a report. A formula is written once, as a student would type it, and math() marks
# where it starts and ends. The console drops the marks, and a document turns what they hold to TeX.

# Pairs of control characters, which no name or label has by chance.
math_marks <- c(open = "\021\002", close = "\003\021")

# Marks some `text` as mathematics, which a document typesets. It knows sqrt(), ^, ' for a
# transpose, " x " for times, / for a fraction, |a| and "...". A name from the user's data belongs
# outside the marks.
math <- function(text) {
  text <- plain_text(as.character(text))
  filled <- !is.na(text) & nzchar(text)
  text[filled] <- paste0(math_marks[["open"]], text[filled], math_marks[["close"]])
  text
}

has_math <- function(text) {
  grepl(paste(math_marks, collapse = "|"), text, useBytes = TRUE)
}

# `text` without its marks. Anything but text comes back as it is.
plain_text <- function(text) {
  if (is.character(text) && any(marked <- has_math(text))) {
    text[marked] <- gsub(paste(math_marks, collapse = "|"), "", text[marked])
  }
  text
}

plain_table <- function(frame) {
  frame_of(stats::setNames(lapply(frame, plain_text), plain_text(names(frame))))
}

# `text` for a document: its words through `escape`, and its formulas as TeX between dollar signs.
typeset <- function(text, escape) {
  marked <- has_math(text)
  text[!marked] <- escape(text[!marked])
  text[marked] <- vapply(text[marked], FUN.VALUE = "", function(each) {
    # Two dollar signs together would start a display.
    each <- gsub(paste(rev(math_marks), collapse = ""), " ", each, fixed = TRUE)
    found <- gregexpr(paste0("(?s)", paste(math_marks, collapse = ".*?")), each, perl = TRUE)
    parts <- plain_text(regmatches(each, found, invert = NA)[[1]])
    inside <- seq_along(parts) %% 2 == 0
    parts[inside] <- vapply(parts[inside], as_equations, "")
    parts[!inside] <- escape(parts[!inside])
    paste(parts, collapse = "")
  })
  text
}

# MathJax and LibreOffice cannot wrap an equation. So a long one is set as several, and the line
# can end at a plus or an equals sign between them.
as_equations <- function(formula) {
  parts <- if (nchar(formula) > 50) outer_terms(formula) else formula
  terms <- seq_along(parts) %% 2 == 1
  tex <- vapply(parts[terms], as_tex, "")
  parts[terms] <- ifelse(nzchar(tex), paste0("$", tex, "$"), "")
  paste(parts, collapse = "")
}

# A formula's terms, and between them each " + " or " = " that is in no bracket.
outer_terms <- function(formula) {
  bracket <- "([([{](?:[^][(){}]++|(?1))*+[])}])"
  signs <- paste0("(?:", bracket, "|[|][^|]*[|])(*SKIP)(*FAIL)| [+=] ")
  regmatches(formula, gregexpr(signs, formula, perl = TRUE), invert = NA)[[1]]
}

tex_functions <- c("log", "ln", "exp", "min", "max", "det", "cos", "sin", "sum", "prod")
tex_letters <- c("alpha", "beta", "delta", "lambda", "mu", "phi", "pi", "rho", "sigma", "theta")

# Each sign is named, and all else is set as text, so no formula can hold a command of its own.
tex_operators <- c(
  stats::setNames(nm = c("+", "-", "=", "<", ">", ",", ";", ":", "/")),
  "*" = "\\times",
  "<=" = "\\le",
  ">=" = "\\ge",
  "!=" = "\\ne",
  "->" = "\\to",
  "+-" = "\\pm",
  "+/-" = "\\pm",
  "~" = "\\sim",
  "|" = "\\mid",
  "^" = "\\wedge"
)
tex_signs <- c(
  stats::setNames(nm = c("(", ")", "[", "]", ".", "!")),
  vapply(c("{", "}", "%", "$", "&", "#", "_"), function(sign) paste0("\\", sign), ""),
  "..." = "\\ldots",
  "\\" = "\\backslash",
  "'" = "\\prime",
  "`" = "\\prime",
  "Inf" = "\\infty"
)
tex_brackets <- c("(" = ")", "[" = "]", "{" = "}", "|" = "|")

as_tex <- function(formula) {
  pattern <- paste0(
    "\\s*(\\d{1,3}(,\\d{3})+(?!\\d)([.]\\d+)?|\\d*[.]?\\d+(e[-+]?\\d+)?|\\p{L}[\\p{L}\\d]*|",
    "[.]{3}|[<>!]=|->|[+]/-|[+]-(?=\\s)|\\S)"
  )
  formula <- gsub("[[:cntrl:]]", " ", formula)
  tokens <- regmatches(formula, gregexpr(pattern, formula, perl = TRUE))[[1]]
  trimws(tex_row(bracketed(trimws(tokens), grepl("^\\s", tokens))))
}

# A piece of a formula: its `tex`, the `token` that it starts with, whether a space came before it,
# and for round brackets the `bare` TeX within, which is all that a root or a fraction needs.
tex_piece <- function(tex, token, spaced, bare = tex, operator = FALSE) {
  list(tex = tex, token = token, spaced = spaced, bare = bare, operator = operator)
}

token_piece <- function(token, spaced) {
  tex <- if (token %in% c(names(tex_operators), names(tex_signs))) {
    c(tex_operators, tex_signs)[[token]]
  } else if (token %in% c(tex_functions, tex_letters)) {
    paste0("\\", token)
  } else if (grepl("^([0-9.,]+|[A-Za-z])$", token, perl = TRUE)) {
    gsub(",", "{,}", token, fixed = TRUE)
  } else if (grepl("^([A-Za-z]|log)[0-9]+$", token, perl = TRUE)) {
    sub("^log", "\\\\log", sub("([0-9]+)", "_{\\1}", token))
  } else {
    paste0("\\text{", token, "}")
  }
  tex_piece(tex, token, spaced, operator = token %in% names(tex_operators))
}

# The pieces, with each pair of brackets and all within it as one. A lone bracket stays a sign.
bracketed <- function(tokens, spaced) {
  pieces <- list()
  open <- integer()
  for (i in seq_along(tokens)) {
    start <- open[length(open)]
    closes <- length(open) && tokens[i] == tex_brackets[[pieces[[start]]$token]]
    if (closes && !(tokens[i] == "|" && spaced[i])) {
      group <- group_piece(pieces[[start]], tex_row(pieces[-seq_len(start)]))
      pieces <- c(pieces[seq_len(start - 1)], list(group))
      open <- open[-length(open)]
      next
    }
    pieces <- c(pieces, list(token_piece(tokens[i], spaced[i])))
    # A bar with a space after it means "given".
    if (tokens[i] %in% names(tex_brackets) && !(tokens[i] == "|" && c(spaced, TRUE)[i + 1])) {
      open <- c(open, length(pieces))
    }
  }
  pieces
}

group_piece <- function(opening, inner) {
  token <- opening$token
  ends <- if (token == "|") c("\\vert", "\\vert") else tex_signs[c(token, tex_brackets[[token]])]
  # Brackets that stretch cannot break across lines, so only a fraction gets them. A bar that
  # does not stretch would have a minus after it set as a subtraction.
  if (token == "|" || has_fraction(inner)) {
    sizes <- if (token == "|" || fits_line(inner)) c("\\left", "\\right") else c("\\bigl", "\\bigr")
    ends <- paste0(sizes, ends)
  }
  tex <- paste(ends[1], inner, ends[2])
  tex_piece(tex, "()", opening$spaced, if (token == "(") inner else tex)
}

has_fraction <- function(tex) {
  grepl("\\frac", tex, fixed = TRUE)
}

# A root or a fraction cannot break, so one that is longer than this would run off the page.
fits_line <- function(tex) {
  nchar(gsub("[ {}^_]", "", gsub("\\\\[a-z]+", "x", tex))) <= 50
}

# Pieces in a row as TeX. What binds most tightly is joined first.
tex_row <- function(pieces) {
  for (join in list(join_call, join_script, join_neighbors, join_times, join_fraction)) {
    i <- 2
    while (i <= length(pieces)) {
      joined <- join(pieces, i)
      i <- if (is.null(joined)) i + 1 else max(2, i - length(pieces) + length(joined))
      pieces <- joined %||% pieces
    }
  }
  tex_of(pieces)
}

tex_of <- function(pieces) {
  tex <- vapply(pieces, `[[`, "", "tex")
  # TeX ignores spaces, so a word needs one put in.
  before <- c("", tex)[seq_along(tex)]
  words <- startsWith(tex, "\\text") | startsWith(before, "\\text") | grepl("^[0-9]", tex)
  apart <- vapply(seq_along(pieces), FUN.VALUE = TRUE, function(i) {
    pieces[[i]]$spaced && is_operand(pieces, i) && is_operand(pieces, i - 1)
  })
  paste0(ifelse(words & apart, "\\; ", ""), tex, collapse = " ")
}

is_operand <- function(pieces, i) {
  i >= 1 && i <= length(pieces) && !pieces[[i]]$operator
}

token_at <- function(pieces, i) {
  if (i >= 1 && i <= length(pieces)) pieces[[i]]$token else ""
}

# Each join_*() looks at piece `i`. It gives the pieces with some joined, or else NULL.
joined_as <- function(pieces, from, to, tex, token = "joined") {
  append(pieces[-(from:to)], list(tex_piece(tex, token, pieces[[from]]$spaced)), from - 1)
}

join_call <- function(pieces, i) {
  name <- pieces[[i - 1]]$token
  if (pieces[[i]]$token == "()" && name %in% c("sqrt", "abs")) {
    inner <- pieces[[i]]$bare
    if (name == "abs") {
      joined_as(pieces, i - 1, i, sprintf("\\left\\vert %s \\right\\vert", inner))
    } else if (fits_line(inner) || has_fraction(inner)) {
      joined_as(pieces, i - 1, i, sprintf("\\sqrt{%s}", inner))
    } else {
      joined_as(pieces, i - 1, i, paste0(pieces[[i]]$tex, "^{1/2}"), "scripted")
    }
  }
}

join_script <- function(pieces, i) {
  token <- pieces[[i]]$token
  if (!token %in% c("'", "^", "_") || !is_operand(pieces, i - 1)) {
    return(NULL)
  }
  base <- pieces[[i - 1]]$tex
  # TeX refuses a second script on the same base.
  if (pieces[[i - 1]]$token == "scripted" || (token == "_" && endsWith(base, "}"))) {
    base <- paste0("{", base, "}")
  }
  if (token == "'") {
    return(joined_as(pieces, i - 1, i, paste0(base, "^{T}"), "scripted"))
  }
  last <- i + 1 + (token_at(pieces, i + 1) == "-")
  if (is_operand(pieces, last)) {
    script <- paste0(if (last > i + 1) "-", pieces[[last]]$bare)
    joined_as(
      pieces,
      i - 1,
      last,
      paste0(base, token, "{", script, "}"),
      if (token == "^") "scripted" else "joined"
    )
  }
}

# What has no space between is one factor, as in log(2) and 2n. So are the words of a phrase.
join_neighbors <- function(pieces, i) {
  if (is_operand(pieces, i - 1) && is_operand(pieces, i)) {
    pair <- pieces[c(i - 1, i)]
    phrase <- all(startsWith(vapply(pair, `[[`, "", "tex"), "\\text"))
    if (!pieces[[i]]$spaced || phrase) joined_as(pieces, i - 1, i, tex_of(pair))
  }
}

# An x is times between two factors, and a variable anywhere else.
join_times <- function(pieces, i) {
  follows <- is_operand(pieces, i - 1) && !pieces[[i - 1]]$token %in% tex_functions
  if (pieces[[i]]$token == "x" && follows) {
    negative <- token_at(pieces, i + 1) == "-" && is_operand(pieces, i + 2)
    if (is_operand(pieces, i + 1) || (negative && !pieces[[i + 2]]$spaced)) {
      replace(pieces, i, list(token_piece("*", TRUE)))
    }
  }
}

# Above the line go all the factors since the last operator, and below it the next one.
join_fraction <- function(pieces, i) {
  if (pieces[[i]]$token != "/" || !is_operand(pieces, i - 1) || !is_operand(pieces, i + 1)) {
    return(NULL)
  }
  first <- i - 1
  while (is_operand(pieces, first - 1)) {
    first <- first - 1
  }
  last <- i + 1 + (token_at(pieces, i + 1) %in% tex_functions && is_operand(pieces, i + 2))
  side <- function(at) if (length(at) == 1) pieces[[at]]$bare else tex_of(pieces[at])
  sides <- c(side(first:(i - 1)), side((i + 1):last))
  # After a slash that stayed one, a fraction would become its divisor.
  if (all(fits_line(sides)) && token_at(pieces, first - 1) != "/") {
    joined_as(pieces, first, last, sprintf("\\frac{%s}{%s}", sides[1], sides[2]))
  }
}
