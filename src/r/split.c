#include "model/dealing.h"
#include "r/bridge.h"
#include "r/routines.h"

SEXP call_deal(SEXP sizes, SEXP strata, SEXP shares) {
  const size_t units = Rf_xlength(sizes), parts = Rf_xlength(shares);
  require(parts > 0 && units >= parts, "shares");
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)units));
  deal_units(as_integers(sizes, "sizes", units), as_integers(strata, "strata", units), units,
             as_doubles(shares, "shares", parts), parts, INTEGER(result));
  count_from_one(INTEGER(result), units);
  UNPROTECT(1);
  return result;
}

SEXP call_shuffle(SEXP values, SEXP seed) {
  const size_t count = Rf_xlength(values);
  const int *given = as_integers(values, "values", count);
  SEXP result = Rf_allocVector(INTSXP, (R_xlen_t)count);
  int *shuffled = INTEGER(result);
  stream random = as_stream(seed);
  for (size_t i = 0; i < count; i++) {
    const size_t other = random_below(&random, i + 1);
    if (other < i) shuffled[i] = shuffled[other];
    shuffled[other] = given[i];
  }
  return result;
}
