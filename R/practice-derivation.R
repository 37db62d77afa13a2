# A solution's arithmetic is written once, as R. derived() both evaluates it and spells it out with
# the numbers put in, so the key and its working cannot disagree.

# The value of `expression`. Its `steps` are those of the derived values that it uses, and then its
# own: a sentence, or a table where there are several values.
derived <- function(label, expression, rows = NULL) {
  expression <- substitute(expression)
  scope <- parent.frame()
  value <- eval(expression, scope)
  used <- lapply(all.vars(expression), function(name) attr(get0(name, scope), "steps"))
  formula <- spelled(expression, scope, "alone")
  shown <- shown_number(value)
  step <- if (length(value) == 1) {
    list(paste0(label, ": ", sum_equals(formula, shown), "."))
  } else {
    table <- new_frame(" " = rows %||% names(value), working = math(formula), value = shown)
    list(paste0(label, ":"), structure(table, caption = label))
  }
  structure(c(value), steps = unique(c(do.call(c, used), step)))
}

# A `value` that follows from a sentence, with no arithmetic. `from` lists the values behind it.
reasoned <- function(value, sentence, from = list()) {
  structure(c(value), steps = unique(c(do.call(c, lapply(from, attr, "steps")), sentence)))
}

# The same, for a value that a working has just found.
stated <- function(what, value) {
  reasoned(value, paste0(what, " is ", shown_number(value), "."))
}

# The text of an expression, with one string for each of its values. Its `place` is "alone", a
# "term" of a sum, or a "factor", which binds so tightly that a sum there needs brackets.
spelled <- function(expression, scope, place) {
  operator <- if (is.call(expression)) as.character(expression[[1]])[1] else ""
  part <- function(i, place) spelled(expression[[i]], scope, place)
  enclosed <- function(text) if (place == "factor") paste0("(", text, ")") else text
  if (operator %in% c("+", "-") && length(expression) == 3) {
    first <- part(2, if (place == "alone") "alone" else "term")
    return(paste(first, operator, part(3, if (operator == "+") "term" else "factor")))
  }
  switch(
    operator,
    "-" = paste0("-", part(2, "factor")),
    "*" = paste(part(2, "factor"), "x", part(3, "factor")),
    "/" = paste(part(2, "factor"), "/", part(3, "factor")),
    "^" = paste0(part(2, "factor"), "^", part(3, "factor")),
    "(" = paste0("(", part(2, "alone"), ")"),
    abs = paste0("|", part(2, "alone"), "|"),
    log = paste0("ln(", part(2, "alone"), ")"),
    exp = ,
    sqrt = paste0(operator, "(", part(2, "alone"), ")"),
    min = ,
    max = {
      values <- unlist(lapply(seq_along(expression)[-1], part, "alone"))
      paste0(operator, "(", toString(values), ")")
    },
    sum = enclosed(paste(part(2, "term"), collapse = " + ")),
    mean = {
      values <- part(2, "term")
      enclosed(paste(bracketed_sum(values, Inf), "/", length(values)))
    },
    (if (place == "alone") shown_number else term)(eval(expression, scope))
  )
}
