// Gaussian classes: their moments, and the posteriors that follow.
#ifndef OCCAM_GAUSSIAN_H
#define OCCAM_GAUSSIAN_H

#include <stdbool.h>

#include "linalg/table.h"

typedef struct {
  double *means; // by feature, then class: unscaled, and for numbers about their centre
  double *freedom; // by class
  double *scatter; // scaled cross-products about the class means, or NULL
  bool pooled; // one matrix, or one for each class
} class_moments;

void measure_classes(const table *x, const int *labels, size_t classes, const double *weights,
                     class_moments out);

// A class's score is its constant less half the squared length of x times its
// `rank` columns of `transforms`, less its entries in `offsets`. With no offsets it
// is the constant plus x times its one column.
typedef struct {
  size_t classes, rank;
  const double *transforms, *offsets, *constants;
} discriminants;

// `out` has a column for each class.
void find_posteriors(const table *x, discriminants model, double *out);

#endif
