# Which areas border on which. `borders` has the `count` of areas, and the pairs `from` and `to`.

new_borders <- function(count, from = integer(), to = integer()) {
  list(count = count, from = as.integer(from), to = as.integer(to))
}

# Each pair once. `areas` gives the new number of each old area, or NA to leave it out.
renumbered_borders <- function(borders, areas) {
  ends <- lapply(borders[c("from", "to")], function(ends) areas[ends])
  pairs <- new_frame(from = pmin(ends$from, ends$to), to = pmax(ends$from, ends$to))
  pairs <- vctrs::vec_unique(vctrs::vec_slice(pairs, which(pairs$from < pairs$to)))
  new_borders(max(areas, na.rm = TRUE), pairs$from, pairs$to)
}

# The two columns of the user's `neighbors`. An spdep list gives its `region.id` if that is wanted.
neighbor_pairs <- function(neighbors, ids = FALSE) {
  if (inherits(neighbors, "nb")) {
    to <- unlist(neighbors)
    pairs <- list(rep(seq_along(neighbors), lengths(neighbors))[to != 0], to[to != 0])
    names <- if (ids) attr(neighbors, "region.id")
    return(if (is.null(names)) pairs else lapply(pairs, function(rows) names[rows]))
  }
  if (!(is.matrix(neighbors) || is.data.frame(neighbors)) || ncol(neighbors) != 2) {
    stop_argument(neighbors, "neighbors", "a table of pairs, in two columns, or an spdep `nb`")
  }
  pairs <- unname(as.list(as.data.frame(neighbors)))
  if (anyNA(pairs, recursive = TRUE)) {
    stop_occam("{.arg neighbors} has a missing value.", i = "Leave out that pair.")
  }
  pairs
}

row_borders <- function(neighbors, rows) {
  pairs <- neighbor_pairs(neighbors)
  if (inherits(neighbors, "nb") && length(neighbors) != rows) {
    stop_occam("{.arg neighbors} lists {length(neighbors)} area{?s}, and {.arg x} has {rows}.")
  }
  ends <- unlist(lapply(pairs, as.vector))
  outside <- if (is.numeric(ends)) ends[!ends %in% seq_len(rows)] else ends
  if (length(outside)) {
    stop_occam("{.arg neighbors} has {.val {outside[1]}}, which is not a row from 1 to {rows}.")
  }
  new_borders(rows, pairs[[1]], pairs[[2]])
}

stop_no_borders <- function() {
  stop_occam("Give {.arg neighbors} or {.arg coords}, to say which areas border on which.")
}

# Two columns of coordinates, as a matrix.
read_places <- function(columns, allow_missing = FALSE) {
  if (length(columns) != 2) {
    stop_occam("{.arg coords} must be two columns, and is {length(columns)}.")
  }
  names <- names(columns) %||% c("x", "y")
  places <- do.call(cbind, Map(read_numbers, columns, names))
  row <- if (!allow_missing && anyNA(places)) which(rowSums(is.na(places)) > 0)[1]
  if (length(row)) {
    stop_occam("{.arg coords} is NA in row {given_row(row)}.", i = "Give every area its place.")
  }
  name_matrix(places, NULL, names)
}

# For each of the `queries`, or else each place, the numbers of its `k` nearest `places`.
nearest_places <- function(places, queries = NULL, k = 1L) {
  targets <- read_columns(unname(places), "coords")
  space <- list(metric = check_metric("euclidean"), encoder = learn_encoder(targets, NULL, "none"))
  asked <- if (!is.null(queries)) read_columns(unname(queries), "coords")
  list_neighbors(space, targets, asked, as.integer(k), "coords")$index
}

# The same, for the one nearest, and NA for a row with a gap.
nearest_place <- function(places, queries) {
  known <- which(stats::complete.cases(queries))
  found <- if (length(known)) nearest_places(places, queries[known, , drop = FALSE])
  replace(rep(NA_integer_, nrow(queries)), known, as.integer(found))
}

# Hardly any Voronoi cell has a border with a place beyond this many nearer ones.
bordering_places <- 32

# `places` has no two rows alike.
voronoi_borders <- function(places) {
  count <- nrow(places)
  if (count == 1) {
    return(new_borders(1L))
  }
  nearest <- nearest_places(places, k = min(bordering_places, count - 1))
  touching <- .Call(C_flag_borders, places, nearest, job())
  new_borders(count, row(nearest)[touching], nearest[touching])
}

map_pieces <- function(borders) {
  .Call(C_pieces, borders)
}

# Joins each piece of the map to its nearest, until there is one: Boruvka's method. Any two pieces
# differ in some bit of their numbers, so a search across each bit meets every other piece. Only the
# first areas may have `places`.
bridged_borders <- function(borders, places) {
  repeat {
    piece <- vctrs::vec_group_id(map_pieces(borders)[seq_len(nrow(places))])
    if (max(piece) == 1) {
      return(borders)
    }
    bridges <- lapply(seq_len(2 * ceiling(log2(max(piece)))) - 1, function(turn) {
      side <- (piece - 1) %/% 2^(turn %/% 2) %% 2 == turn %% 2
      others <- which(!side)
      to <- others[nearest_place(places[others, , drop = FALSE], places[side, , drop = FALSE])]
      new_frame(from = which(side), to = to)
    })
    bridges <- vctrs::vec_rbind(!!!bridges)
    gaps <- places[bridges$from, , drop = FALSE] - places[bridges$to, , drop = FALSE]
    bridges <- bridges[order(rowSums(gaps^2)), ]
    bridges <- bridges[!duplicated(piece[bridges$from]), ]
    borders <- new_borders(borders$count, c(borders$from, bridges$from), c(borders$to, bridges$to))
  }
}

# Each row's `area`, the areas' `borders`, and any `places` of theirs. Without `given` borders
# between the rows, those at one place are one area.
new_map <- function(given, places) {
  area <- if (is.null(given)) as.vector(vctrs::vec_group_id(places)) else seq_len(given$count)
  places <- places[!duplicated(area), , drop = FALSE]
  borders <- given %||% voronoi_borders(places)
  if (!is.null(places)) {
    borders <- bridged_borders(borders, places)
  }
  list(area = area, borders = renumbered_borders(borders, seq_len(borders$count)), places = places)
}
