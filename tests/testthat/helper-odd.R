# Each turns a column into an odd one.
odd_columns <- list(
  equal = function(v) rep(7, length(v)),
  zero = function(v) 0 * v,
  missing = function(v) replace(v, sample(length(v), 1), NA),
  all_missing = function(v) rep(NA, length(v)),
  not_a_number = function(v) replace(v, sample(length(v), 1), NaN),
  infinite = function(v) replace(v, sample(length(v), 1), sample(c(-Inf, Inf), 1)),
  largest = function(v) sample(c(-1, 0.5, 1), length(v), TRUE) * .Machine$double.xmax,
  huge = function(v) v * 1e160,
  tiny = function(v) v * 1e-170,
  denormal = function(v) v * 1e-320,
  outlier = function(v) replace(v, 1, 1e45),
  remote = function(v) replace(v, 1, 1e299),
  offset = function(v) v + 1e15,
  negative = function(v) -v,
  tied = function(v) sample(3L, length(v), TRUE),
  extreme_integers = function(v) sample(c(-1L, 1L), length(v), TRUE) * .Machine$integer.max,
  logical = function(v) v > median(v),
  text = function(v) sample(c("dent", "{hail} %s", "caf\u00e9 `a`", "NA"), length(v), TRUE),
  blank = function(v) sample(c("", " ", "a"), length(v), TRUE),
  latin1 = function(v) {
    iconv(sample(c("caf\u00e9", "th\u00e9"), length(v), TRUE), "UTF-8", "latin1")
  },
  invalid = function(v) sample(c("caf\xe9", "tea"), length(v), TRUE),
  bytes = function(v) `Encoding<-`(sample(c("caf\xe9", "tea"), length(v), TRUE), "bytes"),
  one_level = function(v) factor(rep("a", length(v)), c("unused", "a")),
  missing_level = function(v) addNA(factor(sample(c("a", "b", NA), length(v), TRUE))),
  ordered = function(v) ordered(sample(letters[1:3], length(v), TRUE)),
  date = function(v) as.Date("2020-01-01") + round(100 * v),
  time = function(v) .POSIXct(1e9 + v, "UTC"),
  duration = function(v) as.difftime(v, units = "days"),
  list = as.list,
  matrix = function(v) cbind(v, v^2),
  frame = function(v) data.frame(v),
  complex = as.complex,
  raw = function(v) as.raw(round(v))
)

rows_of_case <- function(case, rows) {
  lapply(case, vctrs::vec_slice, rows)
}

with_odd_column <- function(case, kind, j) {
  columns <- as.list(case$x)
  columns[j] <- lapply(columns[j], odd_columns[[kind]])
  replace(case, "x", list(vctrs::new_data_frame(columns, n = length(case$y))))
}

named_as <- function(case, names) {
  replace(case, "x", list(setNames(case$x, names)))
}

# Every kind of oddity once, and then `mixed` cases with several.
odd_cases <- function(seed, mixed) {
  case <- ordinary_case(12, seed)
  withr::local_seed(seed)
  with_x <- function(x) replace(case, "x", list(x))
  kinds <- setNames(nm = names(odd_columns))
  numbers <- kinds[seq_len(match("extreme_integers", kinds))]
  c(
    lapply(setNames(0:3, paste(0:3, "rows")), function(rows) rows_of_case(case, seq_len(rows))),
    list(
      repeated = rows_of_case(case, rep(1, 12)),
      no_columns = with_x(case$x[0]),
      one_column = with_x(case$x[1]),
      wide = with_x(blobs(12, 15)),
      twins = with_x(setNames(case$x[c(1, 1, 1)], names(case$x))),
      as_matrix = with_x(unname(as.matrix(case$x))),
      as_vector = with_x(case$x$x1),
      as_null = with_x(NULL),
      as_list = with_x(as.list(case$x)),
      as_function = with_x(mean),
      as_array = with_x(array(1, c(12, 2, 2))),
      as_dist = with_x(dist(case$x)),
      template_names = named_as(case, c("{x} %s", "`a` + b", "caf\u00e9\n\\")),
      blank_names = named_as(case, c("", NA, " ")),
      equal_names = named_as(case, c("a", "a", "b")),
      reserved_names = named_as(case, c("...", "..1", "if")),
      invalid_names = named_as(case, c("caf\xe9", "b", "c")),
      one_class = replace(case, "class", list(factor(rep("a", 12))))
    ),
    lapply(kinds, with_odd_column, case = case, j = 1),
    all = lapply(kinds, with_odd_column, case = case, j = 1:3),
    y = lapply(numbers, function(kind) replace(case, "y", list(odd_columns[[kind]](case$y)))),
    w = lapply(numbers, function(kind) replace(case, "w", list(odd_columns[[kind]](runif(12))))),
    mixed = replicate(mixed, simplify = FALSE, {
      case$w <- if (runif(1) < 0.5) sample(c(0, 1e-9, 1, 50), 12, TRUE)
      for (j in sample(3, 2)) {
        case <- with_odd_column(case, sample(kinds[seq_len(match("duration", kinds))], 1), j)
      }
      rows_of_case(case, sample(12, sample(4:12, 1), TRUE))
    })
  )
}

has_nan <- function(x) {
  if (isS4(x)) {
    x <- x@x
  }
  if (is.list(x)) {
    return(any(vapply(unclass(x)[setdiff(seq_along(x), match("occam", names(x)))], has_nan, TRUE)))
  }
  is.double(x) && any(is.nan(x))
}

# The `value` of the expression, unless it was refused, and any `fault`: an error or warning that
# is not occam's own, or NaN with no warning.
attempt <- function(expression) {
  fault <- NULL
  warned <- FALSE
  value <- tryCatch(
    withCallingHandlers(expression, warning = function(warning) {
      warned <<- TRUE
      if (!inherits(warning, "occam_warning")) {
        fault <<- conditionMessage(warning)
      }
      invokeRestart("muffleWarning")
    }),
    occam_error = function(error) NULL,
    error = function(error) {
      fault <<- conditionMessage(error)
      NULL
    }
  )
  list(value = value, fault = fault %||% if (!warned && has_nan(value)) "NaN")
}


# The faults of one call on one case, and of what a user may do next with its result.
faults_of <- function(call, case) {
  first <- attempt(withr::with_seed(1, call(case)))
  faults <- c(
    call = first$fault,
    lapply(next_calls(first$value, case), function(use) attempt(use(first$value))$fault)
  )
  # A column that passes through keeps its own NaN.
  unlist(Filter(function(fault) fault != "NaN" || !has_nan(case), as.list(unlist(faults))))
}
