#include "select/information.h"

#include "linalg/quantiles.h"
#include "r/bridge.h"
#include "r/routines.h"

SEXP call_dependence(SEXP encoded, SEXP outcome, SEXP weights, SEXP bins, SEXP job) {
  begin_job(job);
  const table x = as_complete_table(encoded), y = as_complete_table(outcome);
  require(x.rows > 0 && y.rows == x.rows && as_size(bins, "bins") > 1 &&
              as_size(bins, "bins") <= MAX_BINS,
          "bins");
  SEXP result = PROTECT(new_result((const char *[]){"information", "chance", "contingency",
                                                    "levels", "least", "entropy", "classes", ""}));
  const dependence out = {
      put_doubles(result, "information", x.width), put_doubles(result, "chance", x.width),
      put_doubles(result, "contingency", x.width), put_doubles(result, "levels", x.width),
      put_doubles(result, "least", x.width)};
  size_t classes = 0;
  put_number(result, "entropy",
             measure_dependence(&x, y.columns, as_optional_doubles(weights, "weights", x.rows),
                                as_size(bins, "bins"), out, &classes));
  put_number(result, "classes", (double)classes);
  UNPROTECT(1);
  return result;
}
