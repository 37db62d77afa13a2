# The columns that a discovery builds on, as src/discover reads them: a table of numbers and
# factors, with for each column
#   fills, shifts   the number that a gap counts as, and what is added before a logarithm
#   origins         the user's column. A number with gaps is followed by a factor that marks them
#   bins            for the search alone: a number's codes, and where its bins lie

# A number has at most this many bins, and where it has more values, this many rows in each.
most_number_bins <- 128
least_bin_rows <- 12

# Bins are cut on a sample of this many rows.
binning_sample <- 50000

# `fitted` marks the rows with weight.
search_table <- function(data, fitted, shapes, directions) {
  rows <- if (!all(fitted)) which(fitted)
  sample <- spread_rows(sum(fitted), binning_sample)
  bins <- map_steps(seq_along(data$sizes), "Column", function(j) {
    if (data$sizes[j] == 0) {
      number_bins(table_column(data, j), rows[sample] %||% sample, rows, shapes, directions[j])
    }
  })
  part <- function(name) vapply(bins, function(own) own[[name]] %||% 0, 0)
  numbers <- which(data$sizes == 0)
  gapped <- numbers[data$gaps[numbers] > 0]
  layout <- list(
    fills = c(part("fill"), 0 * gapped),
    shifts = c(part("shift"), 0 * gapped),
    origins = c(seq_along(bins), gapped)
  )
  c(feature_table(data, layout), list(bins = c(bins, vector("list", length(gapped)))))
}

feature_table <- function(data, layout) {
  gapped <- layout$origins[-seq_along(data$sizes)]
  marks <- lapply(gapped, function(j) is.na(table_column(data, j)) + 1L)
  c(
    list(
      values = c(column_list(data), marks),
      sizes = c(data$sizes, rep(2L, length(marks))),
      rows = data$rows
    ),
    layout[c("fills", "shifts", "origins")]
  )
}

number_bins <- function(values, sample, rows, shapes, direction) {
  known <- sort(as.double(values[sample]))
  ends <- if (is.null(rows)) values else values[rows]
  ends <- as.double(c(min(ends, Inf, na.rm = TRUE), max(ends, -Inf, na.rm = TRUE)))
  if (length(known) == 0) {
    known <- replace(ends, !is.finite(ends), 0)[1]
    ends <- range(known, ends, finite = TRUE)
  }
  fill <- known[(length(known) + 1) %/% 2]
  cuts <- unique(known)
  most <- min(most_number_bins, max(16, length(known) %/% least_bin_rows))
  if (length(cuts) > min(2 * most, most_number_bins)) {
    # The tails get finer bins, since the rows there differ most.
    shares <- (1 - cos(pi * seq_len(most - 1) / most) + 2 * seq_len(most - 1) / most) / 4
    cuts <- c(known[1], known[ceiling(shares * length(known))])
  }
  tails <- tail_ends(ends, known)
  ends <- tails$ends
  cuts <- sort(unique(c(cuts, tails$stops)))
  edges <- c(ends[1], round_cuts(cuts[cuts >= ends[1] & cuts < ends[2]], known), ends[2])
  if (length(edges) < 3) {
    edges <- edges[c(1, 1, 2)]
  }
  stops <- c(
    if (tails$stops[1] > ends[1]) which.max(edges >= tails$stops[1]) else 1L,
    which.max(edges >= tails$stops[2])
  )
  inner <- edges[-c(1, length(edges))]
  codes <- bin_codes(values, inner)
  if (anyNA(codes)) {
    codes[is.na(codes)] <- bin_codes(fill, inner)
  }
  bins <- list(
    codes = as.raw(codes - 1L),
    edges = edges,
    stops = if (stops[1] < stops[2]) stops else c(1L, length(edges)),
    fill = fill,
    shift = as.double(ends[1] <= 0),
    steps = "step" %in% shapes || length(edges) == 3,
    bands = "step" %in% shapes && direction == 0,
    direction = direction
  )
  if (!"slope" %in% shapes || length(edges) == 3) {
    return(bins)
  }
  known <- pmin.int(pmax.int(known, ends[1]), ends[2])
  bins[c("places", "knots")] <- slope_places(known, edges, identity)
  # A logarithm is worth a try where it would even out a long right tail.
  if (
    ends[1] >= 0 && fill - ends[1] < (ends[2] - ends[1]) / 3 && ends[2] > 4 * (ends[1] + bins$shift)
  ) {
    bins[c("log_places", "log_knots")] <- slope_places(known, edges, function(x) {
      log(x + bins$shift)
    })
  }
  bins
}

# A slope that ran out along a thin tail would price those rows from the others alone. So it `stops`
# half a percent short of a long one. The `ends` leave out values that are wildly far off.
tail_ends <- function(ends, known) {
  outer <- ceiling(0.005 * length(known)) * (length(known) > 20)
  usual <- known[c(1 + outer, length(known) - outer)]
  width <- usual[2] - usual[1]
  if (width == 0) {
    return(list(ends = ends, stops = ends))
  }
  near <- known[known >= usual[1] - 10 * width & known <= usual[2] + 10 * width]
  ends <- ifelse(abs(ends - usual) > 10 * width, range(near), ends)
  list(ends = ends, stops = ifelse(abs(ends - usual) > width / 3, usual, ends))
}

# Each cut as the roundest number that parts the same values.
round_cuts <- function(cuts, known) {
  following <- c(known, Inf)[findInterval(cuts, known) + 1]
  room <- ifelse(is.finite(following), following - cuts, 0)
  rounded <- cuts
  for (digits in 0:2) {
    unit <- 10^(floor(log10(room)) + digits)
    above <- signif(ceiling(cuts / unit) * unit, 15)
    better <- which(
      above >= cuts & above < following & (cuts != round(cuts) | digits > 0 & room > 1)
    )
    rounded[better] <- above[better]
  }
  rounded
}

# The mean of each bin and its edges, on a scale that runs from 0 to 1.
slope_places <- function(known, edges, transform) {
  count <- length(edges) - 1
  ends <- transform(edges[c(1, count + 1)])
  along <- function(values) (transform(values) - ends[1]) / (ends[2] - ends[1])
  codes <- bin_codes(known, edges[-c(1, count + 1)])
  knots <- along(edges)
  means <- group_sums(codes, count, along(known)) / tabulate(codes, count)
  list(ifelse(is.na(means), knots[-1], means), knots)
}
