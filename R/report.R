# What print() and summary() show: a list of paragraphs and data frames.
new_report <- function(...) {
  structure(Filter(length, list(...)), class = "occam_report")
}

#' @export
print.occam_report <- function(x, ...) {
  for (i in seq_along(x)) {
    if (i > 1) {
      cat("\n")
    }
    if (is.data.frame(x[[i]])) {
      print(format_cells(x[[i]]), row.names = FALSE)
    } else {
      cat(strwrap(paste(x[[i]], collapse = " "), getOption("width")), sep = "\n")
    }
  }
  invisible(x)
}

print_report <- function(x, ...) {
  print(new_report(...))
  invisible(x)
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
  paste0(formatC(100 * share, digits = decimals, format = "f"), "%")
}

count_of <- function(n, noun) {
  paste0(format_count(n), " ", noun, if (n != 1) "s")
}

shorten <- function(labels, width = 24) {
  labels <- enc2utf8(as.character(labels))
  long <- which(nchar(labels, "width", allowNA = TRUE) > width)
  labels[long] <- paste0(strtrim(labels[long], width - 3), "...")
  labels
}

# As much of a table as fits on a screen, and a note on what does not.
screen_table <- function(frame, rows = 10, row_noun = "row") {
  shown <- frame[seq_len(min(rows, nrow(frame))), seq_len(min(40, ncol(frame))), drop = FALSE]
  names(shown) <- shorten(names(shown))
  cells <- rbind(names(shown), as.matrix(format_cells(shown)))
  widths <- apply(nchar(cells, "width", allowNA = TRUE), 2, max) + 1
  shown <- shown[seq_len(max(1, sum(cumsum(widths) < getOption("width"))))]
  left <- dim(frame) - dim(shown)
  hidden <- c(count_of(left[1], paste("more", row_noun)), count_of(left[2], "more column"))[
    left > 0
  ]
  list(
    table = shown,
    note = if (length(hidden)) {
      paste0("summary() shows ", paste(hidden, collapse = " and "), ".")
    }
  )
}

format_count <- function(n) {
  formatC(n, format = "d", big.mark = if (any(abs(n) >= 1000, na.rm = TRUE)) "," else "")
}

# The `most` rows of least `distance`, in their own order, and a note on the others.
nearest_rows <- function(frame, distance, most) {
  shown <- sort(utils::head(order(distance), most))
  list(table = frame[shown, ], note = more_note(nrow(frame) - length(shown)))
}

more_note <- function(hidden) {
  if (hidden > 0) paste("summary() shows", hidden, "more.")
}

# Up to `most` evenly spaced positions from 1 to `count`.
even_positions <- function(count, most) {
  unique(round(seq(1, count, length.out = min(count, most))))
}
