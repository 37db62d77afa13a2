#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "feature/summaries.h"
#include "linalg/quantiles.h"
#include "r/bridge.h"
#include "r/routines.h"

// A column for each of `stats`, which applies to the matching one of `columns`.
SEXP call_summaries(SEXP encoded, SEXP groups, SEXP request, SEXP weights, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded), labels = as_complete_table(groups);
  const size_t count = Rf_xlength(field(request, "stats"));
  const int *stats = as_integers(field(request, "stats"), count),
            *columns = as_indices(field(request, "columns"), count, x.numbers);
  require(labels.rows == x.rows && labels.factors == 1);
  const grouped_rows by = {x.rows, labels.width, labels.columns->integers,
                           as_optional_doubles(weights, x.rows)};
  SEXP result = PROTECT(new_matrix(by.groups, count));
  summary *wanted = scratch(count, sizeof *wanted);
  for (size_t s = 0; s < count; s++)
    wanted[s] =
        (summary){x.columns + columns[s], (statistic)stats[s], REAL(result) + s * by.groups};
  summarize_groups(by, wanted, count);
  UNPROTECT(1);
  return result;
}

// NULL if the keys are too far apart.
SEXP call_number_keys(SEXP keys) {
  const size_t rows = Rf_xlength(keys);
  SEXP result = PROTECT(new_result((const char *[]){"labels", "examples", ""}));
  int *examples = NULL;
  const size_t count =
      number_keys(as_integers(keys, rows), rows, put_integers(result, "labels", rows), &examples);
  if (count) memcpy(put_integers(result, "examples", count), examples, count * sizeof *examples);
  UNPROTECT(1);
  return count ? result : R_NilValue;
}

// For one complete column of numbers.
SEXP call_cuts(SEXP encoded, SEXP weights, SEXP bins, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  require(x.rows > 0 && as_size(bins) > 0 && as_size(bins) <= MAX_BINS);
  double cuts[MAX_BINS];
  const size_t count = equal_weight_cuts(x.columns, x.rows, as_optional_doubles(weights, x.rows),
                                         as_size(bins), scratch(2 * x.rows, sizeof(keyed)), cuts);
  SEXP result = new_doubles(count);
  if (count) memcpy(REAL(result), cuts, count * sizeof *cuts);
  return result;
}

SEXP call_bins(SEXP values, SEXP cuts, SEXP job) {
  begin_job(job);
  const size_t rows = Rf_xlength(values), count = Rf_xlength(cuts);
  const double *x = as_doubles(values, rows);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rows));
  int *bins = INTEGER(result);
  kernels->find_bins(x, rows, as_doubles(cuts, count), count, bins);
  for (size_t i = 0; i < rows; i++) bins[i] = isnan(x[i]) ? NA_INTEGER : bins[i];
  UNPROTECT(1);
  return result;
}
