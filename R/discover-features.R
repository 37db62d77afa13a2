# A set of features, as src/discover/features.h describes them.
#   atoms   a data frame: each one's `column`, `kind`, `lower`, `upper` and `members`, and the
#           `price` and `bias` of the choices that it took to find, as in src/discover/shapes.h
#   parts   a matrix with a row for each feature: its atoms' numbers, rising, with 0 for none
# By feature, a set that is being fitted also has its `ridge` and `coefficient`. The first
# feature has no atoms, and is the intercept.

atom_kinds <- c(band = 1L, slope = 2L, log_slope = 3L, group = 4L)
atom_fields <- c("column", "kind", "lower", "upper", "members")

new_atoms <- function(
  column,
  kind,
  lower = 0,
  upper = 0,
  members = list(numeric()),
  price = 0,
  bias = 0
) {
  fields <- list(
    column = as.integer(column),
    kind = unname(kind),
    lower = lower,
    upper = upper,
    members = members,
    price = price,
    bias = bias
  )
  frame_of(lapply(fields, rep_len, length(column)))
}

constant_model <- function(intercept) {
  list(
    atoms = new_atoms(integer(), 1L),
    parts = matrix(0L, 1, 3),
    ridge = 0,
    coefficient = intercept
  )
}

# By feature: the sum of a value over its atoms.
over_atoms <- function(parts, values) {
  rowSums(matrix(c(0, values)[parts + 1L], nrow(parts)))
}

sorted_parts <- function(a, b, c) {
  low <- pmin.int(a, b, c)
  high <- pmax.int(a, b, c)
  cbind(low, a + b + c - low - high, high, deparse.level = 0)
}

# The `set` with these atoms too, and their `numbers` in it.
with_atoms <- function(set, atoms) {
  all <- vctrs::vec_rbind(set$atoms, atoms)
  numbers <- vctrs::vec_group_id(all[atom_fields])
  set$atoms <- vctrs::vec_slice(all, !duplicated(numbers))
  list(set = set, numbers = as.vector(numbers)[nrow(all) - nrow(atoms) + seq_len(nrow(atoms))])
}

# The set with those of these features that it lacks, as candidates that are not yet in.
with_candidates <- function(set, parts) {
  new <- !vctrs::vec_in(parts, set$parts) & vctrs::vec_duplicate_id(parts) == seq_len(nrow(parts))
  set$parts <- rbind(set$parts, parts[new, , drop = FALSE])

  set$ridge <- c(set$ridge, rep(Inf, sum(new)))
  set$coefficient <- c(set$coefficient, numeric(sum(new)))
  set
}

# The same for the features of an `other` set, but for its own estimates of credibility.
with_features_of <- function(set, other) {
  other <- kept_features(other, !c(FALSE, is_credible(other$atoms))[other$parts[, 3] + 1])
  joined <- with_atoms(set, other$atoms)
  parts <- matrix(c(0L, joined$numbers)[other$parts + 1L], ncol = 3)
  with_candidates(joined$set, sorted_parts(parts[, 1], parts[, 2], parts[, 3]))
}

# Those features alone, with only the atoms that they use.
kept_features <- function(set, kept) {
  parts <- set$parts[kept, , drop = FALSE]
  used <- sort.int(unique(parts[parts > 0]))
  by_feature <- lapply(set[c("ridge", "coefficient")], `[`, kept)
  c(
    list(
      atoms = vctrs::vec_slice(set$atoms, used),
      parts = matrix(match(parts, used, 0L), ncol = 3)
    ),
    by_feature
  )
}

# One less each atom. A slope's is the same slope, run the other way.
complement_atoms <- function(atoms) {
  band <- atoms$kind == atom_kinds[["band"]]
  lower <- ifelse(band & atoms$upper == Inf, -Inf, atoms$upper)
  atoms$upper <- ifelse(band & atoms$lower == -Inf, Inf, atoms$lower)
  atoms$lower <- lower
  atoms$members <- lapply(atoms$members, function(members) 1 - members)
  atoms
}

# Whether its complement is an atom that the search could have found.
has_complement <- function(atoms) {
  atoms$kind == atom_kinds[["group"]] | is.infinite(atoms$lower) | is.infinite(atoms$upper)
}

# By feature: the sign that its coefficient needs, so that each column's `directions` hold. NA if
# none will do.
feature_signs <- function(set, directions) {
  atoms <- set$atoms
  rising <- ifelse(
    atoms$kind == atom_kinds[["band"]],
    atoms$upper == Inf,
    atoms$upper > atoms$lower
  )
  needed <- directions[atoms$column] * (2 * rising - 1)
  total <- over_atoms(set$parts, needed)
  replace(sign(total), abs(total) < over_atoms(set$parts, abs(needed)), NA)
}

# The offset, plus each feature times its coefficient.
feature_sums <- function(table, set, offset) {
  .Call(C_feature_sums, table, set$atoms, set$parts, set$coefficient, offset, job())
}

is_credible <- function(atoms) {
  atoms$kind == atom_kinds[["group"]] & atoms$upper == 1
}
