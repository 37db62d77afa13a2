#include "reduce/pca.h"

#include <string.h>

#include "base/scratch.h"
#include "linalg/cholesky.h"
#include "linalg/eigen.h"
#include "linalg/moments.h"
#include "linalg/products.h"
#include "r/bridge.h"
#include "r/routines.h"

// The request has the `rank` wanted, the `max_rank` possible, and `keep`: an R
// function from the singular values to how many to keep.
SEXP call_svd(SEXP encoded, SEXP weights, SEXP request, SEXP job) {
  begin_job(job);
  const operand x = as_operand(encoded);
  operand weighted = x;
  weighted.x = weighted_table(&x.x, as_optional_doubles(weights, "weights", x.x.rows));
  const svd_request wanted = {size_field(request, "rank"), size_field(request, "max_rank"), 1e-9,
                              false};
  require(wanted.wanted > 0 && short_side(&x) > 0, "rank");
  const singular_system system = decompose(&weighted, wanted);
  SEXP result =
      PROTECT(new_result((const char *[]){"d", "rotation", "x", "complete", "converged", ""}));
  memcpy(put_doubles(result, "d", system.count), system.values, system.count * sizeof(double));
  put_number(result, "complete", system.complete);
  put_number(result, "converged", system.converged);
  SEXP choice = PROTECT(Rf_lang2(field(request, "keep"), field(result, "d")));
  const size_t rank = as_size(PROTECT(Rf_eval(choice, R_BaseEnv)), "keep");
  require(rank <= system.count, "keep");
  double *loadings = put_matrix(result, "rotation", x.x.width, rank);
  principal_components(&x, &weighted, system, rank, loadings,
                       put_matrix(result, "x", x.x.rows, rank));
  UNPROTECT(3);
  return result;
}

SEXP call_eigen(SEXP matrix, SEXP job) {
  begin_job(job);
  const size_t size = Rf_nrows(matrix);
  double *copy = scratch(size * size, sizeof *copy);
  memcpy(copy, as_doubles(matrix, "matrix", size * size), size * size * sizeof *copy);
  SEXP result = PROTECT(new_result((const char *[]){"values", "vectors", ""}));
  double *vectors = put_matrix(result, "vectors", size, size);
  symmetric_eigen(copy, size, size, put_doubles(result, "values", size), vectors);
  for (size_t j = 0; j < size; j++) orient_component(vectors + j * size, size);
  UNPROTECT(1);
  return result;
}

SEXP call_project(SEXP encoded, SEXP loadings, SEXP job) {
  begin_job(job);
  const operand x = as_operand(encoded);
  require(Rf_isMatrix(loadings), "loadings");
  const size_t columns = Rf_ncols(loadings);
  SEXP result = PROTECT(new_matrix(x.x.rows, columns));
  multiply(&x, false, as_doubles(loadings, "loadings", x.x.width * columns), columns, REAL(result));
  UNPROTECT(1);
  return result;
}

// The upper triangle is the factor. A column that repeats earlier ones has a zero on the diagonal.
SEXP call_cholesky(SEXP matrix, SEXP tolerance, SEXP job) {
  begin_job(job);
  const size_t size = Rf_nrows(matrix);
  SEXP result = PROTECT(new_matrix(size, size));
  memcpy(REAL(result), as_doubles(matrix, "matrix", size * size), size * size * sizeof(double));
  cholesky(REAL(result), size, size, Rf_asReal(tolerance));
  UNPROTECT(1);
  return result;
}

// Weighted cross-products. With no `second`, those of the first with itself.
SEXP call_cross(SEXP first, SEXP second, SEXP weights, SEXP job) {
  begin_job(job);
  const table plain = as_complete_table(first),
              a = weighted_table(&plain, as_optional_doubles(weights, "weights", plain.rows));
  table b = Rf_isNull(second) ? a : as_complete_table(second);
  require(b.rows == a.rows, "rows");
  b.row_scale = a.row_scale;
  SEXP result = PROTECT(new_matrix(a.width, b.width));
  table_cross(&a, Rf_isNull(second) ? &a : &b, REAL(result));
  UNPROTECT(1);
  return result;
}
