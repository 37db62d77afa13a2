#' @rdname feat_reduce
#' @include feat-kind.R
#' @export
feat_select <- function(plan, with = select_filter, ...) {
  add_step(plan, "select", NULL, with = plan_function(with), arguments = list(...))
}

define_kind(
  "select",
  feat_select,
  takes = "all",
  supervision = "choose",
  settings = function(step) fit_settings(step, NULL),
  learn = function(columns, step, context) {
    outcome <- unique_names(context$outcome, columns)
    # A plan passes over the outcome of a row with no exposure.
    y <- context$y
    y[context$exposure == 0] <- if (is.factor(y)) levels(y)[1] else 0
    data <- frame_of(c(columns, stats::setNames(list(y), outcome)))
    formula <- stats::as.formula(call("~", as.name(outcome), 1), baseenv())
    formula <- selected_formula(formula, quoted_names(names(columns)))
    # More than two classes have no rate, so the exposure weights them.
    first <- list(formula = formula, data = data)
    selection <- if (nlevels(context$y) > 2) {
      call_with(step, first, context$mass)
    } else {
      call_with(step, first, context$weights, context$exposure)
    }
    list(
      columns = names(columns),
      kept = intersect(names(columns), all.vars(str2expression(selection$selected)))
    )
  },
  apply = function(columns, state, all) structure(columns[state$kept], sources = state$kept),
  narrow = function(state, inputs) replace(state, "kept", list(inputs)),
  words = function(state) {
    dropped <- setdiff(state$columns, state$kept)
    rest <- if (length(dropped)) say(", and drops {toString(dropped)}")
    say("Keeps {length(state$kept)} of {length(state$columns)} column{?s}{rest}.")
  },
  table = function(state) new_frame(column = state$columns, kept = state$columns %in% state$kept),
  sql = function(query, inputs, state) unname(query$sql[state$kept])
)
