#include <string.h>

#include "r/bridge.h"
#include "r/routines.h"
#include "reduce/scaling.h"

// NULL if some distance is not finite.
SEXP call_classical(SEXP source, SEXP measure, SEXP dimensions, SEXP job) {
  begin_job(job);
  const pairwise rows = as_pairwise(source, measure);
  const size_t rank = as_size(dimensions, "dimensions");
  require(rank > 0 && rank < rows.count, "rank");
  SEXP result = PROTECT(new_result((const char *[]){"values", "vectors", "mean_squares", ""}));
  double *values = put_doubles(result, "values", classical_value_count(rows.count, rank));
  double *vectors = put_matrix(result, "vectors", rows.count, rank);
  const bool finite = classical_scaling(&rows, rank, values, vectors,
                                        put_doubles(result, "mean_squares", rows.count));
  UNPROTECT(1);
  return finite ? result : R_NilValue;
}

static const choice methods[] = {{"stress", SCALING_STRESS},
                                 {"classical", SCALING_CLASSICAL},
                                 {"sammon", SCALING_SAMMON},
                                 {"nonmetric", SCALING_NONMETRIC},
                                 {0}};

// A classical map is only measured.
SEXP call_stress(SEXP source, SEXP measure, SEXP method, SEXP start, SEXP max_iter, SEXP job) {
  begin_job(job);
  const pairwise rows = as_pairwise(source, measure);
  const scaling_method chosen = (scaling_method)as_choice(method, "method", 0, methods);
  const size_t rank = Rf_ncols(start), cells = rows.count * rank;
  SEXP result = PROTECT(new_result((const char *[]){"points", "stress", "converged", ""}));
  double *points = put_matrix(result, "points", rows.count, rank),
         *stress = put_doubles(result, "stress", 1);
  memcpy(points, as_doubles(start, "start", cells), cells * sizeof *points);
  if (chosen == SCALING_CLASSICAL) *stress = measure_stress(&rows, chosen, points, rank);
  put_number(
      result, "converged",
      chosen == SCALING_CLASSICAL ||
          minimize_stress(&rows, chosen, points, rank, (int)as_size(max_iter, "max_iter"), stress));
  UNPROTECT(1);
  return result;
}

SEXP call_place_rows(SEXP distances, SEXP points, SEXP sammon, SEXP job) {
  begin_job(job);
  require(Rf_isMatrix(distances) && Rf_isMatrix(points) && Rf_xlength(points) > 0, "points");
  const size_t rows = Rf_nrows(points), rank = Rf_ncols(points), count = Rf_ncols(distances);
  SEXP result = PROTECT(new_matrix(count, rank));
  place_rows(as_doubles(distances, "distances", rows * count), count,
             as_doubles(points, "points", rows * rank), rows, rank, Rf_asLogical(sammon),
             REAL(result));
  UNPROTECT(1);
  return result;
}
