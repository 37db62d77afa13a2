# What to try in a round. C searches each column alone, and some `partners` among the columns times
# some `parents`: atoms and pairs of atoms.

# The most in one round.
most_parents <- 32
most_partners <- 24
most_candidates <- 120

# A proposal with less than this share of what it takes to enter is not worth measuring exactly.
faint_merit <- 0.3

# A factor with more levels than this enters a product only as a group that was found alone.
# It may also have an effect for each level: see discover-credibility.R.
most_partner_levels <- 100

# Products wait for this threshold, so that the columns' own effects come first and read as such.
first_product_threshold <- 8

# The model, and after it the candidates.
proposed_features <- function(search, threshold) {
  problem <- search$problem
  dispersion <- search_dispersion(search)
  partners <- if (threshold < first_product_threshold) partner_columns(search) else integer()
  parents <- parent_features(search, partners)
  pool <- parents$set
  request <- list(
    parents = parents$parts,
    prices = feature_prices(problem, list(atoms = pool$atoms, parts = parents$parts)) +
      product_price(problem),
    partners = partners,
    threshold = threshold,
    price = base_price,
    dispersion = dispersion,
    least = problem$least_share * search$working$mass / dispersion,
    most = most_candidates
  )
  found <- .Call(C_propose, problem$table, pool$atoms, pool$parts, search$working, request, job())
  found <- vctrs::vec_slice(frame_of(found), found$merit > faint_merit)
  joined <- with_atoms(pool, found[c(atom_fields, "price", "bias")])
  # Either side of a parent may be the one that differs.
  from <- c(found$parent + 1L, c(NA, parents$twins)[found$parent + 1L] + 1L)
  each <- rep(seq_len(nrow(found)), 2)
  tried <- which(!is.na(from))
  tried <- utils::head(tried[order(each[tried])], most_candidates)
  parts <- rbind(0L, parents$parts, parents$others)[from[tried], , drop = FALSE]
  atoms <- joined$numbers[each[tried]]
  pool <- with_candidates(joined$set, sorted_parts(parts[, 2], parts[, 3], atoms))
  # A product may be of little use until its two sides are in too.
  leading <- utils::head(which(parts[, 3] > 0), leading_products)
  sides <- rbind(parts[leading, , drop = FALSE], cbind(0L * leading, 0L * leading, atoms[leading]))
  with_credible_candidates(with_candidates(pool, unname(sides)), search$credible)
}

leading_products <- 6

# How likely each feature is to be built on: all have a fair chance, and the large ones more.
feature_weights <- function(model) {
  c(0, 1 + log1p(model$coefficient^2 / max(mean(model$coefficient[-1]^2), 1e-300))[-1])
}

partner_columns <- function(search) {
  table <- search$problem$table
  columns <- which(table$sizes <= most_partner_levels & search$problem$degree > 1)
  if (length(columns) <= most_partners) {
    return(columns)
  }
  model <- search$model
  weights <- group_sums(
    model$atoms$column[model$parts],
    length(table$sizes),
    rep(feature_weights(model), 3)[model$parts > 0]
  )
  weights <- weights + 100 * seq_along(weights) %in% search$hinted + 4 / length(columns)
  sort(columns[sample.int(length(columns), most_partners, prob = weights[columns])])
}

# An atom for each column that needs no search: a slope, or else a split near the middle.
plain_atoms <- function(table, columns) {
  atoms <- lapply(columns, function(j) {
    bins <- table$bins[[j]]
    if (is.null(bins)) {
      members <- c(0, sample(rep_len(c(0, 1), table$sizes[j])))
      return(list(atom_kinds[["group"]], 0, 0, members, log(table$sizes[j] - 1) / 2))
    }
    if (is.null(bins[["knots"]])) {
      cut <- min(bins$edges[bins$edges >= bins$fill], bins$edges[length(bins$edges) - 1])
      return(list(atom_kinds[["band"]], cut, Inf, numeric(), 0))
    }
    list(
      atom_kinds[[if (is.null(bins[["log_knots"]])) "slope" else "log_slope"]],
      bins$edges[bins$stops[1]],
      bins$edges[bins$stops[2]],
      numeric(),
      0
    )
  })
  part <- function(i, type) vapply(atoms, `[[`, type, i)
  new_atoms(columns, part(1, 0L), part(2, 0), part(3, 0), lapply(atoms, `[[`, 4), part(5, 0))
}

# The `parts` of the parents, and the `set` that has their atoms. Where one's complement is worth a
# try, its number is among the `twins`, counting on into the `others`.
parent_features <- function(search, partners) {
  model <- search$model
  if (length(partners) == 0) {
    return(list(set = model, parts = matrix(0L, 0, 3), twins = integer()))
  }
  joined <- with_atoms(model, plain_atoms(search$problem$table, partners))
  weights <- feature_weights(model)
  parts <- model$parts
  singles <- c(parts, joined$numbers)
  all <- rbind(
    cbind(0L, 0L, singles, deparse.level = 0),
    if (search$problem$degree > 2) cbind(0L, rbind(parts[, 2:3], parts[, 1:2], parts[, c(1, 3)]))
  )
  hinted <- 20 * partners %in% search$hinted
  weights <- c(rep(weights, 3), 0.5 + hinted, if (search$problem$degree > 2) rep(weights, 3))
  real <- c(c(FALSE, !is_credible(joined$set$atoms))[singles + 1], all[-seq_along(singles), 2] > 0)
  groups <- vctrs::vec_group_id(all[real, , drop = FALSE])
  all <- all[real, , drop = FALSE][!duplicated(groups), , drop = FALSE]
  count <- min(nrow(all), most_parents)
  parents <- all[
    sample.int(nrow(all), count, prob = group_sums(as.vector(groups), nrow(all), weights[real])),
    ,
    drop = FALSE
  ]
  flips <- which(parents[, 2] == 0 & has_complement(joined$set$atoms)[parents[, 3]])
  flipped <- with_atoms(
    joined$set,
    complement_atoms(vctrs::vec_slice(joined$set$atoms, parents[flips, 3]))
  )
  list(
    set = flipped$set,
    parts = parents,
    others = cbind(0L * flips, 0L * flips, flipped$numbers, deparse.level = 0),
    twins = replace(rep(NA_integer_, count), flips, count + seq_along(flips))
  )
}

# Pairs are screened on this many rows, and among at most this many columns.
screening_rows <- 10000
most_screened <- 1500

# The columns of the few pairs whose plain product has most to do with the scores. A pair may matter
# when neither column does alone.
hinted_columns <- function(search) {
  table <- search$problem$table
  columns <- which(table$sizes <= most_partner_levels & search$problem$degree > 1)
  if (length(columns) <= most_partners) {
    return(NULL)
  }
  columns <- columns[sample.int(length(columns), min(length(columns), most_screened))]
  rows <- which(search$working$weights > 0)
  rows <- rows[spread_rows(length(rows), screening_rows)]
  parts <- cbind(0L, 0L, seq_along(columns))
  values <- .Call(
    C_feature_values,
    table_rows(table, rows),
    plain_atoms(table, columns),
    parts,
    job()
  )
  plain <- read_columns(values, "data")
  plain <- encode(learn_encoder(plain, NULL, "all"), plain)
  scores <- search$working$scores[rows]
  cross <- function(weights) .Call(C_cross, plain, NULL, weights, job())
  products <- abs(cross(pmax(scores, 0)) - cross(pmax(-scores, 0))) *
    lower.tri(diag(length(columns)))
  best <- order(products, decreasing = TRUE)[seq_len(most_partners %/% 4)]
  columns[unique(c(arrayInd(best, dim(products))))]
}
