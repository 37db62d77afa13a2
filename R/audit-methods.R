audit_rows <- function(x) {
  ends <- function(values) {
    text <- vapply(
      values,
      function(value) format(value, digits = 3, big.mark = ",", scientific = 6),
      ""
    )
    ifelse(x$type == "date", format(.Date(values), "%Y"), text)
  }
  new_frame(
    column = short_names(x$column, 14),
    type = shorten(x$type, 7),
    missing = x$missing,
    values = shorten(
      ifelse(
        is.na(x$min),
        ifelse(is.na(x$distinct), "", paste(format_count(x$distinct), "levels")),
        ifelse(ends(x$min) == ends(x$max), ends(x$min), paste(ends(x$min), "to", ends(x$max)))
      ),
      16
    ),
    suggestion = format(shorten(x$suggestion, getOption("width") - 51))
  )
}

#' @export
report_of.occam_audit <- function(x, brief) {
  description <- say(
    "{attr(x, 'occam')$rows} row{?s} and {nrow(x)} column{?s}, of which {sum(nzchar(x$suggestion))}
    could use attention."
  )
  drift <- if (!is.null(x$psi)) drift_report(x, brief)
  columns <- if (brief) {
    drift$rows %||% nearest_rows(audit_rows(x), brief, !nzchar(x$suggestion), 18)
  } else {
    Filter(function(values) !all(is.na(values)), plain_frame(x))
  }
  new_report(
    description = c(description, drift$description),
    columns = captioned(columns, "Each column, and what to do about it")
  )
}

#' @export
plot.occam_audit <- function(x, column = NULL, ...) {
  if (!is.null(x$psi)) {
    return(show_figure(drift_figure(x, column), ...))
  }
  if (!is.null(column)) {
    stop_occam("{.arg column} draws a shift, so the audit needs a {.arg reference}.")
  }
  shown <- sort(utils::head(order(!nzchar(x$suggestion)), 24))
  at <- rev(seq_along(shown))
  shapes <- attr(x, "occam")$shapes[shown]
  row <- rep(seq_along(shown), lengths(shapes))
  heights <- as.double(unlist(lapply(Filter(length, shapes), function(shape) {
    0.8 * sqrt(shape / max(shape))
  })))
  text <- is.na(x$min[shown])[row]
  figure <- new_figure(
    tidy(x),
    bar_marks(
      sequence(lengths(shapes)) / 80,
      at[row] - 0.4 + heights,
      half = 0.0055,
      from = at[row] - 0.4,
      color = group_colors(3)[1 + 2 * text],
      key = c("Histogram", "Largest levels")[1 + text]
    ),
    mark(
      "text",
      x = 0.33,
      y = at,
      label = audit_rows(x)$values[shown],
      hjust = 0,
      color = ink$faint,
      size = 0.9
    ),
    mark(
      "text",
      x = 0.56,
      y = at,
      label = shorten(x$suggestion[shown], 42),
      hjust = 0,
      color = ink$accent,
      size = 0.9
    ),
    title = "Audit of the columns",
    x = no_axis(limits = 0:1),
    y = named_axis(x$column[shown], at, width = 24),
    note = c(
      "A bar's height is the square root of its count.",
      part_note(length(shown), nrow(x), "columns", "most troubled")
    )
  )
  show_figure(figure, ...)
}
