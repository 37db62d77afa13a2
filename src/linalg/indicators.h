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

enum { COPIES = 4 };

// Adds each term to its level's sum, or given a second factor `across` to its cell of a table of
// this `height`. Neighbouring rows often share one, so they add to copies that lie `apart`, and
// need not wait for each other.
static inline __attribute__((always_inline)) void add_by_level(const int *down, const int *across,
                                                               size_t height, const double *terms,
                                                               size_t count, double *sums,
                                                               size_t apart) {
  for (size_t first = 0; first < count; first += COPIES) {
#pragma GCC unroll 4
    for (size_t copy = 0; copy < COPIES; copy++) {
      const size_t i = first + copy;
      if (i >= count) return;
      const size_t cell = (size_t)down[i] - 1 + (height ? ((size_t)across[i] - 1) * height : 0);
      (sums + copy * apart)[cell] += terms[i];
    }
  }
}

#endif
