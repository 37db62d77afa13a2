# A working is an answer, with the steps that lead to it as paragraphs and tables. Each work_*()
# reads its question through work-input.R, and writes its sums with the helpers here.

#' Print, plot and knit a working
#'
#' Each `work_*()` function does a calculation as a textbook does, from what an exam question
#' gives. It prints the formulas, the numbers put into them and the results, and knits as tables
#' and typeset equations.
#' Only the display is rounded. Nothing is standardised unless you ask.
#'
#' Input is limited to 50 rows and 10 columns, and a tree to 15 rows. Where distances will do, a
#' `dist` or a square matrix with a zero diagonal is read as distances, and one triangle is enough.
#'
#' @param x A list of class `occam_working`. Its `answer` is unrounded, and `tables` is a named
#'   list of the data frames that it prints.
#' @param ... For `plot()`, titles, limits and graphical parameters.
#' @return `plot()` draws the steps for points in the plane, with any query and each centre's move.
#'   A tree that is cut, or has no such points, is drawn as a dendrogram. It returns the data
#'   invisibly. `tidy()` gives the last table.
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
      structure(step, caption = caption, own = own)
    })
  )
}

#' @export
tidy.occam_working <- function(x, ...) {
  check_dots(...)
  as_tidy(x$tables[[length(x$tables)]])
}
