# How far a table has moved from a reference. A profile is all that is kept of the reference.

# A profile's deciles and shares come from this many rows.
profile_sample <- 20000

# By column: its `kind`, and the `counts` in each of its classes, with gaps last. Labels have their
# `levels`, and the `spellings` of those. Numbers have `cuts`, their `range`, and if they look
# like labels their `codes`.
table_profile <- function(columns) {
  Map(column_profile, columns, names(columns))
}

column_profile <- function(values, name) {
  kind <- kind_of_column(values)
  profile <- list(kind = kind)
  if (startsWith(kind, "!")) {
    return(profile)
  }
  sample <- values[spread_rows(length(values), profile_sample)]
  if (is_categorical(kind) || kind == "logical") {
    found <- read_labels(values, name)
    listed <- which(occurring(found) & !is.na(found$labels) & !duplicated(found$labels))
    if (names_rows(length(listed), length(values))) {
      return(profile)
    }
    listed <- if (is.factor(values)) listed else listed[sorting_order(found$raw[listed])]
    profile[c("levels", "spellings")] <- list(found$labels[listed], found$spellings[listed])
    codes <- match(found$labels, profile$levels)[found$codes]
    counts <- tabulate(codes, length(listed))
    return(c(profile, list(counts = c(counts, 0, length(values) - sum(counts)))))
  }
  numbers <- as.double(plain_values(values))
  sample <- as.double(plain_values(sample))
  finite <- sample[is.finite(sample)]
  profile$range <- .Call(C_finite_range, numbers, job())
  if (anyNA(profile$range)) {
    profile$range <- suppressWarnings(range(numbers, finite = TRUE))
  }
  profile$cuts <- if (length(finite)) equal_weight_cuts(finite, NULL, 10L) else numeric()
  distinct <- vctrs::vec_unique_count(finite)
  if (
    kind == "number" &&
      distinct > 0 &&
      !names_rows(distinct, length(finite)) &&
      looks_like_codes(finite, has_code_name(name), distinct)
  ) {
    profile$codes <- vctrs::vec_unique(numbers)
  }
  c(profile, list(counts = number_counts(sample, profile$cuts)))
}

number_counts <- function(numbers, cuts) {
  c(tabulate(bin_codes(numbers, cuts), length(cuts) + 1), sum(is.na(numbers)))
}

reference_profile <- function(reference, names) {
  if (inherits(reference, "occam_features")) {
    check_has_rows(reference)
    return(newer_field(state_of(reference), "profile"))
  }
  if (!is.data.frame(reference) && !is.matrix(reference)) {
    stop_argument(reference, "reference", "a data frame or a fitted plan")
  }
  reference <- as_frame(as.data.frame(reference), "reference")
  reference <- without_empty(reference, find_empty_rows(reference))
  if (nrow(reference) == 0) {
    stop_occam("{.arg reference} has no rows.")
  }
  table_profile(.subset(reference, intersect(names(reference), names)))
}

# A stability index past the first calls for a look, and past the second for a new model.
drift_limits <- c(some = 0.1, large = 0.25)

# The column's `psi`, `new_levels` and `out_of_range`, any `advice`, and the `shares` of each class.
column_drift <- function(values, name, profile) {
  drift <- list(psi = NA_real_, new_levels = NA_integer_, out_of_range = NA_integer_)
  kind <- kind_of_column(values)
  if (is.null(profile$counts) || startsWith(kind, "!")) {
    return(drift)
  }
  if (!is.null(profile$levels)) {
    found <- respelled_labels(values, name, profile$levels)
    new <- unique(found$labels[occurring(found) & !found$labels %in% c(profile$levels, NA)])
    size <- length(profile$counts)
    counts <- tabulate(match_codes(values, name, profile$levels, size - 1L, missing = size), size)
    labels <- c(profile$levels, "(new)")
  } else if (is_same_kind(kind, profile$kind) || all(is.na(values))) {
    numbers <- as.double(if (all(is.na(values))) rep(NA, length(values)) else plain_values(values))
    counts <- number_counts(numbers, profile$cuts)
    labels <- bin_labels(profile$cuts, profile$kind)
    new <- if (length(profile$codes)) sprintf("%.15g", setdiff(numbers, c(profile$codes, NA)))
    drift$out_of_range <- sum(numbers < profile$range[1] | numbers > profile$range[2], na.rm = TRUE)
  } else {
    return(c(drift, advice = paste("was of type", profile$kind)))
  }
  shares <- drift_shares(c(labels, missing_level), profile$counts, counts, is.null(profile$levels))
  drift$psi <- sum((shares$now - shares$before) * log(shares$now / shares$before))
  # Two samples of one population have an index of about chi-squared over their harmonic size.
  chance <- stats::qchisq(0.99, nrow(shares) - 1) * (1 / sum(counts) + 1 / sum(profile$counts))
  moved <- sum(drift$psi > pmax(drift_limits, chance))
  drift$new_levels <- if (is.null(new)) NA_integer_ else length(new)
  drift$advice <- c(
    c("has shifted", "has shifted far")[moved],
    if (length(new)) paste("new:", toString(utils::head(new, 5)))
  )
  c(drift, list(shares = shares))
}

# Levels with under 1% of the reference are pooled, since thin classes differ by chance alone. An
# empty class counts as half a row, to keep the logarithm finite.
drift_shares <- function(labels, before, now, ordered) {
  rare <- !ordered & before < 0.01 * sum(before) & seq_along(labels) < length(labels) - 1
  if (sum(rare) > 1) {
    labels[rare] <- "(rare)"
  }
  sums <- rowsum(cbind(before, now), labels, reorder = FALSE)
  sums <- pmax(sums[rowSums(sums) > 0, , drop = FALSE], 0.5)
  shares <- t(t(sums) / c(sum(before), sum(now)))
  structure(
    new_frame(level = rownames(sums), before = shares[, 1], now = shares[, 2]),
    ordered = ordered
  )
}

# `rows` are those that were audited, or in a database a sample of them.
with_drift <- function(audit, rows, reference) {
  profile <- reference_profile(reference, audit$column)
  if (!any(audit$column %in% names(profile))) {
    stop_occam("{.arg data} and {.arg reference} have no column in common.")
  }
  drifts <- Map(column_drift, rows, audit$column, profile[audit$column])
  state <- attr(audit, "occam")
  audit <- plain_frame(audit)
  for (name in c("psi", "new_levels", "out_of_range")) {
    audit[[name]] <- unlist(lapply(drifts, `[[`, name), use.names = FALSE)
  }
  advice <- Map(function(drift, own) c(drift$advice, own[nzchar(own)]), drifts, audit$suggestion)
  audit$suggestion <- NULL
  audit$suggestion <- vapply(advice, paste, "", collapse = "; ", USE.NAMES = FALSE)
  state$shares <- unname(lapply(drifts, `[[`, "shares"))
  state$absent <- setdiff(
    if (is.list(reference) && !is.data.frame(reference)) names(profile) else colnames(reference),
    audit$column
  )
  new_result_frame(audit, "occam_audit", !!!state[-1])
}

drift_report <- function(x, brief) {
  state <- attr(x, "occam")
  x <- x[!is.na(x$psi) | startsWith(x$suggestion, "was of"), ]
  shifted <- startsWith(x$suggestion, "has shifted")
  rows <- new_frame(
    column = short_names(x$column, 14),
    psi = x$psi,
    new_levels = x$new_levels,
    out_of_range = x$out_of_range,
    suggestion = format(shorten(x$suggestion, getOption("width") - 48))
  )
  list(
    description = say(
      "Against the reference, {sum(shifted)} ha{?s/ve} shifted, and
       {sum(x$new_levels > 0, na.rm = TRUE)} ha{?s/ve} new levels.",
      if (length(state$absent)) "The table lacks {toString(state$absent, width = 60)}."
    ),
    rows = nearest_rows(rows, brief, -pmax(x$psi, x$new_levels > 0, na.rm = TRUE), 17)
  )
}

# Every column's stability index, or one `column`'s shares before and now.
drift_figure <- function(x, column) {
  if (!is.null(column)) {
    return(shift_figure(
      x,
      match(check_choice(column, x$column[!is.na(x$psi)], "column"), x$column)
    ))
  }
  shown <- utils::head(order(-x$psi, na.last = NA), 30)
  at <- rev(seq_along(shown))
  shifted <- startsWith(x$suggestion[shown], "has shifted")
  new_figure(
    tidy(x),
    bar_marks(at, x$psi[shown], across = TRUE, color = ifelse(shifted, ink$accent, ink$main)),
    guide_rule(x = drift_limits),
    title = "Shift from the reference",
    x = "Population stability index",
    y = named_axis(x$column[shown], at),
    note = c(
      "The lines mark 0.1, some shift, and 0.25, a large one.",
      part_note(length(shown), sum(!is.na(x$psi)), "columns")
    )
  )
}

shift_figure <- function(x, j) {
  shares <- attr(x, "occam")$shares[[j]]
  shown <- shares[sort(utils::head(order(-shares$before - shares$now), 30)), ]
  at <- seq_len(nrow(shown))
  new_figure(
    shares,
    bar_marks(at - 0.2, shown$before, half = 0.19, color = "grey65", key = "Reference"),
    bar_marks(at + 0.2, shown$now, half = 0.19, key = "This table"),
    title = say("Shift in {shorten(x$column[j], 40)}: index {format_fixed(x$psi[j], 3)}"),
    x = named_axis(shown$level, across = TRUE, width = 24),
    y = percent_axis("Share of the rows"),
    note = part_note(nrow(shown), nrow(shares), "levels")
  )
}
