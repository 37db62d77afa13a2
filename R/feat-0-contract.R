# The step contract. Steps are built from it as the package loads, so this file sorts first.

# A step of some `kind` is done by the list named kind_<kind>:
#   learn(columns, step, context)   its state, from the named list of its input columns
#   apply(columns, state, all)      its output columns; `all` has the other columns too
#   words(state), table(state)      what it learned, as sentences and as a data frame
#   hold_out(columns, state, context)   if it has them, out-of-fold columns for training rows
#   encodes                         TRUE if it averages the outcome, and so must not follow a step
#                                   that saw it. Another kind holds out only if it is supervised
#   keeps                           TRUE if its input columns stay
#   holds_rows(state)               TRUE if it predicts from the training rows
#   shows_input                     TRUE if its plot is of the input's levels
# Outputs that each come from one input say which, in their attribute `sources`.
# A state's `supervised` marks a step that has seen the outcome, and its `uses` names the other
# columns that it reads. The dot keeps a setting called `k` from matching `.kind`.
add_step <- function(plan, .kind, cols, ...) {
  check_plan(plan)
  if (!is.null(cols) && rlang::quo_is_missing(cols)) {
    stop_occam("{.arg cols} is missing: choose some columns.")
  }
  columns <- all.vars(plan$formula[[length(plan$formula)]])
  portable <- function(setting, operators = c("(", "c", "-", "!", "&", "|", ":")) {
    if (rlang::is_quosure(setting)) {
      portable_quosure(setting, columns, operators)
    } else if (rlang::is_quosures(setting)) {
      lapply(setting, portable, elementwise)
    } else {
      self_contained(setting)
    }
  }
  plan$steps <- c(plan$steps, list(lapply(list(kind = .kind, cols = cols, ...), portable)))
  plan
}

check_plan <- function(plan) {
  if (missing(plan) || !inherits(plan, "occam_plan")) {
    stop_occam("{.arg plan} must be a plan.", i = "Start one with {.fn feat_plan}.")
  }
}

kind_of <- function(step) {
  get0(paste0("kind_", step$kind), topenv(), inherits = FALSE) %||% stop_mismatch("kind")
}

# A kind that treats each column alone. `apply` gives a vector, or a list named by suffixes.
each_column <- function(learn, apply, words, table, hold_out = NULL) {
  spread <- function(outputs) {
    named <- Map(outputs, names(outputs), f = function(output, name) {
      if (is.list(output)) {
        stats::setNames(output, paste0(name, names(output)))
      } else {
        stats::setNames(list(output), name)
      }
    })
    structure(do.call(c, unname(named)), sources = rep(names(outputs), lengths(named)))
  }
  list(
    learn = function(columns, step, context) {
      each <- Map(
        function(values, name) learn(values, name, step, context),
        columns,
        names(columns)
      )
      list(each = each, supervised = isTRUE(step$supervised), uses = each[[1]]$uses)
    },
    apply = function(columns, state, all) {
      spread(Map(apply, columns, names(columns), state$each, list(all)))
    },
    hold_out = if (!is.null(hold_out)) {
      function(columns, state, context) {
        spread(Map(hold_out, columns, names(columns), state$each, list(context)))
      }
    },
    words = function(state) paste0(names(state$each), ": ", vapply(state$each, words, ""), "."),
    table = function(state) vctrs::vec_rbind(!!!lapply(state$each, table), .names_to = "column")
  )
}

select_columns <- function(selection, columns, arg = "cols") {
  # tidyselect takes half a millisecond, which plain names can do without.
  given <- rlang::quo_get_expr(selection)
  parts <- if (rlang::is_call(given, "c")) {
    as.list(given)[-1]
  } else if (!is.null(given)) {
    list(given)
  }
  plain <- vapply(parts, function(part) is.name(part) || is_column_name(part), TRUE)
  named <- vapply(parts[plain], as.character, "")
  if (all(plain) && is.null(names(parts)) && all(named %in% names(columns))) {
    return(unique(named))
  }
  frame <- frame_of(columns)
  found <- tryCatch(
    tidyselect::eval_select(selection, frame, allow_rename = FALSE),
    error = function(error) {
      stop_occam(
        "{.arg {arg}} could not be selected: {conditionMessage(error)}",
        i = "The columns at that point are {.field {names(columns)}}."
      )
    }
  )
  names(columns)[found]
}

# A kind whose state has the column's `kind`, and whose `apply` takes plain numbers.
number_step <- function(learn, apply, words, table, allow_missing = FALSE) {
  each_column(
    function(values, name, step, context) {
      numbers <- checked_numbers(values, name, allow_missing = allow_missing)
      c(learn(numbers, c(step, column = name), context), kind = number_kind(values))
    },
    function(values, name, state, all) {
      apply(checked_numbers(values, name, state$kind), state, name)
    },
    words,
    table
  )
}
