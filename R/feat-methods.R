# Only what a plan was told.
plan_rows <- function(x) {
  new_frame(
    step = seq_along(x$steps),
    kind = vapply(x$steps, function(step) kind_of(step)$title, ""),
    columns = vapply(x$steps, function(step) kind_of(step)$label(step), "")
  )
}

describe_plan <- function(plan) {
  paste0(
    shorten(deparse1(plan$formula), 60),
    if (is_column_name(plan$exposure)) paste0(", with exposure ", plan$exposure)
  )
}

#' @export
print.occam_plan <- function(x, ...) {
  screen <- if (length(x$steps)) screen_table(plan_rows(x), 18, "step")
  print_report(
    x,
    paste0("A plan for ", describe_plan(x), ". Fit it with fit_features()."),
    screen$table,
    screen$note
  )
}

#' @export
summary.occam_plan <- function(object, ...) {
  check_dots(...)
  new_report(
    description = paste0("A plan for ", describe_plan(object), "."),
    steps = plan_rows(object)
  )
}

#' @export
tidy.occam_plan <- function(x, ...) {
  check_dots(...)
  as_tidy(plan_rows(x))
}

describe_features <- function(x) {
  state <- state_of(x)
  paste0(
    count_of(length(state$features), "feature"),
    " for ",
    describe_plan(x$plan),
    ", learned from ",
    count_of(state$rows, "row"),
    "."
  )
}

step_words <- function(x) {
  words <- lapply(state_of(x)$steps, function(step) kind_of(step)$words(step$state))
  paste0(rep(seq_along(words), lengths(words)), rep(". ", sum(lengths(words))), unlist(words))
}

#' @export
print.occam_features <- function(x, ...) {
  print_report(x, describe_features(x))
  lines <- strwrap(
    shorten(step_words(x), 2 * getOption("width") - 20),
    getOption("width"),
    exdent = 3
  )
  if (length(lines) > 19) {
    lines <- c(lines[1:18], "summary() shows the rest.")
  }
  if (length(lines)) {
    cat("", lines, sep = "\n")
  }
  invisible(x)
}

#' @export
summary.occam_features <- function(object, ...) {
  check_dots(...)
  do.call(
    new_report,
    c(
      describe_features(object),
      as.list(step_words(object)),
      paste0("The features are ", toString(state_of(object)$features), ".")
    )
  )
}

step_numbers <- function(steps, step) {
  if (!is.null(step) && check_count(step, "step") > length(steps)) {
    stop_occam("{.arg step} is {step}, but the plan has {length(steps)}.")
  }
  step %||% seq_along(steps)
}

#' @rdname feat_plan
#' @export
tidy.occam_features <- function(x, step = NULL, ...) {
  check_dots(...)
  steps <- state_of(x)$steps
  tables <- lapply(step_numbers(steps, step), function(i) {
    vctrs::vec_cbind(
      step = as.integer(i),
      kind = steps[[i]]$kind,
      kind_of(steps[[i]])$table(steps[[i]]$state)
    )
  })
  as_tidy(vctrs::vec_rbind(!!!tables))
}

#' @export
glance.occam_features <- function(x, ...) {
  check_dots(...)
  state <- state_of(x)
  as_tidy(list(
    nobs = state$rows,
    steps = length(state$steps),
    inputs = length(state$inputs),
    features = length(state$features)
  ))
}
