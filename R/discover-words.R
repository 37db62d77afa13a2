# A discovery's features in words.

# By feature but the intercept: the numbers of the columns that it uses, in their order.
feature_origins <- function(design) {
  origins <- design$layout$origins[design$set$atoms$column]
  parts <- design$set$parts[-1, , drop = FALSE]
  lapply(seq_len(nrow(parts)), function(i) sort(unique(origins[parts[i, ]])))
}

# Features on the same columns stay together, and those that gain most come first. A column's own
# features are in the order of its values.
listing_order <- function(design, gains) {
  origins <- feature_origins(design)
  groups <- as.integer(vctrs::vec_group_id(origins))
  atoms <- design$set$atoms
  places <- c(0, ifelse(is.finite(atoms$lower), atoms$lower, atoms$upper))[
    design$set$parts[-1, 3] + 1
  ]
  totals <- group_sums(groups, max(groups, 0), gains)[groups]
  order(lengths(origins), -totals, groups, ifelse(lengths(origins) == 1, places, 0), -gains)
}

feature_rows <- function(design, gains) {
  set <- design$set
  words <- vapply(seq_len(nrow(set$atoms)), atom_words, "", design)
  names <- lapply(feature_origins(design), function(origins) design$shape$names[origins])
  stems <- make.names(vapply(names, paste, "", collapse = "_"))
  turns <- stats::ave(seq_along(stems), stems, FUN = seq_along)
  new_frame(
    feature = make.unique(paste(stems, turns, sep = "_"), sep = "_"),
    words = vapply(seq_along(stems) + 1, FUN.VALUE = "", function(i) {
      own <- set$parts[i, set$parts[i, ] > 0]
      paste(words[own[order(design$layout$origins[set$atoms$column[own]])]], collapse = " and ")
    }),
    columns = vapply(names, paste, "", collapse = ":"),
    coefficient = set$coefficient[-1],
    gain = gains
  )
}

atom_words <- function(i, design) {
  atom <- lapply(design$set$atoms, `[[`, i)
  j <- design$layout$origins[atom$column]
  name <- design$shape$names[j]
  if (is_credible(atom)) {
    return(say("{name}, from the lowest of its {length(atom$members) - 1} levels to the highest"))
  }
  if (atom$kind == atom_kinds[["group"]]) {
    return(group_words(name, atom$members == 1, if (j == atom$column) design$shape$levels[[j]]))
  }
  if (atom$kind == atom_kinds[["band"]]) {
    return(paste(name, band_words(atom$lower, atom$upper, design, j)))
  }
  ends <- value_words(c(atom$lower, atom$upper), design$shape, j, 3)
  scale <- if (atom$kind == atom_kinds[["log_slope"]]) "log slope" else "slope"
  paste(name, scale, ends[1], if (atom$upper > atom$lower) "up to" else "down to", ends[2])
}

band_words <- function(lower, upper, design, j) {
  words <- function(values) value_words(values, design$shape, j)
  whole <- design$whole[[j]]
  held <- if (length(whole)) c(max(floor(lower) + 1, whole[1]), min(floor(upper), whole[2]))
  if (length(whole) && held[1] == held[2]) {
    paste("is", words(held[1]))
  } else if (lower == -Inf) {
    paste("at most", words(upper))
  } else if (upper == Inf) {
    paste("over", words(lower))
  } else if (length(whole)) {
    paste(words(held), collapse = " to ")
  } else {
    paste("over", words(lower), "to", words(upper))
  }
}

# Without `levels`, the two are those of a number that is there or missing.
group_words <- function(name, members, levels) {
  if (is.null(levels)) {
    return(paste(name, if (members[3]) "is missing" else "is not missing"))
  }
  if (length(levels) == 2 && sum(members[-1]) == 1) {
    return(paste(name, "is", levels[members[-1]]))
  }
  listed <- levels[members[-1] != members[1]]
  verb <- if (length(listed) == 1) c("is", "is not") else c("in", "not in")
  paste(name, verb[1 + members[1]], toString(listed))
}

# Numbers in the column's own terms.
value_words <- function(values, shape, j, digits = 7) {
  values[!is.finite(values)] <- NA
  switch(
    shape$kinds[j],
    logical = as.character(values == 1),
    rank = column_levels(shape, j)[floor(values)],
    date = format(.Date(floor(values))),
    "date-time" = format(.POSIXct(values, "UTC")),
    # A year takes no comma.
    vapply(values, FUN.VALUE = "", function(value) {
      format(
        value,
        digits = digits,
        big.mark = if (isTRUE(abs(value) >= 1e4)) "," else "",
        scientific = 4
      )
    })
  )
}

# What a coefficient does to the mean, or to the odds.
effect_words <- function(coefficients, family) {
  if (takes_offset(family)) {
    sprintf("x %s", formatC(exp(coefficients), digits = 3, format = "fg", flag = "#"))
  } else {
    formatC(coefficients, digits = 3, format = "g", flag = "+")
  }
}
