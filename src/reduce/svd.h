// The full singular value decomposition of an encoded table, from the
// cross-products of its shorter side.
#ifndef OCCAM_SVD_H
#define OCCAM_SVD_H

#include <stdbool.h>

#include "linalg/table.h"

typedef struct {
  bool wide; // the vectors are left ones, with an entry for each row
  size_t count; // the values that are more than rounding, largest first
  double *values;
  double *vectors;
} singular_system;

// `max_rank` leaves out what is known to be null, such as the sum of a
// factor's centred indicators.
singular_system decompose_table(const table *x, size_t max_rank);

// x' by if `transposed`, and x by if not.
void multiply_table(const table *x, bool transposed, const double *by, size_t columns, double *out);

#endif
