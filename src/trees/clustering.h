// Clusters that are kept as their rows, so that any distance between two can be measured afresh.
#ifndef OCCAM_CLUSTERING_H
#define OCCAM_CLUSTERING_H

#include "base/sets.h"
#include "trees/links.h"

typedef struct {
  linkage method; // complete, average or McQuitty
  size_t count;
  int *names; // by cluster, increasing: its lowest row
  disjoint_sets rows;
  double *masses; // by name
  double *shares; // by row: its weight in its cluster's mean; NULL for the farthest pair
} clustering;

clustering singletons(size_t count, linkage method, double *masses);

// Takes two names, a < b, and returns b's share in the union. The caller updates `names`.
double join_clusters(const clustering *groups, int a, int b);

#endif
