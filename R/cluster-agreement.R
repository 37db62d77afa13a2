#' Agreement between two clusterings
#'
#' Cross-tabulates two sets of labels for the same rows. The adjusted Rand index
#' (Hubert and Arabie 1985) is 1 when they group the rows alike, whatever the
#' groups are called, and near 0 when they agree no more than chance would.
#'
#' @param a,b Each a vector with a label for every row, or a result of
#'   [fit_kmeans()] or [fit_pam()]. Cut a tree first, with [predict()][predict.occam_hclust].
#' @param ... Must be empty.
#' @return A list of class `occam_agreement`: the cross `table`, with `a` in rows,
#'   and the adjusted Rand index, `ari`. `plot()` shades the table: at most the 40 largest clusters
#'   of `a`, and the 40 of `b` that hold most of their rows.
#' @concept adjusted Rand index
#' @examples
#' agreement <- cluster_agreement(fit_kmeans(iris[1:4], k = 3), iris$Species)
#' agreement
#' plot(agreement)
#' @export
cluster_agreement <- function(a, b, ...) {
  check_dots(...)
  check_given(a, "a", "a cluster for each row")
  check_given(b, "b", "a cluster for each row")
  empty <- empty_rows_of(a) %||% empty_rows_of(b) %||% find_empty_rows(a, b)
  a <- as_labels(a, "a", empty = empty)
  b <- as_labels(b, "b", length(a), empty = empty)
  cells <- as.double(nlevels(a)) * nlevels(b)
  check_memory(cells, "This cross table", "Are the labels identifiers?")
  counts <- matrix(tabulate(as.integer(a) + nlevels(a) * (as.integer(b) - 1L), cells), nlevels(a))
  dimnames(counts) <- list(a = levels(a), b = levels(b))
  pairs <- function(sizes) sum(choose(sizes[sizes > 1], 2))
  margins <- c(pairs(rowSums(counts)), pairs(colSums(counts)))
  chance <- margins[1] * (margins[2] / max(pairs(length(a)), 1))
  # Both all in one group, or both all apart, agree fully.
  ari <- if (mean(margins) == chance) 1 else (pairs(counts) - chance) / (mean(margins) - chance)
  new_fit(list(table = as.table(counts), ari = ari), "occam_agreement")
}

#' @export
report_of.occam_agreement <- function(x, brief) {
  counts <- unclass(x$table)
  table <- frame_of(c(list("a by b" = shorten(rownames(counts))), matrix_columns(counts)))
  new_report(
    description = say(
      "Two clusterings of {sum(counts)} row{?s}, with an adjusted Rand index of
      {format_fixed(x$ari, 3)} (1 is the same, 0 is chance)."
    ),
    table = captioned(screen_table(table, brief, 15), "Rows in each pair of clusters", 1)
  )
}

#' @export
tidy.occam_agreement <- function(x, ...) {
  check_dots(...)
  as_tidy(as.data.frame(x$table, responseName = "n"))
}

#' @export
glance.occam_agreement <- function(x, ...) {
  check_dots(...)
  as_tidy(list(nobs = sum(x$table), ari = x$ari))
}

# More than this many cannot be named along an axis.
most_agreement_labels <- 40

#' @export
plot.occam_agreement <- function(x, ...) {
  all <- unclass(x$table)
  sizes <- rowSums(all)
  largest <- function(sizes) sort(utils::head(order(-sizes), most_agreement_labels))
  rows <- largest(sizes)
  # The largest of each side might share no rows, so the columns are those that hold most of these.
  counts <- all[rows, largest(colSums(all[rows, , drop = FALSE])), drop = FALSE]
  figure <- grid_figure(
    tidy(replace(x, "table", list(as.table(counts)))),
    -counts / sizes[rows],
    format_count(counts),
    title = say("Adjusted Rand index: {format_width(x$ari)}"),
    x = "Second clustering",
    y = "First clustering",
    note = paste(
      c(
        "Darker cells hold more of their row.",
        if (length(counts) < length(all)) {
          say(
            "Only the fullest {nrow(counts)} by {ncol(counts)} of {nrow(all)} by {ncol(all)}
             clusters are shown."
          )
        }
      ),
      collapse = " "
    )
  )
  show_figure(figure, ...)
}
