# A factor with many levels, each with few rows, gains little from groups. So it may have one atom
# with a value for each level: that level's effect, shrunk by its credibility and rescaled to run
# from 0 to 1. It is a group with an `upper` of 1, and it enters no product.

# The search with such atoms estimated again from its latest scores: in its model, or else as its
# `credible` candidates.
with_credibility <- function(search) {
  table <- search$problem$table
  model <- search$model
  search$credible <- NULL
  for (j in which(table$sizes > most_partner_levels)) {
    atom <- which(is_credible(model$atoms) & model$atoms$column == j)
    feature <- match(atom, model$parts[, 3])
    members <- model$atoms$members[atom]
    now <- if (length(atom)) {
      model$coefficient[feature] * (members[[1]][-1] - members[[1]][1])
    } else {
      0
    }
    found <- credible_effects(search, j, now)
    if (is.null(found)) {
      next
    }
    if (length(atom) == 0) {
      search$credible <- vctrs::vec_rbind(search$credible, found$atom)
      next
    }
    # The intercept moves so that a level with no experience keeps its rate.
    model$coefficient[1] <- model$coefficient[1] +
      model$coefficient[feature] * members[[1]][1] -
      found$span * found$atom$members[[1]][1]
    model$coefficient[feature] <- found$span
    model$atoms <- vctrs::vec_assign(model$atoms, atom, found$atom)
    search <- with_model(search, model)
  }
  search
}

# The `atom` for column `j`, and the `span` of its effects, or NULL if its levels do not differ.
# `now` are the effects that the model has for them.
credible_effects <- function(search, j, now) {
  table <- search$problem$table
  sums <- function(values) {
    group_sums(table$values[[j]], table$sizes[j], values) / search_dispersion(search)
  }
  information <- sums(search$working$weights)
  scores <- sums(search$working$scores) + information * now
  scores <- scores - information * (sum(scores) / sum(information))
  # The variance between levels, by MacKay's (1992) steps.
  between <- sum(information > 0) / sum(information)
  for (step in 1:50) {
    effects <- scores / (information + 1 / between)
    between <- max(sum(effects^2) / sum(information / (information + 1 / between)), 1e-300)
  }
  credibility <- sum(information / (information + 1 / between))
  if (!isTRUE(credibility > 1)) {
    return(NULL)
  }
  # Fitted freely, the atom's coefficient would undo the shrinkage. This bias restores it.
  fit <- c(sum(effects * scores), sum(effects^2 * information))
  ends <- range(0, effects)
  members <- (c(0, effects) - ends[1]) / diff(ends)
  atom <- new_atoms(
    j,
    atom_kinds[["group"]],
    0,
    1,
    list(members),
    sqrt(sum(information > 0)),
    fit[1]^2 / fit[2] - fit[1]
  )
  list(atom = atom, span = diff(ends))
}

with_credible_candidates <- function(set, atoms) {
  if (is.null(atoms)) {
    return(set)
  }
  joined <- with_atoms(set, atoms)
  with_candidates(joined$set, cbind(0L, 0L, joined$numbers))
}

# By column with such an atom: a data frame of each `level` and its `effect` on the link's scale.
credibility_tables <- function(design) {
  atoms <- which(is_credible(design$set$atoms))
  tables <- lapply(atoms, function(atom) {
    members <- design$set$atoms$members[[atom]]
    coefficient <- design$set$coefficient[match(atom, design$set$parts[, 3])]
    new_frame(
      level = design$shape$levels[[design$set$atoms$column[atom]]],
      effect = coefficient * (members[-1] - members[1])
    )
  })
  stats::setNames(tables, design$shape$names[design$set$atoms$column[atoms]])
}
