#include "reduce/nmf.h"

#include "r/bridge.h"
#include "r/routines.h"

SEXP call_nmf(SEXP encoded, SEXP request, SEXP job) {
  begin_job(job);
  const operand x = as_operand(encoded);
  const nmf_request wanted = {size_field(request, "rank"), Rf_asReal(field(request, "total")),
                              (int)size_field(request, "max_iter"),
                              Rf_asReal(field(request, "tol"))};
  require(wanted.rank > 0 && wanted.rank <= short_side(&x) && wanted.max_iterations > 0, "rank");
  SEXP result =
      PROTECT(new_result((const char *[]){"w", "h", "explained", "iter", "converged", ""}));
  double *h = put_matrix(result, "h", x.x.width, wanted.rank);
  int iterations = 0;
  put_number(result, "converged", factorize(&x, wanted, h, &iterations));
  put_number(result, "iter", iterations);
  put_number(result, "explained",
             fit_rows(&x, h, wanted.rank, put_matrix(result, "w", x.x.rows, wanted.rank)));
  UNPROTECT(1);
  return result;
}

SEXP call_nmf_rows(SEXP encoded, SEXP h, SEXP job) {
  begin_job(job);
  const operand x = as_operand(encoded);
  require(Rf_isMatrix(h) && Rf_ncols(h) > 0, "h");
  const size_t rank = Rf_ncols(h);
  SEXP result = PROTECT(new_matrix(x.x.rows, rank));
  fit_rows(&x, as_doubles(h, "h", x.x.width * rank), rank, REAL(result));
  UNPROTECT(1);
  return result;
}
