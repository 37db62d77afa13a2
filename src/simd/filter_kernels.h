// Single-precision dot products, for ruling out neighbours.
#include "simd/vector.h"

enum { NARROW_LANES = 2 * LANES, NARROW_VECTORS = REGISTERS == 32 ? 4 : 2 };

typedef float narrow_vector __attribute__((vector_size(LANES * 8), aligned(4), may_alias));

INLINE narrow_vector load_narrow(const float *from) { return *(const narrow_vector *)from; }
INLINE unsigned at_least(narrow_vector a, float floor) {
  return NATIVE_NARROW_AT_MOST(floor - (narrow_vector){0}, a);
}

KERNEL unsigned score_panel(const float *queries, const float *panel, size_t depth,
                            const float *floors, float *scores) {
  unsigned hits = 0;
  for (size_t first = 0; first < FILTER_WIDTH; first += NARROW_VECTORS * NARROW_LANES) {
    narrow_vector sums[FILTER_ROWS][NARROW_VECTORS];
    UNROLLED_FOR (size_t v = 0; v < NARROW_VECTORS; v++) {
      const narrow_vector start =
          load_narrow(panel + depth * FILTER_WIDTH + first + v * NARROW_LANES);
      UNROLLED_FOR (size_t i = 0; i < FILTER_ROWS; i++) sums[i][v] = start;
    }
    for (size_t j = 0; j < depth; j++) {
      narrow_vector column[NARROW_VECTORS];
      UNROLLED_FOR (size_t v = 0; v < NARROW_VECTORS; v++) {
        column[v] = load_narrow(panel + j * FILTER_WIDTH + first + v * NARROW_LANES);
      }
      UNROLLED_FOR (size_t i = 0; i < FILTER_ROWS; i++) {
        UNROLLED_FOR (size_t v = 0; v < NARROW_VECTORS; v++)
          sums[i][v] += column[v] * queries[j * FILTER_ROWS + i];
      }
    }
    UNROLLED_FOR (size_t i = 0; i < FILTER_ROWS; i++) {
      unsigned marks = 0;
      UNROLLED_FOR (size_t v = 0; v < NARROW_VECTORS; v++) {
        *(narrow_vector *)(scores + i * FILTER_WIDTH + first + v * NARROW_LANES) = sums[i][v];
        marks |= at_least(sums[i][v], floors[i]);
      }
      hits |= (unsigned)(marks != 0) << i;
    }
  }
  return hits;
}

KERNEL uint64_t mark_scores(const float *scores, float floor) {
  uint64_t marks = 0;
  UNROLLED_FOR (size_t j = 0; j < FILTER_WIDTH; j += NARROW_LANES) {
    marks |= (uint64_t)at_least(load_narrow(scores + j), floor) << j;
  }
  return marks;
}
