# A working is an answer, with the steps that lead to it as paragraphs and tables. Each work_*()
# reads its question through work-input.R, and writes its sums with the helpers here.

#' Print, plot and knit a working
#'
#' Each `work_*()` function does a calculation as a textbook does, from what an exam question
#' gives. It prints the formulas, the numbers put into them and the results, and knits as tables.
#' Only the display is rounded. Nothing is standardised unless you ask.
#'
#' Input is limited to 50 rows and 10 columns, and a tree to 15 rows. Where distances will do, a
#' `dist` or a square matrix with a zero diagonal is read as distances, and one triangle is enough.
#'
#' @param x A list of class `occam_working`. Its `answer` is unrounded, and `tables` is a named
#'   list of the data frames that it prints.
#' @param ... For `plot()`, titles, limits and graphical parameters.
#' @return `plot()` draws the steps for points in the plane, and returns their data invisibly.
#'   `tidy()` gives the last table.
#' @seealso [work_kmeans()], [work_hclust()], [work_pca()], [work_knn()] and [practice()].
#' @examples
#' working <- work_kmeans(cbind(c(0, 1, 5, 6), c(0, 2, 4, 7)), labels = c(1, 2, 1, 2))
#' names(working$tables)
#' plot(working)
#' @name workings
NULL

# `steps` holds paragraphs and named data frames. `tied` is TRUE if a tie had to be settled.
new_working <- function(answer, steps, scenes = NULL, tied = FALSE) {
  steps <- Filter(length, steps)
  new_fit(
    list(answer = answer, tables = Filter(is.data.frame, steps)),
    "occam_working",
    steps = steps,
    scenes = Filter(length, scenes),
    tied = tied
  )
}

# The steps of one stage of a working. Each table's name gets the stage's number.
numbered_steps <- function(number, ...) {
  steps <- list(...)
  names <- rlang::names2(steps)
  stats::setNames(steps, ifelse(nzchar(names), paste0(names, "_", number), ""))
}

# One working from several `stages`, each with its `steps`, any `scene`, and whether it `tied`.
working_of_stages <- function(
  answer,
  stages,
  opening = NULL,
  ending = NULL,
  scenes = lapply(stages, `[[`, "scene")
) {
  steps <- c(opening, do.call(c, lapply(stages, `[[`, "steps")), ending)
  new_working(answer, steps, scenes, any(vapply(stages, `[[`, TRUE, "tied")))
}

near <- function(a, b) {
  abs(a - b) <= 1e-9 * pmax(abs(a), abs(b))
}

shown_number <- function(values) {
  values <- zapsmall(as.double(values), 12)
  trimws(formatC(values + 0, digits = 5, format = "fg"))
}

# For use within a formula, where a negative number needs brackets.
term <- function(values) {
  shown <- shown_number(values)
  ifelse(startsWith(shown, "-"), paste0("(", shown, ")"), shown)
}

squares_of <- function(values) {
  paste0(term(values), "^2")
}

# A long sum shows its first terms and its last.
sum_of <- function(terms, most = 6) {
  if (length(terms) > most) {
    terms <- c(terms[seq_len(most - 2)], "...", terms[length(terms)])
  }
  paste(terms, collapse = " + ")
}

mean_of <- function(values) {
  paste0("(", sum_of(term(values)), ") / ", length(values))
}

tuple <- function(values) {
  paste0("(", toString(shown_number(values)), ")")
}

set_of <- function(names) {
  if (length(names) == 1) names else paste0("{", paste(names, collapse = ","), "}")
}

distance_sum <- function(a, b) {
  paste0("sqrt(", sum_of(paste0("(", shown_number(a), " - ", term(b), ")^2")), ")")
}

# A matrix as a table, with its row names under `corner`, and then any further columns.
matrix_table <- function(x, corner = "row", ...) {
  columns <- c(stats::setNames(list(rownames(x)), corner), matrix_columns(x), list(...))
  do.call(new_frame, stats::setNames(columns, make.unique(names(columns))))
}

#' @export
report_of.occam_working <- function(x, brief) {
  new_report(
    !!!lapply(state_of(x)$steps, function(step) {
      if (is.data.frame(step)) {
        step[] <- lapply(step, function(values) {
          if (is.double(values)) shown_number(values) else values
        })
      }
      step
    })
  )
}

#' @export
tidy.occam_working <- function(x, ...) {
  check_dots(...)
  as_tidy(x$tables[[length(x$tables)]])
}

# One panel of plot(): labelled `points`, any `marks` such as centres, and lines `from` some
# places `to` others. NULL unless the points are in the plane.
scene <- function(title, points, groups = 1L, marks = NULL, from = NULL, to = NULL) {
  if (NCOL(points) != 2) {
    return(NULL)
  }
  part <- function(kind, at, group, label = "", end = at) {
    columns <- list(
      step = title,
      kind = kind,
      x = at[, 1],
      y = at[, 2],
      xend = end[, 1],
      yend = end[, 2],
      group = group,
      label = label
    )
    if (NROW(at)) do.call(new_frame, lapply(columns, rep_len, nrow(at)))
  }
  structure(
    vctrs::vec_rbind(
      if (!is.null(from)) part("line", from, NA_integer_, end = to),
      part("point", points, groups, rownames(points)),
      if (!is.null(marks)) part("mark", marks, seq_len(nrow(marks)))
    ),
    axes = colnames(points)
  )
}

#' @rdname workings
#' @export
plot.occam_working <- function(x, ...) {
  scenes <- state_of(x)$scenes
  if (length(scenes) == 0) {
    stop_occam("Only a working on points with two coordinates can be drawn.")
  }
  if (length(scenes) > 1) {
    local_par(list(mfrow = rev(grDevices::n2mfrow(length(scenes))), mar = c(4, 4, 2.5, 1)))
  }
  settings <- plot_settings(...)
  all <- vctrs::vec_rbind(!!!scenes)
  colors <- group_colors(max(all$group, na.rm = TRUE))
  for (shown in scenes) {
    open_plot(
      settings,
      xlim = grDevices::extendrange(c(all$x, all$xend), f = 0.08),
      ylim = grDevices::extendrange(c(all$y, all$yend), f = 0.12),
      asp = 1,
      main = shown$step[1],
      xlab = attr(shown, "axes")[1],
      ylab = attr(shown, "axes")[2]
    )
    graphics::segments(shown$x, shown$y, shown$xend, shown$yend, col = "grey60")
    mark <- shown$kind == "mark"
    graphics::points(
      shown$x,
      shown$y,
      col = colors[shown$group],
      pch = ifelse(mark, 4, 16),
      cex = 1.2 + 0.5 * mark,
      lwd = 2
    )
    graphics::text(shown$x, shown$y, shorten(shown$label, 12), pos = 3, cex = 0.85, col = ink$text)
  }
  invisible(all)
}
