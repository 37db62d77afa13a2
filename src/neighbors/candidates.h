// The nearest points that one query has met so far, and all that tie with the last.
#ifndef OCCAM_CANDIDATES_H
#define OCCAM_CANDIDATES_H

#include <math.h>
#include <stdbool.h>

#include "base/sizes.h"
#include "base/sort.h"

// Up to this many are kept in order. More are kept in no order, and thinned when
// their room fills.
enum { MAX_SORTED = 32 };

typedef struct {
  keyed *entries;
  size_t count, wanted, capacity;
  double stretch, margin; // a tie is within the last distance * stretch + margin
  double reach; // nothing farther is of use
  bool overflowed; // some ties were dropped for want of room
} candidates;

static inline size_t candidate_room(size_t wanted) { return wanted + larger(wanted, MAX_SORTED); }

static inline candidates no_candidates(keyed *room, size_t wanted, size_t capacity, double stretch,
                                       double margin) {
  return (candidates){room, 0, wanted, capacity, stretch, margin, INFINITY, false};
}

// Drops what is out of reach, leaving the rest in no order.
void thin_candidates(candidates *found);

static inline void add_candidate(candidates *found, double distance, int row) {
  if (distance > found->reach) return;
  keyed *entries = found->entries;
  size_t place = found->count++;
  if (found->wanted > MAX_SORTED || found->capacity > candidate_room(found->wanted)) {
    entries[place] = (keyed){distance, row};
    if (found->count == found->capacity || found->count == found->wanted) thin_candidates(found);
    return;
  }
  for (; place > 0 && entries[place - 1].key > distance; place--)
    entries[place] = entries[place - 1];
  entries[place] = (keyed){distance, row};
  if (found->count < found->wanted) return;
  found->reach = entries[found->wanted - 1].key * found->stretch + found->margin;
  while (entries[found->count - 1].key > found->reach) found->count--;
  if (found->count == found->capacity) {
    found->overflowed = true;
    found->count--;
  }
}

#endif
