# What a fitted step keeps for its plot: counts, and none of the rows.

# A histogram of more rows than this is estimated from that many.
histogram_sample <- 10000

# A kind's figure has, by column, the `levels` with their exposure, rate and any encoded `value`, or
# histograms `before` and `after`.
output_figures <- function(step, before, after, context, paired = FALSE) {
  names <- union(step$outputs, if (kind_of(step)$takes != "all") names(before))
  lapply(stats::setNames(nm = names), function(name) {
    values <- after[[name]] %||% before[[name]]
    output <- name %in% step$outputs
    if (is_categorical(kind_of_column(values)) || is.logical(values)) {
      return(list(levels = if (output) level_rates(values, name, context)))
    }
    list(before = if (paired && output) bin_counts(before[[name]]), after = bin_counts(values))
  })
}

paired_figures <- function(step, before, after, context) {
  output_figures(step, before, after, context, paired = TRUE)
}

input_figures <- function(step, before, after, context) {
  Map(before, names(before), f = function(values, name) {
    list(levels = level_rates(values, name, context))
  })
}

# No scale of ages, terms or classes has more steps than this.
max_scale_levels <- 125

# NULL for an identifier, whose levels are the rows themselves.
level_rates <- function(values, name, context) {
  found <- read_labels(values, name)
  if (anyNA(found$codes) || anyNA(found$labels)) {
    found$labels <- c(found$labels, missing_level)
    found$codes <- replace(
      as.vector(found$codes),
      is.na(found$labels[found$codes]),
      length(found$labels)
    )
  }
  used <- which(occurring(found) & !is.na(found$labels))
  if (length(used) == 0 || length(used) > max(identifier_rows, identifier_share * context$rows)) {
    return(NULL)
  }
  if (!is.factor(values)) {
    used <- used[sorting_order(found$raw[used])]
  }
  sums <- function(values) group_sums(found$codes, length(found$labels), values)[used]
  rows <- new_frame(level = found$labels[used], exposure = as.double(sums(context$mass)))
  if (!is.null(context$y) && nlevels(context$y) <= 2) {
    plain <- !is.factor(context$y) && is.null(context$weights)
    totals <- if (plain) context$y else outcome_totals(context$y, context$weights)
    rows$rate <- ratio_or_na(sums(totals), rows$exposure)
  }
  in_level_order(rows, values)
}

# Levels that spell numbers go by those, and are otherwise left as they are. They are `ordered` if
# they lie on a scale: an ordered factor, bands, or numbers that fill most of their range, as ages
# do and postcodes do not.
in_level_order <- function(rows, values) {
  numbers <- label_values(rows$level)
  dense <- !anyNA(numbers) &&
    nrow(rows) <= max_scale_levels &&
    diff(range(numbers)) <= 2 * nrow(rows)
  bands <- all(grepl("^[[(].*, ?.*[])]$", rows$level))
  if (dense || (!anyNA(numbers) && nrow(rows) <= 12)) {
    rows <- rows[order(numbers), ]
  }
  structure(
    rows,
    ordered = is.ordered(values) || (is.factor(values) && bands) || (is.numeric(values) && dense)
  )
}

# The `breaks` of a histogram and its `counts`, or NULL without numbers.
bin_counts <- function(values) {
  if (is.factor(values) || !typeof(values) %in% c("integer", "double") || NCOL(values) > 1) {
    return(NULL)
  }
  sample <- as.double(plain_values(values[spread_rows(length(values), histogram_sample)]))
  finite <- sample[abs(sample) <= largest_number & !is.na(sample)]
  if (length(finite) == 0 || !is_plottable(range(finite))) {
    return(NULL)
  }
  breaks <- histogram_breaks(finite)
  counts <- tabulate(findInterval(finite, breaks, all.inside = TRUE), length(breaks) - 1)
  list(breaks = breaks, counts = counts * (length(values) / length(sample)))
}
