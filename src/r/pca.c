#include "reduce/pca.h"

#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "linalg/eigen.h"
#include "linalg/moments.h"
#include "linalg/products.h"
#include "r/bridge.h"
#include "r/routines.h"

// `choose_rank` is an R function from the standard deviations to how many to keep.
SEXP call_pca(SEXP encoded, SEXP weights, SEXP max_rank, SEXP choose_rank, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const double *masses = as_optional_doubles(weights, x.rows);
  const table weighted = weighted_table(&x, masses);
  const singular_system system = decompose_table(&weighted, as_size(max_rank));
  SEXP result = PROTECT(new_result((const char *[]){"sdev", "rotation", "x", ""}));
  kernels->standardize(system.values, system.count, 0, sqrt(degrees_of_freedom(masses, x.rows)),
                       put_doubles(result, "sdev", system.count));
  SEXP choice = PROTECT(Rf_lang2(choose_rank, field(result, "sdev")));
  const size_t rank = as_size(PROTECT(Rf_eval(choice, R_BaseEnv)));
  require(rank <= system.count);
  double *loadings = put_matrix(result, "rotation", x.width, rank);
  principal_components(&x, &weighted, system, rank, loadings,
                       put_matrix(result, "x", x.rows, rank));
  UNPROTECT(3);
  return result;
}

SEXP call_eigen(SEXP matrix, SEXP job) {
  begin_job(job);
  const size_t size = Rf_nrows(matrix);
  double *copy = scratch(size * size, sizeof *copy);
  memcpy(copy, as_doubles(matrix, size * size), size * size * sizeof *copy);
  SEXP result = PROTECT(new_result((const char *[]){"values", "vectors", ""}));
  double *vectors = put_matrix(result, "vectors", size, size);
  symmetric_eigen(copy, size, size, put_doubles(result, "values", size), vectors);
  for (size_t j = 0; j < size; j++) orient_component(vectors + j * size, size);
  UNPROTECT(1);
  return result;
}

SEXP call_project(SEXP encoded, SEXP right, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  require(Rf_isMatrix(right));
  const size_t columns = Rf_ncols(right);
  SEXP result = PROTECT(new_matrix(x.rows, columns));
  table_times(&x, as_doubles(right, x.width * columns), columns, REAL(result));
  UNPROTECT(1);
  return result;
}
