# A step of a plan that is not yet fitted: its `kind`, its selection `cols`, and its settings.

# The dot keeps a setting called `k` from matching `.kind`.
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

# The settings that a grid may vary: the arguments of the function that made the step, and of any
# fit that it calls. Each is named twice: plainly, and with that function's name before it.
step_settings <- function(step) {
  kind <- kind_of(step)
  functions <- c(kind$maker, kind$settings(step)[["with"]])
  own <- c(unlist(lapply(functions, function(each) names(formals(each)))), kind$tunable)
  own <- setdiff(own, c("plan", "cols", "...", "x", "y", "formula", "data", "weights", "exposure"))
  stats::setNames(c(own, own), c(own, sprintf("%s.%s", kind$title, own)))
}

# Each step that takes some of the `settings` is made again, so that they are checked.
with_settings <- function(settings, plan) {
  for (i in seq_along(if (length(settings)) plan$steps)) {
    known <- step_settings(plan$steps[[i]])
    own <- settings[names(settings) %in% names(known)]
    if (length(own)) {
      kind <- kind_of(plan$steps[[i]])
      arguments <- replace(kind$settings(plan$steps[[i]]), known[names(own)], own)
      again <- eval(as.call(c(kind$maker, list(plan), arguments)))
      plan$steps[[i]] <- again$steps[[length(again$steps)]]
    }
  }
  plan
}

# Whether every one of the `steps` that takes this setting grows simpler with it.
is_simplifying <- function(setting, steps) {
  all(vapply(steps, FUN.VALUE = TRUE, function(step) {
    step_settings(step)[setting] %in% c(NA, kind_of(step)$simpler)
  }))
}
