#include <math.h>

#include "r/bridge.h"
#include "r/routines.h"

SEXP call_distances(SEXP encoded, SEXP measure, SEXP job) {
  begin_job(job);
  const pairwise source = as_pairwise(encoded, measure);
  SEXP result = PROTECT(new_doubles(triangle_row(source.count, source.count)));
  store_triangle(&source, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP call_cross_distances(SEXP x, SEXP y, SEXP measure, SEXP job) {
  begin_job(job);
  const points rows = as_points(x, measure), columns = as_matching_points(y, measure, &rows);
  SEXP result = PROTECT(new_matrix(rows.count, columns.count));
  store_cross(&rows, &columns, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP call_pair_totals(SEXP encoded, SEXP measure, SEXP job) {
  begin_job(job);
  const pairwise source = as_pairwise(encoded, measure);
  const pair_totals totals = total_pairs(&source);
  SEXP result = PROTECT(new_result((const char *[]){"sum", "unmeasured", ""}));
  put_number(result, "sum", totals.sum);
  put_number(result, "unmeasured", totals.unmeasured);
  UNPROTECT(1);
  return result;
}

// The first row that the cosine or correlation metric cannot measure, or 0.
SEXP call_undirected_row(SEXP encoded, SEXP measure, SEXP job) {
  begin_job(job);
  const points set = as_points(encoded, measure);
  for (size_t i = 0; i < set.count; i++) {
    if (isnan(*point_at(&set, i))) return Rf_ScalarInteger((int)i + 1);
  }
  return Rf_ScalarInteger(0);
}

SEXP call_nearest_listed(SEXP source, SEXP measure, SEXP targets, SEXP job) {
  begin_job(job);
  const pairwise rows = as_pairwise(source, measure);
  const size_t count = Rf_xlength(targets);
  require(count > 0, "targets");
  SEXP result = PROTECT(new_result((const char *[]){"index", "distance", ""}));
  int *index = put_integers(result, "index", rows.count);
  find_nearest_listed(&rows, list_of(as_indices(targets, "targets", count, rows.count), count),
                      index, put_doubles(result, "distance", rows.count));
  count_from_one(index, rows.count);
  UNPROTECT(1);
  return result;
}
