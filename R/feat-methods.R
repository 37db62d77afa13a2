# Only what a plan was told.
plan_rows <- function(x) {
  new_frame(
    step = seq_along(x$steps),
    kind = vapply(x$steps, function(step) kind_of(step)$title, ""),
    columns = vapply(x$steps, function(step) kind_of(step)$label(step), "")
  )
}

describe_plan <- function(plan) {
  formula <- shorten(deparse1(plan$formula), 60)
  say(
    if (is_column_name(plan$exposure)) {
      "{formula}, with column {plan$exposure} as the exposure"
    } else {
      "{formula}"
    }
  )
}

#' @export
report_of.occam_plan <- function(x, brief) {
  new_report(
    description = say("A plan for {describe_plan(x)}.", if (brief) "Fit it with fit_features()."),
    steps = if (length(x$steps) || !brief) {
      captioned(screen_table(plan_rows(x), brief, 18, "step"), "The plan's steps")
    }
  )
}

#' @export
tidy.occam_plan <- function(x, ...) {
  check_dots(...)
  as_tidy(plan_rows(x))
}

describe_features <- function(x) {
  state <- state_of(x)
  say(
    "{length(state$features)} feature{?s} for {describe_plan(x$plan)}, learned from {state$rows}
     row{?s}."
  )
}

# A step that treats each column alone is described for at `most` that many.
step_table <- function(x, most = Inf) {
  words <- lapply(state_of(x)$steps, function(step) {
    kind <- kind_of(step)
    long <- length(step$state[["each"]]) > most
    kind$words(if (long) kind$narrow(step$state, step$inputs[seq_len(most)]) else step$state)
  })
  new_frame(
    step = rep(seq_along(words), lengths(words)),
    "what it learned" = as.character(unlist(words))
  )
}

step_words <- function(x, most = Inf) {
  table <- step_table(x, most)
  sprintf("%d. %s", table[[1]], table[[2]])
}

#' @export
print.occam_features <- function(x, ...) {
  print(new_report(c(describe_features(x), describe_gaps(state_of(x)$gaps, brief = TRUE))))
  lines <- strwrap(
    shorten(step_words(x, 20), 2 * getOption("width") - 20),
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

# A document gets the steps as a table, and the console as a list.
#' @export
report_of.occam_features <- function(x, brief) {
  table <- step_table(x)
  new_report(describe_features(x), if (nrow(table)) captioned(table, "What each step learned"))
}

#' @export
summary.occam_features <- function(object, ...) {
  check_dots(...)
  new_report(
    c(describe_features(object), describe_gaps(state_of(object)$gaps, brief = FALSE)),
    !!!step_words(object),
    say("The features are {toString(state_of(object)$features)}.")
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
