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
  ends <- value_words(
    c(atom$lower, atom$upper),
    design$shape,
    j,
    if (atom$kind == atom_kinds[["band"]]) 7 else 3
  )
  if (atom$kind != atom_kinds[["band"]]) {
    scale <- if (atom$kind == atom_kinds[["log_slope"]]) "log slope" else "slope"
    return(paste(
      name,
      scale,
      ends[1],
      if (atom$upper > atom$lower) "up to" else "down to",
      ends[2]
    ))
  }
  if (design$shape$kinds[j] == "logical") {
    paste(name, "is", atom$upper == Inf)
  } else if (atom$lower == -Inf) {
    paste(name, "at most", ends[2])
  } else if (atom$upper == Inf) {
    paste(name, "over", ends[1])
  } else {
    paste(name, "over", ends[1], "to", ends[2])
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
    rank = column_levels(shape, j)[floor(values)],
    date = format(.Date(floor(values))),
    "date-time" = format(.POSIXct(values, "UTC")),
    vapply(values, format, "", digits = digits, big.mark = ",", scientific = 4)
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
