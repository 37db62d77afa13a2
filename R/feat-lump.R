#' @rdname feat_bin
#' @export
feat_lump <- function(plan, cols, min_share = 0.01, groups = NULL, ...) {
  check_dots(...)
  if (!is.null(groups)) {
    groups <- check_count(groups, "groups")
  }
  add_step(
    plan,
    "lump",
    rlang::enquo(cols),
    min_share = check_number(min_share, "min_share", 0, 1),
    groups = groups,
    supervised = !is.null(groups)
  )
}

kind_lump <- each_column(
  learn = function(values, name, step, context) {
    found <- read_levels(values, name)
    mass <- cluster_sums(found$codes, length(found$levels), context$mass)
    common <- mass > 0 &
      mass >= (step$min_share - 1e-12) * sum(mass) &
      tolower(found$levels) != "other"
    lumps <- c(found$levels[common], "other")
    # The last entry is for a level that it has not seen.
    map <- c(ifelse(common, cumsum(common), length(lumps)), length(lumps))
    if (!is.null(step$groups)) {
      map <- merge_levels(outcome_sums(map[found$codes], length(lumps), context), step$groups)[map]
      lumps <- paste0("group_", seq_len(max(map)))
    }
    list(
      levels = found$levels,
      map = map,
      lumps = lumps,
      share = mass / sum(mass),
      merged = !is.null(step$groups)
    )
  },
  apply = function(values, name, state, all) {
    coded_factor(state$map[match_codes(values, name, state$levels, length(state$map))], state$lumps)
  },
  words = function(state) {
    if (state$merged) {
      return(paste(
        count_of(length(state$levels), "level"),
        "merged into",
        count_of(length(state$lumps), "group"),
        "of rising rate"
      ))
    }
    paste0(
      length(state$lumps) - 1,
      " of ",
      count_of(length(state$levels), "level"),
      " kept, and any other is \"other\""
    )
  },
  table = function(state) {
    new_frame(
      level = state$levels,
      lump = state$lumps[utils::head(state$map, -1)],
      share = state$share
    )
  }
)

# Each level's group, in order of rate. One with no weight joins the heaviest.
merge_levels <- function(sums, most) {
  if (ncol(sums$totals) > 2) {
    stop_occam("{.arg groups} needs numbers or two classes as the outcome.")
  }
  rate <- sums$totals[, ncol(sums$totals)] / sums$mass
  fitted <- sums$mass > 0
  cell <- bin_codes(rate[fitted], equal_weight_cuts(rate[fitted], sums$mass[fitted], 1000L))
  cells <- list(
    mass = cluster_sums(cell, max(cell), sums$mass[fitted]),
    totals = level_sums(cell, max(cell), sums$totals[fitted, , drop = FALSE]),
    gain = sums$gain
  )
  group <- bin_codes(cell, best_partition(cells, most, 0, FALSE))
  replace(
    rep(which.max(cluster_sums(group, max(group), sums$mass[fitted])), length(rate)),
    fitted,
    group
  )
}
