// Distances between small clusters, straight from their points. Clusters of
// like size are taken PANEL at a time: a bundle's t-th panel holds the t-th
// point of each, so a tile of clusters is a fold over tiles of points.
#ifndef OCCAM_BUNDLES_H
#define OCCAM_BUNDLES_H

#include "trees/clustering.h"

typedef struct {
  size_t count, clusters;
  int *cluster; // by bundle, then lane
  size_t *first_panel; // by bundle, and one more
  points members;
  double *shares;
} bundles;

bundles make_bundles(const points *set, const clustering *groups);

static inline size_t bundle_lanes(const bundles *all, size_t bundle) {
  return size_min(PANEL, all->clusters - bundle * PANEL);
}

// tile[i * PANEL + j]: from lane i of bundle a to lane j of bundle b.
void bundle_tile(const bundles *all, size_t a, size_t b, double *tile);

#endif
