// Statistics of a column within groups. Missing values are left out.
#ifndef OCCAM_SUMMARIES_H
#define OCCAM_SUMMARIES_H

#include "linalg/table.h"

typedef enum { STAT_N, STAT_SUM, STAT_MEAN, STAT_SD, STAT_MIN, STAT_MAX, STAT_MEDIAN } statistic;

typedef struct {
  size_t rows, groups;
  const int *labels; // from 1
  const double *weights; // for the mean, the deviation and the median; or NULL
} grouped_rows;

typedef struct {
  const column *values;
  statistic wanted;
  double *out; // by group; NaN where there is no answer
} summary;

// From the weighted squares about the mean. NaN where one row has all the weight.
static inline double weighted_deviation(double squares, double mass, double mass_squared) {
  const double freedom = mass - mass_squared / mass;
  return freedom > 1e-14 * mass ? sqrt(squares / freedom) : NAN;
}

void summarize_groups(grouped_rows by, const summary *summaries, size_t count);

// By group: the `squares` are about the group's own rate, per unit of exposure.
// The last three are sums of products of the outcome and the exposure, if there is one.
typedef struct {
  double *rows, *mass, *totals, *squares;
  double *totals_squared, *totals_by_mass, *mass_squared;
} experience;

// The weights are exposures, and a row with none is left out.
void sum_experience(grouped_rows by, const double *y, experience out);

// The sums of the squares and cubes, in `unit`s, of the outcomes' gaps from their group's rate
// times their exposure. With no labels there is one group.
void sum_gaps(grouped_rows by, const double *y, const double *rates, double unit, double out[2]);

// Numbers whole-number keys from 1, in increasing order and with NA last, and gives a
// row for each. Returns how many, or 0 if their range is too wide for a look-up table.
size_t number_keys(const int *keys, size_t rows, int *labels, int **examples);

#endif
