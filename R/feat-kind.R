# The contract between a plan and its steps. Each R/step-*.R file has one function that adds a step
# to a plan, and defines that step's kind. Everything else asks kind_of(), and never reads a step's
# name or state. A plan keeps only the kind's name, so a saved plan runs the installed code.

kinds <- new.env(parent = emptyenv())

kind_of <- function(step) {
  kinds[[step$kind]] %||% stop_mismatch("kind")
}

# `maker` is the function that adds the step. `columns` are its inputs as a named list, `all` has
# the plan's other columns too, and plan_context() describes the `context`.
#   learn(columns, step, context)      its state
#   apply(columns, state, all)         its output columns
#   words(state), table(state)         what it learned, as sentences and as a data frame
#   takes       its inputs: the chosen "columns"; "keys", which may be the exposure or group too;
#               "all" the columns; or "none", and then its outputs may overwrite any
#   inputs(step, columns, context)     their names, for a kind that chooses them its own way
#   keeps       TRUE if its inputs stay beside its outputs
#   fills       TRUE if it fills in gaps, even those of an empty row
#   uses(state) the other columns that it reads
#   labels(state)                      by input that it reads as labels, those that it knows
#   reads(step)                        by output, the inputs in whose terms a rating table shows it;
#               or NULL if the outputs are rating factors themselves
#   stand_in(step)                     for a rating table, the step as two: the one `before` gives
#               the factor that the one `after` reads
#   narrow(state, inputs)              its state for just those inputs, where each output comes from
#               one input. apply() then names those in an attribute `sources`
#   supervision how it uses the outcome, or a function of the step that says: "none"; to "choose" a
#               few things; to "fit" a model; or to "average" it. The last two are out of fold, and
#               the last refuses inputs that have seen the outcome
#   hold_out(columns, state, context)  those out-of-fold columns, for the training rows
#   holds_rows(state)                  TRUE if it predicts from the training rows
#   figure(step, before, after, context)  what to keep for its plot: see feat-figures.R
#   sql(query, inputs, state)          its outputs in a database, or the query with them as its
#               `added` columns, or NULL if it needs memory
#   meaning     what an output is, if its name no longer says: a format for sprintf() of that name
#   label(step)     what an unfitted plan shows of it
#   settings(step)  the arguments that would make it again
#   tunable         any more of them that its maker takes through `...`
#   simpler         those of them that make it simpler as they grow
define_kind <- function(
  name,
  maker,
  learn,
  apply,
  words,
  table,
  takes = c("columns", "keys", "all", "none"),
  inputs = NULL,
  keeps = FALSE,
  fills = FALSE,
  uses = function(state) NULL,
  labels = function(state) NULL,
  reads = function(step) if (!is.null(narrow) && is.null(uses(step$state))) as.list(step$sources),
  stand_in = function(step) NULL,
  narrow = NULL,
  supervision = "none",
  hold_out = NULL,
  holds_rows = function(state) FALSE,
  figure = function(...) output_figures(...),
  sql = function(query, inputs, state) NULL,
  label = function(step) if (is.null(step$cols)) "" else rlang::as_label(step$cols),
  settings = function(step) step[intersect(names(step), names(formals(maker)))],
  tunable = NULL,
  simpler = NULL,
  meaning = NULL,
  title = paste0("feat_", name)
) {
  takes <- match.arg(takes)
  has <- function(part, count) is.function(part) && length(formals(part)) == count
  stopifnot(
    is.null(kinds[[name]]),
    is.function(maker),
    has(learn, 3),
    has(apply, 3),
    has(words, 1),
    has(table, 1),
    has(uses, 1),
    has(holds_rows, 1),
    has(sql, 3),
    is.null(narrow) || has(narrow, 2),
    is.function(supervision) || supervision %in% c("none", "choose", out_of_fold),
    has(hold_out, 3) || is.function(supervision) || !supervision %in% out_of_fold
  )
  kinds[[name]] <- mget(names(formals()))
}

out_of_fold <- c("fit", "average")

supervision_of <- function(step) {
  supervision <- kind_of(step)$supervision
  if (is.function(supervision)) supervision(step) else supervision
}

# A kind that treats each column alone, and has a state for each:
#   learn(values, name, step, context) its state
#   apply(values, name, state, all)    a vector, or a list of them named by their suffixes
#   hold_out(values, name, state, context), sql(query, name, state, apply)    the same
define_column_kind <- function(
  name,
  maker,
  learn,
  apply,
  words,
  table,
  hold_out = NULL,
  uses = function(state) NULL,
  sql = function(query, name, state, apply) NULL,
  figure = function(...) paired_figures(...),
  ...
) {
  by_column <- function(compute) {
    function(columns, state, more) {
      spread_outputs(Map(compute, columns, names(columns), state$each, list(more)))
    }
  }
  define_kind(
    name,
    maker,
    learn = function(columns, step, context) {
      each <- map_steps(seq_along(columns), "Column", function(j) {
        learn(columns[[j]], names(columns)[j], step, context)
      })
      list(each = stats::setNames(each, names(columns)))
    },
    apply = by_column(apply),
    hold_out = if (!is.null(hold_out)) by_column(hold_out),
    words = function(state) paste0(names(state$each), ": ", vapply(state$each, words, ""), "."),
    table = function(state) vctrs::vec_rbind(!!!lapply(state$each, table), .names_to = "column"),
    uses = function(state) uses(state$each[[1]]),
    labels = function(state) Filter(length, lapply(state$each, `[[`, "levels")),
    narrow = function(state, inputs) list(each = state$each[inputs]),
    figure = figure,
    sql = function(query, inputs, state) {
      outputs <- Map(sql, list(query), inputs, state$each, list(apply))
      if (!any(vapply(outputs, is.null, TRUE))) as.character(unlist(outputs))
    },
    ...
  )
}

spread_outputs <- function(outputs) {
  named <- Map(outputs, names(outputs), f = function(output, name) {
    if (is.list(output)) {
      stats::setNames(output, paste0(name, names(output)))
    } else {
      stats::setNames(list(output), name)
    }
  })
  structure(do.call(c, unname(named)), sources = rep(names(outputs), lengths(named)))
}

# A `reads` for a kind whose every output comes from all its inputs.
reads_all <- function(step) {
  rep(list(step$inputs), length(step$outputs))
}

# The same for a kind that takes plain numbers. Its state has the column's `kind` too. It learns
# from the rows that have a value, and the `whole` column and context come with the step if there
# are others.
#   learn(values, step, context), apply(values, state, name), sql(query, x, state)
define_number_kind <- function(name, maker, learn, apply, sql = NULL, ...) {
  define_column_kind(
    name,
    maker,
    learn = function(values, name, step, context) {
      numbers <- checked_numbers(values, name)
      kind <- kind_of_column(values)
      step <- c(step, column = name, column_kind = kind)
      if (anyNA(numbers)) {
        step$whole <- list(values = numbers, context = context)
        context <- observed_context(context, !is.na(numbers), name)
        numbers <- numbers[!is.na(numbers)]
      }
      c(learn(numbers, step, context), kind = kind)
    },
    apply = function(values, name, state, all) {
      apply(checked_numbers(values, name, state$kind), state, name)
    },
    sql = function(query, name, state, apply) {
      if (!is.null(sql)) sql(query, match_sql_numbers(query, name, state$kind), state)
    },
    ...
  )
}

# What is left of a step whose selection matched no column.
define_kind(
  "none",
  identity,
  learn = function(columns, step, context) NULL,
  apply = function(columns, state, all) list(),
  words = function(state) say("{kinds[[state$of]]$title}() matched no column."),
  table = function(state) new_frame(column = character()),
  reads = function(step) list(),
  sql = function(query, inputs, state) character()
)

idle_step <- function(step) {
  list(kind = "none", inputs = character(), outputs = character(), state = list(of = step$kind))
}
