# Showing a rating table.

# By term: its `axes`, and its `rows` as they now stand, with each one's `cell`.
shown_terms <- function(x) {
  design <- attr(x, "occam")$design
  cells <- design$cells
  rows <- vctrs::vec_slice(
    plain_frame(x),
    vctrs::vec_match(cells[1:2], plain_frame(x)[names(cells)[1:2]])
  )
  rows$cell <- cells$cell
  terms <- Map(list, axes = design$terms, rows = unname(split(rows, cells$place))[-1])
  stats::setNames(terms, vapply(design$terms, term_title, ""))
}

# A factor's priced rows. Many levels with one relativity, such as a territory's, become one row.
merged_levels <- function(term) {
  rows <- term$rows[!is.na(term$rows$relativity), ]
  axis <- term$axes[[1]]
  listed <- rows$cell <= length(axis$levels)
  groups <- match(rows$relativity, rows$relativity)
  if (length(axis$levels) <= 12 || !anyDuplicated(groups[listed])) {
    return(rows)
  }
  own <- rows[listed, ]
  own <- own[order(own$relativity, -own$exposure), ]
  merged <- lapply(split(own, match(own$relativity, own$relativity)), function(alike) {
    row <- alike[1, ]
    more <- nrow(alike) - 1
    row$level <- if (more > 2) say("{row$level} and {more} more") else toString(alike$level)
    row$exposure <- sum(alike$exposure)
    row$observed <- ratio_or_na(sum(alike$observed * alike$exposure, na.rm = TRUE), row$exposure)
    row
  })
  vctrs::vec_rbind(!!!unname(merged), rows[!listed, ])
}

# The rows that give each factor's shape, with at most `most` along a curve.
outline_rows <- function(terms, most = 5) {
  rows <- lapply(Filter(function(term) length(term$axes) == 1, terms), function(term) {
    rows <- merged_levels(term)
    rows <- rows[rows$exposure > 0, ]
    if (isTRUE(term$axes[[1]]$curved)) rows[even_positions(nrow(rows), most), ] else rows
  })
  vctrs::vec_rbind(terms[[1]]$rows[0, ], !!!unname(rows))
}

# A pair's relativities as a matrix. A third factor joins the first, down the side.
pair_matrix <- function(term) {
  labels <- lapply(term$axes, `[[`, "labels")
  down <- do.call(paste, c(expand.grid(labels[-length(labels)]), sep = " : "))
  across <- labels[[length(labels)]]
  values <- matrix(NA_real_, length(down), length(across), dimnames = list(down, across))
  values[term$rows$cell] <- term$rows$relativity
  values[rowSums(!is.na(values)) > 0, colSums(!is.na(values)) > 0, drop = FALSE]
}

term_table <- function(term, title) {
  if (length(term$axes) == 1) {
    return(captioned(merged_levels(term)[2:7], say("Relativities for {title}")))
  }
  values <- pair_matrix(term)
  values <- if (ncol(values) > nrow(values) && length(term$axes) == 2) t(values) else values
  first <- stats::setNames(list(rownames(values)), title)
  captioned(frame_of(c(first, matrix_columns(values))), say("Relativities for {title}"), 0)
}

describe_rating <- function(x, terms, brief) {
  state <- attr(x, "occam")
  words <- state$words
  pairs <- sum(lengths(lapply(terms, `[[`, "axes")) > 1)
  base <- if (traits_of(state$family)$link == "logit") "odds are" else "rate is"
  unit <- if (words$exposed) " per unit of exposure"
  say(
    "A rating table for {shorten(words$outcome, 30)}, with {length(terms) - pairs} factor{?s}
     {if (pairs) say('and {pairs} pair{?s} ')}in {nrow(x)} row{?s}.",
    "The base {base} {format_value(x$relativity[x$term == '(base)'])}{unit}.",
    if (words$searched) {
      "Some terms were learned from the outcome, and the intervals ignore that search."
    },
    if (!brief && length(words$offsets)) "Prices also follow the offset {toString(words$offsets)}.",
    if (!brief && length(words$curves)) {
      "Between listed values, prices follow the model's curves:
       {paste(words$curves, collapse = '; ')}."
    },
    if (!brief && length(words$placed)) "A new {words$placed} is priced as the nearest one.",
    if (!brief && anyNA(x$relativity)) "An unseen level or a gap has no price unless it is listed."
  )
}

#' @export
report_of.occam_rating_table <- function(x, brief) {
  terms <- shown_terms(x)
  description <- describe_rating(x, terms, brief)
  if (!brief || length(terms) == 0) {
    tables <- Map(term_table, terms, names(terms))
    headed <- Map(
      function(table, title) list(if (!is_knitting()) paste0(title, ":"), table),
      tables,
      names(terms)
    )
    return(new_report(description = description, !!!unlist(unname(headed), FALSE)))
  }
  rows <- outline_rows(terms)[1:7]
  if (nrow(rows) > 16) {
    rows <- screen_table(term_ranges(terms), TRUE, 16, "term")
  } else {
    rows$level <- format(shorten(rows$level, getOption("width") - 56))
  }
  rows$term <- format(short_names(rows$term, if (is.null(rows$level)) 28 else 12))
  whole <- !is.null(rows$level) && nrow(rows) == sum(x$exposure > 0) - 1
  attr(rows, "note") <- if (!whole) "summary() shows every term in full."
  new_report(description = description, relativities = rows)
}

term_ranges <- function(terms) {
  rows <- lapply(terms, function(term) term$rows[term$rows$exposure > 0, ])
  ends <- vapply(rows, function(own) range(own$relativity, 1, na.rm = TRUE), numeric(2))
  base <- Map(rows, terms, f = function(own, term) {
    if (length(term$axes) == 1) own$level[which.max(own$exposure)] else ""
  })
  new_frame(
    term = names(terms),
    rows = vapply(terms, function(term) sum(!is.na(term$rows$relativity)), 0L),
    base = shorten(unlist(base), 24),
    lowest = ends[1, ],
    highest = ends[2, ]
  )
}

#' Plot a rating table
#'
#' Draws the relativities of every factor, with their intervals. With `term`, it draws that factor
#' over its exposure, or that pair as a shaded table.
#'
#' @param x A result of [rating_table()].
#' @param term A string: one of the table's terms.
#' @inheritParams plot.occam_pca
#' @return The rows that were drawn, invisibly.
#' @examples
#' model <- fit_glm(claim_count ~ region + log(power), policies, poisson, exposure = "exposure")
#' table <- rating_table(model, policies)
#' plot(table)
#' plot(table, "power")
#' @export
plot.occam_rating_table <- function(x, term = NULL, ...) {
  terms <- shown_terms(x)
  if (length(terms) == 0) {
    stop_occam("This table has only a base rate, so there is nothing to draw.")
  }
  if (is.null(term)) {
    return(show_figure(outline_figure(terms), ...))
  }
  own <- terms[[check_choice(term, names(terms), "term")]]
  title <- say("Relativities for {shorten(term, 50)}")
  unit <- if (attr(x, "occam")$words$exposed) "Exposure" else "Rows"
  show_figure(
    if (length(own$axes) == 1) factor_figure(own, title, unit) else pair_grid(own, title),
    ...
  )
}

# An interval that runs far past every relativity would squeeze them all together.
held_intervals <- function(rows) {
  ends <- range(rows$relativity)
  replace(
    rows,
    c("lower", "upper"),
    list(pmax(rows$lower, ends[1] / 2), pmin(rows$upper, ends[2] * 2))
  )
}

outline_figure <- function(terms) {
  all <- outline_rows(terms)[1:7]
  rows <- held_intervals(all[sort(utils::head(order(-all$exposure), 45)), ])
  term <- match(rows$term, unique(rows$term))
  at <- -seq_along(term) - 0.6 * term
  colors <- c(ink$main, ink$accent)[2 - term %% 2]
  breaks <- function(limits) log(grDevices::axisTicks(limits / log(10), TRUE))
  new_figure(
    all,
    guide_rule(x = 0),
    mark("segment", x = log(rows$lower), xend = log(rows$upper), y = at, yend = at, color = colors),
    mark("point", x = log(rows$relativity), y = at, color = colors),
    title = "Relativities, with 95% intervals",
    x = new_axis(
      "Relativity, on a log scale",
      function(at) format_ticks(signif(exp(at), 3)),
      breaks
    ),
    y = named_axis(paste0(shorten(rows$term, 14), ": ", rows$level), at, width = 30),
    note = part_note(nrow(rows), nrow(all), "levels")
  )
}

factor_figure <- function(term, title, unit) {
  rows <- merged_levels(term)[1:7]
  rows <- rows[rows$exposure > 0, ]
  ordered <- is.null(term$axes[[1]]$levels)
  exposure_figure(
    rows,
    held_intervals(rows),
    ordered,
    title,
    "Relativity",
    unit,
    function(at, shown) {
      joined <- ordered & shown$level != missing_level
      list(
        guide_rule(y = 1),
        mark("segment", x = at, xend = at, y = shown$lower, yend = shown$upper, size = 0.7),
        mark("line", x = at[joined], y = shown$relativity[joined]),
        mark("point", x = at, y = shown$relativity, key = "Relativity, with its 95% interval")
      )
    }
  )
}

pair_grid <- function(term, title) {
  values <- pair_matrix(term)
  values <- values[seq_len(min(nrow(values), 40)), seq_len(min(ncol(values), 40)), drop = FALSE]
  logs <- replace(log(values), is.na(values), 0)
  titles <- vapply(term$axes, `[[`, "", "title")
  grid_figure(
    term$rows[1:7],
    logs / max(abs(logs), 1e-9),
    ifelse(is.na(values), "", format_fixed(values, 2)),
    title = title,
    note = "These multiply the factors' own relativities.",
    x = titles[length(titles)],
    y = paste(titles[-length(titles)], collapse = " : "),
    key = c("Below 1", "Above 1")
  )
}
