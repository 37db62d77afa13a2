// What every linkage produces: merges between clusters named by their lowest
// row. Among equal distances, the pair of names that sorts first merges first.
#ifndef OCCAM_MERGES_H
#define OCCAM_MERGES_H

#include <stdint.h>

#include "base/sizes.h"

// Each has one entry less than there are rows.
typedef struct {
  int *low, *high;
  double *height;
} merges;

static inline merges merges_from(merges all, size_t step) {
  return (merges){all.low + step, all.high + step, all.height + step};
}

static inline uint64_t pair_rank(size_t a, size_t b) {
  return (uint64_t)size_min(a, b) << 32 | size_max(a, b);
}

// Puts merges that were found out of turn, but children first, in their turn.
void sort_merges(merges steps, size_t rows);

#endif
