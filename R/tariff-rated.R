# All that a rating table is built from.

# Pieces are probed beside this many of the rows.
probing_rows <- 5000

# The model's `state`, with its `coefficients` and their `covariance`, its `exposure` and its other
# `offsets`; the plan's steps `before` and `after` the factors; by piece the factors that it
# `reads`; each factor's plain axis; the `experience` of any axes; a `sample` of the factors; and
# that sample `raw` and `featured`.
rated_model <- function(model, book, plan) {
  steps <- if (!is.null(plan)) plan_for(list(first = book$rows), plan)$steps
  book$rows[plan$timed] <- lapply(book$rows[plan$timed], in_years)
  chosen <- spread_rows(nrow(book$rows), probing_rows)
  raw <- vctrs::vec_slice(book$rows, chosen)
  featured <- planned_rows(raw, steps)
  own <- if (is_glm(model)) model else as_occam_glm(model, planned_rows(book$rows, steps))
  state <- with_piece_list(state_of(own), utils::head(featured, 2))
  rated <- c(model_estimates(model, state), model_exposure(state))
  split <- with_labels(split_plan(steps, names(raw)), state$pieces$labels)
  inputs <- model_inputs(with_pieces(state, seq_along(state$pieces$inputs)))
  after <- steps_to(split$after, inputs, names(split$titles))
  book <- with_offset_exposure(book, state, steps)
  book <- planned_book(book, steps_to(split$before, after$needed, NULL)$steps)
  reads <- piece_factors(state$pieces, split$reads, rated$coefficients[-1])
  factors <- stats::setNames(nm = as.character(unique(unlist(reads))))
  titles <- make.unique(as.character(split$titles[factors]))
  c(
    rated,
    list(
      state = state,
      before = split$before,
      after = after$steps,
      timed = plan$timed,
      placed = intersect(split$placed, titles),
      searched = inherits(model, c("occam_discovery", "occam_selection")) ||
        isTRUE(plan$supervised),
      reads = reads,
      axes = Map(plain_axis, factors, titles, book$rows[factors], as.list(split$labels)[factors]),
      book = book[c("outcome", "exposed")],
      experience = book_sums(book, experience_sums),
      raw = raw,
      featured = featured,
      sample = vctrs::vec_slice(book$rows[after$needed], chosen),
      sample_mass = (book$values$weights * book$values$exposure)[chosen] + 1e-300
    )
  )
}

# An intercept comes first. It is 0 if the model has none, as is an aliased coefficient.
model_estimates <- function(model, state) {
  own <- c(if (!state$design$intercept) NA, seq_along(stats::coef(model)))
  known <- function(values) replace(unname(values), is.na(values), 0)
  list(
    coefficients = known(stats::coef(model)[own]),
    covariance = known(stats::vcov(model)[own, own, drop = FALSE])
  )
}

# An offset that is the logarithm of a column is the exposure, if there is no other.
model_exposure <- function(state) {
  offsets <- model_offsets(state)
  exposure <- state$exposure
  logs <- Position(function(call) rlang::is_call(call, "log", 1) && is.name(call[[2]]), offsets)
  if (is.null(exposure) && !is.na(logs)) {
    exposure <- list(name = as.character(offsets[[logs]][[2]]))
    offsets <- offsets[-logs]
  }
  list(
    exposure = if (!is.null(exposure)) replace(exposure, "values", list(numeric())),
    offsets = offsets
  )
}

# By piece. A constant, such as a column with no bins, leaves nothing to list.
piece_factors <- function(pieces, by_column, coefficients) {
  reads <- lapply(pieces$inputs, function(inputs) unique(unlist(by_column[inputs])))
  reads[!seq_along(reads) %in% pieces$owner[coefficients != 0]] <- list(NULL)
  if (any(lengths(reads) > 3)) {
    stop_occam(
      "{.code {pieces$words[which.max(lengths(reads))]}} joins {max(lengths(reads))} factors, and a
       table can show three.",
      i = "Make one column of them, with {.fn feat_mutate}."
    )
  }
  reads
}

planned_book <- function(book, steps) {
  book$rows <- planned_rows(book$rows, steps)
  if (!is.null(book$query)) {
    book$query <- planned_query(book$query, steps)
  }
  book
}

# An offset such as log(days / 365) gives the exposure, if nothing else does.
with_offset_exposure <- function(book, state, steps) {
  if (book$exposed || length(model_offsets(state)) == 0) {
    return(book)
  }
  part <- with_pieces(state, integer(), model_offsets(state))
  planned <- planned_book(book, steps)
  book$values$exposure <- exp(unname(linear_predictor(part, model_frame(part, planned$rows))))
  if (!is.null(book$query)) {
    found <- with_predictor(part, planned$query)
    book$query[c("from", "aliases")] <- found[c("from", "aliases")]
    book$sql$exposure <- translate(found, ~ exp(found$added))
  }
  replace(book, "exposed", TRUE)
}

# Whether the table prices the sample as the model does.
prices_alike <- function(table, rated) {
  unit <- if (!is.null(rated$state$exposure)) 1
  prices <- suppressWarnings(list(
    predict_glm(rated$featured, rated$state, "link", unit),
    predict(table, rated$raw, "link", unit)
  ))
  all(
    is.na(prices[[1]]) |
      (prices[[1]] == prices[[2]] | abs(prices[[1]] - prices[[2]]) < 1e-10) %in% TRUE
  )
}
