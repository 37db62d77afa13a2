#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "feature/indicators.h"
#include "feature/summaries.h"
#include "linalg/quantiles.h"
#include "r/bridge.h"
#include "r/routines.h"

// With no `groups`, the rows are one group.
static grouped_rows as_grouped_rows(SEXP groups, SEXP weights, size_t rows) {
  grouped_rows by = {rows, 1, NULL, as_optional_doubles(weights, "weights", rows)};
  if (Rf_isNull(groups)) return by;
  const table labels = as_complete_table(groups);
  require(labels.factors == 1 && labels.rows == rows, "groups");
  by.groups = labels.width;
  by.labels = labels.columns->integers;
  return by;
}

static const choice statistics[] = {
    {"n", STAT_N},     {"sum", STAT_SUM}, {"mean", STAT_MEAN},     {"sd", STAT_SD},
    {"min", STAT_MIN}, {"max", STAT_MAX}, {"median", STAT_MEDIAN}, {0}};

// A column for each of `stats`, which applies to the matching one of `columns`.
SEXP call_summaries(SEXP encoded, SEXP groups, SEXP request, SEXP weights, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  SEXP stats = field(request, "stats");
  const size_t count = Rf_xlength(stats);
  const int *columns = as_indices(field(request, "columns"), "columns", count, x.numbers);
  require(!Rf_isNull(groups), "groups");
  const grouped_rows by = as_grouped_rows(groups, weights, x.rows);
  SEXP result = PROTECT(new_matrix(by.groups, count));
  summary *wanted = scratch(count, sizeof *wanted);
  for (size_t s = 0; s < count; s++) {
    wanted[s] =
        (summary){x.columns + columns[s], (statistic)as_choice(stats, "stats", s, statistics),
                  REAL(result) + s * by.groups};
  }
  summarize_groups(by, wanted, count);
  nan_to_na(REAL(result), by.groups * count);
  UNPROTECT(1);
  return result;
}

// NULL if the keys are too far apart.
SEXP call_number_keys(SEXP keys) {
  const size_t rows = Rf_xlength(keys);
  SEXP result = PROTECT(new_result((const char *[]){"labels", "examples", ""}));
  int *examples = NULL;
  const size_t count = number_keys(as_integers(keys, "keys", rows), rows,
                                   put_integers(result, "labels", rows), &examples);
  if (count) memcpy(put_integers(result, "examples", count), examples, count * sizeof *examples);
  UNPROTECT(1);
  return count ? result : R_NilValue;
}

// For one complete column of numbers.
SEXP call_cuts(SEXP encoded, SEXP weights, SEXP bins, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  require(x.rows > 0 && as_size(bins, "bins") > 0 && as_size(bins, "bins") <= MAX_BINS, "bins");
  double cuts[MAX_BINS];
  const size_t count =
      equal_weight_cuts(x.columns, x.rows, as_optional_doubles(weights, "weights", x.rows),
                        as_size(bins, "bins"), scratch(2 * x.rows, sizeof(keyed)), cuts);
  SEXP result = new_doubles(count);
  if (count) memcpy(REAL(result), cuts, count * sizeof *cuts);
  return result;
}

SEXP call_bins(SEXP values, SEXP cuts, SEXP job) {
  begin_job(job);
  const size_t rows = Rf_xlength(values), count = Rf_xlength(cuts);
  const double *x = as_doubles(values, "values", rows);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rows));
  int *bins = INTEGER(result);
  kernels->find_bins(x, rows, as_doubles(cuts, "cuts", count), count, bins);
  for (size_t i = 0; i < rows; i++) bins[i] = isnan(x[i]) ? NA_INTEGER : bins[i];
  UNPROTECT(1);
  return result;
}

SEXP call_experience(SEXP y, SEXP groups, SEXP exposure, SEXP job) {
  begin_job(job);
  require(!Rf_isNull(groups), "groups");
  const grouped_rows by = as_grouped_rows(groups, exposure, Rf_xlength(y));
  SEXP result =
      PROTECT(new_result((const char *[]){"rows", "mass", "totals", "squares", "totals_squared",
                                          "totals_by_mass", "mass_squared", ""}));
  sum_experience(by, as_doubles(y, "y", by.rows),
                 (experience){put_doubles(result, "rows", by.groups),
                              put_doubles(result, "mass", by.groups),
                              put_doubles(result, "totals", by.groups),
                              put_doubles(result, "squares", by.groups),
                              put_doubles(result, "totals_squared", by.groups),
                              put_doubles(result, "totals_by_mass", by.groups),
                              put_doubles(result, "mass_squared", by.groups)});
  UNPROTECT(1);
  return result;
}

// `groups` is NULL if there is one rate.
SEXP call_gap_sums(SEXP y, SEXP groups, SEXP exposure, SEXP rates, SEXP unit) {
  const grouped_rows by = as_grouped_rows(groups, exposure, Rf_xlength(y));
  double sums[2];
  sum_gaps(by, as_doubles(y, "y", by.rows), as_doubles(rates, "rates", by.groups), Rf_asReal(unit),
           sums);
  SEXP result = PROTECT(new_result((const char *[]){"squares", "cubes", ""}));
  put_number(result, "squares", sums[0]);
  put_number(result, "cubes", sums[1]);
  UNPROTECT(1);
  return result;
}

// For each of `levels`, 1 where the code is that level, and NA where it is NA.
SEXP call_indicators(SEXP codes, SEXP levels, SEXP job) {
  begin_job(job);
  const size_t rows = Rf_xlength(codes), count = Rf_xlength(levels);
  SEXP result = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
  int **columns = (int **)scratch(count, sizeof(int *));
  for (size_t j = 0; j < count; j++)
    columns[j] =
        INTEGER(SET_VECTOR_ELT(result, (R_xlen_t)j, Rf_allocVector(INTSXP, (R_xlen_t)rows)));
  fill_indicators(as_integers(codes, "codes", rows), rows, as_integers(levels, "levels", count),
                  count, columns);
  UNPROTECT(1);
  return result;
}
