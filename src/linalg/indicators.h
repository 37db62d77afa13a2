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

// A row's level of one factor, or given a second `across` its cell in a table of this `height`.
static inline size_t cell_of(const int *down, const int *across, size_t height, size_t row) {
  return (size_t)down[row] - 1 + (across ? ((size_t)across[row] - 1) * height : 0);
}

// Adds each term to its cell's sum. Neighbouring rows often share one, so they add to copies that
// lie `apart`, and need not wait for each other.
static inline void add_by_level(const int *down, const int *across, size_t height,
                                const double *terms, size_t count, double *sums, size_t apart) {
  const size_t whole = count - count % COPIES;
  for (size_t first = 0; first < whole; first += COPIES) {
#pragma GCC unroll 4
    for (size_t copy = 0; copy < COPIES; copy++)
      (sums + copy * apart)[cell_of(down, across, height, first + copy)] += terms[first + copy];
  }
  for (size_t i = whole; i < count; i++) sums[cell_of(down, across, height, i)] += terms[i];
}

#endif
