// Weighted means, variances and cross-products. Weights may be NULL, and
// variances are those of stats::cov.wt(method = "unbiased").
#ifndef OCCAM_MOMENTS_H
#define OCCAM_MOMENTS_H

#include "linalg/table.h"
#include "simd/kernels.h"

// Each by feature, before any centring or scaling. Gaps are left out.
typedef struct {
  double *mean, *deviation, *low, *high;
} feature_moments;

void measure_features(const table *x, const double *weights, feature_moments out);

// Counts each feature's NA and NaN, in a table of numbers. One that holds infinity, or a number
// beyond 1e300, gets MISSING_INTEGER.
void find_gaps(const table *x, int *by_feature);

// NaN if any value is not finite.
value_range finite_range(const double *values, size_t count);

// What a weighted sum of squares is divided by: n - 1, without weights.
double degrees_of_freedom(const double *weights, size_t rows);

// The table whose plain cross-products are the weighted ones of `x`.
table weighted_table(const table *x, const double *weights);

#endif
