// A scan in single precision, through dot products, for Euclidean points with too
// many columns for a tree. Its error is bounded, so what it rules out is out, and
// the few candidates left are settled in double precision.
#ifndef OCCAM_FILTER_H
#define OCCAM_FILTER_H

#include "linalg/points.h"
#include "neighbors/candidates.h"

enum { FILTER_QUERIES = 16 * FILTER_ROWS };

typedef struct {
  size_t count, depth;
  double *center, unit;
  float *values; // by panel of FILTER_WIDTH: each coordinate, then minus half the squared lengths
  float *queries; // by worker
} filter;

bool can_filter(const geometry *shape);
filter new_filter(const points *set);

// Widens each query's notion of a tie by the error, and adds its candidates, with
// rough distances. One that cannot be filtered is marked as overflowed.
void filter_scan(const filter *coarse, const points *queries, const int *rows, size_t count,
                 size_t start, candidates *found, int worker);

#endif
