#include "linalg/moments.h"

#include "r/bridge.h"
#include "r/routines.h"

static feature_moments put_moments(SEXP result, size_t width) {
  return (feature_moments){put_doubles(result, "mean", width), put_doubles(result, "sd", width),
                           put_doubles(result, "low", width), put_doubles(result, "high", width)};
}

SEXP call_moments(SEXP encoded, SEXP weights, SEXP job) {
  begin_job(job);
  SEXP result = PROTECT(new_result((const char *[]){"mean", "sd", "low", "high", "freedom", ""}));
  const size_t rows = size_field(encoded, "rows");
  const double *masses = as_optional_doubles(weights, "weights", rows);
  if (is_sparse_table(encoded)) {
    const sparse x = as_sparse(encoded);
    measure_sparse(&x, masses, put_moments(result, x.lines));
  } else {
    const table x = as_table(encoded);
    measure_features(&x, masses, put_moments(result, x.width));
  }
  put_number(result, "freedom", degrees_of_freedom(masses, rows));
  UNPROTECT(1);
  return result;
}

SEXP call_gaps(SEXP encoded, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)x.width));
  find_gaps(&x, INTEGER(result));
  UNPROTECT(1);
  return result;
}

// The range of a long vector, or NaN if any of it is not finite.
SEXP call_finite_range(SEXP values, SEXP job) {
  begin_job(job);
  const size_t count = Rf_xlength(values);
  const value_range range = finite_range(as_doubles(values, "values", count), count);
  SEXP result = new_doubles(2);
  REAL(result)[0] = range.low;
  REAL(result)[1] = range.high;
  return result;
}

SEXP call_total(SEXP values, SEXP job) {
  begin_job(job);
  const size_t count = Rf_xlength(values);
  return Rf_ScalarReal(
      kernels->sum_deviations(as_doubles(values, "values", count), NULL, count, 0, 1, false));
}

// (values / unit)^power, for values from 0 to the unit and a positive power.
SEXP call_powers(SEXP values, SEXP unit, SEXP power, SEXP job) {
  begin_job(job);
  const size_t count = Rf_xlength(values);
  const double *x = as_doubles(values, "values", count), by = Rf_asReal(unit),
               exponent = Rf_asReal(power);
  SEXP result = new_doubles(count);
  kernels->take_powers(x, count, by, exponent, REAL(result));
  return result;
}

SEXP call_group_sums(SEXP groups, SEXP count, SEXP values) {
  const size_t rows = Rf_xlength(groups), size = as_size(count, "count");
  const int *group = as_integers(groups, "groups", rows);
  const double *terms = as_doubles(values, "values", rows);
  SEXP result = new_doubles(size);
  double *sums = REAL(result);
  for (size_t g = 0; g < size; g++) sums[g] = 0;
  for (size_t i = 0; i < rows; i++) {
    const size_t g = (size_t)group[i] - 1;
    if (g < size) {
      sums[g] += terms[i];
    } else {
      require(group[i] == MISSING_INTEGER, "groups");
    }
  }
  return result;
}

SEXP call_features(SEXP encoded, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  SEXP result = new_matrix(x.rows, x.width);
  for (size_t j = 0; j < x.width; j++)
    table_read(&x, j, (span){0, x.rows}, REAL(result) + j * x.rows);
  return result;
}

// Whether each code from 1 to `count` occurs. It stops as soon as all have.
SEXP call_occurring(SEXP codes, SEXP count) {
  const size_t rows = Rf_xlength(codes), levels = as_size(count, "count");
  const int *code = as_integers(codes, "codes", rows);
  SEXP result = Rf_allocVector(LGLSXP, (R_xlen_t)levels);
  int *occurs = LOGICAL(result);
  for (size_t level = 0; level < levels; level++) occurs[level] = FALSE;
  for (size_t i = 0, found = 0; i < rows && found < levels; i++) {
    const size_t level = (size_t)code[i] - 1;
    if (level >= levels || occurs[level]) continue;
    occurs[level] = TRUE;
    found++;
  }
  return result;
}
