// Room for results in R objects.
#include <string.h>

#include "base/scratch.h"
#include "r/bridge.h"

SEXP new_result(const char **names) { return Rf_mkNamed(VECSXP, names); }

static SEXP with_huge_pages(SEXP values) {
  prefer_huge_pages(REAL(values), XLENGTH(values) * sizeof(double));
  return values;
}

SEXP new_doubles(size_t count) { return with_huge_pages(Rf_allocVector(REALSXP, (R_xlen_t)count)); }

SEXP new_matrix(size_t rows, size_t columns) {
  return with_huge_pages(Rf_allocMatrix(REALSXP, (int)rows, (int)columns));
}

static SEXP put(SEXP result, const char *name, SEXP value) {
  PROTECT(value);
  SEXP names = Rf_getAttrib(result, R_NamesSymbol);
  R_xlen_t i = 0;
  while (strcmp(CHAR(STRING_ELT(names, i)), name) != 0) i++;
  SET_VECTOR_ELT(result, i, value);
  UNPROTECT(1);
  return value;
}

double *put_doubles(SEXP result, const char *name, size_t count) {
  return REAL(put(result, name, new_doubles(count)));
}

double *put_matrix(SEXP result, const char *name, size_t rows, size_t columns) {
  return REAL(put(result, name, new_matrix(rows, columns)));
}

int *put_integers(SEXP result, const char *name, size_t count) {
  int *values = INTEGER(put(result, name, Rf_allocVector(INTSXP, (R_xlen_t)count)));
  prefer_huge_pages(values, count * sizeof *values);
  return values;
}

void put_number(SEXP result, const char *name, double value) {
  *put_doubles(result, name, 1) = value;
}

void count_from_one(int *indices, size_t count) {
  for (size_t i = 0; i < count; i++) indices[i] = indices[i] < 0 ? NA_INTEGER : indices[i] + 1;
}

void nan_to_na(double *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (ISNAN(values[i])) values[i] = NA_REAL;
  }
}
