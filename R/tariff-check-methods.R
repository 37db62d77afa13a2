# Showing actual against expected.

is_off <- function(x) {
  (x$lower > 1 | x$upper < 1) %in% TRUE
}

#' @export
report_of.occam_actual_expected <- function(x, brief) {
  first <- x[x$column == x$column[1], ]
  off <- sum(is_off(x))
  gaps <- colSums(abs(cbind(first$expected, first$compared) - first$actual)) /
    sum(abs(first$actual))
  rows <- plain_frame(x)
  if (brief) {
    rows$column <- short_names(rows$column, 13)
    rows$level <- shorten(rows$level, 24 - 8 * length(rows$compared) / nrow(rows))
    rows$exposure <- NULL
    rows <- nearest_rows(rows, TRUE, pmin(1 - x$lower, x$upper - 1) / (x$upper - x$lower), 15)
  }
  new_report(
    description = say(
      "In all, {shorten(attr(x, 'occam')$outcome, 30)} is
       {format_share(sum(first$actual) / sum(first$expected))} of what the model expects.",
      "In {off} of {nrow(x)} band{?s} the ratio differs from 1 at the 5% level, and chance alone
       would give about {format_fixed(0.05 * nrow(x), 1)}.",
      if (length(gaps) == 2) {
        "Over the double lift's bands the model misses the outcome by {format_share(gaps[1])}, and
         the compared model by {format_share(gaps[2])}."
      }
    ),
    bands = captioned(rows, "Actual against expected, by band")
  )
}

#' @export
plot.occam_actual_expected <- function(x, column = NULL, ...) {
  state <- attr(x, "occam")
  column <- check_choice(column %||% x$column[1], unique(x$column), "column")
  rows <- x[x$column == column & x$exposure > 0, ]
  rates <- new_frame(
    level = rows$level,
    exposure = rows$exposure,
    actual = rows$actual / rows$exposure,
    expected = rows$expected / rows$exposure,
    compared = if (length(rows$compared)) rows$compared / rows$exposure,
    lower = rows$lower * rows$expected / rows$exposure
  )
  # A thin band's interval would squeeze the rest together.
  rates$upper <- pmin(
    rows$upper * rates$expected,
    1.5 * max(abs(rates$actual), abs(rates$expected))
  )
  ordered <- state$ordered[[column]]
  marks <- function(at, shown) {
    joined <- ordered & shown$level != missing_level
    line <- function(values, ...) {
      if (length(values)) {
        list(
          mark("line", x = at[joined], y = values[joined], ...),
          mark("point", x = at, y = values, ...)
        )
      }
    }
    list(
      mark(
        "segment",
        x = at,
        xend = at,
        y = shown$lower,
        yend = shown$upper,
        size = 0.7,
        color = ink$text
      ),
      line(shown$expected, key = "Expected", shape = 17),
      line(shown$compared, key = "Compared model", color = ink$accent, shape = 15),
      mark(
        "point",
        x = at,
        y = shown$actual,
        key = "Actual, with its 95% interval",
        color = ink$text
      )
    )
  }
  title <- switch(
    column,
    "(double lift)" = "Double lift: by the model's prediction over the other's",
    "(predicted)" = "Actual and expected, by the predicted rate",
    say("Actual and expected, by {shorten(column, 40)}")
  )
  per <- if (state$exposed) "unit of exposure" else "row"
  y <- say("{shorten(state$outcome)} per {per}")
  unit <- if (state$exposed) "Exposure" else "Rows"
  show_figure(exposure_figure(rows, rates, ordered, title, y, unit, marks), ...)
}
