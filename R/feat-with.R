# What the steps share that call a fit, which the user gives as `with`.

# One of occam's own is kept by name, so that a saved plan runs the installed version of it.
plan_function <- function(with) {
  if (!is.function(with)) {
    stop_argument(with, "with", "a function, such as fit_pca")
  }
  Find(function(name) identical(with, get(name, topenv())), getNamespaceExports(topenv())) %||% with
}


step_function <- function(step) {
  if (is.character(step$with)) get(step$with, topenv()) else step$with
}

# `first` are the leading arguments. They go by name, so that the call holds no data.
call_with <- function(step, first, weights, exposure = NULL) {
  own <- !is.function(step$with)
  with <- step_function(step)
  more <- Filter(length, list(weights = weights, exposure = exposure))
  taken <- vapply(names(more), FUN.VALUE = TRUE, function(name) {
    if (own) name %in% names(formals(with)) else takes_argument(with, name)
  })
  if (!own && !all(taken)) {
    stop_swallowed("with", names(more)[!taken][1], "the plan's exposure")
  }
  more <- more[taken]
  call <- as.call(c(
    quote(with),
    lapply(names(first), as.name),
    step$arguments,
    lapply(stats::setNames(nm = names(more)), as.name)
  ))
  eval(call, c(first, more, list(with = with)))
}

# A step's own fit keeps the training rows only if it predicts from them.
lean_fit <- function(fit) {
  if (predicts_from_rows(fit)) fit else drop_training(fit)
}

fit_holds_rows <- function(state) {
  predicts_from_rows(state$fit)
}

# As a kind's `settings`. `names` are the maker's own.
fit_settings <- function(step, names) {
  given <- c(step[intersect(names, names(step))], list(with = step_function(step)))
  replace(given, names(step$arguments), step$arguments)
}
