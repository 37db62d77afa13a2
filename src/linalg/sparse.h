// Sparse matrices, stored line by line. R's have a line for each column.
#ifndef OCCAM_SPARSE_H
#define OCCAM_SPARSE_H

#include "linalg/moments.h"

typedef struct {
  size_t lines, length;
  const int *starts; // by line, and one more
  const int *places;
  const double *values;
} sparse;

sparse transpose_sparse(const sparse *x);

// out = x by, with a row for each line. Both are row-major, and `width` is a
// multiple of 8.
void sparse_times(const sparse *x, const double *by, size_t width, double *out);

// As measure_features(), with a line for each feature.
void measure_sparse(const sparse *x, const double *weights, feature_moments out);

#endif
