// A factor's part in a product, from its codes: indicators times anything are
// sums by level, and anything times indicators is a look-up.
#ifndef OCCAM_INDICATORS_H
#define OCCAM_INDICATORS_H

#include "linalg/table.h"
#include "simd/kernels.h"

// Fills the cells of a'b that involve a factor, which must be zero before.
void cross_indicators(const table *a, const table *b, double *out);

// For each factor: what having each level adds to a row of x right.
lookup *level_effects(const table *x, const double *right, size_t columns);

#endif
