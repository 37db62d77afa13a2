#' Describe each cluster
#'
#' Gives each cluster's size and weighted means in original units, and names what
#' sets it apart: the columns whose means lie farthest from the overall mean.
#' `plot()` shows the same as a shaded table.
#'
#' A number's distance is in standard deviations. A level's is the difference in its
#' share, doubled, so that a rare level does not come first.
#'
#' @param fit A result of [fit_kmeans()], [fit_pam()] or [fit_hclust()].
#' @param data A data frame of the training rows, whose other columns are described
#'   too, or `NULL`. Their `NA`s are left out. Identifiers and the column of weights
#'   are passed over.
#' @param k,h For a tree: a whole number of clusters, or a height, at which to cut.
#' @param rates A character vector naming columns of `data` that are totals, such as
#'   claim counts. Each is described by its sum over the sum of the fit's weights,
#'   in their own units, such as claims per year of exposure.
#' @param ... Must be empty.
#' @return A data frame of class `occam_profile`, with a row for each cluster:
#'   `cluster`, `size` (rows), `weight` (with weights rescaled to mean 1), a mean for
#'   each number, a share for each level, and `distinctive`. For k-medoids these are
#'   means too; the medoids are in the fit's `summary()`.
#' @examples
#' fit <- fit_kmeans(iris[1:4], k = 3)
#' profile <- cluster_profile(fit, data = iris)
#' profile
#' plot(profile)
#' @export
cluster_profile <- function(fit, data = NULL, k = NULL, h = NULL, rates = NULL, ...) {
  check_dots(...)
  if (missing(fit) || !is_clustering(fit)) {
    stop_occam(
      "{.arg fit} must be the result of {.fn fit_kmeans}, {.fn fit_pam} or {.fn fit_hclust}."
    )
  }
  data <- without_empty(data, empty_rows_of(fit))
  clusters <- clusters_of(without_empty_rows(fit), k, h)
  state <- state_of(fit)
  table <- profiled_table(state, data, length(clusters), rates)
  labels <- as.integer(clusters)
  k <- nlevels(clusters)
  means <- cluster_means(table, labels, k, state$weights)
  overall <- cluster_means(table, rep(1L, table$rows), 1L, state$weights)[1, ]
  spread <- feature_spreads(table, overall, state$weights)
  for (name in rates) {
    j <- match(match(name, table$names), feature_columns(table))
    rate <- cluster_rates(table_column(table, match(name, table$names)), labels, k, state)
    means[, j] <- rate$clusters
    overall[j] <- rate$overall
    spread[j] <- abs(rate$overall) / 2
  }
  colnames(means) <- feature_names(table) %||% column_label(table)
  apart <- t((t(means) - overall) / spread)
  apart[!is.finite(apart)] <- 0
  own <- list(
    cluster = as_cluster_factor(seq_len(k), k),
    size = tabulate(labels, k),
    weight = as.double(group_sums(labels, k, state$weights))
  )
  columns <- matrix_columns(means, unique_names(colnames(means), c(own, distinctive = NA)))
  dates <- table$kinds[feature_columns(table)] == "date"
  columns[dates] <- lapply(columns[dates], .Date)
  distinctive <- apply(apart, 1, distinctive_features, table)
  new_result_frame(
    frame_of(c(own, columns, list(distinctive = unname(distinctive)))),
    "occam_profile",
    means = means,
    overall = overall,
    apart = apart,
    columns = table[shape_fields],
    weighted = !is.null(state$weights),
    rates = rates,
    passed_over = table$passed_over
  )
}

# The fit's own columns, then the others of `data`.
profiled_table <- function(state, data, rows, rates) {
  own <- state$data
  if (is.null(data)) {
    own %||% stop_occam("This fit was made from distances, so its profile needs {.arg data}.")
    check_rates(rates, own)
    return(own)
  }
  raw <- read_columns(data, "data")
  if (raw$rows != rows) {
    stop_occam("{.arg data} has {raw$rows} row{?s}, and the fit has {rows}.")
  }
  other <- !column_label(raw) %in% c(if (!is.null(own)) column_label(own), state$exposure$name)
  identifier <- vapply(column_list(raw), is_identifier, TRUE) | startsWith(raw$kinds, "!")
  kept <- which(other & !identifier)
  table <- if (length(kept)) checked_table(table_columns(raw, kept), "data")
  if (length(kept)) {
    check_complete(table, "data", allow_missing = TRUE)
  }
  table <- bind_tables(own, table) %||% stop_occam("{.arg data} has no column to describe.")
  table$passed_over <- column_label(raw)[other & identifier]
  check_rates(rates, table)
  table
}

is_identifier <- function(values) {
  if (!is.character(values) && !is.factor(values)) {
    return(FALSE)
  }
  too_many_levels(vctrs::vec_unique_count(values), length(values))
}

check_rates <- function(rates, table) {
  numbers <- table$names[table$kinds %in% c("number", "logical")]
  if (!is.null(rates) && (!is.character(rates) || !all(rates %in% numbers))) {
    stop_occam(
      "{.arg rates} must name numeric columns of {.arg data}, not {.val {setdiff(rates, numbers)}}."
    )
  }
}

# A ratio of sums. A mean of ratios would let short exposures dominate.
cluster_rates <- function(totals, labels, k, state) {
  known <- !is.na(totals)
  exposure <- raw_weights(state, length(totals))
  above <- group_sums(labels[known], k, totals[known])
  below <- group_sums(labels[known], k, exposure[known])
  list(clusters = above / below, overall = sum(above) / sum(below))
}

feature_spreads <- function(table, overall, weights) {
  spread <- rep(0.5, length(overall))
  for (j in which(!is_indicator(table))) {
    gaps <- table_column(table, feature_columns(table)[j]) - overall[j]
    reach <- max(abs(gaps), 0, na.rm = TRUE)
    squares <- stats::weighted.mean((gaps / reach)^2, weights %||% rep(1, table$rows), na.rm = TRUE)
    spread[j] <- if (isTRUE(reach > 1e-14 * abs(overall[j]))) reach * sqrt(squares) else Inf
  }
  spread
}

# In standard deviations: between a small effect and a medium one, as Cohen counts them.
distinctive_gap <- 0.3

# "high Density, low DrivAge, Area F". A factor speaks through its most
# over-represented level.
distinctive_features <- function(apart, table) {
  columns <- feature_columns(table)
  level <- table$sizes[columns] > 0
  strength <- ifelse(level, apart, abs(apart))
  top <- order(-strength)
  top <- utils::head(top[!duplicated(columns[top]) & strength[top] >= distinctive_gap], 3)
  words <- paste(ifelse(apart > 0, "high", "low"), column_label(table, columns))
  words[level] <- paste(column_label(table, columns[level]), unlist(table$levels))
  if (length(top)) toString(words[top]) else "near the overall mean"
}

#' @export
report_of.occam_profile <- function(x, brief) {
  state <- attr(x, "occam")
  clusters <- new_frame(
    cluster = seq_len(nrow(x)),
    rows = x$size,
    !!!share_column(x$weight, state$weighted),
    "what sets it apart" = format(shorten(x$distinctive, getOption("width") - 28))
  )
  means <- frame_of(c(clusters["cluster"], center_columns(state$means, state$columns)))
  new_report(
    description = say(
      "Profiles of {nrow(x)} cluster{?s} of {sum(x$size)} row{?s}.",
      if (length(state$rates)) "Per unit of weight: {toString(state$rates)}.",
      if (length(state$passed_over)) {
        "Passed over: {toString(shorten(state$passed_over), width = 70)}."
      }
    ),
    clusters = captioned(
      utils::head(clusters, if (brief) 8 else Inf),
      "What sets each cluster apart"
    ),
    means = captioned(
      screen_table(means, brief, 8, "cluster"),
      "Each cluster's means, and its most common levels",
      1
    )
  )
}

#' @export
plot.occam_profile <- function(x, ...) {
  state <- attr(x, "occam")
  strength <- apply(abs(state$apart), 2, max)
  level <- is_indicator(state$columns)
  shown <- sort(utils::head(
    order(level & strength < distinctive_gap, -strength - (!level) / 2),
    16
  ))
  shown <- shown[!level[shown] | strength[shown] >= min(distinctive_gap, max(strength))]
  values <- rbind(state$means, state$overall)[, shown, drop = FALSE]
  kinds <- state$columns$kinds[feature_columns(state$columns)][shown]
  text <- vapply(seq_along(shown), FUN.VALUE = character(nrow(values)), function(j) {
    if (level[shown[j]]) {
      format_share(values[, j], 0)
    } else if (kinds[j] == "date") {
      format(.Date(round(values[, j])), "%Y-%m")
    } else {
      format_numbers(values[, j], 3)
    }
  })
  shade <- t(rbind(state$apart[, shown, drop = FALSE], 0)) / 2
  shares <- format_share(c(x$weight, sum(x$weight)) / sum(x$weight), 0)
  dimnames(shade) <- list(colnames(values), paste0(c(seq_len(nrow(x)), "All"), "\n", shares))
  data <- new_frame(
    cluster = rep(x$cluster, length(shown)),
    feature = rep(colnames(values), each = nrow(x)),
    mean = as.vector(state$means[, shown]),
    apart = as.vector(state$apart[, shown])
  )
  figure <- grid_figure(
    data,
    shade,
    t(text),
    title = "Cluster profiles",
    x = say("Cluster, and its share of the {if (state$weighted) 'weight' else 'rows'}"),
    key = c("Below the overall mean", "Above it"),
    note = part_note(length(shown), length(level), "features", "most distinctive")
  )
  show_figure(figure, ...)
}
