// Greedy k-means++ (Arthur and Vassilvitskii 2007): each new centre is the best
// of a few rows drawn in proportion to their cost.
#ifndef OCCAM_SEEDING_H
#define OCCAM_SEEDING_H

#include "kmeans/partition.h"

typedef struct {
  size_t trials;
  double *nearest; // by row: the squared distance to its nearest centre
  double *squares; // by trial, then row
  targets candidates;
  batch *space;
} seeder;

seeder new_seeder(const records *data, size_t capacity);

// Adds centres to those of `state` until it has k, or no row is left to add.
void add_centers(partition *state, size_t k, const seeder *seeding, stream *random);

#endif
