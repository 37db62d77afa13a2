# Numbers and text, as messages and reports show them.

# The same decimals for a whole column, enough for four digits of its largest.
format_numbers <- function(values, digits = 4) {
  largest <- max(abs(values[is.finite(values)]), 0)
  if (largest > 1e12 || (largest > 0 && largest < 1e-4)) {
    return(formatC(values, digits = digits - 1, format = "e"))
  }
  decimals <- if (largest == 0) 0 else digits - 1 - floor(log10(largest))
  decimals <- max(0, min(decimals, if (largest >= 0.1) digits - 1 else Inf))
  formatC(
    round(values, decimals) + 0,
    digits = decimals,
    format = "f",
    big.mark = if (largest >= 999) "," else ""
  )
}

format_share <- function(share, decimals = 1) {
  paste0(format_fixed(100 * share, decimals), "%")
}

format_count <- function(n) {
  formatC(
    n,
    digits = 0,
    format = "f",
    big.mark = if (any(abs(n) >= 1000, na.rm = TRUE)) "," else ""
  )
}

format_value <- function(value) {
  format(value, digits = 4, big.mark = ",", trim = TRUE)
}

format_width <- function(width) {
  format_fixed(width, 2)
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), "auto", standard = "IEC")
}

shorten <- function(labels, width = 24) {
  labels <- enc2utf8(as.character(labels))
  long <- which(nchar(labels, "width", allowNA = TRUE) > width)
  labels[long] <- paste0(strtrim(labels[long], width - 3), "...")
  labels
}

sentence_case <- function(text) {
  paste0(toupper(substr(text, 1, 1)), substring(text, 2))
}

# Names of at most `width` letters. Where several start alike, each keeps the part that differs.
short_names <- function(names, width = 24) {
  names <- enc2utf8(as.character(names))
  short <- shorten(names, width)
  cut <- which(short != names)
  starts <- if (length(cut)) substr(names, 1, width / 2)
  for (alike in split(cut, as.character(starts[cut]))) {
    rivals <- unique(names[starts %in% starts[alike[1]]])
    if (length(rivals) > 1) {
      short[alike] <- told_apart(rivals, width)[match(names[alike], rivals)]
    }
  }
  short
}

# What all the `names` start with gives way to dots. If that is not enough, so do their ends or
# middles.
told_apart <- function(names, width) {
  letters <- strsplit(names, "")
  common <- seq_len(min(lengths(letters)))
  same <- Reduce(`&`, lapply(letters, function(own) own[common] == letters[[1]][common]))
  # The cut falls between words, where there are any.
  start <- substr(names[1], 1, sum(cumprod(same)))
  word <- nchar(sub("[[:alnum:]]*$", "", start))
  rest <- substring(
    names,
    1 + if (word > nchar(start) - width / 2 && word > 0) word else max(nchar(start) - 3, 0)
  )
  room <- width - 3 - max(nchar(rest, "width"))
  if (room >= 0) {
    return(paste0(strtrim(start, room), "...", rest))
  }
  ends <- paste0("...", shorten(rest, width - 3))
  half <- (width - 5) %/% 2
  middles <- paste0("...", substr(rest, 1, half), "..", substring(rest, nchar(rest) - half + 1))
  if (anyDuplicated(ends)) ifelse(nchar(rest) > width - 3, middles, ends) else ends
}

# A sentence for each template, with cli's plurals: say("{k} cluster{?s}"). A whole number gets its
# thousands marked, NULL is nothing, and a line break is a space. A template is always a literal, so
# users' text enters only as a value, which is not interpreted.
say <- function(..., .envir = parent.frame()) {
  value_of <- function(code, envir) {
    value <- glue::identity_transformer(code, envir) %||% ""
    large <- is_number(value) && !is.object(value) && abs(value) >= 1000 && abs(value) < 1e15
    # A plural asks only whether there is more than one.
    if (large && value == round(value)) {
      structure(2, text = format_count(value), class = "occam_count")
    } else {
      value
    }
  }
  vapply(gsub("\\s*\n\\s*", " ", c(...)), FUN.VALUE = "", USE.NAMES = FALSE, function(template) {
    if (grepl("{", template, fixed = TRUE)) {
      cli::pluralize(template, .envir = .envir, .transformer = value_of)
    } else {
      template
    }
  })
}

#' @export
as.character.occam_count <- function(x, ...) {
  attr(x, "text")
}

format_fixed <- function(values, decimals) {
  sprintf("%.*f", decimals, values)
}

# Whether twelve digits give each number exactly.
is_round <- function(values) {
  as.double(sprintf("%.12g", values)) == values
}
