# Expressions that a fit computes again for new rows. A row's value must not depend on the rows
# that come with it, or on a workspace that has since changed.

# The `calls` as they stand for these rows, with an `env` of their own, their `values`, and whether
# each is `dependent` on other rows all the same. `data` is a list or a data frame.
learn_calls <- function(calls, data, env, labels = vapply(calls, deparse1, "")) {
  data <- .subset(data, TRUE)
  places <- column_places(calls, data)
  learned <- Map(calls, seq_along(calls), f = function(call, i) {
    if (!is.na(places[i])) {
      return(list(call = call, values = with_gaps(data[[places[i]]]), dependent = FALSE))
    }
    used <- lapply(data[intersect(all.vars(call), names(data))], with_gaps)
    values <- evaluate_in(call, used, env, labels[[i]])
    if (is_elementwise(call, names(used), env)) {
      return(list(call = call, values = values, dependent = FALSE))
    }
    c(frozen_call(call, used, env, values), list(values = values))
  })
  frozen <- lapply(learned, `[[`, "call")
  plain <- !is.na(places)
  plain[!plain] <- vapply(frozen[!plain], is_elementwise, TRUE, names(data), env)
  scope <- if (all(plain)) {
    baseenv()
  } else {
    scope_of(as.call(c(quote(list), unname(frozen[!plain]))), env, names(data))
  }
  list(
    calls = frozen,
    env = scope,
    values = lapply(learned, `[[`, "values"),
    dependent = vapply(learned, `[[`, TRUE, "dependent")
  )
}

# The first form of the call that gives no row another value in other company.
frozen_call <- function(call, data, env, values) {
  if (is_standard_term(call, names(data), env, values)) {
    return(list(call = with_learned(call, values), dependent = FALSE))
  }
  # What looks like a summary may only size the result, as in rep(0, length(x)).
  for (summaries in c(TRUE, FALSE)) {
    frozen <- freeze_call(call, data, env, summaries)
    works <- works_by_row(frozen, data, env, values)
    if (!isFALSE(works)) {
      levelled <- if (is.call(frozen) && !rlang::is_quosure(frozen)) {
        map_parts(frozen, with_levels, data, env)
      } else {
        frozen
      }
      same <- !identical(levelled, frozen) && isTRUE(works_by_row(levelled, data, env, values))
      return(list(call = if (same) levelled else frozen, dependent = FALSE))
    }
  }
  list(call = frozen, dependent = TRUE)
}

# factor(x), or a call such as poly(x, 2) that knows how to keep what it learned.
is_standard_term <- function(call, columns, env, values) {
  is.call(call) &&
    all(vapply(as.list(call)[-1], is_elementwise, TRUE, columns, env)) &&
    (rlang::is_call(call, c("factor", "as.factor"), 1) ||
      !identical(with_learned(call, values), call))
}

with_learned <- function(call, values) {
  tryCatch(stats::makepredictcall(values, call), error = function(error) call)
}

# relevel(factor(x), "b") fails on rows with no "b", unless the factor has the training levels.
with_levels <- function(code, data, env) {
  if (rlang::is_call(code, c("factor", "as.factor"), 1)) {
    levels <- levels(try_call(code, data, env))
    return(call("factor", code[[2]], levels = call("union", levels, code[[2]])))
  }
  if (is.call(code) && !rlang::is_quosure(code)) map_parts(code, with_levels, data, env) else code
}

evaluate_in <- function(expression, data, env, label = deparse1(expression)) {
  if (is.name(expression) && as.character(expression) %in% names(data)) {
    return(.subset2(data, as.character(expression)))
  }
  columns <- lapply(.subset(data, intersect(all.vars(expression), names(data))), with_gaps)
  tryCatch(rlang::eval_tidy(expression, columns, env), error = function(error) {
    stop_occam("{.code {label}} could not be computed: {conditionMessage(error)}")
  })
}

stop_dependent <- function(label) {
  stop_occam(
    "{.code {label}} depends on other rows, so new rows would not get the same values.",
    i = "Compute it in the data beforehand, or learn it with a step such as
         {.fn feat_percentile} or {.fn feat_bin}."
  )
}

is_elementwise <- function(part, columns, env) {
  if (!is.call(part)) {
    return(if (is.name(part)) as.character(part) %in% columns else length(part) == 1)
  }
  rlang::is_call(part, elementwise, ns = "") &&
    identical(get0(as.character(part[[1]]), env, mode = "function"), eval(part[[1]], baseenv())) &&
    all(vapply(as.list(part)[-1], is_elementwise, TRUE, columns, env))
}

# NULL if it fails: a trial's rows may be none that the expression was meant for.
try_call <- function(call, data, env) {
  tryCatch(suppressWarnings(rlang::eval_tidy(call, data, env)), error = function(error) NULL)
}

slice_columns <- function(data, rows) {
  lapply(data, vctrs::vec_slice, rows)
}

# Puts their values in place of the parts that use no column and, with `summaries`, of those that
# summarise columns, such as mean(x). Calls such as poly() and scale() get what they learned.
freeze_call <- function(call, data, env, summaries, locals = codetools::findLocals(call)) {
  if (rlang::is_quosure(call)) {
    env <- rlang::quo_get_env(call)
    code <- freeze_call(rlang::quo_get_expr(call), data, env, summaries)
    return(rlang::new_quosure(code, scope_of(code, env, names(data))))
  }
  if (!is.call(call) || rlang::is_call(call, c("quote", "::", ":::"))) {
    return(call)
  }
  if (rlang::is_call(call, c("function", "~"))) {
    locals <- c(locals, ".", ".x", ".y", names(if (is.pairlist(call[[2]])) call[[2]]))
  } else if (!any(all.names(call) %in% locals)) {
    call <- freeze_part(call, data, env, summaries)
  }
  if (is.call(call)) map_parts(call, freeze_call, data, env, summaries, locals) else call
}

freeze_part <- function(call, data, env, summaries) {
  data <- data[intersect(all.vars(call), names(data))]
  if (length(data) == 0) {
    return(value_or_call(try_call(call, data, env), call))
  }
  if (rlang::is_call(call, elementwise)) {
    return(call)
  }
  # A trial on a few rows shows that most calls learn nothing. One row is repeated, so that a call
  # such as unique() gives fewer values than rows.
  rows <- NROW(data[[1]])
  few <- try_call(call, slice_columns(data, rep_len(spread_rows(rows, 12), 13)), env)
  if (NROW(few) == 13 && identical(with_learned(call, few), call)) {
    return(call)
  }
  value <- try_call(call, data, env)
  if (NROW(value) == rows && (is.null(few) || NROW(few) == 13)) {
    return(with_learned(call, value))
  }
  # which() gives positions among the training rows, which mean nothing for new ones.
  if (summaries && !rlang::is_call(call, "which")) value_or_call(value, call) else call
}

value_or_call <- function(value, call) {
  if (length(value) && !is.language(value) && !is.environment(value)) {
    self_contained(value)
  } else {
    call
  }
}

# Whether rows keep their `values` in other company: alone, among a few, and beside a gap or an
# extreme, which may take a branch that no training row did. NA if some training rows fail.
works_by_row <- function(call, data, env, values) {
  if (length(data) == 0) {
    return(NROW(values) == 1)
  }
  rows <- rev(spread_rows(NROW(data[[1]]), 7))
  tried <- vapply(list(rows, rows[1], utils::tail(rows, 1)), FUN.VALUE = TRUE, function(some) {
    found <- try_call(call, slice_columns(data, some), env)
    if (is.null(found)) NA else same_values(found, values, some)
  })
  company <- slice_columns(data, c(rows[1], rows))
  for (name in names(data)) {
    for (odd in odd_values(data[[name]])) {
      among <- company
      among[[name]][1] <- odd
      together <- try_call(call, among, env)
      if (NROW(together) == length(rows) + 1) {
        alone <- try_call(call, slice_columns(among, 1), env)
        tried <- c(
          tried,
          same_values(vctrs::vec_slice(unclassed(together), -1), values, rows),
          is.null(alone) || same_values(alone, together, 1)
        )
      }
    }
  }
  all(tried)
}

odd_values <- function(values) {
  if (!is.numeric(values) || is.object(values)) {
    return(list(NA))
  }
  reach <- max(abs(range(0, 1, values, finite = TRUE)))
  list(NA, 3 * reach, -3 * reach)
}

# A matrix of numbers or text, with a row for each row.
unclassed <- function(values) {
  plain <- if (is.factor(values)) as.character(values) else unclass(plain_values(values))
  matrix(if (is.atomic(plain) && length(plain)) plain else NA, max(NROW(values), 1))
}

# Whether `found` is those `rows` of `values`. One value stands for every row.
same_values <- function(found, values, rows) {
  rows <- pmin(rows, NROW(values))
  values <- unclassed(if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows])
  found <- unclassed(found)
  if (length(found) == 1) {
    found <- array(found, dim(values))
  }
  known <- !is.na(values)
  identical(is.na(found), !known) &&
    if (is.character(values) || is.character(found)) {
      all(found[known] == values[known])
    } else {
      isTRUE(all.equal(as.double(values[known]), as.double(found[known])))
    }
}

# The column of `data` that each call simply names, or NA. One search for all of them keeps a wide
# table from costing its columns squared.
column_places <- function(calls, data) {
  names <- vapply(
    calls,
    function(call) if (is.name(call)) as.character(call) else NA_character_,
    ""
  )
  match(names, names(data), incomparables = NA)
}
