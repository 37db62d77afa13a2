// How far each row is from each cluster, reduced as the distances are computed.
#ifndef OCCAM_SILHOUETTE_H
#define OCCAM_SILHOUETTE_H

#include "linalg/distances.h"

// By row. Rows of weight zero are measured, but not measured against.
typedef struct {
  double *own, *own_squares; // weighted sums of distances within its cluster
  double *other; // the least mean distance to another cluster
  int *neighbor; // that cluster, or -1
  double *farthest, *nearest; // a row of its own cluster, and of any other
} cluster_gaps;

void measure_clusters(const pairwise *source, const int *labels, size_t k, const double *weights,
                      cluster_gaps out);

#endif
