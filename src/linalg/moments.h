// Weighted means, variances and cross-products. Weights may be NULL, and
// variances are those of stats::cov.wt(method = "unbiased").
#ifndef OCCAM_MOMENTS_H
#define OCCAM_MOMENTS_H

#include "linalg/table.h"
#include "simd/kernels.h"

// Each by feature, before any centring or scaling. A missing value makes the
// mean and the deviation NaN, and is left out of the range.
typedef struct {
  double *mean, *deviation, *low, *high;
} feature_moments;

void measure_features(const table *x, const double *weights, feature_moments out);

// Marks each feature that holds NA, NaN or infinity. For a table of numbers.
void find_gaps(const table *x, int *by_feature);

// NaN if any value is not finite.
value_range finite_range(const double *values, size_t count);

// What a weighted sum of squares is divided by: n - 1, without weights.
double degrees_of_freedom(const double *weights, size_t rows);

// The table whose plain cross-products are the weighted ones of `x`.
table weighted_table(const table *x, const double *weights);

#endif
