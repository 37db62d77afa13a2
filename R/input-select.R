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
