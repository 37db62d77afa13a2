# Features that nearly repeat others, such as a time stamp's interaction or a cubic in the year.
# Cross-products cannot tell them from aliases, so what is left of each is measured on the rows.

# With less of its squares left than this, a column's cross-products give too few digits.
doubtful_share <- 1e-9

# Adds the `aliased` features to a problem, and where it needs them the `mixed` features of
# src/model/basis.h. `extend(mixes)` gives the `table` and `gram` with a further column for each
# mix of the features.
with_basis <- function(problem, extend) {
  listed <- c(!is.na(problem$term), if (problem$linear) TRUE)
  # Past that many, every feature repeats others, and only a forward search can run.
  if (sum(!is.na(problem$term)) > problem$observed) {
    return(problem)
  }
  size <- length(listed)
  live <- which(listed & diag(problem$gram) > 0)
  found <- problem[c("table", "gram")]
  # Each feature's stand-in: its place in `found`, and its mix of the features.
  places <- seq_len(size)
  mixes <- mixing <- diag(size)
  floors <- numeric(size)
  repeat {
    factor <- trusted_factor(found$gram[places[live], places[live], drop = FALSE])
    passed <- diag(factor) == 0
    if (!any(passed)) {
      break
    }
    sound <- live[!passed]
    doubtful <- live[passed]
    slopes <- backsolve(factor[!passed, !passed], factor[!passed, passed, drop = FALSE])
    mixes[, doubtful] <- mixes[, doubtful] - mixes[, sound, drop = FALSE] %*% slopes
    mixing[sound, ] <- mixing[sound, ] + slopes %*% mixing[doubtful, , drop = FALSE]
    floors[doubtful] <- rounding_squares(problem, mixes[, doubtful, drop = FALSE], doubtful)
    others <- setdiff(sound, length(problem$term) + 1)
    aliased <- only_rounding(doubtful, function(features) {
      # Several remainders are tested as one sum. Unequal multipliers keep them from cancelling.
      mix <- mixes[, features, drop = FALSE] %*% ((2 + sin(features)) / 2 / sqrt(floors[features]))
      gram <- extend(cbind(mixes[, places > size, drop = FALSE], mix))$gram
      columns <- c(places[others], nrow(gram))
      utils::tail(diag(.Call(C_cholesky, gram[columns, columns], 0, job())), 1) <= 1
    })
    mixing[aliased, ] <- 0
    # Their slopes are good to about half the digits.
    floors[aliased] <- pmax(floors[aliased], 1e-16 * diag(problem$gram)[aliased])
    live <- setdiff(live, aliased)
    replaced <- intersect(live, c(which(places > size), doubtful))
    places <- replace(seq_len(size), replaced, size + seq_along(replaced))
    if (length(replaced)) {
      found <- extend(mixes[, replaced, drop = FALSE])
    }
  }
  problem$aliased <- setdiff(which(!is.na(problem$term)), live)
  # An alias that is a small difference of large columns has a pivot of more than rounding.
  squares <- diag(problem$gram)
  hidden <- colSums(mixes[, problem$aliased, drop = FALSE]^2 * squares) >
    1e4 * squares[problem$aliased]
  if (any(places > size) || any(hidden)) {
    found$mixing <- matrix(0, nrow(found$gram), size)
    found$mixing[places, ] <- mixing
    problem$mixed <- c(found, list(floors = floors))
  }
  problem
}

# The Cholesky factor, past the doubtful columns. The small pivots before a column magnify the
# rounding in its own, which the factor's inverse shows.
trusted_factor <- function(gram) {
  squares <- diag(gram)
  repeat {
    factor <- .Call(C_cholesky, gram, doubtful_share, job())
    factor[lower.tri(factor)] <- 0
    sound <- which(diag(factor) > 0)
    if (min(diag(factor)[sound]^2 / squares[sound], 1) > 1e-3) {
      return(factor)
    }
    inverse <- backsolve(factor[sound, sound], diag(length(sound)))
    noisy <- sound[colSums(inverse^2 * squares[sound]) > 1 / doubtful_share]
    if (length(noisy) == 0) {
      return(factor)
    }
    diag(gram)[noisy] <- -1
  }
}

# The sum of squares that rounding may leave of each of the `features`, after its mix. That is
# glm()'s tolerance, or the rounding of all that went into the mix; but never what
# cross-products can see.
rounding_squares <- function(problem, mixes, features) {
  gram <- problem$gram
  offsets <- problem$table$center / problem$table$scale
  lengths <- sqrt(pmax(diag(gram) + offsets * (2 * gram[1, ] + offsets * gram[1]), 0))
  rounding <- pmax(1e-11 * lengths[features], 1e-14 * colSums(abs(mixes) * lengths))
  pmin(rounding^2, null_variance * diag(gram)[features])
}

# The `features` that pass `vanishes()`, a test of several at once. Most often they all do.
only_rounding <- function(features, vanishes) {
  if (vanishes(features)) {
    return(features)
  }
  if (length(features) > 1) {
    halves <- split(features, seq_along(features) > length(features) / 2)
    unlist(lapply(unname(halves), only_rounding, vanishes))
  }
}
