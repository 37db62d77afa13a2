# A user's R expression in SQL. Only functions that can be given R's own meaning are translated, and
# any other is refused by name. A value is a list of its `sql` and its `type`: "number", "flag" or
# "text". A `label` is one that factor() has wrapped, and takes no arithmetic.

sql_value <- function(sql, type = "number") {
  list(sql = sql, type = type)
}

stop_no_sql <- function(code) {
  stop_occam(
    "{.code {shorten(deparse1(code), 60)}} has no SQL, so it needs these rows in memory.",
    i = "Use {.code dplyr::collect()}, or compute it in the table with {.fn dplyr::mutate}."
  )
}

column_value <- function(query, name) {
  if (is_categorical(database_kind(name, query))) {
    return(sql_value(sql_cast(query, query$sql[[name]], "text"), "text"))
  }
  sql_value(only_finite(query, read_sql_numbers(query, name)))
}

# `columns` are values, by name. Any other name is a constant in `env`.
sql_expression <- function(query, code, columns, env) {
  if (rlang::is_quosure(code)) {
    return(sql_expression(query, rlang::quo_get_expr(code), columns, rlang::quo_get_env(code)))
  }
  if (!any(all.vars(code) %in% names(columns))) {
    return(constant_value(query, evaluate_in(code, NULL, env), code))
  }
  if (is.name(code)) {
    return(columns[[as.character(code)]])
  }
  fun <- try_call(code[[1]], NULL, env)
  # A function of the user's may have the name of one of R's.
  if (!is.function(fun) || !(is.primitive(fun) || isNamespace(environment(fun)))) {
    stop_no_sql(code)
  }
  name <- rlang::call_name(code) %||% ""
  part <- function(code) sql_expression(query, code, columns, env)
  found <- if (name %in% names(sql_forms)) {
    sql_forms[[name]](query, code, part, env)
  } else if (all(names(code) %in% c("", "x", "base", "test", "yes", "no"))) {
    sql_call(query, name, lapply(as.list(code)[-1], part))
  }
  found %||% stop_no_sql(code)
}

constant_value <- function(query, value, code) {
  value <- if (inherits(value, "Date")) as.double(value) else value
  value <- if (is.integer(value) || identical(value, NA)) as.double(value) else value
  sql <- if (length(value) == 1) sql_values(query, value)
  type <- if (is.logical(value)) {
    "flag"
  } else if (is.numeric(value)) {
    "number"
  } else {
    "text"
  }
  if (identical(sql, "NULL") && type == "number") {
    sql <- sql_cast(query, sql, "double")
  }
  sql_value(sql %||% stop_no_sql(code), type)
}

# The value's SQL as that `type`, or NULL if R would not make it one.
sql_as <- function(value, type, query) {
  x <- value$sql
  switch(
    paste(value$type, type, if (isTRUE(value$label)) "label"),
    "flag number " = translate(query, ~ case_when(x ~ 1, !x ~ 0)),
    "number flag " = translate(query, ~ x != 0),
    "number number " = ,
    "flag flag " = ,
    "text text " = x
  )
}

sql_call <- function(query, name, values) {
  types <- vapply(values, `[[`, "", "type")
  if (name %in% c("(", "I")) {
    return(values[[1]])
  }
  if (name %in% c("ifelse", "if_else") && length(values) == 3) {
    return(sql_choice(query, values))
  }
  takes <- if (name %in% c("&", "|", "!")) {
    "flag"
  } else if (name %in% c("==", "!=", "is.na") && all(types == "text")) {
    "text"
  } else {
    "number"
  }
  sql <- lapply(values, sql_as, takes, query)
  formula <- if (all(lengths(sql) == 1) && length(sql) <= 2) {
    rlang::exec(if (length(sql) == 1) unary_formula else binary_formula, name, !!!unname(sql))
  }
  if (is.null(formula)) {
    return(NULL)
  }
  flag <- name %in% c("&", "|", "!", "<", "<=", ">", ">=", "==", "!=", "is.na")
  found <- translate(query, formula)
  if (flag) sql_value(found, "flag") else sql_value(sql_cast(query, found, "double"))
}

# Outside a function's domain some engines stop, where R gives NaN.
unary_formula <- function(name, x) {
  switch(
    name,
    "+" = ,
    as.numeric = ,
    as.double = ~ 1 * x,
    "-" = ~ -x,
    "!" = ~ !x,
    is.na = ~ is.null(x),
    abs = ~ abs(x),
    floor = ~ floor(x),
    ceiling = ~ -floor(-x),
    sqrt = ~ if (x >= 0) sqrt(x),
    exp = ~ case_when(x < -700 ~ 0, x <= 700 ~ exp(x)),
    log = ~ if (x > 0) log(x),
    log1p = ~ if (x > -1) log(1 + x),
    log2 = ~ if (x > 0) log(x) / log(2),
    log10 = ~ if (x > 0) log(x) / log(10)
  )
}

binary_formula <- function(name, x, y) {
  if (name %in% c("+", "-", "*", "&", "|", "<", "<=", ">", ">=", "==", "!=")) {
    return(stats::as.formula(call("~", call(name, quote(x), quote(y)))))
  }
  switch(
    name,
    "/" = ~ if (y != 0) x / y,
    "^" = ~ if (x > 0 | (y == floor(y) & (x < 0 | y >= 0)) | (x == 0 & y > 0)) x^y,
    "%/%" = ~ if (y != 0) floor(x / y),
    "%%" = ~ if (y != 0) x - y * floor(x / y),
    log = ~ if (x > 0 & y > 0 & y != 1) log(x) / log(y),
    pmin = ~ case_when(x <= y ~ x, x > y ~ y),
    pmax = ~ case_when(x >= y ~ x, x < y ~ y)
  )
}

sql_choice <- function(query, values) {
  types <- c(values[[2]]$type, values[[3]]$type)
  type <- if (types[1] == types[2]) types[1] else "number"
  sql <- Map(sql_as, values, c("flag", type, type), list(query))
  if (all(lengths(sql) == 1)) {
    sql_value(translate(query, ~ case_when(sql[[1]] ~ sql[[2]], !sql[[1]] ~ sql[[3]])), type)
  }
}

# The call's result, if its first argument had these `values`.
call_at <- function(code, values, env) {
  code[[2]] <- values
  suppressWarnings(evaluate_in(code, NULL, env))
}

constant_argument <- function(code, name, fun, env) {
  try_call(match.call(fun, code)[[name]], NULL, env)
}

sql_labelled <- function(query, code, part, env) {
  renames <- !is.null(code$labels) ||
    (length(code) > 3 && !all(nzchar(rlang::names2(code)[-(1:3)])))
  if (!renames) c(part(code[[2]])[c("sql", "type")], label = TRUE)
}

sql_within <- function(query, code, part, env) {
  x <- part(code[[2]])
  set <- try_call(code[[3]], NULL, env)
  listed <- lapply(set[!is.na(set)], constant_value, query = query, code = code)
  if (length(listed) && all(vapply(listed, `[[`, "", "type") == x$type) && !anyNA(set)) {
    sql <- toString(vapply(listed, `[[`, "", "sql"))
    sql_value(sprintf("COALESCE(%s IN (%s), FALSE)", x$sql, sql), "flag")
  }
}

# R labels each break and a point below it, whichever ends its bands include.
sql_cut <- function(query, code, part, env) {
  x <- sql_as(part(code[[2]]), "number", query)
  breaks <- constant_argument(code, "breaks", cut.default, env)
  if (is.null(x) || !is.numeric(breaks) || length(breaks) < 2) {
    return(NULL)
  }
  at <- sort(c(breaks[is.finite(breaks)], largest_number))
  below <- c(at[1] - abs(at[1]) - 1, at[-1] / 2 + at[-length(at)] / 2)
  labels <- call_at(code, c(rbind(below, at)), env)
  tests <- c(rbind(translate(query, ~ x < at), translate(query, ~ x <= at)))
  results <- sql_values(query, if (is.factor(labels)) labels else as.double(labels))
  last <- c(results[-1] != results[-length(results)], TRUE)
  sql_value(
    sql_case(query, NULL, tests[last], results[last]),
    if (is.factor(labels)) "text" else "number"
  )
}

# Between its knots each column of a basis is a polynomial, which a few of its values fix.
sql_basis <- function(query, code, part, env) {
  x <- sql_as(part(code[[2]]), "number", query)
  given <- lapply(as.list(code)[-(1:2)], try_call, NULL, env)
  knots <- sort(unique(c(given$knots, given$Boundary.knots)))
  middle <- c(given$coefs$alpha, given$center, 0)[1]
  spread <- c(sqrt(given$coefs$norm2[3] / given$coefs$norm2[2]), given$scale, 1)[1]
  if (is.null(x) || is.list(given$coefs[[1]]) || any(vapply(given, is.null, TRUE))) {
    return(NULL)
  }
  ends <- if (length(knots)) knots else middle
  reach <- if (length(knots)) diff(range(knots)) else spread
  ends <- if (length(knots)) {
    c(ends[1] - reach, ends, max(ends) + reach)
  } else {
    ends + c(-1, 1) * reach
  }
  degree <- given$degree %||% if (length(knots)) 3 else NCOL(call_at(code, ends, env))
  nodes <- cos(pi * (0:degree + 0.5) / (degree + 1))
  pieces <- lapply(seq_along(ends)[-1], function(i) {
    center <- mean(ends[i - 0:1])
    half <- ends[i] - center
    terms <- solve(outer(nodes, 0:degree, "^"), unclass(call_at(code, center + half * nodes, env)))
    along <- translate(query, ~ (x - center) / half)
    Reduce(
      function(sum, power) translate(query, ~ terms[power, ] + along * sum),
      degree:1,
      sql_numbers(query, terms[degree + 1, ])
    )
  })
  sql_value(apply(do.call(rbind, pieces), 2, sql_bins, query = query, number = x, cuts = knots))
}

# The functions whose other arguments are constants. Each gets the call, and `part` to translate an
# argument. It gives a value, or NULL.
sql_forms <- list(
  factor = sql_labelled,
  as.factor = sql_labelled,
  ordered = sql_labelled,
  relevel = sql_labelled,
  "%in%" = sql_within,
  cut = sql_cut,
  poly = sql_basis,
  ns = sql_basis,
  bs = sql_basis,
  scale = sql_basis
)

# The one of `results` that goes with the value's place among some `levels`.
sql_by_value <- function(query, value, levels, results) {
  if (value$type == "text") {
    return(sql_lookup(query, value$sql, sql_text(query, levels), results))
  }
  x <- sql_as(value[c("sql", "type")], "number", query)
  sql_lookup(query, x, sql_values(query, label_values(levels)), results)
}

# An outcome as a number. If it has `classes`, the second is the event.
sql_outcome <- function(query, response, classes) {
  names <- intersect(all.vars(response), names(query$first))
  if (length(classes) && rlang::quo_is_symbol(response)) {
    return(sql_by_label(query, names, classes, function(values) {
      match_codes(values, names, classes) - 1
    }))
  }
  columns <- lapply(stats::setNames(nm = names), column_value, query = query)
  sql_as(sql_expression(query, response, columns, baseenv()), "number", query) %||%
    stop_no_sql(response)
}
