#ifndef OCCAM_OVERLAP_H
#define OCCAM_OVERLAP_H

#include "linalg/sparse.h"

typedef struct {
  int *shared; // by pair: its distinct terms in common
  double *products; // by pair: the dot product of its weighted counts
  double *squares; // by document
} pair_overlaps;

// `counts` has a line for each term. Document i is paired with the i-th of the second half.
void compare_counts(const sparse *counts, const double *weights, pair_overlaps out);

#endif
