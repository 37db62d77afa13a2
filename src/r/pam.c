#include "medoids/pam.h"

#include "r/bridge.h"
#include "r/routines.h"

SEXP call_pam(SEXP source, SEXP measure, SEXP weights, SEXP request, SEXP job) {
  begin_job(job);
  const pairwise rows = as_pairwise(source, measure);
  SEXP start = field(request, "start"), candidates = field(request, "candidates");
  const size_t started = Rf_xlength(start), listed = Rf_xlength(candidates);
  const pam_request wanted = {
      .k = size_field(request, "k"),
      .start = started ? as_indices(start, "start", started, rows.count) : NULL,
      .started = started,
      .candidates = listed ? as_indices(candidates, "candidates", listed, rows.count) : NULL,
      .width = listed ? listed : rows.count,
      .barred = Rf_isNull(field(request, "barred"))
                    ? NULL
                    : integers_field(request, "barred", rows.count)};
  require(rows.count > 0 && wanted.k > 0 && started <= wanted.k && !(listed && rows.stored), "k");
  SEXP result = PROTECT(new_result((const char *[]){"k", "medoids", "built", ""}));
  pam_result fit = {.medoids = put_integers(result, "medoids", wanted.k)};
  const size_t k = pam(rows, as_masses(weights, rows.count), wanted, &fit);
  if (k == wanted.k) count_from_one(fit.medoids, k);
  put_number(result, "k", (double)k);
  put_number(result, "built", fit.built);
  UNPROTECT(1);
  return result;
}
