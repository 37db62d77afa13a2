# A square matrix as a question prints it.
square_table <- function(x, names = paste0("x", seq_len(ncol(x)))) {
  matrix_table(name_matrix(x, names, names), " ")
}

# A 2 by 2 matrix of small whole numbers, whose eigenvalues are real and differ.
draw_square <- function(symmetric = FALSE) {
  off <- pick(1:4, 2, replace = TRUE)
  diagonal <- pick(4:12, 2)
  matrix(c(diagonal[1], off[1], off[if (symmetric) 1 else 2], diagonal[2]), 2)
}

# Unit vectors with short decimals.
draw_direction <- function() {
  sample(pick(list(c(0.6, 0.8), c(0.28, 0.96)))[[1]]) * c(1, pick(c(-1, 1)))
}

# The roots of an eigenvalue's quadratic, the larger first.
roots_of_trace <- function(trace, determinant) {
  gap <- trace^2 - 4 * determinant
  if (gap < 0) c(NA, NA) else (trace + c(1, -1) * sqrt(gap)) / 2
}

matrix_words <- function(x) {
  say("the matrix with the rows {apply(x, 1, tuple)}")
}

questions_algebra <- list(
  eigen = calculations(
    "Eigenvalues and eigenvectors",
    NULL,
    work_eigen(rbind(c(4, 1), c(2, 3))),
    larger_eigenvalue = function() {
      x <- draw_square()
      working <- worked("eigen", x = x)
      roots <- working$answer$values
      posed(
        say("Find the larger eigenvalue of {matrix_words(x)}."),
        stated("The larger eigenvalue", roots[1]),
        "taken the smaller root" = roots[2],
        "taken the larger number on the diagonal" = max(diag(x)),
        "not halved in the quadratic formula" = 2 * roots[1],
        "added the two products of the determinant" = roots_of_trace(
          sum(diag(x)),
          x[1] * x[4] + x[2] * x[3]
        )[1],
        "lost the sign of the trace" = -roots[2],
        working = working,
        "given the trace, which is the sum of both" = sum(roots),
        bounds = c(0, Inf)
      )
    },
    eigenvector_ratio = function() {
      x <- draw_square()
      roots <- eigen(x)$values
      root <- derived(
        "The larger eigenvalue",
        (x[1] + x[4] + sqrt((x[1] - x[4])^2 + 4 * x[2] * x[3])) / 2
      )
      posed(
        say("For its larger eigenvalue, {matrix_words(x)} has the eigenvector (1, t). Find t."),
        derived(
          say("The first row gives {x[1]} + {x[3]}t = {shown_number(root)}, so t is"),
          (root - x[1]) / x[3]
        ),
        "used the smaller eigenvalue" = (roots[2] - x[1]) / x[3],
        "turned the ratio upside down" = x[3] / (root - x[1]),
        "lost a sign in solving" = (x[1] - root) / x[3],
        "used a column of the matrix, not a row" = (root - x[1]) / x[2],
        "given the eigenvalue" = root
      )
    },
    rebuilt_entry = function() {
      values <- sort(pick(2:15, 2), decreasing = TRUE)
      first <- draw_direction()
      second <- c(-first[2], first[1])
      posed(
        say(
          "A symmetric 2 by 2 matrix has the eigenvalues {values}, with the unit eigenvectors
          {tuple(first)} and {tuple(second)} in that order. Find the entry off its diagonal."
        ),
        derived(
          "Each eigenvalue times the two entries of its vector",
          values[1] * first[1] * first[2] + values[2] * second[1] * second[2]
        ),
        "paired each eigenvalue with the other vector" = -diff(values) * prod(second),
        "used only the first eigenvalue" = values[1] * prod(first),
        "found the first entry of the diagonal" = sum(values * first^2),
        "lost a minus sign in a vector" = sum(values) * abs(prod(first)),
        "used the square roots of the eigenvalues" = -diff(sqrt(values)) * prod(first)
      )
    },
    remaining_eigenvalue = function() {
      values <- pick(2:12, 3)
      trace <- sum(values)
      determinant <- prod(values)
      rest <- derived("The other two add up to", trace - values[1])
      product <- derived("They multiply to", determinant / values[1])
      posed(
        say(
          "A 3 by 3 matrix has a trace of {trace} and a determinant of {determinant}. One eigenvalue
          is {values[1]}. Find the larger of the other two."
        ),
        derived("The larger root", (rest + sqrt(rest^2 - 4 * product)) / 2),
        "taken the smaller root" = min(values[-1]),
        "stopped at their sum" = rest,
        "stopped at their product" = product,
        "taken the two to be equal" = rest / 2,
        "not halved in the quadratic formula" = 2 * max(values[-1])
      )
    }
  ),
  svd = calculations(
    "The singular value decomposition",
    NULL,
    work_svd(rbind(c(3, 1), c(1, 3), c(2, 0)), rank = 1),
    singular_value = function() {
      x <- unname(draw_points(3, values = -2:4))
      working <- worked("svd", x = x)
      d <- working$answer$d
      posed(
        say("Find the larger singular value of {matrix_words(x)}."),
        stated("The larger singular value", d[1]),
        "not taken the square root of the eigenvalue" = d[1]^2,
        "taken the smaller one" = d[2],
        "centred the columns first" = svd(scale(x, scale = FALSE))$d[1],
        "taken the length of the longer column" = sqrt(max(colSums(x^2))),
        "taken the root of the sum of all the squares" = sqrt(sum(x^2)),
        working = working
      )
    },
    rank_one_error = function() {
      x <- unname(draw_points(2, values = -3:6))
      working <- worked("svd", x = x, rank = 1)
      d <- working$answer$d
      posed(
        say(
          "Take the best approximation of rank one to {matrix_words(x)}. Find the sum of the squared
          errors of its four entries."
        ),
        derived("That is the square of the singular value that is left out", d[2]^2),
        "not squared the singular value" = d[2],
        "left out the larger singular value" = d[1]^2,
        "found the share that is lost" = d[2]^2 / sum(d^2),
        "averaged the squared errors" = d[2]^2 / 4,
        working = working
      )
    }
  ),
  products = calculations(
    "Low-rank products and projections",
    NULL,
    work_svd(rbind(c(3, 1), c(1, 3)), rank = 1),
    low_rank_entry = function() {
      d <- sort(pick(2:15, 2), decreasing = TRUE)
      u <- draw_direction()
      v <- draw_direction()
      posed(
        say(
          "A 2 by 2 matrix has the singular values {d}. Its first left singular vector is
          {tuple(u)}, and its first right one is {tuple(v)}. In its best approximation of rank one,
          find the entry in row 1 and column 2."
        ),
        derived("The left vector gives the row, and the right the column", d[1] * u[1] * v[2]),
        "swapped the row and the column" = d[1] * u[2] * v[1],
        "left out the singular value" = u[1] * v[2],
        "squared the singular value" = d[1]^2 * u[1] * v[2],
        "used the smaller singular value" = d[2] * u[1] * v[2]
      )
    },
    factor_product = function() {
      rows <- draw_points(3, values = 1:7)
      columns <- draw_points(3, values = 1:7)
      w <- rows[2, ]
      h <- columns[3, ]
      posed(
        say(
          "A table of three customers by three products is approximated by W times H. W has the rows
          {apply(rows, 1, tuple)}. H has the rows {apply(columns, 2, tuple)}. Find the fitted value
          for customer 2 and product 3."
        ),
        derived("Row 2 of W times column 3 of H", sum(w * h)),
        "swapped the customer and the product" = sum(rows[3, ] * columns[2, ]),
        "used only the first factor" = w[1] * h[1],
        "paired each factor with the other" = sum(w * rev(h)),
        "multiplied the sums" = sum(w) * sum(h)
      )
    },
    projection = function() {
      x <- pick(c(-4:-1, 1:9), 3)
      along <- sample(pick(list(c(1, 2, 2), c(2, 3, 6), c(1, 4, 8), c(2, 2, 1)))[[1]])
      size <- derived("The length of the direction", sqrt(sum(along^2)))
      reach <- derived("The distance along it", sum(x * along) / size)
      posed(
        say(
          "The point {tuple(x)} is projected at right angles onto the line through the origin and
          {tuple(along)}. Find the first coordinate of its projection."
        ),
        derived("The first coordinate", reach * along[1] / size),
        "given the distance along the line" = reach,
        "divided by the length once, not twice" = reach * along[1],
        "not scaled the direction to unit length" = reach * size * along[1],
        "found the residual's first coordinate" = x[1] - reach * along[1] / size,
        "projected the direction onto the point" = sum(x * along) / sum(x^2) * x[1]
      )
    },
    kept_share = function() {
      d <- sort(pick(1:14, 4), decreasing = TRUE)
      posed(
        say(
          "A matrix has the singular values {d}. What percentage of the sum of its squared entries
          does its best approximation of rank two keep?"
        ),
        derived("Squares of singular values add up", 100 * sum(d[1:2]^2) / sum(d^2)),
        "not squared the singular values" = 100 * sum(d[1:2]) / sum(d),
        "kept only the first" = 100 * d[1]^2 / sum(d^2),
        "kept only the second" = 100 * d[2]^2 / sum(d^2),
        "found the percentage that is lost" = 100 * sum(d[3:4]^2) / sum(d^2),
        "squared the sums, not the values" = 100 * sum(d[1:2])^2 / sum(d)^2
      )
    }
  )
)
