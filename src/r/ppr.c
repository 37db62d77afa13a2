#include "model/pursuit.h"
#include "r/bridge.h"
#include "r/routines.h"

// A column for each term, as term_size() describes it.
SEXP call_pursue(SEXP x, SEXP y, SEXP roots, SEXP terms, SEXP job) {
  begin_job(job);
  const size_t rows = Rf_nrows(x), width = Rf_ncols(x);
  const ridge_data data = {rows, width, as_doubles(x, "x", rows * width), as_doubles(y, "y", rows),
                           as_doubles(roots, "roots", rows)};
  require(rows > 0 && width > 0 && as_size(terms, "terms") > 0, "terms");
  SEXP result = PROTECT(new_matrix(term_size(&data), as_size(terms, "terms")));
  pursue(&data, as_size(terms, "terms"), REAL(result));
  UNPROTECT(1);
  return result;
}

// Each column of `projections` through its own ridge function.
SEXP call_ridges(SEXP projections, SEXP coefficients) {
  require(Rf_isMatrix(projections), "projections");
  const size_t rows = Rf_nrows(projections), terms = Rf_ncols(projections);
  const double *t = as_doubles(projections, "projections", rows * terms),
               *ridges = as_doubles(coefficients, "coefficients", RIDGE_SIZE * terms);
  SEXP result = new_matrix(rows, terms);
  double *values = REAL(result);
  for (size_t m = 0; m < terms; m++) {
    for (size_t i = m * rows; i < (m + 1) * rows; i++) {
      values[i] = isnan(t[i]) ? NA_REAL : ridge_at(ridges + m * RIDGE_SIZE, t[i]).value;
    }
  }
  return result;
}
