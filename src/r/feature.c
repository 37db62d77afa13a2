#include <R_ext/Utils.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/scratch.h"
#include "feature/indicators.h"
#include "feature/spans.h"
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

// One for each column of `result`: the statistic in `stats`, of the matching one of `columns`.
static const summary *as_summaries(SEXP request, const table *x, SEXP result) {
  SEXP stats = field(request, "stats");
  const size_t count = Rf_xlength(stats);
  const int *columns = as_indices(field(request, "columns"), "columns", count, x->numbers);
  summary *wanted = scratch(count, sizeof *wanted);
  for (size_t s = 0; s < count; s++) {
    wanted[s] =
        (summary){x->columns + columns[s], (statistic)as_choice(stats, "stats", s, statistics),
                  REAL(result) + s * Rf_nrows(result)};
  }
  return wanted;
}

SEXP call_summaries(SEXP encoded, SEXP groups, SEXP request, SEXP weights, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  const size_t count = Rf_xlength(field(request, "stats"));
  require(!Rf_isNull(groups), "groups");
  const grouped_rows by = as_grouped_rows(groups, weights, x.rows);
  SEXP result = PROTECT(new_matrix(by.groups, count));
  summarize_groups(by, as_summaries(request, &x, result), count);
  nan_to_na(REAL(result), by.groups * count);
  UNPROTECT(1);
  return result;
}

SEXP call_span_summaries(SEXP encoded, SEXP spans, SEXP request, SEXP weights, SEXP job) {
  begin_job(job);
  const table x = as_table(encoded);
  const size_t count = Rf_xlength(field(request, "stats")),
               height = Rf_xlength(field(spans, "ends"));
  const row_spans rows = {x.rows, height, integers_field(spans, "firsts", height),
                          integers_field(spans, "ends", height),
                          as_optional_doubles(weights, "weights", x.rows)};
  for (size_t s = 0; s < height; s++)
    require(rows.firsts[s] >= 0 && rows.firsts[s] <= rows.ends[s] && (size_t)rows.ends[s] <= x.rows,
            "ends");
  SEXP result = PROTECT(new_matrix(height, count));
  summarize_spans(rows, as_summaries(request, &x, result), count);
  nan_to_na(REAL(result), height * count);
  UNPROTECT(1);
  return result;
}

SEXP call_order_in_time(SEXP groups, SEXP times, SEXP job) {
  begin_job(job);
  require(!Rf_isNull(groups), "groups");
  const grouped_rows by = as_grouped_rows(groups, R_NilValue, Rf_xlength(times));
  SEXP result = PROTECT(new_result((const char *[]){"order", "starts", "times", ""}));
  const grouping rows =
      order_in_time(by, as_doubles(times, "times", by.rows), put_doubles(result, "times", by.rows));
  int *order = put_integers(result, "order", by.rows);
  for (size_t i = 0; i < by.rows; i++) order[i] = rows.members[i] + 1;
  memcpy(put_integers(result, "starts", by.groups + 2), rows.starts, (by.groups + 2) * sizeof(int));
  UNPROTECT(1);
  return result;
}

// `line` is what call_order_in_time() gave.
SEXP call_find_times(SEXP line, SEXP groups, SEXP times) {
  SEXP starts = field(line, "starts");
  const size_t count = Rf_xlength(groups), rows = Rf_xlength(field(line, "times"));
  const int *asked = as_integers(groups, "groups", count),
            *own = as_integers(starts, "starts", Rf_xlength(starts));
  for (size_t q = 0; q < count; q++)
    require(asked[q] > 0 && asked[q] < XLENGTH(starts) - 1, "groups");
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)count));
  find_times(own, doubles_field(line, "times", rows), asked, as_doubles(times, "times", count),
             count, INTEGER(result));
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
  const column from = as_column(values, rows, 0);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, (R_xlen_t)rows));
  assign_bins(&from, rows, as_doubles(cuts, "cuts", count), count, INTEGER(result));
  UNPROTECT(1);
  return result;
}

// The outer quartiles of finite values, as quantile() gives them. Its checks cost far more than the
// work does on a short column.
SEXP call_quartiles(SEXP values) {
  const size_t rows = Rf_xlength(values);
  require(rows > 1 && rows <= INT_MAX, "values");
  SEXP copy = PROTECT(new_doubles(rows)), result = PROTECT(new_doubles(2));
  double *x = memcpy(REAL(copy), as_doubles(values, "values", rows), rows * sizeof *x);
  for (size_t side = 0; side < 2; side++) {
    const size_t quarters = (2 * side + 1) * (rows - 1), below = quarters / 4;
    const double share = (double)(quarters % 4) / 4;
    rPsort(x, (int)rows, (int)below);
    rPsort(x + below + 1, (int)(rows - below - 1), 0);
    const double low = x[below], high = x[below + 1];
    REAL(result)[side] = low == high ? low : (1 - share) * low + share * high;
  }
  UNPROTECT(2);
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
SEXP call_gap_sums(SEXP y, SEXP groups, SEXP exposure, SEXP rates, SEXP unit, SEXP job) {
  begin_job(job);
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
