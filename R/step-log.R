#' @rdname feat_impute
#' @include feat-kind.R
#' @export
feat_log <- function(plan, cols, offset = 0, ...) {
  check_dots(...)
  add_step(plan, "log", rlang::enquo(cols), offset = check_number(offset, "offset", -1e300, 1e300))
}

define_number_kind(
  "log",
  feat_log,
  learn = function(values, step, context) step["offset"],
  apply = function(values, state, name) {
    if (state$offset != 0) {
      values <- values + state$offset
    }
    check_positive(
      values,
      name,
      "a logarithm",
      "Give {.fn feat_log} an {.arg offset} that makes every value positive."
    )
    log(values)
  },
  words = function(state) {
    say(if (state$offset == 0) "its logarithm" else "its logarithm, after adding {state$offset}")
  },
  table = function(state) new_frame(offset = state$offset),

  sql = function(query, x, state) {
    translate(query, ~ if (x + state$offset > 0) log(x + state$offset))
  }
)
