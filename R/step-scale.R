#' @rdname feat_impute
#' @include feat-kind.R
#' @export
feat_scale <- function(plan, cols, ...) {
  check_dots(...)
  add_step(plan, "scale", rlang::enquo(cols))
}

define_number_kind(
  "scale",
  feat_scale,
  learn = function(values, step, context) {
    fitted <- weighted_part(list(
      data = as_table(values),
      weights = relative_weights(context$mass, length(values))
    ))
    learn_encoder(fitted$data, fitted$weights, "all")[c("center", "scale")]
  },
  apply = function(values, state, name) (values - state$center) / state$scale,
  words = function(state) {
    say(
      if (state$scale == Inf) {
        "constant, so always 0"
      } else {
        "less {format_value(state$center)}, over {format_value(state$scale)}"
      }
    )
  },
  table = function(state) {
    new_frame(mean = state$center, sd = if (state$scale == Inf) 0 else state$scale)
  },
  sql = function(query, x, state) {
    translate(query, if (state$scale == Inf) ~ 0 * x else ~ (x - state$center) / state$scale)
  }
)
