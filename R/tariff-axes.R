# Where a model's pieces change along each rating factor. The model is probed, so the bands come out
# in the factor's own terms whatever steps and expressions lie between.
# `rated` is what rated_model() gives.

# A piece with more steps than this along a number is taken for a curve.
most_steps <- 250

# The pieces' `values` in the linear predictor, and their `features`, for rows of the `needed`
# factors.
piece_effect <- function(rated, pieces) {
  part <- with_pieces(rated$state, pieces)
  after <- steps_to(rated$after, model_inputs(part), names(rated$sample))
  frame <- function(rows) model_frame(part, planned_rows(rows, after$steps))
  quietly <- function(code) suppressWarnings(expecting_unseen(code))
  list(
    needed = after$needed,
    values = function(rows) quietly(unname(linear_predictor(part, frame(rows)))),
    features = function(rows) quietly(do.call(cbind, model_features(part, frame(rows))))
  )
}

# Numbers in the class of an `example`, such as dates.
numbers_like <- function(numbers, example) {
  if (is.object(example)) `attributes<-`(numbers, attributes(unname(example))) else numbers
}

# For each factor of a piece: its `cuts`, and whether it is `curved` there.
piece_shape <- function(piece, rated) {
  factors <- rated$reads[[piece]]
  own <- piece_effect(rated, piece)
  effect <- own$values
  sample <- rated$sample[own$needed]
  # Another factor may switch the piece off, so it is tried beside rows where it differs.
  rows <- if (length(factors) > 1) {
    found <- effect(sample)
    distinct <- which(!duplicated(found) & !is.na(found))
    distinct[order(found[distinct])][even_positions(length(distinct), 12)]
  }
  rows <- if (length(rows)) rows else which.max(!is.na(effect(sample)))
  lapply(stats::setNames(nm = factors), function(factor) {
    at <- function(values, beside) {
      probes <- vctrs::vec_slice(sample, rep_len(beside, length(values)))
      probes[[factor]] <- numbers_like(values, sample[[factor]])
      effect(probes)
    }
    axis <- rated$axes[[factor]]
    if (is.null(axis$levels)) {
      # A piece that refuses some numbers has no band for them.
      return(tryCatch(find_steps(at, axis$probes, rows), error = function(error) {
        list(curved = TRUE)
      }))
    }
    far <- if (is.numeric(axis$values)) utils::tail(axis$values, 2)[1] * 1:2
    list(curved = length(far) && !is_same(at(far[1], rows[1]), at(far[2], rows[1])))
  })
}

is_same <- function(a, b) {
  (is.na(a) & is.na(b)) | (a == b) %in% TRUE
}

# Narrows each change between two probes until no number is left between its ends.
find_steps <- function(at, probes, rows) {
  span <- max(diff(range(probes)), abs(probes), 1)
  # A logarithm refuses what lies below zero, and a model may refuse what is not finite.
  for (far in range(probes) + c(-10, 10) * span) {
    probes <- c(probes, if (!is.null(tryCatch(at(far, rows[1]), error = function(error) NULL))) far)
  }
  probes <- sort(unique(c(probes, if (min(probes) < 0 && max(probes) > 0) 0)))
  points <- matrix(probes, length(probes), length(rows))
  for (turn in 1:30) {
    effects <- array(at(c(points), rows[col(points)]), dim(points))
    last <- nrow(points)
    changes <- which(!is_same(effects[-1, , drop = FALSE], effects[-last, , drop = FALSE]), TRUE)
    gaps <- new_frame(
      low = points[changes],
      high = points[changes + rep(1:0, each = nrow(changes))]
    )
    kept <- vctrs::vec_unique_loc(gaps)
    gaps <- gaps[kept, ]
    if (nrow(gaps) > most_steps) {
      return(list(curved = TRUE))
    }
    middles <- gaps$low / 2 + gaps$high / 2
    if (all(middles == gaps$low | middles == gaps$high | gaps$high - gaps$low < 1e-25 * span)) {
      break
    }
    rows <- rows[changes[kept, 2]]
    shares <- seq(0, 1, length.out = 2048 %/% nrow(gaps))
    points <- rbind(t(gaps$low + outer(gaps$high - gaps$low, shares[-length(shares)])), gaps$high)
  }
  list(cuts = sort(gaps$low), curved = FALSE)
}

# All that is known of a factor's axis before any piece is probed. Labels have their `values` in the
# column's own type, and numbers the `probes` to start from.
plain_axis <- function(factor, title, values, labels) {
  axis <- list(column = factor, title = title, kind = kind_of_column(values))
  if (is.null(labels) && !is_categorical(axis$kind) && axis$kind != "logical") {
    known <- sort(vctrs::vec_unique(read_numbers(values, title)))
    if (length(known) == 0) {
      stop_empty_column(title)
    }
    whole <- all(known == round(known)) && diff(range(known)) < max_scale_levels
    return(c(axis, list(probes = known[even_positions(length(known), 200)], whole = whole)))
  }
  seen <- if (is.logical(values)) c("FALSE", "TRUE") else read_levels(values, title)$levels
  labels <- setdiff(
    labels %||% c(levels(values), seen),
    if (!missing_level %in% seen) missing_level
  )
  axis$levels <- clean_labels(labels, title)
  axis$values <- if (is.logical(values)) {
    as.logical(c(label_values(labels), NA, NA))
  } else if (is.numeric(values)) {
    numbers <- label_values(labels)
    c(numbers, 2 * max(abs(numbers), 1, na.rm = TRUE) + 1, NA)
  } else {
    c(labels, utils::tail(make.unique(c(labels, unseen_label)), 1), NA)
  }
  axis$labels <- make.unique(c(axis$levels, unseen_label, missing_level))
  axis
}

# The axis of a term in which the factor has these `shapes`. A curve is shown at each whole number,
# or in up to `bands` bands, each at one value. The band that holds the `base` is shown at that.
term_axis <- function(axis, shapes, rated, bands, base = NULL) {
  if (!is.null(axis$levels)) {
    return(axis)
  }
  example <- rated$sample[[axis$column]]
  cuts <- sort(unique(unlist(lapply(shapes, `[[`, "cuts"))))
  curved <- any(vapply(shapes, `[[`, TRUE, "curved"))
  words <- function(values) {
    if (axis$kind == "date") format(.Date(values)) else sprintf("%.10g", values)
  }
  if (curved && axis$whole && is.null(base)) {
    values <- seq(min(axis$probes), max(axis$probes))
    cuts <- values[-length(values)]
    labels <- words(values)
  } else {
    numbers <- as.double(example)
    known <- !is.na(numbers)
    if (curved) {
      even <- equal_weight_cuts(numbers[known], rated$sample_mass[known], bands)
      slack <- diff(range(axis$probes)) / 100
      apart <- vapply(even, function(cut) all(abs(cut - cuts) > 2 * slack), TRUE)
      cuts <- sort(unique(c(cuts, round_within(even[apart], slack))))
    }
    values <- c(cuts, max(axis$probes, cuts + pmax(abs(cuts), 1) * 1e-6))
    labels <- band_labels(cuts, axis$kind)
    if (curved) {
      middles <- summarize_numbers(
        list(numbers[known]),
        bin_codes(numbers[known], cuts),
        length(values),
        "median",
        NULL
      )[[1]]
      middles <- if (axis$whole) ceiling(middles) else middles
      inside <- which(
        bin_codes(signif(middles, 3), cuts) == seq_along(values) & axis$kind == "number"
      )
      middles[inside] <- signif(middles[inside], 3)
      values <- replace(
        ifelse(is.na(middles), values, middles),
        bin_codes(as.double(base), cuts),
        base
      )
      labels <- paste0(labels, ", at ", words(values))
    }
  }
  own <- list(cuts = as.double(cuts), curved = curved, labels = c(labels, missing_level))
  c(axis, own, list(values = numbers_like(c(as.double(values), NA), example)))
}

# To two digits, unless that would move a number by more than `slack`.
round_within <- function(values, slack) {
  for (digits in 8:2) {
    near <- abs(signif(values, digits) - values) <= slack / 2
    values[near] <- signif(values, digits)[near]
  }
  values
}
