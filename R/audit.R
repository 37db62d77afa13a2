#' A first look at a table
#'
#' Describes each column, says what would trip a fit, and suggests the step that would help. It
#' refuses nothing.
#'
#' @section Next year's data:
#' With a `reference`, each column that it has too gets:
#' * `psi`: the population stability index, which sums (p - q) log(p / q) over the shares of each
#'   class in the two tables. The classes are the reference's deciles or levels, with one for new
#'   levels and one for gaps. Levels under 1% are pooled, and an empty class counts as half a row.
#' * `new_levels`: how many levels the reference lacks. The suggestion names them.
#' * `out_of_range`: how many numbers lie outside the reference's range.
#'
#' A column has shifted if its index is above 0.1, and far if above 0.25, unless chance could give
#' that in tables so small. `plot()` then draws each index, and `plot(audit, column)` that column's
#' shares. A reference's deciles come from 20,000 of its rows. A plan knows only its own inputs.
#'
#' @param data A data frame, or a table in a database: see `vignette("databases")`.
#' @param reference A data frame, or a fitted plan, to compare it with: see below.
#' @param ... Must be empty.
#' @return A data frame of class `occam_audit`, with a row for each column:
#' * `column`, `type`, `distinct`, `missing` (blanks too), `min`, `max` and `skew`.
#' * `outliers`: values over three interquartile ranges beyond a quartile. Codes have none.
#' * `code`: whole numbers that look like labels, by their name or by having the same many digits.
#' * `as_text`: `"numbers"` or `"dates"` for text that holds them.
#' * `spellings`: levels that differ only by case or spaces.
#' * `duplicate_of`: an earlier column that has the same groups or, for numbers that are not codes,
#'   a correlation above 0.99.
#' * `suggestion`.
#'
#' `plot()` draws each column's distribution.
#' @examples
#' audit <- audit_variables(policies)
#' audit
#' plot(audit)
#'
#' later <- transform(policies, power = 1.2 * power)
#' plot(audit_variables(later, reference = policies), "power")
#' @export
audit_variables <- function(data, reference = NULL, ...) {
  check_dots(...)
  audit_table(if (!missing(data)) data, reference)
}

audit_table <- function(data, reference) {
  UseMethod("audit_table")
}

#' @export
audit_table.default <- function(data, reference) {
  if (length(dim(data)) != 2 || min(dim(data)) == 0) {
    stop_occam("{.arg data} must be a data frame with some rows and columns.")
  }
  data <- if (is.data.frame(data)) data else as.data.frame(as.matrix(data))
  empty <- find_empty_rows(data)
  table <- read_columns(without_empty(data, empty), "data")
  identifiers <- numbered_identifiers(table)
  named <- has_code_name(table$names)
  audits <- map_steps(seq_along(table$kinds), "Column", function(j) {
    audit_column(table$values[[j]], table$names[j], table$kinds[j], identifiers[j], named[j])
  })
  rows <- lapply(audits, `[[`, "row")
  audit <- frame_of(lapply(stats::setNames(nm = names(rows[[1]])), function(field) {
    unlist(lapply(rows, `[[`, field), use.names = FALSE)
  }))
  audit$duplicate_of <- near_duplicates(table, audit)
  audit$suggestion <- ifelse(
    is.na(audit$duplicate_of),
    audit$suggestion,
    paste("leave out: repeats", audit$duplicate_of)
  )
  audit <- audit[c(setdiff(names(audit), "suggestion"), "suggestion")]
  audit <- new_result_frame(
    audit,
    "occam_audit",
    rows = table$rows,
    gaps = gap_record(NULL, empty),
    shapes = lapply(audits, `[[`, "shape")
  )
  if (is.null(reference)) {
    audit
  } else {
    with_drift(audit, as.list(without_empty(data, empty)), reference)
  }
}

audit_limits <- list(
  fence = 3, # Tukey's "far out" values lie this many interquartile ranges beyond the quartiles
  skew = 2, # that of an exponential distribution: past it, a logarithm helps
  few = 20, # no more distinct values than this are a scale or a code, not an amount or free text
  levels = 30, # more indicators than this make a model hard to read
  rare = 0.01, # feat_lump()'s own default
  correlation = 0.99, # above it, a column adds under 2% of variance of its own
  block = 256, # the products of so many columns with as many others stay in cache
  sample = 5000 # enough rows to tell such a correlation
)

audit_column <- function(values, name, kind, identifier, named) {
  row <- list(
    column = name,
    type = if (is.character(values)) {
      "text"
    } else if (startsWith(kind, "!")) {
      substring(kind, 2)
    } else {
      kind
    },
    distinct = NA_integer_,
    missing = NA_integer_,
    min = NA_real_,
    max = NA_real_,
    skew = NA_real_,
    outliers = NA_integer_,
    code = FALSE,
    as_text = NA_character_,
    spellings = NA_character_
  )
  found <- if (startsWith(kind, "!")) {
    list(advice = "convert to plain numbers or text")
  } else if (is_categorical(kind)) {
    audit_text(values, name)
  } else {
    audit_numbers(as.double(values), kind, identifier, named)
  }
  known <- found$row[lengths(found$row) > 0]
  row[names(known)] <- known
  advice <- c(
    if (isTRUE(row$distinct <= 1)) "leave out: constant",
    if (length(found$advice)) found$advice[1],
    if (isTRUE(row$missing > 0) && row$distinct > 1) "feat_impute()"
  )
  advice <- advice[seq_len(min(length(advice), 2 - isTRUE(row$distinct <= 1)))]
  list(row = c(row, suggestion = paste(advice, collapse = "; ")), shape = found$shape)
}

has_code_name <- function(names) {
  grepl(
    "(code|zip|postal)|(^|[^a-z])(id|no|nr|key|region|zone|class|type|area|group)($|[^a-z])",
    tolower(gsub("([a-z])([A-Z])", "\\1_\\2", names))
  )
}

# Whole numbers that are `named` as codes are, or few values of one length that are not years.
looks_like_codes <- function(known, named, distinct) {
  same_digits <- min(known) >= 1000 &&
    floor(log10(min(known))) == floor(log10(max(known))) &&
    !(min(known) >= 1900 && max(known) <= 2100) &&
    distinct <= length(known) / 10
  distinct > 2 && (named || same_digits) && all(known == round(known))
}

audit_numbers <- function(values, kind, identifier, named) {
  ends <- .Call(C_finite_range, values, job())
  finite <- !anyNA(ends)
  known <- if (finite) values else values[is.finite(values)]
  row <- list(
    distinct = vctrs::vec_unique_count(known),
    missing = if (finite) 0L else sum(is.na(values))
  )
  if (row$distinct == 0) {
    return(list(row = row))
  }
  row[c("min", "max")] <- if (finite) ends else .Call(C_finite_range, known, job())
  row$code <- kind == "number" && (identifier || looks_like_codes(known, named, row$distinct))
  if (row$code || row$distinct <= 2) {
    row$outliers <- 0L
  } else {
    quartiles <- .Call(C_quartiles, known)
    reach <- audit_limits$fence * (quartiles[2] - quartiles[1])
    row$outliers <- if (quartiles[1] < quartiles[2]) {
      sum(known < quartiles[1] - reach | known > quartiles[2] + reach)
    } else {
      0L
    }
    gaps <- (known / 2 - row$min / 2) / (row$max / 2 - row$min / 2)
    gaps <- gaps - sum(gaps) / length(gaps)
    squares <- gaps * gaps
    row$skew <- sqrt(length(gaps)) * drop(crossprod(squares, gaps)) / sum(squares)^1.5
  }
  advice <- c(
    if (length(known) + row$missing < length(values)) "replace infinite values",
    if (identifier) "leave out: an identifier",
    if (row$code) "a code: feat_target() or feat_lump()",
    if (kind == "date") "feat_age()",
    if (isTRUE(row$skew > audit_limits$skew) && row$min >= 0 && row$distinct > audit_limits$few) {
      if (row$min > 0) "feat_log()" else "feat_log(offset = 1)"
    },
    if (row$outliers > 0) "feat_cap()"
  )
  list(
    row = row,
    advice = advice,
    shape = tabulate(bin_codes(known, seq.int(row$min, row$max, length.out = 25)[2:24]), 24)
  )
}

audit_text <- function(values, name) {
  found <- distinct_labels(values, name)
  if (!all(utf8::utf8_valid(found$labels), na.rm = TRUE)) {
    return(list(advice = "read again with its fileEncoding"))
  }
  counts <- tabulate(found$codes, length(found$labels))
  labels <- clean_labels(replace(found$labels, counts == 0, NA), name)
  counts <- sort(counts[!is.na(labels)], decreasing = TRUE)
  as_text <- text_holds(labels, is.factor(values))
  clash <- clashing_spellings(found$labels, labels)
  row <- list(
    distinct = length(counts),
    missing = length(values) - sum(counts),
    as_text = as_text,
    spellings = if (length(clash)) toString(dQuote(clash, FALSE))
  )
  unique <- names_rows(length(counts), length(values))
  wordy <- isTRUE(mean(grepl("\\S \\S+ \\S", labels[!is.na(labels)])) > 0.5)
  advice <- c(
    switch(
      as_text %||% "",
      numbers = "convert with as.numeric()",
      dates = "convert with as.Date()",
      fields = "read again with read.csv2()"
    ),
    if (length(clash)) "unify with tolower(trimws())",
    if (wordy && length(counts) > audit_limits$few) "free text: feat_reduce(with = fit_lsi)",
    if (unique) "leave out: an identifier",
    if (length(counts) > audit_limits$levels) "feat_target() or feat_lump()",
    if (length(counts) > 2 && min(counts) < audit_limits$rare * sum(counts)) "feat_lump()"
  )
  list(row = row, advice = advice, shape = utils::head(counts, 24))
}

# A sample suggests the pairs, and all rows confirm them.
near_duplicates <- function(table, audit) {
  rows <- spread_rows(table$rows, audit_limits$sample)
  sample <- lapply(table$values, function(values) if (is.atomic(values)) .subset(values, rows))
  varied <- audit$distinct > 1 & !is.na(audit$distinct)
  # Codes are compared as labels. As numbers, any two that the table is sorted by would correlate.
  numeric <- which(!is.na(audit$min) & varied & !audit$code)
  labels <- which(
    (is_categorical(table$kinds) | audit$code) & varied & audit$distinct <= 0.5 * table$rows
  )
  twin <- rep(NA_integer_, nrow(audit))
  if (length(numeric) > 1) {
    twin[numeric] <- numeric[first_correlated(sample[numeric])]
  }
  groups <- lapply(sample[labels], function(values) match(values, values))
  first <- vctrs::vec_match(groups, groups)
  twin[labels] <- ifelse(first < seq_along(labels), labels[first], NA)
  for (j in which(!is.na(twin) & length(rows) < table$rows)) {
    pair <- lapply(table$values[c(twin[j], j)], unclass)
    same <- if (j %in% numeric) {
      !is.na(first_correlated(pair)[2])
    } else {
      identical(match(pair[[1]], pair[[1]]), match(pair[[2]], pair[[2]]))
    }
    twin[j] <- if (isTRUE(same)) twin[j] else NA
  }
  audit$column[twin]
}

# For each column, the first earlier one that it is correlated with, or NA. Blocks of columns meet
# in turn, so that no matrix of all the pairs is held.
first_correlated <- function(columns) {
  places <- row_blocks(length(columns), audit_limits$block)
  blocks <- lapply(places, function(j) {
    numbers <- read_columns(do.call(cbind, columns[j]), "data")
    if (length(columns_with_gaps(numbers))) {
      return(numbers)
    }
    encode(learn_encoder(numbers, NULL, "numbers"), numbers)
  })
  first <- rep(NA_integer_, length(columns))
  for (b in seq_along(blocks)) {
    for (a in seq_len(b)) {
      pairs <- correlated_pairs(blocks[[a]], if (a < b) blocks[[b]])
      earlier <- places[[a]][pairs[, 1]]
      later <- places[[b]][pairs[, 2]]
      new <- earlier < later & is.na(first[later]) & !duplicated(later)
      first[later[new]] <- earlier[new]
    }
  }
  first
}

# A row for each pair, in order of `b` and then `a`. With no `b`, within `a`. A table with no gaps
# has a `scale`.
correlated_pairs <- function(a, b) {
  if (is.null(a$scale) || is.null((b %||% a)$scale)) {
    products <- suppressWarnings(stats::cor(a$values, b$values, use = "pairwise.complete.obs"))
    limit <- audit_limits$correlation
  } else {
    products <- .Call(C_cross, a, b, NULL, job())
    limit <- audit_limits$correlation * (a$rows - 1)
  }
  arrayInd(which(abs(products) > limit), dim(products))
}
