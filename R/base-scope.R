# A formula, a quosure or a function holds on to the environment that it was made in, and saveRDS()
# writes all of that. These give each a scope of its own, with only what it names.

# The expression with `visit` applied to each of its parts, `from` one on, and without the text of
# its source file.
map_parts <- function(expression, visit, ..., from = 1) {
  parts <- as.list(expression)
  if (identical(parts[[1]], quote(`function`))) {
    parts <- parts[1:3]
  }
  filled <- !vapply(parts, rlang::is_missing, TRUE) & !vapply(parts, is.pairlist, TRUE)
  filled <- filled & seq_along(parts) >= from
  parts[filled] <- lapply(parts[filled], visit, ...)
  as.call(parts)
}

# The `functions` and `variables` that some code takes from outside itself.
free_names <- function(code) {
  names <- if (!is.function(code)) all.names(code)
  # Most code binds no name of its own, and findGlobals() takes half a millisecond.
  if (
    length(names) &&
      !any(names %in% c("function", "<-", "=", "<<-", "for", "$", "@", "::", ":::", "~", "quote"))
  ) {
    variables <- all.vars(code, unique = FALSE)
    called <- Filter(function(name) sum(names == name) > sum(variables == name), unique(names))
    return(list(functions = called, variables = unique(variables)))
  }
  # findGlobals() passes over formulas, in which case_when() and the like keep their code.
  opened <- function(part) {
    if (!is.call(part) || rlang::is_quosure(part)) {
      return(if (!is.call(part)) part)
    }
    part <- map_parts(part, opened)
    if (identical(part[[1]], quote(`~`))) {
      part[[1]] <- quote(list)
    }
    part
  }
  code <- if (is.function(code)) {
    as.function(c(formals(code), list(opened(body(code)))), baseenv())
  } else {
    as.function(list(opened(code)), baseenv())
  }
  suppressWarnings(codetools::findGlobals(code, merge = FALSE))
}

# A new environment with what `code` takes from `env`, but for the variables `except`. Code from one
# environment shares one scope, in `copies`, so that functions may call each other.
scope_of <- function(code, env, except = NULL, parent = baseenv(), copies = new.env()) {
  address <- rlang::obj_address(env)
  scope <- copies[[address]] <- copies[[address]] %||% new.env(parent = parent)
  names <- free_names(code)
  for (name in setdiff(names$variables, c(except, "..."))) {
    copy_binding(name, env, scope, "any", copies)
  }
  for (name in names$functions) {
    # R passes over a value of the same name when it looks for a function.
    shadowed <- exists(name, scope, inherits = FALSE) && !is.function(scope[[name]])
    if (shadowed && identical(parent.env(scope), parent)) {
      parent.env(scope) <- new.env(parent = parent)
    }
    copy_binding(name, env, if (shadowed) parent.env(scope) else scope, "function", copies)
  }
  scope
}

copy_binding <- function(name, env, scope, mode, copies) {
  if (exists(name, scope, inherits = FALSE)) {
    return()
  }
  # An argument of the caller may be missing.
  found <- tryCatch(list(get(name, env, mode = mode)), error = function(error) NULL)
  value <- found[[1]]
  if (is.null(found) || identical(value, get0(name, baseenv(), ifnotfound = scope))) {
    return()
  }
  home <- topenv(if (is.function(value)) environment(value) %||% baseenv() else env)
  if (isNamespace(home) && identical(value, get0(name, home, inherits = FALSE))) {
    # A package's code is kept by name, so that the installed version runs.
    fetch <- call("get", name, call("asNamespace", unname(getNamespaceName(home))))
    makeActiveBinding(name, as.function(list(fetch), baseenv()), scope)
  } else {
    scope[[name]] <- value
    scope[[name]] <- self_contained(value, copies)
  }
}

# The value, with a scope of its own for each function and formula in it.
self_contained <- function(value, copies = new.env()) {
  if (isS4(value) || is.environment(value)) {
    return(value)
  }
  if (typeof(value) == "closure") {
    if (isNamespace(environment(value))) {
      return(value)
    }
    value <- utils::removeSource(value)
    environment(value) <- scope_of(value, environment(value), copies = copies)
  } else if (inherits(value, "formula") && is.environment(environment(value))) {
    code <- as.call(c(quote(list), as.list(unclass(value))[-1]))
    # Models look their own functions up from a formula's environment.
    environment(value) <- scope_of(code, environment(value), parent = globalenv())
    return(value)
  } else if (is.list(value) && !is.pairlist(value)) {
    value <- `attributes<-`(lapply(unclass(value), self_contained, copies), attributes(value))
  }
  for (name in names(Filter(is.recursive, attributes(value)))) {
    attr(value, name) <- self_contained(attr(value, name), copies)
  }
  value
}

# An argument that is kept for later, when the columns are not yet known. `columns` are some that
# are. What is not found now is looked for in the workspace then.
portable_quosure <- function(quosure, columns = NULL, operators = elementwise) {
  env <- rlang::quo_get_env(quosure)
  if (rlang::quo_is_missing(quosure) || identical(env, emptyenv())) {
    return(quosure)
  }
  settle <- function(part, operand) {
    if (is.name(part) && operand && is_operand_column(as.character(part), env)) {
      columns <<- c(columns, as.character(part))
    }
    if (rlang::is_quosure(part)) {
      return(portable_quosure(part, columns, operators))
    }
    if (rlang::is_call(part, c("$", "[["))) {
      part <- settled_field(part, env)
    }
    if (is.call(part)) {
      map_parts(part, settle, rlang::is_call(part, operators))
    } else {
      self_contained(part)
    }
  }
  code <- settle(rlang::quo_get_expr(quosure), TRUE)
  if (is.name(code) && as.character(code) %in% columns) {
    return(rlang::new_quosure(code, globalenv()))
  }
  rlang::new_quosure(code, scope_of(code, env, columns, globalenv()))
}

# An operand is a column, unless the environment has a few plain values of that name.
is_operand_column <- function(name, env) {
  value <- tryCatch(get(name, env), error = function(error) NULL)
  !is.atomic(value) || is.null(value) || length(value) > 100
}

# `.data$x` is a column, and `limits$high` is one value of a list that need not be kept whole.
settled_field <- function(call, env) {
  if (identical(call[[2]], quote(.data))) {
    return(as.name(if (rlang::is_call(call, "$")) call[[3]] else eval(call[[3]], env)))
  }
  fixed <- rlang::is_call(call, "$") || !is.language(call[[3]])
  value <- if (fixed) {
    tryCatch(rlang::eval_tidy(call, list(), env), error = function(error) NULL)
  }
  if (is.null(value) || is.language(value)) call else value
}

# Base R's functions that work row by row, and so need no trial.
elementwise <- c(
  "(",
  "+",
  "-",
  "*",
  "/",
  "^",
  "%%",
  "%/%",
  "<",
  "<=",
  ">",
  ">=",
  "==",
  "!=",
  "&",
  "|",
  "!",
  "I",
  "abs",
  "sqrt",
  "exp",
  "log",
  "log1p",
  "log2",
  "log10",
  "floor",
  "ceiling",
  "round",
  "pmin",
  "pmax",
  "ifelse",
  "is.na"
)
