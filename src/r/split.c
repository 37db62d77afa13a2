#include "model/dealing.h"
#include "r/bridge.h"
#include "r/routines.h"

SEXP call_deal(SEXP sizes, SEXP strata, SEXP shares) {
  const size_t units = Rf_xlength(sizes), parts = Rf_xlength(shares);
  require(parts > 0 && units >= parts);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)units));
  deal_units(as_integers(sizes, units), as_integers(strata, units), units,
             as_doubles(shares, parts), parts, INTEGER(result));
  count_from_one(INTEGER(result), units);
  UNPROTECT(1);
  return result;
}
