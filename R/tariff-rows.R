# The rows of a rating table. A term's effect in a cell is what is left of the model's there, once
# the base and the effects of each smaller set of its factors are taken out.

# By cell of the `axes`: its labels, its relativity with an interval, its experience, and the
# `bend`: the part of the logarithm that the `curved` pieces give. With no axes, this is the base.
term_rows <- function(axes, pieces, curved, base, rated) {
  sizes <- vapply(axes, axis_size, 0L)
  owner <- rated$state$pieces$owner
  check_memory(
    2^length(axes) * 3 * prod(sizes) * sum(owner %in% pieces),
    "This rating table",
    "Merge some levels, or leave out a pair of factors with many."
  )
  grid <- expand.grid(lapply(sizes, seq_len))
  alike <- unname(split(pieces, as.vector(vctrs::vec_group_id(lapply(rated$reads[pieces], sort)))))
  contrasts <- do.call(cbind, lapply(alike, cell_contrasts, axes, grid, base, rated))
  own <- unlist(lapply(alike, function(pieces) which(owner %in% pieces)))
  bending <- owner[own] %in% curved
  own <- own + 1
  if (length(axes) == 0) {
    contrasts <- cbind(1, contrasts)
    own <- c(1, own)
    bending <- c(FALSE, bending)
  }
  coefficients <- rated$coefficients[own]
  effects <- drop(contrasts %*% coefficients)
  reach <- stats::qnorm(0.975) *
    sqrt(pmax(rowSums(contrasts %*% rated$covariance[own, own, drop = FALSE] * contrasts), 0))
  reach[is.nan(reach)] <- NA
  sums <- rated$experience(axes)
  labels <- Map(function(axis, places) axis$labels[places], axes, grid)
  new_frame(
    term = rep(if (length(axes)) term_title(axes) else "(base)", length(effects)),
    level = if (length(axes)) do.call(paste, c(unname(labels), sep = " : ")) else "(base)",
    relativity = exp(effects),
    lower = exp(effects - reach),
    upper = exp(effects + reach),
    exposure = sums[, 1],
    observed = ratio_or_na(sums[, 2], sums[, 1]),
    cell = seq_along(effects),
    bend = drop(replace(contrasts, is.na(contrasts), 0) %*% (coefficients * bending))
  )
}

term_title <- function(axes) {
  paste(vapply(axes, `[[`, "", "title"), collapse = ":")
}

# For some `pieces` that read the same factors: a row for each cell, and a column for each
# coefficient. A model may know a cell and not the base beside it, so only the pieces' own term can
# be NA.
cell_contrasts <- function(pieces, axes, grid, base, rated) {
  cells <- max(nrow(grid), 1)
  sets <- subsets_of(as.character(seq_along(axes)))
  effect <- piece_effect(rated, pieces)
  rows <- vctrs::vec_rep(base[effect$needed], cells * length(sets))
  for (i in seq_along(axes)) {
    varies <- rep(vapply(sets, function(set) i %in% set, TRUE), each = cells)
    values <- vctrs::vec_c(base[[axes[[i]]$column]], axes[[i]]$values)
    rows[[axes[[i]]$column]] <- values[1 + varies * grid[[i]]]
  }
  features <- effect$features(rows)
  whole <- length(axes) == length(rated$reads[[pieces[1]]]) & row(features) > nrow(rows) - cells
  features[is.na(features) & !whole] <- 0
  signs <- rep((-1)^(length(axes) - lengths(sets)), each = cells)
  unname(rowsum(features * signs, rep(seq_len(cells), length(sets))))
}

# One table of the `rows` of the base and of each of the `terms`, whose `place` each row notes. A
# pair leaves out the cells that a factor alone cannot price.
listed_rows <- function(rows, terms) {
  priced <- lapply(rows[-1], function(own) !is.na(own$relativity))
  names(priced) <- vapply(terms, term_title, "")
  for (i in which(lengths(terms) > 1)) {
    kept <- expand.grid(lapply(terms[[i]], function(axis) {
      own <- priced[[axis$title]]
      if (is.null(axis$levels)) c(rep(TRUE, axis_size(axis) - 1), own[length(own)]) else own
    }))
    rows[[i + 1]] <- rows[[i + 1]][Reduce(`&`, kept), ]
  }
  all <- vctrs::vec_rbind(!!!rows, .names_to = "place")
  all$level <- unsplit(lapply(split(as_inert(all$level), all$place), make.unique), all$place)
  all$term <- as_inert(all$term)
  rownames(all) <- NULL
  all
}

# A spreadsheet would run text that starts as a formula does.
as_inert <- function(text) {
  risky <- grepl("^[=+@-]", text) & !grepl("^-[0-9.]+(e[+-]?[0-9]+)?$", text)
  paste0(ifelse(risky, "'", ""), text)
}
