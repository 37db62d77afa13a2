# Kaufman and Rousseeuw call clusters clear above a mean width of 0.5. On a line, even flat noise
# reaches 0.6.
clear_silhouette <- c(space = 0.5, line = 0.7)

# The coefficient of variation of the distances is about this in 20 independent normal columns.
least_distance_variation <- 0.15

describe_choice <- function(x) {
  state <- attr(x, "occam")
  widest <- max(x$silhouette, -Inf, na.rm = TRUE)
  say(
    "{state$method} on {state$rows} row{?s}: the {state$rule} chooses k = {x$k[x$chosen]}.",
    if (isTRUE(state$like_noise)) {
      "It passes over {state$answers[[state$rule]]} clusters, which fit these rows no better than
       they would fit noise."
    },
    if (length(state$answers) > 1) {
      "By each rule alone: {toString(paste(names(state$answers), state$answers))}."
    },
    if (state$sampled) "Silhouettes come from a sample of {state$measured} rows.",
    if (
      is.finite(widest) && widest <= clear_silhouette[[if (state$columns == 1) "line" else "space"]]
    ) {
      "There are no clear clusters: the best mean silhouette is only {format_width(widest)}. Any k
       still divides the rows, but along no natural gap."
    },
    if (isTRUE(state$variation < least_distance_variation)) {
      "All distances are nearly equal, as happens with many columns. Try a PCA first, and cluster
       the scores of fit_pca()."
    }
  )
}

choice_rows <- function(x) {
  new_frame(
    k = x$k,
    tot_withinss = x$tot_withinss,
    explained = format_share(x$explained),
    gain = ifelse(is.na(x$gain), "", format_share(x$gain)),
    mean_distance = x$mean_distance,
    silhouette = ifelse(is.na(x$silhouette), "", format_width(x$silhouette)),
    gap = x[["gap"]],
    " " = ifelse(x$chosen, "<- chosen", "")
  )
}

#' @export
report_of.occam_choose_k <- function(x, brief) {
  scores <- nearest_rows(choice_rows(x), brief, abs(seq_len(nrow(x)) - which(x$chosen)), 12)
  new_report(
    description = describe_choice(x),
    scores = captioned(scores, "How well each number of clusters fits")
  )
}

#' @export
glance.occam_choose_k <- function(x, ...) {
  check_dots(...)
  as_tidy(x[x$chosen, c("k", "explained", "mean_distance", "silhouette")])
}

#' @export
plot.occam_choose_k <- function(x, ...) {
  curve <- function(y, panel, ...) curve_marks(x$k, y, x$chosen, panel = panel, ...)
  figure <- new_figure(
    tidy(x),
    curve(100 * x$explained, "Explained (%)"),
    if (is.null(x[["gap"]])) {
      curve(x$mean_distance, "Mean distance")
    } else {
      list(
        error_marks(x$k, x$gap, x$gap_se, panel = "Gap statistic"),
        curve(x$gap, "Gap statistic", zero = FALSE)
      )
    },
    guide_rule(y = clear_silhouette[["space"]], panel = "Mean silhouette", key = "Clear clusters"),
    curve(x$silhouette, "Mean silhouette"),
    title = say("{attr(x, 'occam')$method}: choosing k by the {attr(x, 'occam')$rule}"),
    x = whole_axis("Clusters"),
    y = NULL,
    note = if (isTRUE(attr(x, "occam")$like_noise)) {
      "The rule's own choice divides these rows no better than it divides noise."
    },
    free = "y"
  )
  show_figure(figure, ...)
}
