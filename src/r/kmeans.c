#include "kmeans/kmeans.h"

#include "r/bridge.h"
#include "r/routines.h"

static kmeans_request as_request(SEXP request, size_t width) {
  SEXP centers = field(request, "centers");
  const size_t starts = size_field(request, "starts");
  const size_t given = Rf_isNull(centers) ? 0 : Rf_nrows(centers);
  const kmeans_request wanted = {.k = size_field(request, "k"),
                                 .starts = starts,
                                 .centers = as_optional_doubles(centers, "centers", given * width),
                                 .given = given,
                                 .rule = {.max_iterations = (int)size_field(request, "max_iter"),
                                          .tolerance = Rf_asReal(field(request, "tol")),
                                          .plain = starts == 0,
                                          .reports = true},
                                 .random = as_stream(field(request, "seed"))};
  require(wanted.k > 0 && (starts ? given <= wanted.k : given == wanted.k), "k");
  return wanted;
}

SEXP call_kmeans(SEXP encoded, SEXP weights, SEXP request, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded);
  const kmeans_request wanted = as_request(request, x.width);
  SEXP result = PROTECT(new_result(
      (const char *[]){"k", "cluster", "centers", "withinss", "totss", "iter", "converged", ""}));
  kmeans_result fit = {.labels = put_integers(result, "cluster", x.rows),
                       .centers = put_matrix(result, "centers", wanted.k, x.width),
                       .costs = put_doubles(result, "withinss", wanted.k)};
  const size_t k = kmeans(&x, as_optional_doubles(weights, "weights", x.rows), wanted, &fit);
  if (k == wanted.k) count_from_one(fit.labels, x.rows);
  put_number(result, "k", (double)k);
  put_number(result, "totss", fit.total);
  put_number(result, "iter", fit.iterations);
  put_number(result, "converged", fit.converged);
  UNPROTECT(1);
  return result;
}

SEXP call_kmeans_assign(SEXP encoded, SEXP centers, SEXP want_distances, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  require(Rf_isMatrix(centers) && Rf_nrows(centers) > 0, "centers");
  const size_t k = Rf_nrows(centers);
  const bool distances = Rf_asLogical(want_distances);
  SEXP result =
      PROTECT(distances ? new_matrix(x.rows, k) : Rf_allocVector(INTSXP, (R_xlen_t)x.rows));
  kmeans_assign(&x, as_doubles(centers, "centers", k * x.width), k,
                distances ? NULL : INTEGER(result), distances ? REAL(result) : NULL);
  if (!distances) count_from_one(INTEGER(result), x.rows);
  UNPROTECT(1);
  return result;
}
