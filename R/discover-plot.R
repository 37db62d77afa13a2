#' Plots of a discovery
#'
#' * `"effects"`: a panel for each column, with its exposure, its observed rate and its effect. The
#'   effect is the mean prediction when every row is given those values of the column.
#' * `"pair"`: a map of what the products of two columns add to their own effects.
#' * `"gains"`: how much each further feature lowers the deviance, as a guide to `max_features`.
#'
#' @param x A result of [discover_features()].
#' @param type A string: one of the plots above.
#' @param columns Names of columns: up to 9 for `"effects"`, and 2 for `"pair"`. By default, the six
#'   or the pair that gain most.
#' @param ... Parameters of [graphics::par()].
#' @return The plotted data frame, invisibly.
#' @examples
#' set.seed(1)
#' found <- discover_features(Ozone ~ ., airquality[!is.na(airquality$Ozone), ])
#' plot(found)
#' plot(found, "gains")
#' @export
plot.occam_discovery <- function(x, type = c("effects", "pair", "gains"), columns = NULL, ...) {
  type <- check_choice(type, c("effects", "pair", "gains"), "type")
  if (nrow(x$features) == 0 || type == "gains") {
    return(show_figure(gains_figure(x), ...))
  }
  check_has_rows(x)
  show_figure(if (type == "effects") effects_figure(x, columns) else pair_figure(x, columns), ...)
}

gains_figure <- function(fit) {
  features <- fit$features[order(-fit$features$gain), ]
  shares <- cumsum(c(0, features$gain)) / max(state_of(fit)$null_deviance, 1e-300)
  count <- seq_along(shares) - 1
  most <- count == count[shares >= 0.9 * max(shares)][1]
  new_figure(
    new_frame(features = count, feature = c(NA, features$feature), explained = shares),
    curve_marks(
      count,
      shares,
      most & max(count) > 1,
      say("90% of the gain: {count[most]} feature{?s}")
    ),
    title = if (nrow(features)) {
      "What each further feature gains"
    } else {
      "No feature stands out from noise"
    },
    x = whole_axis("Features, best first"),
    y = percent_axis("Training deviance explained")
  )
}

# The numbers of some `columns` of the design, of which there must be `counts`.
plotted_columns <- function(columns, design, counts) {
  chosen <- match(columns, design$shape$names)
  if (
    !is.character(columns) || anyNA(chosen) || anyDuplicated(chosen) || !length(chosen) %in% counts
  ) {
    stop_occam(
      "{.arg columns} must name {paste(unique(range(counts)), collapse = ' to ')} of those that the
       features use: {.field {utils::head(design$shape$names, 12)}}."
    )
  }
  chosen
}

# An effect is averaged over this many rows.
effect_rows <- 2000

# A column's training rows in at most `most` classes: each row's `codes`, and their `labels`.
column_classes <- function(design, table, j, mass, most) {
  values <- table$values[[j]]
  if (table$sizes[j] > 0) {
    sums <- group_sums(values, table$sizes[j], mass)
    shown <- sort(utils::head(order(-sums), min(most, sum(sums > 0))))
    return(list(
      codes = match(values, shown),
      labels = design$shape$levels[[j]][shown],
      ordered = FALSE
    ))
  }
  known <- !is.na(values) & mass > 0
  cuts <- equal_weight_cuts(values[known], mass[known], as.integer(most))
  codes <- bin_codes(values, cuts)
  tops <- c(cuts, max(values[known]))
  labels <- value_words(tops, design$shape, j, 3)
  gapped <- any(is.na(values) & mass > 0)
  list(
    codes = replace(codes, is.na(codes), if (gapped) length(tops) + 1L else NA),
    labels = c(labels, if (gapped) "NA"),
    ordered = TRUE,
    gapped = gapped
  )
}

# A sample of the rows, once for each of some cells. There, each of the `columns` takes the values
# of the rows in one of its `classes`, as the matrix `cells` numbers them.
varied_rows <- function(table, rows, columns, classes, cells) {
  varied <- table_rows(table, rep(rows, nrow(cells)))
  for (i in seq_along(columns)) {
    members <- split(
      seq_along(classes[[i]]$codes),
      coded_factor(classes[[i]]$codes, as.character(seq_along(classes[[i]]$labels)))
    )
    # The same shuffle in each class keeps the noise of the sample out of their differences.
    places <- golden_jitter(seq_along(rows), i)
    donors <- lapply(members, function(own) {
      own[order(table$values[[columns[i]]][own])][1 + floor(places * length(own))]
    })
    for (j in which(table$origins == columns[i])) {
      varied$values[[j]] <- table$values[[j]][unlist(donors[cells[, i]], use.names = FALSE)]
    }
  }
  varied
}

plot_basis <- function(fit) {
  state <- state_of(fit)
  mass <- state$weights * state$exposure$values %||% 1
  # Rows are lined up by their prediction, so that the sample has the mean of them all.
  line <- order(linear_predictor(state, state$frame))
  sample <- spread_sample(mass[line], effect_rows)
  list(
    state = state,
    table = design_rows_table(state$design, state$frame),
    mass = mass,
    rows = line[sample$rows],
    shares = prop.table(sample$weights)
  )
}

# The mean over the sample, in each cell of varied_rows().
cell_means <- function(basis, values) {
  drop(basis$shares %*% matrix(values, length(basis$rows)))
}

effect_rows_of <- function(j, basis) {
  state <- basis$state
  classes <- column_classes(
    state$design,
    basis$table,
    j,
    basis$mass,
    if (basis$table$sizes[j]) 12 else 24
  )
  count <- length(classes$labels)
  varied <- varied_rows(basis$table, basis$rows, j, list(classes), cbind(seq_len(count)))
  offset <- rep(discovery_offset(state$design, state$frame)[basis$rows], count)
  exposure <- group_sums(classes$codes, count, basis$mass)
  new_frame(
    column = rep(state$design$shape$names[j], count),
    place = seq_len(count),
    level = classes$labels,
    exposure = exposure,
    observed = ratio_or_na(group_sums(classes$codes, count, state$weights * state$y), exposure),
    effect = cell_means(
      basis,
      state$family$linkinv(feature_sums(varied, state$design$set, offset))
    ),
    joined = classes$ordered & seq_len(count) <= count - isTRUE(classes$gapped)
  )
}

effects_figure <- function(fit, columns) {
  basis <- plot_basis(fit)
  state <- basis$state
  origins <- feature_origins(state$design)
  gains <- group_sums(
    unlist(origins),
    length(state$design$shape$names),
    rep(fit$features$gain / lengths(origins), lengths(origins))
  )
  chosen <- if (is.null(columns)) {
    utils::head(order(-gains), 6)
  } else {
    plotted_columns(columns, state$design, 1:9)
  }
  panels <- lapply(chosen, effect_rows_of, basis)
  unit <- if (is.null(state$exposure)) "Rows" else "Exposure"
  heights <- vapply(
    panels,
    function(rows) diff(range(rows$observed, rows$effect, finite = TRUE)),
    0
  )
  new_figure(
    vctrs::vec_rbind(!!!panels)[c("column", "level", "exposure", "observed", "effect")],
    Map(
      effect_marks,
      panels,
      short_names(state$design$shape$names[chosen], 22),
      # A small effect should look small.
      pmax(heights, if (any(heights > 0)) max(heights) / 5 else 1),
      unit,
      110 / panel_grid(length(panels))[2]
    ),
    title = "The effect of each column",
    x = no_axis("A number's class is named by its upper end"),
    y = say(
      "{shorten(deparse1(state$formula[[2]]))} per
       {if (is.null(state$exposure)) 'row' else 'unit of exposure'}"
    ),
    note = if (is.null(columns)) part_note(length(chosen), length(gains), "columns", "leading"),
    free = "xy"
  )
}

# Each panel has classes of its own, so their names are marks under its bars. About so many
# `letters` fit across it.
effect_marks <- function(rows, panel, height, unit, letters) {
  reach <- range(rows$observed, rows$effect, finite = TRUE)
  reach <- mean(reach) + c(-0.5, 0.5) * height
  floor <- max(reach[1] - 0.3 * height, if (min(rows$observed, rows$effect, na.rm = TRUE) >= 0) 0)
  # Every level is named, on several lines if need be. Of a number's classes, some will do.
  every <- ceiling(nrow(rows) * (max(nchar(shorten(rows$level, 12))) + 1) / letters)
  named <- rev(seq(nrow(rows), 1, if (any(rows$joined)) -every else -1))
  drop <- 0.07 * height * (1 + if (any(rows$joined)) 0 else (named - 1) %% every)
  line <- rows[rows$joined, ]
  list(
    bar_marks(
      rows$place,
      floor + 0.27 * height * rows$exposure / max(rows$exposure),
      from = floor,
      color = "grey80",
      key = unit,
      panel = panel
    ),
    mark(
      "text",
      x = named,
      y = floor - drop,
      label = shorten(rows$level[named], 12),
      color = ink$text,
      size = 0.7,
      panel = panel
    ),
    mark(
      "blank",
      x = c(0, nrow(rows) + 1),
      y = c(floor - max(drop) - 0.03 * height, reach[2]),
      panel = panel
    ),
    mark("point", x = rows$place, y = rows$observed, size = 0.8, key = "Observed", panel = panel),
    mark(
      "line",
      x = line$place,
      y = line$effect,
      color = ink$accent,
      size = 1.3,
      key = "Effect",
      panel = panel
    ),
    mark(
      "point",
      x = rows$place[!rows$joined],
      y = rows$effect[!rows$joined],
      color = ink$accent,
      shape = 17,
      key = "Effect",
      panel = panel
    )
  )
}

pair_figure <- function(fit, columns) {
  basis <- plot_basis(fit)
  design <- basis$state$design
  origins <- feature_origins(design)
  products <- which(lengths(origins) > 1)
  if (length(products) == 0) {
    stop_occam("No feature is a product of columns, so there is no pair to draw.")
  }
  pair <- if (is.null(columns)) {
    totals <- stats::ave(fit$features$gain, fit$features$columns, FUN = sum)
    origins[[products[which.max(totals[products])]]][1:2]
  } else {
    plotted_columns(columns, design, 2)
  }
  classes <- lapply(
    pair,
    column_classes,
    design = design,
    table = basis$table,
    mass = basis$mass,
    most = 10
  )
  labels <- lapply(classes, `[[`, "labels")
  cells <- as.matrix(expand.grid(lapply(labels, seq_along)))
  set <- design$set
  set$coefficient <- set$coefficient *
    c(FALSE, vapply(origins, function(own) all(pair %in% own), TRUE))
  varied <- varied_rows(basis$table, basis$rows, pair, classes, cells)
  effects <- matrix(
    cell_means(basis, feature_sums(varied, set, numeric(varied$rows))),
    length(labels[[1]]),
    dimnames = labels
  )
  names <- design$shape$names[pair]
  data <- new_frame(
    first = labels[[1]][cells[, 1]],
    second = labels[[2]][cells[, 2]],
    effect = c(effects)
  )
  # The second column rises up the page.
  shade <- t(effects)[rev(seq_along(labels[[2]])), , drop = FALSE]
  ratios <- takes_offset(basis$state$family)
  grid_figure(
    data,
    shade / max(abs(shade), 1e-300),
    ifelse(shade == 0, "", if (ratios) format_fixed(exp(shade), 2) else format_numbers(shade, 3)),
    title = say("{shorten(names[1])} with {shorten(names[2])}"),
    x = shorten(names[1], 40),
    y = shorten(names[2], 40),
    key = c("Lower", "Higher"),
    note = say(
      "What their products {if (ratios) 'multiply by' else 'add'}. A number's class is named by its
       upper end."
    )
  )
}
