# A stem is a function that draws fresh numbers and returns posed(), or NULL to draw again. Each
# R/question-<area>.R lists the stems of one area, by topic.

# A topic's `title`, the `exams` that cover it, the `call` that shows it, and its named stems.
calculations <- function(title, exams, call, ...) {
  list(title = title, exams = exams, call = substitute(call), stems = list(...))
}

# A question: its `text`, any `table`, and its `answer`, from derived() or reasoned(). The answer is
# one number, or a set of labels. Each of `...` is the wrong answer that a slip gives, named by the
# words that follow "You may have". `working`, from worked(), comes before the answer's own steps.
# A slip that gives a value outside the `bounds` is impossible, so it is named but never offered.
posed <- function(text, answer, ..., table = NULL, working = NULL, bounds = NULL) {
  list(
    bounds = bounds,
    text = gsub("\\s+", " ", text),
    table = table,
    answer = answer,
    slips = rlang::list2(...),
    # Most draws that are refused need no working, which is slow to write.
    working = function() working
  )
}

# The result of a work_*() function, which remembers what it was `given`.
worked <- function(topic, ...) {
  structure(do.call(paste0("work_", topic), list(...)), given = list(...))
}

# A marker allows for rounding along the way.
marking_tolerance <- 0.01
slips_needed <- 4

# Whole numbers, such as counts, are marked exactly.
is_exact <- function(values) {
  all(abs(values - round(values)) < 1e-9)
}

same_answer <- function(given, key, tolerance) {
  if (is.character(key)) {
    setequal(tolower(given), tolower(key))
  } else {
    abs(given - key) <= tolerance * abs(key) + 1e-9
  }
}

# The slips that give an answer, and not the key.
real_slips <- function(key, slips) {
  Filter(x = lapply(slips, as.vector), function(value) {
    length(value) && !anyNA(value) && !any(is.infinite(value)) && !same_answer(value, key, 0)
  })
}

# Those that are far enough from the key and from each other to be offered as choices.
distinct_slips <- function(key, slips, tolerance) {
  kept <- list()
  for (i in seq_along(slips)) {
    if (!any(vapply(c(list(key), kept), same_answer, TRUE, given = slips[[i]], 2.5 * tolerance))) {
      kept <- c(kept, slips[i])
    }
  }
  kept
}

# The draw with its `tolerance` and the slips that can be `offered`. It is NULL if too few slips
# change the answer, which would make it trivial, or if one would be marked as right.
fair_draw <- function(drawn) {
  key <- as.vector(drawn$answer)
  drawn$slips <- real_slips(key, drawn$slips)
  exact <- is.character(key) || is_exact(c(key, unlist(drawn$slips)))
  drawn$tolerance <- if (exact) 0 else marking_tolerance
  possible <- function(value) !any(value < drawn$bounds[1], value > drawn$bounds[2])
  drawn$offered <- distinct_slips(key, Filter(possible, drawn$slips), drawn$tolerance)
  passes <- vapply(drawn$slips, same_answer, TRUE, key, 1.5 * drawn$tolerance)
  if (length(drawn$offered) < slips_needed || any(passes) || (!exact && abs(key) < 1e-3)) {
    return(NULL)
  }
  drawn$working <- drawn$working()
  if (is.null(drawn$working) || !state_of(drawn$working)$tied) drawn
}

draw_stem <- function(stem) {
  for (attempt in seq_len(20000)) {
    drawn <- stem()
    drawn <- if (!is.null(drawn)) fair_draw(drawn)
    if (!is.null(drawn)) {
      return(drawn)
    }
  }
  rlang::abort("A stem gave no usable question.", .internal = TRUE)
}

shown_answer <- function(value, tolerance) {
  if (is.character(value)) {
    toString(value)
  } else if (tolerance == 0 || abs(value) >= 100) {
    format_count(if (tolerance == 0) value else signif(value, 3))
  } else {
    formatC(signif(value, 3) + 0, digits = 3, format = "fg", flag = "#")
  }
}

# The roundest number in the middle half of a gap.
round_between <- function(low, high) {
  units <- sort(outer(c(1, 5), 10^(-6:9)), decreasing = TRUE)
  nearest <- round((low + high) / 2 / units) * units
  nearest[abs(nearest - (low + high) / 2) <= (high - low) / 4][1]
}

# Five ranges, each of which holds one of the rising `values`.
range_choices <- function(values) {
  cuts <- mapply(round_between, values[-5], values[-1])
  cuts <- trimws(prettyNum(shown_number(cuts), big.mark = ","))
  c(
    paste("Less than", cuts[1]),
    paste0("At least ", cuts[-4], ", but less than ", cuts[-1]),
    paste("At least", cuts[4])
  )
}

# The key and four slips. The key's place is drawn first, so that it cannot be learned. Where the
# slips allow, the choices rise as an exam's do, and are then as often ranges as rounded numbers.
calculation_choices <- function(drawn) {
  values <- c(list(as.vector(drawn$answer)), drawn$offered)
  ranks <- rank(unlist(lapply(values, function(x) if (is.numeric(x)) x else toString(x))))
  below <- which(ranks < ranks[1])
  above <- which(ranks > ranks[1])
  place <- pick(1:5)
  rising <- length(below) >= place - 1 && length(above) >= 5 - place
  slips <- if (rising) {
    c(pick(below, place - 1), pick(above, 5 - place))
  } else {
    pick(c(below, above), 4)
  }
  chosen <- append(if (rising) slips[order(ranks[slips])] else slips, 1, place - 1)
  list(
    text = if (rising && drawn$tolerance > 0 && pick(c(TRUE, FALSE))) {
      range_choices(unlist(values[chosen], use.names = FALSE))
    } else {
      vapply(values[chosen], shown_answer, "", drawn$tolerance, USE.NAMES = FALSE)
    },
    correct = place,
    faults = ifelse(chosen == 1, "", slip_sentence(names(values)[chosen]))
  )
}

slip_sentence <- function(slip) {
  paste0("You may have ", slip, ".")
}

# Numbers get only the decimals that they need.
question_table <- function(table) {
  numbers <- vapply(table, is.numeric, TRUE)
  table[numbers] <- lapply(table[numbers], format, big.mark = ",", trim = TRUE, scientific = FALSE)
  table
}

calculation_question <- function(stem, style) {
  drawn <- draw_stem(stem)
  key <- as.vector(drawn$answer)
  working <- drawn$working
  earlier <- if (!is.null(working)) state_of(working)
  own <- attr(drawn$answer, "steps")
  tables <- vapply(own, is.data.frame, TRUE)
  names(own) <- ifelse(tables, paste0("solution_", cumsum(tables)), "")
  list(
    question = new_report(
      c(
        drawn$text,
        if (style != "choice" && drawn$tolerance > 0) "Give three significant figures."
      ),
      if (!is.null(drawn$table)) question_table(drawn$table)
    ),
    answer = key,
    working = new_working(working$answer %||% key, c(earlier$steps, own), earlier$scenes),
    given = attr(working, "given"),
    choices = if (style == "choice") calculation_choices(drawn),
    slips = stats::setNames(drawn$slips, slip_sentence(names(drawn$slips))),
    tolerance = drawn$tolerance
  )
}
