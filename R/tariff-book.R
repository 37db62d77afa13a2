# A book is the rows that a model is laid against, in memory or in a database, and an axis divides
# them by one column. Rating tables and checks both stand on these.

# An axis of labels has their `levels`, and then a place for unseen ones. One of numbers has `cuts`.
# Both end with a place for gaps.
axis_size <- function(axis) {
  length(axis$levels %||% axis$cuts) + 2L
}

# `unseen` is FALSE if a new level is to be NA, with a warning.
axis_codes <- function(axis, values, unseen = TRUE) {
  size <- axis_size(axis)
  if (!is.null(axis$levels)) {
    return(match_codes(values, axis$title, axis$levels, if (unseen) size - 1L, missing = size))
  }
  codes <- bin_codes(read_numbers(values, axis$title, axis$kind), axis$cuts)
  if (anyNA(codes)) replace(codes, is.na(codes), size) else codes
}

# The query with a column of each of the `axes`' codes. `unseen` is as above, for each.
with_axis_codes <- function(query, axes, unseen) {
  # Messages then name a factor by its title.
  titled <- function(axis) {
    query$sql[[axis$title]] <- query$sql[[axis$column]]
    query$first[[axis$title]] <- query$first[[axis$column]]
    query
  }
  labelled <- vapply(axes, function(axis) !is.null(axis$levels), TRUE)
  codes <- Map(axes, labelled, unseen, f = function(axis, labelled, unseen) {
    size <- axis_size(axis)
    if (labelled) {
      match_sql_codes(titled(axis), axis$title, axis$levels, size, if (unseen) size - 1L)
    } else {
      match_sql_numbers(titled(axis), axis$title, axis$kind)
    }
  })
  read <- with_columns(query, unique(unlist(codes[!labelled])))
  numbers <- read$added[vctrs::vec_group_id(as.character(codes[!labelled]))]
  codes[!labelled] <- Map(axes[!labelled], numbers, f = function(axis, x) {
    tests <- c(paste(x, "IS NULL"), sprintf("%s <= %s", x, sql_numbers(query, axis$cuts)))
    sql_case(query, NULL, tests, c(axis_size(axis), seq_along(axis$cuts)), axis_size(axis) - 1L)
  })
  with_columns(read, codes)
}

# As sql_cell().
cell_codes <- function(codes, sizes) {
  cell <- codes[[1]]
  for (i in seq_along(codes)[-1]) {
    cell <- cell + as.integer(prod(sizes[seq_len(i - 1)])) * (codes[[i]] - 1L)
  }
  cell
}

# The `rows` as they were given, or in a database a sample of them, and then the `query` too.
new_book <- function(data) {
  if (is_lazy(data)) {
    query <- as_query(data)
    count <- run_aggregates(query, translate(query, ~ n()))$values[1]
    rows <- stats::setNames(sample_rows(query, query$sql, count, search_sample), query$given)
    book <- list(query = query, rows = rows)
  } else {
    data <- as_frame(data)
    empty <- find_empty_rows(data)
    book <- list(rows = without_empty(data, empty), empty = empty)
  }
  if (nrow(book$rows) == 0) {
    stop_occam("{.arg data} has no rows.")
  }
  book
}

# The book with its rows' `values`: the outcome `y`, the `weights` and the `exposure`. In a database
# it has their `sql` too. `known` is what model_roles() gives.
with_book_values <- function(book, known, exposure, weights) {
  rows <- book$rows
  local_row_numbers(book$empty)
  name <- rlang::as_label(known$response)
  used_columns(rlang::quo_get_expr(known$response), rows, rlang::quo_get_env(known$response))
  y <- evaluate_in(known$response, rows, NULL, name)
  classes <- if (is.factor(y) || is.character(y)) two_classes(y, name)
  trials <- if (NCOL(y) == 2) as_outcome(rowSums(y), name, nrow(rows))
  y <- if (length(trials)) {
    y[, 1] / pmax(trials, 1e-300)
  } else if (length(classes)) {
    y == classes[2]
  } else {
    y
  }
  y <- as_outcome(if (is.logical(y)) y + 0 else y, name, nrow(rows))
  given <- list(
    weights = weights %||% known$weights(rows, y),
    exposure = exposure %||% known$exposure
  )
  if (!is.null(book$query)) {
    outcome <- sql_outcome(book$query, known$response, classes)
    book$sql <- c(list(y = outcome), lapply(given, read_sql_weight, query = book$query))
  }
  values <- Map(given, names(given), f = function(values, arg) {
    check_weights(row_values(without_empty(values, book$empty), rows, arg) %||% 1, nrow(rows), arg)
  })
  values$weights <- values$weights * trials %||% 1
  c(book, list(values = c(list(y = y), values), outcome = name, exposed = !is.null(given$exposure)))
}

two_classes <- function(y, name) {
  levels <- levels(as.factor(y))
  if (length(levels) != 2) {
    stop_occam(
      "The outcome {.field {name}} must be numbers or two classes, and has {length(levels)}."
    )
  }
  levels
}

# What any model says of its columns: its `response`, the name of its `exposure`, and a function of
# some rows and their outcome that gives their `weights`.
model_roles <- function(model, plan, outcome = NULL) {
  state <- state_of_any(model)
  formula <- if (is.null(state)) tryCatch(stats::formula(model), error = function(error) NULL)
  call <- if (is.null(state) && is.list(model)) model$call
  outcome <- outcome %||% if (is.null(state$response)) state[["outcome"]]
  response <- if (!is.null(outcome)) {
    as.name(outcome)
  } else {
    state$response %||% if (length(formula) == 3) formula[[2]]
  }
  if (is.null(response)) {
    stop_occam(
      "This model does not say what it predicts.",
      i = "Name that column as {.arg outcome}."
    )
  }
  offsets <- c(
    list(formula[[3]]),
    lapply(c(call$offset, model_offsets(state)), function(code) call("offset", code))
  )
  exposure <- state$exposure$name %||%
    unlist(lapply(offsets, offset_exposure, all.vars(as.expression(offsets))))[1] %||%
    plan$plan$exposure
  list(
    response = rlang::as_quosure(response, environment(formula) %||% baseenv()),
    exposure = exposure,
    weights = function(rows, y) model_weights(state, call, rows, y)
  )
}

model_weights <- function(state, call, rows, y) {
  code <- call$weights
  name <- state$weight_name %||% if (is.name(code)) as.character(code)
  if (isTRUE(name %in% names(rows))) {
    return(name)
  }
  own <- state$weights / pmax(state$trials %||% 1, 1e-300)
  if (is.null(code %||% name) && min(own[own > 0], Inf) >= (1 - 1e-12) * max(own, 0)) {
    return(NULL)
  }
  if (length(all.vars(code)) && all(all.vars(code) %in% names(rows))) {
    return(evaluate_in(code, rows, baseenv()))
  }
  if (!identical(as.double(state$y), y)) {
    stop_occam(
      "This model was fitted with weights, so give those of {.arg data} as {.arg weights}."
    )
  }
  own
}

# A function that gives, for some axes, a matrix with a row for each of their cells and a column for
# each of the `sums`. Those are formulas of the book's values, in terms that SQL has too.
book_sums <- function(book, sums) {
  if (!is.null(book$query)) {
    return(function(axes) engine_sums(book, axes, sums))
  }
  terms <- lapply(sums, function(sum) eval(sum[[2]], book$values))
  # Many terms share an axis.
  known <- new.env()
  codes_of <- function(axis) {
    key <- rlang::hash(axis[c("column", "cuts")])
    known[[key]] <- known[[key]] %||% axis_codes(axis, book$rows[[axis$column]])
    known[[key]]
  }
  function(axes) {
    sizes <- vapply(axes, axis_size, 0L)
    cell <- if (length(axes)) {
      cell_codes(lapply(axes, codes_of), sizes)
    } else {
      rep(1L, nrow(book$rows))
    }
    do.call(cbind, lapply(terms, group_sums, labels = cell, k = prod(sizes)))
  }
}

engine_sums <- function(book, axes, sums) {
  sizes <- vapply(axes, axis_size, 0L)
  query <- with_axis_codes(book$query, axes, rep(TRUE, length(axes)))
  cell <- if (length(axes)) sql_cell(query$added, sizes) else "1"
  query <- with_columns(query, c(cell, unlist(book$sql)), keep = FALSE)
  values <- stats::setNames(as.list(query$added[-1]), names(book$sql))
  terms <- vapply(sums, translate_with, "", query = query, values = values)
  found <- run_aggregates(query, translate(query, ~ coalesce(sum(terms), 0)), query$added[1])
  all <- matrix(0, prod(sizes), length(sums), dimnames = list(NULL, names(sums)))
  all[as.integer(found$keys[[1]]), ] <- found$values
  all
}

experience_sums <- list(exposure = ~ weights * exposure, actual = ~ weights * y)

# As bin_labels(), but a cut just under a round number belongs to a band that starts there.
band_labels <- function(cuts, kind) {
  above <- signif(cuts, 12)
  opens <- above > cuts &
    is_round(above) &
    above - cuts <= 2 * .Machine$double.eps * abs(cuts) |
    abs(cuts) < 1e-20 & cuts < 0
  shown <- ifelse(opens, above * (abs(cuts) >= 1e-20) + 0, cuts)
  labels <- bin_labels(if (anyDuplicated(shown)) cuts else shown, kind)
  opens <- opens & !anyDuplicated(shown)
  labels[c(opens, FALSE)] <- sub("]$", ")", labels[c(opens, FALSE)])
  labels[c(FALSE, opens)] <- sub("^[(]", "[", labels[c(FALSE, opens)])
  labels
}
