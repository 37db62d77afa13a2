#' @rdname feat_rate
#' @include feat-kind.R
#' @export
feat_change <- function(plan, cols, by, order, ...) {
  check_dots(...)
  add_step(plan, "change", rlang::enquo(cols), by = rlang::enquo(by), order = rlang::enquo(order))
}

check_one_per_time <- function(rows, names) {
  repeated <- which(
    duplicated(vctrs::vec_group_id(rows[c("entity", "time")])) &
      !is.na(rows$entity) &
      !is.na(rows$time)
  )
  if (length(repeated)) {
    stop_occam(
      "Row {given_row(repeated[1])} has the {.field {names[1]}} and {.field {names[2]}} of an
       earlier one, so their order is not known."
    )
  }
}

define_column_kind(
  "change",
  feat_change,
  holds_rows = function(state) TRUE,
  uses = function(state) state$uses,
  learn = function(values, name, step, context) {
    uses <- c(one_column(step$by, context, "by"), one_column(step$order, context, "order"))
    entities <- read_levels(context$all[[uses[1]]], uses[1])
    history <- new_frame(
      entity = entities$levels[entities$codes],
      time = read_numbers(context$all[[uses[2]]], uses[2]),
      value = read_numbers(values, name)
    )
    list(
      uses = uses,
      history = history,
      kinds = c(kind_of_column(values), kind_of_column(context$all[[uses[2]]]))
    )
  },
  apply = function(values, name, state, all) {
    entities <- respelled_labels(all[[state$uses[1]]], state$uses[1], unique(state$history$entity))
    new <- new_frame(
      entity = entities$labels[entities$codes],
      time = read_numbers(all[[state$uses[2]]], state$uses[2], state$kinds[2]),
      value = read_numbers(values, name, state$kinds[1])
    )
    check_one_per_time(new, state$uses)
    rows <- vctrs::vec_rbind(
      new,
      vctrs::vec_slice(state$history, !vctrs::vec_in(state$history[1:2], new[1:2]))
    )
    order <- order(rows$entity, rows$time, na.last = NA, method = "radix")
    follows <- which(rows$entity[order[-1]] == rows$entity[order[-length(order)]])
    change <- rep(NA_real_, nrow(rows))
    change[order[follows + 1]] <- rows$value[order[follows + 1]] - rows$value[order[follows]]
    change[seq_len(nrow(new))]
  },
  words = function(state) {
    say("its change since the previous {state$uses[2]} of the same {state$uses[1]}")
  },
  table = function(state) new_frame(by = state$uses[1], order = state$uses[2])
)
