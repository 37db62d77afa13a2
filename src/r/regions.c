#include "regions/regions.h"

#include "base/scratch.h"
#include "r/bridge.h"
#include "r/routines.h"
#include "regions/borders.h"
#include "regions/smoothing.h"

// A list of the `count` of areas, and the pairs `from` and `to`.
static graph as_graph(SEXP borders) {
  const size_t count = size_field(borders, "count"), pairs = Rf_xlength(field(borders, "from"));
  require(count > 0 && pairs < INT_MAX / 2, "count");
  return graph_of_pairs(count, as_indices(field(borders, "from"), "from", pairs, count),
                        as_indices(field(borders, "to"), "to", pairs, count), NULL, pairs);
}

SEXP call_pieces(SEXP borders) {
  const graph found = as_graph(borders);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)found.count));
  number_pieces(found, INTEGER(result));
  count_from_one(INTEGER(result), found.count);
  UNPROTECT(1);
  return result;
}

// `tallies` has a column for each area.
SEXP call_regions(SEXP tallies, SEXP borders, SEXP request, SEXP job) {
  begin_job(job);
  const graph found = as_graph(borders);
  const size_t width = Rf_nrows(tallies), k = size_field(request, "k"),
               starts = size_field(request, "starts");
  const area_map map = {found,
                        width,
                        as_doubles(tallies, "tallies", width * found.count),
                        *doubles_field(request, "floor", 1),
                        *doubles_field(request, "total", 1),
                        *doubles_field(request, "toll", 1)};
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)found.count));
  require(number_pieces(found, INTEGER(result)) <= k && k <= found.count && starts > 0, "k");
  require(width > 0 && map.floor > 0 && map.total > 0 && isfinite(map.total) && map.toll >= 0,
          "floor");
  find_regions(&map, k, starts, as_stream(field(request, "seed")), INTEGER(result));
  count_from_one(INTEGER(result), found.count);
  UNPROTECT(1);
  return result;
}

SEXP call_flag_borders(SEXP places, SEXP nearest, SEXP job) {
  begin_job(job);
  const size_t count = Rf_nrows(nearest), k = Rf_ncols(nearest);
  SEXP result = PROTECT(Rf_allocVector(LGLSXP, (R_xlen_t)(count * k)));
  flag_borders(as_doubles(places, "places", 2 * count), count,
               as_indices(nearest, "nearest", count * k, count), k, LOGICAL(result));
  UNPROTECT(1);
  return result;
}

SEXP call_smooth_rates(SEXP borders, SEXP mass, SEXP request, SEXP totals, SEXP job) {
  begin_job(job);
  const graph found = as_graph(borders);
  const size_t columns = Rf_ncols(totals);
  SEXP result = PROTECT(new_matrix(found.count, columns));
  smooth_rates(found, as_doubles(mass, "mass", found.count),
               *doubles_field(request, "stiffness", 1),
               as_doubles(totals, "totals", found.count * columns), columns,
               *doubles_field(request, "tolerance", 1), REAL(result));
  UNPROTECT(1);
  return result;
}
