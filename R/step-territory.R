#' Territories of like risk
#'
#' Joins areas, such as postcodes, into connected territories. The key and its coordinates are
#' replaced by one factor, whose levels `T1`, `T2`, ... rise in risk.
#'
#' The step first allows for the `given` columns. It then blends each area's experience with its
#' neighbours', as far as that experience is thin, and cuts the result as [fit_regions()] does,
#' but with a cost on long boundaries, which keeps territories compact.
#' Neighbouring territories that hardly differ are merged, so `k` is the most that there may be. If
#' nearby areas agree no more than chance would have them, the column is the constant 0.
#'
#' Every row of a key has the same territory, in `fitted()` and `predict()` alike. A key that is new
#' or missing gets the territory of the nearest area, by its coordinates. `plot()` of the fitted
#' plan draws the map, and `tidy()` lists each area's territory.
#'
#' @inheritParams feat_lump
#' @param key The column that names each row's area, as in [tidyselect::language].
#' @param coords The two numeric columns that give its place. With `neighbors` they may be left out,
#'   and a new key is then `NA`.
#' @param neighbors A table of two columns, with the keys of each pair of neighbours; or an spdep
#'   `nb` list whose `region.id` are the keys. An area that has no rows still joins its neighbours.
#'   By default they come from the coordinates, as [fit_regions()] describes.
#' @param k A whole number: the most territories.
#' @param min_share A number: the least share of the exposure that a territory may have.
#' @param name A string: the new column's name.
#' @inherit feat_lump return
#' @references Besag, York and Mollié (1991), Bayesian image restoration, with two applications in
#'   spatial statistics.
#' @concept rating territory
#' @concept spatial smoothing
#' @examples
#' set.seed(1)
#' features <- feat_plan(claim_count ~ postcode + long + lat + power, exposure = "exposure") |>
#'   feat_territory(postcode, c(long, lat), k = 4, given = power) |>
#'   fit_features(policies)
#' features
#' plot(features)
#' @export
feat_territory <- function(
  plan,
  key,
  coords = NULL,
  neighbors = NULL,
  k = 8,
  min_share = 0.05,
  given = NULL,
  name = "territory",
  ...
) {
  check_dots(...)
  if (missing(key)) {
    stop_occam("{.arg key} is missing: choose the column that names each area.")
  }
  key <- rlang::enquo(key)
  coords <- given_argument(rlang::enquo(coords))
  if (is.null(coords) && is.null(neighbors)) {
    stop_no_borders()
  }
  k <- check_count(k, "k")
  check_shares(k, check_number(min_share, "min_share", 0, 1))
  add_step(
    plan,
    "territory",
    key,
    coords = coords,
    neighbors = if (!is.null(neighbors)) {
      frame_of(stats::setNames(neighbor_pairs(neighbors, ids = TRUE), c("from", "to")))
    },
    k = k,
    min_share = min_share,
    given = given_argument(rlang::enquo(given)),
    name = check_name(name) %||% "territory"
  )
}

# Each key's place.
key_places <- function(found, key, columns) {
  places <- read_places(columns)
  own <- places[first_rows(found$codes, length(found$levels)), , drop = FALSE]
  # Coordinates that passed through text may differ in their last digits.
  slack <- 1e-9 * max(apply(own, 2, function(values) diff(range(values))))
  row <- which(rowSums(abs(places - own[found$codes, , drop = FALSE])) > slack)[1]
  if (!is.na(row)) {
    stop_occam(
      "{.field {key}} {.val {found$levels[found$codes[row]]}} has two places, in rows
       {given_row(match(found$codes[row], found$codes))} and {given_row(row)}.",
      i = "Give every row of an area the same coordinates, such as its centre's."
    )
  }
  own
}

# The `levels`, with any more that only the `neighbors` name, and the `borders` between them.
key_borders <- function(neighbors, levels, key) {
  found <- respelled_labels(vctrs::vec_c(!!!unname(neighbors)), key, levels)
  ends <- found$labels[found$codes]
  if (!any(ends %in% levels)) {
    stop_occam("{.arg neighbors} must list values of {.field {key}}, and has none of them.")
  }
  levels <- union(levels, stats::na.omit(ends))
  ends <- matrix(match(ends, levels), ncol = 2)
  borders <- new_borders(length(levels), ends[, 1], ends[, 2])
  list(levels = levels, borders = renumbered_borders(borders, seq_along(levels)))
}

# The keys' `levels`, each row's `codes`, the `places` of the keys that have rows, and the `map`.
territory_map <- function(columns, step) {
  key <- names(columns)[1]
  found <- read_levels(columns[[1]], key)
  if (anyNA(found$codes)) {
    stop_occam(
      "{.field {key}} is missing in row {given_row(which(is.na(found$codes))[1])}.",
      i = "Give every training row its area, or remove those that have none."
    )
  }
  places <- if (!is.null(step$coords)) key_places(found, key, columns[-1])
  listed <- if (!is.null(step$neighbors)) key_borders(step$neighbors, found$levels, key)
  levels <- listed$levels %||% found$levels
  borders <- listed$borders
  if (!is.null(listed) && !is.null(places)) {
    borders <- bridged_borders(borders, places)
  }
  map <- new_map(borders, if (is.null(listed)) places)
  list(levels = levels, codes = found$codes, places = places, map = map)
}

# Each row's place among the keys that the step knows.
territory_keys <- function(columns, state) {
  placed <- length(columns) > 1
  codes <- match_codes(columns[[1]], names(columns)[1], state$levels, if (placed) NA_integer_)
  open <- which(is.na(codes) & placed)
  if (length(open)) {
    places <- read_places(lapply(columns[-1], `[`, open), allow_missing = TRUE)
    codes[open] <- nearest_place(state$places, places)
  }
  codes
}

sql_territory <- function(query, inputs, state) {
  if (length(state$labels) == 1) {
    return(sql_numbers(query, 0))
  }
  placed <- length(inputs) > 1
  sql <- sql_by_label(query, inputs[1], state$levels, function(values) {
    state$labels[state$map[match_codes(values, inputs[1], state$levels, if (placed) NA_integer_)]]
  })
  if (!placed) {
    return(sql)
  }
  places <- vapply(inputs[-1], match_sql_numbers, "", query = query, kind = "number")
  labels <- sql_text(query, state$labels[state$map[seq_len(nrow(state$places))]])
  with_nearest(query, sql, places, state$places, labels)
}

define_kind(
  "territory",
  feat_territory,
  supervision = "choose",
  simpler = "min_share",
  settings = function(step) {
    c(list(key = step$cols), step[intersect(names(step), names(formals(feat_territory)))])
  },
  inputs = function(step, columns, context) {
    key <- one_column(step$cols, context, "key")
    check_no_outcome(all.vars(step$coords), context)
    c(key, if (!is.null(step$coords)) select_columns(step$coords, columns, "coords"))
  },
  learn = function(columns, step, context) {
    if (nlevels(context$y) > 2) {
      stop_occam("{.fn feat_territory} needs numbers or two classes as the outcome.")
    }
    found <- territory_map(columns, step)
    map <- found$map
    areas <- area_experience(
      evidence_of(given_context(step, names(columns), context)),
      map$area[found$codes],
      map$borders$count,
      mass_or_ones(context)
    )
    territory <- form_territories(areas, map$borders, step$k, step$min_share)
    list(
      name = step$name,
      key = names(columns)[1],
      levels = found$levels,
      places = found$places,
      borders = map$borders,
      area = map$area,
      map = territory[map$area],
      labels = paste0(
        "T",
        formatC(seq_len(max(territory)), width = nchar(max(territory)), flag = "0")
      ),
      share = group_sums(found$codes, length(found$levels), context$mass) / sum(areas$exposure)
    )
  },
  apply = function(columns, state, all) {
    output <- if (length(state$labels) == 1) {
      numeric(NROW(columns[[1]]))
    } else {
      coded_factor(state$map[territory_keys(columns, state)], state$labels)
    }
    stats::setNames(list(output), state$name)
  },
  reads = reads_all,
  # A new key first becomes the nearest known one.
  stand_in = function(step) {
    if (length(step$inputs) > 1) {
      keys <- list(labels = step$state$levels, map = seq_along(step$state$levels))
      before <- replace(step, "outputs", "\rnearest")
      before$state[names(keys)] <- keys
      list(before = before, after = replace(step, "inputs", step$state$key))
    }
  },
  labels = function(state) stats::setNames(list(state$levels), state$key),
  words = function(state) {
    shares <- group_sums(state$map, length(state$labels), state$share)
    say(
      if (length(shares) == 1) {
        "{state$name}: no pattern in {state$key} stands out from noise, so it is the constant 0."
      } else {
        "{state$name}: {length(state$levels)} values of {state$key} in {length(shares)} connected
         territories of rising rate, the least with {format_share(min(shares))} of the exposure."
      }
    )
  },
  table = function(state) {
    new_frame(
      column = rep(state$key, length(state$levels)),
      level = state$levels,
      territory = state$labels[state$map],
      share = state$share
    )
  },
  figure = function(step, before, after, context) {
    state <- step$state
    if (is.null(state$places)) {
      return(output_figures(step, before, after, context))
    }
    keys <- which(!duplicated(state$area[seq_len(nrow(state$places))]))
    map <- list(
      places = state$places[keys, , drop = FALSE],
      borders = renumbered_borders(
        state$borders,
        match(seq_len(state$borders$count), state$area[keys])
      ),
      regions = coded_factor(state$map[keys], state$labels)
    )
    stats::setNames(list(list(map = map)), state$name)
  },
  sql = sql_territory
)
