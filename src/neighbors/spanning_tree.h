#ifndef OCCAM_SPANNING_TREE_H
#define OCCAM_SPANNING_TREE_H

#include "neighbors/box_tree.h"

// Edges between positions in the box tree: one fewer than there are points.
typedef struct {
  int *from, *to;
  double *length;
} edges;

// A minimum spanning tree. False if some distance is not finite.
bool span_points(const box_tree *tree, edges out);

#endif
