#' @rdname work_pca
#' @export
work_svd <- function(x, rank = NULL, ...) {
  check_dots(...)
  x <- work_points(x, "fit_pca")
  rank <- check_count(rank %||% min(dim(x)), "rank")
  if (rank > min(dim(x))) {
    stop_occam("{.arg rank} can be at most {min(dim(x))}, the shorter side of {.arg x}.")
  }
  parts <- svd(x, rank, rank)
  kept <- seq_len(rank)
  product <- name_matrix(parts$u %*% (parts$d[kept] * t(parts$v)), rownames(x), colnames(x))
  tied <- any(near(parts$d[-1], parts$d[-length(parts$d)]))
  terms <- sprintf("%s u%d v%2$d'", shown_number(parts$d[kept]), kept)
  cross <- crossprod(x)
  values <- without_dust(parts$d^2, max(cross))
  first <- sum_of(paste(term(parts$d[kept]), "x", term(parts$u[1, ]), "x", term(parts$v[1, ])))
  steps <- rlang::list2(
    say(
      "In {math(\"X = U D V'\")}, {math('V')} holds the eigenvectors of {math(\"A = X'X\")}, and
       {math('D')} the roots of its eigenvalues. Each entry of {math('A')} adds the products of two
       columns."
    ),
    entries = entry_table(cross, function(i, j) column_products(x, i, j)),
    cross_product = matrix_table(cross, " "),
    !!!eigen_solution(cross, c(values, numeric(ncol(x) - length(values))), parts$v, "A"),
    values = new_frame(
      component = seq_along(parts$d),
      eigenvalue = parts$d^2,
      working = math(paste0("sqrt(", shown_number(values), ")")),
      singular_value = parts$d
    ),
    v = matrix_table(name_matrix(parts$v, colnames(x), paste0("v", kept)), " "),
    say(
      "Each column of {math('U')} is {math('X v / d')}. Reversing the signs of both {math('u')} and
       {math('v')} changes nothing.",
      if (any(values[kept] == 0)) {
        "Where {math('d = 0')}, any unit vector at right angles to the others serves."
      },
      if (tied) "Two singular values tie, so any rotation of their vectors serves as well."
    ),
    left_vectors = left_vector_table(x, parts, which(values[kept] > 0)),
    u = matrix_table(name_matrix(parts$u, rownames(x), paste0("u", kept))),
    say(
      "The nearest matrix of rank {rank} is {math(sum_of(terms))}. Its first entry is
       {sum_equals(first, without_dust(product[1], parts$d[1]))}.",
      if (rank == length(values)) {
        "No singular value is left out, so it equals {math('X')}."
      } else {
        "Its squared error is the sum of the eigenvalues left out:
         {sum_equals(sum_of(squares_of(parts$d[-kept])), sum(values[-kept]))}."
      }
    ),
    product = matrix_table(product)
  )
  new_working(
    parts,
    c(steps, if (nrow(x) == ncol(x)) square_steps(x)),
    list(scene(paste("Rows, and their approximation of rank", rank), x, 1L, NULL, x, product)),
    tied
  )
}

left_vector_table <- function(x, parts, components) {
  if (length(components) == 0) {
    return(NULL)
  }
  at <- pairs_across(components, seq_len(nrow(x)))
  sums <- apply(at, 1, function(cell) products_of(x[cell[2], ], parts$v[, cell[1]], 4))
  new_frame(
    vector = paste0("u", at[, 1]),
    row = rownames(x)[at[, 2]],
    working = math(paste0("(", sums, ") / ", shown_number(parts$d)[at[, 1]])),
    entry = parts$u[at[, 2:1, drop = FALSE]]
  )
}

square_steps <- function(x) {
  found <- eigen(unname(x))
  rlang::list2(
    say(
      "{math('X')} is square, so it has eigenvalues of its own.",
      if (isSymmetric(unname(x))) "As it is symmetric, the singular values are their sizes.",
      if (is.complex(found$values)) "They are complex."
    ),
    !!!eigen_solution(x, found$values, found$vectors, "X"),
    eigenvectors = if (!is.complex(found$values)) eigen_table(found, colnames(x))
  )
}
