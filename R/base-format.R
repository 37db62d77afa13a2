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
