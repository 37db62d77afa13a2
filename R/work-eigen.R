#' Work through eigenvalues and eigenvectors
#'
#' `work_eigen()` expands the characteristic equation of a square matrix, finds its roots, and
#' solves for each eigenvector. The matrix need not be symmetric, and its roots may be repeated or
#' complex. Above 4 rows, only the first vector is solved in full.
#'
#' @param x A square numeric matrix or data frame, of at most 10 rows.
#' @param ... Must be empty.
#' @return A [working][workings]. Its `answer` is as from [eigen()].
#' @seealso [work_pca()] and [work_svd()], which take the same steps.
#' @concept eigenvalues and eigenvectors
#' @examples
#' work_eigen(rbind(c(4, 1), c(2, 3)))
#' @export
work_eigen <- function(x, ...) {
  check_dots(...)
  x <- work_points(x, "eigen")
  if (nrow(x) != ncol(x)) {
    stop_occam(
      "Only a square matrix has eigenvalues, and {.arg x} is {nrow(x)} by {ncol(x)}.",
      i = "{.fn work_svd} takes any shape."
    )
  }
  found <- eigen(unname(x))
  steps <- c(
    list(say("Call the matrix {math('A')}."), matrix = matrix_table(x, " ")),
    eigen_solution(x, found$values, found$vectors, "A"),
    list(eigenvectors = eigen_table(found, colnames(x)))
  )
  new_working(found, steps, tied = any(vapply(found$values, root_count, 0, found$values) > 1))
}

# A row for each eigenvalue, with its vector.
eigen_table <- function(found, names) {
  vectors <- t(without_dust(found$vectors, 1))
  if (is.complex(vectors)) {
    vectors <- array(complex_number(vectors), dim(vectors))
  }
  matrix_table(name_matrix(vectors, complex_number(found$values), names), "eigenvalue")
}

# As shown_number(), for numbers that may be complex.
complex_number <- function(values) {
  parts <- matrix(shown_number(c(Re(values), abs(Im(values)))), ncol = 2)
  signs <- ifelse(c(Im(values)) < 0, " - ", " + ")
  both <- sub("^0 ([+] |(-) )", "\\2", paste0(parts[, 1], signs, sub("^1$", "", parts[, 2]), "i"))
  ifelse(parts[, 2] == "0", parts[, 1], both)
}

complex_term <- function(values) {
  shown <- complex_number(values)
  ifelse(grepl("[-+]", shown), paste0("(", shown, ")"), shown)
}

complex_tuple <- function(values) {
  tuple(complex_number(values))
}

root_count <- function(value, values) {
  sum(Mod(values - value) <= 1e-7 * Mod(value) + 1e-13 * max(Mod(values)))
}

# Each coefficient with its symbol, as in "2 v1 - v2".
linear_sum <- function(coefficients, symbols) {
  terms <- trimws(paste(complex_term(coefficients), symbols))[complex_number(coefficients) != "0"]
  terms <- sub("^1 ", "", sub("^[(]-1[)] ", "-", terms))
  terms <- sub("^[(](-[0-9.]+)[)]", "\\1", terms)
  if (length(terms)) gsub("+ -", "- ", paste(terms, collapse = " + "), fixed = TRUE) else "0"
}

# A determinant, expanded along its first row.
determinant_sum <- function(x) {
  if (nrow(x) == 1) {
    return(complex_number(x))
  }
  minors <- vapply(seq_len(nrow(x)), FUN.VALUE = "", function(j) {
    minor <- x[-1, -j, drop = FALSE]
    if (nrow(x) == 2) {
      complex_term(minor)
    } else if (nrow(x) == 3) {
      paste0("(", determinant_sum(minor), ")")
    } else {
      term(rounded_determinant(minor))
    }
  })
  signs <- c("", rep_len(c(" - ", " + "), nrow(x) - 1))
  paste0(signs, complex_term(x[1, ]), " x ", minors, collapse = "")
}

rounded_determinant <- function(x) {
  without_dust(det(x), prod(apply(abs(x), 1, max)))
}

# The paragraphs that lead from `x`, which is called `name`, to all its eigen`values` and to the
# `vectors` of the first of them. The vectors are given so that the signs are those of the answer.
eigen_solution <- function(x, values, vectors, name) {
  x <- unname(x)
  values <- without_dust(values, max(abs(x)))
  solved <- seq_len(if (nrow(x) > 4) 1 else ncol(vectors))
  c(
    root_steps(x, values, name),
    list(say(
      "An eigenvector {math('v')} solves {math(paste0('(', name, ' - lambda I) v = 0'))}.
       Any multiple does too, so the length is set to 1, and the sign is free."
    )),
    do.call(c, lapply(solved, function(j) vector_steps(x, values, j, unname(vectors[, j])))),
    if (length(solved) < ncol(vectors)) list("The other vectors are found in the same way.")
  )
}

root_steps <- function(x, values, name) {
  size <- nrow(x)
  minors <- lapply(seq_len(size), function(order) {
    utils::combn(size, order, function(at) x[at, at, drop = FALSE], simplify = FALSE)
  })
  parts <- lapply(minors, vapply, rounded_determinant, 0)
  sums <- vapply(parts, clean_sum, 0)
  opening <- say(
    "The eigenvalues {math('lambda')} solve the characteristic equation
     {math(paste0('det(', name, ' - lambda I) = 0'))}."
  )
  roots <- say("That gives {math(complex_number(values))}.")
  if (!all(is.finite(sums)) || size == 1) {
    return(list(c(opening, roots)))
  }
  powers <- c(paste0("lambda^", size:2), "lambda", "")
  # One at a time, since the coefficients are in different units and none is negligible.
  terms <- unlist(Map(linear_sum, c(1, sums * (-1)^seq_len(size)), powers))
  polynomial <- gsub("+ -", "- ", paste(terms[terms != "0"], collapse = " + "), fixed = TRUE)
  if (size == 2) {
    return(list(c(opening, quadratic_roots(x, sums, polynomial, values))))
  }
  coefficients <- lapply(seq_len(size), function(order) {
    working <- if (order == size) {
      determinant_sum(x)
    } else if (order == 2) {
      sum_of(paste0("(", vapply(minors[[2]], determinant_sum, ""), ")"))
    } else {
      sum_of(term(parts[[order]]))
    }
    say(
      if (order == 1) {
        "The trace is"
      } else if (order < size) {
        "The determinants of {order} rows and the same {order} columns add up to"
      } else {
        "The determinant is"
      },
      "{sum_equals(working, sums[order])}."
    )
  })
  ending <- say(
    "With alternating signs these are the coefficients: {sum_equals(polynomial, 0)}. Solve it by
     trial or with a calculator.",
    "{roots}",
    "As a check, they add up to the trace: {sum_equals(sum_of(complex_term(values)), sums[1])}."
  )
  c(list(opening), coefficients, list(ending))
}

quadratic_roots <- function(x, sums, polynomial, values) {
  shown <- shown_number(diag(x))
  product <- sprintf(
    "(%s - lambda)(%s - lambda) - %s x %s",
    shown[1],
    shown[2],
    term(x[3]),
    term(x[2])
  )
  formula <- sprintf(
    "lambda = (%s +/- sqrt(%s - 4 x %s)) / 2",
    shown_number(sums[1]),
    squares_of(sums[1]),
    term(sums[2])
  )
  say(
    "Here that is {sum_equals(paste(product, '=', polynomial), 0)}. So {math(formula)}, which gives
     {math(complex_number(values))}."
  )
}

# Which entries of a solution of `m` v = 0 are `free`, and the `weights` that give all from those.
free_entries <- function(m, vector, repeats) {
  parts <- svd(m)
  count <- max(1, min(repeats, sum(parts$d <= 1e-7 * parts$d[1])))
  basis <- if (count == 1) cbind(vector) else parts$v[, nrow(m) + 1 - seq_len(count)]
  basis <- without_dust(basis, 1e4)
  # A textbook leaves the last entries free, if it can.
  last <- rev(seq_len(nrow(m)))
  free <- sort(last[qr(t(basis)[, last, drop = FALSE])$pivot[seq_len(count)]])
  list(free = free, weights = basis %*% solve(basis[free, , drop = FALSE]))
}

vector_steps <- function(x, values, j, vector) {
  m <- without_dust(x - diag(values[j], nrow(x)), max(abs(x)))
  symbols <- paste0("v", seq_along(vector))
  equations <- math(paste(apply(m, 1, linear_sum, symbols), "= 0"))
  repeats <- root_count(values[j], values)
  found <- free_entries(m, vector, repeats)
  free <- found$free
  raw <- without_dust(vector / vector[free][which.max(Mod(vector[free]))], 1)
  size <- sqrt(sum(Mod(raw)^2))
  squares <- if (any(Im(raw) != 0)) paste0("|", complex_number(raw), "|^2") else squares_of(Re(raw))
  turned <- max(Mod(raw / size - vector)) > 1e-6
  list(say(
    "For {math(paste('lambda =', complex_number(values[j])))} the equations are {equations}.",
    if (length(free) > 1) {
      "The root is repeated and {length(free)} entries are free, so this is one choice of many."
    } else if (repeats > 1) {
      "The root is repeated but only one entry is free, so its vectors are all in one direction."
    },
    "Put {sum_equals(symbols[free], complex_number(raw[free]))}.",
    if (length(free) < length(raw)) "Then {solved_entries(m, found, raw, symbols)}.",
    "The length of {math(complex_tuple(raw))} is
     {sum_equals(paste0('sqrt(', sum_of(squares), ')'), size)}, and dividing by it gives
     {math(complex_tuple(raw / size))}.",
    if (turned) "Its multiple {math(complex_tuple(vector))} is the one used from here on."
  ))
}

# One unknown takes a division, two take Cramer's rule, and more take elimination.
solved_entries <- function(m, found, raw, symbols) {
  rest <- seq_along(raw)[-found$free]
  sums <- if (length(found$free) > 1 || length(rest) > 2) {
    apply(found$weights[rest, , drop = FALSE], 1, linear_sum, symbols[found$free])
  } else {
    choices <- utils::combn(nrow(m), length(rest), simplify = FALSE)
    sizes <- vapply(choices, function(rows) prod(svd(m[rows, rest, drop = FALSE])$d), 0)
    rows <- choices[[which.max(sizes >= 1e-6 * max(sizes))]]
    left <- m[rows, rest, drop = FALSE]
    vapply(seq_along(rest), FUN.VALUE = "", function(j) {
      top <- replace(left, col(left) == j, -m[rows, found$free])
      if (length(rest) == 1) {
        paste(complex_term(top), "/", complex_term(left))
      } else {
        sprintf("(%s) / (%s)", determinant_sum(top), determinant_sum(left))
      }
    })
  }
  method <- if (length(rest) == 2 && length(raw) == 3) {
    say("by Cramer's rule on equations {rows}, ")
  } else if (length(raw) > 2) {
    "by elimination, "
  }
  say("{method}{sum_equals(paste(symbols[rest], '=', sums), complex_number(raw)[rest])}")
}
