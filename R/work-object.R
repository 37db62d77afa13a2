# A working is an answer, with the steps that lead to it as paragraphs and tables. Each work_*()
# reads its question through work-input.R, and writes its sums with work-sums.R.

#' Print, plot and knit a working
#'
#' Each `work_*()` function does a calculation as a textbook does, from what an exam question
#' gives. It prints the formulas, the numbers put into them and the results, and knits as tables
#' and typeset equations.
#' Only the display is rounded, to five digits or to two decimals if that is more. Nothing is
#' standardised unless you ask. Where many entries go the same way, the first stands for the rest,
#' and a long sum shows its first terms and its last.
#'
#' Input is limited to 50 rows and 10 columns, and a tree to 15 rows. Where distances will do, a
#' `dist` or a square matrix with a zero diagonal is read as distances, and one triangle is enough.
#'
#' @param x A list of class `occam_working`. Its `answer` is unrounded, and `tables` is a named
#'   list of the data frames that it prints.
#' @param ... For `plot()`, titles, limits and graphical parameters.
#' @return `plot()` draws points on a line or in the plane, with any query, each centre's move and
#'   any cuts. A tree that is cut, or has no points in the plane, is drawn as a dendrogram. Elbows,
#'   selections, variances and lift are drawn as curves. Workings of text, entropy and eigenvectors
#'   have no picture. It returns the data invisibly. `tidy()` gives the last table.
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
    list(answer = answer, tables = lapply(Filter(is.data.frame, steps), plain_table)),
    "occam_working",
    steps = steps,
    scenes = Filter(length, scenes),
    tied = tied
  )
}

# The steps of one stage of a working. Each table's name gets the stage's number.
numbered_steps <- function(number, ...) {
  steps <- rlang::list2(...)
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

# A matrix as a table, with its row names under `corner`, and then any further columns. Its column
# names may be the user's, so a document shows them `verbatim`.
matrix_table <- function(x, corner = "row", ...) {
  columns <- c(stats::setNames(list(rownames(x)), corner), matrix_columns(x), list(...))
  names(columns) <- make.unique(names(columns))
  structure(new_frame(!!!columns), verbatim = names(columns)[1 + seq_len(ncol(x))])
}

#' @export
report_of.occam_working <- function(x, brief) {
  steps <- state_of(x)$steps
  new_report(
    !!!Map(steps, rlang::names2(steps), f = function(step, name) {
      if (!is.data.frame(step)) {
        return(step)
      }
      step[] <- lapply(step, function(values) {
        if (is.double(values)) shown_number(values) else values
      })
      caption <- sub("_(\\d+)$", ", step \\1", sub("^centers", "centres", name))
      caption <- attr(step, "caption") %||% sentence_case(gsub("_", " ", caption))
      own <- names(step)[grepl("^[a-z_ ]{3,}$|^to$|^working", names(step))]
      structure(step, caption = caption, own = setdiff(own, attr(step, "verbatim")))
    })
  )
}

#' @export
tidy.occam_working <- function(x, ...) {
  check_dots(...)
  as_tidy(x$tables[[length(x$tables)]])
}
