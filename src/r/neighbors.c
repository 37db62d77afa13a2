#include "neighbors/nearest.h"
#include "r/bridge.h"
#include "r/routines.h"

// `groups` is NULL, or the point that each row is a copy of.
static copies as_copies(SEXP groups, size_t count) {
  if (Rf_isNull(groups)) return (copies){.rows = count};
  const size_t rows = Rf_xlength(groups);
  const grouping found = group_rows(as_indices(groups, "groups", rows, count), rows, count, NULL);
  return (copies){rows, found.starts, found.members};
}

SEXP call_neighbors(SEXP x, SEXP groups, SEXP query, SEXP measure, SEXP wanted, SEXP job) {
  begin_job(job);
  const points targets = as_points(x, measure);
  const points queries = Rf_isNull(query) ? targets : as_matching_points(query, measure, &targets);
  const copies rows = as_copies(groups, targets.count);
  const size_t k = as_size(wanted, "wanted"), height = Rf_isNull(query) ? rows.rows : queries.count;
  require(k > 0 && targets.count > 0, "k");
  SEXP result = PROTECT(new_result((const char *[]){"index", "distance", ""}));
  int *index = put_integers(result, "index", height * k);
  list_neighbors(targets, rows, Rf_isNull(query) ? NULL : &queries, k, index,
                 put_matrix(result, "distance", height, k));
  count_from_one(index, height * k);
  if (has_gaps(&targets.shape)) nan_to_na(REAL(field(result, "distance")), height * k);
  Rf_setAttrib(field(result, "index"), R_DimSymbol,
               Rf_getAttrib(field(result, "distance"), R_DimSymbol));
  UNPROTECT(1);
  return result;
}

SEXP call_votes(SEXP x, SEXP query, SEXP measure, SEXP request, SEXP job) {
  begin_job(job);
  const points targets = as_points(x, measure),
               queries = as_matching_points(query, measure, &targets);
  SEXP values = field(request, "values"), ks = field(request, "k"),
       powers = field(request, "powers");
  require(Rf_isMatrix(values) && targets.count > 0 && Rf_xlength(ks) > 0, "values");
  const ballot vote = {doubles_field(request, "counts", targets.count),
                       as_doubles(values, "values", Rf_nrows(values) * targets.count),
                       Rf_nrows(values),
                       as_integers(ks, "ks", Rf_xlength(ks)),
                       as_integers(powers, "powers", Rf_xlength(powers)),
                       Rf_xlength(ks),
                       Rf_xlength(powers)};
  require(vote.ks[vote.k_count - 1] > 0, "k");
  SEXP result = PROTECT(new_matrix(queries.count, vote.columns * vote.k_count * vote.power_count));
  count_votes(targets, &queries, vote, REAL(result));
  if (has_gaps(&targets.shape)) nan_to_na(REAL(result), XLENGTH(result));
  UNPROTECT(1);
  return result;
}
