#' Steps on levels
#'
#' These read any column as levels, an integer postcode too.
#'
#' * `feat_onehot()` makes an indicator `<col>_<level>` for each level.
#' * `feat_combine()` makes one factor from several columns. A new combination is a new level,
#'   which a later [feat_lump()] or [feat_target()] can take.
#' * `feat_lookup()` replaces key columns by the other columns of a table, such as numbers that
#'   describe each postcode, or a [group_summary()]. A summary of the outcome would leak it: use
#'   [feat_target()]. A [group_summary()] of it over just the training rows is recognised and
#'   refused. One over other rows too cannot be.
#'
#' @inheritParams feat_impute
#' @param drop_base `TRUE` leaves out the indicator of the level with the most exposure.
#' @param name A string: the new column's name. By default the old ones, joined by `_`.
#' @param table A data frame with the key columns, and at most one row for each key.
#' @param fill A number for keys that the table lacks, such as 0 for counts. By default they give
#'   `NA` and a warning.
#' @return The plan, with the step added.
#' @examples
#' regions <- data.frame(region = c("city", "suburb", "country"), density = c(5200, 900, 40))
#' feat_plan(~ region + fuel + cover) |>
#'   feat_lookup(region, regions) |>
#'   feat_combine(c(fuel, cover), name = "product") |>
#'   feat_onehot(product, drop_base = TRUE) |>
#'   fit_features(policies)
#' @export
feat_onehot <- function(plan, cols, drop_base = FALSE, ...) {
  check_dots(...)
  add_step(plan, "onehot", rlang::enquo(cols), drop_base = check_flag(drop_base, "drop_base"))
}

kind_onehot <- each_column(
  learn = function(values, name, step, context) {
    text <- read_labels(values, name)
    if (is.character(values) || is.factor(values)) {
      # Digits as text are categories here, as they are in a factor.
      check_not_numbers(replace(text$labels, !occurring(text), NA), text$codes, name, TRUE)
    }
    found <- read_levels(values, name, found = text)
    check_expandable(new_table(
      list(found$codes),
      name,
      "factor",
      list(found$levels),
      context$rows,
      NULL
    ))
    check_memory(
      context$rows * length(found$levels) / 2,
      "These indicators",
      "Lump the rare levels first."
    )
    base <- if (step$drop_base) {
      which.max(cluster_sums(found$codes, length(found$levels), context$mass))
    } else {
      0L
    }
    list(levels = found$levels, base = base)
  },
  apply = function(values, name, state, all) {
    codes <- match_codes(values, name, state$levels)
    kept <- setdiff(seq_along(state$levels), state$base)
    stats::setNames(.Call(C_indicators, codes, kept, job()), paste0("_", state$levels)[kept])
  },
  words = function(state) {
    paste0(
      count_of(length(state$levels) - (state$base > 0), "indicator"),
      if (state$base) paste(", against", state$levels[state$base])
    )
  },
  table = function(state) {
    new_frame(level = state$levels, base = seq_along(state$levels) == state$base)
  }
)
kind_onehot$shows_input <- TRUE

#' @rdname feat_onehot
#' @export
feat_combine <- function(plan, cols, name = NULL, ...) {
  check_dots(...)
  add_step(plan, "combine", rlang::enquo(cols), name = check_name(name))
}

check_name <- function(name) {
  if (!is.null(name) && (!is_column_name(name) || is.na(name) || !nzchar(name))) {
    stop_argument(name, "name", "a string")
  }
  name
}

# The combinations that occur, as a data frame of text `keys`, and each row's place among them.
# Those that are among the `known` keys are spelled alike.
label_cells <- function(columns, known = NULL) {
  found <- Map(columns, names(columns), f = function(values, name) {
    respelled_labels(values, name, unique(known[[name]]))
  })
  cells <- key_groups(lapply(found, function(one) as.vector(one$codes)))
  cells$keys <- frame_of(Map(function(one, codes) one$labels[codes], found, cells$keys))
  cells
}

kind_combine <- list(
  learn = function(columns, step, context) {
    found <- Map(read_levels, columns, names(columns))
    keys <- key_groups(lapply(found, `[[`, "codes"))$keys
    list(
      name = step$name %||% paste(names(columns), collapse = "_"),
      keys = frame_of(Map(function(one, codes) one$levels[codes], found, keys))
    )
  },
  apply = function(columns, state, all) {
    cells <- label_cells(columns, state$keys)
    new <- stats::complete.cases(cells$keys) & !vctrs::vec_in(cells$keys, state$keys)
    keys <- vctrs::vec_unique(vctrs::vec_rbind(state$keys, vctrs::vec_slice(cells$keys, new)))
    codes <- vctrs::vec_match(cells$keys, keys)[cells$labels]
    stats::setNames(list(coded_factor(codes, joined_levels(keys))), state$name)
  },
  words = function(state) {
    paste0(
      state$name,
      ": ",
      count_of(nrow(state$keys), "combination"),
      " of ",
      toString(names(state$keys)),
      "."
    )
  },
  table = function(state) {
    new_frame(column = rep(state$name, nrow(state$keys)), level = joined_levels(state$keys))
  }
)

joined_levels <- function(keys) {
  make.unique(do.call(paste, c(unname(as.list(keys)), sep = "_")))
}

#' @rdname feat_onehot
#' @export
feat_lookup <- function(plan, cols, table, fill = NULL, ...) {
  check_dots(...)
  if (!is.null(fill)) {
    check_number(fill, "fill", -Inf, Inf)
  }
  add_step(plan, "lookup", rlang::enquo(cols), table = as_frame(table, "table"), fill = fill)
}

# A looked-up column must not be a summary of the outcome in the training rows of each key.
check_no_outcome_summary <- function(values, keys, cells, context) {
  rows <- vctrs::vec_match(cells$keys, keys)
  if (is.null(context$y) || sum(!is.na(rows)) < 3) {
    return(invisible())
  }
  sums <- function(values) cluster_sums(cells$labels, length(rows), values)
  totals <- level_sums(cells$labels, length(rows), outcome_matrix(context$y))
  others <- if (nlevels(context$y) <= 2) {
    stats <- c("mean", "median", "sd", "min", "max")
    y <- list(outcome_matrix(context$y)[, 1])
    weighted <- lapply(
      list(NULL, context$mass),
      summarize_numbers,
      columns = y,
      labels = cells$labels,
      count = length(rows),
      stats = stats
    )
    do.call(cbind, unlist(weighted, FALSE))
  }
  summaries <- cbind(totals, totals / sums(NULL), totals / sums(context$exposure), others)
  for (name in names(Filter(is.numeric, values))) {
    given <- as.double(values[[name]][rows])
    differs <- abs(summaries - given) > 1e-9 * abs(given)
    same <- colSums(differs, na.rm = TRUE) == 0 & colSums(!is.na(differs)) >= 3
    if (any(same) && length(unique(given[!is.na(given)])) > 1) {
      stop_occam(
        "{.field {name}} of {.arg table} summarises the outcome, so each row would see its own.",
        i = "Use {.fn feat_target}, which leaves a row's own fold out."
      )
    }
  }
}

kind_lookup <- list(
  takes_keys = TRUE,
  learn = function(columns, step, context) {
    absent <- setdiff(names(columns), names(step$table))
    if (length(absent)) {
      stop_occam("{.arg table} lacks the key column{?s} {.field {absent}}.")
    }
    cells <- label_cells(.subset(step$table, names(columns)))
    keys <- vctrs::vec_slice(cells$keys, cells$labels)
    if (vctrs::vec_duplicate_any(keys)) {
      stop_occam(
        "Row {which(duplicated(keys))[1]} of {.arg table} repeats the key of an earlier one.",
        i = "Make one row of each key, with {.fn group_summary}."
      )
    }
    values <- .subset(step$table, setdiff(names(step$table), names(columns)))
    values <- lapply(values, with_gaps)
    check_no_outcome_summary(values, keys, label_cells(columns, keys), context)
    list(keys = keys, values = values, fill = step$fill)
  },
  apply = function(columns, state, all) {
    cells <- label_cells(columns, state$keys)
    labels <- cells$keys
    rows <- vctrs::vec_match(labels, state$keys)
    absent <- is.na(rows) & stats::complete.cases(labels)
    if (any(absent) && is.null(state$fill)) {
      warn_unseen(
        "the data",
        paste(
          dQuote(joined_levels(vctrs::vec_unique(vctrs::vec_slice(labels, absent))), FALSE),
          "in",
          toString(names(labels))
        )
      )
    }
    lapply(state$values, function(values) {
      values <- values[rows]
      (if (is.numeric(values)) replace(values, absent, state$fill %||% NA) else values)[
        cells$labels
      ]
    })
  },
  words = function(state) {
    paste0(
      toString(names(state$keys)),
      ": replaced by ",
      toString(names(state$values)),
      ", from ",
      count_of(nrow(state$keys), "key"),
      "."
    )
  },
  table = function(state) new_frame(column = names(state$values))
)
