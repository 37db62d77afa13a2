// The nearest points that one query has met so far, and all that tie with the last.
#ifndef OCCAM_CANDIDATES_H
#define OCCAM_CANDIDATES_H

#include <math.h>
#include <stdbool.h>

#include "simd/kernels.h"

typedef struct {
  keyed *entries;
  size_t count, wanted, capacity;
  double stretch, margin; // a tie is within the last distance * stretch + margin
  double reach; // nothing farther is of use
  bool overflowed; // some ties were dropped for want of room
} candidates;

// A batch of up to FILTER_WIDTH may be added between calls to review_candidates().
static inline size_t candidate_capacity(size_t wanted) {
  return wanted + size_max(wanted, PANEL) + FILTER_WIDTH;
}

static inline candidates no_candidates(keyed *workspace, size_t wanted, size_t capacity,
                                       double stretch, double margin) {
  return (candidates){workspace, 0, wanted, capacity, stretch, margin, INFINITY, false};
}

static inline void add_candidate(candidates *found, double distance, size_t row) {
  found->entries[found->count] = (keyed){distance, (int)row};
  found->count += distance <= found->reach;
}

// Shortens the reach, and drops what is beyond it. Leaves a few nearly in order.
void thin_candidates(candidates *found);

// Few are thinned at once, to keep the reach short, and many when room runs out.
static inline void review_candidates(candidates *found) {
  const bool worthwhile =
      (found->count > found->wanted + 2 && found->count <= MAX_RANKED) || found->reach == INFINITY;
  if (worthwhile || found->count + FILTER_WIDTH >= found->capacity) thin_candidates(found);
}

#endif
