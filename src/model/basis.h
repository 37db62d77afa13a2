// Cross-products square a design's condition, and so lose a feature that nearly
// repeats others. R/glm-basis.R then adds what is left of that feature to the
// table, and each feature becomes a mix of columns that lie well apart. A model is
// fitted along orthonormal directions in those columns.
#ifndef OCCAM_BASIS_H
#define OCCAM_BASIS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  size_t size; // the table's columns
  const double *gram; // of those
  const double *mixing; // a column for each feature
  const double *floors; // by feature: a sum of squares up to this is rounding
} mixed_features;

typedef struct {
  const mixed_features *source;
  size_t count, capacity;
  double *directions, *images; // `size` by `count`; an image is the gram times a direction
  double *triangle; // the features along the directions, as a Cholesky factor
} basis;

basis new_basis(const mixed_features *source, size_t capacity);

// Returns the sum of squares that the basis leaves of a feature, and its part
// along each direction in `parts`.
double measure_feature(const basis *model, size_t feature, double *parts);

// False, with no change, if the basis already spans the feature.
bool add_feature(basis *model, size_t feature);

#endif
