# How far to search. The same rounds run on several folds side by side, and the threshold is the one
# whose models do best on the rows that they did not see.

search_thresholds <- c(24, 8, 5.6, 4, 2.8, 2, 1.4, 1, 0.7, 0.5, 0.35, 0.25)

# The rows are dealt into this many parts, and a fold is some of those.
validation_parts <- 40

# Enough held-out rows to choose by.
enough_held_rows <- 30000

# The held-out fall in deviance, in dispersions, that noise passes at most 1 time in 20. It is the
# bound of a likelihood ratio on fresh rows (Wasserman, Ramdas and Balakrishnan 2020).
least_held_gain <- 2 * log(20)

# Each row's `part` and `fold`. One with no weight is in fold 0.
validation_split <- function(problem, group) {
  fitted <- which(problem$weights > 0)
  group <- group[fitted]
  units <- if (is.null(group)) length(fitted) else vctrs::vec_unique_count(group)
  if (units < 5) {
    stop_occam(
      "There {cli::qty(units)}{?is/are} only {units}
       {if (is.null(group)) 'row' else 'group'}{cli::qty(units)}{?s} with weight, and a discovery
       needs 5 to check its features on."
    )
  }
  parts <- min(units, validation_parts)
  part <- replace(
    integer(length(problem$y)),
    fitted,
    split_folds(frame_of(n = length(fitted)), parts, group = group)
  )
  folds <- if (length(fitted) > 5 * enough_held_rows) 8L else 5L
  list(part = part, fold = c(0L, rep_len(seq_len(folds), parts))[part + 1L])
}

fold_problem <- function(problem, held) {
  problem$weights[held] <- 0
  with_family(problem, problem$family)
}

# The problem of some rows alone, for their deviance.
rows_problem <- function(problem, rows) {
  with_family(lapply(problem[c("y", "weights")], `[`, rows), problem$family)
}

deviance_at <- function(problem, eta) {
  deviance <- row_scores(problem, eta)$deviance
  if (is.na(deviance)) Inf else deviance
}

# The rounds on some `folds`, from the constant on. For the `held` rows, each round has their `eta`,
# and their `losses` by part; and it has each fold's `models`.
validation_path <- function(problem, split, folds) {
  held <- lapply(folds, function(fold) which(split$fold == fold))
  start <- constant_model(problem$intercept)
  searches <- lapply(held, function(rows) new_search(fold_problem(problem, rows), start))
  rows <- unlist(held)
  places <- split(seq_along(rows), as_cluster_factor(split$part[rows], validation_parts))
  parts <- lapply(places, function(own) rows_problem(problem, rows[own]))
  dispersion <- search_dispersion(searches[[1]])
  scored <- function(searches, threshold) {
    eta <- unlist(Map(function(search, rows) search$working$eta[rows], searches, held))
    losses <- mapply(function(part, own) deviance_at(part, eta[own]), parts, places)
    list(list(
      threshold = threshold,
      eta = eta,
      losses = losses,
      models = lapply(searches, `[[`, "model")
    ))
  }
  searches <- lapply(searches, settled, Inf)
  rounds <- scored(searches, Inf)
  report <- progress_reporter(environment())
  for (threshold in search_thresholds) {
    report("Searching", mean(search_thresholds > threshold))
    searches <- lapply(searches, function(search) {
      if (length(rounds) %in% c(3, 5)) {
        search$hinted <- hinted_columns(search)
      }
      search_round(search, threshold)
    })
    rounds <- c(rounds, scored(searches, threshold))
    if (has_turned(round_totals(rounds), dispersion)) {
      break
    }
  }
  # A late round may be best only for having had longer to search. So its models are pruned again at
  # the higher thresholds, for as long as that costs nothing.
  best <- rounds[[which.min(round_totals(rounds))]]
  searches <- Map(with_model, searches, best$models)
  for (threshold in rev(search_thresholds[search_thresholds > best$threshold])) {
    searches <- lapply(searches, function(search) choose_among(search, search$model, threshold))
    rounds <- c(rounds, scored(searches, threshold))
    if (!utils::tail(is_near_best(round_totals(rounds)), 1)) {
      break
    }
  }
  list(
    rounds = rounds[order(-vapply(rounds, `[[`, 0, "threshold"))],
    held = held,
    dispersion = dispersion
  )
}

round_totals <- function(rounds) {
  vapply(rounds, function(round) sum(round$losses), 0)
}

# Whether the held-out loss has passed its least: for two rounds, or by far.
has_turned <- function(totals, dispersion) {
  above <- rev(totals - min(totals))
  gain <- totals[1] - min(totals)
  length(totals) > 6 && (min(above[1:2]) > 0 || above[1] > gain / 10 + least_held_gain * dispersion)
}

# Whether each round has all but a thousandth of the best one's gain.
is_near_best <- function(totals) {
  totals <= min(totals) + (totals[1] - min(totals)) / 1000
}

# The round to stop at, given each one's total loss, from the highest threshold down.
chosen_round <- function(totals, dispersion) {
  if (totals[1] - min(totals) > least_held_gain * dispersion) {
    which.max(is_near_best(totals))
  } else {
    1L
  }
}

# The path, with its `chosen` round. A large table needs only a fold or two, unless they find
# nothing.
validated_path <- function(problem, split) {
  sizes <- tabulate(split$fold)
  for (folds in unique(c(
    min(sum(cumsum(sizes) < enough_held_rows) + 1, length(sizes)),
    length(sizes)
  ))) {
    path <- validation_path(problem, split, seq_len(folds))
    losses <- vapply(path$rounds, `[[`, numeric(validation_parts), "losses")
    path$chosen <- chosen_round(colSums(losses), path$dispersion)
    if (path$chosen > 1) {
      break
    }
  }
  # No part helps to choose the round that it is scored by.
  rows <- unlist(path$held)
  by_part <- vapply(
    seq_len(validation_parts),
    function(part) chosen_round(colSums(losses[-part, ]), path$dispersion),
    0L
  )
  etas <- vapply(path$rounds, `[[`, numeric(length(rows)), "eta")
  c(path, list(honest = etas[cbind(seq_along(rows), by_part[split$part[rows]])]))
}

# The search on all the rows, from what the folds found.
final_search <- function(problem, path) {
  models <- path$rounds[[path$chosen]]$models
  search <- new_search(problem, models[[1]])
  if (path$chosen == 1) {
    return(search)
  }
  threshold <- path$rounds[[path$chosen]]$threshold
  if (length(models) > 1) {
    search <- with_credibility(search)
    models[[1]] <- search$model
    search <- choose_among(search, Reduce(with_features_of, models), threshold)
  }
  search_round(search_round(search, threshold), threshold)
}

# A plain GLM with more coefficients than this is too slow to be worth comparing.
most_plain_features <- 600

# The held rows' linear predictor under a slope for each number and an effect for each level, or
# NULL.
plain_predictor <- function(problem, held) {
  table <- problem$table
  counts <- pmax(table$sizes - 1, table$sizes == 0)
  if (sum(counts) > min(most_plain_features, sum(problem$weights > 0) / 2)) {
    return(NULL)
  }
  columns <- rep(seq_along(counts), counts)
  ends <- vapply(table$bins[columns], function(bins) range(bins$edges %||% 0), numeric(2))
  members <- Map(
    function(size, level) if (size) as.double(0:size == level + 1) else numeric(),
    table$sizes[columns],
    sequence(counts)
  )
  model <- constant_model(problem$intercept)
  model$atoms <- new_atoms(
    columns,
    atom_kinds[ifelse(table$sizes[columns] > 0, "group", "slope")],
    ends[1, ],
    ends[2, ],
    members
  )
  model <- with_candidates(model, cbind(0L * columns, 0L * columns, seq_along(columns)))
  problem$directions[] <- 0
  unlist(lapply(held, function(rows) {
    search <- new_search(
      fold_problem(problem, rows),
      replace(model, "ridge", list(0 * model$coefficient))
    )
    # A level with no events would otherwise have no finite effect.
    search$model$ridge[-1] <- problem$least_ridge / 10 * search_dispersion(search)
    settled(search, 1)$working$eta[rows]
  }))
}

# Mean held-out deviances: of the `constant`, the `plain` GLM and the `discovered` one, and by
# round.
held_out_record <- function(problem, path) {
  rows <- unlist(path$held)
  held <- rows_problem(problem, rows)
  mean_loss <- function(eta) {
    if (is.null(eta)) NA_real_ else deviance_at(held, eta) / sum(problem$prior_weights[rows])
  }
  rounds <- new_frame(
    threshold = vapply(path$rounds, `[[`, 0, "threshold"),
    features = vapply(
      path$rounds,
      function(round) mean(lengths(lapply(round$models, `[[`, "ridge"))) - 1,
      0
    ),
    deviance = vapply(path$rounds, function(round) mean_loss(round$eta), 0),
    chosen = seq_along(path$rounds) == path$chosen
  )
  list(
    rows = length(rows),
    rounds = rounds,
    deviance = c(
      constant = rounds$deviance[1],
      plain = mean_loss(plain_predictor(problem, path$held)),
      discovered = mean_loss(path$honest)
    )
  )
}
