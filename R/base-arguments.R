check_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  known <- toString(encodeString(
    setdiff(names(formals(sys.function(sys.parent()))), "..."),
    quote = "`"
  ))
  fix <- say("The arguments are {known}.")
  check_known(setdiff(...names(), c("", NA)), NULL, fix)
  stop_occam("There are too many unnamed arguments.", i = "{fix}")
}

check_known <- function(names, known, fix) {
  unknown <- sub("^$", "(unnamed)", setdiff(names, known))
  if (length(unknown)) {
    stop_occam("Unknown argument{?s} {.arg {unknown}}.", i = "{fix}")
  }
}

describe_value <- function(value) {
  if (is.atomic(value) && length(value) == 1 && !is.object(value)) {
    return(deparse(unname(value), control = NULL)[1])
  }
  if (is.null(value)) {
    return("NULL")
  }
  paste("a value of class", class(value)[1], "and length", length(value))
}

stop_argument <- function(value, arg, wanted) {
  check_in_memory(value, arg)
  stop_occam("{.arg {arg}} must be {wanted}, not {describe_value(value)}.")
}

is_number <- function(value) {
  is.numeric(value) && length(value) == 1 && !is.na(value)
}

is_plain_vector <- function(value) {
  typeof(value) %in% c("logical", "integer", "double", "character")
}

check_given <- function(value, arg, wanted) {
  if (missing(value)) {
    stop_occam("{.arg {arg}} is missing: give {wanted}.")
  }
}

check_count <- function(value, arg, min = 1) {
  check_given(value, arg, "a whole number")
  whole <- is_number(value) && abs(value) < 2^31 && value == trunc(value)
  if (!whole || value < min) {
    stop_argument(value, arg, paste("a whole number of at least", min))
  }
  as.integer(value)
}

check_number <- function(value, arg, min, max) {
  if (!is_number(value) || value < min || value > max) {
    wanted <- if (max < Inf) {
      paste("from", min, "to", max)
    } else {
      paste("of at least", min)
    }
    stop_argument(value, arg, paste("a number", wanted))
  }
  as.double(value)
}

check_flag <- function(value, arg) {
  if (!isTRUE(value) && !isFALSE(value)) {
    stop_argument(value, arg, "TRUE or FALSE")
  }
  isTRUE(value)
}

# An argument left at its default, the whole of `choices`, means the first.
check_choice <- function(value, choices, arg) {
  if (identical(value, choices)) {
    return(choices[1])
  }
  if (!is.character(value) || length(value) != 1 || !value %in% choices) {
    stop_argument(value, arg, paste("one of", toString(dQuote(choices, FALSE))))
  }
  value[[1]]
}

# As "none", "numbers", "all" or "balanced".
check_scale <- function(scale) {
  if (identical(scale, "all") || identical(scale, "balanced")) {
    return(scale)
  }
  if (!isTRUE(scale) && !isFALSE(scale)) {
    stop_argument(scale, "scale", 'TRUE, FALSE, "all" or "balanced"')
  }
  if (scale) "numbers" else "none"
}

# Whether a user's function can use this argument: it names it in its body, or passes on `...`.
takes_argument <- function(fun, name) {
  formals <- names(formals(args(fun)))
  code <- c(all.names(body(fun)), unlist(lapply(formals(fun), all.names)))
  whole <- is.primitive(fun) ||
    any(code %in% c("UseMethod", "standardGeneric", "match.call", "sys.call"))
  if (name %in% formals) {
    whole || name %in% code
  } else {
    "..." %in% formals && (whole || any(startsWith(code, "..")))
  }
}

stop_swallowed <- function(arg, name, what = name) {
  stop_occam(
    "The function in {.arg {arg}} does not use {.arg {name}}, so {what} would be lost.",
    i = "Have it pass {.arg ...} on to the fit."
  )
}

is_column_name <- function(value) {
  is.character(value) && length(value) == 1
}
